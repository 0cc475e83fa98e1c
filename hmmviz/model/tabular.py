"""A result as a labelled table, which a notebook prints and a .csv file holds.

`model/tables.py`, `inference/tables.py` and `learning/tables.py` say what the columns are.
"""

import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from html import escape
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from hmmviz.arrays import Array
from hmmviz.language import catalogue, say, settings
from hmmviz.model.checks import TooLarge

MOST_ROWS, MOST_COLUMNS, MOST_LETTERS = 16, 12, 40  # what a notebook prints
_CELLS_AT_ONCE = 100_000
_LEAST_LOG, _MOST_LOG = math.log(sys.float_info.min), math.log(sys.float_info.max)


class Extreme(float):
    """A number too small or too large for a float. It is written from its logarithm, never as 0 or inf."""

    __slots__ = ("log",)
    log: float

    def __new__(cls, log: float) -> Self:
        number = float.__new__(cls, 0.0 if log < 0 else math.inf)
        number.log = log
        return number

    def written(self, digits: int) -> str:
        exponent, fraction = divmod(self.log / math.log(10), 1)
        mantissa = f"{10**fraction:.{digits}g}"
        return f"1e{exponent + 1:+.0f}" if mantissa == "10" else f"{mantissa}e{exponent:+.0f}"

    def __repr__(self) -> str:
        # The more digits of the logarithm the exponent takes, the fewer are left for the mantissa.
        return self.written(max(1, 13 - int(math.log10(abs(self.log)))))


def exponentials(logs: Array, floats: Array | None = None) -> list[float]:
    """exp of each logarithm, or the `floats` that hold those values already, but with no underflow."""
    with np.errstate(over="ignore", under="ignore"):
        # Later digits are the error of the logarithm, which would turn 0.8 into 0.7999999999999999.
        values = (
            floats.tolist()
            if floats is not None
            else [v and float(f"{v:.13g}") for v in np.exp(logs).tolist()]
        )
    places = np.flatnonzero(np.isfinite(logs) & ((logs < _LEAST_LOG) | (logs > _MOST_LOG)))
    for place, extreme in zip(places.tolist(), logs[places].tolist(), strict=True):
        values[place] = Extreme(extreme)
    return values


class Column(NamedTuple):
    """`cells` gives the labels or numbers of some rows. A `detail` is written to files, but not printed."""

    name: str
    cells: Callable[[Array], Sequence[object]]
    detail: bool = False


def column(name: str, values: Sequence[object] | Array, detail: bool = False) -> Column:
    """A column whose cells are already at hand."""
    array = values if isinstance(values, np.ndarray) else np.fromiter(values, object)
    return Column(name, lambda rows: array[rows].tolist(), detail)


def counting(name: str, first: int = 1) -> Column:
    """A column that numbers the rows."""
    return Column(name, lambda rows: (rows + first).tolist())


@dataclass(frozen=True, repr=False)
class Table:
    """Cells are computed when they are read, so a long table prints quickly and is saved in little memory."""

    length: int
    columns: Sequence[Column]
    caption: str = ""
    notes: Sequence[str] = ()
    heads: str = "head."  # how the keys of its heads' messages begin

    @property
    def header(self) -> list[str]:
        """The names of all the columns."""
        return [each.name for each in self.columns]

    def rows(self) -> Iterator[tuple[object, ...]]:
        """Every row, with a cell for each name of `header`. An empty cell is None."""
        block = max(16, _CELLS_AT_ONCE // len(self.columns))
        for start in range(0, self.length, block):
            rows = np.arange(start, min(start + block, self.length))
            yield from zip(*(each.cells(rows) for each in self.columns), strict=True)

    def _head(self, name: str) -> str:
        """A column's name in the language in force, with any label or number that follows it."""
        word = re.split(r"\(|_\d", name, maxsplit=1)[0]
        return catalogue(settings.language).get(self.heads + word, word) + name.removeprefix(word)

    def _printed(self) -> tuple[list[list[str]], list[str]]:
        """The header and rows in print, without the middle of a large table, and the notes below them."""
        columns = [each for each in self.columns if not each.detail]
        long, wide = self.length > MOST_ROWS, len(columns) > MOST_COLUMNS
        rows = np.r_[:6, self.length - 4 : self.length] if long else np.arange(self.length)
        shown = [*columns[: MOST_COLUMNS - 4], *columns[-3:]] if wide else columns
        texts = [[_written(cell) for cell in (self._head(each.name), *each.cells(rows))] for each in shown]
        if wide:
            texts.insert(-3, ["…"] * (len(rows) + 1))
        lines = [list(line) for line in zip(*texts, strict=True)]
        if long:
            lines.insert(-4, ["…"] * len(texts))
        size = say("printed.abridged", rows=f"{self.length:,}", columns=f"{len(columns):,}")
        return lines, [*[size] * (long or wide), *self.notes]

    def __repr__(self) -> str:
        lines, notes = self._printed()
        widths = [max(map(printed_width, cells)) for cells in zip(*lines, strict=True)]
        aligned = [
            "  ".join(
                " " * (width - printed_width(cell)) + cell for cell, width in zip(line, widths, strict=True)
            )
            for line in lines
        ]
        return "\n".join(filter(None, [self.caption, *aligned, *notes]))

    def _repr_html_(self) -> str:
        (header, *rows), notes = self._printed()
        head = "".join(f'<th scope="col">{_html(name)}</th>' for name in header)
        body = "".join(
            f'<tr><th scope="row">{_html(name)}</th>{"".join(f"<td>{_html(c)}</td>" for c in cells)}</tr>'
            for name, *cells in rows
        )
        above = f"<p>{_html(self.caption)}</p>" * bool(self.caption)
        below = "".join(f"<p>{_html(note)}</p>" for note in notes)
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        return f'<div class="hmmviz-table" style="overflow-x:auto">{above}{table}{below}</div>'


def _written(cell: object) -> str:
    if isinstance(cell, Extreme):
        return cell.written(6)
    if isinstance(cell, float):
        text = f"{cell:.3f}".rstrip("0").rstrip(".") if 1000 <= abs(cell) < 1e12 else f"{cell:.6g}"
        return f"{cell:.13g}" if text == "1" else text  # Rounding does not make a certainty.
    text = "" if cell is None else str(cell)
    text = text if len(text) <= MOST_LETTERS else f"{text[: MOST_LETTERS - 8]}…{text[-7:]}"
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def printed_width(text: str) -> int:
    """How many columns of a terminal a text takes."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _html(text: str) -> str:
    """Text that neither the browser nor MathJax reads as markup. MathJax does not look across elements."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(text))


@singledispatch
def table_of(result: object, first: int = 1) -> Table:
    """The table of a result, whose times are counted from `first`. Each kind of result registers its own."""
    raise ValueError(
        f"A {type(result).__name__} has no table. Pass a model, a result such as forward(model, y), or a run."
    )


def has_table(result: object) -> bool:
    return table_of.dispatch(type(result)) is not table_of.dispatch(object)


def summary(result: object) -> str:
    """The first line of a result's `repr`, as the caption of its table."""
    return repr(result).partition("\n")[0].removeprefix("<").removesuffix(">")


class Tabular:
    """A result that prints as its table in a notebook. Its `repr` stays short, for lists and messages."""

    def table(self, first: int = 1) -> Table:
        """The labelled table, with times counted from `first`."""
        if not isinstance(first, Integral):
            raise ValueError(f"first is {first!r}, but must be a whole number, such as 0.")
        return table_of(self, int(first))

    def _repr_html_(self) -> str | None:
        return self._repr_mimebundle_().get("text/html")

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        if not has_table(self):
            return {}
        try:
            table = self.table()
            table = replace(table, caption=table.caption or summary(self))
            return {"text/plain": repr(table), "text/html": table._repr_html_()}
        except TooLarge:  # The summary is printed instead.
            return {}
