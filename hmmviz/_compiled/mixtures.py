"""Adding up the components of a mixture, and dividing each observation between them."""

from collections.abc import Iterable

import numpy as np

from hmmviz._compiled.kernel import loop
from hmmviz._compiled.rows import STRIP, all_at_once, as_rows, where
from hmmviz._compiled.series import at_least, exp, log
from hmmviz.arrays import LOWEST, Array


@loop(writes="terms")
def _weigh(log_densities: Array, log_weights: Array, terms: Array) -> None:
    """Add one row to every row of a table, at which numpy is slow if the rows are short."""
    T = len(log_densities)
    log_densities, log_weights, terms = as_rows((log_densities, log_weights, terms))
    for t in all_at_once(T):
        terms[t] = log_densities[t] + log_weights[0]


@loop(writes="terms log_sums")
def _mix(terms: Array, log_sums: Array, share: bool) -> None:
    """Set `log_sums` to log Σ_m e^terms[m], or else replace each term by its `share` of that sum."""
    (sums,) = as_rows((log_sums,))
    for t in all_at_once(len(log_sums)):
        peak = at_least(as_rows((terms[0],))[0][t], LOWEST)
        for m in range(1, len(terms)):
            term = as_rows((terms[m],))[0][t]
            peak = where(term > peak, term, peak)
        total = peak * 0.0
        for m in range(len(terms)):
            (layer,) = as_rows((terms[m],))
            layer[t] = exp(layer[t] - peak)
            total = total + layer[t]
        total = at_least(total, 1.0)  # It is less only if every term is -inf.
        if share:
            for m in range(len(terms)):
                (layer,) = as_rows((terms[m],))
                layer[t] = layer[t] / total
        else:
            sums[t] = peak + log(total)


def mixed(layers: Iterable[Array], log_weights: Array, steps: int, share: bool = False) -> Array:
    """log Σ_m w_m e^layer_m (T×N), or each term's `share` of the sum (M×T×N). The weights are M×N."""
    M, N = log_weights.shape
    strips = np.empty((M, -(-steps * N // STRIP), STRIP))
    strips[:, -1:], sums = 0, np.empty(strips.shape[1:])
    terms, weigh = strips.reshape(M, -1)[:, : steps * N].reshape(M, steps, N), _weigh.at_once(steps, N)
    for m, layer in enumerate(layers):
        weigh(layer, log_weights[m : m + 1], terms[m])
    _mix.at_once(M * len(sums), STRIP)(strips, sums, share)
    return terms if share else sums.ravel()[: steps * N].reshape(steps, N)
