"""A family of emission distributions: what it computes, and what it says about itself."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from inspect import signature
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from hmmviz import _compiled
from hmmviz.arrays import Array, Immutable, numbered
from hmmviz.model import labelled
from hmmviz.model.checks import require
from hmmviz.model.description import Domain, Ellipses, Observed, Place, Quantity
from hmmviz.model.extent import Extent, find_extent
from hmmviz.model.sequences import as_numbers, reject

FAMILIES: dict[str, type[Emission]] = {}
"""Every family that has been defined, by the name that model files, `restarts` and the workbench use."""


class Emission(Immutable, ABC):
    """One distribution over observations for each state.

    A new family passes its arrays (one row a state) to this constructor and writes `log_likelihoods`.
    That is enough for all inference and its views. `statistics` and `reestimate` add learning, `draw` adds
    sampling, and `quantities` describes the parameters.
    """

    family: ClassVar[str] = "custom"
    quantities: ClassVar[Mapping[str, Quantity]] = {}
    observes: ClassVar[Observed] = "numbers"
    is_density: ClassVar[bool] = False
    is_table: ClassVar[bool] = False
    """Whether the parameters are the table B itself, with a column for each of `symbols`."""
    version: ClassVar[int] = 1
    """The first version of the model file that can hold the family."""
    effort: ClassVar[int] = 0
    """What an update costs for each observation and state beyond a Gaussian's, in multiplications."""
    is_reserved: ClassVar[bool] = True
    """Whether a built-in family keeps its name when a user's family has the same one."""

    symbols: tuple[Any, ...] | None = None
    _names: tuple[str, ...]
    _labelled: Mapping[str, Any] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        """Register the family. One that is defined again takes over its name, unless that is built in."""
        cls.family = vars(cls).get("family", cls.__name__)
        holder = FAMILIES.get(cls.family)
        if not (holder and holder.is_reserved and holder.__module__.startswith("hmmviz.")):
            FAMILIES[cls.family] = cls
        # These methods bypass `log_likelihoods`, so a subclass that rewrites it must not inherit them.
        for method in ("log_table", "factors", "extent", "contour", "ellipses"):
            if "log_likelihoods" in vars(cls) and method not in vars(cls):
                setattr(cls, method, vars(Emission)[method])
        if "separation" in vars(cls) and "marks" not in vars(cls):  # Marks hold for one measure only.
            cls.marks = Emission.marks  # type: ignore[method-assign]
        super().__init_subclass__()

    def __init__(self, **parameters: Any) -> None:
        arrays = {name: labelled.numbers(values, name) for name, values in parameters.items()}
        for name in filter(self.quantities.__contains__, arrays):
            (noun, _, domain, *_), values = self.quantities[name], np.atleast_1d(arrays[name])
            require(domain.holds(values), values, name, f"a {noun} is {domain.rule}")
        self._set(_names=tuple(arrays), **arrays)
        self._remember(**parameters)

    def _remember(self, **parameters: Any) -> None:
        """Keep the parameters that came with labels, so that a model can match them to its states."""
        kept = {name: deepcopy(values) for name, values in parameters.items() if labelled.has_labels(values)}
        self._set(_labelled=kept)

    @property
    def parameters(self) -> dict[str, Array]:
        """Each array of parameters, by the name that the constructor gives it."""
        return {name: getattr(self, name) for name in self._names}

    @property
    def n_states(self) -> int:
        return len(getattr(self, self._names[0]))

    @property
    def n_parameters(self) -> int:
        """How many numbers are free to vary."""
        return sum(array.size for array in self.parameters.values())

    @property
    def width(self) -> int | None:
        """The length of one observation if it is a vector, or None."""
        return None

    def replace(self, **parameters: Any) -> Self:
        """A validated copy with some parameters changed."""
        return type(self)(**{**self.parameters, **self._labelled, **parameters}) if parameters else self

    def normalised(self) -> Self:
        """This family with each rounded row of probabilities rescaled to sum to 1."""
        return self

    def _with(self, **parameters: Any) -> Self:
        """A copy that skips validation, for arrays that the library has just computed."""
        new = object.__new__(type(self))
        new.__dict__.update(self.__dict__)
        for name in self._cached:  # These were worked out from the old parameters.
            new.__dict__.pop(name, None)
        new._set(_labelled={}, **parameters)
        return new

    def permute(self, order: Sequence[int]) -> Self:
        """A copy whose state i is this one's state `order[i]`."""
        return self._with(**{name: array[list(order)] for name, array in self.parameters.items()})

    # The parameters, as tables, editors and files see them

    @property
    def title(self) -> str:
        """What to call the family where no message names it."""
        return type(self).__name__

    @property
    def settings(self) -> dict[str, str]:
        """What a model file must hold beside the arrays."""
        return {}

    def describe(self, name: str) -> Quantity:
        """What is known of a parameter, which may be only its name."""
        return self.quantities.get(name) or Quantity(name, name)

    @classmethod
    def provides(cls, method: str) -> bool:
        """Whether the family has written one of the optional methods."""
        return getattr(cls, method) is not getattr(Emission, method)

    @property
    def distributions(self) -> dict[str, Array]:
        """The parameters whose rows sum to 1."""
        return {n: a for n, a in self.parameters.items() if self.describe(n).domain is Domain.DISTRIBUTION}

    def as_table(self) -> Array:
        """All the parameters side by side, with a row for each state."""
        blocks = [array.reshape(self.n_states, -1) for array in self.parameters.values()]
        return blocks[0] if len(blocks) == 1 else np.hstack([np.empty((self.n_states, 0)), *blocks])

    @property
    def columns(self) -> dict[str, range]:
        """The columns that each parameter has in `as_table`."""
        found, end = {}, 0
        for name, array in self.parameters.items():
            found[name] = range(end, end := end + array[0].size)
        return found

    def locate(self, column: int) -> tuple[str, int]:
        """The parameter that a column of `as_table` belongs to, and which of its columns that is."""
        return next((name, column - own.start) for name, own in self.columns.items() if own.stop > column)

    def place(self, column: int) -> Place:
        """What a column of `as_table` stands for. A state's only value of a parameter has no indices."""
        name, offset = self.locate(column)
        shape = self.parameters[name].shape[1:]
        indices = tuple(map(int, np.unravel_index(offset, shape))) if len(self.columns[name]) > 1 else ()
        width = self.width or 1
        is_pair = self.describe(name).is_symmetric
        return Place(name, indices, divmod(offset % width**2, width) if is_pair else (offset % width,))

    def with_table(self, table: Array, symbols: Any = None) -> Self:
        """The inverse of `as_table`, validated. The numbers of states and of symbols may differ.

        In a symmetric matrix, an entry that was changed on one side of the diagonal changes on both.
        """
        arrays = {}
        for name, old in self.parameters.items():
            new = table[:, self.columns[name]].reshape(len(table), *old.shape[1:])
            is_mirrored = self.describe(name).is_symmetric and new.shape == old.shape
            arrays[name] = np.where(new == old, new.swapaxes(-1, -2), new) if is_mirrored else new
        return self.replace(**arrays)

    @classmethod
    def from_parameters(
        cls, parameters: Mapping[str, Any], states: Sequence[Any], symbols: Any, excerpt: bool = False
    ) -> Self:
        """The member of the family that a model file describes."""
        return cls(**parameters)

    # Reading observations

    def encode(self, y: Any) -> Array:
        """Check a sequence, and make it an array with one entry or row a step."""
        values = as_numbers(y, self.width)
        reject(np.isinf(values), values, "refused.rule.finite")
        return values

    def decode(self, values: Array) -> list[Any]:
        """The inverse of `encode`, with None at each gap."""
        cells = np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]
        return [cell if seen else None for cell, seen in zip(cells, self.observed(values), strict=True)]

    def observed(self, values: Array) -> Array:
        """For each step, False if it is missing."""
        if values.ndim == 1:
            return values == values
        seen = values[:, 0] == values[:, 0]
        if not seen.all():
            seen[~seen] = ~np.isnan(values[~seen]).all(axis=1)
        return seen

    def reads_like(self, other: Emission) -> bool:
        """Whether both encode a sequence in the same way."""
        return self is other or (
            type(self) is type(other)
            and self.width == other.width
            and (self.symbols is other.symbols or self.symbols == other.symbols)
        )

    # Inference

    @abstractmethod
    def log_likelihoods(self, values: Array) -> Array:
        """log b_i(y) for each encoded observation y (rows) and state i (columns)."""

    def tabulate(self, values: Array) -> tuple[Array, Array]:
        """`(levels, rows)` with `levels[rows] == values`, so that a repeated value is scored only once."""
        return values, numbered(len(values))

    def log_table(self, values: Array) -> Array:
        """`log_likelihoods`, checked, with 0 (a factor of 1) at each gap."""
        seen = self.observed(values)
        scores = np.asarray(self.log_likelihoods(values[seen]), dtype=float)
        if scores.shape != (seen.sum(), self.n_states) or not np.all(scores < np.inf):
            raise ValueError(
                f"{type(self).__name__}.log_likelihoods must give one row for each observation and one "
                "column for each state, with no NaN or +inf."
            )
        table = np.zeros((len(values), self.n_states))
        table[seen] = scores
        return table

    def factors(self, values: Array) -> tuple[Array, Array]:
        """b_i(y) as a table of numbers up to 1, and the log of what each row was divided by."""
        return _compiled.as_factors(self.log_table(values))

    # Sampling and forecasts

    def draw(self, states: Array, uniforms: Array, rng: np.random.Generator) -> Array:
        """An encoded observation from each of `states`, using either `uniforms` or `rng`."""
        raise ValueError(f"{type(self).__name__} cannot be sampled: it has no draw method.")

    def expectation(self) -> Array:
        """Each state's mean observation, or its distribution over symbols."""
        raise ValueError(f"{type(self).__name__} cannot forecast: it has no expectation method.")

    def average(self, shares: Array) -> Array:
        """The expected observation when the state is drawn by `shares`, or by each row of them."""
        return shares @ self.expectation()

    def centres(self) -> Array:
        """Where a picture marks each state's observations: at their mean, unless they have none."""
        return self.expectation()

    def log_tails(self, values: Array) -> tuple[Array, Array]:
        """log P(Y < y) and log P(Y > y), for single numbers y (rows) and each state (columns)."""
        cause = "symbols have no order" if self.is_table else f"{self.title} has no log_tails method"
        raise ValueError(f"This model has no pseudo-residuals: {cause}.")

    # Curves

    def marginal(self, dimension: int) -> Emission | None:
        """The distribution of one dimension of the observations, if the family knows it."""
        return self if self.width is None else None

    def curves(self, points: Array) -> Array:
        """Each state's density or probability at some numbers, or 0 where its formula gives neither."""
        with np.errstate(all="ignore"):
            return np.nan_to_num(np.exp(self.log_likelihoods(self.encode(points))), posinf=0)

    @cached_property
    def extent(self) -> Extent | None:
        """Where the observations lie, if they are single numbers and a search finds them."""
        curves = [self.permute([i]).curves for i in range(self.n_states)]
        return None if self.width else find_extent(curves, self.as_table()[:, :4], not self.is_density)

    def contour(self, state: int, across: int, up: int) -> tuple[Array, Array] | None:
        """A ring at two standard deviations around a state's observations, in two of their dimensions."""
        return None

    def ellipses(self) -> Ellipses | None:
        """The Gaussians that the states' vectors come from, if a picture may move them."""
        return None

    def with_ellipse(self, k: int, mean: Array, covariance: Array) -> Self:
        """A validated copy in which number k of `ellipses` is changed."""
        raise NotImplementedError

    def spread_near(self, value: float, dimension: int) -> float:
        """The standard deviation of observations near a value, or inf if it is unknown."""
        return np.inf

    # Learning

    def statistics(self, values: Array, weights: Array) -> dict[str, Array]:
        """The sums that the M-step needs, when state i emits `values[r]` `weights[r, i]` times.

        Gaps are NaN in `values`, and have weight 0. A run keeps the sums, but for names that begin with _.
        """
        return {}

    def component_shares(self, values: Array, state: int) -> Array | None:
        """If the state is a mixture, the share of each observation (rows) that each component takes."""
        return None

    def reestimate(
        self,
        statistics: Mapping[str, Array],
        occupancy: Array,
        pseudocount: float,
        frozen: Mapping[str, Array],
    ) -> Self:
        """The M-step. `frozen` holds a mask for each parameter that has frozen entries."""
        if not all(name in frozen and frozen[name].all() for name in self._names):
            raise ValueError(f'{type(self).__name__} has no reestimate method. Use freeze="emission".')
        return self

    def at_floor(self, statistics: Mapping[str, Array], frozen: Mapping[str, Array]) -> Array | None:
        """For each state, whether the M-step that gave these parameters was held back by a floor."""
        return None

    def collapsed(
        self, statistics: Mapping[str, Array], frozen: Mapping[str, Array], values: Array, exits: Array
    ) -> bool:
        """Whether that M-step shrank a state onto one value, which makes the likelihood meaningless."""
        return False

    def along(
        self, then: Self, place: float, statistics: Mapping[str, Array], frozen: Mapping[str, Array]
    ) -> Self:
        """The member at `place` on a smooth path, on which 0 is this one and 1 is what the M-step made."""
        return self._with(
            **{
                name: self.describe(name).domain.along(now, then.parameters[name], place, frozen.get(name))
                for name, now in self.parameters.items()
            }
        )

    def plausible(
        self, name: str, index: tuple[int, ...], y: Array, moving: Sequence[Any]
    ) -> tuple[float, float]:
        """The range over which to plot one entry, given observations with no gaps.

        `moving` holds the name and the index of each entry that moves in the plot.
        """
        quantity, here = self.describe(name), float(self.parameters[name][index])
        if quantity.is_location:
            low, high = float(np.append(y, here).min()), float(np.append(y, here).max())
            margin = (high - low) / 20 or 1.0
            return max(low - margin, quantity.domain.lowest), min(high + margin, quantity.domain.highest)
        low, high = quantity.domain.around(self.parameters[name])
        reach = 3 * float(np.abs(self.parameters[name]).max()) or 1.0
        return (-reach, reach) if low < 0 else (0.0, high if high < np.inf else reach)

    def separation(self, other: Self) -> Array:
        """How unlike state i here and state j of `other` are, where 0 is the same and 0.1 is much alike."""
        ours, theirs = self.as_table(), other.as_table()
        size = np.abs(ours[:, None]) + np.abs(theirs)
        return (np.abs(ours[:, None] - theirs) / np.where(size > 0, size, 1)).max(axis=2, initial=0)

    def marks(self) -> Array:
        """A few numbers for each state, of which none differs by more than 0.1 between states much alike."""
        return np.empty((self.n_states, 0))

    @classmethod
    def reader(cls, sequences: Sequence[Any], symbols: Any = None) -> Emission:
        """Any member of the family that can encode these sequences."""
        if not cls.provides("reestimate"):
            raise ValueError(f"{cls.__name__} has no random starts: it has no reestimate method.")
        try:  # The value 0.5 lies in every domain.
            return cls(**{name: [0.5] for name in cls.quantities or signature(cls).parameters})
        except (TypeError, ValueError):
            raise ValueError(f"{cls.__name__} has no random starts: it has no reader method.") from None

    def check_learnable(self, values: Array) -> None:
        """Refuse encoded data that cannot have been meant for this family."""
        return None

    def random(self, n_states: int, values: Array, rng: np.random.Generator) -> Self:
        """A random start for EM that suits the encoded observations, none of them missing.

        By default, each state is fitted mostly to the observations that rank near a random one.
        """
        ranks = values.reshape(len(values), -1)[:, 0].argsort(kind="stable").argsort() / len(values)
        weights = np.exp(-3 * n_states * np.abs(ranks[:, None] - rng.random(n_states))) + 1e-3
        return self.permute([0] * n_states).fitted(values, weights, 0.0, rng)

    def fitted(self, values: Array, weights: Array, pseudocount: float, rng: np.random.Generator) -> Self:
        """A start in which state i emits about what `weights[:, i]` picks out of the values."""
        return self.reestimate(self.statistics(values, weights), weights.sum(axis=0), pseudocount, {})

    def features(self, values: Array, windows: Array) -> Array | None:
        """A point for each row of steps in `windows`, such that windows from one state lie near each other.

        Starts for EM cluster these points. With None, every start comes from `random`.
        """
        return None

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Emission)
            and self.reads_like(other)
            and all(np.array_equal(array, other.parameters[name]) for name, array in self.parameters.items())
        )

    def __hash__(self) -> int:
        return hash((self.family, self.n_states, self.symbols))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={brief(array)}" for name, array in self.parameters.items())
        return f"{type(self).__name__}({fields})"


def brief(array: Array) -> str:
    """A small array to four digits, or to as many as tell its entries apart; or a large one's shape."""
    if array.size > 36:
        return f"<{'×'.join(map(str, array.shape))} array>"
    distinct = [len({f"{x:.{digits}g}" for x in array.flat}) for digits in range(4, 11)]
    digits = 4 + distinct.index(max(distinct)) * bool(np.abs(array).max() > 1)
    return str(np.vectorize(f"{{:.{digits}g}}".format)(array).tolist()).replace("'", "")
