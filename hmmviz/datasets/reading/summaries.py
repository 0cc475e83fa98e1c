"""Rows that may be totals or notes, not observations. Each is given by its index."""

import math
import re
from typing import Any

from hmmviz.datasets.reading.values import UNCALCULATED, is_numeric

TAIL = 10  # This many rows are near the end.
LONGEST_GROUP = 366  # Rows under one subtotal.
_TOTAL = re.compile(r"totals?\b|[合总小総][计計]")
NOTE = re.compile(
    r"(?i)(median|s\.?d|std?\.? ?(dev)?|variance|min(imum)?|max(imum)?|count|n)\W*"
    r"|(sum|mean|average|avg|sources?|notes?|平均.?)\b.*|\D+[:：].*|[*#]+ .*"
)


def by_label(values: list[str], labels: list[str], first: bool) -> set[int]:
    """Totals anywhere. Near the end, also a statistic, a note, or a word in a `first` column of times."""
    text = " ".join(labels).lower()  # One quick look spares most files a search of every row.
    rows = range(len(labels)) if "total" in text or not text.isascii() else []
    found = {i for i in rows if _TOTAL.search(labels[i].lower()) and is_numeric(values[i])}
    for i in range(len(labels))[-TAIL:]:
        word = first and re.search(r"\d", labels[0]) and is_numeric(labels[0]) and not is_numeric(labels[i])
        note = NOTE.fullmatch(labels[i]) and not NOTE.fullmatch(labels[0]) and is_numeric(values[i])
        if (word or note) and labels.count(labels[i]) == 1 and labels[i] != UNCALCULATED:
            found.add(i)
    return found


def by_sum(values: list[Any]) -> set[int]:
    """Subtotals, and any of the last five numbers that is the sum of the other numbers above it."""
    found = _subtotals(values)
    rows = [i for i in range(len(values))[-TAIL:] if isinstance(values[i], int | float)][-5:]
    above = enumerate(values[: min(rows, default=0)])
    terms = [value for i, value in above if value is not None and i not in found]
    for i in rows:
        if _is_sum(values[i], terms):
            found.add(i)
        elif i not in found:
            terms.append(values[i])
    return found


def _subtotals(values: list[Any]) -> set[int]:
    """Rows that each add up the group above them, if such groups fill the column."""
    found: list[int] = []
    group: list[Any] = []
    for i, value in enumerate(values):
        if isinstance(value, str) or len(group) > LONGEST_GROUP:
            break
        if value is not None and _is_sum(value, group):
            found.append(i)
            group = []
        elif value is not None:
            group.append(value)
    return set(found) if len(found) > 1 and found[-1] >= len(values) - TAIL else set()


def _is_sum(value: float, terms: list[float]) -> bool:
    """Whether a number is new, and is the sum of three or more, within rounding."""
    return len(terms) >= 3 and math.isclose(value, sum(terms, 0.0), rel_tol=1e-3) and value not in terms
