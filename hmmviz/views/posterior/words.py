"""γ as α·β, and ξ on its arrow."""

import numpy as np

from hmmviz.arrays import log
from hmmviz.explain.arithmetic import Arithmetic, Factor, share_of, shares
from hmmviz.explain.formula import Formula, Fraction, Row, label, row
from hmmviz.explain.numbers import DIGITS
from hmmviz.explain.step import Entry, Step, emission_entries, written
from hmmviz.explain.voice import Voice, moment
from hmmviz.inference import Posterior

_WRITE = Arithmetic()


def log_gamma(result: Posterior, t: int) -> np.ndarray:
    """A column of log γ, which holds also what is too small for a float."""
    return np.minimum(log_through(result, t) - result.log_likelihood, 0)


def log_through(result: Posterior, t: int) -> np.ndarray:
    """For each state, the logarithm of the probability of the paths that are in it at t."""
    return result.forward.log_alpha[t] + result.backward.log_beta[t]


def gamma_texts(result: Posterior, t: int) -> list[str]:
    """A column of γ as it is written."""
    return shares(log_through(result, t))


def xi_text(result: Posterior, t: int, i: int, j: int, digits: int = DIGITS) -> str:
    """ξ_ij(t) as it is written."""
    onward = result.log_emissions[t + 1] + result.backward.log_beta[t + 1]
    moves = result.forward.log_alpha[t, :, None] + log(result.model.transition) + onward
    return share_of(moves.ravel(), i * len(moves) + j, digits)


def xi_factors(result: Posterior, t: int, i: int, j: int) -> list[Factor]:
    """α, a, b and β of the move from state i at t to state j at t + 1."""
    return [
        (result.forward.log_alpha[t, i], "earlier"),
        (float(log(result.model.transition[i, j])), "transition"),
        (result.log_emissions[t + 1, j], "emission"),
        (result.backward.log_beta[t + 1, j], "later"),
    ]


def _share(
    result: Posterior, left: Row, symbols: list[Row], factors: list[Factor], value: str, say: Voice
) -> Formula:
    """Some paths' probability over that of all paths."""
    numbers = Fraction(_WRITE.product(factors), _WRITE.value(result.log_likelihood))
    return row(
        left,
        "=",
        Fraction(_WRITE.named_product(symbols), say.likelihood()),
        "=",
        numbers,
        "=",
        _WRITE.value(value, "result"),
    )


def explain_gamma(result: Posterior, t: int, i: int, say: Voice) -> Step:
    """Explain γ_i(t)."""
    name = result.model.states[i]
    state, now = label(name), moment(t)
    symbols = [row(say.cell("α", now, state), role="earlier"), row(say.cell("β", now, state), role="later")]
    factors: list[Factor] = [
        (result.forward.log_alpha[t, i], "earlier"),
        (result.backward.log_beta[t, i], "later"),
    ]
    formula = _share(result, say.cell("γ", now, state), symbols, factors, gamma_texts(result, t)[i], say)
    return Step(
        say("gamma.cell", state=name, t=t + 1),
        (formula,),
        note=say("gamma.column") * (i == result.model.n_states - 1),
    )


def explain_xi(result: Posterior, t: int, i: int, j: int, say: Voice) -> Step:
    """Explain ξ_ij(t)."""
    model, seen = result.model, result.observations[t + 1]
    source, target = label(model.states[i]), label(model.states[j])
    symbols = [
        row(say.cell("α", moment(t), source), role="earlier"),
        say.transition(source, target),
        say.emission(target, label(written(seen, model))),
        row(say.cell("β", moment(t + 1), target), role="later"),
    ]
    formula = _share(
        result,
        say.cell("ξ", moment(t), source, target),
        symbols,
        xi_factors(result, t, i, j),
        xi_text(result, t, i, j),
        say,
    )
    sentence = say("xi.arrow", source=model.states[i], target=model.states[j], t=t + 1, next=t + 2)
    note = say("xi.row", state=model.states[i], gamma=gamma_texts(result, t)[i])
    return Step(
        sentence, (formula,), frozenset({Entry("transition", i, j), *emission_entries(model, j, seen)}), note
    )
