"""Emissions from a finite alphabet."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmviz.model import checks
from hmmviz.model.alphabet import Alphabet, distinct
from hmmviz.model.arrays import Array, cumulative, log, reestimate_rows
from hmmviz.model.emission import Emission


class Categorical(Emission):
    """`probabilities[i, k]` is the chance that state i emits `symbols[k]`."""

    family = "categorical"
    probabilities: Array
    symbols: tuple[Any, ...]
    alphabet: Alphabet

    def __init__(self, probabilities: Any, symbols: Iterable[Hashable] | None = None) -> None:
        names = None if symbols is None else checks.labels(symbols, 0, "symbols")
        table = checks.table(probabilities, "emission", None, len(names) if names else None)
        super().__init__(probabilities=checks.normalised(table, "emission"))
        names = names or tuple(range(table.shape[1]))
        self._set(symbols=names, alphabet=Alphabet(names))

    @property
    def n_parameters(self) -> int:
        return self.probabilities.size - self.n_states

    def replace(self, **parameters: Any) -> Self:
        return super().replace(**{"symbols": self.symbols, **parameters})

    def encode(self, y: Any) -> Array:
        return self.alphabet.encode(y)

    def decode(self, values: Array) -> list[Any]:
        return self.alphabet.decode(values)

    def observed(self, values: Array) -> Array:
        return values != self.alphabet.gap

    def tabulate(self, values: Array) -> tuple[Array, Array]:
        if len(values) <= self.alphabet.gap:  # One sentence need not score a whole vocabulary.
            return super().tabulate(values)
        return np.arange(self.alphabet.gap + 1, dtype=np.uint32), values

    def log_likelihoods(self, values: Array) -> Array:
        return log(self.probabilities.T[values])

    @cached_property
    def _constants(self) -> Array:
        """The `log_table` of every symbol, and of a gap."""
        return log(Categorical.factors(self, np.arange(self.alphabet.gap + 1))[0])

    def log_table(self, values: Array) -> Array:
        if len(values) > self.alphabet.gap:
            return self._constants.take(values, axis=0)
        return log(Categorical.factors(self, values)[0])

    def factors(self, values: Array) -> tuple[Array, Array]:
        K = self.alphabet.gap
        table = self.probabilities.take(values, axis=1, mode="clip").T.copy()
        table[values == K] = 1
        return table, np.zeros(len(values))

    def draw(self, states: Array, uniforms: Array, rng: np.random.Generator) -> Array:
        codes = np.empty(len(states), dtype=np.uint32)
        for i, totals in enumerate(cumulative(self.probabilities)):
            here = states == i
            codes[here] = np.searchsorted(totals, uniforms[here], side="right")
        return codes

    def expectation(self) -> Array:
        return self.probabilities

    def statistics(self, values: Array, weights: Array) -> dict[str, Array]:
        """`counts[i, k]` = Σ_t γ_i(t) over the steps that show symbol k."""
        K = self.alphabet.gap
        if len(values) > K and (values == np.arange(len(values))).all():  # A row for each symbol, in order.
            return {"counts": weights[:K].T.copy()}
        counts = np.zeros((K + 1, self.n_states))
        np.add.at(counts, values, weights)
        return {"counts": counts[:K].T.copy()}

    def reestimate(
        self,
        statistics: Mapping[str, Array],
        occupancy: Array,
        pseudocount: float,
        frozen: Mapping[str, Array],
    ) -> Self:
        rows = reestimate_rows(
            self.probabilities, statistics["counts"], pseudocount, frozen.get("probabilities")
        )
        return self._with(probabilities=rows)

    def separation(self, other: Self) -> Array:
        """Total variation distance, with symbols matched by name."""
        theirs = np.zeros((other.n_states, len(self.symbols) + 1))
        columns = [self.alphabet.codes.get(symbol, self.alphabet.gap) for symbol in other.symbols]
        theirs[:, columns] = other.probabilities
        return np.array([1 - np.minimum(row, theirs[:, :-1]).sum(axis=1) for row in self.probabilities])

    @classmethod
    def reader(cls, sequences: Sequence[Any], symbols: Any = None) -> Self:
        names = distinct(sequences) if symbols is None else checks.labels(symbols, 0, "symbols")
        return cls(np.full((1, len(names)), 1 / len(names)), names)

    def random(self, n_states: int, values: Array, rng: np.random.Generator) -> Self:
        """The symbols' frequencies, each scaled by a random factor in each state."""
        frequencies = np.bincount(values, minlength=len(self.symbols)) + 1
        rows = frequencies * rng.exponential(size=(n_states, len(self.symbols)))
        return self._with(probabilities=rows / rows.sum(axis=1, keepdims=True))
