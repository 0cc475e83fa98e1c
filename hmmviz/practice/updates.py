"""The M-step and the loop of Baum-Welch as a learner works them, with any known mistake."""

from dataclasses import dataclass

import numpy as np

from hmmviz.arrays import Array
from hmmviz.practice.mistakes import BY_ROW_SUM, RIGHT, Slips
from hmmviz.practice.problems import Problem
from hmmviz.practice.recursions import posterior, shares

TABLES = ("start", "transition", "emission")


@dataclass(frozen=True, eq=False)
class Tally:
    """The sums that an M-step divides: γ at the first and last times, Σ γ, Σ ξ, and Σ γ by symbol."""

    first: Array
    last: Array
    visits: Array
    moves: Array
    emits: Array

    @classmethod
    def of(cls, gamma: Array, xi: Array, y: Array, n_symbols: int) -> "Tally":
        """Add up the posterior of one sequence."""
        return cls(gamma[0], gamma[-1], gamma.sum(axis=0), xi.sum(axis=0), gamma.T @ np.eye(n_symbols)[y])


def _chosen(right: Array, wrong: dict[str, Array], slips: Slips) -> Array:
    return next((table for name, table in wrong.items() if name in slips), right)


@np.errstate(divide="ignore", invalid="ignore")
def divided(tally: Tally, slips: Slips = RIGHT) -> tuple[Array, Array, Array]:
    """The new start, transition and emission tables."""
    moves, emits, visits = tally.moves, tally.emits, tally.visits
    if "moves_swapped" in slips:
        moves = moves.T
    departures = moves.sum(axis=1) if BY_ROW_SUM in slips else visits - tally.last
    starts = {"start_average": visits, "start_last": tally.last}
    transitions = {
        "moves_all_times": moves / visits[:, None],
        "moves_late_times": moves / (visits - tally.first)[:, None],
        "moves_target_total": moves / departures,
        "moves_by_column": shares(moves, 0),
        "moves_by_length": shares(moves, None),
        "moves_undivided": moves,
    }
    pooled = np.broadcast_to(emits.sum(axis=0), emits.shape)
    emissions = {
        "pooled": shares(pooled),
        "pooled_numerator": pooled / visits[:, None],
        "emits_short_times": emits / (visits - tally.last)[:, None],
        "emits_by_symbol": shares(emits, 0),
        "emits_by_length": shares(emits, None),
        "emits_undivided": emits,
    }
    return (
        shares(_chosen(tally.first, starts, slips)),
        _chosen(moves / departures[:, None], transitions, slips),
        _chosen(shares(emits), emissions, slips),
    )


def m_step(gamma: Array, xi: Array, y: Array, n_symbols: int, slips: Slips = RIGHT) -> tuple[Array, ...]:
    """Add up, then divide."""
    tally, seen = Tally.of(gamma, xi, y, n_symbols), np.eye(n_symbols)[y]
    start, transition, emission = divided(tally, slips)
    if "last_visit" in slips:
        emission = np.zeros_like(emission)
        emission[:, y] = gamma.T
        emission = shares(emission) if BY_ROW_SUM in slips else emission / gamma.sum(axis=0)[:, None]
    elif "last_step_dropped" in slips:
        emission = shares(gamma[:-1].T @ seen[:-1])
    elif "hard_counts" in slips:
        emission = shares(np.eye(len(start))[gamma.argmax(axis=1)].T @ seen)
    return start, transition, emission


def baum_welch(
    start: Array, transition: Array, emission: Array, y: Array, iterations: int, slips: Slips = RIGHT
) -> tuple[Array, ...]:
    """The tables after some updates."""
    tables = [start, transition, emission]
    rounds = iterations - ("one_short" in slips) + ("one_more" in slips)
    for _ in range(1 if "never_fed_back" in slips else rounds):
        gamma, xi = posterior(Problem.of_tables(tables[0], tables[1], tables[2], y), slips)
        new = m_step(gamma, xi, y, emission.shape[1], slips)
        tables = [tables[k] if f"{name}_kept" in slips else new[k] for k, name in enumerate(TABLES)]
    return tuple(tables)
