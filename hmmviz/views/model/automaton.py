"""States on a ring, joined by arrows whose labels keep out of each other's way."""

from functools import partial

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.numbers import probability
from hmmviz.model import HMM

_MOST_FULLY_LABELLED = 5
# The places along its arrow that a label tries, in order.
_PLACES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.22, 0.78, 0.15)


class Automaton:
    """Lays the states out between `left` and `right`, the first at the left."""

    def __init__(
        self, canvas: Canvas, model: HMM, left: float, right: float, bottom: float | None = None
    ) -> None:
        self.canvas, self.model, n = canvas, model, model.n_states
        bottom = canvas.height if bottom is None else bottom
        self.size = 19 if n < 4 else 15 if n < 7 else 12
        widest = 150 if n < 4 else 104 if n < 7 else 80
        least = max(4.4 * self.size, 72) if model.stop is None else widest  # Its caption is twice as long.
        width = np.clip(fonts.widest(model.states, self.size, True) + 22, least, widest)
        self.half = np.array([width, 2.9 * self.size]) / 2
        self.middle = np.array([left + right, bottom]) / 2
        reach = np.array([right - left, bottom]) / 2 - self.half - [4, 44]
        angles = np.pi * (1 + (n > 2) * (0.5 if n % 2 else 1 / n)) + 2 * np.pi * np.arange(n) / n
        ring = np.column_stack([np.cos(angles), np.sin(angles)]).round(9)
        ring -= (ring.max(axis=0) + ring.min(axis=0)) / 2
        self.centres = self.middle + ring / np.maximum(ring.max(axis=0), 1e-9) * np.minimum(reach, [260, 200])
        self._taken: list[Box] = [(*(centre - self.half), *(2 * self.half)) for centre in self.centres]

    def draw(self, captions: list[str], focus: int | None, lit_captions: bool) -> None:
        """Draw arrows, then states with a caption each. The arrows out of `focus` are lit."""
        canvas, model = self.canvas, self.model
        arrows = sorted(np.argwhere(model.transition > 0).tolist(), key=lambda pair: pair[0] == focus)
        curves = {(i, j): self._curve(i, j) for i, j in arrows}
        for (i, j), curve in curves.items():
            colour = "transition" if i == focus else "line" if focus is None else "faint"
            canvas.curved_arrow(curve, colour, 1.1 + 3 * model.transition[i, j])
        for (i, j), curve in reversed(curves.items()):
            if i == focus or model.n_states <= _MOST_FULLY_LABELLED:
                text = probability(model.transition[i, j], 3, model.exits[i])
                self._label(curve, text, i == focus, "transition" if focus in (i, None) else "muted")
        size, small = self.size, max(11, self.size * 0.78)
        write, room = partial(canvas.text, colour="on-state"), 2 * self.half[0] - 12
        for i, (x, y) in enumerate(self.centres):
            edge = "ink" if i == focus else None
            canvas.box(*self._taken[i], self.half[1] * 0.8, fill=state_colour(i), edge=edge, weight=3)
            write(x, y - size * 0.45, model.states[i], size, bold=True, width=room, height=1.6 * size)
            write(x, y + size * 0.78, captions[i], small, bold=lit_captions, width=room - 6)

    def border(self, state: int, towards: np.ndarray) -> np.ndarray:
        """The point just outside a state, in the direction of another point."""
        way = towards - self.centres[state]
        return self.centres[state] + way / np.linalg.norm(way / (self.half + 3), 3.5)

    def _curve(self, i: int, j: int) -> np.ndarray:
        here, there = self.centres[i], self.centres[j]
        if i == j:
            outward = np.array([0, 1 if here[1] > self.middle[1] + 1 else -1])
            foot, side = here + outward * (self.half[1] + 2), np.array([1.0, 0])
            if self.model.n_states > 4:
                foot = foot + side * np.sign(round(here[0] - self.middle[0])) * self.half[0] * 0.35
            return foot + np.outer([-11, -30, 30, 11], side) + np.outer([0, 40, 40, 0], outward)
        across = (there - here)[::-1] * [1, -1]
        bend = (0.14 if self.model.n_states == 2 else 0.13) * (self.model.transition[j, i] > 0)
        control = (here + there) / 2 + across * bend
        return np.array([self.border(i, control), control, self.border(j, control)])

    def _label(self, curve: np.ndarray, text: str, lit: bool, colour: str) -> None:
        """Put a label at the first place on its curve that is free. If none is, leave it out."""
        size = 17 if self.model.n_states < 4 else 13.5
        width, height = fonts.measure(text, size, lit) + 6, size + 2
        for place in _PLACES:
            points = curve
            while len(points) > 1:
                points = points[:-1] + place * np.diff(points, axis=0)
            x, y = points[0] - [width / 2, height / 2]
            if not any(
                x < a + w and a < x + width and y < b + h and b < y + height for a, b, w, h in self._taken
            ):
                self._taken.append((x, y, width, height))
                self.canvas.box(x, y, width, height, 6, fill="paper")
                self.canvas.text(points[0, 0], points[0, 1], text, size, colour, bold=lit)
                return
