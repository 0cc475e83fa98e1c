"""Log-likelihoods as plain factors that cannot overflow."""

import math

import numpy as np

from hmmviz.model.arrays import LOWEST, Array, exp
from hmmviz.model.loops.kernel import loop
from hmmviz.model.loops.rows import all_at_once, as_rows, at_least, largest, power_of_two, spread

ROUNDER = 1.5 * 2.0**52  # Adding this, then taking it away, rounds a float to a whole number.
LOG2_HIGH, LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # log 2, split so that k × HIGH is exact.
C = tuple(1 / math.factorial(n) for n in range(14))
FEW_CELLS = 1_000  # Up to here, calls cost more than cells, and numpy's own exp is quicker.
STRIP = 16  # Cells to exponentiate side by side, so that the processor need not wait for each one's result.


@loop(writes="table log_scales")
def level(table: Array, log_scales: Array) -> None:
    """Move each row's largest entry into `log_scales`."""
    (rows,) = as_rows((table,))
    for t in all_at_once(len(table)):
        log_scales[t] = largest(rows[t])
        rows[t] = rows[t] - at_least(spread(log_scales[t]), LOWEST)


@loop(writes="table")
def exponentiate(table: Array) -> None:
    """Replace each x ≤ 0 by e^x, to two units in the last place, and by 0 from x = -709 down.

    The C library's exp takes one number at a time, and would cost more than the forward pass.
    This is e^x = 2^k · e^r, with Taylor's series for the small remainder r.
    """
    (rows,) = as_rows((table,))
    for t in all_at_once(len(table)):
        x = at_least(rows[t], -709.0)
        k = (x * (1 / math.log(2)) + ROUNDER) - ROUNDER
        r = (x - k * LOG2_HIGH) - k * LOG2_LOW
        r2 = r * r
        r4 = r2 * r2
        low = (C[2] + C[3] * r) + (C[4] + C[5] * r) * r2
        middle = (C[6] + C[7] * r) + (C[8] + C[9] * r) * r2
        high = (C[10] + C[11] * r) + (C[12] + C[13] * r) * r2
        series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))
        rows[t] = series * power_of_two(k)


def scaled(log_table: Array) -> tuple[Array, Array]:
    """Factors of at most 1 from a table of logs, which is used up, and the log of each row's scale."""
    table, log_scales = np.ascontiguousarray(log_table), np.empty(len(log_table))
    if table.size <= FEW_CELLS:
        level.source(table, log_scales)
        return exp(table), log_scales
    level.at_once(*table.shape)(table, log_scales)
    whole = len(table) // STRIP * STRIP  # Whole rows, so that states which emit alike get the same bits.
    strips = table[:whole].reshape(-1, STRIP)
    exponentiate.at_once(*strips.shape)(strips)
    if whole < len(table):
        table[whole:] = exp(table[whole:])
    return table, log_scales
