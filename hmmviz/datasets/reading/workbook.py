"""An .xlsx workbook's sheet as rows of text, so that it is read by the same rules as a CSV file."""

import io
import re
import warnings
import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

from hmmviz.datasets.reading.options import Options, Question, plain
from hmmviz.datasets.reading.source import MAX_BYTES, Upload
from hmmviz.datasets.reading.values import UNCALCULATED
from hmmviz.language import say

if TYPE_CHECKING:
    from openpyxl.worksheet.cell_range import CellRange

SUFFIXES = {".xlsx", ".xlsm"}
_NO_RESULT = re.compile(r'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')


def sheet_rows(file: Upload, options: Options) -> list[list[str]]:
    """The rows of the named sheet, or of the only visible one that is not empty."""
    try:
        values, uncalculated, merged = _sheet(
            bytes(file.content), None if options.sheet is None else str(options.sheet)
        )
        rows = [[_text(value, options.decimal or ".") for value in row] for row in values]
        for cell in uncalculated:
            rows[cell.min_row - 1][cell.min_col - 1] = UNCALCULATED
        for area in merged:
            _spread(rows[area.min_row - 1 : area.max_row], area.min_col - 1, area.max_col, options)
    except Question:
        raise
    except (BadZipFile, zlib.error, LookupError, SyntaxError, OSError, TypeError, ValueError) as error:
        raise Question(say("reading.not_workbook")) from error
    return [row if any(row) else ["", ""] for row in rows]  # A blank row is as the sheet's CSV has it.


@lru_cache(1)  # Parsing is slow, and a file is read again for its preview and after each answer.
def _sheet(
    content: bytes, name: str | None
) -> tuple[list[Sequence[object]], list["CellRange"], list["CellRange"]]:
    """A sheet's values, the cells whose formulas have no result, and the merged areas."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.worksheet.cell_range import CellRange

    book = ExcelReader(io.BytesIO(content), read_only=True, data_only=True)
    if sum(member.file_size for member in book.archive.infolist()) > MAX_BYTES:
        raise Question(say("reading.unpacked", most=MAX_BYTES // 10**6))
    with warnings.catch_warnings(action="ignore"):  # openpyxl remarks on styles that it leaves out.
        book.read()
        sheet = _choose(book.wb.worksheets, name)
        values = list(sheet.values)
        parts = {each.name: part.target for each, part in book.parser.find_sheets()}
    # A sheet that is read row by row tells neither of formulas nor of merged cells, but its XML does.
    xml = book.archive.read(parts[sheet.title]).decode()
    uncalculated = _NO_RESULT.findall(xml) if "<f" in xml else []
    merged = re.findall(r'mergeCell ref="([\w:]+)"', xml)
    return values, list(map(CellRange, uncalculated)), list(map(CellRange, merged))


def _choose(sheets: list[Any], name: str | None) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs store a wrong size, which would cut the sheet short.
    filled = [sheet for sheet in sheets if sheet.sheet_state == "visible" and any(sheet.values)] or sheets[:1]
    found = filled if name is None else [sheet for sheet in sheets if plain(sheet.title) == plain(name)]
    if len(found) != 1:
        raise Question(say("reading.which_sheet"), sheet=[sheet.title for sheet in filled])
    return found[0]


def _spread(rows: list[list[str]], left: int, right: int, options: Options) -> None:
    """Give merged cells the value of their first. A title, which is alone in its row, only spreads down."""
    for top in rows[:1]:
        title = sum(map(bool, top)) == 1 and options.layout != "lines"
        values = top[left : left + 1] * (1 if title else right - left)
        for row in rows:
            row += [""] * (left - len(row))
            row[left : left + len(values)] = values


def _text(value: object, decimal: str) -> str:
    if isinstance(value, float | bool):
        return str(value).replace(".", decimal).upper()
    return "" if value is None else str(value).strip()
