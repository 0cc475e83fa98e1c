"""Is a very narrow Gaussian state real, or has it collapsed?

The likelihood grows without limit as a state shrinks onto one value, so it cannot answer this. A constant
state is real, like a sensor that is off or a day without rain, if it holds many observations and no other
state explains its value. Otherwise it is a spike.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmviz.model.arrays import Array

FEW = 10  # Expected observations.
SPREAD = 2.5  # How many standard deviations a state reaches on each side of its mean.
NARROW = 20  # A state is narrow beside another whose standard deviation is this many times its own.
STRAY = 0.02  # So small a share of the data on one side of a value does not put that value inside the data.


class States(NamedTuple):
    """The fitted states in one dimension. Each array has an entry, or a row, for each state."""

    means: Array
    variances: Array
    weights: Array
    """The expected number of observations."""
    free: Array
    """Whether EM chose the variance."""
    held: Array
    """Whether the variance is at its floor."""
    constant: Array
    """Whether all the observations are one value."""

    def have_a_spike(self, y: Array, exits: Array) -> bool:
        """Whether a state has shrunk onto a few of the observations `y`, or onto a value of other states."""
        for i in np.flatnonzero(self.free & (self.weights < FEW)).tolist():
            if self.held[i] or (self._reach(i) & (self.variances > NARROW**2 * self.variances[i])).any():
                return True
        if not self.constant.any():
            return False
        values, counts = np.unique(y[~np.isnan(y)], return_counts=True)
        return any(self._explained(i, values, counts, exits) for i in np.flatnonzero(self.constant).tolist())

    def _reach(self, i: int) -> Array:
        """Which states have the mean of state i inside their spread."""
        return ~self.constant & (np.abs(self.means - self.means[i]) < SPREAD * np.sqrt(self.variances))

    def _explained(self, i: int, values: Array, counts: Array, exits: Array) -> bool:
        """Whether the value of the constant state i is one that the other states give."""
        k = int(np.abs(values - self.means[i]).argmin())
        below, above = counts[:k].sum(), counts[k + 1 :].sum()
        # A bell curve explains nothing at the edge of the data, such as 0 mm of rain, that it spills over.
        if min(below, above) > STRAY * (below + above) and self._reach(i).any():
            return True
        expected = self._by_rounding(i, exits, step=float(np.diff(values[max(k - 2, 0) : k + 3]).min()))
        return bool(counts[k] < 2 * expected + 3 * math.sqrt(expected))

    def _by_rounding(self, i: int, exits: Array, step: float) -> float:
        """How many observations would round to the value of state i, if another state took it over.

        Another constant state can do so only if the chain goes on from both in much the same way.
        """
        apart = np.abs(self.means - self.means[i])
        moves_alike = np.abs(exits - exits[i]).sum(axis=1) < 1
        expected = 0.0
        for j in np.flatnonzero(~self.constant | (moves_alike & (apart > step / 2))):
            total = self.weights[i] + self.weights[j]
            share = self.weights[j] / total
            offset = share * apart[j]
            scale = math.sqrt(2 * share * (self.variances[j] + (1 - share) * apart[j] ** 2))
            if self.weights[j] >= 1:
                low, high = ((offset + side * step / 2) / scale for side in (-1, 1))
                expected += total * (math.erf(high) - math.erf(low)) / 2
        return expected
