"""Rows that may be totals or notes, not observations. Each is given by its index."""

import math
import re
from typing import Any

from hmmviz.datasets.reading.values import is_numeric

TAIL = 10  # This many rows are near the end.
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
        if (word or note) and labels.count(labels[i]) == 1:
            found.add(i)
    return found


def by_sum(values: list[Any]) -> set[int]:
    """Of the last five numbers, any that is new and is the sum of three or more above, within rounding."""
    rows = [i for i in range(len(values))[-TAIL:] if isinstance(values[i], int | float)][-5:]
    found, terms = set(), [value for value in values[: min(rows, default=0)] if value is not None]
    for i in rows:
        total = len(terms) >= 3 and math.isclose(values[i], sum(terms, 0.0), rel_tol=1e-3)
        if total and values[i] not in terms:
            found.add(i)
        else:
            terms.append(values[i])
    return found
