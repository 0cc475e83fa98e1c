"""The SVG writer. It gives the player its frames, with live text, and needs only numpy."""

import base64
import json
from collections.abc import Callable
from functools import lru_cache
from html import escape
from itertools import pairwise

import numpy as np

from hmmviz.drawing import fonts, shapes, theme
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.marks import DASHES, Box, Hotspot, Image, Shape, Style, Text, flattened
from hmmviz.drawing.png import png_of

Paint = Callable[[str | None], str]

_ANCHORS = {"left": "", "center": ' text-anchor="middle"', "right": ' text-anchor="end"'}
_LETTERS = {0: " ", shapes.MOVE: "M", shapes.LINE: "L", shapes.QUADRATIC: "Q", shapes.CUBIC: "C"}
_COMMANDS = {code: f"{letter}%g %g" for code, letter in _LETTERS.items()} | {shapes.CLOSE: "Z"}


def svg_frame(canvas: Canvas) -> str:
    """A picture for the player, whose colours follow the page's theme and whose hotspots take clicks."""
    return _svg(canvas, theme.variable, 'role="img"', "".join(map(_hotspot, canvas.hotspots)))


def svg_file(canvas: Canvas) -> str:
    """A document that stands alone, with the glyphs that a viewer may lack."""
    words = "".join(mark.text for mark in flattened(canvas.marks) if isinstance(mark, Text))
    if face := fonts.font_face(words):
        # Chromium keeps some texts as boxes if a font that is only a fallback arrives late.
        face += f"text{{font-family:'{fonts.CJK}',{fonts.CSS_FAMILIES}}}"
    style = f"<style>text{{white-space:pre}}{face}</style>"
    return _svg(canvas, theme.paint, f'width="{canvas.width:g}" height="{canvas.height:g}"', style)


def _svg(canvas: Canvas, paint: Paint, attributes: str, last: str) -> str:
    paper = _place((0, 0, canvas.width, canvas.height))
    body = "".join(_WRITERS[type(mark)](mark, paint) for mark in flattened(canvas.marks))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {canvas.width:g} {canvas.height:g}" '
        f'font-family="{fonts.CSS_FAMILIES}" stroke-linejoin="round" {attributes}>'
        f'<rect {paper} style="fill:{paint("paper")}"/>{body}{last}</svg>'
    )


def _place(box: Box) -> str:
    return 'x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"'.format(*box)


@lru_cache(256)
def _template(codes: bytes) -> str:
    """A path without its numbers. A command's letter is written where it changes or an outline starts."""
    letters = [code if code != last or code == shapes.MOVE else 0 for last, code in pairwise(codes)]
    return "".join(map(_COMMANDS.__getitem__, [shapes.MOVE, *letters]))


@lru_cache(512)  # Most shapes stay as they are from one step to the next.
def _outline(vertex_bytes: bytes, code_bytes: bytes) -> str:
    vertices, codes = np.frombuffer(vertex_bytes).reshape(-1, 2), np.frombuffer(code_bytes, np.uint8)
    points, template = vertices[codes != shapes.CLOSE], _template(code_bytes)
    if template.count("Z") > 1 and "L" not in template:
        # These are dots. With each curve measured from its own start they all read alike, and pack small.
        curved = np.flatnonzero(codes[codes != shapes.CLOSE] == shapes.CUBIC)
        points[curved] -= points[curved - np.arange(len(curved)) % 3 - 1]
        template = template.replace("C", "c")
    return template % tuple(points.round(2).ravel().tolist())


@lru_cache(512)
def _style(look: Style, paint: Paint) -> str:
    fill, edge, weight, dash, opacity = look
    style = f"fill:{paint(fill)}" + f";opacity:{opacity:.3g}" * (opacity != 1)
    if edge:
        style += f";stroke:{paint(edge)};stroke-width:{weight:.3g}"
        if dash in DASHES:
            style += ";stroke-dasharray:" + ",".join(f"{length * weight:g}" for length in DASHES[dash])
    return style


def _shape(shape: Shape, paint: Paint) -> str:
    (vertices, codes), style, clip = shape
    outline = _outline(np.asarray(vertices, float).tobytes(), codes.astype(np.uint8).tobytes())
    path = f'<path d="{outline}" style="{_style(style, paint)}"/>'
    if clip is None:
        return path
    # An inner <svg> clips with no id, which could clash with that of another picture on the page.
    return f'<svg {_place(clip)} viewBox="{" ".join(f"{each:.1f}" for each in clip)}">{path}</svg>'


@lru_cache(2048)
def _text(text: Text, paint: Paint) -> str:
    return (
        f'<text x="{text.x:.1f}" y="{text.y:.1f}" font-size="{round(text.size, 2):g}"{_ANCHORS[text.align]}'
        + f' xml:lang="{text.language}"' * (not text.text.isascii() and bool(fonts.scarce(text.text)))
        + ' font-weight="700"' * text.bold
        + ' font-style="italic"' * text.italic
        + f' transform="rotate(-90 {text.x:.1f} {text.y:.1f})"' * text.upright
        + f' style="fill:{paint(text.colour)}">{escape(text.text, quote=False)}</text>'
    )


def _image(image: Image, paint: Paint) -> str:
    png = png_of(image.thinned)
    return (
        f'<image {_place(image.box)} preserveAspectRatio="none" image-rendering="optimizeSpeed" '
        f'style="image-rendering:pixelated" href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
    )


def _hotspot(spot: Hotspot) -> str:
    action = spot.action and f'data-action="{escape(json.dumps(spot.action))}"'
    return _clickable(spot.box, spot.title, spot.pick, action or f'data-step="{spot.step}"')


@lru_cache(2048)
def _clickable(box: Box, title: str, pick: bool, response: str) -> str:
    return (
        f'<rect class="hv-hotspot{" hv-pick" * pick}" {_place(box)} rx="4" {response}>'
        f"<title>{escape(title)}</title></rect>"
    )


_WRITERS: dict[type, Callable[..., str]] = {Shape: _shape, Text: _text, Image: _image}
