"""Adding up the components of a mixture, and dividing each observation between them.

A table of components has a column for each of the N·M, state by state. The weights are N×M.
"""

import numpy as np

from hmmviz._compiled.kernel import loop
from hmmviz._compiled.rows import STRIP, all_at_once, as_rows, where
from hmmviz._compiled.series import at_least, exp, log
from hmmviz.arrays import LOWEST, Array


@loop(writes="b")
def add_components(factors: Array, w: Array, b: Array) -> None:
    """b_i = Σ_m w_im · factor_im"""
    N, M = w.shape
    for t in all_at_once(len(b)):
        for i in range(N):
            total = w[i, 0] * factors[t, i, 0]
            for m in range(1, M):
                total = total + w[i, m] * factors[t, i, m]
            b[t, i] = total


@loop(writes="factors")
def divide(gammas: Array, b: Array, w: Array, factors: Array) -> None:
    """Replace each factor by γ_i · w_im · factor_im / b_i, which is not finite if underflow spoils it."""
    N, M = w.shape
    for t in all_at_once(len(b)):
        for i in range(N):
            is_sound = (b[t, i] > 1e-280) | (gammas[t, i] < 1e-150)
            ratio = gammas[t, i] / ((b[t, i] + 1e-300) * is_sound)
            for m in range(M):
                factors[t, i, m] = w[i, m] * factors[t, i, m] * ratio


def mixed(factors: Array, w: Array) -> Array:
    """Each state's factor (T×N), from those of the components."""
    b = np.empty((len(factors), len(w)))
    add_components.at_once(factors.size, 1)(factors.reshape(-1, *w.shape), w, b)
    return b


def divided(gammas: Array, factors: Array, w: Array) -> Array:
    """γ (T×N), as `divide` shares it between the components. Their `factors` are used up."""
    gammas, b = np.ascontiguousarray(gammas, float), mixed(factors, w)
    divide.at_once(factors.size, 1)(gammas, b, w, factors.reshape(-1, *w.shape))
    return factors


@loop(writes="terms")
def _weigh(log_densities: Array, log_w: Array, terms: Array) -> None:
    """Add the log weights, and give each state's component m to table m."""
    N, M = log_w.shape
    for m in range(M):
        layer = terms[m, : len(log_densities)]
        for t in all_at_once(len(log_densities)):
            for i in range(N):
                layer[t, i] = log_densities[t, i, m] + log_w[i, m]


@loop(writes="log_sums")
def _add_logs(terms: Array, log_sums: Array) -> None:
    """log Σ_m e^terms[m]. The sum so far is held as total · e^peak, which takes M - 1 exponentials."""
    (sums,) = as_rows((log_sums,))
    for t in all_at_once(len(log_sums)):
        peak = at_least(as_rows((terms[0],))[0][t], LOWEST)
        total = peak * 0.0 + 1.0
        for m in range(1, len(terms)):
            term = at_least(as_rows((terms[m],))[0][t], LOWEST)
            leads = term > peak
            lesser = exp(where(leads, peak - term, term - peak))
            total, peak = where(leads, total * lesser + 1.0, total + lesser), where(leads, term, peak)
        sums[t] = peak + log(total)


def mixed_in_logs(log_densities: Array, log_w: Array) -> Array:
    """Each state's log density (T×N), from those of the components."""
    T, (N, M) = len(log_densities), log_w.shape
    terms = np.empty((M, -(-T // STRIP) * STRIP, N))
    terms[:, T:], sums = 0, np.empty(terms.shape[1:])
    _weigh.at_once(terms.size, 1)(log_densities.reshape(T, N, M), log_w, terms)
    _add_logs.at_once(terms.size // STRIP, STRIP)(terms.reshape(M, -1, STRIP), sums.reshape(-1, STRIP))
    return sums[:T]
