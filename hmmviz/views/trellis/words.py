"""The formula and the sentence for each step of forward, backward and Viterbi."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hmmviz.explain.arithmetic import Arithmetic, log_sum
from hmmviz.explain.formula import (
    Formula,
    Part,
    Role,
    Row,
    Script,
    joined,
    label,
    row,
    sub,
    under,
    var,
    wrapped,
)
from hmmviz.explain.numbers import from_log, logarithm
from hmmviz.explain.step import Entry, Step, emission_entries, written
from hmmviz.explain.voice import Voice, moment
from hmmviz.views.trellis.recursion import Focus, Recursion

_SCALED = {"α": "α̂", "β": "β̂", "δ": "δ̂"}
_MOST_NAMED = 8


def explain_trellis(table: Recursion, step: int, say: Voice) -> Step:
    """Explain one step."""
    focus = table.focus(step)
    return getattr(_Explainer(table, focus, say, Arithmetic(table.scale == "log")), focus.phase)()


def path_text(states: Sequence[Any], gap: str = " → ") -> str:
    """A path on one line, without the end of a long one."""
    return gap.join([*map(str, states[:_MOST_NAMED]), *["…"] * (len(states) > _MOST_NAMED)])


def cell_symbol(table: Recursion, t: int, state: Part, say: Voice) -> Row:
    """The name of a cell, with a hat if the table is scaled."""
    letter = "δ" if table.maximises else "β" if table.backward else "α"
    return say.cell(_SCALED[letter] if table.scale == "scaled" else letter, moment(t), state)


def why_impossible(table: Recursion, say: Voice) -> str:
    """Say where the paths of an impossible sequence die."""
    dead = np.flatnonzero(table.table.max(axis=1) == -np.inf)
    if table.backward:
        return say("backward.impossible", t=min(dead[-1] + 2, len(table.table)) if len(dead) else 1)
    return say("trellis.impossible", t=dead[0] + 1) if len(dead) else say("trellis.cannot_stop")


@dataclass(frozen=True)
class _Explainer:
    table: Recursion
    focus: Focus
    say: Voice
    write: Arithmetic

    def cell(self) -> Step:
        table, focus, say, write = self.table, self.focus, self.say, self.write
        t, state, j = focus.t, label(self._name(focus.state)), var("j")
        left = write.name(self._symbol(t, state))
        if focus.source_t is None:
            stop = [] if table.model.stop is None else [say.stop(state)]
            own = stop if table.backward else [say.start(state), self._emission(state, t)]
            symbols = write.named_product(own) if own else write.value(0)
            numbers = write.product(focus.own) if own else write.value(0)
        elif table.backward:
            term = [say.transition(state, j), self._emission(j, t + 1), self._symbol(t + 1, j, "later")]
            symbols, numbers = self._over_j(term), self._combined()
        else:
            term = [self._symbol(t - 1, j, "earlier"), say.transition(j, state)]
            symbols = write.named_product([self._emission(state, t)], self._bracketed(self._over_j(term)))
            numbers = write.product(focus.own, self._bracketed(self._combined()))
        if table.scale == "scaled" and table.table[t].max() > -np.inf:
            if table.backward and focus.source_t is not None:
                symbols, numbers = self._bracketed(symbols), self._bracketed(numbers)
            symbols = row(symbols, "/", sub(var("c"), moment(t)))
            numbers = row(numbers, "/", write.value(table.divisor(t) - table.divisor(focus.source_t)))
        lines = self._equation(left, symbols, numbers, write.value(table.texts(t)[focus.state], "result"))
        return Step(self._cell_sentence(), lines, self._entries(), self._cell_note())

    def total(self) -> Step:
        table, focus, say, write = self.table, self.focus, self.say, self.write
        j = var("j")
        left = row(var("P"), "(", Script(say.path, above=label("*")), ",", say.data, "|", say.theta, ")")
        left = write.name(left if table.maximises else say.likelihood())
        if table.backward:
            term = [say.start(j), self._emission(j, 0), self._symbol(0, j, "later")]
        else:
            term = [self._symbol(focus.t, j, "earlier"), *([] if table.model.stop is None else [say.stop(j)])]
        symbols, numbers = self._over_j(term), self._combined()
        if table.scale == "scaled" and focus.terms:
            symbols = row(self._bracketed(symbols), "·", sub("Π", var("t")), sub(var("c"), var("t")))
            numbers = write.product([(table.divisor(focus.t), None)], self._bracketed(numbers))
        lines = self._equation(left, symbols, numbers, write.value(table.log_total, "result"))
        if table.log_total == -np.inf:
            return Step(why_impossible(table, say), lines, self._entries())
        stops = "_stop" * (table.model.stop is not None and not table.backward)
        sentence = say(f"{self._algorithm}.total{stops}", state=self._name(focus.state))
        if table.scale == "scaled":
            sentence = say.join(sentence, say("trellis.unscale"))
        size = say("trellis.log", log=logarithm(table.log_total)) if not write.logs else ""
        density = say("trellis.density") if table.model.emission.is_density else ""
        return Step(sentence, lines, self._entries(), say.join(self._tie(), size, density, self._underflow()))

    def backtrace(self) -> Step:
        focus, say, result = self.focus, self.say, self.table.result
        indices = result.indices  # type: ignore[union-attr]
        here, after = self._name(focus.state), self._name(indices[focus.t + 1])
        best = Script(say.hidden(moment(focus.t)), above=label("*"))
        pointer = row(say.cell("ψ", moment(focus.t + 1), label(after)), role="earlier")
        names = [self._name(index) for index in indices[focus.t : focus.t + _MOST_NAMED + 1]]
        path = row(label("… → " * (focus.t > 0) + path_text(names)), role="result" if focus.t == 0 else None)
        lines = (
            row(best, "=", pointer, "=", row(label(here), role="result")),
            row(Script(say.path, above=label("*")), "=", path),
        )
        sentence = say("viterbi.backtrace", state=here, after=after, t=focus.t + 2)
        lit = frozenset({Entry("transition", focus.state, int(indices[focus.t + 1]))})
        return Step(say.join(sentence, say("viterbi.done") * (focus.t == 0)), lines, lit, self._tie())

    @property
    def _algorithm(self) -> str:
        return "viterbi" if self.table.maximises else "backward" if self.table.backward else "forward"

    def _name(self, state: int) -> Any:
        return self.table.model.states[state]

    def _observed(self, t: int) -> str:
        return written(self.table.result.observations[t], self.table.model)

    def _symbol(self, t: int, state: Part, role: Role | None = None) -> Row:
        return row(cell_symbol(self.table, t, state, self.say), role=role)

    def _emission(self, state: Part, t: int) -> Row:
        return self.say.emission(state, label(self._observed(t)))

    def _over_j(self, factors: list[Row]) -> Row:
        term, j = self.write.named_product(factors), var("j")
        if self.table.maximises:
            return row(sub("max", j), " ", row("[", term, "]") if self.write.logs else term)
        if self.write.logs:
            return row("log ", sub("Σ", j), " exp", "(", term, ")")
        return row(sub("Σ", j), " ", term)

    def _bracketed(self, formula: Row) -> Row:
        return formula if self.write.logs else row("[", formula, "]")

    def _combined(self) -> Row:
        """The sum or the maximum, in numbers."""
        focus, write, maximises = self.focus, self.write, self.table.maximises
        cells = self.table.texts(focus.t if focus.source_t is None else focus.source_t)
        terms: list[Formula] = [
            write.product(
                [(cells[j] if role in ("earlier", "later") else log, role) for log, role in factors]
            )
            for j, factors in focus.terms.items()
        ]
        if len(focus.rest):
            rest = focus.rest.max() if maximises else log_sum(focus.rest)
            terms.append(
                row(
                    write.value(rest),
                    label(f" {self.say('trellis.others', n=len(focus.rest))}"),
                    role="muted",
                )
            )
        if len(terms) < 2:
            return row(*terms) if terms else write.value(-np.inf)
        return row("max", "(", joined(", ", terms), ")") if maximises else write.total(terms)

    def _equation(self, left: Row, symbols: Row, numbers: Row, result: Row) -> tuple[Formula, ...]:
        if symbols == numbers and self.table.scale != "scaled":
            return (row(left, "=", result),)
        repeats = (
            len(self.focus.terms) == 1
            and self.focus.phase == "total"
            and len(next(iter(self.focus.terms.values()))) == 1
        )
        working = () if repeats and self.table.scale != "scaled" else ("=", numbers)
        return row(left, "=", symbols), *wrapped(under(left, *working, "=", result))

    def _cell_sentence(self) -> str:
        table, focus, say = self.table, self.focus, self.say
        seen = min(focus.t + table.backward, len(table.table) - 1)
        ways = len(focus.terms) + len(focus.rest)
        source = self._name(focus.winners[0]) if focus.winners else ""
        values = {
            "state": self._name(focus.state),
            "t": focus.t + 1,
            "symbol": self._observed(seen),
            "n": ways,
        }
        gap = table.result.observations[seen] is None
        if table.backward:
            if focus.source_t is None:
                return say("backward.first" if table.model.stop is None else "backward.stop", **values)
            return say.join(
                say("backward.cell" if ways else "backward.none", **values),
                say("trellis.gap", t=seen + 1) * gap,
            )
        if focus.source_t is None:
            arrival = say("trellis.start" if table.model.start[focus.state] else "trellis.no_start", **values)
            ways = int(table.model.start[focus.state] > 0)
        else:
            arrival = say(f"{self._algorithm}.cell" if ways else "trellis.none", source=source, **values)
        if not ways:
            return arrival
        never = table.result.log_emissions[focus.t, focus.state] == -np.inf
        weighing = (
            "gap"
            if gap
            else "never"
            if never
            else "weigh_density"
            if table.model.emission.is_density
            else "weigh"
        )
        return say.join(arrival, say(f"trellis.{weighing}", **values))

    def _cell_note(self) -> str:
        table, focus, say = self.table, self.focus, self.say
        if note := self._tie() or self._underflow():
            return note
        if table.scale == "log" or (table.scale == "scaled" and table.table[focus.t].max() > -np.inf):
            return say(f"trellis.{table.scale}_note")
        if focus.state == table.model.n_states - 1 and not table.maximises:
            return say(
                f"{self._algorithm}.column", total=from_log(log_sum(table.table[focus.t])), t=focus.t + 1
            )
        return ""

    def _tie(self) -> str:
        names = [self._name(state) for state in self.focus.winners]
        if len(names) < 2:
            return ""
        return self.say("viterbi.tie", states=path_text(names, self.say("punctuation.comma")), state=names[0])

    def _underflow(self) -> str:
        table = self.table
        if table.underflow is None or table.step_of(self.focus.t, 0) < table.step_of(table.underflow, 0):
            return ""
        return self.say(f"trellis.underflow_{table.scale}", t=table.underflow + 1)

    def _entries(self) -> frozenset[Entry]:
        table, focus, model = self.table, self.focus, self.table.model
        i, observations, stops = focus.state, table.result.observations, model.stop is not None
        lit: set[Entry] = set()
        for j in focus.terms:
            if focus.phase == "cell":
                lit.add(Entry("transition", i, j) if table.backward else Entry("transition", j, i))
            elif table.backward or stops:
                lit.add(Entry("start", 0, j) if table.backward else Entry("stop", j, 0))
            if table.backward and focus.source_t is not None:
                lit |= emission_entries(model, j, observations[focus.source_t])
        if focus.phase == "cell" and not table.backward:
            lit |= emission_entries(model, i, observations[focus.t])
        if focus.source_t is None and (stops or not table.backward):
            lit.add(Entry("stop", i, 0) if table.backward else Entry("start", 0, i))
        return frozenset(lit)
