"""Drawing sequences from a model, and paths from the posterior."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import BLOCK, Array, log, read_only
from hmmviz.inference.forward import forward, impossible
from hmmviz.inference.paths import joint_log_probabilities
from hmmviz.inference.result import Path
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.checks import check_size, whole_number
from hmmviz.model.hmm import check_model
from hmmviz.model.sequences import Observations, abridged
from hmmviz.model.tabular import Tabular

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
class Sample(Tabular):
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
        return self.model.emission.decode(self.values) if self.model.emission.is_table else self.values

    def __repr__(self) -> str:
        states = abridged(self.model.names(self.indices[:12]), self.length)
        return say(
            "printed.sample", states=states, observations=Observations(self.model.emission, self.values)
        )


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
    totals, state, done, stop = model._running_totals, N, 0, None
    blocks, draws = [], []
    while done < length and stop is None:
        steps = length if model.stop is None else min(length - done, max(64, min(done, BLOCK)))
        check_size(
            (done + steps) * (model.emission.width or 1), "The sample", "Draw shorter ones.", MAX_SAMPLE
        )
        uniforms = for_states.random(steps)
        path = _compiled.walk(totals, state, uniforms)
        made = len(path)
        blocks.append(path)
        draws.append(uniforms[:made])
        done += made
        if made < steps:
            stop = float(uniforms[made])
        else:
            state = int(path[-1])
    indices = read_only(np.concatenate(blocks))
    uniforms = read_only(for_states.spawn(1)[0].random(done))
    values = read_only(model.emission.draw(indices, uniforms, for_emissions))
    kept = Draws(read_only(np.concatenate(draws)), uniforms if model.emission.is_table else None, stop)
    return Sample(model, indices, values, kept, length, int(seed))


def sample_posterior(model: HMM, y: Any, n: int = 1, seed: Any = None) -> list[Path]:
    """`n` whole paths, each drawn with its probability P(x | y)."""
    result, rng, n = forward(model, y), generator(seed), whole_number(n, "n")
    check_size(n * max(result.length, 50), "The paths", "Ask for fewer at a time.", MAX_SAMPLE)
    filtered, onward = result.filtered, np.vstack([model.transition.T, model.ending]).copy()
    if not filtered[-1] @ model.ending and result.impossible_at is not None:
        raise impossible(model, result.data)
    drawn = np.empty((n, result.length), dtype=np.intp)
    with _compiled.repeated(n):
        for path in drawn:
            if not _compiled.walk_back(filtered, onward, False, uniforms := rng.random(len(path)), path):
                _compiled.walk_back(result.log_filtered, log(onward), True, uniforms, path)
    scores = joint_log_probabilities(result, read_only(drawn)).tolist()
    return [Path(model, result.data, path, score) for path, score in zip(drawn, scores, strict=True)]
