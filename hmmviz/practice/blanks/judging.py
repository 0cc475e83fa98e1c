"""Judging what is typed into a blank."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from hmmviz.explain.wording import InputError, Wording
from hmmviz.practice.blanks.base import EXACT, Exercise, Reading, Spot
from hmmviz.practice.expressions import read_working
from hmmviz.practice.mistakes import RIGHT
from hmmviz.practice.rounding import Judgement, agrees, distinct, is_rounded, weigh
from hmmviz.practice.workings import Quantities, judge_working, partial_results

# A learner may carry four, three or two digits of the earlier results.
_DISPLAYED, _CAREFUL, _HASTY = (Reading(True, digits) for digits in (4, 3, 2))


def judge(exercise: Exercise, spot: Spot, text: str) -> Judgement:
    """Judge a state, a bare number by its distance, or a working by its structure.

    Text that is none of these raises a `InputError`.
    """
    right, wrong = exercise.right(spot), exercise.wrong(spot)
    if spot.is_state:
        state = read_state(text, exercise.model.states)
        if state in exercise.accepted(spot):
            return Judgement("right")
        return Judgement("wrong", [name for name, value in wrong.items() if value == state])
    working = read_working(text)
    bare = _weigh(exercise, spot, working.value)
    if len(working.numbers) <= 1:
        return bare
    return judge_working(working, right, wrong, _quantities(exercise, spot), bare)


@np.errstate(all="ignore")
def _weigh(exercise: Exercise, spot: Spot, given: float) -> Judgement:
    """Judge a bare number. It may have been worked from the tables as printed, rightly or wrongly."""
    right, wrong = exercise.right(spot), exercise.wrong(spot)
    also = [exercise.work(spot, RIGHT, reading) for reading in (_DISPLAYED, _CAREFUL)]
    outcome, causes = weigh(given, right, wrong, also)
    if any(is_rounded(given, value) for value in (right, *also)):
        return Judgement(outcome)
    if outcome == "wrong" and not causes:
        printed = exercise.wrong(spot, _DISPLAYED)
        causes = [name for name in distinct(wrong, right) if agrees(given, printed[name])]
    return Judgement(outcome, causes)


def _quantities(exercise: Exercise, spot: Spot) -> Quantities:
    readings = EXACT, _DISPLAYED, _CAREFUL, _HASTY
    terms = [reading(exercise.terms(spot, reading)) for reading in readings]
    own = np.array([np.append(each, each.prod(axis=1).sum()) for each in terms])
    entries = np.array([np.concatenate(exercise.entries(spot, reading), axis=None) for reading in readings])
    return Quantities(own, np.hstack([own, entries]), np.array([partial_results(each) for each in terms]))


def read_state(text: str, states: Sequence[object]) -> int:
    """The state that is named: exactly, or in another case, or by a beginning that no other shares."""
    names = [str(state) for state in states]
    typed, *folded = (unicodedata.normalize("NFKC", each).strip().casefold() for each in (text, *names))
    for fits in (
        [name == text for name in names],
        [name == typed for name in folded],
        [name.startswith(typed) for name in folded],
    ):
        if fits.count(True) == 1:
            return fits.index(True)
    raise InputError("practice.not_a_state", text=text, states=Wording().listing(names))
