"""The labelled table of each result. Columns are named as the result's attributes are."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from hmmviz.arrays import Array, log
from hmmviz.inference.backward import Backward
from hmmviz.inference.beam import Beam
from hmmviz.inference.disagreement import Disagreement
from hmmviz.inference.dwell import DwellTimes
from hmmviz.inference.forecast import Forecast
from hmmviz.inference.forward import Forward, filtered_trellis
from hmmviz.inference.particles import Particles
from hmmviz.inference.paths import Paths
from hmmviz.inference.posterior import Posterior, Smoothed
from hmmviz.inference.residuals import Residuals
from hmmviz.inference.result import Each, Path
from hmmviz.inference.sampling import Sample
from hmmviz.inference.viterbi import Decoded, Viterbi, best_paths
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.tabular import Column, Table, column, counting, exponentials, summary, table_of


def observed(model: HMM, values: Array) -> list[Column]:
    """The encoded observations as one column, or as one for each dimension. A gap is an empty cell."""
    if not model.emission.width:
        return [Column("observation", lambda rows: model.emission.decode(values[rows]))]
    return [_with_gaps(f"observation_{d}", each) for d, each in enumerate(values.T, 1)]


def _with_gaps(name: str, values: Array) -> Column:
    """A column of numbers in which NaN is an empty cell."""
    return Column(name, lambda rows: [None if value != value else value for value in values[rows].tolist()])


def states(name: str, model: HMM, indices: Array) -> Column:
    """A path, by the names of its states."""
    return Column(name, lambda rows: model.names(indices[rows]))


def probabilities(
    name: str, labels: Sequence[object], logs: Callable[[], Array], floats: Array | None = None
) -> list[Column]:
    """A column for each label, and then, for files, one of its natural logarithm.

    Where the `floats` are given, `logs` is called only for values that have underflowed.
    """
    exact = cache(logs)

    def logarithms(i: int, rows: Array) -> Array:
        if floats is None:
            return exact()[rows, i]
        lost = floats[rows, i] < sys.float_info.min
        return np.where(lost, exact()[rows, i], log(floats[rows, i])) if lost.any() else log(floats[rows, i])

    def cells(i: int, rows: Array) -> list[float]:
        return exponentials(logarithms(i, rows), None if floats is None else floats[rows, i])

    def log_cells(i: int, rows: Array) -> list[float]:
        return logarithms(i, rows).tolist()

    return [Column(f"{name}({label})", partial(cells, i)) for i, label in enumerate(labels)] + [
        Column(f"log_{name}({label})", partial(log_cells, i), True) for i, label in enumerate(labels)
    ]


def _details(columns: Sequence[Column]) -> list[Column]:
    return [each._replace(detail=True) for each in columns]


def _by_step(
    result: Forward | Backward | Viterbi | Path | Particles, first: int, columns: list[Column]
) -> Table:
    steps = [counting("t", first), *observed(result.model, result.data.values)]
    return Table(result.length, steps + columns, summary(result))


def _places(bounds: Array, first: int) -> list[Column]:
    """The sequence and the time of each row, where sequences stand end to end."""
    bounds = bounds.astype(np.int64)

    def sequence(rows: Array) -> Array:
        return np.searchsorted(bounds, rows, side="right")

    return [
        Column("sequence", lambda rows: sequence(rows).tolist(), len(bounds) == 2),
        Column("t", lambda rows: (rows - bounds[sequence(rows) - 1] + first).tolist()),
    ]


@table_of.register
def _forward(result: Forward, first: int = 1) -> Table:
    alpha = probabilities("alpha", result.model.states, lambda: result.log_alpha)
    filtered = probabilities("filtered", result.model.states, lambda: result.log_filtered)

    def log_predicted() -> Array:
        """Each state in turn adds its terms along its arrows, at all the steps at once."""
        model, beliefs = result.model, result.log_filtered[:-1].T.copy()
        moved = np.full(beliefs.shape, -np.inf)
        for belief, log_row in zip(beliefs, model.log_transition, strict=True):
            (reached,) = np.nonzero(log_row > -np.inf)
            moved[reached] = np.logaddexp(moved[reached], belief + log_row[reached, None])
        return np.vstack([model.log_start, moved.T])

    predicted = probabilities("predicted", result.model.states, log_predicted, result.predicted)
    return _by_step(result, first, alpha + _details(filtered + predicted))


@table_of.register
def _particles(result: Particles, first: int = 1) -> Table:
    shares = zip(result.model.states, result.filtered.T, strict=True)
    columns = [column(f"filtered({state})", each) for state, each in shares]
    return _by_step(result, first, [*columns, column("error", result.errors)])


@table_of.register
def _backward(result: Backward, first: int = 1) -> Table:
    return _by_step(result, first, probabilities("beta", result.model.states, lambda: result.log_beta))


@table_of.register
def _viterbi(result: Viterbi, first: int = 1) -> Table:
    model = result.model

    def previous(i: int, rows: Array) -> list[object]:
        """A cell of the first step, or one that no path reaches, has no back-pointer."""
        reached = (rows > 0) & (result.log_delta[rows, i] > -np.inf)
        names = model.names(result.backpointers[rows, i])
        return [name if has_one else None for name, has_one in zip(names, reached, strict=True)]

    pointers = [Column(f"backpointer({s})", partial(previous, i), True) for i, s in enumerate(model.states)]
    delta = probabilities("delta", model.states, lambda: result.log_delta)
    return _by_step(result, first, [states("viterbi_state", model, result.indices), *delta, *pointers])


@table_of.register
def _beam(result: Beam, first: int = 1) -> Table:
    model = result.model
    kept = [column(f"kept({s})", result.kept[:, i].astype(int), True) for i, s in enumerate(model.states)]
    delta = probabilities("delta", model.states, lambda: result.log_delta)
    return _by_step(result, first, [states("state", model, result.indices), *delta, *kept])


@table_of.register
def _path(result: Path, first: int = 1) -> Table:
    return _by_step(result, first, [states("state", result.model, result.indices)])


def _log_gamma(result: Posterior | Each[Posterior]) -> Array:
    parts = [result] if isinstance(result, Posterior) else result
    logs = np.vstack([part.forward.log_filtered + part.backward.log_relative for part in parts])
    return logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)


@table_of.register(Posterior)
@table_of.register(Smoothed)
def _posterior(result: Posterior | Smoothed, first: int = 1) -> Table:
    model, data = result.model, result.data
    best = cache(lambda: best_paths(model, data)[0])
    columns = [
        *_places(data.bounds, first),
        Column("viterbi_state", lambda rows: model.names(best()[rows]), True),
        Column("posterior_state", lambda rows: Posterior(model, data, result.gamma[rows], 0).path),
        *observed(model, data.values),
        *probabilities("P", model.states, lambda: _log_gamma(result), result.gamma),
    ]
    return Table(len(data.values), columns, summary(result))


@table_of.register
def _decoded(result: Decoded, first: int = 1) -> Table:
    model, values = result.model, result.data.values
    path = states("viterbi_state", model, result.indices)
    return Table(
        len(values), [*_places(result.bounds, first), *observed(model, values), path], summary(result)
    )


@table_of.register
def _paths(result: Paths, first: int = 1) -> Table:
    logs = result.log_probabilities
    columns = [
        counting("rank"),
        *(states(f"state({t + first})", result.model, path) for t, path in enumerate(result._indices.T)),
        Column("probability", lambda rows: exponentials(logs[rows])),
        Column("share", lambda rows: exponentials(logs[rows] - result.log_likelihood)),
        column("log_probability", logs, True),
    ]
    return Table(len(result), columns, summary(result))


@table_of.register
def _sample(result: Sample, first: int = 1) -> Table:
    model = result.model
    columns = [counting("t", first), states("state", model, result.indices), *observed(model, result.values)]
    return Table(result.length, columns, say("printed.sampled", n=f"{result.length:,}", seed=result.seed))


@table_of.register
def _forecast(result: Forecast, first: int = 1) -> Table:
    model = result.model

    @cache
    def log_states() -> Array:
        """A forecast is the filter over steps at which nothing is observed."""
        return filtered_trellis(result.log_next, model.log_transition, np.zeros(result.states.shape)).logs

    def log_symbols() -> Array:
        by_symbol = log(model.emission.as_table()).T
        return np.column_stack([np.logaddexp.reduce(log_states() + each, axis=1) for each in by_symbol])

    columns = [counting("steps_ahead"), *probabilities("state", model.states, log_states, result.states)]
    if model.emission.is_table and not model.observed:
        columns += probabilities("symbol", model.symbols, log_symbols, result.symbols)
    elif model.emission.provides("expectation") and (mean := result.mean) is not None:
        means = np.reshape(mean, (len(result.states), -1)).T
        columns += [column(f"mean_{d}" if len(means) > 1 else "mean", m) for d, m in enumerate(means, 1)]
    return Table(len(result.states), columns, summary(result))


@table_of.register
def _residuals(result: Residuals, first: int = 1) -> Table:
    data, each = result.data, result.values.reshape(result.length, -1).T
    columns = [_with_gaps(f"residual_{d}" if len(each) > 1 else "residual", z) for d, z in enumerate(each, 1)]
    steps = [*_places(data.bounds, first), *observed(result.model, data.values)]
    return Table(result.length, steps + columns, summary(result))


@table_of.register
def _disagreement(result: Disagreement, first: int = 1) -> Table:
    y = result.observations or []
    paths = [column(f"{n}_state", getattr(result, n) or []) for n in ("viterbi", "posterior", "filtered")]
    return Table(len(y), [counting("t", first), column("observation", y), *paths], summary(result))


@table_of.register
def _dwell_times(result: DwellTimes, first: int = 1) -> Table:
    stays = [states("state", result.model, result.indices), column("length", result.lengths)]
    return Table(len(result.lengths), [counting("stay"), *stays, column("censored", result.censored)])
