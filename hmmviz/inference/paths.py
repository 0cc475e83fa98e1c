"""The possible paths behind a sequence, best first.

Paths grow from the last step to the first. Viterbi's δ gives the best way to finish each one, so it is
known at every step how far a path will fall short of the best, and only the k most promising are kept.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import BLOCK, TIE, Array, log, read_only, tied_with
from hmmviz.inference.forward import filtered_trellis, impossible
from hmmviz.inference.logs import Trellis, fill
from hmmviz.inference.result import Path, Result, read
from hmmviz.inference.viterbi import viterbi_recursion
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.alphabet import Alphabet
from hmmviz.model.checks import TooLarge, whole_number
from hmmviz.model.sequences import as_sequence

MAX_PATHS = 1_000_000
MAX_PATH_STEPS = 50_000_000  # Paths times their length.
CHEAP_COUNT = 2_000  # The longest sequence whose paths are counted exactly when not all are listed.


class Stretch(NamedTuple):
    """Steps over which the list stays the same: each path's trail, and its place in the list after them."""

    steps: slice
    trails: Array
    parents: Array


class Shortlist(NamedTuple):
    """The most promising paths at one step: how far each falls short, and its place in the list after it.

    Path p is in state `here[trails[p]]`. A detour from there is listed only if it is within the allowance.
    """

    losses: Array
    parents: Array
    trails: Array
    here: Array
    allowances: Array

    @classmethod
    def of(cls, states: Array, losses: Array, parents: Array, k: int, N: int) -> "Shortlist":
        least = np.full(N, np.inf)
        np.minimum.at(least, states, losses)
        here = (least < np.inf).nonzero()[0]
        worst = losses.max() if len(losses) == k else np.inf
        trails = ((least < np.inf).cumsum() - 1).astype(np.min_scalar_type(N))[states]
        return cls(losses, parents, trails, here, worst + 2 * _slack(worst) - least[here])

    def extended(self, extra: Array, k: int) -> "Shortlist":
        """The list one step earlier, where going from `here[n]` back to state i loses `extra[n, i]`."""
        candidates, N = (self.losses[:, None] + extra[self.trails]).ravel(), extra.shape[1]
        kept = _smallest(candidates, k)
        parents, states = np.divmod(kept.astype(np.int32), N)
        return self.of(states, candidates[kept], parents, k, N)


@dataclass(frozen=True)
class Factors:
    """The log factors of every path's product."""

    log_start: Array
    log_a: Array
    log_b: Array
    log_end: Array

    @cached_property
    def _deltas(self) -> Trellis:
        return fill(viterbi_recursion, self.log_start, self.log_a, self.log_b)

    @property
    def delta(self) -> Array:
        return self._deltas.logs

    def count(self, enough: float = math.inf) -> int:
        """The number of possible paths, or any number above `enough` as soon as there are that many."""
        reachable, N = self.delta > -np.inf, len(self.log_a)
        kind = object if enough == math.inf else np.int64
        moves = (self.log_a > -np.inf).astype(np.int64).astype(kind, copy=False)
        ways = (reachable[-1] & (self.log_end > -np.inf)).astype(np.int64).astype(kind)
        for t in range(len(reachable) - 2, -1, -1):
            if ways.sum() > enough:
                break
            ways = np.where(reachable[t], moves @ ways, np.zeros(N, kind))
        return int(ways.sum())

    def best(self, k: int) -> tuple[Array, Array]:
        """The k best paths as rows of state indices, and their log probabilities."""
        T, N = self.delta.shape
        last = self.delta[-1] + self.log_end
        losses = _shortfalls(last)
        states = _smallest(losses, k)
        listed = Shortlist.of(states, losses[states], np.arange(len(states)), k, N)
        log_into, trails = self.log_a.T.copy(), np.empty((T, min(k, N)), np.int32)
        stretches: list[Stretch] = []
        met: dict[tuple[bytes, ...], Shortlist] = {}  # Where many paths tie, the same choices keep coming up.
        t = T - 1
        while True:
            # Paths in one state share a trail, until a second choice is good enough to enter the list.
            first = _compiled.until_detour(self.delta, log_into, t, listed.here, listed.allowances, trails)
            stretches.append(Stretch(slice(first, t + 1), listed.trails, listed.parents))
            if not first:
                break
            t, states = first - 1, trails[first, : len(listed.here)]
            case = listed.losses.tobytes(), listed.trails.tobytes(), states.tobytes(), self.delta[t].tobytes()
            if case not in met:
                if len(met) * (k + N) > BLOCK:
                    met.clear()
                met[case] = listed.extended(_shortfalls(self.delta[t] + log_into[states]), k)
            listed = met[case]
        order = _ranked(losses := listed.losses)
        found = _unwind(trails.astype(np.min_scalar_type(N)), stretches, order)
        return found, self._deltas.scales.sum() + last.max() - losses[order]


def _shortfalls(scores: Array) -> Array:
    """How far each score is below the best in its row, which is possible: 0 in a tie, inf if it is not."""
    best = np.maximum.reduce(scores, axis=-1, keepdims=True)
    return np.where(scores >= tied_with(best), 0.0, best - scores)


def _slack(loss: Any) -> Any:
    """How far another loss may lie from this one, and still tie with it."""
    return TIE * (1 + loss / 100)


def _groups(ascending: Array) -> Array:
    """A number for each loss, which it shares with those that it ties with."""
    lower, higher = ascending[:-1], ascending[1:]
    begins = np.zeros(len(ascending), dtype=np.int64)
    # Only Viterbi's own ties have a loss of exactly 0, and nothing may come before them.
    begins[1:] = higher - lower > _slack(higher) * (lower != 0)
    return begins.cumsum()


def _ranked(losses: Array) -> Array:
    """Indices from least loss to most. Tied losses stay in their order, which is that of the tie rule."""
    order = losses.argsort(kind="stable")
    return order[np.lexsort((order, _groups(losses[order])))]


def _smallest(losses: Array, k: int) -> Array:
    """The first k of the finite losses as `_ranked` has them, in index order. Only values need sorting."""
    finite = losses < np.inf
    if np.count_nonzero(finite) <= k:
        return finite.nonzero()[0]
    ascending = np.sort(losses[finite])
    groups = _groups(ascending)
    first, after = groups.searchsorted([groups[k - 1], groups[k - 1] + 1])
    chosen = losses < ascending[first]
    tied = (~chosen & (losses <= ascending[after - 1])).nonzero()[0]
    chosen[tied[: k - first]] = True
    return chosen.nonzero()[0]


def _unwind(trails: Array, stretches: list[Stretch], slots: Array) -> Array:
    """Follow each path from the first step to the last, through the changes of the list."""
    found = np.empty((len(slots), len(trails)), dtype=trails.dtype)
    for steps, own, parents in reversed(stretches):
        found[:, steps] = trails[steps].T[own[slots]]
        slots = parents[slots]
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Paths(Result, Sequence[Path]):
    """A sequence of `Path`, best first. `complete` is True if no possible path is left out."""

    _factors: Factors
    _indices: Array
    log_probabilities: Array
    complete: bool

    def __len__(self) -> int:
        return len(self.log_probabilities)

    def __getitem__(self, rank: Any) -> Any:
        if isinstance(rank, slice):
            return [self[each] for each in range(len(self))[rank]]
        indices = read_only(self._indices[rank].astype(np.int64))
        return Path(self.model, self.data, indices, float(self.log_probabilities[rank]))

    @cached_property
    def log_likelihood(self) -> float:
        """The log of the sum over all possible paths, listed or not."""
        factors = self._factors
        return filtered_trellis(factors.log_start, factors.log_a, factors.log_b).log_total(factors.log_end)

    @cached_property
    def total(self) -> int | None:
        """How many paths are possible, or None if the sequence is too long to count them quickly."""
        if self.complete:
            return len(self)
        cheap = self.length <= CHEAP_COUNT and self.length * self.model.n_states**2 <= 500 * CHEAP_COUNT
        return self._factors.count() if cheap else None

    def __repr__(self) -> str:
        key = "printed.all_paths" if self.complete else "printed.best_paths"
        head = self._summary(say(key, n=f"{len(self):,}"))
        return "\n  ".join([head, *map(repr, self[:10]), *["..."] * (len(self) > 10)])


def paths(model: HMM, y: Any, k: int | None = None, *, end: int | None = None) -> Paths:
    """The paths that can produce `y`, best first: all of them, or the `k` best.

    With the state index `end`, only those that end there, with no stop factor: the terms of a forward cell.
    """
    data = read(model, y)
    k = None if k is None else whole_number(k, "k")
    if end is not None and whole_number(end, "end", least=0) >= model.n_states:
        raise ValueError(f"end must be a state index below {model.n_states}, not {end}.")
    ending = model.ending if end is None else np.eye(model.n_states)[end]
    log_b = Result(model, data).log_emissions
    factors = Factors(model.log_start, model.log_transition, log_b, log(ending))
    limit = max(1, min(MAX_PATHS, MAX_PATH_STEPS // len(log_b)))
    possible = factors.count(enough=min(k or limit, limit))
    if not possible:
        if end is None:
            raise impossible(model, data)
        return Paths(model, data, factors, np.empty((0, len(log_b))), np.empty(0), True)
    wanted = min(k or possible, possible)
    if wanted > limit:
        raise TooLarge(
            f"More than {limit:,} paths of {len(log_b):,} steps are possible, too many to list. Use "
            f"paths(model, y, k={min(10, limit)}) for the best, or log_likelihood(model, y) for their sum."
        )
    indices, scores = factors.best(wanted)
    return Paths(model, data, factors, indices, read_only(scores), wanted == possible)


def joint_log_probabilities(result: Result, paths: Array) -> Array:
    """log [π · b · a · b ⋯ a · b · stop] along each row of states."""
    model, blocks, N = result.model, result.data.blocks(result.model.emission), result.model.n_states
    scores = model.log_start[paths[:, 0]] + model.log_ending[paths[:, -1]]

    def add(block: _compiled.Block, turn: _compiled.Turn) -> None:
        log_b, rows = blocks.log_table(block.steps)
        states, following = paths[:, block.steps], paths[:, 1:][:, block.steps]
        emitted = log_b.take(rows * np.intp(N) + states).sum(axis=1)
        moved = model.log_transition.take(states[:, : following.shape[1]] * N + following).sum(axis=1)
        with turn:
            scores[:] += emitted + moved

    blocks.each(add)
    return scores


def score_path(model: HMM, y: Any, states: Any) -> Path:
    """The joint probability of `y` and a path of your choice, given as state names."""
    result = Result(model, read(model, y))
    indices = Alphabet(model.states, "state").encode(as_sequence(states)).astype(np.int64)
    if len(indices) != result.length:
        raise ValueError(f"The path has {len(indices)} states, but there are {result.length} observations.")
    if indices.max() == model.n_states:
        raise ValueError(f"The path has a gap at t = {indices.argmax() + 1}; it needs a state at every step.")
    return Path(
        model, result.data, read_only(indices), float(joint_log_probabilities(result, indices[None])[0])
    )
