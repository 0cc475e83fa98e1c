"""The word lattice: a trellis whose cells are words of different lengths.

In a trellis every cell is one step long, so a cell's sources are the column before it. Here a word's
sources are all the words that end where it starts. Nothing else changes:

    α(word) = [ Σ over sources α(source) · a(source's state, word's state) ] · b(word's state, word)

and Viterbi is the same with max for Σ.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hmmviz.inference.forward import forward_step
from hmmviz.inference.logs import Logs
from hmmviz.inference.viterbi import viterbi_step

if TYPE_CHECKING:
    from hmmviz.applications.kana.converter import Converter

NO_STATE = -1
"""The state of a character that passes through."""
BEGINNING = -2
"""The state before the first word."""


class Word(NamedTuple):
    """One way to write kana[start:end]. `state` and `symbol` are indices into the model."""

    start: int
    end: int
    spelling: str
    state: int = NO_STATE
    symbol: int = -1
    log_emission: float = 0.0


class Candidate(NamedTuple):
    """A conversion with its best path. `words` are indices into the lattice; `share` is P(path | kana)."""

    text: str
    words: tuple[int, ...]
    log_probability: float
    share: float

    def __repr__(self) -> str:
        return f"{self.text} ({self.share:.1%})"


class Lattice:
    """Every way to write some kana. `words[0]` is empty, and stands for the beginning.

    Every path lets `n_unknown` characters pass through.
    """

    def __init__(self, converter: "Converter", kana: str, words: Sequence[Word], n_unknown: int = 0) -> None:
        self.converter, self.model, self.kana, self.n_unknown = converter, converter.model, kana, n_unknown
        self.words = (Word(-1, 0, "", BEGINNING), *sorted(words, key=lambda word: (word.start, word.end)))
        self._states = np.array([word.state for word in self.words])
        self._emissions = np.array([word.log_emission for word in self.words])
        self.starting: list[list[int]] = [[] for _ in range(len(kana) + 1)]
        self.ending: list[list[int]] = [[0], *([] for _ in kana)]
        for index, word in enumerate(self.words[1:], 1):
            self.starting[word.start].append(index)
            self.ending[word.end].append(index)

    def log_moves(self, sources: Sequence[int], targets: Sequence[int]) -> np.ndarray:
        """log a, from each of some words (rows) to each of others (columns)."""
        return self.converter.log_moves[self._states[sources, None], self._states[targets]]

    def _sweep(self, step: Callable[[Logs, Logs, Logs], Logs]) -> np.ndarray:
        """Score every word from left to right, by one step of the trellis at each cut between words."""
        scores, emissions = Logs(np.zeros(len(self.words))), Logs(self._emissions)
        for sources, targets in zip(self.ending, self.starting, strict=True):
            if targets:
                scores[targets] = step(
                    scores[sources], Logs(self.log_moves(sources, targets)), emissions[targets]
                )
        return scores.logs

    @cached_property
    def log_alpha(self) -> np.ndarray:
        """For each word, the total probability of the paths that end with it."""
        return self._sweep(forward_step)

    @cached_property
    def log_delta(self) -> np.ndarray:
        """For each word, the probability of the best path that ends with it."""
        return self._sweep(viterbi_step)

    @property
    def log_likelihood(self) -> float:
        """log P(kana): the sum over every way to cut and to write it."""
        return float(np.logaddexp.reduce(self.log_alpha[self.ending[-1]]))

    def ways_into(self, index: int, scores: np.ndarray) -> list[tuple[int, float]]:
        """The sources of a word, the best first, each with its score times the transition, in logs."""
        sources = self.ending[self.words[index].start]
        ways = scores[sources] + self.log_moves(sources, [index])[:, 0]
        return [(sources[k], float(ways[k])) for k in np.argsort(-ways, kind="stable")]

    def candidates(self, k: int = 5) -> list[Candidate]:
        """The k best different conversions. There are none if the model forbids every path.

        Paths grow backwards from the end. δ says exactly how good each can still become, so the most
        promising is always extended first, and whole paths arrive in order of probability.
        """
        if not isinstance(k, int | np.integer) or k < 1:
            raise ValueError(f"k must be a whole number from 1 up, not {k!r}.")
        delta, total = self.log_delta, self.log_likelihood
        queue: list[tuple[float, tuple[int, ...], str]] = [
            (-float(delta[last]), (last,), self.words[last].spelling) for last in self.ending[-1]
        ]
        heapq.heapify(queue)
        found: list[Candidate] = []
        seen: set[tuple[int, str]] = set()
        visits: Counter[int] = Counter()
        while queue and len(found) < k and queue[0][0] < np.inf:
            cost, path, text = heapq.heappop(queue)
            first = path[0]
            # A worse path with the same text adds nothing, and no word needs more than k endings.
            if (first, text) in seen or visits[first] == k:
                continue
            seen.add((first, text))
            visits[first] += 1
            if first == 0:
                found.append(Candidate(text, path[1:], -cost, float(np.exp(-cost - total))))
                continue
            ways = self.ways_into(first, delta)
            for source, score in ways:
                loss = ways[0][1] - score
                heapq.heappush(queue, (cost + loss, (source, *path), self.words[source].spelling + text))
        return found

    @property
    def text(self) -> str:
        """The best conversion, or the kana as typed if there is none."""
        return next((candidate.text for candidate in self.candidates(1)), self.kana)

    def __repr__(self) -> str:
        return f"Lattice({self.kana} → {self.text}, {len(self.words) - 1} words)"
