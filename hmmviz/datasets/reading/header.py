"""Finding a table's header, which may lie under a title or be absent."""

import re
from collections import Counter

from hmmviz.datasets.reading.options import Options, Question, plain, strings
from hmmviz.datasets.reading.values import is_number, is_numeric

_USUAL_NAMES = re.compile(
    r"obs|(observation|symbol|value|word|token|event|state|label|outcome|sequence)s?|activity|weather|data"
    r"|观测|观测值|符号|観測|観測値|記号"
)


def find_header(head: dict[int, list[str]], options: Options, expected: bool) -> int:
    """The header's line among the first filled rows, or 0. Such files have one if it is `expected`."""
    if not head or options.header_line not in (None, *head):
        raise Question(f"line {options.header_line or 1!r} is empty, or too far down for a header.")
    if options.header is False or options.header_line:
        return options.header_line or 0
    widths = Counter(len(cells) for cells in head.values() if sum(map(bool, cells)) > 1)
    width = max(widths, key=lambda size: (widths[size], size), default=1)
    full = [line for line, cells in head.items() if len(cells) >= width]
    named = max(map(options.found_in, head.values()))
    lines = [line for line in [*full, *head] if options.found_in(head[line]) == named]
    sure = [line for line in lines if (named or line in full) and _over_numbers(line, head)]
    top, line = full[0], next(line for line in head if head[line] == head[(sure or lines)[0]])
    before, cells = head.get(line - 1, []), [cell for cell in head[line] if cell]
    once = list(head.values()).count(head[line]) == 1
    apart = line <= top or len(before) < width or before[0].startswith("#")

    if all(map(is_number, cells)) and not options.header:
        if named and line <= top and min(map(len, options.names)) > 2:  # A name such as 1 may mean a place.
            return line
        # Years can be names, and pandas numbers its columns from 0.
        years = width > 1 and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in cells)
        counted = cells == list(map(str, range(len(cells))))
        if not (expected and line == top and (years or counted)):
            return 0 if line == top else top
    elif named or width > 1 or options.header:
        return line if apart or (sure if width > 1 else named and once) else top
    else:  # A lone word on top may be a name or the first observation. What lies below has to show which.
        first, *others = (row[-1] for row in head.values())
        usual = _USUAL_NAMES.fullmatch(plain(first))
        settled = len(others) >= 10 and min(Counter(others).values()) > 1
        if first in others or first in strings(options.missing) or is_numeric(first):
            return 0
        if options.names or (
            apart if sure and any(map(is_number, others)) else expected and (usual or settled)
        ):
            return line
        if not (expected or usual):
            return 0
    row = ", ".join(filter(None, head[top]))[:60]
    raise Question(
        f"{row!r} could be the header or data.", top, header_line=sorted({top, line}), header=[False]
    )


def _over_numbers(line: int, head: dict[int, list[str]]) -> bool:
    """Whether a row holds only words, and the next few hold numbers or dates under one of them."""
    below = [cells for number, cells in head.items() if number > line and cells != head[line]][:3]
    columns = ([row[i] for row in below if i < len(row)] for i, name in enumerate(head[line]) if name)
    numbers = (all(map(is_numeric, column)) and re.search(r"\d", "".join(column)) for column in columns)
    return not any(map(is_numeric, filter(None, head[line]))) and any(numbers)


def trimmed(cells: list[str]) -> list[str]:
    """The cells up to the last that is filled."""
    return cells[: next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)]


def column_letter(index: int) -> str:
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)
