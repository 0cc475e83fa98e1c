"""Forward and backward with no limit on how far one state may fall behind another.

Each number is held as m · 2^k, with m near 1 and k a whole number of any size, or -inf for 0. That reaches as
far as logs do, but a sum needs no exp and no log.
"""

import math

import numpy as np

from hmmviz._compiled.arrows import Transitions, mapped
from hmmviz._compiled.kernel import loop
from hmmviz._compiled.rows import all_at_once, as_rows, largest, max_plus, spread, total, wide_dot
from hmmviz._compiled.series import at_least, exponent, leftover, log, two_to, twos
from hmmviz.arrays import LOWEST, Array

LIFT = 60  # A is multiplied by 2^LIFT, so that even its least possible entry has a reciprocal.
LOG2 = math.log(2)
LEAST_MASS = 0.25  # A column of α sums to less only if every path is dead.


def transitions(a: Transitions) -> tuple[Transitions, Transitions]:
    """A, lifted, and the k of each entry."""
    lifted = mapped(lambda weights: weights * 2.0**LIFT, a)
    return lifted, mapped(lambda weights: np.where(weights > 0, exponent(weights), -np.inf), lifted)


@loop(writes="mantissas powers")
def _split(logs: Array, mantissas: Array, powers: Array) -> None:
    T = len(logs)
    logs, mantissas, powers = as_rows((logs, mantissas, powers))
    for t in all_at_once(T):
        mantissas[t], powers[t] = leftover(logs[t]), twos(logs[t])


def split(logs: Array) -> Array:
    """The m and the k of each entry of a table of logs, as two tables."""
    parts = np.empty((2, *logs.shape))
    _split.at_once(*logs.shape)(logs, *parts)
    return parts


@loop(writes="edge mantissas powers tops")
def _recur(
    edge: Array,
    a: Transitions,
    a_powers: Transitions,
    b: Array,
    b_powers: Array,
    y: Array,
    backward: bool,
    mantissas: Array,
    powers: Array,
    tops: Array,
) -> None:
    """Fill in α or β, and the k that is taken out at each step. `edge` becomes that of the next block."""
    T = len(y)
    edge, a, a_powers, b, b_powers = as_rows((edge, a, a_powers, b, b_powers))
    mantissas, powers = as_rows((mantissas, powers))
    prior, prior_powers = edge[0], edge[1]
    for step in range(T):
        t = T - 1 - step if backward else step
        column, raised = prior * b[y[t]], prior_powers + b_powers[y[t]]
        tops[t] = largest(raised)
        top = at_least(tops[t], LOWEST)
        mantissas[t], powers[t] = (prior, prior_powers) if backward else (column, raised - top)
        highest = max_plus(raised, a_powers)
        added = at_least(wide_dot(column, raised, a, at_least(highest, LOWEST)), 1e-300)
        excess = exponent(added)
        prior, prior_powers = added * two_to(0.0 - excess), (highest - top) + (excess - float(LIFT))
    edge[0], edge[1] = prior, prior_powers


@loop(writes="table masses")
def _join(table: Array, powers: Array, backward: bool, in_logs: bool, masses: Array) -> None:
    """Replace each m by its whole number, or the log of that. Each column of α is divided by its mass."""
    table, powers = as_rows((table, powers))
    for t in all_at_once(len(masses)):
        shown, factor = table[t], two_to(powers[t])
        if not backward:
            masses[t] = total(shown * factor)
            shown = shown / at_least(spread(masses[t]), LEAST_MASS)
        table[t] = log(shown) + powers[t] * LOG2 if in_logs else shown * factor


def fill(
    log_edge: Array,
    a: tuple[Transitions, Transitions],
    b: Array,
    y: Array,
    backward: bool,
    table: Array,
    scales: Array,
) -> tuple[Array, Array]:
    """Fill a block with each m, from `transitions` and `split` emissions. Return the next edge and each k."""
    edge, powers = split(log_edge[None])[:, 0], np.empty(table.shape)
    _recur.sized(3 * len(y), len(log_edge), a[0])(edge, *a, *b, y, backward, table, powers, scales)
    # The other core waits for this, and on one row `np.exp2` is quicker than `two_to`.
    mass = 1.0 if backward else max(np.add.reduce(table[-1] * np.exp2(powers[-1])), LEAST_MASS)
    return np.log(edge[0] / mass) + edge[1] * LOG2, powers


def join(table: Array, powers: Array, scales: Array, backward: bool, in_logs: bool) -> None:
    """After `fill`, leave plain numbers or logs in `table`, and the logs of the divisors in `scales`."""
    masses = np.ones(len(table))
    _join.at_once(*table.shape)(table, powers, backward, in_logs, masses)
    if in_logs:
        scales[:] = scales * LOG2 + np.diff(np.log(np.maximum(masses, LEAST_MASS)), prepend=0)
