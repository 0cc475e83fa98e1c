"""Emissions from a finite alphabet."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Number
from typing import Any, ClassVar, Self

import numpy as np

from hmmviz.arrays import Array, count_pairs, cumulative, log, read_only, reestimate_rows
from hmmviz.model import checks, labelled
from hmmviz.model.alphabet import Alphabet, distinct
from hmmviz.model.description import Domain, Quantity
from hmmviz.model.emission import Emission
from hmmviz.model.sequences import STAR_HINT, TIME_HINT, TIMES

COMMONEST = 48  # Features tell this many symbols apart, and lump the rarer ones together.


class NotSymbols(ValueError):
    """Data that were to be fitted as symbols, but whose values hardly recur."""


def read_table(
    rows: Any, symbols: Any, states: Sequence[Any] | None, excerpt: bool
) -> tuple[Array, tuple[Any, ...]]:
    """A checked emission table and its symbols, which are the rows' own labels unless they are given."""
    symbols = labelled.columns_of(rows) if symbols is None else checks.labels(symbols, 0, "symbols")
    rows = labelled.with_columns(rows, symbols, "emission", "symbol")
    table = checks.table(rows, "emission", states, len(symbols) if symbols else None)
    checks.check_sums(table, "emission", states, excerpt)
    return table, checks.labels(symbols, table.shape[1], "symbols")


def _look_like_sequences(symbols: Sequence[Any]) -> bool:
    """Whether these are too long for words, or are spelled with a few characters, as HHTH and THHT are."""
    texts = list(map(str, symbols))
    return max(map(len, texts)) > 20 or sum(map(len, texts)) > 3 * len(set().union(*texts))


class Categorical(Emission):
    """`probabilities[i, k]` is the chance that state i emits `symbols[k]`. An `excerpt` omits some."""

    family = "categorical"
    quantities: ClassVar = {"probabilities": Quantity("probability", "b", Domain.DISTRIBUTION)}
    observes = "symbols"
    is_table = True

    probabilities: Array
    symbols: tuple[Any, ...]
    alphabet: Alphabet
    excerpt: bool = False

    def __init__(
        self, probabilities: Any, symbols: Iterable[Hashable] | None = None, excerpt: bool = False
    ) -> None:
        table, names = read_table(labelled.entries(probabilities), symbols, None, excerpt)
        super().__init__(probabilities=table)
        self._remember(probabilities=probabilities)
        self._set(symbols=names, alphabet=Alphabet(names), excerpt=excerpt)

    @property
    def n_parameters(self) -> int:
        return self.probabilities.size - self.n_states

    def replace(self, **parameters: Any) -> Self:
        kept = {"symbols": self.symbols} | ({"excerpt": True} if self.excerpt else {})
        return super().replace(**kept | parameters)

    def with_table(self, table: Array, symbols: Any = None) -> Self:
        return self.replace(probabilities=table, symbols=symbols or self.symbols)

    @classmethod
    def from_parameters(
        cls, parameters: Mapping[str, Any], states: Sequence[Any], symbols: Any, excerpt: bool = False
    ) -> Self:
        rows = labelled.in_order(parameters["probabilities"], states, "emission")
        return cls(*read_table(rows, symbols, states, excerpt), *[True] * excerpt)

    def normalised(self) -> Self:
        rows = checks.rescaled(self.probabilities)
        return self if rows is self.probabilities else self._with(probabilities=rows)

    def encode(self, y: Any) -> Array:
        return self.alphabet.encode(y)

    def decode(self, values: Array) -> list[Any]:
        return self.alphabet.decode(values)

    def observed(self, values: Array) -> Array:
        return values != self.alphabet.gap

    def tabulate(self, values: Array) -> tuple[Array, Array]:
        if len(values) <= self.alphabet.gap:  # A short sequence needs only its own symbols.
            return super().tabulate(values)
        return self.alphabet.levels, values

    def log_likelihoods(self, values: Array) -> Array:
        return log(self.probabilities.T[values])

    @cached_property
    def _table(self) -> Array:
        """b for every symbol, and for a gap."""
        return read_only(np.vstack([self.probabilities.T, np.ones(self.n_states)]).copy())

    @cached_property
    def _constants(self) -> Array:
        return log(self._table)

    def log_table(self, values: Array) -> Array:
        if len(values) > self.alphabet.gap:
            return self._constants.take(values, axis=0)
        return log(Categorical.factors(self, values)[0])

    def factors(self, values: Array) -> tuple[Array, Array]:
        if values is self.alphabet.levels:
            return self._table, np.zeros(len(values))
        table = self.probabilities.take(values, axis=1, mode="clip").T.copy()
        table[values == self.alphabet.gap] = 1
        return table, np.zeros(len(values))

    def draw(self, states: Array, uniforms: Array, rng: np.random.Generator) -> Array:
        codes = np.empty(len(states), dtype=np.uint32)
        for i, totals in enumerate(cumulative(self.probabilities)):
            here = states == i
            codes[here] = np.searchsorted(totals, uniforms[here], side="right")
        return codes

    def expectation(self) -> Array:
        return self.probabilities

    def statistics(self, values: Array, weights: Array) -> dict[str, Array]:
        """`counts[i, k]` = Σ_t γ_i(t) over the steps that show symbol k."""
        K = self.alphabet.gap
        if len(values) > K and (values == np.arange(len(values))).all():  # A row for each symbol, in order.
            return {"counts": weights[:K].T.copy()}
        if len(values) > max(K, 500):  # A call for each state is then quicker than one for all.
            codes = values.astype(np.intp)
            return {"counts": np.array([np.bincount(codes, own, K + 1)[:K] for own in weights.T])}
        counts = np.zeros((K + 1, self.n_states))
        np.add.at(counts, values, weights)
        return {"counts": counts[:K].T.copy()}

    def reestimate(
        self,
        statistics: Mapping[str, Array],
        occupancy: Array,
        pseudocount: float,
        frozen: Mapping[str, Array],
    ) -> Self:
        rows = reestimate_rows(
            self.probabilities, statistics["counts"], pseudocount, frozen.get("probabilities")
        )
        return self._with(probabilities=rows)

    def separation(self, other: Self) -> Array:
        """Total variation distance, with symbols matched by name."""
        theirs = np.zeros((other.n_states, len(self.symbols) + 1))
        columns = [self.alphabet.codes.get(symbol, self.alphabet.gap) for symbol in other.symbols]
        theirs[:, columns] = other.probabilities
        return np.array([1 - np.minimum(row, theirs[:, :-1]).sum(axis=1) for row in self.probabilities])

    def marks(self) -> Array:
        """The chances of 16 sets of symbols, which are picked by the bits of a hash of their places."""
        places = np.arange(1, len(self.symbols) + 1, dtype=np.int64)[:, None]
        return self.probabilities @ (places * 2654435761 >> np.arange(16, 32) & 1)

    @classmethod
    def reader(cls, sequences: Sequence[Any], symbols: Any = None) -> Self:
        names = distinct(sequences) if symbols is None else checks.labels(symbols, 0, "symbols")
        return cls(np.full((1, len(names)), 1 / len(names)), names)

    def check_learnable(self, values: Array) -> None:
        """Refuse values that hardly ever repeat, such as measurements, dates and ids."""
        seen = values[self.observed(values)]
        K, T = len(self.symbols), len(seen)
        visits = 1 + np.count_nonzero(seen[1:] != seen[:-1])  # A date may fill many rows, but never returns.
        numeric = all(isinstance(symbol, Number) for symbol in self.symbols)
        if any(isinstance(symbol, TIMES) for symbol in self.symbols):
            raise ValueError(f"The data hold dates or durations. {TIME_HINT}")
        if numeric and K >= 10 and (K > T / 2 or (K > 20 and any(symbol % 1 for symbol in self.symbols))):
            advice = 'For measurements pass emission="gaussian", and for counts emission="poisson".'
        elif max(9, 0.9 * visits) < K or (K == T and _look_like_sequences(self.symbols)):
            advice = f"They may be ids or dates, and not what was observed. {STAR_HINT}"
        else:
            return
        raise NotSymbols(
            f"The {T:,} observations have {K:,} different values, such as {str(self.symbols[0])[:40]}: "
            f"too many to learn as symbols. {advice} If they really are symbols, list them in symbols=."
        )

    def random(self, n_states: int, values: Array, rng: np.random.Generator) -> Self:
        """The symbols' frequencies, each scaled by a random factor in each state."""
        frequencies = np.bincount(values, minlength=len(self.symbols)) + 1
        rows = frequencies * rng.exponential(size=(n_states, len(self.symbols)))
        return self._with(probabilities=rows / rows.sum(axis=1, keepdims=True))

    def features(self, values: Array, windows: Array) -> Array:
        """A window is described by the symbols in it, and a lone symbol by those that come next to it."""
        counts = np.bincount(values, minlength=len(self.symbols))
        kinds = np.minimum(np.argsort(np.argsort(-counts, kind="stable")), COMMONEST)[values]
        shares = np.bincount(kinds) / len(values)

        def profiles(owners: Array, seen: Array, n: int) -> Array:
            """The share of each kind among those seen by each of n owners, smoothed by 5 average steps."""
            table = count_pairs(owners, seen, (n, len(shares))) + 5 * shares
            return table / table.sum(axis=1, keepdims=True)

        if windows.shape[1] > 1:
            owners = np.arange(len(windows)).repeat(windows.shape[1])
            return profiles(owners, kinds[windows.ravel()], len(windows)) / shares**0.25
        # np.roll would take longer than all the rest of this on short data.
        neighbours = (np.concatenate([kinds[cut:], kinds[:cut]]) for cut in (-1, 1))
        sides = [profiles(values, side, len(counts)) / np.sqrt(shares) for side in neighbours]
        return np.hstack(sides)[values[windows[:, 0]]]
