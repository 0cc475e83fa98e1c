"""Decoded states and posteriors as a table that a spreadsheet opens unchanged."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TextIO

from hmmviz.datasets.reading.table import RESULT_COLUMNS, Sequences
from hmmviz.files import replacing
from hmmviz.inference import viterbi
from hmmviz.inference.posterior import Posterior

MOST_SHEET_ROWS = 1_048_575  # Excel's limit, less the header.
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
                _write_text(file, posteriors, source, _SEPARATORS[suffix])


def posteriors_csv(*posteriors: Posterior, source: Sequences | None = None) -> bytes:
    """The CSV that `write_posteriors` writes, for a download."""
    text = io.StringIO(newline="")
    _write_text(text, posteriors, source, ",")
    return text.getvalue().encode()


def as_text(label: Any) -> Any:
    """A label as a CSV cell. An apostrophe goes before one that a spreadsheet would run or convert."""
    text = _cell(label)
    marked = isinstance(text, str) and _REINTERPRETED.fullmatch(text) and not _SMALL_INTEGER.fullmatch(text)
    return f"'{text}" if marked else text


def _cell(label: Any) -> Any:
    return label if isinstance(label, int | float | None) and not isinstance(label, bool) else str(label)


def _write_text(file: TextIO, posteriors: Sequence[Posterior], source: Sequences | None, mark: str) -> None:
    file.write("\ufeff")  # Without this mark, Excel does not read the file as UTF-8.
    csv.writer(file, delimiter=mark, quoting=csv.QUOTE_NONNUMERIC).writerows(
        _rows(posteriors, source, as_text)
    )


def _write_workbook(path: Path, posteriors: Sequence[Posterior], source: Sequences | None) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    def storable(label: Any) -> Any:
        text = _cell(label)
        if isinstance(text, str) and (len(text) > 32_000 or ILLEGAL_CHARACTERS_RE.search(text)):
            raise ValueError(f"A workbook cannot hold the label {text[:60]!r}. Write a .csv file.")
        return text

    def text_cell(text: str) -> Any:
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"  # Otherwise =A1 would be stored as a formula.
        return cell

    rows = _rows(posteriors, source, storable)
    if sum(len(each.gamma) for each in posteriors) > MOST_SHEET_ROWS:
        raise ValueError(f"A sheet holds at most {MOST_SHEET_ROWS:,} steps. Write a .csv file.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("States")
    for row in rows:
        sheet.append([text_cell(value) if isinstance(value, str) else value for value in row])
    book.save(path)


def _rows(
    posteriors: Sequence[Posterior], source: Sequences | None, cell: Callable[[Any], Any]
) -> Iterator[Sequence[Any]]:
    """The header and a row for each step, with every label passed through `cell`."""
    if not posteriors or not all(isinstance(each, Posterior) for each in posteriors):
        raise ValueError("Give one or more results of hv.posterior(model, y); put * before a list of them.")
    model = posteriors[0].model
    if any(each.model != model for each in posteriors):
        raise ValueError("The posteriors come from different models, so they cannot share columns.")
    lengths = [len(each.gamma) for each in posteriors]
    if source is not None and not (isinstance(source, Sequences) and list(map(len, source)) == lengths):
        raise ValueError("source= takes what read_sequences returned, with a posterior for each sequence.")
    width = model.emission.width
    states = [cell(state) for state in model.states]
    symbols = {symbol: cell(symbol) for symbol in model.symbols or ()}
    groups = [cell(group) for group in source.groups] if source and any(source.groups) else []
    lines = source.rows if source and any(source.rows) else []

    def steps(index: int, result: Posterior) -> Iterator[Sequence[Any]]:
        y = result.observations
        columns: list[Iterable[Any]] = [repeat(index + 1, len(y)), range(1, len(y) + 1)]
        columns += [
            [states[i] for i in path.tolist()] for path in (viterbi(model, y).indices, result.indices)
        ]
        if width:
            columns += [[None if v != v else v for v in column] for column in result.data.values.T.tolist()]
        else:
            columns.append([symbols.get(value, value) for value in y])
        columns += result.gamma.T.tolist()
        columns += [repeat(groups[index], len(y))] if groups else []
        return zip(*columns, *lines[index : index + 1], strict=True)

    header = [
        *RESULT_COLUMNS,
        *([f"observation_{d + 1}" for d in range(width)] if width else ["observation"]),
    ]
    header += (
        [f"P({state})" for state in model.states] + ["group"] * bool(groups) + ["source_row"] * bool(lines)
    )
    return chain([header], chain.from_iterable(map(steps, range(len(posteriors)), posteriors)))
