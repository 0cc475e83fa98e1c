"""The transitions as a loop reads them: a whole table, or only the arrows if those are few."""

import weakref
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hmmviz.arrays import Array

FEWEST = 24  # With fewer states, a whole table is as quick as any list of arrows.
GATHERING = 6  # An arrow costs about this many entries of a whole table.
GROUP = 4  # The states that machine code takes side by side. `two_dots` in machine.py relies on four.


class Arrows(NamedTuple):
    """Column j lists the arrows into state j, from the lowest source up, and then arrows of no weight."""

    sources: Array  # K×N
    weights: Array  # K×N
    depths: Array  # N: the most arrows into any of the GROUP states from j on


Transitions: TypeAlias = Array | Arrows


_known: dict[int, dict[tuple[float, bool], Arrows | None]] = {}  # By the `id` of a table that is alive.


def transitions(table: Array, absent: float = 0.0, turned: bool = False) -> Transitions:
    """An N×N table, or its transpose if `turned`, in the form that is quicker to read.

    `absent` means no arrow.
    """
    return _arrows(table, absent, turned) or aligned(table.T if turned else table)


def both_ways(table: Array) -> tuple[Transitions, Transitions]:
    """The `transitions` of a table and of its transpose, both in one form."""
    if (into := _arrows(table, 0.0, False)) and (out_of := _arrows(table, 0.0, True)):
        return into, out_of
    return aligned(table), aligned(table.T)


def _arrows(table: Array, absent: float, turned: bool) -> Arrows | None:
    """The arrows, if they are few. A model's table cannot change, so it is searched only once."""
    if len(table) < FEWEST:
        return None
    if not table.flags.writeable and id(table) not in _known:
        _known[id(table)] = {}
        weakref.finalize(table, _known.pop, id(table), None)
    known = _known.get(id(table), {})
    if (absent, turned) not in known:
        known[absent, turned] = _search(table.T if turned else table, absent)
    return known[absent, turned]


def _search(table: Array, absent: float) -> Arrows | None:
    N = len(table)
    if GATHERING * np.count_nonzero(present := table != absent) > N * N:
        return None
    is_turned = not present.flags.c_contiguous  # A table is searched in the order of its memory.
    sources, targets = np.divmod(np.flatnonzero(present.T if is_turned else present), N)[:: 1 - 2 * is_turned]
    order, counts = targets.argsort(kind="stable"), np.bincount(targets, minlength=N + GROUP)
    depths = np.maximum.reduce([counts[k : k + N] for k in range(GROUP)], dtype=np.int32)
    if GATHERING * depths.sum() > N * N:
        return None
    sources, targets, shape = sources[order], targets[order], (max(1, depths.max()), N)
    places = np.arange(len(targets)) - (counts.cumsum() - counts)[targets], targets
    arrows = Arrows(np.zeros(shape, np.int32), np.full(shape, absent), depths)
    arrows.sources[places], arrows.weights[places] = sources, table[sources, targets]
    return arrows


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
