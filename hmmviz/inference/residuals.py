"""Pseudo-residuals: how far out each observation lies in the forecast that was made just before it.

    z_t = Φ⁻¹( P(Y_t ≤ y_t | y_1..t-1) )

If the model is right they are independent and standard normal.
Zucchini, MacDonald and Langrock, Hidden Markov Models for Time Series (2016), chapter 6.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import BLOCK, Array, exp, log, read_only
from hmmviz.inference.forward import Forward, batch_log_likelihood, impossible
from hmmviz.inference.logs import Logs
from hmmviz.inference.result import Result, read
from hmmviz.inference.sampling import generator
from hmmviz.language import say
from hmmviz.model import HMM, Emission
from hmmviz.model.checks import whole_number
from hmmviz.model.sequences import Batch


@dataclass(frozen=True, eq=False, repr=False)
class Residuals(Result):
    """`values` has the shape of the observations, with NaN at a gap. Many sequences lie end to end.

    A count covers a whole stretch of the normal curve, from `low` to `high`. Its value is drawn at random
    from there, which makes it exactly normal (Dunn and Smyth, 1996). For a measurement all three are equal.
    """

    values: Array
    low: Array
    high: Array

    def autocorrelation(self, lags: int = 20) -> Array:
        """A row for each lag from 1, over the pairs of observed steps that share a sequence."""
        known = np.isfinite(self.values)
        z = np.where(known, self.values, 0)
        z = known * (z - z.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
        owners = np.arange(len(self.data)).repeat(np.diff(self.data.bounds))
        lagged = range(1, min(whole_number(lags, "lags"), len(z) - 1) + 1)
        sums = [(z[k:] * z[:-k])[owners[k:] == owners[:-k]].sum(axis=0) for k in lagged]
        return np.reshape(sums, (-1, *z.shape[1:])) / np.maximum((z * z).sum(axis=0), 1e-300)

    def __repr__(self) -> str:
        known = self.values[np.isfinite(self.values)]
        if not known.size:
            return self._summary(say("printed.all_gaps"))
        return self._summary(
            say("printed.residuals", mean=f"{known.mean():.2f}", spread=f"{known.std():.2f}")
        )


def residuals(model: HMM, *sequences: Any, seed: Any = 0) -> Residuals:
    """One-step-ahead pseudo-residuals. Each dimension of a vector is set against its marginal forecast."""
    data, model = read(model, *sequences), model.normalised()
    parts = (Forward(model, data.part(s, s + 1)) for s in range(len(data)))
    if batch_log_likelihood(model, data) == -np.inf:
        raise impossible(
            model, data, next(s for s, part in enumerate(parts) if part.impossible_at is not None)
        )
    # One loop in Python remains, so it goes over the sequences or over the times, whichever are fewer.
    if len(data) > np.diff(data.bounds).max():
        predicted = _predicted_together(model, data)
    else:
        predicted = np.concatenate([part.predicted for part in parts])
    emission, rng = model.emission, generator(seed)
    log_predicted = log(predicted / predicted.sum(axis=1, keepdims=True))  # The sequence did not stop.
    if emission.width is None:
        found = _normal_scores(emission, data.values, log_predicted, rng)
    else:
        marginals = [emission.marginal(d) or emission for d in range(emission.width)]
        pairs = zip(marginals, data.values.T, strict=True)
        found = np.stack([_normal_scores(each, y, log_predicted, rng) for each, y in pairs], axis=2)
    return Residuals(model, data, *read_only(found))


def _predicted_together(model: HMM, data: Batch) -> Array:
    """P(x_t = i | y_1..t-1) of possible sequences, which take each step of the forward pass side by side."""
    log_b, rows = data.blocks(model.emission).log_table()
    log_b, transition = _compiled.levelled(log_b)[0], Logs(model.log_transition[..., None])
    predicted, group = np.empty((len(rows), model.n_states)), max(1, BLOCK // model.n_states**2)
    for first in range(0, len(data), group):
        bounds = data.bounds[first : first + group + 1].astype(np.intp)
        steps, ends, prior = bounds[:-1], bounds[1:], Logs(model.log_start[:, None])
        while len(steps):  # A column of these tables belongs to a sequence that has not ended.
            predicted[steps] = exp(prior.logs.T)
            going = steps + 1 < ends
            alpha = (prior * Logs(log_b[rows[steps]].T)).logs[:, going]
            prior = Logs(alpha - np.logaddexp.reduce(alpha)) @ transition
            steps, ends = steps[going] + 1, ends[going]
    return predicted


def _normal_scores(emission: Emission, y: Array, log_predicted: Array, rng: np.random.Generator) -> Array:
    """Rows of values, lows and highs. Each is taken from its nearer tail, where its digits are."""
    from scipy.special import ndtri_exp

    seen, found = emission.observed(y), np.full((3, len(y)), np.nan)

    def forecast(by_state: Array) -> Array:
        return np.logaddexp.reduce(log_predicted[seen] + by_state, axis=1)

    below, above = map(forecast, emission.log_tails(y[seen]))
    if emission.is_density:
        found[:, seen] = np.where(below < above, 1, -1) * ndtri_exp(np.minimum(below, above))
        return found
    at = forecast(emission.log_table(y[seen]))
    for row, share in zip(found, (rng.random(len(at)), np.zeros(1), np.ones(1)), strict=True):
        lower, upper = np.logaddexp(below, at + log(share)), np.logaddexp(above, at + log(1 - share))
        row[seen] = np.where(lower < upper, 1, -1) * ndtri_exp(np.minimum(lower, upper))
    return found
