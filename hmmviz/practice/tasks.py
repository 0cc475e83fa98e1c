"""The functions that a learner can write, and the cases on which each is tried."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from hmmviz import inference, learning
from hmmviz.arrays import Array
from hmmviz.inference.viterbi import Viterbi
from hmmviz.model import HMM
from hmmviz.practice import recursions
from hmmviz.practice.mistakes import Mistakes, Stage
from hmmviz.practice.problems import Dice, Problem
from hmmviz.practice.updates import TABLES, baum_welch, m_step

# (N, K, T). The first is the one that a verdict usually shows, so it is small enough to check by hand.
_SIZES = [(2, 3, 4), (3, 2, 5), (3, 3, 4), (2, 2, 6), (4, 3, 2), (3, 4, 6), (2, 3, 1), (3, 2, 1)]
# An update needs a transition. In its last case the last symbol never occurs, so y does not give K.
_UPDATE_SIZES = [*(size for size in _SIZES if size[2] > 1), (2, 4, 5)]
_ITERATIONS = [1, 2, 3, 1, 2, 4, 2]
# A path says less than a table does, so it takes more cases to tell the mistakes apart.
_PATH_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Case:
    """A model and a sequence, what the function is called with, and the tables that it should return."""

    model: HMM
    y: Array
    arguments: tuple[Any, ...]
    expected: tuple[Array, ...]


@dataclass(frozen=True)
class Task:
    """`work(*arguments, mistakes=...)` returns the `outputs`, making any mistakes of the task's `stages`."""

    parameters: str
    outputs: tuple[str, ...]
    stages: tuple[Stage, ...]
    work: Callable[..., tuple[Array, ...]]


def _on_tables(recursion: Callable[[Problem, Mistakes], Any]) -> Callable[..., tuple[Array, ...]]:
    """A recursion that takes a learner's arguments, and returns its tables as a tuple."""

    def work(*tables: Array, mistakes: Mistakes) -> tuple[Array, ...]:
        result = recursion(Problem.of_tables(*tables), mistakes)
        return result if isinstance(result, tuple) else (result,)

    return work


_MODEL = "start, transition, emission, y"
_E_STEP: tuple[Stage, ...] = ("gamma", "xi", "forward", "backward")
TASKS = {
    "forward": Task(_MODEL, ("alpha",), ("forward",), _on_tables(recursions.forward)),
    "backward": Task(_MODEL, ("beta",), ("backward",), _on_tables(recursions.backward)),
    "viterbi": Task(_MODEL, ("path",), ("delta", "pointer", "path"), _on_tables(recursions.viterbi)),
    "posterior": Task(_MODEL, ("gamma", "xi"), _E_STEP, _on_tables(recursions.posterior)),
    "m_step": Task("gamma, xi, y, n_symbols", TABLES, TABLES, m_step),
    "baum_welch": Task(f"{_MODEL}, iterations", TABLES, ("loop", *TABLES, *_E_STEP), baum_welch),
}


def has_tie(result: Viterbi, margin: float = 1e-6) -> bool:
    """Whether some maximum, of a column or of the ways into a cell, is won by less than a share `margin`."""
    delta = result.delta
    ways = (delta[:-1, :, None] * result.model.transition).swapaxes(1, 2).reshape(-1, delta.shape[1])
    ranked = np.sort(np.vstack([delta, ways]))
    return bool((ranked[:, -2] > ranked[:, -1] * (1 - margin)).any())


@cache
def cases(name: str) -> list[Case]:
    """The same cases in every run."""
    dice, found = Dice("check"), []
    sizes = _UPDATE_SIZES if name in ("m_step", "baum_welch") else _SIZES
    for place, size in enumerate(sizes * (_PATH_ROUNDS if name == "viterbi" else 1)):
        while True:
            start, transition, emission, y = tables = dice.tables(*size, parts=20 if place else 10)
            model = HMM(start=start, transition=transition, emission=emission)
            tied = name == "viterbi" and has_tie(inference.viterbi(model, y))
            if not tied and (size != _UPDATE_SIZES[-1] or y.max() < size[1] - 1):
                break
        found.append(Case(model, y, *_call(name, model, tables, place)))
    return found


def _call(name: str, model: HMM, tables: tuple[Array, ...], place: int) -> tuple[tuple, tuple]:
    """The arguments of a case, and the library's answer."""
    y = tables[-1]
    if name == "viterbi":
        return tables, (inference.viterbi(model, y).indices,)
    result = inference.posterior(model, y)
    answers = {
        "forward": (result.forward.alpha,),
        "backward": (result.backward.beta,),
        "posterior": (result.gamma, result.xi),
    }
    if name in answers:
        return tables, answers[name]
    iterations = 1 if name == "m_step" else _ITERATIONS[place]
    new = learning.baum_welch(model, y, max_iter=iterations, tol=None).model
    arguments = (*answers["posterior"], y, len(model.symbols)) if name == "m_step" else (*tables, iterations)
    return arguments, (new.start, new.transition, new.emission.as_table())
