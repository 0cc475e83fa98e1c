"""Actions that come twice, and progress that is saved and taken up again."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hmmviz as hv
from hmmviz.explain.wording import InputError
from hmmviz.player.session import Session
from hmmviz.practice.views.player import practice_view

WEATHER, DIARY = hv.examples.weather()
START = practice_view(hv.viterbi(WEATHER, DIARY))

# A literal copy of version 1 of the format, which every later release must open.
STORED = """{"version": 1, "topic": "viterbi", "blanks": [
  {"entry": ["delta", 0, 0, 0], "text": "0.6*0.1", "help": 0, "value": 0.06},
  {"entry": ["delta", 0, 1, 0], "text": "", "help": 3, "value": 0.24},
  {"entry": ["pointer", 1, 0, 0], "text": "Sunny", "help": 1, "value": 1.0},
  {"entry": ["delta", 1, 0, 0], "text": "0.0552", "help": 1}]}"""


def after(view, *actions):
    for name, value in actions:
        view, _ = view.act(name, value, view.poster)
    return view


def test_version_1_opens_whole():
    view = START.resumed(json.loads(STORED))
    assert [answer.outcome for answer in view.filled] == ["first", "shown", "later"]
    assert (view.attempt.text, view.attempt.help) == ("0.0552", 1)
    assert "the ways in are added" in view.explain(view.poster).sentence


ACTIONS = st.one_of(
    st.tuples(
        st.just("answer"), st.sampled_from(["0.06", "0.24", "0.2", "0.777", "Sunny", "Rainy", "0.0384"])
    ),
    st.tuples(st.just("help"), st.tuples(st.integers(0, 4), st.integers(2, 3))),
)


@settings(max_examples=40, deadline=None)
@given(st.lists(ACTIONS, max_size=25))
def test_any_progress_comes_back_through_json(actions):
    view = START
    for action in actions:
        try:
            view = after(view, action)
        except InputError:
            continue
    back = START.resumed(json.loads(json.dumps(view.progress)))
    assert (back.filled, back.attempt) == (view.filled, view.attempt)


def test_a_stored_tick_is_not_taken_on_trust():
    view = START.resumed(json.loads(STORED.replace("0.6*0.1", "0.9")))
    assert len(view.filled) == 3 and view.filled[0].outcome == "shown"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "later release"),
        ('"viterbi"', '"forward"', "another exercise"),
        ("0.24", "0.25", "another exercise"),
        ("0.24", "1" + "0" * 400, "another exercise"),
        ('["pointer", 1, 0, 0]', '["pointer", 2, 0, 0]', "another exercise"),
        ('"help": 3', '"help": 99', "damaged"),
        ('"help": 3, "value": 0.24', '"help": 0', "damaged"),
        ('"Sunny"', "[]", "damaged"),
        ('"blanks"', '"others"', "damaged"),
        ("0.6*0.1", "<script>", "not a number"),
    ],
)
def test_progress_that_does_not_fit_is_refused(old, new, words):
    with pytest.raises(InputError, match=words):
        START.resumed(json.loads(STORED.replace(old, new)))


def test_a_hint_pressed_twice_does_not_give_the_answer_away():
    hint = next(control for control in START.controls(0) if control.name == "help")
    view = after(START, ("help", hint.value), ("help", hint.value))
    assert not view.filled and "Hint:" in view.explain(0).sentence


@pytest.mark.parametrize(("state", "filled", "tries"), [("Rainy", 1, 0), ("Sunny", 0, 1)])
def test_a_cell_clicked_twice_answers_once(state, filled, tries):
    view = practice_view(hv.viterbi(WEATHER, DIARY), blanks=["path"])
    assert f"[0, &quot;{state}&quot;]" in Session(view, 0).frame(0)["svg"]
    view = after(view, ("answer", [0, state]), ("answer", [0, state]))
    assert (len(view.filled), view.attempt.help) == (filled, tries)
