"""The probability of whole sequences."""

from typing import Any

from hmmviz.inference.forward import likelihood_in_logs
from hmmviz.inference.result import read
from hmmviz.model import HMM
from hmmviz.model.sequences import Batch


def batch_log_likelihood(model: HMM, data: Batch) -> float:
    return sum(likelihood_in_logs(model, data.values[span])[0] for span in data.spans)


def log_likelihood(model: HMM, *sequences: Any) -> float:
    """log P(y), summed over the sequences; -inf if one is impossible. A log density for Gaussian models."""
    return batch_log_likelihood(model, read(model, *sequences))
