"""Long data in blocks, whose emission tables fit in the processor's cache.

Two cores take alternate blocks. A recursion must go through a sequence in order, so one core scores the
emissions of its block while the other has its turn at the recursion. Separate sequences need no turns.
"""

from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from hmmviz._compiled.cores import ALONE, Turn, relay
from hmmviz._compiled.emissions import as_factors
from hmmviz.arrays import BLOCK, Array, numbered

WORTH_A_THREAD = 200_000  # Nanoseconds of compiled work that two cores can share, roughly.
WAKING = 10_000  # Nanoseconds by which the second core starts late.


class Family(Protocol):
    """What the loops need of an `Emission`."""

    def tabulate(self, values: Array) -> tuple[Array, Array]: ...
    def log_table(self, values: Array) -> Array: ...
    def factors(self, values: Array) -> tuple[Array, Array]: ...


class Block(NamedTuple):
    """A stretch of a batch: its `steps`, the `sequences` that it touches, and their `bounds` within it."""

    steps: slice
    sequences: slice
    bounds: Array
    depth: int = 0
    """How many blocks come before it, back to one that begins with a new sequence."""
    goes_on: bool = False
    """Whether its last sequence ends in a later block."""


class Plan(NamedTuple):
    blocks: list[Block]
    is_shared: bool


def plan(bounds: Array, width: int, scoring: int, may_share: bool = True) -> Plan:
    """Blocks for `width` states. `scoring` is the terms in a step's emission, or 0 if that is looked up."""
    S, T = len(bounds) - 1, int(bounds[-1])
    shared = (width * (1 + scoring / 4) if scoring else 0) + (S > 1) * (3 + width * (width + 16) / 50)
    is_shared = T * shared >= WORTH_A_THREAD
    count = max(-(-T // (BLOCK // width + 1 if scoring else BLOCK)), is_shared * (2 if S > 1 else 4))
    if count < 2:
        return Plan([Block(slice(0, T), slice(0, S), bounds)], False)
    count += count % 2 * is_shared
    lead = min(int(WAKING / shared), T // count // 2) if is_shared and shared else 0
    blocks, starts, first, begin, depth = [], bounds.data, 0, 0, 0
    for k in range(1, count + 1):
        last = min(T * k // count + lead, T)
        end = bisect_right(starts, last) - 1
        if 8 * count * (last - starts[end]) <= T:  # A cut between sequences spares a turn.
            last = starts[end]
        goes_on = starts[end] < last
        if last > first:
            own = bounds[begin : end + goes_on + 1] - first
            own[0], own[-1] = 0, last - first
            blocks.append(Block(slice(first, last), slice(begin, end + goes_on), own, depth, goes_on))
            first, begin, depth = last, end, (depth + 1) * goes_on
    return Plan(blocks, is_shared and may_share)


class Blocks(NamedTuple):
    """Encoded sequences, end to end and cut at `bounds`, with the family that scores them."""

    family: Family
    values: Array
    bounds: Array
    plan: Plan

    @classmethod
    def of_table(cls, log_b: Array) -> "Blocks":
        """One sequence whose emissions (T×N) are already scored."""
        bounds = np.array([0, len(log_b)])
        return cls(_Scored(), log_b, bounds, plan(bounds, log_b.shape[1], 1))

    def log_table(self, steps: slice = slice(None)) -> tuple[Array, Array]:
        """A row of log b_i for each distinct observation of these steps, and each step's row."""
        levels, rows = self.family.tabulate(self.values[steps])
        return self.family.log_table(levels), rows

    def ended_in(self, block: Block) -> tuple[slice, Array]:
        """The sequences whose last step is in a block, and their bounds."""
        first, last = block.sequences.start, block.sequences.stop - block.goes_on
        return slice(first, last), self.bounds[first : last + 1]

    def each(self, task: Callable[[Block, Turn], None], backward: bool = False) -> None:
        """Call `task(block, turn)` for every block. Only a single sequence can be gone through `backward`."""
        blocks, is_shared = self.plan
        order = blocks[::-1] if backward else blocks
        if is_shared:
            relay(lambda k, turn: task(order[k], turn), [block.depth for block in blocks])
        else:
            for block in order:
                task(block, ALONE)


class _Scored:
    def tabulate(self, values: Array) -> tuple[Array, Array]:
        return values, numbered(len(values))

    def log_table(self, values: Array) -> Array:
        return values.copy()

    def factors(self, values: Array) -> tuple[Array, Array]:
        return as_factors(values.copy())
