"""Where a family's observations lie, and its curves there."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from hmmviz.arrays import Array

_SUPPORTS = [(-np.inf, np.inf), (0.0, np.inf), (1e-9, np.inf), (1e-9, 1 - 1e-9)]
_DISTANCES = np.geomspace(1e-9, 1e9, 1500)
_QUANTILES = np.linspace(0.002, 0.998, 41)


class Extent(NamedTuple):
    """`landmarks[i]` are rising points across nearly all that state i emits. Curves stay inside `support`."""

    landmarks: Array
    support: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def around(cls, means: Array, deviations: Array, low: float = -np.inf) -> "Extent":
        """The extent of bell-shaped distributions that emit nothing below `low`."""
        return cls(means[:, None] + deviations[:, None] * np.linspace(-3.5, 3.5, 15), (low, np.inf))


def find_extent(curves: Sequence[Callable[[Array], Array]], anchors: Array, whole: bool) -> Extent | None:
    """Search for the extent of each state's curve, most closely near 0 and near the state's `anchors`.

    A formula may give numbers where the family emits nothing, such as below 0. So the support is the first of
    a few usual ones over which every curve adds up to 1. If there is none, the result is None.
    """
    for low, high in _SUPPORTS:
        with suppress(ValueError, IndexError):  # The family may refuse what it cannot emit.
            pairs = zip(curves, anchors, strict=True)
            landmarks = np.array([_landmarks(curve, near, low, high, whole) for curve, near in pairs])
            # A density may be infinite at the edge of its support, so its curve stops just short of that.
            return Extent(landmarks, (landmarks.min() if low > -np.inf and not whole else low, high))
    return None


def _landmarks(
    curve: Callable[[Array], Array], anchors: Array, low: float, high: float, whole: bool
) -> Array:
    points = (np.r_[0, anchors][:, None] + np.r_[-_DISTANCES, 0, _DISTANCES]).ravel()
    points = np.unique(np.r_[points.round(), -500:500] if whole else points)
    points = points[(points >= low) & (points <= high)]
    totals = np.cumsum(curve(points)[:, 0] * np.gradient(points))
    if not abs(totals[-1] - 1) < 0.03:
        raise ValueError("The curve is not a distribution here.")
    return points[totals.searchsorted(_QUANTILES * totals[-1])]
