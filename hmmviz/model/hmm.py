"""The hidden Markov model: θ = (π, A, B), with names."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.model import checks
from hmmviz.model.arrays import Array, Immutable, log, read_only
from hmmviz.model.categorical import Categorical
from hmmviz.model.emission import Emission, brief
from hmmviz.model.loops.rows import aligned
from hmmviz.model.sequences import abridged


class HMM(Immutable):
    """An immutable, validated hidden Markov model.

    start[i]          π_i  = P(x_1 = i)
    transition[i, j]  a_ij = P(x_t+1 = j | x_t = i): row = from, column = to
    emission          b_i(y): a table with one column for each symbol, `Poisson(...)` or `Gaussian(...)`
    stop[i]           optional: P(the sequence ends | x_t = i). Each transition row plus its stop sums to 1.
    """

    states: tuple[Any, ...]
    start: Array
    transition: Array
    emission: Any  # An Emission. Which attributes it has depends on its family.
    stop: Array | None

    def __init__(
        self,
        *,
        start: Any,
        transition: Any,
        emission: Any,
        states: Iterable[Hashable] | None = None,
        symbols: Iterable[Hashable] | None = None,
        stop: Any = None,
    ) -> None:
        names = checks.labels(states, checks.numbers(start, "start").size, "states")
        start = checks.normalised(checks.per_state(start, "start", names), "start")
        transition = checks.table(transition, "transition", names, len(names))
        if stop is None:
            transition = checks.normalised(transition, "transition", names)
        else:
            rows = np.column_stack([transition, checks.per_state(stop, "stop", names)])
            rows = checks.normalised(rows, "transition (with stop)", names)
            transition, stop = rows[:, :-1].copy(), rows[:, -1].copy()
        emission = _emission(emission, names, symbols)
        self._set(states=names, start=start, transition=transition, emission=emission, stop=stop)

    @property
    def symbols(self) -> Any:
        """The tuple of symbols, or None if the model emits numbers."""
        return self.emission.symbols

    @property
    def n_states(self) -> int:
        return len(self.states)

    @property
    def n_parameters(self) -> int:
        """How many numbers are free to vary: each row's entries, less one for its sum."""
        N = self.n_states
        return N - 1 + N * (N - 1 if self.stop is None else N) + self.emission.n_parameters

    @cached_property
    def ending(self) -> Array:
        """The factor for ending in each state: `stop`, or ones."""
        return read_only(np.ones(self.n_states)) if self.stop is None else self.stop

    @cached_property
    def log_start(self) -> Array:
        return read_only(log(self.start))

    @cached_property
    def log_transition(self) -> Array:
        return read_only(aligned(log(self.transition)))

    @property
    def exits(self) -> Array:
        """Each state's ways out, summing to 1: its transitions, then its stop if there is one."""
        return self.transition if self.stop is None else np.column_stack([self.transition, self.stop])

    def replace(self, **fields: Any) -> HMM:
        """A validated copy with some of the constructor's arguments changed."""
        kept = {name: getattr(self, name) for name in ("states", "start", "transition", "emission", "stop")}
        if "emission" in fields and not isinstance(fields["emission"], Emission):
            kept["symbols"] = self.symbols
        return HMM(**{**kept, **fields})

    def _with(self, start: Array, exits: Array, emission: Emission) -> HMM:
        """A copy that skips validation, for arrays that the library has just computed."""
        transition, stop = (exits, None) if self.stop is None else (exits[:, :-1].copy(), exits[:, -1].copy())
        new = object.__new__(HMM)
        new._set(states=self.states, start=start, transition=transition, emission=emission, stop=stop)
        return new

    def permute(self, order: Sequence[int], states: Iterable[Hashable] | None = None) -> HMM:
        """The same model with its state `order[i]` in place i. Names move too, unless `states` is given."""
        order = list(order)
        if sorted(order) != list(range(self.n_states)):
            raise ValueError(f"order must list each index from 0 to {self.n_states - 1} once, not {order}.")
        return HMM(
            states=[self.states[i] for i in order] if states is None else states,
            start=self.start[order],
            transition=self.transition[np.ix_(order, order)],
            emission=self.emission.permute(order),
            stop=None if self.stop is None else self.stop[order],
        )

    def names(self, indices: Array) -> list[Any]:
        """The names of the states with these indices."""
        return np.fromiter(self.states, dtype=object)[indices].tolist()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, HMM)
            and self.states == other.states
            and np.array_equal(self.start, other.start)
            and np.array_equal(self.exits, other.exits)
            and self.emission == other.emission
        )

    def __hash__(self) -> int:
        return hash((self.states, self.start.tobytes(), self.transition.tobytes(), self.emission))

    def __repr__(self) -> str:
        is_table = type(self.emission) is Categorical
        fields = {
            "states": abridged(self.states),
            "symbols": self.symbols and abridged(self.symbols),
            "start": brief(self.start),
            "transition": brief(self.transition),
            "emission": brief(self.emission.probabilities) if is_table else repr(self.emission),
            "stop": self.stop is not None and brief(self.stop),
        }
        return "HMM(\n" + "".join(f"    {name}={text},\n" for name, text in fields.items() if text) + ")"


def _emission(given: Any, states: tuple[Any, ...], symbols: Iterable[Hashable] | None) -> Emission:
    names = None if symbols is None else checks.labels(symbols, 0, "symbols")
    if not isinstance(given, Emission):
        table = checks.table(given, "emission", states, len(names) if names else None)
        return Categorical(checks.normalised(table, "emission", states), names)
    if given.n_states != len(states):
        raise ValueError(f"emission describes {given.n_states} states, but the model has {len(states)}.")
    if names is None or names == given.symbols:
        return given
    if given.symbols is None:
        raise ValueError(f"{type(given).__name__} emits numbers, so the model cannot have symbols.")
    return given.replace(symbols=names)


def check_model(model: Any) -> HMM:
    """Catch the commonest slip in a call: something else in the model's place."""
    if not isinstance(model, HMM):
        raise ValueError(f"The first argument must be an HMM, not {type(model).__name__}.")
    return model
