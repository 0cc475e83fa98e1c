"""What lessons 5 and 6 claim in their prose, where no cell prints it."""

import json
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from views.em.runs import DIARY, ICE, VAGUE, run

import hmmviz as hv
from hmmviz.drawing.view import view_of
from hmmviz.explain.step import Entry
from hmmviz.player.editing import with_entry

ROOT = Path(__file__).parents[3]
UNIFORM = run("uniform").models[0]


def test_q_in_the_first_exercise():
    fit, counts = run("diary"), run("diary").counts(5)
    seen = np.r_[counts.start, counts.transition.ravel(), counts.emission["counts"].ravel()]
    q = [
        seen @ np.log(np.r_[m.start, m.transition.ravel(), m.emission.probabilities.ravel()])
        for m in fit.models[5:7]
    ]
    assert np.round([*q, *fit.log_likelihoods[5:7]], 2).tolist() == [-50.28, -49.9, -35.04, -34.22]
    assert (VAGUE.n_parameters, fit.model.start.round(6).tolist()) == (7, [0, 1])


def test_a_nudge_is_too_small_for_the_tolerance_and_leaves_a_plateau():
    small, large = (with_entry(UNIFORM, Entry("emission", 0, 0), value) for value in (0.34, 0.4))
    assert hv.baum_welch(small, DIARY).n_updates == 2
    assert hv.baum_welch(large, DIARY).log_likelihood > -34.4
    heights = hv.baum_welch(small, DIARY, tol=None, max_iter=20).log_likelihoods
    assert np.ptp(heights) < 0.15 and np.all(np.diff(heights, 2)[1:] > 0)


def test_the_landscape_has_two_equal_peaks_and_a_saddle():
    axes = {"across": ("emission", "Cold", 1), "up": ("emission", "Hot", 1)}
    view = view_of(hv.baum_welch(ICE, DIARY), "landscape", **axes, starts=[(0.02, 0.3), (0.05, 0.05)])
    right, left, saddle = view.trajectories
    assert left.log_likelihood == pytest.approx(right.log_likelihood, abs=1e-4)
    assert left.model.emission.probabilities[0].argmax() == 2
    assert view.plane.coordinates(saddle.model) == pytest.approx((0.4, 0.4))
    assert saddle.log_likelihood < left.log_likelihood - 1


def test_the_stories_of_the_three_optima():
    best, second, third = hv.restarts(2, DIARY, n=50, seed=0, progress=False).optima
    assert np.diag(best.model.transition).min() > 0.9
    assert second.model.emission.probabilities[:, 1].min() < 1e-4
    assert round(second.log_likelihood, 2) == -34.35
    assert np.diag(third.model.transition).max() < 1e-4


@pytest.mark.parametrize(("value", "height"), [(0, -33.5), (0.001, -31.56)])
def test_a_zero_costs_what_a_thousandth_does_not(value, height):
    start = with_entry(VAGUE, Entry("transition", 0, 1), value)
    assert round(hv.baum_welch(start, DIARY).log_likelihood, 2) == height


def test_viterbi_training_ends_lower():
    hard = hv.viterbi_training(VAGUE, DIARY)
    assert (hard.n_updates, round(hard.log_likelihood, 2)) == (3, -32.41)


def test_all_three_scores_prefer_two_states():
    seen, unseen = hv.sample(ICE, 200, seed=2).observations, hv.sample(ICE, 2000, seed=3).observations
    scores = hv.compare([1, 2, 3, 4], seen, held_out=[unseen], n=5, seed=0, progress=False).scores
    _, _, fit, aic, bic, held_out = np.transpose(scores)
    assert np.all(np.diff(fit) > 0) and aic.argmin() == bic.argmin() == held_out.argmax() == 1


def test_the_lesson_prints_the_published_trace_beside_its_own():
    published = json.loads((ROOT / "tests/inference/published.json").read_text("utf-8"))["earthquakes"]
    cells = nbformat.read(ROOT / "notebooks/06-counts-and-measurements.ipynb", as_version=4).cells
    printed = "".join(output.get("text", "") for cell in cells for output in cell.get("outputs", []))
    rows = re.findall(r"(\d+) +book (.*)\n +ours (.*) same", printed)
    assert len(rows) == 5
    for k, book, ours in rows:
        expected = published[f"em2_iter{k}_a12_a21_rate1_rate2_start1_negloglik"]
        assert list(map(float, book.split())) == list(map(float, ours.split())) == expected


def test_the_years_that_are_named():
    quakes, (rough, flow) = hv.examples.earthquakes().observations, hv.examples.nile()
    assert (quakes[1943 - 1900], quakes[1986 - 1900]) == (41, 6)
    assert (flow[1916 - 1871], flow[1913 - 1871], min(flow)) == (1120, 456, 456)
    fit, year = hv.baum_welch(rough, flow), 1916 - 1871
    first, last = (hv.posterior(model, flow).gamma for model in (rough, fit.model))
    assert last[year, 0] < 0.01 and first[year, 0] > 0.2 and fit.model.transition[1, 0] < 1e-6
    shares = last.mean(axis=0)
    mixture = fit.model.replace(start=shares, transition=[shares, shares])
    assert hv.viterbi(mixture, flow).path[year] == "High"
