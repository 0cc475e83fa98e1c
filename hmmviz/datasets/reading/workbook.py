"""An .xlsx workbook's sheet as rows of text, so that it is read by the same rules as a CSV file."""

import io
import re
import warnings
import zlib
from typing import Any
from zipfile import BadZipFile, ZipFile

from hmmviz.datasets.reading.options import Options, Question, plain
from hmmviz.datasets.reading.source import MAX_BYTES, Upload
from hmmviz.datasets.reading.text import SAMPLE
from hmmviz.datasets.reading.values import UNCALCULATED

SUFFIXES = {".xlsx", ".xlsm"}
_NO_RESULT = re.compile(r'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')


def sheet_rows(file: Upload, options: Options) -> list[list[str]]:
    """The rows of the named sheet, or of the only one that has the named columns, or has anything."""
    from openpyxl import load_workbook
    from openpyxl.worksheet.cell_range import CellRange

    try:
        archive = ZipFile(content := io.BytesIO(file.content))
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise Question(f"unpacked, it is larger than the limit of {MAX_BYTES // 10**6} MB.")
        with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on styles that it leaves out.
            sheet = _choose(load_workbook(content, read_only=True, data_only=True).worksheets, options)
            rows = [[_text(cell, options.decimal or ".") for cell in cells] for cells in sheet.iter_rows()]
        # A sheet that is read row by row tells neither of formulas nor of merged cells, but its XML does.
        xml = archive.read(sheet._worksheet_path).decode()
        for cell in map(CellRange, _NO_RESULT.findall(xml)):
            rows[cell.min_row - 1][cell.min_col - 1] = UNCALCULATED
        for area in map(CellRange, re.findall(r'mergeCell ref="([\w:]+)"', xml)):
            _spread(rows[area.min_row - 1 : area.max_row], area.min_col - 1, area.max_col, options)
    except Question:
        raise
    except (BadZipFile, zlib.error, LookupError, SyntaxError, OSError, TypeError, ValueError) as error:
        raise Question("this is not a readable .xlsx workbook. Is it damaged, or locked?") from error
    return [row if any(row) else ["", ""] for row in rows]  # A blank row is as the sheet's CSV has it.


def _choose(sheets: list[Any], options: Options) -> Any:
    heads = {}
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the sheet short.
        heads[sheet] = [_text(cell, ".") for row in sheet.iter_rows(max_row=SAMPLE) for cell in row]
    filled = [sheet for sheet in sheets if any(heads[sheet]) and sheet.sheet_state == "visible"] or sheets[:1]
    found = [sheet for sheet in filled if options.found_in(heads[sheet])] or filled
    if options.sheet is not None:
        found = [sheet for sheet in sheets if plain(sheet.title) == plain(str(options.sheet))]
    if len(found) != 1:
        raise Question("which sheet holds the data?", sheet=[sheet.title for sheet in filled])
    return found[0]


def _spread(rows: list[list[str]], left: int, right: int, options: Options) -> None:
    """Give merged cells the value of their first. A title, which is alone in its row, only spreads down."""
    for top in rows[:1]:
        title = sum(map(bool, top)) == 1 and options.layout != "lines"
        values = top[left : left + 1] * (1 if title else right - left)
        for row in rows:
            row += [""] * (left - len(row))
            row[left : left + len(values)] = values


def _text(cell: Any, decimal: str) -> str:
    value = cell.value
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # 7 is shown as 007.
    if isinstance(value, float | bool):
        return str(value).replace(".", decimal).upper()
    return "" if value is None else str(value).strip()
