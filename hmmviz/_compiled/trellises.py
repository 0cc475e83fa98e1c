"""The whole of α, β or δ, for a sequence that is too long for the textbook's recursion.

Each block tries plain probabilities first. While every entry of each product with A stays above 1e-100, what
underflows is under 1e-200 of it, so every digit is right. Otherwise the block is worked in `wide.py`.
"""

import math
from functools import cached_property
from typing import Literal

import numpy as np

from hmmviz._compiled import wide
from hmmviz._compiled.arrows import Transitions, mapped, transitions
from hmmviz._compiled.blocks import Block, Blocks
from hmmviz._compiled.cores import Turn
from hmmviz._compiled.emissions import levelled
from hmmviz._compiled.kernel import LONG, loop, together
from hmmviz._compiled.rows import as_rows, dot, largest, log_rows, max_plus, smallest, total
from hmmviz._compiled.series import at_least
from hmmviz.arrays import LOWEST, Array

TINY = 1e-100
LOG_TINY = math.log(TINY)
SMALL = 1e-20  # A column is rescaled only when it strays this far, since the next step must wait for that.
MANY_TERMS = 1_000_000  # T × N², from which a short sequence counts as long.

Sums = Literal["filtered", "log_filtered", "log_beta"]


def is_long(steps: int, width: int) -> bool:
    return steps >= LONG or steps * width * width >= MANY_TERMS


@loop(writes="edge table sums", narrow=6)
def _forward(edge: Array, a: Transitions, b: Array, y: Array, whole: bool, table: Array, sums: Array) -> bool:
    """Fill in P(x_t | y_1..t) `whole`, or else that without its factor b(y_t), and P(y_t | y_1..t-1).

    `edge` holds the prediction for the first step, and becomes that for the step after the last.
    """
    edge, a, b, table = as_rows((edge, a, b, table))
    prior, before = edge[0], 1.0
    for t in range(len(y)):
        alpha = prior * b[y[t]]
        mass = total(alpha)
        table[t] = (alpha if whole else prior) / mass
        if not whole:
            sums[t] = mass / before
        before = mass
        prior = dot(alpha, a)
        least = smallest(prior)
        if not SMALL < least <= mass < 1 / SMALL:
            if not least >= TINY:
                return False
            prior, before = prior / mass, 1.0
    edge[0] = prior / before
    return True


@loop(writes="edge table scales", narrow=6)
def _backward(
    edge: Array, a_transposed: Transitions, b: Array, peaks: Array, y: Array, table: Array, scales: Array
) -> bool:
    """Fill in β from `edge` back, and the log of what is divided out on leaving each column."""
    edge, a_transposed, b, table = as_rows((edge, a_transposed, b, table))
    beta = edge[0]
    for t in range(len(y) - 1, -1, -1):
        table[t], scales[t] = beta, peaks[y[t]]
        beta = dot(beta * b[y[t]], a_transposed)
        least, most = smallest(beta), largest(beta)
        if not SMALL < least <= most < 1 / SMALL:
            if not least >= TINY:
                return False
            scales[t] += math.log(most)
            beta = beta / most
    edge[0] = beta
    return True


@loop(writes="cells")
def _take_logs(cells: Array) -> None:
    log_rows(as_rows((cells,))[0], len(cells))


class _Sums:
    """α or β, a block at a time. `edge` holds the logs of what the next block begins with."""

    def __init__(self, edge: Array, log_a: Array, blocks: Blocks, kind: Sums) -> None:
        T, N = len(blocks.values), len(edge)
        self.edge, self.blocks, self.kind, self.backward = edge, blocks, kind, kind == "log_beta"
        self.a = mapped(np.exp, transitions(log_a, -np.inf, turned=self.backward))
        self.plain = (_backward if self.backward else _forward).sized(T, N, self.a)
        self.table, self.scales, self.went_wide = np.empty((T, N)), np.empty(T + 1), False

    @cached_property
    def wide_a(self) -> tuple[Transitions, Transitions]:
        return wide.transitions(self.a)

    def advance(self, block: Block, turn: Turn) -> None:
        family, table, scales = self.blocks.family, self.table[block.steps], self.scales[block.steps]
        levels, y = family.tabulate(self.blocks.values[block.steps])
        # While it waits for its turn, the block is made ready to go the way that the last one went.
        factors, parts = (None, self._split(levels)) if self.went_wide else (family.factors(levels), None)
        with turn:
            first = self.edge.tolist()
            is_plain = not any(-math.inf < x < LOG_TINY for x in first)
            if is_plain:
                b, peaks = factors or family.factors(levels)
                given = (peaks, y) if self.backward else (y, self.kind == "filtered")
                is_plain = self.plain(edge := np.exp(self.edge)[None], self.a, b, *given, table, scales)
            if is_plain:
                self.edge = np.log(edge[0])
            else:
                b, peaks = parts or self._split(levels)
                self.edge, powers = wide.fill(self.edge, self.wide_a, b, y, self.backward, table, scales)
            self.went_wide = not is_plain
        if not is_plain:
            wide.join(table, powers, scales, self.backward, in_logs=self.kind != "filtered")
            scales += peaks.take(y)
        elif self.kind != "filtered":
            _take_logs.sized(together(table.size / 2), 1)(table.reshape(-1, 1))
            if -math.inf in first:  # No later column of a plain block holds a 0.
                table[-1 if self.backward else 0, np.isneginf(first)] = -math.inf
        if self.kind == "log_filtered":
            if is_plain:  # A factor may have underflowed, so its own log is used.
                table += (family.log_table(levels) - np.maximum(peaks, LOWEST)[:, None]).take(y, axis=0)
                scales[:] = np.log(scales) + peaks.take(y)
            np.minimum(table, 0, out=table)

    def _split(self, levels: Array) -> tuple[Array, Array]:
        log_b, peaks = levelled(self.blocks.family.log_table(levels))
        return wide.split(log_b), peaks


def long_sums(log_edge: Array, log_a: Array, blocks: Blocks, kind: Sums) -> tuple[Array, Array]:
    """The `logs` and `scales` of a `Trellis`. For "filtered", the probabilities themselves and no scales."""
    sums = _Sums(log_edge, log_a, blocks, kind)
    blocks.each(sums.advance, sums.backward)
    sums.scales[-1] = 0
    return sums.table, sums.scales[1:] if sums.backward else sums.scales[:-1]


@loop(writes="edge table scales")
def _maxima(
    edge: Array, log_a: Transitions, log_b: Array, peaks: Array, y: Array, table: Array, scales: Array
) -> None:
    edge, log_a, log_b, table = as_rows((edge, log_a, log_b, table))
    prior = edge[0]
    for t in range(len(y)):
        column = prior + log_b[y[t]]
        scales[t] = largest(column) + peaks[y[t]]
        table[t] = column = column - at_least(largest(column), LOWEST)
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
    _unscale.sized(len(logs), logs.shape[1])(logs, scales, direction, table)
    return table
