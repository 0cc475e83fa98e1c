"""Breaking formulas into lines that fit their room."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby

from hmmviz.drawing.typeset import lay_out
from hmmviz.explain.formula import Formula, Fraction, Role, Row, Script, Term, label, plain, row

Piece = tuple[Formula, Role | None]

_INDENT = Row((label("   "),), hidden=True)
# What it costs to break before an operator. A line costs 10, and each open bracket 3.
_BEFORE = dict.fromkeys("=≈∝≤≥<>←→", 0) | dict.fromkeys("+−/÷", 2) | dict.fromkeys("×·", 8)
# What it costs to break after these endings: a gap between equations, an item of a list, and a word.
_AFTER = {"  ": -6, ", ": 1, " ": 12, "": 25}
_WORDS = re.compile(r"\S{1,12}\s*|\s+")


def _width(formula: Formula, script: float) -> float:
    return lay_out(formula, script=script).width


def broken(formulas: Sequence[Formula], ems: float, script: float = 0.7) -> list[Formula]:
    """The same formulas in lines of at most `ems`, if scripts are `script` times the size of their base."""

    width = partial(_width, script=script)

    def pieces(formula: Formula, role: Role | None) -> Iterator[Piece]:
        """The parts between which a line may end. A factor or a fraction is split only if it is too wide."""
        fits = width(row(formula, role=role)) <= ems - indent
        match formula:
            case Row(hidden=True):
                return
            case Row(parts, own) if not (own and fits):
                for part in parts:
                    yield from pieces(part, own or role)
            case Fraction(top, bottom) if not fits:
                yield from pieces(row(_enclosed(top), "/", _enclosed(bottom)), role)
            case Term(text, kind) if not fits:
                yield from ((Term(word, kind), role) for word in _WORDS.findall(text))
            case Script(base, below, above) if not fits:
                scripts = [row(mark, "[", part, "]") for mark, part in (("_", below), ("^", above)) if part]
                yield from pieces(row(base, *scripts), role)
            case _:
                yield formula, role

    if all(width(formula) <= ems for formula in formulas):
        return list(formulas)
    lines: list[Formula] = []
    indent = width(_INDENT)
    for formula in formulas:
        parts = list(pieces(formula, None))
        widths = [width(row(part, role=role)) for part, role in parts]
        continues = _continues(formula)
        for start, end in _lines(widths, _costs(parts), ems - indent * continues, ems - indent):
            runs = groupby(parts[start:end], lambda piece: piece[1])
            joined = [row(*(part for part, _ in run), role=role) for role, run in runs]
            lines.append(row(*[_INDENT] * (continues or start > 0), *joined))
    return lines


def _enclosed(formula: Formula) -> Formula:
    return row("(", formula, ")") if " " in plain(formula).strip() else formula


def _continues(formula: Formula) -> bool:
    """Whether a line starts with the unseen left side of the one above."""
    return isinstance(formula, Row) and (formula.hidden or any(map(_continues, formula.parts[:1])))


def _costs(parts: Sequence[Piece]) -> list[int]:
    """The cost of starting a line at each part."""
    texts = [part.text if isinstance(part, Term) else "" for part, _ in parts]
    depths = accumulate(
        (sum(map(text.count, "([{")) - sum(map(text.count, ")]}")) for text in texts), initial=0
    )
    return [
        3 * depth + _BEFORE.get(text, next(cost for end, cost in _AFTER.items() if last.endswith(end)))
        for last, text, depth in zip(["", *texts], texts, depths, strict=False)
    ]


def _lines(widths: list[float], costs: list[int], first: float, later: float) -> list[tuple[int, int]]:
    """The cheapest division into lines, by dynamic programming. The first line has its own room."""
    ends = list(accumulate(widths, initial=0.0))
    best: list[tuple[float, list[tuple[int, int]]]] = [(0, [])]
    for end in range(1, len(ends)):
        options: list[tuple[float, list[tuple[int, int]]]] = []
        for start in reversed(range(end)):
            length = ends[end] - ends[start]
            if length > first and options:
                break
            if length <= (later if start else first) or not options:
                cost = best[start][0] + 10 + costs[start] * (start > 0) + (length / first) ** 2
                options.append((cost, [*best[start][1], (start, end)]))
        best.append(min(options))
    return best[-1][1]
