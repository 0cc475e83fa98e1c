"""Viterbi training: Baum-Welch with the best path in place of the posterior."""

import numpy as np

from hmmviz.arrays import Array, count_pairs
from hmmviz.inference.posterior import Expectations
from hmmviz.inference.viterbi import best_paths
from hmmviz.learning.baum_welch import BaumWelch
from hmmviz.model import HMM


class ViterbiTraining(BaumWelch):
    method = "viterbi"

    def expectations(self, model: HMM) -> Expectations:
        """Count along the best path alone."""
        (path, scores, _), (levels, rows) = best_paths(model, self.data), self.data.tabulated
        chain = count_transitions(path, self.data.bounds, model.n_states)
        weights = count_pairs(rows, path, (len(levels), model.n_states))
        return Expectations(float(scores.sum()), *chain, weights)


def count_transitions(path: Array, bounds: Array, N: int) -> tuple[Array, Array, Array]:
    """Starts, transitions and stops along paths laid end to end. No transition crosses a boundary."""
    following = np.roll(path, -1)
    following[bounds[1:] - 1] = N
    exits = count_pairs(path, following, (N, N + 1))
    return np.bincount(path[bounds[:-1]], minlength=N).astype(float), exits[:, :N], exits[:, N]
