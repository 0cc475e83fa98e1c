"""A plain table of numbers, some of them blank."""

from collections.abc import Callable, Mapping, Sequence

from hmmviz.arrays import Array
from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.grid import LOOKS, Look
from hmmviz.explain.numbers import number

Cell = tuple[Look, str]


def given(values: Array, lit: Mapping[tuple[int, int], Look] | None = None) -> Callable[[int, int], Cell]:
    """The cells of a table that is all filled in, with other looks where it is `lit`."""
    return lambda i, j: ((lit or {}).get((i, j), "done"), number(values[i, j]))


def draw_table(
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
    for j, name in enumerate(columns):
        canvas.text(
            x + left + across * (j + 0.5), y + head - size * 0.7, name, size - 1, "muted", width=across - 4
        )
    boxes = {}
    for i, name in enumerate(rows):
        middle, small = y + head + pitch * (i + 0.5), min(size, pitch * 0.7)
        canvas.text(x + left - 7, middle, name, small, align="right", width=left - 7)
        for j in range(len(columns)):
            look, text = cell(i, j)
            style, colour = LOOKS[look]
            boxes[i, j] = x + left + across * j + 1.5, middle - pitch / 2 + 1.5, across - 3, pitch - 3
            canvas.box(*boxes[i, j], 4, **style)
            if text:
                bold = look not in ("done", "empty")
                canvas.text(
                    x + left + across * (j + 0.5), middle, text, small, colour, bold=bold, width=across - 8
                )
    return boxes
