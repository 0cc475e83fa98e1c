"""Posteriors: where the chain was, given the whole sequence.

γ_i(t)  = α_i(t) β_i(t) / P(y)
ξ_ij(t) = α_i(t) a_ij b_j(y_t+1) β_j(t+1) / P(y)
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.inference.backward import Backward
from hmmviz.inference.forward import Forward
from hmmviz.inference.result import Each, Result, read, step_index
from hmmviz.inference.smoothing import gammas, xi_from
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, read_only
from hmmviz.model.checks import check_size
from hmmviz.model.loops.rows import TIE
from hmmviz.model.sequences import Batch

MAX_XI = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Result):
    """`gamma[t, i]` is P(x_t = i | y)."""

    gamma: Array
    log_likelihood: float

    @cached_property
    def forward(self) -> Forward:
        return Forward(self.model, self.data)

    @cached_property
    def backward(self) -> Backward:
        return Backward(self.model, self.data)

    @cached_property
    def xi(self) -> Array:
        """`xi[t, i, j]` is P(x_t = i, x_t+1 = j | y)."""
        instead = "Use .xi_at(t) for one step, or hmmviz.learning.expected_counts for the sum over steps."
        check_size((self.length - 1) * self.model.n_states**2, "ξ", instead, MAX_XI)
        return read_only(xi_from(self.forward, self.backward, 0, self.length - 1))

    def xi_at(self, t: int) -> Array:
        """`xi[t]`, without building the rest."""
        t = step_index(t, self.length - 1)
        return xi_from(self.forward, self.backward, t, t + 1)[0]

    @cached_property
    def indices(self) -> Array:
        """The most probable state at each step. The lowest index wins a tie."""
        best = self.gamma.max(axis=1, keepdims=True)
        return read_only(np.argmax(self.gamma >= best * (1 - TIE), axis=1))

    @cached_property
    def path(self) -> list[Any]:
        """The names of `indices`. Each is chosen alone, so together they may be impossible."""
        return self.model.names(self.indices)

    @cached_property
    def path_is_possible(self) -> bool:
        """False if `path` takes a transition of probability 0."""
        return bool(self.model.transition[self.indices[:-1], self.indices[1:]].all())

    def __repr__(self) -> str:
        return self._summary(f"log-likelihood {self.log_likelihood:.6g}")


@dataclass(frozen=True, eq=False, repr=False)
class Smoothed(Each[Posterior]):
    """The `Posterior` of each sequence. `gamma` holds their tables end to end, cut at `bounds`."""

    gamma: Array
    log_likelihoods: Array

    def _result(self, s: int, data: Batch, steps: slice) -> Posterior:
        return Posterior(self.model, data, self.gamma[steps], float(self.log_likelihoods[s]))


def posterior(model: HMM, y: Any) -> Posterior:
    """The probability of each state at each step, given all of `y`."""
    data = read(model, y)
    gamma, scores = gammas(model, data)
    return Posterior(model, data, gamma, float(scores[0]))


def smooth(model: HMM, *sequences: Any) -> Smoothed:
    """`posterior` for many sequences in one call: a sequence of `Posterior`, in the same order."""
    data = read(model, *sequences)
    return Smoothed(model, data, *gammas(model, data))
