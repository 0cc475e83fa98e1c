"""Canvases as the pages of a PDF. ReportLab writes them over ten times as fast as matplotlib does."""

import io
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import PIL.Image
from matplotlib.ft2font import FT2Font, Kerning
from matplotlib.textpath import TextPath
from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen import canvas as reportlab

from hmmviz.drawing import shapes
from hmmviz.drawing.artists import lettering
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.letterforms import FORMS
from hmmviz.drawing.marks import DASHES, SHIFTS, Image, Shape, Style, Text, flattened
from hmmviz.drawing.theme import paint
from hmmviz.drawing.truetype import cjk_subset

_FACES = {(False, False): "", (True, False): "-Bold", (False, True): "-Oblique", (True, True): "-BoldOblique"}
_STRAIGHT = {shapes.MOVE: "%.2f %.2f m", shapes.LINE: "%.2f %.2f l", shapes.CLOSE: "h"}


class _Run(NamedTuple):
    font: TTFont
    start: float  # in ems
    text: str


@cache
def _font(path: Path) -> TTFont:
    font = TTFont(path.stem, str(path))
    # ReportLab takes fonts of one face name for the same, and all subsets of the CJK font share theirs.
    name, font.face.name = font.face.name, path.stem.encode()
    pdfmetrics.registerFont(font)
    font.face.name = name
    return font


@cache
def _latin(bold: bool, italic: bool) -> TTFont:
    return _font(Path(matplotlib.get_data_path(), "fonts", "ttf", f"DejaVuSans{_FACES[bold, italic]}.ttf"))


def _has(font: TTFont, character: str) -> bool:
    return ord(character) in font.face.charToGlyph


@cache
def _freetype(font: TTFont) -> FT2Font:
    return FT2Font(font.face.filename)


@cache
def _kerning(font: TTFont, left: str, right: str) -> float:
    """The ems that the font adds between two letters."""
    face = _freetype(font)
    glyphs = face.get_char_index(ord(left)), face.get_char_index(ord(right))
    return face.get_kerning(*glyphs, Kerning.UNSCALED) / face.units_per_EM


@cache
def _needs_shaping(character: str) -> bool:
    """Whether a character runs from right to left, or stands on another. ReportLab cannot place those."""
    return unicodedata.bidirectional(character) in ("R", "AL", "NSM")


def unprintable(text: str) -> set[str]:
    """The characters that none of the fonts has."""
    wide = frozenset(each for each in text if not _has(_latin(False, False), each))
    return {each for each in wide if not _has(_font(cjk_subset(wide, FORMS[0])), each)}


@contextmanager
def _binary_streams() -> Iterator[None]:
    """By default ReportLab spells compressed data out in ASCII, which is slow and a quarter larger."""
    before, rl_config.useA85 = rl_config.useA85, 0
    try:
        yield
    finally:
        rl_config.useA85 = before


class Printer:
    """Makes PDFs of any of these pages. Each holds only its own letters, and no date, so its bytes repeat."""

    def __init__(self, pages: Iterable[Canvas], scale: float) -> None:
        self._scale = scale
        self._marks = {page: flattened(page.marks) for page in pages}
        self._outlines: dict[int, str] = {}
        self._runs = cache(self._laid_out)
        letters: dict[str, set[str]] = defaultdict(set)
        for mark in (mark for marks in self._marks.values() for mark in marks if isinstance(mark, Text)):
            letters[mark.language].update(mark.text)
        self._others: dict[str, list[TTFont]] = {}  # by the language of the letterforms
        for language, used in letters.items():
            wide = frozenset(each for each in used if not _has(_latin(False, False), each))
            cjk = [_font(cjk_subset(wide, language))] if wide else []
            self._others[language] = [_latin(False, False), *cjk]

    @_binary_streams()
    def pdf(self, title: str, pages: Iterable[Canvas]) -> bytes:
        """One file of pages, at the printer's scale in points to the pixel."""
        buffer, scale = io.BytesIO(), self._scale
        pen = reportlab.Canvas(buffer, invariant=True, initialFontName=_latin(False, False).fontName)
        pen.setTitle(title)
        pen.setAuthor("")
        pen.setSubject("")
        pen.setCreator("hmmviz")
        for page in pages:
            pen.setPageSize((page.width * scale, page.height * scale))
            pen.transform(scale, 0, 0, -scale, 0, page.height * scale)
            pen.setLineJoin(1)
            pen.addLiteral(f"{_colour('paper')} rg 0 0 {page.width:.2f} {page.height:.2f} re f")
            for mark in self._marks[page]:
                if isinstance(mark, Shape):
                    self._shape(pen, mark)
                elif isinstance(mark, Text):
                    self._text(pen, mark)
                else:
                    _image(pen, mark)
            pen.showPage()
        pen.save()
        return buffer.getvalue()

    def _shape(self, pen: reportlab.Canvas, mark: Shape) -> None:
        if id(mark) not in self._outlines:
            self._outlines[id(mark)] = _outline(mark)
        pen.saveState()
        if mark.clip is not None:
            pen.addLiteral("{:.2f} {:.2f} {:.2f} {:.2f} re W n".format(*mark.clip))
        pen.setFillAlpha(float(mark.style.opacity))
        pen.setStrokeAlpha(float(mark.style.opacity))
        pen.addLiteral(self._outlines[id(mark)])
        pen.restoreState()

    def _laid_out(self, text: str, bold: bool, italic: bool, language: str) -> tuple[list[_Run], float]:
        """A text in runs, which end where the font changes or two letters are kerned, and its ems."""
        own, runs, ems = _latin(bold, italic), list[_Run](), 0.0
        for character in text:
            font = next((font for font in (own, *self._others[language]) if _has(font, character)), own)
            same = bool(runs) and runs[-1].font is font
            kerning = _kerning(font, runs[-1].text[-1], character) if same else 0
            if same and not kerning:
                runs[-1] = runs[-1]._replace(text=runs[-1].text + character)
            else:
                runs.append(_Run(font, ems + kerning, character))
            ems += kerning + font.stringWidth(character, 1)
        return runs, ems

    def _text(self, pen: reportlab.Canvas, mark: Text) -> None:
        runs, ems = self._runs(mark.text, mark.bold, mark.italic, mark.language)
        along, shaped = -1j if mark.upright else 1 + 0j, any(map(_needs_shaping, mark.text))
        text, font = pen.beginText(), None
        if shaped:  # Its outlines are drawn, over unseen text that can be searched and copied.
            pen.addLiteral(f"q {_outline(_as_shape(mark, along))} 3 Tr")
        for run in runs:
            start = complex(mark.x, mark.y) + along * mark.size * (run.start - ems * SHIFTS[mark.align])
            text.setTextTransform(along.real, along.imag, along.imag, -along.real, start.real, start.imag)
            if font is not (font := run.font):
                text.setFont(font.fontName, mark.size)
            text.textOut(run.text)
        pen.addLiteral(f"{_colour(mark.colour)} rg {text.getCode()}" + " Q" * shaped)


def _as_shape(mark: Text, along: complex) -> Shape:
    """The outlines of a text as matplotlib shapes it, running in the direction `along`."""
    path = TextPath((0, 0), mark.text.replace("$", r"\$"), prop=lettering(mark, 1)["fontproperties"])
    points = np.asarray(path.vertices) @ (1, -1j)
    points = complex(mark.x, mark.y) + along * (points - points.real.max(initial=0) * SHIFTS[mark.align])
    outline = shapes.Path(np.column_stack([points.real, points.imag]), np.asarray(path.codes))
    return Shape(outline, Style(mark.colour), None)


def _image(pen: reportlab.Canvas, mark: Image) -> None:
    """Some viewers blur an image as they enlarge it, so its pixels are repeated up to the size of its box."""
    (x, y, width, height), pixels = mark.box, mark.thinned
    for axis, room in enumerate((height, width)):
        pixels = pixels.repeat(int(room // pixels.shape[axis]) + 1, axis)
    pen.drawImage(ImageReader(PIL.Image.fromarray(pixels[::-1])), x, y, width, height, mask="auto")


@cache
def _colour(name: str | None) -> str:
    return "{:.3f} {:.3f} {:.3f}".format(*HexColor(paint(name or "paper")).rgb())


def _outline(shape: Shape) -> str:
    """A shape in PDF's own operators. PDF has no quadratic curves, so those are written as cubic ones."""
    (vertices, codes), (fill, edge, weight, dash, _), _ = shape
    dashes = " ".join(f"{length * weight:.2f}" for length in DASHES.get(dash, ()))
    words = [f"{_colour(fill)} rg {_colour(edge)} RG {weight:.2f} w [{dashes}] 0 d"]
    kinds, ending = codes.tolist(), "B" if fill and edge else "f" if fill else "S" if edge else "n"
    if _STRAIGHT.keys() >= set(kinds):  # A chart's line can be long, so it is formatted all at once.
        numbers = tuple(vertices[codes != shapes.CLOSE].ravel().tolist())
        return " ".join([*words, *map(_STRAIGHT.__getitem__, kinds), ending]) % numbers
    points, last = zip(kinds, (vertices @ (1, 1j)).tolist(), strict=True), 0j
    for code, point in points:
        if code == shapes.QUADRATIC:
            end = next(points)[1]
            through, operator = [(last + 2 * point) / 3, (end + 2 * point) / 3, end], "c"
        elif code == shapes.CUBIC:
            through, operator = [point, next(points)[1], next(points)[1]], "c"
        elif code == shapes.CLOSE:
            through, operator = [], "h"
        else:
            through, operator = [point], "m" if code == shapes.MOVE else "l"
        words += [*(f"{each.real:.2f} {each.imag:.2f}" for each in through), operator]
        last = through[-1] if through else last
    return " ".join([*words, ending])
