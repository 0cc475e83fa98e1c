"""Beam search: Viterbi, going on from only the `width` best cells of each column. It may lose the best path.

The recursion is Viterbi's own. Only the table differs, which drops cells as each column is stored.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.arrays import BLOCK, Array, read_only, ties
from hmmviz.inference.logs import Logs, Trellis
from hmmviz.inference.result import Result, read
from hmmviz.inference.viterbi import Viterbi, best_paths, viterbi_recursion
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.checks import whole_number
from hmmviz.model.sequences import abridged


class Survivors(Logs):
    """A column whose product with a table leaves out the rows of its zeros. That is the work a beam saves."""

    def __getitem__(self, index: Any) -> "Survivors":
        return Survivors(self.logs[index])

    def __mul__(self, other: Logs) -> Logs:
        rows = (self.logs > -np.inf).nonzero()[0] if self.logs.ndim == 2 else ()
        return (
            Logs(self.logs.take(rows, 0) + other.logs.take(rows, 0)) if len(rows) else super().__mul__(other)
        )


class Pruned(Trellis):
    """A trellis in which all but the `width` best cells of a column become 0. `whole` has them as they were.

    Nothing goes on from the last column, so it is left whole.
    """

    def __init__(self, shape: tuple[int, ...], width: int) -> None:
        super().__init__(np.empty(shape), np.zeros(shape[0]), sums_to_one=False)
        self.width, self.whole, self.pointers = width, np.empty(shape), np.full(shape, -1)

    def __getitem__(self, t: int) -> Survivors:
        return Survivors(self.logs[t])

    def __setitem__(self, t: int, column: Logs) -> None:
        super().__setitem__(t, column)
        self.whole[t] = stored = self.logs[t]
        if t < len(self) - 1:
            # Rounding makes ties exact, so that the lowest index wins them.
            stored[np.rint(stored * -1e10).argsort(kind="stable")[self.width :]] = -np.inf

    def point_back(self, log_transition: Array) -> None:
        """Fill in `pointers`, for many steps at once, from only the cells that were kept."""
        T, N = self.logs.shape
        block = max(1, BLOCK // (min(self.width, N) * N))
        for first in range(0, T - 1, block):
            columns = self.logs[:-1][first : first + block]
            kept = np.argsort(columns == -np.inf, kind="stable")[:, : self.width]
            steps = np.arange(len(columns))[:, None]
            best = ties(columns[steps, kept, None] + log_transition[kept], axis=1)
            self.pointers[first + 1 : first + 1 + block] = kept[steps, best.argmax(axis=1)] * best.any(axis=1)


class BeamDied(ValueError):
    """The sequence is possible, but no path that the beam kept can go on at `step`, counted from 0."""

    def __init__(self, message: str, step: int = 0) -> None:
        super().__init__(message)
        self.step = step


@dataclass(frozen=True, eq=False, repr=False)
class Beam(Viterbi):
    """The best path that stayed in the beam. `delta` counts only paths through cells that were `kept`."""

    width: int
    pruned: Pruned

    @cached_property
    def _trellis(self) -> Trellis:
        return self.pruned

    @cached_property
    def log_delta(self) -> Array:
        """The log of `delta`, with each cell as it was before any was dropped."""
        return read_only(self.pruned.whole + self.pruned.scales.cumsum()[:, None])

    @cached_property
    def kept(self) -> Array:
        """Whether cell (t, i) is in the beam."""
        return read_only(self.pruned.logs > -np.inf)

    @cached_property
    def backpointers(self) -> Array:
        """The best kept predecessor of each cell: -1 in the first row, and 0 where there is no way in."""
        return read_only(self.pruned.pointers)

    @cached_property
    def exact(self) -> Viterbi:
        """What Viterbi finds, with no cell dropped."""
        indices, scores, _ = best_paths(self.model, self.data)
        return Viterbi(self.model, self.data, indices, float(scores[0]))

    @cached_property
    def lost_at(self) -> int | None:
        """The step, from 0, at which Viterbi's path was dropped, or None if the beam's path is as good."""
        if ties(np.array([self.log_probability, self.exact.log_probability]))[0]:
            return None
        return int(self.kept[np.arange(self.length), self.exact.indices].argmin())

    def cuts_a_tie(self, t: int) -> bool:
        """Whether a cell that was dropped at step t is as large as one that was kept."""
        column, kept = self.log_delta[t], self.kept[t]
        return bool(ties(np.array([column[kept].min(), column[~kept].max(initial=-np.inf)])).all())

    def __repr__(self) -> str:
        path = abridged(self.model.names(self.indices[:12]), self.length)
        return say("beam.printed", width=self.width, path=path, log=f"{self.log_probability:.6g}")


def beam_search(model: HMM, y: object, width: int) -> Beam:
    """The most probable path among those that stay within the `width` best cells of every column."""
    data, width = read(model, y), whole_number(width, "width")
    emissions, transition = Result(model, data).log_emissions, Logs(model.log_transition)
    table = Pruned(emissions.shape, width)
    viterbi_recursion(Logs(model.log_start), transition, Logs(emissions), table)
    score = float(table.scales.sum() + (table.logs[-1] + model.log_ending).max())
    if score == -np.inf:
        best_paths(model, data)  # This refuses a sequence that no beam could explain.
        t = int(np.argmax(np.append(table.scales[:-1], -np.inf) == -np.inf))
        raise BeamDied(f"Every path in a beam of width {width} dies at t = {t + 1}. Widen the beam.", t)
    table.point_back(model.log_transition)
    path = [(table[-1] * Logs(model.log_ending)).argmax(axis=0)]
    for pointers in table.pointers[:0:-1]:
        path.append(pointers[path[-1]])
    return Beam(model, data, read_only(np.array(path[::-1])), score, width, table)
