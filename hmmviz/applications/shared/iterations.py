"""The base of the views that step through a run of EM, an iteration at a time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import Chart, span, ticks
from hmmviz.drawing.view import View
from hmmviz.explain.formula import Formula, num, row
from hmmviz.explain.numbers import logarithm
from hmmviz.explain.voice import Voice
from hmmviz.learning import Run

_MOST_CLICKS = 40


@dataclass(frozen=True, eq=False)
class IterationView(View):
    """A view of a subject that holds a `run`."""

    def __len__(self) -> int:
        return len(self.subject.run.models)

    def counter(self, step: int) -> str:
        return self.voice("retraining.counter", step=step, count=len(self) - 1)

    def curve(
        self, canvas: Canvas, box: Box, values: np.ndarray, step: int, title: str, colour: str = "ink"
    ) -> None:
        """Chart a value at each iteration, solid up to the present one."""
        iterations = np.arange(len(values))
        chart = Chart(canvas, box, (0, max(len(values) - 1, 1)), span(values))
        marks = ticks(chart.xlim, max(3, int(box[2] // 70)), whole=True)
        chart.axes(self.voice(title), self.voice("retraining.iteration"), xticks=marks)
        chart.line(iterations, values, "line", 1.5, dash="dotted")
        chart.line(iterations[: step + 1], values[: step + 1], colour, 2.5)
        chart.dots(step, values[step], colour, 5)
        stops = np.unique(np.linspace(0, len(values) - 1, _MOST_CLICKS).round().astype(int)).tolist()
        edges = chart.x(np.r_[0, np.add(stops[:-1], stops[1:]) / 2, chart.xlim[1]])
        for stop, (left, right) in zip(stops, pairwise(edges), strict=True):
            canvas.hotspot(left, box[1], right - left, box[3], step=stop, title=self.counter(stop))


def likelihood_formula(run: Run, iteration: int, say: Voice) -> Formula:
    return row("log ", say.likelihood(), "=", num(logarithm(run.log_likelihoods[iteration], 1), "result"))
