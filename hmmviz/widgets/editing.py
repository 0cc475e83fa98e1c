"""The edits that the player makes to a model. Each returns a new, valid model or complains."""

import itertools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from hmmviz.explain.step import Entry, emission_columns
from hmmviz.explain.tables import matrices
from hmmviz.explain.voice import Complaint
from hmmviz.model import HMM

Kind = Literal["states", "symbols"]


def with_entry(model: HMM, entry: Entry, value: float) -> HMM:
    """Set one parameter. The other probabilities of its row share what is left, in their old proportions."""
    tables = {name: table.copy() for name, table in matrices(model).items()}
    row = tables[entry.table][entry.row]
    if entry.table == "emission" and model.symbols is None:
        names = [name for name, values in emission_columns(model).items() for _ in values[0]]
        if value <= 0 and names[entry.column] != "means":
            raise Complaint("error.not_positive")
    else:
        if not 0 <= value <= 1:
            raise Complaint("error.not_a_probability", value=f"{value:g}")
        if len(row) == 1 and value != 1:
            raise Complaint("error.alone_in_row")
        others = np.arange(len(row)) != entry.column
        row[others] = (1 - value) * _shares(row[others])
    row[entry.column] = value
    return _rebuilt(model, tables)


def added(model: HMM, kind: Kind, name: str) -> HMM:
    """Add a state or a symbol that gets an even share of each row. Its label is `name` and a number."""
    tables, labels = matrices(model), getattr(model, kind)
    labels = (*labels, _new_label(labels, name))
    if kind == "symbols":
        tables["emission"] = _widened(tables["emission"], len(labels) - 1)
    else:
        tables["start"] = _widened(tables["start"], model.n_states)
        tables["transition"] = _widened(tables["transition"], model.n_states)
        for table in ("transition", "emission"):
            tables[table] = np.vstack([tables[table], tables[table].mean(axis=0)])
    return _rebuilt(model, tables, **{kind: labels})


def removed(model: HMM, kind: Kind, index: int) -> HMM:
    """Remove a state or a symbol. The rest of each row shares its probability."""
    tables, labels = matrices(model), list(getattr(model, kind))
    if len(labels) == 1:
        raise Complaint(f"error.last_of_{kind}")
    del labels[index]
    if kind == "states":
        for table in ("transition", "emission"):
            tables[table] = np.delete(tables[table], index, axis=0)
    for table in ("start", "transition") if kind == "states" else ("emission",):
        tables[table] = np.array([_shares(row) for row in np.delete(tables[table], index, axis=1)])
    return _rebuilt(model, tables, **{kind: labels})


def renamed(model: HMM, kind: Kind, index: int, name: str) -> HMM:
    """Give a state or a symbol another label."""
    labels = list(getattr(model, kind))
    if not name or name in (str(label) for label in labels[:index] + labels[index + 1 :]):
        raise Complaint("error.bad_name")
    if name != str(labels[index]):
        labels[index] = name
    return _rebuilt(model, matrices(model), **{kind: labels})


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum() if weights.any() else np.ones(len(weights)) / max(len(weights), 1)


def _widened(table: np.ndarray, column: int) -> np.ndarray:
    share = 1 / (table.shape[1] + 1)
    return np.insert(table * (1 - share), column, share, axis=1)


def _new_label(labels: Sequence[Any], name: str) -> Any:
    if all(isinstance(label, int) for label in labels):
        return max(labels) + 1
    return next(new for n in itertools.count(len(labels) + 1) if (new := f"{name}{n}") not in labels)


def _rebuilt(model: HMM, tables: dict[str, np.ndarray], **labels: Sequence[Any]) -> HMM:
    """The inverse of `matrices`."""
    n = len(tables["transition"])
    emission: Any = tables["emission"]
    if model.symbols is None:
        old = model.emission.parameters
        parts = zip(old, np.hsplit(emission, len(old)), strict=True)
        emission = model.emission.replace(
            **{name: part.reshape(n, *old[name].shape[1:]) for name, part in parts}
        )
    return HMM(
        states=labels.get("states", model.states),
        symbols=labels.get("symbols", model.symbols),
        start=tables["start"][0],
        transition=tables["transition"][:, :n],
        stop=None if model.stop is None else tables["transition"][:, n],
        emission=emission,
    )
