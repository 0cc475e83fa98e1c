"""Small pieces of writing that the applications share."""

import math


def percent(share: float) -> str:
    """A share in per cent, never rounded to 0 or 100 unless it is exactly that."""
    if math.isnan(share):
        return "?"
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{share:.1%}".replace(".0%", "%")


def clipped(text: str, most: int, around: int = 0) -> str:
    """At most `most` characters of a text, near the position `around`, with … where it is cut."""
    first = max(0, min(around - most // 3, len(text) - most))
    return "…" * (first > 0) + text[first : first + most] + "…" * (first + most < len(text))
