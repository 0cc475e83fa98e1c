"""What a learner's function returned, with its first wrong entry marked."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.grid import Grid
from hmmviz.drawing.table import Cell, fit_table
from hmmviz.drawing.view import View
from hmmviz.explain.numbers import number
from hmmviz.explain.step import Step
from hmmviz.practice.verdict import Evidence

_HEAD = 40


@dataclass(frozen=True, eq=False)
class EvidenceView(View, name="evidence"):
    """α, β, γ and a path lie on a trellis; ξ and the parameters are tables."""

    subject: Evidence

    def __len__(self) -> int:
        return 1

    def model_at(self, step: int) -> None:
        return None

    def default_title(self) -> str:
        return self.say("code.picture", name=self.subject.name)

    def explain(self, step: int) -> Step:
        return Step(self._should_be)

    @property
    def _should_be(self) -> str:
        return self.say("code.should_be", value=number(self.subject.expected[self.subject.first_wrong]))

    def _cell(self, *index: int) -> Cell:
        value = self.subject.given[index]
        text = "nan" if np.isnan(value) else number(value)
        return ("alert", f"✗ {text}") if index == self.subject.first_wrong else ("done", text)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        canvas.text(14, 20, self.heading, 18, align="left", bold=True, width=canvas.width - 28)
        with canvas.region(8, _HEAD, canvas.width - 16, canvas.height - _HEAD - 6):
            if self.subject.name in ("alpha", "beta", "gamma", "path"):
                self._trellis(canvas)
            else:
                self._table(canvas)

    def _trellis(self, canvas: Canvas) -> None:
        work, say = self.subject, self.say
        t, states = work.first_wrong[0], range(work.model.n_states)
        grid = Grid(canvas, work.model.replace(states=self._states), work.y.tolist(), t, say)
        grid.headings(lambda *_: 0)
        grid.arrows(grid.transitions(), "faint")
        if work.name != "path":
            grid.cells({(time, i): self._cell(time, i) for time in grid.columns for i in states})
            grid.badge(t, work.first_wrong[1], [(self._should_be, "alert")])
            return
        path = {time: int(state) for time, state in enumerate(work.given) if state in states}
        grid.cells({(time, state): self._cell(time) for time, state in path.items()})
        grid.arrows([(time, path[time], path[time + 1]) for time in path if time + 1 in path], "ink", 2.6)
        grid.badge(t, path.get(t, int(work.expected[t])), [(self._should_be, "alert")])

    @property
    def _states(self) -> list[str]:
        return [self.say("code.state", i=i) for i in range(self.subject.model.n_states)]

    def _table(self, canvas: Canvas) -> None:
        work, states = self.subject, self._states
        lead = work.first_wrong[:-2]  # For ξ, this holds the time.
        symbols = [self.say("code.symbol", k=k) for k in work.model.symbols]
        rows = [""] if work.name == "start" else states
        height = min(canvas.height - 40, 60 + 64 * len(rows))
        columns = symbols if work.name == "emission" else states
        places = [()] if work.name == "start" else [(*lead, i) for i in range(work.model.n_states)]
        cells = [[self._cell(*place, j) for j in range(len(columns))] for place in places]
        box, title = (40, 8, canvas.width - 80, height), f"xi[{lead[0]}]" if lead else ""
        boxes = fit_table(canvas, box, title, rows, columns, cells, 19)
        x, _, width, _ = boxes[0, work.first_wrong[-1]]
        canvas.text(x + width / 2, height + 26, self._should_be, 16, "alert", bold=True, width=width + 70)
