"""A model unrolled in time: a row of hidden nodes over a row of observed ones."""

from collections.abc import Callable
from dataclasses import dataclass

from hmmviz.drawing.canvas import Canvas
from hmmviz.explain.wording import Wording

_LEFT = 100


@dataclass(frozen=True)
class Unrolled:
    """Node 2t is the state at time t, and node 2t + 1 its observation."""

    canvas: Canvas
    times: range
    hidden_y: float
    observed_y: float
    half_height: float
    half_width: float

    @property
    def pitch(self) -> float:
        """The distance between two times."""
        return min(190, (self.canvas.width - _LEFT - 50) / len(self.times))

    def centre(self, node: int) -> tuple[float, float]:
        """Where a node is."""
        t, observed = divmod(node, 2)
        x = _LEFT + self.pitch * (t - self.times.start + 0.5)
        return x, self.observed_y if observed else self.hidden_y

    def draw(
        self,
        say: Wording,
        lit: int | None,
        reached: int,
        goes_on: bool,
        paint: Callable[[int], None],
        first_step: int = 0,
    ) -> None:
        """Draw the arrows up to node `reached`, lighting the one into `lit`. `paint` draws a node."""
        canvas, wide, high = self.canvas, min(self.half_width, self.pitch / 2 - 16), self.half_height
        for key, y in (("network.hidden", self.hidden_y), ("grid.observed", self.observed_y)):
            canvas.text(_LEFT - 14, y, say(key), 15, "muted", align="right", width=_LEFT - 16)
        for node in range(2 * self.times.start, 2 * self.times.stop):
            (x, y), observed = self.centre(node), node % 2
            role, quiet = "emission" if observed else "transition", "muted" if node <= reached else "faint"
            colour, weight = (role, 3.6) if node == lit else (quiet, 1.6)
            if observed:
                canvas.arrows((x, self.hidden_y + high + 3), (x, y - high - 3), colour, weight)
            elif node > 2 * self.times.start or node == lit:
                canvas.arrows(
                    (max(x - self.pitch + wide + 3, _LEFT - 8), y), (x - wide - 3, y), colour, weight
                )
            paint(node)
            canvas.hotspot(
                x - wide, y - high, 2 * wide, 2 * high, step=first_step + node, title=f"t = {node // 2 + 1}"
            )
        if goes_on:
            x, y = self.centre(2 * self.times.stop - 2)
            canvas.arrows((x + wide + 3, y), (x + self.pitch / 2 + 14, y), "faint", 1.6)
            canvas.text(x + self.pitch / 2 + 30, y, "…", 22, "muted")

    def outline(self, node: int) -> tuple[float, float, float, float, float]:
        """A node's box and the radius of its corners."""
        (x, y), wide = self.centre(node), min(self.half_width, self.pitch / 2 - 16)
        return x - wide, y - self.half_height, 2 * wide, 2 * self.half_height, self.half_height
