"""Families that the package does not ship, from the fully described to the barely described."""

import re
from functools import cache
from pathlib import Path

import numpy as np

import hmmviz as hv
from hmmviz.model import Domain, Emission, LogLikelihoods, Quantity, Summand

MANUAL = (Path(__file__).parents[2] / "docs/library.md").read_text("utf-8")
_names = {"np": np, "Emission": Emission, "__name__": __name__}
exec(re.search(r"^class Exponential\(.*?\n\n\n", MANUAL, re.DOTALL | re.MULTILINE)[0], _names)
Exponential = _names["Exponential"]


class Rain(Emission):
    """No rain with some probability, and otherwise a geometric number of showers."""

    family = "rain"
    observes = "counts"
    quantities = {  # noqa: RUF012
        "dry": Quantity("dry share", "d", Domain.PROBABILITY, Summand("I(y = 0)", lambda y, state: y == 0)),
        "means": Quantity(
            "showers",
            "m",
            Domain.POSITIVE,
            Summand("y", lambda y, s: y),
            Summand("I(y > 0)", lambda y, s: y > 0),
        ),
    }

    def log_likelihoods(self, values):
        y, last = values[:, None], 1 / self.means
        with np.errstate(all="ignore"):
            wet = np.log((1 - self.dry) * last) + np.where(y > 1, (y - 1) * np.log(1 - last), 0)
            return np.where(y == 0, np.log(self.dry), wet)

    def draw(self, states, uniforms, rng):
        return rng.geometric(1 / self.means[states]) * (uniforms >= self.dry[states]).astype(float)

    def expectation(self):
        return (1 - self.dry) * self.means

    def statistics(self, values, weights):
        return {"wet": (values > 0) @ weights, "showers": np.nan_to_num(values) @ weights}

    def reestimate(self, statistics, occupancy, pseudocount, frozen):
        new = {"dry": 1 - statistics["wet"] / occupancy, "means": statistics["showers"] / statistics["wet"]}
        return self.replace(**{n: np.where(frozen.get(n, False), self.parameters[n], new[n]) for n in new})


class Coin(Emission):
    """Discrete and undescribed, with a parameter whose name the table of symbols also uses."""

    def __init__(self, probabilities):
        super().__init__(probabilities=probabilities)

    def log_likelihoods(self, values):
        y, p = values[:, None], self.probabilities
        with np.errstate(all="ignore"):
            return np.log(np.where(y == 1, p, np.where(y == 0, 1 - p, 0)))

    def draw(self, states, uniforms, rng):
        return (uniforms < self.probabilities[states]).astype(float)

    def statistics(self, values, weights):
        return {"heads": np.nan_to_num(values) @ weights}

    def reestimate(self, statistics, occupancy, pseudocount, frozen):
        new = np.minimum(statistics["heads"] / occupancy, 1)
        return self.replace(
            probabilities=np.where(frozen.get("probabilities", False), self.probabilities, new)
        )


class Laplace(Emission):
    """Nothing but `log_likelihoods`."""

    is_density = True

    def log_likelihoods(self, values):
        return -np.abs(values[:, None] - self.centres) - np.log(2)


class Spot(Emission):
    """Points in the plane, with a vector and a matrix for each state."""

    is_density = True
    width = 2

    def log_likelihoods(self, values):
        away = values[:, None] - self.centres
        squares = np.einsum("tid,ide,tie->ti", away, np.linalg.inv(self.shapes), away)
        return -squares / 2 - np.log(2 * np.pi * np.sqrt(np.linalg.det(self.shapes)))


RNG = np.random.default_rng(0)
EMISSIONS = {
    "exponential": (Exponential([1, 8]), None),
    "rain": (Rain(dry=[0.7, 0.2], means=[1.5, 4]), None),
    "coin": (Coin([0.2, 0.8]), None),
    "laplace": (Laplace(centres=[-2, 3]), RNG.normal(0, 3, 30)),
    "spot": (Spot(centres=[[0, 0], [2, 1]], shapes=[np.eye(2), [[2, 1], [1, 2]]]), RNG.normal(1, 1, (30, 2))),
    "scores": (LogLikelihoods(2), np.r_[[[-np.inf, 0]], RNG.normal(-1, 1, (29, 2))]),
}


@cache
def example(name):
    """A model of the family, and 30 observations of which one is missing."""
    emission, y = EMISSIONS[name]
    chain = {"states": ["Calm", "Wild"], "start": [0.5, 0.5], "transition": [[0.8, 0.2], [0.3, 0.7]]}
    model = hv.HMM(**chain, emission=emission)
    y = np.array(hv.sample(model, 30, seed=1).observations if y is None else y)
    y[4] = np.nan
    return model, y


@cache
def run(name):
    model, y = example(name)
    return hv.baum_welch(
        model, y, max_iter=3, freeze=None if model.emission.provides("reestimate") else "emission"
    )


def subjects(name):
    """Everything that can be drawn of a family."""
    model, y = example(name)
    yield from (model, run(name), hv.forecast(model, y, 4), hv.paths(model, y[:6], k=4))
    yield from (call(model, y[:6]) for call in (hv.forward, hv.backward, hv.viterbi, hv.posterior))
    yield hv.paths(model, y[:6], k=1)[0]
    if model.emission.provides("draw"):
        yield hv.sample(model, 4, seed=0)
    if model.emission.provides("reestimate"):
        comparison = hv.compare([1, 2], y, emission=type(model.emission), n=2, max_iter=4)
        yield from (comparison, comparison.fits[2])
