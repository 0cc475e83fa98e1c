"""The quick way through the plain iterations of a search. It gives the very numbers that `BaumWelch` does."""

import math
from functools import partial

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import IN_ORDER, Array
from hmmviz.learning.baum_welch import BaumWelch
from hmmviz.model import HMM, Categorical, Gaussian, Poisson
from hmmviz.model.poisson import LOG_FACTORIALS

MOST_STATES = 23  # With more, the passes take nearly all the time, and may follow a sparse model's arrows.
CELLS = 10_000_000  # Steps × states × iterations in one leap. An interrupt waits for it: about 50 ms.


class Leaps:
    """Makes many iterations at a time. Each model is a row of numbers until someone reads it."""

    def __init__(self, algorithm: BaumWelch, update: partial[_compiled.Call]) -> None:
        self.algorithm, self.update = algorithm, update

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
            return cls(algorithm, partial(_compiled.update_symbols))
        if type(emission) is Poisson:
            return cls(algorithm, partial(_compiled.update_counts, levels, LOG_FACTORIALS))
        if type(emission) is Gaussian and emission.means.size <= _compiled.FEW_LOGS:
            y = levels.reshape(len(levels), -1)
            with np.errstate(all="ignore"):  # No variance is at its floor while it is above this.
                least = emission.variance_floor * (np.fmax.reduce(y) - np.fmin.reduce(y)) ** 2
            if (least > 1e-30 * np.fmax.reduce(np.abs(y)) ** 2).all():
                return cls(algorithm, partial(_compiled.update_measurements, y, least))
        return None

    def from_model(self, model: HMM, most: int, score: float) -> tuple[list[float], Array]:
        """The scores of up to `most` E-steps and the models that follow them. `score` is the one before."""
        data, tol = self.algorithm.data, self.algorithm.tol
        levels, rows = data.tabulated
        scores, models = _compiled.climb(
            np.concatenate([model.start, model.transition, *model.emission.parameters.values()], axis=None),
            model.emission.factors(levels),
            self.update,
            rows,
            data.bounds,
            min(most, _reach(self.algorithm, model)),
            -math.inf if tol is None else float(tol),
            score,
        )
        return scores.tolist(), models


def _reach(algorithm: BaumWelch, model: HMM) -> int:
    """The most iterations in one leap."""
    return CELLS // (algorithm.data.values.size * model.n_states + 10 * model.n_parameters)


def unpacked(row: Array, like: HMM) -> HMM:
    """The model that a row of a leap stands for."""
    N, parameters = like.n_states, {}
    end = N + N * N
    for name, old in like.emission.parameters.items():
        parameters[name] = row[end : (end := end + old.size)].reshape(old.shape)
    return like._with(row[:N], row[N : N + N * N].reshape(N, N), like.emission._with(**parameters))
