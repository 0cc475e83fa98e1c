"""Forward and backward in plain probabilities: fast, and aware of when they cannot be trusted.

α is divided by its largest entry whenever it gets small. That alone is not enough: one state may fall so far
behind another that it underflows, and yet explain the rest of the data. So once any state is that far
behind, the forward pass also carries `doubt`: the most that underflow can have taken from each α, in units
of 1e-300. Doubt follows the same recursion as α, and grows by 1 wherever something may have been lost.

A sequence is trusted if its doubt ends under 1e-100 of its likelihood. That vouches for the backward pass as
well. It uses the same scales, so β_i(t) is the weight with which a doubt in α_i(t) reaches the end: β is then
at most 1e200, and what underflows in α · β is under 1e-100.

A sequence that is not trusted gets NaN as its score, and its caller turns to `log_space.py`.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmviz.model.arrays import Array
from hmmviz.model.loops.kernel import loop
from hmmviz.model.loops.rows import add_outer, as_rows, dot, largest, smallest, total

SMALL = 1e-60  # A prediction under this is the cue to rescale.
SAFE = 1e-200  # A probability this large is 1e100 units of doubt.
NO_ROWS, NO_SCALES = np.empty((0, 0)), np.empty(0)


@loop(writes="priors lasts doubts scores alphas scales")
def scaled_forward(
    a: Array,
    b: Array,
    log_factors: Array,
    y: Array,
    bounds: Array,
    priors: Array,
    lasts: Array,
    doubts: Array,
    scores: Array,
    alphas: Array,
    scales: Array,
) -> None:
    """Advance each sequence s over the steps from `bounds[s]` to `bounds[s + 1]`, updating its `Front`.

    Step t emits with the row `b[y[t]]` times exp(`log_factors[y[t]]`). Every α and its divisor are kept in
    `alphas` and `scales`, unless those are empty.
    """
    keep = len(scales) > 0
    a, b, priors, lasts, doubts, alphas = as_rows((a, b, priors, lasts, doubts, alphas))
    for s in range(len(scores)):
        alpha = prior = priors[s]
        doubt, in_doubt, score = doubts[s], True, 0.0
        for t in range(bounds[s], bounds[s + 1]):
            # α_j(t) = prior_j · b_j(y_t)
            alpha = prior * b[y[t]]
            # prior_j = Σ_i α_i(t) · a_ij
            prior = dot(alpha, a)

            score += log_factors[y[t]]
            scale = 1.0
            doubt = (dot(doubt, a) + 1.0) * b[y[t]] + 1.0 if in_doubt else b[y[t]] + 1.0
            if in_doubt or smallest(prior) < SMALL:
                if largest(alpha) < math.sqrt(SMALL):
                    scale = largest(alpha)
                    if scale * 1e290 < largest(doubt):
                        score = math.nan
                        break
                    alpha, doubt = alpha / scale, doubt / scale
                    prior = dot(alpha, a)
                    score += math.log(scale)
                in_doubt = smallest(prior) < SAFE * largest(doubt)
            if keep:
                alphas[t], scales[t] = alpha, scale
        priors[s], lasts[s], doubts[s] = prior, alpha, doubt
        scores[s] += score


class Front(NamedTuple):
    """How far the forward pass has got in each sequence, so that it can go on with the next block."""

    priors: Array
    """The prediction for the next step."""
    lasts: Array
    """The last α."""
    doubts: Array
    scores: Array
    """The log of all that α has been divided by."""

    @classmethod
    def at_start(cls, start: Array, shape: tuple[int, ...]) -> "Front":
        return cls(np.full(shape, start), np.empty(shape), np.zeros(shape), np.zeros(shape[:-1]))

    def of(self, which: int | slice) -> tuple[Array, ...]:
        return self.priors[which], self.lasts[which], self.doubts[which], self.scores[which]

    def log_likelihoods(self, stop: Array | None) -> Array:
        """Each sequence's log-likelihood, or NaN if it cannot be trusted."""
        lasts, doubts = (self.lasts, self.doubts) if stop is None else (self.lasts * stop, self.doubts * stop)
        totals = np.einsum("...i->...", lasts)
        trusted = totals >= SAFE * (1 + np.einsum("...i->...", doubts))
        return self.scores + np.log(np.where(trusted, totals, np.nan))


@loop(writes="alphas ends moves weights")
def scaled_backward(
    a_transposed: Array,
    b: Array,
    y: Array,
    bounds: Array,
    scores: Array,
    scales: Array,
    alphas: Array,
    ends: Array,
    moves: Array,
    weights: Array,
) -> None:
    """Go back over each sequence whose score is not NaN, turning its α into γ.

    `ends[s]` enters as the stop factors and leaves as γ(1). Unless they are empty, `moves` gains
    Σ_t ξ_ij(t) / a_ij, and γ(t) is added to `weights[y[t]]` instead of replacing α.
    """
    count_moves, count_emissions = len(moves) > 0, len(weights) > 0
    a_transposed, b, alphas, ends, moves, weights = as_rows((a_transposed, b, alphas, ends, moves, weights))
    for s in range(len(scores)):
        if math.isnan(scores[s]):
            continue
        first, last = bounds[s], bounds[s + 1] - 1
        beta = ends[s] / total(alphas[last] * ends[s])
        gamma = beta
        for t in range(last, first - 1, -1):
            gamma = alphas[t] * beta
            if count_emissions:
                weights[y[t]] = weights[y[t]] + gamma
            ahead = b[y[t]] * beta
            if scales[t] != 1.0:
                ahead = ahead / (scales[t] * total(gamma))  # The total is 1, but for rounding.
            if not count_emissions:
                alphas[t] = gamma if count_moves else gamma / total(gamma)
            if t > first:
                # β_i(t-1) = Σ_j a_ij · b_j(y_t) · β_j(t)
                beta = dot(ahead, a_transposed)
                # ξ_ij(t-1) = α_i(t-1) · a_ij · b_j(y_t) · β_j(t)
                if count_moves:
                    add_outer(moves, alphas[t - 1], ahead)
        ends[s] = gamma
