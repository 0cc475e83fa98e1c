"""Where the cells of a trellis go: a window of columns around one time, or all of them in bands.

Columns are as wide as their numbers need at a legible size. With many states the rows turn into thin strips,
and with more still they lose their numbers.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import window
from hmmviz.explain.arithmetic import Arithmetic
from hmmviz.explain.formula import NEARLY_ONE
from hmmviz.explain.groups import Groups
from hmmviz.explain.numbers import DIGITS
from hmmviz.explain.step import Observation, written
from hmmviz.explain.wording import Wording
from hmmviz.model import HMM

Index = TypeVar("Index", float, np.ndarray)
Measures = tuple[Any, ...]  # the fields of a `Spacing`, as a cache's key
SUM_ROW = 25  # the height of a row of sums under the cells
_LEAST_PITCH = 128
_MOST_ROOMY = 7
_MOST_NUMBERED = 24
_MOST_WHOLE_CELLS = 400
_TALLEST = 1400  # A narrow page may scroll this far for a whole trellis.
_ARROW_ROOM = 14
_MOST_FOLDED = 6  # Textbooks work examples of up to this many steps in one figure.


class Contents(NamedTuple):
    """What a trellis holds. `texts(t, digits)` writes a column, and `write` the factors on its arrows.

    `sums` counts the rows under the cells. A trellis that looks `ahead` needs the column after the one in
    focus more than the one before it. `tags` are texts for its arrows, other than the transitions. One
    that `folds` writes only on the arrows of the step in focus, so its other columns may close up.
    """

    model: HMM
    observations: Sequence[Observation]
    say: Wording
    texts: Callable[[int, int], Iterable[str]] = lambda t, digits: ("0.001234",)
    write: Arithmetic = Arithmetic()
    groups: Groups | None = None
    sums: int = 0
    ahead: bool = False
    tags: Sequence[str] = ()
    folds: bool = False

    @property
    def labels(self) -> list[object]:
        """All that stands to the left of the rows."""
        names = self.groups.names[: self.sums] if self.groups else ()
        return [*self.model.states, *(f"{self.say.letter('P')}({name})" for name in names)]


@dataclass
class Spacing:
    """The layout of the `columns` on show, which lie between `top` and `bottom`.

    Rows are `roomy` if they have space for boxes and arrows, and `numbered` if they have space for text. A
    `tight` layout is a band of a whole trellis, with no room for factors, bold text or,
    perhaps, arrows.
    """

    columns: range
    left: float  # the room for the rows' labels
    x0: float  # the middle of the first cell
    y0: float
    pitch: float  # from one cell to the next
    row: float
    width: float  # of a cell
    height: float
    size: float  # of its text
    top: float
    bottom: float
    roomy: bool
    numbered: bool
    tight: bool = False
    digits: int = DIGITS
    stacks: bool = False  # whether every power of ten takes a second line
    opened: int = 0  # the column after which the gap is wider
    wider: float = 0

    def x(self, t: Index) -> Index:
        """The middle of a column."""
        return self.x0 + (t - self.columns.start) * self.pitch + self.wider * (t > self.opened)

    def y(self, state: Index) -> Index:
        """The middle of a row."""
        return self.y0 + state * self.row

    def box(self, t: int, state: int) -> Box:
        """A cell's outline."""
        return self.x(t) - self.width / 2, self.y(state) - self.height / 2, self.width, self.height

    @property
    def edge(self) -> float:
        """Where the rows' labels end."""
        return self.x(self.columns.start) - self.width / 2 - 10

    @property
    def chip(self) -> float:
        """The height of an observation."""
        return 26 if self.tight else 36

    @property
    def seen_at(self) -> float:
        """The middle of the row of observations."""
        return self.bottom - self.chip / 2 - 3 - 2 * self.tight

    @property
    def has_arrows(self) -> bool:
        """Whether arrows fit between the columns."""
        return self.pitch - self.width >= _ARROW_ROOM - 0.01


def in_two(text: str) -> list[str]:
    """A number with a power of ten as two lines, and any other as one."""
    mantissa, times, power = text.partition("−" if text.startswith(NEARLY_ONE) else "×")
    return [mantissa, times + power] if times else [text]


def _needed(texts: Iterable[str], size: float, height: float, bold: bool = True) -> float:
    """The width of a cell that holds any of the texts, on two lines where it is tall enough."""
    lines = [line for text in texts for line in in_two(text)] if height >= 2.2 * size else texts
    return fonts.widest(lines, size, bold) + (8 if bold else 4)


def _left(canvas: Canvas, contents: Contents, size: float, caption: str = "") -> float:
    labels = fonts.widest(contents.labels, size, bold=True) + 23
    return min(max(fonts.measure(caption, canvas.legible(12)) + 16, labels), canvas.width * 0.36, 170)


def windowed(canvas: Canvas, contents: Contents, focus: int) -> Spacing:
    """As many columns as stay legible, around the one in focus. A narrow canvas is resized to hold them."""
    model, length = contents.model, len(contents.observations)
    n, small = model.n_states, canvas.legible(12)
    roomy = n <= _MOST_ROOMY + canvas.narrow
    is_phone = canvas.width < 480
    left = _left(
        canvas,
        contents,
        small if is_phone else 17 if roomy else canvas.legible(13),
        contents.say("grid.observed"),
    )
    left = left if is_phone else max(left, 84)
    foot = 44 + SUM_ROW * contents.sums
    canvas.resize(50 + foot + (n * (84 if n < 5 else 66) if roomy else min(n, _MOST_NUMBERED) * 20))
    room, rows = canvas.width - left - 4, canvas.height - foot
    numbered = n <= _MOST_NUMBERED and (rows - 40) / n >= canvas.least

    def height_in(row: float, stacked: bool) -> float:
        return (
            min(54, row - (6 if stacked else 24 if canvas.narrow else 19)) if roomy else row - 1.5 * numbered
        )

    # The ends of the sequence are measured too, so that the columns seldom move from step to step.
    times = {0, length - 1, *window(focus, 5, length)} if numbered else ()
    gap = _tag_width(contents, small)
    words = [word for t in times for word in written(contents.observations[t], model).split()]
    least = max(52, min(fonts.widest(words, small, bold=True) - 18, 116))

    def sized(digits: int, stacked: bool = False) -> tuple[int, float, int]:
        """The digits, the width that a cell then needs, and the number of columns."""
        texts = [text for t in times for text in contents.texts(t, digits)]
        cell = max(least, _needed(texts, small, height_in((rows - 50) / n, stacked)))
        return digits, cell, min(length, max(2, int((room + max(50, gap)) // max(_LEAST_PITCH, cell + gap))))

    digits, cell, count = sized(DIGITS)
    # One digit is given up where that lets two columns fit, or the whole sequence.
    if 2 * cell + gap > room or (count == length - 1 and sized(3)[2] == length):
        digits, cell, count = sized(3)
    pitch = min(230, room / (count - 0.3))
    width = min(116, pitch * 0.6)
    if width < cell or pitch - width < gap:
        spare = (room - count * cell - (count - 1) * gap) / (2 * count - 1)
        width = cell + min(spare, 14) if spare > 0 else min(cell, (room - 30) / count)
        pitch = min(max(230, width + gap), (room - width) / max(count - 1, 1))
    if is_phone and count > 1:  # The arrows get all the room that the cells can spare.
        width = min(width, max(cell + 12, 64))
        pitch = (room - width) / (count - 1)
    wider, stacked = 0.0, False
    if contents.folds and roomy and 2 < count < length <= _MOST_FOLDED:
        # All may fit if the columns close up, lose a digit, or give the factors' room to a second line.
        for fewer, two_lines in ((DIGITS, False), (3, False), (DIGITS, True)):
            cell = sized(fewer, two_lines)[1]
            spare = room - length * cell - gap - (length - 2) * (2 * n + 10)
            if spare >= 0:
                digits, count, stacked = fewer, length, two_lines
                width = cell + min(0.5 * spare / length, 40)
                gaps = room - length * width
                closed = min(gaps / (length - 1), (gaps - gap - min(0.5 * spare, 30)) / (length - 2))
                pitch, wider = width + closed, gaps - closed * (length - 1)
                break
    top = 18 * (count < length)
    head = top + (34 if roomy else 24)
    row = min(150, (rows - head) / n)
    height = height_in(row, stacked)
    return Spacing(
        window(focus + (contents.ahead and count == 2), count, length),
        left,
        left + (room - wider - pitch * (count - 1)) / 2,
        head + (rows - head - row * (n - 1)) / 2,
        pitch,
        row,
        width,
        height,
        max(14, min(19, height * 0.5)) if roomy else min(15, row * 0.8),
        top,
        canvas.height,
        roomy,
        numbered,
        digits=digits,
        opened=int(max(min(focus - (not contents.ahead), length - 2), 0)),
        wider=wider,
    )


def _tag_width(contents: Contents, size: float) -> float:
    """The room that the transitions need on their arrows."""
    logs = contents.model.log_transition
    # In a large model the largest transitions are labelled, and these stand for them.
    values = logs[logs > -np.inf] if logs.size <= 64 else np.log([0.00123456, 0.1234567])
    tags = contents.tags or [contents.write.text(each, 3, "transition") for each in set(values.tolist())]
    return fonts.widest(tags, size, bold=True) + 9


def banded(canvas: Canvas, contents: Contents, foot: float) -> list[Spacing]:
    """All the columns, in as few bands as keep their numbers legible, or nothing if no bands do.

    `foot` is kept free under them. A narrow canvas is resized to hold it all.
    """
    model, length = contents.model, len(contents.observations)
    n, small = model.n_states, canvas.legible(12)
    if n * length > _MOST_WHOLE_CELLS or n > _MOST_NUMBERED:
        return []
    left = _left(canvas, contents, canvas.legible(14))
    room, margins = canvas.width - left - 4, 56 + SUM_ROW * contents.sums
    heads = [written(each, model) for each in contents.observations]
    heads += [str(contents.say.time(t)) for t in (0, length - 1)]
    head = min(fonts.widest(heads, small, bold=True) + 8, 7 * small)  # Longer symbols are cut.
    texts = {d: {text for t in range(length) for text in contents.texts(t, d)} for d in (DIGITS, 3, 2)}
    for bands, digits, gap in _trials(length):
        if canvas.narrow:
            row = 42.0 if n <= _MOST_ROOMY + 1 else 20.0
            fits = bands * (margins + n * row) <= _TALLEST
        else:
            row = min(84, ((canvas.height - foot) / bands - margins) / n)
            fits = row >= 1.25 * small
        count = math.ceil(length / bands)
        pitch = min(200, (room + gap) / count)
        height = min(54, row - (2 if row < 44 else 6))
        cell = max(_needed(texts[digits], small, height, bold=False), canvas.target - gap)
        if not fits or cell + gap > pitch or head > pitch:
            continue
        width = min(pitch - gap, max(cell, min(116, pitch * 0.66)))
        tall = margins + n * row
        canvas.resize(bands * tall + foot)
        top = (canvas.height - foot - bands * tall) / 2
        first = Spacing(
            range(count),
            left,
            left + (room - pitch * (count - 1)) / 2,
            top + 22 + row / 2,
            pitch,
            row,
            width,
            height,
            max(
                size
                for size in (small, 14, 16, 18)
                if size <= small or _holds(texts[digits], size, width, height)
            ),
            top,
            top + tall,
            roomy=height >= 20,
            numbered=True,
            tight=True,
            digits=digits,
        )
        first.stacks = fonts.widest(texts[digits], first.size) + 4 > width
        return [
            replace(
                first,
                columns=range(start, min(start + count, length)),
                y0=first.y0 + k * tall,
                top=top + k * tall,
                bottom=top + (k + 1) * tall,
            )
            for k, start in enumerate(range(0, length, count))
        ]
    return []


def _holds(texts: Iterable[str], size: float, width: float, height: float) -> bool:
    return size * 1.2 <= height and _needed(texts, size, height, bold=False) <= width


def _trials(length: int) -> Iterator[tuple[int, int, float]]:
    """Numbers of bands, digits and gaps between columns, the best first. Two digits are the last resort."""
    counts = sorted({math.ceil(length / count) for count in range(1, length + 1)})
    for choices in (((DIGITS, _ARROW_ROOM), (3, _ARROW_ROOM), (3, 2)), ((2, 2),)):
        yield from ((bands, digits, gap) for bands in counts for digits, gap in choices)
