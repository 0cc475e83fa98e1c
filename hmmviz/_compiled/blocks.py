"""Long data in blocks, whose emission tables fit in the processor's cache.

Two cores take alternate blocks. A recursion must go through a sequence in order, so one core scores the
emissions of its block while the other has its turn at the recursion. Separate sequences need no turns.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from hmmviz._compiled.cores import Turn, relay
from hmmviz.arrays import BLOCK, Array, numbered

WORTH_A_THREAD = 200_000  # Nanoseconds of compiled work that two cores can share, roughly.


class Family(Protocol):
    """What the loops need of an `Emission`."""

    def tabulate(self, values: Array) -> tuple[Array, Array]: ...
    def log_table(self, values: Array) -> Array: ...


class Block(NamedTuple):
    """A stretch of a batch: its `steps`, the `sequences` that it touches, and their `bounds` within it."""

    steps: slice
    sequences: slice
    bounds: Array
    depth: int = 0
    """How many blocks come before it, back to one that begins with a new sequence."""


class Plan(NamedTuple):
    blocks: list[Block]
    is_shared: bool


def plan(bounds: Array, width: int, scoring: int) -> Plan:
    """Blocks for sequences and `width` states. `scoring` is the terms in a step's emission, or 0 if the
    steps look their emissions up."""
    S, T = len(bounds) - 1, int(bounds[-1])
    emitting = width * (1 + scoring / 4) if scoring else 0
    is_shared = T * (emitting + (S > 1) * (3 + width * (width + 16) / 50)) >= WORTH_A_THREAD
    most = BLOCK // width + 1 if scoring else BLOCK
    count = max(-(-T // most), is_shared * (2 if S > 1 else 4))
    if count < 2:
        return Plan([Block(slice(0, T), slice(0, S), bounds)], False)
    count += count % 2 * is_shared
    cuts = []
    for even in range(0, T * count, T):
        s = int(bounds.searchsorted(cut := even // count, side="right")) - 1
        cuts.append((int(bounds[s]) if 8 * count * (cut - bounds[s]) <= T else cut, s))
    blocks = list[Block]()
    for (first, begin), (last, end) in pairwise([*dict.fromkeys(cuts), (T, S)]):
        end += int(bounds[end] < last)
        own = bounds[begin : end + 1] - first
        depth = blocks[-1].depth + 1 if own[0] else 0
        own[0], own[-1] = 0, last - first
        blocks.append(Block(slice(first, last), slice(begin, end), own, depth))
    return Plan(blocks, is_shared)


class Blocks(NamedTuple):
    """Encoded sequences, end to end and cut at `bounds`, with the family that scores them."""

    family: Family
    values: Array
    bounds: Array
    plan: Plan

    @classmethod
    def of_table(cls, log_b: Array) -> "Blocks":
        """One sequence whose emissions (T×N) are already scored."""
        bounds = np.array([0, len(log_b)])
        return cls(_Scored(), log_b, bounds, plan(bounds, log_b.shape[1], 1))

    def log_table(self, steps: slice = slice(None)) -> tuple[Array, Array]:
        """A row of log b_i for each distinct observation of these steps, and each step's row."""
        levels, rows = self.family.tabulate(self.values[steps])
        return self.family.log_table(levels), rows

    def ended_in(self, block: Block) -> tuple[slice, Array]:
        """The sequences whose last step is in a block, and their bounds."""
        first, last = block.sequences.start, block.sequences.stop
        last -= int(self.bounds[last] > block.steps.stop)
        return slice(first, last), self.bounds[first : last + 1]

    def each(self, task: Callable[[Block, Turn], None], backward: bool = False) -> None:
        """Call `task(block, turn)` for every block. Only a single sequence can be gone through `backward`."""
        blocks, is_shared = self.plan
        order = blocks[::-1] if backward else blocks
        if is_shared:
            relay(lambda k, turn: task(order[k], turn), [block.depth for block in blocks])
        else:
            for block in order:
                task(block, Turn())


class _Scored:
    def tabulate(self, values: Array) -> tuple[Array, Array]:
        return values, numbered(len(values))

    def log_table(self, values: Array) -> Array:
        return values.copy()
