"""Outlines: lines, boxes, circles and arrows."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

# What a vertex is for. The numbers are those of matplotlib and contourpy.
MOVE, LINE, QUADRATIC, CUBIC, CLOSE = 1, 2, 3, 4, 79

_ROUNDED = np.array([MOVE, *[LINE, QUADRATIC, QUADRATIC] * 4, CLOSE])
# A circle is four cubic curves. Its points are written as complex numbers, which 1j turns by a quarter.
_QUARTER = np.array([0.5523 - 1j, 1 - 0.5523j, 1])
_CIRCLE = np.r_[-1j, *(_QUARTER * 1j**turn for turn in range(4)), -1j].view(float).reshape(-1, 2)


class Path(NamedTuple):
    """An outline: n×2 vertices, and a code for each."""

    vertices: np.ndarray
    codes: np.ndarray


def joined(paths: Iterable[Path]) -> Path:
    """Several outlines as one."""
    return Path(*map(np.concatenate, zip(*paths, strict=True)))


def strokes(points: np.ndarray, *codes: int) -> Path:
    """Outlines of one kind. Each starts at a point, and takes one more point for each code."""
    vertices = points.reshape(-1, 2)
    return Path(
        vertices, np.frombuffer(bytes([MOVE, *codes]) * (len(vertices) // (len(codes) + 1)), np.uint8)
    )


def polygon(points: ArrayLike) -> Path:
    """A closed outline through the points."""
    corners = np.asarray(points, float)
    return strokes(np.concatenate([corners, corners[:1]]), *[LINE] * (len(corners) - 1), CLOSE)


def triangle(x: float, y: float, half: float, rise: float) -> Path:
    """A triangle about a point, with a base of twice `half`. It points up if `rise` is positive."""
    return polygon([(x - half, y + rise), (x + half, y + rise), (x, y - rise)])


def discs(centres: ArrayLike, radii: ArrayLike) -> Path:
    """Many circles as one outline."""
    points = np.reshape(centres, (-1, 1, 2)) + np.reshape(radii, (-1, 1, 1)) * _CIRCLE
    return strokes(points, *[CUBIC] * 12, CLOSE)


def rounded(x: float, y: float, width: float, height: float, radius: float) -> Path:
    """A box from its top left corner."""
    outline = _rounded(float(width), float(height), float(radius))
    return Path(np.add(outline.vertices, (x, y)), outline.codes)


@lru_cache(256)  # The cells of a picture are mostly of one size.
def _rounded(width: float, height: float, radius: float) -> Path:
    r = min(radius, width / 2, height / 2)
    if r <= 0:
        return polygon([(0, 0), (width, 0), (width, height), (0, height)])
    corners = [
        [(width - r, 0), (width, 0), (width, r)],
        [(width, height - r), (width, height), (width - r, height)],
        [(r, height), (0, height), (0, height - r)],
        [(0, r), (0, 0), (r, 0)],
    ]
    return Path(np.vstack([(r, 0), *corners, (r, 0)]), _ROUNDED)


def arrowheads(tails: np.ndarray, tips: np.ndarray, length: float) -> tuple[Path, np.ndarray]:
    """The heads of arrows that point from `tails` to `tips`, and the points where their shafts end."""
    along = tips - tails
    along = along / np.maximum(np.hypot(*along.T), 1e-9)[:, None] * length
    across = along[:, ::-1] * [0.42, -0.42]
    corners = np.concatenate([tips, tips - along + across, tips - along - across, tips], axis=1)
    return strokes(corners, LINE, LINE, CLOSE), tips - 0.9 * along


def segments(tails: np.ndarray, tips: np.ndarray) -> Path:
    """Separate straight lines as one path."""
    return strokes(np.concatenate([tails, tips], axis=1), LINE)
