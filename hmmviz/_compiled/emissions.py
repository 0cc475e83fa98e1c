"""The loops over observations: densities, their sums, and their logs as factors that cannot overflow."""

import math
from collections.abc import Callable

import numpy as np

from hmmviz import arrays
from hmmviz._compiled.arrows import FEWEST
from hmmviz._compiled.kernel import Loop, loop, together
from hmmviz._compiled.rows import all_at_once, as_rows, begins_with_nan, exp_rows, largest, spread, where
from hmmviz._compiled.scaled import NO_SCALES
from hmmviz._compiled.series import at_least
from hmmviz.arrays import BLOCK, LOWEST, Array

FEW_LOGS = 64  # Up to here, logs taken one by one cost a few microseconds at most.


@loop(writes="table log_scales")
def level(table: Array, log_scales: Array, as_factors: bool) -> None:
    """Move each row's largest entry into `log_scales`. For factors, replace each x that is left by e^x."""
    (rows,) = as_rows((table,))
    for t in all_at_once(len(table)):
        log_scales[t] = largest(rows[t])
        rows[t] = rows[t] - at_least(spread(log_scales[t]), LOWEST)
    if as_factors:
        exp_rows(rows, len(table))


def levelled(log_table: Array) -> tuple[Array, Array]:
    """A table of logs, which is used up, with each row's largest entry taken out; and those entries."""
    table, peaks = np.ascontiguousarray(log_table), np.empty(len(log_table))
    level.at_once(*table.shape)(table, peaks, False)
    return table, peaks


def _with_exp(each: Loop, table: Array) -> Callable[..., None]:
    """`Loop.at_once`, for a loop that takes exponentials. numpy is slow at those even on long rows."""
    return each.sized(together(max(len(table), table.size / 8)), table.shape[1])


def as_factors(log_table: Array) -> tuple[Array, Array]:
    """Factors of at most 1 from a table of logs, which is used up, and the log of each row's scale."""
    table, log_scales = np.ascontiguousarray(log_table), np.empty(len(log_table))
    _with_exp(level, table)(table, log_scales, True)
    return table, log_scales


def shares(log_table: Array) -> Array:
    """Each row of a table of log weights, which is used up, as probabilities that sum to 1."""
    table = as_factors(log_table)[0]
    table /= np.einsum("ti->t", table)[:, None]
    return table


def shares_in_parts(log_table: Array, N: int) -> Array:
    """`shares`, N columns at a time. EM loses arrows as it goes, and each count would need a new loop."""
    if N < FEWEST:
        return shares(log_table)
    T, width = log_table.shape
    parts = np.pad(log_table, [(0, 0), (0, -width % N)], constant_values=-np.inf) if width % N else log_table
    K, (factors, peaks) = parts.shape[1] // N, as_factors(parts.reshape(-1, N))
    factors, peaks = factors.reshape(T, K, N), peaks.reshape(T, K).T.copy()
    weights = np.exp(peaks - peaks.max(axis=0))
    factors *= (weights / np.einsum("kt,tk->t", weights, np.einsum("tkn->tk", factors))).T[:, :, None]
    return factors.reshape(T, K * N)[:, :width]


def c_log(parameters: Array) -> Array:
    """The logs. Up to FEW_LOGS of them have the C library's last bits, which machine code has too."""
    if parameters.size > FEW_LOGS:
        return arrays.log(parameters)
    logs = [math.log(x) if x else -math.inf for x in parameters.ravel().tolist()]
    return np.array(logs).reshape(parameters.shape)


@loop(writes="table")
def _log_densities(y: Array, means: Array, sharpness: Array, log_peaks: Array, table: Array) -> None:
    """log b_i(y_t) = Σ_d [log peak_di - (y_td - μ_di)² / 2σ²_di], over the dimensions that are not NaN."""
    means, sharpness, log_peaks, table = as_rows((means, sharpness, log_peaks, table))
    whole = log_peaks[0]
    for d in range(1, y.shape[1]):
        whole = whole + log_peaks[d]
    for t in all_at_once(len(y)):
        z = (spread(y[t, 0]) - means[0]) * sharpness[0]
        squares = z * z
        for d in range(1, y.shape[1]):
            z = (spread(y[t, d]) - means[d]) * sharpness[d]
            squares = squares + z * z
        table[t] = whole - squares
        if begins_with_nan(squares):  # The same sums are made again, without the gaps.
            squares = peak = log_peaks[0] * 0.0
            for d in range(y.shape[1]):
                x = spread(y[t, d])
                z = (x - means[d]) * sharpness[d]
                squares, peak = squares + where(x == x, z * z, 0.0), peak + where(x == x, log_peaks[d], 0.0)
            table[t] = peak - squares


@loop(writes="table log_scales")
def _one_dimension(
    y: Array, means: Array, sharpness: Array, log_peaks: Array, table: Array, log_scales: Array
) -> None:
    """`_log_densities` with nothing to add up. Given `log_scales`, it goes on to factors as `level` does."""
    means, sharpness, log_peaks, table = as_rows((means, sharpness, log_peaks, table))
    mean, sharp, log_peak = means[0], sharpness[0], log_peaks[0]
    for t in all_at_once(len(y)):
        x = spread(y[t, 0])
        z = (x - mean) * sharp
        row = where(x == x, log_peak - z * z, 0.0)
        if len(log_scales):
            log_scales[t] = largest(row)
            row = row - at_least(spread(log_scales[t]), LOWEST)
        table[t] = row
    if len(log_scales):
        exp_rows(table, len(y))


@loop(writes="table")
def _correlated(y: Array, means: Array, whitening: Array, log_peaks: Array, table: Array) -> None:
    """log b_i(y_t) = log peak_i - |W_i (y_t - μ_i)|², where W is lower triangular."""
    D = y.shape[1]
    means, whitening, log_peaks, table = as_rows((means, whitening, log_peaks, table))
    for t in all_at_once(len(y)):
        density = log_peaks[0]
        for d in range(D):
            z = (spread(y[t, 0]) - means[0]) * whitening[d * D]
            for e in range(1, d + 1):
                z = z + (spread(y[t, e]) - means[e]) * whitening[d * D + e]
            density = density - z * z
        table[t] = density


def correlated_log_densities(y: Array, means: Array, whitening: Array, log_peaks: Array) -> Array:
    """log b_i(y_t) (T×N) of y (T×D). The parameters have D, D² and 1 rows, and W is Σ^(-1/2) / √2."""
    y, table = np.ascontiguousarray(y, dtype=float), np.empty((len(y), means.shape[1]))
    _correlated.at_once(*table.shape, y.shape[1] ** 2)(y, means, whitening, log_peaks, table)
    return table


@loop(writes="sums")
def _moments(y: Array, gammas: Array, centres: Array, sums: Array) -> None:
    """Add Σ_t γ, Σ_t γ (y - centre) and Σ_t γ (y - centre)² to rows 3d, 3d + 1 and 3d + 2 of `sums`."""
    gammas, centres, sums = as_rows((gammas, centres, sums))
    for d in range(y.shape[1]):
        zeroth, first, second = sums[3 * d], sums[3 * d + 1], sums[3 * d + 2]
        for t in range(len(y)):
            if y[t, d] == y[t, d]:
                deviation = y[t, d] - centres[d]
                weighted = gammas[t] * deviation
                zeroth, first, second = zeroth + gammas[t], first + weighted, second + weighted * deviation
        sums[3 * d], sums[3 * d + 1], sums[3 * d + 2] = zeroth, first, second


def gaussian_log_densities(y: Array, means: Array, sharpness: Array, log_peaks: Array) -> Array:
    """log b_i(y_t) (T×N) of y (T×D). The parameters are D×N, and the sharpness is 1 / √(2σ²)."""
    y, table = np.ascontiguousarray(y, dtype=float), np.empty((len(y), means.shape[1]))
    if y.shape[1] > 1:
        _log_densities.at_once(*table.shape, y.shape[1])(y, means, sharpness, log_peaks, table)
    else:
        _one_dimension.at_once(*table.shape)(y, means, sharpness, log_peaks, table, NO_SCALES)
    return table


def gaussian_factors(y: Array, means: Array, sharpness: Array, log_peaks: Array) -> tuple[Array, Array]:
    """`as_factors` of `gaussian_log_densities`."""
    if y.shape[1] > 1:
        return as_factors(gaussian_log_densities(y, means, sharpness, log_peaks))
    table, log_scales = np.empty((len(y), means.shape[1])), np.empty(len(y))
    score = _with_exp(_one_dimension, table)
    score(np.ascontiguousarray(y, dtype=float), means, sharpness, log_peaks, table, log_scales)
    return table, log_scales


def gaussian_moments(y: Array, gammas: Array, centres: Array) -> tuple[Array, Array, Array]:
    """Σ_t γ, Σ_t γ (y - centre) and Σ_t γ (y - centre)², each D×N as `centres` is."""
    D, N = centres.shape
    add_up, block, sums = _moments.sized(y.size, N), max(1, BLOCK // (N + D)), np.zeros((3 * D, N))
    for t in range(0, len(y), block):
        add_up(y[t : t + block], gammas[t : t + block], centres, sums)
    return sums[0::3], sums[1::3], sums[2::3]


@loop(writes="table")
def _log_masses(y: Array, log_y: Array, per_state: Array, table: Array) -> None:
    """log b_i(y) = log peak(y) + y log(λ_i / y) - (λ_i - y), for counts too large for the plain formula.

    The peak is P(y) at the rate y, from Stirling's series. `per_state` holds λ and log λ.
    Where λ is near y, the last two terms nearly cancel. There
    log(λ / y) = 2 (u + u³/3 + u⁵/5 + ...) with u = (λ - y) / (λ + y), and they cancel on paper instead.
    """
    per_state, table = as_rows((per_state, table))
    for t in all_at_once(len(y)):
        count = spread(y[t])
        excess = per_state[0] - count
        u = excess / (per_state[0] + count)
        v = u * u
        tail = 1 / 11 + v * (1 / 13 + v * (1 / 15 + v * (1 / 17)))
        series = 1 / 3 + v * (1 / 5 + v * (1 / 7 + v * (1 / 9 + v * tail)))
        near = u * (2.0 * count * v * series - excess)
        far = count * (per_state[1] - spread(log_y[t])) - excess
        w = 1 / y[t]
        log_peak = -0.5 * (log_y[t] + math.log(2 * math.pi)) - w * (1 / 12 - w * w * (1 / 360))
        table[t] = where(v > 0.01, far, near) + spread(log_peak)


def poisson_log_masses(y: Array, rates: Array) -> Array:
    """log b_i(y_t) (T×N), for counts of some hundreds or more."""
    table = np.empty((len(y), len(rates)))
    _log_masses.at_once(*table.shape)(y, np.log(y), np.array([rates, c_log(rates)]), table)
    return table
