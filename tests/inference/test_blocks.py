"""Two cores share long data in blocks. Neither the cuts nor the threads may show in a result."""

import os
import sys
import threading
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from oracle import cases, in_logs, python, random_hmm, running

import hmmviz as hv
from hmmviz import _compiled
from hmmviz._compiled import blocks, cores
from hmmviz.learning import expected_counts


@given(
    st.lists(st.sampled_from([1, 2, 50, 3_000, 70_000, 400_000]), min_size=1, max_size=12),
    st.sampled_from([1, 2, 17, 300]),
    st.sampled_from([0, 1, 39]),
)
def test_blocks_cover_each_step_once_and_know_their_sequences(lengths, width, scoring):
    bounds = np.cumsum([0, *lengths])
    found = blocks.plan(bounds, width, scoring).blocks
    assert (found[0].steps.start, found[0].depth, found[-1].steps.stop) == (0, 0, bounds[-1])
    for before, block in pairwise(found):
        assert block.steps.start == before.steps.stop
        assert block.depth == (0 if block.steps.start in bounds else before.depth + 1)
    for steps, sequences, own, _, goes_on in found:
        assert goes_on == (steps.stop not in bounds)
        whole = bounds[sequences.start : sequences.stop + 1]
        assert_array_equal(own + steps.start, whole.clip(steps.start, steps.stop))
        assert (np.diff(own) > 0).all()


def in_tiny_blocks():
    return patch.multiple(blocks, BLOCK=23, WORTH_A_THREAD=0, WAKING=0)


@settings(max_examples=120)
@given(cases(hard=True))
def test_hard_cases_in_tiny_blocks_match_a_reference_in_logs(case):
    (model, y), (total, log_alpha, log_beta, moves, best) = case, in_logs(*case)
    with running("compiled"), in_tiny_blocks(), patch.object(_compiled, "is_long", lambda *shape: True):
        assert_allclose(hv.log_likelihood(model, y, y), 2 * float(total), rtol=1e-9, atol=1e-12)
        forward = hv.forward(model, y)
        assert_allclose(forward.filtered, np.exp(forward.log_filtered), rtol=1e-9, atol=1e-200)
        assert_allclose(forward.log_alpha, log_alpha.astype(float), rtol=1e-9, atol=1e-11)
        assert_allclose(hv.backward(model, y).log_beta, log_beta.astype(float), rtol=1e-9, atol=1e-11)
        if total > -np.inf:
            gamma = np.exp(log_alpha + log_beta - total).astype(float)
            assert_allclose(hv.posterior(model, y).gamma, gamma, rtol=1e-9, atol=1e-100)
            counts = expected_counts(model, y, y).transition
            assert_allclose(counts, 2 * moves.astype(float), rtol=1e-9, atol=1e-100)
            for path in hv.decode(model, y, y):
                scores = path.log_probability, hv.score_path(model, y, path.indices).log_probability
                assert_allclose(scores, float(best), rtol=1e-9, atol=1e-12)
            assert hv.sample_posterior(model, y, seed=0)[0].log_probability > -np.inf


def everything(model, ys):
    fitted, y = hv.baum_welch(model, *ys, max_iter=2).model, ys[0]
    return [
        hv.log_likelihood(model, *ys),
        *(path.indices for path in hv.decode(model, *ys)),
        hv.posterior(model, y).gamma,
        hv.forward(model, y).log_alpha,
        hv.backward(model, y).log_beta,
        fitted.transition,
        *fitted.emission.parameters.values(),
    ]


@pytest.mark.parametrize("family", ["categorical", "poisson", "vector"])
def test_one_core_two_cores_and_several_callers_give_the_same_bits(family):
    model = random_hmm(np.random.default_rng(0), 3, family)
    ys = [np.array(hv.sample(model, T, seed=T).observations) for T in (90_000, 1, 40, 50_000)]
    with patch.object(cores, "on_both_cores", lambda work: work()):
        alone = everything(model, ys)
    found = []
    callers = [threading.Thread(target=lambda: found.append(everything(model, ys))) for _ in range(3)]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    assert len(found) == len(callers)
    for shared in [everything(model, ys), *found]:
        for ours, theirs in zip(shared, alone, strict=True):
            assert_array_equal(ours, theirs)


def test_turns_are_taken_in_order():
    order = []

    def task(k, turn):
        np.sort(np.random.default_rng(k).random(30_000 * (k % 3)))
        with turn:
            order.append(k)

    cores.relay(task, range(40))
    assert order == list(range(40))


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("failing", range(4))
def test_a_failed_task_stops_the_relay_and_frees_the_second_core(error, failing):
    def task(k, turn):
        np.sort(np.random.default_rng(k).random(50_000))
        if k == failing:
            raise error
        with turn:
            pass

    with pytest.raises(error):
        cores.relay(task, range(30))
    meeting = threading.Barrier(2, timeout=20)
    while cores._helper_of(os.getpid()).hired.locked():
        pass  # It may still be waking for work that the caller finished alone.
    assert sorted(cores.side_by_side(meeting.wait, meeting.wait)) == [0, 1]


def test_first_calls_from_many_threads_start_one_helper(tmp_path):
    code = """
import threading
from concurrent.futures import ThreadPoolExecutor
from hmmviz._compiled import side_by_side
meeting = threading.Barrier(16, timeout=20)
with ThreadPoolExecutor(16) as pool:
    list(pool.map(lambda _: (meeting.wait(), side_by_side(int, int)), range(16)))
print(sum(thread.name == "hmmviz" for thread in threading.enumerate()))
"""
    assert python(code, tmp_path) == ["1"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks safely.")
def test_a_forked_process_gets_a_second_core_of_its_own(tmp_path):
    code = """
import os, threading
from hmmviz._compiled import side_by_side
def meet():
    meeting = threading.Barrier(2, timeout=20)
    return sum(side_by_side(meeting.wait, meeting.wait))
meet()
print(os.waitstatus_to_exitcode(os.wait()[1])) if os.fork() else os._exit(6 + meet())
"""
    assert python(code, tmp_path) == ["7"]


def test_a_posterior_path_can_begin_in_a_state_that_fell_far_behind():
    model = hv.HMM(
        start=[0.5, 0.5], transition=[[1, 0], [0.01, 0.99]], emission=[[0.9, 0.1, 0], [0.1, 0.8, 0.1]]
    )
    y = [0] * 2_500 + [2]
    assert hv.forward(model, y).filtered[-2, 1] == 0
    assert all(path.indices.all() for path in hv.sample_posterior(model, y, n=3, seed=0))
