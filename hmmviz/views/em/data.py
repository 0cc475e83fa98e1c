"""The data of a run over time, and what an E-step believes about it."""

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import Chart, Span, bands, binned, span, ticks
from hmmviz.drawing.distributions import curves
from hmmviz.drawing.shapes import Path, polygon
from hmmviz.drawing.strips import envelope, observation_strip, time_axis
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.wording import Wording
from hmmviz.model import HMM
from hmmviz.views.em.evidence import Stretch, beliefs_at

MOST_OUTLINED = 6
_MOST_DOTS = 400
_MOST_LEVELS = 12


def part_on_show(stretch: Stretch, say: Wording) -> str:
    """Which sequences a picture holds, unless it holds them all."""
    shown, count = stretch.sequences, f"{len(stretch.run.sequences):,}"
    words = say("em.part", n=len(shown), first=f"{shown.start + 1:,}", last=f"{shown.stop:,}", count=count)
    return "" if stretch.is_all else words


def steps_of(box: Box, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a staircase across a box."""
    return np.repeat(np.linspace(box[0], box[0] + box[2], len(heights) + 1), 2)[1:-1], np.repeat(heights, 2)


def dividers(canvas: Canvas, box: Box, stretch: Stretch, colour: str = "paper") -> None:
    """Mark where one sequence ends and the next begins."""
    x, y, width, height = box
    for at in x + width * stretch.bounds[1:-1] / len(stretch):
        canvas.line([at, at], [y, y + height], colour, 3 if colour == "paper" else 1)


def responsibilities(canvas: Canvas, box: Box, stretch: Stretch, k: int, earlier: bool = True) -> None:
    """γ under model k as stacked bands, with the iteration before as a dotted line."""
    model, (_, y, width, height) = stretch.run.model, box
    bands(canvas, box, beliefs_at(stretch, k).gamma, model.states)
    if earlier and k and model.n_states <= MOST_OUTLINED:
        before, weight = beliefs_at(stretch, k - 1).gamma, 1.3 if len(stretch) < 120 else 0.8
        for levels in np.cumsum(binned(before, int(width / 2)), axis=1).T[:-1]:
            canvas.line(*steps_of(box, y + height * levels), "on-state", weight, dash="dotted")
    dividers(canvas, box, stretch)


def observed_row(canvas: Canvas, box: Box, stretch: Stretch, first: int) -> None:
    """The observations under a chart, and their times where they are too many to write out."""
    x, y, width, height = box
    if width / len(stretch) >= 11 and stretch.run.model.emission.is_table:
        observation_strip(canvas, box, stretch.observations, stretch.run.model)
        return
    observation_strip(canvas, (x, y + 1, width, height - 15), stretch.observations, stretch.run.model)
    times(canvas, x, y + height - 6, width, stretch, first)


def times(canvas: Canvas, x: float, y: float, width: float, stretch: Stretch, first: int) -> None:
    """Number the steps of a lone sequence, or else the sequences."""
    if len(stretch.sequences) == 1:
        time_axis(canvas, x, y, width, len(stretch), first)
        return
    edges = x + width * stretch.bounds / len(stretch)
    for s, left, right in zip(stretch.sequences, edges, edges[1:], strict=False):
        if fonts.measure(f"#{s + 1}", 12) + 2 <= right - left:
            canvas.text((left + right) / 2, y, f"#{s + 1}", 12, "muted")


def means_of(model: HMM, dimension: int) -> np.ndarray:
    """Each state's mean in one dimension, or none if the family does not give them."""
    if not model.emission.provides("expectation"):
        return np.empty(0)
    return model.emission.expectation().reshape(model.n_states, -1)[:, dimension]


def range_of(stretch: Stretch, dimension: int) -> Span:
    """Limits that hold the data, and the centres of the first and the last model where those are near it."""
    low, high = span(stretch.numbers[:, dimension], 0.1)
    ends = (stretch.run.models[0], stretch.run.model)
    centres = np.concatenate([means_of(model, dimension) for model in ends])
    near = centres[(centres > 2 * low - high) & (centres < 2 * high - low)]
    return span(np.r_[low, high, near], 0.02)


def measurements(
    canvas: Canvas, box: Box, stretch: Stretch, k: int, model: HMM, dimension: int, n_ticks: int, dot: float
) -> None:
    """Numbers over time, each in the colour of its likeliest state under model k, over `model`'s means."""
    values, centres = stretch.numbers[:, dimension], means_of(model, dimension)
    chart = Chart(canvas, box, (-0.5, len(stretch) - 0.5), range_of(stretch, dimension), "data")
    chart.axes(xticks={}, yticks=ticks(chart.ylim, n_ticks))
    for state, centre in enumerate(centres[:_MOST_LEVELS]):
        if chart.ylim[0] < centre < chart.ylim[1]:
            chart.canvas.line(chart.x(chart.xlim), [chart.y(centre)] * 2, state_colour(state), 2)
    chart.line(*envelope(values, int(chart.box[2])), "line" if len(values) <= _MOST_DOTS else "muted", 1, "y")
    if len(values) <= _MOST_DOTS:
        coloured_dots(chart, np.arange(len(values)), values, beliefs_at(stretch, k).gamma, dot)
    dividers(canvas, box, stretch, "line")


def coloured_dots(chart: Chart, xs: np.ndarray, ys: np.ndarray, gamma: np.ndarray, radius: float) -> None:
    """Points in the colour of their likeliest state."""
    best = gamma.argmax(axis=1)
    for state in np.unique(best).tolist():
        own = best == state
        chart.dots(xs[own], ys[own], state_colour(state), radius, edge="on-state", weight=0.5)


def side_curves(
    chart: Chart, model: HMM, weights: np.ndarray, peak: float | None = None, dotted: bool = False
) -> None:
    """Each state's distribution times its weight, on its side. The chart's width stands for `peak`."""
    points, heights = curves(model, chart.ylim)
    inside = (points >= chart.ylim[0]) & (points <= chart.ylim[1])
    if not inside.any():
        return
    up, heights = points[inside], heights[inside] * weights
    across = np.minimum(heights, peak) if peak else heights / (heights.max() or 1)
    for state in np.argsort(-weights, kind="stable")[:_MOST_LEVELS].tolist():
        if peak is None:
            outline = np.column_stack([chart.x(np.pad(across[:, state], 1)), chart.y(np.pad(up, 1, "edge"))])
            chart.canvas.shape(polygon(outline), state_colour(state), opacity=0.35)
        elif not dotted:
            chart.line(across[:, state], up, "ink", 4.4, "_outline")
        colour, dash = ("ink", "dotted") if dotted else (state_colour(state), "solid")
        name = "_" * dotted + str(model.states[state])
        chart.line(across[:, state], up, colour, 1.3 if dotted else 2.4, name, dash=dash)


def diamond(x: float, y: float, size: float) -> Path:
    """The mark of a true value."""
    return polygon([(x - size, y), (x, y - size), (x + size, y), (x, y + size)])
