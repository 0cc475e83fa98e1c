"""Posteriors: where the chain was, given the whole sequence.

γ_i(t)  = α_i(t) β_i(t) / P(y)
ξ_ij(t) = α_i(t) a_ij b_j(y_t+1) β_j(t+1) / P(y)
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.inference.backward import Backward
from hmmviz.inference.forward import Forward, impossible
from hmmviz.inference.result import TIE, Result, read, step_index
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only
from hmmviz.model.checks import check_size
from hmmviz.model.sequences import Batch

MAX_XI = 100_000_000


def shares(logs: Array, axis: int | tuple[int, ...]) -> Array:
    """Log weights as probabilities that sum to 1 along `axis`."""
    weights = exp(logs - logs.max(axis=axis, keepdims=True))
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights


def gamma_from(forward: Forward, backward: Backward) -> Array:
    return shares(forward.log_filtered + backward.log_relative, axis=1)


def xi_from(forward: Forward, backward: Backward, first: int, last: int) -> Array:
    """ξ(t) for t from `first` up to, but not including, `last`."""
    ahead = forward.log_emissions[first + 1 : last + 1] + backward.log_relative[first + 1 : last + 1]
    ahead -= ahead.max(axis=1, keepdims=True)
    logs = forward.log_filtered[first:last, :, None] + log(forward.model.transition) + ahead[:, None, :]
    return shares(logs, axis=(1, 2))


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


def expectations(model: HMM, data: Batch) -> tuple[float, Array, Array, Array, Array]:
    levels, rows = data.tabulated
    N = model.n_states
    total, start, moves, stop, weights = (
        0.0,
        np.zeros(N),
        np.zeros((N, N)),
        np.zeros(N),
        np.zeros((len(levels), N)),
    )
    for s, span in enumerate(data.spans):
        f, b = Forward(model, data.part(s, s + 1)), Backward(model, data.part(s, s + 1))
        if f.log_likelihood == -np.inf:
            raise impossible(model, data, s)
        gamma = gamma_from(f, b)
        total += f.log_likelihood
        start += gamma[0]
        stop += gamma[-1]
        np.add.at(weights, rows[span], gamma)
        for t in range(0, f.length - 1, 1024):
            moves += xi_from(f, b, t, min(t + 1024, f.length - 1)).sum(axis=0)
    return total, start, moves, stop, weights


def posterior(model: HMM, y: Any) -> Posterior:
    """The probability of each state at each step, given all of `y`."""
    data = read(model, y)
    f = Forward(model, data)
    if f.log_likelihood == -np.inf:
        raise impossible(model, data)
    return Posterior(model, data, read_only(gamma_from(f, Backward(model, data))), f.log_likelihood)
