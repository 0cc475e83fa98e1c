"""The forward algorithm: α_j(t) = P(y_1..t, x_t = j).

    α_j(1) = π_j b_j(y_1)
    α_j(t) = [Σ_i α_i(t-1) a_ij] b_j(y_t)

This is the recursion in logs, which is exact at any length. `scaled.py` has the fast one.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.inference.result import ImpossibleSequence, Result, read
from hmmviz.model import HMM
from hmmviz.model.arrays import Array, exp, log, read_only
from hmmviz.model.compiled import Kernel
from hmmviz.model.sequences import Batch

BLOCK = 1 << 16  # Cells of a table that are held at once when only the likelihood is wanted.


@Kernel
def log_forward(log_prior: Array, log_a: Array, log_b: Array, log_alpha: Array, log_scales: Array) -> None:
    """Fill `log_alpha` with each row divided by its sum, and `log_scales` with those sums.

    `log_prior` enters as log π, and leaves as the prediction for the step after the last.
    """
    T, N = log_b.shape
    for t in range(T):
        # α_j(t) = prior_j · b_j(y_t)
        total = -math.inf
        for j in range(N):
            log_alpha[t, j] = log_prior[j] + log_b[t, j]
            total = np.logaddexp(total, log_alpha[t, j])
        log_scales[t] = total
        if total > -math.inf:
            for j in range(N):
                log_alpha[t, j] -= total
        # prior_j = Σ_i α_i(t) · a_ij
        for j in range(N):
            total = -math.inf
            for i in range(N):
                total = np.logaddexp(total, log_alpha[t, i] + log_a[i, j])
            log_prior[j] = total


def filter_in_logs(log_prior: Array, log_a: Array, log_b: Array) -> tuple[Array, Array]:
    """Run `log_forward`, and return the two tables that it fills."""
    log_filtered, log_scales = np.empty(log_b.shape), np.empty(len(log_b))
    log_forward.sized(log_b.size * len(log_a))(log_prior, log_a, read_only(log_b), log_filtered, log_scales)
    return log_filtered, log_scales


def likelihood_in_logs(model: HMM, values: Array) -> tuple[float, int | None]:
    """log P(y) of one encoded sequence, a block at a time, and the step at which it became impossible."""
    log_prior, log_a = log(model.start), log(model.transition)
    total, block = 0.0, max(1, BLOCK // model.n_states)
    for first in range(0, len(values), block):
        log_b = model.emission.log_table(values[first : first + block])
        log_filtered, log_scales = filter_in_logs(log_prior, log_a, log_b)
        total += float(log_scales.sum())
        if total == -math.inf:
            return total, first + int(np.argmin(log_scales))
    if model.stop is not None:
        total += float(np.logaddexp.reduce(log_filtered[-1] + log(model.stop)))
    return total, None if total > -math.inf else len(values) - 1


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
        return filter_in_logs(log(self.model.start), log(self.model.transition), self.log_emissions)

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
        return likelihood_in_logs(self.model, self.data.values)[0]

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
