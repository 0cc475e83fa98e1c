"""The letters that each of two states emits, at every iteration of EM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmviz.applications.letters.learning import Letters
from hmmviz.applications.shared.views import IterationView
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import percent
from hmmviz.explain.step import Step

_MOST_LETTERS = 40


@dataclass(frozen=True, eq=False)
class LettersView(IterationView, name="letters"):
    """Each letter's probability in the first state, upwards, and in the second, downwards."""

    subject: Letters

    def explain(self, step: int) -> Step:
        first, second = (" ".join(short(group, 30, around=0)) or "–" for group in self.subject.groups(step))
        sentence = self.say("letters.groups", first=first, second=second)
        a = self.subject.run.models[step].transition
        note = self.say("letters.switching", first=percent(a[0, 1]), second=percent(a[1, 0]))
        return Step(sentence, (self.log_likelihood_formula(step),), note=note)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        run, say = self.subject.run, self.say
        final, table = run.model.emission.as_table(), run.models[step].emission.as_table()
        shown = np.sort(np.argsort(-final.sum(axis=0), kind="stable")[:_MOST_LETTERS]).tolist()
        pitch, middle = (canvas.width - 370) / len(shown), 190
        scale = 150 / max(final.max(), table.max())
        xs = 28 + pitch * (np.arange(len(shown)) + 0.5)
        for state, sign in enumerate((-1, 1)):
            name = say("letters.state", n=state + 1)
            canvas.text(10, middle + sign * 100, name, 15, bold=True, upright=True)
            for x, share in zip(xs, table[state, shown], strict=True):
                top = middle + 16 if state else middle - 16 - scale * share
                canvas.box(x - pitch * 0.4, top, pitch * 0.8, scale * share, fill=state_colour(state))
                if share >= 0.03:
                    y = middle + sign * (25 + scale * share)
                    canvas.text(x, y, percent(share, 0), 12, "muted", width=pitch - 1)
        for x, symbol in zip(xs, shown, strict=True):
            canvas.text(x, middle - 1, run.model.symbols[symbol], 18, bold=True, width=pitch)
        self.draw_log_likelihood(canvas, (canvas.width - 250, 34, 236, 298), step)
