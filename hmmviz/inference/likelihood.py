"""The probability of whole sequences: by the fast pass where it can be trusted, and in logs elsewhere."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hmmviz.inference.log_space import likelihood_in_logs
from hmmviz.inference.result import read
from hmmviz.inference.scaled import NO_ROWS, NO_SCALES, Front, scaled_forward
from hmmviz.model import HMM, Emission
from hmmviz.model.arrays import Array
from hmmviz.model.loops.cores import in_halves
from hmmviz.model.loops.rows import aligned
from hmmviz.model.scaling import scaled
from hmmviz.model.sequences import Batch, Block


def batch_log_likelihood(model: HMM, data: Batch) -> float:
    """`log_likelihood` of encoded sequences. It holds one block of steps at a time."""
    N = model.n_states
    front = Front.at_start(model.start, (len(data), N))
    chain = aligned(model.transition), model.ending[None]
    recursion = scaled_forward.sized(len(data.values), N)

    def advance(block: Block, factors: tuple[Array, Array], half: slice, bounds: Array) -> None:
        carried = [array[block.sequences][half] for array in front]
        recursion(*chain, *factors, block.rows, bounds, *carried, NO_ROWS, NO_SCALES)

    for block in data.blocks(N):
        in_halves(partial(advance, block, model.emission.factors(block.levels)), block.bounds, N)
    scores = front.scores
    for untrusted in np.isnan(scores).nonzero()[0]:
        scores[untrusted] = likelihood_in_logs(model, data.values[data.spans[untrusted]])[0]
    return float(np.add.reduce(scores))


def stacked_log_likelihoods(
    starts: Array, exits: Array, emissions: Emission, data: Batch, model: Callable[[int], HMM]
) -> Array:
    """The log-likelihood under each of M small models, without the cost of building them.

    `starts` and `exits` have a first axis of length M. `emissions` has M × N states, model by model.
    `model(m)` builds number m, should the fast pass fail on it.
    """
    (M, N), S = starts.shape, len(data)
    levels, rows = data.tabulated
    logs = emissions.log_table(levels).reshape(-1, M, N).swapaxes(0, 1)
    b, log_factors = scaled(logs.reshape(-1, N).copy())
    b, log_factors = b.reshape(M, -1, N), log_factors.reshape(M, -1)
    a, front = exits[:, :, :N].copy(), Front.at_start(starts[:, None], (M, S, N))
    endings = exits[:, None, :, N].copy() if exits.shape[2] > N else np.ones((M, 1, N))
    advance = scaled_forward.sized(M * len(rows), N)
    for m in range(M):
        advance(a[m], endings[m], b[m], log_factors[m], rows, data.bounds, *front.of(m), NO_ROWS, NO_SCALES)
    totals = front.scores.sum(axis=1)
    for untrusted in np.flatnonzero(np.isnan(totals)).tolist():
        totals[untrusted] = batch_log_likelihood(model(untrusted), data)
    return totals


def log_likelihood(model: HMM, *sequences: Any) -> float:
    """log P(y), summed over the sequences; -inf if one is impossible. A log density for Gaussian models."""
    return batch_log_likelihood(model, read(model, *sequences, keep=False))
