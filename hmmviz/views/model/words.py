"""A model explained: part by part, as a network unrolled in time, and as a way to draw data."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hmmviz.arrays import log
from hmmviz.explain.arithmetic import largest
from hmmviz.explain.families import family_words, noun
from hmmviz.explain.formula import Formula, Part, Role, Row, joined, label, num, row, var
from hmmviz.explain.labels import path_text
from hmmviz.explain.measures import parameter_digits
from hmmviz.explain.numbers import apart, number, probability
from hmmviz.explain.products import joint, joint_in_symbols
from hmmviz.explain.step import Entry, Step, is_distribution, written
from hmmviz.explain.tables import headings, matrices
from hmmviz.explain.wording import Wording, moment
from hmmviz.inference import Sample
from hmmviz.model import HMM

_MOST_TERMS = 6
_MOST_LIT = 60


@dataclass(frozen=True)
class Distribution:
    """One row of a model: the start, or a state's transitions or emissions."""

    table: Literal["start", "transition", "emission"]
    state: int = 0

    @property
    def role(self) -> Role:
        """The row's colour."""
        return "emission" if self.table == "emission" else "transition"

    def values(self, model: HMM) -> np.ndarray:
        """The row's numbers."""
        return matrices(model)[self.table][self.state]

    def symbol(self, model: HMM, column: int, say: Wording) -> Row:
        """The name of one of the row's probabilities."""
        state, outcome = label(model.states[self.state]), label(headings(model, say)[self.table][column])
        if self.table == "start":
            return say.start(outcome)
        return say.emission(state, outcome) if self.table == "emission" else say.transition(state, outcome)

    def entries(self, model: HMM) -> frozenset[Entry]:
        """The row's largest entries that are not zero."""
        values = self.values(model)
        is_row = is_distribution(self.table, model)
        chosen = largest(log(values), _MOST_TERMS) if is_row else range(len(values))
        return frozenset(Entry(self.table, self.state, column) for column in chosen)


def _family(model: HMM, state: int, say: Wording) -> Row:
    """A state's distribution, with its parameters."""
    emission, values, parameters = model.emission, model.emission.as_table()[state], []
    for name, columns in emission.columns.items():
        texts = [number(values[column], parameter_digits(model, state, column)) for column in columns]
        parameters.append(
            row(label(f"{noun(emission, name, say)} "), num(path_text(texts, ", "), "emission"))
        )
    family = family_words(emission, "name", type(emission).__name__, say)
    return row(label(family), "(", joined(";  ", parameters), ")") if parameters else row(label(family))


def explain_overview(model: HMM, hidden: bool, say: Wording) -> Step:
    """Name the parts of an HMM, or without `hidden`, of its Markov chain."""
    states = row(var("S"), "=", label("{" + path_text(model.states, ", ") + "}"))
    tables: list[Part] = [row(var("π"), role="transition"), row(var("A"), role="transition")]
    if not hidden:
        return Step(
            say("model.chain", n=model.n_states),
            (states, row(say.theta, "=", "(", joined(", ", tables), ")")),
        )
    if model.emission.is_table:
        alphabet = var("V" if say.notation == "rabiner" else "O")
        states = row(states, ",   ", alphabet, "=", label("{" + path_text(model.symbols, ", ") + "}"))
    theta = row(say.theta, "=", "(", joined(", ", [*tables, row(var("B"), role="emission")]), ")")
    return Step(say("model.overview", n=model.n_states), (states, theta))


def explain_row(model: HMM, part: Distribution, say: Wording) -> Step:
    """Explain one distribution of a model."""
    state = model.states[part.state]
    if not is_distribution(part.table, model):
        sentence = family_words(model.emission, "emits", say("model.family", state=state), say, state=state)
        formula = row(say.emission(label(state), var("y")), "=", _family(model, part.state, say))
        return Step(sentence, (formula,), part.entries(model))
    values = part.values(model)
    shown = largest(log(values), _MOST_TERMS)
    symbols: list[Part] = [part.symbol(model, column, say) for column in shown]
    numbers: list[Part] = [num(probability(values[column], row=values), part.role) for column in shown]
    if (rest := np.delete(values, shown).sum()) > 0:
        symbols.append("…")
        numbers.append(num(number(rest), "muted"))
    working: list[Part] = ["=", joined("+", numbers)] * (len(numbers) > 1)
    total = number(values.sum(), apart([1, round(values.sum(), 9)]))
    lines = joined("+", symbols), row(*working, "=", num(total, "result"))
    note = say("model.as_typed", total=total) * (total != "1")
    return Step(say(f"model.{part.table}", state=state), lines, part.entries(model), note)


def explain_network(model: HMM, step: int, say: Wording) -> Step:
    """Step 0 gives the joint probability; each later step adds the factor of one node."""
    left = joint(say)
    if step == 0:
        return Step(say("network.overview"), (row(left, "=", joint_in_symbols(say, model.stop is not None)),))
    t, emits = divmod(step - 1, 2)
    table = "emission" if emits else "transition" if t else "start"
    factors = [_conditional(index, say) for index in range(step)]
    factors[-1] = row(factors[-1], role="emission" if emits else "transition")
    now = say.hidden(moment(t))
    arrival = say.transition(say.hidden(moment(t - 1)), now) if t else say.start(now)
    own = say.emission(now, say.observed(moment(t))) if emits else arrival
    height, width = matrices(model)[table].shape
    lit = frozenset(
        Entry(table, i, j) for i in range(min(height, _MOST_LIT)) for j in range(min(width, _MOST_LIT))
    )
    lines = row(left, "=", joined("·", [*factors, "…"])), row(factors[-1], "=", own)
    return Step(say(f"network.{table}", t=t + 1), lines, lit)


def _conditional(index: int, say: Wording) -> Formula:
    t, emits = divmod(index, 2)
    now = say.hidden(moment(t))
    if emits:
        return row(var("P"), "(", say.observed(moment(t)), "|", now, ")")
    given: list[Part] = ["|", say.hidden(moment(t - 1))] if t else []
    return row(var("P"), "(", now, *given, ")")


@dataclass(frozen=True)
class Draw:
    """One random choice behind a sample: the uniform number `u` chose the column `outcome` of a row."""

    t: int
    source: Distribution
    outcome: int | None
    u: float | None


def count_draws(sample: Sample) -> int:
    """Two draws for each time, and one more where the model chose to stop."""
    return 2 * len(sample.indices) + sample.stopped


def draw_at(sample: Sample, step: int) -> Draw:
    """The draw of one step."""
    model, (t, emits) = sample.model, divmod(step, 2)
    if emits:
        source = Distribution("emission", int(sample.indices[t]))
        if sample.draws.emissions is None:
            return Draw(t, source, None, None)
        return Draw(t, source, model.symbols.index(sample.observations[t]), float(sample.draws.emissions[t]))
    source = Distribution("transition", int(sample.indices[t - 1])) if t else Distribution("start")
    if t == sample.length:
        return Draw(t, source, model.n_states, sample.draws.stop)
    return Draw(t, source, int(sample.indices[t]), float(sample.draws.states[t]))


def explain_draw(sample: Sample, step: int, say: Wording) -> Step:
    """Explain one draw."""
    model, draw = sample.model, draw_at(sample, step)
    source, now = draw.source, moment(draw.t)
    state, drawn = (
        model.states[source.state],
        say.observed(now) if source.table == "emission" else say.hidden(now),
    )
    if draw.outcome is None or draw.u is None:
        value = written(sample.observations[draw.t], model)
        lines = row(drawn, " ~ ", _family(model, source.state, say)), row(drawn, "=", num(value, "result"))
        return Step(say("sample.family", state=state, outcome=value), lines, source.entries(model))
    values = source.values(model)
    outcome, low = headings(model, say)[source.table][draw.outcome], values[: draw.outcome].sum()
    stops = source.table == "transition" and draw.outcome == model.n_states
    edges = [low, draw.u, low + values[draw.outcome]]
    lower, u, upper = (num(number(edge, apart(edges))) for edge in edges)
    landing = row(lower, "≤", var("u"), "=", u, "<", upper)
    result = row(*([] if stops else [drawn, "="]), row(label(outcome), role="result"))
    chance = row(
        source.symbol(model, draw.outcome, say),
        "=",
        num(probability(values[draw.outcome], row=values), source.role),
    )
    sentence = say("sample.stop" if stops else f"sample.{source.table}", state=state, outcome=outcome)
    return Step(
        sentence,
        (row(landing, "  ", "→", "  ", result), chance),
        frozenset({Entry(source.table, source.state, draw.outcome)}),
    )
