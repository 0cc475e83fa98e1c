"""The Viterbi algorithm: δ_j(t) is the probability of the best path that ends in j at t, with y_1..t.

It is the forward algorithm with max in place of Σ. Rabiner (1989), equations 32 to 35.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import Array, exp, log, read_only, ties
from hmmviz.inference.forward import impossible
from hmmviz.inference.logs import Probabilities, Trellis, fill
from hmmviz.inference.result import Each, Path, Scored, read, step_index
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.checks import MAX_CELLS, check_size
from hmmviz.model.sequences import Batch, abridged


def viterbi_recursion(
    start: Probabilities,  # N: π_j
    transition: Probabilities,  # N×N: a_ij
    emissions: Probabilities,  # T×N: b_j(y_t)
    delta: Probabilities,  # T×N, to be filled
) -> None:
    """Fill δ from left to right."""
    # δ_j(1) = π_j b_j(y_1)
    delta[0] = start * emissions[0]
    for t in range(1, len(emissions)):
        delta[t] = viterbi_step(delta[t - 1], transition, emissions[t])


def viterbi_step(
    previous: Probabilities, transition: Probabilities, emission: Probabilities
) -> Probabilities:
    """δ_j(t) = [max_i δ_i(t-1) a_ij] b_j(y_t)"""
    return max_product(previous, transition) * emission


def max_product(row: Probabilities, table: Probabilities) -> Probabilities:
    """`row @ table`, with max in place of Σ."""
    return (row[:, None] * table).max(axis=0)


def backtrace(delta: Probabilities, transition: Probabilities, ending: Probabilities) -> Array:
    """The best path (T): the best last state, and then the best way into each state that was chosen."""
    path = [(delta[-1] * ending).argmax(axis=0)]
    for t in range(len(delta) - 2, -1, -1):
        # x_t = ψ_j(t+1) = argmax_i δ_i(t) a_ij, where j = x_t+1
        path.append((delta[t] * transition[:, path[-1]]).argmax(axis=0))
    return np.array(path[::-1])


def best_paths(model: HMM, data: Batch) -> tuple[Array, Array, Array]:
    """By the fast path: each sequence's best path (end to end), its log probability, and the pointers."""
    N, log_chain = model.n_states, (model.log_start, model.log_transition, model.log_ending)
    check_size(len(data.values) * N, "Viterbi's back-pointers", "Split the sequence.", limit=8 * MAX_CELLS)
    path, scores, pointers = _compiled.best_paths(log_chain, data.blocks(model.emission))
    if scores[worst := int(scores.argmin())] == -np.inf:
        raise impossible(model, data, worst)
    return read_only(path), read_only(scores), pointers


@dataclass(frozen=True, eq=False, repr=False)
class Viterbi(Scored):
    """The best path as `indices`, with its joint `log_probability`, and the trellis that found it."""

    @cached_property
    def _trellis(self) -> Trellis:
        return fill(viterbi_recursion, self.model.log_start, self.model.log_transition, self._blocks())

    @cached_property
    def log_delta(self) -> Array:
        """The log of `delta`, exact at any length."""
        return self._trellis.unscaled()

    @cached_property
    def delta(self) -> Array:
        """The probability of the best path that ends in state i at step t, together with y_1..t."""
        return read_only(exp(self.log_delta))

    @cached_property
    def backpointers(self) -> Array:
        """The best predecessor of each cell: -1 in the first row, and 0 where there is no way in."""
        pointers = best_paths(self.model, self.data)[2]
        return read_only(np.vstack([np.full(self.model.n_states, -1), pointers[:-1]]))

    def tied(self, t: int, i: int) -> tuple[int, ...]:
        """The best predecessors of cell (t, i): one, several in a tie, or none if there is no way in."""
        t = step_index(t, self.length)
        return self._best(t - 1, self.model.transition[:, i]) if t else ()

    @property
    def tied_last(self) -> tuple[int, ...]:
        """The best last states: one, or several in a tie."""
        return self._best(-1, self.model.ending)

    def _best(self, t: int, onward: Array) -> tuple[int, ...]:
        return tuple(np.flatnonzero(ties(self._trellis.logs[t] + log(onward))).tolist())

    def __repr__(self) -> str:
        names = abridged(self.model.names(self.indices[:12]), self.length)
        return say("printed.viterbi", names=names, value=f"{self.log_probability:.6g}")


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
    indices, scores, _ = best_paths(model, data)
    return Viterbi(model, data, indices, float(scores[0]))


def decode(model: HMM, *sequences: Any) -> Decoded:
    """Viterbi for many sequences in one call: a sequence of `Path`, in the same order."""
    data = read(model, *sequences)
    indices, scores, _ = best_paths(model, data)
    return Decoded(model, data, indices, scores)
