"""The backward algorithm: β_i(t) = P(y_t+1..T | x_t = i).

β_i(T) = 1, or the stop probability of state i
β_i(t) = Σ_j a_ij b_j(y_t+1) β_j(t+1)
"""

from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.inference.log_space import log_backward
from hmmviz.inference.result import Result, read
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only


class Backward(Result):
    """The backward trellis."""

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        log_b, log_a = self.log_emissions, self.model.log_transition
        log_beta, log_scales = np.empty(log_b.shape), np.zeros(self.length)
        log_beta[-1] = log(self.model.ending)
        log_backward.sized(*log_b.shape)(log_a.T.copy(), log_b, log_beta, log_scales)
        return read_only(log_beta), log_scales

    @property
    def log_relative(self) -> Array:
        """`log_beta` less a constant for each step, which keeps every digit of the ratios between states."""
        return self._tables[0]

    @cached_property
    def log_beta(self) -> Array:
        """log P(y_t+1..T | x_t = i)."""
        return read_only(self.log_relative + np.cumsum(self._tables[1][::-1])[::-1, None])

    @cached_property
    def beta(self) -> Array:
        """P(y_t+1..T | x_t = i). It underflows to 0 on long sequences, where `log_beta` does not."""
        return read_only(exp(self.log_beta))

    @cached_property
    def log_likelihood(self) -> float:
        """log P(y) = log Σ_i π_i b_i(y_1) β_i(1)."""
        return float(np.logaddexp.reduce(self.model.log_start + self.log_emissions[0] + self.log_beta[0]))

    def __repr__(self) -> str:
        return self._summary(f"log-likelihood {self.log_likelihood:.6g}")


def backward(model: HMM, y: Any) -> Backward:
    """The probability of each suffix of `y`, given the state just before it."""
    return Backward(model, read(model, y))
