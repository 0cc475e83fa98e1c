"""Emissions that are vectors of correlated measurements."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import BLOCK, EMPTY, Array, read_only
from hmmviz.model import labelled
from hmmviz.model.covariances import best_with_frozen, checked, diagonals
from hmmviz.model.description import Domain, Quantity, Summand
from hmmviz.model.emission import Emission
from hmmviz.model.gaussian import AT_FLOOR, Gaussian, heaviest
from hmmviz.model.spikes import States

_PRODUCT = Summand("(y − μ)(y′ − μ′)", lambda y, state: (y - state["means"]) * (state["y′"] - state["μ′"]))


class FullGaussian(Gaussian):
    """What `Gaussian(means=, covariances=)` makes: N×D means, and a D×D covariance matrix for each state."""

    family = "gaussian-full"
    quantities: ClassVar = {
        "means": Gaussian.quantities["means"],
        "covariances": Quantity("covariance", "Σ", Domain.REAL, _PRODUCT, is_symmetric=True),
    }
    version = 2

    covariances: Array

    def __init__(self, means: Any, variances: None = None, *, covariances: Any) -> None:
        if variances is not None:
            raise ValueError("Give a Gaussian either variances or covariances, not both.")
        # The labels of a single matrix name dimensions, and not states.
        given = {"means": means} | ({} if hasattr(covariances, "columns") else {"covariances": covariances})
        dimensions, means = labelled.columns_of(means), labelled.numbers(means, "means")
        if means.ndim != 2 or not means.size:
            raise ValueError(
                f"With covariances, means needs a row for each state, but has shape {means.shape}. "
                "For single numbers, give variances."
            )
        Emission.__init__(
            self, means=means, covariances=checked(covariances, len(means), means.shape[1], dimensions)
        )
        self._remember(**given)

    @cached_property
    def variances(self) -> Array:  # type: ignore[override]
        """The diagonals of the covariance matrices."""
        return read_only(diagonals(self.covariances).copy())

    @property
    def n_parameters(self) -> int:
        N, D = self.means.shape
        return N * D * (D + 3) // 2

    @cached_property
    def _whitening(self) -> tuple[Array, Array, Array]:
        return _whitening(self.means, self.covariances)

    def log_likelihoods(self, values: Array) -> Array:
        """-½ (y - μ)ᵀ Σ⁻¹ (y - μ) - ½ log det 2πΣ, over the dimensions that were observed."""
        table = _compiled.correlated_log_densities(values, *self._whitening)
        for steps, seen in _gaps(values):
            constants = _whitening(self.means[:, seen], self.covariances[:, seen][:, :, seen])
            table[steps] = _compiled.correlated_log_densities(values[steps][:, seen], *constants)
        return table

    def log_table(self, values: Array) -> Array:
        return self.log_likelihoods(values)  # It already gives 0 at a gap.

    def draw(self, states: Array, uniforms: Array, rng: np.random.Generator) -> Array:
        values = rng.normal(size=(len(states), self.means.shape[1]))
        for i, root in enumerate(np.linalg.cholesky(self.covariances)):
            values[states == i] = self.means[i] + values[states == i] @ root.T
        return values

    def marginal(self, dimension: int) -> Gaussian:
        return Gaussian(self.means[:, dimension], self.variances[:, dimension])

    # A family that rewrites `log_likelihoods` does not inherit these, which still hold here.
    contour, ellipses = Gaussian.contour, Gaussian.ellipses

    def covariance_matrices(self) -> Array:
        return self.covariances

    def statistics(self, values: Array, weights: Array) -> dict[str, Array]:
        """`weights` = Σ γ and `sums` = Σ γ y (N×D), and `products` = Σ γ (y - ȳ)(y - ȳ)ᵀ (N×D×D).

        A missing dimension is one more hidden variable, so it adds what the state expects of it.
        """
        gaps = list(_gaps(values))
        is_small = not gaps and _compiled.has_few_products(values, self.n_states)
        # In a large problem, one centre for all the states lets them share the products.
        centres = self.means if is_small else self.means.mean(axis=0) + np.zeros(self.means.shape)
        moments = _compiled.product_sums if is_small else partial(self._moments, gaps=gaps)
        for attempt in range(3):
            sums = moments(values, weights, centres)
            first, second = sums[:, 0, 1:], sums[:, 1:, 1:]
            total = sums[:, :1, 0].repeat(first.shape[1], axis=1)
            shift = first / np.maximum(total, EMPTY)
            centres, products = centres + shift, second - shift[:, :, None] * first[:, None]
            squares = np.maximum(diagonals(products), 0)
            # Products about a far-off centre lose digits, so then they are summed again about the new one.
            if (is_near := shift * first <= 1e4 * squares).all():
                break
            if attempt == 1:
                centres = np.where(is_near, centres, heaviest(values, weights).T)
        products = (products + products.swapaxes(1, 2)) / 2
        if gaps:  # Gaps would lend a constant dimension a spread, and so let it shrink with no floor.
            varies = (lowest := np.fmin.reduce(values)) != np.fmax.reduce(values)
            centres, squares = np.where(varies, centres, lowest), squares * varies
            products *= np.outer(varies, varies)
        return {
            "weights": total,
            "sums": total * centres,
            "squares": squares,
            "products": products,
            "_means": centres,
        }

    def _moments(
        self, values: Array, weights: Array, centres: Array, gaps: list[tuple[Array, Array]]
    ) -> Array:
        """`_weighted_products` about each state's own centre, with the gaps as that state expects them."""
        if not gaps and (centres == centres[0]).all():
            return _weighted_products(values, weights, centres[0])
        N, D = centres.shape
        y, sums = np.nan_to_num(values) if gaps else values, np.zeros((N, D + 1, D + 1))
        for i, (mean, covariance) in enumerate(zip(self.means, self.covariances, strict=True)):
            for steps, seen in gaps:
                slopes = np.linalg.solve(covariance[np.ix_(seen, seen)], covariance[seen])
                y[steps] = mean + (values[steps][:, seen] - mean[seen]) @ slopes
                sums[i, 1:, 1:] += weights[steps, i].sum() * (covariance - covariance[:, seen] @ slopes)
            sums[i] += _weighted_products(y, weights[:, [i]], centres[i])[0]
        return sums

    def reestimate(
        self,
        statistics: Mapping[str, Array],
        occupancy: Array,
        pseudocount: float,
        frozen: Mapping[str, Array],
    ) -> Self:
        weights, old = np.maximum(statistics["weights"], EMPTY), self.covariances
        used, centres = weights[:, 0] > EMPTY, statistics["_means"]
        means = np.where(used[:, None], centres, self.means)
        for i, held in enumerate(frozen.get("means", ())):
            # The free entries of a mean lean with the frozen ones that they are correlated with.
            lean = np.linalg.solve(old[i][np.ix_(held, held)], (self.means[i] - means[i])[held])
            means[i] = np.where(held, self.means[i], means[i] + old[i][:, held] @ lean)
        apart = centres - means
        scatter = statistics["products"] / weights[:, :, None] + apart[:, :, None] * apart[:, None]
        safe = self._above_floor(centres, diagonals(scatter))
        if not frozen and used.all() and np.linalg.eigvalsh(scatter).min() > safe:
            return self._with(means=means, covariances=(scatter + scatter.swapaxes(1, 2)) / 2)
        units = self._units(statistics)
        # A floor above the present covariance could lower the likelihood, so it is never raised to one.
        least = np.minimum(np.linalg.eigvalsh(old / units)[:, :1], 1)
        sizes, axes = np.linalg.eigh(scatter / units)
        floored = (axes * np.maximum(sizes, least)[:, None]) @ axes.swapaxes(1, 2) * units
        new = np.where((sizes < least).any(axis=1)[:, None, None], floored, scatter)
        for i, held in enumerate(frozen.get("covariances", ())):
            if held.any():
                free = best_with_frozen(old[i] / units[i], scatter[i] / units[i], held | held.T, least[i, 0])
                new[i] = np.where(held | held.T, old[i], free * units[i])
        new = (new + new.swapaxes(1, 2)) / 2
        return self._with(means=means, covariances=np.where(used[:, None, None], new, old))

    def _units(self, statistics: Mapping[str, Array]) -> Array:
        """What to divide each covariance by, so that the floor is an eigenvalue of 1."""
        floor = self._floor(statistics)
        roots = np.sqrt(np.where(floor < np.inf, floor, self.variances))
        return roots[:, :, None] * roots[:, None]

    def _directions(self, statistics: Mapping[str, Array], frozen: Mapping[str, Array]) -> "_Directions":
        """The axes, and the direction in which each state is thinnest, in units of the floor."""
        floor = self._floor(statistics)
        varies = floor < np.inf  # A dimension that is constant in all the data treats every fit alike.
        axes = np.eye(len(floor))[varies] / np.sqrt(floor)
        thinnest = np.linalg.eigh(axes @ self.covariances @ axes.T)[1][:, :, :1]
        lines = np.vstack([axes, *(thinnest.swapaxes(1, 2) @ axes)])
        weights = statistics["weights"][:, 0]
        free = (weights > EMPTY) & ~np.broadcast_to(
            frozen.get("covariances", False), self.covariances.shape
        ).all((1, 2))
        variances, squares = (
            ((lines @ a) * lines).sum(axis=2).T for a in (self.covariances, statistics["products"])
        )
        spreads = squares / np.maximum(weights, EMPTY)
        held = free & (spreads < variances * 0.999) & (variances < AT_FLOOR)
        rows = zip(lines, variances, held, spreads, strict=True)
        return [(line, States(self.means @ line, v, weights, free, h, s)) for line, v, h, s in rows]

    def at_floor(self, statistics: Mapping[str, Array], frozen: Mapping[str, Array]) -> Array:
        scatter = statistics["products"] / np.maximum(statistics["weights"], EMPTY)[:, :, None]
        is_free = (scatter == self.covariances).all()
        if is_free or np.linalg.eigvalsh(self.covariances / self._units(statistics)).min() > AT_FLOOR:
            return np.zeros(self.n_states, bool)
        held = [states.held for _, states in self._directions(statistics, frozen)]
        return np.logical_or.reduce([np.zeros(self.n_states, bool), *held])

    def collapsed(
        self, statistics: Mapping[str, Array], frozen: Mapping[str, Array], values: Array, exits: Array
    ) -> bool:
        """Whether a state is a spike along an axis, or an ellipse has flattened onto a line."""
        return any(
            states.have_a_spike((values[:, line != 0] @ line[line != 0]).round(2), exits)
            for line, states in self._directions(statistics, frozen)
        )

    def along(
        self, then: Self, place: float, statistics: Mapping[str, Array], frozen: Mapping[str, Array]
    ) -> Self:
        """As for independent dimensions, in the coordinates in which both matrices are diagonal."""
        root = np.linalg.cholesky(self.covariances)
        inverse = np.linalg.inv(root)
        ratios, axes = np.linalg.eigh(inverse @ then.covariances @ inverse.swapaxes(1, 2))
        places = np.where(then.at_floor(statistics, frozen), min(place, 1), place)
        reached = root @ axes * np.sqrt(np.abs(ratios) ** places[:, None])[:, None]
        offsets = reached @ axes.swapaxes(1, 2) @ inverse @ (self.means - then.means)[:, :, None]
        means = np.where(frozen.get("means", False), self.means, then.means + (1 - place) * offsets[:, :, 0])
        return self._with(means=means, covariances=reached @ reached.swapaxes(1, 2))

    def plausible(
        self, name: str, index: tuple[int, ...], y: Array, moving: Sequence[Any]
    ) -> tuple[float, float]:
        if name != "covariances":
            return super().plausible(name, index, y, moving)
        i, d, e = index
        # The range of a covariance follows that of any variance that moves with it.
        tops = [self.variances[i, k] * (1 + 2 * (("covariances", (i, k, k)) in moving)) for k in (d, e)]
        reach = math.sqrt(tops[0] * tops[1])
        return (
            (0.0, max(reach, super().plausible("variances", (i, d), y, moving)[1]))
            if d == e
            else (-reach, reach)
        )

    def separation(self, other: Self) -> Array:
        """The root of the Bhattacharyya distance."""
        between = (self.covariances[:, None] + other.covariances) / 2
        gap = (self.means[:, None] - other.means)[..., None]
        mixed, ours, theirs = (
            np.linalg.slogdet(a)[1] for a in (between, self.covariances, other.covariances)
        )
        apart = (gap * np.linalg.solve(between, gap)).sum(axis=(2, 3))
        return np.sqrt(np.maximum(apart / 8 + mixed / 2 - (ours[:, None] + theirs) / 4, 0))

    marks = Gaussian.marks  # Each dimension alone is no more unlike than the whole.

    @classmethod
    def reader(cls, sequences: Sequence[Any], symbols: Any = None) -> Gaussian:
        """Single numbers have no correlations, so they get the plain family."""
        plain = Gaussian.reader(sequences)
        return cls(plain.means, covariances=np.eye(plain.width)) if plain.width else plain

    def check_learnable(self, values: Array) -> None:
        """Refuse data that lie on a line or a plane, where every fit would collapse."""
        whole = values[~np.isnan(values).any(axis=1)]
        varies = np.flatnonzero((whole != whole[:1]).any(axis=0))
        if len(whole) > len(varies) > 1:
            sizes, axes = np.linalg.eigh(np.corrcoef(whole[:, varies].T))
            if sizes[0] < self.variance_floor:
                columns = ", ".join(map(str, varies[np.abs(axes[:, 0]) > 1e-3] + 1))
                raise ValueError(
                    f"Of the dimensions {columns}, one follows from the rest, exactly or very nearly, so no "
                    "covariance matrix describes them. Leave one of them out."
                )

    def random(self, n_states: int, values: Array, rng: np.random.Generator) -> Self:
        plain = Gaussian(self.means, 1.0).random(n_states, values, rng)
        return self._with(means=plain.means, covariances=plain.covariance_matrices())


_Directions = list[tuple[Array, States]]


def _whitening(means: Array, covariances: Array) -> tuple[Array, Array, Array]:
    """The constants of `correlated_log_densities`, with a column for each state."""
    return means.T.copy(), *_compiled.whitening_of(covariances)


def _gaps(values: Array) -> Iterator[tuple[Array, Array]]:
    """For each way of lacking some dimensions, the steps that do, and which dimensions they have."""
    if not np.isnan(values.sum()):
        return
    missing = np.isnan(values)
    steps = np.flatnonzero(missing.any(axis=1))
    patterns, which, counts = np.unique(missing[steps], axis=0, return_inverse=True, return_counts=True)
    groups = np.split(steps[which.ravel().argsort(kind="stable")], counts.cumsum()[:-1])
    yield from zip(groups, ~patterns, strict=False)


_upper_triangle = cache(np.triu_indices)


def _weighted_products(y: Array, weights: Array, centre: Array) -> Array:
    """Σ_t γ_i(t) z zᵀ for each state, where z is y - centre with a 1 before it."""
    rows, columns = _upper_triangle(D := len(centre) + 1)
    totals, block = np.zeros((len(rows), weights.shape[1])), max(256, BLOCK // len(rows))
    space, firsts = np.ones((len(rows), min(block, len(y)))), rows.searchsorted(range(D))
    for t in range(0, len(y), block):
        products = space[:, : len(part := y[t : t + block])]
        z = products[:D]  # The products with the 1 are z itself.
        for d in range(1, D):
            np.subtract(part[:, d - 1], centre[d - 1], out=z[d])
        for d, first in enumerate(firsts[1:], 1):
            np.multiply(z[d], z[d:], out=products[first : first + D - d])
        totals += products @ weights[t : t + block]
    sums = np.empty((weights.shape[1], D, D))
    sums[:, rows, columns] = sums[:, columns, rows] = totals.T
    return sums
