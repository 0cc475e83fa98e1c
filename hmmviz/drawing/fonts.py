"""The fonts of every drawing: their widths, for fitting text, and their subsets, for browsers."""

import base64
import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import repeat
from pathlib import Path

import uharfbuzz

from hmmviz.drawing.letterforms import only_in
from hmmviz.drawing.remapping import remapped

CJK = "hmmviz CJK"
# Verdana is as wide as DejaVu Sans, and is found where that is not.
CSS_FAMILIES = f"'DejaVu Sans',Verdana,'{CJK}',sans-serif"

_WIDE = "\u2e80-\ud7ff\uf900-\uffef\U00020000-\U0003ffff"
_HALF_WIDTH = re.compile("[\uff61-\uffdc]")
# A line may break after a space or a wide character, but not before closing punctuation.
_WORD = re.compile(rf"(?:[{_WIDE}]|[^\s{_WIDE}]+)[、。，：；！？）」]*\s*|\s+")

_LONGEST_WORD = 16  # longer ones may be broken
_LONGEST_COMPOUND = 5  # Chinese and Japanese may break anywhere, but a short name is better shrunk.


def _shipped(name: str) -> bytes:
    """A font of the package. The README beside them says what each is."""
    return (files(__package__) / "typefaces" / f"{name}.ttf").read_bytes()


@cache
def _latin(bold: bool) -> uharfbuzz.Font:
    return uharfbuzz.Font(uharfbuzz.Face(_shipped("widths-bold" if bold else "widths")))


def _installed_cjk(_characters: set[int]) -> uharfbuzz.Face:
    from noto_cjk_sans_jp_regular import FONT_PATH  # It is large, and most texts do without it.

    return face_in(FONT_PATH)


# Gives the font to take some code points from. A browser's Python, where none is installed, sets its own.
cjk_for: Callable[[set[int]], uharfbuzz.Face] = _installed_cjk


@cache
def face_in(path: Path) -> uharfbuzz.Face:
    return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path)))


@cache
def _advance(character: str, bold: bool) -> float:
    """What DejaVu Sans lacks is taken to be square, as kana and kanji are. The large CJK font stays shut."""
    font = _latin(bold)
    if glyph := font.get_nominal_glyph(ord(character)):
        return font.get_glyph_h_advance(glyph) / font.face.upem
    return 0.5 if _HALF_WIDTH.match(character) else 1.0


@lru_cache(maxsize=8192)
def _ems(text: str, bold: bool) -> float:
    return sum(map(_advance, text, repeat(bold)))


def measure(text: str, size: float, bold: bool = False) -> float:
    """The width of one line of text."""
    return size * _ems(text, bold)


def widest(texts: Iterable[object], size: float, bold: bool = False) -> float:
    """The width of the longest of several labels."""
    return size * max([_ems(str(text), bold) for text in texts], default=0.0)


def wrap(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """Break text into lines of at most `width`, inside a word only where the word is longer than that."""
    lines = [""]
    for word in _WORD.findall(text):
        for piece in [word] if measure(word.rstrip(), size, bold) <= width else word:
            if lines[-1] and measure((lines[-1] + piece).rstrip(), size, bold) > width:
                lines.append("")
            lines[-1] += piece
    return [line.rstrip() for line in lines]


def fit(
    text: str, width: float, height: float, size: float, bold: bool = False, least: float = 0
) -> tuple[list[str], float]:
    """The lines and the size at which all of `text` fits a box: shrunk a little, or else wrapped.

    It is wrapped sooner than shrunk below `least`.
    """
    natural = measure(text, size, bold)
    if natural <= width:
        return [text], size
    single = size * width / natural
    whole_word = len(text) <= _LONGEST_WORD and len(_WORD.findall(text)) == 1
    whole_word |= len(text) <= _LONGEST_COMPOUND and " " not in text and single >= max(least, 12)
    while size > single and single < max(0.85 * size, least) and not whole_word:
        lines = wrap(text, width, size, bold)
        if len(lines) * size * 1.2 <= height:
            return lines, size
        size = max(size * 0.93, least if size > least else 0)
    return [text], single


def scarce(text: str) -> set[str]:
    """The characters of `text` that a viewer's machine may have no font for."""
    # A frame is long and nearly all ASCII, which is dropped much more quickly than it is searched.
    rest = text.encode(errors="ignore").translate(None, bytes(range(128))).decode()
    return set(re.findall(f"[{_WIDE}]", rest))


def glyph(font: uharfbuzz.Font, point: int, language: str) -> int:
    """The number of a character's glyph in a language's own form, or 0 if the font has none."""
    if not font.get_nominal_glyph(point):
        return 0
    buffer = uharfbuzz.Buffer()
    buffer.add_codepoints([point])
    buffer.direction, buffer.script, buffer.language = "ltr", "Hani", language
    uharfbuzz.shape(font, buffer)
    return buffer.glyph_infos[0].codepoint


def subset(characters: Iterable[str]) -> str:
    """A font of just these CJK characters, in base64, or nothing where there are none.

    It has their Chinese and their Japanese forms, and a browser picks between them by an element's `lang`.
    """
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(points := set(map(ord, characters)))
    if not wanted.unicode_set:
        return ""
    font = uharfbuzz.Font(face := cjk_for(points))
    # The font's own forms are the Japanese ones. What only Japanese writes needs no other.
    wanted.glyph_set.update({glyph(font, point, "zh") for point in points if only_in(chr(point)) != "ja"})
    wanted.flags = uharfbuzz.SubsetFlags.NO_HINTING | uharfbuzz.SubsetFlags.NO_LAYOUT_CLOSURE
    return base64.b64encode(_for_browsers(uharfbuzz.subset(face, wanted))).decode()


def whole() -> bytes:
    """The whole CJK font, for a browser."""
    return _for_browsers(_installed_cjk(set()))


def _for_browsers(face: uharfbuzz.Face) -> bytes:
    """What only Chinese writes, such as 关 and 复, takes its Chinese form whatever the language around it."""
    font, points = uharfbuzz.Font(face), set(face.unicodes)
    chinese = {point: glyph(font, point, "zh") for point in points if only_in(chr(point)) == "zh"}
    if not chinese:
        return face.blob.data
    return remapped(face.blob.data, {point: font.get_nominal_glyph(point) for point in points} | chinese)


def font_face(text: str) -> str:
    """A CSS rule that embeds the scarce characters of `text`."""
    data = subset(scarce(text))
    return data and f"@font-face{{font-family:'{CJK}';src:url(data:font/otf;base64,{data})}}"


def math_face() -> str:
    """A CSS rule that embeds the font which tells a browser where the scripts and bars of MathML go."""
    data = base64.b64encode(_shipped("math")).decode()
    return f"@font-face{{font-family:'hmmviz math';src:url(data:font/ttf;base64,{data})}}"
