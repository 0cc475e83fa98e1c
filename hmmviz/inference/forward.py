"""The forward algorithm: α_j(t) = P(y_1..t, x_t = j).

    α_j(1) = π_j b_j(y_1)
    α_j(t) = [Σ_i α_i(t-1) a_ij] b_j(y_t)

The loops that compute it are in `log_space.py` (exact at any length) and `scaled.py` (fast).
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.inference.likelihood import batch_log_likelihood
from hmmviz.inference.log_space import filter_in_logs, likelihood_in_logs
from hmmviz.inference.result import ImpossibleSequence, Result, read, ties
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only
from hmmviz.model.sequences import Batch


def impossible(model: HMM, data: Batch, s: int = 0) -> ImpossibleSequence:
    """The error for sequence s, which has probability 0."""
    y = data.sequences[s]
    t = likelihood_in_logs(model, y.values)[1] or 0
    if model.stop is not None and t == len(y) - 1 and Forward(model, data.part(s, s + 1)).filtered[t].any():
        cause = f"no path that reaches t = {t + 1} can stop there"
    elif y[t] is None:
        cause = f"no path goes on to t = {t + 1}"
    else:
        cause = f"no path can emit {y[t]!r} at t = {t + 1}"
    which = f"Sequence {s + 1}" if len(data) > 1 else "The sequence"
    return ImpossibleSequence(f"{which} is impossible under this model: {cause}.", t, s)


class Forward(Result):
    """The forward trellis. It exists for an impossible sequence too, with zeros from where the paths die."""

    @cached_property
    def _tables(self) -> tuple[Array, Array]:
        return filter_in_logs(log(self.model.start), self.model.log_transition, self.log_emissions)

    @property
    def log_filtered(self) -> Array:
        """log P(x_t = i | y_1..t)."""
        return read_only(self._tables[0])

    @property
    def log_scales(self) -> Array:
        """log P(y_t | y_1..t-1). They add up to the log-likelihood, apart from any stop factor."""
        return read_only(self._tables[1])

    @cached_property
    def filtered(self) -> Array:
        """P(x_t = i | y_1..t)."""
        return read_only(exp(self.log_filtered))

    @cached_property
    def indices(self) -> Array:
        """The most probable state at each step, given y so far. The lowest index wins a tie."""
        return read_only(ties(self.log_filtered).argmax(axis=1))

    @cached_property
    def path(self) -> list[Any]:
        """The names of `indices`."""
        return self.model.names(self.indices)

    @cached_property
    def log_alpha(self) -> Array:
        """log P(y_1..t, x_t = i)."""
        return read_only(self.log_filtered + np.cumsum(self.log_scales)[:, None])

    @cached_property
    def alpha(self) -> Array:
        """P(y_1..t, x_t = i). It underflows to 0 on long sequences, where `log_alpha` does not."""
        return read_only(exp(self.log_alpha))

    @cached_property
    def log_likelihood(self) -> float:
        """log P(y)."""
        return batch_log_likelihood(self.model, self.data)

    @cached_property
    def impossible_at(self) -> int | None:
        """The step, from 0, at which the last path dies (the last step, if none can stop), or None."""
        return (
            None if self.log_likelihood > -math.inf else likelihood_in_logs(self.model, self.data.values)[1]
        )

    def __repr__(self) -> str:
        return self._summary(f"log-likelihood {self.log_likelihood:.6g}")


def forward(model: HMM, y: Any) -> Forward:
    """The probability of each prefix of `y` together with the state that it ends in."""
    return Forward(model, read(model, y))
