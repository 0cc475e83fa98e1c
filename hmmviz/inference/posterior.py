"""Posteriors: where the chain was, given the whole sequence.

γ_i(t)  = α_i(t) β_i(t) / P(y)
ξ_ij(t) = α_i(t) a_ij b_j(y_t+1) β_j(t+1) / P(y)
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmmviz.inference.backward import Backward
from hmmviz.inference.forward import Forward, impossible
from hmmviz.inference.result import Result, check_table, read, step_index
from hmmviz.inference.scaled import NO_ROWS, Front, scaled_backward, scaled_forward
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only
from hmmviz.model.checks import check_size
from hmmviz.model.loops.kernel import LONG
from hmmviz.model.loops.rows import TIE, aligned
from hmmviz.model.sequences import BLOCK, Batch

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


class Expectations(NamedTuple):
    """Sums over all sequences: γ(1), Σ_t ξ(t), γ(T), and γ(t) summed by the rows of `Batch.tabulated`."""

    log_likelihood: float
    start: Array
    moves: Array
    stop: Array
    weights: Array


def _both_passes(model: HMM, data: Batch, moves: Array, weights: Array) -> tuple[Array, Array, Array, Array]:
    """Each sequence's log-likelihood, γ(1) and γ(T), and the table that `scaled_backward` leaves."""
    S, T, N = len(data), len(data.values), model.n_states
    levels, rows = data.tabulated
    b, log_factors = model.emission.factors(levels)
    front, table, scales = Front.at_start(model.start, (S, N)), np.empty((T, N)), np.empty(T)
    scaled_forward.sized(T, N)(
        aligned(model.transition), b, log_factors, rows, data.bounds, *front, table, scales
    )
    scores, ends = front.log_likelihoods(model.stop), np.full((S, N), model.ending)
    lasts = front.lasts * ends
    scaled_backward.sized(T, N)(
        aligned(model.transition.T), b, rows, data.bounds, scores, scales, table, ends, moves, weights
    )
    return scores, ends, lasts, table


def _untrusted(model: HMM, data: Batch, scores: Array) -> Iterator[tuple[int, Forward, Backward]]:
    """The trellises in logs of each sequence that the fast passes gave up on. Its score is put right."""
    for s in np.isnan(scores).nonzero()[0].tolist():
        part = data.part(s, s + 1)
        forward = Forward(model, part)
        scores[s] = forward.log_scales.sum() + np.logaddexp.reduce(
            forward.log_filtered[-1] + log(model.ending)
        )
        if scores[s] == -np.inf:
            raise impossible(model, data, s)
        yield s, forward, Backward(model, part)


def expect_passes(model: HMM, steps: int) -> None:
    """Announce many short E-steps, so that the loops are compiled at once if they will be in the end."""
    if steps >= 10 * LONG:
        for recursion in (scaled_forward, scaled_backward):
            recursion.sized(math.inf, model.n_states)


def expectations(model: HMM, data: Batch) -> Expectations:
    """The posterior's sufficient statistics. ξ is summed as it is made, and never stored."""
    check_table(model, len(data.values))
    N, (levels, rows) = model.n_states, data.tabulated
    row_per_step = levels is data.values
    moves, weights = aligned(np.zeros((N, N))), NO_ROWS if row_per_step else np.zeros((len(levels), N))
    scores, firsts, lasts, table = _both_passes(model, data, moves, weights)
    moves *= model.transition
    weights = table if row_per_step else weights
    for s, forward, backward in _untrusted(model, data, scores):
        gamma = gamma_from(forward, backward)
        firsts[s], lasts[s] = gamma[0], gamma[-1]
        if row_per_step:
            weights[data.spans[s]] = gamma
        else:
            np.add.at(weights, rows[data.spans[s]], gamma)
        block = max(1, BLOCK // N**2)
        for t in range(0, len(gamma) - 1, block):
            moves += xi_from(forward, backward, t, min(t + block, len(gamma) - 1)).sum(axis=0)
    lasts /= np.add.reduce(lasts, axis=1, keepdims=True)
    return Expectations(
        float(np.add.reduce(scores)), np.add.reduce(firsts), moves, np.add.reduce(lasts), weights
    )


def posterior(model: HMM, y: Any) -> Posterior:
    """The probability of each state at each step, given all of `y`."""
    data = read(model, y)
    check_table(model, len(data.values))
    scores, _, _, gamma = _both_passes(model, data, NO_ROWS, NO_ROWS)
    for _, forward, backward in _untrusted(model, data, scores):
        gamma = gamma_from(forward, backward)
    return Posterior(model, data, read_only(gamma), float(scores[0]))
