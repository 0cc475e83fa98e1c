"""Many iterations of Baum-Welch in one call, for symbols, counts, Gaussians and their mixtures.

Between two compiled passes, Python takes longer than both, and holds the GIL. So here an iteration is a list
of compiled loops. Most are those that `BaumWelch` calls. The rest are a second copy of the plainest M-step,
with the same sums in the same order and so the same bits. A climb stops short of any iteration that is not
plain, which `BaumWelch` then makes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hmmviz._compiled import correlations, emissions, mixtures
from hmmviz._compiled.arrows import aligned
from hmmviz._compiled.kernel import Call, as_program, call, loop
from hmmviz._compiled.scaled import NO_ROWS, Carried, scaled_backward, scaled_forward
from hmmviz.arrays import EMPTY, Array

FEW_VISITS = 1e-6  # A state that is expected less often may need a note that it has emptied.


class Work(NamedTuple):
    """What the passes and a family's loops share."""

    parameters: Array
    """The family's parameters, end to end."""
    b: Array
    log_factors: Array
    weights: Array
    """γ, summed for each level."""
    occupancy: Array
    alarms: Array
    """Two numbers for each state or component. A loop sets one to NaN if the iteration is not plain."""
    floored: Array
    """1 for each state that the run has already noted at the variance floor."""


Steps = tuple[tuple[Call, ...], tuple[Call, ...]]
"""A family's loops: those that make `b` of its parameters, and those that make parameters of `weights`."""


@loop(writes="b")
def _score_symbols(probabilities: Array, b: Array) -> None:
    for i in range(len(probabilities)):
        for k in range(len(b) - 1):
            b[k, i] = probabilities[i, k]


@loop(writes="probabilities")
def _next_rows(counts: Array, down: int, across: int, probabilities: Array) -> None:
    """Each count over its row's total. Entry (i, k) is at i · `down` + k · `across`."""
    N, K = probabilities.shape
    for i in range(N):
        total = 0.0
        for k in range(K):
            total += counts[i * down + k * across]
        for k in range(K):
            probabilities[i, k] = counts[i * down + k * across] / total


def symbol_steps(work: Work) -> Steps:
    table = work.parameters.reshape(len(work.occupancy), -1)
    update = _next_rows.bound(1, work.weights.ravel(), 1, len(table), table)
    return (_score_symbols.bound(1, table, work.b),), (update,)


@loop(writes="per_state b")
def _score_counts(y: Array, log_factorials: Array, rates: Array, per_state: Array, b: Array) -> None:
    """Set λ and log λ, and the log masses of the counts that have a log factorial."""
    for i in range(len(rates)):
        per_state[0, i], per_state[1, i] = rates[i], math.log(rates[i])
    for r in range(len(y)):
        if y[r] < len(log_factorials):
            for i in range(len(rates)):
                b[r, i] = (y[r] * per_state[1, i] if y[r] else 0.0) - rates[i] - log_factorials[int(y[r])]


@loop(writes="rates")
def _next_counts(y: Array, weights: Array, occupancy: Array, rates: Array) -> None:
    for i in range(len(rates)):
        total = 0.0
        for r in range(len(y)):
            total += y[r] * weights[r, i]
        rates[i] = total / occupancy[i]


def count_steps(levels: Array, log_factorials: Array, work: Work) -> Steps:
    N, y, rates = len(work.occupancy), levels.astype(float), work.parameters
    per_state, positive = np.empty((2, N)), np.maximum(y, 1.0)
    score = [_score_counts.bound(1, y, log_factorials, rates, per_state, work.b)]
    if y.max() >= len(log_factorials):  # This writes every row, so the small counts are scored again.
        score += [emissions._log_masses.bound(N, positive, np.log(positive), per_state, work.b), *score]
    return (*score, _as_factors(work)), (_next_counts.bound(1, y, work.weights, work.occupancy, rates),)


@loop(writes="constants sums")
def _gaussian_constants(means: Array, variances: Array, constants: Array, sums: Array) -> None:
    """Set the centres, sharpness and log peaks, and clear the sums."""
    for i in range(len(means)):
        for d in range(means.shape[1]):
            constants[0, d, i], constants[1, d, i] = means[i, d], math.sqrt(0.5 / variances[i, d])
            constants[2, d, i] = -0.5 * (math.log(variances[i, d]) + math.log(2 * math.pi))
        for row in range(len(sums)):
            sums[row, i] = 0.0


@loop(writes="means spreads excess alarms")
def _next_gaussians(
    pairs: Array,
    limits: Array,
    floored: Array,
    sums: Array,
    means: Array,
    spreads: Array,
    excess: Array,
    alarms: Array,
) -> None:
    """`spreads` has D or D² columns. `excess` is each covariance matrix, less the variances `limits[0]`."""
    N, D = means.shape
    stride = D * (len(pairs) > D)
    for i in range(N):
        for p in range(len(pairs)):
            d, e = pairs[p, 0], pairs[p, 1]
            total, first, other, second = (
                sums[3 * d, i],
                sums[3 * d + 1, i],
                sums[3 * e + 1, i],
                sums[3 * p + 2, i],
            )
            shift = first / total
            products = ((second - shift * other) + (second - other / total * first)) / 2
            spread = products / total
            is_held = floored[i * len(floored) // N] > 0 and spread < spreads[i, d] <= limits[1, d]
            if not is_held:
                spreads[i, d * stride + e] = spreads[i, e * stride + d] = spread
            if d == e:
                means[i, d], spread = means[i, d] + shift, spread - limits[0, d]
                is_plain = total > EMPTY and shift * first <= 100 * products
                if not (is_plain and (is_held or 0 < spread < math.inf)):
                    alarms[0, i] = math.nan
            excess[i, d, e] = spread


def gaussian_steps(y: Array, limits: Array, work: Work) -> Steps:
    """For y (T×D), while each variance is above `limits[0]`, or is held at a floor under `limits[1]`."""
    return _gaussian_steps(y, limits, work)[0]


def mixture_steps(y: Array, limits: Array, M: int, work: Work) -> Steps:
    """The same with no NaN in y. The components are fitted as if they were states, each to its share of γ."""
    N = len(work.occupancy)
    w, factors = work.parameters[: N * M].reshape(N, M), np.empty((len(y), N * M))
    own = work._replace(parameters=work.parameters[N * M :], b=factors, weights=factors, occupancy=w.ravel())
    (score, update), counts = _gaussian_steps(y, limits, own)
    add = mixtures.add_components.bound(1, factors.reshape(-1, N, M), w, work.b)
    divide = mixtures.divide.bound(1, work.weights, work.b, w, factors.reshape(-1, N, M))
    return (*score, add), (divide, *update, _next_rows.bound(1, counts, M, 1, w))


def _gaussian_steps(y: Array, limits: Array, work: Work) -> tuple[Steps, Array]:
    """The steps, and where they leave each state's Σ γ."""
    D, N = y.shape[1], len(work.occupancy)
    means, spreads = (part.reshape(N, -1) for part in (work.parameters[: N * D], work.parameters[N * D :]))
    pairs = correlations.pairs_of(D)[: spreads.shape[1]]
    sums, constants, excess = np.empty((3 * len(pairs), N)), np.empty((3, D, N)), np.empty((N, D, D))
    begin = _gaussian_constants.bound(1, means, spreads, constants, sums)
    update = _next_gaussians.bound(
        1, pairs, limits, work.floored, sums, means, spreads, excess, work.alarms[:1]
    )
    if len(pairs) == D:
        score = (
            (emissions._log_densities.bound(N, y, *constants, work.b), _as_factors(work))
            if D > 1
            else (emissions._one_dimension.bound(N, y, *constants, work.b, work.log_factors),)
        )
        moments = emissions._moments.bound(N, y, work.weights, constants[0], sums)
        return ((begin, *score), (moments, update)), sums[0]
    (roots, whitening), log_peaks = np.empty((2, D * D, N)), np.empty((1, N))
    whiten = correlations.whiten.bound(1, spreads.reshape(N, D, D), roots, whitening, log_peaks)
    densities = emissions._correlated.bound(N, y, constants[0], whitening, log_peaks, work.b)
    products = correlations.add_products.bound(N, y, pairs, work.weights, constants[0], sums)
    is_definite = correlations.whiten.bound(1, excess, roots, whitening, work.alarms[1:])
    return ((begin, whiten, densities, _as_factors(work)), (products, update, is_definite)), sums[0]


def _as_factors(work: Work) -> Call:
    return emissions.level.bound(len(work.occupancy), work.b, work.log_factors, True)


@loop(writes="priors a_transposed aligned_a zeros")
def _begin(
    start: Array, a: Array, priors: Array, aligned_a: Array, a_transposed: Array, zeros: Array
) -> None:
    for i in range(len(a)):
        for s in range(len(priors)):
            priors[s, i] = start[i]
        for j in range(len(a)):
            aligned_a[i, j] = a_transposed[j, i] = a[i, j]
    for n in range(len(zeros)):
        zeros[n] = 0.0


@loop(writes="start a occupancy alarms")
def _next_chain(
    firsts: Array,
    lasts: Array,
    moves: Array,
    fewest: Array,
    start: Array,
    a: Array,
    occupancy: Array,
    alarms: Array,
) -> None:
    starts = 0.0
    for i in range(len(a)):
        first = last = exits = 0.0
        for s in range(len(firsts)):
            first, last = first + firsts[s, i], last + lasts[s, i]
        for j in range(len(a)):
            exits += moves[i, j] * a[i, j]
        for j in range(len(a)):
            a[i, j] = moves[i, j] * a[i, j] / exits
        start[i], occupancy[i], starts = first, exits + last, starts + first
        if not (exits > EMPTY and exits + last > fewest[i]):
            alarms[0, i] = math.nan
    for i in range(len(a)):
        start[i] /= starts


@loop(writes="scores models")
def _climb(
    iteration: Array,
    model: Array,
    each_score: Array,
    alarms: Array,
    n_observed: int,
    tol: float,
    before: float,
    scores: Array,
    models: Array,
) -> int:
    for k in range(len(scores)):
        for row in range(len(iteration)):
            call(iteration, row)
        score = alarm = 0.0
        for s in range(len(each_score)):
            score += each_score[s]
        for i in range(len(alarms)):
            alarm += alarms[i]
        if not math.isfinite(score + alarm):
            return k
        for n in range(len(model)):
            models[k, n] = model[n]
        scores[k] = score
        if (score - before) / n_observed <= tol:
            return k + 1
        before = score
    return len(scores)


class Climb:
    """The tables and loops for one thread's runs through the data. Step t shows level `rows[t]`.

    A model is a row of `size` numbers: π, A and the family's parameters. With no `levels`, each step is one.
    """

    def __init__(
        self, family: Callable[[Work], Steps], N: int, size: int, levels: int, rows: Array, bounds: Array
    ) -> None:
        T, S, R, self.model = len(rows), len(bounds) - 1, levels or len(rows), np.empty(size)
        start, a, parameters = (
            self.model[:N],
            self.model[N : N + N * N].reshape(N, N),
            self.model[N + N * N :],
        )
        # Whatever an iteration adds to is a part of one array, so that it is cleared all at once.
        cells, columns = (N + S + levels) * N, max(N, emissions.FEW_LOGS)
        zeros = aligned(np.empty((1, cells + 2 * columns + S)))[0]
        table, alarms = zeros[:cells].reshape(-1, N), zeros[cells:-S].reshape(2, columns)
        moves, doubts, summed = table[:N], table[N : N + S], table[N + S :]
        carried = Carried.at_start(start, (S, N))._replace(doubts=doubts, offsets=zeros[-S:])
        b, log_factors, occupancy = np.zeros((R, N)), np.zeros(R), np.empty(N)
        alphas, scales = np.empty((T, N)), np.empty(T)
        into, out_of, ending = aligned(np.empty((N, N))), aligned(np.empty((N, N))), np.ones((1, N))
        self._fewest, self._floored = np.empty((2, N))
        score, update = family(
            Work(parameters, b, log_factors, summed if levels else alphas, occupancy, alarms, self._floored)
        )
        sums = carried.priors, True, moves, NO_ROWS, NO_ROWS, summed  # γ(1) takes the place of the priors.
        self._calls = (
            _begin.bound(1, start, a, carried.priors, into, out_of, zeros),
            *score,
            scaled_forward.bound(N, into, ending, b, log_factors, rows, bounds, *carried, alphas, scales),
            scaled_backward.bound(N, out_of, ending, b, rows, bounds, carried.scores, scales, alphas, *sums),
            _next_chain.bound(
                1, carried.priors, carried.lasts, moves, self._fewest, start, a, occupancy, alarms
            ),
            *update,
        )
        self._arguments = as_program(self._calls), self.model, carried.scores, alarms.ravel(), T

    def __call__(
        self, model: list[Array], limit: int, tol: float, score: float, emptied: list[int], floored: list[int]
    ) -> tuple[Array, Array]:
        """Up to `limit` iterations: the score that each E-step found, and the model that each M-step made.

        It ends after an E-step that gains at most `tol` a step. `score` is that of the one before the first.
        It need not stop for the states that are already noted as `emptied` or `floored`.
        """
        self._fewest[:], self._floored[:] = FEW_VISITS, 0
        self._fewest.put(emptied, 2 * EMPTY)
        self._floored.put(floored, 1)
        np.concatenate(model, axis=None, out=self.model)
        scores, models = np.empty(limit), np.empty((limit, len(self.model)))
        done = _climb.sized(math.inf, 1)(*self._arguments, tol, score, scores, models)
        return scores[:done], models[:done]
