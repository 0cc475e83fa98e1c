"""The base of the views that step through a run of EM, an iteration at a time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hmmviz.arrays import Array
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import Chart, span, ticks
from hmmviz.drawing.view import View
from hmmviz.explain.formula import Formula, num, row
from hmmviz.explain.numbers import logarithm

_MOST_CLICKS = 40


@dataclass(frozen=True, eq=False)
class IterationView(View):
    """A view of a subject that holds a `run`."""

    def __len__(self) -> int:
        return len(self.subject.run.models)

    def counter(self, step: int) -> str:
        return self.say("iterations.counter", step=step, count=len(self) - 1)

    def log_likelihood_formula(self, step: int) -> Formula:
        """The log-likelihood at an iteration."""
        value = logarithm(self.subject.run.log_likelihoods[step], 1)
        return row("log ", self.say.likelihood(), "=", num(value, "result"))

    def draw_log_likelihood(self, canvas: Canvas, box: Box, step: int) -> None:
        """Chart the log-likelihood."""
        self.draw_curve(canvas, box, step, self.subject.run.log_likelihoods, "iterations.likelihood", "ink")

    def draw_curve(self, canvas: Canvas, box: Box, step: int, values: Array, title: str, colour: str) -> None:
        """Chart a value at each iteration, solid up to the present one. `title` is a message's key."""
        iterations = np.arange(len(values))
        chart = Chart(canvas, box, (0, max(len(values) - 1, 1)), span(values))
        marks = ticks(chart.xlim, max(3, int(box[2] // 70)), whole=True)
        chart.axes(self.say(title), self.say("iterations.iteration"), xticks=marks)
        chart.line(iterations, values, "line", 1.5, dash="dotted")
        chart.line(iterations[: step + 1], values[: step + 1], colour, 2.5)
        chart.dots(step, values[step], colour, 5)
        stops = np.unique(np.linspace(0, len(values) - 1, _MOST_CLICKS).round().astype(int)).tolist()
        edges = chart.x(np.r_[0, np.add(stops[:-1], stops[1:]) / 2, chart.xlim[1]])
        for stop, (left, right) in zip(stops, pairwise(edges), strict=True):
            canvas.hotspot(left, box[1], right - left, box[3], step=stop, title=self.counter(stop))
