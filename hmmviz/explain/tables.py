"""A model's tables as a view shows them: a window of entries, some lit, some just changed."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hmmviz.explain import columns as formats
from hmmviz.explain.formula import Row, Script, label, row, var
from hmmviz.explain.labels import short
from hmmviz.explain.measures import parameter_digits
from hmmviz.explain.step import Entry, TableName, is_distribution
from hmmviz.explain.wording import Wording, catalogue
from hmmviz.model import HMM, Emission

# A table is whole up to this many states or symbols. A larger one shows a window of its rows or columns.
MOST_WHOLE = 8
WINDOW = 5


class Cell(NamedTuple):
    """One entry. `direction` is 1 or -1 where the last edit raised or lowered it."""

    entry: Entry
    value: float
    text: str
    lit: bool
    direction: int


@dataclass(frozen=True)
class Table:
    """The part of a table that is on show. `pages` counts the windows down and across."""

    name: TableName
    title: str
    rows: list[str]
    columns: list[str]
    cells: list[list[Cell]]
    pages: tuple[int, int]
    probabilities: bool


def matrices(model: HMM) -> dict[TableName, np.ndarray]:
    """The three tables as matrices. Stop probabilities are the last column of "transition"."""
    return {"start": model.start[None, :], "transition": model.exits, "emission": model.emission.as_table()}


def headings(model: HMM, table: TableName, say: Wording) -> Sequence[object]:
    """The labels of a table's columns."""
    if table != "emission":
        stops = table == "transition" and model.stop is not None
        return [*model.states, say("table.stop")] if stops else model.states
    if model.symbols:
        return model.symbols
    places = map(model.emission.place, range(sum(map(len, model.emission.columns.values()))))
    return [f"{noun(model.emission, place.name, say)} {place.numbers}".rstrip() for place in places]


def tables(
    model: HMM,
    say: Wording,
    lit: Collection[Entry] = (),
    before: HMM | None = None,
    pages: Mapping[str, int] | None = None,
    emits: bool = True,
) -> list[Table]:
    """Lay out π, A and, if `emits`, B. A large table shows its lit entries, or its page in `pages`."""
    earlier = matrices(before) if before is not None else {}
    pages = pages or {}
    emits = emits and bool(model.emission.columns) and not model.observed
    shown = []
    for name, values in list(matrices(model).items())[: 2 + emits]:
        mine = [entry for entry in lit if entry.table == name]
        height, width = values.shape
        counts = _pages(height), _pages(width, name == "transition" and model.stop is not None)
        rows = _window(height, counts[0], {entry.row for entry in mine}, pages.get(f"{name}.rows"))
        columns = _window(width, counts[1], {entry.column for entry in mine}, pages.get(f"{name}.columns"))
        old = earlier[name] if name in earlier and earlier[name].shape == values.shape else values
        probabilities = is_distribution(name, model)
        if probabilities:
            texts = formats.probabilities(values.take(rows, axis=0), columns)
        else:
            texts = [
                formats.measures(values[rows, j], [parameter_digits(model, i, j) for i in rows])
                for j in columns
            ]
        cells: list[list[Cell]] = [[] for _ in rows]
        for j, column in zip(columns, texts, strict=True):
            for line, i, text in zip(cells, rows, column, strict=True):
                entry, value = Entry(name, i, j), values.item(i, j)
                change = 0 if old is values else direction(old.item(i, j), value)
                line.append(Cell(entry, value, text, entry in lit, change))
        family = family_title(model.emission, say)
        title = say(f"table.{name}" if probabilities else "table.family", family=family)
        if len(rows) < height or len(columns) < width:
            title = say("table.part", title=say(f"table.{name}_short"), rows=height, columns=f"{width:,}")
        labels = headings(model, name, say)
        names = [str(labels[j]) for j in columns]
        states = [] if name == "start" else [str(model.states[i]) for i in rows]
        shown.append(Table(name, title, states, names, cells, counts, probabilities))
    return shown


def direction(old: float, new: float) -> int:
    """1 for a rise, -1 for a fall, 0 for no change beyond rounding."""
    return 0 if math.isclose(old, new, rel_tol=1e-12) else 1 if new > old else -1


def _pages(size: int, stops: bool = False) -> int:
    return 1 if size - stops <= MOST_WHOLE else math.ceil(size / WINDOW)


def _window(size: int, pages: int, wanted: set[int], page: int | None) -> list[int]:
    if pages == 1:
        return list(range(size))
    if page is not None:
        first = min(page % pages * WINDOW, size - WINDOW)
        return list(range(first, first + WINDOW))
    return sorted(list(dict.fromkeys([*sorted(wanted), *range(WINDOW)]))[:WINDOW])


def family_words(emission: Emission, key: str, default: str, say: Wording, **values: object) -> str:
    """The message `family.<the family's name>.<key>`, or `default` if there is none."""
    key = f"family.{emission.family}.{key}"
    return say(key, **values) if key in catalogue(say.language) else default


def family_title(emission: Emission, say: Wording) -> str:
    """What a family is called. One that stands for many distributions is named for the one it holds."""
    key = f"family.{emission.title}.title"
    return family_words(
        emission, "title", say(key) if key in catalogue(say.language) else emission.title, say
    )


def noun(emission: Emission, name: str, say: Wording) -> str:
    """What one value of a parameter is called."""
    return family_words(emission, f"{name}.noun", emission.describe(name).noun, say)


def symbol_of(entry: Entry, model: HMM, say: Wording, most: int = 1000) -> Row:
    """An entry as a formula writes it, with labels of at `most` so many characters."""
    state = label(short(model.states[entry.state], most))
    if entry.table == "start":
        return say.start(state)
    if entry.table == "transition" and entry.column == model.n_states:
        return say.stop(state)
    if is_distribution(entry.table, model):
        outcome = label(short(headings(model, entry.table, say)[entry.column], most))
        return say.emission(state, outcome) if entry.table == "emission" else say.transition(state, outcome)
    place = model.emission.place(entry.column)
    below = row(state, ",", label(place.numbers)) if place.indices else state
    letter, squared, _ = model.emission.describe(place.name).letter.partition("²")
    base = var(letter) if len(letter) == 1 else label(letter)
    return row(Script(base, below, label(2) if squared else None), role="emission")
