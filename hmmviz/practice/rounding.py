"""When a number that a learner gives counts as another."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hmmviz.arrays import Array

Outcome = Literal["right", "rough", "wrong"]
Cause = TypeVar("Cause")  # a known mistake, or a place in a list of them

# What rounding along the way may add: this share of the value, but no more than _MOST_DRIFT.
_DRIFT, _MOST_DRIFT = 2e-3, 5e-3
# These are shares of the right value.
_ALIKE = 0.01  # A bare number cannot tell a mistake this small from rounding.
_CLOSE = 0.05
_CLOSE_IN_ONE_DIGIT = 0.1
_LARGE = 1e7  # Below this every whole digit counts: the zeros of 1400 are digits, unlike those of 1.4e30.
_NOISE = 1e-9  # More than the error of floats.


class Judgement(NamedTuple, Generic[Cause]):
    """`causes` names every known mistake that gives the answer. "rough" is neither a tick nor a cross."""

    outcome: Outcome
    causes: Sequence[Cause] = ()


def _unit(values: ArrayLike, digits: int) -> Array:
    """The place value of the last of so many significant digits."""
    sizes = np.abs(values)
    unit = 10.0 ** (np.floor(np.log10(np.where(sizes > 1e-290, sizes, 1e-290))) + 1 - digits)
    return np.where(sizes < _LARGE, np.minimum(unit, 1), unit)


def rounded(values: ArrayLike, digits: int, up_from: float = 0.5) -> Array:
    """Round to significant digits as at school, with a half going up. With `up_from=1`, cut off."""
    unit = _unit(values, digits)
    return np.sign(values) * np.floor(np.abs(values) / unit + 1 - up_from + _NOISE) * unit


def same(first: ArrayLike, second: ArrayLike) -> Array:
    """Whether numbers are equal, but for the rounding of floats."""
    return np.isclose(first, second, rtol=1e-11, atol=0)


def could_round(given: float, exact: ArrayLike) -> Array:
    """Whether `given` is `exact`, rounded to at least two significant digits or cut off after three."""
    digits = max(len(Decimal(f"{given:.12g}").normalize().as_tuple().digits), 2)
    unit, short = _unit(np.minimum(abs(given), np.abs(exact)), digits), np.abs(exact) - abs(given)
    cut_off = (digits >= 3) & (short > 0) & (short < unit * 0.999) & (np.sign(exact) == np.sign(given))
    return (np.abs(np.subtract(exact, given)) <= unit * 0.500001) | cut_off


def is_rounded(given: float, right: float) -> bool:
    """Whether `given` is `right` rounded to any number of digits, even one."""
    return agrees(given, right) or (math.isfinite(right) and bool(same(given, rounded(right, 1))))


def _drift(value: float) -> float:
    return _DRIFT * abs(value) if abs(value) >= _LARGE else min(_DRIFT * abs(value), _MOST_DRIFT)


def agrees(given: float, exact: float) -> bool:
    """Whether `given` is `exact` to the digits that it has, or is off only by rounding along the way."""
    if not (given and exact and math.isfinite(given) and math.isfinite(exact)):
        return given == exact or (exact == 0 and abs(given) < 1e-12)
    return abs(given - exact) <= _drift(exact) or bool(could_round(given, exact))


def distinct(wrong: Mapping[Cause, float], right: float) -> dict[Cause, float]:
    """The mistakes that change the result."""
    return {cause: value for cause, value in wrong.items() if not same(value, right)}


def giving(results: ArrayLike, wrong: Mapping[Cause, float]) -> list[Cause]:
    """The mistakes that give exactly one of the results."""
    return [cause for cause, value in wrong.items() if same(results, value).any()]


def weigh(given: float, right: float, wrong: Mapping[Cause, float], also: Sequence[float] = ()) -> Judgement:
    """Judge a bare number by its distance from `right` alone, so that a nearer one never fares worse.

    The distance that is allowed is that of the fair answers: the roundings of `right`, and of what is
    `also` right because it is worked from entries as they are displayed. It stops short of the nearest
    mistake, where three digits can tell the two apart.
    """
    causes = [cause for cause, value in distinct(wrong, right).items() if agrees(given, value)]
    causes = [] if is_rounded(given, right) else causes
    if right == 0 or not math.isfinite(right):
        return Judgement("right") if agrees(given, right) else Judgement("wrong", causes)
    size, worked = abs(right), [right, *filter(math.isfinite, also)]
    drifted = [*worked, right - _drift(right), right + _drift(right)]

    def reach(*answers: ArrayLike) -> float:
        return float(np.abs(np.concatenate(answers) - right).max()) + size * _NOISE / 100

    rivals = np.array([value for value in wrong.values() if _ALIKE * size < abs(value - right) < math.inf])
    gap = np.abs(np.append(rivals, rounded(rivals, 3)) - right).min(initial=math.inf) - size * _NOISE
    in_three = reach(drifted, rounded(drifted, 3), rounded(worked, 3, up_from=1))
    in_two, in_one = reach(rounded(drifted, 2)), reach(rounded([right], 1))
    close = min(_CLOSE * size, gap, 0.5 if size < _LARGE else math.inf)
    distance = abs(given - right)
    if distance <= max(in_three, min(in_two, gap)):
        return Judgement("right")
    rough = distance <= max(in_two, close, in_one * (in_one <= _CLOSE_IN_ONE_DIGIT * size))
    return Judgement("rough" if rough else "wrong", causes)
