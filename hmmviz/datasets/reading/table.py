"""From a table's rows to sequences: choosing columns, and what blank rows and empty cells mean."""

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile
from typing import Any

from hmmviz.datasets.reading.header import extent, find_header
from hmmviz.datasets.reading.options import Options, listing, plain
from hmmviz.datasets.reading.text import SAMPLE, Row
from hmmviz.datasets.reading.values import convert

RESULT_COLUMNS = ["sequence", "t", "viterbi_state", "posterior_state"]
"""How a table of results starts. In it, an apostrophe before a label only keeps the label text."""

_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "合计", "总计", "合計", "平均"}


class Table:
    """A table whose header has been found. Its rows are read once, by `sequences`."""

    def __init__(
        self, rows: Iterable[Row], name: str, separator: str, options: Options, headed: bool
    ) -> None:
        self.name, self.separator, self.options = name, separator, options
        rest, seen, head = iter(rows), [], []
        for row in rest:
            seen.append(row)
            if any(row[1]):
                head.append(row)
            if len(head) == SAMPLE:
                break
        if not head:
            raise ValueError(f"{name} is empty.")
        self.names, start = find_header(head, name, options, headed)
        self.rows = dropwhile(lambda row: row[0] < start, chain(seen, rest))
        # A table that starts in column B or C has empty columns on its left, which do not count.
        used = {i for line, cells in head if line >= start - 1 for i, cell in enumerate(cells) if cell}
        self.margin = min(used, default=0)
        self.columns = self.names[self.margin :]

    def sequences(self) -> list[list[Any]]:
        wanted, by = self._choose()
        lines: list[int] = []
        keys: list[Any] = []
        spellings: dict[str, int] = {}
        cells: list[list[str]] = [[] for _ in wanted]
        last: list[str] = []
        for part, line, last in self._data(max(*wanted, by or 0)):
            lines.append(line)
            if by is None:
                keys.append(part)
            else:
                label = unicodedata.normalize("NFC", last[by])
                spellings.setdefault(label, line)
                keys.append((part, label))
            for column, index in zip(cells, wanted, strict=True):
                column.append(last[index])
        if not lines:
            raise ValueError(
                f"{self.name} has no rows under its header. If that line is a sequence, pass layout='lines'."
            )
        if self.margin not in wanted and plain(last[self.margin]).rstrip(":") in _TOTALS:
            raise self._error(
                lines[-1], f"{last[self.margin]!r} looks like a summary, not data. Remove the row."
            )

        self._check_labels(spellings)
        for column, index in zip(cells, wanted, strict=True):
            if not any(column):
                raise ValueError(f"{self.name}: the column {self.names[index]!r} is empty.")
        columns = [self._values(column, lines) for column in cells]
        sequences: dict[Any, list[Any]] = {}
        for key, value in zip(keys, columns[0] if len(columns) == 1 else _vectors(columns), strict=True):
            sequences.setdefault(key, []).append(value)
        return list(sequences.values())

    def _choose(self) -> tuple[list[int], int | None]:
        by = None if self.options.by is None else self._index(str(self.options.by))
        wanted = [self._index(name) for name in self.options.columns]
        others = [index for index in range(self.margin, len(self.names)) if index != by]
        if not wanted and len(others) != 1:
            raise ValueError(
                f"{self.name} has the columns {listing(self.columns)}. Choose one with column=, "
                "or pass layout='lines' if each line is a sequence."
            )
        return wanted or others, by

    def _index(self, name: str) -> int:
        exact = [i for i, other in enumerate(self.names) if other == name]
        found = exact or [i for i, other in enumerate(self.names) if plain(other) == plain(name)]
        if not found:
            raise ValueError(f"{self.name} has no column {name!r}. Its columns are {listing(self.columns)}.")
        if len(found) > 1:
            raise ValueError(f"{self.name} has {len(found)} columns called {name!r}. Rename all but one.")
        return found[0]

    def _data(self, furthest: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each row of data, after the number of splitting blank rows above it and its line."""
        width, single, blank = len(self.names), len(self.columns) == 1, self.options.blank
        part, started = 0, False
        blanks: list[int] = []
        for line, cells in self.rows:
            if not any(cells) and not (single and cells == [""]):  # "" alone is how programs write a gap
                blanks.append(line)
                continue
            if blanks:
                if blank == "missing":
                    yield from ((part, number, [""] * width) for number in blanks)
                elif blank == "split":
                    part += 1
                elif blank is None and single and started:
                    raise self._error(
                        blanks[0],
                        "in a single column, a blank row could be a missing observation or just spacing. "
                        "Pass blank='missing' or blank='skip', or blank='split' if it ends a sequence.",
                    )
                blanks = []
            if len(cells) != width:
                cells = self._fit(line, cells, furthest)
            if single or cells[0] != self.names[0] or cells != self.names:  # joined files repeat the header
                started = True
                yield part, line, cells

    def _fit(self, line: int, cells: list[str], furthest: int) -> list[str]:
        """Pad or trim a row to the header's width, where that cannot shift or hide a value."""
        width = len(self.names)
        if extent(cells) > width:
            raise self._error(
                line,
                f"the row has {extent(cells)} cells, but the header has {width}. "
                "A value that holds the separator needs quotation marks around it.",
            )
        if self.separator and len(cells) <= furthest:
            raise self._error(
                line,
                f"the row ends before the column {self.names[furthest]!r}. "
                f"Remove it, or add {self.separator!r} for each empty cell.",
            )
        return (cells + [""] * width)[:width]

    def _check_labels(self, first_lines: dict[str, int]) -> None:
        """A slip in the `by` column would cut a sequence in two without a sign."""
        seen: dict[str, str] = {}
        for label, line in first_lines.items():
            if not label:
                raise self._error(line, f"{self.options.by!r} is empty, so the row belongs to no sequence.")
            other = seen.setdefault(plain(label).rstrip("."), label)
            if other != label:
                raise self._error(
                    line,
                    f"{label!r} and {other!r} may be one sequence or two. Spell them alike, or rename one.",
                )

    def _values(self, cells: list[str], lines: list[int]) -> list[Any]:
        for line, cell in zip(lines, cells, strict=True):
            if "\n" in cell:
                raise self._error(line, "a value runs over several lines. Is a quotation mark left open?")
        values = convert(cells, lines, self.name, self.separator, self.options)
        if self.names[: len(RESULT_COLUMNS)] == RESULT_COLUMNS:
            return [value.removeprefix("'") if isinstance(value, str) else value for value in values]
        return values

    def _error(self, line: int, cause: str) -> ValueError:
        return ValueError(f"{self.name}, line {line}: {cause}")


def _vectors(columns: list[list[Any]]) -> Iterator[list[float]]:
    if any(isinstance(value, str) for column in columns for value in column):
        raise ValueError("Several columns are read as one vector a row, so each must hold numbers.")
    return ([float("nan" if value is None else value) for value in row] for row in zip(*columns, strict=True))
