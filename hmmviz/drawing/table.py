"""A table of numbers, and the looks that a cell of a table or a trellis can have."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.marks import Dash


class CellStyle(NamedTuple):
    """The colours of a cell's text, inside and outline."""

    ink: str = "ink"
    fill: str | None = None
    edge: str | None = "faint"
    bold: bool = False
    weight: float = 1
    dash: Dash = "solid"

    def draw(self, canvas: Canvas, box: Box, radius: float = 0) -> None:
        """Draw the cell without its text."""
        canvas.box(*box, radius, fill=self.fill, edge=self.edge, weight=self.weight, dash=self.dash)


Look = Literal["empty", "done", "earlier", "later", "current", "alert"]
Cell = tuple[Look, str]
LOOKS: dict[Look, CellStyle] = {
    "empty": CellStyle("muted", edge="line", dash="dashed"),
    "done": CellStyle("ink", "panel", "line"),
    "earlier": CellStyle("earlier", "earlier-tint", "earlier", bold=True, weight=2.4),
    "later": CellStyle("later", "later-tint", "later", bold=True, weight=2.4),
    "current": CellStyle("paper", "ink", None, bold=True),
    "alert": CellStyle("alert", "alert-tint", "alert", bold=True, weight=2.4),
}


def highlighted(role: str) -> CellStyle:
    """The style of a cell that stands out in the colour of a role."""
    return CellStyle(role, f"{role}-tint", bold=True)


def draw_table(
    canvas: Canvas,
    first: Box,
    rows: Sequence[object],
    columns: Sequence[object],
    cells: Sequence[Sequence[tuple[CellStyle, str]]],
    sizes: tuple[float, float, float],
    margin: tuple[float, float],
    tiles: bool = False,
) -> dict[tuple[int, int], Box]:
    """Draw cells from the `first` one, with labels above and to the left, and return where each lies.

    `sizes` are those of the text in the cells, the rows' labels and the columns' labels. `margin` is the room
    for the rows' labels, and their distance from the cells. `tiles` are rounded cells that stand apart.
    """
    (x, y, width, height), (size, row_size, column_size), (room, gap) = first, sizes, margin
    head, inset, ink = (1.4 * (column_size + 1), 1.5, "ink") if tiles else (height, 0, "muted")
    for j, name in enumerate(columns):
        canvas.text(
            x + width * (j + 0.5), y - head / 2, name, column_size, "muted", width=width - 3, height=head
        )
    boxes = {}
    for i, name in enumerate(rows):
        top, middle = y + height * i, y + height * (i + 0.5)
        canvas.text(x - gap, middle, name, row_size, ink, align="right", width=room - gap, height=head)
        for j, (style, text) in enumerate(cells[i]):
            boxes[i, j] = x + width * j + inset, top + inset, width - 2 * inset, height - 2 * inset
            style.draw(canvas, boxes[i, j], 4 * tiles)
            if text:
                centre, space = x + width * (j + 0.5), width - 6 - 2 * tiles
                canvas.text(centre, middle, text, size, style.ink, bold=style.bold, width=space)
    return boxes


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
