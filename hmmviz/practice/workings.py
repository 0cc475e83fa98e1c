"""Judging typed arithmetic by its structure, so that rounding its numbers changes nothing."""

from collections.abc import Collection, Mapping
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hmmviz.arrays import Array
from hmmviz.practice.expressions import Working
from hmmviz.practice.rounding import Cause, Judgement, agrees, could_round, distinct, same, weigh

# However roughly its numbers are rounded, a working explains no error above this share of its value.
_MOST_SLACK = 0.15
_MOST_FILTERED = 1000


class Quantities(NamedTuple):
    """What a working's numbers may stand for: its `own` factors, any of the `entries`, or `partial` results.

    Each has a column for a quantity. The first row is exact, and the others are as a learner may have them.
    """

    own: Array
    entries: Array
    partial: Array


def _meanings(working: Working, quantities: Array) -> list[Array]:
    """For each number of a working, the exact quantities that it could be a rounding of."""
    return [np.unique(quantities[0, could_round(float(n), quantities).any(axis=0)]) for n in working.numbers]


def _exact_results(working: Working, quantities: Array, likely: ArrayLike = ()) -> Array:
    """What a working gives when its numbers are replaced by the exact quantities that they stand for.

    A whole number may also stand for itself, and so does one that fits no quantity. A term that can be
    read as one of the `likely` values is read so, which keeps the readings of a long sum few.
    """

    def keep(values: Array) -> Array:
        if len(values) > _MOST_FILTERED:
            return values
        found = np.asarray(likely)[same(values[:, None], likely).any(axis=0)]
        return np.unique(found) if len(found) else values

    pairs = zip(map(float, working.numbers), _meanings(working, quantities), strict=True)
    choices = [exact if len(exact) and n % 1 else np.union1d(exact, n) for n, exact in pairs]
    return working.values(choices, keep)


def partial_results(terms: Array) -> Array:
    """The partial products and sums on the way to a sum. `terms` has a row of factors for each term."""
    factors = range(terms.shape[1])
    chosen = [list(some) for size in factors for some in combinations(factors, size + 1)]
    products = np.array([terms[:, some].prod(axis=1) for some in chosen])
    return np.append(products, products.cumsum(axis=1))


def _slack(working: Working, exact: Collection[Decimal]) -> float:
    """How far the result may be off, if each number that is not `exact` is rounded at its last digit."""
    typed, total = np.array(working.numbers, float), 0.0
    for k, number in enumerate(working.numbers):
        last = int(number.as_tuple().exponent)
        if last < 0 and number not in exact:
            shift = 0.5 * 10.0**last * (np.arange(len(typed)) == k)
            total += max(abs(working.value_with(typed + way * shift) - working.value) for way in (-1, 1))
    # The tenth more covers the errors' effect on each other.
    return float(np.fmin(1.1 * total, _MOST_SLACK * abs(working.value)))


def _giving(results: Array, wrong: Mapping[Cause, float]) -> list[Cause]:
    return [cause for cause, value in wrong.items() if same(results, value).any()]


def judge_working(
    working: Working, right: float, wrong: Mapping[Cause, float], known: Quantities, bare: Judgement
) -> Judgement:
    """A working is right if it gives exactly `right` once its numbers are exact, and likewise a mistake.

    `bare` is the judgement of its value alone, which is never enough to make a calculation right.
    """
    as_factors = _exact_results(working, known.own, likely=known.partial[0])
    as_entries = np.r_[working.value, as_factors, _exact_results(working, known.entries)]
    if same(as_entries, right).any():
        return Judgement("right")
    causes = _giving(as_entries, distinct(wrong, right))
    all_entries = all(map(len, _meanings(working, known.entries)))
    if causes and all_entries:
        return Judgement("wrong", causes)
    if same(_exact_results(working, known.partial), right).any():
        return Judgement("right")
    if working.is_bare and not causes:
        return bare
    # It is rough and not wrong if rounding may be to blame, or if it is close by a route that is not known.
    exact = [number for number in working.numbers if same(known.entries[0], float(number)).any()]
    if abs(working.value - right) <= _slack(working, exact):
        return Judgement("rough")
    if causes or all_entries:
        return Judgement("wrong", causes)
    return Judgement("wrong" if bare.outcome == "wrong" else "rough", bare.causes)


def weigh_working(working: Working, right: float, wrong: Mapping[Cause, float]) -> Judgement:
    """Judge a working without knowing what its numbers stand for. One with a single digit counts as exact."""
    value, wrong = working.value, distinct(wrong, right)
    bare = weigh(value, right, wrong)
    if working.is_bare or same(value, right):
        return bare
    if causes := _giving(np.array(value), wrong):
        return Judgement("wrong", causes)
    allowed = _slack(working, [number for number in working.numbers if len(number.as_tuple().digits) == 1])

    def explains(target: float) -> bool:
        return abs(value - target) <= allowed or agrees(value, target)

    causes = [cause for cause in wrong if explains(wrong[cause])]
    if explains(right):
        return Judgement("rough" if causes else "right")
    return Judgement("wrong" if causes or bare.outcome == "wrong" else "rough", causes)
