"""What lesson 10 claims in its prose, where no cell prints it."""

import numpy as np

from hmmviz.applications import Recogniser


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
