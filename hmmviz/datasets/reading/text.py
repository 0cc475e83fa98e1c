"""Text as rows of cells: CSV and TSV tables, and plain text with a sequence on each line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from hmmviz.datasets.reading.options import Options, Question
from hmmviz.datasets.reading.values import is_number

SAMPLE = 200  # This many rows show a file's layout.
_BLANKS = " \t\n\u00a0\u3000\u200b\ufeff"
_QUOTED = r'"(?:[^"]++|"")*+"'
_BARE_WORD = re.compile(r"\b(?!(NA|NaN|TRUE|FALSE)\b)[^\W\d]")
_SPACED = {" ": re.compile(r'"([^"]*)"(?!\S)|(\S+)'), "  ": re.compile(r'"([^"]*)"(?!\S)|(\S+(?: \S+)*)')}


def split_rows(text: str, separator: str) -> Iterator[list[str]]:
    """Each row's cells. " " is any spaces, "  " two or more, "" splits into characters, a newline nowhere."""
    if not separator.strip(" \n"):
        for line in (line.strip(_BLANKS) for line in io.StringIO(text)):
            if separator == "  " or (separator == " " and '"' in line):
                yield ["".join(groups) for groups in _SPACED[separator].findall(line)]
            elif separator == "\n":
                yield [re.sub('^"([^"]*)"$', r"\1", line) if '"' in line else line] if line else []
            else:
                yield line.split() if separator else list("".join(line.split()))
        return
    border = rf"{re.escape(separator)}\n"
    if re.search(r'"[ \u00a0]', text):  # csv refuses spaces after a closing quotation mark.
        text = re.sub(rf"(?<![^{border}])( *+{_QUOTED})[ \u00a0]*", r"\1", text)
    lines = ("" if line.isspace() and separator not in line else line for line in io.StringIO(text))
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            yield [cell.strip(_BLANKS) for cell in cells]
            number += 1
    except csv.Error as error:
        raise Question(f"a quotation mark is left open, or a cell is too long ({error}).", number) from None


def from_r(text: str) -> str:
    """R quotes every word, so a bare NA is an empty cell. And it leaves out the name over its row names."""
    if not text.startswith('"') or _BARE_WORD.search(re.sub(_QUOTED, "", text)):
        return text
    if top := re.match(r'(.*)\n"1"([ \t]).*', text):
        names, first = split_rows(top[0], top[2])
        text = f'""{top[2]}' * (len(first) - len(names) == 1) + text
    return re.sub(rf"({_QUOTED})|\bNA\b", lambda match: match[1] or '""', text) if "NA" in text else text


def table_separator(text: str, options: Options, default: str) -> str:
    """The separator that finds the named columns and gives the most rows the same number of cells."""
    lines = [line.removeprefix("# ")[:100_000] for line in _first_lines(text)]
    start = next((i for i, line in enumerate(lines) if is_number(line)), 0)
    one_name = not re.search('["\t;|,]', lines[start - 1]) if start else options.decimal == ","
    commas = [line for line in lines[start:] if "," in line]
    if one_name and commas and all(map(is_number, commas)):
        return "\n"

    def merit(separator: str) -> tuple[int, ...]:
        lenient = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
        cut = split_rows("\n".join(lines), separator) if separator in _SPACED else lenient
        rows = [cells for cells in cut if len(cells) > 1]
        named = max(map(options.found_in, rows), default=0)
        regular = max(Counter(map(len, rows)).values(), default=0)
        enough = 2 * regular > len(lines)
        if separator in _SPACED:  # Labels hold spaces too, so spaces need more to speak for them.
            enough = regular == len(lines) and default == "\n" and bool(options.names or options.header)
            regular *= not options.found_in(lines)
        return (named, separator not in _SPACED, regular) if regular and (named or enough) else ()

    best = max(["\t", ";", "|", ",", "  ", " "], key=merit)
    return best if merit(best) else default


def line_separator(text: str, options: Options) -> str:
    """What separates the observations of plain text. A newline means one observation a line."""
    lines = _first_lines(text)
    marks = "\t;|" if options.decimal == "," else "\t;|,，、"
    separator = next((mark for mark in marks if any(mark in line != mark for line in lines)), " ")
    rows = [list(map(str.strip, line.split(separator.strip(" ") or None))) for line in lines]
    if max(map(len, rows)) == 1:
        if _may_be_runs(lines):
            cause = f"is each character of {max(lines, key=len)[:20]!r} an observation, or each line?"
            raise Question(cause, separator=[""], layout=["table"])
        return "\n"
    if separator == "," and all(map(is_number, lines)):
        raise Question("are these decimal commas, or do they separate?", decimal=[","], separator=[","])
    if options.layout is None and _may_be_table(rows, separator):
        raise Question("this may be a table.", header=[True], layout=["table", "lines"])
    if separator not in " \t" and any(" " in cell for row in rows for cell in row):
        raise Question(f"does {separator!r} separate the values, or do spaces?", separator=[separator, " "])
    return separator


def _may_be_runs(lines: list[str]) -> bool:
    """Whether lines without separators are too long, or spelt from too few characters, to be plain labels."""
    joined, longest = "".join(set(lines)), max(map(len, lines))
    few = len(set(joined)) <= min(6, len(joined) / 2)
    digits = joined.isdigit() and longest >= (4 if set(joined) <= set("01") else 5 if few else 7)
    letters = joined.isalpha() and (longest >= 3 if few else longest >= 12 and joined.isupper())
    return digits or letters or longest > (1 if len(lines) == 1 else 40)


def _may_be_table(rows: list[list[str]], separator: str) -> bool:
    """Whether the lines are short and many, or of one length and either many or under a row unlike them."""
    many, even = len(rows) > max(map(len, rows)), len({len(row) for row in rows[len(rows) // 2 :]}) == 1
    headed = len(rows) > 1 and set(rows[0]).isdisjoint(cell for row in rows[1:] for cell in row)
    if separator == " ":  # Sentences and runs of symbols are written so too, but measurements seldom are.
        numbers = list(filter(is_number, set(rows[-1][:SAMPLE])))
        headed = bool(numbers) and not any(map(is_number, rows[0][:SAMPLE]))
        even = even and (headed or not all(map(str.isdigit, numbers)))
    return (many and max(map(len, rows)) <= 3) or (even and (many or headed))


def _first_lines(text: str) -> list[str]:
    return [match[0].strip(" ") for match in islice(re.finditer(r"(?m)^.*\S.*", text), SAMPLE)]
