"""A sheet to draw on, in pixels from its top left corner, with colours named by the theme.

It only records. `svg` and `figures` are the writers that render what it holds.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from hmmviz.drawing import fonts, shapes
from hmmviz.drawing.marks import Area, Box, Hotspot, Image, Mark, Scales, Series, Shape, Style, Text, within
from hmmviz.drawing.theme import paint

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class Canvas:
    """Draws in order: what comes later lies on top, and text lies above all shapes."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.marks: list[Mark] = []
        self.charts: list[Area] = []
        self.hotspots: list[Hotspot] = []
        self._origin = 0.0, 0.0
        self._clip: Box | None = None

    def on_page(self, x: float, y: float, width: float = 0, height: float = 0) -> Box:
        """A box of the present region, measured from the page's corner."""
        return float(x + self._origin[0]), float(y + self._origin[1]), float(width), float(height)

    @contextmanager
    def region(self, x: float, y: float, width: float, height: float) -> Iterator["Canvas"]:
        """Draw inside a box as if it were the whole canvas."""
        outer = self.width, self.height, self._origin
        self.width, self.height, self._origin = width, height, self.on_page(x, y)[:2]
        yield self
        self.width, self.height, self._origin = outer

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        """Cut shapes off at the edges of a box."""
        outer, self._clip = self._clip, self.on_page(x, y, width, height)
        yield
        self._clip = outer

    @contextmanager
    def part(self, whole: Scales | Series) -> Iterator[None]:
        """Record a part of a chart, with what is drawn meanwhile as its marks."""
        outer, self.marks = self.marks, whole.marks
        yield
        self.marks = outer
        outer.append(whole)

    def text(
        self,
        x: float,
        y: float,
        text: object,
        size: float = 16,
        colour: str = "ink",
        *,
        align: Literal["left", "center", "right"] = "center",
        bold: bool = False,
        italic: bool = False,
        width: float | None = None,
        height: float = 0,
        upright: bool = False,
    ) -> None:
        """Write text as typed, centred on `y`. It shrinks to `width`, and wraps if `height` has room.

        `upright` turns it to read from bottom to top.
        """
        lines = [_UNPRINTABLE.sub(" ", str(text))]
        if width is not None:
            lines, size = fonts.fit(lines[0], max(width, 1), height, size, bold)
        for index, line in enumerate(lines):
            drop = size * (0.36 + 1.2 * (index - (len(lines) - 1) / 2))
            left, baseline, _, _ = self.on_page(x + drop * upright, y + drop * (not upright))
            if line:
                self.marks.append(
                    Text(left, baseline, line, size, colour, align, bool(bold), italic, upright)
                )

    def shape(self, path: shapes.Path, *style: Any, **named: Any) -> None:
        """Draw any outline, with the fields of `Style`. It breaks off at a point that is not finite."""
        vertices, codes = path.vertices + self._origin, path.codes
        if not np.isfinite(vertices).all():
            finite = np.isfinite(vertices).all(axis=1)
            vertices, codes = vertices[finite], np.where(np.roll(finite, 1), codes, shapes.MOVE)[finite]
        look = Style(*style, **named)
        clip = None if self._clip is None or within(vertices, self._clip, -look.weight / 2) else self._clip
        if len(vertices):
            self.marks.append(Shape(shapes.Path(vertices, codes), look, clip))

    def box(self, x: float, y: float, width: float, height: float, radius: float = 0, **style: Any) -> None:
        """Draw a box from its top left corner, in a style as for `shape`."""
        self.shape(shapes.rounded(x, y, width, height, radius), **style)

    def circle(self, x: float, y: float, radius: float, **style: Any) -> None:
        """Draw a circle about its centre, in a style as for `shape`."""
        self.shape(shapes.discs((x, y), radius), **style)

    def line(
        self, xs: ArrayLike, ys: ArrayLike, colour: str = "line", weight: float = 1, **style: Any
    ) -> None:
        """Draw a line through points. A NaN breaks it."""
        points = np.column_stack([xs, ys])
        self.shape(shapes.strokes(points, *[shapes.LINE] * (len(points) - 1)), None, colour, weight, **style)

    def arrows(
        self, tails: ArrayLike, tips: ArrayLike, colour: str = "line", weight: float = 1.2, **style: Any
    ) -> None:
        """Draw one straight arrow from a point to a point, or many from lists of points."""
        starts, ends = np.reshape(tails, (-1, 2)).astype(float), np.reshape(tips, (-1, 2)).astype(float)
        if len(starts):
            heads, necks = shapes.arrowheads(starts, ends, 6.5 + 1.7 * weight)
            self.shape(shapes.segments(starts, necks), None, colour, weight, **style)
            self.shape(heads, colour, opacity=style.get("opacity", 1))

    def curved_arrow(self, points: ArrayLike, colour: str = "line", weight: float = 1.2) -> None:
        """Draw an arrow along a Bézier curve, given by its three or four points."""
        controls = np.array(points, float)
        head, controls[-1:] = shapes.arrowheads(controls[-2:-1], controls[-1:], 6.5 + 1.7 * weight)
        codes = [shapes.QUADRATIC] * 2 if len(controls) == 3 else [shapes.CUBIC] * 3
        self.shape(shapes.strokes(controls, *codes), None, colour, weight)
        self.shape(head, colour)

    def triangle(self, x: float, y: float, direction: int, colour: str = "ink", size: float = 4) -> None:
        """Mark a value as raised (1) or lowered (-1). Direction 0 draws nothing."""
        if direction:
            rise = direction * size * 0.8
            self.shape(shapes.polygon([(x - size, y + rise), (x + size, y + rise), (x, y - rise)]), colour)

    def heat(self, box: Box, shades: ArrayLike, colour: str | list[str] = "earlier") -> None:
        """Fill a box with shades from 0 (clear) to 1, row 0 on top, in one colour or in one for each row."""
        opacity = np.clip(np.nan_to_num(np.asarray(shades, float)), 0, 1)
        colours = [colour] if isinstance(colour, str) else colour
        pixels = np.empty((*opacity.shape, 4), np.uint8)
        pixels[..., :3] = np.array([list(bytes.fromhex(paint(name)[1:])) for name in colours])[:, None, :]
        pixels[..., 3] = np.round(255 * opacity)
        self.marks.append(Image(self.on_page(*box), pixels))

    def hotspot(self, x: float, y: float, width: float, height: float, **response: Any) -> None:
        """Make a box answer a click, with the fields of `Hotspot`."""
        self.hotspots.append(Hotspot(self.on_page(x, y, width, height), **response))
