"""Small pieces of writing that the applications share."""

import numpy as np

from hmmviz.explain.numbers import percent


def percent_of(shares: np.ndarray, index: int, places: int = 1) -> str:
    """One of several shares, which is short of 100% if any other is above 0."""
    return percent(shares[index], places, rest=np.delete(shares, index).sum())


def clipped(text: str, most: int, around: int = 0) -> str:
    """At most `most` characters of a text, near the position `around`, with … where it is cut."""
    first = max(0, min(around - most // 3, len(text) - most))
    return "…" * (first > 0) + text[first : first + most] + "…" * (first + most < len(text))
