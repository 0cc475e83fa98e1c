"""The Viterbi algorithm: δ_j(t) = the probability of the best path that ends in j at t, with y_1..t.

    δ_j(1) = π_j b_j(y_1)
    δ_j(t) = [max_i δ_i(t-1) a_ij] b_j(y_t)

In logs, products are sums and nothing underflows.
"""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from hmmviz.inference.forward import impossible
from hmmviz.inference.result import Each, Path, Scored, read, step_index, ties
from hmmviz.inference.scaled import NO_ROWS, NO_SCALES
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only
from hmmviz.model.checks import MAX_CELLS, check_size
from hmmviz.model.loops.cores import in_halves
from hmmviz.model.loops.kernel import loop
from hmmviz.model.loops.rows import (
    as_rows,
    first_tied,
    first_to_reach,
    largest,
    max_plus,
    smallest,
    tied_with,
)
from hmmviz.model.sequences import Batch, Block, abridged

DRIFT = 100.0  # δ is brought back to 0 when it strays this far, so that ties keep their digits.


@loop(writes="priors lasts scores pointers deltas offsets")
def max_product(
    log_a: Array,
    log_b: Array,
    y: Array,
    bounds: Array,
    priors: Array,
    lasts: Array,
    scores: Array,
    pointers: Array,
    deltas: Array,
    offsets: Array,
) -> None:
    """Advance each sequence s over the steps from `bounds[s]` to `bounds[s + 1]`; t emits `log_b[y[t]]`.

    `priors[s]` holds log π, or what an earlier call left. `lasts[s] + scores[s]` becomes the last log δ.
    `pointers[t, j]` is the best state at t from which to go on to j. Unless they are empty,
    `deltas[t] + offsets[t]` is log δ(t).
    """
    keep = len(offsets) > 0
    log_a, log_b, priors, lasts, pointers, deltas = as_rows((log_a, log_b, priors, lasts, pointers, deltas))
    for s in range(len(scores)):
        delta = prior = priors[s]
        offset = scores[s]
        for t in range(bounds[s], bounds[s + 1]):
            # δ_j(t) = [max_i δ_i(t-1) · a_ij] · b_j(y_t), where the bracket is the prior
            delta = prior + log_b[y[t]]
            if DRIFT < abs(largest(delta)) < math.inf:
                outside = largest(log_b[y[t]])
                delta = prior + (log_b[y[t]] - outside)
                offset += outside + largest(delta)
                delta = delta - largest(delta)
            prior = max_plus(delta, log_a)
            # ψ_j(t+1) = argmax_i δ_i(t) · a_ij
            pointers[t] = first_to_reach(delta, log_a, tied_with(prior))
            if keep:
                deltas[t], offsets[t] = delta, offset
        priors[s], lasts[s], scores[s] = prior, delta, offset


@loop(writes="scores path")
def trace_back(pointers: Array, lasts: Array, bounds: Array, scores: Array, path: Array) -> None:
    """Add each sequence's best last δ to its score, and follow the pointers from there to its first state."""
    (rows,) = as_rows((lasts,))
    for s in range(len(scores)):
        scores[s] += largest(rows[s])
        state = path[bounds[s + 1] - 1] = first_tied(rows[s])
        for t in range(bounds[s + 1] - 2, bounds[s] - 1, -1):
            state = path[t] = pointers[t, state]


def _empty_pointers(T: int, N: int) -> Array:
    check_size(T * N, "Viterbi's back-pointers", "Split the sequence.", limit=8 * MAX_CELLS)
    return np.empty((T, N), dtype=np.uint8 if N <= 256 else np.uint16)


class Deltas(NamedTuple):
    """log δ(t) is `relative[t] + offsets[t]`. `pointers[t]` holds the back-pointers of step t + 1."""

    relative: Array
    offsets: Array
    pointers: Array


def fill_deltas(log_start: Array, log_a: Array, log_b: Array) -> Deltas:
    """The whole Viterbi trellis of one sequence."""
    T, N = log_b.shape
    found = Deltas(np.empty((T, N)), np.empty(T), _empty_pointers(T, N))
    steps = (np.arange(T, dtype=np.uint32), np.array([0, T]))
    carried = (log_start[None].copy(), np.empty((1, N)), np.zeros(1))
    max_product.sized(T, N)(log_a, log_b, *steps, *carried, found.pointers, found.relative, found.offsets)
    return found


def best_paths(model: HMM, data: Batch) -> tuple[Array, Array]:
    """Each sequence's best path, end to end, and each one's log probability."""
    S, T, N = len(data), len(data.values), model.n_states
    log_a, pointers = model.log_transition, _empty_pointers(T, N)
    priors, lasts, scores = np.full((S, N), model.log_start), np.empty((S, N)), np.zeros(S)
    recursion = max_product.sized(T, N)

    def advance(block: Block, log_b: Array, half: slice, bounds: Array) -> None:
        carried = [array[block.sequences][half] for array in (priors, lasts, scores)]
        recursion(log_a, log_b, block.rows, bounds, *carried, pointers[block.steps], NO_ROWS, NO_SCALES)

    for block in data.blocks(N):
        in_halves(partial(advance, block, model.emission.log_table(block.levels)), block.bounds, N)
    if model.stop is not None:
        lasts += log(model.stop)
    path = np.empty(T, dtype=np.int64)
    trace_back.sized(T / 4, N)(pointers, lasts, data.bounds, scores, path)
    if smallest(scores) == -math.inf:
        raise impossible(model, data, int(scores.argmin()))
    return read_only(path), read_only(scores)


@dataclass(frozen=True, eq=False, repr=False)
class Viterbi(Scored):
    """The best path as `indices`, with its joint `log_probability`, and the trellis that found it."""

    @cached_property
    def _deltas(self) -> Deltas:
        return fill_deltas(self.model.log_start, self.model.log_transition, self.log_emissions)

    @cached_property
    def log_delta(self) -> Array:
        """The log of `delta`, exact at any length."""
        return read_only(self._deltas.relative + self._deltas.offsets[:, None])

    @cached_property
    def delta(self) -> Array:
        """The probability of the best path that ends in state i at step t, together with y_1..t."""
        return read_only(exp(self.log_delta))

    @cached_property
    def backpointers(self) -> Array:
        """The best predecessor of each cell: -1 in the first row, and 0 where there is no way in."""
        return read_only(np.vstack([np.full(self.model.n_states, -1), self._deltas.pointers[:-1]]))

    def tied(self, t: int, i: int) -> tuple[int, ...]:
        """The best predecessors of cell (t, i): one, several in a tie, or none if there is no way in."""
        t = step_index(t, self.length)
        return self._best(t - 1, self.model.transition[:, i]) if t else ()

    @property
    def tied_last(self) -> tuple[int, ...]:
        """The best last states: one, or several in a tie."""
        return self._best(-1, self.model.ending)

    def _best(self, t: int, onward: Array) -> tuple[int, ...]:
        return tuple(np.flatnonzero(ties(self._deltas.relative[t] + log(onward))).tolist())

    def __repr__(self) -> str:
        names = abridged(self.model.names(self.indices[:12]), self.length)
        return f"<Viterbi: {names}, log probability {self.log_probability:.6g}>"


@dataclass(frozen=True, eq=False, repr=False)
class Decoded(Each[Path]):
    """The best `Path` of each sequence. `indices` holds them end to end, cut at `bounds`."""

    indices: Array
    log_probabilities: Array

    def _result(self, s: int, data: Batch, steps: slice) -> Path:
        return Path(self.model, data, self.indices[steps], float(self.log_probabilities[s]))


def viterbi(model: HMM, y: Any) -> Viterbi:
    """The most probable path behind `y`. The lowest state index wins each tie."""
    data = read(model, y)
    indices, scores = best_paths(model, data)
    return Viterbi(model, data, indices, float(scores[0]))


def decode(model: HMM, *sequences: Any) -> Decoded:
    """Viterbi for many sequences in one call: a sequence of `Path`, in the same order."""
    data = read(model, *sequences)
    indices, scores = best_paths(model, data)
    return Decoded(model, data, indices, scores)
