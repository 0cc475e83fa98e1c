"""Emissions that are counts."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import EMPTY, Array, log
from hmmviz.model.clustering import window_means
from hmmviz.model.description import Domain, Quantity, Y
from hmmviz.model.emission import Emission
from hmmviz.model.extent import Extent
from hmmviz.model.sequences import as_numbers, reject

GAP = -1
LARGEST = 2**53  # Beyond this, floats skip whole numbers.
LOG_FACTORIALS = np.array([math.lgamma(y + 1) for y in range(512)])


class Poisson(Emission):
    """State i emits the count y with probability e^(-λ) λ^y / y!, where λ is `rates[i]`."""

    family = "poisson"
    quantities: ClassVar = {"rates": Quantity("rate", "λ", Domain.NON_NEGATIVE, Y, is_location=True)}
    observes = "counts"

    rates: Array

    def __init__(self, rates: Any) -> None:
        super().__init__(rates=rates)
        if self.rates.ndim != 1 or not self.rates.size:
            raise ValueError(f"rates needs one number for each state, but has shape {self.rates.shape}.")

    def encode(self, y: Any) -> Array:
        whole = isinstance(y, np.ndarray) and y.ndim == 1 and y.dtype.kind in "iu"
        if whole and y.min() >= 0 and y.max() <= LARGEST:
            return y.astype(np.int64, copy=False)
        values = as_numbers(y, None)
        bad = (values < 0) | (values > LARGEST) | (np.floor(values) < values)
        reject(bad, values, "refused.rule.poisson")
        return np.where(np.isnan(values), GAP, values).astype(np.int64)

    def decode(self, values: Array) -> list[Any]:
        return [None if count == GAP else count for count in values.tolist()]

    def observed(self, values: Array) -> Array:
        return values != GAP

    def tabulate(self, values: Array) -> tuple[Array, Array]:
        low, high = int(values.min()), int(values.max())
        if high - low >= len(values):
            return super().tabulate(values)
        return np.arange(low, high + 1), (values - low if low else values).astype(np.uint32)

    def log_likelihoods(self, values: Array) -> Array:
        """y log λ - λ - log y!"""
        if values.max(initial=0) < len(LOG_FACTORIALS):
            table = np.zeros((len(values), self.n_states))
            np.multiply(values[:, None], _compiled.c_log(self.rates), out=table, where=values[:, None] > 0)
            return table - self.rates - LOG_FACTORIALS[values.astype(np.int64), None]
        table = _compiled.poisson_log_masses(np.maximum(values, 1.0), self.rates)
        small = (values < len(LOG_FACTORIALS)).nonzero()[0]
        table[small] = Poisson.log_likelihoods(self, values[small])
        return table

    def log_table(self, values: Array) -> Array:
        table = self.log_likelihoods(values)
        table[(values == GAP).nonzero()[0]] = 0
        return table

    def draw(self, states: Array, uniforms: Array, rng: np.random.Generator) -> Array:
        return rng.poisson(self.rates[states])

    def expectation(self) -> Array:
        return self.rates

    def log_tails(self, values: Array) -> tuple[Array, Array]:
        from scipy.special import pdtr, pdtrc

        y = values[:, None].astype(float)
        return log(np.where(y > 0, pdtr(y - 1, self.rates), 0)), log(pdtrc(y, self.rates))

    @cached_property
    def extent(self) -> Extent:
        return Extent.around(self.rates, np.sqrt(self.rates), low=0)

    def spread_near(self, value: float, dimension: int) -> float:
        return math.sqrt(abs(value))

    def statistics(self, values: Array, weights: Array) -> dict[str, Array]:
        """`sums[i]` = Σ_t γ_i(t) y_t."""
        return {"sums": np.add.reduce(values[:, None] * weights)}

    def reestimate(
        self,
        statistics: Mapping[str, Array],
        occupancy: Array,
        pseudocount: float,
        frozen: Mapping[str, Array],
    ) -> Self:
        free = (occupancy > EMPTY) & ~frozen.get("rates", np.False_)
        return self._with(rates=np.divide(statistics["sums"], occupancy, out=self.rates.copy(), where=free))

    def separation(self, other: Self) -> Array:
        """The root of the Bhattacharyya distance."""
        return np.abs(np.sqrt(self.rates / 2)[:, None] - np.sqrt(other.rates / 2))

    def marks(self) -> Array:
        return np.sqrt(self.rates / 2)[:, None]

    @classmethod
    def reader(cls, sequences: Sequence[Any], symbols: Any = None) -> Self:
        return cls([1.0])

    def random(self, n_states: int, values: Array, rng: np.random.Generator) -> Self:
        """Rates near observed counts."""
        return self._with(rates=rng.choice(values, n_states) + rng.uniform(0.1, 1, n_states))

    def features(self, values: Array, windows: Array) -> Array:
        """Square roots of counts have nearly the same spread at every rate."""
        return window_means(np.sqrt(values), windows)
