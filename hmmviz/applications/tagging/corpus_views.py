"""Views of a whole corpus: how often its words come, and what EM does to its tags."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hmmviz.applications.shared.confusions_view import share_formula
from hmmviz.applications.shared.iterations import IterationView, likelihood_formula
from hmmviz.applications.tagging.spelling import Vocabulary
from hmmviz.applications.tagging.tagger import Retraining
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import Chart
from hmmviz.drawing.view import View
from hmmviz.explain.formula import label, num, row
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import logarithm, percent
from hmmviz.explain.step import Step
from hmmviz.explain.voice import Voice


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


def _powers(top: float) -> dict[float, str]:
    return {power: f"{10**power:,}" for power in range(int(top) + 1)}


def explain_rank(vocabulary: Vocabulary, rank: int, say: Voice) -> Step:
    """How much of the text the commonest words make up."""
    ranked, total = vocabulary.frequencies.most_common(), vocabulary.frequencies.total()
    word, times = ranked[rank - 1]
    if times == 1:
        once = sum(n == 1 for _, n in ranked)
        sentence = say("vocabulary.once", once=f"{once:,}", words=f"{len(ranked):,}")
        formula = share_formula(say("vocabulary.new"), once, total)
        return Step(sentence, (formula,), note=say("vocabulary.elsewhere"))
    covered = sum(n for _, n in ranked[:rank])
    sentence = say("vocabulary.rank", rank=f"{rank:,}", word=short(word, 24, around=0), times=f"{times:,}")
    return Step(sentence, (share_formula(say("vocabulary.covered", rank=f"{rank:,}"), covered, total),))


@dataclass(frozen=True, eq=False)
class RetrainingView(IterationView, name="retraining"):
    """The likelihood that EM raises, beside the accuracy that it knows nothing of."""

    def explain(self, step: int) -> Step:
        return explain_retraining(self.subject, step, self.voice)

    def draw(self, canvas: Canvas, step: int, before: Self | None = None) -> None:
        half = canvas.width / 2
        likelihoods, accuracies = self.subject.run.log_likelihoods, 100 * self.subject.accuracies
        self.curve(canvas, (84, 34, half - 110, 298), likelihoods, step, "retraining.likelihood")
        self.curve(canvas, (half + 70, 34, half - 90, 298), accuracies, step, "retraining.accuracy", "alert")


def explain_retraining(retraining: Retraining, iteration: int, say: Voice) -> Step:
    """What an update did to the likelihood, and what it did to the tags."""
    run, accuracies = retraining.run, retraining.accuracies
    change = accuracies[iteration] - accuracies[0]
    sentence = say(
        "retraining.start" if iteration == 0 else "retraining.falls" if change < 0 else "retraining.holds",
        gain=logarithm(run.log_likelihoods[iteration] - run.log_likelihoods[0], 0),
        points=logarithm(100 * abs(change), 1),
    )
    accuracy = row(label(say("confusions.accuracy")), "=", num(percent(accuracies[iteration]), "result"))
    return Step(sentence, (likelihood_formula(run, iteration, say), accuracy))
