"""A player's work as data, and the player to which it is offered back."""

import itertools
import json

import pytest
from cases import CASES, DIARY, WEATHER, random_model, subjects

import hmmviz as hv
from hmmviz.drawing.view import view_of
from hmmviz.player.keeping import Cell
from hmmviz.player.session import Session
from hmmviz.practice.views.player import practice_view

# Version 1, as a notebook holds it. Every later release must restore it.
STORED = """{
 "id": "5d1c0b6f-3", "saved": "2027-01-02T09:15:00+00:00", "version": 1,
 "player": {"exercise": false, "place": 0, "shows": "0123456789abcdef", "twins": 0},
 "work": {
  "model": {"format": "hmmviz-model", "version": 1, "states": ["Wet", "Sunny"],
   "symbols": ["Walk", "Shop", "Clean"], "start": [0.25, 0.75], "transition": [[0.7, 0.3], [0.4, 0.6]],
   "stop": null, "emission": {"family": "categorical", "probabilities": [[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]]}},
  "example": null, "renamed": [["states", "Rainy", "Wet"]], "observations": "Clean ? Walk",
  "blanks": {"fedcba9876543210": {"version": 1, "topic": "viterbi", "blanks": [
   {"entry": ["delta", 0, 0, 0], "text": "0.25*0.5", "help": 0, "value": 0.12500000000000003}]}},
  "switches": {"view": "trellis", "combine": "max", "scale": "raw"}, "step": 3, "practising": true}}"""


class Notebook:
    """One cell's metadata, written as the front end writes it."""

    def __init__(self, *records):
        self.records, self.ids = list(records), itertools.count()

    def run(self, *views):
        cell = Cell({"cellId": "a", "hmmviz": {"work": json.loads(json.dumps(self.records))}})
        players = [hv.Player(view) for view in views]
        for player in players:
            player.keeper.join(cell)
            player.observe(lambda change: self._receive(change.owner, change.new), "_reply")
        cell.hand_out()
        return players

    def _receive(self, player, reply):
        self.reply = reply
        if kept := reply.get("kept"):
            gone = (player.keeper.id, *kept["drop"])
            self.records = [each for each in self.records if not each["id"].startswith(gone)] + kept["own"]

    def act(self, player, name, value=None):
        player._receive(
            None, {"id": next(self.ids), "kind": "act", "step": player.step, "name": name, "value": value}, []
        )
        return self.reply.get("error") or self.reply.get("notice")

    def restore(self, player):
        return self.act(player, "restore", player._offers[0]["id"])


def forward(y=DIARY):
    return hv.forward(WEATHER, y)


def again(live):
    """A new session of the same cell, with the work restored through JSON."""
    new = Session(live.original, 0)
    new.act("restore", json.loads(json.dumps(live.work(), allow_nan=False)))
    return new


def test_version_1_is_restored():
    notebook = Notebook(json.loads(STORED))
    (player,) = notebook.run(forward())
    assert not notebook.restore(player)
    assert player.model == WEATHER.replace(states=["Wet", "Sunny"], start=[0.25, 0.75])
    assert [answer.text for answer in player.view.filled] == ["0.25*0.5"]
    notebook.act(player, "practise")
    assert (player.observations, player.view.combine, player.step) == (["Clean", None, "Walk"], "max", 3)
    assert len(notebook.records) == 1


@pytest.mark.parametrize("case", ["weather", "stop", "poisson", "two dimensions"])
def test_every_view_comes_back_as_it_was_left(case):
    model, y = CASES[case]()
    for subject, options in [*subjects(model, y), (hv.baum_welch(model, y, max_iter=2), {})]:
        live = Session(view_of(subject, **options), 1)
        assert live.work() is None
        live.act("entry", ["emission", 0, 0, "0.25"])
        live.act("rename", ["states", 0, "first"])
        new = again(live)
        assert (new.view.model, new.step) == (live.view.model, 1)
        assert new.view.explain(1).sentence == live.view.explain(1).sentence
        new.act("undo", None)
        assert new.work() is None


def test_an_example_comes_back_with_its_true_states():
    live = Session(view_of(hv.posterior(WEATHER, DIARY), "decoders"), 0)
    live.act("example", "casino")
    live.act("rename", ["states", 0, "Honest"])
    live.act("entry", ["start", 0, 0, "0.9"])
    assert "Honest" in live.view.true_states
    assert list(again(live).view.true_states) == list(live.view.true_states)


def test_a_typed_sentence_comes_back():
    tagger = hv.applications.Tagger(hv.examples.time_flies().model)
    live = Session(view_of(tagger.tag("time flies")), 0)
    live.act("sentence", "flies like time")
    assert again(live).view.subject.text == "flies like time"


def test_each_exercise_keeps_its_own_answers():
    live = Session(view_of(forward()), 0)

    def practised(live, *answers):
        live.act("practise", None)
        for answer in answers:
            live.act("answer", answer)
        filled = len(live.view.filled)
        live.act("practise", None)
        return filled

    assert practised(live, "0.06", "0.24") == 2
    live.act("entry", ["start", 0, 0, "0.5"])
    assert practised(live, "0.05") == 1
    live = again(live)
    assert practised(live) == 1
    live.act("reset", None)
    assert practised(live) == 2


def test_work_finds_its_player_when_the_cell_changes():
    notebook, exercise = Notebook(), practice_view(forward())
    players = notebook.run(forward(), forward(), WEATHER, exercise)
    for player, start in zip(players[1:3], ("0.1", "0.2"), strict=True):
        notebook.act(player, "entry", ["start", 0, 0, start])
    notebook.act(players[3], "answer", "0.06")

    def offered(*views):
        return [[offer["text"] for offer in player._offers] for player in notebook.run(*views)]

    both, model, answers = (
        f"Saved work: {parts}."
        for parts in ("edited model, observations", "edited model", "practice answers")
    )
    assert offered(forward(), forward(), WEATHER, exercise) == [[], [both], [model], [answers]]
    assert offered(exercise, hv.sample(WEATHER, 3), WEATHER, forward()) == [[answers], [], [model], [both]]
    _, _, changed = notebook.run(exercise, WEATHER, hv.viterbi(*hv.examples.fever()))
    assert "before this cell or its data changed" in changed._offers[0]["text"]
    notebook.restore(changed)
    assert (changed.model.start[0], changed.observations) == (0.1, DIARY)


def test_restoring_over_new_work_puts_that_on_offer():
    notebook = Notebook()
    for start in ("0.1", "0.2"):
        (player,) = notebook.run(WEATHER)
        notebook.act(player, "entry", ["start", 0, 0, start])
    for start in (0.1, 0.2):
        notebook.restore(player)
        assert (player.model.start[0], len(notebook.records)) == (start, 2)


def test_undoing_a_restore_puts_the_work_back_on_offer():
    notebook = Notebook(json.loads(STORED))
    notebook.records[0]["work"]["practising"] = False
    (player,) = notebook.run(forward())
    notebook.restore(player)
    for action in [("entry", ["start", 0, 0, "0.9"]), ("undo",), ("undo",)]:
        notebook.act(player, *action)
    assert player.model == WEATHER
    (player,) = notebook.run(forward())
    notebook.act(player, "restore", player._offers[-1]["id"])
    assert player.model.start[0] == 0.25


@pytest.mark.parametrize(
    ("change", "view", "message"),
    [
        ({"version": 2}, forward, "later hmmviz"),
        ({"work": "print(1)"}, forward, "damaged"),
        ({"work": {"renamed": 3}, "player": None, "saved": 1}, forward, "damaged"),
        ({"work": {"model": {"format": "other"}}}, forward, "format"),
        ({"work": {"fields": {"subject": "x"}}}, forward, "does not fit"),
        ({}, lambda: practice_view(forward()), "does not fit"),
    ],
)
def test_work_that_cannot_be_restored_stays_saved(change, view, message):
    record = json.loads(STORED) | change
    notebook = Notebook(record)
    (player,) = notebook.run(view())
    assert message in notebook.restore(player)
    assert (player.model, notebook.records) == (WEATHER, [record])
    notebook.act(player, "discard", record["id"])
    assert notebook.records == []


def test_a_model_too_large_to_keep_says_so():
    notebook = Notebook()
    (player,) = notebook.run(random_model(3, 7000))
    assert "more than 20,000 entries" in notebook.act(player, "entry", ["start", 0, 0, "0.5"])
    assert (player.model.start[0], notebook.records) == (0.5, [])


def test_an_edit_to_a_run_is_restored_into_restarts_that_open_on_their_optima():
    found = hv.restarts(2, hv.examples.ice_cream().observations, n=3, progress=False)
    session, again = Session(view_of(found), 0), Session(view_of(found), 0)
    session.act("view", "progress")
    session.act("rename", ["states", 0, "Chilly"])
    again.act("restore", session.work())
    assert again.view.name == "progress" and again.view.subject.best.model.states[0] == "Chilly"
