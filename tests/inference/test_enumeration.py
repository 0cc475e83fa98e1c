"""Each algorithm against the list of all paths."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from oracle import cases, every_path, in_logs, log_emissions, random_hmm

import hmmviz as hv
from hmmviz.learning import expected_counts

log_sum = np.logaddexp.reduce


def close(ours, theirs):
    assert_allclose(ours, np.asarray(theirs, dtype=float), rtol=1e-10, atol=1e-11)


@settings(max_examples=150)
@given(cases())
def test_sums_over_paths(case):
    model, y = case
    x, scores = every_path(model, y)
    total, N = log_sum(scores), model.n_states
    forward, backward = hv.forward(model, y), hv.backward(model, y)
    close([hv.log_likelihood(model, y), forward.log_likelihood, backward.log_likelihood], [total] * 3)
    close(forward.log_emissions, log_emissions(model, y))
    close(forward.log_alpha, in_logs(model, y)[1])
    close(forward.log_alpha + backward.log_beta, [[log_sum(scores[at == i]) for i in range(N)] for at in x.T])
    assert (forward.impossible_at is None) == (total > -np.inf)
    if total == -np.inf:
        for call in (hv.posterior, hv.viterbi, hv.decode, hv.paths, hv.sample_posterior, expected_counts):
            with pytest.raises(hv.ImpossibleSequence, match=f"t = {forward.impossible_at + 1}"):
                call(model, y)
        return
    weights, at = np.exp(scores - total), np.eye(N)[x]
    gamma, xi = (
        np.einsum("p,pti->ti", weights, at),
        np.einsum("p,pti,ptj->tij", weights, at[:, :-1], at[:, 1:]),
    )
    posterior, counts = hv.posterior(model, y), expected_counts(model, y)
    close(posterior.gamma, gamma)
    close(posterior.xi, xi)
    if len(y) > 1:
        close(posterior.xi_at(-1), xi[-1])
    close([counts.start, counts.stop], gamma[[0, -1]])
    close(counts.transition, xi.sum(axis=0))
    close(counts.occupancy, gamma[[value is not None for value in y]].sum(axis=0))
    assert posterior.path_is_possible == (hv.score_path(model, y, posterior.path).log_probability > -np.inf)


@settings(max_examples=150)
@given(cases(), st.integers(1, 6))
@example(  # the second and third paths tie, but for rounding
    (
        hv.HMM(
            start=[0, 1, 0],
            transition=[[0, 0, 1], [0, 2 / 3, 1 / 3], [0, 1, 0]],
            emission=hv.Poisson([0, 0, 0]),
        ),
        [0] * 4,
    ),
    2,
)
def test_ranking_of_paths(case, k):
    model, y = case
    x, scores = every_path(model, y)
    possible = np.flatnonzero(scores > -np.inf)
    if not possible.size:
        return
    # Best first, and among equals the lowest state, from the last step backwards.
    order = sorted(possible, key=lambda p: (round(scores.max() - scores[p], 9), *x[p, ::-1]))
    listed, best = hv.paths(model, y), hv.viterbi(model, y)
    assert [path.indices.tolist() for path in listed] == x[order].tolist()
    close(listed.log_probabilities, scores[order])
    assert best.path == listed[0].path == hv.decode(model, y, y)[1].path
    close([best.log_probability, hv.score_path(model, y, best.path).log_probability], [scores.max()] * 2)
    assert listed[0].observations == hv.decode(model, y, y)[1].observations == best.observations
    few = hv.paths(model, y, k)
    assert [path.path for path in few] == [path.path for path in listed[:k]]
    assert (few.total, few.complete) == (len(order), k >= len(order))
    assert best.tied_last[0] == best.indices[-1]
    for t in range(1, len(y)):
        assert (
            best.tied(t, best.indices[t])[0] == best.backpointers[t, best.indices[t]] == best.indices[t - 1]
        )


@given(cases())
def test_a_cell_opens_into_its_paths(case):
    model, y = case
    t = len(y) // 2
    for i in range(model.n_states):
        ending = hv.paths(model, y[: t + 1], end=i)
        close(
            [log_sum(ending.log_probabilities), ending.log_likelihood],
            [hv.forward(model, y).log_alpha[t, i]] * 2,
        )
        if ending and hv.log_likelihood(model, y) > -np.inf:
            close(ending[0].log_probability, hv.viterbi(model, y).log_delta[t, i])


def test_k_best_of_a_long_sequence_are_distinct_and_truly_scored():
    model = random_hmm(np.random.default_rng(0), 3, "gaussian")
    y = hv.sample(model, 20_000, seed=0).observations
    found, best = hv.paths(model, y, k=8), hv.viterbi(model, y)
    assert found[0].path == best.path and found.total is None and not found.complete
    assert len({path.indices.tobytes() for path in found}) == 8
    close(found.log_probabilities, [hv.score_path(model, y, path.path).log_probability for path in found])
    assert [path.path for path in hv.paths(model, y, k=30)[:8]] == [path.path for path in found]


def test_posterior_paths_are_drawn_with_their_probability():
    model = hv.examples.ice_cream_with_stop().model.replace(
        transition=[[0.4, 0.1], [0.3, 0.6]], stop=[0.5, 0.1]
    )
    _, scores = every_path(model, [1, 3, 2])
    drawn = [path.indices @ [4, 2, 1] for path in hv.sample_posterior(model, [1, 3, 2], 4000, seed=0)]
    assert_allclose(np.bincount(drawn) / 4000, np.exp(scores - log_sum(scores)), atol=0.025)
