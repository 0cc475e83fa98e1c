"""What went wrong in a run, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from hmmviz.arrays import Array, least
from hmmviz.language import say
from hmmviz.learning.baum_welch import Counts
from hmmviz.model import HMM

Kind = Literal["emptied", "inseparable", "variance_floor"]

NEARLY_EMPTY = 1e-8  # Expected visits to a state, over all the data.
SAME = 1e-12


@dataclass(frozen=True)
class Note:
    """A `kind` of trouble, the names of the `states` in it, and the first model in the run that shows it."""

    kind: Kind
    states: tuple[Any, ...]
    iteration: int

    def __str__(self) -> str:
        *others, last = map(repr, self.states)
        key = "printed.note.states" if others else "printed.note.state"
        states = say(key, others=", ".join(others), last=last)
        return say(f"printed.note.{self.kind}", states=states, iteration=self.iteration)


class Notes:
    """Collects a run's notes, naming each state once for each kind."""

    def __init__(self, frozen: Mapping[str, Array]) -> None:
        self.frozen = frozen
        self.found: list[Note] = []
        self.named: dict[Kind, list[int]] = {}
        self.m_steps: dict[int, tuple[HMM, dict[str, Array]]] = {}  # The last two, with the family's sums.

    def after_e_step(self, model: HMM, counts: Counts, iteration: int) -> None:
        if least(counts.occupancy) < NEARLY_EMPTY:
            self.add("emptied", model, counts.occupancy < NEARLY_EMPTY, iteration)

    def after_m_step(self, model: HMM, counts: Counts, iteration: int) -> None:
        self.m_steps[iteration] = model, {key: sums for key, sums in counts.emission.items() if key[0] != "_"}
        self.m_steps.pop(iteration - 2, None)
        held = model.emission.at_floor(counts.emission, self.frozen)
        if held is not None and np.count_nonzero(held):
            self.add("variance_floor", model, held, iteration)

    def add(self, kind: Kind, model: HMM, which: Array, iteration: int) -> None:
        named = self.named.setdefault(kind, [])
        if new := [i for i in which.nonzero()[0].tolist() if i not in named]:
            named += new
            self.found.append(Note(kind, tuple(model.names(np.array(new))), iteration))


def inseparable(models: Sequence[HMM]) -> list[Note]:
    """Notes of the states that began as copies of each other, and that every update left so."""
    notes = Notes({})
    if len(models) > 1 and _may_have_copies(first := models[0]):
        twins = _copies(first) & _copies(models[-1]) & _same_transitions(first)
        for group in twins[twins.sum(axis=1) > 1]:
            notes.add("inseparable", first, group, 0)
    return notes.found


def _may_have_copies(model: HMM) -> bool:
    """Compare just one number of each state, which is quick and rules out copies in nearly every model."""
    table = next(iter(model.emission.parameters.values()), np.empty(0))
    firsts = sorted(table.reshape(model.n_states, -1)[:, :1].ravel().tolist())
    return any(high - low <= 2 * SAME * abs(high) for low, high in pairwise(firsts))


def _copies(model: HMM) -> Array:
    """For each pair of states, whether they emit alike."""
    rows, same = model.emission.as_table(), np.ones((model.n_states, model.n_states), bool)
    for columns in (rows[:, :1], rows):  # One column rules out most pairs at little cost.
        for i in np.flatnonzero(same.sum(axis=1) > 1):
            same[i] &= (np.abs(columns - columns[i]) <= SAME * np.abs(columns[i])).all(axis=1)
    return same


def _same_transitions(model: HMM) -> Array:
    """For each pair of states, whether they have the same ways out, or would if the two swapped names."""
    exits, N = model.exits, model.n_states
    alike = np.empty((N, N), dtype=bool)
    for i in range(N):
        differs = np.abs(exits - exits[i]) > SAME
        differs[:, i] = differs[np.arange(N), np.arange(N)] = False
        alike[i] = ~differs.any(axis=1)
    return alike
