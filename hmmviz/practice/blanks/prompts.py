"""The question and the hint for a blank, cut from its worked step so that neither holds the answer."""

from collections.abc import Iterator
from itertools import takewhile

from hmmviz.explain.formula import Formula, Row, Term, joined, label, row
from hmmviz.explain.step import Step
from hmmviz.explain.wording import Wording
from hmmviz.practice.blanks.base import Exercise, Spot

_EQUALS = Term("=", "operator"), Term("←", "operator")


def _in_symbols(formula: Formula | None) -> bool:
    """Whether a formula holds no number and no result."""
    match formula:
        case Term(_, kind):
            return kind != "number"
        case Row(parts, role):
            return role != "result" and all(map(_in_symbols, parts))
    return formula is None or all(map(_in_symbols, vars(formula).values()))


def _parts(worked: Step) -> Iterator[Formula]:
    line = worked.formulas[0]
    return iter(line.parts if isinstance(line, Row) else [line])


def symbol(exercise: Exercise, spot: Spot, say: Wording) -> Row:
    """What an entry is called: the left side of its formula."""
    return row(*takewhile(lambda part: part not in _EQUALS, _parts(exercise.worked(spot, say))))


def _rule(worked: Step) -> Row:
    """A formula up to where its numbers begin."""
    parts = list(takewhile(_in_symbols, _parts(worked)))
    return row(*parts, *["="] * (parts[-1] not in _EQUALS))


def question(exercise: Exercise, spot: Spot, say: Wording, hint: bool = False) -> Step:
    """Ask for an entry. The hint says how in words and in symbols, and lights the parameters to use."""
    worked, states = exercise.worked(spot, say), exercise.model.states
    left = _rule(worked) if hint else row(symbol(exercise, spot, say), "=")
    given = exercise.given(spot, say)
    asked = row(left, row(label("?"), role="result"))
    lines = (asked, joined(",   ", given)) if len(given) > 1 else (joined(",     ", [asked, *given]),)
    if not hint:
        names = {"state": states[spot.i], "target": states[spot.j]} if spot.kind != "emission" else {}
        return Step(say(f"practice.ask.{spot.kind}", t=spot.t + 1, **names), lines)
    sentence = say(f"practice.hint.{spot.kind}{'_first' * exercise.is_initial(spot)}")
    return Step(sentence, lines, frozenset() if spot.kind == "path" else worked.lit)
