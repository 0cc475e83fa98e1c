"""Symbols to indices and back. On long sequences this can cost more than the algorithm, so it is quick."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from hmmviz._compiled import repeats
from hmmviz.arrays import BLOCK, Array, numbered
from hmmviz.language import say
from hmmviz.model.checks import plain
from hmmviz.model.sequences import STAR_HINT, as_sequence, is_missing

LONG = 64  # Shorter sequences are looked up one symbol at a time.
WIDEST = 1 << 21  # The largest integer symbol or character that gets a slot in a lookup array.


class Alphabet:
    """K labels, numbered 0 to K - 1. The code K marks a gap."""

    def __init__(self, labels: tuple[Any, ...], noun: str = "symbol") -> None:
        self.labels = labels
        self.noun = noun
        self.gap = len(labels)
        self.levels = numbered(self.gap + 1)
        self.codes: dict[Any, int] = {None: self.gap} | {label: k for k, label in enumerate(labels)}

    def encode(self, y: Any) -> Array:
        """The code of each item of a list, tuple, string or array."""
        if isinstance(y, np.ndarray) and y.shape[1:] == (1,):
            y = y[:, 0]
        if len(y) >= LONG and (found := self._look_up_at_once(y)) is not None:
            return found
        if isinstance(y, np.ndarray):
            y = y.tolist()
        with suppress(KeyError, TypeError):
            if self._are_words and y[0] in self.codes and (found_once := repeats(y)):
                firsts, places = found_once
                return self._quickly([y[t] for t in firsts], self._quick_codes[1]).take(places)
        for codes in self._quick_codes * (len(y) >= LONG):
            with suppress(KeyError, TypeError):
                return self._quickly(y, codes)
        return np.array([self._code(y, t) for t in range(len(y))], dtype=np.uint32)

    def _quickly(self, y: Sequence[Any], codes: dict[Any, int]) -> Array:
        each = map(codes.__getitem__, y)
        if self.gap < 256:  # Bytes are the quickest way from objects into an array.
            return np.frombuffer(bytearray(each), np.uint8).astype(np.uint32)
        return np.fromiter(each, np.uint32, len(y))

    def decode(self, codes: Array) -> list[Any]:
        return self._objects[codes].tolist()

    @cached_property
    def _objects(self) -> Array:
        return np.fromiter((*self.labels, None), dtype=object)

    @cached_property
    def _quick_codes(self) -> tuple[dict[Any, int], ...]:
        """Without the gaps and then with them, since a dict is quicker if all its keys are text."""
        known = {label: code for code, label in enumerate(self.labels)}
        return known, dict.fromkeys((None, "", np.nan), self.gap) | known

    @cached_property
    def _are_words(self) -> bool:
        return all(type(label) is str and len(label) <= LONG for label in self.labels)

    @cached_property
    def _counts_from_zero(self) -> bool:
        return self.labels == tuple(range(self.gap))

    @cached_property
    def _by_integer(self) -> Array:
        return self._slots({n: k for n, k in self.codes.items() if type(n) is int and 0 <= n < WIDEST})

    @cached_property
    def _by_character(self) -> Array:
        return self._slots({ord(c): k for c, k in self.codes.items() if isinstance(c, str) and len(c) == 1})

    def _slots(self, codes: dict[int, int]) -> Array:
        slots = np.full(max(codes, default=0) + 2, self.gap, dtype=np.uint32)
        slots[list(codes)] = list(codes.values())
        return slots

    def _look_up_at_once(self, y: Any) -> Array | None:
        """The codes of a string or an integer array, unless it holds something unknown."""
        is_integers = isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind in "iu" and y.min() >= 0
        if is_integers and self._counts_from_zero:
            return y.astype(np.uint32) if y.max() < self.gap else None
        if not is_integers and not isinstance(y, str):
            return None
        slots, codes = self._by_integer if is_integers else self._by_character, np.empty(len(y), np.uint32)
        for t in range(0, len(y), BLOCK):
            keys = y[t : t + BLOCK]
            slots.take(keys if is_integers else _code_points(keys), mode="clip", out=codes[t : t + BLOCK])
        return codes if codes.max() < self.gap else None

    def _code(self, y: Any, t: int) -> int:
        try:
            return self.codes[y[t]]
        except (KeyError, TypeError):
            if is_missing(y[t]):
                return self.gap
        raise ValueError(self._complaint(plain(y[t]), t + 1, isinstance(y, str)))

    def _complaint(self, item: Any, t: int, in_string: bool) -> str:
        if isinstance(item, Iterable) and not isinstance(item, str | bytes):
            return f"The item at t = {t} is a {type(item).__name__}, not a {self.noun}. {STAR_HINT}"
        shown = item[:40] + "..." if isinstance(item, str) and len(item) > 60 else item
        nearest = self.nearest(shown)
        noun = say(f"refused.noun.{self.noun}")
        message = say("refused.unknown", noun=noun, label=repr(shown), t=t, nearest=repr(nearest))
        if str(nearest) == str(item):
            return message + say("refused.text_or_number")
        if in_string and any(len(str(label)) > 1 for label in self.labels):
            return message + say("refused.string")
        if isinstance(item, str) and len(item) > 1 and all(c in self.codes for c in set(item)):
            return f"{message} {STAR_HINT}"
        return message

    def nearest(self, item: Any) -> Any:
        """The label that an unknown item was most likely meant to be."""
        numeric: list[Any] = [label for label in self.labels if isinstance(label, Real)]
        if numeric and isinstance(item, Real):
            return min(numeric, key=lambda label: abs(label - item))
        spelled = {str(label).casefold(): label for label in reversed(self.labels)}
        return spelled[get_close_matches(str(item).casefold(), spelled, n=1, cutoff=0)[0]]


def _code_points(text: str) -> Array:
    return np.array([text]).view(np.uint32)


def distinct(sequences: Sequence[Any]) -> tuple[Any, ...]:
    """The labels that occur in the sequences, sorted where they can be, without the gaps."""
    found: dict[Hashable, None] = {}
    for y in map(as_sequence, sequences):
        if isinstance(y, np.ndarray):
            y = y[:, 0].tolist() if y.shape[1:] == (1,) else y.tolist()
        try:
            found |= dict.fromkeys(y)
        except TypeError:
            raise ValueError(
                f"A sequence holds a list or an array where a symbol should be. {STAR_HINT}"
            ) from None
    kept: list[Any] = [plain(label) for label in found if not is_missing(label)]
    if not kept:
        raise ValueError(say("refused.all_missing"))
    with suppress(TypeError):
        kept = sorted(kept)
    return tuple(kept)
