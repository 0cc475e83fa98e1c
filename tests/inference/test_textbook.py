"""The recursions that open their files work on plain arrays, and need neither numba nor threads."""

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from oracle import cases, python, running

import hmmviz as hv
from hmmviz.inference.backward import backward_recursion
from hmmviz.inference.forward import forward_recursion
from hmmviz.inference.logs import Logs
from hmmviz.inference.viterbi import backtrace, viterbi_recursion


def test_plain_arrays_give_the_published_weather_trellis():
    model, _ = hv.examples.weather()
    alpha, beta, delta = np.empty((3, 3, 2))
    emissions = model.emission.probabilities.T
    forward_recursion(model.start, model.transition, emissions, alpha)
    backward_recursion(model.ending, model.transition, emissions, beta)
    viterbi_recursion(model.start, model.transition, emissions, delta)
    assert_allclose(alpha.sum(axis=1), [0.3, 0.1038, 0.033612])
    assert_allclose((alpha * beta).sum(axis=1), 0.033612)
    assert delta[-1].max() == pytest.approx(0.01344)
    assert model.names(backtrace(delta, model.transition, model.ending)) == ["Sunny", "Rainy", "Rainy"]


@given(cases(hard=True))
def test_the_fast_path_finds_the_path_of_the_backtrace(case):
    model, y = case
    with running("compiled"):
        if hv.log_likelihood(model, y) > -np.inf:
            best = hv.viterbi(model, y)
            path = backtrace(Logs(best._trellis.logs), Logs(model.log_transition), Logs(model.log_ending))
            assert path.tolist() == best.indices.tolist()


WORK = """
import hashlib, pickle, hmmviz as hv
from hmmviz._compiled import blocks
blocks.WORTH_A_THREAD = 0
model, y = hv.examples.ice_cream()
search = hv.restarts(2, y, n=50, max_iter=20, progress=False)
found = [run.log_likelihoods for run in search.runs], hv.smooth(model, y, y * 70).gamma
later = hv.forward(model, y * 70).log_alpha, hv.backward(model, y * 70).log_beta, hv.viterbi(model, y).delta
print(hashlib.sha256(pickle.dumps([found, later])).hexdigest())
"""
NO_NUMBA = "import sys; sys.modules['numba'] = None"
NO_THREADS = """
import threading
def refuse(*given):
    raise RuntimeError("can't start new thread")
threading.Thread.start = refuse
"""


def test_results_are_the_same_without_numba_or_threads(tmp_path):
    usual, *others = (python(lack + WORK, tmp_path) for lack in ("", NO_NUMBA, NO_THREADS))
    assert others == [usual, usual]
