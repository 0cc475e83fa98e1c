"""Each M-step parameter as a fraction of expected counts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hmmviz.arrays import EMPTY
from hmmviz.explain.formula import Formula, Fraction, Part, Role, Script, label, num, row, sub, var
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import number
from hmmviz.explain.step import Entry, Step
from hmmviz.explain.tables import matrices
from hmmviz.explain.voice import Voice
from hmmviz.learning import Run
from hmmviz.model import HMM
from hmmviz.views.em.entries import digits_of, frozen_tables, kind_of, state_of, symbol_of, text_of, value_of
from hmmviz.views.em.evidence import Stretch, beliefs_at, counts_at, model_after

MEASURES = ("rates", "means", "variances")
Outcome = Literal["fraction", "frozen", "empty", "zero", "floor", "own"]


@dataclass(frozen=True)
class Update:
    """new = share × (top + pseudocount) / (bottom + n_padded × pseudocount), if the outcome is "fraction".

    `share` is what the row's frozen entries leave; then `bottom` counts only the others, and `partial` holds.
    """

    entry: Entry
    kind: str
    outcome: Outcome
    old: float
    new: float
    top: float
    bottom: float
    pseudocount: float = 0
    n_padded: int = 0
    share: float = 1
    partial: bool = False

    @property
    def role(self) -> Role:
        """The colour of the numerator."""
        return "emission" if self.entry.table == "emission" else "transition"


def count_table(run: Run, k: int, table: str) -> np.ndarray:
    """The numerators of a table's updates from model k."""
    model, counts = run.models[k], counts_at(run, k)
    if table == "start":
        return counts.start[None, :]
    if table == "transition":
        return np.column_stack([counts.transition, counts.stop])[:, : model.exits.shape[1]]
    sums = {name: values.reshape(model.n_states, -1) for name, values in counts.emission.items()}
    if "squares" in sums:  # They are about the weighted mean, which a frozen mean is not.
        means = model_after(run, k).emission.means.reshape(model.n_states, -1)
        away = sums["sums"] / np.maximum(sums["weights"], EMPTY) - means
        return np.hstack([sums["sums"], sums["squares"] + sums["weights"] * away**2])
    return sums.get("counts", sums.get("sums", np.full(matrices(model)[table].shape, np.nan)))


def update_of(run: Run, k: int, entry: Entry) -> Update:
    """How model k + 1 got one of its entries."""
    model, counts, algorithm = run.models[k], counts_at(run, k), run.algorithm
    kind, column = kind_of(entry, model)
    old, new = value_of(entry, model), value_of(entry, model_after(run, k))
    frozen = frozen_tables(model, algorithm.frozen)[entry.table][entry.row]
    tops = count_table(run, k, entry.table)[entry.row]
    top = float(tops[entry.column])
    outcome: Outcome
    if entry.table == "emission" and model.symbols is None:
        weights = counts.emission.get("weights", counts.occupancy).reshape(model.n_states, -1)
        bottom = float(weights[entry.row, column % weights.shape[1]])
        outcome = "own" if kind not in MEASURES else "empty" if bottom <= EMPTY else "fraction"
        if outcome == "fraction" and kind == "variances" and new > top / bottom * (1 + 1e-9):
            outcome = "floor"
        return Update(entry, kind, "frozen" if frozen[entry.column] else outcome, old, new, top, bottom)
    olds = matrices(model)[entry.table][entry.row]
    bottom, padded = float(tops[~frozen].sum()), int(np.count_nonzero(olds[~frozen]))
    outcome = "empty" if bottom + padded * algorithm.pseudocount <= EMPTY else "fraction" if old else "zero"
    outcome = "frozen" if frozen[entry.column] else outcome
    share = float(olds[~frozen].sum())
    return Update(
        entry, kind, outcome, old, new, top, bottom, algorithm.pseudocount, padded, share, frozen.any()
    )


def terms(stretch: Stretch, k: int, entry: Entry) -> tuple[np.ndarray, np.ndarray]:
    """What each step of a stretch adds to an update's numerator, and to its denominator."""
    run, beliefs = stretch.run, beliefs_at(stretch, k)
    model, gamma = beliefs.model, beliefs.gamma[:, state_of(entry)]
    kind, column = kind_of(entry, model)
    free = ~frozen_tables(model, run.algorithm.frozen)[entry.table][entry.row]
    if entry.table == "start":
        first = np.isin(np.arange(len(stretch)), stretch.bounds)
        return gamma * first, beliefs.gamma @ free * first
    if entry.table == "transition":
        exits = beliefs.exits(entry.row)[:, : len(free)]
        return exits[:, entry.column], exits @ free
    if kind == "probabilities":
        return gamma * (stretch.values == column), gamma * np.append(free, False)[stretch.values]
    y = stretch.numbers[:, column % stretch.numbers.shape[1]]
    if kind == "variances":
        y = (y - value_of(entry._replace(column=column), model_after(run, k))) ** 2
    return gamma * np.nan_to_num(y), gamma * ~np.isnan(y)


def words_for(update: Update, model: HMM, say: Voice) -> tuple[str, str]:
    """The numerator and the denominator in words."""
    _, column = kind_of(update.entry, model)
    labels = model.symbols if update.kind == "probabilities" else model.states
    other = labels[column % len(labels)]
    names = {"state": model.states[state_of(update.entry)], "target": other, "symbol": other}
    top = say(f"em.top.{'own' if update.outcome == 'own' else update.kind}", **names)
    bottom = say(f"em.bottom.{update.entry.table}", **names)
    return top, say("em.bottom.partial", words=bottom) if update.partial else bottom


def _named(name: object, letter: str) -> Formula:
    """A label, or its usual letter if it is too long to repeat."""
    return label(name) if short(name, 16) == str(name) else var(letter)


def _sums(update: Update, run: Run, say: Voice) -> tuple[Formula, Formula]:
    """The numerator and the denominator in symbols."""
    model, entry, t = run.model, update.entry, var("t")
    _, column = kind_of(entry, model)
    state = _named(model.states[state_of(entry)], "i")
    each: list[Part] = [sub("Σ", label(say("em.sequences")))] if len(run.sequences) > 1 else []

    def over(index: Formula, *parts: Part) -> Formula:
        return row(*each, sub("Σ", index), " ", *parts)

    gamma, seen = say.cell("γ", t, state), say.observed(t)
    moving = t if model.stop is not None else row(t, "<", var("T"))
    free = sub("Σ", row(label(say("em.free") + " "), var("j")))
    if entry.table == "start":
        starts = row(free if update.partial else sub("Σ", var("j")), " ", say.cell("γ", label(1), var("j")))
        return row(*each, say.cell("γ", label(1), state)), row(*each, starts)
    if entry.table == "transition":
        bottom = (
            over(moving, free, " ", say.cell("ξ", t, state, var("j")))
            if update.partial
            else over(moving, gamma)
        )
        if update.kind == "stop":
            return row(*each, say.cell("γ", var("T"), state)), bottom
        return over(row(t, "<", var("T")), say.cell("ξ", t, state, _named(model.states[column], "j"))), bottom
    if update.kind == "probabilities":
        top = over(t, gamma, "·", var("I"), "(", seen, "=", _named(model.symbols[column], "k"), ")")
        only = ["·", var("I"), "(", seen, label(" " + say("em.free")), ")"] if update.partial else []
        return top, over(t, gamma, *only)  # type: ignore[arg-type]
    if (model.emission.width or 1) > 1:
        seen = say.observed(row(t, ",", label(column + 1)))
    if update.kind == "variances":
        mean = symbol_of(entry._replace(column=column), model, say, 16)
        seen = Script(row("(", seen, "−", mean, ")"), None, label(2))
    return over(t, gamma, "·", seen), over(t, gamma)


def _fraction(update: Update, top: Formula, bottom: Formula) -> Formula:
    upper: list[Part] = [row(top, role=update.role)]
    lower: list[Part] = [row(bottom, role="earlier")]
    if update.pseudocount and update.old:
        upper += ["+", num(number(update.pseudocount))]
    if update.pseudocount:
        lower += ["+", num(str(update.n_padded)), "×", num(number(update.pseudocount))]
    fraction = Fraction(row(*upper), row(*lower))
    if update.outcome == "floor":
        return row("max", "(", fraction, ",", " ", num(number(update.new)), ")")
    return row(num(number(update.share)), "×", fraction) if update.partial else fraction


def explain_update(run: Run, k: int, entry: Entry, say: Voice) -> Step:
    """Explain one entry of model k + 1."""
    update, model = update_of(run, k, entry), run.model
    top, bottom = words_for(update, model, say)
    left, result = symbol_of(entry, model, say), num(text_of(entry, model_after(run, k)), "result")
    formula = row(left, "←", result)
    if update.outcome in ("fraction", "zero", "floor"):
        symbols = _fraction(update, *_sums(update, run, say))
        digits = digits_of(entry, model_after(run, k))
        numbers = _fraction(update, num(number(update.top, digits)), num(number(update.bottom, digits)))
        formula = row(left, "←", symbols, "=", numbers, "=", result)
    data, divided = run.algorithm.data, update.outcome == "fraction"
    note = say.join(
        say("em.was", value=text_of(entry, run.models[k])),
        say("em.padded", value=number(update.pseudocount)) * bool(divided and update.pseudocount),
        say("em.shared", value=number(update.share)) * bool(divided and update.partial),
        say("em.gaps") * (entry.table == "emission" and data.n_observed < len(data.values)),
        say("em.best_path") * (run.method == "viterbi"),
    )
    sentence = say(f"em.outcome.{update.outcome}", top=top, bottom=bottom)
    return Step(sentence, (formula,), frozenset({entry}), note)
