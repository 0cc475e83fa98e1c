"""The functions that a learner can write, and the seeded cases on which each is tried."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from hmmviz.arrays import Array
from hmmviz.model import HMM
from hmmviz.practice import recursions
from hmmviz.practice.mistakes import RIGHT, Mistakes, Stage
from hmmviz.practice.recursions import Problem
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
    arguments: tuple[Array | int, ...]
    expected: tuple[Array, ...]


@dataclass(frozen=True)
class Task:
    """`work(*arguments, mistakes=...)` returns the `outputs`, making any mistakes of the task's `stages`."""

    parameters: str
    outputs: tuple[str, ...]
    stages: tuple[Stage, ...]
    work: Callable[..., tuple[Array, ...]]


def _on_tables(
    recursion: Callable[[Problem, Mistakes], Array | tuple[Array, ...]],
) -> Callable[..., tuple[Array, ...]]:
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


class Dice:
    """Random choices that use `random.random` alone, which Python promises never to change."""

    def __init__(self, seed: object) -> None:
        self._uniform = random.Random(str(seed)).random

    def below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1."""
        return int(self._uniform() * limit)

    def row(self, size: int, parts: int) -> Array:
        """An uneven distribution with no zero, in multiples of 1 / `parts`."""
        while True:
            cuts = sorted(self.below(parts) for _ in range(size - 1))
            shares = np.diff([0, *cuts, parts])
            if shares.min() > 0 and shares.min() < shares.max():
                return shares / parts

    def tables(self, n_states: int, n_symbols: int, length: int, parts: int = 10) -> tuple[Array, ...]:
        """(start, transition, emission, y), where no two rows are alike and A is not its transpose."""
        while True:
            transition, emission = (
                np.array([self.row(size, parts) for _ in range(n_states)]) for size in (n_states, n_symbols)
            )
            y = np.array([self.below(n_symbols) for _ in range(length)])
            differ = all(len(np.unique(table, axis=0)) == n_states for table in (transition, emission))
            if differ and (transition != transition.T).any() and len(set(y)) >= min(length, 2):
                return self.row(n_states, parts), transition, emission, y


def has_tie(problem: Problem, margin: float = 1e-6) -> bool:
    """Whether some maximum of Viterbi's, of a column or of the ways into a cell, is won by under `margin`."""
    delta = recursions.forward(problem, best=True)
    ways = (delta[:-1, :, None] * problem.transition).swapaxes(1, 2).reshape(-1, delta.shape[1])
    ranked = np.sort(np.vstack([delta, ways]))
    return bool((ranked[:, -2] > ranked[:, -1] * (1 - margin)).any())


@cache
def cases(name: str) -> list[Case]:
    """The same cases in every run. The expected tables are the task's own work, with no mistake."""
    dice, found = Dice("check"), []
    sizes = _UPDATE_SIZES if name in ("m_step", "baum_welch") else _SIZES
    for place, size in enumerate(sizes * (_PATH_ROUNDS if name == "viterbi" else 1)):
        while True:
            start, transition, emission, y = tables = dice.tables(*size, parts=20 if place else 10)
            problem = Problem.of_tables(*tables)
            tied = name == "viterbi" and has_tie(problem)
            if not tied and (size != _UPDATE_SIZES[-1] or y.max() < size[1] - 1):
                break
        arguments: tuple[Array | int, ...] = tables
        if name == "m_step":
            arguments = *recursions.posterior(problem), y, size[1]
        elif name == "baum_welch":
            arguments = *tables, _ITERATIONS[place]
        model = HMM(start=start, transition=transition, emission=emission)
        found.append(Case(model, y, arguments, TASKS[name].work(*arguments, mistakes=RIGHT)))
    return found
