"""The sums and the matrix algebra of a few correlated dimensions, in an order that machine code can repeat.

With more dimensions, states or steps, BLAS and LAPACK are quicker, and the callers use those.
"""

import math
from functools import cache

import numpy as np

from hmmviz._compiled.kernel import loop
from hmmviz._compiled.rows import all_at_once, as_rows, over_steps, spread
from hmmviz.arrays import Array, read_only

FEW_DIMENSIONS = 6


def has_few_products(y: Array, n_states: int) -> bool:
    """Whether `product_sums` suits y (T×D). It goes through the data often, so they must fit in the cache."""
    T, D = y.shape
    return D <= FEW_DIMENSIONS and n_states <= 24 and T * (D + n_states) <= 1 << 18


@cache
def pairs_of(D: int) -> Array:
    """A row (d, e) for each d ≥ e. Those with d = e come first."""
    return read_only(np.array([(e + apart, e) for apart in range(D) for e in range(D - apart)]))


@loop(writes="sums")
def add_products(y: Array, pairs: Array, gammas: Array, centres: Array, sums: Array) -> None:
    """With z = y - centre, add Σ_t γ, Σ_t γ z_d and Σ_t γ z_d z_e to three rows of zeros for each pair."""
    gammas, centres, sums = as_rows((gammas, centres, sums))
    for p in range(len(pairs)):
        d, e = pairs[p, 0], pairs[p, 1]
        zeroth, first, second = sums[3 * p], sums[3 * p + 1], sums[3 * p + 2]
        own, other = centres[d], centres[e]
        for t in all_at_once(len(y)):
            weighted = gammas[t] * (spread(y[t, d]) - own)
            zeroth, first = zeroth + over_steps(gammas[t]), first + over_steps(weighted)
            second = second + over_steps(weighted * (spread(y[t, e]) - other))
        sums[3 * p], sums[3 * p + 1], sums[3 * p + 2] = zeroth, first, second


def product_sums(y: Array, gammas: Array, centres: Array) -> Array:
    """Σ_t γ_i(t) z zᵀ for each state i, where z is y (T×D) less `centres[i]`, with a 1 before it."""
    N, D = centres.shape
    y, gammas, pairs = np.ascontiguousarray(y, float), np.ascontiguousarray(gammas, float), pairs_of(D)
    sums = np.zeros((3 * len(pairs), N))
    add_products.at_once(len(y) * len(pairs), N)(y, pairs, gammas, centres.T.copy(), sums)
    return sums.T[:, _places(D)]


@cache
def _places(D: int) -> Array:
    """The row of the sums that holds each entry of z zᵀ."""
    places, (d, e) = np.zeros((D + 1, D + 1), int), pairs_of(D).T + 1
    places[0, 1:] = places[1:, 0] = 3 * np.arange(D) + 1
    places[d, e] = places[e, d] = 3 * np.arange(len(d)) + 2
    return places


@loop(writes="roots whitening log_peaks")
def whiten(covariances: Array, roots: Array, whitening: Array, log_peaks: Array) -> None:
    """Cholesky's Σ = L Lᵀ, W = L⁻¹ / √2 and each log peak, which is NaN if Σ is not positive definite."""
    N, D, _ = covariances.shape
    for i in all_at_once(N):
        for d in range(D):
            for e in range(d + 1):
                rest = covariances[i, d, e]
                for f in range(e):
                    rest = rest - roots[d * D + f, i] * roots[e * D + f, i]
                roots[d * D + e, i] = np.sqrt(rest) if e == d else rest / roots[e * D + e, i]
            for e in range(d + 1):
                rest = math.sqrt(0.5) * (e == d)
                for f in range(e, d):
                    rest = rest - roots[d * D + f, i] * whitening[f * D + e, i]
                whitening[d * D + e, i] = rest / roots[d * D + d, i]
    for i in range(N):
        log_peak = -D / 2 * math.log(math.pi)
        for d in range(D):
            log_peak += math.log(whitening[d * D + d, i])
        log_peaks[0, i] = log_peak


def whitening_of(covariances: Array) -> tuple[Array, Array]:
    """W (D²×N) and the log peaks (1×N) that `correlated_log_densities` reads."""
    N, D, _ = covariances.shape
    if D <= FEW_DIMENSIONS:
        whitening, log_peaks = np.zeros((D * D, N)), np.empty((1, N))
        whiten.sized(D * D, 1)(np.ascontiguousarray(covariances), np.empty((D * D, N)), whitening, log_peaks)
        if math.isfinite(log_peaks.sum()):
            return whitening, log_peaks
    roots = np.linalg.cholesky(covariances)
    log_peaks = -np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) - D / 2 * math.log(2 * math.pi)
    return np.linalg.inv(roots).reshape(N, D * D).T.copy() / math.sqrt(2), log_peaks[None]
