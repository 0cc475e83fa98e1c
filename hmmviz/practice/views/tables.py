"""Tables of numbers that fill a box."""

from collections.abc import Collection, Sequence

from hmmviz.arrays import Array
from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.grid import LOOKS, Cell, Look
from hmmviz.drawing.table import draw_table
from hmmviz.explain.numbers import number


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
