"""Problems for paper: seeded, in tenths, free of ties, and such that every usual mistake shows."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from hmmviz import inference, learning
from hmmviz.arrays import Array
from hmmviz.explain.voice import Voice
from hmmviz.model import HMM
from hmmviz.practice import recursions
from hmmviz.practice.blanks import exercise_for
from hmmviz.practice.blanks.base import EXACT, Exercise, Spot
from hmmviz.practice.blanks.update import PencilUpdate
from hmmviz.practice.mistakes import RIGHT, Slips, usual
from hmmviz.practice.problems import Dice, Problem
from hmmviz.practice.tasks import has_tie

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


class Slip(NamedTuple):
    """The first blank that a mistake spoils, and what it puts there."""

    name: str
    spot: Spot
    value: float


def problems(topic: str, seed: int, say: Voice) -> Iterator[Exercise]:
    """Different problems without end. Their numbers depend on the topic and the seed alone."""
    dice, seen = Dice((topic, seed)), set()
    n, k, length = TOPICS[topic]
    colours = say("worksheet.colours").split()[:k]
    while True:
        start, transition, emission, y = tables = dice.tables(n, k, length)
        path = [dice.pick(_BOXES[n]) for _ in range(length)]
        key = np.concatenate(tables[:3], axis=None).tobytes()
        if key in seen or (topic == "viterbi" and not _needs_pointers(Problem.of_tables(*tables))):
            continue
        model = HMM(
            states=list(_BOXES[n]), symbols=colours, start=start, transition=transition, emission=emission
        )
        exercise = _exercise(topic, model, [colours[each] for each in y], path)
        if _is_telling(exercise):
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


def _needs_pointers(problem: Problem) -> bool:
    """Whether the best path differs from the largest cell of each column, as few do."""
    return bool((recursions.viterbi(problem) != recursions.forward(problem, best=True).argmax(axis=1)).any())


def usual_mistakes(exercise: Exercise) -> list[str]:
    """The mistakes that a worksheet must expose."""
    return list(dict.fromkeys(name for spot in exercise.asked for name in usual(spot.kind)))


def first_slips(exercise: Exercise) -> Iterator[Slip]:
    """For each usual mistake that spoils a blank, the first that it spoils."""
    for name in usual_mistakes(exercise):
        for spot in exercise.asked:
            if name in exercise.mistakes(spot):
                value = exercise.work(spot, frozenset({name}), EXACT)
                if not math.isclose(value, exercise.right(spot)):
                    yield Slip(name, spot, value)
                    break


def _apart(one: Any, other: Any) -> bool:
    return not math.isclose(one, other, rel_tol=APART)


def _is_telling(exercise: Exercise) -> bool:
    """Whether each usual mistake shows, as a number of its own, and carries through to the end."""
    topic = exercise.topic
    if topic == "viterbi" and has_tie(exercise.result, MARGIN):
        return False
    if isinstance(exercise, PencilUpdate) and exercise.beliefs[1].min() <= 0:
        return False
    least = _LEAST_SHARE if topic in ("gamma", "xi", "m_step") else _LEAST
    if any(exercise.right(spot) < least for spot in exercise.asked if not spot.is_state):
        return False
    slips = list(first_slips(exercise))
    return (
        len(slips) == len(usual_mistakes(exercise))
        and all(_apart(slip.value, exercise.right(slip.spot)) for slip in slips)
        and all(a.spot != b.spot or _apart(a.value, b.value) for a, b in combinations(slips, 2))
        and _spoils_the_end(exercise)
    )


def _along(problem: Problem, path: Array, slips: Slips) -> float:
    cells = np.ones_like(problem.start)
    for t, state in enumerate(path):
        cells = recursions.column(problem, t, cells, slips) * (np.arange(len(cells)) == state)
    return cells.sum()


# The last number of a recursion, by the stage whose mistakes are carried through to it.
_ENDS: dict[str, Callable[[Problem, Any, Slips], float]] = {
    "product": lambda problem, result, slips: _along(problem, result.indices, slips),
    "forward": lambda problem, _, slips: recursions.total(problem, recursions.forward(problem, slips), slips),
    "backward": lambda problem, _, slips: recursions.back_total(
        problem, recursions.backward(problem, slips), slips
    ),
    "delta": lambda problem, _, slips: recursions.forward(problem, slips, best=True)[-1].max(),
}


def _spoils_the_end(exercise: Exercise) -> bool:
    stage, result = exercise.asked[0].kind, exercise.result
    if stage not in _ENDS:
        return True
    problem, end = Problem.of_result(result), _ENDS[stage]
    right = end(problem, result, RIGHT)
    return all(_apart(end(problem, result, frozenset({name})), right) for name in usual(stage))
