"""Tables of numbers, and the exercises that lie in them: what is given above, and the blanks below."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np

from hmmviz.arrays import Array
from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import window
from hmmviz.drawing.grid import LOOKS, Cell, Look
from hmmviz.drawing.table import draw_table
from hmmviz.explain.numbers import number
from hmmviz.explain.step import written
from hmmviz.practice.blanks.base import Spot
from hmmviz.practice.blanks.update import PencilUpdate, UpdateExercise
from hmmviz.practice.updates import TABLES
from hmmviz.practice.views.board import Board

_GAP = 22
_TIMES = 3  # of α and of β, side by side


def given(values: Array, lit: Collection[tuple[int, int]] = (), look: Look = "earlier") -> list[list[Cell]]:
    """The cells of a table that is all filled in. Those that are `lit` have another `look`."""
    return [
        [(look if (i, j) in lit else "done", number(value)) for j, value in enumerate(row)]
        for i, row in enumerate(values)
    ]


def fit_table(
    canvas: Canvas,
    box: Box,
    title: str,
    rows: Sequence[object],
    columns: Sequence[object],
    cells: Sequence[Sequence[Cell]],
    size: float = 16,
    left: float | None = None,
) -> dict[tuple[int, int], Box]:
    """Fill a box with a title, a line of column labels and the rows, and return where each cell lies.

    `left` is the room for the rows' labels, for tables that should line up.
    """
    x, y, width, height = box
    head = size * 1.5 * (1 + bool(title))
    pitch = (height - head) / len(rows)
    left = min(width * 0.36, fonts.widest(rows, size) + 12) if left is None else left
    across = min(size * 6.5, (width - left) / len(columns))
    canvas.text(x, y + size * 0.7, title, size, align="left", bold=True, width=width)
    styled = [[(LOOKS[look], text) for look, text in row] for row in cells]
    small = min(size, pitch * 0.7)
    first = x + left, y + head, across, pitch
    return draw_table(canvas, first, rows, columns, styled, (small, small, size - 1), (left, 7), tiles=True)


def _boxes(canvas: Canvas, lower: bool, shares: Sequence[float], rows: int) -> list[Box]:
    """Cut the upper or the lower half of the canvas into boxes side by side."""
    half = (canvas.height - 14) / 2
    unit = (canvas.width - 12 - _GAP * (len(shares) - 1)) / sum(shares)
    height = min(half, 48 + 52 * rows)
    return [
        (2 + unit * sum(shares[:k]) + _GAP * k, (half + 12) * lower, unit * share, height)
        for k, share in enumerate(shares)
    ]


def _blanks(
    canvas: Canvas, board: Board, box: Box, title: str, columns: Sequence[object], at: Callable[..., Spot]
) -> None:
    """A table with a row for each state. `at` gives the entry in a row and a column."""
    states = board.exercise.model.states
    cells = [[board.cell(at(i, j)) for j in range(len(columns))] for i in range(len(states))]
    for (i, j), place in fit_table(canvas, box, title, states, columns, cells).items():
        board.tick(canvas, at(i, j), place)
        canvas.hotspot(*place, step=board.step_of(at(i, j)), title=f"{states[i]} {columns[j]}")


def draw_posterior(canvas: Canvas, board: Board) -> None:
    """α and β around the time in focus, and under them γ, or the ξ of that time."""
    result, say, spot, t = board.exercise.result, board.say, board.focus, board.t
    states, is_xi = result.model.states, board.exercise.topic == "xi"
    times = window(t, _TIMES, result.length)
    heads = [f"{time + 1}: {written(seen, result.model)}" for time, seen in enumerate(result.observations)]
    earlier = [(spot.i, t - times.start)] if spot and board.lit else []
    later = [(spot.j if is_xi else spot.i, t + is_xi - times.start)] if spot and board.lit else []
    alpha = given(result.forward.alpha[times].T, earlier)
    beta = given(result.backward.beta[times].T, later, "later")
    left, right = _boxes(canvas, False, (1, 1), len(states))
    fit_table(canvas, left, say("practice.alpha"), states, heads[times.start : times.stop], alpha)
    fit_table(canvas, right, say("practice.beta"), states, heads[times.start : times.stop], beta)
    box = _boxes(canvas, True, (1,), len(states))[0]
    if is_xi:
        _blanks(canvas, board, box, say("practice.moves", t=t + 1), states, partial(Spot, "xi", t))
    else:
        times = window(t + 1, 2 * _TIMES, result.length)  # It shows one more time ahead than behind.
        _blanks(canvas, board, box, "γ", [heads[k] for k in times], lambda i, k: Spot("gamma", times[k], i))


def draw_update(canvas: Canvas, board: Board, exercise: UpdateExercise) -> None:
    """What the E-step found, and under it the new tables."""
    say, states, symbols = board.say, exercise.model.states, exercise.columns("emission")
    shares = 4, len(states) + 1, len(symbols) + 1
    if isinstance(exercise, PencilUpdate):
        _by_time(canvas, board, exercise)
    else:
        _counts(canvas, board, exercise, shares)
    start, *others = _boxes(canvas, True, shares, len(states))
    _blanks(canvas, board, start, say("practice.new.start"), [""], lambda j, _: Spot("start", j=j))
    for name, box in zip(TABLES[1:], others, strict=True):
        title = say(f"practice.new.{name}")
        _blanks(canvas, board, box, title, exercise.columns(name), partial(Spot, name, 0))


def _counts(canvas: Canvas, board: Board, exercise: UpdateExercise, shares: Sequence[float]) -> None:
    """The sums of the E-step. A hint lights the numerator, and the rest of the denominator."""
    say, counts, spot, states = board.say, exercise.counts, board.focus, exercise.model.states
    gammas = np.column_stack([counts.first, counts.last, counts.occupancy])
    sums = {
        "start": ("gamma", [say(f"practice.counts.{name}") for name in ("first", "last", "all")], gammas),
        "transition": ("moves", states, counts.transition),
        "emission": ("emits", exercise.columns("emission"), counts.emission),
    }
    for box, kind in zip(_boxes(canvas, False, shares, len(states)), sums, strict=True):
        name, columns, values = sums[kind]
        lit = []
        if spot and board.lit and spot.kind == kind:
            lit = [(k, 0) if kind == "start" else (spot.i, k) for k in range(len(exercise.columns(kind)))]
        fit_table(canvas, box, say(f"practice.counts.{name}"), states, columns, given(values, lit))


def _by_time(canvas: Canvas, board: Board, exercise: PencilUpdate) -> None:
    say, states, (gamma, xi) = board.say, exercise.model.states, exercise.posteriors
    heads = [f"{t + 1}: {seen}" for t, seen in enumerate(exercise.observations)]
    left, right = _boxes(canvas, False, (6, 5), len(states) ** 2)
    fit_table(canvas, left, say("worksheet.by_time.gamma"), states, heads, given(gamma.T))
    pairs = [f"{source} → {target}" for source in states for target in states]
    heads = [f"t = {t + 1}" for t in range(len(xi))]
    fit_table(canvas, right, say("worksheet.by_time.xi"), pairs, heads, given(xi.reshape(len(xi), -1).T))
