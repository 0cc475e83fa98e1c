"""The repeats in a long list of names, so that each name is looked up in a dict about once."""

from collections.abc import Sequence

import numpy as np

from hmmviz._compiled.kernel import loop
from hmmviz.arrays import Array

SLOTS = 1 << 15
MANY = 10_000  # Fewer names are not worth a wait for the compiler.


@loop(writes="slots places firsts")
def _repeats(text: Array, slots: Array, places: Array, firsts: Array) -> int:
    """Number the words of a text, each of which ends in a 0. Return how many numbers were given, or -1.

    A slot holds the start and the number of the last new word with that hash. A word that differs from the
    one in its slot gets a new number, so a clash costs a look-up and never a wrong answer.
    """
    one, end, found = np.uint32(1), np.uint32(0), 0
    for n in range(len(places)):
        start, key = end, 0
        while text[end]:
            key, end = 33 * key + text[end], np.uint32(end + one)
        end, key = np.uint32(end + one), key * 0x9E3779B1 >> 16 & SLOTS - 1
        here, there = start, slots[key, 0]
        while here < end and text[here] == text[there]:
            here, there = np.uint32(here + one), np.uint32(there + one)
        if here < end or not found:
            slots[key, 0], slots[key, 1], firsts[found] = start, found, n
            found += 1
        places[n] = slots[key, 1]
    return found if end == len(text) else -1


def repeats(names: Sequence[str]) -> tuple[list[int], Array] | None:
    """`(firsts, places)` with `names[firsts[places[t]]] == names[t]`; or None, if a dict alone is as quick.

    An item that is not text is a TypeError.
    """
    if len(names) < MANY or not _repeats.will_compile(len(names), 1):
        return None
    text = np.frombuffer(("\0".join(names) + "\0").encode(errors="surrogatepass"), np.uint8)
    places, firsts = np.empty((2, len(names)), np.uint32)
    found = _repeats.sized(0, 1)(text, np.zeros((SLOTS, 2), np.uint32), places, firsts)
    return (firsts[:found].tolist(), places) if found >= 0 else None
