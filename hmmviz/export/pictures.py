"""Steps as image files: PNG of one, and GIF of many."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import starmap
from typing import TypeVar

from PIL import Image

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.marks import Box
from hmmviz.drawing.slide import draw_slide, record
from hmmviz.drawing.theme import FULL_WIDTH, PAGE
from hmmviz.drawing.view import View
from hmmviz.export.raster import images, paletted

Finished = TypeVar("Finished")

_GIF_MILLISECONDS = 1200
_CAPTION_HEIGHT = 25


def png(view: View, step: int, bare: bool) -> bytes:
    """One step, sharp enough for a full-screen slide."""
    return _encoded(*images([record(view, step, bare)]))


def cropped_pngs(parts: Iterable[tuple[Canvas, Box]]) -> Iterator[bytes]:
    """A part of each canvas, with as many pixels across as `png` gives a slide."""
    return _meanwhile(_encoded, starmap(_cropped, parts))


def _cropped(canvas: Canvas, box: Box) -> Image.Image:
    (image,), (x, y, width, height) = images([canvas], PAGE[0] / canvas.width), box
    scale = image.width / canvas.width
    return image.crop((x * scale, y * scale, (x + width) * scale, (y + height) * scale))


def still(view: View, step: int, caption: str) -> bytes:
    """One step over a caption, as a small PNG, for a notebook that is read without a kernel."""
    width, height = PAGE
    canvas = Canvas(width, height + _CAPTION_HEIGHT, forms=view.forms)
    with canvas.region(0, 0, width, height):
        draw_slide(canvas, view, step)
    canvas.text(width / 2, height + _CAPTION_HEIGHT / 2 - 5, caption, 15, "muted", width=FULL_WIDTH)
    return _encoded(paletted(*_halved([canvas])))


def gif(view: View, steps: Iterable[int], bare: bool) -> bytes:
    """An animation that loops, resting on its last step."""
    buffer = io.BytesIO()
    first, *rest = _meanwhile(paletted, _halved(record(view, step, bare) for step in steps))
    durations = [_GIF_MILLISECONDS] * len(rest) + [3 * _GIF_MILLISECONDS]
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)
    return buffer.getvalue()


def _halved(canvases: Iterable[Canvas]) -> Iterator[Image.Image]:
    """Halving a large picture spaces letters better than drawing them small."""
    return (image.reduce(2) for image in images(canvases))


def _meanwhile(finish: Callable[[Image.Image], Finished], drawn: Iterable[Image.Image]) -> Iterator[Finished]:
    """Finish each picture on another core while the next is drawn. Only a few are held at once."""
    with ThreadPoolExecutor(2) as pool:
        try:
            pool.submit(lambda: None)
        except RuntimeError:  # A browser's Python cannot start a thread.
            yield from map(finish, drawn)
            return
        begun: deque[Future[Finished]] = deque()
        for image in drawn:
            begun.append(pool.submit(finish, image))
            if len(begun) > 2:
                yield begun.popleft().result()
        yield from (each.result() for each in begun)


def _encoded(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    (image if image.mode == "P" else image.convert("RGB")).save(buffer, "PNG")
    return buffer.getvalue()
