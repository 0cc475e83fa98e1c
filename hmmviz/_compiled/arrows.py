"""The transitions as a loop reads them: a whole table, or only the arrows if those are few."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hmmviz.arrays import Array

FEWEST = 24  # With fewer states, a whole table is as quick as any list of arrows.
GATHERING = 6  # An arrow costs about this many entries of a whole table.
GROUP = 4  # The states that machine code takes side by side.


class Arrows(NamedTuple):
    """Column j lists the arrows into state j, from the lowest source up, and then arrows of no weight."""

    sources: Array  # K×N
    weights: Array  # K×N
    depths: Array  # N: the most arrows into any of the GROUP states from j on


Transitions: TypeAlias = Array | Arrows


def transitions(table: Array, absent: float = 0.0) -> Transitions:
    """An N×N table, in which `absent` means no arrow, in the form that is quicker to read."""
    N = len(table)
    if N < FEWEST or GATHERING * np.count_nonzero(present := table != absent) > N * N:
        return aligned(table)
    is_turned = not present.flags.c_contiguous  # A table is searched in the order of its memory.
    sources, targets = np.divmod(np.flatnonzero(present.T if is_turned else present), N)[:: 1 - 2 * is_turned]
    order, counts = targets.argsort(kind="stable"), np.bincount(targets, minlength=N + GROUP)
    depths = np.maximum.reduce([counts[k : k + N] for k in range(GROUP)], dtype=np.int32)
    if GATHERING * depths.sum() > N * N:
        return aligned(table)
    sources, targets, shape = sources[order], targets[order], (max(1, depths.max()), N)
    places = np.arange(len(targets)) - (counts.cumsum() - counts)[targets], targets
    arrows = Arrows(np.zeros(shape, np.int32), np.full(shape, absent), depths)
    arrows.sources[places], arrows.weights[places] = sources, table[sources, targets]
    return arrows


def both_ways(table: Array) -> tuple[Transitions, Transitions]:
    """The `transitions` of a table and of its transpose, both in one form."""
    into = transitions(table)
    if isinstance(into, Arrows) and isinstance(out_of := transitions(table.T), Arrows):
        return into, out_of
    return aligned(table) if isinstance(into, Arrows) else into, aligned(table.T)


def aligned(table: Array) -> Array:
    """A table in C order. A large one starts on a cache line, which can halve the time to read it."""
    if table.shape[-1] < 12:
        return np.ascontiguousarray(table)
    space = np.empty(table.size + 8)
    copy = space[-space.ctypes.data % 64 // 8 :][: table.size].reshape(table.shape)
    copy[:] = table
    return copy


def mapped(function: Callable[[Array], Array], a: Transitions) -> Transitions:
    """The same arrows with other weights."""
    return a._replace(weights=function(a.weights)) if isinstance(a, Arrows) else aligned(function(a))


def weighed(sums: Transitions, a: Transitions) -> Array:
    """Each arrow's sum times its weight, as an N×N table."""
    if not (isinstance(a, Arrows) and isinstance(sums, Arrows)):
        return np.multiply(sums, a)
    table, places = np.zeros((len(a.depths),) * 2), a.weights.nonzero()
    table[a.sources[places], places[1]] = sums.weights[places] * a.weights[places]
    return table
