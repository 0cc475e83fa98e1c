"""Forward and backward in plain probabilities: fast, and aware of when they cannot be trusted.

α is divided by its largest entry whenever it gets small. That alone is not enough: one state may fall so far
behind another that it underflows, and yet explain the rest of the data. So once any state is that far
behind, the forward pass also carries `doubt`: the most that underflow can have taken from each α, in units
of 1e-300. Doubt follows the same recursion as α, and grows by 2 at each step, for its two products.

A sequence is trusted if its doubt ends under 1e-100 of its likelihood. That vouches for the backward pass as
well. It uses the same scales, so β_i(t) is the weight with which a doubt in α_i(t) reaches the end: β is then
at most 1e200, and what underflows in α · β is under 1e-100.

A sequence that is not trusted gets NaN as its score, and its caller works it again in logs.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmviz._compiled.arrows import Transitions
from hmmviz._compiled.kernel import loop
from hmmviz._compiled.rows import add_outer, add_outers, as_rows, dot, largest, smallest, total, two_dots
from hmmviz.arrays import Array

SMALL = 1e-60  # A prediction under this is the cue to rescale.
SAFE = 1e-200  # A probability this large is 1e100 units of doubt.
NO_ROWS, NO_SCALES = np.empty((0, 0)), np.empty(0)


@loop(writes="priors doubts offsets lasts scores alphas scales", narrow=6)
def scaled_forward(
    a: Transitions,
    ending: Array,
    b: Array,
    log_factors: Array,
    y: Array,
    bounds: Array,
    priors: Array,
    doubts: Array,
    offsets: Array,
    lasts: Array,
    scores: Array,
    alphas: Array,
    scales: Array,
) -> None:
    """Advance each sequence s over the steps from `bounds[s]` to `bounds[s + 1]`, updating its `Carried`.

    Step t emits with the row `b[y[t]]` times exp(`log_factors[y[t]]`), and `ending[0]` holds the stop
    factors. Every α and its divisor are kept in `alphas` and `scales`, unless those are empty.
    """
    keep = len(scales) > 0
    a, ending, b, priors, doubts, lasts, alphas = as_rows((a, ending, b, priors, doubts, lasts, alphas))
    fresh = ending[0] * 0.0 + 2.0
    for s in range(len(scores)):
        if math.isnan(offsets[s]):
            continue
        alpha = prior = priors[s]
        doubt = carried = doubts[s]
        in_doubt, score = largest(carried) > 0, offsets[s]
        for t in range(bounds[s], bounds[s + 1]):
            # α_j(t) = prior_j · b_j(y_t)
            alpha = prior * b[y[t]]
            # prior_j = Σ_i α_i(t) · a_ij
            if in_doubt:
                doubt = carried * b[y[t]] + 2.0
                prior, carried = two_dots(alpha, doubt, a)
            else:
                doubt, prior = fresh, dot(alpha, a)

            score += log_factors[y[t]]
            scale = 1.0
            if in_doubt or smallest(prior) < SMALL:
                top = largest(alpha)
                if top < math.sqrt(SMALL):
                    scale = top
                    if scale * 1e290 < largest(doubt):
                        score = math.nan
                        break
                    alpha, doubt = alpha / scale, doubt / scale
                    prior = dot(alpha, a)
                    score += math.log(scale)
                if scale != 1.0 or not in_doubt:
                    in_doubt = smallest(prior) < SAFE * largest(doubt)
                    if in_doubt:
                        carried = dot(doubt, a)
            if keep:
                alphas[t], scales[t] = alpha, scale
        priors[s], doubts[s], offsets[s] = prior, carried * (1.0 if in_doubt else 0.0), score
        # P(y) = Σ_i α_i(T) · stop_i
        likelihood = total(alpha * ending[0])
        # Rounded rows that sum to a little more than 1 can make α overflow.
        trusted = SAFE * (1 + total(doubt * ending[0])) <= likelihood < math.inf
        lasts[s] = alpha * ending[0] / likelihood
        scores[s] = score + math.log(likelihood) if trusted else math.nan


class Carried(NamedTuple):
    """How far the forward pass has got in each sequence, so that it can go on with the next block."""

    priors: Array
    """The prediction for the next step."""
    doubts: Array
    """The doubt in that prediction."""
    offsets: Array
    """The log of all that α has been divided by."""
    lasts: Array
    """γ(T), if the sequence ends here."""
    scores: Array
    """The log-likelihood if it ends here, or NaN if that cannot be trusted."""

    @classmethod
    def at_start(cls, start: Array, shape: tuple[int, ...]) -> "Carried":
        priors, each = np.empty(shape), shape[:-1]
        priors[:] = start
        return cls(priors, np.zeros(shape), np.zeros(each), np.empty(shape), np.empty(each))

    def of(self, which: int | slice) -> list[Array]:
        return [array[which] for array in self]


@loop(writes="alphas firsts transitions lefts rights weights")
def scaled_backward(
    a_transposed: Transitions,
    ending: Array,
    b: Array,
    y: Array,
    bounds: Array,
    scores: Array,
    scales: Array,
    alphas: Array,
    firsts: Array,
    count_transitions: bool,
    transitions: Transitions,
    lefts: Array,
    rights: Array,
    weights: Array,
) -> None:
    """Go back over each sequence whose score is not NaN, turning its α into γ.

    `firsts[s]` becomes γ(1). If they are to be counted, `transitions` gains Σ_t ξ_ij(t) / a_ij.
    If `lefts` and `rights` have rows, the terms wait there, so that a large table is seldom gone through.
    Unless `weights` is empty, γ(t) is added to `weights[y[t]]` instead of replacing α.
    """
    count_emissions, room, waiting = len(weights) > 0, len(lefts), 0
    lefts, rights = as_rows((lefts, rights))
    a_transposed, ending, b = as_rows((a_transposed, ending, b))
    alphas, firsts, transitions, weights = as_rows((alphas, firsts, transitions, weights))
    for s in range(len(scores)):
        if math.isnan(scores[s]):
            continue
        first, last = bounds[s], bounds[s + 1] - 1
        beta = ending[0] / total(alphas[last] * ending[0])
        gamma = beta
        for t in range(last, first - 1, -1):
            gamma = alphas[t] * beta
            if count_emissions:
                weights[y[t]] = weights[y[t]] + gamma
            ahead = b[y[t]] * beta
            if scales[t] != 1.0:
                ahead = ahead / (scales[t] * total(gamma))  # The total is 1, but for rounding.
            if not count_emissions:
                alphas[t] = gamma if count_transitions else gamma / total(gamma)
            if t > first:
                # β_i(t-1) = Σ_j a_ij · b_j(y_t) · β_j(t)
                beta = dot(ahead, a_transposed)
                # ξ_ij(t-1) = α_i(t-1) · a_ij · b_j(y_t) · β_j(t)
                if room:
                    lefts[waiting], rights[waiting] = alphas[t - 1], ahead
                    waiting = waiting + 1 if waiting + 1 < room else 0
                    if not waiting:
                        add_outers(transitions, lefts, rights, room)
                elif count_transitions:
                    add_outer(transitions, alphas[t - 1], ahead)
        firsts[s] = gamma
    add_outers(transitions, lefts, rights, waiting)
