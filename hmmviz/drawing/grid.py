"""The frame of a trellis: its cells and arrows, and what is written on them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import spread
from hmmviz.drawing.headings import Column, Headings, draw_headings, map_times
from hmmviz.drawing.labels import label_writer
from hmmviz.drawing.marks import Dash, overlap
from hmmviz.drawing.spacing import SUM_ROW, Contents, Measures, Spacing, banded, in_two, windowed
from hmmviz.drawing.table import LOOKS, Cell
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.arithmetic import Factor
from hmmviz.explain.formula import bracketed
from hmmviz.explain.step import Observation, written
from hmmviz.explain.tables import direction
from hmmviz.explain.wording import Wording
from hmmviz.model import HMM

Place = tuple[int, int]  # a time and a state
_MOST_CLICKABLE = 100


class Grid(Spacing):
    """Draws the columns of one `Spacing`: by default, a window around the time in `focus`."""

    def __init__(
        self,
        canvas: Canvas,
        model: HMM,
        observations: Sequence[Observation],
        focus: int,
        say: Wording,
        contents: Contents | None = None,
        spacing: Spacing | None = None,
    ) -> None:
        self.canvas, self.say, self.contents = canvas, say, contents or Contents(model, observations, say)
        self.model, self.observations, self.focus = model, observations, focus
        self._measures = tuple(vars(spacing or windowed(canvas, self.contents, focus)).values())
        super().__init__(*self._measures)
        self._factor_size = canvas.legible(16 if model.n_states < 5 and canvas.width >= 480 else 14)
        self._badges: list[Box] = []

    @classmethod
    def around(cls, canvas: Canvas, contents: Contents, focus: int) -> "Grid":
        """A window whose columns suit the contents."""
        return cls(canvas, contents.model, contents.observations, focus, contents.say, contents)

    @classmethod
    def whole(cls, canvas: Canvas, contents: Contents, focus: int, foot: float = 0) -> list["Grid"]:
        """All the columns, as a grid for each band, or nothing if their numbers would not be legible."""
        model, observations, say = contents.model, contents.observations, contents.say
        bands = banded(canvas, contents, foot)
        return [cls(canvas, model, observations, focus, say, contents, band) for band in bands]

    def colour(self, state: int) -> str:
        """The colour of a state, which is that of its group."""
        groups = self.contents.groups
        return state_colour(state if groups is None else int(groups.index[state]))

    def headings(
        self,
        step_of: Callable[[int, int], int],
        roles: Mapping[int, str] | None = None,
        named: Collection[int] = (),
        warnings: Mapping[int, str] | None = None,
    ) -> None:
        """Label rows and columns, and make cells jump to `step_of(t, state)`.

        `roles` colours observations, and `warnings` marks columns, by time. Where rows are too thin for
        labels, only `named` states get one.
        """
        model, seen, length = self.model, self.observations, len(self.observations)
        states, roles, warnings = range(model.n_states), roles or {}, warnings or {}
        clickable = states if len(states) <= _MOST_CLICKABLE else ()
        columns = [
            Column(
                written(seen[t], model),
                seen[t] is None,
                roles.get(t),
                warnings.get(t),
                tuple(step_of(t, i) for i in clickable),
            )
            for t in self.columns
        ]
        mapped = map_times(length) if not self.tight and len(self.columns) < length else ()
        headings = Headings(
            tuple(map(str, model.states)),
            tuple(map(self.colour, states)),
            () if self.roomy and self.numbered else tuple(sorted(named)),
            tuple(columns),
            self.focus,
            length,
            tuple((t, step_of(t, 0)) for t in mapped),
        )
        self.canvas.reusing(draw_headings, self._measures, headings, self.say)

    def cells(self, cells: Mapping[Place, Cell], shades: np.ndarray | None = None, name: str = "") -> None:
        """Draw the given cells, and the others empty. Thin rows also show `shades` (columns × N).

        A screen reader gets them as a table, whose caption has the `name` of what they hold.
        """
        canvas, states = self.canvas, range(self.model.n_states)
        for place, t in enumerate(() if self.roomy else self.columns):
            column = self.x(t) - self.width / 2, self.y(-0.5), self.width, self.row * len(states)
            canvas.box(*column, fill="panel")
            if shades is not None:
                strength, colour = (0.6, "line") if self.numbered else (1, "muted")
                filled = [(t, i) in cells for i in states]
                canvas.heat(column, (shades[place] * filled * strength)[:, None], colour)
        shown = {(t, i): cells.get((t, i), ("empty", "")) for t in self.columns for i in states}
        heads = [f"{self.say.at(t)}, {written(self.observations[t], self.model)}" for t in self.columns]
        rows = [[shown[t, i][1] for t in self.columns] for i in states]
        canvas.text_table(self.say("grid.table") + (name and f": {name}"), self.model.states, heads, rows)
        for look, style in LOOKS.items():
            for (t, i), (own, text) in shown.items():
                if own != look:
                    continue
                if self.roomy:
                    style.draw(canvas, self.box(t, i), 5 if self.tight else 9)
                elif style.bold:
                    style._replace(weight=1.4).draw(canvas, self.box(t, i), 2)
                if text and self.numbered:
                    faded = not style.bold and text in ("0", "−∞")
                    self._write(t, i, text, "muted" if faded else style.ink, style.bold)

    def _write(self, t: int, state: int, text: str, colour: str, bold: bool) -> None:
        canvas, x, y, room = self.canvas, self.x(t), self.y(state), self.width - (3 if self.tight else 7)
        lines, size, bold = in_two(text), self.size, bold and not self.tight
        if not self.tight and self.height >= 2.2 * canvas.legible(12):
            if fonts.measure(text, canvas.legible(14), bold=True) <= room:
                lines = [text]
            elif len(lines) > 1:
                size = canvas.legible(min(16, self.height * 0.41))
        elif not self.stacks:
            lines = [text]
        for k, line in enumerate(lines):
            canvas.text(
                x, y + 1.12 * size * (k - (len(lines) - 1) / 2), line, size, colour, bold=bold, width=room
            )

    def ring(self, t: int, state: int) -> None:
        """Outline a cell, whatever its look."""
        if t in self.columns:
            x, y, width, height = self.box(t, state)
            self.canvas.box(x - 2.5, y - 2.5, width + 5, height + 5, 7, edge="ink", weight=1.6, dash="dashed")

    def sums(self, shares: np.ndarray, texts: Sequence[Sequence[str]]) -> None:
        """Draw the rows under the cells: each group's probability, as a bar and a text (columns × groups)."""
        canvas, labels = self.canvas, self.contents.labels[self.model.n_states :]
        for k, name in enumerate(labels):
            y = self.seen_at - self.chip / 2 - 2 - SUM_ROW * (len(labels) - k - 0.5)
            label_writer(canvas)(self.edge, y, name, 15, align="right", bold=True, width=self.edge - 1)
            for place, t in enumerate(self.columns):
                x = self.x(t) - self.width / 2
                canvas.box(x, y + 7, self.width, 4, fill="faint")
                canvas.box(x, y + 7, self.width * shares[place, k], 4, fill=state_colour(k))
                canvas.text(self.x(t), y - 2, texts[place][k], 15, bold=True, width=self.pitch - 3)
        rows = [[column[k] for column in texts] for k in range(len(labels))]
        canvas.text_table(self.say("grid.groups"), labels, map(self.say.at, self.columns), rows)

    def _ends(self, arrows: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The tails and the tips of those (t, source, target) whose two columns are on show."""
        return _ends(self._measures, self.model.n_states, np.asarray(arrows, np.int64).tobytes())

    def arrows(
        self, arrows: ArrayLike, colour: str, weight: float = 1.2, back: bool = False, dash: Dash = "solid"
    ) -> None:
        """Draw those (t, source, target) that are on show. With `back` they point left."""
        if self.has_arrows:
            weight = min(weight, 1 + weight / 4) if self.tight else weight
            tails, tips = self._ends(arrows)
            self.canvas.arrows(*((tips, tails) if back else (tails, tips)), colour, weight, dash=dash)

    def transitions(self) -> np.ndarray:
        """Every possible (t, source, target) on show, where rows have room for their arrows."""
        drawn = self.roomy and self.pitch - self.width >= 2 * self.model.n_states + 9.9
        if not drawn:
            return np.empty((0, 3), int)
        possible = (self.model.transition > 0)[None].repeat(len(self.columns) - 1, axis=0)
        return np.add(np.transpose(possible.nonzero()), (self.columns.start, 0, 0))

    def tags(self, t: int, texts: Mapping[tuple[int, int], str], colour: str, along: float = 0.4) -> None:
        """Label the (source, target) arrows that leave column t, at a fraction `along` their length."""
        if not texts or self.tight or not (t in self.columns and t + 1 in self.columns):
            return
        tails, tips = self._ends([(t, *arrow) for arrow in texts])
        level = (tails[:, 1] == tips[:, 1]) & self.roomy
        size = self._factor_size
        points = tails + np.where(level, 0.5, along)[:, None] * (tips - tails)
        heights = spread(points[:, 1] - 14 * level, size + 4, self.top + 30, self.bottom - 48)
        gap = self.x(t + 1) - self.x(t) - self.width
        for text, (x, _), y in zip(texts.values(), points, heights, strict=True):
            if fonts.measure(text, self.canvas.least, bold=True) > gap - 4:
                continue  # It could not be read here, and the formula has it.
            width = min(fonts.measure(text, size, bold=True) + 6, gap - 2)
            x = min(max(x, tails[0, 0] - 2 + width / 2), tips[0, 0] + 2 - width / 2)
            for badge in self._badges if len(texts) == 1 else ():  # On a phone, one may reach into the gap.
                if min(overlap(badge, (x - width / 2, y - size / 2, width, size))) > 3:
                    y = badge[1] - size / 2 - 2
            self.canvas.box(x - width / 2, y - size / 2 - 1, width, size + 2, 5, fill="paper")
            self.canvas.text(x, y, text, size, colour, bold=True, width=width - 2)

    def badge(self, t: int, state: int, parts: Sequence[tuple[str, str]]) -> None:
        """Write coloured pieces of text above a cell, where rows leave room."""
        if not self.roomy or self.tight or self.row - self.height < 16 or t not in self.columns:
            return
        ems = [fonts.measure(text + " ", 1, bold=True) for text, _ in parts]
        room = self.pitch + 10 if len(parts) > 1 else self.width + 10  # A lone factor has tags beside it.
        size = self.canvas.legible(min(self._factor_size, room / max(sum(ems), 0.1)))
        reach = min(sum(ems) * size, self.width) / 2  # The tags are to the left of the cell.
        x = max(0, min(self.x(t) - reach, self.canvas.width - sum(ems) * size))
        y = self.y(state) - self.height / 2 - self._factor_size * 0.7
        self._badges.append((x, y - size / 2, sum(ems) * size, size))
        for (text, colour), width in zip(parts, [each * size for each in ems], strict=True):
            self.canvas.text(x + width / 2, y, text, size, colour, bold=True)
            x += width

    def factors(self, t: int, state: int, factors: Sequence[Factor], first: bool = False) -> None:
        """Write factors above a cell, each after a × unless it is a logarithm or the `first` of all."""
        parts, write = [], self.contents.write
        for place, (value, role) in enumerate(factors):
            text = write.text(value, 3, role)
            parts.append((text if write.logs or (first and not place) else f"× {bracketed(text)}", role))
        self.badge(t, state, parts)

    def changes(self, cells: Mapping[Place, Cell], old: np.ndarray, new: np.ndarray) -> None:
        """Mark the cells that the last edit raised or lowered. `old` and `new` are columns × N."""
        for (t, i), (look, _text) in cells.items() if self.roomy and not self.tight else ():
            x, y, width, _ = self.box(t, i)
            change = direction(old[t - self.columns.start, i], new[t - self.columns.start, i])
            self.canvas.triangle(x + width - 9, y + 8, change, "paper" if look == "current" else "ink", 3.6)

    def flag(self, t: int, state: int, text: str) -> None:
        """Pin a warning word to the right of a cell."""
        if self.tight:
            return
        width = fonts.measure(text, self.canvas.legible(14), bold=True) + 10
        x, y = self.x(t) + self.width / 2 + 3, self.y(state)
        if x + width > self.canvas.width:  # The last column has no room to its right.
            x, y = self.canvas.width - width - 1, y + self.height / 2 + 8
        self.canvas.box(x, y - 10, width, 20, 6, fill="alert-tint", edge="alert")
        self.canvas.text(x + width / 2, y, text, 14, "alert", bold=True)


@lru_cache(64)  # An edit moves no arrow, and a step moves few.
def _ends(measures: Measures, n_states: int, arrows: bytes) -> tuple[np.ndarray, np.ndarray]:
    """`Grid._ends`, from the fields of a `Spacing` and the bytes of the arrows."""
    at, listed = Spacing(*measures), np.frombuffer(arrows, np.int64).reshape(-1, 3)
    t, source, target = listed[(listed[:, 0] >= at.columns.start) & (listed[:, 0] + 1 < at.columns.stop)].T
    fan = (target - source) / max(n_states - 1, 1) * at.height * 0.36
    reach = at.width / 2 + (0.5 if at.tight else 3)
    tails, tips = [at.x(t) + reach, at.y(source) + fan], [at.x(t + 1) - reach, at.y(target) - fan]
    return np.array(tails).T, np.array(tips).T
