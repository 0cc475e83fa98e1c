"""A search takes compiled leaps on two threads. Each run must still be the one that `baum_welch` makes."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
import pytest

import hmmviz as hv
from hmmviz._compiled.emissions import level
from hmmviz._compiled.kernel import loop
from hmmviz.learning import run as runs
from hmmviz.learning.leaps import Leaps
from hmmviz.learning.progress import Progress


def drawn(emission, length=400, count=1):
    n = len(emission) if isinstance(emission, np.ndarray) else emission.n_states
    model = hv.HMM(start=np.full(n, 1 / n), transition=0.8 * np.eye(n) + 0.2 / n, emission=emission)
    return [np.array(list(hv.sample(model, length, seed=seed).observations)) for seed in range(count)]


def with_holes(y):
    y[::7, 0] = np.nan
    return y


def mixture(means, *variances, **covariances):
    return hv.GaussianMixture(
        np.full(np.shape(means)[:2], 1 / len(means[0])), means, *variances, **covariances
    )


SYMBOLS = np.random.default_rng(0).dirichlet(np.ones(30), 3)
TILTED = [[1, 0.9, 0], [0.9, 1, -0.3], [0, -0.3, 2]]
CORNERS = 6 * np.array([np.eye(3), -np.eye(3)])
CLOUDS = mixture(CORNERS, covariances=np.broadcast_to(TILTED, (2, 3, 3, 3)))
CASES = {
    "symbols": (3, "categorical", lambda: drawn(SYMBOLS)),
    "many sequences": (3, "categorical", lambda: drawn(SYMBOLS, 9, 50)),
    "many states": (13, "categorical", lambda: drawn(SYMBOLS)),
    "counts": (3, "poisson", lambda: drawn(hv.Poisson([0.01, 3, 9]))),
    "large counts": (3, "poisson", lambda: drawn(hv.Poisson([5, 500, 1e5]), 100, 4)),
    "measurements": (3, "gaussian", lambda: drawn(hv.Gaussian([0, 2, 500], 1), 3001)),
    "vectors": (3, "gaussian", lambda: [with_holes(drawn(hv.Gaussian([[0, 1], [2, 0], [5, 5]], 1))[0])]),
    "correlated": (3, "gaussian-full", lambda: drawn(hv.Gaussian(np.eye(3), covariances=TILTED), 300, 2)),
    "mixtures": (2, "gaussian-mixture", lambda: drawn(mixture([[0, 9], [4, 500]], 1), 300, 2)),
    "mixed vectors": (2, mixture(CORNERS, 1), lambda: drawn(mixture(CORNERS, 1))),
    "mixed and correlated": (2, CLOUDS, lambda: drawn(CLOUDS, 900)),
    "spikes": (3, "gaussian", lambda: [np.r_[drawn(hv.Gaussian([0, 3], 1))[0].round(), 40]]),
}


@pytest.fixture(autouse=True)
def leaps_at_once():
    with patch("hmmviz.learning.workers.MANY", 0):
        yield


def assert_same(run, other):
    assert run.models == other.models and run.notes == other.notes
    assert run.log_likelihoods.tolist() == other.log_likelihoods.tolist()
    assert (run.stop_reason, run.collapsed) == (other.stop_reason, other.collapsed)


@pytest.mark.parametrize("name", CASES)
def test_each_run_is_the_one_that_baum_welch_makes_to_the_last_bit(name):
    n, family, make = CASES[name]
    leapt, from_model = [], Leaps.from_model

    def counted(*arguments):
        scores, rows = from_model(*arguments)
        leapt.append(len(scores))
        return scores, rows

    with patch.object(Leaps, "from_model", counted):
        search = hv.restarts(n, *make(), emission=family, max_iter=40)
    assert max(leapt) > 2 and not search.interrupted
    assert any(run.collapsed for run in search.runs) == (name == "spikes") or name.startswith("mix")
    for run in search.runs:
        assert_same(run, hv.baum_welch(run.models[0], *run.sequences, **run.settings))


@pytest.mark.parametrize("seed", range(32))
def test_awkward_data_and_models_give_the_same_bits_too(seed):
    """Outliers make passes untrusted, rounding brings floors, and gaps and stops rule leaps out."""
    rng = np.random.default_rng(seed)
    family = ["categorical", "poisson", "gaussian", "gaussian-mixture"][seed % 4]
    y = rng.poisson(rng.choice([0.2, 4, 4000], 12).repeat(10)) % (5 if family == "categorical" else 10**6)
    y = y + rng.choice([0, 1e-3, 1]) * rng.normal(size=120) * ("gaussian" in family)
    y[rng.integers(120, size=3 * (seed > 27))] = np.nan
    search = hv.restarts(3, *np.split(y, rng.choice([1, 3])), emission=family, seed=seed, max_iter=20)
    for run in search.runs:
        assert_same(run, hv.baum_welch(run.models[0], *run.sequences, **run.settings))
    stops = run.model.replace(transition=run.model.transition * 0.9, stop=[0.1] * 3)
    assert Leaps.of(run.algorithm, stops) is None


def in_trouble(seed):
    """A search with too many states, on data with lone values, repeats and a far-off origin."""
    rng = np.random.default_rng(seed)
    family, D = [("gaussian", 1), ("gaussian", 2), ("gaussian-mixture", 1), ("gaussian-full", 2)][seed % 4]
    y = 50 * (np.arange(200) % 8)[:, None] + rng.normal(size=(200, D)) * rng.choice([0, 1], (200, 1))
    y[rng.integers(200, size=2)] = rng.normal(0, 3000, (2, D))
    return hv.restarts(8, y + rng.choice([0, 1e9]), emission=family, seed=seed, max_iter=40, tol=None)


@pytest.mark.parametrize("seed", range(8))
def test_a_run_leaps_on_after_a_note_with_the_same_bits(seed):
    leapt, from_model = [0], Leaps.from_model

    def counted(*arguments):
        scores, rows = from_model(*arguments)
        leapt.append(len(scores) * bool(arguments[-1].found))
        return scores, rows

    with patch.object(Leaps, "from_model", counted):
        search = in_trouble(seed)
    assert max(leapt) > 2 or search.best.model.emission.family == "gaussian-full"
    assert any(run.notes for run in search.runs)
    for run in search.runs:
        assert_same(run, hv.baum_welch(run.models[0], *run.sequences, **run.settings))


def test_a_call_by_address_with_the_wrong_types_is_refused():
    table, peaks = np.zeros((4, 3)), np.zeros(4)
    words = level.bound(3, table, peaks, True).words
    for wrong in [(table, peaks.astype(np.float32), True), (table[:, ::2], peaks, True), (table,)]:
        with pytest.raises((TypeError, ValueError)):
            level.bound(3, *wrong)
    assert level.bound(3, table, peaks, True).words == words


@loop(writes="table")
def scale(table, by):
    table[0] *= by


def test_a_float_cannot_be_passed_by_address():
    with pytest.raises(TypeError, match="words"):
        scale.bound(1, np.ones(1), 2.0)


def test_short_leaps_a_thinned_history_an_executor_and_pickling_change_nothing():
    (y,) = drawn(SYMBOLS)
    settings = {"max_iter": 30, "tol": None}
    whole = hv.restarts(3, y, **settings)
    with patch("hmmviz.learning.leaps.CELLS", 12_000), patch.object(runs, "HISTORY", 700):
        thinned = hv.restarts(3, y, **settings)
    with ThreadPoolExecutor(2) as pool:
        pooled = hv.restarts(3, y, executor=pool, **settings)
    assert len(thinned.best.models.kept) < 10
    for other in (thinned, pickle.loads(pickle.dumps(pooled))):
        for pair in zip(whole.runs, other.runs, strict=True):
            assert_same(*pair)


def test_an_interrupt_stops_both_threads_and_keeps_their_work():
    (y,) = drawn(SYMBOLS)
    advance, both, met = Progress.advance, threading.Barrier(2, timeout=60), set()

    def interrupted(bar, rounds=1):
        if threading.current_thread() not in met:
            met.add(threading.current_thread())
            both.wait()
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        advance(bar, rounds)

    with patch.object(Progress, "advance", interrupted):
        search = hv.restarts(3, y, tol=None, max_iter=10**6)
    assert search.interrupted and [run.stop_reason for run in search.runs] == ["interrupted"] * 2
    assert all(len(run.models) == len(run.log_likelihoods) > 1 for run in search.runs)
    assert len(met) == 2


def test_an_error_on_the_second_thread_is_raised():
    from_model, failed = Leaps.from_model, threading.Event()

    def failing(*arguments):
        if threading.current_thread() is not threading.main_thread():
            failed.set()
            raise MemoryError
        failed.wait(60)
        return from_model(*arguments)

    with patch.object(Leaps, "from_model", failing), pytest.raises(MemoryError):
        hv.restarts(3, *drawn(SYMBOLS))
