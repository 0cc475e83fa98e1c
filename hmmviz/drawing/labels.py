"""A user's label in a box: whole wherever it can be read there, and cut only if it cannot."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.explain.labels import short


def fits(canvas: Canvas, text: object, width: float, height: float = 0, bold: bool = False) -> bool:
    """Whether text can be read in a box, on as many lines as that has room for."""
    size = canvas.least or 11
    if fonts.measure(str(text), size, bold) > max(width, 0) * max(height // (1.2 * size), 1):
        return False
    return fonts.fit(str(text), max(width, 1), height, size, bold, size)[1] >= size


def legible_part(canvas: Canvas, text: object, width: float, height: float = 0, bold: bool = False) -> str:
    """As much of a label as can be read in a box."""
    if fits(canvas, text, width, height, bold):
        return str(text)
    longest = min(len(str(text)) * 3 // 2, int(width * max(height / 14, 1) / 4))
    cuts = (short(text, most, None if most > 9 else 0) for most in range(longest, 0, -1))
    return next((cut for cut in cuts if fits(canvas, cut, width, height, bold)), "…")


def label_writer(canvas: Canvas) -> Callable[..., None]:
    """`write_label` where text has a least size. On any other canvas, a label shrinks until it fits."""
    return partial(write_label, canvas) if canvas.least else canvas.text


def write_label(
    canvas: Canvas,
    x: float,
    y: float,
    text: object,
    size: float,
    colour: str = "ink",
    *,
    width: float,
    height: float = 0,
    bold: bool = False,
    align: Literal["left", "center", "right"] = "center",
) -> None:
    """Write as `Canvas.text` does, but cut a label sooner than make it too small to read."""
    shown = legible_part(canvas, text, width, height, bold)
    canvas.text(x, y, shown, size, colour, align=align, bold=bold, width=width, height=height)
