"""Why a word got its tag: its neighbours, and its own spelling."""

import numpy as np

from hmmviz.applications.tagging.spelling import WEIGHTS, Clue, Guess
from hmmviz.applications.tagging.tagger import Tagging
from hmmviz.explain.formula import Fraction, label, num, row, var
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import number, percent
from hmmviz.explain.step import Step, emission_entries
from hmmviz.explain.wording import Wording


def evidence(tagging: Tagging, t: int) -> np.ndarray:
    """Three rows whose product is proportional to γ(t): the words before, the word, and the words after."""
    model, posterior = tagging.model, tagging.posterior
    before = posterior.forward.filtered[t - 1] @ model.transition if t else model.start
    after = posterior.backward.log_beta[t]
    return np.array([before, np.exp(posterior.log_emissions[t]), np.exp(after - after.max())])


def explain_tag(tagging: Tagging, t: int, say: Wording) -> Step:
    """Weigh a word's tag in the best reading against its strongest rival."""
    tagger, tags = tagging.tagger, tagging.model.states
    word, gamma = tagging.words[t], tagging.posterior.gamma[t]
    chosen, factors = int(tagging.readings[0].indices[t]), evidence(tagging, t)
    rivals = [int(i) for i in np.argsort(-gamma, kind="stable") if i != chosen and gamma[i] > 0][:1]
    share = percent(gamma[chosen], among=gamma)
    sentence = say("tagging.word", word=short(word, 24, around=0), tag=tags[chosen], share=share)
    if not rivals:
        verdict = say("tagging.only")
    elif gamma[rivals[0]] > gamma[chosen]:
        verdict = say("tagging.overruled", rival=tags[rivals[0]])
    else:
        strongest = int(np.argmax(factors[:, chosen] / factors[:, rivals[0]]))
        verdict = say(f"tagging.{('before', 'itself', 'after')[strongest]}", rival=tags[rivals[0]])
    formulas, lit = [], set()
    for i in (chosen, *rivals):
        before, itself, after = (number(factor, 3) for factor in factors[:, i])
        product = num(before, "earlier"), "×", num(itself, "emission"), "×", num(after, "later")
        cell = say.cell("γ", label(t + 1), label(tags[i]))
        formulas.append(row(*product, "→", cell, "=", num(percent(gamma[i], among=gamma), "result")))
        lit |= emission_entries(tagging.model, i, tagging.readings.observations[t])
    new = "" if tagger.knows(word) else say("tagging.new" if tagger.vocabulary else "tagging.gap")
    return Step(say.join(sentence, verdict, new), tuple(formulas), frozenset(lit), say("tagging.factors"))


def clue_name(clue: Clue, say: Wording) -> str:
    """The training words that a clue stands for."""
    shape = say(f"guess.shapes.{clue.shape}") if clue.shape else ""
    return say(f"guess.clues.{clue.kind}", shape=shape, text=short(clue.text, 18, around=0))


def explain_guess(guess: Guess, step: int, say: Wording) -> Step:
    """Blend one clue's counts with the guess so far, for the tag that then leads."""
    tags, clue, counts = guess.vocabulary.tags, guess.clues[step], guess.counts[step]
    best = int(guess.probabilities[step].argmax())
    before = number(guess.probabilities[step - 1, best] if step else 1 / len(tags), 3)
    count, total, weight = number(counts[best], 3), number(counts.sum(), 3), number(WEIGHTS[clue.kind])
    top = row(num(count, "emission"), "+", row(num(weight), "×", num(before, "earlier")))
    blend = Fraction(top, row(num(total, "emission"), "+", num(weight)))
    result = num(number(guess.probabilities[step, best], 3), "result")
    formula = row(row(var("P"), "(", label(tags[best]), ")"), "=", blend, "=", result)
    key = "guess.blend" if step else "guess.first"
    sentence = say(key, clue=clue_name(clue, say), total=total, count=count, tag=tags[best], weight=weight)
    last = step == len(guess.clues) - 1
    return Step(sentence, (formula,), note=say("guess.last" if last else "guess.fractions"))
