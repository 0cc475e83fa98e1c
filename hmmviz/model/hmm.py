"""The hidden Markov model: θ = (π, A, B), with names."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.arrays import Array, Immutable, cumulative, log, read_only
from hmmviz.model import checks, labelled
from hmmviz.model.alphabet import Alphabet
from hmmviz.model.categorical import Categorical
from hmmviz.model.emission import Emission, brief
from hmmviz.model.sequences import abridged
from hmmviz.model.tabular import Tabular


class HMM(Immutable, Tabular):
    """An immutable, validated hidden Markov model.

    start[i]          π_i  = P(x_1 = i)
    transition[i, j]  a_ij = P(x_t+1 = j | x_t = i): row = from, column = to
    emission          b_i(y): a table with one column for each symbol, or a family such as `Poisson(...)`.
                      Without it the model is a plain Markov chain, whose states are `observed`.
    stop[i]           optional: P(the sequence ends | x_t = i). Each transition row plus its stop sums to 1.
    excerpt           whether the tables are cut from larger ones, so that a row may sum to less than 1

    Dicts and pandas objects are matched by label. Rounded rows, such as (0.333, 0.333, 0.333), stay as typed.
    """

    states: tuple[Any, ...]
    start: Array
    transition: Array
    emission: Emission
    stop: Array | None
    excerpt: bool = False
    observed: bool = False

    def __init__(
        self,
        *,
        start: Any,
        transition: Any,
        emission: Any = None,
        states: Iterable[Hashable] | None = None,
        symbols: Iterable[Hashable] | None = None,
        stop: Any = None,
        excerpt: bool = False,
    ) -> None:
        if not isinstance(excerpt, bool | np.bool_):
            raise ValueError(f"excerpt must be True or False, not {excerpt!r}.")
        if states is None:
            states = _states(start, transition, emission, stop)
        count = checks.numbers(labelled.entries(start), "start").size
        names = checks.labels(states, count, "states")
        start = checks.per_state(labelled.in_order(start, names, "start", absent=0.0), "start", names)
        checks.check_sums(start, "start", names, excerpt)
        # A state that always stops needs no row of transitions, and an excerpt may leave one out.
        absent: object = None if stop is None and not excerpt else {}
        rows = labelled.in_order(transition, names, "transition", absent=absent)
        rows = labelled.with_columns(rows, names, "transition", "state")
        transition = checks.table(rows, "transition", names, len(names))
        if stop is None:
            checks.check_sums(transition, "transition", names, excerpt)
        else:
            stop = checks.per_state(labelled.in_order(stop, names, "stop", absent=0.0), "stop", names)
            checks.check_sums(np.column_stack([transition, stop]), "transition (with stop)", names, excerpt)
        self._set(excerpt=bool(excerpt), observed=emission is None)
        emission = _itself(names, symbols) if self.observed else _emission(emission, names, symbols, excerpt)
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
        emitted = 0 if self.observed else self.emission.n_parameters
        return N - 1 + N * (N - 1 if self.stop is None else N) + emitted

    @cached_property
    def ending(self) -> Array:
        """The factor for ending in each state: `stop`, or ones."""
        return read_only(np.ones(self.n_states)) if self.stop is None else self.stop

    @property
    def chain(self) -> tuple[Array, Array, Array]:
        """All but the emissions: `start`, `transition` and `ending`."""
        return self.start, self.transition, self.ending

    @cached_property
    def log_start(self) -> Array:
        return read_only(log(self.start))

    @cached_property
    def log_ending(self) -> Array:
        return np.zeros(self.n_states) if self.stop is None else read_only(log(self.stop))

    @cached_property
    def log_transition(self) -> Array:
        return read_only(log(self.transition))

    @property
    def exits(self) -> Array:
        """Each state's ways out, summing to 1: its transitions, then its stop if there is one."""
        return self.transition if self.stop is None else np.column_stack([self.transition, self.stop])

    @cached_property
    def _arrows(self) -> tuple[Array, ...]:
        """The i and the j of each a_ij > 0."""
        return np.divmod(np.flatnonzero(self.transition > 0), self.n_states)

    @cached_property
    def _running_totals(self) -> Array:
        """What a sample's draws land in: a row for each state's `exits`, and a last one for `start`."""
        N = self.n_states
        rows = np.zeros((N + 1, N + 1))
        rows[:N, : self.exits.shape[1]], rows[N, :N] = self.exits, self.start
        return read_only(cumulative(rows))

    def normalised(self) -> HMM:
        """This model with each rounded row rescaled to sum to 1, for work that needs whole distributions."""
        if self.excerpt:
            raise ValueError(
                "This model is an excerpt, so it lacks part of each row. It can evaluate and decode, but to "
                "sample, forecast, learn or compare models you need whole tables, whose rows sum to 1."
            )
        return self._rescaled or self

    @cached_property
    def _rescaled(self) -> HMM | None:
        old = self.start, self.exits, self.emission
        new = checks.rescaled(old[0]), checks.rescaled(old[1]), self.emission.normalised()
        return None if all(map(operator.is_, old, new)) else self._with(*new)

    def replace(self, **fields: Any) -> HMM:
        """A validated copy with some of the constructor's arguments changed."""
        names = ("states", "start", "transition", "stop", "excerpt", *["emission"] * (not self.observed))
        kept = {name: getattr(self, name) for name in names}
        if not self.observed and not isinstance(fields.get("emission"), Emission | None):
            kept["symbols"] = self.symbols
        return HMM(**{**kept, **fields})

    def _with(self, start: Array, exits: Array, emission: Emission) -> HMM:
        """A copy that skips validation, for arrays that the library has just computed."""
        transition, stop = (exits, None) if self.stop is None else (exits[:, :-1].copy(), exits[:, -1].copy())
        new = object.__new__(HMM)
        new._set(excerpt=self.excerpt, observed=self.observed)
        new._set(states=self.states, start=start, transition=transition, emission=emission, stop=stop)
        return new

    def permute(self, order: Sequence[int], states: Iterable[Hashable] | None = None) -> HMM:
        """The same model with its state `order[i]` in place i. Names move too, unless `states` is given."""
        order = list(order)
        if sorted(order) != list(range(self.n_states)):
            raise ValueError(f"order must list each index from 0 to {self.n_states - 1} once, not {order}.")
        return self.replace(
            states=[self.states[i] for i in order] if states is None else states,
            start=self.start[order],
            transition=self.transition[np.ix_(order, order)],
            emission=None if self.observed else self.emission.permute(order),
            stop=None if self.stop is None else self.stop[order],
        )

    def names(self, indices: Array) -> list[Any]:
        """The names of the states with these indices."""
        return np.fromiter(self.states, dtype=object)[indices].tolist()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, HMM)
            and (self.states, self.excerpt, self.observed) == (other.states, other.excerpt, other.observed)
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
            "emission": brief(self.emission.as_table()) if is_table else repr(self.emission),
            "stop": self.stop is not None and brief(self.stop),
            "excerpt": self.excerpt,
        }
        if self.observed:
            del fields["symbols"], fields["emission"]
        return "HMM(\n" + "".join(f"    {name}={text},\n" for name, text in fields.items() if text) + ")"


def _states(start: Any, transition: Any, emission: Any, stop: Any) -> Sequence[Any] | None:
    """The states that the tables' own labels name, or None."""
    tables = [transition]
    rows = labelled.labels_of(transition)
    if rows is None and hasattr(transition, "columns") and len(transition):
        tables.append(transition.iloc[0])  # The header of a square table is the likely order of its rows.
    if isinstance(emission, Emission):
        # A parameter that is the same in every state, such as a shared variance, needs no order.
        unequal = {name: array for name, array in emission.parameters.items() if (array != array[:1]).any()}
        tables += {**unequal, **emission._labelled}.values()
    elif emission is not None:
        tables.append(emission)
    names = labelled.shared_labels([*tables, start, *[stop] * (stop is not None)], "states")
    if not (names and rows):
        return names
    # A label that the chain never mentions is a mistake in another table, whose own check will name it.
    chain = (transition, stop, *labelled.entries(transition))
    mentioned = {label for part in chain for label in labelled.labels_of(part, names) or ()}
    return [name for name in names if name in mentioned]


def _itself(states: tuple[Any, ...], symbols: Iterable[Hashable] | None) -> Emission:
    """What a plain Markov chain emits: each state's own name, with probability 1."""
    if symbols is not None and checks.labels(symbols, 0, "symbols") != states:
        raise ValueError("A model with symbols needs an emission table. For a Markov chain, give neither.")
    return Categorical(np.eye(len(states)), states)._with(alphabet=Alphabet(states, "state"))


def _emission(
    given: Any, states: tuple[Any, ...], symbols: Iterable[Hashable] | None, excerpt: bool
) -> Emission:
    names = None if symbols is None else checks.labels(symbols, 0, "symbols")
    if not isinstance(given, Emission):
        return Categorical.from_parameters({"probabilities": given}, states, names, excerpt)
    if given.symbols is None and names is not None:
        raise ValueError(f"{type(given).__name__} emits numbers, so the model cannot have symbols.")
    changes = {name: labelled.in_order(values, states, name) for name, values in given._labelled.items()}
    for name, values in given._labelled.items():
        if not given.is_table:  # Its dimensions are already in order, and must stay so.
            rows = labelled.labels_of(values, states)
            changes[name] = given.parameters[name][list(map(rows.index, states)) if rows else slice(None)]
    if names not in (None, given.symbols):
        changes["symbols"] = names
    if isinstance(given, Categorical) and given.excerpt != excerpt:
        changes["excerpt"] = excerpt
    given = given.replace(**changes) if changes else given
    if given.n_states != len(states):
        raise ValueError(f"emission describes {given.n_states} states, but the model has {len(states)}.")
    return given._with() if changes else given


def check_model(model: Any) -> HMM:
    """Refuse anything but an HMM, which is the commonest mistake in a call."""
    if not isinstance(model, HMM):
        raise ValueError(f"The first argument must be an HMM, not {type(model).__name__}.")
    return model
