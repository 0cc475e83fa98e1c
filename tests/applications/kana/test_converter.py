import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmviz as hv
from hmmviz.applications import Converter, character_accuracy, illustrative_converter, most_frequent_spelling
from hmmviz.datasets import Morpheme
from hmmviz.explain.step import Entry
from hmmviz.player.editing import with_entry

LECTURE = illustrative_converter()
WORDS = ["亜/あ", "阿/あ", "胃/い", "愛/あい", "亜胃/あい", "居合/いあい"]


def random_converter(seed):
    random = np.random.default_rng(seed)
    transition = random.dirichlet([1, 1], 2) if seed % 3 else [[0, 1], [0.5, 0.5]]
    tables = {"start": random.dirichlet([1, 1]), "emission": random.dirichlet(np.ones(len(WORDS)), 2)}
    return Converter(hv.HMM(symbols=WORDS, transition=transition, **tables))


def cuts(kana):
    """Every list of words that is read as these kana."""
    if not kana:
        yield []
    for word in WORDS:
        if kana.startswith(reading := word.split("/")[1]):
            yield from ([word, *rest] for rest in cuts(kana[len(reading) :]))


@given(st.integers(0, 1000), st.text("あい", min_size=1, max_size=5))
def test_the_lattice_agrees_with_the_trellis_of_every_cut(seed, kana):
    converter = random_converter(seed)
    lattice, best = converter.lattice(kana), {}
    for words in cuts(kana):
        text = "".join(word.split("/")[0] for word in words)
        best[text] = max(best.get(text, -math.inf), hv.viterbi(converter.model, words).log_probability)
    total = np.logaddexp.reduce([hv.log_likelihood(converter.model, words) for words in cuts(kana)])
    assert lattice.log_likelihood == pytest.approx(total)
    found = lattice.candidates(6)
    assert [each.log_probability for each in found] == pytest.approx(sorted(best.values(), reverse=True)[:6])
    assert [each.log_probability for each in found] == pytest.approx([best[each.text] for each in found])
    assert len({each.text for each in found}) == len(found)


@pytest.mark.parametrize(
    ("entry", "value", "winner"),
    [
        (Entry("emission", 1, 2), 0.1, "変な字が出る"),
        (Entry("emission", 1, 2), 0.39, "変な字が出る"),
        (Entry("emission", 1, 2), 0.41, "変な痔が出る"),
        (Entry("transition", 1, 3), 0.43, "変な字が出る"),
        (Entry("transition", 1, 3), 0.44, "変な自我出る"),
    ],
)
def test_each_of_the_lectures_reasons_can_be_overturned(entry, value, winner):
    edited = Converter(with_entry(LECTURE.model, entry, value), LECTURE.readings)
    assert edited.convert("へんなじがでる") == winner


@pytest.mark.parametrize(
    "typed",
    [
        "ヘンナジガデル",
        "ﾍﾝﾅｼﾞｶﾞﾃﾞﾙ",
        "へんなし\u3099がでる",
        " へんな じが でる\n",
        "へんな\u3000じがでる",
        "Henna ji ga deru",
        "hennnazigaderu",
        "へんなじ ga deru",
    ],
)
def test_however_it_is_typed(typed):
    assert LECTURE.convert(typed) == "変な字が出る"


def test_unknown_characters_pass_through():
    assert LECTURE.convert("へんなネコがでる！<b>") == "変なネコが出る！<b>"
    assert LECTURE.convert("ぬ") == "ぬ"
    assert LECTURE.convert("Pandaがでる") == "Pandaが出る"
    assert LECTURE.convert("html to matcha no kippu") == "htmlとまっちゃのきっぷ"
    assert LECTURE.convert("Tōkyō ga deru") == "とうきょうが出る"
    assert LECTURE.convert("3.5 ga deru.") == "3.5が出る。"


def test_when_every_path_is_forbidden_the_kana_stay():
    lattice = LECTURE.lattice("がが")
    assert (lattice.candidates(), lattice.text, lattice.log_likelihood) == ([], "がが", -math.inf)


def test_a_long_text_of_ties_is_no_trouble():
    model = hv.HMM(symbols=WORDS[:2], start=[1], transition=[[1]], emission=[[0.5, 0.5]])
    found = Converter(model).lattice("あ" * 2000).candidates(3)
    assert [each.log_probability for each in found] == pytest.approx([2000 * math.log(0.5)] * 3)


@pytest.mark.parametrize(
    ("typed", "cause"), [("", "Type some"), (None, "Type some"), ("あ" * 2001, "limit")], ids=range(3)
)
def test_bad_input(typed, cause):
    with pytest.raises(ValueError, match=cause):
        LECTURE.lattice(typed)


def test_the_score_and_the_baseline_by_hand():
    bridge, edge = Morpheme("橋", ("はし",), "名詞"), Morpheme("端", ("はし", "はじ"), "名詞")
    leaf = Morpheme("葉", ("は",), "名詞")
    baseline = most_frequent_spelling([[bridge, bridge, edge, leaf]])
    assert baseline("はしはじはを") == "橋端葉を"
    assert character_accuracy(baseline, [[bridge, edge], [leaf, leaf]]) == 0.75


def test_the_corpus(kyoto):
    assert [len(kyoto[split]) for split in ("train", "dev", "test")] == [8716, 248, 455]
    words = set(itertools.chain.from_iterable(kyoto["train"]))
    assert any(word.spelling == "\u3000" for word in words)
    assert any(word.spelling == "日本" and set(word.readings) == {"にほん", "にっぽん"} for word in words)


def test_the_converter_beats_the_baseline(converter, kyoto):
    baseline = character_accuracy(most_frequent_spelling(kyoto["train"]), kyoto["test"])
    assert character_accuracy(converter.convert, kyoto["test"]) > baseline + 0.05
    assert {each.text for each in converter.lattice("きかん").candidates(4)} == {
        "機関",
        "基幹",
        "器官",
        "期間",
    }
