"""Beam search against a plain search over lists of paths."""

import numpy as np
import pandas as pd
import pytest

import hmmviz as hv
from hmmviz.inference.beam import BeamDied


def by_lists(model, y, width):
    """Extend every kept path, keep the best into each state, and then the best few of those."""
    b, paths = model.emission.as_table(), [(1.0, ())]
    for seen in y:
        paths = sorted(paths, reverse=True)[:width]
        paths = [
            max(
                (p * (model.transition[x[-1], j] if x else model.start[j]) * b[j, seen], (*x, j))
                for p, x in paths
            )
            for j in range(model.n_states)
        ]
    return max((p * model.ending[x[-1]], x) for p, x in paths)


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_a_search_over_lists(seed):
    rng = np.random.default_rng(seed)
    N, stops = int(rng.integers(1, 6)), seed % 2
    exits = rng.dirichlet(np.full(N + stops, 0.5), N)
    model = hv.HMM(
        start=rng.dirichlet(np.ones(N)),
        transition=exits[:, :N],
        stop=exits[:, N] if stops else None,
        emission=rng.dirichlet(np.ones(3), N),
    )
    y = rng.integers(3, size=rng.integers(1, 9)).tolist()
    for width in range(1, N + 2):
        beam, (p, path) = hv.beam_search(model, y, width), by_lists(model, y, width)
        assert (tuple(beam.indices), beam.probability) == (path, pytest.approx(p))
        assert (beam.kept[:-1].sum(axis=1) == min(width, N)).all()
        assert [beam.backpointers[t, path[t]] for t in range(1, len(y))] == list(path[:-1])
        assert (beam.lost_at is None) == (beam.path == hv.viterbi(model, y).path)
    assert beam.lost_at is None and np.allclose(beam.log_delta, beam.exact.log_delta)


def test_a_long_sequence_does_not_underflow():
    model, y = hv.examples.weather()
    assert hv.beam_search(model, y * 400, 2).log_probability == pytest.approx(
        hv.viterbi(model, y * 400).log_probability
    )


def test_a_dead_beam_is_told_from_an_impossible_sequence():
    model = hv.HMM(symbols="abc", start=[0.6, 0.4], transition=np.eye(2), emission=[[1, 0, 0], [0.5, 0.5, 0]])
    with pytest.raises(BeamDied, match="width 1 dies at t = 2"):
        hv.beam_search(model, "aba", 1)
    with pytest.raises(hv.ImpossibleSequence):
        hv.beam_search(model, "ac", 1)
    for width in (0, 1.5, None, True):
        with pytest.raises(ValueError, match="width must be"):
            hv.beam_search(model, "a", width)


def test_its_table_says_which_cells_were_kept(tmp_path):
    beam = hv.beam_search(*hv.examples.weather(), 1)
    hv.save(beam, tmp_path / "beam.csv")
    assert pd.read_csv(tmp_path / "beam.csv")["kept(Rainy)"].tolist() == [0, 0, 1]
    assert "Sunny" in str(beam.table()) and "width 1" in repr(beam)


def test_the_pointers_of_a_long_wide_beam_come_from_the_kept_cells():
    model = hv.random_model(60, list("abc"), seed=1)
    beam = hv.beam_search(model, hv.sample(model, 200, seed=0).observations, 20)
    ways = np.where(beam.kept, beam.log_delta, -np.inf)[:-1, :, None] + model.log_transition
    assert (beam.backpointers[0] == -1).all() and (beam.backpointers[1:] == ways.argmax(axis=1)).all()
