"""Emissions from a mixture of Gaussians. Rabiner (1989), equations 49 to 54."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, ClassVar, Self

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import BLOCK, LOWEST, Array, cumulative, log, reestimate_rows
from hmmviz.model import checks, labelled
from hmmviz.model.categorical import Categorical
from hmmviz.model.clustering import k_means, known_moments
from hmmviz.model.description import Domain, Ellipses, Place, Quantity, Summand
from hmmviz.model.emission import Emission
from hmmviz.model.extent import Extent
from hmmviz.model.full_gaussian import FullGaussian
from hmmviz.model.gaussian import Gaussian

REGIONS = 24
_SHARE = Summand("r", lambda y, state: state["r"])


def _of_a_component(quantity: Quantity) -> Quantity:
    """A Gaussian's parameter, whose two sums are both weighted by the component's share."""
    assert quantity.top is not None
    text, of = quantity.top
    return quantity._replace(
        top=Summand(f"r·{text}", lambda y, state: state["r"] * of(y, state)), bottom=_SHARE
    )


class GaussianMixture(Emission):
    """State i picks its component m with probability `weights[i, m]`, and emits from that Gaussian.

    `means` and `variances` are N×M, or N×M×D for vectors. N×M×D×D `covariances` may replace `variances`.
    """

    family = "gaussian-mixture"
    quantities: ClassVar = {
        "weights": Quantity("weight", "w", Domain.DISTRIBUTION, _SHARE),
        "means": _of_a_component(Gaussian.quantities["means"]),
        "variances": _of_a_component(Gaussian.quantities["variances"]),
        "covariances": _of_a_component(FullGaussian.quantities["covariances"]),
    }
    observes = "measurements"
    is_density = True
    version = 2
    effort = 16

    weights: Array
    means: Array

    def __init__(self, weights: Any, means: Any, variances: Any = None, *, covariances: Any = None) -> None:
        if (variances is None) == (covariances is None):
            raise ValueError("Give a GaussianMixture either variances or covariances.")
        name, spreads = ("variances", variances) if covariances is None else ("covariances", covariances)
        given = {"weights": weights, "means": means, name: spreads}
        weights, means, spreads = (labelled.numbers(values, key) for key, values in given.items())
        if weights.ndim != 2 or not weights.size:
            raise ValueError(f"weights needs a row for each state, but has shape {weights.shape}.")
        if means.shape[:2] != weights.shape or means.ndim > 3:
            raise ValueError(
                f"means needs a number or a row for each of the {weights.shape[1]} components of each of the "
                f"{len(weights)} states, but has shape {means.shape}."
            )
        shape = means.shape + means.shape[2:] * (covariances is not None)
        if spreads.shape not in ((), shape):
            raise ValueError(f"{name} has shape {spreads.shape}, but these means need {shape}.")
        super().__init__(weights=weights, means=means, **{name: np.broadcast_to(spreads, shape)})
        checks.check_sums(weights, "weights")
        try:
            _ = self.components
        except ValueError as error:  # It counts all the components as states.
            M = weights.shape[1]
            text = re.sub(
                r"state (\d+)", lambda k: "state {}, component {}".format(*divmod(int(k[1]), M)), str(error)
            )
            raise ValueError(text) from None
        self._remember(**given)

    @cached_property
    def components(self) -> Gaussian:
        """All N·M components, state by state, as the states of one Gaussian family."""
        return Gaussian(**self._by_component(self.parameters))

    def _by_component(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        return {name: a.reshape(-1, *a.shape[2:]) for name, a in arrays.items() if name != "weights"}

    def _of(self, weights: Array, components: Gaussian) -> Self:
        arrays = {name: a.reshape(*weights.shape, *a.shape[1:]) for name, a in components.parameters.items()}
        return self._with(weights=weights, **arrays, components=components)

    @property
    def width(self) -> int | None:
        return self.components.width

    @property
    def n_parameters(self) -> int:
        return self.weights.size - self.n_states + self.components.n_parameters

    def place(self, column: int) -> Place:
        place, (name, offset) = super().place(column), self.locate(column)
        component = offset * self.weights.shape[1] // len(self.columns[name])
        return place._replace(component=component, dimensions=place.dimensions * (name != "weights"))

    def normalised(self) -> Self:
        rows = checks.rescaled(self.weights)
        return self if rows is self.weights else self._with(weights=rows)

    def log_likelihoods(self, values: Array) -> Array:
        """log Σ_m w_im N(y; μ_im, σ²_im)"""
        table, log_weights = np.empty((len(values), self.n_states)), log(self.weights)
        for steps in self._blocks(values):
            table[steps] = _compiled.mixed_in_logs(self.components.log_table(values[steps]), log_weights)
        return table

    def _blocks(self, values: Array) -> list[slice]:
        """Stretches in which the table of all the components fits in the processor's cache."""
        size = 16 + BLOCK // self.weights.size
        return [slice(t, t + size) for t in range(0, len(values), size)]

    def log_table(self, values: Array) -> Array:
        table = self.log_likelihoods(values)
        table[np.flatnonzero(~self.observed(values))] = 0
        return table

    def factors(self, values: Array) -> tuple[Array, Array]:
        """The components' own factors are added up, which takes no logs."""
        table, log_scales = np.empty((len(values), self.n_states)), np.empty(len(values))
        for steps in self._blocks(values):
            each, log_scales[steps] = self.components.factors(values[steps])
            table[steps] = _compiled.mixed(each, self.weights)
        table[np.flatnonzero(~self.observed(values))] = 1
        return table, log_scales

    def draw(self, states: Array, uniforms: Array, rng: np.random.Generator) -> Array:
        picked = (cumulative(self.weights)[states] <= uniforms[:, None]).sum(axis=1)
        return self.components.draw(states * self.weights.shape[1] + picked, uniforms, rng)

    def expectation(self) -> Array:
        return np.einsum("im,im...->i...", self.weights, self.means)

    def log_tails(self, values: Array) -> tuple[Array, Array]:
        tails = (tail.reshape(len(values), *self.weights.shape) for tail in self.components.log_tails(values))
        below, above = (np.logaddexp.reduce(tail + log(self.weights), axis=2) for tail in tails)
        return below, above

    def marginal(self, dimension: int) -> "GaussianMixture":
        arrays = self.components.marginal(dimension).parameters.values()
        return GaussianMixture(self.weights, *(array.reshape(self.weights.shape) for array in arrays))

    @cached_property
    def extent(self) -> Extent | None:
        if (each := self.components.extent) is None:
            return None
        return Extent(np.sort(each.landmarks.reshape(self.n_states, -1)))

    def contour(self, state: int, across: int, up: int) -> tuple[Array, Array]:
        """A ring for each component, with NaN between them."""
        own = np.flatnonzero(self.weights[state]) + state * self.weights.shape[1]
        rings = [np.column_stack([self.components.contour(k, across, up), [np.nan] * 2]) for k in own]
        xs, ys = np.hstack(rings)[:, :-1]
        return xs, ys

    def ellipses(self) -> Ellipses:
        states = np.arange(self.n_states).repeat(self.weights.shape[1])
        return self.components.ellipses()._replace(states=states, weights=self.weights.ravel())

    def with_ellipse(self, k: int, mean: Array, covariance: Array) -> Self:
        return self._of(self.weights, self.components.with_ellipse(k, mean, covariance))

    def spread_near(self, value: float, dimension: int) -> float:
        return self.components.spread_near(value, dimension)

    def _shares(self, values: Array, weights: Array) -> Array:
        """Each state's weight at each step, divided between its components: a column for each of the N·M."""
        shares = _compiled.divided(weights, self.components.factors(values)[0], self.weights)
        if math.isfinite(shares.sum()):
            return shares
        # A state has weight where all its factors underflow, so each state needs a scale of its own.
        terms = np.maximum(self.components.log_table(values), LOWEST) + log(self.weights).ravel()
        each = terms.reshape(-1, self.weights.shape[1])
        terms = (each - reduce(np.maximum, each.T)[:, None]).reshape(terms.shape)
        return _compiled.divided(weights, _compiled.as_factors(terms)[0], np.ones(self.weights.shape))

    def statistics(self, values: Array, weights: Array) -> dict[str, Array]:
        """The components' own sums, when each takes its share of γ_i(t); and `counts`, the N×M totals."""
        shares = self._shares(values, weights)
        counts = np.einsum("tk->k", shares).reshape(self.weights.shape)
        return self.components.statistics(values, shares) | {"counts": counts}

    def component_shares(self, values: Array, state: int) -> Array:
        values = values.reshape(-1, *self.means.shape[2:])
        return self.permute([state])._shares(values, np.ones((len(values), 1)))

    def reestimate(
        self,
        statistics: Mapping[str, Array],
        occupancy: Array,
        pseudocount: float,
        frozen: Mapping[str, Array],
    ) -> Self:
        counts = statistics["counts"]
        return self._of(
            reestimate_rows(self.weights, counts, pseudocount, frozen.get("weights")),
            self.components.reestimate(statistics, counts.ravel(), 0.0, self._masks(frozen)),
        )

    def _masks(self, frozen: Mapping[str, Array]) -> dict[str, Array]:
        return self._by_component({name: frozen[name] for name in self._names if name in frozen})

    def at_floor(self, statistics: Mapping[str, Array], frozen: Mapping[str, Array]) -> Array:
        held = self.components.at_floor(statistics, self._masks(frozen))
        return np.logical_or.reduce(held.reshape(self.weights.shape), axis=1)

    def collapsed(
        self, statistics: Mapping[str, Array], frozen: Mapping[str, Array], values: Array, exits: Array
    ) -> bool:
        exits = exits.repeat(self.weights.shape[1], axis=0)
        return self.components.collapsed(statistics, self._masks(frozen), values, exits)

    def along(
        self, then: Self, place: float, statistics: Mapping[str, Array], frozen: Mapping[str, Array]
    ) -> Self:
        return self._of(
            Domain.DISTRIBUTION.along(self.weights, then.weights, place, frozen.get("weights")),
            self.components.along(then.components, place, statistics, self._masks(frozen)),
        )

    def plausible(
        self, name: str, index: tuple[int, ...], y: Array, moving: Sequence[Any]
    ) -> tuple[float, float]:
        def of_component(index: tuple[int, ...]) -> tuple[int, ...]:
            return index[0] * self.weights.shape[1] + index[1], *index[2:]

        own = [(other, of_component(at)) for other, at in moving if other in self._names]
        return self.components.plausible(name, of_component(index), y, own)

    def separation(self, other: Self) -> Array:
        """How far each component is from the nearest of the other state's, in the mean. Order is ignored."""
        apart = self.components.separation(other.components).reshape(
            *self.weights.shape, *other.weights.shape
        )
        ours = np.einsum("im,imj->ij", self.weights, apart.min(axis=3))
        return (ours + np.einsum("jk,ijk->ij", other.weights, apart.min(axis=1))) / 2

    @classmethod
    def reader(cls, sequences: Sequence[Any], symbols: Any = None) -> Self:
        """Two components in each state."""
        return cls([[0.5, 0.5]], Gaussian.reader(sequences).means.repeat(2, axis=0)[None], 1.0)

    def check_learnable(self, values: Array) -> None:
        self.components.check_learnable(values)

    def random(self, n_states: int, values: Array, rng: np.random.Generator) -> Self:
        M = self.weights.shape[1]
        return self._of(np.full((n_states, M), 1 / M), self.components.random(n_states * M, values, rng))

    def fitted(self, values: Array, weights: Array, pseudocount: float, rng: np.random.Generator) -> Self:
        """Each state's components begin far apart among its own values, since EM is slow to part them."""
        points, M = _standardised(values), self.weights.shape[1]
        shares = np.repeat(weights.T[:, :, None] * 0.002, M, axis=2)
        for share, own in zip(shares, weights.T, strict=True):
            members = np.flatnonzero(own >= own.max() / 2)
            share[members, k_means(points[members], M, rng)] += own[members]
        components = self.components.fitted(values, np.hstack(list(shares)), 0.0, rng)
        return self._of(checks.rescaled(np.sum(shares, axis=1)), components)

    def features(self, values: Array, windows: Array) -> Array:
        """States may lie between each other's components, so values count as symbols, one for each region."""
        regions = k_means(_standardised(values), REGIONS, np.random.default_rng(windows[0]))
        return Categorical(np.eye(REGIONS)[:1]).features(regions, windows)


def _standardised(values: Array) -> Array:
    columns = values.reshape(len(values), -1)
    centre, variance = known_moments(columns)
    with np.errstate(all="ignore"):
        scores = (columns - centre) / np.sqrt(variance)
    return np.where(np.isfinite(scores), scores, 0.0)
