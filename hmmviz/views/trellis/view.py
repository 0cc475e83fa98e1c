"""Forward, backward and Viterbi on a trellis, one cell at a time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Literal, Self

import numpy as np

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.grid import Grid, Look
from hmmviz.drawing.view import Control
from hmmviz.explain.arithmetic import Arithmetic, Factor
from hmmviz.explain.formula import bracketed
from hmmviz.explain.step import Step
from hmmviz.explain.tables import direction
from hmmviz.inference import Forward, Viterbi, backward, forward, viterbi
from hmmviz.model import HMM
from hmmviz.views.paths.view import draw_ranking
from hmmviz.views.paths.words import Ranking, cell_paths, explain_cell_paths
from hmmviz.views.sequence import SequenceView
from hmmviz.views.trellis.recursion import Focus, Recursion, Scale
from hmmviz.views.trellis.words import explain_trellis


@dataclass(frozen=True, eq=False, kw_only=True)
class TrellisView(SequenceView, name="trellis"):
    """`scale` is the way of computing; `opened` lists the paths behind each cell in place of the trellis."""

    scale: Scale = "raw"
    opened: bool = False

    choices: ClassVar[Mapping[str, Sequence[str]]] = {"scale": ("raw", "scaled", "log")}

    @cached_property
    def table(self) -> Recursion:
        """The table on show."""
        return Recursion(self.result, self.scale)

    @cached_property
    def _paths(self) -> Callable[[int], Ranking]:
        return lru_cache(1)(lambda step: cell_paths(self.table, self.table.focus(step)))

    def __len__(self) -> int:
        return len(self.table)

    def default_title(self) -> str:
        return self.voice(f"title.{type(self.result).__name__.lower()}")

    def recomputed(self, model: HMM, observations: Sequence[Any] | None) -> Self:
        return replace(self, subject=backward(model, observations))

    def controls(self, step: int) -> list[Control]:
        say, table = self.voice, self.table
        label = say("opened.close" if self.opened else "opened.open")
        controls = [
            *super().controls(step),
            Control("link", "opened", label, not self.opened, place="explanation"),
        ]
        if table.underflow is not None:
            label = say("trellis.to_underflow", t=table.underflow + 1)
            controls.append(
                Control("jump", "underflow", label, table.step_of(table.underflow, 0), place="explanation")
            )
        return controls

    def explain(self, step: int) -> Step:
        if self.opened:
            return explain_cell_paths(self.table, self.table.focus(step), self._paths(step), self.voice)
        return explain_trellis(self.table, step, self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        if self.opened:
            draw_ranking(
                canvas,
                self._paths(step),
                0 if self.table.maximises else None,
                self.voice,
                not self.table.maximises,
            )
        else:
            TrellisPicture(canvas, self, step).draw(before.table if before else None)


@dataclass(frozen=True, eq=False, kw_only=True)
class ForwardView(TrellisView, name="trellis"):
    """`combine` turns forward ("sum") into Viterbi ("max") and back."""

    combine: Literal["sum", "max"] | None = None

    choices: ClassVar[Mapping[str, Sequence[str]]] = {"combine": ("sum", "max"), **TrellisView.choices}
    decodes = True

    def __post_init__(self) -> None:
        if self.combine is None:
            object.__setattr__(self, "combine", "max" if isinstance(self.subject, Viterbi) else "sum")
        super().__post_init__()

    @cached_property
    def result(self) -> Forward | Viterbi:
        if isinstance(self.subject, Viterbi) == (self.combine == "max"):
            return self.subject
        return self._compute(self.subject.model, self.observations)

    def recomputed(self, model: HMM, observations: Sequence[Any] | None) -> Self:
        return replace(self, subject=self._compute(model, observations))

    def _compute(self, model: HMM, observations: Sequence[Any] | None) -> Forward | Viterbi:
        return viterbi(model, observations) if self.combine == "max" else forward(model, observations)


class TrellisPicture:
    """One frame of a trellis: the cells filled so far, and the sources of the one in focus."""

    def __init__(self, canvas: Canvas, view: TrellisView, step: int) -> None:
        self.table, self.step, self.say = view.table, step, view.voice
        self.focus: Focus = self.table.focus(step)
        self.write = Arithmetic(view.scale == "log")
        self.grid = Grid(canvas, self.table.model, view.observations, self.focus.t, view.voice)

    def draw(self, before: Recursion | None = None) -> None:
        """Draw the frame. Cells that differ from `before` show their direction."""
        table, focus, grid = self.table, self.focus, self.grid
        emitter = focus.source_t if table.backward else focus.t if focus.phase == "cell" else None
        grid.headings(
            table.step_of,
            {} if emitter is None else {emitter: "emission"},
            {focus.state, *focus.terms} - {-1},
            self._deaths(),
        )
        self._arrows()
        cells = self.cells()
        shades = np.array(
            [[cells[t, i][0] != "empty" for i in range(table.model.n_states)] for t in grid.columns], float
        )
        values = table.table[grid.columns.start : grid.columns.stop]
        grid.cells(cells, shades * np.exp(values - np.maximum(values.max(axis=1, keepdims=True), -1e300)))
        self._sources()
        if before is not None and before.table.shape == table.table.shape:
            for t in grid.columns:
                for i, (old, new) in enumerate(zip(before.column(t), table.column(t), strict=True)):
                    if (look := cells[t, i][0]) != "empty":
                        grid.change(t, i, direction(old, new), "paper" if look == "current" else "ink")

    def cells(self) -> dict[tuple[int, int], tuple[Look, str]]:
        """The look and the text of each cell on show."""
        table, focus = self.table, self.focus
        looks: dict[tuple[int | None, int], Look] = {
            (focus.source_t, j): "later" if table.backward else "earlier" for j in focus.terms
        }
        if isinstance(table.result, Viterbi) and focus.phase == "backtrace":
            looks = {(t, table.result.indices[t]): "current" for t in self.grid.columns if t >= focus.t}
        looks[focus.t, focus.state] = "current"
        return {
            (t, i): (looks.get((t, i), "done"), text) if self._filled(t, i) else ("empty", "")
            for t in self.grid.columns
            for i, text in enumerate(table.texts(t))
        }

    def _filled(self, t: Any, state: Any) -> Any:
        return self.table.step_of(t, state) <= self.step

    def _arrows(self) -> None:
        """All possible moves, faintly; then those already used, which for Viterbi are the back-pointers."""
        table, grid, result = self.table, self.grid, self.table.result
        moves = grid.moves()
        t, source, target = moves.T
        if not isinstance(result, Viterbi):
            used = self._filled(t, source) if table.backward else self._filled(t + 1, target)
            alive = table.table[t + 1, target] if table.backward else table.table[t, source]
            used &= alive > -np.inf
            grid.arrows(moves[~used], "faint")
            grid.arrows(moves[used], "line")
            return
        grid.arrows(moves, "faint")
        cells = [(t, i) for t in grid.columns[1:] for i in range(table.model.n_states * grid.numbered)]
        kept = [(t, i) for t, i in cells if table.step_of(t, i) < self.step and table.table[t, i] > -np.inf]
        grid.arrows(
            [(t - 1, result.backpointers[t, i], i) for t, i in kept],
            "muted" if grid.roomy else "line",
            1.8 if grid.roomy else 0.7,
            back=True,
        )
        ties = [(t - 1, j, i) for t, i in kept * grid.roomy for j in result.tied(t, i)[1:]]
        grid.arrows(ties, "muted", 1.8, back=True, dash="dashed")
        if self.focus.phase == "backtrace":
            path = [
                (t, result.indices[t], result.indices[t + 1]) for t in grid.columns[:-1] if t >= self.focus.t
            ]
            grid.arrows(path[1:], "ink", 3.4, back=True)
            grid.arrows(path[:1], "transition", 3.4, back=True)

    def _sources(self) -> None:
        """Light the arrows into the cell in focus, and write each factor where it acts."""
        table, focus, grid = self.table, self.focus, self.grid
        if focus.own:
            grid.badge(focus.t, focus.state, self._pieces(focus.own, leads=focus.source_t is None))
        if focus.phase == "total":
            for j, factors in focus.terms.items():
                grid.badge(
                    focus.t,
                    j,
                    self._pieces([factor for factor in factors if factor[1] in ("transition", "emission")]),
                )
        if focus.phase != "cell" or focus.source_t is None:
            return
        t, tags = min(focus.t, focus.source_t), {}
        sizes = {j: sum(value for value, _ in factors) for j, factors in focus.terms.items()}
        for j, factors in focus.terms.items():
            move = (focus.state, j) if table.backward else (j, focus.state)
            loses = table.maximises and j != focus.winners[0]
            weight = 1.6 if loses else 1.6 + 2.6 * float(np.exp(sizes[j] - max(sizes.values())))
            grid.arrows(
                [(t, *move)],
                "transition",
                weight * (1 if grid.roomy else 0.6),
                dash="dashed" if loses else "solid",
            )
            tags[move] = next(self.write.text(value, 3) for value, role in factors if role == "transition")
            if table.backward:
                grid.badge(t + 1, j, self._pieces([factor for factor in factors if factor[1] == "emission"]))
        grid.tags(t, tags, "transition", 0.62 if table.backward else 0.38)
        if len(focus.winners) > 1:
            grid.flag(focus.t, focus.state, self.say("viterbi.tied"))

    def _pieces(self, factors: list[Factor], leads: bool = False) -> list[tuple[str, str]]:
        return [
            (
                self.write.text(value, 3)
                if self.write.logs or (leads and not place)
                else f"× {bracketed(self.write.text(value, 3))}",
                role or "ink",
            )
            for place, (value, role) in enumerate(factors)
        ]

    def _deaths(self) -> dict[int, str]:
        """Warnings for the column where all paths die, and for the one where plain floats do."""
        table, columns = self.table, self.grid.columns
        dead = [
            t
            for t in range(columns.start - 1, columns.stop + 1)
            if 0 <= t < len(table.table) and table.table[t].max() == -np.inf
        ]
        warnings = {
            t: self.say("trellis.paths_die")
            for t in (dead[-1:] if table.backward else dead[:1])
            if self._filled(t, 0)
        }
        if table.scale == "raw" and table.underflow is not None:
            warnings[table.underflow] = self.say("trellis.floats_die")
        return warnings
