"""Problems for paper: seeded, in tenths, free of ties, and such that every usual mistake shows."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hmmviz import inference, learning
from hmmviz.explain.wording import Wording
from hmmviz.model import HMM
from hmmviz.practice import recursions
from hmmviz.practice.blanks import exercise_for
from hmmviz.practice.blanks.base import EXACT, Exercise, Spot
from hmmviz.practice.blanks.tables import PencilUpdate
from hmmviz.practice.mistakes import RIGHT, Mistake, Mistakes, usual
from hmmviz.practice.recursions import Problem
from hmmviz.practice.tasks import Dice, has_tie

# Numbers that are to be told apart differ by this share, which three digits show plainly.
APART = 0.03
# The closest that two ways into a cell, or two cells of a column, may come.
MARGIN = 0.05
# No answer is smaller. A share has a higher floor, since a tiny one hides mistakes.
_LEAST = 1e-4
_LEAST_SHARE = 0.02

# (N, K, T)
TOPICS = {
    "path": (3, 3, 4),
    "forward": (2, 3, 3),
    "backward": (2, 3, 3),
    "viterbi": (2, 3, 4),
    "gamma": (2, 3, 3),
    "xi": (2, 3, 3),
    "m_step": (2, 2, 4),
}
_BOXES = {2: "LR", 3: "LMR"}


class FirstError(NamedTuple):
    """The first blank that a mistake spoils, and what it puts there."""

    name: Mistake
    spot: Spot
    value: float


def problems(topic: str, seed: int, say: Wording) -> Iterator[Exercise]:
    """Different problems without end. Their numbers depend on the topic and the seed alone."""
    dice, seen = Dice((topic, seed)), set()
    n, k, length = TOPICS[topic]
    colours = say("worksheet.colours").split()[:k]
    while True:
        start, transition, emission, y = tables = dice.tables(n, k, length)
        path = [_BOXES[n][dice.below(n)] for _ in range(length)]
        key = np.concatenate(tables[:3], axis=None).tobytes()
        if key in seen or (topic == "viterbi" and not _suits_viterbi(Problem.of_tables(*tables))):
            continue
        model = HMM(
            states=list(_BOXES[n]), symbols=colours, start=start, transition=transition, emission=emission
        )
        exercise = _exercise(topic, model, [colours[each] for each in y], path)
        if _exposes_mistakes(exercise):
            seen.add(key)
            yield exercise


def _exercise(topic: str, model: HMM, y: list[str], path: list[str]) -> Exercise:
    if topic == "m_step":
        return PencilUpdate(learning.baum_welch(model, y, max_iter=1, tol=None, progress=False))
    if topic == "path":
        return exercise_for(inference.score_path(model, y, path))
    if topic in ("gamma", "xi"):
        first_moves = [(source, target, 1) for source in model.states for target in model.states]
        return exercise_for(inference.posterior(model, y), topic, first_moves if topic == "xi" else None)
    return exercise_for(getattr(inference, topic)(model, y))


def _suits_viterbi(problem: Problem) -> bool:
    """Whether the best path differs from the largest cell of each column, as few do, and has no near tie."""
    largest = recursions.forward(problem, best=True).argmax(axis=1)
    return bool((recursions.viterbi(problem) != largest).any()) and not has_tie(problem, MARGIN)


def usual_mistakes(exercise: Exercise) -> list[Mistake]:
    """The mistakes that a worksheet must expose."""
    return list(dict.fromkeys(name for spot in exercise.asked for name in usual(spot.kind)))


def first_errors(exercise: Exercise) -> Iterator[FirstError]:
    """For each usual mistake that spoils a blank, the first that it spoils."""
    for name in usual_mistakes(exercise):
        for spot in exercise.asked:
            if name in exercise.known_mistakes(spot):
                value = exercise.work(spot, frozenset({name}), EXACT)
                if not math.isclose(value, exercise.right(spot)):
                    yield FirstError(name, spot, value)
                    break


def _apart(one: float, other: float) -> bool:
    return not math.isclose(one, other, rel_tol=APART)


def _exposes_mistakes(exercise: Exercise) -> bool:
    """Whether each usual mistake shows, as a number of its own, and carries through to the end."""
    if isinstance(exercise, PencilUpdate) and exercise.posteriors[1].min() <= 0:
        return False
    is_share = exercise.topic in ("gamma", "xi", "m_step")
    least = _LEAST_SHARE if is_share else _LEAST
    if any(exercise.right(spot) < least for spot in exercise.asked if not spot.is_state):
        return False
    errors = list(first_errors(exercise))
    return (
        len(errors) == len(usual_mistakes(exercise))
        and all(_apart(error.value, exercise.right(error.spot)) for error in errors)
        and all(a.spot != b.spot or _apart(a.value, b.value) for a, b in combinations(errors, 2))
        and (is_share or _spoils_the_end(exercise))
    )


def _last_number(exercise: Exercise, mistakes: Mistakes) -> float:
    """What a whole recursion ends in, when mistakes are made at every step of it."""
    problem = Problem.of_result(exercise.result)
    match exercise.topic:
        case "forward":
            return recursions.total(problem, recursions.forward(problem, mistakes), mistakes)
        case "backward":
            return recursions.back_total(problem, recursions.backward(problem, mistakes), mistakes)
        case "viterbi":
            return recursions.forward(problem, mistakes, best=True)[-1].max()
    cells = np.ones_like(problem.start)
    for t, state in enumerate(exercise.result.indices):
        cells = recursions.column(problem, t, cells, mistakes) * (np.arange(len(cells)) == state)
    return cells.sum()


def _spoils_the_end(exercise: Exercise) -> bool:
    right, names = _last_number(exercise, RIGHT), usual(exercise.asked[0].kind)
    return all(_apart(_last_number(exercise, frozenset({name})), right) for name in names)
