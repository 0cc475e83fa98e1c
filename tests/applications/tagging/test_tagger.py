import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hmmviz as hv
from hmmviz.applications import Tagger, most_frequent_tag, tokenize

TINY = Tagger.train(
    [
        [("The", "DET"), ("dog", "NOUN"), ("barked", "VERB"), (".", "PUNCT")],
        [("a", "DET"), ("cat", "NOUN"), ("jumped", "VERB")],
        [("$$", "SYM"), ("_", "SYM"), ("12", "NUM")],
    ]
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can’t, won't and cannot.", "I ca n't , wo n't and can not ."),
        ("It's Dr. Li's well-known “fix”!!", "It 's Dr. Li 's well - known \" fix \" !!"),
        ("I❤️my👩‍👧👍🏽!", "I ❤️ my 👩‍👧 👍🏽 !"),
        ("Pay $3,000.50 by 10:30, e.g. today", "Pay $ 3,000.50 by 10:30 , e.g. today"),
        (
            "(see https://example.org/a?b=1) or me@example.org.",
            "( see https://example.org/a?b=1 ) or me@example.org .",
        ),
        ("\ufeffＦｕｌｌ\u00a0width\u200b cafe\u0301\r\n", "Full width café"),
    ],
)
def test_text_is_cut_as_the_treebank_cuts_it(text, words):
    assert tokenize(text) == words.split()


def test_the_lectures_sentence():
    tagging = Tagger(hv.examples.time_flies().model).tag("Time flies like an arrow")
    assert tagging.tags == ["noun", "verb", "preposition", "article", "noun"]
    assert tagging.shares[0] == pytest.approx(0.00036288 / 0.00085428)


@given(
    st.lists(
        st.text(min_size=1, max_size=8) | st.sampled_from(["dog", "DOG", "dOg", "the"]),
        min_size=1,
        max_size=2,
    )
)
def test_any_words_get_the_confidence_that_listing_every_path_gives(words):
    tagging = TINY.tag(words)
    listed = hv.paths(TINY.model, TINY.symbols(words))
    shares = np.exp(listed.log_probabilities - listed.log_likelihood)
    for t, tag in enumerate(tagging.tags):
        assert tagging.confidence[t] == pytest.approx(shares[[path.path[t] == tag for path in listed]].sum())
        product = tagging.evidence(t).prod(axis=0)
        assert product / product.sum() == pytest.approx(tagging.posterior.gamma[t])


@pytest.mark.parametrize("word", ["walked", "dog", "Dog", "dOg", "7", "名詞", "Zebra"])
def test_the_emissions_are_the_explained_guess_by_bayes_rule(word):
    table, symbols = TINY.model.emission.probabilities, TINY.model.symbols

    def prior(each):
        ratios = TINY.guess(each).probabilities[-1] / table[:, symbols.index(*TINY.symbols([each]))]
        return ratios / ratios.sum()

    assert prior(word) == pytest.approx(prior("cat"))


def test_a_new_word_takes_the_tag_of_its_ending():
    assert TINY.guess("walked").tag == "VERB"
    assert not TINY.knows("walked")


@pytest.mark.parametrize("sentence", ["", "  ", [], [""], [("dog", "NOUN")], None])
def test_no_sentence_is_an_error(sentence):
    with pytest.raises(ValueError, match="Give a sentence"):
        TINY.tag(sentence)


def test_sentences_may_come_from_a_generator():
    sentences = [[("a", "DET"), ("cat", "NOUN")], [("cats", "NOUN")]]
    assert Tagger.train(iter(each) for each in sentences).model == Tagger.train(sentences).model
    assert TINY.evaluate(iter(sentences)).total == 3


def test_the_treebank_has_words_and_no_ranges(ewt):
    assert [sum(map(len, ewt[split])) for split in ("dev", "test")] == [25_147, 25_094]
    assert len({tag for sentence in ewt["dev"] for _, tag in sentence}) == 17
    words = {word for split in ewt.values() for sentence in split for word, _ in sentence}
    assert {"$$$", "_____", "#"} <= words
    assert "_" not in words  # only an empty node is written so


def test_accuracy_on_the_test_split(tagger, ewt):
    with_context, alone = tagger.evaluate(ewt["test"]), tagger.evaluate(ewt["test"], context=False)
    assert with_context.accuracy >= 0.905
    assert with_context.accuracy > alone.accuracy > most_frequent_tag(ewt["dev"], ewt["test"]).accuracy
    assert set(with_context.mistakes[:2]) == {("NOUN", "PROPN"), ("PROPN", "NOUN")}


def test_em_raises_the_likelihood_and_lowers_the_accuracy(tagger, ewt):
    retraining = tagger.retrain(ewt["test"][:300], 3)
    assert retraining.accuracies[0] == tagger.evaluate(ewt["test"][:300]).accuracy
    assert (np.diff(retraining.run.log_likelihoods) > 0).all()
    assert (np.diff(retraining.accuracies) < 0).all()
