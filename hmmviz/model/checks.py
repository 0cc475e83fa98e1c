"""Checks of what users type, with messages that name the table, the state and the cause."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from hmmviz.arrays import Array
from hmmviz.language import say

ROW_TOLERANCE = 0.005
"""A row whose sum is this close to 1 is accepted, and kept as it was typed."""

ROUNDING = 1e-12
"""A row whose sum is this close to 1 needs no rescaling."""

MAX_CELLS = 500_000_000
"""The most numbers (4 GB) that one table may hold."""

SILENT = (
    " Every state of an HMM emits. For silent states, such as the delete states of a profile HMM, use "
    "hmmviz.applications.Profile (lesson 14)."
)


class TooLarge(ValueError):
    """A request that cannot fit in memory. The message says what to call instead."""


def check_size(cells: int, what: str, instead: str, limit: int = MAX_CELLS) -> None:
    """Refuse a table before any of it is built."""
    if cells > limit:
        raise TooLarge(f"{what} would hold {cells:,} numbers, and the limit is {limit:,}. {instead}")


def whole_number(value: Any, name: str, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def non_negative(value: Any, name: str) -> float:
    if not isinstance(value, (float, Real)) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number, 0 or more, not {value!r}.")
    return float(value)


def plain(label: Any) -> Any:
    """A numpy scalar as the Python value that it holds."""
    return label.item() if isinstance(label, np.generic) else label


def labels(given: Iterable[Hashable] | None, count: int, name: str) -> tuple[Any, ...]:
    """Distinct names for states or symbols: 0, 1, ... count - 1 unless given."""
    if given is None:
        return tuple(range(count))
    if isinstance(given, set | frozenset) or not isinstance(given, Iterable):
        raise ValueError(f"{name} must be a list of names, in the order of the tables, not {given!r}.")
    names = tuple(map(plain, given))
    if not names:
        raise ValueError(f"{name} is empty; a model needs at least one.")
    for label in names:
        if label is None or not isinstance(label, Hashable) or label != label:
            raise ValueError(f"{name} cannot include {label!r}. Use text or numbers as names.")
    if len(set(names)) < len(names):
        raise ValueError(say("refused.repeated", name=name, label=repr(Counter(names).most_common(1)[0][0])))
    return names


def numbers(values: Any, name: str) -> Array:
    """A private float copy of an array of parameters."""
    try:
        return np.array(values, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(say("refused.not_numbers", name=name, error=error)) from None


def require(good: Array, values: Array, name: str, rule: str, states: Sequence[Any] | None = None) -> None:
    """Name the first state whose entry of `values` is not `good`."""
    if not good.all():
        at = tuple(np.argwhere(~good)[0])
        state = int(at[0]) if states is None else states[at[0]]
        raise ValueError(
            say("refused.entry", name=name, value=f"{values[at]:g}", state=repr(state), rule=rule)
        )


def per_state(values: Any, name: str, states: Sequence[Any]) -> Array:
    """One probability for each state."""
    vector = numbers(values, name)
    if vector.shape != (len(states),):
        found = vector.size if vector.ndim == 1 else say("refused.shape", shape=vector.shape)
        raise ValueError(say("refused.per_state", name=name, n=len(states), found=found))
    return _probabilities(vector, name, states)


def table(values: Any, name: str, states: Sequence[Any] | None, width: int | None) -> Array:
    """One row of probabilities for each state. Sums are checked by `check_sums`."""
    try:
        rows = list(values if isinstance(values, list | tuple) else np.asarray(values))
        lengths = [len(row) for row in rows]
    except TypeError:
        raise ValueError(say("refused.not_a_table", name=name)) from None
    if not rows:
        raise ValueError(f"{name} is empty; it needs one row for each state.")
    states = range(len(rows)) if states is None else states
    if len(rows) != len(states):
        turned = set(lengths) == {len(states)} and (name != "emission" or width in (None, len(rows)))
        hint = say("refused.transposed") * turned + SILENT * (name == "emission" and len(rows) < len(states))
        raise ValueError(say("refused.rows", name=name, n=len(states), found=len(rows)) + hint)
    width = Counter(lengths).most_common(1)[0][0] if width is None else width
    for state, length in zip(states, lengths, strict=True):
        if length != width:
            row = say("refused.row", name=name, state=repr(state))
            raise ValueError(say("refused.row_length", row=row, found=length, n=width))
    array = numbers(rows, name)
    if array.ndim != 2:
        raise ValueError(f"{name} must be a table of numbers, but has shape {array.shape}.")
    return _probabilities(array, name, states)


def check_sums(
    rows: Array, name: str, states: Sequence[Any] | None = None, excerpt: bool | None = None
) -> Array:
    """The same rows, if each sums to 1 as nearly as rounded figures can. An excerpt's may sum to less.

    `excerpt` is None for a table that is never one.
    """
    sums = rows.sum(axis=-1, keepdims=True)
    wrong = np.flatnonzero((sums - 1 if excerpt else np.abs(sums - 1)) > ROW_TOLERANCE + ROUNDING)
    if wrong.size:
        i = int(wrong[0])
        what = (
            name if rows.ndim == 1 else say("refused.row", name=name, state=repr(states[i] if states else i))
        )
        key = "refused.excerpt_sum" if excerpt else "refused.sum"
        message = say(key, what=what, total=f"{sums.flat[i]:.6g}", tolerance=ROW_TOLERANCE)
        if name == "emission" and sums.flat[i] == 0:
            message += SILENT
        elif rows.ndim == 2 and rows.size and np.all(np.abs(rows.sum(axis=0) - 1) <= ROW_TOLERANCE):
            message += say("refused.columns_sum")
        elif sums.flat[i] < 1 and excerpt is not None:
            message += say("refused.maybe_excerpt")
        raise ValueError(message)
    _require_probabilities(rows <= 1 + ROUNDING, rows, name, states)
    return rows


def rescaled(rows: Array) -> Array:
    """Rows that sum to 1. If all of them already do, this is the same array."""
    sums = np.add.reduce(rows, axis=-1, keepdims=True)
    rounded = np.abs(sums - 1.0) > ROUNDING
    return np.where(rounded, rows / sums, rows) if np.count_nonzero(rounded) else rows


def _require_probabilities(good: Array, values: Array, name: str, states: Sequence[Any] | None) -> None:
    if not good.all():  # The catalogue is read only when there is something to say.
        require(good, values, name, say("refused.rule.probability"), states)


def _probabilities(array: Array, name: str, states: Sequence[Any]) -> Array:
    _require_probabilities(np.isfinite(array) & (array >= 0), array, name, states)
    return array + 0.0  # -0.0 becomes 0.0
