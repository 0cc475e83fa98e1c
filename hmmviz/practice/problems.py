"""Small problems in plain arrays, and a seeded source of them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hmmviz.arrays import Array
from hmmviz.inference import Path
from hmmviz.inference.result import Result


@dataclass(frozen=True, eq=False)
class Problem:
    """What a recursion reads. `emissions[t, i]` is b_i(y_t), and `ending` is the last column of β."""

    start: Array
    transition: Array
    emissions: Array
    ending: Array

    @classmethod
    def of_tables(cls, start: Array, transition: Array, emission: Array, y: Array) -> "Problem":
        """From the arrays that a learner's function takes."""
        return cls(start, transition, emission[:, y].T, np.ones(len(start)))

    @classmethod
    def of_result(cls, result: Result | Path) -> "Problem":
        """From one of the library's results, whatever its emission family."""
        model = result.model
        return cls(model.start, model.transition, np.exp(result.log_emissions), model.ending)

    def __len__(self) -> int:
        return len(self.emissions)


class Dice:
    """Random choices that use `random.random` alone, which Python promises never to change."""

    def __init__(self, seed: object) -> None:
        self._uniform = random.Random(str(seed)).random

    def below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1."""
        return int(self._uniform() * limit)

    def pick(self, options: Sequence[str]) -> str:
        """One of the options."""
        return options[self.below(len(options))]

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
