"""Where scaling alone goes wrong, and where compiled code could part from numpy."""

import itertools
import math
import tracemalloc
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal
from oracle import I2, U2, W, cases, in_logs, random_hmm, running

import hmmviz as hv
from hmmviz._compiled import as_factors
from hmmviz._compiled.kernel import loop
from hmmviz.learning import expected_counts
from hmmviz.model import TooLarge

STUCK = hv.HMM(start=[0.5, 0.5], transition=I2, emission=[[0.9, 0.1], [0.1, 0.9]])


@pytest.fixture(params=["compiled", "uncompiled"])
def both_ways(request):
    with running(request.param):
        yield


@pytest.mark.parametrize("y", [[0] * 400 + [1] * 800, [1] * 800 + [0] * 400])
def test_a_state_that_falls_far_behind_is_not_lost(both_ways, y):
    assert hv.log_likelihood(STUCK, y) == pytest.approx(-1006.0155969, abs=1e-7)
    assert_allclose(hv.posterior(STUCK, y).gamma, [[0, 1]] * 1200, atol=1e-12)
    assert_allclose(expected_counts(STUCK, [0], y, [1]).transition, [[0, 0], [0, 1199]], atol=1e-9)


def test_a_long_sequence_keeps_every_cell(both_ways):
    result = hv.forward(W, [0, 1, 2] * 400)
    assert result.log_likelihood == pytest.approx(-1395.526007, abs=1e-6)
    assert np.isfinite(result.log_alpha).all() and np.isfinite(hv.backward(W, [0, 1, 2] * 400).log_beta).all()


def test_an_outlier(both_ways):
    model = hv.HMM(start=[0.5, 0.5], transition=U2, emission=hv.Gaussian([0, 1], 1))
    assert hv.log_likelihood(model, [0, 50, 1]) == pytest.approx(-1204.388103, abs=1e-6)
    assert hv.viterbi(model, [0.6, 1e9, 0.4, 0.501]).path == [1, 1, 0, 1]
    assert_allclose(hv.posterior(model, [0, 1e9, 0]).xi_at(0).sum(axis=1), hv.posterior(model, [0]).gamma[0])


def test_a_density_can_exceed_one():
    model = hv.HMM(start=[1], transition=[[1]], emission=hv.Gaussian([0], [1e-4]))
    assert hv.log_likelihood(model, [0, 0, 0]) == pytest.approx(11.058695, abs=1e-6)
    assert model.emission.is_density and not W.emission.is_density


def test_an_impossible_sequence(both_ways):
    model, y = hv.HMM(start=[1, 0], transition=I2, emission=I2), [0, 1, 0]
    assert hv.log_likelihood(model, y) == -math.inf
    for call in (hv.viterbi, hv.posterior, hv.paths, hv.baum_welch, hv.viterbi_training, hv.forecast):
        with pytest.raises(hv.ImpossibleSequence, match="t = 2"):
            call(model, y)
    for call in (hv.decode, hv.baum_welch):
        with pytest.raises(hv.ImpossibleSequence, match=r"Sequence 2 .* t = 2"):
            call(model, [0], y, [0])
    result = hv.forward(model, y)
    assert result.alpha.tolist() == result.filtered.tolist() == [[1, 0], [0, 0], [0, 0]]
    assert result.impossible_at == 1


@pytest.mark.parametrize(("N", "T"), [(2, 1), (3, 5), (3, 70_000), (300, 3)])
def test_when_every_path_ties_the_lowest_state_wins(N, T):
    model = hv.HMM(start=np.full(N, 1 / N), transition=np.full((N, N), 1 / N), emission=[[0.3, 0.7]] * N)
    y = np.arange(T) % 2
    best = hv.viterbi(model, y)
    assert not best.indices.any() and not hv.posterior(model, y).indices.any()
    assert best.tied_last == tuple(range(N)) and best.tied(-1, 1) == tuple(range(N)) * (T > 1)
    assert not hv.paths(model, y[:3000], k=2)[0].indices.any()


def test_a_tie_that_rounding_would_break(both_ways):
    y = np.random.default_rng(0).permutation([0, 1] * 1500)
    for order in ([0, 1], [1, 0]):
        best = hv.viterbi(STUCK.permute(order), y)
        assert best.tied_last == (0, 1) and not best.indices.any()


def test_the_best_states_may_be_an_impossible_path():
    model = hv.HMM(start=[0.4, 0.3, 0.3], transition=[[1, 0, 0], [0, 0, 1], [0, 0, 1]], emission=[[1]] * 3)
    assert hv.viterbi(model, [0, 0]).path == [0, 0]
    assert hv.posterior(model, [0, 0]).path == [0, 2] and not hv.posterior(model, [0, 0]).path_is_possible


def check_against_logs(model, y):
    total, log_alpha, log_beta, moves, best = in_logs(model, y)
    assert_allclose(hv.log_likelihood(model, y), float(total), rtol=1e-9, atol=1e-12)
    assert_allclose(hv.forward(model, y).log_alpha, log_alpha.astype(float), rtol=1e-9, atol=1e-11)
    assert_allclose(hv.backward(model, y).log_beta, log_beta.astype(float), rtol=1e-9, atol=1e-11)
    if total > -np.inf:
        gamma = np.exp(log_alpha + log_beta - total).astype(float)
        assert_allclose(hv.posterior(model, y).gamma, gamma, rtol=1e-9, atol=1e-100)
        assert_allclose(expected_counts(model, y).transition, moves.astype(float), rtol=1e-9, atol=1e-100)
        found = hv.viterbi(model, y)
        scores = [found.log_probability, hv.score_path(model, y, found.path).log_probability]
        assert_allclose(scores, float(best), rtol=1e-9, atol=1e-12)


@settings(max_examples=300)
@given(cases(hard=True))
def test_hard_cases_match_a_reference_in_logs(case):
    with running("compiled"):
        check_against_logs(*case)


def test_more_states_than_are_ever_compiled(monkeypatch):
    for module in ("rows", "kernel"):
        monkeypatch.setattr(f"hmmviz._compiled.{module}.WIDEST", 100)
    model = random_hmm(np.random.default_rng(1), 101)
    check_against_logs(model, hv.sample(model, 2, seed=0).observations)


def test_more_states_than_a_byte_can_point_to(both_ways):
    model = random_hmm(np.random.default_rng(1), 260).replace(transition=np.roll(np.eye(260), 1, axis=1))
    assert hv.viterbi(model.replace(start=np.eye(260)[255]), [0] * 6).path == [255, 256, 257, 258, 259, 0]


def test_trellises_of_a_large_problem():
    model = random_hmm(np.random.default_rng(1), 17, "gaussian")
    y = hv.sample(model, 20_000, seed=0).observations
    p = hv.posterior(model, y)
    assert_allclose(np.exp(p.forward.log_alpha + p.backward.log_beta - p.log_likelihood), p.gamma, rtol=1e-8)
    assert_allclose(p.forward.log_alpha[:50], in_logs(model, y[:50])[1].astype(float), rtol=1e-12)
    assert_allclose(p.backward.log_beta[-50:], in_logs(model, y[-50:])[2].astype(float), rtol=1e-12)


def everything(model, y):
    p, best = hv.posterior(model, y), hv.viterbi(model, y)
    fitted = hv.baum_welch(model, y, y[:3], max_iter=2).model
    tables = [
        p.gamma,
        p.forward.log_alpha,
        p.backward.log_beta,
        best.indices,
        best.log_delta,
        best.backpointers,
    ]
    return [*tables, hv.log_likelihood(model, y), fitted.transition, *fitted.emission.parameters.values()]


@pytest.mark.parametrize("family", ["categorical", "poisson", "vector"])
@pytest.mark.parametrize("N", [1, 2, 3, 17, 53, 70])
def test_compiled_and_uncompiled_give_the_same_bits(N, family):
    model = random_hmm(np.random.default_rng(N), N, family)
    y = hv.sample(model, 150, seed=0).observations
    with running("compiled"):
        compiled = everything(model, y)
    with running("uncompiled"):
        for ours, theirs in zip(everything(model, y), compiled, strict=True):
            assert_array_equal(ours, theirs)


@pytest.mark.parametrize("family", ["gaussian", "vector"])
@pytest.mark.parametrize("N", [2, 4, 5, 8])
def test_short_rows_with_gaps_match_a_reference_and_give_the_same_bits(N, family):
    model = random_hmm(np.random.default_rng(N), N, family)
    y = np.array(hv.sample(model, 90, seed=0).observations)
    y.reshape(-1)[::7] = y[20:23] = np.nan
    total, log_alpha, log_beta, _, best = (np.asarray(each, float) for each in in_logs(model, y))
    with running("compiled"):
        compiled = everything(model, y)
        assert_allclose(hv.posterior(model, y).gamma, np.exp(log_alpha + log_beta - total), rtol=1e-10)
        path = hv.viterbi(model, y).indices
        assert hv.score_path(model, y, path).log_probability == pytest.approx(best, rel=1e-12)
    with running("uncompiled"):
        for ours, theirs in zip(everything(model, y), compiled, strict=True):
            assert_array_equal(ours, theirs)


@pytest.mark.parametrize("family", ["categorical", "poisson", "gaussian"])
def test_sequences_that_straddle_blocks(family):
    model = random_hmm(np.random.default_rng(2), 2, family)
    ys = [np.array(hv.sample(model, T, seed=T).observations) for T in (5, 65_531, 1, 140_000, 7)]
    assert hv.log_likelihood(model, *ys) == pytest.approx(
        sum(hv.posterior(model, y).log_likelihood for y in ys)
    )
    for y, path in zip(ys, hv.decode(model, *ys), strict=True):
        assert path.log_probability == pytest.approx(hv.viterbi(model, y).log_delta[-1].max(), rel=1e-12)
        assert path.log_probability == pytest.approx(
            hv.score_path(model, y, path.indices).log_probability, rel=1e-12
        )


def test_our_exp_is_good_to_the_last_places(both_ways):
    x = np.concatenate([[0, -1e-300, -math.inf], -np.random.default_rng(0).uniform(0, 707, 20_000)])
    assert_allclose(as_factors(np.column_stack([x, np.zeros(len(x))]))[0][:, 0], np.exp(x), rtol=4.5e-16)


@pytest.mark.parametrize("count", [0, 1, 3, 100, 101, 511, 512, 5000])
@pytest.mark.parametrize("largest", [0, 10**6])  # Small counts alone, and beside a large one.
def test_poisson_keeps_its_digits(both_ways, count, largest):
    rates = [1e-300, 1e9, *(max(count, 1) * np.array([0.5, 0.81, 0.82, 0.999, 1, 1.22, 1.23]))]
    log_factorial = Decimal(math.factorial(count)).ln()
    exact = [float(count * Decimal(rate).ln() - Decimal(rate) - log_factorial) for rate in rates]
    table = hv.Poisson([0, *rates]).log_table(np.array([count, largest]))
    assert_allclose(table[0], [-math.inf if count else 0, *exact], rtol=5e-13)


@pytest.mark.parametrize("family", ["categorical", "poisson", "gaussian"])
def test_the_likelihood_needs_less_memory_than_its_input(family):
    model = random_hmm(np.random.default_rng(0), 17, family)
    y = np.random.default_rng(0).integers(4, size=1_000_000).astype(float if family == "gaussian" else int)
    hv.log_likelihood(model, y)
    tracemalloc.start()
    hv.log_likelihood(model, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < y.nbytes


def test_what_cannot_fit_is_refused_with_what_to_call():
    with pytest.raises(TooLarge, match=r"k=10.*log_likelihood"):
        hv.paths(W, [0] * 200)
    result = hv.posterior(random_hmm(np.random.default_rng(0), 53), [0] * 40_000)
    with pytest.raises(TooLarge, match="xi_at"):
        _ = result.xi
    assert_allclose(result.xi_at(123).sum(axis=1), result.gamma[123])
    for call in (
        lambda: hv.sample(W, 10**12),
        lambda: hv.forecast(W, [0], 10**12),
        lambda: hv.restarts(10**6, [0, 1]),
    ):
        with pytest.raises(TooLarge):
            call()


@pytest.mark.parametrize("repeats", [1, 30])  # A long sequence is tabulated by count, a short one by step.
@pytest.mark.parametrize("least", [0, 7, 600])
def test_counts_with_gaps(both_ways, repeats, least):
    model = random_hmm(np.random.default_rng(0), 3).replace(emission=hv.Poisson(least + np.array([1, 5, 11])))
    y = [None, least, least + 12, None, None, least + 3, None] * repeats
    check_against_logs(model, y)
    counts = np.array(y, dtype=float)
    gamma = hv.posterior(model, y).gamma[counts == counts]
    rates = hv.baum_welch(model, counts, [None], y, max_iter=1).model.emission.rates
    assert_allclose(rates, counts[counts == counts] @ gamma / gamma.sum(axis=0))


@pytest.mark.parametrize("lengths", [[1, 1], [1, 40_000], [40_000, 1], [30, 70_000, 2, 900], [20] * 500])
@pytest.mark.parametrize("n", [2, 17])
def test_two_cores_give_the_bits_of_one(lengths, n, monkeypatch):
    model = hv.random_model(n, range(5), seed=n)
    ys = [hv.sample(model, length, seed=seed).observations for seed, length in enumerate(lengths)]

    def results(threshold):
        monkeypatch.setattr("hmmviz._compiled.blocks.WORTH_A_THREAD", threshold)
        best, fitted = hv.decode(model, *ys), hv.baum_welch(model, *ys, max_iter=1).model
        arrays = best.indices, best.log_probabilities, hv.smooth(model, *ys).gamma
        return hv.log_likelihood(model, *ys), fitted, [array.tobytes() for array in arrays]

    assert results(0) == results(np.inf)


def test_the_best_of_many_tied_paths_are_those_that_switch_once_and_earliest():
    model = hv.HMM(start=[0.5, 0.5], transition=[[0.9, 0.1], [0.1, 0.9]], emission=[[1], [1]])
    found = hv.paths(model, [0] * 400, k=5)
    assert [int(path.indices.sum()) for path in found] == [0, 400, 1, 2, 3]
    assert found.log_probabilities - found.log_probabilities[0] == pytest.approx(np.log([1, 1, *[1 / 9] * 3]))


@loop(writes="seen")
def three_ranges(start, stop, step, seen):
    for k in range(stop):
        seen[0, 9 + k] += 1
    for k in range(start, stop):
        seen[1, 9 + k] += 1
    for k in range(start, stop, step):
        seen[2, 9 + k] += 1


def test_machine_code_counts_as_python_does():
    for bounds in itertools.product(range(-4, 5), range(-4, 5), [-3, -1, 1, 2]):
        compiled, plain = np.zeros((2, 3, 20))
        three_ranges.sized(math.inf, 1)(*bounds, compiled)
        three_ranges.source(*bounds, plain)
        assert_array_equal(compiled, plain)
    assert three_ranges.kernels[1, False].machine_code
