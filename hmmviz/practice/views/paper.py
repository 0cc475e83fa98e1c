"""A worksheet and its answer key, each on one A4 page that prints well in grey."""

from collections.abc import Sequence
from dataclasses import dataclass

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.table import fit_table
from hmmviz.drawing.typeset import lay_out
from hmmviz.explain.formula import Formula, Row, label, num, row
from hmmviz.explain.numbers import number
from hmmviz.explain.tables import headings, matrices
from hmmviz.explain.wording import Wording
from hmmviz.practice.blanks.base import Exercise, Spot
from hmmviz.practice.views.pictures import Board, draw_board, given
from hmmviz.practice.views.player import symbol
from hmmviz.practice.worksheets import first_errors

_WIDTH, _HEIGHT, _MARGIN = 945, 1336.5, 68  # 4.5 pixels to the millimetre
POINTS_PER_PIXEL = 72 / 25.4 / 4.5
_ROOM = _WIDTH - 2 * _MARGIN
_PICTURE_HEIGHTS = {"path": 290, "gamma": 320, "xi": 320, "m_step": 340}
_TRELLIS_HEIGHT = 280
_LEADING = 0.3


def draw_page(exercise: Exercise, say: Wording, code: str, key: bool) -> Canvas:
    """The sheet for a learner, or its `key`. `code` tells which sheet it is."""
    canvas = Canvas(_WIDTH, _HEIGHT)
    with canvas.region(_MARGIN, _MARGIN, _ROOM, _HEIGHT - 2 * _MARGIN):
        page = _Page(canvas, exercise, say)
        (page.key if key else page.sheet)(code)
    return canvas


@dataclass
class _Page:
    """Fills a page from the top. `y` is how far it has come."""

    canvas: Canvas
    exercise: Exercise
    say: Wording
    y: float = 0

    def sheet(self, code: str) -> None:
        exercise, say = self.exercise, self.say
        self._title(say(f"worksheet.title.{exercise.topic}"), code)
        self._answer_line(label(say("worksheet.name")))
        seen = exercise.result.sequences[0] if exercise.topic == "m_step" else exercise.result.observations
        self._prose(say("worksheet.story", states=say.listing(exercise.model.states), seen=say.listing(seen)))
        if exercise.topic != "m_step":
            self._model()
        path = " → ".join(exercise.result.path) if exercise.topic == "path" else ""
        self._prose(say.join(say(f"worksheet.task.{exercise.topic}", path=path), say("worksheet.digits")))
        self._picture(known=0)
        for line in exercise.given(exercise.asked[0], say):
            self._formulas([line])
        last = exercise.asked[-1]
        if last.kind == "path":
            self._answer_line(label(say("worksheet.best_path")))
        elif last.is_total or last.kind == "product":
            self._answer_line(row(symbol(exercise, last, say), "="))
        self._heading(say("worksheet.working"))

    def key(self, code: str) -> None:
        exercise, say = self.exercise, self.say
        self._title(say("worksheet.key", title=say(f"worksheet.title.{exercise.topic}")), code)
        if exercise.topic not in ("m_step", "gamma"):
            self._model()
        self._picture(known=len(exercise.spots))
        self._errors()
        self._heading(say("worksheet.working"))
        spots = [spot for spot in exercise.asked if spot.kind != "path"]
        lines = [self._working(spot) for spot in spots]
        if exercise.topic == "viterbi":
            path = row(label(" → ".join(exercise.result.path)), role="result")
            lines.append(row(label(say("worksheet.best_path") + "   "), path))
        self._formulas(lines)

    def _title(self, title: str, code: str) -> None:
        self.canvas.text(0, 12, title, 25, align="left", bold=True, width=_ROOM - 220)
        self.canvas.text(_ROOM, 14, code, 14, "muted", align="right", width=205)
        self.canvas.line([0, _ROOM], [36, 36], "ink", 1.2)
        self.y = 50

    def _heading(self, text: str) -> None:
        self.canvas.text(0, self.y + 12, text, 16, align="left", bold=True, width=_ROOM)
        self.canvas.line([0, _ROOM], [self.y + 26] * 2)
        self.y += 34

    def _prose(self, text: str) -> None:
        for line in fonts.wrap(text, _ROOM, 17):
            self.canvas.text(0, self.y + 12, line, 17, align="left")
            self.y += 25
        self.y += 14

    def _answer_line(self, name: Formula) -> None:
        block = lay_out(name)
        block.draw(self.canvas, 0, self.y + 24, 18)
        left = block.width * 18 + 10
        self.canvas.line([left, left + 330], [self.y + 36] * 2, "muted")
        self.y += 56

    def _model(self) -> None:
        model, say = self.exercise.model, self.say
        x = 0.0
        for name, values in matrices(model).items():
            rows = [""] if name == "start" else model.states
            width = _ROOM * (0.26 if name == "start" else 0.34)
            box = x, self.y, width, 48 + 28 * len(rows)
            fit_table(
                self.canvas,
                box,
                say(f"table.{name}"),
                rows,
                headings(model, name, say),
                given(values),
                left=26,
            )
            x += width + _ROOM * 0.03
        self.y += 66 + 28 * model.n_states

    def _picture(self, known: int) -> None:
        height = _PICTURE_HEIGHTS.get(self.exercise.topic, _TRELLIS_HEIGHT)
        with self.canvas.region(0, self.y, _ROOM, height):
            draw_board(self.canvas, Board(self.exercise, self.say, known))
        self.y += height + 14

    def _name(self, spot: Spot) -> Formula:
        name = symbol(self.exercise, spot, self.say)
        return row(label(f"t = {spot.t + 1}:  "), name) if spot.kind == "product" else name

    def _working(self, spot: Spot) -> Formula:
        """An entry's numbers on one line. Of several lines, the first is in symbols and is left out."""
        first, *rest = self.exercise.worked(spot, self.say).formulas
        if not rest:
            return first
        parts = [part for line in rest if isinstance(line, Row) for part in line.parts[1:]]
        return row(self._name(spot), *parts)

    def _formulas(self, lines: Sequence[Formula]) -> None:
        """Write lines down the page, as large as the room that is left allows."""
        blocks = [lay_out(line) for line in lines]
        tall = sum(block.above + block.below + _LEADING for block in blocks)
        size = min(17, _ROOM / max(block.width for block in blocks), (self.canvas.height - self.y) / tall)
        for block in blocks:
            block.draw(self.canvas, 0, self.y + block.above * size, size)
            self.y += (block.above + block.below + _LEADING) * size
        self.y += 10

    def _errors(self) -> None:
        exercise, say, size = self.exercise, self.say, 14.5
        self._heading(say("worksheet.slips"))
        blocks = {}
        for name, spot, value in first_errors(exercise):
            written = label(exercise.model.states[int(value)]) if spot.is_state else num(number(value, 3))
            blocks[name] = lay_out(row(self._name(spot), "=", written))
        left = max(block.width for block in blocks.values()) * size + 24
        for name, block in blocks.items():
            block.draw(self.canvas, 0, self.y + 10, size)
            cause = say(f"mistake.{name}")
            self.canvas.text(left, self.y + 10, cause, size, align="left", width=_ROOM - left)
            self.y += 23
        self.y += 10
