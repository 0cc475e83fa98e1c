"""Whether a column holds numbers or symbols. The whole column decides, never a single cell."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from hmmviz.datasets.reading.options import Options

GAP_WORDS = {"na", "n/a", "n.a.", "nan", "null", "none", "missing", "-", "--", "–", "—", "?", "."}
UNCALCULATED = "#UNCALCULATED"
_SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"}
_TO_ASCII = str.maketrans("０１２３４５６７８９．，－＋−\u00a0\u202f’", "0123456789.,-+-  '")
_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{16,}")  # a number would lose its zeros or its last digits
_DECORATED = re.compile(r"[-+<>~($€£¥ ]*[0-9][-0-9.,' ]*[%)$€£¥ ]*|[-+]?inf(inity)?", re.IGNORECASE)


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '][0-9]{{3}})+)"
    return re.compile(rf"[-+]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_FOR_PYTHON = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}


def number(text: str, decimal: str) -> int | float | None:
    """The value of `text` written with this decimal mark, or None if it is no such number."""
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    if not _NUMBER[decimal].fullmatch(text):
        return None
    text = text.translate(_FOR_PYTHON[decimal])
    value = float(text)
    if not math.isfinite(value):
        return None
    return int(text) if text.lstrip("+-").isdigit() else value


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def convert(cells: list[str], lines: Sequence[int], name: str, separator: str, options: Options) -> list[Any]:
    """A column's cells as ints, as floats or as strings, with None for each gap."""

    def refuse(text: str, cause: str) -> ValueError:
        return ValueError(f"{name}, line {lines[cells.index(text)]}: {text[:60]!r} {cause}")

    counts = Counter(cells)
    for gap in options.gaps:
        del counts[gap]
    if not counts:
        raise ValueError(f"{name} has no values to read.")
    if UNCALCULATED in counts:
        raise refuse(UNCALCULATED, "stands for a formula with no stored result. Save it from a spreadsheet.")
    for error in sorted(_SPREADSHEET_ERRORS & counts.keys()) if options.values != "text" else []:
        raise refuse(error, f"is a spreadsheet's error. Correct it, or pass missing={error!r}.")

    meaning: dict[str, Any]
    decimal_point = options.decimal == "." or (options.decimal is None and separator != ";")
    if options.values != "text" and decimal_point and all(map(_PLAIN.fullmatch, counts)):
        # Numbers as programs write them: the same result as below, several times sooner.
        kind = int if all(text.lstrip("-").isdigit() for text in counts) else float
        meaning = dict(zip(counts, map(kind, counts), strict=True))
    elif options.values == "numbers" or (options.values is None and _looks_numeric(counts)):
        meaning = _numbers([text for text in counts if text.lower() != "nan"], separator, options, refuse)
    else:
        meaning = {text: unicodedata.normalize("NFC", text) for text in counts}
    return list(map(meaning.get, cells))


def _looks_numeric(counts: Counter[str]) -> bool:
    """Whether most cells are written like numbers. If so, all must be, or the caller is asked."""
    numeric = words = 0
    for text, count in counts.items():
        if _DECORATED.fullmatch(text) or is_number(text):
            numeric += count
        elif text.lower() not in GAP_WORDS:
            words += count
    labels = any(map(_IDENTIFIER.fullmatch, counts)) and all(text.isdigit() for text in counts)
    return numeric > 0 and numeric >= words and not labels


def _numbers(
    texts: list[str], separator: str, options: Options, refuse: Callable[[str, str], ValueError]
) -> dict[str, Any]:
    # "1,5" can only have a decimal comma and "1.5" only a point, but "1,500" and "1.500" could have either.
    marks = [options.decimal] if options.decimal else [",", "."] if separator == ";" else [".", ","]
    readings = {}
    for mark in marks:
        reading = readings[mark] = {text: number(text, mark) for text in texts}
        unusual = "." if separator == ";" else ","
        if None not in reading.values() and not any(unusual in text for text in texts):
            break
    complete = [reading for reading in readings.values() if None not in reading.values()]

    if not complete:
        best = min(readings.values(), key=lambda reading: list(reading.values()).count(None))
        text = next(text for text, value in best.items() if value is None)
        if is_number(text):
            raise refuse(
                text, "does not use the decimal mark of the rest. Write all with '.' or all with ','."
            )
        raise refuse(
            text,
            f"is not a plain number. Correct it, or pass missing={text[:60]!r} if it marks a gap, "
            "or values='text' if the values are labels.",
        )
    values = complete[0]
    for text in texts if len(complete) > 1 else []:
        if values[text] != complete[1][text]:
            point, comma = readings["."][text], readings[","][text]
            raise refuse(text, f"could be {point} or {comma}. Say which with decimal='.' or decimal=','.")
    for text in filter(_IDENTIFIER.fullmatch, texts) if options.values is None else []:
        raise refuse(text, "could be a label or a number. Say which with values='text' or values='numbers'.")
    if all(isinstance(value, int) for value in values.values()):
        return values
    return {text: float(value or 0) for text, value in values.items()}
