"""A model as a state diagram, with or without its emission tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmviz.arrays import log
from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.distributions import draw_curve
from hmmviz.drawing.theme import state_colour
from hmmviz.drawing.view import View
from hmmviz.explain.arithmetic import largest
from hmmviz.explain.formula import Part, Row, joined, label, num, row, var
from hmmviz.explain.labels import path_text
from hmmviz.explain.measures import parameter_digits
from hmmviz.explain.numbers import apart, fixed, number, probability
from hmmviz.explain.step import Entry, Step, TableName, is_distribution, role_of
from hmmviz.explain.tables import family_words, matrices, noun, symbol_of
from hmmviz.explain.wording import Wording
from hmmviz.model import HMM
from hmmviz.views.model.automaton import Automaton

_MOST_ON_RING = 10
_MOST_CARDS = 6
_CARD_WIDTH = 168
_LONGEST_CAPTION = (13, 20)  # Characters, without and with a stop probability.
_MOST_TERMS = 6


@dataclass(frozen=True, eq=False)
class ModelView(View[HMM]):
    """A view whose subject is the model itself."""

    @property
    def model(self) -> HMM:
        return self.subject

    @property
    def poster(self) -> int:
        return 0

    def recomputed(self, model: HMM, observations: Sequence[Any] | None) -> Self:
        return replace(self, subject=model)


@dataclass(frozen=True)
class Distribution:
    """One row of a model: the start, or a state's transitions or emissions."""

    table: TableName
    state: int = 0

    def values(self, model: HMM) -> np.ndarray:
        """The row's numbers."""
        return matrices(model)[self.table][self.state]

    def entries(self, model: HMM) -> frozenset[Entry]:
        """The row's largest entries that are not zero."""
        values = self.values(model)
        is_row = is_distribution(self.table, model)
        chosen = largest(log(values), _MOST_TERMS) if is_row else range(len(values))
        return frozenset(Entry(self.table, self.state, column) for column in chosen)


def family_formula(model: HMM, state: int, say: Wording) -> Row:
    """A state's distribution, with its parameters."""
    emission, values, parameters = model.emission, model.emission.as_table()[state], []
    for name, columns in emission.columns.items():
        texts = [number(values[column], parameter_digits(model, state, column)) for column in columns]
        typed = num(path_text(texts, ", "), "emission")
        parameters.append(row(label(f"{noun(emission, name, say)} "), typed))
    family = family_words(emission, "name", type(emission).__name__, say)
    return row(label(family), "(", joined(";  ", parameters), ")") if parameters else row(label(family))


def explain_overview(model: HMM, hidden: bool, say: Wording) -> Step:
    """Name the parts of an HMM, or without `hidden`, of its Markov chain."""
    states = row(var("S"), "=", label("{" + path_text(model.states, ", ") + "}"))
    tables: list[Part] = [row(var("π"), role="transition"), row(var("A"), role="transition")]
    if hidden:
        tables.append(row(var("B"), role="emission"))
    if hidden and model.emission.is_table:
        alphabet = var("V" if say.notation == "rabiner" else "O")
        states = row(states, ",   ", alphabet, "=", label("{" + path_text(model.symbols, ", ") + "}"))
    theta = row(say.theta, "=", "(", joined(", ", tables), ")")
    return Step(say("model.overview" if hidden else "model.chain", n=model.n_states), (states, theta))


def explain_row(model: HMM, part: Distribution, say: Wording) -> Step:
    """Explain one distribution of a model."""
    state = model.states[part.state]
    if not is_distribution(part.table, model):
        sentence = family_words(model.emission, "emits", say("model.family", state=state), say, state=state)
        formula = row(say.emission(label(state), var("y")), "=", family_formula(model, part.state, say))
        return Step(sentence, (formula,), part.entries(model))
    values = part.values(model)
    shown = largest(log(values), _MOST_TERMS)
    symbols: list[Part] = [symbol_of(Entry(part.table, part.state, j), model, say) for j in shown]
    numbers: list[Part] = [num(probability(values[j], row=values), role_of(part.table)) for j in shown]
    if (rest := np.delete(values, shown).sum()) > 0:
        symbols.append("…")
        numbers.append(num(number(rest), "muted"))
    working: list[Part] = ["=", joined("+", numbers)] * (len(numbers) > 1)
    total = number(values.sum(), apart([1, round(values.sum(), 9)]))
    lines = joined("+", symbols), row(*working, "=", num(total, "result"))
    note = say("model.as_typed", total=total) * (total != "1")
    return Step(say(f"model.{part.table}", state=state), lines, part.entries(model), note)


@dataclass(frozen=True, eq=False)
class DiagramView(ModelView, name="diagram"):
    """The whole model, then the start, each state's transitions, and each state's emissions."""

    @cached_property
    def _parts(self) -> list[Distribution | None]:
        states = range(self.model.n_states)
        emissions = [Distribution("emission", i) for i in states if self.emits]
        return [None, Distribution("start"), *(Distribution("transition", i) for i in states), *emissions]

    def __len__(self) -> int:
        return len(self._parts)

    def explain(self, step: int) -> Step:
        if (part := self._parts[step]) is None:
            return explain_overview(self.model, self.emits, self.say)
        return explain_row(self.model, part, self.say)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        model, part, n = self.model, self._parts[step], self.model.n_states
        leaving = part.state if part and part.table == "transition" else None
        emitting = part.state if part and part.table == "emission" else None
        margin = (_CARD_WIDTH + 14) * self.emits
        if n > _MOST_CARDS and self.emits:
            box = canvas.width - _CARD_WIDTH - 2, 60, _CARD_WIDTH, 260
            self._card(canvas, box, part.state if part else 0, emitting is not None)
        if n > _MOST_ON_RING:
            self._heat_map(canvas, canvas.width - margin, leaving)
            return
        if n <= 2:
            ring = Automaton(canvas, model, 110, canvas.width - 110, bottom=190 if self.emits else None)
        else:
            ring = Automaton(canvas, model, margin * (n <= _MOST_CARDS), canvas.width - margin)
        if self.emits and n <= _MOST_CARDS:
            self._cards(canvas, ring, emitting)
        ring.draw([self._caption(i) for i in range(n)], leaving, step == 1)
        for i, centre in enumerate(ring.centres):
            canvas.hotspot(*(centre - ring.half), *(2 * ring.half), step=2 + i, title=str(model.states[i]))

    def _caption(self, state: int) -> str:
        """A state's start and stop probabilities: to two places, where more would be too small to read."""
        model = self.model
        for write, digits in ((probability, 3), (fixed, 2)):
            caption = f"π = {write(model.start[state], digits, model.start)}"
            if model.stop is not None:
                stop = write(model.stop[state], digits, model.exits[state])
                caption += f", {self.say('table.stop')} {stop}"
            if len(caption) <= _LONGEST_CAPTION[model.stop is not None]:
                break
        return caption.replace("= <", "< ").replace("= >", "> ")

    def _cards(self, canvas: Canvas, ring: Automaton, lit: int | None) -> None:
        """Tie each state to its emission table."""
        n, states = self.model.n_states, self.model.states
        for state, box in self._card_boxes(canvas, ring):
            x, y, width, height = box
            anchor = np.array([np.clip(ring.centres[state, 0], x, x + width), y + height / 2 * (n > 2)])
            weight = 2.6 if state == lit else 1.4
            canvas.arrows(ring.border(state, anchor), anchor, "emission", weight, dash="dotted")
            self._card(canvas, box, state, state == lit)
            canvas.hotspot(*box, step=2 + n + state, title=str(states[state]))

    def _card_boxes(self, canvas: Canvas, ring: Automaton) -> Iterator[tuple[int, Box]]:
        """Under a pair of states, or else stacked at the two sides, each as near its state as may be."""
        if self.model.n_states <= 2:
            for state, (x, _) in enumerate(ring.centres):
                yield state, (x - 110, 190, 220, min(186, 38 + 30 * self._rows(state)))
            return
        for side, states in enumerate(np.array_split(np.argsort(ring.centres[:, 0], kind="stable"), 2)):
            x, slot = (canvas.width - _CARD_WIDTH - 2 if side else 2), canvas.height / len(states)
            for place, state in enumerate(sorted(states.tolist(), key=lambda i: ring.centres[i, 1])):
                height = min(slot - 8, 38 + 27 * self._rows(state))
                yield state, (x, slot * (place + 0.5) - height / 2, _CARD_WIDTH, height)

    def _rows(self, state: int) -> int:
        emission = self.model.emission
        return int(np.count_nonzero(emission.as_table()[state])) if emission.is_table else 4

    def _card(self, canvas: Canvas, box: Box, state: int, lit: bool) -> None:
        """What one state emits: its likeliest symbols with bars, or its curve."""
        model, (x, y, width, height) = self.model, box
        fill, edge, weight = ("emission-tint", "emission", 2.4) if lit else ("panel", "line", 1)
        canvas.box(*box, 8, fill=fill, edge=edge, weight=weight)
        canvas.box(x + 8, y + 9, 12, 12, 3, fill=state_colour(state))
        canvas.text(
            x + 26, y + 15, model.states[state], 15, align="left", bold=True, width=width - 32, height=28
        )
        if model.emission.is_table:
            self._bars(canvas, box, state, lit)
        else:
            draw_curve(canvas, (x + 16, y + 32, width - 32, height - 56), model, state, self.say, 2)

    def _bars(self, canvas: Canvas, box: Box, state: int, lit: bool) -> None:
        model, (x, y, width, height) = self.model, box
        values, room = model.emission.as_table()[state], int((height - 36) // 20)
        shown = largest(log(values), room if self._rows(state) <= room else room - 1)
        rows = [(model.symbols[k], values[k]) for k in shown]
        if more := self._rows(state) - len(shown):
            rows.append((self.say("terms.others", n=more), np.delete(values, shown).sum()))
        pitch = min(30, (height - 36) / len(rows))
        for place, (symbol, value) in enumerate(rows):
            level = y + 31 + pitch * (place + 0.5)
            bar = x + 6, level - pitch / 2 + 1.5, (width - 12) * value, pitch - 3
            canvas.box(*bar, 3, fill="emission", opacity=0.22)
            canvas.text(x + 10, level, symbol, 15, align="left", width=width - 70, height=pitch)
            text = probability(value, 3, values)
            canvas.text(x + width - 9, level, text, 15, "emission", align="right", bold=lit, width=50)

    def _heat_map(self, canvas: Canvas, width: float, lit: int | None) -> None:
        """Too many arrows to follow: A as shades, with a row for each state."""
        model, n = self.model, self.model.n_states
        left, top = min(150, fonts.widest(model.states, 13) + 14), 26
        box = (left, top, width - left - 8, canvas.height - top - 4)
        pitch = box[3] / n
        canvas.text(left, 11, self.say("model.heat_map"), 14, align="left", bold=True, width=box[2])
        canvas.heat(box, np.sqrt(model.transition / max(model.transition.max(), 1e-300)), "transition")
        canvas.box(*box, edge="line")
        size = 13 if pitch < 13 else min(14, pitch - 2)
        for i in range(n) if pitch >= 13 else [] if lit is None else [lit]:
            level = min(top + pitch * (i + 0.5), canvas.height - 8)
            canvas.text(left - 6, level, model.states[i], size, align="right", bold=i == lit, width=left - 8)
        for i in range(n * (pitch >= 3)):
            canvas.hotspot(left, top + pitch * i, box[2], pitch, step=2 + i, title=str(model.states[i]))
        if lit is not None:
            canvas.box(left, top + pitch * lit, box[2], pitch, edge="ink", weight=2)


@dataclass(frozen=True, eq=False)
class ChainView(DiagramView, name="chain"):
    """The Markov chain alone."""

    emits = False
