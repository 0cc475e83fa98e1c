"""Canvases as pixels, for image files."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

import matplotlib.text
import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Affine2D
from PIL import Image

from hmmviz.drawing import fonts
from hmmviz.drawing.artists import artist_of, lettering
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.marks import SHIFTS, Text, flattened
from hmmviz.drawing.theme import paint

_DPI = 144
_EXACT = 16  # A palette holds so many of the commonest colours as they are.


def images(canvases: Iterable[Canvas], scale: float = 1) -> Iterator[Image.Image]:
    """Canvases of one size, with twice `scale` pixels to each of their own. Each paints over the last."""
    renderer, zoom = None, scale * _DPI / 72
    for canvas in canvases:
        size = round(canvas.width * zoom), round(canvas.height * zoom)
        renderer = renderer or RendererAgg(*size, _DPI)
        pixels = Affine2D().scale(zoom, -zoom).translate(0, canvas.height * zoom)
        page, pen = np.asarray(renderer.buffer_rgba()), renderer.new_gc()
        page.view(np.uint32).fill(np.frombuffer(bytes.fromhex(f"{paint('paper')[1:]}ff"), np.uint32)[0])
        for mark in flattened(canvas.marks):
            if not isinstance(mark, Text):
                artist_of(mark, pixels, scale).draw(renderer)
            elif stamp := _lettered(mark, scale, canvas.height * zoom):
                renderer.draw_image(pen, *stamp)
        yield Image.frombuffer("RGBX", size, page, "raw", "RGBX", 0, 1)


@lru_cache(768)  # Text is slow to draw, and mostly stays from step to step.
def _lettered(text: Text, scale: float, top: float) -> tuple[int, int, np.ndarray] | None:
    """The bottom left corner of a text on a page `top` pixels tall, and its pixels, if it has any."""
    zoom = scale * _DPI / 72
    along = round(zoom * (1.3 * fonts.measure(text.text, text.size, text.bold) + text.size)) + 2
    across = round(zoom * 2 * text.size) + 2
    wide, tall = (across, along) if text.upright else (along, across)
    left, bottom = round(text.x * zoom) - wide, round(top - text.y * zoom) - tall
    clear = RendererAgg(2 * wide, 2 * tall, _DPI)
    _write(clear, text.x * zoom - left, 2 * tall - (top - text.y * zoom - bottom), text, scale)
    pixels = np.asarray(clear.buffer_rgba())[::-1]
    inked = pixels.view("<u4")[..., 0] > 0xFFFFFF
    rows, columns = np.flatnonzero(inked.any(axis=1)), np.flatnonzero(inked.any(axis=0))
    if not len(rows):
        return None
    cropped = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
    return left + columns[0], bottom + rows[0], cropped


def _write(renderer: RendererAgg, x: float, y: float, text: Text, scale: float) -> None:
    """Draw a text as its artist would, but measure it only if it must be aligned, since that is slow."""
    look, pen = lettering(text, scale), renderer.new_gc()
    font, shift = look["fontproperties"], SHIFTS[text.align]
    shift = shift and shift * renderer.get_text_width_height_descent(text.text, font, False)[0]
    x, y = (x, y + shift) if text.upright else (x - shift, y)
    pen.set_foreground(look["color"])
    renderer.draw_text(pen, x, y, text.text, font, 90 * text.upright, mtext=_in_language(text.language))


@cache
def _in_language(language: str) -> matplotlib.text.Text:
    return matplotlib.text.Text(language=language)


def paletted(image: Image.Image) -> Image.Image:
    """A picture in at most 256 colours.

    A picture has far fewer colours than pixels, so the palette is fitted to the list of its colours.
    """
    pixels = np.frombuffer(image.tobytes(), "<u4") & 0xFFFFFF
    starts = np.flatnonzero(np.r_[True, pixels[1:] != pixels[:-1]])  # of the runs of one colour
    lengths = np.diff(starts, append=len(pixels))
    colours, runs = np.unique(pixels[starts], return_inverse=True)
    counts, rgb = np.bincount(runs, lengths), colours.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    groups = Image.fromarray(rgb[None]).quantize(256 - _EXACT, Image.Quantize.MAXCOVERAGE, kmeans=100)
    places, commonest = _EXACT + np.asarray(groups)[0], np.argsort(-counts, kind="stable")[:_EXACT]
    places[commonest] = range(len(commonest))
    sums = np.transpose([np.bincount(places, counts * channel) for channel in rgb.T])
    palette = sums / np.bincount(places, counts).clip(1)[:, None]
    result = Image.frombytes("P", image.size, np.repeat(places[runs], lengths).tobytes())
    result.putpalette(palette.round().astype(np.uint8).tobytes())
    return result
