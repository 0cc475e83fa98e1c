"""Forward and backward in logs, where a product is a sum and nothing underflows.

These fill the trellises, and take over from `scaled.py` on any sequence that it cannot be trusted with.
"""

import math

import numpy as np

from hmmviz.model import HMM
from hmmviz.model.arrays import LOWEST, Array, log
from hmmviz.model.loops.kernel import loop
from hmmviz.model.loops.rows import as_rows, largest, log_dot, log_total
from hmmviz.model.sequences import BLOCK


@loop(writes="log_prior log_alpha log_scales")
def log_forward(log_a: Array, log_b: Array, log_prior: Array, log_alpha: Array, log_scales: Array) -> None:
    """Fill `log_alpha` with each row divided by its sum, and `log_scales` with those sums.

    `log_prior[0]` enters as log π, and leaves as the prediction for the step after the last.
    """
    log_a, log_b, log_prior, log_alpha = as_rows((log_a, log_b, log_prior, log_alpha))
    prior = log_prior[0]
    for t in range(len(log_scales)):
        # α_j(t) = prior_j · b_j(y_t), with the largest b set aside so that an outlier costs no digits
        outside = max(largest(log_b[t]), LOWEST)
        alpha = prior + (log_b[t] - outside)
        scale = log_total(alpha)
        log_alpha[t], log_scales[t] = alpha - max(scale, LOWEST), scale + outside
        # prior_j = Σ_i α_i(t) · a_ij
        prior = log_dot(log_alpha[t], log_a)
    log_prior[0] = prior


@loop(writes="log_beta log_scales")
def log_backward(log_a_transposed: Array, log_b: Array, log_beta: Array, log_scales: Array) -> None:
    """Fill `log_beta` from its last row up, with each row divided by the number kept in `log_scales`."""
    log_a_transposed, log_b, log_beta = as_rows((log_a_transposed, log_b, log_beta))
    for t in range(len(log_scales) - 2, -1, -1):
        # β_i(t) = Σ_j a_ij · b_j(y_t+1) · β_j(t+1)
        outside = max(largest(log_b[t + 1]), LOWEST)
        beta = log_dot((log_b[t + 1] - outside) + log_beta[t + 1], log_a_transposed)
        log_beta[t], log_scales[t] = beta - max(largest(beta), LOWEST), largest(beta) + outside


def filter_in_logs(log_prior: Array, log_a: Array, log_b: Array) -> tuple[Array, Array]:
    """Run `log_forward`, and return the two tables that it fills."""
    log_filtered, log_scales = np.empty(log_b.shape), np.empty(len(log_b))
    log_forward.sized(*log_b.shape)(log_a, log_b, log_prior[None], log_filtered, log_scales)
    return log_filtered, log_scales


def likelihood_in_logs(model: HMM, values: Array) -> tuple[float, int | None]:
    """log P(y) of one encoded sequence, a block at a time, and the step at which it became impossible."""
    log_prior, log_a = log(model.start), model.log_transition
    total, block = 0.0, max(1, BLOCK // model.n_states)
    for first in range(0, len(values), block):
        levels, rows = model.emission.tabulate(values[first : first + block])
        log_filtered, log_scales = filter_in_logs(
            log_prior, log_a, model.emission.log_table(levels).take(rows, 0)
        )
        total += float(log_scales.sum())
        if total == -math.inf:
            return total, first + int(np.argmin(log_scales))
    if model.stop is not None:
        total += float(np.logaddexp.reduce(log_filtered[-1] + log(model.stop)))
    return total, None if total > -math.inf else len(values) - 1
