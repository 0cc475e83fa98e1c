"""Paths as rows, best first, each with its probability as a number and a bar."""

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.chart import legend, window
from hmmviz.drawing.strips import observation_strip, state_strip, time_axis
from hmmviz.explain.numbers import amount
from hmmviz.explain.products import Ranking
from hmmviz.explain.wording import Wording

_MOST_ROWS = 8


def draw_ranking(
    canvas: Canvas, ranking: Ranking | None, focus: int | None, say: Wording, jumps: bool = False
) -> None:
    """Draw the paths around the one in `focus`. The remainder and the sum follow, if the ranking adds."""
    if ranking is None or not len(ranking.logs):
        canvas.text(canvas.width / 2, canvas.height / 2, say("ranking.empty"), 20, "muted")
        return
    paths, model, length = ranking.paths, ranking.paths.model, len(ranking.paths.observations)
    ranks = window(focus or 0, min(len(paths), _MOST_ROWS), len(paths))
    hidden, adds = np.delete(ranking.logs, ranks), ranking.adds
    has_rest = adds and (len(hidden) > 0 or not paths.complete)
    pitch = min(46, (canvas.height - 84) / (len(ranks) + has_rest + adds))
    left = max(40, fonts.measure(str(ranks.stop), 15) + 22)
    width = min(canvas.width - left - 270, 130 * length)
    number_end = left + width + 150
    top_log = max(ranking.logs[0], ranking.log_total if adds else -np.inf)

    def bar(y: float, log_value: float, strong: bool) -> None:
        text = ranking.write.text(log_value) if log_value > -np.inf else say("ranking.negligible")
        canvas.text(number_end, y, text, 17, align="right", bold=strong, width=138)
        size = max(1, (canvas.width - number_end - 24) * np.exp(log_value - top_log))
        canvas.box(number_end + 12, y - 8, size, 16, 2, fill="ink" if strong else "line")

    time_axis(canvas, left, 9, width, length, ranking.first + 1)
    canvas.text(left - 12, 9, "t", 13, "muted", align="right", italic=True)
    observation_strip(canvas, (left, 20, width, 32), paths.observations, model)
    name = say("ranking.density" if model.emission.is_density else "ranking.probability")
    caption = say(f"ranking.{ranking.scale}", name=name)
    canvas.text(number_end, 36, caption, 14, "muted", align="right", width=138)
    y = 58 + pitch / 2
    for rank in ranks:
        box = 2, y - pitch / 2, canvas.width - 6, pitch
        if rank == focus:
            canvas.box(*box, 7, fill="panel", edge="ink", weight=1.6)
        canvas.text(left - 12, y, rank + 1, 15, "muted", align="right")
        state_strip(canvas, (left, y - pitch / 2 + 4, width, pitch - 8), paths[rank].indices, model.states)
        bar(y, ranking.logs[rank], rank == focus)
        if jumps:
            canvas.hotspot(*box, step=rank, title=str(rank + 1))
        y += pitch
    if has_rest:
        n = None if paths.total is None else amount(paths.total - len(ranks))
        others = say("ranking.rest") if n is None else say("ranking.others", n=n)
        canvas.text(left + width, y, others, 15, "muted", align="right")
        bar(y, float(np.logaddexp.reduce(hidden, initial=ranking.log_rest)), False)
        y += pitch
    if adds:
        canvas.line([left + width + 14, canvas.width - 6], [y - pitch / 2 + 2] * 2, "muted")
        caption = say("ranking.log_sum" if ranking.write.logs else "ranking.sum")
        canvas.text(left + width, y, caption, 16, align="right", bold=focus is None)
        bar(y, ranking.log_total, focus is None)
    if fonts.widest(model.states, 11) > width / length - 6:
        legend(canvas, left, canvas.height - 11, canvas.width - left, model.states)
