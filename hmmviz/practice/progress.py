"""How far a learner has got with an exercise, and the plain data in which a notebook keeps that."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from hmmviz.explain.wording import InputError
from hmmviz.practice.blanks.base import Exercise
from hmmviz.practice.blanks.judging import judge
from hmmviz.practice.rounding import Judgement

VERSION = 1
# Each wrong answer brings more help: its cause, then the hint, then the working.
HINT, WORKING = 2, 3


class Answer(NamedTuple):
    """The state of one blank: the last text typed, its judgement, and the help that has been given."""

    text: str = ""
    judgement: Judgement | None = None
    help: int = 0

    @property
    def outcome(self) -> Literal["first", "later", "shown", "open"]:
        """How the blank came to be filled, if it is."""
        if self.judgement and self.judgement.outcome == "right":
            return "later" if self.help else "first"
        return "shown" if self.help >= WORKING else "open"


UNTOUCHED = Answer()


def to_data(exercise: Exercise, answers: Sequence[Answer]) -> dict[str, Any]:
    """The answers so far, as JSON. A filled blank has its value, which identifies the exercise."""
    blanks = [
        {"entry": list(spot), "text": answer.text, "help": answer.help}
        | ({} if answer.outcome == "open" else {"value": float(exercise.right(spot))})
        for spot, answer in zip(exercise.asked, answers, strict=False)
    ]
    return {"version": VERSION, "topic": exercise.topic, "blanks": blanks}


def from_data(exercise: Exercise, data: object) -> list[Answer]:
    """The answers that `to_data` stored. Each is judged afresh, so that no tick is taken on trust."""
    match data:
        case {"version": int(version)} if version > VERSION:
            raise InputError("practice.saved.newer")
        case {"version": 1, "topic": str(topic), "blanks": list(blanks)}:
            if topic != exercise.topic or len(blanks) > len(exercise.asked):
                raise InputError("practice.saved.other")
            answers = [_answer(exercise, k, blank) for k, blank in enumerate(blanks)]
            if all(answer.outcome != "open" for answer in answers[:-1]):
                return answers
    raise InputError("practice.saved.damaged")


def _answer(exercise: Exercise, k: int, blank: object) -> Answer:
    spot = exercise.asked[k]
    match blank:
        case {"entry": list(entry), "text": str(text), "help": int(given), **rest} if 0 <= given <= WORKING:
            value = rest.get("value", exercise.right(spot))
            number = value if isinstance(value, int | float) and abs(value) < 1e300 else math.nan
            if entry != list(spot) or not math.isclose(number, exercise.right(spot), rel_tol=1e-6):
                raise InputError("practice.saved.other")
            answer = Answer(text, judge(exercise, spot, text) if text else None, given)
            lapsed = "value" in rest and answer.outcome == "open"  # It stays filled, but loses its tick.
            return Answer(text, answer.judgement, WORKING) if lapsed else answer
    raise InputError("practice.saved.damaged")
