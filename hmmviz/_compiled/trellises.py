"""The whole of α, β or δ, for a sequence that is too long for the textbook's recursion.

Each block tries plain probabilities first. While every entry of each product with A stays above 1e-100, what
underflows is under 1e-200 of it, so every digit is right. Otherwise the block is worked in `wide.py`.
"""

import math
from typing import Literal

import numpy as np

from hmmviz import arrays
from hmmviz._compiled import wide
from hmmviz._compiled.arrows import Transitions, mapped, transitions
from hmmviz._compiled.blocks import Block, Blocks
from hmmviz._compiled.cores import Turn
from hmmviz._compiled.emissions import exponentiated, levelled
from hmmviz._compiled.kernel import LONG, loop
from hmmviz._compiled.rows import as_rows, dot, largest, max_plus, smallest, total
from hmmviz.arrays import LOWEST, Array

TINY = 1e-100
LOG_TINY = math.log(TINY)
SMALL = 1e-20  # A column is rescaled only when it strays this far, since the next step must wait for that.
MANY_TERMS = 1_000_000  # T × N², from which a short sequence counts as long.

Sums = Literal["filtered", "log_filtered", "log_beta"]


def is_long(steps: int, width: int) -> bool:
    return steps >= LONG or steps * width * width >= MANY_TERMS


@loop(writes="edge table sums")
def _forward(edge: Array, a: Transitions, b: Array, y: Array, whole: bool, table: Array, sums: Array) -> bool:
    """Fill in P(y_t | y_1..t-1), and P(x_t | y_1..t), which lacks its factor b(y_t) unless it is `whole`.

    `edge` holds the prediction for the first step, and becomes that for the step after the last.
    """
    edge, a, b, table = as_rows((edge, a, b, table))
    prior, before = edge[0], 1.0
    for t in range(len(y)):
        alpha = prior * b[y[t]]
        mass = total(alpha)
        table[t] = (alpha if whole else prior) / mass
        sums[t], before = mass / before, mass
        prior = dot(alpha, a)
        if not SMALL < smallest(prior) <= mass < 1 / SMALL:
            if not smallest(prior) >= TINY:
                return False
            prior, before = prior / mass, 1.0
    edge[0] = prior / before
    return True


@loop(writes="edge table scales")
def _backward(
    edge: Array, a_transposed: Transitions, b: Array, peaks: Array, y: Array, table: Array, scales: Array
) -> bool:
    """Fill in β from `edge` back, and the log of what is divided out on leaving each column."""
    edge, a_transposed, b, table = as_rows((edge, a_transposed, b, table))
    beta = edge[0]
    for t in range(len(y) - 1, -1, -1):
        table[t], scales[t] = beta, peaks[y[t]]
        beta = dot(beta * b[y[t]], a_transposed)
        if not SMALL < smallest(beta) <= largest(beta) < 1 / SMALL:
            if not smallest(beta) >= TINY:
                return False
            scales[t] += math.log(largest(beta))
            beta = beta / largest(beta)
    edge[0] = beta
    return True


def long_sums(log_edge: Array, log_a: Array, blocks: Blocks, kind: Sums) -> tuple[Array, Array]:
    """The `logs` and `scales` of a `Trellis`. For "filtered", the probabilities themselves and no scales."""
    (T, N), backward, in_logs = (len(blocks.values), len(log_a)), kind == "log_beta", kind != "filtered"
    a = mapped(np.exp, transitions(log_a.T if backward else log_a, -np.inf))
    plain, wide_a = (_backward if backward else _forward).sized(T, N, a), None
    carried, table, scales, went_wide = log_edge, np.empty((T, N)), np.empty(T + 1), False

    def advance(block: Block, turn: Turn) -> None:
        nonlocal carried, wide_a, went_wide
        log_b, y = blocks.log_table(block.steps)
        (log_b, peaks), own, sums = levelled(log_b), table[block.steps], scales[block.steps]
        # The emissions are made ready for the way that the last block went.
        b, wide_b = (None, wide.split(log_b)) if went_wide else (exponentiated(log_b.copy()), None)
        with turn:
            filled, is_plain = None, not any(-math.inf < x < LOG_TINY for x in carried.tolist())
            if is_plain:
                b, edge = exponentiated(log_b.copy()) if b is None else b, np.exp(carried)[None]
                is_plain = plain(edge, a, b, *((peaks, y) if backward else (y, not in_logs)), own, sums)
            if not is_plain:
                wide_a, wide_b = (
                    wide_a or wide.transitions(a),
                    wide.split(log_b) if wide_b is None else wide_b,
                )
                filled = wide.fill(carried, wide_a, wide_b, y, backward, own, sums)
            carried, went_wide = filled.log_edge if filled else np.log(edge[0]), not is_plain
        if filled:
            filled.joined(in_logs)
        elif in_logs:
            arrays.log(own, out=own)
        if kind == "log_filtered":
            if not filled:
                own += log_b.take(y, axis=0)
                np.log(sums, out=sums)
            np.minimum(own, 0, out=own)
        if kind == "log_filtered" or filled:
            sums += peaks.take(y)

    blocks.each(advance, backward)
    scales[T] = 0
    return table, scales[1:] if backward else scales[:T]


@loop(writes="edge table scales")
def _maxima(
    edge: Array, log_a: Transitions, log_b: Array, peaks: Array, y: Array, table: Array, scales: Array
) -> None:
    edge, log_a, log_b, table = as_rows((edge, log_a, log_b, table))
    prior = edge[0]
    for t in range(len(y)):
        column = prior + log_b[y[t]]
        scales[t] = largest(column) + peaks[y[t]]
        table[t] = column = column - max(largest(column), LOWEST)
        prior = max_plus(column, log_a)
    edge[0] = prior


def long_maxima(log_start: Array, log_a: Array, blocks: Blocks) -> tuple[Array, Array]:
    """The `logs` and `scales` of δ's `Trellis`."""
    (T, N), a = (len(blocks.values), len(log_a)), transitions(log_a, -np.inf)
    fill, edge, table, scales = _maxima.sized(T, N, a), log_start[None].copy(), np.empty((T, N)), np.empty(T)

    def advance(block: Block, turn: Turn) -> None:
        log_b, y = blocks.log_table(block.steps)
        log_b, peaks = levelled(log_b)
        with turn:
            fill(edge, a, log_b, peaks, y, table[block.steps], scales[block.steps])

    blocks.each(advance)
    return table, scales


@loop(writes="table")
def _unscale(logs: Array, scales: Array, direction: int, table: Array) -> None:
    logs, table = as_rows((logs, table))
    so_far = -0.0
    for step in range(len(scales)):
        t = step if direction > 0 else len(scales) - 1 - step
        so_far += scales[t]
        table[t] = logs[t] + so_far


def unscaled(logs: Array, scales: Array, direction: int) -> Array:
    """Each row plus the sum of its own scale and those before it (1) or after it (-1)."""
    table = np.empty(logs.shape)
    _unscale.sized(len(logs) / 5, logs.shape[1])(logs, scales, direction, table)
    return table
