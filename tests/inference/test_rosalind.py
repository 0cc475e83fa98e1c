"""Rosalind's sample problems (Compeau and Pevzner), whose tables are rounded to three places."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import hmmviz as hv


def sections(name):
    file = hv.datasets.folder() / "rosalind" / name
    if not file.exists():
        pytest.skip("Rosalind's problems are not in the data folder")
    return [part.strip() for part in file.read_text().split("--------")]


def table(text):
    header, *rows = (line.split() for line in text.splitlines())
    return {state: dict(zip(header, map(float, row), strict=True)) for state, *row in rows}


def model_of(transition, emission):
    return hv.HMM(start=[0.5, 0.5], transition=table(transition), emission=table(emission))


def test_the_probability_of_an_outcome_given_its_path():
    y, _, path, _, emission = sections("ba10b.in")
    model = hv.HMM(start=[0.5, 0.5], transition=np.full((2, 2), 0.5), emission=table(emission))
    found = hv.score_path(model, y, path).probability * 2 ** len(y)
    assert_allclose(found, float(*sections("ba10b.out")), rtol=1e-10)


def test_decoding():
    y, *_, a, b = sections("ba10c.in")
    assert ["".join(hv.viterbi(model_of(a, b), y).path)] == sections("ba10c.out")


def test_the_likelihood():
    y, *_, a, b = sections("ba10d.in")
    assert_allclose(np.exp(hv.log_likelihood(model_of(a, b), y)), float(*sections("ba10d.out")), rtol=1e-12)


def test_soft_decoding():
    y, *_, a, b = sections("ba10j.in")
    published = np.loadtxt(sections("ba10j.out")[0].splitlines()[1:])
    assert_allclose(hv.posterior(model_of(a, b), y).gamma, published, atol=5e-5)


@pytest.mark.parametrize(("name", "train"), [("ba10i", hv.viterbi_training), ("ba10k", hv.baum_welch)])
def test_learning(name, train):
    iterations, y, *_, a, b = sections(f"{name}.in")
    fit = train(model_of(a, b), y, max_iter=int(iterations), tol=None, freeze="start").model
    published = model_of(*sections(f"{name}.out"))
    assert_allclose(fit.transition, published.transition, atol=5e-4)
    assert_allclose(fit.emission.probabilities, published.emission.probabilities, atol=5e-4)
