"""What lessons 1 to 4 and 11 claim in their prose, where no cell prints it."""

import numpy as np
import pytest

import hmmviz as hv
from hmmviz.explain.step import Entry
from hmmviz.player.editing import with_entry

WEATHER = hv.examples.weather().model


def test_lasting_rain_makes_walks_rare():
    wet = with_entry(WEATHER, Entry("transition", 0, 0), 0.99)
    walks = [hv.stationary(model) @ model.emission.probabilities[:, 0] for model in (WEATHER, wet)]
    assert walks[1] < walks[0] / 2.5
    drawn = [list(hv.sample(model, 10, seed=38).observations).count("Walk") for model in (WEATHER, wet)]
    assert drawn[1] <= 1 < 4 <= drawn[0]


def test_the_readings_of_time_flies():
    grammar, sentence = hv.examples.time_flies()
    listed, insects = hv.paths(grammar, sentence), ["noun", "noun", "verb", "article", "noun"]
    assert len(listed) == 6
    assert listed[2].path == insects
    assert all(path.path[3:] == ["article", "noun"] for path in listed)
    assert hv.viterbi(with_entry(grammar, Entry("emission", 2, 2), 0.95), sentence).path == insects


def test_listing_paths_outlasts_the_universe_by_a_factor_of_thousands():
    assert 2_000 < 2**100 / 1e9 / 31_557_600 / 13.8e9 < 10_000


def test_viterbi_passes_by_the_larger_cell_and_gamma_outvotes_it():
    diary = ["Walk", "Shop", "Shop", "Walk"]
    best = hv.viterbi(WEATHER, diary)
    assert (best.delta[2].argmax(), best.path) == (0, ["Sunny"] * 4)
    assert 0.45 < hv.posterior(WEATHER, diary).gamma[1, 1] < 0.5


def test_three_decoders_give_three_answers():
    result = hv.posterior(WEATHER, ["Walk", "Shop", "Walk", "Shop"])
    answers = result.forward.path, result.path, hv.viterbi(WEATHER, result.observations).path
    assert len(set(map(tuple, answers))) == 3


def test_in_the_casino_filtering_is_jumpy_and_viterbi_skips_a_short_run():
    casino = hv.examples.casino()
    result, best = hv.posterior(*casino), hv.viterbi(*casino)
    assert np.count_nonzero(np.diff(result.forward.indices)) > 2 * np.count_nonzero(np.diff(best.indices))
    assert (casino.true_states[133], result.path[133], best.path[133]) == ("L", "L", "F")


def test_the_numbers_given_for_gamma_by_hand():
    result = hv.posterior(*hv.examples.weather())
    assert [*result.forward.alpha[1], *result.backward.beta[1]] == pytest.approx([0.0552, 0.0486, 0.38, 0.26])


def test_what_baum_welch_finds_in_the_diary():
    guess, diary = hv.examples.ice_cream()
    run = hv.baum_welch(guess, diary)
    assert (len(diary), diary[12], diary[13]) == (33, 3, 1)
    assert guess.emission.probabilities[:, 1] == pytest.approx([0.2, 0.2])
    assert np.diff(run.models[1].emission.probabilities[:, 1]) > 0.1
    path = hv.viterbi(run.model, diary).indices
    assert (path[0], np.count_nonzero(np.diff(path))) == (1, 2)


def test_earthquakes_as_symbols_and_shuffled():
    years = hv.examples.earthquakes().observations
    assert (min(years), max(years)) == (6, 41)
    counts, symbols = (hv.compare([2], years, emission=kind).scores[0] for kind in ("poisson", "categorical"))
    assert symbols.log_likelihood > counts.log_likelihood
    assert symbols.bic > counts.bic
    shuffled = hv.compare([1, 2], np.random.default_rng(0).permutation(years), emission="poisson")
    assert shuffled.n_states == 2
    assert np.ptp(shuffled.fits[2].best.model.transition[:, 0]) < 0.3
