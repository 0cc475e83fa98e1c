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
def _walk_back(
    alpha: Array, onward: Array, in_logs: bool, uniforms: Array, path: Array, totals: Array
) -> bool:
    T, N = alpha.shape
    j = N
    for t in range(T - 1, -1, -1):
        largest, total = -math.inf, 0.0
        for i in range(N * in_logs):
            largest = max(largest, alpha[t, i] + onward[j, i])
        for i in range(N):
            total += math.exp(alpha[t, i] + onward[j, i] - largest) if in_logs else alpha[t, i] * onward[j, i]
            totals[i] = total
        if not total > 1e-200:
            return False
        j, goal = 0, uniforms[t] * total
        for i in range(N):
            j += totals[i] <= goal
        path[t] = j
    return True


def walk_back(alpha: Array, onward: Array, in_logs: bool, uniforms: Array, path: Array) -> bool:
    """Draw x_T, then each x_t given x_t+1 = j, in proportion to α_i(t) · a_ij.

    Row j of `onward` holds each a_ij, and its last row the factors for ending. The result is False if a
    step's terms are so small that they need logs.
    """
    return _walk_back.sized(alpha.size / 10, 1)(alpha, onward, in_logs, uniforms, path, np.empty(len(onward)))
