"""Many short sequences are forecast side by side, which must not change their residuals."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hmmviz as hv


@pytest.mark.parametrize("stop", [None, [0.1, 0.1]])
def test_many_sequences_have_the_residuals_that_each_has_alone(stop, monkeypatch):
    monkeypatch.setattr(sys.modules["hmmviz.inference.residuals"], "BLOCK", 12)
    transition = np.array([[0.7, 0.3], [0, 1]]) * (0.9 if stop else 1)
    model = hv.HMM(start=[1, 0], transition=transition, stop=stop, emission=hv.Gaussian([0, 4], 1))
    many = [[0.5], [None, 3.0, 5.0], [1.0, 400.0, -900.0, 0.2], [None], [0.1, None, 4.0]] * 2
    alone = np.concatenate([hv.residuals(model, y).values for y in many])
    assert_allclose(hv.residuals(model, *many).values, alone, rtol=1e-12)


def test_the_first_impossible_sequence_is_named():
    model = hv.HMM(start=[1, 0], transition=[[0, 1], [0, 1]], emission=hv.Poisson([2, 0]))
    with pytest.raises(hv.ImpossibleSequence) as refusal:
        hv.residuals(model, [1, 0], [2], [1, 3], [0, 1])
    assert (refusal.value.sequence, refusal.value.step) == (2, 1)
