"""What lessons 7 to 10 claim in their prose, where no cell prints it."""

import numpy as np
import pytest

import hmmviz as hv
from hmmviz.applications import Tagger, features, gc_model, gc_shares, segment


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
    hole = segment(bases[20_000:22_200] + "N" * 600 + bases[22_800:25_000]).posterior()[2200:2800, 0]
    assert hole == pytest.approx(np.linspace(1, 0, 600), abs=0.1)


def test_six_and_seven_begin_alike(recogniser, digits):
    """After five frames of either word, both are usually among the four leaders."""
    close = []
    for recording in (each for each in digits["test"] if each.word in "67"):
        running = recogniser.recognise(recording).running_scores
        close.append({"6", "7"} <= set(sorted(running, key=lambda word: -running[word][4])[:4]))
    assert np.mean(close) > 0.5


def test_the_first_mistake_is_a_clipped_six(recogniser, digits):
    scored = recogniser.evaluate(digits["test"])
    first = next(each for each in digits["test"] if each.name == scored.examples[scored.mistakes[0]][0])
    loudness = features(first)[:, 0]
    assert (first.word, len(loudness)) == ("6", 14)
    assert loudness[0] > -2
