"""The columns of a model's tables, each in one format so that its numbers can be compared at a glance."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hmmviz.explain.numbers import number, places_typed, power_of_ten, probability

_PLACES = 3
_MOST_PLACES = 5
_LONGEST = 13


def probabilities(rows: np.ndarray, columns: Sequence[int]) -> list[list[str]]:
    """Write some columns of whole rows of probabilities, with the same decimal places as far as can be.

    Numbers that were typed keep all their digits, as a book prints them. Only 0 reads 0, and only 1 reads 1.
    """
    return _written(np.asarray(rows, float).tobytes(), len(rows), tuple(columns))


@lru_cache(16)  # A frame measures its tables before it shows them, and most are those of the last frame.
def _written(table: bytes, height: int, wanted: tuple[int, ...]) -> list[list[str]]:
    rows = np.frombuffer(table).reshape(height, -1)
    columns = rows.take(wanted, axis=1).T.tolist()
    # Where a float has lost the gap to 1, the other entries of the row still hold it.
    alone = (((rows > 0) & (rows < 1e-15)).sum(axis=1) == 0).tolist()
    values = [value for column in columns for value in column]
    typed = list(map(places_typed, values))
    places = max(_PLACES if each is None else each for each in typed)
    shown = [value for value in values if value >= 10.0 ** (1 - _MOST_PLACES)]
    if None in typed and shown:  # The smallest gets two digits.
        places = max(places, min(1 - math.floor(math.log10(min(shown))), _MOST_PLACES - (len(columns) > 3)))
    written = []
    for column in columns:
        pairs = list(zip(column, alone, strict=True))
        lost = [value for value in column if 0 < value < 0.5 * 10.0**-places]
        if lost and (max(column) < 10.0 ** (1 - places) or all(map(_is_round, lost))):
            written.append([_with_power(value, is_alone) for value, is_alone in pairs])
        else:
            written.append([_with_places(value, places, is_alone) for value, is_alone in pairs])
    return written


def _is_round(value: float) -> bool:
    """Whether a tiny number looks typed, as 1e-9 does, and so is worth its power of ten."""
    return value > 1e-300 and float(f"{value:.1e}") == value


def _with_places(value: float, places: int, alone: bool) -> str:
    text, least = f"{value:.{places}f}", 10.0**-places
    if float(text) == 0:
        return f"<{least:.{places}f}" if value else "0"
    if float(text) == 1 and (value < 1 or not alone):
        if value < 1 and float(f"{value:.12f}") == value:  # It was typed with all these nines.
            return probability(value)
        places = max(places, 1)
        return f">{1 - 10.0**-places:.{places}f}"
    return text


def _with_power(value: float, alone: bool) -> str:
    if value > 0.995 or not value:
        return "1" if value == 1 and alone else _with_places(value, _PLACES, alone)
    return f"{value:.1e}".replace("e-0", "e-")


def measures(values: np.ndarray, digits: Sequence[int]) -> list[str]:
    """Write a column of a family's parameters, with at least these significant digits for each."""
    pairs = list(zip(values.tolist(), digits, strict=True))
    texts = [number(value, least) for value, least in pairs]
    if all(map(math.isfinite, values)) and not any("×" in text for text in texts):
        places = max(len(text.partition(".")[2]) for text in texts)
        if max(map(len, padded := [f"{value:.{places}f}" for value in values.tolist()])) <= _LONGEST + 1:
            return [text.replace("-", "−") for text in padded]
    shortest = [np.format_float_scientific(value, least - 1, trim="-") for value, least in pairs]
    places = max(len(text.partition("e")[0].partition(".")[2]) for text in shortest)
    return [_raised(f"{value:.{places}e}") if value else "0" for value in values.tolist()]


def _raised(text: str) -> str:
    mantissa, _, power = text.partition("e")
    return mantissa.replace("-", "−") + (power and power_of_ten(int(power)))
