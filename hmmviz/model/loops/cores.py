"""Sharing independent sequences between two cores. Each has rows of its own, so the bits stay the same."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from hmmviz.model.arrays import Array

WORTH_A_THREAD = 8_000_000  # Steps × N × (N + 16): most of a millisecond of compiled work.


def in_halves(task: Callable[[slice, Array], object], bounds: Array, width: int) -> None:
    """Call `task(sequences, their bounds)` for all of them at once, or for two halves side by side."""
    count, steps = len(bounds) - 1, int(bounds[-1])
    if count < 2 or steps * width * (width + 16) < WORTH_A_THREAD:
        task(slice(None), bounds)
        return
    middle = min(int(bounds.searchsorted(steps / 2)), count - 1)
    with ThreadPoolExecutor(1) as aside:
        second = aside.submit(task, slice(middle, None), bounds[middle:])
        task(slice(middle), bounds[: middle + 1])
        second.result()
