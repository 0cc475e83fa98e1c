"""A tagged sentence, word by word, and the guess from one word's spelling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from hmmviz.applications.tagging.spelling import WEIGHTS, Clue, Guess
from hmmviz.applications.tagging.tagger import Tagger, Tagging, tokenize
from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import window
from hmmviz.drawing.theme import state_colour
from hmmviz.drawing.view import Control, View
from hmmviz.explain.formula import Fraction, label, num, row, var
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import number, percent
from hmmviz.explain.step import Step, emission_entries
from hmmviz.explain.wording import InputError, Wording
from hmmviz.model import HMM

_LEFT = 112
_TAGS_SHOWN = 3
_READINGS_SHOWN = 5


@dataclass(frozen=True, eq=False)
class TaggingView(View, name="tagging"):
    """Each word's likeliest tags, over the sentence's best readings. A step is a word."""

    subject: Tagging

    takes_examples = False

    def __len__(self) -> int:
        return len(self.subject.words)

    def counter(self, step: int) -> str:
        return self.say("tagging.counter", step=f"{step + 1:,}", count=f"{len(self):,}")

    @property
    def model(self) -> HMM | None:
        """The model, unless it was trained: its tables would then be too large to show or edit."""
        return self.subject.model if self.subject.tagger.vocabulary is None else None

    def recomputed(self, model: HMM, observations: Sequence[Any] | None) -> Self:
        tagging = self._tagged(Tagger(model), self.subject.words)
        return replace(self, subject=replace(tagging, text=self.subject.text))

    def renamed(self, model: HMM, kind: Literal["states", "symbols"], old: Any, new: Any) -> Self:
        if kind == "states" or new == old:
            return super().renamed(model, kind, old, new)
        tagging = self.subject
        forms = {word for word in tagging.words if tagging.tagger.symbols([word]) == [old]}
        words = [new if word in forms else word for word in tagging.words]
        # The text keeps its spacing. Its words are found in order, so that "an" is not taken out of "banana".
        text, rest = "", tagging.text
        for word, now in zip(tagging.words, words, strict=True):
            before, found, after = rest.partition(word)
            text, rest = (text + before + now, after) if found else (text, rest)
        return replace(self, subject=replace(self._tagged(Tagger(model), words), text=text + rest))

    @cached_property
    def _colours(self) -> dict[int, str]:
        """Each tag's colour. A treebank has too many tags, so those of this sentence get theirs first."""
        tagging = self.subject
        used = [int(i) for reading in tagging.readings for i in reading.indices if self.model is None]
        order = dict.fromkeys([*used, *range(tagging.model.n_states)])
        return {state: state_colour(place) for place, state in enumerate(order)}

    def _tagged(self, tagger: Tagger, sentence: str | Sequence[str]) -> Tagging:
        return tagger.tag(sentence, max(3, len(self.subject.readings)))

    def controls(self, step: int) -> list[Control]:
        say, words = self.say, self.subject.words
        controls = [Control("field", "sentence", say("tagging.sentence"), self.subject.text)]
        if self.model is None:
            link = say("tagging.spelling", word=short(words[step], 16, around=0))
            controls.append(Control("link", "spelling", link, step, place="explanation"))
        return controls

    def act(self, name: str, value: Any, step: int) -> tuple[View, int]:
        if name == "sentence":
            if not tokenize(value):
                raise InputError("tagging.empty")
            view = replace(self, subject=self._tagged(self.subject.tagger, value))
            return view, int(view.subject.confidence.argmin())
        if name == "spelling":
            guess = self.subject.tagger.guess(self.subject.words[value])
            return GuessView(guess, language=self.language, notation=self.notation), len(guess.clues) - 1
        return super().act(name, value, step)

    def explain(self, step: int) -> Step:
        """Weigh a word's tag in the best reading against its strongest rival."""
        tagging, say, t = self.subject, self.say, step
        tagger, tags = tagging.tagger, tagging.model.states
        word, gamma = tagging.words[t], tagging.posterior.gamma[t]
        chosen, factors = int(tagging.readings[0].indices[t]), tagging.evidence(t)
        rivals = [int(i) for i in np.argsort(-gamma, kind="stable") if i != chosen and gamma[i] > 0][:1]
        share = percent(gamma[chosen], among=gamma)
        sentence = say("tagging.word", word=short(word, 24, around=0), tag=tags[chosen], share=share)
        if not rivals:
            verdict = say("tagging.only")
        elif gamma[rivals[0]] > gamma[chosen]:
            verdict = say("tagging.overruled", rival=tags[rivals[0]])
        else:
            strongest = int(np.argmax(factors[:, chosen] / factors[:, rivals[0]]))
            verdict = say(f"tagging.{('before', 'itself', 'after')[strongest]}", rival=tags[rivals[0]])
        formulas, lit = [], set()
        for i in (chosen, *rivals):
            before, itself, after = (number(factor, 3) for factor in factors[:, i])
            product = num(before, "earlier"), "×", num(itself, "emission"), "×", num(after, "later")
            cell = say.cell("γ", label(t + 1), label(tags[i]))
            formulas.append(row(*product, "→", cell, "=", num(percent(gamma[i], among=gamma), "result")))
            lit |= emission_entries(tagging.model, i, tagging.readings.observations[t])
        new = "" if tagger.knows(word) else say("tagging.new" if tagger.vocabulary else "tagging.gap")
        return Step(say.join(sentence, verdict, new), tuple(formulas), frozenset(lit), say("tagging.factors"))

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        tagging, say = self.subject, self.say
        room = canvas.width - _LEFT - 18
        count = min(len(self), int(room // min(150, max(78, fonts.widest(tagging.model.states, 14) + 26))))
        first = window(step, count, len(self)).start
        pitch = min(170, room / count)
        readings = tagging.readings[:_READINGS_SHOWN]
        line = min(38, 140 / len(readings))
        canvas.box(_LEFT + (step - first) * pitch, 1, pitch, 238 + line * len(readings), 10, fill="panel")
        for top, key, width, height in (
            (118, "confidence", _LEFT - 12, 120),
            (218, "readings", _LEFT - 6, 34),
        ):
            canvas.text(0, top, say(f"tagging.{key}"), 14, "muted", align="left", width=width, height=height)
        for rank in range(len(readings)):
            y, share = 236 + line * (rank + 0.5), percent(tagging.shares[rank], among=tagging.shares)
            canvas.text(0, y, f"{rank + 1}.", 15, "muted", align="left")
            canvas.text(_LEFT - 22, y, share, 16, align="right", bold=rank == 0)
        for t in range(first, first + count):
            with canvas.region(_LEFT + (t - first) * pitch, 0, pitch, canvas.height):
                self._column(canvas, t, t == step)
                for rank, reading in enumerate(readings):
                    state, y = int(reading.indices[t]), 236 + line * rank
                    stands_out = rank == 0 or state != readings[0].indices[t]
                    if stands_out:
                        canvas.box(5, y + 2, pitch - 10, line - 4, 6, fill=self._colours[state])
                    colour, name = "on-state" if stands_out else "muted", tagging.model.states[state]
                    canvas.text(pitch / 2, y + line / 2, name, 15, colour, bold=stands_out, width=pitch - 16)
                canvas.hotspot(0, 0, pitch, canvas.height, step=t, title=tagging.words[t])
        for x, hidden in ((_LEFT - 12, first), (canvas.width - 9, len(self) - first - count)):
            if hidden:
                canvas.text(x, 22, "…", 16, "muted")

    def _column(self, canvas: Canvas, t: int, focused: bool) -> None:
        """A word over its likeliest tags, each with a bar for its probability."""
        tagging, width = self.subject, canvas.width
        word, gamma = tagging.words[t], tagging.posterior.gamma[t]
        colour, shown = "emission" if focused else "ink", short(word, 20, around=0)
        canvas.text(width / 2, 22, shown, 19, colour, bold=True, width=width - 10, height=34)
        if not tagging.tagger.knows(word):
            canvas.text(width / 2, 47, self.say("tagging.unknown"), 12, "alert", width=width - 6)
        for place, state in enumerate(np.argsort(-gamma, kind="stable")[:_TAGS_SHOWN].tolist()):
            if gamma[state] >= 0.0005:
                y, tag = 58 + 50 * place, tagging.model.states[state]
                canvas.text(width / 2, y + 9, tag, 14, bold=not place, width=width - 12)
                canvas.box(7, y + 19, width - 14, 7, 3, fill="faint")
                canvas.box(7, y + 19, max(2, (width - 14) * gamma[state]), 7, 3, fill=self._colours[state])
                canvas.text(width / 2, y + 36, percent(gamma[state], among=gamma), 13, "muted")


@dataclass(frozen=True, eq=False)
class GuessView(View, name="guess"):
    """P(tag) after each clue in a word's spelling. A step is a clue."""

    subject: Guess

    def __len__(self) -> int:
        return len(self.subject.clues)

    def default_title(self) -> str:
        return self.say("title.guess", word=short(self.subject.word, 24, around=0))

    def controls(self, step: int) -> list[Control]:
        return [Control("field", "word", self.say("guess.word"), self.subject.word)]

    def act(self, name: str, value: Any, step: int) -> tuple[View, int]:
        if name != "word":
            return super().act(name, value, step)
        if len(value.split()) != 1:
            raise InputError("guess.one_word")
        view = replace(self, subject=self.subject.vocabulary.guess(value))
        return view, len(view) - 1

    def explain(self, step: int) -> Step:
        """Blend one clue's counts with the guess so far, for the tag that then leads."""
        guess, say = self.subject, self.say
        tags, clue, counts = guess.vocabulary.tags, guess.clues[step], guess.counts[step]
        best = int(guess.probabilities[step].argmax())
        before = number(guess.probabilities[step - 1, best] if step else 1 / len(tags), 3)
        count, total, weight = number(counts[best], 3), number(counts.sum(), 3), number(WEIGHTS[clue.kind])
        top = row(num(count, "emission"), "+", row(num(weight), "×", num(before, "earlier")))
        blend = Fraction(top, row(num(total, "emission"), "+", num(weight)))
        result = num(number(guess.probabilities[step, best], 3), "result")
        formula = row(row(var("P"), "(", label(tags[best]), ")"), "=", blend, "=", result)
        key = "guess.blend" if step else "guess.first"
        sentence = say(
            key, clue=_clue_name(clue, say), total=total, count=count, tag=tags[best], weight=weight
        )
        last = step == len(guess.clues) - 1
        return Step(sentence, (formula,), note=say("guess.last" if last else "guess.fractions"))

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        guess, say, left = self.subject, self.say, 340
        peaks = guess.probabilities.max(axis=0)
        tags = sorted(np.argsort(-peaks, kind="stable")[:8].tolist())
        pitch, line = (canvas.width - left - 4) / len(tags), min(54, 344 / len(self))
        canvas.box(0, 32 + line * step, canvas.width, line, 8, fill="panel")
        canvas.text(8, 16, say("guess.group"), 14, "muted", align="left", width=left - 90)
        canvas.text(left - 14, 16, say("guess.count"), 14, "muted", align="right", width=66)
        for column, name in enumerate(guess.vocabulary.tags[tag] for tag in tags):
            canvas.text(left + pitch * (column + 0.5), 16, name, 15, bold=True, width=pitch - 8)
        for depth, clue in enumerate(guess.clues):
            y, name = 32 + line * (depth + 0.5), _clue_name(clue, say)
            colour = "ink" if depth <= step else "muted"
            canvas.text(8, y, name, 16, colour, align="left", bold=depth == step, width=left - 84)
            total = number(guess.counts[depth].sum(), 3)
            canvas.text(left - 14, y, total, 15, "emission" if depth == step else "muted", align="right")
            canvas.hotspot(0, y - line / 2, canvas.width, line, step=depth, title=name)
            for column, tag in enumerate(tags if depth <= step else ()):
                x, share = left + pitch * column + 6, guess.probabilities[depth, tag]
                canvas.box(x, y + 6, pitch - 12, 7, 3, fill="faint")
                canvas.box(x, y + 6, (pitch - 12) * share, 7, 3, fill=state_colour(column))
                leads = share == guess.probabilities[depth].max()
                colour = "ink" if leads else "muted"
                canvas.text(x + pitch / 2 - 6, y - 5, percent(share), 14, colour, bold=leads)


def _clue_name(clue: Clue, say: Wording) -> str:
    """The training words that a clue stands for."""
    shape = say(f"guess.shapes.{clue.shape}") if clue.shape else ""
    return say(f"guess.clues.{clue.kind}", shape=shape, text=short(clue.text, 18, around=0))
