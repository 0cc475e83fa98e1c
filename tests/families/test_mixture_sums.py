"""A mixture's factors and shares are made without logs. They must agree with the formula in logs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import hmmviz as hv

MIXTURES = {
    "close": ([[0.3, 0.7], [0.5, 0.5]], [[0, 2], [1, 3]]),
    "a state that underflows": ([[0.3, 0.7], [0.5, 0.5]], [[0, 2], [60, 60.01]]),
    "the nearest component has no weight": ([[0, 1], [0.5, 0.5]], [[0, 50], [-50, -50.01]]),
}


@pytest.mark.parametrize("length", [5, 40_000])
@pytest.mark.parametrize("name", MIXTURES)
def test_likelihoods_and_counts_are_those_of_the_formula(name, length):
    weights, means = map(np.array, MIXTURES[name])
    family, y = hv.GaussianMixture(weights, means, 1), np.random.default_rng(0).normal(size=length)
    with np.errstate(divide="ignore"):
        terms = np.log(weights) + stats.norm.logpdf(y[:, None, None], means)
    logs = special.logsumexp(terms, axis=2)
    assert_allclose(family.log_likelihoods(y), logs, rtol=1e-13)
    counts = family.statistics(y, np.ones((length, 2)))["counts"]
    assert_allclose(counts, special.softmax(terms, axis=2).sum(axis=0), rtol=1e-11)
    for state in (0, 1):
        model = hv.HMM(start=np.eye(2)[state], transition=np.eye(2), emission=family)
        assert_allclose(hv.log_likelihood(model, np.r_[y, np.nan]), logs[:, state].sum(), rtol=1e-11)
        assert_allclose(hv.forward(model, y).log_alpha[:, state], logs[:, state].cumsum(), rtol=1e-11)


@pytest.mark.parametrize("dimensions", [2, 7, 30])
def test_correlated_components_share_an_observation_at_which_they_all_underflow(dimensions):
    rng = np.random.default_rng(dimensions)
    means = np.array([0, 60])[:, None, None] + rng.normal(0, 0.01, (2, 3, dimensions))
    covariances = np.broadcast_to(np.eye(dimensions), (2, 3, dimensions, dimensions))
    family = hv.GaussianMixture([[0.2, 0.3, 0.5]] * 2, means, covariances=covariances)
    y = rng.normal(size=(50, dimensions))
    terms = np.log(family.weights) + stats.norm.logpdf(y[:, None, None], means).sum(axis=3)
    counts = family.statistics(y, np.ones((50, 2)))["counts"]
    assert_allclose(counts, special.softmax(terms, axis=2).sum(axis=0), rtol=1e-9)
