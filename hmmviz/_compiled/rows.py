"""Operations on rows of N numbers, beside + - * / and comparisons.

Sums run in index order, here and in `machine.py`, so that both give the same bits.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hmmviz.arrays import Array, tied_with

WIDEST = 1024
"""Longer rows are never compiled: numpy's cost per call is then small beside the N² terms of a step."""


def aligned(table: Array) -> Array:
    """An N×N table in C order. A large one starts on a cache line, which can halve the time to read it."""
    if len(table) < 12:
        return np.ascontiguousarray(table)
    space = np.empty(table.size + 8)
    copy = space[-space.ctypes.data % 64 // 8 :][: table.size].reshape(table.shape)
    copy[:] = table
    return copy


def as_rows(tables: tuple[Array, ...]) -> tuple[Any, ...]:
    """Declare that these tables have N columns, and will be read and written a row at a time."""
    return tables


def dot(row: Array, table: Array) -> Array:
    """Σ_i row_i · table_ij, for each j."""
    return row @ table if len(row) > WIDEST else np.add.reduce(row[:, None] * table)


def max_plus(row: Array, table: Array) -> Array:
    """max_i (row_i + table_ij), for each j."""
    return np.maximum.reduce(row[:, None] + table)


def first_to_reach(row: Array, table: Array, goal: Array) -> Array:
    """The lowest i with row_i + table_ij ≥ goal_j, for each j."""
    return (row[:, None] + table >= goal).argmax(axis=0)


def first_tied(row: Array) -> Any:
    """The lowest index whose log score ties with the best."""
    return (row >= tied_with(largest(row))).argmax()


def add_outer(table: Array, left: Array, right: Array) -> None:
    """Add left_i · right_j to each table_ij."""
    table += left[:, None] * right


def total(row: Array) -> Any:
    return np.add.accumulate(row)[-1]


def largest(row: Array) -> Any:
    return np.maximum.reduce(row, axis=-1)


def smallest(row: Array) -> Any:
    return row[row.argmin()]


def where(condition: Any, yes: Any, no: Any) -> Any:
    return np.where(condition, yes, no)


def at_least(row: Array, lowest: float) -> Array:
    return np.maximum(row, lowest)


def power_of_two(k: Array) -> Array:
    """2^k, for whole numbers k from -1022 to 1023. For k = -1023 it is 0."""
    return np.ldexp(k > -1023, k.astype(np.int32), dtype=float)


def all_at_once(steps: int) -> Iterable[Any]:
    """`range(steps)` for a loop whose steps do not depend on each other, so numpy takes them together."""
    return [slice(None)]


def spread(number: Any) -> Any:
    """A step's number, ready to be combined with that step's row inside `all_at_once`."""
    return number[:, None]
