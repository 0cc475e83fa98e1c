"""The forward algorithm: α_j(t) = P(y_1..t, x_t = j). Rabiner (1989), equations 19 to 21."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import BLOCK, Array, exp, read_only, ties
from hmmviz.inference.logs import Logs, Probabilities, Trellis, fill
from hmmviz.inference.result import ImpossibleSequence, Result, read
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.sequences import Batch


def forward_recursion(
    start: Probabilities,  # N: π_j
    transition: Probabilities,  # N×N: a_ij
    emissions: Probabilities,  # T×N: b_j(y_t)
    alpha: Probabilities,  # T×N, to be filled
) -> None:
    """Fill α from left to right. The tables are plain arrays, or `Logs` where those would underflow."""
    # α_j(1) = π_j b_j(y_1)
    alpha[0] = start * emissions[0]
    for t in range(1, len(emissions)):
        alpha[t] = forward_step(alpha[t - 1], transition, emissions[t])


def forward_step(
    previous: Probabilities, transition: Probabilities, emission: Probabilities
) -> Probabilities:
    """α_j(t) = [Σ_i α_i(t-1) a_ij] b_j(y_t)"""
    return (previous @ transition) * emission


def filtered_trellis(log_start: Array, log_a: Array, log_b: Array | _compiled.Blocks) -> Trellis:
    """α with each column divided by its sum, which makes it P(x_t | y_1..t)."""
    return fill(forward_recursion, log_start, log_a, log_b, sums_to_one=True)


class Forward(Result):
    """The forward trellis. It exists for an impossible sequence too, with zeros from where the paths die."""

    @cached_property
    def _trellis(self) -> Trellis:
        return filtered_trellis(self.model.log_start, self.model.log_transition, self._blocks())

    @property
    def log_filtered(self) -> Array:
        """log P(x_t = i | y_1..t)."""
        return read_only(self._trellis.logs)

    @property
    def log_scales(self) -> Array:
        """log P(y_t | y_1..t-1). They add up to the log-likelihood, apart from any stop factor."""
        return read_only(self._trellis.scales)

    @cached_property
    def filtered(self) -> Array:
        """P(x_t = i | y_1..t)."""
        if not _compiled.is_long(self.length, self.model.n_states):
            return read_only(exp(self.log_filtered))
        log_start, log_a = self.model.log_start, self.model.log_transition
        return read_only(_compiled.long_sums(log_start, log_a, self._blocks(), "filtered")[0])

    @cached_property
    def predicted(self) -> Array:
        """P(x_t = i | y_1..t-1), which is π at the first step."""
        return read_only(np.vstack([self.model.start, self.filtered[:-1] @ self.model.transition]))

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
        return self._trellis.unscaled()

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
            None if self.log_likelihood > -math.inf else _likelihood_in_logs(self.model, self.data.values)[1]
        )

    def __repr__(self) -> str:
        return self._summary(say("printed.likelihood", value=f"{self.log_likelihood:.6g}"))


def forward(model: HMM, y: Any) -> Forward:
    """The probability of each prefix of `y` together with the state that it ends in."""
    return Forward(model, read(model, y))


def log_likelihood(model: HMM, *sequences: Any) -> float:
    """log P(y), summed over the sequences; -inf if one is impossible. A log density for Gaussian models."""
    return batch_log_likelihood(model, read(model, *sequences, keep=False))


def batch_log_likelihood(model: HMM, data: Batch) -> float:
    """`log_likelihood` of encoded sequences: by the fast path, and in logs where that cannot be trusted."""
    scores = _compiled.log_likelihoods(model.chain, data.blocks(model.emission))
    if not math.isnan(total := float(np.add.reduce(scores))):
        return total
    for s in np.isnan(scores).nonzero()[0]:
        scores[s] = _likelihood_in_logs(model, data.values[data.spans[s]])[0]
    return float(np.add.reduce(scores))


def _likelihood_in_logs(model: HMM, values: Array) -> tuple[float, int | None]:
    """log P(y) of one encoded sequence, a part at a time, and the step at which it became impossible."""
    log_start, log_a = model.log_start, model.log_transition
    total, block = 0.0, 16 * BLOCK // model.n_states + 1
    for first in range(0, len(values), block):
        part = Batch(model.emission, values[first : first + block])
        alpha = filtered_trellis(log_start, log_a, part.blocks(model.emission))
        total += float(alpha.scales.sum())
        if total == -math.inf:
            return total, first + int(np.argmin(alpha.scales))
        log_start = (alpha[-1] @ Logs(log_a)).logs
    if model.stop is not None:
        total += float(np.logaddexp.reduce(alpha.logs[-1] + model.log_ending))
    return total, None if total > -math.inf else len(values) - 1


def impossible(model: HMM, data: Batch, s: int = 0) -> ImpossibleSequence:
    """The error for sequence s, which has probability 0."""
    y = data.sequences[s]
    t = _likelihood_in_logs(model, y.values)[1] or 0
    if model.stop is not None and t == len(y) - 1 and Forward(model, data.part(s, s + 1)).filtered[t].any():
        cause = say("refused.impossible.stop", t=t + 1)
    elif y[t] is None:
        cause = say("refused.impossible.go_on", t=t + 1)
    else:
        cause = say("refused.impossible.emit", symbol=repr(y[t]), t=t + 1)
    key = "refused.impossible.numbered" if len(data) > 1 else "refused.impossible.only"
    return ImpossibleSequence(say(key, number=s + 1, cause=cause), t, s)
