"""The curves of Poisson and Gaussian states."""

import numpy as np

from hmmviz.drawing.chart import Chart, Span
from hmmviz.drawing.shapes import polygon
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.step import emission_columns
from hmmviz.model import HMM


def centres_and_spreads(model: HMM) -> tuple[np.ndarray, np.ndarray]:
    """Each state's mean and standard deviation, in the first dimension."""
    first, *others = (values[:, 0] for values in emission_columns(model).values())
    return first, np.sqrt(others[0] if others else first)


def support(model: HMM) -> Span:
    """A range that holds nearly all of every state's observations."""
    centres, spreads = centres_and_spreads(model)
    low, high = (centres - 3.5 * spreads).min(), (centres + 3.5 * spreads).max()
    return (low, high) if model.emission.is_density else (max(low, 0) - 0.5, high + 1.5)


def curves(model: HMM, limits: Span) -> tuple[np.ndarray, np.ndarray]:
    """Points across the limits, and each state's density or probability at them (points × N)."""
    centres, spreads = centres_and_spreads(model)
    near_peaks = (centres[:, None] + spreads[:, None] * np.linspace(-3, 3, 13)).ravel()
    points = np.unique(np.clip(np.r_[np.linspace(*limits, 80), near_peaks], *limits))
    if not model.emission.is_density:
        points = np.unique(np.round(points).clip(0))
    marginal = model.emission.replace(
        **{name: values[:, 0] for name, values in emission_columns(model).items()}
    )
    return points, np.exp(marginal.log_table(marginal.encode(points)))


def draw_curve(chart: Chart, points: np.ndarray, heights: np.ndarray, state: int) -> None:
    """Draw one state's curve, filled."""
    across, up = np.r_[points[0], points, points[-1]], np.r_[0, heights, 0]
    with chart.canvas.clipped(*chart.box):
        chart.canvas.shape(
            polygon(np.column_stack([chart.x(across), chart.y(up)])), state_colour(state), opacity=0.35
        )
    chart.line(points, heights, state_colour(state), 2.2)
