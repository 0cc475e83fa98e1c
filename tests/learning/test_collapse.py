"""Spikes never win, and real constant states do."""

import numpy as np
import pandas as pd
import pytest

import hmmviz as hv


def spells(rng, length, stay=0.9):
    return np.cumsum(rng.random(length) > stay) % 2


def with_values(y, steps, values):
    y[steps] = values
    return y


def narrowest(run):
    return run.model.emission.variances.min()


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: spells(rng, 300) * rng.normal(40, 1, 300),
        lambda rng: np.arange(300) % 2 * rng.normal(40, 1, 300),
        lambda rng: spells(rng, 300) * rng.normal(40, 1, 300).round(),
        lambda rng: spells(rng, 300) * 5.0,
        lambda rng: spells(rng, 365, 0.7) * rng.gamma(0.8, 6, 365),
        lambda rng: spells(rng, 365, 0.7) * rng.gamma(0.8, 6, 365).round(),
        lambda rng: (rng.random(365) < 0.35) * rng.exponential(5, 365).round(1),
    ],
    ids=["off and on", "alternating", "rounded", "square wave", "rain", "whole mm", "showers"],
)
def test_a_constant_state_that_nothing_else_explains_is_real(make):
    comparison = hv.compare([1, 2], make(np.random.default_rng(0)), emission="gaussian")
    best = comparison.fits[2].best
    assert comparison.n_states == 2 and not best.collapsed
    assert narrowest(best) < 1e-6 and np.abs(best.model.emission.means).min() < 1e-6


def test_a_state_may_be_constant_in_one_dimension():
    rng = np.random.default_rng(0)
    y = np.column_stack([spells(rng, 400) * rng.gamma(0.8, 6, 400), rng.normal(10, 3, 400)])
    best = hv.restarts(2, y, emission="gaussian").best
    assert not best.collapsed and narrowest(best) < 1e-6


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(10, 0.5, 400).round(),
        lambda rng: rng.normal(10, 1, 400).round(),
        lambda rng: rng.normal(10, 3, 400).round(),
        lambda rng: with_values(rng.normal(20, 3, 300), slice(100, 140), 21),
        lambda rng: with_values(rng.normal(size=200), [5, 50, 70], 9),
        lambda rng: with_values(rng.normal(size=200), [5, 6, 7], rng.normal(9, 0.002, 3)),
    ],
    ids=["coarse", "rounded", "finer", "stuck", "a handful", "a close handful"],
)
def test_a_spike_never_wins(make, seed):
    comparison = hv.compare([1, 2, 3], make(np.random.default_rng(seed)), emission="gaussian", seed=seed)
    assert narrowest(comparison.fits[comparison.n_states].best) > 0.01


def test_the_geysers_coded_values_never_win():
    if not (file := hv.datasets.folder() / "geyser.csv").exists():
        pytest.skip("The geyser's record is not in the data folder")
    y = pd.read_csv(file)["duration"]
    coded = hv.Gaussian([2, 4, 4.3], [0.1, 1e-3, 0.2])
    spike = hv.baum_welch(hv.random_model(3, y, emission="gaussian").replace(emission=coded), y)
    comparison = hv.compare([2, 3, 4], y, emission="gaussian")
    assert spike.collapsed and spike.log_likelihood > max(score.log_likelihood for score in comparison.scores)
    assert all(narrowest(fit.best) > 0.005 for fit in comparison.fits.values())


def test_a_collapsed_run_does_not_beat_a_sound_one():
    search = hv.restarts(4, hv.examples.nile().observations, emission="gaussian", n=30)
    highest = max(search.runs, key=lambda run: run.log_likelihood)
    assert highest.collapsed and highest.model.emission.variances.min() < 1e-3
    assert search.best.log_likelihood == max(run.log_likelihood for run in search.runs if not run.collapsed)
    flags = [optimum.best.collapsed for optimum in search.optima]
    assert search.optima[0].best is search.best and flags == sorted(flags) and "collapsed" in repr(search)


@pytest.mark.parametrize("constant_column", [False, True])
def test_a_number_of_states_that_only_collapses_is_not_chosen(constant_column):
    y = np.append(np.random.default_rng(0).normal(size=60), 9.0)
    y = np.column_stack([y, np.ones(61)]) if constant_column else y
    comparison = hv.compare([1, 2], y, emission="gaussian", n=3)
    one, two = comparison.scores
    assert comparison.collapsed == (2,) and two.bic < one.bic and comparison.n_states == 1
    assert repr(comparison).endswith("collapsed")


def test_tight_clusters_at_the_floor_have_not_collapsed():
    y = np.random.default_rng(0).normal(size=200) + np.repeat([0, 1e6], 100)
    comparison = hv.compare([1, 2], y, emission="gaussian", n=3)
    best = comparison.fits[2].best
    assert best.notes[0].kind == "variance_floor" and not best.collapsed and comparison.n_states == 2


def assert_no_run_falls(search):
    for run in search.runs:
        assert np.diff(run.log_likelihoods).min() > -1e-7


@pytest.mark.parametrize("family", ["gaussian", "gaussian-full", "gaussian-mixture"])
@pytest.mark.parametrize("gaps", [0, 20])
@pytest.mark.parametrize("others", [0, 1])
def test_which_number_a_constant_column_holds_changes_no_fit(family, gaps, others):
    x = np.random.default_rng(0).normal(size=120) + np.repeat([0, 4, 0], 40)
    scores = []
    for constant in (7, 0, 0.1, 1e-60):
        y = np.column_stack([np.full(120, constant), x * others + constant, np.full(120, constant)])
        y[:gaps, 0] = np.nan
        search = hv.restarts(2, y, emission=family, n=3, max_iter=30)
        assert_no_run_falls(search)
        scores.append(search.best.log_likelihood)
    assert scores == pytest.approx([scores[0]] * 4, abs=0.1)


@pytest.mark.parametrize("family", ["gaussian", "gaussian-mixture"])
@pytest.mark.parametrize("origin", [1e9, 1e12 + 0.1])
def test_a_constant_state_far_from_the_origin_keeps_its_exact_value(family, origin):
    search = hv.restarts(3, np.repeat([0.0, 1, 0, 1], 50) + origin, emission=family)
    assert_no_run_falls(search)
    assert {origin, origin + 1} <= set(search.best.model.emission.means.ravel())


def test_data_whose_variance_overflows_are_refused_by_name():
    with pytest.raises(ValueError, match=r"1e\+200, which is too large to square"):
        hv.restarts(2, [*range(50), 1e200], emission="gaussian")
