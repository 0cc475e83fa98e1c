"""A sheet to draw on, in pixels from its top left corner, with colours named by the theme.

It only records. `svg` and `figures` are the writers that render what it holds.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from hmmviz.drawing import fonts, shapes
from hmmviz.drawing.layouts import FIXED, Layout
from hmmviz.drawing.letterforms import Letterforms, letterforms
from hmmviz.drawing.marks import (
    SHIFTS,
    Area,
    Box,
    Handle,
    Hotspot,
    Image,
    Mark,
    Maths,
    Panel,
    Scales,
    Series,
    Shape,
    Style,
    Text,
    TextTable,
    overlap,
    shrunk,
    shrunk_box,
    within,
)
from hmmviz.drawing.theme import UNDERLINES, paint
from hmmviz.language import settings

Point = tuple[float, float]
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
_RECORDS = ("marks", "charts", "hotspots", "handles", "text_tables")
_SEGMENT = np.array([shapes.MOVE, shapes.LINE], np.uint8)


class Canvas:
    """Draws in order: what comes later lies on top, and text lies above all shapes.

    `least` is the smallest legible size of text, and `target` the least side of a hotspot. A `narrow` canvas
    is on a page that scrolls, so it can be as tall as the picture needs.
    """

    def __init__(
        self, width: float, height: float, layout: Layout = FIXED, forms: Letterforms | None = None
    ) -> None:
        self.forms = forms or letterforms(settings.language)
        self.width, self.height, self.layout = width, height, layout
        self.least, self.target, self.narrow = layout.least, layout.target, layout.narrow
        self.zoomables: list[Panel] = []
        self.text_tables: list[TextTable] = []
        self.marks: list[Mark] = []
        self.charts: list[Area] = []
        self.hotspots: list[Hotspot] = []
        self.handles: list[Handle] = []
        self._origin = 0.0, 0.0
        self._regions = 0
        self._clip: Box | None = None

    def on_page(self, x: float, y: float, width: float = 0, height: float = 0) -> Box:
        """A box of the present region, measured from the page's corner."""
        return float(x + self._origin[0]), float(y + self._origin[1]), float(width), float(height)

    def legible(self, size: float) -> float:
        """The size at which text of this size is written. Measure with it."""
        return max(size, self.least)

    def resize(self, height: float) -> None:
        """Make a narrow canvas this tall, before drawing on it. Any other, or a region, keeps its size."""
        if self.narrow and not self._regions:
            self.height = height

    def panels(self, shares: Sequence[float], heights: Sequence[float], gap: float = 12) -> list[Box]:
        """Boxes for `region`: side by side with these shares of the width, or stacked if it is narrow.

        Stacked panels have these `heights`, and the canvas is resized to hold them.
        """
        gaps = gap * (len(shares) - 1)
        self.resize(sum(heights) + gaps)
        wanted, room = (heights, self.height) if self.narrow else (shares, self.width)
        boxes, start = [], 0.0
        for each in wanted:
            length = each / sum(wanted) * (room - gaps)
            boxes.append(
                (0.0, start, self.width, length) if self.narrow else (start, 0.0, length, self.height)
            )
            start += length + gap
        return boxes

    @contextmanager
    def region(self, x: float, y: float, width: float, height: float) -> Iterator["Canvas"]:
        """Draw inside a box as if it were the whole canvas."""
        outer = self.width, self.height, self._origin
        self.width, self.height, self._origin = width, height, self.on_page(x, y)[:2]
        self._regions += 1
        yield self
        self._regions -= 1
        self.width, self.height, self._origin = outer

    @contextmanager
    def clipped(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        """Cut shapes off at the edges of a box."""
        outer, self._clip = self._clip, self.on_page(x, y, width, height)
        yield
        self._clip = outer

    @contextmanager
    def part(self, whole: Scales | Series | Maths) -> Iterator[None]:
        """Record a formula or a part of a chart, with what is drawn meanwhile as its marks."""
        outer, self.marks = self.marks, whole.marks
        yield
        self.marks = outer
        outer.append(whole)

    def reusing(self, draw: Callable[..., object], *arguments: Hashable) -> None:
        """Do `draw(canvas, *arguments)`, or repeat what it lately drew with these arguments in this room.

        It is for a panel that stays the same over several steps. `draw` may not resize the canvas.
        """
        room = {name: value for name, value in vars(self).items() if name not in _RECORDS}
        drawn = _drawn(tuple((room | {"zoomables": tuple(self.zoomables)}).items()), draw, arguments)
        for name in _RECORDS:
            getattr(self, name).extend(getattr(drawn, name))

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

        It is smaller than `least` only if it cannot otherwise fit. `upright` turns it to read from bottom to
        top. Bold text in the colour of a transition or an emission gets that role's underline.
        """
        look = Text(
            float(x),
            float(y),
            str(text),
            float(self.legible(size)),
            colour,
            align,
            bool(bold),
            italic,
            upright,
        )
        room = None if width is None else (float(max(width, 1)), float(height))
        self.marks += _written(look, room, self.least, self.forms, self._origin)

    def underline(self, x: float, y: float, length: float, role: str) -> None:
        """Mark a transition or an emission for a reader who cannot tell their colours apart."""
        self.marks.append(_underline(x, y, length, role, self._origin))

    def shape(self, path: shapes.Path, *style: Any, **named: Any) -> None:
        """Draw any outline, with the fields of `Style`. It breaks off at a point that is not finite."""
        self.marks += _placed(path, Style(*style, **named), self._origin, self._clip)

    def box(self, x: float, y: float, width: float, height: float, radius: float = 0, **style: Any) -> None:
        """Draw a box from its top left corner, in a style as for `shape`.

        An edge in the colour "later" is doubled, which tells it from "earlier" without colour.
        """
        if style.get("edge") == "later" and min(width, height) > 12:
            style["weight"] = 1.2
            self._figure(shapes.rounded, (x - 1, y - 1, width + 2, height + 2, radius), Style(**style))
            x, y, width, height, radius = x + 2, y + 2, width - 4, height - 4, max(radius - 3, 0)
        self._figure(shapes.rounded, (x, y, width, height, radius), Style(**style))

    def _figure(self, outline: Callable[..., shapes.Path], measures: tuple[float, ...], style: Style) -> None:
        self.marks += _figure(outline, tuple(map(float, measures)), style, self._origin, self._clip)

    def circle(self, x: float, y: float, radius: float, **style: Any) -> None:
        """Draw a circle about its centre, in a style as for `shape`."""
        self.shape(shapes.discs((x, y), radius), **style)

    def line(
        self, xs: ArrayLike, ys: ArrayLike, colour: str = "line", weight: float = 1, **style: Any
    ) -> None:
        """Draw a line through points. A NaN breaks it."""
        points = np.array([xs, ys], float).T
        self.shape(shapes.strokes(points, *[shapes.LINE] * (len(points) - 1)), None, colour, weight, **style)

    def arrows(
        self, tails: ArrayLike, tips: ArrayLike, colour: str = "line", weight: float = 1.2, **style: Any
    ) -> None:
        """Draw one straight arrow from a point to a point, or many from lists of points."""
        starts, ends = np.asarray(tails, float).tobytes(), np.asarray(tips, float).tobytes()
        if starts:
            shafts, heads = _arrows(starts, ends, float(6.5 + 1.7 * weight))
            self.shape(shafts, None, colour, weight, **style)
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
            self._figure(shapes.triangle, (x, y, size, direction * size * 0.8), Style(colour))

    def heat(self, box: Box, shades: ArrayLike, colour: str | list[str] = "earlier") -> None:
        """Fill a box with shades from 0 (clear) to 1, row 0 on top, in one colour or in one for each row."""
        opacity = np.clip(np.nan_to_num(np.asarray(shades, float)), 0, 1)
        colours = [colour] if isinstance(colour, str) else colour
        pixels = np.empty((*opacity.shape, 4), np.uint8)
        pixels[..., :3] = np.array([list(bytes.fromhex(paint(name)[1:])) for name in colours])[:, None, :]
        pixels[..., 3] = np.round(255 * opacity)
        self.marks.append(Image(self.on_page(*box), pixels))

    def hotspot(self, x: float, y: float, width: float, height: float, **response: Any) -> None:
        """Make a box answer a click, with the fields of `Hotspot`. It grows to the size of `target`.

        Jumps that would then cover one another are thinned out, since their steps can be reached otherwise.
        """
        wide, tall = max(width, self.target), max(height, self.target)
        if (wide, tall) == (width, height) or response.get("pick"):
            self.hotspots.append(Hotspot(self.on_page(x, y, width, height), **response))
            return
        left = max(0, min(x - (wide - width) / 2, self.width - wide))
        top = max(0, min(y - (tall - height) / 2, self.height - tall))
        spot = Hotspot(self.on_page(left, top, wide, tall), **response)
        if spot.action or not any(min(overlap(spot.box, other.box)) > 8 for other in reversed(self.hotspots)):
            self.hotspots.append(spot)

    def handle(
        self, x: float, y: float, area: Box, title: str, action: tuple[str, Sequence[float]], round: bool
    ) -> None:
        """Offer a point to drag, under a `title` of its own. The player draws it, as a ring or a square."""
        self.handles.append(Handle(*self.on_page(x, y)[:2], self.on_page(*area), title, action, round))

    def zoomable(self, x: float, y: float, width: float, height: float, name: str, title: str) -> None:
        """Offer to fill the screen with this panel, which the view's `enlarged(name)` shows alone.

        The player puts a button in the box's top right corner. A narrow panel already fills the width.
        """
        if not self.narrow:
            self.zoomables.append(Panel(self.on_page(x, y, width, height), name, title))

    def paste(self, other: "Canvas", x: float, y: float, factor: float) -> None:
        """Copy what another canvas shows, scaled by `factor`, with its corner at (x, y)."""
        x, y, _, _ = self.on_page(x, y)
        self.marks += [shrunk(mark, factor, x, y) for mark in other.marks]
        self.charts += [area._replace(box=shrunk_box(area.box, factor, x, y)) for area in other.charts]

    def text_table(
        self, caption: str, rows: Iterable[object], columns: Iterable[object], cells: Iterable[Iterable[str]]
    ) -> None:
        """Give a screen reader, as a real table, the numbers that the picture shows. Nothing is drawn."""
        table = TextTable(caption, [*map(str, rows)], [*map(str, columns)], [list(row) for row in cells])
        self.text_tables.append(table)


def _placed(path: shapes.Path, style: Style, origin: Point, clip: Box | None) -> list[Shape]:
    """An outline on the page, or nothing if it has no finite point."""
    vertices, codes = path.vertices + origin, path.codes
    if not np.isfinite(vertices).all():
        finite = np.isfinite(vertices).all(axis=1)
        vertices, codes = vertices[finite], np.where(np.roll(finite, 1), codes, shapes.MOVE)[finite]
    if clip is not None and within(vertices, clip, -style.weight / 2):
        clip = None
    return [Shape(shapes.Path(vertices, codes), style, clip)] if len(vertices) else []


@lru_cache(2048)  # Most boxes and texts stay as they are from one frame to the next.
def _figure(
    outline: Callable[..., shapes.Path],
    measures: tuple[float, ...],
    style: Style,
    origin: Point,
    clip: Box | None,
) -> list[Shape]:
    return _placed(outline(*measures), style, origin, clip)


@lru_cache(2048)
def _written(
    text: Text, room: tuple[float, float] | None, least: float, forms: Letterforms, origin: Point
) -> list[Text | Shape]:
    """The lines and underlines of a text that is centred on its `y`, fitted to a width and a height."""
    x, y, words, size, colour, align, bold, italic, upright, _ = text
    lines = [_UNPRINTABLE.sub(" ", words)]
    language, marks = forms.of(lines[0]), list[Text | Shape]()
    if room is not None:
        lines, size = fonts.fit(lines[0], *room, size, bold, least)
    for index, line in enumerate(lines):
        drop = size * (0.36 + 1.2 * (index - (len(lines) - 1) / 2))
        left, baseline = x + drop * upright + origin[0], y + drop * (not upright) + origin[1]
        if line:
            marks.append(Text(left, baseline, line, size, colour, align, bold, italic, upright, language))
        if line and bold and colour in UNDERLINES and not upright:
            length = fonts.measure(line.rstrip(), size, bold)
            marks.append(
                _underline(x - length * SHIFTS[align], y + drop + 0.17 * size, length, colour, origin)
            )
    return marks


def _underline(x: float, y: float, length: float, role: str, origin: Point) -> Shape:
    path = shapes.Path(np.add([(x, y), (x + length, y)], origin), _SEGMENT)
    return Shape(path, Style(None, role, 1.6, UNDERLINES[role]), None)


@lru_cache(64)
def _arrows(tails: bytes, tips: bytes, head: float) -> tuple[shapes.Path, shapes.Path]:
    """The shafts and the heads of arrows, from the bytes of their points."""
    starts, ends = np.frombuffer(tails).reshape(-1, 2), np.frombuffer(tips).reshape(-1, 2)
    heads, necks = shapes.arrowheads(starts, ends, head)
    return shapes.segments(starts, necks), heads


@lru_cache(32)
def _drawn(room: tuple[tuple[str, object], ...], draw: Callable[..., object], arguments: tuple) -> Canvas:
    canvas = Canvas(0, 0)
    vars(canvas).update(room)
    draw(canvas, *arguments)
    return canvas
