"""Sequences from users' files. Where a file can be read in two ways, the caller is asked which."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from hmmviz.datasets.reading import fasta, workbook
from hmmviz.datasets.reading.fasta import read_fasta
from hmmviz.datasets.reading.header import extent
from hmmviz.datasets.reading.options import Options, UnclearLayout
from hmmviz.datasets.reading.source import MAX_BYTES, Source, Upload, load, pasted
from hmmviz.datasets.reading.table import Table
from hmmviz.datasets.reading.text import Row, line_separator, split_rows, table_separator
from hmmviz.datasets.reading.values import convert

__all__ = ["MAX_BYTES", "Upload", "list_columns", "pasted", "read_fasta", "read_sequences"]

_TABLES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
_UNREAD = {".xls", ".xlsb", ".ods", ".numbers", ".json", ".parquet", ".npy", ".gz", ".zip", ".docx", ".rtf"}


def read_sequences(
    path: Source,
    column: str | Sequence[str] | None = None,
    *,
    by: str | None = None,
    values: str | None = None,
    missing: str | Sequence[str] | None = None,
    blank: str | None = None,
    header: bool | None = None,
    layout: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> list[list[Any]]:
    """The sequences in a CSV, TSV, xlsx, FASTA or plain text file, with None for a missing observation.

    `path` may also be `Upload(content, name)` or `pasted(text)`. The options after `by` are needed only
    when an error asks for them.

    column: the column of observations, or a list of numeric columns for one vector a row.
    by: a column whose values split the rows into sequences, in order of first appearance.
    values: "numbers", or "text" to keep 1, 2, 3 as the strings "1", "2", "3".
    missing: the word or words, such as "NA", that mark a missing observation.
    blank: whether a blank row is to "skip", is "missing", or is to "split" sequences.
    header: whether the table has a row of names.
    layout: "table" for an observation on each row, "lines" for a sequence on each.
    separator: the character between cells; " " for any spaces, "" for single characters.
    decimal: the decimal mark, "." or ",".
    sheet: the name of a workbook's sheet.
    encoding: the text encoding, if it is not UTF-8.
    """
    options = Options(column, by, values, missing, blank, header, layout, separator, decimal, sheet, encoding)
    content = _open(load(path), options)
    return content.sequences() if isinstance(content, Table) else content


def list_columns(path: Source, **options: Any) -> list[str]:
    """The names that `column=` and `by=` can take: none for FASTA or for a sequence on each line."""
    file, settings = load(path), Options(**options)
    try:
        content = _open(file, settings)
    except UnclearLayout:
        content = _open(file, replace(settings, layout="table", header=True))
    return content.columns if isinstance(content, Table) else []


def _open(file: Upload, options: Options) -> Table | list[list[Any]]:
    """A table with its header found or, from a file that has no columns, the sequences themselves."""
    name = file.name
    if file.suffix in _UNREAD:
        raise ValueError(f"{name} is in a format that cannot be read. Save it as .csv, .xlsx or plain text.")
    if file.suffix in workbook.SUFFIXES:
        rows = workbook.sheet_rows(file, options)
        return (
            _lines(rows, name, "", options)
            if options.layout == "lines"
            else Table(rows, name, "", options, True)
        )

    text, separator = file.text(options.encoding), options.separator
    if not text.strip():
        raise ValueError(f"{name} is empty.")
    headed = file.suffix in _TABLES
    if file.suffix in fasta.SUFFIXES or (not headed and re.match(r"\s*> ?[^\W\d]", text)):
        if options.names:
            raise ValueError(f"{name} is a FASTA file, which has no columns: each record is a sequence.")
        return [list(letters) for letters in fasta.parse_fasta(text, name).values()]
    if declared := re.match(r"sep=([\t;|,])(?=\n)", text):  # a note that Excel understands
        text, separator = text[declared.end() :], separator or declared[1]

    table = options.layout == "table" or options.names or options.header
    if table or (headed and options.layout is None and separator != ""):
        separator = separator or table_separator(text, options, _TABLES.get(file.suffix, "\n"))
    else:
        if separator is None:
            separator = line_separator(text, name, options)
        if separator != "\n" or options.layout == "lines":
            return _lines(split_rows(text, separator, name), name, separator, options)
    return Table(split_rows(text, separator, name), name, separator, options, headed)


def _lines(rows: Iterable[Row], name: str, separator: str, options: Options) -> list[list[Any]]:
    filled = [(line, cells[: extent(cells)]) for line, cells in rows if any(cells)]
    lines = [line for line, cells in filled for _ in cells]
    values = iter(convert([cell for _, cells in filled for cell in cells], lines, name, separator, options))
    return [list(islice(values, len(cells))) for _, cells in filled]
