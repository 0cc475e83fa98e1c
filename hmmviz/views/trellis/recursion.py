"""Forward, backward and Viterbi as one kind of table: the order of its cells, and the sources of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hmmviz.arrays import log
from hmmviz.explain.arithmetic import Arithmetic, Factor, largest, log_sum, shares
from hmmviz.inference import Backward, Forward, Viterbi
from hmmviz.inference.backward import backward_step
from hmmviz.inference.forward import forward_step
from hmmviz.inference.viterbi import viterbi_step
from hmmviz.model import HMM

Scale = Literal["raw", "scaled", "log"]
MOST_TERMS = 7
LEADING_TERMS = 3
_LOG_SMALLEST_NORMAL = -700


@dataclass(frozen=True)
class Focus:
    """What one step computes: a cell, the total of the last column, or one move of the backtrace.

    `terms` has the factors that each source state brings. Only the largest are listed, and `rest` holds the
    logarithms of the others that are not zero. `own` are the factors applied after the sum or the maximum.
    """

    phase: Literal["cell", "total", "backtrace"]
    t: int
    state: int
    source_t: int | None
    terms: dict[int, list[Factor]]
    rest: np.ndarray
    own: list[Factor]
    winners: tuple[int, ...] = ()


@dataclass(frozen=True)
class Recursion:
    """Reads a result's table. Nothing is computed again, beyond the terms of the one cell asked for."""

    result: Forward | Backward | Viterbi
    scale: Scale = "raw"

    @property
    def model(self) -> HMM:
        """The model of the result."""
        return self.result.model

    @property
    def backward(self) -> bool:
        """Whether the table fills from the right."""
        return isinstance(self.result, Backward)

    @property
    def maximises(self) -> bool:
        """Whether a cell keeps its best source rather than adding them all."""
        return isinstance(self.result, Viterbi)

    @cached_property
    def table(self) -> np.ndarray:
        """log α, log β or log δ."""
        result = self.result
        if isinstance(result, Viterbi):
            return result.log_delta
        return result.log_beta if isinstance(result, Backward) else result.log_alpha

    @property
    def log_total(self) -> float:
        """The log-likelihood, or the log-probability of the best path."""
        return self.result.log_probability if isinstance(self.result, Viterbi) else self.result.log_likelihood

    def __len__(self) -> int:
        return self.table.size + (len(self.table) if self.maximises else 1)

    def step_of(self, t: int, state: int) -> int:
        """The step that fills a cell."""
        return self._place(t) * self.model.n_states + state

    def _place(self, t: int) -> int:
        """Turn a time into its place in the order of filling, and back."""
        return len(self.table) - 1 - t if self.backward else t

    def divisor(self, t: int | None) -> float:
        """The logarithm of all that a scaled column has been divided by."""
        if self.scale != "scaled" or t is None:
            return 0.0
        return total if (total := log_sum(self.table[t])) > -np.inf else 0.0

    def column(self, t: int) -> np.ndarray:
        """The logarithms of a column's cells, scaled if this table is."""
        return self.table[t] - self.divisor(t)

    def texts(self, t: int) -> list[str]:
        """A column's cells as they are written."""
        if self.scale == "scaled":
            return shares(self.table[t])
        return list(map(Arithmetic(self.scale == "log").text, self.table[t].tolist()))

    def focus(self, step: int) -> Focus:
        """Find what a step computes, and from what."""
        model, result, (length, n) = self.model, self.result, self.table.shape
        if step > self.table.size:
            assert isinstance(result, Viterbi)
            t = length - 1 - (step - self.table.size)
            winners = tuple(result.tied(t + 1, int(result.indices[t + 1])))
            return Focus("backtrace", t, int(result.indices[t]), t + 1, {}, np.empty(0), [], winners)
        if step == self.table.size:
            return self._total()
        t, state = self._place(step // n), step % n
        emitted: Factor = (result.log_emissions[t, state], "emission")
        if step < n:
            stop: list[Factor] = [] if model.stop is None else [(float(log(model.stop[state])), "transition")]
            own = stop if self.backward else [(float(log(model.start[state])), "transition"), emitted]
            return Focus("cell", t, state, None, {}, np.empty(0), own)
        if self.backward:
            moves = {"transition": log(model.transition[state]), "emission": result.log_emissions[t + 1]}
            return Focus("cell", t, state, t + 1, *_terms(moves | {"later": self.column(t + 1)}), [])
        winners = tuple(result.tied(t, state)) if isinstance(result, Viterbi) else ()
        moves = {"earlier": self.column(t - 1), "transition": log(model.transition[:, state])}
        terms, rest = _terms(moves, winners)
        return Focus("cell", t, state, t - 1, terms, rest, [emitted], winners if terms else ())

    def _total(self) -> Focus:
        model, result, t = self.model, self.result, self._place(len(self.table) - 1)
        if self.backward:
            factors = {
                "transition": log(model.start),
                "emission": result.log_emissions[0],
                "later": self.column(t),
            }
        else:
            factors = {"earlier": self.column(t)} | (
                {} if model.stop is None else {"transition": log(model.stop)}
            )
        winners = tuple(result.tied_last) if isinstance(result, Viterbi) else ()
        return Focus("total", t, winners[0] if winners else -1, t, *_terms(factors, winners), [], winners)

    @cached_property
    def underflow(self) -> int | None:
        """The first column, in the order of filling, that plain floats would round to all zeros.

        Near the end floats lose digits, so the exact values cannot tell: the last stretch is run in floats.
        """
        order = -1 if self.backward else 1
        peaks = self.table.max(axis=1)[::order]
        place = max(int(np.argmax(peaks < _LOG_SMALLEST_NORMAL)) - 1, 0)
        if not -np.inf < peaks[min(place + 1, len(peaks) - 1)] < _LOG_SMALLEST_NORMAL or peaks[place] > 700:
            return None
        cells = np.exp(self.table[self._place(place)])
        step = backward_step if self.backward else viterbi_step if self.maximises else forward_step
        for later in range(place + 1, min(len(peaks), place + 5000)):
            t = self._place(later)
            emitted = np.exp(self.result.log_emissions[t + self.backward])
            cells = step(cells, self.model.transition, emitted)
            if not cells.any():
                return t if peaks[later] > -np.inf else None
        return None


def _terms(factors: dict, winners: tuple[int, ...] = ()) -> tuple[dict[int, list[Factor]], np.ndarray]:
    """Choose the sources to write out: all of a few, or else the largest."""
    products = np.sum(list(factors.values()), axis=0)
    alive = np.flatnonzero(products > -np.inf)
    most = MOST_TERMS if len(products) <= MOST_TERMS or len(alive) <= LEADING_TERMS + 1 else LEADING_TERMS
    shown = largest(products, most, [winner for winner in winners if winner in alive])
    terms = {j: [(float(logs[j]), role) for role, logs in factors.items()] for j in shown}
    return terms, products[np.setdiff1d(alive, shown)]
