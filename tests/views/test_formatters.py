"""Numbers as they are written and read."""

import math
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmviz.explain.formula import num, plain
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import (
    amount,
    apart,
    fixed,
    from_log,
    logarithm,
    number,
    percent,
    probability,
    read_number,
    share,
)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.033612, "0.033612"),
        (1 / 3, "0.3333"),
        (0.99999, "0.99999"),
        (0.999999, "0.999999"),
        (1 - 3e-9, "1−3×10⁻⁹"),
        (0.7 + 0.2 + 0.1, "1"),
        (4.915e10, "4.915×10¹⁰"),
        (1e-5, "1×10⁻⁵"),
        (-2.5, "−2.5"),
        (17573.12, "17573"),
    ],
)
def test_numbers_are_written_briefly(value, text):
    assert number(value) == text


def test_numbers_beyond_floats():
    assert from_log(-1000 * math.log(10) - 1e-9) == "1×10⁻¹⁰⁰⁰"
    assert amount(2**2000) == "1.15×10⁶⁰²"


@pytest.mark.parametrize(
    "text",
    [
        "0.0552",
        "0,0552",
        "5.52e-2",
        " 5.52×10⁻² ",
        "5.52 * 10^-2",
        "5.52%",
        "0.138*0.4",
        "0.1104/2",
        "0.05+0.0052",
        "0.06 − 4.8×10⁻³",
        "０．０５５２",
    ],
)
def test_numbers_are_read_as_people_type_them(text):
    assert read_number(text) == pytest.approx(0.0552)


@pytest.mark.parametrize(
    "text", ["", "abc", "1/0", "1e999", "nan", "__import__('os')", "2**3", "0.1 0.2", "1,2,3"]
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(ValueError, match="“"):
        read_number(text)


@given(st.floats(1e-300, 1e300))
def test_a_written_number_reads_back(value):
    assert read_number(number(value)) == pytest.approx(value, rel=6e-4)


gaps = st.floats(-11.9, -0.01).map(lambda power: 10**power)


@given(gaps, st.integers(1, 6))
def test_a_probability_near_0_or_1_keeps_its_distance(gap, digits):
    for value in (gap, 1 - gap):
        for text in (number(value, digits), probability(value, digits), from_log(math.log(value), digits)):
            assert 0 < read_number(text) < 1
            assert read_number(text) == pytest.approx(value, rel=5.1 * 10**-digits)
            assert 0.49 < (1 - read_number(text)) / (1 - value) < 2.01
        assert read_number(logarithm(math.log(value), digits - 1)) < 0


@given(st.floats(0, 1), st.integers(0, 2))
def test_only_none_is_0_per_cent_and_only_all_is_100(value, places):
    text = percent(value, places)
    assert (text == "0%") == (value == 0)
    assert (text == "100%") == (value >= 1 - 1e-15)
    written, exact = Decimal(text.strip("<>%")), 100 * Decimal(value)
    if text[0] in "<>":
        assert (exact < written) == (text[0] == "<")
    else:
        assert abs(written - exact) <= 0.5001 * 10**-places


def test_a_share_is_whole_only_if_nothing_else_is_left():
    assert share(math.log(3), 0) == "0.75"
    assert share(-5, -math.inf) == "1"
    assert share(-math.inf, -5) == share(-math.inf, -math.inf) == "0"
    assert share(-7, -7 - 1000 * math.log(10)) == "1−1×10⁻¹⁰⁰⁰"
    assert share(-7 - 1000 * math.log(10), -7) == "1×10⁻¹⁰⁰⁰"
    assert percent(1.0, among=[1.0, 1e-30]) == ">99.9%"
    assert (probability(1, row=[1, 2e-239]), probability(1, row=[0, 1])) == ("1−2×10⁻²³⁹", "1")
    assert probability(1 - 1e-14) == "1−1×10⁻¹⁴"
    assert number(0.9996, 3) == number(0.9996, 2) == "0.9996"


def test_a_difference_is_bracketed_in_a_formula():
    assert plain(num(number(1 - 3e-9))) == "(1−3×10⁻⁹)"


@given(st.floats(0, 1))
def test_fixed_places_give_0_and_1_only_for_those(value):
    assert (fixed(value) == "0", fixed(value) == "1") == (value == 0, value == 1)
    assert float(fixed(value).lstrip("<>")) == pytest.approx(value, abs=0.01)


def test_digits_are_added_until_values_differ():
    assert apart([0.699996, 0.7, 0.7]) == 5
    assert number(0.699996, 5) == "0.699996"


@pytest.mark.parametrize(
    ("label", "options", "expected"),
    [
        (1234, {}, "1234"),
        ("Mostly sunny 2", {}, "Mostly …y 2"),
        ("あいうえおかきくけこ", {}, "あいう…くけこ"),
        ("abcdef", {"most": 6, "around": 0}, "abcdef"),
        ("abcdefghij", {"most": 3, "around": 0}, "abc…"),
        ("abcdefghij", {"most": 3, "around": 5}, "…efg…"),
        ("abcdefghij", {"most": 3, "around": 9}, "…hij"),
    ],
)
def test_a_long_label_keeps_its_ends_or_the_part_asked_for(label, options, expected):
    assert short(label, **options) == expected
