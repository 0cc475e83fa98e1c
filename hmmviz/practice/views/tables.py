"""A plain table of numbers, some of them blank."""

from collections.abc import Callable, Mapping, Sequence

from hmmviz.arrays import Array
from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.grid import LOOKS, Cell, Look
from hmmviz.drawing.table import draw_table
from hmmviz.explain.numbers import number


def given(values: Array, lit: Mapping[tuple[int, int], Look] | None = None) -> Callable[[int, int], Cell]:
    """The cells of a table that is all filled in, with other looks where it is `lit`."""
    return lambda i, j: ((lit or {}).get((i, j), "done"), number(values[i, j]))


def fit_table(
    canvas: Canvas,
    box: Box,
    title: str,
    rows: Sequence[object],
    columns: Sequence[object],
    cell: Callable[[int, int], Cell],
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
    cells = [[cell(i, j) for j in range(len(columns))] for i in range(len(rows))]
    styled = [[(LOOKS[look], text) for look, text in row] for row in cells]
    small = min(size, pitch * 0.7)
    first = x + left, y + head, across, pitch
    return draw_table(canvas, first, rows, columns, styled, (small, small, size - 1), (left, 7), tiles=True)
