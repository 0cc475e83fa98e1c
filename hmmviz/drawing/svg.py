"""Figures as SVG with live text."""

import io
import json
import re
import threading
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from typing import Any

import matplotlib
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Hotspot
from hmmviz.drawing.theme import NAMES

_SETTINGS = {"svg.fonttype": "none", "svg.image_inline": True}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
# A player draws on a thread of its own while a cell runs, and matplotlib's settings are global.
_settings_lock = threading.Lock()
# These match inside tags only. Labels have their "<" escaped, so no label is ever touched.
_STYLE = re.compile(r'(<\w+ [^<>]*?style=")([^"]*)')
_PLUMBING = re.compile(r'<g id="[^"]*">|<style[^<]*</style>|<!--.*?-->', re.DOTALL)
_OUTLINE = re.compile(r'(?<=<path d=")[^"]*')
_LONG_DECIMALS = re.compile(r"(?<=\.\d\d)\d+|\s(?=\s)")


class _Renderer(RendererSVG):
    """Remembers the size of each text from frame to frame, which saves a quarter of a frame's time."""

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        return _measured(s, prop)


@lru_cache(maxsize=4096)
def _measured(text: str, font: FontProperties) -> tuple[float, float, float]:
    known = "".join(each if fonts.has_glyph(each) else "M" for each in text)  # the browser draws the rest
    return text_to_path.get_text_width_height_descent(known, font, ismath=False)


def _written(figure: Figure) -> str:
    """The figure as matplotlib writes it, in points."""
    buffer, dpi = io.StringIO(), figure.dpi
    width, height = figure.get_size_inches() * 72
    settings: dict = matplotlib.rcParams
    with _settings_lock:
        users = {key: settings[key] for key in _SETTINGS}
        settings.update(_SETTINGS)
        figure.dpi = 72
        try:
            renderer = _Renderer(width, height, buffer, image_dpi=dpi, metadata=_NO_METADATA)
            figure.draw(renderer)
            renderer.finalize()
        finally:
            figure.dpi = dpi
            settings.update(users)
    return buffer.getvalue()


def _body(figure: Figure, themed: bool) -> str:
    """The markup inside the figure's <svg>, without what would clash with other pictures on a page."""
    text = _written(figure)
    text = text[text.index(">", text.index("<svg")) + 1 : text.rindex("</svg>")]

    def restyle(match: re.Match[str]) -> str:
        style = re.sub(r"font-family: [^;]*;? ?", "", match[2])
        if themed:
            style = re.sub("#[0-9a-f]{6}", lambda colour: f"var(--hv-{NAMES[colour[0]]})", style)
        return match[1] + style

    text = _PLUMBING.sub(lambda match: "<g>" if match[0].startswith("<g") else "", _STYLE.sub(restyle, text))
    return _OUTLINE.sub(lambda match: _LONG_DECIMALS.sub("", match[0]), text)


def _wrapped(figure: Figure, body: str, attributes: str) -> str:
    width, height = figure.get_size_inches() * 72
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="{fonts.CSS_FAMILIES}" {attributes}>{body}</svg>'
    )


def svg_file(figure: Figure) -> str:
    """A document that stands alone, with the glyphs that a viewer may lack."""
    body = _body(figure, themed=False)
    width, height = figure.get_size_inches() * 72
    style = f"<style>text{{white-space:pre}}{fonts.font_face(body)}</style>"
    return _wrapped(figure, style + body, f'width="{width:g}" height="{height:g}"')


def svg_frame(figure: Figure, hotspots: Iterable[Hotspot]) -> str:
    """A picture for the player, whose colours follow the page's theme and whose hotspots take clicks."""
    return _wrapped(figure, _body(figure, themed=True) + "".join(map(_target, hotspots)), 'role="img"')


def _target(spot: Hotspot) -> str:
    x, y, width, height = spot.box
    response = (
        f'data-step="{spot.step}"'
        if spot.action is None
        else f'data-action="{escape(json.dumps(spot.action))}"'
    )
    return (
        f'<rect class="hv-hotspot{" hv-pick" * spot.pick}" x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" '
        f'height="{height:.1f}" rx="4" {response}><title>{escape(spot.title)}</title></rect>'
    )
