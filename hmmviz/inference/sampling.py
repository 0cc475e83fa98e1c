"""Drawing sequences from a model, and paths from the posterior."""

import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from hmmviz.inference.forward import forward, impossible
from hmmviz.inference.paths import joint_log_probability
from hmmviz.inference.result import Path
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, cumulative, log, read_only
from hmmviz.model.checks import check_size, whole_number
from hmmviz.model.hmm import check_model
from hmmviz.model.loops.kernel import loop
from hmmviz.model.sequences import BLOCK, Observations, abridged

MAX_SAMPLE = 100_000_000


class Draws(NamedTuple):
    """The uniform numbers behind a sample. A draw u picks the first entry whose running total exceeds u."""

    states: Array
    """`states[0]` landed in the start row; `states[t]` in the row of `model.exits` for the state before."""
    emissions: Array | None
    """`emissions[t]` landed in the emission row of step t's state. None unless the model is categorical."""
    stop: float | None
    """The draw that landed on stop, the last entry of a row of `model.exits`, if one did."""


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """A path through the model, as `indices`, and what it emitted."""

    model: HMM
    indices: Array
    values: Array
    draws: Draws
    cap: int
    """The length asked for."""
    seed: int
    """`sample(other_model, cap, seed)` replays the same uniform numbers."""

    @property
    def length(self) -> int:
        return len(self.indices)

    @property
    def stopped(self) -> bool:
        """Whether the chain ended by itself."""
        return self.draws.stop is not None

    @cached_property
    def states(self) -> list[Any]:
        """The names of the hidden states."""
        return self.model.names(self.indices)

    @cached_property
    def observations(self) -> Any:
        """A list of symbols, or an array of numbers."""
        return self.values if self.model.symbols is None else self.model.emission.decode(self.values)

    def __repr__(self) -> str:
        states = abridged(self.model.names(self.indices[:12]), self.length)
        return f"<Sample: states {states}, observations {Observations(self.model.emission, self.values)}>"


@loop(writes="path")
def walk(totals: Array, state: int, uniforms: Array, path: Array) -> int:
    """Step the chain once for each uniform draw, and return how many steps it made before it stopped."""
    N = len(totals) - 1  # The last row is the start distribution, and column N is stop.
    for t in range(len(uniforms)):
        following = 0
        while totals[state, following] <= uniforms[t]:
            following += 1
        if following == N:
            return t
        path[t] = state = following
    return len(uniforms)


def generator(seed: Any) -> np.random.Generator:
    """A generator that can spawn others."""
    if isinstance(seed, np.random.RandomState):
        seed = seed.randint(2**31, size=4)
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(
            f"seed must be a whole number, 0 or more, or a numpy Generator, not {seed!r}."
        ) from None


def sample(model: HMM, length: int, seed: Any = None) -> Sample:
    """Generate `length` steps, or fewer if the model stops first. A longer sample extends a shorter one."""
    model = check_model(model).normalised()
    N, length = model.n_states, whole_number(length, "length")
    if not isinstance(seed, Integral):
        seed = int(generator(seed).integers(2**53))
    for_states, for_emissions = generator(seed).spawn(2)
    rows = np.zeros((N + 1, N + 1))
    rows[:N, : model.exits.shape[1]], rows[N, :N] = model.exits, model.start
    totals, state, done, stop = cumulative(rows), N, 0, None
    blocks, draws = [], []
    while done < length and stop is None:
        steps = length if model.stop is None else min(length - done, max(64, min(done, BLOCK)))
        check_size(
            (done + steps) * (model.emission.width or 1), "The sample", "Draw shorter ones.", MAX_SAMPLE
        )
        uniforms, path = for_states.random(steps), np.empty(steps, dtype=np.int64)
        made = walk.sized(steps * (4 + N) / 100, 1)(totals, state, uniforms, path)
        blocks.append(path[:made])
        draws.append(uniforms[:made])
        done += made
        if made < steps:
            stop = float(uniforms[made])
        else:
            state = int(path[-1])
    indices = read_only(np.concatenate(blocks))
    uniforms = read_only(for_states.spawn(1)[0].random(done))
    values = read_only(model.emission.draw(indices, uniforms, for_emissions))
    kept = Draws(read_only(np.concatenate(draws)), None if model.symbols is None else uniforms, stop)
    return Sample(model, indices, values, kept, length, int(seed))


@loop(writes="path totals")
def walk_back(log_alpha: Array, log_onward: Array, uniforms: Array, path: Array, totals: Array) -> None:
    """Draw x_T, then each x_t given x_t+1 = j, in proportion to α_i(t) · a_ij."""
    T, N = log_alpha.shape
    j = N  # The last row of `log_onward` holds the factors for ending.
    for t in range(T - 1, -1, -1):
        largest, total = -math.inf, 0.0
        for i in range(N):
            largest = max(largest, log_alpha[t, i] + log_onward[j, i])
        for i in range(N):
            total += math.exp(log_alpha[t, i] + log_onward[j, i] - largest)
            totals[i] = total
        j = 0
        while totals[j] / total <= uniforms[t]:
            j += 1
        path[t] = j


def sample_posterior(model: HMM, y: Any, n: int = 1, seed: Any = None) -> list[Path]:
    """`n` whole paths, each drawn with its probability P(x | y)."""
    result, rng, n = forward(model, y), generator(seed), whole_number(n, "n")
    check_size(n * max(result.length, 50), "The paths", "Ask for fewer at a time.", MAX_SAMPLE)
    if result.impossible_at is not None:
        raise impossible(model, result.data)
    log_onward = log(np.vstack([model.transition.T, model.ending])).copy()
    draw, found = walk_back.sized(n * result.log_filtered.size / 10, 1), []
    for _ in range(n):
        path = np.empty(result.length, dtype=np.int64)
        draw(result.log_filtered, log_onward, rng.random(result.length), path, np.empty(model.n_states))
        found.append(Path(model, result.data, read_only(path), joint_log_probability(result, path)))
    return found
