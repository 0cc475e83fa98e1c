"""Every application's view: legible at each size and in each language, and each control does its job."""

import io

import numpy as np
import pytest
from pictures import assert_legible, words
from PIL import Image

import hmmviz as hv
from hmmviz.applications import (
    Confusions,
    Converter,
    Recogniser,
    Tagger,
    gc_model,
    illustrative_converter,
    learn_letters,
    segment,
    synthetic_words,
)
from hmmviz.datasets import Recording
from hmmviz.drawing.theme import FULL_WIDTH, PICTURE_HEIGHT
from hmmviz.drawing.view import view_of
from hmmviz.explain.voice import Complaint
from hmmviz.player.session import Session

ODD = ["$$", "<b>", "a_b", "名詞", "x" * 40]
TINY = Tagger.train([[(word, "odd") for word in ODD], [("the", "DET"), ("dog", "NOUN"), ("the", "DET")]])
FLIES = Tagger(hv.examples.time_flies().model)
LECTURE = illustrative_converter()
DNA = "".join(hv.sample(gc_model(0.8, 0.2), 1000, seed=1).observations)
SUBJECTS = {
    "flies": lambda: FLIES.tag("Time flies like a banana"),
    "odd words": lambda: TINY.tag(ODD * 4),
    "guess": lambda: TINY.guess("x" * 40),
    "vocabulary": lambda: TINY.vocabulary,
    "no mistakes": lambda: Confusions([("a", "yes", "yes")]),
    "odd labels": lambda: Confusions((a, a, b) for a in ODD for b in ODD),
    "retraining": lambda: TINY.retrain([[("the", "DET"), ("cat", "NOUN")]], 2),
    "letters": lambda: learn_letters("banana bandana", n=1, max_iter=3),
    "lattice": lambda: LECTURE.lattice("へんなじがでる"),
    "unknown kana": lambda: LECTURE.lattice("$<へんなねこがでるへんなじがでる"),
    "impossible": lambda: LECTURE.lattice("がが"),
    "genome": lambda: segment({"a": DNA[:500] + "N" * 50, "b": DNA[500:]}, max_iter=3),
    "no regions": lambda: segment("".join(np.random.default_rng(1).permutation(list(DNA)))),
    "one base": lambda: segment("G", max_iter=1),
}


def session(subject, step=0, **options):
    view = view_of(subject, **options)
    return Session(view, view.index(step))


def told(player):
    return str(player.view.explain(player.step))


@pytest.mark.parametrize("name", SUBJECTS)
def test_small_and_odd_subjects(name):
    subject = SUBJECTS[name]()
    for language, step in (("en", -1), ("zh", 0), ("ja", len(view_of(subject)) // 2)):
        view = view_of(subject, language=language)
        assert all(view.explain(each).sentence for each in range(len(view)))
        assert_legible(subject, step, language=language)


def test_real_subjects(tagger, ewt, converter, phage, recogniser, digits):
    sentence = "The glorbish students can't book a flight to Zanzibar, so they will read a book on the train."
    lattice = converter.lattice("こうつうきかんをりようするひとがふえているりゆうをかんがえる")
    shown = [
        tagger.tag(sentence),
        tagger.guess("Unfriendly"),
        tagger.vocabulary,
        tagger.evaluate(ewt["test"]),
    ]
    for subject in [*shown, lattice, phage, recogniser.recognise(digits["test"][212])]:
        assert_legible(subject, smallest=9)
    assert_legible(lattice, 12, combine="sum")
    assert_legible(phage, window=(48_483, 48_502), tables=True)


def test_typing_a_sentence_opens_on_its_least_certain_word():
    player = session(FLIES.tag("time flies"))
    player.act("sentence", "Time flies like an arrow")
    assert "“like” is tagged preposition, with probability 58.4%" in told(player)
    player.act("entry", ["emission", 2, 2, "0.95"])
    assert player.view.subject.tags[2] == "verb"


def test_the_box_keeps_the_sentence_as_typed():
    player = session(FLIES.tag("time flies"))
    player.act("sentence", "Time's arrow flies ❤️.")
    player.act("entry", ["emission", 2, 2, "0.95"])
    assert player.view.controls(0)[0].value == "Time's arrow flies ❤️."
    assert player.view.subject.words == ("Time", "'s", "arrow", "flies", "❤️", ".")


def test_from_a_word_to_its_spelling_and_back():
    player = session(TINY.tag("the frog"), 1)
    player.act("spelling", 1)
    assert "ending in -og" in told(player)
    player.act("word", " dog ")
    assert "“dog” itself" in told(player)
    player.act("reset", None)
    assert player.view.subject.words == ("the", "frog")


def test_the_lattice_sums_maximises_and_follows_an_edit():
    player = session(LECTURE.lattice("へんなじがでる"), 4)
    assert "max[0.144 × 0.7, 0.024 × 0.7] × 1 = 0.1008" in told(player)
    player.act("combine", "sum")
    assert "[0.144 × 0.7 + 0.024 × 0.7] × 1 = 0.1176" in told(player)
    player.act("entry", ["transition", 1, 3, "0.5"])
    player.act("kana", "henna jiga deru")
    assert "It has 自我 where the runner-up has 字・が" in told(player)
    assert "変な自我出る" in words(player.view)


def test_a_renamed_word_keeps_its_place_in_the_lattice():
    player = session(LECTURE.lattice("へんなじがでる"), -1)
    shares = [each.share for each in player.view.candidates]
    for rename in [("symbols", 1, "文字")] * 2 + [
        ("symbols", 4, "ガ"),
        ("states", 1, "n"),
        ("symbols", 2, "字"),
    ]:
        player.act("rename", rename)
        assert [each.share for each in player.view.candidates] == pytest.approx(shares)
    assert [each.text for each in player.view.candidates] == [
        "変な文字ガ出る",
        "変な字ガ出る",
        "変な自我出る",
    ]
    player.act("rename", ["symbols", 1, "絵/え"])
    player.act("kana", "henna e ga deru")
    assert player.view.subject.text == "変な絵ガ出る"


def test_a_renamed_word_follows_into_the_sentence():
    player = session(FLIES.tag("Time flies,  banana an time"))
    tags, symbols = player.view.subject.tags, FLIES.model.symbols
    player.act("rename", ["symbols", symbols.index("time"), "fruit"])
    player.act("rename", ["symbols", symbols.index("an"), "a"])
    assert player.view.subject.text == "fruit flies,  banana a fruit"
    assert player.view.subject.tags == tags


def test_a_near_certainty_is_not_written_as_one():
    view = view_of(
        segment("GC" * 300 + "AT" * 300, gc_model(0.9, 0.1, 1e5), max_iter=0), window=(1, 20), tables=True
    )
    assert words(view).count(">99%") == 10
    sure = hv.HMM(symbols=["x"], start=[1, 1e-30], transition=np.eye(2), emission=[[1], [1]])
    assert "probability >99.9%" in told(session(Tagger(sure).tag("x")))
    close = hv.HMM(symbols=["亜/あ", "阿/あ"], start=[1], transition=[[1]], emission=[[0.5001, 0.4999]])
    assert "1.0004 times as likely" in told(session(Converter(close).lattice("あ"), -1))


def test_dna_with_no_regions_is_told_so():
    player = session(SUBJECTS["no regions"](), -1)
    assert "No regions are found" in told(player)
    assert "no regions" in player.view.heading
    assert not any("rich" in word for word in words(player.view))


def test_a_word_without_a_model_is_not_just_called_wrong():
    said = synthetic_words(1)
    player = session(Recogniser.train(said[:1], n_states=2).recognise(said[1]), -1)
    assert "the only word that has a model. The speaker said “auia”, which has no model." in told(player)


def test_the_genome_zooms_to_single_bases_and_back():
    player = session(segment({"a": DNA, "b": DNA[:90]}, max_iter=2))
    for name, value, window in [
        ("zoom", [0.5, 0.2], (401, 600)),
        ("move", "later", (501, 700)),
        ("move", "in", (581, 620)),
        ("move", "in", (591, 610)),
        ("move", "out", (551, 650)),
        ("centre", [1, 0], (901, 1000)),
        ("move", "earlier", (851, 950)),
        ("move", "whole", (1, 1000)),
        ("typed", "1,000", (981, 1000)),
        ("typed", "900..1.000", (900, 1000)),
        ("typed", "２００～１ ０００", (200, 1000)),
        ("typed", "11 – 40", (11, 40)),
    ]:
        player.act(name, value)
        assert player.view.window == window
    assert DNA[10:40] in "".join(words(player.view))
    player.act("record", "b")
    assert (player.view.record, player.view.window) == ("b", None)


@pytest.mark.parametrize(
    ("name", "control", "text"),
    [
        ("flies", "sentence", " "),
        ("flies", "sentence", "an an"),
        ("guess", "word", "two words"),
        ("lattice", "kana", ""),
        ("lattice", "kana", "あ" * 2001),
        ("genome", "typed", "9-1"),
        ("genome", "typed", "there"),
        ("genome", "typed", "22k-23k"),
        ("genome", "typed", "-5"),
        ("flies", "sentence", "\u200b"),
    ],
    ids=range(10),
)
def test_bad_typing_gets_a_message_that_can_be_translated(name, control, text):
    player = session(SUBJECTS[name]())
    before = player.view
    with pytest.raises((Complaint, hv.ImpossibleSequence)):
        player.act(control, text)
    assert player.view is before


def test_picking_a_recording_and_a_word(robot, tmp_path):
    said = synthetic_words(1, seed=2)
    player = session(robot.recognise(said[0]), recordings=said)
    player.act("pick", "1")
    assert "heard as “auia”" in told(player)
    player.act("word", "aiua")
    assert "Viterbi's states in the model of “aiua”" in words(player.view)
    for language in ("zh", "ja"):
        assert_legible(player.view, 5, language=language)
    assert "data:audio/wav" in hv.save(player.view, tmp_path / "a.html", steps=[0]).read_text("utf-8")


def test_a_low_tone_is_drawn_low(robot):
    tone = Recording(np.sin(2 * np.pi * 300 * np.arange(4000) / 8000), 8000)
    png = hv.plot(robot.recognise(tone), bare=True)._repr_png_()
    picture = Image.open(io.BytesIO(png)).convert("L").resize((FULL_WIDTH, PICTURE_HEIGHT))
    column = np.asarray(picture)[30:186, 100:700].mean(axis=1)
    assert column.argmin() > 0.7 * len(column)


def test_unknown_bases_get_no_name_and_no_share():
    found = segment("N" * 500 + "GGGCA" * 100 + "AATTC" * 100)
    region, gap = (words(found, window=(1, last)).count("GC-rich") for last in (1000, 400))
    assert gap == region - 1
    shares = found.gc(np.array([401, 450]), np.array([501, 550]), fewest=50)
    assert np.isnan(shares[0]) and shares[1] == 0.8


def test_a_narrow_curve_numbers_its_iterations():
    assert {"200", "400"} <= set(words(segment(DNA, max_iter=490, tol=None), window=(701, 1000)))
