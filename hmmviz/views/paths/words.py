"""Paths and their products: one path, all of them, and those that a cell of a trellis adds up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.arrays import log
from hmmviz.explain.arithmetic import Arithmetic, Factor, log_sum
from hmmviz.explain.formula import Formula, Part, Row, joined, label, row, sub, under, var, wrapped
from hmmviz.explain.numbers import amount, from_log, percent
from hmmviz.explain.step import Entry, Step, emission_entries, written
from hmmviz.explain.voice import Voice
from hmmviz.inference import Path, Paths, paths
from hmmviz.model import HMM
from hmmviz.views.trellis.recursion import Focus, Recursion, Scale
from hmmviz.views.trellis.words import cell_symbol, path_text, why_impossible

MOST_OPENED = 6
_MOST_FACTORS = 12
_MOST_ADDED = 6
_RESOLUTION = 1e-12  # The relative error that a log-likelihood may have.
_WRITE = Arithmetic()


@dataclass(frozen=True)
class Ranking:
    """Paths through `observations`, best first, with the logarithm of the total that all paths make.

    `first` is the time of the first observation. `count` is the number of all paths, where it is known.
    `scale` says how they are written; if "scaled", they have been divided as their column of the trellis is.
    """

    model: HMM
    observations: Sequence[Any]
    first: int
    paths: Sequence[Path]
    logs: np.ndarray
    log_total: float
    count: int | None
    complete: bool
    scale: Scale = "raw"

    @property
    def write(self) -> Arithmetic:
        """Writes the paths' probabilities."""
        return Arithmetic(self.scale == "log")

    @classmethod
    def of(cls, listed: Paths) -> "Ranking":
        """Rank the result of `paths`."""
        logs = listed.log_probabilities
        return cls(
            listed.model,
            listed.observations,
            0,
            listed,
            logs,
            listed.log_likelihood,
            listed.total,
            listed.complete,
        )

    @cached_property
    def log_rest(self) -> float:
        """The logarithm of what the unlisted paths add: −∞ also where rounding has lost it."""
        listed = log_sum(self.logs) - self.log_total if len(self.logs) and not self.complete else 0
        if listed > -_RESOLUTION * max(1, abs(self.log_total)):
            return -np.inf
        return self.log_total + float(log(-np.expm1(listed)))

    def part(self, rank: int) -> str:
        """A path's share of the total, in per cent."""
        log_share = self.logs[rank] - self.log_total
        if log_share < np.log(0.1):
            return f"{from_log(np.log(100) + log_share, 3)}%"
        return "100%" if self.count == 1 else percent(min(np.exp(log_share), 1 - _RESOLUTION))

    def others(self, shown: int, say: Voice) -> str:
        """Name all paths but `shown` of them."""
        return say("paths.rest") if self.count is None else say("paths.others", n=amount(self.count - shown))

    def addition(self) -> Row:
        """The total, written out."""
        write = self.write
        terms: list[Formula] = [write.value(each) for each in self.logs[:_MOST_ADDED]]
        if (rest := log_sum([*self.logs[_MOST_ADDED:], self.log_rest])) > -np.inf:
            terms.append(write.value(rest, "muted"))
        elif not self.complete:
            terms.append(label("…"))
        return write.total(terms) if len(terms) > 1 else row(*terms or [write.value(-np.inf)])


def cell_paths(table: Recursion, focus: Focus) -> Ranking:
    """The best few of the paths behind a cell of a trellis, or behind its total."""
    model, observations, t, state = table.model, table.result.observations, focus.t, focus.state
    in_cell, first, scale = focus.phase == "cell", 0, 0.0
    log_value = float(table.table[t, state]) if in_cell else table.log_total
    divisor = table.divisor(t) if in_cell else 0.0
    shown: Scale = "raw" if table.scale == "scaled" and not in_cell else table.scale
    if in_cell:
        first, observations = (t + 1, observations[t + 1 :]) if table.backward else (0, observations[: t + 1])
    if log_value == -np.inf or not len(observations):
        return Ranking(model, observations, first, [], np.empty(0), log_value - divisor, 0, True, shown)
    if in_cell and table.backward:
        # What follows a state is a sequence of its own, whose start is that state's row of A.
        scale = model.transition[state].sum()
        listed = paths(model.replace(start=model.transition[state] / scale), observations, MOST_OPENED)
        scale = float(np.log(scale))
    else:
        listed = paths(model, observations, MOST_OPENED, end=state if in_cell else None)
    logs, total = listed.log_probabilities + scale - divisor, listed.log_likelihood + scale - divisor
    return Ranking(model, observations, first, listed, logs, total, listed.total, listed.complete, shown)


def explain_cell_paths(table: Recursion, focus: Focus, ranking: Ranking, say: Voice) -> Step:
    """Say how a cell is made of its paths."""
    write, state, in_cell = ranking.write, table.model.states[focus.state], focus.phase == "cell"
    left = write.name(cell_symbol(table, focus.t, label(state), say) if in_cell else say.likelihood())
    result = write.value(table.texts(focus.t)[focus.state] if in_cell else table.log_total, "result")
    if not len(ranking.logs):
        empty = say("opened.none" if ranking.log_total == -np.inf else "opened.nothing_left")
        return Step(empty if in_cell else why_impossible(table, say), (row(left, "=", result),))
    which = "all" if not in_cell else "after" if table.backward else "into"
    sentence = say.join(
        say(f"opened.{which}", state=state, t=focus.t + 1),
        "" if ranking.count is None else say("opened.count", n=amount(ranking.count)),
        say("opened.max" if table.maximises else "opened.sum") * (ranking.count != 1),
    )
    note = say("opened.log") * write.logs
    if table.scale == "scaled":
        note = (
            say("opened.scaled", total=from_log(table.divisor(focus.t)))
            if in_cell
            else say("opened.unscaled")
        )
    if not table.maximises:
        return Step(sentence, wrapped(row(left, "=", ranking.addition(), "=", result)), note=note)
    terms: list[Part] = [*map(write.value, ranking.logs), *["…"] * (not ranking.complete)]
    working = row("max", "(", joined(", ", terms), ")", "=", result)
    return Step(sentence, (row(left, "=", working) if in_cell else working,), note=note)


@dataclass(frozen=True)
class Product:
    """The factors of one path: at each time, the move into the state and the emission from it."""

    model: HMM
    observations: Sequence[Any]
    log_emissions: np.ndarray
    indices: np.ndarray

    @cached_property
    def logs(self) -> np.ndarray:
        """T×3 logarithms: the move, the emission, and the stop that may follow the last."""
        model, path = self.model, np.asarray(self.indices)
        moves = np.r_[model.start[path[0]], model.transition[path[:-1], path[1:]]]
        stops = np.r_[np.ones(len(path) - 1), model.ending[path[-1]]]
        return np.column_stack([log(moves), self.log_emissions[np.arange(len(path)), path], log(stops)])

    @cached_property
    def running(self) -> np.ndarray:
        """The logarithm of the product up to each time."""
        return np.cumsum(self.logs.sum(axis=1))

    def factors(self, t: int) -> list[Factor]:
        """The two factors of a time, or three where the sequence stops."""
        move, emission, stop = self.logs[t]
        found: list[Factor] = [(move, "transition"), (emission, "emission"), (stop, "transition")]
        return found[: 2 + self._stops(t)]

    def symbols(self, t: int, say: Voice) -> list[Row]:
        """The names of `factors`."""
        before, state = (label(self.model.states[self.indices[each]]) for each in (t - 1, t))
        move = say.transition(before, state) if t else say.start(state)
        emission = say.emission(state, label(written(self.observations[t], self.model)))
        return [move, emission, say.stop(state)][: 2 + self._stops(t)]

    def entries(self, t: int) -> set[Entry]:
        """The parameters behind `factors`."""
        state = int(self.indices[t])
        move = Entry("transition", int(self.indices[t - 1]), state) if t else Entry("start", 0, state)
        stop = [Entry("stop", state, 0)] * self._stops(t)
        return {move, *emission_entries(self.model, state, self.observations[t]), *stop}

    def written_out(self, last: int) -> Row:
        """The product up to a time, with the middle of a long one gathered into one number."""
        if 2 * (last + 1) <= _MOST_FACTORS:
            return _WRITE.product([factor for t in range(last + 1) for factor in self.factors(t)])
        middle: Factor = (float(self.logs[2:last].sum()), "muted")
        return _WRITE.product([*self.factors(0), *self.factors(1), middle, *self.factors(last)])

    def _stops(self, t: int) -> bool:
        return self.model.stop is not None and t == len(self.indices) - 1


def joint(say: Voice) -> Row:
    """P(X, Y | θ)."""
    return row(var("P"), "(", say.path, ",", say.data, "|", say.theta, ")")


def joint_in_symbols(say: Voice, stops: bool = False) -> Row:
    """The product that gives P(X, Y | θ)."""
    one, t, before = label(1), var("t"), row(var("t"), "−", label(1))
    first = [say.start(say.hidden(one)), say.emission(say.hidden(one), say.observed(one))]
    later = [say.transition(say.hidden(before), say.hidden(t)), say.emission(say.hidden(t), say.observed(t))]
    repeated = row(sub("Π", t, ">", one), " ", _WRITE.named_product(later))
    return _WRITE.named_product([*first, repeated, *[say.stop(say.hidden(var("T")))] * stops])


def explain_product(product: Product, t: int, say: Voice) -> Step:
    """Explain one time of a path."""
    model, last = product.model, t == len(product.indices) - 1
    state, symbol = model.states[product.indices[t]], written(product.observations[t], model)
    move = (
        say("path.move", before=model.states[product.indices[t - 1]], state=state)
        if t
        else say("path.start", state=state)
    )
    emission = (
        say("trellis.gap", t=t + 1)
        if product.observations[t] is None
        else say("path.emit", state=state, symbol=symbol)
    )
    stop = say("path.stop") * (last and model.stop is not None)
    ending = say("path.dead") if product.running[t] == -np.inf else say("path.done") * last
    so_far = label(say("path.so_far"))
    left = joint(say) if last else so_far
    symbols = _WRITE.named_product(product.symbols(t, say), label("…") if t else None)
    numbers = under(left, "=", product.written_out(t), "=", _WRITE.value(product.running[t], "result"))
    return Step(
        say.join(move, emission, stop, ending),
        (row(left, "=", symbols), numbers),
        frozenset(product.entries(t)),
    )


def explain_ranked(ranking: Ranking, log_emissions: np.ndarray, step: int, say: Voice) -> Step:
    """Explain the path of rank `step`, or after the last one, their sum."""
    model = ranking.model
    if step == len(ranking.logs):
        left, total = say.likelihood(), _WRITE.value(ranking.log_total, "result")
        lines = (
            row(left, "=", sub("Σ", say.path), " ", joint(say)),
            *wrapped(under(left, "=", ranking.addition(), "=", total)),
        )
        length = len(ranking.observations)
        note = (
            ""
            if ranking.count is None or model.n_states == 1
            else say("paths.possible", n=amount(ranking.count), all=amount(model.n_states**length))
        )
        return Step(say("paths.total" if len(ranking.logs) else "paths.none"), lines, note=note)
    path = ranking.paths[step]
    product = Product(model, ranking.observations, log_emissions, path.indices)
    last, left = len(path.indices) - 1, joint(say)
    numbers = under(left, "=", product.written_out(last), "=", _WRITE.value(ranking.logs[step], "result"))
    sentence = say("paths.one", rank=step + 1, path=path_text(path.path), share=ranking.part(step))
    ties = (
        np.isclose(
            ranking.logs[max(step - 1, 0) : step + 2], ranking.logs[step], rtol=1e-12, atol=1e-12
        ).sum()
        > 1
    )
    lit = frozenset(entry for t in range(min(last + 1, 50)) for entry in product.entries(t))
    return Step(
        sentence,
        (row(left, "=", joint_in_symbols(say, model.stop is not None)), numbers),
        lit,
        say("paths.tie") * bool(ties),
    )
