"""A recording being recognised: its spectrogram, one word's alignment, and every word's score."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmviz.applications.speech.sound import HOP, heard, pitch_position, resampled, spectrogram
from hmmviz.applications.speech.words import explain_frame
from hmmviz.datasets import Recording
from hmmviz.datasets.recordings import as_word
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import Chart, binned, ticks
from hmmviz.drawing.strips import clickable_times
from hmmviz.drawing.theme import state_colour
from hmmviz.drawing.view import Control, View
from hmmviz.explain.numbers import logarithm
from hmmviz.explain.step import Step

_LEFT = 58
_SCORES_WIDTH = 300
_MOST_SCORES = 12
_RANGE = 11  # of log energy, from the loudest band down to blank paper


@dataclass(frozen=True, eq=False, kw_only=True)
class RecognitionView(View, name="speech"):
    """A step is a frame. `word` is the model to align with, and `recordings` fill a menu to pick from."""

    word: str | int | None = None
    recordings: Sequence[Recording] = ()

    def __len__(self) -> int:
        return len(self.subject.features)

    def counter(self, step: int) -> str:
        return self.voice("speech.counter", step=f"{step + 1:,}", count=f"{len(self):,}")

    @property
    def _word(self) -> str:
        return self.subject.word if self.word is None else as_word(self.word)

    @cached_property
    def _alignment(self) -> Any:
        return self.subject.alignment(self._word)

    @cached_property
    def _spoken(self) -> slice:
        """The frames of the recording that are on show."""
        return heard(self.subject.recording)[1]

    @cached_property
    def _shades(self) -> np.ndarray:
        energies = binned(spectrogram(self.subject.recording)[self._spoken], 400)
        return np.clip(1 + (energies - energies.max()) / _RANGE, 0, 1).T[::-1] ** 1.5

    @cached_property
    def _sound(self) -> str:
        return "data:audio/wav;base64," + b64encode(resampled(self.subject.recording).wav()).decode()

    def controls(self, step: int) -> list[Control]:
        say, playing = self.voice, self.subject.recording
        controls = [Control("audio", "audio", say("speech.listen"), self._sound)]
        if self.recordings:
            names = {str(index): each.name or str(index + 1) for index, each in enumerate(self.recordings)}
            chosen = next((str(i) for i, each in enumerate(self.recordings) if each is playing), None)
            controls.insert(0, Control("menu", "pick", say("speech.recording"), chosen, names))
        return controls

    def act(self, name: str, value: Any, step: int) -> tuple[View, int]:
        if name != "pick":
            return super().act(name, value, step)
        view = replace(
            self, subject=self.subject.recogniser.recognise(self.recordings[int(value)]), word=None
        )
        return view, len(view) - 1

    def explain(self, step: int) -> Step:
        return explain_frame(self.subject, step, self._word, self._alignment.path[step], self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        say, frames, path = self.voice, len(self), self._alignment.indices
        width, states = canvas.width - _LEFT - _SCORES_WIDTH - 30, self._alignment.model.states
        sound = Chart(canvas, (_LEFT, 28, width, 160), (0, frames), (0, 1))
        canvas.heat(sound.box, self._shades, "earlier")
        pitches = {pitch_position(hz): str(hz) for hz in (300, 1000, 2000, 3500)}
        sound.axes(say("speech.spectrogram", name=self.subject.recording.name), xticks={}, yticks=pitches)

        stairs = Chart(canvas, (_LEFT, 224, width, 112), (0, frames), (-0.5, len(states) - 0.5))
        first, stop = self._spoken.start, self._spoken.stop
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
        running, say = self.subject.running_scores, self.voice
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
