"""A model unrolled in time as a Bayesian network: a row of hidden nodes over a row of observed ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.typeset import lay_out
from hmmviz.explain.formula import Formula, Part, Role, joined, row, var
from hmmviz.explain.products import joint, joint_in_symbols
from hmmviz.explain.step import Entry, Step, TableName
from hmmviz.explain.tables import matrices
from hmmviz.explain.wording import Wording, moment
from hmmviz.views.model.diagram import ModelView

_MOST_LIT = 60
_TIMES = 4
_RADIUS = 38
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
                tail = max(x - self.pitch + wide + 3, _LEFT - 8)
                canvas.arrows((tail, y), (x - wide - 3, y), colour, weight)
            paint(node)
            canvas.hotspot(*self.outline(node)[:4], step=first_step + node, title=f"t = {node // 2 + 1}")
        if goes_on:
            x, y = self.centre(2 * self.times.stop - 2)
            canvas.arrows((x + wide + 3, y), (x + self.pitch / 2 + 14, y), "faint", 1.6)
            canvas.text(x + self.pitch / 2 + 30, y, "…", 22, "muted")

    def outline(self, node: int) -> tuple[float, float, float, float, float]:
        """A node's box and the radius of its corners."""
        (x, y), wide = self.centre(node), min(self.half_width, self.pitch / 2 - 16)
        return x - wide, y - self.half_height, 2 * wide, 2 * self.half_height, self.half_height


@dataclass(frozen=True, eq=False)
class NetworkView(ModelView, name="network"):
    """The whole network, then each node with its factor of the joint probability."""

    def __len__(self) -> int:
        return 1 + 2 * _TIMES

    def explain(self, step: int) -> Step:
        model, say = self.model, self.say
        left = joint(say)
        if step == 0:
            return Step(
                say("network.overview"), (row(left, "=", joint_in_symbols(say, model.stop is not None)),)
            )
        t, emits = divmod(step - 1, 2)
        table: TableName = "emission" if emits else "transition" if t else "start"
        factors = [_conditional(index, say) for index in range(step)]
        factors[-1] = row(factors[-1], role="emission" if emits else "transition")
        now = say.hidden(moment(t))
        arrival = say.transition(say.hidden(moment(t - 1)), now) if t else say.start(now)
        own = say.emission(now, say.observed(moment(t))) if emits else arrival
        height, width = matrices(model)[table].shape
        lit = frozenset(Entry(table, *at) for at in np.ndindex(min(height, _MOST_LIT), min(width, _MOST_LIT)))
        lines = row(left, "=", joined("·", [*factors, "…"])), row(factors[-1], "=", own)
        return Step(say(f"network.{table}", t=t + 1), lines, lit)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        say, lit = self.say, step - 1 if step else None
        net = Unrolled(canvas, range(_TIMES), 105, 275, _RADIUS, _RADIUS)

        def paint(node: int) -> None:
            (x, y), (t, observed) = net.centre(node), divmod(node, 2)
            role: Role = "emission" if observed else "transition"
            style = {"edge": role, "weight": 3.6} if node == lit else {"edge": "muted", "weight": 1.6}
            canvas.circle(x, y, _RADIUS, fill="faint" if observed else "paper", **style)
            name = lay_out(say.observed(moment(t)) if observed else say.hidden(moment(t)))
            name.draw(canvas, x - name.width * 13, y - 3, 26)
            into = (x - net.pitch / 2, y - 22) if t else (x, y - _RADIUS - 18)
            where = (x + 18, (105 + 275) / 2) if observed else into
            table = lay_out(row(var("B" if observed else "A" if t else "π"), role=role))
            table.draw(canvas, where[0] - table.width * 10, where[1], 20)

        net.draw(say, lit, 2 * _TIMES if lit is None else lit, True, paint, first_step=1)


def _conditional(index: int, say: Wording) -> Formula:
    t, emits = divmod(index, 2)
    now = say.hidden(moment(t))
    if emits:
        return row(var("P"), "(", say.observed(moment(t)), "|", now, ")")
    given: list[Part] = ["|", say.hidden(moment(t - 1))] if t else []
    return row(var("P"), "(", now, *given, ")")
