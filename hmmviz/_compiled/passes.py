"""The scaled loops over a batch of sequences. A score of NaN marks one that must be redone in logs."""

import math
from typing import NamedTuple

import numpy as np

from hmmviz._compiled.arrows import Arrows, aligned, both_ways, mapped, transitions, weighed
from hmmviz._compiled.blocks import Block, Blocks
from hmmviz._compiled.cores import Turn
from hmmviz._compiled.kernel import LONG
from hmmviz._compiled.scaled import NO_ROWS, NO_SCALES, Carried, scaled_backward, scaled_forward
from hmmviz.arrays import Array, numbered

Chain = tuple[Array, Array, Array]  # π, A, and the factors for ending.
Factors = tuple[Array, Array]  # b (a row for each level), and the log of what each row was divided by.


def log_likelihoods(chain: Chain, blocks: Blocks) -> Array:
    """log P(y) of each sequence, with no whole table."""
    start, a, ending = chain[0], transitions(chain[1]), chain[2][None]
    carried = Carried.at_start(start, (len(blocks.bounds) - 1, len(start)))
    recursion = scaled_forward.sized(len(blocks.values), len(start), a)

    def advance(block: Block, turn: Turn) -> None:
        levels, rows = blocks.family.tabulate(blocks.values[block.steps])
        b, own = blocks.family.factors(levels), carried.of(block.sequences)
        with turn:
            recursion(a, ending, *b, rows, block.bounds, *own, NO_ROWS, NO_SCALES)

    blocks.each(advance)
    return carried.scores


def stacked_log_likelihoods(chains: Chain, factors: Factors, rows: Array, bounds: Array) -> Array:
    """The total log-likelihood under each of M models, whose arrays are stacked along a first axis."""
    (starts, a, endings), (b, log_factors), (M, N) = chains, factors, chains[0].shape
    a, endings = a.copy(), endings[:, None].copy()
    carried = Carried.at_start(starts[:, None], (M, len(bounds) - 1, N))
    advance = scaled_forward.sized(M * len(rows), N)
    for m in range(M):
        advance(a[m], endings[m], b[m], log_factors[m], rows, bounds, *carried.of(m), NO_ROWS, NO_SCALES)
    return carried.scores.sum(axis=1)


class Passes(NamedTuple):
    """Each sequence's log-likelihood, γ(1) and γ(T); γ itself; and Σ_t ξ(t), if it was asked for."""

    scores: Array
    firsts: Array
    lasts: Array
    gamma: Array
    transitions: Array


def both_passes(chain: Chain, blocks: Blocks, levels: Array, rows: Array, count: bool = False) -> Passes:
    """Forward and backward, where step t shows `levels[rows[t]]`. To `count` is to sum ξ, and γ by level."""
    (start, transition, ending), bounds, by_level = chain, blocks.bounds, levels is not blocks.values
    S, T, N = len(bounds) - 1, len(rows), len(start)
    factors, in_parts = blocks.family.factors, not by_level and len(blocks.plan.blocks) > 1
    b, log_factors = (np.empty((T, N)), NO_SCALES) if in_parts else factors(levels)
    carried, table, scales = Carried.at_start(start, (S, N)), np.empty((T, N)), np.empty(T)
    a, a_transposed, ending = *both_ways(transition), ending[None]
    moves, weights = (
        mapped(lambda each: np.zeros(each.shape), a),
        np.zeros((len(b), N)) if count and by_level else NO_ROWS,
    )
    waiting = (
        aligned(np.zeros((2, 32, N))) if count and N >= 12 and not isinstance(a, Arrows) else (NO_ROWS,) * 2
    )
    sums = count, moves, *waiting, weights
    forward, backward = scaled_forward.sized(T, N, a), scaled_backward.sized(T, N, a)
    firsts = carried.priors  # The priors are no longer needed by then, so their array is reused for γ(1).

    def go_back(own: slice, bounds: Array) -> None:
        scores = carried.scores[own]
        if not all(map(math.isnan, scores)):  # Otherwise the loop need not even be compiled.
            backward(a_transposed, ending, b, rows, bounds, scores, scales, table, firsts[own], *sums)

    def advance(block: Block, turn: Turn) -> None:
        steps, sequences, own_bounds = block.steps, block.sequences, block.bounds
        emitted = b, log_factors, rows[steps]
        if in_parts:
            emitted = *factors(levels[steps]), numbered(steps.stop - steps.start)
            b[steps] = emitted[0]
        with turn:
            forward(a, ending, *emitted, own_bounds, *carried.of(sequences), table[steps], scales[steps])
        if not count:
            go_back(*blocks.ended_in(block))

    blocks.each(advance)
    if not count:
        return Passes(carried.scores, firsts, carried.lasts, table, NO_ROWS)
    go_back(slice(None), bounds)  # All sequences add to the same sums, so they take turns.
    return Passes(carried.scores, firsts, carried.lasts, weights if by_level else table, weighed(moves, a))


def expect_passes(n_states: int, steps: int) -> bool:
    """Announce many short E-steps, so that the loops are compiled at once if they will be in the end.

    The result is whether they will run as machine code.
    """
    work = math.inf if steps >= 10 * LONG else 0
    scaled_backward.sized(work, n_states)
    return scaled_forward.will_compile(work, n_states)
