"""Text as rows of cells: CSV and TSV tables, and plain text with a sequence on each line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from hmmviz.datasets.reading.options import Options, UnclearLayout
from hmmviz.datasets.reading.values import is_number

Row = tuple[int, list[str]]
"""A line number, counted from 1, and the line's cells without their outer spaces."""

SAMPLE = 200
"""How many rows show a file's layout."""

SEPARATORS = "\t;|,，、"
_BLANKS = " \t\n\u00a0\u3000\u200b\ufeff"


def split_rows(text: str, separator: str, name: str) -> Iterator[Row]:
    """Split at `separator`. A space stands for any run of spaces, and "" splits into characters."""
    if separator in ("", " ", "\n"):
        for number, line in enumerate(io.StringIO(text), 1):
            words = [line.strip(_BLANKS)] if separator == "\n" else line.split()
            yield number, list("".join(words)) if separator == "" else list(filter(None, words))
        return
    text = _unpadded(text, separator)
    lines = ("" if line.isspace() else line for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip(_BLANKS) for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{name}, line {number}: a quotation mark is left open, or a cell is too long ({error}). "
            'To write " in a cell, double it and put the cell in quotation marks.'
        ) from None


def _unpadded(text: str, separator: str) -> str:
    """Drop spaces after a closing quotation mark, which `csv` refuses. Those inside a cell stay."""
    border = rf"{re.escape(separator)}\n"
    padding = rf"[ \u00a0]+(?![^{border}])"
    if not re.search(f'"{padding}', text):
        return text
    return re.sub(rf'(?<![^{border}])( *+"(?:[^"]++|"")*+")(?:{padding})?', r"\1", text)


def table_separator(text: str, options: Options, default: str) -> str:
    """The separator that finds the named columns and gives the most rows the same number of cells."""
    lines = _first_lines(text)
    if _is_one_column_of_numbers(lines):
        return "\n"

    def merit(separator: str) -> tuple[bool, int]:
        rows = [
            next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)) for line in lines
        ]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        regular = max(widths.values(), default=0)
        named = any(len(row) > 1 and options.named_in(row) for row in rows)
        return named, regular if named or 2 * regular > len(rows) else 0

    best = max("\t;|,", key=merit)
    if any(merit(best)):
        return best
    return " " if default == "\n" and merit(" ")[0] else default


def line_separator(text: str, name: str, options: Options) -> str:
    """What separates the observations of plain text. A newline means one observation a line."""
    lines = [line.strip() for line in _first_lines(text)]
    if options.decimal == ",":
        found = [mark for mark in "\t;|" if any(mark in line for line in lines)]
    else:
        found = [mark for mark in SEPARATORS if any(mark in line and line != mark for line in lines)]
    separator = found[0] if found else " "
    rows = [[cell.strip() for cell in line.split(found[0] if found else None)] for line in lines]
    widest = max(map(len, rows))

    def unclear(doubt: str) -> ValueError:
        return ValueError(f"{name} can be read in more than one way. {doubt}")

    if widest == 1:
        if max(map(len, lines)) > (1 if len(lines) == 1 else 40):
            raise unclear(
                f"If each character of {max(lines, key=len)[:20]!r} is an observation, pass separator=''. "
                "If each line is one, pass layout='table'."
            )
        return "\n"
    if separator == "," and all(map(is_number, lines)):
        raise unclear("Pass decimal=',' if its commas are decimal commas, or separator=',' if they separate.")
    if options.layout is None and _may_be_table(rows, separator):
        raise UnclearLayout(
            f"{name} may be a table. If so, name a column with column=, or pass layout='table' if it has "
            "only one. If each line is a sequence, pass layout='lines'."
        )
    if found and separator != "\t" and any(" " in cell for row in rows for cell in row):
        raise unclear(f"It has spaces and {separator!r}: pass separator=' ' or separator={separator!r}.")
    return separator


def _may_be_table(rows: list[list[str]], separator: str) -> bool:
    widest = max(map(len, rows))
    if len(rows) > widest and widest <= 3:
        return True
    if separator == " " or len(rows) < 2 or any(len(row) != widest for row in rows[len(rows) // 2 :]):
        return False
    return len(rows) > widest or set(rows[0]).isdisjoint(cell for row in rows[1:] for cell in row)


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Under a header of one cell, the comma in 1,5 is a decimal comma."""
    start = next((i for i, line in enumerate(lines) if is_number(line.strip())), 0)
    body = [line.strip() for line in lines[start:]]
    return (
        start > 0
        and not re.search('["\t;|,]', lines[start - 1])
        and any("," in line for line in body)
        and all(is_number(line) or not re.search('["\t;|,]', line) for line in body)
    )


def _first_lines(text: str) -> list[str]:
    return [match[0] for match in islice(re.finditer(r"^.*\S.*$", text, re.MULTILINE), SAMPLE)]
