"""Outlines as matplotlib paths: boxes, circles and arrows."""

import numpy as np
from matplotlib.path import Path
from numpy.typing import ArrayLike

_ROUNDED = [Path.MOVETO, *[Path.LINETO, Path.CURVE3, Path.CURVE3] * 4, Path.CLOSEPOLY]


def polygon(points: ArrayLike) -> Path:
    """A closed outline through the points."""
    corners = np.asarray(points, float)
    return Path(np.vstack([corners, corners[:1]]), closed=True)


def rounded(x: float, y: float, width: float, height: float, radius: float) -> Path:
    """A box from its top left corner."""
    right, bottom, r = x + width, y + height, min(radius, width / 2, height / 2)
    if r <= 0:
        return polygon([(x, y), (right, y), (right, bottom), (x, bottom)])
    corners = [
        [(right - r, y), (right, y), (right, y + r)],
        [(right, bottom - r), (right, bottom), (right - r, bottom)],
        [(x + r, bottom), (x, bottom), (x, bottom - r)],
        [(x, y + r), (x, y), (x + r, y)],
    ]
    return Path([(x + r, y), *[point for corner in corners for point in corner], (x + r, y)], _ROUNDED)


def arrowheads(tails: np.ndarray, tips: np.ndarray, length: float) -> tuple[Path, np.ndarray]:
    """The heads of arrows that point from `tails` to `tips`, and the points where their shafts end."""
    along = tips - tails
    along = along / np.maximum(np.hypot(*along.T), 1e-9)[:, None] * length
    across = along[:, ::-1] * [0.42, -0.42]
    corners = np.stack([tips, tips - along + across, tips - along - across], axis=1)
    return Path.make_compound_path_from_polys(corners), tips - 0.9 * along


def segments(tails: np.ndarray, tips: np.ndarray) -> Path:
    """Separate straight lines as one path."""
    return Path(np.stack([tails, tips], axis=1).reshape(-1, 2), [Path.MOVETO, Path.LINETO] * len(tails))
