"""Figures as SVG with live text."""

import io
import json
import re
import threading
from collections.abc import Iterable
from html import escape

import matplotlib
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Hotspot
from hmmviz.drawing.theme import NAMES

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
# A player draws on a thread of its own while a cell runs, and matplotlib's settings are global.
_settings_lock = threading.Lock()
# These match inside tags only. Labels have their "<" escaped, so no label is ever touched.
_STYLE = re.compile(r'(<\w+ [^<>]*?style=")([^"]*)')
_PLUMBING = re.compile(r'<g id="[^"]*">|<style[^<]*</style>|<!--.*?-->', re.DOTALL)
_OUTLINE = re.compile(r'(?<=<path d=")[^"]*')
_LONG_DECIMALS = re.compile(r"(?<=\.\d\d)\d+|\s(?=\s)")


def _shapes(figure: Figure, texts: list[Text]) -> str:
    """The figure without `texts`, as matplotlib writes it, in points."""
    buffer, dpi = io.StringIO(), figure.dpi
    width, height = figure.get_size_inches() * 72
    with _settings_lock:
        inline = matplotlib.rcParams["svg.image_inline"]
        matplotlib.rcParams["svg.image_inline"], figure.dpi = True, 72
        for text in texts:
            text.set_visible(False)
        try:
            renderer = RendererSVG(width, height, buffer, image_dpi=dpi, metadata=_NO_METADATA)
            figure.draw(renderer)
            renderer.finalize()
        finally:
            matplotlib.rcParams["svg.image_inline"], figure.dpi = inline, dpi
            for text in texts:
                text.set_visible(True)
    markup = buffer.getvalue()
    markup = markup[markup.index(">", markup.index("<svg")) + 1 : markup.rindex("</svg>")]
    markup = _PLUMBING.sub(lambda match: "<g>" if match[0].startswith("<g") else "", markup)
    return _OUTLINE.sub(lambda match: _LONG_DECIMALS.sub("", match[0]), markup)


def _line(text: Text, figure: Figure) -> str:
    """One line of a canvas's text. The browser lays it out, so matplotlib need not: that is half a frame."""
    x, y = text.get_transform().transform(text.get_position()) * 72 / figure.dpi
    y = figure.get_figheight() * 72 - y
    style = (
        f"font-size:{text.get_fontsize():g}px;fill:{to_hex(text.get_color())};"
        f"text-anchor:{_ANCHORS[text.get_horizontalalignment()]}"
        + ";font-weight:700" * (text.get_fontweight() == 700)
        + ";font-style:italic" * (text.get_fontstyle() == "italic")
    )
    turn = f' transform="rotate(-90 {x:.1f} {y:.1f})"' * bool(text.get_rotation())
    return (
        f'<text style="{style}" x="{x:.1f}" y="{y:.1f}"{turn}>{escape(text.get_text(), quote=False)}</text>'
    )


def _body(figure: Figure) -> str:
    """The markup inside the figure's <svg>, without what would clash with other pictures on a page."""
    texts = [text for axes in figure.axes for text in axes.texts]
    return _shapes(figure, texts) + "".join(_line(text, figure) for text in texts if text.get_text())


def _themed(body: str) -> str:
    def restyle(match: re.Match[str]) -> str:
        return match[1] + re.sub("#[0-9a-f]{6}", lambda colour: f"var(--hv-{NAMES[colour[0]]})", match[2])

    return _STYLE.sub(restyle, body)


def _wrapped(figure: Figure, body: str, attributes: str) -> str:
    width, height = figure.get_size_inches() * 72
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="{fonts.CSS_FAMILIES}" {attributes}>{body}</svg>'
    )


def svg_file(figure: Figure) -> str:
    """A document that stands alone, with the glyphs that a viewer may lack."""
    body = _body(figure)
    width, height = figure.get_size_inches() * 72
    style = f"<style>text{{white-space:pre}}{fonts.font_face(body)}</style>"
    return _wrapped(figure, style + body, f'width="{width:g}" height="{height:g}"')


def svg_frame(figure: Figure, hotspots: Iterable[Hotspot]) -> str:
    """A picture for the player, whose colours follow the page's theme and whose hotspots take clicks."""
    return _wrapped(figure, _themed(_body(figure)) + "".join(map(_target, hotspots)), 'role="img"')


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
