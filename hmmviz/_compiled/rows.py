"""Operations on rows of N numbers, beside + - * / and comparisons.

Sums run in index order, here and in `machine.py`, so that both give the same bits.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hmmviz._compiled.arrows import Arrows, Transitions
from hmmviz._compiled.series import exp, log, two_to
from hmmviz.arrays import Array, tied_with

WIDEST = 4096
"""Longer rows are never compiled: they might not fit on the stack, and numpy is then nearly as quick."""

STRIP = 32
"""Cells to take through a series side by side, so that the processor need not wait for each one's result."""


def as_rows(tables: tuple[Transitions, ...]) -> tuple[Any, ...]:
    """Declare that these tables have N columns, and will be read and written a row at a time."""
    return tables


def _pairs(row: Array, table: Transitions) -> tuple[Array, Array]:
    """row_i beside table_ij, with a column for each j."""
    return (row[table.sources], table.weights) if isinstance(table, Arrows) else (row[:, None], table)


def dot(row: Array, table: Transitions) -> Array:
    """Σ_i row_i · table_ij, for each j."""
    if len(row) > WIDEST and not isinstance(table, Arrows):
        return row @ table
    return np.add.reduce(np.multiply(*_pairs(row, table)))


def two_dots(one: Array, other: Array, table: Transitions) -> tuple[Array, Array]:
    """`dot` of two rows, which along arrows costs little more than that of one."""
    return dot(one, table), dot(other, table)


def max_plus(row: Array, table: Transitions) -> Array:
    """max_i (row_i + table_ij), for each j."""
    return np.maximum.reduce(np.add(*_pairs(row, table)))


def wide_dot(row: Array, powers: Array, table: Transitions, peaks: Array) -> Array:
    """Σ_i row_i · table_ij · 2^(power_i - peak_j), for each j."""
    return np.add.reduce(np.multiply(*_pairs(row, table)) * two_to(_pairs(powers, table)[0] - peaks))


def first_to_reach(row: Array, table: Transitions, goal: Array) -> Array:
    """The lowest i with row_i + table_ij ≥ goal_j, for each j."""
    places = (np.add(*_pairs(row, table)) >= goal).argmax(axis=0)
    if isinstance(table, Arrows):
        return table.sources[places, np.arange(len(row))] * (goal > -np.inf)
    return places


def first_tied(row: Array) -> Any:
    """The lowest index whose log score ties with the best."""
    return (row >= tied_with(largest(row))).argmax()


def add_outer(table: Transitions, left: Array, right: Array) -> None:
    """Add left_i · right_j to each table_ij."""
    factors, sums = _pairs(left, table)
    sums += factors * right


def add_outers(table: Transitions, lefts: Array, rights: Array, count: int) -> None:
    """`add_outer` of the first `count` pairs of rows. `Arrows` are never given any."""
    for n in range(count):
        add_outer(table, lefts[n], rights[n])


def exp_rows(table: Array, count: int) -> None:
    """Replace each x ≤ 0 in the first rows by e^x. However short the rows are, no lane stays idle."""
    table[:count] = exp(table[:count])


def log_rows(table: Array, count: int) -> None:
    """The same with `series.log`."""
    table[:count] = log(table[:count])


def entry(table: Array, t: int, i: int) -> Any:
    """table[t, i]. Machine code fetches a short row of bytes before it knows i."""
    return table[t, i]


def total(row: Array) -> Any:
    return np.add.accumulate(row, axis=-1).T[-1]


def largest(row: Array) -> Any:
    return np.maximum.reduce(row, axis=-1)


def smallest(row: Array) -> Any:
    return row[row.argmin()]


def begins_with_nan(row: Array) -> Any:
    """Of rows that are taken `all_at_once`, whether any does."""
    return np.isnan(row[..., 0]).any()


def where(condition: Any, yes: Any, no: Any) -> Any:
    return np.where(condition, yes, no)


def all_at_once(steps: int) -> Iterable[Any]:
    """`range(steps)` for a loop whose steps do not depend on each other, so numpy takes them together."""
    return [slice(None)]


def over_steps(terms: Any) -> Any:
    """A step's term of a sum that starts at 0, inside `all_at_once`. numpy adds up all of them in order."""
    return np.add.reduce(terms) if terms.shape[1] > 1 or not len(terms) else np.add.accumulate(terms)[-1]


def spread(number: Any) -> Any:
    """A step's number, ready to be combined with that step's row inside `all_at_once`."""
    return number[:, None]
