"""Probabilities held as logarithms, so that a recursion can be written as on paper and never underflow.

`*` and `@` mean what they mean for numpy arrays. So the same recursion runs on either.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import LOWEST, Array, read_only, ties


class Logs:
    """An array of probabilities, of which `logs` holds the natural logarithms."""

    def __init__(self, logs: Array) -> None:
        self.logs = logs

    def __len__(self) -> int:
        return len(self.logs)

    def __getitem__(self, index: Any) -> "Logs":
        return Logs(self.logs[index])

    def __setitem__(self, index: Any, value: "Logs") -> None:
        self.logs[index] = value.logs

    def __mul__(self, other: "Logs") -> "Logs":
        """The log of a product is the sum of the logs."""
        return Logs(self.logs + other.logs)

    def __matmul__(self, other: "Logs") -> "Logs":
        """A row times a table, or a table times a column. Further axes hold separate problems."""
        is_row = self.logs.ndim < other.logs.ndim
        row, table = (self.logs, other.logs) if is_row else (other.logs, self.logs.swapaxes(0, 1))
        return Logs(np.logaddexp.reduce(np.add(row[:, None], table, order="C"), axis=0))

    def max(self, axis: int) -> "Logs":
        return Logs(np.maximum.reduce(self.logs, axis=axis))

    def argmax(self, axis: int) -> Array:
        """The lowest index among those that tie for the largest, to within rounding."""
        return ties(self.logs, axis).argmax(axis=axis)


Probabilities = TypeVar("Probabilities", Array, Logs)


class Trellis(Logs):
    """A T×N table that rescales each column as it is stored, so that the ratios keep all their digits.

    A column is divided by its sum, or else by its largest entry. `scales` holds the logs of those divisors.
    """

    def __init__(self, logs: Array, scales: Array, sums_to_one: bool) -> None:
        super().__init__(logs)
        self.scales, self.sums_to_one = scales, sums_to_one

    def __setitem__(self, t: int, column: Logs) -> None:
        self.scales[t] = scale = (np.logaddexp if self.sums_to_one else np.maximum).reduce(column.logs)
        self.logs[t] = column.logs - max(scale, LOWEST)

    def unscaled(self, direction: int = 1) -> Array:
        """The logs with the scales put back, for a table filled from the left (1) or the right (-1)."""
        return read_only(_compiled.unscaled(self.logs, self.scales, direction))

    def log_total(self, log_ending: Array) -> float:
        """log Σ_i α_i(T) ending_i, with the scales put back."""
        return float(self.scales.sum() + np.logaddexp.reduce(self.logs[-1] + log_ending))


def fill(
    recursion: Callable[..., None],
    edge: Array,
    log_a: Array,
    log_b: Array | _compiled.Blocks,
    *,
    backward: bool = False,
    sums_to_one: bool = False,
) -> Trellis:
    """Run a recursion on the logs of its first column's factors (N), A (N×N) and the emissions (T×N)."""
    blocks = log_b if isinstance(log_b, _compiled.Blocks) else _compiled.Blocks.of_table(log_b)
    T, N = len(blocks.values), len(edge)
    if _compiled.is_long(T, N):
        if not (backward or sums_to_one):
            return Trellis(*_compiled.long_maxima(edge, log_a, blocks), sums_to_one)
        kind: _compiled.Sums = "log_beta" if backward else "log_filtered"
        return Trellis(*_compiled.long_sums(edge, log_a, blocks, kind), sums_to_one)
    (log_b, rows), trellis = blocks.log_table(), Trellis(np.empty((T, N)), np.zeros(T), sums_to_one)
    # Each step's largest emission is set aside, so that an outlier costs no digits.
    relative, peaks = _compiled.levelled(log_b)
    _compiled.quicker(recursion, T, N)(Logs(edge), Logs(log_a), Logs(relative[rows]), trellis)
    # β(t) holds the emission of t + 1.
    trellis.scales[: T - backward] += peaks[rows[int(backward) :]]
    return trellis
