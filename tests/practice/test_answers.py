"""`check_answer`, and the reading and rounding of numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmviz as hv
from hmmviz.practice.expressions import read_working

WEATHER, DIARY = hv.examples.weather()
BEST = hv.viterbi(WEATHER, DIARY)
ALPHA = hv.forward(WEATHER, DIARY).alpha


@pytest.mark.parametrize(
    "text",
    [
        "0.0552",
        "5.52e-2",
        "0,0552",
        "5.52×10⁻²",
        "０．０５５２",
        "5.52%",
        "0.138*0.4",
        "(0.06*0.7 + 0.24*0.4) * 0.4",
        "[0.042 + 0.096] × (1 - 0.6)",
        "（0.042＋0.096）×0.4",
        "0.1 − (0.05 − (0.0052))",
        "1e-1-4.48e-2",
        "max(0.06*0.7, 0.138)*0.4",
        "MAX{0.138,0.096} ⋅ 0.4",
        "0,4 max(0,042; 0,138)",
        "max([0, 0.1, 0.138]) x min(0.4,1)",
        "(0.06*0.7 + 0.24*0.4)0.4",
        "0.4(0.042 + 0.096)",
        "[(0.06)(0.7) + (0.24)(0.4)](0.4)",
        "5.52*10^(-2)",
        "5.52 x 10**-2",
        "5.52(10^{-2})",
        "5.52E-02",
        "1.104×10⁻⁴ / 2×10⁻³",
        "0.345 * 0.4^2",
        "0.345·0.4²",
        "2^3*10^-4*69",
        "-0.2^2 + 0.0952",
        "½ × 0.1104",
        "exp(ln(0.138) + log(0.4))",
        "e^(ln(0.0552))",
        "sqrt(0.16) * .138",
        "0。0552",
        "=0.138*0.4",
        "0.138*0.4 = 0.055",
        "0.138*0.4 = 0.06",
        "p = 0.0552.",
        "α₂(Rainy) = 0.138*0.4 = 0.0552",
        "P(Y|θ) ≈ 0.0552",
        "max(0.0552, 0.01) = 0.055",
    ],
)
def test_a_number_can_be_typed_in_many_ways(text):
    assert read_working(text).value == pytest.approx(0.0552)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "abc",
        "2 3",
        "1½",
        "1.2.3",
        "1//2",
        "max(1)",
        "max",
        "1, 2, 3",
        "exp(1, 2)",
        "ln(-1)",
        "1e" + "9" * 99,
        "0.1*2 = 0.3",
        "(1",
        "max(0.1, 0.2) = 0.1",
        "e^2 = 0.1",
        "p =",
        "½ × 0.2 = 0.3",
        "()",
        "1/(1-1)",
        "9**9**9",
        "__import__('os')",
        "1e999",
        "(" * 200 + ")" * 200,
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match=r"not a number|too large|at most 300|not equal|pair up"):
        read_working(text)


def _combined(parts):
    (left, a), sign, (right, b) = parts
    return f"({left} {sign} {right})", {"+": a + b, "-": a - b, "*": a * b}[sign]


@given(
    st.recursive(
        st.integers(0, 999).map(lambda n: (str(n / 100), n / 100)),
        lambda inner: st.tuples(inner, st.sampled_from("+-*"), inner).map(_combined),
        max_leaves=8,
    )
)
def test_brackets_and_signs_follow_arithmetic(expression):
    assert read_working(expression[0]).value == pytest.approx(expression[1], abs=1e-9)


@given(st.floats(1e-200, 1), st.integers(2, 8))
def test_any_rounding_to_two_digits_or_more_is_right_and_a_tenth_more_is_not(value, digits):
    assert hv.check_answer(f"{value:.{digits}g}", value).ok
    assert not hv.check_answer(f"{value * 1.12:.4g}", value).ok


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (8, 8),
        ("Yes", True),
        (" rainy ", "Rainy"),
        ("SRR", BEST),
        ("Sunny → Rainy → Rainy", BEST.path),
        ([1, 0, 0], BEST),
        (["S", "R", "R"], BEST),
        ("5,000", 5e3),
        ("1,250", 1.25),
        (["208", "21,923"], [208, 21923]),
        (lambda: reversed([0, 0, 1]), BEST),
        (ALPHA.round(5).tolist(), ALPHA),
        (WEATHER.replace(states=["R", "S"]), WEATHER),
        (lambda: np.float32(0.25), 0.25),
        (-np.inf, -np.inf),
    ],
)
def test_right_answers(answer, expected):
    assert hv.check_answer(answer, expected).kind == "right"


@pytest.mark.parametrize(
    ("answer", "expected", "words"),
    [
        (1001, 1000, "not the expected"),
        (0.06, 0.0552, "too rough"),
        (0, 1e-30, "not the expected"),
        (float("nan"), 0.5, "not the expected"),
        ("many", 0.5, "should be a number"),
        ("SSR", BEST, "not the expected"),
        (["Sunny"], BEST, "wrong length"),
        ("SR", BEST, "with 2 entries"),
        ("0.6*0.3*0.6 = 0.18", 0.108, "not equal"),
        ("(0.6*0.3*0.6", 0.108, "brackets"),
        (ALPHA[:, ::-1], ALPHA, "[0][0]"),
        (WEATHER.replace(start=[0.5, 0.5]), WEATHER, "['start'][0]"),
    ],
)
def test_wrong_answers(answer, expected, words):
    verdict = hv.check_answer(answer, expected)
    assert verdict.kind == "wrong" and words in verdict.message


@pytest.mark.parametrize("answer", [..., None, "", [0.1, ...], {"a": ...}])
def test_a_blank_is_not_attempted(answer):
    assert hv.check_answer(answer, [0.1, 0.2]).kind == "not attempted"


def test_a_listed_mistake_is_named_and_no_other_is():
    known = [(0.138, "The emission is missing.")]
    assert hv.check_answer(0.14, 0.0552, known).message == "The emission is missing."
    verdict = hv.check_answer(0.3, 0.0552, known)
    assert verdict.kind == "wrong" and "emission" not in verdict.message
    assert "55" not in repr(verdict) + verdict._repr_html_().partition(">")[2]
