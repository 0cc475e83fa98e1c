"""One iteration under the microscope: three tables of expected counts, then each parameter's fraction."""

from dataclasses import dataclass
from typing import Self, get_args

import numpy as np

from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import Chart, binned, heading, window
from hmmviz.drawing.shapes import polygon
from hmmviz.drawing.table import CellStyle, draw_table, highlighted
from hmmviz.drawing.view import Control
from hmmviz.explain.arithmetic import largest
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import number
from hmmviz.explain.step import Entry, Step, TableName, is_distribution, role_of
from hmmviz.explain.tables import headings
from hmmviz.model.description import ONE
from hmmviz.views.em import data, entries, story
from hmmviz.views.em.base import RunView
from hmmviz.views.em.evidence import counts_at, model_after
from hmmviz.views.em.fractions import caption, count_table, explain_update, terms, update_of, words_for

TABLES: tuple[TableName, ...] = get_args(TableName)
_MOST_ROWS = 5
_MOST_COLUMNS = 6
_LEFT = 40
_SUMS = 128
Line = tuple[str, list[str], list[int | None]]  # A table's row: its name, its cells, and where each jumps.


@dataclass(frozen=True, eq=False, kw_only=True)
class UpdatesView(RunView, name="updates"):
    """Each iteration has a step for each table of counts, then one for each entry of π, A and B."""

    tables: bool = True

    @property
    def _period(self) -> int:
        return len(TABLES) + entries.count_entries(self.model)

    def __len__(self) -> int:
        return self.run.n_updates * self._period + 1

    def _subject_of(self, step: int) -> tuple[int, TableName | Entry]:
        """The model that a step starts from, and the table of counts or the entry that it shows."""
        k, place = divmod(step, self._period)
        return k, TABLES[place] if place < len(TABLES) else entries.entry_at(place - len(TABLES), self.model)

    def _step_to(self, k: int, entry: Entry) -> int:
        return min(k * self._period + len(TABLES) + entries.place_of(entry, self.model), len(self) - 1)

    def moment(self, step: int) -> tuple[int, int]:
        k, place = divmod(step, self._period)
        return k, k + (place >= len(TABLES))

    def step_of(self, believed: int, shown: int) -> int:
        return self._step_to(believed, self.chosen) if shown > believed else believed * self._period

    @property
    def poster(self) -> int:
        return self._step_to(0, self.chosen)

    def narrate(self, step: int) -> Step:
        k, subject = self._subject_of(step)
        if k == self.run.n_updates:
            return story.explain_end(self.run, self.say)
        if isinstance(subject, Entry):
            return explain_update(self.run, k, subject, self.say)
        return story.explain_counts(self.run, k, subject, self.say)

    def controls(self, step: int) -> list[Control]:
        say, (_, subject) = self.say, self._subject_of(step)
        jumps = {"em.earlier": step - self._period, "em.later": step + self._period}
        chosen = subject if isinstance(subject, Entry) else self.chosen
        controls = [*super().controls(step), self.menu("parameter", say("em.parameter"), chosen, "footer")]
        for key, to in jumps.items():
            if 0 <= to < len(self):
                controls.append(Control("jump", key, say(key), to, place="explanation"))
        return controls

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        k, subject = self._subject_of(step)
        if isinstance(subject, Entry):
            self._fraction(canvas, k, subject)
        else:
            self._counts(canvas, k, "emission" if k == self.run.n_updates else subject)

    def _counts(self, canvas: Canvas, k: int, table: TableName) -> None:
        """The beliefs over time, and under them a table of what they add up to."""
        say, model, stretch, width = self.say, self.model, self.stretch, canvas.width - 8
        heading(canvas, 2, 9, width, say("em.responsible"), data.part_on_show(stretch, say))
        data.responsibilities(canvas, (2, 22, width, 120), stretch, k, earlier=False)
        data.observed_row(canvas, (2, 143, width, 34), stretch, self.first)
        if table == "start":
            for t in stretch.bounds[:-1]:
                pitch = width / len(stretch)
                canvas.box(2 + t * pitch, 22, max(pitch, 3), 120, edge="transition", weight=3)
        counts = count_table(self.run, k, table)
        sums, measures = counts.sum(axis=0), not is_distribution(table, model)
        columns = largest(np.abs(sums).round(9), _MOST_COLUMNS)
        totals = counts_at(self.run, k).occupancy if measures else counts.sum(axis=1)
        rows = largest(totals.round(9), _MOST_ROWS)
        lines: list[Line] = [
            (
                say("em.row.count") if table == "start" else str(model.states[i]),
                [*(number(counts[i, j]) for j in columns), number(totals[i])],
                [*(self._step_to(k, Entry(table, i, j)) for j in columns), None],
            )
            for i in rows
        ]
        part = say("em.largest", rows=counts.shape[0], columns=f"{counts.shape[1]:,}")
        title = say(f"em.table.{'measures' if measures else table}")
        is_cut = len(rows) * len(columns) < int(np.isfinite(counts).sum())
        heading(canvas, 2, 194, width, title, part * is_cut)
        captions = [*self._captions(table, columns), "Σ γ" if measures else say("em.row.total")]
        _table(canvas, (2, 206, width, canvas.height - 208), captions, lines, role_of(table))

    def _captions(self, table: TableName, columns: list[int]) -> list[str]:
        if not is_distribution(table, self.model):
            return [caption(Entry(table, 0, j), self.model) for j in columns]
        names = headings(self.model, table, self.say)
        return ["→ " * (table == "transition") + short(names[j], 14) for j in columns]

    def _fraction(self, canvas: Canvas, k: int, entry: Entry) -> None:
        """The fraction itself as a picture: the terms of each sum over time, one above the other."""
        say, stretch, update = self.say, self.stretch, update_of(self.run, k, entry)
        width, quantity = canvas.width - _LEFT - _SUMS, self.model.emission.describe(update.kind)
        words, totals = words_for(update, self.model, say), (update.top, update.bottom)
        part, colours = data.part_on_show(stretch, say), (role_of(entry.table), "earlier")
        sides = zip(words, terms(stretch, k, entry), totals, colours, (0, 120), strict=True)
        for title, values, total, colour, y in sides:
            heading(canvas, _LEFT, y + 9, canvas.width - _LEFT - 24, title, part, colour)
            shares = is_distribution(entry.table, self.model) or (y > 0 and quantity.bottom is ONE)
            _bars(canvas, (_LEFT, y + 25, width, 78), values, colour, shares)
            data.dividers(canvas, (_LEFT, y + 25, width, 78), stretch, "line")
            if np.isnan(total):
                continue
            middle = canvas.width - _SUMS / 2
            written = number(total, entries.digits_of(entry, model_after(self.run, k)))
            canvas.text(middle, y + 66, f"Σ = {written}", 19, colour, bold=True, width=_SUMS - 14)
            if not stretch.is_all and (y == 0 or update.outcome != "frozen"):
                here = say("em.here", value=number(float(values.sum()), 3))
                canvas.text(middle, y + 88, here, 12, "muted", width=_SUMS - 14)
        if update.outcome != "own" and not np.isnan(update.top):
            canvas.line([4, canvas.width - 8], [113, 113], "ink", 2.4)
        data.observed_row(canvas, (_LEFT, 225, width, 32), stretch, self.first)
        self._row(canvas, (2, 266, canvas.width - 10, canvas.height - 268), k, entry)

    def _row(self, canvas: Canvas, box: Box, k: int, entry: Entry) -> None:
        """An entry among the rest of its row: their counts, and their values before and after."""
        run, say, table, i = self.run, self.say, entry.table, entry.row
        counts = count_table(run, k, table)[i]
        columns = list(window(entry.column, _MOST_COLUMNS, len(counts)))
        jumps: list[int | None] = [*(self._step_to(k, Entry(table, i, j)) for j in columns), None]
        measures, update = not is_distribution(table, self.model), update_of(run, k, entry)
        sums = ["" if np.isnan(value) else number(value) for value in (*counts[columns], update.bottom)]
        lines: list[Line] = [(say("em.row.count"), sums, jumps)]
        for key, model in (("before", run.models[k]), ("after", model_after(run, k))):
            texts = [
                entries.text_of(Entry(table, i, j), model) if key == "before" or j <= entry.column else ""
                for j in columns
            ]
            share = "" if measures or not all(texts) else number(update.share)
            lines.append((say(f"em.row.{key}"), [*texts, share], jumps))
        total = say("em.row.free" if update.partial else "em.row.total")
        total = caption(entry, self.model, bottom=True) if measures else total
        captions = [*self._captions(table, columns), total]
        _table(canvas, box, captions, lines, role_of(table), columns.index(entry.column))


def _bars(canvas: Canvas, box: Box, values: np.ndarray, colour: str, shares: bool) -> None:
    """A bar for each term. Shares of one step are drawn against 1, so that the two sums can be compared."""
    x, _, width, _ = box
    heights = binned(values, int(width / 2))
    sparse = np.count_nonzero(values) * 20 < len(values)
    if sparse and len(heights) < len(values):  # Averages would hide them.
        heights = np.maximum.reduceat(np.abs(values), np.arange(len(heights)) * len(values) // len(heights))
    low, high = (0.0, 1.0) if shares else (min(heights.min(), 0), max(heights.max(), 0))
    chart = Chart(canvas, box, (0, len(heights)), (low, high if high > low else low + 1))
    chart.axes(xticks={}, yticks={end: number(end, 2) for end in chart.ylim})
    across, up = data.steps_of(box, chart.y(heights))
    floor, pitch = chart.y(0), width / len(heights)
    if pitch < 6:
        canvas.shape(polygon(np.column_stack([np.r_[x, across, x + width], np.r_[floor, up, floor]])), colour)
        return
    for left, top in zip(across[::2], up[::2], strict=True):
        canvas.box(left + pitch * 0.1, min(top, floor), pitch * 0.8, abs(floor - top), fill=colour)


def _table(
    canvas: Canvas, box: Box, captions: list[str], lines: list[Line], role: str, lit: int | None = None
) -> None:
    """Rows of numbers whose last column is a total. With `lit`, one column stands out."""
    x, y, width, height = box
    pitch, cell = min(36, height / (len(lines) + 1)), min(128, (width - 150) / len(captions))
    left = x + max(150, (width - cell * len(captions) + 110) / 2)

    def style(i: int, j: int) -> CellStyle:
        if j == lit and i == len(lines) - 1:
            return CellStyle("paper", "ink", bold=True)
        colour = "earlier" if j == len(captions) - 1 else role if lit in (None, j) else None
        return highlighted(colour) if colour and (lit is None or i == 0) else CellStyle()

    names, texts, jumps = zip(*lines, strict=True)
    cells = [[(style(i, j), text) for j, text in enumerate(row)] for i, row in enumerate(texts)]
    boxes = draw_table(
        canvas, (left, y + pitch, cell, pitch), names, captions, cells, (16, 14, 14), (left - x - 2, 10)
    )
    for (i, j), place in boxes.items():
        if jumps[i][j] is not None:
            canvas.hotspot(*place, step=jumps[i][j], title=captions[j])
