"""The Viterbi algorithm: δ_j(t) = the probability of the best path that ends in j at t, with y_1..t.

    δ_j(1) = π_j b_j(y_1)
    δ_j(t) = [max_i δ_i(t-1) a_ij] b_j(y_t)

In logs, products are sums and nothing underflows.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.inference.forward import BLOCK, impossible
from hmmviz.inference.result import TIE, Path, Result, check_table, read, step_index, ties
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only
from hmmviz.model.compiled import Kernel
from hmmviz.model.sequences import Batch, abridged


@Kernel
def max_product(log_start: Array, log_a: Array, log_b: Array, delta: Array) -> None:
    T, N = log_b.shape
    for j in range(N):
        delta[0, j] = log_start[j] + log_b[0, j]
    for t in range(1, T):
        top = -math.inf
        for i in range(N):
            top = max(top, delta[t - 1, i])
        if top == -math.inf:
            top = 0.0
        for j in range(N):
            best = -math.inf
            for i in range(N):
                best = max(best, delta[t - 1, i] + log_a[i, j])
            delta[t, j] = best - top + log_b[t, j]


@Kernel
def trace_back(delta: Array, log_a: Array, log_end: Array, path: Array) -> None:
    T, N = delta.shape
    for t in range(T - 1, -1, -1):
        onward = log_end if t == T - 1 else log_a[:, path[t + 1]]
        best = -math.inf
        for i in range(N):
            best = max(best, delta[t, i] + onward[i])
        for i in range(N - 1, -1, -1):
            if delta[t, i] + onward[i] >= best - TIE * (1 + abs(best)):
                path[t] = i


def relative_deltas(log_start: Array, log_a: Array, log_b: Array) -> Array:
    """log δ, with each row less the best score of the step before, so that ties keep their digits."""
    delta = np.empty(log_b.shape)
    max_product.sized(log_b.size * len(log_a))(log_start, log_a, log_b, delta)
    return delta


def offsets(relative: Array) -> Array:
    """What to add to each row of `relative_deltas` to get log δ."""
    return np.concatenate([[0.0], np.cumsum(relative[:-1].max(axis=1))])


def best_paths(model: HMM, data: Batch) -> tuple[Array, Array]:
    """Each sequence's best path, end to end, and each one's log probability."""
    path, scores = np.empty(len(data.values), dtype=np.int64), np.empty(len(data))
    log_a, log_end = log(model.transition), log(model.ending)
    for s, span in enumerate(data.spans):
        check_table(model, span.stop - span.start)
        delta = relative_deltas(log(model.start), log_a, model.emission.log_table(data.values[span]))
        scores[s] = offsets(delta)[-1] + (delta[-1] + log_end).max()
        if scores[s] == -math.inf:
            raise impossible(model, data, s)
        trace_back.sized(delta.size)(delta, log_a, log_end, path[span])
    return read_only(path), read_only(scores)


@dataclass(frozen=True, eq=False, repr=False)
class Viterbi(Result):
    """The best path as `indices`, with its joint `log_probability`, and the trellis that found it."""

    indices: Array
    log_probability: float

    @cached_property
    def path(self) -> list[Any]:
        """The names of the best path's states."""
        return self.model.names(self.indices)

    @property
    def probability(self) -> float:
        """P(path, y), or 0.0 where a float cannot hold it."""
        return float(exp(np.asarray(self.log_probability)))

    @cached_property
    def _relative(self) -> Array:
        return relative_deltas(log(self.model.start), log(self.model.transition), self.log_emissions)

    @cached_property
    def log_delta(self) -> Array:
        """The log of `delta`, exact at any length."""
        return read_only(self._relative + offsets(self._relative)[:, None])

    @cached_property
    def delta(self) -> Array:
        """The probability of the best path that ends in state i at step t, together with y_1..t."""
        return read_only(exp(self.log_delta))

    @cached_property
    def backpointers(self) -> Array:
        """The best predecessor of each cell: -1 in the first row, and 0 where there is no way in."""
        pointers = np.full(self._relative.shape, -1)
        log_a, before = log(self.model.transition), self._relative[:-1]
        block = max(1, BLOCK // log_a.size)
        for t in range(0, self.length - 1, block):
            pointers[t + 1 : t + 1 + block] = ties(before[t : t + block, None, :] + log_a.T).argmax(axis=2)
        return read_only(pointers)

    def tied(self, t: int, i: int) -> tuple[int, ...]:
        """The best predecessors of cell (t, i): one, several in a tie, or none if there is no way in."""
        t = step_index(t, self.length)
        return self._best(t - 1, self.model.transition[:, i]) if t else ()

    @property
    def tied_last(self) -> tuple[int, ...]:
        """The best last states: one, or several in a tie."""
        return self._best(-1, self.model.ending)

    def _best(self, t: int, onward: Array) -> tuple[int, ...]:
        return tuple(np.flatnonzero(ties(self._relative[t] + log(onward))).tolist())

    def __repr__(self) -> str:
        names = abridged(self.model.names(self.indices[:12]), self.length)
        return f"<Viterbi: {names}, log probability {self.log_probability:.6g}>"


@dataclass(frozen=True, eq=False, repr=False)
class Decoded(Sequence[Path]):
    """The best `Path` of each sequence. `indices` holds them end to end, cut at `bounds`."""

    model: HMM
    indices: Array
    bounds: Array
    log_probabilities: Array

    def __len__(self) -> int:
        return len(self.log_probabilities)

    def __getitem__(self, s: Any) -> Any:
        s = range(len(self))[s]
        if isinstance(s, range):
            return [self[each] for each in s]
        return Path(
            self.model, self.indices[self.bounds[s] : self.bounds[s + 1]], float(self.log_probabilities[s])
        )

    def __repr__(self) -> str:
        return f"<Decoded: {len(self):,} paths, {len(self.indices):,} steps>"


def viterbi(model: HMM, y: Any) -> Viterbi:
    """The most probable path behind `y`. The lowest state index wins each tie."""
    data = read(model, y)
    indices, scores = best_paths(model, data)
    return Viterbi(model, data, indices, float(scores[0]))


def decode(model: HMM, *sequences: Any) -> Decoded:
    """Viterbi for many sequences in one call: a sequence of `Path`, in the same order."""
    data = read(model, *sequences)
    indices, scores = best_paths(model, data)
    return Decoded(model, indices, data.bounds, scores)
