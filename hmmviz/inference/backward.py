"""The backward algorithm: β_i(t) = P(y_t+1..T | x_t = i). Rabiner (1989), equations 24 and 25."""

from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.arrays import Array, exp, read_only
from hmmviz.inference.logs import Probabilities, Trellis, fill
from hmmviz.inference.result import Result, read
from hmmviz.language import say
from hmmviz.model import HMM


def backward_recursion(
    ending: Probabilities,  # N: ones, or the probabilities of stopping
    transition: Probabilities,  # N×N: a_ij
    emissions: Probabilities,  # T×N: b_j(y_t)
    beta: Probabilities,  # T×N, to be filled
) -> None:
    """Fill β from right to left."""
    # β_i(T) = 1, or the stop probability of state i
    last = len(emissions) - 1
    beta[last] = ending
    for t in range(last - 1, -1, -1):
        beta[t] = backward_step(beta[t + 1], transition, emissions[t + 1])


def backward_step(
    following: Probabilities, transition: Probabilities, emission: Probabilities
) -> Probabilities:
    """β_i(t) = Σ_j a_ij b_j(y_t+1) β_j(t+1)"""
    return transition @ (emission * following)


class Backward(Result):
    """The backward trellis."""

    @cached_property
    def _trellis(self) -> Trellis:
        log_ending, log_a = self.model.log_ending, self.model.log_transition
        return fill(backward_recursion, log_ending, log_a, self._blocks(), backward=True)

    @property
    def log_relative(self) -> Array:
        """`log_beta` less a constant for each step, which keeps every digit of the ratios between states."""
        return read_only(self._trellis.logs)

    @cached_property
    def log_beta(self) -> Array:
        """log P(y_t+1..T | x_t = i)."""
        return self._trellis.unscaled(-1)

    @cached_property
    def beta(self) -> Array:
        """P(y_t+1..T | x_t = i). It underflows to 0 on long sequences, where `log_beta` does not."""
        return read_only(exp(self.log_beta))

    @cached_property
    def log_likelihood(self) -> float:
        """log P(y) = log Σ_i π_i b_i(y_1) β_i(1)."""
        return float(np.logaddexp.reduce(self.model.log_start + self.log_emissions[0] + self.log_beta[0]))

    def __repr__(self) -> str:
        return self._summary(say("printed.likelihood", value=f"{self.log_likelihood:.6g}"))


def backward(model: HMM, y: Any) -> Backward:
    """The probability of each suffix of `y`, given the state just before it."""
    return Backward(model, read(model, y))
