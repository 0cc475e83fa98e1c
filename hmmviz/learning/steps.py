"""The two halves of an EM update: expected counts, then the parameters that fit them best."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmviz.arrays import Array, count_pairs, reestimate_rows
from hmmviz.inference.posterior import expectations
from hmmviz.inference.result import read
from hmmviz.inference.viterbi import best_paths
from hmmviz.learning.freezing import Freeze, frozen_exits, frozen_masks
from hmmviz.model import HMM, Categorical
from hmmviz.model.checks import non_negative
from hmmviz.model.hmm import check_model
from hmmviz.model.sequences import Batch


@dataclass(frozen=True, eq=False)
class Counts:
    """How often the model expects each event to have happened, summed over all sequences."""

    start: Array
    """γ_i(1)"""
    transition: Array
    """Σ_t ξ_ij(t)"""
    stop: Array
    """γ_i(T)"""
    occupancy: Array
    """Σ_t γ_i(t), over the steps that are not missing"""
    emission: dict[str, Array]
    """The family's own sums: see its `statistics` method."""
    log_likelihood: float
    """log P(y) under the model that gave the counts; for Viterbi training, log P(best path, y)."""


def _counts(
    model: HMM, data: Batch, score: float, start: Array, moves: Array, stop: Array, weights: Array
) -> Counts:
    levels = data.tabulated[0]
    if data.n_observed == len(data.values):  # Every visit to a state ends in a move or a stop.
        occupancy = np.add.reduce(moves, axis=1) + stop
    else:
        weights[(~model.emission.observed(levels)).nonzero()[0]] = 0
        occupancy = np.einsum("ri->i", weights)
    return Counts(start, moves, stop, occupancy, model.emission.statistics(levels, weights), score)


def e_step(model: HMM, data: Batch) -> Counts:
    """Count along every path, each weighted by its posterior probability."""
    return _counts(model, data, *expectations(model, data))


def best_path_step(model: HMM, data: Batch) -> Counts:
    """Count along the best path alone."""
    path, scores, _ = best_paths(model, data)
    levels, rows = data.tabulated
    start, moves, stop = count_moves(path, data.bounds, model.n_states)
    weights = count_pairs(rows, path, (len(levels), model.n_states))
    return _counts(model, data, float(scores.sum()), start, moves, stop, weights)


def count_moves(path: Array, bounds: Array, N: int) -> tuple[Array, Array, Array]:
    """Starts, transitions and stops along paths laid end to end. No transition crosses a boundary."""
    following = np.roll(path, -1)
    following[bounds[1:] - 1] = N
    exits = count_pairs(path, following, (N, N + 1))
    return np.bincount(path[bounds[:-1]], minlength=N).astype(float), exits[:, :N], exits[:, N]


def m_step(model: HMM, counts: Counts, pseudocount: float, frozen: Mapping[str, Array]) -> HMM:
    """π_i ∝ γ_i(1), a_ij ∝ Σ_t ξ_ij(t), and each family's own update."""
    exits = counts.transition if model.stop is None else np.column_stack([counts.transition, counts.stop])
    return model._with(
        start=reestimate_rows(model.start, counts.start, pseudocount, frozen.get("start")),
        exits=reestimate_rows(model.exits, exits, pseudocount, frozen_exits(model, frozen)),
        emission=model.emission.reestimate(counts.emission, counts.occupancy, pseudocount, frozen),
    )


def log_prior(model: HMM, pseudocount: float) -> float:
    """What pseudocounts add to the objective: pseudocount × Σ log θ, over the probabilities above 0."""
    if not pseudocount:
        return 0.0
    rows = [model.start, model.exits]
    if isinstance(model.emission, Categorical):
        rows.append(model.emission.probabilities)
    return pseudocount * sum(float(np.log(table[table > 0]).sum()) for table in rows)


def expected_counts(model: HMM, *sequences: Any) -> Counts:
    """The E-step."""
    return e_step(check_model(model).normalised(), read(model, *sequences))


def maximise(model: HMM, counts: Counts, pseudocount: float = 0.0, freeze: Freeze = None) -> HMM:
    """The M-step: the model that best fits `counts`."""
    if counts.start.shape != model.start.shape:
        raise ValueError(
            f"The counts are for {len(counts.start)} states, but the model has {model.n_states}."
        )
    pseudocount = non_negative(pseudocount, "pseudocount")
    return m_step(model.normalised(), counts, pseudocount, frozen_masks(model, freeze))
