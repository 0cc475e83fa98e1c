"""Fits with different numbers of states: their likelihood, and the scores that charge for size."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import TICK_SIZE, Chart, span, ticks
from hmmviz.drawing.view import View
from hmmviz.explain.formula import num, row, var
from hmmviz.explain.numbers import logarithm
from hmmviz.explain.step import Step
from hmmviz.learning.comparison import Comparison
from hmmviz.model import HMM


@dataclass(frozen=True, eq=False)
class ComparisonView(View, draws=Comparison, name="comparison"):
    """One step for each number of states, beside the tables of its best fit."""

    def __len__(self) -> int:
        return len(self.subject.fits)

    @property
    def conclusion(self) -> int:
        return list(self.subject.fits).index(self.subject.n_states)

    @property
    def model(self) -> HMM:
        return self.model_at(self.conclusion)

    def model_at(self, step: int) -> HMM:
        return list(self.subject.fits.values())[step].best.model

    def explain(self, step: int) -> Step:
        say, score = self.voice, self.subject.scores[step]
        observed = self.subject.fits[score.n_states].best.n_observations
        fit, size = row("−2 log ", var("L"), role="earlier"), row(var("p"), role="transition")
        misfit, count = (
            num(logarithm(-2 * score.log_likelihood, 2), "earlier"),
            num(str(score.n_parameters), "transition"),
        )
        aic, bic = (num(logarithm(value, 2), "result") for value in (score.aic, score.bic))
        lines = (
            row("AIC", "=", fit, "+", num("2"), size, "=", misfit, "+", num("2"), "×", count, "=", aic),
            row(
                "BIC",
                "=",
                fit,
                "+",
                size,
                " log ",
                var("n"),
                "=",
                misfit,
                "+",
                count,
                "×",
                "log ",
                num(str(observed)),
                "=",
                bic,
            ),
        )
        sentence = say("comparison.fit", n=score.n_states, p=f"{score.n_parameters:,}")
        return Step(
            say.join(sentence, say("comparison.choice", n=self.subject.n_states)),
            lines,
            note=say(
                "comparison.collapsed" if score.n_states in self.subject.collapsed else "comparison.note"
            ),
        )

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        scores = self.subject.scores
        panels = [{"log_likelihood": "earlier"}, {"aic": "muted", "bic": "transition"}]
        panels += [{"held_out": "emission"}] * bool(self.subject.held_out)
        counts, width = [score.n_states for score in scores], canvas.width / len(panels)
        for place, series in enumerate(panels):
            values = {name: np.array([getattr(score, name) for score in scores]) for name in series}
            limits = span(list(values.values()), 0.1)
            left = fonts.widest(ticks(limits, 7).values(), TICK_SIZE) + 16
            chart = Chart(
                canvas,
                (place * width + left, 34, width - left - 10, 296),
                (counts[0] - 0.5, counts[-1] + 0.5),
                limits,
            )
            pitch = chart.box[2] / np.ptp(chart.xlim)
            canvas.box(chart.x(counts[step]) - pitch / 2, 34, pitch, 296, fill="panel")
            marks = {float(n): str(n) for n in counts} if pitch > 20 else None
            chart.axes(self.voice(f"comparison.{next(iter(series))}"), self.voice("comparison.states"), marks)
            for name, colour in series.items():
                self._series(chart, counts, name, values[name], colour)
            for index, n in enumerate(counts):
                canvas.hotspot(chart.x(n) - pitch / 2, 34, pitch, 296, step=index, title=str(n))

    def _series(self, chart: Chart, counts: list[int], name: str, values: np.ndarray, colour: str) -> None:
        """A line of scores, with a ring at the best where there is a best to choose."""
        chart.line(
            counts,
            np.where(np.isfinite(values), values, np.nan),
            colour,
            dash="dashed" if name == "aic" else "solid",
        )
        chart.dots(counts, values, colour)
        for n in np.array(counts)[~np.isfinite(values)]:
            chart.canvas.text(chart.x(n), chart.y(chart.ylim[0]) - 10, "−∞", 13, colour)
        misfit = -values if name == "held_out" else values
        best = min(range(len(counts)), key=lambda k: (counts[k] in self.subject.collapsed, misfit[k]))
        if name != "log_likelihood" and np.isfinite(values[best]):
            x, y = chart.x(counts[best]), chart.y(values[best])
            chart.canvas.circle(x, y, 9, edge=colour, weight=2)
            if name != "held_out":
                chart.canvas.text(x, y + (17 if name == "aic" else -19), name.upper(), 14, colour, bold=True)
