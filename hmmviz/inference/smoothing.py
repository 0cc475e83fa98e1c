"""Both passes together: γ, and the sums that learning needs. Fast where trusted, and in logs elsewhere."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hmmviz.inference.backward import Backward
from hmmviz.inference.forward import Forward, impossible
from hmmviz.inference.result import check_table
from hmmviz.inference.scaled import NO_ROWS, Front, scaled_backward, scaled_forward
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only
from hmmviz.model.loops.cores import in_halves
from hmmviz.model.loops.kernel import LONG
from hmmviz.model.loops.rows import aligned
from hmmviz.model.sequences import BLOCK, Batch


def shares(logs: Array) -> Array:
    """Each row of log weights as probabilities that sum to 1."""
    weights = exp(logs - logs.max(axis=1, keepdims=True, initial=-np.inf))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def gamma_from(forward: Forward, backward: Backward) -> Array:
    return shares(forward.log_filtered + backward.log_relative)


def xi_on_arrows(forward: Forward, backward: Backward, first: int, last: int) -> Array:
    """ξ(t) for t from `first` up to, but not including, `last`, with a column for each a_ij above 0."""
    i, j = forward.model.transition.nonzero()
    ahead = forward.log_emissions[first + 1 : last + 1] + backward.log_relative[first + 1 : last + 1]
    ahead -= ahead.max(axis=1, keepdims=True)
    return shares(forward.log_filtered[first:last, i] + forward.model.log_transition[i, j] + ahead[:, j])


def xi_from(forward: Forward, backward: Backward, first: int, last: int) -> Array:
    """`xi_on_arrows` as an N×N table for each step."""
    a = forward.model.transition
    xi = np.zeros((last - first, *a.shape))
    xi[:, a > 0] = xi_on_arrows(forward, backward, first, last)
    return xi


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
    a, a_transposed, ending = aligned(model.transition), aligned(model.transition.T), model.ending[None]
    forward, backward = scaled_forward.sized(T, N), scaled_backward.sized(T, N)
    firsts = front.priors  # Their room is free once they have been used.

    def go_back(half: slice, bounds: Array) -> None:
        scores = front.scores[half]
        backward(a_transposed, ending, b, rows, bounds, scores, scales, table, firsts[half], moves, weights)

    def advance(half: slice, bounds: Array) -> None:
        forward(a, ending, b, log_factors, rows, bounds, *front.of(half), table, scales)
        if not len(moves):
            go_back(half, bounds)

    in_halves(advance, data.bounds, N)
    if len(moves):  # All sequences add to the same sums, so they take turns.
        go_back(slice(None), data.bounds)
    return front.scores, firsts, front.lasts, table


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
        arrows = model.transition > 0
        block = max(1, BLOCK // max(N, int(arrows.sum())))
        for t in range(0, len(gamma) - 1, block):
            moves[arrows] += xi_on_arrows(forward, backward, t, min(t + block, len(gamma) - 1)).sum(axis=0)
    return Expectations(
        float(np.add.reduce(scores)), np.add.reduce(firsts), moves, np.add.reduce(lasts), weights
    )


def gammas(model: HMM, data: Batch) -> tuple[Array, Array]:
    check_table(model, len(data.values))
    scores, _, _, gamma = _both_passes(model, data, NO_ROWS, NO_ROWS)
    for s, forward, backward in _untrusted(model, data, scores):
        gamma[data.spans[s]] = gamma_from(forward, backward)
    return read_only(gamma), read_only(scores)
