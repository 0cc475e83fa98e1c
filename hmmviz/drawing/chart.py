"""A chart on a canvas: scales, ticks, lines and stacked bands."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hmmviz.drawing import fonts, shapes
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.labels import fits, legible_part
from hmmviz.drawing.marks import Area, Scales, Series, Span, Style
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import number

TICK_SIZE, TITLE_SIZE = 13, 14
_MOST_CLICKS = 30
_LEGEND_LINE = 19


def span(values: ArrayLike, margin: float = 0.06) -> Span:
    """Limits a little wider than the finite values, and never of zero width."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    room = (high - low) * margin if high - low > 1e-9 * abs(high) else abs(high) * 0.05 or 0.5
    return low - room, high + room


class RoundTicks(dict[float, str]):
    """Ticks that only name their values, so a writer may choose others for other limits."""


def ticks(limits: Span, most: int, whole: bool = False) -> dict[float, str]:
    """Round values inside the limits, at most `most` intervals apart, with labels that spell them out."""
    low, high = sorted(limits)
    least = (high - low or abs(high) or 1) / max(most, 1)
    steps = [10.0 ** math.floor(math.log10(least)) * step for step in (0.1, 0.2, 0.5, 1, 2, 5, 10, 20)]
    # The first step that is long enough is tried, and then shorter ones until there are enough ticks.
    for step in reversed(steps[: np.searchsorted(steps, least) + 1]):
        step = max(step, 1) if whole and math.ceil(low) <= high else step
        multiples = range(math.ceil(low / step - 1e-10), math.floor(high / step + 1e-10) + 1)
        if len(multiples) >= 2 - whole:
            break
    values = [float(multiple * step) for multiple in multiples]
    noise = 1e-4 * (high - low)
    exact = (d for d in range(4, 15) if all(abs(float(f"{v:.{d}g}") - v) <= noise for v in values))
    digits = next(exact, 15)
    return RoundTicks({value: number(value, digits) for value in values})


def window(focus: int, most: int, length: int) -> range:
    """At most `most` of `length` places, with `focus` in the middle unless it is near an end."""
    first = max(0, min(focus - most // 2, length - most))
    return range(length)[first : first + most]


def binned(values: np.ndarray, most: int) -> np.ndarray:
    """Average neighbouring rows until there are at most `most`: a picture needs no more than its pixels."""
    if len(values) <= most:
        return values
    edges = np.linspace(0, len(values), most + 1).astype(int)
    return (np.add.reduceat(values, edges[:-1], axis=0).T / np.diff(edges)).T


def spread(positions: ArrayLike, gap: float, low: float, high: float) -> np.ndarray:
    """Move labels along a line until they stand `gap` apart, in their order and between the limits."""
    placed = np.minimum(np.maximum(positions, low, dtype=float), high)
    order = placed.argsort(kind="stable")
    offsets = gap * np.arange(len(order))
    placed[order] = np.minimum(np.maximum.accumulate(placed[order] - offsets), high - offsets[-1]) + offsets
    return placed


def _thinned(marks: Mapping[float, str], places: np.ndarray, halves: ArrayLike) -> Mapping[float, str]:
    """Evenly spaced ticks whose labels, which reach `halves` to each side of their `places`, stay apart."""
    reach = np.broadcast_to(halves, places.shape)
    for every in range(1, len(marks) + 1):
        kept = reach[::every]
        if (np.abs(np.diff(places[::every])) >= kept[1:] + kept[:-1]).all():
            some = dict(list(marks.items())[::every])
            return RoundTicks(some) if isinstance(marks, RoundTicks) else some
    return marks


class Chart:
    """Maps data to a box of the canvas. Titles and tick labels lie outside the box."""

    def __init__(self, canvas: Canvas, box: Box, xlim: Span, ylim: Span, name: str = "") -> None:
        self.canvas, self.box, self.xlim, self.ylim = canvas, box, xlim, ylim
        self._area = Area(canvas.on_page(*box), (xlim[0], xlim[1]), (ylim[0], ylim[1]), name)
        canvas.charts.append(self._area)

    def x(self, values: ArrayLike) -> Any:
        """Data to canvas, across."""
        left, right = self.xlim
        return self.box[0] + self.box[2] * (np.asarray(values, float) - left) / abs(right - left)

    def y(self, values: ArrayLike) -> Any:
        """Data to canvas, up."""
        bottom, top = self.ylim
        return self.box[1] + self.box[3] * (top - np.asarray(values, float)) / abs(top - bottom)

    def axes(
        self,
        title: str = "",
        xlabel: str = "",
        xticks: Mapping[float, str] | None = None,
        yticks: Mapping[float, str] | None = None,
    ) -> None:
        """Draw the axes. Ticks are round values unless given; those across are whole numbers.

        Where their labels would touch, only every second or third is kept.
        """
        canvas, (x, y, width, height), size = self.canvas, self.box, self.canvas.legible(TICK_SIZE)
        across = ticks(self.xlim, int(width // 70), whole=True) if xticks is None else xticks
        up = ticks(self.ylim, max(2, int(height // 40))) if yticks is None else yticks
        halves = np.array([fonts.measure(text, size) / 2 for text in across.values()])
        middles = np.clip(self.x(list(across)), halves, canvas.width - halves - 1)
        places = dict(zip(across, middles.tolist(), strict=True))
        across, up = _thinned(across, middles, halves + 2), _thinned(up, self.y(list(up)), size / 2)
        with canvas.part(Scales(self._area, across, up, title, xlabel, [])):
            canvas.line([x, x, x + width], [y, y + height, y + height])
            for value, text in across.items():
                canvas.line([self.x(value)] * 2, [y + height, y + height + 4])
                canvas.text(places[value], y + height + 13, text, size, "muted")
            for value, text in up.items():
                at = self.y(value)
                canvas.line([x - 4, x], [at, at])
                canvas.text(x - 7, at, text, size, "muted", align="right", width=x - 8)
            if title:
                canvas.text(x, y - 14, title, TITLE_SIZE, align="left", bold=True, width=width)
            if xlabel:
                canvas.text(x + width / 2, y + height + 30, xlabel, size, "muted", width=width + 8)

    def line(
        self,
        xs: ArrayLike,
        ys: ArrayLike,
        colour: str = "ink",
        weight: float = 2,
        label: str = "",
        **style: Any,
    ) -> None:
        """Draw data as a line, cut off at the chart's edges. `label` names it in a matplotlib figure."""
        (x, y, width, height), look = self.box, Style(None, colour, weight, **style)
        series = Series(self._area, np.asarray(xs, float), np.asarray(ys, float), look, 0, label, [])
        with self.canvas.part(series), self.canvas.clipped(x - 2, y - 2, width + 4, height + 4):
            self.canvas.line(self.x(xs), self.y(ys).clip(-1e4, 1e4), colour, weight, **style)

    def dots(
        self, xs: ArrayLike, ys: ArrayLike, colour: str = "ink", radius: float = 4, **style: Any
    ) -> None:
        """Mark the data points that lie inside the chart."""
        across, up, look = np.ravel(xs), np.ravel(ys), Style(colour, **style)
        seen = (across.clip(*self.xlim) == across) & (up.clip(*self.ylim) == up)
        with self.canvas.part(Series(self._area, across, up, look, radius, "", [])):
            self.canvas.shape(
                shapes.discs(np.column_stack([self.x(across), self.y(up)])[seen], radius), *look
            )

    def clickable(self, n: int, title: Callable[[int], str], step_of: Callable[[int], int] = int) -> None:
        """Make each stretch of a chart of iterations 0 to n jump to its step."""
        x, y, width, height = self.box
        count = min(_MOST_CLICKS, max(2, int(width // (self.canvas.target or 1))))
        stops = np.unique(np.linspace(0, n, count).round().astype(int))
        edges = np.r_[x, self.x((stops[1:] + stops[:-1]) / 2), x + width]
        for k, left, right in zip(stops.tolist(), edges, edges[1:], strict=False):
            self.canvas.hotspot(left, y, right - left, height, step=step_of(k), title=title(k))


def bands(canvas: Canvas, box: Box, shares: np.ndarray, labels: Sequence[object] = ()) -> None:
    """Stack a T×N table of shares, the first state on top. A label goes where its state has most room."""
    x, y, width, height = box
    shares = binned(shares, int(width / 2))
    edges = np.repeat(np.linspace(x, x + width, len(shares) + 1), 2)[1:-1]
    levels = np.repeat(y + height * _stacked(shares), 2, axis=0).T
    for state, (top, bottom) in enumerate(pairwise(levels)):
        outline = np.column_stack([np.r_[edges, edges[::-1]], np.r_[top, bottom[::-1]]])
        canvas.shape(shapes.polygon(_corners(outline)), state_colour(state))
    if (
        len(shares) <= width / 4 and len(levels) <= 13
    ):  # A line parts the bands for an eye that sees no colour.
        for level in levels[1:-1]:
            across, up = _corners(np.column_stack([edges, level])).T
            canvas.line(across, up, "paper", 1)
    for middle, level, name in band_labels(canvas, box, shares, labels):
        canvas.text(middle, level, name, 14, "on-state", bold=True, width=width)


def band_labels(
    canvas: Canvas, box: Box, shares: np.ndarray, labels: Sequence[object]
) -> Iterator[tuple[float, float, str]]:
    """The place and the text of each label that has room in its band."""
    (x, y, width, height), size = box, canvas.legible(14)
    shares = binned(shares, int(width / 2))
    levels, count = y + height * _stacked(shares), len(shares)
    for state, label in enumerate(labels):
        if shares[:, state].max() * height < size + 1:
            continue
        for name in dict.fromkeys([str(label), short(label, 24), short(label)]):
            reach = min(count, math.ceil((fonts.measure(name, size, True) + 4) * count / width))
            windows = np.lib.stride_tricks.sliding_window_view(levels[:, state : state + 2], reach, axis=0)
            ceiling, floor = windows[:, 0].max(axis=1), windows[:, 1].min(axis=1)
            best = int(np.argmax(floor - ceiling))
            if floor[best] - ceiling[best] >= size + 1 and fits(canvas, name, width, bold=True):
                yield x + width * (best + reach / 2) / count, (floor[best] + ceiling[best]) / 2, name
                break


def _stacked(shares: np.ndarray) -> np.ndarray:
    return np.column_stack([np.zeros(len(shares)), np.cumsum(shares, axis=1)])


def _corners(outline: np.ndarray) -> np.ndarray:
    """Drop the points in the middle of level stretches."""
    level = np.abs(np.diff(outline[:, 1])) < 1e-3
    return outline[np.r_[True, ~(level[:-1] & level[1:]), True]]


def name_levels(chart: Chart, states: Sequence[object], ys: ArrayLike, xs: ArrayLike | None = None) -> None:
    """Name each state at its point, or with no `xs` at the right edge, if all the names have room."""
    (x, y, width, height), canvas = chart.box, chart.canvas
    if not 0 < np.size(ys) <= min(12, height / 20):
        return
    across = np.broadcast_to(x + width if xs is None else chart.x(xs), np.shape(ys))
    for state, level in enumerate(spread(chart.y(ys), 19, y + 9, y + height - 9)):
        name = legible_part(canvas, states[state], width / 2, bold=True)
        half = min(fonts.measure(name, canvas.legible(12), True), width / 2) / 2 + 4
        middle = np.clip(across[state], x + half, x + width - half)
        canvas.box(middle - half, level - 9, 2 * half, 18, 4, fill=state_colour(state))
        canvas.text(middle, level, name, 12, "on-state", bold=True, width=2 * half - 7)


def _legend_places(canvas: Canvas, width: float, states: Sequence[object]) -> list[tuple[float, int, str]]:
    """For each state, how far across its entry begins, on which line, and its name."""
    places, x, line = [], 0.0, 0
    for name in (legible_part(canvas, state, width - 20) for state in states):
        needed = min(fonts.measure(name, canvas.legible(TICK_SIZE)) + 18, width)
        x, line = (x, line) if x + needed <= width else (0, line + 1)
        places.append((x, line, name))
        x += needed + 12
    return places


def legend_height(canvas: Canvas, width: float, states: Sequence[object], lines: int = 1) -> float:
    """The room that `legend` takes, which is none if the states need more than so many lines."""
    needed = len(states) if len(states) > 12 * lines else _legend_places(canvas, width, states)[-1][1] + 1
    return _LEGEND_LINE * needed * (needed <= lines)


def legend(
    canvas: Canvas, x: float, y: float, width: float, states: Sequence[object], lines: int = 1
) -> None:
    """Name the states' colours in order, if they fit so many lines. The first line is centred on `y`."""
    if legend_height(canvas, width, states, lines):
        for index, (left, line, name) in enumerate(_legend_places(canvas, width, states)):
            level = y + _LEGEND_LINE * line
            canvas.box(x + left, level - 7, 14, 14, 3, fill=state_colour(index))
            canvas.text(x + left + 18, level, name, TICK_SIZE, align="left", width=width - 18)


def heading(
    canvas: Canvas, x: float, y: float, width: float, text: str, aside: str = "", colour: str = "ink"
) -> None:
    """A title on one line, followed by a quieter aside if there is room. `titled` takes more lines."""
    needed = fonts.measure(text, canvas.legible(TITLE_SIZE), bold=True) + 8
    canvas.text(x, y, text, TITLE_SIZE, colour, align="left", bold=True, width=width)
    if aside and fits(canvas, aside, width - needed):
        canvas.text(x + needed, y, aside, TICK_SIZE, "muted", align="left", width=width - needed)
