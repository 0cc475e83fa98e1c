"""A recording being recognised: its spectrogram, one word's alignment, and every word's score."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmviz.applications.speech.recogniser import Recognition
from hmmviz.applications.speech.sound import HOP, mel_position, resampled, spectrogram
from hmmviz.datasets import Recording
from hmmviz.datasets.recordings import as_word
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import Chart, binned, ticks
from hmmviz.drawing.strips import clickable_times
from hmmviz.drawing.theme import state_colour
from hmmviz.drawing.view import Control, View
from hmmviz.explain.formula import Formula, label, num, row, sub, var
from hmmviz.explain.numbers import logarithm
from hmmviz.explain.step import Step
from hmmviz.inference import Viterbi

_LEFT = 58
_SCORES_WIDTH = 300
_MOST_SCORES = 12
_DYNAMIC_RANGE = 11  # A band whose log energy is this far under the loudest is left blank.


@dataclass(frozen=True, eq=False)
class RecognitionView(View, name="speech"):
    """A step is a frame. `word` is the model to align with, and `recordings` fill a menu to pick from."""

    subject: Recognition
    _: KW_ONLY
    word: str | int | None = None
    recordings: Sequence[Recording] = ()

    def __len__(self) -> int:
        return len(self.subject.features)

    def counter(self, step: int) -> str:
        return self.say("speech.counter", step=f"{step + 1:,}", count=f"{len(self):,}")

    @property
    def _word(self) -> str:
        return self.subject.word if self.word is None else as_word(self.word)

    @cached_property
    def _alignment(self) -> Viterbi:
        return self.subject.alignment(self._word)

    @cached_property
    def _shades(self) -> np.ndarray:
        energies = binned(spectrogram(self.subject.recording)[self.subject.frames], 400)
        return np.clip(1 + (energies - energies.max()) / _DYNAMIC_RANGE, 0, 1).T[::-1] ** 1.5

    @cached_property
    def _sound(self) -> str:
        return "data:audio/wav;base64," + b64encode(resampled(self.subject.recording).wav()).decode()

    def controls(self, step: int) -> list[Control]:
        say, playing = self.say, self.subject.recording
        controls = [Control("audio", "audio", say("speech.listen"), self._sound)]
        if self.recordings:
            names = {str(index): each.name or str(index + 1) for index, each in enumerate(self.recordings)}
            chosen = next((str(i) for i, each in enumerate(self.recordings) if each is playing), None)
            controls.insert(0, Control("menu", "pick", say("speech.recording"), chosen, names))
        return controls

    def act(self, name: str, value: Any, step: int) -> tuple[View, int]:
        if name != "pick":
            return super().act(name, value, step)
        recognition = self.subject.recogniser.recognise(self.recordings[int(value)])
        view = replace(self, subject=recognition, word=None)
        return view, len(view) - 1

    def explain(self, step: int) -> Step:
        say, running, truth = self.say, self.subject.running_scores, self.subject.recording.word
        leader, *rivals = ranking = sorted(running, key=lambda word: -running[word][step])
        lead = logarithm(running[leader][step] - running[rivals[0]][step], 1) if rivals else ""
        if step < len(self) - 1:
            sentence = say("speech.frame", t=step + 1, word=self._word, state=self._alignment.path[step])
            verdict = say("speech.race", leader=leader, lead=lead) if rivals else ""
        else:
            sentence = say("speech.heard" if rivals else "speech.only", word=leader, lead=lead)
            key = "right" if truth == leader else "wrong" if truth in running else "untrained"
            verdict = "" if truth is None else say(f"speech.{key}", truth=truth)
        compared = [self._word, *(word for word in ranking if word != self._word)][:2]
        formulas = tuple(self._score_formula(word, step) for word in compared)
        return Step(say.join(sentence, verdict), formulas, note=say("speech.note"))

    def _score_formula(self, word: str, t: int) -> Formula:
        """A word's score after frame t: its score before, plus the log density of that frame."""
        say, scores = self.say, self.subject.running_scores[word]
        before, now = scores[t - 1] if t else 0.0, scores[t]
        heard, theta = say.observed(label(f"1…{t + 1}")), sub(say.theta, label(word))
        left = row("log ", var("p"), "(", heard, "|", theta, ")")
        change = "−" if now < before else "+", num(logarithm(abs(now - before), 1), "emission")
        earlier, result = num(logarithm(before, 1), "earlier"), num(logarithm(now, 1), "result")
        return row(left, "=", earlier, *change, "=", result)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        say, frames, path = self.say, len(self), self._alignment.indices
        width, states = canvas.width - _LEFT - _SCORES_WIDTH - 30, self._alignment.model.states
        sound = Chart(canvas, (_LEFT, 28, width, 160), (0, frames), (0, 1))
        canvas.heat(sound.box, self._shades, "earlier")
        pitches = {mel_position(hz): str(hz) for hz in (300, 1000, 2000, 3500)}
        sound.axes(say("speech.spectrogram", name=self.subject.recording.name), xticks={}, yticks=pitches)

        stairs = Chart(canvas, (_LEFT, 224, width, 112), (0, frames), (-0.5, len(states) - 0.5))
        first, stop = self.subject.frames.start, self.subject.frames.stop
        seconds = {time / HOP - first: text for time, text in ticks((first * HOP, stop * HOP), 8).items()}
        marked = range(len(states) - 1, -1, -(1 + len(states) // 7))
        levels: dict[float, str] = {level: str(states[level]) for level in marked}
        stairs.axes(say("speech.alignment", word=self._word), say("speech.seconds"), seconds, levels)
        starts = np.flatnonzero(np.diff(path, prepend=-1)).tolist()
        height = 112 / len(states)
        for start, end in zip(starts, [*starts[1:], frames], strict=True):
            x, top = stairs.x(start), stairs.y(path[start]) - height / 2
            canvas.box(x, top, stairs.x(end) - x, height, 2, fill=state_colour(int(path[start])))
            if start:
                canvas.line([x, x], [28, 188], "muted", 1, dash="dotted")
        cursor = sound.x(step + 0.5)
        canvas.line([cursor] * 5, [28, 188, np.nan, 224, 336], "transition", 2.5)
        clickable_times(canvas, (_LEFT, 28, width, 308), frames)
        with canvas.region(canvas.width - _SCORES_WIDTH, 0, _SCORES_WIDTH, canvas.height):
            self._scores(canvas, step)

    def _scores(self, canvas: Canvas, step: int) -> None:
        """Each word's score so far, in the order of the final ranking, with a bar for how far it trails."""
        running, say = self.subject.running_scores, self.say
        words = self.subject.ranking[:_MOST_SCORES]
        gaps = np.max(list(running.values()), axis=0) - np.array([running[word] for word in words])
        line, scale = min(44, 330 / len(words)), 140 / max(gaps.max(), 1e-9)
        canvas.text(0, 14, say("speech.scores"), 14, align="left", bold=True, width=canvas.width)
        canvas.text(canvas.width - 4, 37, say("speech.behind"), 12, "muted", align="right", width=160)
        for place, (word, gap) in enumerate(zip(words, gaps[:, step], strict=True)):
            y, leads = 47 + line * (place + 0.5), bool(gap == 0)
            if word == self._word:
                canvas.box(0, y - line / 2, canvas.width - 1, line, 6, fill="panel", edge="line")
            canvas.text(32, y, word, 18, bold=leads, width=58)
            canvas.text(140, y, logarithm(running[word][step], 0), 15, align="right", bold=leads, width=76)
            if leads:
                canvas.text(152, y, say("speech.leads"), 14, "emission", align="left", bold=True)
            else:
                canvas.box(152, y - 6, max(1.5, gap * scale), 12, 3, fill="line")
            title = say("speech.alignment", word=word)
            canvas.hotspot(0, y - line / 2, canvas.width, line, action=("word", word), title=title)
