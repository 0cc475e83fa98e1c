"""Forward, backward and Viterbi as one kind of table: the order of its cells, and the sources of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hmmviz.arrays import log
from hmmviz.explain.arithmetic import Arithmetic, Factor, Scale, aligned_shares, largest, log_sum, shares
from hmmviz.explain.formula import Role
from hmmviz.explain.numbers import DIGITS
from hmmviz.explain.step import is_silent
from hmmviz.inference import Backward, Forward, Viterbi
from hmmviz.inference.backward import backward_step
from hmmviz.inference.forward import forward_step
from hmmviz.inference.viterbi import viterbi_step
from hmmviz.model import HMM

_MOST_TERMS = 7
_LEADING_TERMS = 3
_LOG_SMALLEST_NORMAL = -700
_STRETCH = 1000  # Floats mostly fail early, so the columns are searched this many at a time.
_Factors = dict[Role, np.ndarray]  # the logarithm of each factor, for every source state


@dataclass(frozen=True)
class Focus:
    """What one step computes: a cell, the total of the last column, or one step of the backtrace.

    `terms` has the factors that each source state brings. Only the largest are listed, and `rest` holds the
    logarithms of the others that are not zero. `own` are the factors applied after the sum or the maximum.
    """

    phase: Literal["cell", "total", "backtrace"]
    t: int
    state: int
    source_t: int | None
    terms: dict[int, list[Factor]]
    rest: np.ndarray
    own: Sequence[Factor] = ()
    winners: tuple[int, ...] = ()

    def factors(self, source: int, *roles: Role) -> list[Factor]:
        """Those factors of a source's term that have one of the roles."""
        return [factor for factor in self.terms[source] if factor[1] in roles]


@dataclass(frozen=True)
class Trellis:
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
    def logs(self) -> np.ndarray:
        """log α, log β or log δ."""
        result = self.result
        if isinstance(result, Viterbi):
            return result.log_delta
        return result.log_beta if isinstance(result, Backward) else result.log_alpha

    @property
    def log_total(self) -> float:
        """The log-likelihood, or the log-probability of the best path."""
        return self.result.log_probability if isinstance(self.result, Viterbi) else self.result.log_likelihood

    @property
    def algorithm(self) -> Literal["forward", "backward", "viterbi"]:
        """The name under which the messages stand."""
        return "viterbi" if self.maximises else "backward" if self.backward else "forward"

    @property
    def write(self) -> Arithmetic:
        """Writes the numbers in this table's scale."""
        return Arithmetic(self.scale)

    def is_silent(self, t: int) -> bool:
        """Whether a time has no emission factor."""
        return is_silent(self.model, t, self.result.observations[t])

    def rules_out(self, t: int, state: int) -> bool:
        """Whether a cell is 0 because a plain Markov chain was seen to be in another state."""
        return self.model.observed and not self.backward and self.result.log_emissions[t, state] == -np.inf

    def is_alive(self, t: int) -> bool:
        """Whether any cell of a column is above 0."""
        return bool(self.logs[t].max() > -np.inf)

    def __len__(self) -> int:
        return self.logs.size + (len(self.logs) if self.maximises else 1)

    def step_of(self, t: int, state: int) -> int:
        """The step that fills a cell."""
        return self._place(t) * self.model.n_states + state

    def _place(self, t: int) -> int:
        """Turn a time into its place in the order of filling, and back."""
        return len(self.logs) - 1 - t if self.backward else t

    def divisor(self, t: int | None) -> float:
        """The logarithm of all that a scaled column has been divided by."""
        if self.scale != "scaled" or t is None:
            return 0.0
        return total if (total := log_sum(self.logs[t])) > -np.inf else 0.0

    def column(self, t: int) -> np.ndarray:
        """The logarithms of a column's cells, scaled if this table is."""
        return self.logs[t] - self.divisor(t)

    def texts(self, t: int, digits: int = DIGITS, aligned: bool = False) -> list[str]:
        """A column's cells as formulas write them, or `aligned` in one format for a picture."""
        if self.scale == "scaled":
            return (aligned_shares if aligned else shares)(self.logs[t], digits)
        return self.write.column(self.logs[t], digits)

    def focus(self, step: int) -> Focus:
        """Find what a step computes, and from what."""
        model, result, (length, n) = self.model, self.result, self.logs.shape
        if step > self.logs.size:
            assert isinstance(result, Viterbi)
            t = length - 1 - (step - self.logs.size)
            winners = tuple(result.tied(t + 1, int(result.indices[t + 1])))
            return Focus("backtrace", t, int(result.indices[t]), t + 1, {}, np.empty(0), [], winners)
        if step == self.logs.size:
            return self._total()
        t, state = self._place(step // n), step % n
        if self.rules_out(t, state):
            return Focus("cell", t, state, None, {}, np.empty(0))
        emitted: list[Factor] = [] if self.is_silent(t) else [(result.log_emissions[t, state], "emission")]
        if step < n:
            stop: list[Factor] = [] if model.stop is None else [(float(log(model.stop[state])), "transition")]
            own = stop if self.backward else [(float(log(model.start[state])), "transition"), *emitted]
            return Focus("cell", t, state, None, {}, np.empty(0), own)
        factors: _Factors
        if self.backward:
            factors = {"transition": log(model.transition[state]), "emission": result.log_emissions[t + 1]}
            return Focus(
                "cell", t, state, t + 1, *self._terms(factors | {"later": self.column(t + 1)}, t + 1)
            )
        winners = tuple(result.tied(t, state)) if isinstance(result, Viterbi) else ()
        factors = {"earlier": self.column(t - 1), "transition": log(model.transition[:, state])}
        terms, rest = self._terms(factors, t, winners)
        return Focus("cell", t, state, t - 1, terms, rest, emitted, winners if terms else ())

    def emission_time(self, focus: Focus) -> int | None:
        """The time of the observation whose emission a step multiplies by, if there is one."""
        t = focus.source_t if self.backward else focus.t if focus.phase == "cell" else None
        return None if t is None or self.is_silent(t) else t

    def arrow(self, focus: Focus, source: int) -> tuple[int, int]:
        """The transition between the cell in focus and one of its sources, as (row, column) of A."""
        return (focus.state, source) if self.backward else (source, focus.state)

    def _total(self) -> Focus:
        model, result, t = self.model, self.result, self._place(len(self.logs) - 1)
        factors: _Factors = {"earlier": self.column(t)}
        if self.backward:
            factors = {"transition": log(model.start), "emission": result.log_emissions[0]}
            factors["later"] = self.column(t)
        elif model.stop is not None:
            factors["transition"] = model.log_ending
        winners = tuple(result.tied_last) if isinstance(result, Viterbi) else ()
        return Focus(
            "total", t, winners[0] if winners else -1, t, *self._terms(factors, t, winners), [], winners
        )

    @cached_property
    def underflow(self) -> int | None:
        """The first column, in the order of filling, that plain floats would round to all zeros.

        Floats lose digits just before they reach 0, so the last stretch is run again in floats to find it.
        """
        order = -1 if self.backward else 1
        logs = self.logs[::order]
        stretches = range(0, len(logs), _STRETCH)
        tiny = (
            np.flatnonzero(logs[at : at + _STRETCH].max(axis=1) < _LOG_SMALLEST_NORMAL) + at
            for at in stretches
        )
        place = max(next((int(found[0]) for found in tiny if len(found)), 0) - 1, 0)
        if (
            not -np.inf < logs[min(place + 1, len(logs) - 1)].max() < _LOG_SMALLEST_NORMAL
            or logs[place].max() > 700
        ):
            return None
        cells = np.exp(logs[place])
        step = backward_step if self.backward else viterbi_step if self.maximises else forward_step
        for later in range(place + 1, min(len(logs), place + 5000)):
            t = self._place(later)
            emitted = np.exp(self.result.log_emissions[t + self.backward])
            cells = step(cells, self.model.transition, emitted)
            if not cells.any():
                return t if self.is_alive(t) else None
        return None

    def _terms(
        self, factors: _Factors, t: int, winners: Sequence[int] = ()
    ) -> tuple[dict[int, list[Factor]], np.ndarray]:
        """Choose the sources to write out: all of a few, or else the largest. Any emission is that of `t`."""
        products = np.sum(list(factors.values()), axis=0)
        alive = np.flatnonzero(products > -np.inf)
        few = len(products) <= _MOST_TERMS or len(alive) <= _LEADING_TERMS + 1
        shown = largest(products, _MOST_TERMS if few else _LEADING_TERMS, [w for w in winners if w in alive])
        roles = [role for role in factors if role != "emission" or not self.is_silent(t)]
        terms = {j: [(float(factors[role][j]), role) for role in roles] for j in shown}
        products[shown] = -np.inf
        return terms, products[products > -np.inf]
