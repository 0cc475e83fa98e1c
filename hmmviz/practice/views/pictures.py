"""The picture of an exercise. Those that lie on a trellis are drawn here."""

from itertools import pairwise

from hmmviz.arrays import log
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.grid import Cell, Grid, Look, Place
from hmmviz.explain.numbers import from_log
from hmmviz.practice.blanks.base import Spot
from hmmviz.practice.blanks.cells import PathExercise, TrellisExercise
from hmmviz.practice.blanks.update import UpdateExercise
from hmmviz.practice.views.board import Board
from hmmviz.practice.views.tables import draw_posterior, draw_update


def draw_board(canvas: Canvas, board: Board) -> None:
    """Fill the canvas with an exercise, as far as it has been worked."""
    exercise = board.exercise
    if isinstance(exercise, UpdateExercise):
        draw_update(canvas, board, exercise)
    elif isinstance(exercise, TrellisExercise | PathExercise):
        grid = Grid(canvas, exercise.model, exercise.result.observations, board.t, board.say)
        if isinstance(exercise, PathExercise):
            _draw_path(grid, board, exercise)
        else:
            _draw_trellis(grid, board, exercise)
    else:
        draw_posterior(canvas, board)


def _draw_trellis(grid: Grid, board: Board, exercise: TrellisExercise) -> None:
    """Forward, backward or Viterbi."""
    canvas, spot, trellis = grid.canvas, board.focus, exercise.trellis
    focus = exercise.focus(spot) if spot and board.lit else None
    seen = trellis.emission_time(focus) if spot and focus and not spot.is_state else None
    grid.headings(lambda t, i: board.step_of(exercise.cell(t, i)), {} if seen is None else {seen: "emission"})
    grid.arrows(grid.transitions(), "faint")
    sources = {(focus.source_t, j) for j in focus.terms} if focus else set()
    look: Look = "later" if trellis.backward else "earlier"
    cells = {
        (t, i): board.cell(exercise.cell(t, i), look if (t, i) in sources else "done")
        for t in grid.columns
        for i in range(exercise.model.n_states)
    }
    if trellis.maximises:
        cells |= _decisions(grid, board, cells)
    grid.cells(cells)
    if spot and focus and focus.phase == "cell" and focus.source_t is not None:
        t = min(focus.t, focus.source_t)
        ways = [focus.winners[0]] if spot.kind == "delta" and focus.winners else focus.terms
        arrows = [trellis.arrow(focus, j) for j in ways]
        tags = {arrow: from_log(float(log(exercise.model.transition[arrow])), 3) for arrow in arrows}
        grid.arrows([(t, *arrow) for arrow in arrows], "transition", 2.6, back=spot.kind == "delta")
        grid.tags(t, tags, "transition", 0.62 if trellis.backward else 0.38)
    for t, i in cells:
        board.tick(canvas, exercise.cell(t, i), grid.box(t, i))
    if spot and spot.is_state and not board.shows(spot):
        for i, state in enumerate(exercise.model.states):
            box = grid.box(spot.t - (spot.kind == "pointer"), i)
            answer = [exercise.asked.index(spot), str(state)]
            canvas.hotspot(*box, action=("answer", answer), title=str(state))


def _decisions(grid: Grid, board: Board, cells: dict[Place, Cell]) -> dict[Place, Cell]:
    """Draw the back-pointers and the path so far, and return the cells whose look they change."""
    result, spot = board.exercise.result, board.focus
    pointers = [(t - 1, result.backpointers[t, i], i) for t, i in cells if board.shows(Spot("pointer", t, i))]
    grid.arrows(pointers, "muted", 1.8, back=True)
    path = [(t, int(result.indices[t])) for t in grid.columns if board.shows(Spot("path", t))]
    grid.arrows([(t, i, j) for (t, i), (_, j) in pairwise(path)], "ink", 3.4, back=True)
    look: Look = "current" if spot else "earlier"
    changed = {place: (look, cells[place][1]) for place in path}
    if spot and spot.kind == "pointer":
        changed[spot.t, spot.i] = board.open_cell[0], "←" if board.shows(spot) else "← ?"
    elif spot and spot.kind == "path" and not board.shows(spot):
        x, y, width, _ = grid.box(spot.t, 0)
        height = grid.y(result.model.n_states - 1) + grid.height / 2 - y
        edge = "alert" if board.missed else "ink"
        grid.canvas.box(x - 8, y - 8, width + 16, height + 16, 14, edge=edge, weight=2, dash="dashed")
    return changed


def _draw_path(grid: Grid, board: Board, exercise: PathExercise) -> None:
    """One path, with its product so far in each of its cells."""
    canvas, spots, now = grid.canvas, list(exercise.spots), board.t
    grid.headings(lambda t, _: board.step_of(spots[t]), {now: "emission"} if board.lit else {})
    grid.arrows(grid.transitions(), "faint")
    arrows = [(before.t, before.i, after.i) for before, after in pairwise(spots)]
    grid.arrows(arrows, "muted", 2.4)
    cells: dict[Place, Cell] = {}
    for t in grid.columns:
        look, text = board.cell(spots[t], "earlier" if board.lit and t == now - 1 else "done")
        cells[t, spots[t].i] = "done" if look == "empty" else look, text
    grid.cells(cells)
    for t in grid.columns:
        board.tick(canvas, spots[t], grid.box(t, spots[t].i))
    if board.lit and now:
        grid.arrows([arrows[now - 1]], "transition", 3.4)
        text = from_log(exercise.product.logs[now, 0], 3)
        grid.tags(now - 1, {arrows[now - 1][1:]: text}, "transition", 0.5)
