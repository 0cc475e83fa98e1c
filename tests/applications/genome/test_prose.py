"""What lesson 9 claims in its prose, where no cell prints it."""

import numpy as np
import pytest

import hmmviz as hv
from hmmviz.applications import gc_model, gc_shares, segment


@pytest.mark.parametrize(("run", "switches"), [("GCGC", False), ("GCGCG", True)])
def test_an_island_needs_five_bases(run, switches):
    path = hv.viterbi(gc_model(0.8, 0.2, 20), f"ATTATA{run}TATTAATAGCCGCGATATTA").path
    assert (path[7] == "GC-rich") == switches


def test_the_starting_guess_and_the_hole(phage):
    start, (bases,) = phage.run.models[0], phage.records.values()
    assert gc_shares(start) == pytest.approx([0.55, 0.45], abs=0.005)
    assert start.transition[0, 1] == pytest.approx(1 / 100)
    holed = segment(bases[19_000:21_600] + "N" * 1000 + bases[22_600:24_000])
    assert holed.posterior()[2600:3600, 0] == pytest.approx(np.linspace(1, 0, 1000), abs=0.1)
    assert holed.regions[0].end == pytest.approx(3600, abs=10)


def test_the_border_is_in_doubt(phage):
    gamma = phage.posterior()[:, 0]
    assert phage.regions[1][1:3] == (207, 21_923)
    assert abs(np.diff(gamma[21_913:21_933])).max() < 0.05
    assert gamma[21_923:22_100].min() < 0.5 < gamma[22_100:22_500].max()
    assert gamma[22_700:23_100].max() < 0.05


def test_free_states_part_a_from_t(phage):
    (bases,) = phage.records.values()
    free = segment(bases[34_400:39_400], gc_model().replace(states=["one", "two"])).model
    assert set(free.emission.probabilities.argmax(axis=1)) == {0, 3}
    assert np.ptp(gc_shares(free)) < 0.03
    assert not segment(bases[34_400:39_400]).has_regions
