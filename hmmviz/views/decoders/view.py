"""Filtering, smoothing and Viterbi side by side, along the whole sequence."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import bands, binned, legend
from hmmviz.drawing.strips import clickable_times, observation_strip, state_strip, time_axis
from hmmviz.explain.numbers import percent
from hmmviz.explain.step import Step
from hmmviz.views.decoders.words import Decoders
from hmmviz.views.posterior.view import PosteriorView

_LEFT = 128
_STRIP = 25


@dataclass(frozen=True, eq=False)
class DecodersView(PosteriorView, name="decoders"):
    """One step for each time."""

    @cached_property
    def _decoders(self) -> Decoders:
        return Decoders(self.subject, self.true_states)

    def __len__(self) -> int:
        return self.subject.length

    def step_of(self, t: int, state: int) -> int:
        return t

    def time_of(self, step: int) -> int:
        return step

    @property
    def poster(self) -> int:
        return int(np.argmax(self._decoders.disputed))

    def explain(self, step: int) -> Step:
        return self._decoders.explain(step, self.say, self.first)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        result, say, answers = self.subject, self.say, self._decoders.answers
        model, length, truth = result.model, result.length, answers.get("truth")
        width = min(canvas.width - _LEFT - (62 if truth is not None else 10), 150 * length)
        seen_height = 30 if model.emission.is_table else 64
        band_height = (canvas.height - 66 - seen_height - (_STRIP + 4) * len(answers)) / 2 - 6
        caption = partial(canvas.text, _LEFT - 10, align="right", width=_LEFT - 12)

        def name(y: float, height: float, key: str) -> None:
            caption(y + height / 2, say(key), 14, height=height)

        legend(canvas, _LEFT, 9, width, model.states)
        name(24, seen_height, "grid.observed")
        observation_strip(canvas, (_LEFT, 24, width, seen_height), result.observations, model)
        y: float = 28 + seen_height
        for key, shares in (("filtered", result.forward.filtered), ("smoothed", result.gamma)):
            name(y, band_height, f"decoders.{key}_shares")
            bands(canvas, (_LEFT, y, width, band_height), shares)
            y += band_height + 6
        disputed = binned(self._decoders.disputed.astype(float), int(width)) > 0
        canvas.heat((_LEFT, y, width, 6), disputed[None], "alert")
        caption(y + 2, say("decoders.disputed"), 12, "alert")
        y += 11
        if truth is not None:
            canvas.text(_LEFT + width + 32, y - 10, say("decoders.right"), 12, "muted", width=56)
        for key, indices in answers.items():
            name(y, _STRIP, f"decoders.{key}")
            state_strip(canvas, (_LEFT, y, width, _STRIP), indices, model.states)
            if truth is not None and key != "truth":
                canvas.text(_LEFT + width + 32, y + _STRIP / 2, percent(float(np.mean(indices == truth))), 14)
            if key == "smoothed" and (broken := self._decoders.broken_at) is not None:
                x = _LEFT + width * broken / length
                canvas.circle(x, y + _STRIP / 2, 10, fill="alert-tint", edge="alert", weight=1.5)
                canvas.text(x, y + _STRIP / 2, "×", 16, "alert", bold=True)
            y += _STRIP + 4
        time_axis(canvas, _LEFT, y + 11, width, length, self.first)
        cursor = max(width / length, 4)
        x = _LEFT + width * (step + 0.5) / length - cursor / 2
        canvas.box(x, 22, cursor, y - 23, 3, edge="ink", weight=2 if cursor > 4 else 1.2)
        clickable_times(canvas, (_LEFT, 22, width, y - 23), length, self.first)
