"""Log-likelihoods as plain factors that cannot overflow."""

import math

import numpy as np

from hmmviz.model.arrays import Array
from hmmviz.model.loops.kernel import loop
from hmmviz.model.loops.rows import all_at_once, as_rows, largest, power_of_two, spread

ROUNDER = 1.5 * 2.0**52  # Adding this, then taking it away, rounds a float to a whole number.
LOG2_HIGH, LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # log 2, split so that k × HIGH is exact.
C = tuple(1 / math.factorial(n) for n in range(14))


@loop(writes="table cells log_scales")
def exponentiate(table: Array, cells: Array, log_scales: Array) -> None:
    """Replace each row of logs by exp(row - its largest entry), and keep that entry in `log_scales`.

    `cells` is the same table, flat. The C library's exp takes one number at a time, and would cost more than
    the forward pass. This is e^x = 2^k · e^r, with Taylor's series for the small remainder r.
    It is good to two units in the last place, and gives 0 from x = -709 down.
    """
    (rows,) = as_rows((table,))
    for t in all_at_once(len(table)):
        log_scales[t] = largest(rows[t])
        rows[t] = rows[t] - spread(log_scales[t])
    for n in all_at_once(len(cells)):
        x = np.fmax(cells[n], -709.0)
        k = (x * (1 / math.log(2)) + ROUNDER) - ROUNDER
        r = (x - k * LOG2_HIGH) - k * LOG2_LOW
        r2 = r * r
        r4 = r2 * r2
        low = (C[2] + C[3] * r) + (C[4] + C[5] * r) * r2
        middle = (C[6] + C[7] * r) + (C[8] + C[9] * r) * r2
        high = (C[10] + C[11] * r) + (C[12] + C[13] * r) * r2
        series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))
        cells[n] = series * power_of_two(k)


def scaled(log_table: Array) -> tuple[Array, Array]:
    """Turn a table of logs, in place, into factors of at most 1. Also return the log of each row's scale."""
    log_table, log_scales = np.ascontiguousarray(log_table), np.empty(len(log_table))
    exponentiate.at_once(*log_table.shape)(log_table, log_table.reshape(-1), log_scales)
    return log_table, log_scales
