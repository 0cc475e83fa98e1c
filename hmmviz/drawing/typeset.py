"""Formulas as text on a canvas, for outputs that have no MathML."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.marks import Maths
from hmmviz.drawing.theme import BOXED, UNDERLINES
from hmmviz.explain.formula import SPACED, Formula, Fraction, Row, Script, Term

_HINTING = 1.04  # how much wider text can come out when its letters are fitted to pixels


class _Mark(NamedTuple):
    """A piece of text, placed from its block's origin. With no term it is a fraction's bar.

    With a `height` it is the second cue of a role, about the terms that have that role.
    """

    x: float
    y: float
    width: float
    term: Term | None
    size: float
    role: str
    height: float = 0

    def draw(self, canvas: Canvas, x: float, y: float, size: float) -> None:
        width, height, role = self.width * size, self.height * size, self.role
        if self.term:
            slanted, bold = self.term.kind == "variable", role == "result"
            canvas.text(x, y, self.term.text, self.size * size, role, align="left", italic=slanted, bold=bold)
        elif role in BOXED and height:
            canvas.box(x, y, width, height, 4, edge=role)
        elif height:
            canvas.underline(x + 1, y + height - 1, width - 2, role)
        else:
            canvas.line([x, x + width], [y, y], role, 1.2)


@dataclass
class Block:
    """A formula laid out at size 1. `above` and `below` are measured from the middle of its line."""

    width: float = 0
    above: float = 0
    below: float = 0
    marks: list[_Mark] = field(default_factory=list)
    inner: list[tuple["Block", float, float]] = field(default_factory=list)
    formula: Formula | None = None

    def add(self, other: "Block", x: float, y: float = 0) -> "Block":
        """Place another block inside this one."""
        self.inner.append((other, x, y))
        self.width = max(self.width, x + other.width)
        self.above, self.below = max(self.above, other.above - y), max(self.below, other.below + y)
        return self

    def draw(self, canvas: Canvas, x: float, y: float, size: float) -> None:
        """Draw with the line's left end at (x, y)."""
        assert self.formula is not None
        start, baseline, _, _ = canvas.on_page(x, y + 0.36 * size)
        with canvas.part(Maths(start, baseline, self.formula, size, self.width * size, [])):
            self._draw(canvas, x, y, size)

    def _draw(self, canvas: Canvas, x: float, y: float, size: float) -> None:
        for block, across, down in self.inner:
            block._draw(canvas, x + across * size, y + down * size, size)
        for mark in self.marks:
            mark.draw(canvas, x + mark.x * size, y + mark.y * size, size)


def lay_out(formula: Formula, script: float = 0.7) -> Block:
    """Measure a formula and place its terms. A script is `script` times the size of its base."""
    block = Block().add(_placed(formula, 1, "ink", script), 0)
    block.formula = formula
    return block


def _term(term: Term, size: float, role: str) -> Block:
    space = 0.25 if term.kind == "operator" and term.text in SPACED and size == 1 else 0.02 * size
    width = fonts.measure(term.text, size, bold=role == "result") * _HINTING
    return Block(width + 2 * space, 0.6 * size, 0.6 * size, [_Mark(space, 0, width, term, size, role)])


@lru_cache(4096)  # Steps and edits share most of their terms.
def _placed(formula: Formula, size: float, role: str, script: float) -> Block:
    if isinstance(formula, Term):
        return _term(formula, size, role)
    block = Block()
    match formula:
        case Row(parts, own, hidden):
            cued = own != role and (own in BOXED or own in UNDERLINES)
            block.width = padding = 0.22 * size * (cued and own in BOXED)
            for part in parts:
                block.add(_placed(part, size, own or role, script), block.width)
            if cued and own:
                block.width += padding
                block.marks.append(
                    _Mark(0, -block.above, block.width, None, size, own, block.above + block.below)
                )
                block.below += 0.1 * size
            return Block(block.width) if hidden else block
        case Script(base, below, above):
            x = block.add(_placed(base, size, role, script), 0).width
            for index, drop in ((below, 0.36), (above, -0.46)):
                if index:
                    block.add(_placed(index, script, role, script), x, drop * size)
            block.width += 0.06 * size
        case Fraction(top, bottom):
            upper, lower = _placed(top, size, role, script), _placed(bottom, size, role, script)
            width = max(upper.width, lower.width) + 0.3 * size
            block.add(upper, (width - upper.width) / 2, -upper.below - 0.1 * size)
            block.add(lower, (width - lower.width) / 2, lower.above + 0.1 * size)
            block.add(Block(width, marks=[_Mark(0, 0, width, None, size, role)]), 0)
    return block
