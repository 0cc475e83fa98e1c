"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001).

    score(x, y) = Σ_t [Σ of the weights for tag x_t of the features at t] + Σ_t transitions[x_t-1, x_t]
    P(x | y) = exp(score(x, y)) / Z(y)

exp(score) is a product along a path of the trellis, as an HMM's P(x, y) is. So forward gives Z,
forward-backward the expected counts, and Viterbi the best tags. None of them is written again here.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from hmmviz.applications.shared.confusions import Confusions
from hmmviz.applications.tagging.crf.features import Features, word_features
from hmmviz.applications.tagging.tagger import Tagged, as_words, listed, words_of
from hmmviz.arrays import Array, log
from hmmviz.inference import Posterior, decode, posterior, viterbi
from hmmviz.inference.posterior import expectations
from hmmviz.language import say
from hmmviz.learning.viterbi_training import count_transitions
from hmmviz.model import HMM
from hmmviz.model.checks import check_size, non_negative, whole_number
from hmmviz.model.log_likelihoods import LogLikelihoods
from hmmviz.model.sequences import Batch
from hmmviz.model.tabular import Tabular

Weights = Mapping[str, Mapping[str, float]]
MAX_WEIGHTS = 10_000_000
LARGEST = 300  # The exponential of the gap between two weights must fit in a float.


class Occurrences(NamedTuple):
    """Feature `features[k]` is on at `positions[k]`, in sentences laid end to end and cut at `bounds`."""

    positions: Array
    features: Array
    bounds: Array


@dataclass(frozen=True, eq=False, repr=False)
class CRF:
    """`table` has a row of weights for each feature in `names`, and then one for each previous tag.

    Its columns are the `tags`. Make one with `train`, `blank` or `from_weights`.
    """

    tags: tuple[str, ...]
    names: Mapping[str, int]
    table: Array
    features: Features = word_features

    def __post_init__(self) -> None:
        if not self.tags:
            raise ValueError("A CRF needs at least one tag.")
        if not (np.abs(self.table) <= LARGEST).all():
            raise ValueError(f"Every weight must be a number from -{LARGEST} to {LARGEST}.")

    @classmethod
    def from_weights(
        cls, weights: Weights, transitions: Weights, features: Features = word_features
    ) -> "CRF":
        """A CRF from {feature: {tag: weight}} and {tag: {next tag: weight}}. Other weights are 0."""
        rows = [*weights.values(), *transitions.values()]
        if not all(isinstance(row, Mapping) for row in rows):
            raise ValueError('Give a weight for each tag, as in {"word=fish": {"NOUN": 1.5}}.')
        tags = tuple(dict.fromkeys([*(tag for row in rows for tag in row), *transitions]))
        rows = [*weights.values(), *(transitions.get(tag, {}) for tag in tags)]
        table = np.array([[row.get(tag, 0) for tag in tags] for row in rows], float)
        return cls(tags, {name: k for k, name in enumerate(weights)}, table, features)

    @classmethod
    def blank(cls, sentences: Tagged, features: Features = word_features) -> "CRF":
        """A CRF with the tags and the features of these lists of (word, tag) pairs, and every weight 0."""
        return cls._blank(_checked(sentences), features)[0]

    @classmethod
    def _blank(cls, sentences: Tagged, features: Features) -> tuple["CRF", Occurrences]:
        """Features are numbered as they are first met, so one reading also gives their occurrences."""
        tags = tuple(sorted({tag for sentence in sentences for _, tag in sentence}))
        names: dict[str, int] = defaultdict(count().__next__)
        found = _occurrences(features, map(_words, sentences), lambda on: map(names.__getitem__, on))
        shape = len(names) + len(tags), len(tags)
        check_size(shape[0] * shape[1], "The CRF's weights", "Use fewer features or tags.", MAX_WEIGHTS)
        return cls(tags, dict(names), np.zeros(shape), features), found

    @classmethod
    def train(
        cls, sentences: Tagged, features: Features = word_features, penalty: float = 0.1, max_iter: int = 40
    ) -> "CRF":
        """Maximise Σ log P(tags | words) - `penalty` · Σ weight² / 2, by scipy's L-BFGS."""
        from scipy.optimize import minimize
        from scipy.sparse import csr_array

        penalty, max_iter = non_negative(penalty, "penalty"), whole_number(max_iter, "max_iter")
        sentences = _checked(sentences)
        crf, (at, on, bounds) = cls._blank(sentences, features)
        matrix = csr_array((np.ones(len(at)), (at, on)), shape=(bounds[-1], len(crf.names)))
        observed = crf._observed(matrix, sentences, bounds)
        # The objective curves most along the weights of common features. Smaller units there save iterations.
        units = 1 / np.sqrt(1 + penalty + 0.3 * observed)

        def loss(x: Array) -> tuple[float, Array]:
            table = units * x.reshape(units.shape)
            expected, log_z = replace(crf, table=table.clip(-LARGEST, LARGEST))._expected(matrix, bounds)
            value = log_z - np.vdot(table, observed - penalty / 2 * table)
            return float(value), (units * (expected - observed + penalty * table)).ravel()

        options = {"maxiter": max_iter, "maxcor": 5, "ftol": 1e-6}
        best = minimize(loss, crf.table.ravel(), jac=True, method="L-BFGS-B", options=options)
        return replace(crf, table=(units * best.x.reshape(units.shape)).clip(-LARGEST, LARGEST))

    @property
    def transitions(self) -> Array:
        """The weight of each pair of neighbouring tags: row = from, column = to."""
        return self.table[len(self.names) :]

    @cached_property
    def _log_scale(self) -> float:
        return float(np.logaddexp.reduce(self.transitions, axis=1).max())

    @cached_property
    def chain(self) -> HMM:
        """The trellis as an HMM that reads `scores`. Its factors are exp(weight), over a constant."""
        N, factors = len(self.tags), np.exp(self.transitions - self._log_scale)
        start, emission = np.full(N, 1 / N), LogLikelihoods(N)
        return HMM(states=self.tags, start=start, transition=factors, emission=emission, excerpt=True)

    def occurrences(self, sentences: Iterable[Sequence[str]]) -> Occurrences:
        """Where each feature is on. One that has no weights is left out."""
        names = self.names
        return _occurrences(self.features, sentences, lambda on: (names[n] for n in on if n in names))

    def scores(self, *sentences: Sequence[str]) -> list[Array]:
        """For each list of words, a T×N table: the sum of the weights of a word's features, for each tag."""
        at, on, bounds = self.occurrences(sentences)
        sums = np.column_stack([np.bincount(at, column[on], bounds[-1]) for column in self.table.T])
        return np.split(sums.astype(float), bounds[1:-1])

    def tag(self, sentence: str | Sequence[str]) -> "Labelling":
        """Tag a sentence, given as text or as a list of words."""
        return Labelling(self, *words_of(sentence))

    def best_tags(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """The best tags of many sentences."""
        return [path.path for path in decode(self.chain, *self.scores(*as_words(sentences)))]

    def evaluate(self, sentences: Tagged) -> Confusions:
        """Score the CRF against the true tags."""
        sentences = _checked(sentences)
        given = zip(sentences, self.best_tags(map(_words, sentences)), strict=True)
        return Confusions(
            (*pair, tag) for pairs, tags in given for pair, tag in zip(pairs, tags, strict=True)
        )

    def gradient(self, sentences: Tagged) -> "Gradient":
        """The observed and the expected count behind each weight, on a few tagged sentences."""
        sentences = _checked(sentences)
        at, on, bounds = self.occurrences(map(_words, sentences))
        check_size(bounds[-1] * len(self.names), "The table of features", "Use fewer sentences.", MAX_WEIGHTS)
        matrix = np.zeros((bounds[-1], len(self.names)))
        matrix[at, on] = 1
        observed, (expected, log_z) = (
            self._observed(matrix, sentences, bounds),
            self._expected(matrix, bounds),
        )
        return Gradient(self, sentences, observed, expected, float(np.vdot(self.table, observed)) - log_z)

    def _observed(self, matrix: Array, sentences: Tagged, bounds: Array) -> Array:
        """How often each weight is used by the true tags. `matrix[t, k]` is 1 where feature k is on."""
        tags, N = [tag for sentence in sentences for _, tag in sentence], len(self.tags)
        if unknown := set(tags) - set(self.tags):
            raise ValueError(f"The CRF has no tag {unknown.pop()!r}. Its tags are {list(self.tags)}.")
        path = np.array([self.tags.index(tag) for tag in tags])
        return np.vstack([matrix.T @ np.eye(N)[path], count_transitions(path, bounds, N)[1]])

    def _expected(self, matrix: Array, bounds: Array) -> tuple[Array, float]:
        """The same counts with γ and ξ in place of the true tags, and Σ log Z: the E-step of Baum-Welch."""
        scores = matrix @ self.table[: len(self.names)]
        sums = expectations(self.chain, Batch(self.chain.emission, scores, bounds))
        log_z = self.log_z(sums.log_likelihood, len(scores), len(bounds) - 1)
        return np.vstack([matrix.T @ sums.weights, sums.transition]), log_z

    def log_z(self, log_likelihood: float, words: int, sentences: int = 1) -> float:
        """Σ log Z, from the `chain`'s log-likelihood: what its factors were divided by is put back."""
        return log_likelihood + (words - sentences) * self._log_scale + sentences * np.log(len(self.tags))

    def __repr__(self) -> str:
        return say("crf.printed", tags=len(self.tags), features=f"{len(self.names):,}")


@dataclass(frozen=True, eq=False, repr=False)
class Labelling(Tabular):
    """A sentence that a CRF has tagged. `text` is as it was typed, and is cut into `characters` or words."""

    crf: CRF
    text: str
    words: tuple[str, ...]
    characters: bool = False

    @cached_property
    def _pieces(self) -> list[tuple[str, ...]]:
        """What the features see as a sentence. Among characters, they do not look across a space."""
        return [tuple(piece) for piece in self.text.split()] if self.characters else [self.words]

    @cached_property
    def _places(self) -> list[tuple[tuple[str, ...], int]]:
        return [(piece, t) for piece in self._pieces for t in range(len(piece))]

    @cached_property
    def scores(self) -> Array:
        """T×N: what each word's features give to each tag."""
        return np.vstack(self.crf.scores(*self._pieces))

    @cached_property
    def indices(self) -> Array:
        return viterbi(self.crf.chain, self.scores).indices

    @property
    def tags(self) -> list[str]:
        """The reading with the highest score."""
        return self.crf.chain.names(self.indices)

    @cached_property
    def posterior(self) -> Posterior:
        return posterior(self.crf.chain, self.scores)

    @property
    def confidence(self) -> Array:
        """For each word, the probability of its tag given the whole sentence."""
        return self.posterior.gamma[np.arange(len(self.words)), self.indices]

    @property
    def log_z(self) -> float:
        """The log of the sum of exp(score) over all readings."""
        return self.crf.log_z(self.posterior.log_likelihood, len(self.words))

    def reasons(self, t: int) -> dict[str, Array]:
        """Each feature that is on at word t, with its weight for each tag. They add up to `scores[t]`."""
        crf, on = self.crf, _on(self.crf.features, *self._places[t])
        return {name: crf.table[crf.names[name]] for name in on if name in crf.names}

    def neighbours(self, t: int) -> tuple[Array, Array]:
        """What the words before t and those after it add to each tag, summed over all their readings.

        With `scores[t]` they make log γ(t), but for a constant that is the same for every tag.
        """
        return log(self.posterior.forward.predicted[t]), self.posterior.backward.log_relative[t]

    def __repr__(self) -> str:
        return " ".join(f"{word}/{tag}" for word, tag in zip(self.words, self.tags, strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class Gradient(Tabular):
    """Counts shaped as `crf.table`. The gradient of Σ log P(tags | words) is `observed - expected`."""

    crf: CRF
    sentences: list[list[tuple[str, str]]]
    observed: Array
    expected: Array
    log_likelihood: float

    def step(self, rate: float = 0.5) -> "Gradient":
        """The gradient after one step uphill: each weight gains `rate` × (observed - expected)."""
        table = self.crf.table + non_negative(rate, "rate") * (self.observed - self.expected)
        return replace(self.crf, table=table).gradient(self.sentences)

    @cached_property
    def entries(self) -> list[tuple[int, int]]:
        """The (row, column) of each weight that these sentences can use, with the transitions last."""
        F, used = len(self.crf.names), self.observed.sum(axis=1)
        return [(k, j) for k in range(len(used)) if used[k] or k >= F for j in range(len(self.crf.tags))]

    @cached_property
    def rows(self) -> list[str]:
        """What each row of the tables is called: a feature, or a previous tag."""
        return [*self.crf.names, *self.crf.tags]

    def __repr__(self) -> str:
        return say("gradient.printed", weights=f"{len(self.entries):,}", log=f"{self.log_likelihood:.4g}")


def _occurrences(
    features: Features, sentences: Iterable[Sequence[str]], numbered: Callable[[Iterable[str]], Iterable[int]]
) -> Occurrences:
    found: list[int] = []
    ends, bounds = [0], [0]
    for words in sentences:
        for t in range(len(words)):
            found += numbered(_on(features, words, t))
            ends.append(len(found))
        bounds.append(len(ends) - 1)
    return Occurrences(np.arange(len(ends) - 1).repeat(np.diff(ends)), np.array(found, int), np.array(bounds))


def _on(features: Features, words: Sequence[str], t: int) -> Iterable[str]:
    """The features at one position, each once."""
    found = features(words, t)
    if isinstance(found, str | Mapping) or not isinstance(found, Iterable):
        raise ValueError(f'features(words, t) must give a list of names, as ["word=fish"], not {found!r}.')
    return dict.fromkeys(found)


def _words(sentence: Iterable[tuple[str, str]]) -> list[str]:
    return [word for word, _ in sentence]


def _checked(sentences: Tagged) -> list[list[tuple[str, str]]]:
    if not (full := [sentence for sentence in listed(sentences) if sentence]):
        raise ValueError("Give at least one sentence, as a list of (word, tag) pairs.")
    return full
