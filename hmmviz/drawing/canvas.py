"""A sheet to draw on, in pixels from its top left corner, with colours named by the theme.

Everything lands on one matplotlib `Axes` as ordinary artists. Making an `Axes` with its ticks costs more than
a whole frame may, so charts are drawn here too, and neighbouring shapes of one style share one patch.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.image import BboxImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox, TransformedPath
from numpy.typing import ArrayLike

from hmmviz.drawing import fonts, shapes
from hmmviz.drawing.theme import paint

Box = tuple[float, float, float, float]  # x, y, width, height
Dash = Literal["solid", "dashed", "dotted", "dashdot"]
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class Hotspot:
    """A box that answers a click: it jumps to `step`, or sends `action` to the view's `act`.

    With `pick`, the action's value is the point clicked, as fractions of the box from its top left corner.
    """

    box: Box
    title: str = ""
    step: int | None = None
    action: tuple[str, Any] | None = None
    pick: bool = False


@cache
def _font(size: float, bold: bool, italic: bool) -> FontProperties:
    style: Any = "italic" if italic else "normal"
    return FontProperties(family=fonts.FAMILIES, style=style, weight=700 if bold else 400, size=size)


class Canvas:
    """Draws in order: what comes later lies on top, and text lies above all shapes. Call `finish` last."""

    def __init__(self, axes: Axes, width: float, height: float, points_per_pixel: float = 1) -> None:
        self.width, self.height = width, height
        self.hotspots: list[Hotspot] = []
        self._axes, self._scale = axes, points_per_pixel
        self._origin = np.zeros(2)
        self._transform: Transform = axes.transData
        self._clip: TransformedBbox | None = None
        self._whole = TransformedPath(Path.unit_rectangle(), axes.transAxes)
        self._style: tuple[Any, ...] = ()
        self._pending: list[Path] = []

    @contextmanager
    def region(self, x: float, y: float, width: float, height: float) -> Iterator["Canvas"]:
        """Draw inside a box as if it were the whole canvas."""
        self.finish()
        outer = self.width, self.height, self._origin, self._transform
        self.width, self.height, self._origin = width, height, self._origin + np.array([x, y])
        self._transform = Affine2D().translate(*self._origin) + self._axes.transData
        yield self
        self.finish()
        self.width, self.height, self._origin, self._transform = outer

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        """Cut shapes off at the edges of a box."""
        self.finish()
        outer, self._clip = (
            self._clip,
            TransformedBbox(Bbox.from_bounds(x, y, width, height), self._transform),
        )
        yield
        self.finish()
        self._clip = outer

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
            artist = Text(
                x + drop * upright,
                y + drop * (not upright),
                line,
                color=paint(colour),
                fontproperties=_font(round(size * self._scale, 2), bold, italic),
                horizontalalignment=align,
                rotation=90 * upright,
                rotation_mode="anchor",
                usetex=False,
                parse_math=False,
            )
            self._add(artist)

    def shape(
        self,
        path: Path,
        fill: str | None = None,
        edge: str | None = None,
        weight: float = 1,
        dash: Dash = "solid",
        opacity: float = 1,
    ) -> None:
        """Draw any outline. `weight` is the thickness of its edge."""
        style = (fill, edge, weight, dash, opacity)
        if style != self._style:
            self.finish()
            self._style = style
        self._pending.append(path)

    def box(self, x: float, y: float, width: float, height: float, radius: float = 0, **style: Any) -> None:
        """Draw a box from its top left corner, in a style as for `shape`."""
        self.shape(shapes.rounded(x, y, width, height, radius), **style)

    def circle(self, x: float, y: float, radius: float, **style: Any) -> None:
        """Draw a circle about its centre, in a style as for `shape`."""
        self.shape(Path.circle((x, y), radius), **style)

    def line(
        self, xs: ArrayLike, ys: ArrayLike, colour: str = "line", weight: float = 1, **style: Any
    ) -> None:
        """Draw a line through points. A NaN breaks it."""
        self.shape(Path(np.column_stack([xs, ys]).astype(float)), None, colour, weight, **style)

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
        kind = Path.CURVE3 if len(controls) == 3 else Path.CURVE4
        self.shape(Path(controls, [Path.MOVETO] + [kind] * (len(controls) - 1)), None, colour, weight)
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
        pixels = np.empty((*opacity.shape, 4))
        pixels[..., :3] = np.array([to_rgb(paint(name)) for name in colours])[:, None, :]
        pixels[..., 3] = opacity
        self.finish()
        # A transformed box keeps the order of its corners, so this is upright although y counts downwards.
        frame = TransformedBbox(Bbox.from_bounds(*box), self._transform)
        image = BboxImage(frame, interpolation="nearest", origin="upper", zorder=1)
        image.set_data(pixels)
        image.set_clip_on(False)
        self._axes.add_artist(image)

    def hotspot(self, x: float, y: float, width: float, height: float, **response: Any) -> None:
        """Make a box answer a click, with the fields of `Hotspot`."""
        self.hotspots.append(Hotspot((x + self._origin[0], y + self._origin[1], width, height), **response))

    def finish(self) -> None:
        """Hand the waiting shapes to matplotlib."""
        if self._pending:
            fill, edge, weight, dash, opacity = self._style
            patch = PathPatch(
                Path.make_compound_path(*self._pending),
                facecolor=paint(fill),
                edgecolor=paint(edge),
                linewidth=weight * self._scale if edge else 0,
                linestyle=dash,
                alpha=None if opacity == 1 else opacity,
                joinstyle="round",
                snap=False,
            )
            self._add(patch, self._clip)
            self._pending = []

    def _add(self, artist: Text | PathPatch, clip: TransformedBbox | None = None) -> None:
        artist.set_transform(self._transform)
        # The axes work out a clip path, slowly, for any artist that comes without one.
        artist.set_clip_path(self._whole)
        self._axes.add_artist(artist)
        artist.set_clip_path(None)
        artist.set_clip_box(clip)
        artist.set_clip_on(clip is not None)
