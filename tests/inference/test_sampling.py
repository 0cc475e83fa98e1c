"""Samples, forecasts and the long run."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from oracle import I2, W

import hmmviz as hv

STOPPING = hv.examples.ice_cream_with_stop().model


def test_counting_a_long_sample_recovers_the_model():
    drawn = hv.sample(W, 100_000, seed=0)
    fitted = hv.count([zip(drawn.observations, drawn.states, strict=True)])
    assert_allclose(fitted.transition, W.transition, atol=0.01)
    assert_allclose(fitted.emission.probabilities, W.emission.probabilities, atol=0.01)


def test_numbers_come_from_their_states_distribution():
    normal = hv.sample(W.replace(emission=hv.Gaussian([0, 9], [1, 4])), 20_000, seed=0)
    counts = hv.sample(W.replace(emission=hv.Poisson([1, 4])), 20_000, seed=0)
    for drawn, mean in ((normal, 9), (counts, 4)):
        y = drawn.observations[drawn.indices == 1]
        assert [y.mean(), y.var()] == pytest.approx([mean, 4], rel=0.05)


@pytest.mark.parametrize("model", [hv.examples.time_flies().model, STOPPING])
def test_each_draw_lands_in_its_row(model):
    def landing(row, u):
        return np.searchsorted(np.cumsum(row), u, side="right")

    drawn = hv.sample(model, 300, seed=3)
    rows = [model.start, *model.exits[drawn.indices[:-1]]]
    assert list(map(landing, rows, drawn.draws.states)) == drawn.indices.tolist()
    codes = map(landing, model.emission.probabilities[drawn.indices], drawn.draws.emissions)
    assert [model.symbols[k] for k in codes] == drawn.observations
    assert drawn.stopped == (model is STOPPING)
    assert not drawn.stopped or landing(model.exits[drawn.indices[-1]], drawn.draws.stop) == model.n_states


def test_a_longer_sample_extends_a_shorter_one():
    assert hv.sample(W, 50, seed=1).observations[:20] == hv.sample(W, 20, seed=1).observations
    assert hv.sample(W, 50, seed=1).observations != hv.sample(W, 50, seed=2).observations


@pytest.mark.parametrize("seed", [None, 4, np.random.default_rng(0)])
def test_a_sample_can_be_replayed_on_another_model(seed):
    first = hv.sample(W, 9, seed)
    again = hv.sample(hv.examples.time_flies().model, first.cap, first.seed)
    assert again.draws.states.tolist() == first.draws.states.tolist()
    assert again.draws.emissions.tolist() == first.draws.emissions.tolist()


def test_with_stop_the_length_is_only_a_cap():
    assert np.mean([hv.sample(STOPPING, 10**15, seed=s).length for s in range(400)]) == pytest.approx(
        10, rel=0.15
    )
    for refused in (lambda: hv.forecast(STOPPING, [1]), lambda: hv.stationary(STOPPING)):
        with pytest.raises(ValueError, match="stop"):
            refused()


@pytest.mark.parametrize(
    ("transition", "expected"),
    [
        (W.transition, [4 / 7, 3 / 7]),
        ([[0, 1], [1, 0]], [0.5, 0.5]),
        (I2, W.start),
        ([[0.9, 0.1], [0, 1]], [0, 1]),
        ([[1, 1e-200], [3e-200, 1]], [0.75, 0.25]),
    ],
)
def test_stationary(transition, expected):
    assert_allclose(hv.stationary(W.replace(transition=transition)), expected, atol=1e-12)


def test_a_forecast_is_a_ratio_of_likelihoods():
    y = [0, 2, 2]
    ahead = hv.forecast(W, y, 7)
    for h in range(7):
        joint = np.array([hv.log_likelihood(W, [*y, *[None] * h, k]) for k in range(3)])
        assert_allclose(ahead.symbols[h], np.exp(joint - hv.log_likelihood(W, y)))
    model, counts = hv.examples.earthquakes()
    assert hv.forecast(model, counts, 500).mean[-1] == pytest.approx(20)
