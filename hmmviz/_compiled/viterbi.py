"""Viterbi for many long sequences. It keeps the back-pointers, a byte each, and only the last column of δ."""

import numpy as np

from hmmviz._compiled.arrows import Transitions, transitions
from hmmviz._compiled.blocks import Block, Blocks
from hmmviz._compiled.cores import Turn
from hmmviz._compiled.kernel import loop
from hmmviz._compiled.rows import as_rows, entry, first_tied, first_to_reach, largest, max_plus
from hmmviz._compiled.series import at_least
from hmmviz.arrays import LOWEST, Array, tied_with

DRIFT = 100.0  # δ is brought back to 0 when it strays this far, so that ties keep their digits.


@loop(writes="priors lasts scores pointers", narrow=2)
def max_product(
    log_a: Transitions,
    log_b: Array,
    y: Array,
    bounds: Array,
    priors: Array,
    lasts: Array,
    scores: Array,
    pointers: Array,
) -> None:
    """Advance each sequence s over the steps from `bounds[s]` to `bounds[s + 1]`; t emits `log_b[y[t]]`.

    `priors[s]` holds log π, or what an earlier call left. `lasts[s] + scores[s]` becomes the last log δ.
    `pointers[t, j]` is the best state at t from which to go on to j.
    """
    log_a, log_b, priors, lasts, pointers = as_rows((log_a, log_b, priors, lasts, pointers))
    for s in range(len(scores)):
        delta = prior = priors[s]
        offset = scores[s]
        for t in range(bounds[s], bounds[s + 1]):
            # δ_j(t) = [max_i δ_i(t-1) · a_ij] · b_j(y_t), where the bracket is the prior
            delta = prior + log_b[y[t]]
            if abs(largest(delta)) > DRIFT:
                outside = at_least(largest(log_b[y[t]]), LOWEST)
                delta = prior + (log_b[y[t]] - outside)
                offset += outside + largest(delta)
                delta = delta - at_least(largest(delta), LOWEST)
            prior = max_plus(delta, log_a)
            # ψ_j(t+1) = argmax_i δ_i(t) · a_ij
            pointers[t] = first_to_reach(delta, log_a, tied_with(prior))
        priors[s], lasts[s], scores[s] = prior, delta, offset


@loop(writes="scores path")
def trace_back(
    pointers: Array, lasts: Array, log_ending: Array, bounds: Array, scores: Array, path: Array
) -> None:
    """Add each sequence's best last δ to its score, and follow the pointers from there to its first state."""
    pointers, lasts, log_ending = as_rows((pointers, lasts, log_ending))
    for s in range(len(scores)):
        last = lasts[s] + log_ending[0]
        scores[s] += largest(last)
        state = path[bounds[s + 1] - 1] = first_tied(last)
        for t in range(bounds[s + 1] - 2, bounds[s] - 1, -1):
            state = path[t] = entry(pointers, t, state)


def best_paths(log_chain: tuple[Array, Array, Array], blocks: Blocks) -> tuple[Array, Array, Array]:
    """Each sequence's best path (end to end), its log probability, and the pointers (T×N).

    `log_chain` holds the logs of π, A and the factors for ending.
    """
    log_start, log_a, log_ending = log_chain[0], transitions(log_chain[1], -np.inf), log_chain[2]
    S, T, N = len(blocks.bounds) - 1, len(blocks.values), len(log_start)
    pointers, path = np.empty((T, N), dtype=np.uint8 if N <= 256 else np.uint16), np.empty(T, dtype=np.intp)
    priors, lasts, scores = np.empty((S, N)), np.empty((S, N)), np.zeros(S)
    priors[:] = log_start
    recursion, trace = max_product.sized(T, N, log_a), trace_back.sized(T, N)

    def advance(block: Block, turn: Turn) -> None:
        emitted, own = blocks.log_table(block.steps), block.sequences
        with turn:
            recursion(
                log_a, *emitted, block.bounds, priors[own], lasts[own], scores[own], pointers[block.steps]
            )
        own, bounds = blocks.ended_in(block)
        trace(pointers, lasts[own], log_ending[None], bounds, scores[own], path)

    blocks.each(advance)
    return path, scores, pointers
