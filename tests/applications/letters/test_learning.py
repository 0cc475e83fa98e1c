"""Two states, fitted to the letters of real text."""

import pytest

from hmmviz.applications import learn_letters


@pytest.mark.parametrize("seed", range(3))
def test_two_states_find_the_vowels(ewt, seed):
    text = " ".join(word for sentence in ewt["dev"] for word, _ in sentence)
    vowels, consonants = sorted(learn_letters(text[:50_000], seed=seed).groups(), key=len)
    assert set("aeiou␣") <= set(vowels)
    assert set("bcdfghlmnprstvw") <= set(consonants)


def test_in_alice_another_division_beats_the_vowels(alice):
    assert "Gutenberg" not in alice
    assert min(learn_letters(alice[:50_000], n=60).groups(), key=len) == "hlnux␣"
