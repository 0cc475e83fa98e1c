"""The likelihood over two parameters, with everything else held still."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hmmviz.inference.likelihood import batch_log_likelihood
from hmmviz.inference.result import read
from hmmviz.learning.baum_welch import climb, prepare
from hmmviz.learning.freezing import tables
from hmmviz.learning.run import Run
from hmmviz.model import HMM
from hmmviz.model.arrays import Array
from hmmviz.model.checks import check_size, whole_number

PROBABILITIES = ("start", "transition", "stop", "probabilities")


@dataclass(frozen=True)
class Parameter:
    """One entry of a model, such as `Parameter("transition", (0, 1))` or `Parameter("rates", 0)`.

    `table` is "start", "transition", "stop", "emission" (for a table of symbols), "rates", "means" or
    "variances". A probability trades against the column `against` of its row, where column N of a
    transition row is stop. By default that is the largest other entry.
    """

    table: str
    index: Any
    against: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "table", "emission" if self.table == "probabilities" else self.table)
        index = tuple(whole_number(i, "An index", least=0) for i in np.atleast_1d(self.index).tolist())
        object.__setattr__(self, "index", index)

    @property
    def key(self) -> str:
        """The table's name in `freeze` masks and in `emission.parameters`."""
        return "probabilities" if self.table == "emission" else self.table

    @property
    def is_probability(self) -> bool:
        return self.key in PROBABILITIES

    def value(self, model: HMM) -> float:
        """This entry of `model`."""
        known = tables(model)
        if self.key not in known:
            raise ValueError(f"This model has no table {self.table!r}. It has: {', '.join(known)}.")
        shape = known[self.key].shape
        if len(self.index) != len(shape) or any(i >= size for i, size in zip(self.index, shape, strict=True)):
            raise ValueError(f"{self.table} has shape {shape}, so it has no entry {self.index}.")
        return float(known[self.key][self.index])


def parameters(model: HMM) -> list[Parameter]:
    """Every entry of a model."""
    return [
        Parameter(name, index) for name, array in tables(model).items() for index in np.ndindex(array.shape)
    ]


class Grid(NamedTuple):
    """`log_likelihoods[row, column]` is at `(u[column], v[row])`, as matplotlib's `contour` takes it."""

    u: Array
    v: Array
    log_likelihoods: Array


class _Axis(NamedTuple):
    """A parameter's place among `_arrays`, and for a probability its partner and what the two add up to."""

    array: str
    index: tuple[int, ...]
    partner: tuple[int, ...] | None = None
    total: float = np.inf


def _arrays(model: HMM) -> dict[str, Array]:
    return {"start": model.start, "exits": model.exits, **model.emission.parameters}


def _place(model: HMM, parameter: Parameter) -> _Axis:
    parameter.value(model)
    if parameter.table == "stop":
        return _Axis("exits", (*parameter.index, model.n_states))
    return _Axis("exits" if parameter.table == "transition" else parameter.key, parameter.index)


def _with_partner(model: HMM, parameter: Parameter, other: _Axis) -> _Axis:
    axis = _place(model, parameter)
    if not parameter.is_probability:
        return axis
    prefix, column = axis.index[:-1], axis.index[-1]
    row = _arrays(model)[axis.array][prefix]
    taken = (other.index, other.partner) if other.array == axis.array else ()
    free = [k for k in range(len(row)) if k != column and (*prefix, k) not in taken]
    if parameter.against is not None:
        free = [k for k in free if k == parameter.against]
    against = max(free, key=lambda k: row[k], default=None)
    if against is None or row[column] + row[against] == 0:
        raise ValueError(
            f"{parameter.table}{list(parameter.index)} has no other entry of its row to trade against. "
            "Two parameters of one row each need a partner of their own: pick them from different rows."
        )
    return axis._replace(partner=(*prefix, against), total=float(row[column] + row[against]))


class Slice:
    """The plane of models that differ from `model` only in the parameters `first` (u) and `second` (v)."""

    def __init__(self, model: HMM, first: Parameter, second: Parameter, *sequences: Any) -> None:
        self.data = read(model, *sequences)
        self.model, self.first, self.second = model, first, second
        other = _place(model, second)
        if _place(model, first) == other:
            raise ValueError("A landscape needs two different parameters.")
        if second.against is not None:
            other = other._replace(partner=(*other.index[:-1], second.against))
        axis = _with_partner(model, first, other)
        self._axes = (axis, _with_partner(model, second, axis))

    @property
    def partners(self) -> tuple[Parameter | None, ...]:
        """The entry that each parameter trades against, or None if it moves alone."""
        return tuple(axis.partner and self._parameter(axis.array, axis.partner) for axis in self._axes)  # type: ignore[misc]

    def _parameter(self, array: str, index: tuple[int, ...]) -> Parameter:
        if array != "exits":
            return Parameter(array, index)
        return (
            Parameter("stop", index[0]) if index[1] == self.model.n_states else Parameter("transition", index)
        )

    @property
    def freeze(self) -> dict[str, Array]:
        """The masks that keep EM on this plane."""
        masks = {name: np.ones(array.shape, dtype=bool) for name, array in tables(self.model).items()}
        for free in (self.first, self.second, *self.partners):
            if free:
                masks[free.key][free.index] = False
        return masks

    @property
    def limits(self) -> tuple[tuple[float, float], ...]:
        """The range of u and of v: all that a probability can take, or what the data make plausible."""
        return tuple(self._range(axis) for axis in self._axes)

    def _range(self, axis: _Axis) -> tuple[float, float]:
        if axis.partner:
            return 0.0, axis.total
        here = float(_arrays(self.model)[axis.array][axis.index])
        seen = self.data.values[self.model.emission.observed(self.data.values)]
        seen = seen[:, axis.index[1]] if len(axis.index) == 2 else seen
        seen = seen[~np.isnan(seen)]
        if axis.array == "variances":
            return 0.0, max(2 * float(seen.var()) if seen.size else 0.0, 1.25 * here)
        low, high = float(np.append(seen, here).min()), float(np.append(seen, here).max())
        margin = (high - low) / 20 or 1.0
        return max(low - margin, 0.0) if axis.array == "rates" else low - margin, high + margin

    def coordinates(self, model: HMM) -> tuple[float, float]:
        """The (u, v) of a model."""
        return self.first.value(model), self.second.value(model)

    def _stacks(self, u: Array, v: Array) -> dict[str, Array]:
        """Each array of parameters, once for each point (u, v)."""
        stacks = {name: np.repeat(array[None], len(u), axis=0) for name, array in _arrays(self.model).items()}
        for axis, values in zip(self._axes, (u, v), strict=True):
            if axis.partner:
                if not np.all((values >= 0) & (values <= axis.total + 1e-12)):
                    raise ValueError(f"On this plane, that probability lies between 0 and {axis.total:.6g}.")
                stacks[axis.array][:, *axis.partner] = np.maximum(axis.total - values, 0)
            stacks[axis.array][:, *axis.index] = values
        return stacks

    def model_at(self, u: float, v: float) -> HMM:
        """The model at a point of the plane."""
        arrays = {name: stack[0] for name, stack in self._stacks(np.array([u]), np.array([v])).items()}
        return self.model._with(
            arrays.pop("start"), arrays.pop("exits"), self.model.emission.replace(**arrays)
        )

    def grid(self, n: int = 100, limits: Any = None) -> Grid:
        """Log-likelihoods at the centres of n×n cells that cover `limits`."""
        check_size(whole_number(n, "n") ** 2, "The grid", "Use a smaller n.", limit=4_000_000)
        u, v = (low + (np.arange(n) + 0.5) / n * (high - low) for low, high in limits or self.limits)
        scores = [[batch_log_likelihood(self.model_at(a, b), self.data) for a in u] for b in v]
        return Grid(u, v, np.array(scores))

    def run_from(
        self,
        u: float,
        v: float,
        *,
        max_iter: int = 100,
        tol: float | None = 1e-6,
        pseudocount: float = 0.0,
        method: str = "baum-welch",
    ) -> Run:
        """EM from a point, with all else frozen, so that every model of the run lies on the plane."""
        if method not in ("baum-welch", "viterbi"):
            raise ValueError(f'method must be "baum-welch" or "viterbi", not {method!r}.')
        start = self.model_at(u, v)
        return climb(start, prepare(method, start, self.data, max_iter, tol, pseudocount, self.freeze))
