"""Judging what is typed into a blank."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from hmmviz.explain.voice import Complaint, Voice
from hmmviz.practice.blanks.base import Exercise, Reading, Spot
from hmmviz.practice.expressions import read_expression
from hmmviz.practice.mistakes import RIGHT
from hmmviz.practice.rounding import Outcome, agrees, weigh

# Someone who rounds along the way works from one of these.
_ROUNDED = [Reading(printed, digits) for printed in (False, True) for digits in (4, 3, 2)]


class Judgement(NamedTuple):
    """`causes` names every known mistake that gives the answer."""

    outcome: Outcome
    causes: Sequence[str] = ()


def judge(exercise: Exercise, spot: Spot, text: str) -> Judgement:
    """Judge a number, or the name of a state. Text that is neither raises a `Complaint`."""
    if spot.is_state:
        state = read_state(text, exercise.model.states)
        if state in exercise.accepted(spot):
            return Judgement("right")
        return Judgement("wrong", [name for name, value in exercise.wrong(spot).items() if value == state])
    given = read_expression(text)
    outcome, causes = weigh(given, exercise.right(spot), exercise.wrong(spot))
    if outcome == "right" or causes:
        return Judgement(outcome, causes)
    printed = Reading(printed=True)
    causes = weigh(given, exercise.work(spot, RIGHT, printed), exercise.wrong(spot, printed))[1]
    if outcome == "wrong" and not causes:
        honest = any(agrees(given, exercise.work(spot, RIGHT, reading)) for reading in _ROUNDED)
        return Judgement("right" if honest else "wrong")
    return Judgement("wrong" if causes else outcome, causes)


def read_state(text: str, states: Sequence[Any]) -> int:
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
    raise Complaint("practice.not_a_state", text=text, states=Voice().listing(names))
