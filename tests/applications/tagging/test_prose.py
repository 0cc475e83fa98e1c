"""What lesson 7 claims in its prose, where no cell prints it."""

import pytest

import hmmviz as hv
from hmmviz.applications import Tagger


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
