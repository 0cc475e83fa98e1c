"""A model unrolled as a Bayesian network."""

from dataclasses import dataclass
from typing import Self

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.typeset import lay_out
from hmmviz.explain.formula import Role, row, var
from hmmviz.explain.step import Step
from hmmviz.explain.wording import moment
from hmmviz.views.model.base import ModelView
from hmmviz.views.model.unrolled import Unrolled
from hmmviz.views.model.words import explain_network

_TIMES = 4
_RADIUS = 38


@dataclass(frozen=True, eq=False)
class NetworkView(ModelView, name="network"):
    """The whole network, then each node with its factor of the joint probability."""

    def __len__(self) -> int:
        return 1 + 2 * _TIMES

    def explain(self, step: int) -> Step:
        return explain_network(self.model, step, self.say)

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
