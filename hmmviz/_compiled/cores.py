"""Sharing independent sequences between two cores. Each has rows of its own, so the bits stay the same."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from hmmviz.arrays import Array

WORTH_A_THREAD = 8_000_000  # Steps × N × (N + 16): most of a millisecond of compiled work.


class Block(NamedTuple):
    """A stretch of a batch: its `steps`, the `sequences` that it touches, and their `bounds` within it.

    `levels` are its distinct observations, and step t shows `levels[rows[t]]`.
    """

    steps: slice
    sequences: slice
    bounds: Array
    levels: Array
    rows: Array


def side_by_side(there: Callable[[], object], here: Callable[[], object] = lambda: None) -> None:
    """Run one task on another thread and one on this. Where there are no threads, they take turns."""
    with ThreadPoolExecutor(1) as pool:
        try:
            finish = pool.submit(there).result
        except RuntimeError:  # A browser's Python cannot start a thread.
            finish = there  # type: ignore[assignment]
        here()
        finish()


def in_halves(task: Callable[[slice, Array], object], bounds: Array, width: int) -> None:
    """Call `task(sequences, their bounds)` for all of them at once, or for two halves side by side."""
    count, steps = len(bounds) - 1, int(bounds[-1])
    if count < 2 or steps * width * (width + 16) < WORTH_A_THREAD:
        task(slice(None), bounds)
        return
    middle = min(int(bounds.searchsorted(steps / 2)), count - 1)
    side_by_side(
        lambda: task(slice(middle, None), bounds[middle:]), lambda: task(slice(middle), bounds[: middle + 1])
    )
