"""The M-step and the loop of Baum-Welch as a learner works them, with any known mistake."""

from typing import NamedTuple

import numpy as np

from hmmviz.arrays import Array
from hmmviz.practice.mistakes import RIGHT, Mistakes, Stage
from hmmviz.practice.recursions import Problem, chosen, normalised, posterior

TABLES: tuple[Stage, ...] = ("start", "transition", "emission")


class Counts(NamedTuple):
    """The sums that an M-step divides: γ at the first and last times, Σ γ, Σ ξ, and Σ γ by symbol."""

    first: Array
    last: Array
    occupancy: Array
    transition: Array
    emission: Array

    @classmethod
    def of(cls, gamma: Array, xi: Array, y: Array, n_symbols: int) -> "Counts":
        """Add up the posterior of one sequence."""
        return cls(gamma[0], gamma[-1], gamma.sum(axis=0), xi.sum(axis=0), gamma.T @ np.eye(n_symbols)[y])


@np.errstate(divide="ignore", invalid="ignore")
def divided(counts: Counts, mistakes: Mistakes = RIGHT) -> tuple[Array, Array, Array]:
    """The new start, transition and emission tables."""
    first, last, occupancy, transition, emission = counts
    if "moves_swapped" in mistakes:
        transition = transition.T
    departures = transition.sum(axis=1) if "by_row_sum" in mistakes else occupancy - last
    starts = {"start_average": occupancy, "start_last": last}
    transitions = {
        "moves_all_times": transition / occupancy[:, None],
        "moves_late_times": transition / (occupancy - first)[:, None],
        "moves_target_total": transition / departures,
        "moves_by_column": normalised(transition, 0),
        "moves_by_length": normalised(transition, None),
        "moves_undivided": transition,
    }
    pooled = np.broadcast_to(emission.sum(axis=0), emission.shape)
    emissions = {
        "pooled": normalised(pooled),
        "pooled_numerator": pooled / occupancy[:, None],
        "emits_short_times": emission / (occupancy - last)[:, None],
        "emits_by_symbol": normalised(emission, 0),
        "emits_by_length": normalised(emission, None),
        "emits_undivided": emission,
    }
    return (
        normalised(chosen(first, mistakes, starts)),
        chosen(transition / departures[:, None], mistakes, transitions),
        chosen(normalised(emission), mistakes, emissions),
    )


def m_step(
    gamma: Array, xi: Array, y: Array, n_symbols: int, mistakes: Mistakes = RIGHT
) -> tuple[Array, ...]:
    """Add up the posterior of one sequence, then divide."""
    counts, seen = Counts.of(gamma, xi, y, n_symbols), np.eye(n_symbols)[y]
    start, transition, emission = divided(counts, mistakes)
    if "last_visit" in mistakes:
        emission = np.zeros_like(emission)
        emission[:, y] = gamma.T
        emission = normalised(emission) if "by_row_sum" in mistakes else emission / gamma.sum(axis=0)[:, None]
    elif "last_step_dropped" in mistakes:
        emission = normalised(gamma[:-1].T @ seen[:-1])
    elif "hard_counts" in mistakes:
        emission = normalised(np.eye(len(start))[gamma.argmax(axis=1)].T @ seen)
    return start, transition, emission


def baum_welch(
    start: Array, transition: Array, emission: Array, y: Array, iterations: int, mistakes: Mistakes = RIGHT
) -> tuple[Array, ...]:
    """The tables after some updates."""
    tables = [start, transition, emission]
    kept = ["start_kept", "transition_kept", "emission_kept"]
    rounds = iterations - ("one_short" in mistakes) + ("one_more" in mistakes)
    for _ in range(1 if "never_fed_back" in mistakes else rounds):
        gamma, xi = posterior(Problem.of_tables(tables[0], tables[1], tables[2], y), mistakes)
        new = m_step(gamma, xi, y, emission.shape[1], mistakes)
        tables = [tables[k] if name in mistakes else new[k] for k, name in enumerate(kept)]
    return tuple(tables)
