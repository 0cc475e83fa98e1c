"""Formulas as text on a canvas, for outputs that have no MathML."""

from dataclasses import dataclass, field, replace

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.explain.formula import SPACED, Formula, Fraction, Row, Script, Term

_HINTING = 1.03  # how much wider text can come out when its letters are fitted to pixels


@dataclass(frozen=True)
class _Mark:
    """A piece of text, or a fraction's bar where it has none, placed from its block's origin."""

    x: float
    y: float
    width: float
    term: Term | None
    size: float
    role: str


@dataclass
class Block:
    """A formula laid out at size 1. `above` and `below` are measured from the middle of its line."""

    width: float = 0
    above: float = 0
    below: float = 0
    marks: list[_Mark] = field(default_factory=list)

    def add(self, other: "Block", x: float, y: float = 0) -> "Block":
        """Place another block inside this one."""
        self.marks += [replace(mark, x=mark.x + x, y=mark.y + y) for mark in other.marks]
        self.width = max(self.width, x + other.width)
        self.above, self.below = max(self.above, other.above - y), max(self.below, other.below + y)
        return self

    def draw(self, canvas: Canvas, x: float, y: float, size: float) -> None:
        """Draw with the line's left end at (x, y)."""
        for mark in self.marks:
            left, level = x + mark.x * size, y + mark.y * size
            if mark.term is None:
                canvas.line([left, left + mark.width * size], [level, level], mark.role, 1.2)
            else:
                slanted, bold = mark.term.kind == "variable", mark.role == "result"
                text = mark.term.text
                canvas.text(
                    left, level, text, mark.size * size, mark.role, align="left", italic=slanted, bold=bold
                )


def lay_out(formula: Formula, size: float = 1, role: str = "ink") -> Block:
    """Measure a formula and place its terms."""
    block = Block()
    match formula:
        case Term(text, kind):
            space = 0.25 * size if kind == "operator" and text in SPACED and size > 0.8 else 0.02 * size
            width = fonts.measure(text, size, bold=role == "result") * _HINTING
            return Block(
                width + 2 * space, 0.6 * size, 0.6 * size, [_Mark(space, 0, width, formula, size, role)]
            )
        case Row(parts, own, hidden):
            for part in parts:
                block.add(lay_out(part, size, own or role), block.width)
            return Block(block.width) if hidden else block
        case Script(base, below, above):
            x = block.add(lay_out(base, size, role), 0).width
            for script, drop in ((below, 0.36), (above, -0.46)):
                if script:
                    block.add(lay_out(script, 0.7 * size, role), x, drop * size)
            block.width += 0.06 * size
        case Fraction(top, bottom):
            upper, lower = lay_out(top, size, role), lay_out(bottom, size, role)
            width = max(upper.width, lower.width) + 0.3 * size
            block.add(upper, (width - upper.width) / 2, -upper.below - 0.1 * size)
            block.add(lower, (width - lower.width) / 2, lower.above + 0.1 * size)
            block.add(Block(width, marks=[_Mark(0, 0, width, None, size, role)]), 0)
    return block
