"""What lessons 7 to 10 claim in their prose, where no cell prints it."""

import numpy as np
import pytest

import hmmviz as hv
from hmmviz.applications import Recogniser, Tagger, gc_model, gc_shares, segment


def test_a_banana_is_a_gap():
    tagging = Tagger(hv.examples.time_flies().model).tag("time flies like a banana")
    assert list(tagging.readings.observations)[3:] == [None, None]


def test_a_hundred_words_are_half_of_the_text(tagger):
    frequencies = tagger.vocabulary.frequencies
    assert sum(n for _, n in frequencies.most_common(100)) / frequencies.total() == pytest.approx(
        0.5, abs=0.01
    )


def test_the_three_sentences_to_try(tagger):
    nonsense = tagger.tag("The slithy wugs glorped quickly.")
    assert nonsense.tags == ["DET", "ADJ", "NOUN", "VERB", "ADV", "PUNCT"]
    assert sum(not tagger.knows(word) for word in nonsense.words) == 3
    assert tagger.tag("I saw her duck.").confidence[3] < 0.7
    boats = tagger.tag("The old man the boats.")
    assert "VERB" not in boats.tags
    assert boats.confidence[2] > 0.99


def test_the_kana_to_try(converter):
    assert converter.convert("nihon no shuto ha toukyou dearu") == "日本の首都は東京である"
    assert converter.convert("kokodehakimonowonugu") == "ここでは着物をぬぐ"
    assert not converter.convert("kyou ha ii tenki desu").startswith("今日は")
    doctor = converter.lattice("kare ha isha ni natta")
    best, rival = ([doctor.words[i].end for i in each.words] for each in doctor.candidates(2))
    assert doctor.text == "彼は医者になった"
    assert best != rival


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


def test_six_and_seven_begin_alike(recogniser, digits):
    """After five frames of either word, both are usually among the four leaders."""
    close = []
    for recording in (each for each in digits["test"] if each.word in "67"):
        running = recogniser.recognise(recording).running_scores
        close.append({"6", "7"} <= set(sorted(running, key=lambda word: -running[word][4])[:4]))
    assert np.mean(close) > 0.5


def test_a_stranger_hears_georges_seven_as_three(digits):
    stranger = Recogniser.train(
        each for each in digits["train"] if each.take < 17 and each.speaker != "george"
    )
    assert stranger.evaluate(each for each in digits["test"] if each.speaker == "george").mistakes[0] == (
        "7",
        "3",
    )
