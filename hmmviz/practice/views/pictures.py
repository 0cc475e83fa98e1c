"""The picture of each topic."""

from hmmviz.drawing.canvas import Canvas
from hmmviz.practice.views.board import Board
from hmmviz.practice.views.cells import draw_path, draw_trellis
from hmmviz.practice.views.tabular import draw_posterior, draw_update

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
