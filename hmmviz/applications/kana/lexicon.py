"""The words that a model can emit, looked up by their readings."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hmmviz.applications.kana import romaji
from hmmviz.model import HMM

NO_STATE = -1
"""The state of a character that no word covers."""
BEGINNING = -2
"""The state before the first word."""
_WITH_READING = re.compile("(.+)/(.+)")


class Word(NamedTuple):
    """One way to write kana[start:end]. `state` and `symbol` are indices into the model."""

    start: int
    end: int
    spelling: str
    state: int = NO_STATE
    symbol: int = -1
    log_emission: float = 0.0


class Lexicon:
    """A model whose symbols are words, with each word's spelling and reading."""

    def __init__(self, model: HMM, readings: Mapping[str, str] | None = None) -> None:
        if not model.emission.is_table or model.stop is not None:
            raise ValueError("A converter needs a model with symbols, and with no stop probabilities.")
        self.model, self.readings = model, dict(readings or {})
        table = model.emission.as_table()
        self._entries: dict[str, list[tuple[str, int, int, float]]] = {}
        symbols, states = np.nonzero(table.T)
        for symbol, state in zip(symbols.tolist(), states.tolist(), strict=True):
            spelling, reading = self.word(model.symbols[symbol])
            entry = (spelling, state, symbol, float(np.log(table[state, symbol])))
            self._entries.setdefault(romaji.hiragana(reading), []).append(entry)
        self._longest = max(map(len, self._entries))

    def word(self, symbol: object) -> tuple[str, str]:
        """How a symbol is written, and how it is read."""
        name = str(symbol)
        both = None if name in self.readings else _WITH_READING.fullmatch(name)
        return (both[1], both[2]) if both else (name, self.readings.get(name, name))

    def renamed(self, model: HMM, old: object, new: object) -> Self:
        """The lexicon of `model`, in which `old` is now `new`. A name with no reading keeps the old one."""
        if new == old:
            return type(self)(model, self.readings)
        readings = {name: kana for name, kana in self.readings.items() if name not in (str(old), str(new))}
        kept = {} if _WITH_READING.fullmatch(str(new)) else {str(new): self.word(old)[1]}
        return type(self)(model, readings | kept)

    @cached_property
    def log_transitions(self) -> np.ndarray:
        """log A, with a row and a column added for each of `BEGINNING` and `NO_STATE`.

        The row of `BEGINNING` is π. A transition to `NO_STATE` has probability 1. An unknown character might
        have been in any state, so the row of `NO_STATE` is the mean row of A.
        """
        n, transition = self.model.n_states, self.model.transition
        table = np.ones((n + 2, n + 2))
        table[:n, :n] = transition
        table[BEGINNING, :n], table[NO_STATE, :n] = self.model.start, transition.mean(axis=0)
        with np.errstate(divide="ignore"):
            return np.log(table)

    def words_in(self, kana: str) -> list[Word]:
        """Every word that can stand somewhere in the kana, and each character alone as an unknown word."""
        sounds = romaji.hiragana(kana)
        words = [Word(start, start + 1, character) for start, character in enumerate(kana)]
        for start in range(len(kana)):
            for end in range(start + 1, min(len(kana), start + self._longest) + 1):
                words += [Word(start, end, *entry) for entry in self._entries.get(sounds[start:end], ())]
        return words
