"""Pictures of a whole corpus: how often its words come, and which labels get confused."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import Chart
from hmmviz.drawing.view import View
from hmmviz.explain.applications.summaries import explain_confusion, explain_rank
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import percent
from hmmviz.explain.step import Step

_MOST_MISTAKES = 10
_MOST_LABELS = 20


def _powers(top: float) -> dict[float, str]:
    return {power: f"{10**power:,}" for power in range(int(top) + 1)}


@dataclass(frozen=True, eq=False)
class VocabularyView(View, name="vocabulary"):
    """Frequency against rank, on log scales. The steps visit ranks 1, 10, 100 and so on, then the tail."""

    @cached_property
    def _counts(self) -> np.ndarray:
        return np.sort(list(self.subject.frequencies.values()))[::-1]

    @cached_property
    def _ranks(self) -> list[int]:
        repeated = int((self._counts > 1).sum())
        tail = [repeated + 1] if repeated < len(self._counts) else []
        return [10**power for power in range(9) if 10**power <= repeated] + tail

    def __len__(self) -> int:
        return len(self._ranks)

    def explain(self, step: int) -> Step:
        return explain_rank(self.subject, self._ranks[step], self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        counts, say, width = self._counts, self.voice, canvas.width / 2 - 90
        ranks = np.unique(np.geomspace(1, len(counts), 400).round().astype(int))
        across, top = (-0.1, np.log10(len(counts)) + 0.1), np.log10(counts[0]) + 0.4
        zipf = Chart(canvas, (64, 34, width, 298), across, (-0.15, top))
        cover = Chart(canvas, (canvas.width / 2 + 70, 34, width, 298), across, (0, 1))
        covered = np.cumsum(counts) / counts.sum()
        if counts[-1] == 1:
            start, end = zipf.x(np.log10([self._ranks[-1], len(counts)]))
            canvas.box(start, 34, end - start, 298, fill="alert-tint")
            canvas.text(end, 20, say("vocabulary.tail"), 14, "alert", align="right", width=width / 3)
        zipf.axes(say("vocabulary.frequency"), say("vocabulary.ranks"), _powers(across[1]), _powers(top))
        quarters = {share / 4: percent(share / 4) for share in range(5)}
        cover.axes(say("vocabulary.coverage"), say("vocabulary.ranks"), _powers(across[1]), quarters)
        zipf.line(np.log10(ranks), np.log10(counts[ranks - 1]), "emission", 2.5)
        cover.line(np.log10(ranks), covered[ranks - 1], "emission", 2.5)
        ranked = self.subject.frequencies.most_common()
        for index, rank in enumerate(self._ranks):
            for chart, height in ((zipf, np.log10(counts[rank - 1])), (cover, covered[rank - 1])):
                chart.dots(
                    np.log10(rank), height, "ink" if index == step else "line", 6 if index == step else 4
                )
                x, y = chart.x(np.log10(rank)), chart.y(height)
                canvas.hotspot(x - 14, y - 14, 28, 28, step=index, title=f"{rank:,}")
                if chart is zipf and counts[rank - 1] > 1:
                    word = f"“{short(ranked[rank - 1][0], 12, around=0)}”"
                    canvas.text(x + 8, y - 14, word, 15, align="left", bold=index == step, width=100)


@dataclass(frozen=True, eq=False)
class ConfusionsView(View, name="confusions"):
    """The table of right against given labels. After the whole score, a step is one kind of mistake."""

    @cached_property
    def _pairs(self) -> list[tuple[str, str] | None]:
        return [None, *self.subject.mistakes[:_MOST_MISTAKES]]

    @cached_property
    def _labels(self) -> list[str]:
        """All labels, or of very many those in the commonest mistakes."""
        wanted = [label for pair in self.subject.mistakes for label in pair] + self.subject.labels
        return sorted(list(dict.fromkeys(wanted))[:_MOST_LABELS])

    def __len__(self) -> int:
        return len(self._pairs)

    @property
    def poster(self) -> int:
        return 0

    def explain(self, step: int) -> Step:
        return explain_confusion(self.subject, self._pairs[step], self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        counts, labels, say = self.subject.counts, self._labels, self.voice
        left, top = 92, 42
        pitch, line = min(80, (canvas.width - 240 - left) / len(labels)), min(50, 334 / len(labels))
        worst = max((counts[pair] for pair in self.subject.mistakes), default=1)
        canvas.text(left + pitch * len(labels) / 2, 9, say("confusions.given"), 14, "muted")
        canvas.text(10, top + line * len(labels) / 2, say("confusions.right"), 14, "muted", upright=True)
        for i, right in enumerate(labels):
            y = top + line * i
            canvas.text(left - 8, y + line / 2, right, min(15, line * 0.68), align="right", width=left - 30)
            canvas.text(left + pitch * (i + 0.5), top - 11, right, min(15, pitch * 0.26), width=pitch - 2)
            canvas.line([left, left + pitch * len(labels)], [y + line] * 2, "faint")
            for j, given in enumerate(labels):
                if n := counts[right, given]:
                    box = left + pitch * j, y, pitch, line
                    shade = 0.04 + 0.55 * (n / worst) ** 0.7
                    canvas.box(*box, fill="faint" if i == j else "alert", opacity=1 if i == j else shade)
                    canvas.text(box[0] + pitch / 2, y + line / 2, n, min(15, line * 0.66), width=pitch - 4)
                    if (right, given) in self._pairs:
                        canvas.hotspot(
                            *box, step=self._pairs.index((right, given)), title=f"{right} → {given}"
                        )
        if pair := self._pairs[step]:
            i, j = map(labels.index, pair)
            canvas.box(left + pitch * j, top + line * i, pitch, line, 3, edge="ink", weight=2.5)
        with canvas.region(canvas.width - 216, 0, 216, canvas.height):
            canvas.text(8, 12, say("confusions.commonest"), 14, align="left", bold=True, width=204)
            for index, pair in enumerate(self._pairs):
                if pair is not None:
                    y, name = 34 * index - 2, " → ".join(pair)
                    canvas.box(0, y, 214, 33, 6, fill="panel" if index == step else None)
                    canvas.text(8, y + 13, name, 14, align="left", bold=index == step, width=150)
                    canvas.text(206, y + 13, counts[pair], 14, "muted", align="right")
                    canvas.box(8, y + 24, 198 * counts[pair] / worst, 4, 2, fill="alert")
                    canvas.hotspot(0, y, 214, 33, step=index, title=name)
