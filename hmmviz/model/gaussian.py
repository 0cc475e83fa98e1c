"""Emissions that are measurements."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import EMPTY, Array, least, most
from hmmviz.model import labelled
from hmmviz.model.clustering import known_mean, known_moments, window_means
from hmmviz.model.description import Domain, Ellipses, Quantity, Summand, Y
from hmmviz.model.emission import FAMILIES, Emission
from hmmviz.model.extent import Extent
from hmmviz.model.sequences import as_sequence, is_missing
from hmmviz.model.spikes import States

AT_FLOOR = 1.001  # Rounding moves the floor a little at each update. A variance this near it is at it.


class Gaussian(Emission):
    """State i emits from a normal distribution. N×D means and variances give D independent dimensions.

    With N×D×D `covariances` in place of `variances`, the dimensions are correlated: see `FullGaussian`.
    """

    family = "gaussian"
    quantities: ClassVar = {
        "means": Quantity("mean", "μ", Domain.REAL, Y, is_location=True),
        "variances": Quantity(
            "variance", "σ²", Domain.POSITIVE, Summand("(y − μ)²", lambda y, state: (y - state["means"]) ** 2)
        ),
    }
    observes = "measurements"
    is_density = True
    variance_floor: ClassVar[float] = 1e-9
    """EM shrinks no variance below this share of the data's own variance."""

    means: Array
    variances: Array

    def __new__(cls, *given: Any, **named: Any) -> "Gaussian":
        is_full = cls is Gaussian and named.get("covariances") is not None
        return object.__new__(FAMILIES["gaussian-full"] if is_full else cls)  # type: ignore[return-value]

    def __init__(self, means: Any, variances: Any = None, *, covariances: Any = None) -> None:
        if variances is None:
            raise ValueError("A Gaussian needs variances, or else covariances.")
        given = {"means": means, "variances": variances}
        means, variances = (labelled.numbers(values, name, like=means) for name, values in given.items())
        if means.ndim not in (1, 2) or not means.size:
            raise ValueError(f"means needs a number or a row for each state, but has shape {means.shape}.")
        if variances.ndim == 0:
            variances = np.full(means.shape, variances)
        if variances.shape != means.shape:
            raise ValueError(f"variances has shape {variances.shape}, but means has shape {means.shape}.")
        super().__init__(means=means, variances=variances)
        self._remember(**given)

    @property
    def width(self) -> int | None:
        return self.means.shape[1] if self.means.ndim == 2 else None

    @cached_property
    def _constants(self) -> tuple[Array, Array, Array]:
        """The means, sharpness and log peaks that `log_likelihoods` reads."""
        variances = _by_dimension(self.variances)
        log_peaks = -0.5 * (_compiled.c_log(variances) + math.log(2 * math.pi))
        return _by_dimension(self.means), np.sqrt(0.5 / variances), log_peaks

    def log_likelihoods(self, values: Array) -> Array:
        return _compiled.gaussian_log_densities(_columns(values), *self._constants)

    def log_table(self, values: Array) -> Array:
        return self.log_likelihoods(values)  # It already gives 0 at a gap.

    def factors(self, values: Array) -> tuple[Array, Array]:
        return _compiled.gaussian_factors(_columns(values), *self._constants)

    def draw(self, states: Array, uniforms: Array, rng: np.random.Generator) -> Array:
        return rng.normal(self.means[states], np.sqrt(self.variances[states]))

    def expectation(self) -> Array:
        return self.means

    def log_tails(self, values: Array) -> tuple[Array, Array]:
        from scipy.special import log_ndtr

        z = (values[:, None] - self.means) / np.sqrt(self.variances)
        return log_ndtr(z), log_ndtr(-z)

    def covariance_matrices(self) -> Array:
        """A D×D matrix for each state."""
        variances = _columns(self.variances)
        return variances[:, :, None] * np.eye(variances.shape[1])

    def marginal(self, dimension: int) -> "Gaussian":
        return self._with(**{name: _columns(a)[:, dimension].copy() for name, a in self.parameters.items()})

    @cached_property
    def extent(self) -> Extent | None:
        return None if self.width else Extent.around(self.means, np.sqrt(self.variances))

    def contour(self, state: int, across: int, up: int) -> tuple[Array, Array]:
        pair, turn = [across, up], np.linspace(0, 2 * np.pi, 41)
        (wide, both), (_, tall) = self.covariance_matrices()[state][np.ix_(pair, pair)]
        lean = both / np.sqrt(wide)  # This is Cholesky's root, which here may be flat.
        root = np.array([[np.sqrt(wide), 0], [lean, np.sqrt(max(tall - lean**2, 0))]])
        xs, ys = self.means[state, pair][:, None] + 2 * root @ [np.cos(turn), np.sin(turn)]
        return xs, ys

    def ellipses(self) -> Ellipses:
        N, can_turn = self.n_states, "covariances" in self._names
        return Ellipses(np.arange(N), np.ones(N), _columns(self.means), self.covariance_matrices(), can_turn)

    def with_ellipse(self, k: int, mean: Array, covariance: Array) -> Self:
        new = {"means": mean, "variances": covariance.diagonal(), "covariances": covariance}
        arrays = {name: array.copy() for name, array in self.parameters.items()}
        for name, array in arrays.items():
            array[k] = new[name]
        return self.replace(**arrays)

    def spread_near(self, value: float, dimension: int) -> float:
        means, spreads = _columns(self.means)[:, dimension], np.sqrt(_columns(self.variances)[:, dimension])
        with np.errstate(over="ignore"):
            return float(spreads[np.argmin(np.abs(means - value) / spreads)])

    def statistics(self, values: Array, weights: Array) -> dict[str, Array]:
        """Sums over the steps at which each dimension was observed, each shaped like `means`.

        `weights` = Σ γ, `sums` = Σ γ y, and `squares` = Σ γ (y - ȳ)², where ȳ = sums / weights.
        `_means` is ȳ without the rounding of that division, which can exceed a constant state's spread.
        """
        centres = _by_dimension(self.means)
        for attempt in range(3):
            total, first, second = _compiled.gaussian_moments(_columns(values), weights, centres)
            shift = first / np.maximum(total, EMPTY)
            centres, excess = centres + shift, shift * first
            squares = np.maximum(second - excess, 0)
            # Squares about a far-off centre lose digits, so then they are summed again about the new one.
            if np.count_nonzero(is_near := excess <= 100 * squares) == excess.size:
                break
            if attempt == 1:
                centres = np.where(is_near, centres, heaviest(_columns(values), weights))
        found = {"weights": total, "sums": total * centres, "squares": squares, "_means": centres}
        return {name: _by_state(array, self.width) for name, array in found.items()}

    def reestimate(
        self,
        statistics: Mapping[str, Array],
        occupancy: Array,
        pseudocount: float,
        frozen: Mapping[str, Array],
    ) -> Self:
        weights = np.maximum(statistics["weights"], EMPTY)
        centres, variances = statistics["_means"], statistics["squares"] / weights
        if not frozen and least(variances) > self._above_floor(centres, variances) and least(weights) > EMPTY:
            return self._with(means=centres, variances=variances)
        unused = weights <= EMPTY
        means = np.where(unused | frozen.get("means", False), self.means, centres)
        variances = variances + (centres - means) ** 2
        # A floor above the present variance could lower the likelihood, so it is never raised to one.
        floor = self._floor(statistics)
        variances = np.maximum(variances, np.where(self.variances <= AT_FLOOR * floor, self.variances, floor))
        return self._with(
            means=means,
            variances=np.where(unused | frozen.get("variances", False), self.variances, variances),
        )

    def _above_floor(self, centres: Array, variances: Array) -> float:
        """A variance that is surely above the floor, and far quicker to find.

        The data's own variance is at most the largest state's, plus the square of the means' range.
        """
        return most(variances + centres * centres) * 5 * (self.variance_floor + 1e-28)

    def _floor(self, statistics: Mapping[str, Array]) -> Array:
        """The least variance for each dimension. Constant data has no scale, so its variances stay put."""
        weights = np.maximum(statistics["weights"], EMPTY)
        total = np.add.reduce(weights)
        mean = np.add.reduce(statistics["sums"]) / total
        between = np.where(weights > EMPTY, weights * (statistics["sums"] / weights - mean) ** 2, 0)
        variance = np.add.reduce(statistics["squares"] + between) / total
        return np.where(variance > (1e-15 * mean) ** 2, self.variance_floor * variance, np.inf)

    def _held(self, statistics: Mapping[str, Array], frozen: Mapping[str, Array]) -> Array:
        """Which variances the floor holds up."""
        held = statistics["squares"] / np.maximum(statistics["weights"], EMPTY) < self.variances
        if np.count_nonzero(held):
            held &= (self.variances <= AT_FLOOR * self._floor(statistics)) & (statistics["weights"] > EMPTY)
            held &= ~frozen.get("variances", np.False_)
        return held

    def at_floor(self, statistics: Mapping[str, Array], frozen: Mapping[str, Array]) -> Array:
        held = self._held(statistics, frozen)
        return np.logical_or.reduce(held, axis=1) if self.width else held

    def collapsed(
        self, statistics: Mapping[str, Array], frozen: Mapping[str, Array], values: Array, exits: Array
    ) -> bool:
        weights = statistics["weights"]
        # A dimension that is constant in all the data treats every fit alike.
        free = ~frozen.get("variances", np.False_) & (weights > EMPTY) & (self._floor(statistics) < np.inf)
        held = self._held(statistics, frozen) & free
        spreads = statistics["squares"] / np.maximum(weights, EMPTY)
        tables = [_columns(a).T for a in (self.means, self.variances, weights, free, held, spreads)]
        return any(
            States(*columns).have_a_spike(y, exits)
            for y, *columns in zip(_columns(values).T, *tables, strict=True)
        )

    def along(
        self, then: Self, place: float, statistics: Mapping[str, Array], frozen: Mapping[str, Array]
    ) -> Self:
        """A mean moves evenly in standard deviations, so the bound is smooth however far a variance falls."""
        # EM may not go below a floor, and so the path does not either.
        places = np.where(then.at_floor(statistics, frozen), min(place, 1), place)
        ratios = ((then.variances / self.variances).T ** places).T
        means = then.means + (1 - place) * np.sqrt(ratios) * (self.means - then.means)
        return self._with(means=means, variances=self.variances * ratios)

    def plausible(
        self, name: str, index: tuple[int, ...], y: Array, moving: Sequence[Any]
    ) -> tuple[float, float]:
        if name != "variances":
            return super().plausible(name, index, y, moving)
        # EM measures the spread about the state's mean, which is far from the data's if it is frozen.
        centre = y.mean() if ("means", index) in moving and y.size else self.means[index]
        spread = float(np.mean((y - centre) ** 2)) if y.size else 0.0
        return 0.0, max(2 * spread, 1.25 * float(self.variances[index]))

    def separation(self, other: Self) -> Array:
        """The root of the Bhattacharyya distance."""
        ours, theirs = _columns(self.variances)[:, None], _columns(other.variances)
        gap = _columns(self.means)[:, None] - _columns(other.means)
        ratio = np.sqrt(ours / theirs)
        distance = gap**2 / (4 * (ours + theirs)) + 0.5 * np.log1p((ratio - 1) ** 2 / (2 * ratio))
        return np.sqrt(distance.sum(axis=2))

    def marks(self) -> Array:
        """Between states much alike, log σ² differs by under 0.41, and the mean by under 0.32 σ."""
        means, variances = _columns(self.means), _columns(self.variances)
        return np.hstack([np.log(variances) / 4.1, np.arcsinh(means / np.sqrt(variances)) / 5.3])

    @classmethod
    def reader(cls, sequences: Sequence[Any], symbols: Any = None) -> "Gaussian":
        first = next((item for y in sequences for item in as_sequence(y) if not is_missing(item)), 0.0)
        return cls(np.zeros((1, len(first)) if isinstance(first, list | tuple | np.ndarray) else 1), 1.0)

    def random(self, n_states: int, values: Array, rng: np.random.Generator) -> Self:
        """Means near observed values, each with the variance of all the data."""
        centre, variance = known_moments(values)
        if not np.isfinite(variance).all():
            raise ValueError(
                f"The data reach {np.nanmax(np.abs(values)):.3g}, which is too large to square. Rescale them."
            )
        variance = np.where(variance > 0, variance, 1.0)
        picks = values[rng.choice(len(values), n_states, replace=len(values) < n_states)]
        means = (
            np.where(np.isnan(picks), centre, picks) + rng.normal(size=picks.shape) * np.sqrt(variance) / 10
        )
        is_usual = type(self) is Gaussian and variance.min() > 1e-200 and variance.max() < 1e200
        return (self._with if is_usual else self.replace)(
            means=means, variances=np.full(means.shape, variance)
        )

    def features(self, values: Array, windows: Array) -> Array:
        """A window's mean, and the log of its roughness, which tells apart states that share a mean."""
        means = window_means(values, windows)
        if windows.shape[1] == 1:
            return means
        inside = _columns(values).take(windows, axis=0)
        changes = np.fmin(np.fmax(np.abs(inside[:, 1:] - inside[:, :-1]), 0.0), 1e300)  # A gap is no change.
        roughness = np.einsum("wtd->wd", changes) / changes.shape[1]
        usual = known_mean(roughness)
        return np.hstack([means, np.log(0.01 + roughness / np.where(usual > 0, usual, 1))])


def heaviest(columns: Array, weights: Array) -> Array:
    """In each dimension (rows), the value to which each state gives the most weight.

    About this centre, the sums of a constant state are exactly 0. Rounded means only come ever nearer to it.
    """
    return np.array([y[(weights * (y == y)[:, None]).argmax(axis=0)] for y in columns.T])


def _columns(array: Array) -> Array:
    """The array with one column a dimension, even if there is only one."""
    return array if array.ndim == 2 else array[:, None]


def _by_dimension(parameters: Array) -> Array:
    """A row of N states for each dimension."""
    return parameters.T.copy() if parameters.ndim == 2 else parameters[None]


def _by_state(rows: Array, width: int | None) -> Array:
    """The inverse of `_by_dimension`."""
    return rows.T if width else rows[0]
