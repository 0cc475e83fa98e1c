"""Why a word got its tag: its neighbours, and its own spelling."""

import numpy as np

from hmmviz.applications.tagging.spelling import WEIGHTS, Clue, Guess
from hmmviz.applications.tagging.tagger import Tagging
from hmmviz.explain.formula import Fraction, joined, label, num, row, var
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import number, percent
from hmmviz.explain.step import Entry, Step, emission_entries
from hmmviz.explain.voice import Voice


def evidence(tagging: Tagging, t: int) -> np.ndarray:
    """Three rows whose product is proportional to γ(t): the words before, the word, and the words after."""
    model, posterior = tagging.model, tagging.posterior
    before = posterior.forward.filtered[t - 1] @ model.transition if t else model.start
    after = posterior.backward.log_beta[t]
    return np.array([before, np.exp(posterior.log_emissions[t]), np.exp(after - after.max())])


def explain_tag(tagging: Tagging, t: int, say: Voice) -> Step:
    """Weigh a word's tag in the best reading against its strongest rival."""
    model, word, gamma = tagging.model, tagging.words[t], tagging.posterior.gamma[t]
    chosen = int(tagging.readings[0].indices[t])
    rivals = [int(i) for i in np.argsort(-gamma, kind="stable") if i != chosen and gamma[i] > 0][:1]
    factors, shown = evidence(tagging, t), short(word, 24, around=0)
    sentence = say(
        "tagging.word", word=shown, tag=model.states[chosen], share=percent(gamma[chosen], among=gamma)
    )
    if not rivals:
        verdict = say("tagging.only")
    elif gamma[rivals[0]] > gamma[chosen]:
        verdict = say("tagging.overruled", rival=model.states[rivals[0]])
    else:
        strongest = int(np.argmax(factors[:, chosen] / factors[:, rivals[0]]))
        verdict = say(f"tagging.{('before', 'itself', 'after')[strongest]}", rival=model.states[rivals[0]])
    formulas = tuple(
        row(
            num(number(factors[0, i], 3), "earlier"),
            "×",
            num(number(factors[1, i], 3), "emission"),
            "×",
            num(number(factors[2, i], 3), "later"),
            "→",
            say.cell("γ", label(t + 1), label(model.states[i])),
            "=",
            num(percent(gamma[i], among=gamma), "result"),
        )
        for i in (chosen, *rivals)
    )
    lit: set[Entry] = set()
    for i in (chosen, *rivals):
        lit |= emission_entries(model, i, tagging.readings.observations[t])
    new = (
        ""
        if tagging.tagger.knows(word)
        else say("tagging.new" if tagging.tagger.vocabulary else "tagging.gap")
    )
    return Step(say.join(sentence, verdict, new), formulas, frozenset(lit), say("tagging.factors"))


def clue_name(clue: Clue, say: Voice) -> str:
    """The training words that a clue stands for."""
    shape = say(f"guess.shapes.{clue.shape}") if clue.shape else ""
    return say(f"guess.clues.{clue.kind}", shape=shape, text=short(clue.text, 18, around=0))


def explain_guess(guess: Guess, step: int, say: Voice) -> Step:
    """Blend one clue's counts with the guess so far, for the tag that then leads."""
    tags, clue, counts = guess.vocabulary.tags, guess.clues[step], guess.counts[step]
    best = int(guess.probabilities[step].argmax())
    before = guess.probabilities[step - 1, best] if step else 1 / len(tags)
    weight = num(number(WEIGHTS[clue.kind]))
    top = joined(
        "+", [num(number(counts[best], 3), "emission"), row(weight, "×", num(number(before, 3), "earlier"))]
    )
    formula = row(
        row(var("P"), "(", label(tags[best]), ")"),
        "=",
        Fraction(top, row(num(number(counts.sum(), 3), "emission"), "+", weight)),
        "=",
        num(number(guess.probabilities[step, best], 3), "result"),
    )
    sentence = say(
        "guess.blend" if step else "guess.first",
        clue=clue_name(clue, say),
        total=number(counts.sum(), 3),
        count=number(counts[best], 3),
        tag=tags[best],
        weight=number(WEIGHTS[clue.kind]),
    )
    last = step == len(guess.clues) - 1
    return Step(sentence, (formula,), note=say("guess.last" if last else "guess.fractions"))
