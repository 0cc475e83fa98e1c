"""Is a very narrow Gaussian state real, or has it collapsed?

The likelihood grows without limit as a state shrinks onto one value, so it cannot answer this. A constant
state is real, like a sensor that is off or a day without rain, if it holds many observations and no other
state explains its value. Otherwise it is a spike.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmviz.arrays import Array

FEW = 10  # Expected observations.
SPREAD = 2.5  # How many standard deviations a state reaches on each side of its mean.
NARROW = 20  # A state is narrow beside another whose standard deviation is this many times its own.
SAMPLE = 1_000  # This many steps are enough to see whether values repeat.
STRAY = 0.02  # A value is at the edge of the data if no more than this share lies on one side of it.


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
    spreads: Array
    """The variance that the M-step would have chosen with no floor."""

    def have_a_spike(self, y: Array, exits: Array) -> bool:
        """Whether a state has shrunk onto a few of the observations `y`, or onto a value of other states."""
        within = self.variances > NARROW**2 * self.variances[:, None]  # [i, j]: i is narrow beside j.
        buried = (within & self._reach).any(axis=1)
        large = (self.weights >= FEW) & ~self.held
        narrow = self.held | buried | (within[:, large].all(axis=1) & large.any())
        if (self.free & narrow & (self.weights < FEW)).any():
            return True
        sample = y[:: 1 + len(y) // SAMPLE]
        if not narrow.any() and len(np.unique(sample)) == len(sample):
            return False  # Values do not repeat, so there is no need to sort them all.
        values, counts = np.unique(y[~np.isnan(y)], return_counts=True)
        if len(values) < 2:
            return False
        # Each state's commonest value, and the step from one distinct value to the next around it.
        pairs = zip(self.means, self.variances, strict=True)
        places = [int((np.log(counts) - (values - mean) ** 2 / (2 * v)).argmax()) for mean, v in pairs]
        steps = np.array([np.diff(values[max(k - 2, 0) : k + 3]).min() for k in places])
        # A neighbouring value, or an early stop, can keep a constant state off the floor.
        tight = buried | (self.spreads + (self.means - values[places]) ** 2 < (steps / 4) ** 2)
        constant = self.free & tight & (counts[places] > self.weights / 2)
        return any(
            self._explained(i, counts, places[i], steps[i], constant, exits)
            for i in np.flatnonzero(constant).tolist()
        )

    @property
    def _reach(self) -> Array:
        """[i, j] is whether the mean of state i lies inside the spread of state j."""
        return np.abs(self.means - self.means[:, None]) < SPREAD * np.sqrt(self.variances)

    def _explained(self, i: int, counts: Array, k: int, step: float, constant: Array, exits: Array) -> bool:
        """Whether the other states explain the k-th distinct value, on which the constant state i sits."""
        below, above = counts[:k].sum(), counts[k + 1 :].sum()
        # A value at the edge of the data, such as 0 mm of rain, is not explained by a curve that covers it.
        if min(below, above) > STRAY * (below + above) and (self._reach[i] & ~constant).any():
            return True
        # Rounding could also have cut the value off from another state. If that one is constant too, the
        # chain would then go on from both in much the same way.
        similar_exits = np.abs(exits - exits[i]).sum(axis=1) < 1
        elsewhere = np.abs(self.means - self.means[i]) > step / 2
        owners = (self.weights >= 1) & (~constant | (similar_exits & elsewhere))
        expected = sum(self._rounded_to(i, j, step) for j in np.flatnonzero(owners).tolist())
        return bool(counts[k] < 2 * expected + 3 * math.sqrt(expected))

    def _rounded_to(self, i: int, j: int, step: float) -> float:
        """How many observations would round to the value of state i, if it were merged with state j."""
        total, apart = self.weights[i] + self.weights[j], self.means[j] - self.means[i]
        share = self.weights[j] / total
        scale = math.sqrt(2 * share * (self.variances[j] + (1 - share) * apart**2))
        low, high = ((share * apart + side * step / 2) / scale for side in (-1, 1))
        return float(total * (math.erf(high) - math.erf(low)) / 2)
