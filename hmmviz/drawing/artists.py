"""Shapes, images and texts as matplotlib artists."""

from functools import cache
from typing import Any

from matplotlib import font_manager, text
from matplotlib.artist import Artist
from matplotlib.image import BboxImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox, Transform, TransformedBbox
from noto_cjk_sans_jp_regular import FONT_PATH

from hmmviz.drawing.fonts import CJK
from hmmviz.drawing.marks import Image, Shape, Text
from hmmviz.drawing.theme import paint


def register(path: object, family: str) -> None:
    """Give matplotlib a font of one weight. Entering it under each spares bold text a failed search."""
    font_manager.fontManager.ttflist += [
        font_manager.FontEntry(str(path), name=family, style=style, weight=weight, size="scalable")
        for weight in (400, 700)
        for style in ("normal", "italic")
    ]


register(FONT_PATH, CJK)


@cache
def _font(size: float, bold: bool, italic: bool, is_ascii: bool) -> font_manager.FontProperties:
    style: Any = "italic" if italic else "normal"
    family = ["DejaVu Sans"] if is_ascii else ["DejaVu Sans", CJK]  # Each family is looked up at every use.
    return font_manager.FontProperties(family=family, style=style, weight=700 if bold else 400, size=size)


def lettering(mark: Text, scale: float, any_text: bool = False) -> dict[str, Any]:
    """The properties that make a matplotlib text look like `mark`, and be drawn as typed.

    With `any_text`, the font also has the characters of whatever a user writes in its place.
    """
    font = _font(round(mark.size * scale, 2), mark.bold, mark.italic, mark.text.isascii() and not any_text)
    as_typed = {"usetex": False, "parse_math": False}
    return {"color": paint(mark.colour), "fontproperties": font, "language": mark.language, **as_typed}


def artist_of(mark: Shape | Image | Text, pixels: Transform, scale: float) -> Artist:
    """`pixels` places the mark, and `scale` is the number of points to a pixel."""
    if isinstance(mark, Text):
        look = lettering(mark, scale)
        place: Any = {"horizontalalignment": mark.align, "rotation": 90 * mark.upright, "transform": pixels}
        return text.Text(mark.x, mark.y, mark.text, rotation_mode="anchor", clip_on=False, **place, **look)
    if isinstance(mark, Image):
        # A transformed box keeps the order of its corners, so this is upright although y counts downwards.
        frame = TransformedBbox(Bbox.from_bounds(*mark.box), pixels)
        return BboxImage(
            frame, interpolation="nearest", origin="upper", zorder=1, data=mark.pixels, clip_on=False
        )
    fill, edge, weight, dash, opacity = mark.style
    return PathPatch(
        Path(*mark.path).deepcopy(),  # Later pictures share the outline, and a user may change this one.
        facecolor=paint(fill),
        edgecolor=paint(edge),
        linewidth=weight * scale if edge else 0,
        linestyle=dash,
        alpha=None if opacity == 1 else opacity,
        joinstyle="round",
        snap=False,
        transform=pixels,
        clip_on=mark.clip is not None,
        clip_box=mark.clip and TransformedBbox(Bbox.from_bounds(*mark.clip), pixels),
    )
