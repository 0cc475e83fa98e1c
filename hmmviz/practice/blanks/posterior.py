"""Blanks for γ and ξ, with α and β given."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hmmviz.arrays import Array
from hmmviz.explain.formula import Formula, num, row
from hmmviz.explain.numbers import from_log
from hmmviz.explain.step import Step
from hmmviz.explain.wording import Wording
from hmmviz.inference import Posterior
from hmmviz.practice import recursions
from hmmviz.practice.blanks.base import Reading, SequenceExercise, Spot, Unsuited, factors
from hmmviz.practice.mistakes import Mistakes
from hmmviz.practice.problems import Problem
from hmmviz.views.posterior.view import explain_gamma, explain_xi


class PosteriorExercise(SequenceExercise):
    """What γ and ξ share."""

    result: Posterior

    @property
    def logs(self) -> Array:
        alpha, beta = self.result.forward.log_alpha, self.result.backward.log_beta
        return np.array([alpha, beta, alpha + beta])

    def inputs(self, reading: Reading) -> tuple[Problem, Array, Array]:
        """The problem, α and β, as the learner reads them."""
        return self.problem(reading), reading(self.result.forward.alpha), reading(self.result.backward.beta)

    def entries(self, spot: Spot, reading: Reading) -> list[Any]:
        return [*super().entries(spot, reading), self.result.gamma[spot.t : spot.t + 2]]

    def given(self, spot: Spot, say: Wording) -> list[Formula]:
        return [row(say.likelihood(), "=", num(from_log(self.result.log_likelihood)))]


class GammaExercise(PosteriorExercise):
    """Each state at each time."""

    topic = "gamma"

    def list_spots(self) -> Iterator[Spot]:
        return (Spot("gamma", *index) for index in np.ndindex(self.result.gamma.shape))

    def right(self, spot: Spot) -> float:
        return float(self.result.gamma[spot.t, spot.i])

    def work(self, spot: Spot, mistakes: Mistakes, reading: Reading) -> float:
        return recursions.gamma(*self.inputs(reading), mistakes)[spot.t, spot.i]

    def terms(self, spot: Spot, reading: Reading) -> Array:
        _, alpha, beta = self.inputs(reading)
        return factors(alpha[spot.t], beta[spot.t])

    def worked(self, spot: Spot, say: Wording) -> Step:
        return explain_gamma(self.result, spot.t, spot.i, say)


class XiExercise(PosteriorExercise):
    """Each transition between each two times."""

    topic = "xi"

    def refuse_unsuited(self) -> None:
        if self.result.length < 2:
            raise Unsuited(Wording()("xi.none"))
        super().refuse_unsuited()

    def list_spots(self) -> Iterator[Spot]:
        return (Spot("xi", *index) for index in np.ndindex(self.result.xi.shape))

    def name(self, spot: Spot) -> object:
        return self.model.states[spot.i], self.model.states[spot.j], spot.t + 1

    def right(self, spot: Spot) -> float:
        return float(self.result.xi[spot[1:]])

    def work(self, spot: Spot, mistakes: Mistakes, reading: Reading) -> float:
        return recursions.xi(*self.inputs(reading), mistakes)[spot[1:]]

    def terms(self, spot: Spot, reading: Reading) -> Array:
        (problem, alpha, beta), t = self.inputs(reading), spot.t
        return factors(alpha[t, :, None], problem.transition, problem.emissions[t + 1], beta[t + 1])

    def entries(self, spot: Spot, reading: Reading) -> list[Any]:
        return [*super().entries(spot, reading), self.result.xi[spot.t]]

    def given(self, spot: Spot, say: Wording) -> list[Formula]:
        return super().given(spot, say) + self.emission_factors(spot.t + 1, say)

    def worked(self, spot: Spot, say: Wording) -> Step:
        return explain_xi(self.result, *spot[1:], say)
