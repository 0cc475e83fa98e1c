"""The fit of a table of symbols: each state's share of the data, against what the model has it emit."""

import numpy as np

from hmmviz.drawing import fonts
from hmmviz.drawing.canvas import Box, Canvas
from hmmviz.drawing.chart import Chart
from hmmviz.drawing.theme import state_colour
from hmmviz.explain.labels import short
from hmmviz.explain.step import Entry
from hmmviz.model import HMM
from hmmviz.views.em import data
from hmmviz.views.em.base import RunView, key_of
from hmmviz.views.em.climb import panel
from hmmviz.views.em.entries import name_of, text_of
from hmmviz.views.em.evidence import counts_at

_MOST_STATES = 4
_MOST_SYMBOLS = 28
_LEAST_WRITTEN = 44  # Pixels that a symbol needs to carry its number.
_TOP = 124


def draw_symbols(canvas: Canvas, view: RunView, k: int, now: HMM, earlier: HMM | None) -> None:
    """The beliefs under model k, and a chart for each of the busiest states."""
    run, say, width = view.run, view.say, canvas.width - 8
    data.heading(canvas, 2, 9, width, say("em.responsible"), data.part_on_show(view.stretch, say))
    data.responsibilities(canvas, (2, 22, width, 66), view.stretch, k)
    data.observed_row(canvas, (2, 89, width, 29), view.stretch, view.first)

    counts, totals = (counts_at(run, at).emission["counts"] for at in (k, run.n_updates))
    _, row, column = view.chosen if view.chosen.table == "emission" else (None, None, None)
    states, by_symbol = data.largest(totals.sum(axis=1), _MOST_STATES, row), totals.sum(axis=0)
    pitch = (width + 14) / len(states)
    room = fonts.widest([short(now.symbols[j]) for j in data.largest(by_symbol, _MOST_SYMBOLS, column)], 13)
    symbols = data.largest(by_symbol, int(np.clip((pitch - 64) // (room + 6), 1, _MOST_SYMBOLS)), column)
    shown = np.ix_(states, symbols)
    shares = counts[shown] / np.maximum(counts[states].sum(axis=1, keepdims=True), 1e-300)
    ends = [model.emission.as_table()[shown] for model in (view.model, run.model, now, earlier or now)]
    top = 1.18 * max(np.max(ends), shares.max()) or 1

    part = say("em.largest", rows=len(counts), columns=f"{counts.shape[1]:,}") * (shares.size < counts.size)
    key = [say("em.fit.symbols_key"), say("em.fit.dotted") * (earlier is not None), part]
    data.heading(canvas, 2, _TOP + 9, width, say("em.fit.symbols"), say.listing(filter(None, key)))
    names = {float(place): short(now.symbols[j]) for place, j in enumerate(symbols)}
    for place, state in enumerate(states):
        box: Box = (place * pitch, _TOP + 24, pitch - 14, canvas.height - _TOP - 24)
        title = short(now.states[state], 40), ""
        chart = panel(canvas, box, title, (-0.5, len(symbols) - 0.5), (0, top), xticks=names)
        for at, symbol in enumerate(symbols):
            _bar(chart, view, at, Entry("emission", state, symbol), shares[place, at], now, earlier)


def _bar(
    chart: Chart, view: RunView, place: int, entry: Entry, share: float, now: HMM, earlier: HMM | None
) -> None:
    """One symbol's share of a state's expected count, with a line at the model's probability."""
    canvas, (_, top, width, height) = chart.canvas, chart.box
    x, pitch = chart.x(place), width / np.ptp(chart.xlim)
    half, spot = min(46, pitch * 0.34), (x - pitch / 2, top, pitch, height)
    if entry == view.chosen and earlier is not None:
        canvas.box(*spot, 6, fill="emission-tint")
    canvas.box(x - half, chart.y(share), 2 * half, chart.y(0) - chart.y(share), fill=state_colour(entry.row))
    highest = share
    for model in filter(None, (earlier, now)):
        value = model.emission.as_table()[entry.row, entry.column]
        weight, dash = (3, "solid") if model is now else (1.4, "dotted")
        canvas.line([x - half * 1.2, x + half * 1.2], [chart.y(value)] * 2, "ink", weight, dash=dash)
        highest = max(highest, value)
    if pitch >= _LEAST_WRITTEN:
        canvas.text(x, chart.y(highest) - 12, text_of(entry, now, 2), 15, bold=True, width=pitch - 4)
    canvas.hotspot(*spot, action=("parameter", key_of(entry)), title=name_of(entry, now, view.say, 80))
