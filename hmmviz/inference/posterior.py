"""Posteriors: where the chain was, given the whole sequence. Rabiner (1989), equations 27 and 37."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import BLOCK, TIE, Array, read_only, row_totals
from hmmviz.inference.backward import Backward
from hmmviz.inference.forward import Forward, impossible
from hmmviz.inference.result import Each, Result, check_table, read, step_index
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.checks import check_size
from hmmviz.model.sequences import Batch

MAX_XI = 100_000_000


def gamma_from(forward: Forward, backward: Backward) -> Array:
    """γ_i(t) = α_i(t) β_i(t) / P(y), where P(y) is the sum of the numerators at any one time."""
    return _compiled.shares(forward.log_filtered + backward.log_relative)


def xi_from(forward: Forward, backward: Backward, first: int, last: int) -> Array:
    """ξ_ij(t) = α_i(t) a_ij b_j(y_t+1) β_j(t+1) / P(y) for first ≤ t < last: a column for each a_ij > 0."""
    i, j = forward.model._arrows
    ahead = forward.log_emissions[first + 1 : last + 1] + backward.log_relative[first + 1 : last + 1]
    behind, ahead = forward.log_filtered[first:last].take(i, axis=1), _compiled.levelled(ahead)[0]
    logs = behind + forward.model.log_transition[i, j] + ahead.take(j, axis=1)
    return _compiled.shares_in_parts(logs, forward.model.n_states) if len(i) else logs


@dataclass(frozen=True, eq=False, repr=False)
class Posterior(Result):
    """`gamma[t, i]` is P(x_t = i | y)."""

    gamma: Array
    log_likelihood: float

    @cached_property
    def forward(self) -> Forward:
        return Forward(self.model, self.data)

    @cached_property
    def backward(self) -> Backward:
        return Backward(self.model, self.data)

    @cached_property
    def xi(self) -> Array:
        """`xi[t, i, j]` is P(x_t = i, x_t+1 = j | y)."""
        instead = "Use .xi_at(t) for one step, or hmmviz.learning.expected_counts for the sum over steps."
        check_size((self.length - 1) * self.model.n_states**2, "ξ", instead, MAX_XI)
        return read_only(self._xi(0, self.length - 1))

    def xi_at(self, t: int) -> Array:
        """`xi[t]`, without building the rest."""
        t = step_index(t, self.length - 1)
        return self._xi(t, t + 1)[0]

    def _xi(self, first: int, last: int) -> Array:
        xi, (i, j) = np.zeros((last - first, *self.model.transition.shape)), self.model._arrows
        xi[:, i, j] = xi_from(self.forward, self.backward, first, last)
        return xi

    @cached_property
    def indices(self) -> Array:
        """The most probable state at each step. The lowest index wins a tie."""
        best = self.gamma.max(axis=1, keepdims=True)
        return read_only(np.argmax(self.gamma >= best * (1 - TIE), axis=1))

    @cached_property
    def path(self) -> list[Any]:
        """The names of `indices`. Each is chosen alone, so together they may be impossible."""
        return self.model.names(self.indices)

    @cached_property
    def path_is_possible(self) -> bool:
        """False if `path` takes a transition of probability 0."""
        return bool(self.model.transition[self.indices[:-1], self.indices[1:]].all())

    def __repr__(self) -> str:
        return self._summary(say("printed.likelihood", value=f"{self.log_likelihood:.6g}"))


@dataclass(frozen=True, eq=False, repr=False)
class Smoothed(Each[Posterior]):
    """The `Posterior` of each sequence. `gamma` holds their tables end to end, cut at `bounds`."""

    gamma: Array
    log_likelihoods: Array

    def _result(self, s: int, data: Batch, steps: slice) -> Posterior:
        return Posterior(self.model, data, self.gamma[steps], float(self.log_likelihoods[s]))


def posterior(model: HMM, y: Any) -> Posterior:
    """The probability of each state at each step, given all of `y`."""
    data = read(model, y)
    gamma, scores = _gammas(model, data)
    return Posterior(model, data, gamma, float(scores[0]))


def smooth(model: HMM, *sequences: Any) -> Smoothed:
    """`posterior` for many sequences in one call: a sequence of `Posterior`, in the same order."""
    data = read(model, *sequences)
    return Smoothed(model, data, *_gammas(model, data))


def _gammas(model: HMM, data: Batch) -> tuple[Array, Array]:
    check_table(model, len(data.values))
    fast = _compiled.both_passes(model.chain, data.blocks(model.emission), *data.tabulated)
    for s, forward, backward in _untrusted(model, data, fast.scores):
        fast.gamma[data.spans[s]] = gamma_from(forward, backward)
    return read_only(fast.gamma), read_only(fast.scores)


class Expectations(NamedTuple):
    """Sums over all sequences: γ(1), Σ_t ξ(t), γ(T), and γ(t) summed by the rows of `Batch.tabulated`."""

    log_likelihood: float
    start: Array
    transition: Array
    stop: Array
    weights: Array


def expectations(model: HMM, data: Batch) -> Expectations:
    """What the E-step needs of the posterior. ξ is summed as it is made, and never stored."""
    check_table(model, len(data.values))
    levels, rows = data.tabulated
    by_level = levels is not data.values
    scores, firsts, lasts, weights, transitions = _compiled.both_passes(
        model.chain, data.blocks(model.emission), levels, rows, count=True
    )
    for s, forward, backward in _untrusted(model, data, scores):
        gamma, arrows = gamma_from(forward, backward), model._arrows
        firsts[s], lasts[s] = gamma[0], gamma[-1]
        if by_level:
            np.add.at(weights, rows[data.spans[s]], gamma)
        else:
            weights[data.spans[s]] = gamma
        block = max(1, BLOCK // max(model.n_states, len(arrows[0])))
        for t in range(0, len(gamma) - 1, block):
            transitions[arrows] += xi_from(forward, backward, t, min(t + block, len(gamma) - 1)).sum(axis=0)
    if len(scores) == 1:  # Three sums of one term would show in the time of a short iteration.
        return Expectations(float(scores[0]), firsts[0], transitions, lasts[0], weights)
    total = np.add.reduce
    return Expectations(float(row_totals(scores)[0]), total(firsts), transitions, total(lasts), weights)


def _untrusted(model: HMM, data: Batch, scores: Array) -> Iterator[tuple[int, Forward, Backward]]:
    """The trellises of each sequence that the fast path gave up on. Its entry in `scores` is corrected."""
    for s in np.isnan(scores).nonzero()[0].tolist():
        part = data.part(s, s + 1)
        forward = Forward(model, part)
        scores[s] = forward._trellis.log_total(model.log_ending)
        if scores[s] == -np.inf:
            raise impossible(model, data, s)
        yield s, forward, Backward(model, part)
