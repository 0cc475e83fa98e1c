"""The quick way through the plain iterations of a search. It gives the very numbers that `BaumWelch` does."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import IN_ORDER, Array
from hmmviz.learning.baum_welch import BaumWelch
from hmmviz.learning.notes import Notes
from hmmviz.model import HMM, Categorical, Emission, Gaussian, GaussianMixture, Poisson
from hmmviz.model.clustering import known_moments
from hmmviz.model.full_gaussian import FullGaussian
from hmmviz.model.gaussian import AT_FLOOR
from hmmviz.model.poisson import LOG_FACTORIALS

MOST_STATES = 23  # With more, the passes take nearly all the time, and may follow a sparse model's arrows.
CELLS = 10_000_000  # Steps × states × iterations in one leap. An interrupt waits for it: about 50 ms.


class Leaps:
    """Makes many iterations at a time, for one thread. Each model is a row of numbers until it is read."""

    def __init__(
        self, algorithm: BaumWelch, like: HMM, steps: Callable[[_compiled.Work], _compiled.Steps]
    ) -> None:
        (levels, rows), N = algorithm.data.tabulated, like.n_states
        size, count = (
            N + N * N + like.emission.as_table().size,
            len(levels) * (levels is not algorithm.data.values),
        )
        self.algorithm, self.reach = algorithm, _reach(algorithm, like)
        self.climb = _compiled.Climb(steps, N, size, count, rows, algorithm.data.bounds)

    @classmethod
    def of(cls, algorithm: BaumWelch, model: HMM) -> "Leaps | None":
        """The leaps for runs from models like this one, if there are any."""
        data, emission, N = algorithm.data, model.emission, model.n_states
        levels = data.tabulated[0]
        if (
            type(algorithm) is not BaumWelch
            or algorithm.pseudocount
            or algorithm.frozen
            or model.stop is not None
            or data.n_observed < len(data.values)
            or not 2 <= N <= MOST_STATES
            or max(len(data), emission.as_table().size) > IN_ORDER
            or _reach(algorithm, model) < 4
        ):
            return None
        if type(emission) is Categorical and levels is not data.values:
            return cls(algorithm, model, _compiled.symbol_steps)
        if type(emission) is Poisson:
            return cls(algorithm, model, partial(_compiled.count_steps, levels, LOG_FACTORIALS))
        y = levels.reshape(len(levels), -1)
        if type(emission) is GaussianMixture:
            if not np.isnan(y).any() and (limits := _variance_limits(emission.components, y)) is not None:
                return cls(
                    algorithm, model, partial(_compiled.mixture_steps, y, limits, emission.weights.shape[1])
                )
        elif (limits := _variance_limits(emission, y)) is not None:
            return cls(algorithm, model, partial(_compiled.gaussian_steps, y, limits))
        return None

    def from_model(self, model: HMM, most: int, score: float, notes: Notes) -> tuple[list[float], Array]:
        """The scores of up to `most` E-steps and the models that follow them. `score` is the one before."""
        tol = -math.inf if self.algorithm.tol is None else float(self.algorithm.tol)
        tables = [model.start, model.transition, *model.emission.parameters.values()]
        noted = notes.named.get("emptied", []), notes.named.get("variance_floor", [])
        scores, models = self.climb(tables, min(most, self.reach), tol, score, *noted)
        return scores.tolist(), models


def _variance_limits(emission: Emission, y: Array) -> Array | None:
    """If these are Gaussians that can leap, two rows with a variance for each dimension.

    What is above the first is surely clear of the floor. What is under the second is surely `AT_FLOOR`.
    That is never sure of a covariance matrix, or so far from the origin that rounding shakes the floor.
    """
    if not (
        (type(emission) is Gaussian and emission.means.size <= _compiled.FEW_LOGS)
        or (
            type(emission) is FullGaussian
            and y.shape[1] > 1
            and _compiled.has_few_products(y, emission.n_states)
            and not np.isnan(y).any()
        )
    ):
        return None
    columns = y.T.copy()
    low, high = np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)
    with np.errstate(all="ignore"):
        least = emission.variance_floor * (high - low) ** 2
        if not ((clearance := least / np.maximum(-low, high) ** 2) > 1e-30).all():
            return None
        floor = emission.variance_floor * known_moments(y)[1]
        is_steady = (clearance > 1e-26) & (type(emission) is Gaussian)
        return np.array([least, np.where(is_steady, floor * math.sqrt(AT_FLOOR), -np.inf)])


def _reach(algorithm: BaumWelch, model: HMM) -> int:
    """The most iterations in one leap."""
    width = model.emission.weights.size if type(model.emission) is GaussianMixture else model.n_states
    return CELLS // (algorithm.data.values.size * width + 10 * model.n_parameters)


def unpacked(row: Array, like: HMM) -> HMM:
    """The model that a row of a leap stands for."""
    N, parameters = like.n_states, {}
    end = N + N * N
    for name, old in like.emission.parameters.items():
        parameters[name] = row[end : (end := end + old.size)].reshape(old.shape)
    return like._with(row[:N], row[N : N + N * N].reshape(N, N), like.emission._with(**parameters))
