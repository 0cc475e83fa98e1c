"""A long list of names is encoded by its repeats. The result, or the refusal, is that of a short list."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import running

from hmmviz._compiled import words
from hmmviz.model.alphabet import Alphabet

AWKWARD = ["a", "aa", "ab", "a\0", "\0", "a\0a", "雨", "é", "e\u0301", "\ud800", " ", "1", "nan"]


def outcome(alphabet, y):
    try:
        return alphabet.encode(y).tolist()
    except ValueError as error:
        return str(error)


@given(
    st.lists(st.sampled_from(AWKWARD), min_size=1, unique=True),
    st.lists(st.sampled_from([None, "", np.nan, "unknown", 1, np.str_("a"), ["a"]]), max_size=2),
    st.integers(0, 100),
)
def test_repeats_change_no_code_and_no_message(labels, strays, seed):
    rng, alphabet = np.random.default_rng(seed), Alphabet(tuple(labels), "symbol")
    y = [labels[k] for k in rng.integers(len(labels), size=words.MANY)]
    for stray in strays:
        y[rng.integers(len(y))] = stray
    with running("compiled"), pytest.MonkeyPatch.context() as patch:
        found = outcome(alphabet, y)
        patch.setattr(words, "MANY", np.inf)
        assert found == outcome(alphabet, y)


def test_more_words_than_slots_are_told_apart():
    names = [f"w{k}" for k in np.random.default_rng(0).integers(3 * words.SLOTS, size=200_000)]
    with running("compiled"):
        firsts, places = words.repeats(names)
    assert len(firsts) < len(names) and [names[firsts[place]] for place in places] == names
