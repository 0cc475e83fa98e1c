"""The views of the filter and of its particles say what is so, and are legible on every screen."""

import re

import numpy as np
import pytest
from screens import measured
from subjects import session, told

import hmmviz as hv
from hmmviz.drawing.view import view_of
from hmmviz.explain.formula import plain
from hmmviz.explain.notation import NOTATIONS
from hmmviz.explain.wording import InputError
from hmmviz.practice.views.player import practice_view

UMBRELLA = hv.examples.umbrella()
RARE = hv.HMM(
    symbols="abc", start=[1 - 1e-9, 1e-9], transition=np.eye(2), emission=[[1, 0, 0], [0.5, 0.5, 0]]
)
TRIP = hv.applications.Maze().wander(30)
CASES = {
    "umbrella": tuple(UMBRELLA),
    "stops": tuple(hv.examples.splice_site()),
    "density": tuple(hv.examples.nile()),
    "chain": (hv.HMM(states="ab", start=[0.5, 0.5], transition=[[0.9, 0.1], [0.2, 0.8]]), ["a", None, "b"]),
    "many states": (TRIP.model, TRIP.readings),
    "impossible": (RARE.replace(start=[0.4, 0.6]), "aca"),
    "long names": (UMBRELLA.model.replace(states=["x" * 40, "<b>雨の日</b>"]), ["none"]),
}


def test_the_umbrella_world_has_the_books_numbers():
    view = view_of(hv.forward(*UMBRELLA), "filter", **UMBRELLA.options)
    assert len(view) == 12
    assert "c_1 = " in str(view.explain(3)) and "0.5 × 0.9 / 0.55 = 0.8182" in str(view.explain(3))
    assert "0.8182 × 0.7 + 0.1818 × 0.3 = 0.6273" in str(view.explain(4))
    assert "P(X_2 = rain | e_1:2)" in str(view.explain(5)) and "= 0.8834" in str(view.explain(5))


@pytest.mark.parametrize("name", CASES)
def test_every_written_sum_comes_to_its_result(name):
    view, checked = view_of(hv.forward(*CASES[name]), "filter"), 0
    for line in "\n".join(str(view.explain(step)) for step in range(min(len(view), 12))).splitlines():
        line = re.sub(r" \(\d+ more\)", "", line)
        if found := re.search(r"= ([\d.]+ × [\d. ×+/]+) = ([\d.]+)$", line):
            checked += 1
            assert eval(found[1].replace("×", "*")) == pytest.approx(float(found[2]), rel=2e-3), line
    assert checked


@pytest.mark.parametrize("name", CASES)
def test_each_view_is_legible(name):
    run = hv.particle_filter(*CASES[name], n=40, seed=0)
    for subject, kind in (run.exact, "filter"), (run, "particles"):
        for language, step in ("en", -1), ("zh", 0), ("ja", -2):
            view = view_of(subject, kind, language=language)
            assert measured(view, step) == []
            assert not re.search(r"\bnan\b|\binf\b", str(view.explain(view.index(step))))


def test_the_error_chart_shows_the_fall_and_counts_the_deaths():
    view = view_of(hv.particle_filter(*UMBRELLA, seed=0), "error")
    assert (np.diff(view.trials[0].mean(axis=1)) < 0).all() and measured(view, -1) == []
    dying = view_of(hv.particle_filter(RARE, "ab", seed=0), "error")
    assert "In 10 of the 10 runs every particle died" in dying.explain(0).sentence


@pytest.mark.parametrize(("y", "reason"), [("aba", "exact filter goes on"), ("aca", "cannot help")])
def test_a_dead_run_ends_with_the_true_reason(y, reason):
    player = session(hv.particle_filter(RARE, y, seed=0), -1)
    assert len(player.view) == 5 and "Every particle has died: at t = 2" in told(player)
    assert reason in told(player) and "nan" not in player.frame(4)["svg"].replace("dominant", "")


def test_each_notation_has_its_own_symbols():
    lines = {str(view_of(hv.forward(*UMBRELLA), "filter", notation=name).explain(5)) for name in NOTATIONS}
    assert len(lines) == len(NOTATIONS)


def test_the_trellis_opens_the_filter_at_its_time_and_edits_recompute():
    player = session(hv.forward(*hv.examples.weather()), 3)
    player.act("view", "filter")
    assert player.view.counter(player.step) == "t = 2: predict"
    player.act("observations", "Clean Clean")
    assert len(player.view) == 4
    swarm = session(hv.particle_filter(*UMBRELLA, seed=0))
    swarm.act("n", "1,000")
    swarm.act("observations", "none")
    assert swarm.view.subject.moved.shape == (1, 1000)
    with pytest.raises(InputError, match="whole number"):
        swarm.act("n", "0")


def test_practice_asks_for_each_half_step_and_names_mistakes():
    player = session(hv.forward(*UMBRELLA), view="filter", **UMBRELLA.options)
    player.act("practise", None)
    assert "probability of rain at t = 1" in told(player) and "P(X_1 = rain) = ?" in told(player)
    for text in ("0.5", "1/2", "0.5*0.9 + 0.5*0.2", "0.45"):
        player.act("answer", text)
    assert len(player.view.filled) == 3 and "not divided by the normaliser" in told(player)
    for text in ("0.5*0.9/0.55", "0.182", "0.8182*0.7 + 0.1818*0.3", "0.373", "0.773"):
        player.act("answer", text)
    assert len(player.view.filled) == 7 and "earlier belief was used" in told(player)
    player.act("answer", "0.639")
    player.act("answer", "0.6273*0.9/(0.6273*0.9 + 0.3727*0.2)")
    assert len(player.view.filled) == 9 and measured(player.view, player.step) == []
    again = session(hv.forward(*UMBRELLA), view="filter", **UMBRELLA.options)
    again.act("restore", player.work())
    assert again.view.filled == player.view.filled


@pytest.mark.parametrize("name", ["umbrella", "stops", "chain", "density"])
def test_every_blank_has_the_librarys_value_and_a_hint_that_hides_it(name):
    model, y = CASES[name]
    result = hv.forward(model, y[:3])
    view = practice_view(result, "filter")
    for k, spot in enumerate(view.subject.asked):
        tables = {"predicted": result.predicted, "belief": result.filtered}
        value = (
            np.exp(result.log_scales[spot.t]) if spot.kind == "normaliser" else tables[spot.kind][spot[1:3]]
        )
        view, step = view.act("help", [k, 2], 0)
        assert "×" not in plain(view.explain(step).formulas[0]).partition("?")[0]
        view, _ = view.act("answer", f"{value:.5g}", step)
        assert len(view.filled) == k + 1


def test_a_runs_settings_are_kept_from_the_error_chart():
    player, again = (session(hv.particle_filter(*UMBRELLA, seed=0)) for _ in range(2))
    for name, value in ("n", "30"), ("seed", "7"), ("view", "error"):
        player.act(name, value)
    again.act("restore", player.work())
    assert (again.view.name, again.view.subject.n, again.view.subject.seed) == ("error", 30, 7)


def test_the_error_chart_counts_only_the_times_that_have_an_exact_belief():
    model = hv.HMM(start=[0.5, 0.5], transition=[[1, 0], [0, 1]], emission=[[0.9, 0.1, 0], [0.2, 0.8, 0]])
    cut, whole, none = (
        session(hv.particle_filter(model, y, seed=0), view="error") for y in ([0, 1], [0, 1, 2, 0], [2])
    )
    assert whole.view.explain(0).sentence == cut.view.explain(0).sentence
    assert "At t = 3 the sequence becomes impossible" in told(whole) and "no belief" in told(none)


def test_a_prediction_that_repeats_the_belief_is_named():
    player = session(hv.forward(*UMBRELLA), view="filter")
    player.act("practise", None)
    for text in ("0.5", "0.5", "0.55", "0.818", "0.182", "0.818"):
        player.act("answer", text)
    assert "earlier belief was used" in told(player)


def test_a_switch_keeps_the_trials_and_a_new_seed_repeats_them():
    player = session(hv.particle_filter(*UMBRELLA, seed=0), view="error")
    trials = player.view.trials
    player.act("language", "ja")
    assert player.view.trials is trials
    player.act("seed", "50")
    assert (player.view.trials[0] != trials[0]).all()
