"""Steps as image files: PNG and SVG of one, PDF and GIF of many."""

import io
from collections.abc import Iterable

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from hmmviz.drawing.figures import Sheet, sheet_for
from hmmviz.drawing.slide import draw_slide
from hmmviz.drawing.svg import svg_file
from hmmviz.drawing.theme import FULL_WIDTH, PAGE
from hmmviz.drawing.view import View

_GIF_MILLISECONDS = 1200
_CAPTION_HEIGHT = 25


def svg(view: View, step: int, bare: bool) -> bytes:
    """One step, with live text."""
    return svg_file(sheet_for(view, bare).draw(view, step)).encode()


def png(view: View, step: int, bare: bool) -> bytes:
    """One step, sharp enough for a full-screen slide."""
    return _encoded(_image(sheet_for(view, bare).draw(view, step)))


def still(view: View, step: int, caption: str) -> bytes:
    """One step over a caption, as a small PNG, for a notebook that is read without a kernel."""
    width, height = PAGE
    sheet = Sheet(width, height + _CAPTION_HEIGHT)
    canvas = sheet.canvas()
    with canvas.region(0, 0, width, height):
        draw_slide(canvas, view, step)
    canvas.text(width / 2, height + _CAPTION_HEIGHT / 2 - 5, caption, 15, "muted", width=FULL_WIDTH)
    canvas.finish()
    return _encoded(_small(_image(sheet.figure)))


def pdf(view: View, steps: Iterable[int], bare: bool) -> bytes:
    """A page for each step."""
    sheet = sheet_for(view, bare)
    return pdf_of(view.heading, (sheet.draw(view, step) for step in steps))


def pdf_of(title: str, figures: Iterable[Figure]) -> bytes:
    """A page for each figure. It holds no date, so the same figures give the same bytes."""
    from matplotlib.backends.backend_pdf import FigureCanvasPdf, PdfPages  # slow, and no player needs it

    buffer = io.BytesIO()
    with PdfPages(buffer, metadata={"Title": title, "CreationDate": None}) as pages:
        for figure in figures:
            FigureCanvasPdf(figure).print_pdf(pages)
    return buffer.getvalue()


def gif(view: View, steps: Iterable[int], bare: bool) -> bytes:
    """An animation that loops, resting on its last step."""
    buffer, sheet = io.BytesIO(), sheet_for(view, bare)
    first, *rest = (_small(_image(sheet.draw(view, step))) for step in steps)
    durations = [_GIF_MILLISECONDS] * len(rest) + [3 * _GIF_MILLISECONDS]
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return buffer.getvalue()


def _image(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombuffer("RGBA", size, pixels).convert("RGB")


def _small(image: Image.Image) -> Image.Image:
    """Half the size, which spaces letters better than drawing them small, in at most 256 colours."""
    return image.reduce(2).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1000, dither=Image.Dither.NONE)


def _encoded(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
