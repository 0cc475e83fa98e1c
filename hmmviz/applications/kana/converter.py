"""Kana-kanji conversion: parts of speech are the states, and words are what they emit.

We observe only the words' readings, run together.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from hmmviz.applications.kana import romaji
from hmmviz.applications.kana.lattice import BEGINNING, NO_STATE, Lattice, Word
from hmmviz.datasets import Morpheme
from hmmviz.model import HMM

MOST_KANA = 2000
"""The longest text that is converted at once. A long sentence has about two hundred kana."""

Sentences = Sequence[Sequence[Morpheme]]
_FUNCTION_WORDS = ("助詞", "助動詞", "判定詞", "特殊", "接尾辞")
_WITH_READING = re.compile("(.+)/(.+)")
_OPEN = ("記号", "名詞性名詞接尾辞", "名詞性名詞助数辞", "名詞性特殊接尾辞")


def word_class(word: Morpheme) -> str:
    """A word's state: its part of speech and inflection. Each particle, ending and mark is its own state."""
    itself = word.spelling if word.part in _FUNCTION_WORDS and word.subpart not in _OPEN else ""
    return " ".join(filter(None, (word.subpart or word.part, word.form, itself)))


class Converter:
    """Turns kana into ordinary Japanese writing, with any model whose symbols are words.

    A symbol carries its reading, as in "字/じ", or finds it in `readings`, or is read as it is written.
    """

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

    def renamed(self, model: HMM, old: object, new: object) -> "Converter":
        """The converter of `model`, whose symbol `new` was `old`. It keeps its reading, unless it has one."""
        if new == old:
            return Converter(model, self.readings)
        readings = {name: kana for name, kana in self.readings.items() if name not in (str(old), str(new))}
        kept = {} if _WITH_READING.fullmatch(str(new)) else {str(new): self.word(old)[1]}
        return Converter(model, readings | kept)

    @classmethod
    def train(cls, sentences: Sentences, state_of: Callable[[Morpheme], str] = word_class) -> "Converter":
        """Count a model from sentences, such as `datasets.kyoto()`. `state_of` names each word's state."""
        words = Counter(word for sentence in sentences for word in sentence)
        if not words:
            raise ValueError("There are no words to train on.")
        states: dict[str, int] = {}
        index = {word: states.setdefault(state_of(word), len(states)) for word in words}
        symbols: dict[str, int] = {}
        emitted: Counter[tuple[int, int]] = Counter()
        for word, n in words.items():
            for reading in word.readings:
                emitted[index[word], symbols.setdefault(f"{word.spelling}/{reading}", len(symbols))] += n
        emission = np.zeros((len(states), len(symbols)))
        emission[tuple(np.transpose(list(emitted)))] = list(emitted.values())

        moves = np.zeros((len(states) + 1, len(states)))  # the last row is the beginning
        for sentence in sentences:
            path = [-1, *(index[word] for word in sentence)]
            np.add.at(moves, (path[:-1], path[1:]), 1)
        # Witten-Bell smoothing: a state that was followed by many different states will meet new ones too.
        variety = np.maximum(np.count_nonzero(moves, axis=1, keepdims=True), 1)
        moves = _shares(moves + variety * moves.sum(axis=0) / moves.sum())
        return cls(
            HMM(
                states=list(states),
                symbols=list(symbols),
                start=moves[-1],
                transition=moves[:-1],
                emission=_shares(emission),
            )
        )

    @cached_property
    def log_moves(self) -> np.ndarray:
        """log A, with two more rows and columns. After `BEGINNING` comes π.

        Reaching `NO_STATE` is free. It might have been any state, so after it comes the mean row of A.
        """
        n, transition = self.model.n_states, self.model.transition
        moves = np.ones((n + 2, n + 2))
        moves[:n, :n] = transition
        moves[BEGINNING, :n], moves[NO_STATE, :n] = self.model.start, transition.mean(axis=0)
        with np.errstate(divide="ignore"):
            return np.log(moves)

    def lattice(self, kana: str) -> Lattice:
        """All the ways to write hiragana, katakana or romaji. What no word covers passes through as typed.

        Romaji that can be read in two ways is read as the words cover best, and then as is likelier.
        """
        first, *others = map(self._lattice, _typed(kana))
        return (
            max(first, *others, key=lambda each: (-each.n_unknown, each.log_likelihood)) if others else first
        )

    def _lattice(self, kana: str) -> Lattice:
        sounds = romaji.hiragana(kana)
        words = [Word(start, start + 1, character) for start, character in enumerate(kana)]
        for start in range(len(kana)):
            for end in range(start + 1, min(len(kana), start + self._longest) + 1):
                words += [Word(start, end, *entry) for entry in self._entries.get(sounds[start:end], ())]
        return Lattice(self, kana, *_fewest_unknown(words, len(kana)))

    def convert(self, kana: str) -> str:
        """The likeliest way to write the kana."""
        return self.lattice(kana).text

    def __repr__(self) -> str:
        return f"Converter({len(self.model.states):,} states, {len(self.model.symbols or ()):,} words)"


def most_frequent_spelling(sentences: Sentences) -> Callable[[str], str]:
    """The baseline converter: take the longest known reading, write its commonest spelling, and go on."""
    words = Counter(word for sentence in sentences for word in sentence)
    pairs: Counter[tuple[str, str]] = Counter()
    for word, n in words.items():
        for reading in word.readings:
            pairs[romaji.hiragana(reading), word.spelling] += n
    commonest = dict(pair for pair, _ in reversed(pairs.most_common()))
    longest = max(map(len, commonest), default=1)

    def convert(kana: str) -> str:
        rest, text = romaji.hiragana(_typed(kana)[0]), ""
        while rest:
            reading = next((rest[:n] for n in range(longest, 0, -1) if rest[:n] in commonest), rest[0])
            text, rest = text + commonest.get(reading, reading), rest[len(reading) :]
        return text

    return convert


def character_accuracy(convert: Callable[[str], str], sentences: Iterable[Sequence[Morpheme]]) -> float:
    """Convert each sentence's reading: 1 − (characters to insert, delete or replace) / (true characters)."""
    from rapidfuzz.distance import Levenshtein

    errors = characters = 0
    for sentence in sentences:
        truth = "".join(word.spelling for word in sentence)
        errors += Levenshtein.distance(convert("".join(word.readings[0] for word in sentence)), truth)
        characters += len(truth)
    if not characters:
        raise ValueError("There is nothing to score.")
    return 1 - errors / characters


def illustrative_converter() -> Converter:
    """A converter for へんなじがでる, the example of Takashi Iba's lecture. Its numbers are made up."""
    return Converter(
        HMM(
            states=["形容詞", "名詞", "助詞", "動詞"],
            symbols=["変な", "字", "痔", "自我", "が", "出る"],
            start=[0.3, 0.6, 0, 0.1],
            transition=[[0.1, 0.8, 0, 0.1], [0, 0.2, 0.7, 0.1], [0.2, 0.3, 0, 0.5], [0.1, 0.6, 0.3, 0]],
            emission=[[1, 0, 0, 0, 0, 0], [0, 0.6, 0.1, 0.3, 0, 0], [0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 1]],
        ),
        readings={"変な": "へんな", "字": "じ", "痔": "じ", "自我": "じが", "出る": "でる"},
    )


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def _typed(text: str) -> list[str]:
    """The ways to read a text as kana, once it is checked."""
    if not isinstance(text, str) or not text.strip():
        raise ValueError(f"Type some kana, such as へんなじがでる, not {text!r}.")
    if len(text) > MOST_KANA:
        raise ValueError(f"The text has {len(text):,} characters, and the limit is {MOST_KANA:,}.")
    return romaji.readings(text)


def _fewest_unknown(words: list[Word], length: int) -> tuple[list[Word], int]:
    """The words of the whole paths that let the fewest characters pass through, and how many those are."""
    words = sorted(words, key=lambda word: word.start)
    before, after = [0] + [length] * length, [length] * length + [0]
    for word in words:
        before[word.end] = min(before[word.end], before[word.start] + (word.state == NO_STATE))
    for word in reversed(words):
        after[word.start] = min(after[word.start], after[word.end] + (word.state == NO_STATE))
    return [w for w in words if before[w.start] + (w.state == NO_STATE) + after[w.end] == after[0]], after[0]
