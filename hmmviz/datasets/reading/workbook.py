"""An .xlsx workbook's sheet as rows of text, so that it is read by the same rules as a CSV file."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from typing import Any

from hmmviz.datasets.reading.options import Options, listing, plain
from hmmviz.datasets.reading.source import Upload, check_size
from hmmviz.datasets.reading.text import SAMPLE, Row
from hmmviz.datasets.reading.values import UNCALCULATED

SUFFIXES = {".xlsx", ".xlsm"}


def sheet_rows(file: Upload, options: Options) -> list[Row]:
    """The rows of the named sheet, or of the only one that has the named columns, or has anything."""
    import openpyxl

    @cache
    def book(results: bool) -> Any:
        return openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=results)

    def rows(title: str) -> Iterator[Row]:
        # A formula's result is stored apart from it, so the second view is opened only if there is one.
        results = None
        for line, cells in _cells(book(False)[title]):
            if any(cell.data_type == "f" for cell in cells):
                results = results or _cells(book(True)[title])
                stored = next(found for number, found in results if number == line)
                yield line, [_text(b, a.data_type == "f") for a, b in zip(cells, stored, strict=True)]
            else:
                yield line, [_text(cell, False) for cell in cells]

    with _opening(file), zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    check_size(f"{file.name}, unpacked,", size)
    with _opening(file):
        sheets = [
            sheet for sheet in book(False).worksheets if options.sheet or sheet.sheet_state == "visible"
        ]
        heads = {s.title: list(islice((row for _, row in rows(s.title) if any(row)), SAMPLE)) for s in sheets}
    if options.sheet is not None:
        titles = [title for title in heads if plain(title) == plain(str(options.sheet))]
    else:
        filled = [title for title, head in heads.items() if head] or list(heads)[:1]
        titles = [title for title in filled if any(map(options.named_in, heads[title]))] or filled
    if len(titles) != 1:
        raise ValueError(f"{file.name} has the sheets {listing(list(heads))}. Name one with sheet=.")
    with _opening(file):
        return [(line, cells if any(cells) else []) for line, cells in rows(titles[0])]


@contextmanager
def _opening(file: Upload) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # openpyxl's notes on styles that it leaves out
            yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        LookupError,
        SyntaxError,
        OSError,
        TypeError,
        ValueError,
    ) as error:
        raise ValueError(
            f"{file.name} is not a readable .xlsx workbook: it may be damaged, locked with a password, "
            "or another format under that name."
        ) from error


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut the sheet short
    return enumerate(sheet.iter_rows(), 1)


def _text(cell: Any, formula: bool) -> str:
    value = cell.value
    if value is None:
        return UNCALCULATED if formula and cell.data_type == "n" else ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # 7 shown as 007
    return str(value).strip()
