"""The whole of a run at a glance: what it believes, how it climbs, and where its parameters go."""

from dataclasses import dataclass
from typing import Self

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import Chart, ticks
from hmmviz.explain.numbers import number
from hmmviz.views.em import climb, data
from hmmviz.views.em.base import PacedView
from hmmviz.views.em.bound import profile
from hmmviz.views.em.evidence import beliefs_at
from hmmviz.views.em.parameters import draw_paths

_CHARTS_TOP = 178


@dataclass(frozen=True, eq=False)
class ProgressView(PacedView, name="progress"):
    """The E-step redraws the beliefs and the bound; the M-step moves the parameters and climbs."""

    def m_step_note(self, k: int) -> str:
        curve = profile(self.run, k)
        now, (reached, promised) = curve.at(0)[0], curve.at(1)
        gains = {"promised": number(max(promised - now, 0), 3), "reached": number(max(reached - now, 0), 3)}
        return self.say("em.promise", **gains) if reached - now > 1e-9 else ""

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        run, say, (believed, shown) = self.run, self.say, self.moment(step)
        side = max(262, canvas.width * 0.3)
        width = canvas.width - side - 16
        self._beliefs(canvas, width, believed, shown)
        third, height = (width - 24) / 3, canvas.height - _CHARTS_TOP
        boxes = [(place * (third + 12), _CHARTS_TOP, third, height) for place in range(3)]
        earlier = [before.run] if before is not None and before.observations == self.observations else []
        if earlier and any(earlier[0].objectives is each.objectives for each in (self.run, *self.others)):
            earlier = []  # It is on the chart already, perhaps under other labels.
        for chart in (
            climb.draw_objective(canvas, boxes[0], run, shown, self.others or earlier, say),
            climb.draw_gain(canvas, boxes[1], run, shown, say),
        ):
            climb.clickable_iterations(chart, run.n_updates, lambda k: self.step_of(k, k), say)
        source = self.source(step)
        climb.draw_bound(canvas, (*boxes[2][:3], height - 18), run, source, shown > source, say)
        draw_paths(canvas, (canvas.width - side, 0, side, canvas.height), self, shown)

    def _beliefs(self, canvas: Canvas, width: float, believed: int, shown: int) -> None:
        stretch, say, model = self.stretch, self.say, self.run.models[shown]
        dotted = say("em.dotted") * bool(believed and model.n_states <= data.MOST_OUTLINED)
        aside = say.listing(filter(None, [data.part_on_show(stretch, say), dotted]))
        data.heading(canvas, 2, 9, width, say("em.responsible"), aside)
        if model.emission.is_table:
            data.responsibilities(canvas, (2, 22, width - 2, 118), stretch, believed)
            data.observed_row(canvas, (2, 141, width - 2, 29), stretch, self.first)
            return
        limits = data.range_of(stretch, 0)
        left = max(30, fonts.widest(ticks(limits, 3).values(), 13) + 12)
        across = width - left - 64
        gamma = beliefs_at(stretch, believed).gamma
        data.responsibilities(canvas, (left, 22, across, 42), stretch, believed)
        canvas.text(left - 8, 43, "γ", 14, "muted", align="right", italic=True)
        chart = Chart(canvas, (left, 68, across, 86), (-0.5, len(stretch) - 0.5), limits)
        chart.axes(xticks={}, yticks=ticks(limits, 3))
        data.series(chart, stretch.numbers[:, 0], gamma, data.means_of(model, 0), 2.6)
        data.dividers(canvas, chart.box, stretch, "line")
        data.times(canvas, left, 164, across, stretch, self.first)
        data.side_curves(
            Chart(canvas, (left + across + 3, 68, 60, 86), (0, 1), limits), model, gamma.mean(axis=0)
        )
