"""Sequences of observations: from what users pass to the arrays that the recursions read."""

from __future__ import annotations

import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, time, timedelta
from functools import cached_property, partial, reduce
from itertools import pairwise
from operator import iadd
from typing import TYPE_CHECKING, Any

import numpy as np

from hmmviz._compiled import Blocks, Plan, plan, side_by_side
from hmmviz.arrays import BLOCK, Array, read_only
from hmmviz.language import say

if TYPE_CHECKING:
    from hmmviz.model.emission import Emission

SAMPLE = 1_000  # Steps that show whether observations repeat.
TIMES = (date, time, timedelta, np.datetime64, np.timedelta64)
NOT_REAL = (*TIMES, np.complexfloating)
TIME_HINT = "Pass what was observed at those times, or turn durations into numbers in a unit of your choice."
STAR_HINT = "If this is a list of sequences, put a * before it, as in f(model, *sequences)."


def is_missing(value: Any) -> bool:
    """Whether a value is a gap: None, NaN, NaT, an empty cell, or pandas' or numpy's own marker."""
    if isinstance(value, str):
        return not value
    if isinstance(value, (float, np.floating, *TIMES)):
        return bool(value != value)
    return value is None or value is np.ma.masked or value is getattr(sys.modules.get("pandas"), "NA", None)


def as_sequence(y: Any) -> Any:
    """A list, tuple, string or array with at least one observation."""
    if not ((type(y) is np.ndarray and y.ndim) or isinstance(y, list | tuple | str)):
        if isinstance(y, np.ma.MaskedArray):
            y = y.tolist()
        elif hasattr(y, "__array__") and np.ndim(y):
            y = np.asarray(y)
        elif isinstance(y, Iterable) and not isinstance(y, set | frozenset | Mapping | np.ndarray):
            y = list(y)
        else:
            raise ValueError(
                f"A sequence must be a list, tuple, array, Series or string, not {type(y).__name__}."
            )
    if not len(y):
        raise ValueError(say("refused.empty"))
    if isinstance(y, np.ndarray) and y.dtype.kind in "mM":
        raise ValueError(f"The sequence holds dates or durations. {TIME_HINT}")
    return y


def as_sequences(sequences: Sequence[Any]) -> list[Any]:
    """`as_sequence` of each, so that they can be read more than once."""
    if not sequences:
        raise ValueError("No sequence was given; at least one is needed.")
    check_columns(sequences)
    return _each(lambda y: y if type(y) is Observations else as_sequence(y), sequences)


def check_columns(sequences: Sequence[Any]) -> None:
    """Dimensions are read by position, so a column must have the same place in every DataFrame."""
    headers = list(dict.fromkeys(tuple(y.columns) for y in sequences if hasattr(y, "columns")))
    for header in headers[1:]:
        if any(name in headers[0] and headers[0].index(name) != k for k, name in enumerate(header)):
            raise ValueError(
                f"One table has the columns {list(headers[0])} and another {list(header)}. "
                "Put them in the same order."
            )


def _each(read: Callable[[Any], Any], sequences: Sequence[Any]) -> list[Any]:
    """Read each sequence, and say which of several is at fault."""
    found = []
    for number, y in enumerate(sequences, 1):
        try:
            found.append(read(y))
        except ValueError as error:
            raise ValueError(
                say("refused.in_sequence", number=number) * (len(sequences) > 1) + str(error)
            ) from None
    return found


def as_numbers(y: Any, width: int | None) -> Array:
    """Observations as floats, NaN where missing: T of them, or T×width."""
    if isinstance(y, str):
        raise ValueError("This model emits numbers, so a sequence cannot be a string.")
    try:
        values = np.asarray(y)
        if values.dtype != float:
            kinds = set(map(type, values.flat)) if values.dtype == object else {values.dtype.type}
            if any(issubclass(kind, NOT_REAL) for kind in kinds):
                raise TypeError  # numpy would cast these without a word, so they are looked at one by one.
            values = np.asarray(y if values.dtype.kind in "US" else values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        values = np.array([_number(item, t, width) for t, item in enumerate(y, 1)])
    if width is None and values.ndim == 1:
        return values
    if width in (None, 1) and values.shape[1:] in ((), (1,)):
        return values.reshape(-1) if width is None else values.reshape(-1, 1)
    if width and values.ndim == 1 and np.isnan(values).all():
        return np.full((len(values), width), np.nan)
    if values.shape[1:] != (width,):
        hint = f" {STAR_HINT}" if values.ndim > (2 if width else 1) else ""
        raise ValueError(
            f"This model emits {width or 1} number(s) a step, but the data has shape {values.shape}.{hint}"
        )
    return values


def _number(item: Any, t: int, width: int | None) -> Array:
    if is_missing(item):
        return np.full(width or 1, np.nan)
    cells = item if isinstance(item, list | tuple | np.ndarray) else [item]
    if len(cells) != (width or 1) or any(isinstance(cell, list | tuple | np.ndarray) for cell in cells):
        raise ValueError(f"The observation at t = {t} should be {width or 1} number(s). {STAR_HINT}")
    try:
        if any(isinstance(cell, NOT_REAL) and not is_missing(cell) for cell in cells):
            raise TypeError
        return np.array([np.nan if is_missing(cell) else float(cell) for cell in cells])
    except (TypeError, ValueError, OverflowError):
        hint = f" {TIME_HINT}" * any(isinstance(cell, TIMES) for cell in cells)
        raise ValueError(say("refused.not_a_number", value=repr(item), t=t) + hint) from None


def reject(bad: Array, values: Array, rule: str, **facts: object) -> None:
    """Name the first observation that is `bad`. `rule` is the key of a message, or else its words."""
    if np.count_nonzero(bad):
        at = tuple(np.argwhere(bad)[0])
        rule = say(rule, **facts) if rule.startswith("refused.") else rule
        raise ValueError(say("refused.observation", t=at[0] + 1, value=f"{values[at]:g}", rule=rule))


class Observations(Sequence[Any]):
    """A checked, encoded sequence. It reads as the user's labels, and any call takes it at no cost."""

    def __init__(self, emission: Emission, values: Array) -> None:
        self.emission = emission
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, t: Any) -> Any:
        if isinstance(t, slice):
            return Observations(self.emission, self.values[t])
        return self.emission.decode(self.values[[t]])[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.emission.decode(self.values))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return abridged(list(self[:12]), len(self))


def abridged(items: Sequence[Any], length: int | None = None) -> str:
    """The first dozen items of a list, for a repr."""
    length = len(items) if length is None else length
    more = f", ... {length:,} in all" if length > 12 else ""
    return f"[{', '.join(map(repr, items[:12]))}{more}]"


class Batch:
    """Sequences laid end to end. Sequence s is `values[bounds[s]:bounds[s + 1]]`."""

    def __init__(self, emission: Emission, values: Array, bounds: Array | None = None) -> None:
        self.emission = emission
        self.values = read_only(np.ascontiguousarray(values))  # The compiled loops read rows in C order.
        self.bounds = np.array([0, len(values)]) if bounds is None else bounds
        self._plans: dict[int, Plan] = {}

    @classmethod
    def of(cls, emission: Emission, sequences: Sequence[Any], keep: bool = True) -> Batch:
        """Check and encode sequences. Unless they are to be kept, the batch may share the caller's memory."""
        if len(sequences) == 1:
            y = sequences[0]
            if keep and type(y) is np.ndarray and y.dtype == float and y.size > 4 * BLOCK:
                values, copy = side_by_side(partial(_encode, emission, y), y.copy)
                if values is y:  # Measurements need only be checked, and were copied meanwhile.
                    return cls(emission, copy)
            else:
                values = _encode(emission, y)
            shared = keep and type(y) is not Observations and (values is y or values.base is not None)
            return cls(emission, values.copy() if shared else values.view())
        with suppress(ValueError):  # Going one by one, below, finds which sequence is at fault.
            if (joined := _joined(sequences)) is not None and all(lengths := list(map(len, sequences))):
                return cls(emission, _encode(emission, joined), _bounds(lengths))
        parts = _each(partial(_encode, emission), as_sequences(sequences))
        return cls(emission, np.concatenate(parts), _bounds(list(map(len, parts))))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def part(self, first: int, last: int) -> Batch:
        """Sequences `first` to `last`, the latter excluded."""
        bounds = self.bounds[first : last + 1]
        return Batch(self.emission, self.values[bounds[0] : bounds[-1]], bounds - bounds[0])

    @cached_property
    def spans(self) -> list[slice]:
        return [slice(first, last) for first, last in pairwise(self.bounds.tolist())]

    @cached_property
    def sequences(self) -> tuple[Observations, ...]:
        return tuple(Observations(self.emission, self.values[span]) for span in self.spans)

    @cached_property
    def tabulated(self) -> tuple[Array, Array]:
        """Distinct observations, and each step's place among them: see `Emission.tabulate`."""
        return self.emission.tabulate(self.values)

    def blocks(self, emission: Emission) -> Blocks:
        """The batch as the compiled loops go through it, to be scored by `emission`."""
        if (N := emission.n_states) not in self._plans:
            is_looked_up = emission.is_table or (not emission.is_density and self._repeats(N))
            scoring = 0 if is_looked_up else (emission.width or 1) + emission.effort
            is_ours = type(emission).__module__.startswith("hmmviz.")  # Another may not be safe in threads.
            self._plans[N] = plan(self.bounds, N, scoring, may_share=is_ours)
        return Blocks(emission, self.values, self.bounds, self._plans[N])

    def _repeats(self, N: int) -> bool:
        """Whether `tabulate` spares scoring most steps, to judge by the first few, or they are few."""
        sample = self.values[:SAMPLE]
        return len(self.values) * N < BLOCK or len(self.emission.tabulate(sample)[0]) < len(sample)

    @cached_property
    def n_observed(self) -> int:
        """The number of steps that are not missing."""
        return int(np.count_nonzero(self.emission.observed(self.values)))


def _bounds(lengths: list[int]) -> Array:
    """0, and the running totals. `struct` reads a list of integers about twice as fast as numpy does."""
    return np.add.accumulate(np.frombuffer(struct.pack(f"{len(lengths) + 1}q", 0, *lengths), np.int64))


def _joined(sequences: Sequence[Any]) -> Any:
    """Sequences of one plain kind as a single one, which is far quicker to encode. Otherwise None."""
    kinds = set(map(type, sequences))
    if kinds == {np.ndarray}:
        with suppress(TypeError):  # The arrays differ in type.
            return np.concatenate(sequences, casting="no")
    if kinds == {str}:
        return "".join(sequences)
    return reduce(iadd, sequences, []) if kinds and kinds <= {list, tuple} else None


def _encode(emission: Emission, y: Any) -> Array:
    if type(y) is Observations and len(y.values) and emission.reads_like(y.emission):
        return y.values
    return emission.encode(as_sequence(y))
