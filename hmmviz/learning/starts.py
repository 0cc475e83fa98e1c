"""Where EM begins, when all that it is given is the data.

EM climbs to the nearest optimum, and no one kind of start suits all data. States that are far apart show in
single observations; states that overlap but last show only in averages over a window of steps. So successive
starts make different guesses at how long a state lasts. `benchmarks/starts.py` measures how well they do.
"""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple

import numpy as np

from hmmviz.arrays import Array
from hmmviz.inference.sampling import generator
from hmmviz.language import say
from hmmviz.model import FAMILIES, HMM, Distribution, Emission
from hmmviz.model.checks import check_size, labels, whole_number
from hmmviz.model.clustering import k_means
from hmmviz.model.sequences import STAR_HINT, Batch, as_sequences

Family = str | type[Emission] | Emission
"""A family's name, its class, or a member whose form the fits are to have."""

MOST_WINDOWS, MOST_IN_WINDOW, MOST_WEIGHTS = 2_000, 64, 2_000_000


class Guess(NamedTuple):
    """What one start assumes about the data."""

    window: int
    """How many successive steps are averaged before clustering. With 0 the emissions are simply random."""
    stay: float
    """How much of each row of transitions is set aside for staying in the state."""
    ranked: bool = False
    """Whether to cluster ranks, which suits outliers and states of very different spreads."""


RANDOM = Guess(0, 0.0)
GUESSES = (
    Guess(1, 0.4),
    Guess(8, 0.9),
    RANDOM,
    Guess(1, 0.4, ranked=True),
    Guess(16, 0.95),
    Guess(1, 0.0),
    Guess(0, 0.9),
    Guess(1, 0.0, ranked=True),
    Guess(200, 0.998),
    Guess(1, 0.8, ranked=True),
)


def learnable_families() -> dict[str, type[Emission]]:
    """The families that have an M-step, by name."""
    families = {name: family for name, family in FAMILIES.items() if family is not Distribution}
    plainest_first = sorted(families.items(), key=lambda each: (each[1].version, not each[1].is_reserved))
    return {name: family for name, family in plainest_first if family.provides("reestimate")}


def read_data(sequences: Sequence[Any], emission: Family, symbols: Any) -> Batch:
    """Encode the sequences for a family, and refuse those whose fit could only be nonsense."""
    family = FAMILIES.get(emission) if isinstance(emission, str) else emission
    if family is None or not issubclass(family if isinstance(family, type) else type(family), Emission):
        names = ", ".join(map(repr, learnable_families()))
        raise ValueError(f"emission must be one of {names}, not {emission!r}.")
    sequences = as_sequences(sequences)
    reader = family.permute([0]) if isinstance(family, Emission) else family.reader(sequences, symbols)
    data = Batch.of(reader, sequences)
    if symbols is not None and not data.emission.is_table:
        raise ValueError(f"{reader.title} emits numbers, so the model cannot have symbols.")
    if not data.n_observed:
        raise ValueError(say("refused.all_missing"))
    steps, width = len(data.values), data.emission.width or 1
    if steps < width and (steps < 10 or isinstance(sequences[0], list | tuple)):
        raise ValueError(
            f"The data were read as {steps:,} step(s) of {width:,} numbers each. {STAR_HINT} "
            "To fit more dimensions than steps, pass an array with at least 10 rows."
        )
    if data.n_observed == 1:
        raise ValueError(f"The data are a single observation, so there is nothing to learn from. {STAR_HINT}")
    if len(data) == len(data.values):
        raise ValueError(
            "Every sequence is a single observation, so there is no transition to learn from. "
            "If they are the steps of one sequence, pass it with no * before it."
        )
    if symbols is None:
        data.emission.check_learnable(data.values)
    return data


class Starts:
    """`n` starts, each made when it is taken, by any thread. Asking for more only adds to the list."""

    def __init__(self, n_states: int, data: Batch, states: Any, seed: Any, n: int) -> None:
        N, rng = whole_number(n_states, "n_states"), generator(seed)
        check_size(n * N * (N + data.emission.n_parameters), "The models", "Use fewer states or restarts.")
        self._family, self._seen = data.emission, data.values
        if data.n_observed < len(data.values):
            self._seen = data.values[data.emission.observed(data.values)]
        self._plans = list(zip(rng.spawn(n), _guesses(rng), strict=False))
        start, transition, emission = self._tables(N, 0)
        states = None if states is None else labels(states, 0, "states")
        self.first = HMM(states=states, start=start, transition=transition, emission=emission)

    def _tables(self, N: int, index: int) -> tuple[Array, Array, Emission]:
        rng, guess = self._plans[index]
        start, transition = rng.dirichlet(np.full(N, 5.0)), _transition(N, guess, rng)
        return start, transition, _emission(N, guess, self._family, self._seen, rng)

    def __len__(self) -> int:
        return len(self._plans)

    def take(self, index: int) -> HMM:
        """A start may be taken only once, since that uses up its random numbers."""
        return self.first._with(*self._tables(self.first.n_states, index)) if index else self.first


def _guesses(rng: np.random.Generator) -> Iterator[Guess]:
    """Every guess once, from one that the seed picks. After that, every other start is simply random."""
    turns = islice(cycle(GUESSES), int(rng.integers(len(GUESSES))), None)
    yield from islice(turns, len(GUESSES))
    for guess in turns:  # Clusters come out much the same each time, so random starts add the variety.
        yield from (RANDOM, guess)


def _transition(N: int, guess: Guess, rng: np.random.Generator) -> Array:
    """Random rows. Beside clusters they are nearly even, so that they do not overrule the data."""
    rows = rng.dirichlet(np.full(N, 10.0 if guess.window else 1.0), size=N)
    return guess.stay * np.eye(N) + (1 - guess.stay) * rows


def _emission(N: int, guess: Guess, family: Emission, values: Array, rng: np.random.Generator) -> Emission:
    """Sort windows of the data into N clusters, and let each state emit what one cluster holds."""
    emission = family.random(N, values, rng)
    if not guess.window:
        return emission
    windows = _windows(len(values), min(guess.window, max(len(values) // (4 * N), 1)), N, rng)
    sampled = values.take(windows.ravel(), axis=0)
    # Windows that miss every rare event would give each state a rate of 0, and make the data impossible.
    if (sampled == sampled[0]).all() or (points := family.features(values, windows)) is None:
        return emission
    if guess.ranked:
        points = _ranks(points)
    # Every state gets a trace of all the data, so that none starts with no spread or a rate of 0.
    clusters = k_means(points, N, rng).repeat(windows.shape[1])
    weights = (np.eye(N) + 0.01 / windows.size).take(clusters, axis=0)
    pseudocount = 0.2 * windows.size / (emission.n_parameters + N)
    return emission.fitted(sampled, weights, pseudocount, rng)


def _ranks(points: Array) -> Array:
    """How many points lie below each one, in each dimension."""
    ranks = np.empty(points.shape[::-1])
    for own, column in zip(ranks, points.T.copy(), strict=True):
        order = column.argsort()
        ordered = column[order]
        own[order] = ordered.searchsorted(ordered)
    return ranks.T


def _windows(T: int, length: int, N: int, rng: np.random.Generator) -> Array:
    """A row of steps for each of some windows. Long data and long windows are only sampled."""
    is_whole = length <= MOST_IN_WINDOW
    offsets = np.arange(length) if is_whole else np.linspace(0, length - 1, MOST_IN_WINDOW).astype(int)
    count = min(MOST_WINDOWS, 4 * T // length, max(N, MOST_WEIGHTS // (N * len(offsets))))
    places = T - length + 1
    return rng.choice(places, min(count, places), replace=False)[:, None] + offsets


def random_model(
    n_states: int,
    *sequences: Any,
    emission: Family = "categorical",
    seed: Any = 0,
    states: Any = None,
    symbols: Any = None,
) -> HMM:
    """A random start for EM that suits the data. `restarts` with this seed begins with it."""
    return Starts(n_states, read_data(sequences, emission, symbols), states, seed, 1).first
