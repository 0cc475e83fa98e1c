"""When a number that a learner gives counts as another."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Literal, TypeVar

Cause = TypeVar("Cause")
Outcome = Literal["right", "rough", "wrong"]

# What rounding along the way may add: this share of the value, but no more than _MOST_DRIFT.
_DRIFT = 2e-3
_MOST_DRIFT = 5e-3


def _digits(value: float) -> int:
    return len(Decimal(f"{value:.12g}").normalize().as_tuple().digits)


def agrees(given: float, exact: float, least_digits: int = 2) -> bool:
    """Whether `given` is `exact`, rounded to at least two significant digits or cut off after three."""
    if not (given and exact and math.isfinite(given) and math.isfinite(exact)):
        return given == exact or (exact == 0 and abs(given) < 1e-12)
    digits = max(_digits(given), least_digits)
    unit = 10.0 ** (math.floor(math.log10(min(abs(given), abs(exact)))) + 1 - digits)
    if abs(exact) < 1e7:  # the zeros of 1400 are digits, unlike those of 1.4e30
        unit = min(unit, 1)
    error = abs(given - exact)
    cut_off = digits >= 3 and abs(given) < abs(exact) and error < unit * 0.999
    drift = _DRIFT * abs(exact) if abs(exact) >= 1e7 else min(_DRIFT * abs(exact), _MOST_DRIFT)
    return error <= max(unit * 0.500001, drift) or cut_off


def weigh(given: float, right: float, wrong: Mapping[Cause, float]) -> tuple[Outcome, list[Cause]]:
    """Judge a number, and list the mistakes that give it.

    It is "rough" where more digits are needed: it has just one, or it has two and fits a mistake better
    than it fits the right value, although it could be a rounding of either.
    """
    causes = [
        cause
        for cause, value in wrong.items()
        if agrees(given, value) and not math.isclose(value, right, rel_tol=1e-9)
    ]
    if agrees(given, right):
        rivals = [wrong[cause] for cause in causes if not math.isclose(wrong[cause], right, rel_tol=_DRIFT)]
        nearer = any(abs(given - rival) < abs(given - right) for rival in rivals)
        return ("rough" if nearer and _digits(given) < 3 else "right"), []
    return ("rough" if not causes and agrees(given, right, 1) else "wrong"), causes
