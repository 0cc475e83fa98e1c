"""The scores of fits with different numbers of states, and what may be concluded from them."""

import math

from hmmviz.explain.formula import num, row, var
from hmmviz.explain.numbers import logarithm
from hmmviz.explain.step import Step
from hmmviz.explain.wording import Wording
from hmmviz.learning.comparison import Comparison, Score


def winner(comparison: Comparison, name: str) -> Score | None:
    """The best by "aic", "bic" or "held_out" of the fits that did not collapse, if there is one."""
    sign = -1 if name == "held_out" else 1
    sound = [
        score
        for score in comparison.scores
        if score.n_states not in comparison.collapsed and math.isfinite(getattr(score, name))
    ]
    return min(sound, key=lambda score: sign * getattr(score, name), default=None)


def explain_score(comparison: Comparison, place: int, say: Wording) -> Step:
    """Work out AIC and BIC for one number of states."""
    score = comparison.scores[place]
    observed = num(str(comparison.fits[score.n_states].best.n_observations))
    fit, size = row("−2 log ", var("L"), role="earlier"), row(var("p"), role="transition")
    misfit = num(logarithm(-2 * score.log_likelihood, 2), "earlier")
    count = num(str(score.n_parameters), "transition")
    aic, bic = (num(logarithm(value, 2), "result") for value in (score.aic, score.bic))
    in_symbols = row(fit, "+", size, " log ", var("n"))
    lines = (
        row("AIC", "=", fit, "+", num("2"), size, "=", misfit, "+", num("2"), "×", count, "=", aic),
        row("BIC", "=", in_symbols, "=", misfit, "+", count, "×", "log ", observed, "=", bic),
    )
    sentence = say("comparison.fit", n=score.n_states, p=f"{score.n_parameters:,}")
    return Step(say.join(sentence, _choice(comparison, say)), lines, note=_caveat(comparison, place, say))


def _choice(comparison: Comparison, say: Wording) -> str:
    """What BIC says, of the fits that count."""
    best = winner(comparison, "bic")
    if comparison.interrupted:
        return say("comparison.interrupted")
    if len(comparison.scores) == 1:
        return ""
    if best is None:
        return say("comparison.no_choice")
    passed_over = any(score.bic < best.bic for score in comparison.scores)
    return say("comparison.choice_of_sound" if passed_over else "comparison.choice", n=best.n_states)


def _caveat(comparison: Comparison, place: int, say: Wording) -> str:
    """Why one fit's scores may mislead, or else why they charge for parameters."""
    score, sound = comparison.scores[place], lambda each: each.n_states not in comparison.collapsed
    if not sound(score):
        return say("comparison.collapsed")
    if any(
        each.log_likelihood > score.log_likelihood + 0.01 for each in comparison.scores[:place] if sound(each)
    ):
        return say("comparison.missed")
    converged = comparison.fits[score.n_states].best.stop_reason == "converged"
    return say("comparison.note" if converged else "comparison.unfinished")
