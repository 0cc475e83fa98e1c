"""γ as α·β, and ξ on its arrow."""

import numpy as np

from hmmviz.arrays import log
from hmmviz.explain.arithmetic import Arithmetic, share_of, shares
from hmmviz.explain.formula import Formula, Fraction, Row, label, row
from hmmviz.explain.numbers import DIGITS
from hmmviz.explain.step import Entry, Step, emission_entries, written
from hmmviz.explain.wording import Wording, moment
from hmmviz.inference import Posterior

_WRITE = Arithmetic()


def log_through(result: Posterior, t: int) -> np.ndarray:
    """For each state, the logarithm of the probability of the paths that are in it at t."""
    return result.forward.log_alpha[t] + result.backward.log_beta[t]


def gamma_texts(result: Posterior, t: int) -> list[str]:
    """A column of γ as it is written."""
    return shares(log_through(result, t))


def xi_text(result: Posterior, t: int, i: int, j: int, digits: int = DIGITS) -> str:
    """ξ_ij(t) as it is written."""
    onward = result.log_emissions[t + 1] + result.backward.log_beta[t + 1]
    arrows = result.forward.log_alpha[t, :, None] + log(result.model.transition) + onward
    return share_of(arrows.ravel(), i * len(arrows) + j, digits)


def _share(result: Posterior, left: Row, terms: list[tuple[Row, float]], value: str, say: Wording) -> Formula:
    """Some paths' probability over that of all paths. Each factor is given as a symbol and a logarithm."""
    symbols = Fraction(_WRITE.named_product([symbol for symbol, _ in terms]), say.likelihood())
    product = _WRITE.product([(log_value, symbol.role) for symbol, log_value in terms])
    numbers = Fraction(product, _WRITE.value(result.log_likelihood))
    return row(left, "=", symbols, "=", numbers, "=", _WRITE.value(value, "result"))


def explain_gamma(result: Posterior, t: int, i: int, say: Wording) -> Step:
    """Explain γ_i(t)."""
    name = result.model.states[i]
    state, now = label(name), moment(t)
    terms = [
        (row(say.cell("α", now, state), role="earlier"), result.forward.log_alpha[t, i]),
        (row(say.cell("β", now, state), role="later"), result.backward.log_beta[t, i]),
    ]
    formula = _share(result, say.cell("γ", now, state), terms, gamma_texts(result, t)[i], say)
    note = say("gamma.column") * (i == result.model.n_states - 1)
    return Step(say("gamma.cell", state=name, t=t + 1), (formula,), note=note)


def explain_xi(result: Posterior, t: int, i: int, j: int, say: Wording) -> Step:
    """Explain ξ_ij(t)."""
    model, seen = result.model, result.observations[t + 1]
    source, target = label(model.states[i]), label(model.states[j])
    terms = [
        (row(say.cell("α", moment(t), source), role="earlier"), result.forward.log_alpha[t, i]),
        (say.transition(source, target), float(log(model.transition[i, j]))),
        (say.emission(target, label(written(seen, model))), result.log_emissions[t + 1, j]),
        (row(say.cell("β", moment(t + 1), target), role="later"), result.backward.log_beta[t + 1, j]),
    ]
    formula = _share(result, say.cell("ξ", moment(t), source, target), terms, xi_text(result, t, i, j), say)
    sentence = say("xi.arrow", source=model.states[i], target=model.states[j], t=t + 1, next=t + 2)
    note = say("xi.row", state=model.states[i], gamma=gamma_texts(result, t)[i])
    lit = frozenset({Entry("transition", i, j), *emission_entries(model, j, seen)})
    return Step(sentence, (formula,), lit, note)
