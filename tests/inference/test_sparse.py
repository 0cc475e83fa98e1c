"""A model with few arrows is worked along those alone, and gives what its whole table gives."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracle import in_logs, random_hmm, running

import hmmviz as hv
from hmmviz import _compiled
from hmmviz._compiled import arrows
from hmmviz.inference.result import read
from hmmviz.learning import expected_counts


def sparse_hmm(shape, N, seed=0):
    rng = np.random.default_rng(seed)
    present = np.eye(N) + np.eye(N, k=1)
    if shape != "left to right":
        present[np.arange(N), rng.integers(N, size=N)] = 1
    if shape == "hub":
        present[:, 3] = present[5] = 1
    if shape == "dead ends":
        present[:, [0, N - 1]] = 0
        present[:, 1] += present.sum(axis=1) == 0
    weights = present * rng.integers(1, 3, (N, N))  # Few values, so that paths tie.
    model = random_hmm(rng, N, "gaussian" if seed % 2 else "categorical")
    return model.replace(transition=weights / weights.sum(axis=1, keepdims=True))


def results(model, y):
    best, counts = hv.viterbi(model, y), expected_counts(model, y, y[:3])
    forward = hv.forward(model, y)
    tables = forward.filtered, forward.log_alpha, hv.backward(model, y).log_beta, best.log_delta
    return hv.log_likelihood(model, y), counts.transition, best.indices, best.backpointers, *tables


@pytest.mark.parametrize("N", [45, 131])
@pytest.mark.parametrize("shape", ["left to right", "scattered", "hub", "dead ends"])
def test_arrows_give_the_bits_of_the_whole_table_compiled_or_not(shape, N, monkeypatch):
    monkeypatch.setattr(arrows, "GATHERING", 2)
    monkeypatch.setattr("hmmviz._compiled.trellises.MANY_TERMS", 0)
    model = sparse_hmm(shape, N)
    y = hv.sample(model, 40, seed=0).observations
    assert all(isinstance(each, arrows.Arrows) for each in arrows.both_ways(model.transition))
    with running("compiled"):
        compiled = results(model, y)
    with running("uncompiled"):
        uncompiled = results(model, y)
        monkeypatch.setattr(arrows, "FEWEST", np.inf)
        for ours, *others in zip(compiled, uncompiled, results(model, y), strict=True):
            assert_array_equal(ours, others[0])
            assert_array_equal(ours, others[1])


@settings(max_examples=12)
@given(st.sampled_from(["left to right", "scattered", "dead ends"]), st.integers(0, 1000))
def test_sparse_models_match_a_reference_in_logs(shape, seed):
    model = sparse_hmm(shape, 131, seed)
    y = hv.sample(random_hmm(np.random.default_rng(seed), 2, model.emission.family), 60, seed=0).observations
    total, log_alpha, log_beta, moves, best = (np.asarray(each, float) for each in in_logs(model, y))
    with running("compiled"):
        assert_allclose(hv.log_likelihood(model, y), total, rtol=1e-11)
        assert_allclose(hv.viterbi(model, y).log_probability, best, rtol=1e-11)
        assert_allclose(hv.forward(model, y).log_alpha, log_alpha, rtol=1e-11)
        assert_allclose(hv.backward(model, y).log_beta, log_beta, rtol=1e-11, atol=1e-12)
        assert_allclose(expected_counts(model, y).transition, moves, rtol=1e-9, atol=1e-100)


@pytest.mark.parametrize("shape", ["left to right", "hub"])
def test_counts_in_logs_match_a_reference(shape):
    model = sparse_hmm(shape, 45, seed=1).replace(start=np.eye(45)[0])
    y = np.array(hv.sample(model, 60, seed=0).observations)
    y[[1, 30, 31]] = 400, -400, 400
    assert np.isnan(_compiled.log_likelihoods(model.chain, read(model, y).blocks(model.emission))).all()
    moves = in_logs(model, y)[3].astype(float)
    assert_allclose(expected_counts(model, y).transition, moves, rtol=1e-9, atol=1e-100)
    assert_allclose(hv.posterior(model, y).xi.sum(axis=0), moves, rtol=1e-9, atol=1e-100)


def test_a_table_is_searched_once_and_forgotten_with_its_model(monkeypatch):
    searches, search, before = [], arrows._search, set(arrows._known)
    monkeypatch.setattr(arrows, "_search", lambda *given: searches.append(given[1]) or search(*given))
    for seed in (0, 2, 4):  # A new table may be given the address of the one before it.
        model = sparse_hmm("scattered", 131, seed)
        y = hv.sample(model, 5, seed=0).observations
        for _ in range(3):
            assert_allclose(hv.log_likelihood(model, y), float(in_logs(model, y)[0]), rtol=1e-11)
        del model
        assert set(arrows._known) <= before
    assert len(searches) == 3


def test_using_a_model_adds_nothing_to_its_pickle():
    model = sparse_hmm("scattered", 45, seed=1)
    before, y = len(pickle.dumps(model)), hv.sample(model, 5, seed=0).observations
    xi, found = hv.posterior(model, y).xi, results(model, y)
    stored = pickle.dumps(model)
    assert len(stored) == before
    assert_array_equal(hv.posterior(pickle.loads(stored), y).xi, xi)
    assert_array_equal(results(pickle.loads(stored), y)[1], found[1])
