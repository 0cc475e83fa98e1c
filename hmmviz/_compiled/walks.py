"""Random paths: forwards through the chain, and backwards through a forward trellis."""

import math

import numpy as np

from hmmviz._compiled.kernel import loop
from hmmviz.arrays import Array


@loop(writes="path")
def _walk(totals: Array, state: int, uniforms: Array, path: Array) -> int:
    """Step the chain once for each uniform draw, and return how many steps it made before it stopped."""
    N = len(totals) - 1  # The last row is the start distribution, and column N is stop.
    for t in range(len(uniforms)):
        following = 0
        while totals[state, following] <= uniforms[t]:
            following += 1
        if following == N:
            return t
        path[t] = state = following
    return len(uniforms)


def walk(totals: Array, state: int, uniforms: Array) -> Array:
    """The states that follow `state`, one for each draw until the chain stops. Rows are running totals."""
    path = np.empty(len(uniforms), dtype=np.intp)
    return path[: _walk.sized(len(path) * (3 + len(totals)) / 100, 1)(totals, state, uniforms, path)]


@loop(writes="path totals")
def _walk_back(log_alpha: Array, log_onward: Array, uniforms: Array, path: Array, totals: Array) -> None:
    """Draw x_T, then each x_t given x_t+1 = j, in proportion to α_i(t) · a_ij."""
    T, N = log_alpha.shape
    j = N  # The last row of `log_onward` holds the factors for ending.
    for t in range(T - 1, -1, -1):
        largest, total = -math.inf, 0.0
        for i in range(N):
            largest = max(largest, log_alpha[t, i] + log_onward[j, i])
        for i in range(N):
            total += math.exp(log_alpha[t, i] + log_onward[j, i] - largest)
            totals[i] = total
        j = 0
        while totals[j] / total <= uniforms[t]:
            j += 1
        path[t] = j


def walks_back(log_alpha: Array, log_onward: Array, n: int, rng: np.random.Generator) -> Array:
    """n paths from the posterior, as rows."""
    T, N = log_alpha.shape
    draw, paths = _walk_back.sized(n * T * N / 10, 1), np.empty((n, T), dtype=np.intp)
    for path in paths:
        draw(log_alpha, log_onward, rng.random(T), path, np.empty(N))
    return paths
