"""Checking a worked answer: a number, a word, a path, a table or a model."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from hmmviz.explain.wording import InputError, Wording
from hmmviz.input_methods import half_width
from hmmviz.model import HMM
from hmmviz.practice.expressions import read_working
from hmmviz.practice.rounding import Judgement, Outcome, agrees, distinct, giving, is_rounded, same, weigh
from hmmviz.practice.running import attempt
from hmmviz.practice.verdict import Verdict

SECONDS = 60
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_THOUSANDS = re.compile(r"\s*[-−]?[1-9]\d{0,2}([,\s]\d{3})+(\.\d+)?\s*")
# Compares a number, or its text, with the right float.
Rule = Callable[[object, float], Outcome]


class Difference(NamedTuple):
    """Where an answer first departs, as Python would index it, and the key of the message that says how."""

    place: str
    key: str = "answer.differs"
    values: Mapping[str, object] = {}


def check_answer(
    given: object, expected: object, mistakes: Iterable[tuple[object, str]] | None, say: Wording
) -> Verdict:
    """Judge an answer. No message holds the expected value."""
    if callable(given) and not callable(expected):
        run = attempt(given, SECONDS)
        if run.error is not None or (run.value is None and expected is not None):
            verdict = run.failure(say)
        else:
            verdict = _judge(run.value, expected, list(mistakes or ()), say, computed=True)
        unfinished = None if verdict else run.unfinished(say)
        return verdict if unfinished is None else unfinished
    if _is_blank(_plain(given), _plain(expected)):
        return Verdict("not attempted", say("verdict.blanks"), say.language)
    return _judge(given, expected, list(mistakes or ()), say)


def computed_alike(given: object, expected: object) -> bool:
    """Whether two results of functions agree to five digits."""
    return _compare(given, expected, _to_five_digits) is None


def _judge(
    given: Any, expected: Any, mistakes: list[tuple[Any, str]], say: Wording, computed: bool = False
) -> Verdict:
    """A value that a function has `computed` must be right in all its digits, since it was not rounded."""
    single = isinstance(_plain(expected), float) and not computed
    rivals = {k: float(wrong) for k, (wrong, _) in enumerate(mistakes) if single and isinstance(wrong, Real)}
    rule = _to_its_digits if computed else lambda mine, right: _weigh(mine, right, rivals).outcome
    difference = _compare(given, expected, rule)
    rounded = _compare(given, expected, _to_any_digits) is None
    blamed = [
        k
        for k, (wrong, _) in enumerate(mistakes)
        if k not in rivals and not rounded and _compare(given, wrong, _to_its_digits) is None
    ]
    if difference is None and not blamed:
        return Verdict("right", "", say.language)
    if rivals and difference and difference.key in ("answer.differs", "answer.rough"):
        blamed += _weigh(_ungrouped(_plain(given), expected), _plain(expected), rivals).causes
    fitting = list(dict.fromkeys(mistakes[k][1] for k in sorted(blamed)))
    if fitting:
        several = say("answer.several", n=len(fitting)) * (len(fitting) > 1)
        return Verdict("mistake", say.join(several, *fitting), say.language)
    assert difference is not None
    where = say("answer.place", place=difference.place) * bool(difference.place)
    how = say("answer.coarse" if rounded else difference.key, **difference.values)
    return Verdict("wrong", say.join(how, where), say.language)


def _weigh(given: object, right: float, wrong: Mapping[int, float]) -> Judgement:
    """Judge a number or a working. In a working, a number of a single digit counts as exact."""
    value = _number(given)
    bare, wrong = weigh(value, right, wrong), distinct(wrong, right)
    working = read_working(given) if isinstance(given, str) and np.isfinite(value) else None
    if working is None or working.is_bare or same(value, right):
        return bare
    if causes := giving(value, wrong):
        return Judgement("wrong", causes)
    allowed = working.slack([number for number in working.numbers if len(number.as_tuple().digits) == 1])

    def explains(target: float) -> bool:
        return abs(value - target) <= allowed or agrees(value, target)

    causes = [cause for cause in wrong if explains(wrong[cause])]
    if explains(right):
        return Judgement("rough" if causes else "right")
    return Judgement("wrong" if causes or bare.outcome == "wrong" else "rough", causes)


def _to_its_digits(given: object, right: float) -> Outcome:
    return "right" if agrees(_number(given), right) else "wrong"


def _to_five_digits(given: object, right: float) -> Outcome:
    value = _number(given)
    both_nan = math.isnan(value) and math.isnan(right)
    # A probability can be tiny, so only an exact 0 has a margin that is not in proportion.
    near = math.isclose(value, right, rel_tol=1e-5, abs_tol=0 if right else 1e-10)
    return "right" if near or both_nan else "wrong"


def _to_any_digits(given: object, right: float) -> Outcome:
    return "right" if is_rounded(_number(given), right) else "wrong"


def _plain(value: Any) -> Any:
    """Arrays and tuples as lists, a path as its names, and a model as its tables."""
    if isinstance(value, HMM):
        emission = value.emission.as_table() if value.emission.is_table else value.emission.parameters
        tables = {"start": value.start, "transition": value.transition, "emission": emission}
        return _plain(tables | ({} if value.stop is None else {"stop": value.stop}))
    if hasattr(value, "indices") and hasattr(value, "path"):
        return list(value.path)
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return np.asarray(value).tolist()  # It holds only numbers, so its entries need no visit.
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    return [_plain(each) for each in value] if isinstance(value, list | tuple | range) else value


def _is_blank(given: object, expected: object) -> bool:
    """None is an answer only where None is expected, as at a gap in a sequence."""
    if isinstance(given, dict):
        others = expected if isinstance(expected, dict) else {}
        return any(_is_blank(each, others.get(key, ...)) for key, each in given.items())
    if isinstance(given, list | set):
        items = expected if isinstance(expected, list) else []
        return any(_is_blank(each, items[k] if k < len(items) else ...) for k, each in enumerate(given))
    if isinstance(given, str):
        return given.strip() in ("", "...", "…") and given != expected
    return given is ... or (given is None and expected is not None)


def _compare(given: Any, expected: Any, rule: Rule, place: str = "") -> Difference | None:
    if hasattr(expected, "indices") and hasattr(expected, "path"):
        names = expected.model.states
        numbered = not any(isinstance(name, Integral) for name in names)
        if numbered and _compare(given, expected.indices, rule) is None:
            return None
    given, expected = _plain(given), _plain(expected)
    if isinstance(expected, dict):
        if isinstance(given, list) and len(given) == len(expected):
            given = dict(zip(expected, given, strict=True))
        if not isinstance(given, dict) or given.keys() != expected.keys():
            return Difference(place, "answer.kind_table")
        return _first(_compare(given[key], each, rule, f"{place}[{key!r}]") for key, each in expected.items())
    if isinstance(expected, set | frozenset):
        if not isinstance(given, list | set | frozenset):
            return Difference(place, "answer.kind_list")
        return _compare(sorted(given, key=_word), sorted(expected, key=_word), rule) and Difference(place)
    if isinstance(expected, list):
        given = _split(given, expected) if isinstance(given, str) else given
        if not isinstance(given, list):
            return Difference(place, "answer.kind_list")
        if len(given) != len(expected):
            return Difference(place, "answer.length", {"n": len(given)})
        pairs = enumerate(zip(_spelt_out(given, expected), expected, strict=True))
        found = _first(_compare(mine, theirs, rule, f"{place}[{k}]") for k, (mine, theirs) in pairs)
        # Naming the wrong one among a few labels would give the right one away.
        labels = all(isinstance(each, str | bool | int) for each in expected)
        return Difference(place) if found and labels and found.key == "answer.differs" else found
    return _compare_single(given, expected, rule, place)


def _compare_single(given: Any, expected: Any, rule: Rule, place: str) -> Difference | None:
    if isinstance(expected, bool):
        truth = _TRUTHS.get(given.strip().lower()) if isinstance(given, str) else given
        equal = truth == expected
    elif isinstance(expected, Real):
        given = _ungrouped(given, expected)
        try:
            value = _number(given)
        except InputError as fault:
            if fault.key == "error.not_a_number" or not isinstance(given, str):
                return Difference(place, "answer.kind_number")
            return Difference(place, fault.key, fault.values)
        if isinstance(expected, Integral):
            exact = given if isinstance(given, int) else value
            equal = exact == expected or (isinstance(exact, float) and 0 < abs(value - int(expected)) < 1e-9)
        else:
            outcome = rule(given, float(expected))
            if outcome == "rough":
                return Difference(place, "answer.rough")
            equal = outcome == "right"
    elif isinstance(expected, str):
        if isinstance(given, list):
            given = (" " if " " in expected else "").join(map(str, given))
        equal = _word(given) == _word(expected)
    else:
        equal = given == expected
    return None if equal else Difference(place)


def _first(differences: Iterable[Difference | None]) -> Difference | None:
    return next(filter(None, differences), None)


def _ungrouped(given: Any, expected: Any) -> Any:
    """Where thousands are expected, the comma of "5,000" is no decimal point."""
    grouped = isinstance(given, str) and abs(expected) >= 1000 and _THOUSANDS.fullmatch(given)
    return re.sub(r"[,\s]", "", given) if grouped else given


def _number(given: object) -> float:
    if isinstance(given, Real) and abs(given) < 10**300:  # type: ignore[operator]
        return float(given)
    if isinstance(given, float):
        return given
    text = str(given).strip()
    return -np.inf if half_width(text) in ("-inf", "-∞") else read_working(text).value


def _word(text: object) -> str:
    """Text without the differences that typing makes. A single letter keeps its case."""
    word = " ".join(unicodedata.normalize("NFKC", str(text)).split())
    word = word.removesuffix("。") or word
    return word.casefold() if len(word) > 1 else word


def _split(text: str, expected: list[Any]) -> list[Any]:
    """A list typed as text: "Sunny, Rainy", "Sunny → Rainy", or the initials "SR"."""
    text = unicodedata.normalize("NFKC", text).strip().removesuffix("。")
    text = re.sub("[ー−-][>》]", "→", text)
    words = [word for word in re.split(r"\s*[→,、;]\s*", text) if word]
    if len(words) != len(expected):
        words = [word for word in re.split(r"[\s→,、;]", text) if word]
    letters = len(text) == len(expected) or set(text.upper()) <= _initials(expected).keys()
    return list(text) if len(words) == 1 < len(expected) and letters else words


def _initials(expected: list[Any]) -> dict[str, str]:
    """The names by their first letters, if those tell them apart."""
    names = {name for name in expected if isinstance(name, str) and len(name) > 1}
    initials = {name[0].upper(): name for name in names}
    return initials if len(initials) == len(names) else {}


def _spelt_out(given: list[Any], expected: list[Any]) -> list[Any]:
    initials = _initials(expected)
    return [initials.get(each.upper(), each) if isinstance(each, str) else each for each in given]
