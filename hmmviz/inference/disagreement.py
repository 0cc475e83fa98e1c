"""A search for the shortest sequence on which the decoders give different answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmviz.model import HMM, Categorical
from hmmviz.model.arrays import Array, log
from hmmviz.model.checks import whole_number
from hmmviz.model.hmm import check_model

BUDGET = 6_000_000  # Sequences × steps × states², summed over the lengths tried.
MARGIN = 1e-9  # A winner must lead by this much, in logs, or the sequence is passed over as a tie.


@dataclass(frozen=True)
class Disagreement:
    """A sequence and each decoder's path, all None if none was found. It is true only if one was.

    Every sequence shorter than `observations`, or else up to the length `searched`, was tried.
    """

    model: HMM
    searched: int
    observations: list[Any] | None = None
    viterbi: list[Any] | None = None
    posterior: list[Any] | None = None
    filtered: list[Any] | None = None

    @property
    def found(self) -> bool:
        return self.observations is not None

    def __bool__(self) -> bool:
        return self.found

    def __repr__(self) -> str:
        if not self.found:
            return f"<Disagreement: none in sequences up to length {self.searched}>"
        return (
            f"<Disagreement on {self.observations}: Viterbi {self.viterbi}, "
            f"posterior {self.posterior}, filtered {self.filtered}>"
        )


def disagreement(model: HMM, max_length: int = 12, *, all_three: bool = False) -> Disagreement:
    """The shortest sequence whose Viterbi path is not its per-step posterior best.

    With `all_three`, the filtered best must differ from both. A tie is no disagreement. The search stops
    at `max_length`, or sooner if the next length has too many sequences.
    """
    if not isinstance(check_model(model).emission, Categorical):
        raise ValueError("disagreement tries every sequence of symbols, so it needs a categorical model.")
    K, spent = len(model.symbols), 0
    for T in range(1, whole_number(max_length, "max_length") + 1):
        spent += (K**T + 100) * T * (model.n_states**2 + 8)
        if spent > BUDGET:
            return Disagreement(model, T - 1)
        codes = np.arange(K**T) // K ** np.arange(T - 1, -1, -1)[:, None] % K
        (viterbi, sure_v), (smoothed, sure_s), (filtered, sure_f) = _decode_all(model, codes)
        hit = sure_v & sure_s & (viterbi != smoothed).any(axis=0)
        if all_three:
            hit &= sure_f & (filtered != viterbi).any(axis=0) & (filtered != smoothed).any(axis=0)
        if hit.any():
            s = hit.argmax()
            answers = (model.names(path[:, s]) for path in (viterbi, smoothed, filtered))
            return Disagreement(model, T, model.emission.decode(codes[:, s]), *answers)
    return Disagreement(model, max_length)


def _decode_all(model: HMM, codes: Array) -> list[tuple[Array, Array]]:
    """The three decoders on every column of `codes` at once. Tables are steps × states × sequences."""
    log_b = log(model.emission.probabilities)[:, codes].swapaxes(0, 1)
    log_a = model.log_transition[:, :, None]
    tables = []
    for combine in (np.maximum, np.logaddexp):  # Viterbi is forward with max in place of sum.
        before, after = np.empty(log_b.shape), np.empty(log_b.shape)
        before[0], after[-1] = model.log_start[:, None] + log_b[0], log(model.ending)[:, None]
        for t in range(1, len(codes)):
            before[t] = combine.reduce(before[t - 1][:, None] + log_a, axis=0) + log_b[t]
            after[-1 - t] = combine.reduce(log_a + log_b[-t] + after[-t], axis=1)
        tables.append(before + after)
    return [_winners(table) for table in (*tables, before)]


def _winners(scores: Array) -> tuple[Array, Array]:
    """The best state at each step, and whether it is possible and untied at every step."""
    near = scores >= scores.max(axis=1, keepdims=True) - MARGIN
    return near.argmax(axis=1), ((near & (scores > -np.inf)).sum(axis=1) == 1).all(axis=0)
