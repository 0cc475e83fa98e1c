"""Views as matplotlib figures."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.slide import draw_slide, picture_width
from hmmviz.drawing.theme import PAGE, PICTURE_HEIGHT, paint
from hmmviz.drawing.view import View, view_of


class NotebookFigure(Figure):
    """A figure that a notebook can display although pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


class Sheet:
    """A figure of one point to each pixel of the canvas, wiped and used again for each frame."""

    def __init__(self, width: float, height: float) -> None:
        self.size = width, height
        self.figure = NotebookFigure((width / 72, height / 72), dpi=144, facecolor=paint("paper"))
        self.figure.set_layout_engine("none")
        self._axes = self.figure.add_axes((0, 0, 1, 1))
        _frame(self._axes, width, height)

    def canvas(self) -> Canvas:
        """Wipe the sheet and start to draw."""
        for artist in [*self._axes.patches, *self._axes.texts, *self._axes.artists]:
            artist.remove()
        return Canvas(self._axes, *self.size)

    def draw(self, view: View, step: int) -> Figure:
        """Draw a step: as a slide on a sheet of page size, and as the bare picture on any other."""
        canvas = self.canvas()
        if self.size == PAGE:
            draw_slide(canvas, view, step)
        else:
            view.draw(canvas, step)
        canvas.finish()
        return self.figure


def sheet_for(view: View, bare: bool = False) -> Sheet:
    """A sheet for slides, or for the view's picture alone."""
    return Sheet(*_bare_size(view)) if bare else Sheet(*PAGE)


def plot(
    x: object, step: int | None = None, ax: Axes | None = None, *, bare: bool = False, **options: Any
) -> Figure:
    """Draw one step of a model, result or run, the last by default, and return the matplotlib figure.

    The figure is a whole slide with the tables and the formula. With `bare`, or inside your own `ax`, it is
    the picture alone. Other keywords are the view's options, as for `show`.
    """
    view = view_of(x, **options)
    index = view.index(step)
    if ax is None:
        return sheet_for(view, bare).draw(view, index)
    width, height = _bare_size(view)
    _frame(ax, width, height)
    ax.set_aspect("equal")
    figure = ax.get_figure(root=True)
    assert figure is not None
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    ax.apply_aspect()
    canvas = Canvas(ax, width, height, ax.bbox.width * 72 / figure.dpi / width)
    view.draw(canvas, index)
    canvas.finish()
    return figure


def _bare_size(view: View) -> tuple[int, int]:
    return picture_width(view), PICTURE_HEIGHT


def _frame(axes: Axes, width: float, height: float) -> None:
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
