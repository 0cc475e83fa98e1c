"""Exercises that lie on a trellis."""

from itertools import pairwise

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.grid import Cell, Grid, Look
from hmmviz.explain.numbers import from_log
from hmmviz.practice.blanks.base import Spot
from hmmviz.practice.blanks.cells import PathExercise, TrellisExercise
from hmmviz.practice.views.board import Board


def _grid(canvas: Canvas, board: Board) -> Grid:
    result = board.exercise.result
    return Grid(canvas, result.model, result.observations, board.t, board.say)


def draw_trellis(canvas: Canvas, board: Board) -> None:
    """Forward, backward or Viterbi."""
    exercise, spot, grid = board.exercise, board.focus, _grid(canvas, board)
    assert isinstance(exercise, TrellisExercise)
    backward, states = exercise.trellis.backward, range(exercise.model.n_states)
    focus = exercise.trellis.focus(exercise.step_of(spot)) if spot and board.lit else None
    emitter = (
        None if focus is None or spot is None or spot.is_state else focus.source_t if backward else focus.t
    )
    grid.headings(
        lambda t, i: board.step_of(exercise.cell(t, i)),
        {} if emitter is None or (spot and spot.kind == "total") else {emitter: "emission"},
    )
    grid.arrows(grid.transitions(), "faint")
    sources = {(focus.source_t, j) for j in focus.terms} if focus else set()
    look: Look = "later" if backward else "earlier"
    cells = {
        (t, i): board.cell(exercise.cell(t, i), look if (t, i) in sources else "done")
        for t in grid.columns
        for i in states
    }
    if exercise.trellis.maximises:
        cells |= _decisions(grid, board, cells)
    grid.cells(cells)
    if spot and focus and focus.phase == "cell" and focus.source_t is not None:
        t = min(focus.t, focus.source_t)
        ways = [focus.winners[0]] if spot.kind == "delta" and focus.winners else focus.terms
        tags = {
            (spot.i, j) if backward else (j, spot.i): from_log(value, 3)
            for j in ways
            for value, role in focus.terms[j]
            if role == "transition"
        }
        grid.arrows([(t, *move) for move in tags], "transition", 2.6, back=spot.kind == "delta")
        grid.tags(t, tags, "transition", 0.62 if backward else 0.38)
    for t, i in cells:
        board.tick(canvas, exercise.cell(t, i), grid.box(t, i))
    if spot and spot.is_state and not board.shows(spot):
        for i, state in enumerate(exercise.model.states):
            box = grid.box(spot.t - (spot.kind == "pointer"), i)
            canvas.hotspot(
                *box, action=("answer", [exercise.asked.index(spot), str(state)]), title=str(state)
            )


def _decisions(grid: Grid, board: Board, cells: dict[tuple[int, int], Cell]) -> dict[tuple[int, int], Cell]:
    """Draw the back-pointers and the path so far, and return the cells whose look they change."""
    result, spot = board.exercise.result, board.focus
    pointers = [(t - 1, result.backpointers[t, i], i) for t, i in cells if board.shows(Spot("pointer", t, i))]
    grid.arrows(pointers, "muted", 1.8, back=True)
    path = [(t, int(result.indices[t])) for t in grid.columns if board.shows(Spot("path", t))]
    grid.arrows([(t, i, j) for (t, i), (_, j) in pairwise(path)], "ink", 3.4, back=True)
    changed: dict[tuple[int, int], Cell] = {
        place: ("current" if spot else "earlier", cells[place][1]) for place in path
    }
    if spot and spot.kind == "pointer":
        changed[spot.t, spot.i] = board.open_cell[0], "←" if board.shows(spot) else "← ?"
    elif spot and spot.kind == "path" and not board.shows(spot):
        x, y, width, _ = grid.box(spot.t, 0)
        height = grid.y(result.model.n_states - 1) + grid.height / 2 - y
        edge = "alert" if board.missed else "ink"
        grid.canvas.box(x - 8, y - 8, width + 16, height + 16, 14, edge=edge, weight=2, dash="dashed")
    return changed


def draw_path(canvas: Canvas, board: Board) -> None:
    """One path, with its product so far in each of its cells."""
    exercise, grid = board.exercise, _grid(canvas, board)
    assert isinstance(exercise, PathExercise)
    spots, now = list(exercise.spots), board.t
    grid.headings(lambda t, _: board.step_of(spots[t]), {now: "emission"} if board.lit else {})
    grid.arrows(grid.transitions(), "faint")
    moves = [(before.t, before.i, after.i) for before, after in pairwise(spots)]
    grid.arrows(moves, "muted", 2.4)
    cells: dict[tuple[int, int], Cell] = {}
    for t in grid.columns:
        cells |= {(t, i): ("empty", "") for i in range(exercise.model.n_states)}
        look, text = board.cell(spots[t], "earlier" if board.lit and t == now - 1 else "done")
        cells[t, spots[t].i] = "done" if look == "empty" else look, text
    grid.cells(cells)
    for t in grid.columns:
        board.tick(canvas, spots[t], grid.box(t, spots[t].i))
    if board.lit and now:
        grid.arrows([moves[now - 1]], "transition", 3.4)
        move = from_log(exercise.product.logs[now, 0], 3)
        grid.tags(now - 1, {moves[now - 1][1:]: move}, "transition", 0.5)
