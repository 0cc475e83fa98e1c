"""The labels around a trellis, and the hotspots of its cells. No edit of a number changes them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import spread
from hmmviz.drawing.labels import label_writer
from hmmviz.drawing.spacing import Measures, Spacing
from hmmviz.explain.wording import Wording

_MAP_STOPS = 60


class Column(NamedTuple):
    """What stands above and below a column, and the step to which each of its cells jumps."""

    observation: str
    is_gap: bool
    role: str | None
    warning: str | None
    steps: tuple[int, ...]


class Headings(NamedTuple):
    """All that the labels say. `stops` are the times on the map of the whole sequence, with their steps."""

    states: tuple[str, ...]
    colours: tuple[str, ...]
    named: tuple[int, ...]
    columns: tuple[Column, ...]
    focus: int
    length: int
    stops: tuple[tuple[int, int], ...]


@lru_cache(8)
def map_times(length: int) -> tuple[int, ...]:
    """The times to which a click on the map of a sequence can lead."""
    return tuple(np.linspace(0, length - 1, min(length, _MAP_STOPS)).astype(int).tolist())


def draw_headings(canvas: Canvas, measures: Measures, headings: Headings, say: Wording) -> None:
    """Its arguments are plain data, so that `Canvas.reusing` can take it."""
    _Margins(canvas, measures, headings, say).draw()


class _Margins(Spacing):
    def __init__(self, canvas: Canvas, measures: Measures, says: Headings, say: Wording) -> None:
        super().__init__(*measures)
        self.canvas, self.says, self.say, self._label = canvas, says, say, label_writer(canvas)

    def draw(self) -> None:
        self._row_labels()
        for t, column in zip(self.columns, self.says.columns, strict=True):
            self._observation(t, column)
            self._time(t, column.warning)
            at = self.say.at(t)
            for i, step in enumerate(column.steps):
                self.canvas.hotspot(*self.box(t, i), step=step, title=f"{self.says.states[i]}, {at}")
        if self.says.stops:
            self._map()

    def _row_labels(self) -> None:
        canvas, states, named, edge = self.canvas, self.says.states, self.says.named, self.edge
        rows = range(len(states)) if self.numbered else named
        size = 17 if self.roomy and not self.tight else min(self.size, 15) if self.numbered else 13
        apart = min(self.row, 15) if self.numbered else canvas.legible(13) + 2
        levels = spread([self.y(i) for i in rows], apart, 0, canvas.height - 50) if rows else np.empty(0)
        for i, y in zip(rows, levels, strict=True):
            bold = i in named and not self.roomy
            self._label(
                edge - 9, y, states[i], size, align="right", bold=bold, width=edge - 11, height=self.row
            )
            canvas.box(
                edge - 3, self.y(i) - self.height * 0.4, 6, self.height * 0.8, 2, fill=self.says.colours[i]
            )
        if self.tight:
            for y, letter in ((self.top + 11, "t"), (self.seen_at, "y")):
                canvas.text(edge - 9, y, self.say.letter(letter), 14, "muted", align="right", italic=True)
        else:
            caption = self.say("grid.observed")
            canvas.text(edge - 2, self.seen_at, caption, 14, "muted", align="right", width=edge - 3)

    def _observation(self, t: int, column: Column) -> None:
        text, role, x, y, height = column.observation, column.role, self.x(t), self.seen_at, self.chip
        size = 15 if self.tight else 17
        room = min(self.pitch - (2 if self.tight else 8), self.width + 24)
        width = min(room, fonts.measure(text, size, bold=True) + 18)
        x = min(max(x, self.edge + 4 * (not self.tight) + width / 2), self.canvas.width - width / 2)
        outline = {"edge": role or "muted", "dash": "dashed"} if column.is_gap else {}
        if role in ("earlier", "later"):  # Their edges tell them apart without colour.
            outline["edge"] = role
        fill = f"{role}-tint" if role else "panel"
        self.canvas.box(x - width / 2, y - height / 2, width, height, 7, fill=fill, **outline)
        self._label(x, y, text, size, role or "ink", bold=bool(role), width=width - 5, height=height)

    def _time(self, t: int, warning: str | None) -> None:
        canvas, x, y = self.canvas, self.x(t), self.top + 11
        text = str(self.say.time(t)) if self.tight else self.say.at(t)
        if warning is None or self.tight:
            colour = "alert" if warning else "ink" if t == self.says.focus else "muted"
            middle = min(x, canvas.width - min(fonts.measure(text, 15), self.pitch - 4) / 2)
            canvas.text(middle, y, text, 15, colour, width=self.pitch - 4)
        else:  # It may reach as far as its neighbours' headings.
            width = 2 * min(self.pitch - fonts.measure(text, 15) / 2 - 4, canvas.width - x - 1)
            long = f"{self.say.time(t)}: {warning}"
            fits = fonts.measure(long, canvas.legible(12), bold=True) <= width
            canvas.text(x, y, long if fits else f"⚠ {text}", 15, "alert", bold=True, width=width)
        if warning is not None:
            height, margin = self.bottom - self.chip - 16 - y, min(4, (self.pitch - self.width) / 2)
            canvas.box(
                x - self.width / 2 - margin, y + 10, self.width + 2 * margin, height, 10, fill="alert-tint"
            )

    def _map(self) -> None:
        """A bar that shows where the window lies in the whole sequence."""
        canvas, say, length = self.canvas, self.say, self.says.length
        extent = (
            f"{say.letter('T')} = {length:,}" if say.first == 1 else f"{say.time(0)}…{say.time(length - 1)}"
        )
        left = max(self.left, fonts.measure(extent, canvas.legible(12)) + 10)
        width = canvas.width - left - 6
        canvas.text(left - 8, 8, extent, 12, "muted", align="right")
        canvas.box(left, 5, width, 6, 3, fill="faint")
        thumb = max(8, width * len(self.columns) / length)
        offset = (width - thumb) * self.columns.start / (length - len(self.columns))
        canvas.box(left + offset, 5, thumb, 6, 3, fill="muted")
        pitch = width / len(self.says.stops)
        for place, (t, step) in enumerate(self.says.stops):
            canvas.hotspot(left + pitch * place, 0, pitch, 14, step=step, title=say.at(t))
