"""How many states? Scores that do not reward size for its own sake."""

import math
from typing import Any

from hmmviz.inference.likelihood import batch_log_likelihood, log_likelihood
from hmmviz.inference.result import read
from hmmviz.model import HMM


def aic(model: HMM, *sequences: Any) -> float:
    """-2 log L + 2 p, for p = `model.n_parameters`. Lower is better."""
    return -2 * log_likelihood(model, *sequences) + 2 * model.n_parameters


def bic(model: HMM, *sequences: Any) -> float:
    """-2 log L + p log n, for n observations. Lower is better."""
    score, n = _score(model, sequences)
    return -2 * score + model.n_parameters * math.log(n)


def held_out(model: HMM, *sequences: Any) -> float:
    """The log-likelihood per observation of sequences that the model was not fitted to. Higher is better."""
    score, n = _score(model, sequences)
    return score / n


def _score(model: HMM, sequences: tuple[Any, ...]) -> tuple[float, int]:
    data = read(model, *sequences)
    if not data.n_observed:
        raise ValueError("Every observation is missing, so there is nothing to score.")
    return batch_log_likelihood(model, data), data.n_observed
