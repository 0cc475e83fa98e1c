"""The picture of each topic."""

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.practice.board import Board
from hmmviz.drawing.practice.tabular import draw_posterior, draw_update
from hmmviz.drawing.practice.trellis import draw_path, draw_trellis

_PICTURES = {
    "path": draw_path,
    "forward": draw_trellis,
    "backward": draw_trellis,
    "viterbi": draw_trellis,
    "gamma": draw_posterior,
    "xi": draw_posterior,
    "m_step": draw_update,
}


def draw_board(canvas: Canvas, board: Board) -> None:
    """Fill the canvas with an exercise, as far as it has been worked."""
    _PICTURES[board.exercise.topic](canvas, board)
