"""The edits that the player makes to a model. Each returns a new, valid model or complains."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np

from hmmviz.explain.step import Entry, TableName, is_distribution
from hmmviz.explain.tables import matrices
from hmmviz.explain.wording import InputError
from hmmviz.model import HMM, ROW_TOLERANCE, Emission
from hmmviz.model.checks import ROUNDING

Kind = Literal["states", "symbols"]


def with_entry(model: HMM, entry: Entry, value: float) -> HMM:
    """Set one parameter. The other probabilities of its row share what is left, in their old proportions.

    In an excerpt they stay as they are, and the value goes no higher than they leave room for.
    """
    if model.excerpt and is_distribution(entry.table, model):
        others = np.delete(matrices(model)[entry.table][entry.row], entry.column)
        value = min(value, max(round(1 - math.fsum(others), 12), 0))
    return with_entries(model, {entry: value})[0]


def with_entries(
    model: HMM, values: Mapping[Entry, float], held: Sequence[Entry] = ()
) -> tuple[HMM, tuple[Entry, ...]]:
    """Set parameters, each as `with_entry` does.

    The entries in `held` were typed earlier, the oldest first, and stay as long as their row can spare them.
    The entries that are held afterwards are returned with the model.
    """
    tables = {name: table.copy() for name, table in matrices(model).items()}
    rows: dict[tuple[TableName, int, range], list[int]] = {}
    for entry, value in values.items():
        if (columns := _summing_to_one(entry, model)) is None:
            domain = model.emission.describe(model.emission.locate(entry.column)[0]).domain
            if not domain.holds(value):
                raise InputError(f"error.outside.{domain.name.lower()}", value=f"{value:g}")
        elif 0 <= value <= 1:
            rows.setdefault((entry.table, entry.row, columns), []).append(entry.column - columns.start)
        else:
            raise InputError("error.not_a_probability", value=f"{value:g}")
        tables[entry.table][entry.row, entry.column] = value
    for table, row, columns in list(rows):
        if model.excerpt and is_distribution(
            table, model
        ):  # The entries that were cut off take up the difference.
            del rows[table, row, columns]
            if (total := math.fsum(tables[table][row])) > 1 + ROW_TOLERANCE:
                raise InputError("error.excerpt_sum", total=f"{total:.6g}")
    still_held = [entry for entry in held if entry[:2] not in {key[:2] for key in rows}]
    for (table, row, columns), given in rows.items():
        beside = (entry for entry in held if entry[:2] == (table, row) and entry not in values)
        earlier = [entry.column - columns.start for entry in beside if entry.column in columns]
        kept = _balance(tables[table][row, columns.start : columns.stop], given, earlier)
        still_held += [Entry(table, row, columns[place]) for place in kept]
    try:
        return _rebuilt(model, tables), tuple(still_held)
    except ValueError as error:
        raise _refusal(model.emission, error) from None


def _summing_to_one(entry: Entry, model: HMM) -> range | None:
    """The columns whose sum an entry is part of: its whole row, or the weights of a mixture."""
    if is_distribution(entry.table, model):
        return range(matrices(model)[entry.table].shape[1])
    name, offset = model.emission.locate(entry.column)
    if name not in model.emission.distributions:
        return None
    size = model.emission.distributions[name].shape[-1]
    return range(entry.column - offset % size, entry.column - offset % size + size)


def _refusal(emission: Emission, error: ValueError) -> ValueError:
    """Why a family has no member with the edited values, in words that can be translated if they are ours."""
    if any(emission.describe(name).is_symmetric for name in emission.parameters):
        return InputError("error.not_definite")
    return InputError("error.outside_family", family=emission.title) if emission.settings else error


def _balance(row: np.ndarray, given: list[int], earlier: list[int]) -> list[int]:
    """Make a row sum to 1 around the `given` columns and the latest `earlier` ones. Return those held."""
    for released in range(len(earlier) + 1):
        kept = [*earlier[released:], *given]
        free, left = np.delete(np.arange(len(row)), kept), 1 - math.fsum(row[kept])
        if len(free) and left > -ROUNDING:
            row[free] = (left if left > ROUNDING else 0) * _shares(row[free])
            return kept
        if not len(free) and abs(left) <= ROW_TOLERANCE + ROUNDING:
            return []  # The row is typed in full, so its next edit starts afresh.
    if len(row) == 1:
        raise InputError("error.alone_in_row")
    raise InputError("error.row_sum", total=f"{1 - left:.6g}")


def added(model: HMM, kind: Kind, name: str) -> HMM:
    """Add a state or a symbol that gets an even share of each row. Its label is `name` and a number.

    An excerpt keeps its entries, so there the new column is 0.
    """
    tables, labels = matrices(model), getattr(model, kind)
    widened = partial(np.insert, values=0, axis=1) if model.excerpt else _widened
    labels = (*labels, _new_label(labels, name))
    if kind == "symbols":
        tables["emission"] = widened(tables["emission"], len(labels) - 1)
    else:
        tables["start"] = widened(tables["start"], model.n_states)
        tables["transition"] = widened(tables["transition"], model.n_states)
        for table in ("transition", "emission"):
            tables[table] = np.vstack([tables[table], tables[table].mean(axis=0)])
        with suppress(ValueError):
            return _rebuilt(model, tables, states=labels)
        tables["emission"][-1] = tables["emission"][
            -2
        ]  # The family has no average member, as a binomial may not.
    return _rebuilt(model, tables, **{kind: labels})


def removed(model: HMM, kind: Kind, index: int) -> HMM:
    """Remove a state or a symbol. The rest of each row shares its probability, unless it is an excerpt."""
    tables, labels = matrices(model), list(getattr(model, kind))
    if len(labels) == 1:
        raise InputError(f"error.last_of_{kind}")
    del labels[index]
    if kind == "states":
        for table in ("transition", "emission"):
            tables[table] = np.delete(tables[table], index, axis=0)
    narrowed: list[TableName] = ["start", "transition"] if kind == "states" else ["emission"]
    for table in narrowed:
        rest = np.delete(tables[table], index, axis=1)
        tables[table] = rest if model.excerpt else np.array([_shares(row) for row in rest])
    return _rebuilt(model, tables, **{kind: labels})


def renamed(model: HMM, kind: Kind, index: int, name: str) -> HMM:
    """Give a state or a symbol another label."""
    labels = list(getattr(model, kind))
    if not name or name in (str(label) for label in labels[:index] + labels[index + 1 :]):
        raise InputError("error.bad_name")
    if name != str(labels[index]):
        labels[index] = name
    return _rebuilt(model, matrices(model), **{kind: labels})


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum() if weights.any() else np.ones(len(weights)) / max(len(weights), 1)


def _widened(table: np.ndarray, column: int) -> np.ndarray:
    share = 1 / (table.shape[1] + 1)
    return np.insert(table * (1 - share), column, share, axis=1)


def _new_label(labels: Sequence[Hashable], name: str) -> Hashable:
    if len(numbers := [label for label in labels if isinstance(label, int)]) == len(labels):
        return max(numbers) + 1
    return next(new for n in itertools.count(len(labels) + 1) if (new := f"{name}{n}") not in labels)


def _rebuilt(model: HMM, tables: dict[TableName, np.ndarray], **labels: Sequence[Hashable]) -> HMM:
    """The inverse of `matrices`."""
    n, emission = len(tables["transition"]), None if model.observed else model.emission
    if emission is not None and (labels or not np.array_equal(tables["emission"], emission.as_table())):
        emission = emission.with_table(tables["emission"], labels.get("symbols"))
    return HMM(
        states=labels.get("states", model.states),
        start=tables["start"][0],
        transition=tables["transition"][:, :n],
        stop=None if model.stop is None else tables["transition"][:, n],
        emission=emission,
        excerpt=model.excerpt,
    )
