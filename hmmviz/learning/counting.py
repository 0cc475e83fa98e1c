"""Learning with labels: every probability is a count over its row's total."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from hmmviz.arrays import Array, count_pairs, reestimate_rows
from hmmviz.learning.viterbi_training import count_transitions
from hmmviz.model import HMM, Categorical
from hmmviz.model.alphabet import Alphabet, distinct
from hmmviz.model.checks import labels, non_negative
from hmmviz.model.sequences import Batch

SHAPE = "count takes a list of sequences, each a list of (observation, state) pairs"


def count(
    labelled: Iterable[Iterable[tuple[Any, Any]]],
    pseudocount: float = 0.0,
    states: Iterable[Hashable] | None = None,
    symbols: Iterable[Hashable] | None = None,
    *,
    stop: bool = False,
) -> HMM:
    """The most likely categorical model for sequences of (observation, state) pairs.

    `pseudocount` is added to every count. States and symbols are sorted unless given. A row with no counts
    is uniform. With `stop`, the ends of sequences are counted too.
    """
    pseudocount = non_negative(pseudocount, "pseudocount")
    if not isinstance(labelled, Iterable):
        raise ValueError(f"{SHAPE}, not {type(labelled).__name__}.")
    pairs = [_unzip(sequence, number) for number, sequence in enumerate(labelled, 1)]
    if not pairs:
        raise ValueError(f"{SHAPE}, but the list is empty.")
    ys, xs = zip(*pairs, strict=True)
    emission = Categorical.reader(ys, symbols)
    data = Batch.of(emission, ys)
    names = Alphabet(distinct(xs) if states is None else labels(states, 0, "states"), "state")
    path = np.concatenate([_path(names, x, number) for number, x in enumerate(xs, 1)]).astype(np.int64)
    N, K = len(names.labels), len(emission.symbols)
    starts, transitions, stops = count_transitions(path, data.bounds, N)

    def shares(counts: Array) -> Array:
        return reestimate_rows(np.full(counts.shape, 1 / counts.shape[-1]), counts, pseudocount, None)

    exits = shares(np.column_stack([transitions, stops]) if stop else transitions)
    return HMM(
        states=names.labels,
        symbols=emission.symbols,
        start=shares(starts),
        transition=exits[:, :N],
        emission=shares(count_pairs(path, data.values, (N, K + 1))[:, :K]),
        stop=exits[:, N] if stop else None,
    )


def _unzip(sequence: Any, number: int) -> tuple[list[Any], list[Any]]:
    try:
        pairs = list(sequence)
        if any(isinstance(pair, str) for pair in pairs):
            raise TypeError
        ys, xs = [y for y, _ in pairs], [x for _, x in pairs]
    except (TypeError, ValueError):
        raise ValueError(f"{SHAPE}, and sequence {number} is not. Put a single sequence in [ ].") from None
    if not pairs:
        raise ValueError(f"Sequence {number} is empty; it needs at least one observation.")
    return ys, xs


def _path(names: Alphabet, x: list[Any], number: int) -> Array:
    try:
        path = names.encode(x)
    except ValueError as error:
        raise ValueError(f"Sequence {number}: {error}") from None
    if path.max() == names.gap:
        raise ValueError(
            f"Sequence {number} has no state at t = {path.argmax() + 1}; count needs every label."
        )
    return path
