"""Small array helpers that every layer shares."""

from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

BLOCK = 1 << 16  # Cells of a table to hold at once, where the whole table is not needed.

IN_ORDER = 1 << 14  # The most cells that `row_totals` adds up one by one.

EMPTY = 1e-100
"""An expected count at or below this is no evidence at all."""

TIE = 1e-10
"""Two log scores are tied if they differ by at most TIE × (1 + |the better one| / 100)."""

LOWEST = -1e308  # Subtracted in place of -inf, which would turn a row of impossible states into NaN.


def numbered(steps: int) -> Array:
    """0, 1, 2, ... as the compiled loops take them. It is read-only, and is shared if it is short."""
    return _NUMBERS[:steps] if steps <= BLOCK else read_only(np.arange(steps, dtype=np.uint32))


def read_only(array: Array) -> Array:
    """The same array, locked against writing."""
    array.setflags(write=False)
    return array


_NUMBERS = read_only(np.arange(BLOCK, dtype=np.uint32))


def log(probabilities: Array, out: Array | None = None) -> Array:
    """The natural log, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(probabilities, out=out)


def exp(logs: Array) -> Array:
    """The inverse of `log`. What a float cannot hold becomes 0 or inf, with no warning."""
    with np.errstate(over="ignore", under="ignore"):
        return np.exp(logs)


def least(array: Array) -> float:
    """`array.min()`, which on a few numbers takes several times as long."""
    return float(array.item(array.argmin()))


def most(array: Array) -> float:
    """The same for `array.max()`."""
    return float(array.item(array.argmax()))


def tied_with(best: Any) -> Any:
    """The lowest log score that ties with `best`."""
    return best - (TIE + TIE / 100 * abs(best))


def ties(scores: Array, axis: int = -1) -> Array:
    """Which log scores are best along an axis, to within rounding."""
    best = scores.max(axis=axis, keepdims=True)
    return (scores >= tied_with(best)) & (scores > -np.inf)


def cumulative(rows: Array) -> Array:
    """Running totals of each row. They end at exactly 1, so a uniform draw never lands on a zero."""
    totals = np.cumsum(rows, axis=-1)
    return totals / totals[..., -1:]


def row_totals(rows: Array) -> Array:
    """The sum of each row, as a column. A small table is added up in order, as machine code does it."""
    if rows.size > IN_ORDER:
        return rows.sum(axis=-1, keepdims=True)
    return np.add.accumulate(rows, axis=-1)[..., -1:]


def count_pairs(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """How often each (row, column) pair occurs."""
    cells = rows.astype(np.intp) * shape[1] + columns.astype(np.intp, copy=False)
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def with_pseudocount(counts: Array, old: Array, pseudocount: float) -> Array:
    """Add the pseudocount to the count of each probability that is not 0."""
    return counts + pseudocount * (old > 0) if pseudocount else counts


def reestimate_rows(old: Array, counts: Array, pseudocount: float, frozen: Array | None) -> Array:
    """The M-step for rows of probabilities: each count over its row's total.

    Zeros stay zero. Free entries share what the frozen ones leave. A row with no counts keeps its values.
    """
    counts = with_pseudocount(counts, old, pseudocount)
    if frozen is not None:
        counts = np.where(frozen, 0.0, counts)
    totals = row_totals(counts)
    if frozen is None and least(totals) > EMPTY:
        return counts / totals
    new = np.divide(counts, totals, out=old.copy(), where=totals > EMPTY)
    if frozen is None:
        return new
    left = np.where(frozen, 0.0, old).sum(axis=-1, keepdims=True)
    return np.where(frozen | (totals <= EMPTY), old, new * left)


class Immutable:
    """A value whose attributes are set once, and whose arrays stay read-only through pickling."""

    _cached: ClassVar[list[str]]  # The attributes that are worked out from the others when first read.

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._cached = [name for name in dir(cls) if isinstance(getattr(cls, name, None), cached_property)]

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(
            f"{type(self).__name__} cannot be changed. Use .replace(...) for a changed copy."
        )

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves out what can be worked out again."""
        return {name: each for name, each in self.__dict__.items() if name not in self._cached}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        for value in fields.values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)
        self.__dict__.update(fields)

    def _set(self, **fields: Any) -> None:
        self.__setstate__(fields)
