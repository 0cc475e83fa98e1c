"""How much of an exercise a picture may show."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.grid import Cell, Look
from hmmviz.explain.numbers import number
from hmmviz.explain.wording import Wording
from hmmviz.practice.blanks.base import Exercise, Spot


@dataclass(frozen=True)
class Board:
    """The first `known` entries are filled in. No later one is, since it could give a blank away.

    `lit` colours what the `focus` is made from, `missed` marks it as wrongly answered, `ticked` are the
    entries that the learner got, and `step_of` says where a click on an entry leads. Paper has no focus.
    """

    exercise: Exercise
    say: Wording
    known: int
    focus: Spot | None = None
    lit: bool = False
    missed: bool = False
    ticked: Collection[Spot] = ()
    step_of: Callable[[Spot], int] = lambda _: 0

    @property
    def t(self) -> int:
        """The time that must be in sight."""
        return (self.focus or self.exercise.asked[0]).t

    def shows(self, spot: Spot) -> bool:
        """Whether an entry is filled in."""
        return self.exercise.spots.get(spot, self.known) < self.known

    def cell(self, spot: Spot, look: Look = "done") -> Cell:
        """An entry's look and text."""
        if self.shows(spot):
            return "current" if spot == self.focus else look, number(self.exercise.right(spot))
        return self.open_cell if spot == self.focus else ("empty", "")

    @property
    def open_cell(self) -> Cell:
        """The blank in focus."""
        return "alert" if self.missed else "current", "?"

    def tick(self, canvas: Canvas, spot: Spot, box: Box) -> None:
        """Mark an entry that the learner got, in the corner of its box."""
        if spot in self.ticked and self.shows(spot):
            x, y = box[0] + box[2] - 2, box[1] + 2
            canvas.circle(x, y, 7.5, fill="emission")
            canvas.line([x - 3.6, x - 1, x + 3.8], [y + 0.2, y + 3, y - 2.8], "paper", 1.8)
