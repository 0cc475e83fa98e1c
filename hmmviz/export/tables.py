"""Tables as files that a spreadsheet opens unchanged."""

import io
import os
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from hmmviz.datasets.reading.table import Sequences
from hmmviz.files import replacing
from hmmviz.inference.posterior import Posterior, Smoothed
from hmmviz.inference.result import read
from hmmviz.model.tabular import Extreme, Table, column

Rows = Iterable[Sequence[object]]

MOST_SHEET_ROWS = 1_048_575  # Excel's limit, less the header.
_NUMBERS = {float, int, Extreme}
_SEPARATORS = {".csv": ",", ".tsv": "\t"}

# What a spreadsheet would take for a formula, a number, a date, a time or a truth value, or would trim.
_REINTERPRETED = re.compile(
    r"[\s'=+\-@#＝＋－＠].*|\W*\d.*|true|false"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*",
    re.IGNORECASE | re.DOTALL,
)
_SMALL_INTEGER = re.compile(r"0|[1-9][0-9]{0,10}")  # shown exactly as written


def write_posteriors(
    path: str | os.PathLike[str], *posteriors: Posterior, source: Sequences | None = None
) -> None:
    """Write a row for each step: its Viterbi state, its most probable state, the observation, and γ.

    Give one `hv.posterior(model, y)` for each sequence. If `source` is what `read_sequences` returned, each
    row also has its group and its row in that file. The name ends in .csv, .tsv or .xlsx. A failure leaves
    an earlier file whole.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in (*_SEPARATORS, ".xlsx"):
        raise ValueError(f"Cannot write {Path(path).name!r}: the name must end in .csv, .tsv or .xlsx.")
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            _write_workbook(temporary, posteriors, source)
        else:
            with temporary.open("w", encoding="utf-8", newline="") as file:
                _write_text(file, _rows(posteriors, source), _SEPARATORS[suffix])


def posteriors_csv(*posteriors: Posterior, source: Sequences | None = None) -> bytes:
    """The CSV that `write_posteriors` writes, for a download."""
    return rows_csv(_rows(posteriors, source))


def write_table(file: TextIO, table: Table) -> None:
    """Write any result's table as CSV."""
    _write_text(file, chain([table.header], table.rows()), ",")


def table_csv(table: Table) -> bytes:
    """The CSV that `write_table` writes, for a download."""
    return rows_csv(chain([table.header], table.rows()))


def rows_csv(rows: Rows) -> bytes:
    """Rows as a CSV file, in which all but numbers stays text."""
    _write_text(text := io.StringIO(newline=""), rows, ",")
    return text.getvalue().encode()


def as_text(label: Any) -> Any:
    """A label as a CSV cell. An apostrophe goes before one that a spreadsheet would run or convert."""
    text = _cell(label)
    marked = isinstance(text, str) and _REINTERPRETED.fullmatch(text) and not _SMALL_INTEGER.fullmatch(text)
    return f"'{text}" if marked else text


def _cell(label: Any) -> Any:
    return label if isinstance(label, int | float | None) and not isinstance(label, bool) else str(label)


def _write_text(file: TextIO, rows: Rows, mark: str) -> None:
    file.write("\ufeff")  # Without this mark, Excel does not read the file as UTF-8.
    label = lru_cache(100_000, typed=True)(_quoted)
    for row in rows:  # The csv module would look through every digit for a character to escape.
        file.write(mark.join([repr(c) if type(c) in _NUMBERS else label(c) for c in row]) + "\r\n")


def _quoted(label: object) -> str:
    """A cell of a CSV file, in which all but a number is between quotation marks."""
    text = "" if label is None else as_text(label)
    return '"' + text.replace('"', '""') + '"' if isinstance(text, str) else str(text)


def _write_workbook(path: Path, posteriors: Sequence[Posterior], source: Sequences | None) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def storable(label: Any) -> Any:
        text = repr(label) if isinstance(label, Extreme) else _cell(label)  # As a number it would be 0.
        if isinstance(text, str) and (len(text) > 32_000 or ILLEGAL_CHARACTERS_RE.search(text)):
            raise ValueError(f"A workbook cannot hold the label {text[:60]!r}. Write a .csv file.")
        return text

    def text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # Otherwise =A1 would be stored as a formula.
        return cell

    rows = _rows(posteriors, source)
    if sum(len(each.gamma) for each in posteriors) > MOST_SHEET_ROWS:
        raise ValueError(f"A sheet holds at most {MOST_SHEET_ROWS:,} steps. Write a .csv file.")
    # A workbook that is given up leaves a temporary file behind, so the labels are checked first.
    model = posteriors[0].model
    for label in (*model.states, *(model.symbols or ()), *(source.groups if source else ())):
        storable(label)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("States")
    for row in rows:
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in map(storable, row)])
    book.save(path)


def _rows(posteriors: Sequence[Posterior], source: Sequences | None) -> Rows:
    """The header and a row for each step: the posteriors' tables without their logarithms, end to end."""
    if not posteriors or not all(isinstance(each, Posterior) for each in posteriors):
        raise ValueError("Give one or more results of hv.posterior(model, y); put * before a list of them.")
    model = posteriors[0].model
    if any(each.model != model for each in posteriors):
        raise ValueError("The posteriors come from different models, so they cannot share columns.")
    lengths = [len(each.gamma) for each in posteriors]
    if source is not None and not (isinstance(source, Sequences) and list(map(len, source)) == lengths):
        raise ValueError("source= takes what read_sequences returned, with a posterior for each sequence.")
    data = read(model, *(each.data.sequences[0] for each in posteriors), keep=False)
    gamma, scores = (
        np.vstack([each.gamma for each in posteriors]),
        [each.log_likelihood for each in posteriors],
    )
    columns = list(Smoothed(model, data, gamma, np.array(scores)).table().columns[: -model.n_states])
    if source and any(source.groups):
        columns.append(column("group", np.fromiter(source.groups, object).repeat(lengths)))
    if source and any(source.rows):
        columns.append(column("source_row", list(chain.from_iterable(source.rows))))
    table = Table(sum(lengths), columns)
    return chain([table.header], table.rows())
