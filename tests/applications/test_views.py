"""Every application's view is legible in each language, honest about certainty, and safe from bad typing."""

import numpy as np
import pytest
from pictures import assert_legible, words
from subjects import SUBJECTS, session, told

import hmmviz as hv
from hmmviz.applications import (
    Confusions,
    Converter,
    Tagger,
    gc_model,
    segment,
)
from hmmviz.drawing.view import view_of
from hmmviz.explain.wording import InputError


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


def test_a_near_certainty_is_not_written_as_one():
    view = view_of(
        segment("GC" * 300 + "AT" * 300, gc_model(0.9, 0.1, 1e5), max_iter=0), window=(1, 20), tables=True
    )
    assert words(view).count(">99%") == 10
    sure = hv.HMM(symbols=["x"], start=[1, 1e-30], transition=np.eye(2), emission=[[1], [1]])
    assert "probability >99.9%" in told(session(Tagger(sure).tag("x")))
    close = hv.HMM(symbols=["亜/あ", "阿/あ"], start=[1], transition=[[1]], emission=[[0.5001, 0.4999]])
    assert "1.0004 times as likely" in told(session(Converter(close).lattice("あ"), -1))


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
    with pytest.raises((InputError, hv.ImpossibleSequence)):
        player.act(control, text)
    assert player.view is before


def test_reprs_do_not_round_to_a_certainty():
    lopsided = hv.HMM(symbols=["亜/あ", "阿/あ"], start=[1], transition=[[1]], emission=[[0.9999, 0.0001]])
    assert repr(Converter(lopsided).lattice("あ").candidates()) == "[亜 (>99.9%), 阿 (<0.1%)]"
    assert "(>99.99%)" in repr(Confusions([("a", "yes", "yes")] * 50_000 + [("a", "yes", "no")]))
    assert ">0.99" in repr(Tagger.train([[("the", "DET")]] * 500 + [[("dog", "NOUN")]]).guess("the"))
