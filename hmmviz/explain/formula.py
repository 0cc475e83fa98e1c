"""A formula as data: a small tree of terms with roles, written out as MathML or plain text.

A role names where a term comes from. It has one colour in the formula, the picture and the tables.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from itertools import accumulate
from typing import Literal, NamedTuple

Role = Literal["earlier", "later", "transition", "emission", "result", "muted"]


class Term(NamedTuple):
    """One piece of text. Whatever it holds stays text in every output."""

    text: str
    kind: Literal["variable", "number", "operator", "text"] = "text"


class Row(NamedTuple):
    """Parts side by side. A hidden row takes its space unseen, to line up the next `=`."""

    parts: tuple[Formula, ...]
    role: Role | None = None
    hidden: bool = False


class Script(NamedTuple):
    """A base with a subscript, a superscript or both."""

    base: Formula
    below: Formula | None = None
    above: Formula | None = None


class Fraction(NamedTuple):
    """A numerator over a denominator."""

    top: Formula
    bottom: Formula


Formula = Term | Row | Script | Fraction
Part = Formula | str

_LONGEST_LINE = 88
# A number with too many nines to count is written as 1 minus the gap.
NEARLY_ONE = "1−"
# Operators that get a space on each side.
SPACED = frozenset("=+−×·/←→≈∝≤≥<>|÷")


def _formula(part: Part) -> Formula:
    return Term(part, "operator") if isinstance(part, str) else part


def row(*parts: Part, role: Role | None = None) -> Row:
    """Join parts. A bare string is an operator, a bracket or a function's name, never a user's label."""
    return Row(tuple(map(_formula, parts)), role)


def joined(operator: str, parts: Iterable[Part]) -> Row:
    """Put an operator between each two parts."""
    return row(*[piece for part in parts for piece in (operator, part)][1:])


def under(left: Formula, *parts: Part) -> Row:
    """Start a line that continues the equation above it, whose left side is `left`."""
    return row(Row((left,), hidden=True), *parts)


def wrapped(line: Row) -> tuple[Formula, ...]:
    """Break a long sum or list in two, near its middle and as far outside brackets as can be."""
    parts = list(_flat(line))
    ends = list(accumulate(len(plain(part)) for part in parts))
    if ends[-1] <= _LONGEST_LINE:
        return (line,)
    depths = accumulate((part == _formula("(")) - (part == _formula(")")) for part in parts)
    breaks = [
        (abs(end - ends[-1] / 2) + 20 * depth, place + 1)
        for place, (part, end, depth) in enumerate(zip(parts, ends, depths, strict=True))
        if part in (_formula("+"), _formula(", "))
    ]
    if not breaks:
        return (line,)
    place = min(breaks)[1]
    head = parts[: parts.index(_formula("=")) + 1]
    return row(*parts[:place]), under(row(*head), *parts[place:])


def _flat(formula: Formula) -> Iterator[Formula]:
    if isinstance(formula, Row) and formula.role is None and not formula.hidden:
        for part in formula.parts:
            yield from _flat(part)
    else:
        yield formula


def var(name: str) -> Term:
    """A variable, set in italics."""
    return Term(name, "variable")


def label(value: object) -> Term:
    """A state, a symbol or any words, as typed."""
    return Term(str(value))


def num(text: str, role: Role | None = None) -> Row:
    """A number that `hmmviz.explain.numbers` has written, in brackets if it is a difference."""
    term = Term(text, "number")
    return row("(", term, ")", role=role) if text.startswith(NEARLY_ONE) else row(term, role=role)


def bracketed(text: str) -> str:
    """A written number as a factor in plain text."""
    return plain(num(text))


def sub(base: Part, *below: Part) -> Script:
    """Give `base` a subscript."""
    return Script(_formula(base), row(*below))


def starred(base: Formula) -> Script:
    """Mark a path or a state as the best one."""
    return Script(base, above=label("*"))


def mathml(formula: Formula) -> str:
    """Write a formula as MathML that needs no maths font."""
    return f'<math displaystyle="true">{_markup(formula)}</math>'


@lru_cache(4096)  # Steps and edits share most of their terms.
def _markup(formula: Formula) -> str:
    match formula:
        case Term(text, "variable"):
            return f'<mi mathvariant="normal">{escape(text)}</mi>'
        case Term(text, "number"):
            return f"<mn>{escape(text)}</mn>"
        case Term(text, "operator") if len(text) == 1 and text != " ":
            space = "0.25em" if text in SPACED else "0"
            return f'<mo stretchy="false" lspace="{space}" rspace="{space}">{escape(text)}</mo>'
        case Term(text):  # not <mtext>, beside which an operator loses its spacing
            return f'<mi mathvariant="normal" class="hv-word">{escape(text).replace(" ", "&#160;")}</mi>'
        case Row(parts, role, hidden):
            tag = "mphantom" if hidden else "mrow"
            colour = f' class="hv-{role}"' if role else ""
            return f"<{tag}{colour}>{''.join(map(_markup, parts))}</{tag}>"
        case Script(base, below, above):
            tag = "msubsup" if below and above else "msub" if below else "msup"
            return f"<{tag}>{''.join(_markup(part) for part in (base, below, above) if part)}</{tag}>"
        case Fraction(top, bottom):
            return f"<mfrac>{_markup(top)}{_markup(bottom)}</mfrac>"


def plain(formula: Formula) -> str:
    """Write a formula on one line, for text outputs and screen readers."""
    match formula:
        case Term(text, kind):
            return f" {text} " if kind == "operator" and text in SPACED else text
        case Row(parts, _, hidden):
            return "" if hidden else "".join(map(plain, parts))
        case Script(base, below, above):
            scripts = [
                mark + plain(part).replace(" − ", "−") for mark, part in (("_", below), ("^", above)) if part
            ]
            return plain(base) + "".join(scripts)
        case Fraction(top, bottom):
            sides = [plain(top), plain(bottom)]
            return " / ".join(f"({side})" if " " in side else side for side in sides)
