"""Paths: all of them ranked, and one of them on the trellis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import legend, window
from hmmviz.drawing.grid import Grid, Look
from hmmviz.drawing.strips import observation_strip, state_strip, time_axis
from hmmviz.explain.formula import bracketed
from hmmviz.explain.numbers import from_log
from hmmviz.explain.step import Step
from hmmviz.explain.voice import Complaint, Voice
from hmmviz.inference import paths, score_path
from hmmviz.model import HMM
from hmmviz.views.paths.words import Product, Ranking, explain_product, explain_ranked
from hmmviz.views.sequence import SequenceView

_MOST_ROWS = 8
# After an edit, all paths are listed up to this many, and only the best few beyond.
_MOST_RELISTED = 2000
_BEST_FEW = 20


def draw_ranking(
    canvas: Canvas, ranking: Ranking, focus: int | None, say: Voice, adds: bool = True, jumps: bool = False
) -> None:
    """Draw paths as rows, around the one in `focus`. With `adds`, the remainder and the sum follow."""
    model, count, length = ranking.model, len(ranking.logs), len(ranking.observations)
    if not count:
        canvas.text(canvas.width / 2, canvas.height / 2, say("paths.empty"), 20, "muted")
        return
    shown = min(count, _MOST_ROWS)
    first = window(focus or 0, shown, count).start
    hidden = np.delete(ranking.logs, np.s_[first : first + shown])
    rest = float(np.logaddexp.reduce(hidden, initial=ranking.log_rest))
    has_rest = adds and (len(hidden) > 0 or not ranking.complete)
    pitch = min(46, (canvas.height - 84) / (shown + has_rest + adds))
    left = max(40, fonts.measure(str(first + shown), 15) + 22)
    width = min(canvas.width - left - 270, 130 * length)
    number_end = left + width + 150
    longest = canvas.width - number_end - 24
    top_log = max(ranking.logs[0], ranking.log_total if adds else -np.inf)

    def amount(y: float, log_value: float, strong: bool) -> None:
        text = ranking.write.text(log_value) if log_value > -np.inf else say("paths.negligible")
        canvas.text(number_end, y, text, 17, align="right", bold=strong, width=138)
        canvas.box(
            number_end + 12,
            y - 8,
            max(1, longest * np.exp(log_value - top_log)),
            16,
            2,
            fill="ink" if strong else "line",
        )

    time_axis(canvas, left, 9, width, length, ranking.first + 1)
    canvas.text(left - 12, 9, "t", 13, "muted", align="right", italic=True)
    observation_strip(canvas, (left, 20, width, 32), ranking.observations, model)
    canvas.text(
        number_end,
        36,
        say(
            f"paths.{ranking.scale}",
            name=say("paths.density" if model.emission.is_density else "paths.probability"),
        ),
        14,
        "muted",
        align="right",
        width=138,
    )
    y = 58 + pitch / 2
    for rank in range(first, first + shown):
        if rank == focus:
            canvas.box(2, y - pitch / 2, canvas.width - 6, pitch, 7, fill="panel", edge="ink", weight=1.6)
        canvas.text(left - 12, y, rank + 1, 15, "muted", align="right")
        state_strip(
            canvas, (left, y - pitch / 2 + 4, width, pitch - 8), ranking.paths[rank].indices, model.states
        )
        amount(y, ranking.logs[rank], rank == focus)
        if jumps:
            canvas.hotspot(2, y - pitch / 2, canvas.width - 6, pitch, step=rank, title=str(rank + 1))
        y += pitch
    if has_rest:
        canvas.text(left + width, y, ranking.others(shown, say), 15, "muted", align="right")
        amount(y, rest, False)
        y += pitch
    if adds:
        canvas.line([left + width + 14, canvas.width - 6], [y - pitch / 2 + 2] * 2, "muted")
        canvas.text(
            left + width,
            y,
            say("paths.log_sum" if ranking.write.logs else "paths.sum"),
            16,
            align="right",
            bold=focus is None,
        )
        amount(y, ranking.log_total, focus is None)
    if fonts.widest(model.states, 11) > width / length - 6:
        legend(canvas, left, canvas.height - 11, canvas.width - left, model.states)


@dataclass(frozen=True, eq=False)
class PathsView(SequenceView, name="paths"):
    """Each path with its product, then their sum."""

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking.of(self.subject)

    def __len__(self) -> int:
        return len(self.subject) + 1

    def recomputed(self, model: HMM, observations: Sequence[Any] | None) -> Self:
        best = paths(model, observations, _BEST_FEW if self.subject.complete else len(self.subject))
        few = best.total is not None and best.total <= _MOST_RELISTED
        return replace(self, subject=paths(model, observations) if self.subject.complete and few else best)

    def explain(self, step: int) -> Step:
        return explain_ranked(self._ranking, self.subject.log_emissions, step, self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        draw_ranking(
            canvas, self._ranking, step if step < len(self.subject) else None, self.voice, jumps=True
        )


@dataclass(frozen=True, eq=False)
class PathView(SequenceView, name="path"):
    """One path through the trellis, with its product growing time by time."""

    @cached_property
    def _product(self) -> Product:
        path = self.subject
        return Product(path.model, path.observations, path.log_emissions, path.indices)

    def __len__(self) -> int:
        return len(self.subject.indices)

    def recomputed(self, model: HMM, observations: Sequence[Any] | None) -> Self:
        path, indices = self.subject.path, self.subject.indices
        kept = set(path) <= set(model.states)
        shrunk = model.n_states < self.subject.model.n_states
        if observations is None or len(observations) != len(indices) or (shrunk and not kept):
            raise Complaint("error.path_misfit", n=len(indices))
        return replace(self, subject=score_path(model, observations, path if kept else model.names(indices)))

    def explain(self, step: int) -> Step:
        return explain_product(self._product, step, self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        product, path = self._product, self.subject.indices
        grid = Grid(canvas, product.model, self.observations, step, self.voice)
        grid.headings(lambda t, _: t, {step: "emission"}, {int(path[step])})
        grid.arrows(grid.moves(), "faint")
        cells: dict[tuple[int, int], tuple[Look, str]] = {
            (t, i): ("empty", "") for t in grid.columns for i in range(product.model.n_states)
        }
        for t in grid.columns:
            look: Look = "current" if t == step else "earlier" if t == step - 1 else "done"
            cells[t, int(path[t])] = (look, from_log(product.running[t]) if t <= step else "")
        grid.cells(cells)
        for t in grid.columns:
            move, *others = (from_log(value, 3) for value, _ in product.factors(t))
            if t:
                grid.arrows(
                    [(t - 1, path[t - 1], path[t])],
                    "transition" if t <= step else "line",
                    3.4 if t == step else 2,
                )
            if t <= step:
                pieces = [
                    (f"× {bracketed(text)}", colour)
                    for text, colour in zip(others, ("emission", "transition"), strict=False)
                ]
                grid.badge(t, path[t], [(move, "transition")] * (t == 0) + pieces)
                if t > grid.columns.start:
                    grid.tags(t - 1, {(path[t - 1], path[t]): move}, "transition", 0.5)
