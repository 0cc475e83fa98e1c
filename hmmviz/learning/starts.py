"""Where EM begins, when all that it is given is the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hmmviz.inference.sampling import generator
from hmmviz.model import FAMILIES, HMM, Emission
from hmmviz.model.checks import check_size, labels, whole_number
from hmmviz.model.sequences import STAR_HINT, Batch, as_sequences


def read_data(sequences: Sequence[Any], emission: str | type[Emission], symbols: Any) -> Batch:
    """Encode the sequences for a family, and refuse those whose fit could only be nonsense."""
    family = FAMILIES.get(emission) if isinstance(emission, str) else emission
    if not (isinstance(family, type) and issubclass(family, Emission)):
        raise ValueError(f"emission must be one of {', '.join(map(repr, FAMILIES))}, not {emission!r}.")
    sequences = as_sequences(sequences)
    data = Batch.of(family.reader(sequences, symbols), sequences)
    if symbols is not None and data.emission.symbols is None:
        raise ValueError(f"{family.__name__} emits numbers, so the model cannot have symbols.")
    if not data.n_observed:
        raise ValueError("Every observation is missing, so there is nothing to learn from.")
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


def random_models(N: int, data: Batch, states: Any, seed: Any, n: int) -> list[HMM]:
    N, rngs = whole_number(N, "n_states"), generator(seed).spawn(n)
    states = None if states is None else labels(states, 0, "states")
    check_size(
        len(rngs) * N * (N + data.emission.n_parameters), "The models", "Use fewer states or restarts."
    )
    seen = data.values[data.emission.observed(data.values)]
    return [
        HMM(
            states=states,
            start=rng.dirichlet(np.full(N, 5.0)),
            transition=rng.dirichlet(np.ones(N), size=N),
            emission=data.emission.random(N, seen, rng),
        )
        for rng in rngs
    ]


def random_model(
    n_states: int,
    *sequences: Any,
    emission: str | type[Emission] = "categorical",
    seed: Any = 0,
    states: Any = None,
    symbols: Any = None,
) -> HMM:
    """A random start for EM that suits the data. `restarts` with this seed begins with it."""
    return random_models(n_states, read_data(sequences, emission, symbols), states, seed, 1)[0]
