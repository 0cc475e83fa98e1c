"""A forecast, one step ahead at a time."""

import numpy as np

from hmmviz.explain.formula import Formula, Part, joined, label, num, row, sub, var
from hmmviz.explain.labels import path_text
from hmmviz.explain.measures import observation_digits
from hmmviz.explain.numbers import number
from hmmviz.explain.step import Entry, Step
from hmmviz.explain.wording import Wording
from hmmviz.inference.forecast import Forecast
from hmmviz.model import HMM

_MOST_TERMS = 4


def explain_forecast(forecast: Forecast, h: int, say: Wording) -> Step:
    """Explain the likeliest state, h + 1 steps after the data."""
    model, j = forecast.model, int(forecast.states[h].argmax())
    state, i = label(model.states[j]), var("i")

    def chance(ahead: int, of: Formula) -> Formula:
        time = row(var("T"), "+", label(ahead)) if ahead else var("T")
        return row(var("P"), "(", say.hidden(time), "=", of, "|", say.data, ")")

    parts: list[Part] = [chance(h + 1, state), "=", sub("Σ", i), " "]
    parts += [row(chance(h, i), role="earlier"), "·", say.transition(i, state)]
    if h and model.n_states <= _MOST_TERMS:
        pairs = zip(forecast.states[h - 1], model.transition[:, j], strict=True)
        products = [row(num(number(p), "earlier"), "×", num(number(a), "transition")) for p, a in pairs]
        parts += ["=", joined("+", products)]
    formula = row(*parts, "=", num(number(forecast.states[h, j]), "result"))
    lit = frozenset(Entry("transition", source, j) for source in range(model.n_states))
    sentence = say("em.forecast.next" if h else "em.forecast.first")
    return Step(sentence, (formula,), lit, _observation(model, forecast.states[h], say))


def _observation(model: HMM, states: np.ndarray, say: Wording) -> str:
    """What to expect to see, given a distribution over the states."""
    if not model.emission.provides("expectation"):
        return say("em.forecast.no_mean")
    expected = np.ravel(states @ model.emission.expectation())
    if not model.emission.is_table:
        means = [number(mean, observation_digits(model, mean, d)) for d, mean in enumerate(expected)]
        return say("em.forecast.mean", value=path_text(means, say("punctuation.comma")))
    best = [model.symbols[k] for k in np.flatnonzero(np.isclose(expected, expected.max(), 1e-12, 0))]
    names = path_text(best, say("punctuation.comma"))
    key = "em.forecast.tie" if len(best) > 1 else "em.forecast.symbol"
    return say(key, symbol=names, symbols=names, value=number(expected.max()))
