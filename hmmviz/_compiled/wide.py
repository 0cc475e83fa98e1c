"""Forward and backward with no limit on how far one state may fall behind another.

Each number is held as m · 2^k, with m near 1 and k a whole number of any size, or -inf for 0. That reaches as
far as logs do, but a sum needs no exp and no log.
"""

import math

import numpy as np

from hmmviz import arrays
from hmmviz._compiled.arrows import Transitions, mapped
from hmmviz._compiled.kernel import loop
from hmmviz._compiled.rows import as_rows, largest, max_plus, total, wide_dot
from hmmviz._compiled.series import at_least, exponent, leftover, log, two_to, twos
from hmmviz.arrays import LOWEST, Array

LIFT = 60  # A is multiplied by 2^LIFT, so that even its least possible entry has a reciprocal.
LOG2 = math.log(2)


def transitions(a: Transitions) -> tuple[Transitions, Transitions]:
    """A, lifted, and the k of each entry."""
    lifted = mapped(lambda weights: weights * 2.0**LIFT, a)
    return lifted, mapped(lambda weights: np.where(weights > 0, exponent(weights), -np.inf), lifted)


@loop(writes="edge table scales")
def _sums(
    edge: Array,
    a: Transitions,
    a_powers: Transitions,
    log_b: Array,
    peaks: Array,
    y: Array,
    backward: bool,
    in_logs: bool,
    table: Array,
    scales: Array,
) -> None:
    T = len(y)
    edge, a, a_powers, log_b, table = as_rows((edge, a, a_powers, log_b, table))
    prior, prior_powers, mass = edge[0], edge[1], 1.0
    for step in range(T):
        t = T - 1 - step if backward else step
        column, powers = prior * leftover(log_b[y[t]]), prior_powers + twos(log_b[y[t]])
        scales[t] = largest(powers) * LOG2 + peaks[y[t]]
        top = max(largest(powers), LOWEST)
        if backward:
            shown, shown_powers = prior, prior_powers
        else:  # α is stored with a sum of 1. The next step does not wait for that.
            shown_powers, before = powers - top, mass
            mass = max(total(column * two_to(shown_powers)), 0.25)  # It is less only if every path is dead.
            shown = column / mass
            if in_logs:
                scales[t] += math.log(mass / before)
        table[t] = log(shown) + shown_powers * LOG2 if in_logs else shown * two_to(shown_powers)
        highest = max_plus(powers, a_powers)
        added = at_least(wide_dot(column, powers, a, at_least(highest, LOWEST)), 1e-300)
        excess = exponent(added)
        prior, prior_powers = added * two_to(0.0 - excess), (highest - top) + (excess - float(LIFT))
    edge[0], edge[1] = prior / mass, prior_powers


def sums(
    log_edge: Array,
    a: Transitions,
    a_powers: Transitions,
    log_b: Array,
    peaks: Array,
    y: Array,
    backward: bool,
    in_logs: bool,
    table: Array,
    scales: Array,
) -> Array:
    """Fill in a block as `trellises.py` would, and return the `log_edge` of the next."""
    with np.errstate(all="ignore"):
        edge = np.array([leftover(log_edge), twos(log_edge)])
    fill = _sums.sized(6 * len(y), len(log_edge), a)
    fill(edge, a, a_powers, log_b, peaks, y, backward, in_logs, table, scales)
    return arrays.log(edge[0]) + edge[1] * LOG2
