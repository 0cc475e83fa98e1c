"""Runs of EM on text, an iteration a step."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import Chart, span, ticks
from hmmviz.drawing.theme import state_colour
from hmmviz.drawing.view import View
from hmmviz.explain.applications.summaries import explain_letters, explain_retraining
from hmmviz.explain.numbers import percent
from hmmviz.explain.step import Step

_MOST_LETTERS = 40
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


@dataclass(frozen=True, eq=False)
class RetrainingView(IterationView, name="retraining"):
    """The likelihood that EM raises, beside the accuracy that it knows nothing of."""

    def explain(self, step: int) -> Step:
        return explain_retraining(self.subject, step, self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        half = canvas.width / 2
        likelihoods, accuracies = self.subject.run.log_likelihoods, 100 * self.subject.accuracies
        self.curve(canvas, (84, 34, half - 110, 298), likelihoods, step, "retraining.likelihood")
        self.curve(canvas, (half + 70, 34, half - 90, 298), accuracies, step, "retraining.accuracy", "alert")


@dataclass(frozen=True, eq=False)
class LettersView(IterationView, name="letters"):
    """Each letter's probability in the first state, upwards, and in the second, downwards."""

    def explain(self, step: int) -> Step:
        return explain_letters(self.subject, step, self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        run, say = self.subject.run, self.voice
        final, table = run.model.emission.probabilities, run.models[step].emission.probabilities
        shown = np.sort(np.argsort(-final.sum(axis=0), kind="stable")[:_MOST_LETTERS]).tolist()
        pitch, middle = (canvas.width - 370) / len(shown), 190
        scale = 150 / max(final.max(), table.max())
        for state, sign in enumerate((-1, 1)):
            canvas.text(
                10, middle + sign * 100, say("letters.state", n=state + 1), 15, bold=True, upright=True
            )
            for place, symbol in enumerate(shown):
                x, share = 28 + pitch * (place + 0.5), table[state, symbol]
                top = middle + 16 if state else middle - 16 - scale * share
                canvas.box(x - pitch * 0.4, top, pitch * 0.8, scale * share, fill=state_colour(state))
                if share >= 0.03:
                    y = middle + sign * (25 + scale * share)
                    canvas.text(x, y, percent(share, 0), 12, "muted", width=pitch - 1)
        for place, symbol in enumerate(shown):
            canvas.text(
                28 + pitch * (place + 0.5), middle - 1, run.model.symbols[symbol], 18, bold=True, width=pitch
            )
        self.curve(
            canvas, (canvas.width - 250, 34, 236, 298), run.log_likelihoods, step, "retraining.likelihood"
        )
