"""Exercises that lie in tables: what is given above, and the blanks below."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import window
from hmmviz.drawing.grid import Look
from hmmviz.explain.step import written
from hmmviz.practice.blanks.base import Spot
from hmmviz.practice.blanks.update import PencilUpdate, UpdateExercise
from hmmviz.practice.views.board import Board
from hmmviz.practice.views.tables import fit_table, given

_GAP = 22
_TIMES = 3  # of α and of β, side by side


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
    canvas: Canvas,
    board: Board,
    box: Box,
    title: str,
    labels: tuple[Sequence[Any], Sequence[Any]],
    spot_at: Callable[[int, int], Spot],
) -> None:
    boxes = fit_table(canvas, box, title, *labels, lambda i, j: board.cell(spot_at(i, j)))
    for (i, j), place in boxes.items():
        board.tick(canvas, spot_at(i, j), place)
        canvas.hotspot(*place, step=board.step_of(spot_at(i, j)), title=f"{labels[0][i]} {labels[1][j]}")


def draw_posterior(canvas: Canvas, board: Board) -> None:
    """α and β around the time in focus, and under them γ, or the ξ of that time."""
    result, say, spot, t = board.exercise.result, board.say, board.focus, board.t
    states, moves = result.model.states, board.exercise.topic == "xi"
    times = window(t, _TIMES, result.length)
    heads = [f"{time + 1}: {written(seen, result.model)}" for time, seen in enumerate(result.observations)]
    lit: list[dict[tuple[int, int], Look]] = [{}, {}]
    if spot and board.lit:
        lit[0][spot.i, t - times.start] = "earlier"
        lit[1][spot.j if moves else spot.i, t + moves - times.start] = "later"
    halves = {"alpha": result.forward.alpha, "beta": result.backward.beta}
    for box, name, looks in zip(_boxes(canvas, False, (1, 1), len(states)), halves, lit, strict=True):
        cells = given(halves[name][times].T, looks)
        fit_table(canvas, box, say(f"practice.{name}"), states, [heads[time] for time in times], cells)
    box = _boxes(canvas, True, (1,), len(states))[0]
    if moves:
        _blanks(canvas, board, box, say("practice.moves", t=t + 1), (states, states), partial(Spot, "xi", t))
        return
    times = window(t + 1, 2 * _TIMES, result.length)  # one more ahead than behind
    labels = states, [heads[time] for time in times]
    _blanks(canvas, board, box, "γ", labels, lambda i, k: Spot("gamma", times[k], i))


def draw_update(canvas: Canvas, board: Board) -> None:
    """What the E-step found, and under it the new tables."""
    exercise, say = board.exercise, board.say
    assert isinstance(exercise, UpdateExercise)
    states, symbols = exercise.model.states, exercise.columns("emission")
    shares = 4, len(states) + 1, len(symbols) + 1
    if isinstance(exercise, PencilUpdate):
        _by_time(canvas, board, exercise)
    else:
        _counts(canvas, board, exercise, shares)
    start, transition, emission = _boxes(canvas, True, shares, len(states))
    _blanks(canvas, board, start, say("practice.new.start"), (states, [""]), lambda j, _: Spot("start", j=j))
    for name, box in (("transition", transition), ("emission", emission)):
        labels = states, exercise.columns(name)
        _blanks(canvas, board, box, say(f"practice.new.{name}"), labels, partial(Spot, name, 0))


def _counts(canvas: Canvas, board: Board, exercise: UpdateExercise, shares: Sequence[float]) -> None:
    """The sums of the E-step. A hint lights the numerator, and the rest of the denominator."""
    say, tally, spot, states = board.say, exercise.tally, board.focus, exercise.model.states
    gammas = np.column_stack([tally.first, tally.last, tally.visits])
    sums = {
        "start": ("gamma", [say(f"practice.counts.{name}") for name in ("first", "last", "all")], gammas),
        "transition": ("moves", states, tally.moves),
        "emission": ("emits", exercise.columns("emission"), tally.emits),
    }
    for box, kind in zip(_boxes(canvas, False, shares, len(states)), sums, strict=True):
        name, columns, values = sums[kind]
        lit: dict[tuple[int, int], Look] = {}
        if spot and board.lit and spot.kind == kind:
            places = [(k, 0) if kind == "start" else (spot.i, k) for k in range(len(exercise.columns(kind)))]
            lit = dict.fromkeys(places, "earlier")
        fit_table(canvas, box, say(f"practice.counts.{name}"), states, columns, given(values, lit))


def _by_time(canvas: Canvas, board: Board, exercise: PencilUpdate) -> None:
    say, states, (gamma, xi) = board.say, exercise.model.states, exercise.beliefs
    heads = [f"{t + 1}: {seen}" for t, seen in enumerate(exercise.observations)]
    left, right = _boxes(canvas, False, (6, 5), len(states) ** 2)
    fit_table(canvas, left, say("worksheet.by_time.gamma"), states, heads, given(gamma.T))
    moves = [f"{source} → {target}" for source in states for target in states]
    heads = [f"t = {t + 1}" for t in range(len(xi))]
    fit_table(canvas, right, say("worksheet.by_time.xi"), moves, heads, given(xi.reshape(len(xi), -1).T))
