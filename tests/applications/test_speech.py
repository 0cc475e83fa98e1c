from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from hmmviz.applications import Recogniser, features, synthetic_words
from hmmviz.applications.sound import RATE, pitch_position, spectrogram
from hmmviz.datasets import Recording, read_recording

SAID = synthetic_words(2, seed=1)


def test_order_alone_tells_the_made_up_words_apart(robot):
    assert robot.evaluate(SAID).accuracy == 1
    heard = robot.recognise(SAID[0])
    path = heard.alignment().indices
    assert (np.diff(path) >= 0).all()
    assert set(path) == {0, 1, 2, 3}
    assert {word: scores[-1] for word, scores in heard.running_scores.items()} == pytest.approx(heard.scores)


def test_one_state_cannot_hear_order():
    deaf = Recogniser.train(synthetic_words(), n_states=1)
    assert 0.3 < deaf.evaluate(synthetic_words(20, seed=1)).accuracy < 0.7


def test_no_state_ever_goes_back(robot):
    assert not any(np.tril(model.transition, -1).any() for model in robot.models.values())


def test_features_ignore_the_volume():
    quiet = replace(SAID[0], samples=SAID[0].samples / 1000)
    assert features(quiet) == pytest.approx(features(SAID[0]), abs=1e-2)


@pytest.mark.parametrize(("name", "subtype"), [("a.wav", "PCM_24"), ("a.wav", "FLOAT"), ("a.flac", "PCM_16")])
def test_a_recording_as_people_save_it(robot, tmp_path, name, subtype):
    loud = np.pad(resample_poly(SAID[2].samples, 441, 80), 22_050)
    soundfile.write(tmp_path / name, np.column_stack([loud, loud / 2]), 44_100, subtype)
    heard = robot.recognise(read_recording(tmp_path / name))
    assert heard.word == SAID[2].word
    assert abs(len(heard.features) - len(features(SAID[2]))) <= 6


def test_the_hiss_of_a_room_before_and_after_a_word_is_left_out():
    samples = np.pad(SAID[2].samples, RATE)
    noisy = replace(SAID[2], samples=samples + np.random.default_rng(0).normal(0, 0.01, len(samples)))
    assert abs(len(features(noisy)) - len(features(SAID[2]))) <= 6


@pytest.mark.parametrize("hertz", [300, 1000, 3000])
def test_a_tone_lies_at_its_mark_on_the_spectrogram(hertz):
    tone = Recording(np.sin(2 * np.pi * hertz * np.arange(800) / RATE), RATE)
    assert (spectrogram(tone)[2].argmax() + 0.5) / 48 == pytest.approx(pitch_position(hertz), abs=0.025)


def test_bad_input(robot, tmp_path):
    (tmp_path / "text.wav").write_text("hello")
    soundfile.write(tmp_path / "long.wav", np.zeros(61 * RATE), RATE)
    for name, cause in [("text.wav", "not a WAV"), ("long.wav", "limit"), ("none.wav", "no file")]:
        with pytest.raises(ValueError, match=cause):
            read_recording(tmp_path / name)
    for samples, cause in [
        (np.zeros(800), "no sound"),
        (np.arange(9), "no sound"),
        (np.ones((800, 2)), "one channel"),
    ]:
        with pytest.raises(ValueError, match=cause):
            robot.recognise(Recording(samples, RATE))
    with pytest.raises(ValueError, match="no word"):
        Recogniser.train([replace(SAID[0], word=None)])
    with pytest.raises(ValueError, match="n_states"):
        Recogniser.train(SAID, n_states=500)


def test_the_split(digits):
    assert (len(digits["train"]), len(digits["test"])) == (2700, 300)
    assert {each.take for each in digits["test"]} == set(range(5))


def test_accuracy_on_takes_0_to_4(recogniser, digits):
    assert recogniser.evaluate(digits["test"]).accuracy >= 0.977
