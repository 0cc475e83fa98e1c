"""Finding a table's header, which may lie under a title or be absent."""

import re
from collections import Counter

from hmmviz.datasets.reading.options import Options, UnclearLayout, plain
from hmmviz.datasets.reading.text import Row
from hmmviz.datasets.reading.values import GAP_WORDS, is_number

_USUAL_NAMES = re.compile(
    r"obs|(observation|symbol|value|word|token|event|state|label|outcome|sequence)s?|activity|weather|data"
    r"|观测|观测值|符号|観測|観測値|記号"
)


def extent(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def find_header(head: list[Row], name: str, options: Options, expected: bool) -> tuple[list[str], int]:
    """The columns' names, and the line on which the data starts.

    `head` is the first filled rows, and `expected` says whether this kind of file usually has a header.
    Columns without a name are called A, B, C, as in a spreadsheet.
    """
    extents = Counter(extent(cells) for _, cells in head if sum(map(bool, cells)) > 1)
    width = max(extents, key=lambda size: (extents[size], size), default=1)
    full = [row for row in head if extent(row[1]) >= width and sum(map(bool, row[1])) >= min(width, 2)]

    header: Row | None
    if options.header is False:
        header = None
    elif named := [row for row in [*full, *head] if options.named_in(row[1])]:
        header = max(named, key=lambda row: len(set(map(plain, options.names)) & set(map(plain, row[1]))))
        if options.header is None and all(map(is_number, filter(None, header[1]))):
            header = None  # column=1 is no reason to take a row of data for the header
        elif header[0] > full[0][0] and _is_data(header, head):
            header = full[0]
    elif options.header:
        header = full[0]
    elif width > 1:
        header = None if all(map(is_number, filter(None, full[0][1]))) else full[0]
    else:
        header = _over_one_column(head, name, options, expected)

    if header is None:
        size = max(extent(cells) for _, cells in head)
        return [_letter(i) for i in range(size)], head[0][0]
    line, cells = header
    return [cell or _letter(i) for i, cell in enumerate(cells[: extent(cells)])], line + 1


def _is_data(row: Row, head: list[Row]) -> bool:
    """Whether a row that holds a wanted name is just a row of data: the row above has the same shape."""
    line, cells = row
    above = next((other for number, other in head if number == line - 1), [])
    shapes = [[is_number(cell) for cell in each[: extent(each)]] for each in (cells, above)]
    repeats = sum(other == cells for _, other in head) > 1
    return any(shapes[0]) or (shapes[0] == shapes[1] and (repeats or len(shapes[0]) > 1))


def _over_one_column(head: list[Row], name: str, options: Options, expected: bool) -> Row | None:
    """A lone word on top may be a name or the first observation; what lies below has to show which."""
    cells = [next(filter(None, row)) for _, row in head]
    first, below = cells[0], Counter(cells[1:])
    if is_number(first) or first in below or first in options.gaps:
        return None
    words = next((i for i, cell in enumerate(cells) if not _may_be_name(cell, options)), len(cells))
    if words and 2 * sum(map(is_number, cells[words:])) > len(cells[words:]):
        # Words over numbers. The last is the name if the others are set apart, as a title or comments are.
        line = head[words - 1][0]
        if words == 1 or head[words - 2][0] < line - 1 or cells[words - 2].startswith("#"):
            return head[words - 1]
    usual = _USUAL_NAMES.fullmatch(plain(first))
    settled = below.total() >= 10 and min(below.values()) > 1  # no other symbol occurs only once
    if options.names or (expected and words and (usual or settled)):
        return head[0]
    if first.lower() in GAP_WORDS or not (expected or usual):
        return None
    raise UnclearLayout(
        f"{name}, line {head[0][0]}: {first[:60]!r} could be the column's name or its first value. "
        "Name the column with column=, or pass header=False if it has no name."
    )


def _may_be_name(cell: str, options: Options) -> bool:
    gap = cell.lower() in GAP_WORDS or cell in options.gaps or cell.lower() == "inf"
    return not gap and (cell[0].isalpha() or cell.startswith("# "))


def _letter(index: int) -> str:
    return (_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
