"""A tick and a cross can be trusted: properties of the verdicts, over every topic and several models.

The workings are written here from the textbook formulas, and not from the code that judges them.
"""

import random
import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from cases import CASES, random_model, with_data

import hmmviz as hv
from hmmviz.explain.numbers import number
from hmmviz.practice.blanks import exercise_for
from hmmviz.practice.blanks.judging import judge
from hmmviz.practice.expressions import read_working
from hmmviz.practice.views.player import practice_view

WEATHER, DIARY = hv.examples.weather()
MODELS = {
    "weather": lambda: (WEATHER, DIARY),
    "ice cream": lambda: hv.examples.ice_cream(),
    "casino": lambda: hv.examples.casino(),
    "sums of 0.999": lambda: (WEATHER.replace(transition=[[0.666, 0.333], [0.4, 0.599]]), DIARY),
    "random": lambda: with_data(random_model(3, 3, seed=4), 4),
    **{name: CASES[name] for name in ("stop", "poisson", "gaps")},
}
TOPICS = ["path", "forward", "backward", "viterbi", "gamma", "xi", "m_step"]
RANK = {"right": 0, "rough": 1, "wrong": 2}
LENGTH, BLANKS = 8, 3
each_topic = pytest.mark.parametrize("topic", TOPICS)


@cache
def blanks(topic):
    """Some numeric blanks of each model, with their exercise."""
    found, rng = [], random.Random(topic)
    for make in MODELS.values():
        model, y = make()
        y = y[:LENGTH]
        if topic == "m_step" and (model.symbols is None or model.stop is not None):
            continue
        solve = {
            "path": lambda *data: hv.paths(*data, k=1)[0],
            "m_step": lambda *data: hv.baum_welch(*data, max_iter=1),
        }.get(topic, getattr(hv, topic, hv.posterior))
        exercise = exercise_for(solve(model, y), topic)
        spots = [spot for spot in exercise.asked if not spot.is_state]
        found += [(exercise, spot) for spot in rng.sample(spots, min(BLANKS, len(spots)))]
    return found


def workings(exercise, spot, w):
    """Right workings for a blank, by several routes. `w` writes a number."""
    result, (kind, t, i, j) = exercise.result, spot

    def times(*factors):
        return "*".join(map(w, factors))

    def each(*columns, sign=" + "):
        return sign.join(times(*factors) for factors in np.broadcast(*columns))

    if exercise.topic == "m_step":
        counts = exercise.counts
        row = {"start": counts.first, "transition": counts.transition[i], "emission": counts.emission[i]}[
            kind
        ]
        totals = [f"({each(row)})", w(row.sum())]
        if kind == "transition":
            totals.append(f"({w(counts.occupancy[i])} - {w(counts.last[i])})")
        return [f"{w(row[j])} / {total}" for total in totals]
    model, last = result.model, t == result.length - 1
    pi, a, b, end = model.start, model.transition, np.exp(result.log_emissions), model.ending
    if kind == "product":
        x = result.indices[: t + 1]
        chain = [pi[x[0]], *a[x[:-1], x[1:]], *b[range(t + 1), x], end[i] if last else 1]
        if t == 0:
            return [times(*chain)]
        step = [a[x[-2], i], b[t, i], chain[-1]]
        return [times(*chain), times(np.prod(chain) / np.prod(step), *step)]
    both = hv.posterior(model, result.observations)
    alpha, beta, p = both.forward.alpha, both.backward.beta, np.exp(both.log_likelihood)
    if kind in ("forward", "delta") and t == 0:
        return [times(pi[i], b[0, i]), f"({w(b[0, i])})({w(pi[i])})"]
    if kind == "forward":
        ways = alpha[t - 1], a[:, i]
        return [
            f"({each(*ways)}){w(b[t, i])}",
            each(*ways, b[t, i]),
            f"{w(b[t, i])}({each(ways[0] * ways[1])})",
            times(ways[0] @ ways[1], b[t, i]),
        ]
    if kind == "delta":
        ways = result.delta[t - 1], a[:, i]
        best = np.argmax(ways[0] * ways[1])
        return [f"max({each(*ways, sign=', ')})*{w(b[t, i])}", times(ways[0][best], ways[1][best], b[t, i])]
    if kind == "backward":
        ways = () if last else (a[i], b[t + 1], beta[t + 1])
        return [each(*ways), each(np.prod(ways, axis=0))] if ways else [times(end[i], 1)]
    if kind in ("total", "back_total"):
        return [each(alpha[-1], end) if kind == "total" else each(pi, b[0], beta[0])]
    if kind == "gamma":
        top = times(alpha[t, i], beta[t, i])
        return [
            f"{top}/{w(p)}",
            f"{top}/({each(alpha[t], beta[t])})",
            f"{w(alpha[t, i] * beta[t, i])}/{w(p)}",
        ]
    top = times(alpha[t, i], a[i, j], b[t + 1, j], beta[t + 1, j])
    return [
        f"{top}/{w(p)}",
        f"{top}/({each(alpha[t], beta[t])})",
        f"{top}/({each(alpha[t, :, None], a, b[t + 1], beta[t + 1])})",
        f"{times(both.gamma[t, i], a[i, j], b[t + 1, j], beta[t + 1, j])}/{w(beta[t, i])}",
    ]


def writers(seed):
    """As displayed; to three digits; to two; and each number to its own number of digits."""
    rng = random.Random(seed)
    return [number, "{:.3g}".format, "{:.2g}".format, lambda value: f"{value:.{rng.randint(2, 5)}g}"]


@each_topic
def test_every_right_working_is_right_however_it_is_rounded(topic):
    for (exercise, spot), write in product(blanks(topic), writers(topic)):
        for text in workings(exercise, spot, write):
            assert len(text) > 300 or judge(exercise, spot, text).outcome == "right", (spot, text)


NUMBER = re.compile(r"[\d.]+(?:e-\d+)?")


@each_topic
def test_a_working_with_one_wrong_factor_or_sign_is_not_ticked(topic):
    rng, tried = random.Random(topic), 0
    for exercise, spot in blanks(topic):
        right = exercise.right(spot)
        for exact in workings(exercise, spot, "{:.15g}".format)[:2]:
            places = list(NUMBER.finditer(exact))
            spoilt = [exact.replace(*signs, 1) for signs in ("+*", "*+", "/*", ("max", "min"))]
            for place, other in (rng.choices(places, k=2) for _ in range(3)):
                if abs(float(other[0]) / (float(place[0]) or 1) - 1) > 0.1:  # It is no rounding of it.
                    spoilt.append(exact[: place.start()] + other[0] + exact[place.end() :])
            for text in spoilt:
                value = eval(re.sub(r"(?<=\))(?=[\d(])|(?<=\d)(?=\()", "*", text), {})
                short = NUMBER.sub(lambda found: f"{float(found[0]):.{rng.randint(2, 4)}g}", text)
                if abs(value / right - 1) > 1e-6 and len(short) <= 300 and not read_working(short).is_bare:
                    tried += 1
                    assert judge(exercise, spot, short).outcome != "right", (spot, short)
    assert tried >= 20


def numbers_near(right, wrong):
    """Roundings of the right value and of each mistake, and an even spread, the nearest first."""
    values = [right, *filter(np.isfinite, wrong)]
    typed = {f"{value:.{digits}g}" for value in values for digits in (1, 2, 3)}
    typed |= {f"{right * share:.{digits}g}" for share in np.linspace(0.89, 1.11, 12) for digits in (2, 4)}
    typed |= {f"{2 * right - float(f'{right:.{digits}g}'):.8g}" for digits in (1, 2, 3)}
    return sorted(typed, key=lambda text: abs(float(text) - right))


def assert_nearer_is_never_worse(right, typed, ranks):
    distances = np.abs(np.array(typed, float) - right)
    nearer = distances[:, None] < distances - 1e-7 * right
    assert not (nearer & np.greater.outer(ranks, ranks)).any(), (right, list(zip(typed, ranks, strict=True)))


@each_topic
def test_a_nearer_number_never_fares_worse_and_a_rounding_is_never_blamed(topic):
    for exercise, spot in blanks(topic)[::2]:
        right, wrong = exercise.right(spot), exercise.wrong(spot)
        typed = numbers_near(right, wrong.values())
        assert_nearer_is_never_worse(right, typed, [RANK[judge(exercise, spot, x).outcome] for x in typed])
        known = [(value, name) for name, value in wrong.items()]
        verdicts = [hv.check_answer(float(text), right, known) for text in typed]
        assert_nearer_is_never_worse(right, typed, [int(not verdict) for verdict in verdicts])
        for digits in range(1, 6):
            text = f"{right * (1 + 1e-12):.{digits}g}"  # A half goes up.
            (outcome, causes), verdict = judge(exercise, spot, text), hv.check_answer(text, right, known)
            assert not causes and verdict.kind != "mistake"
            assert digits < 2 or outcome != "wrong"
            assert digits < 3 or (outcome == "right" and verdict.ok)


@each_topic
def test_check_answer_ticks_right_workings_without_knowing_the_exercise(topic):
    for (exercise, spot), digits in product(blanks(topic), (2, 4)):
        # Trailing zeros are kept, since there is no other way to tell that 0.060 is rounded.
        text = workings(exercise, spot, lambda x, n=digits: f"{x:.{n - 1}e}" if x % 1 else f"{x:g}")[0]
        assert hv.check_answer(text, exercise.right(spot)).ok, (spot, text)


def said(text, result, topic, entry):
    view = practice_view(result, topic, [entry])
    view, step = view.act("answer", text, 0)
    return str(view.explain(step))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0.24*0.11/0.034", "✓"),
        ("1 - 0.06*0.13/(0.06*0.13+0.24*0.11)", "✓"),
        ("0.0264/0.034", "✓"),
        ("1 - 0.23", "✓"),
        ("0.24*0.11/0.034 = 0.776", "✓"),
        ("0.24*0.11", "not divided by the likelihood"),
        ("0.24*0.13/0.034", "✗"),
        ("0.24*0.1/0.03", "Type the working with the entries as they are shown"),
        ("0.78", "type the working itself"),
        ("0.8", "Give more significant digits"),
    ],
)
def test_gamma_on_the_weather_diary(text, words):
    assert words in said(text, hv.posterior(WEATHER, DIARY), "gamma", ("Sunny", 1))


def test_gamma_of_0_518_is_judged_by_distance():
    exercise = exercise_for(hv.posterior(WEATHER, ["Walk", "Shop", "Shop", "Walk"]), "gamma", [("Rainy", 2)])
    outcomes = [judge(exercise, exercise.asked[0], text).outcome for text in ("0.52", "0.53", "0.54")]
    assert outcomes == ["right", "rough", "wrong"]


def test_a_wrong_working_is_crossed_even_where_its_value_would_pass():
    model = WEATHER.replace(transition=[[0.7, 0.3], [0.304, 0.696]])
    result, entry = hv.forward(model, DIARY), ("Sunny", 2)
    assert "A is transposed" in said("(0.06*0.304 + 0.24*0.696)*0.3", result, None, entry)
    assert "✓" in said("0.05558", result, None, entry)


def test_one_digit_is_not_blamed_on_the_mistake_that_it_resembles():
    words = said("0.05", hv.forward(WEATHER, DIARY), None, ("Sunny", 2))
    assert "too rough" in words and "transposed" not in words
    assert "A is transposed" in said("0.0504", hv.forward(WEATHER, DIARY), None, ("Sunny", 2))
    known = [(0.0504, "Transposed.")]
    assert hv.check_answer(0.05, 0.0486, known).message == "That is too rough. Give more significant digits."
    assert hv.check_answer("(0.06*0.4 + 0.24*0.6)*0.3", 0.0486, known).message == "Transposed."
    assert not hv.check_answer("(0.06*0.4 + 0.24*0.6)*0.3", 0.0486)


def test_what_a_function_computes_is_held_to_its_digits():
    assert hv.check_answer(-1396, -1395.526) and hv.check_answer(lambda: -1395.5261, -1395.526)
    assert not hv.check_answer(lambda: -1395.9, -1395.526) and not hv.check_answer(-1400, -1395.526)


def test_a_hand_calculation_from_rows_that_sum_to_0_999_is_right():
    model = WEATHER.replace(transition=[[0.666, 0.333], [0.4, 0.599]], start=[0.6, 0.399])
    result = hv.forward(model, DIARY)
    for text in ("(0.6*0.1*0.666 + 0.399*0.6*0.4)*0.4", "(0.06*0.666 + 0.2394*0.4)*0.4", "0.054288"):
        assert "✓" in said(text, result, None, ("Rainy", 2))
