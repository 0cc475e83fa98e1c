"""The letters that each of two states emits, at every iteration of EM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hmmviz.applications.letters.learning import Letters
from hmmviz.applications.shared.iterations import IterationView, likelihood_formula
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import percent
from hmmviz.explain.step import Step
from hmmviz.explain.voice import Voice

_MOST_LETTERS = 40


@dataclass(frozen=True, eq=False)
class LettersView(IterationView, name="letters"):
    """Each letter's probability in the first state, upwards, and in the second, downwards."""

    def explain(self, step: int) -> Step:
        return explain_letters(self.subject, step, self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        run, say = self.subject.run, self.voice
        final, table = run.model.emission.as_table(), run.models[step].emission.as_table()
        shown = np.sort(np.argsort(-final.sum(axis=0), kind="stable")[:_MOST_LETTERS]).tolist()
        pitch, middle = (canvas.width - 370) / len(shown), 190
        scale = 150 / max(final.max(), table.max())
        for state, sign in enumerate((-1, 1)):
            canvas.text(
                10, middle + sign * 100, say("letters.state", n=state + 1), 15, bold=True, upright=True
            )
            for place, symbol in enumerate(shown):
                x, share = 28 + pitch * (place + 0.5), table[state, symbol]
                top = middle + 16 if state else middle - 16 - scale * share
                canvas.box(x - pitch * 0.4, top, pitch * 0.8, scale * share, fill=state_colour(state))
                if share >= 0.03:
                    y = middle + sign * (25 + scale * share)
                    canvas.text(x, y, percent(share, 0), 12, "muted", width=pitch - 1)
        for place, symbol in enumerate(shown):
            canvas.text(
                28 + pitch * (place + 0.5), middle - 1, run.model.symbols[symbol], 18, bold=True, width=pitch
            )
        self.curve(
            canvas, (canvas.width - 250, 34, 236, 298), run.log_likelihoods, step, "retraining.likelihood"
        )


def explain_letters(letters: Letters, iteration: int, say: Voice) -> Step:
    """Which letters each state has taken."""
    first, second = (" ".join(short(group, 30, around=0)) or "–" for group in letters.groups(iteration))
    sentence = say("letters.groups", first=first, second=second)
    switching = letters.run.models[iteration].transition[[0, 1], [1, 0]]
    note = say("letters.switching", first=percent(switching[0]), second=percent(switching[1]))
    return Step(sentence, (likelihood_formula(letters.run, iteration, say),), note=note)
