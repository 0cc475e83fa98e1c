"""Steps of the views that sum up a whole corpus or run."""

from collections import Counter

import numpy as np

from hmmviz.applications import Confusions, Letters, Retraining, Segmentation, Vocabulary, gc_shares
from hmmviz.explain.formula import Formula, Fraction, label, num, row
from hmmviz.explain.labels import short
from hmmviz.explain.numbers import logarithm, number, percent
from hmmviz.explain.step import Step
from hmmviz.explain.voice import Voice
from hmmviz.learning import Run


def _share(name: str, part: int, whole: int) -> Formula:
    fraction = Fraction(num(f"{part:,}", "emission"), num(f"{whole:,}", "earlier"))
    return row(label(name), "=", fraction, "=", num(percent(part / whole), "result"))


def _likelihood(run: Run, iteration: int, say: Voice) -> Formula:
    return row("log ", say.likelihood(), "=", num(logarithm(run.log_likelihoods[iteration], 1), "result"))


def explain_rank(vocabulary: Vocabulary, rank: int, say: Voice) -> Step:
    """How much of the text the commonest words make up."""
    ranked, total = vocabulary.frequencies.most_common(), vocabulary.frequencies.total()
    word, times = ranked[rank - 1]
    if times == 1:
        once = sum(n == 1 for _, n in ranked)
        sentence = say("vocabulary.once", once=f"{once:,}", words=f"{len(ranked):,}")
        return Step(sentence, (_share(say("vocabulary.new"), once, total),), note=say("vocabulary.elsewhere"))
    covered = sum(n for _, n in ranked[:rank])
    sentence = say("vocabulary.rank", rank=f"{rank:,}", word=short(word, 24, around=0), times=f"{times:,}")
    return Step(sentence, (_share(say("vocabulary.covered", rank=f"{rank:,}"), covered, total),))


def explain_confusion(confusions: Confusions, pair: tuple[str, str] | None, say: Voice) -> Step:
    """One kind of mistake, or with None the score as a whole."""
    if pair is None:
        formula = _share(say("confusions.accuracy"), confusions.correct, confusions.total)
        return Step(say("confusions.all"), (formula,))
    right, given = pair
    cases = sum(n for (truth, _), n in confusions.counts.items() if truth == right)
    commonest = Counter(confusions.examples[pair]).most_common(5)
    examples = say.listing(
        short(example, 20, around=0) + (f" ({n})" if n > 1 else "") for example, n in commonest
    )
    return Step(
        say("confusions.mistake", right=right, given=given),
        (_share(f"{right} → {given}", confusions.counts[pair], cases),),
        note=say("confusions.examples", examples=examples),
    )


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
    return Step(sentence, (_likelihood(run, iteration, say), accuracy))


def explain_letters(letters: Letters, iteration: int, say: Voice) -> Step:
    """Which letters each state has taken."""
    first, second = (" ".join(short(group, 30, around=0)) or "–" for group in letters.groups(iteration))
    sentence = say("letters.groups", first=first, second=second)
    switching = letters.run.models[iteration].transition[[0, 1], [1, 0]]
    note = say("letters.switching", first=percent(switching[0]), second=percent(switching[1]))
    return Step(sentence, (_likelihood(letters.run, iteration, say),), note=note)


def explain_segmentation(segmentation: Segmentation, iteration: int, regions: int, say: Voice) -> Step:
    """What each state has become: its share of G and C, and how long it lasts."""
    run = segmentation.run
    model = run.models[iteration]
    with np.errstate(divide="ignore"):
        # The chances of leaving are added up, since 1 − a loses them when a is very near to 1.
        lengths = 1 / (np.triu(model.exits, 1) + np.tril(model.exits, -1)).sum(axis=1)
    formulas = tuple(
        row(
            say.emission(label(state), label("G")),
            "+",
            say.emission(label(state), label("C")),
            "=",
            num(number(gc, 3), "result"),
            label(f"      {say('genome.length')}"),
            "=",
            row("1", "/", "(", "1", "−", say.transition(label(state), label(state)), ")"),
            "=",
            num(f"{length:,.0f}" if 100 <= length < 1e9 else number(length, 3), "result"),
        )
        for state, gc, length in list(zip(model.states, gc_shares(model), lengths, strict=True))[:2]
    )
    gain = number(max(0, run.log_likelihoods[iteration] - run.log_likelihoods[iteration - 1]), 3)
    last = iteration == run.n_updates
    sentence = say.join(
        say("genome.update", gain=gain) if iteration else say("genome.start"),
        say("genome.regions", n=f"{regions:,}") if segmentation.has_regions or not last else "",
        say(f"genome.{run.stop_reason}") if last else "",
        _why_no_regions(segmentation, say) if last and not segmentation.has_regions else "",
    )
    return Step(sentence, formulas, note=say("genome.hint"))


def _why_no_regions(segmentation: Segmentation, say: Voice) -> str:
    gain, price = segmentation.gain, segmentation.price
    if not segmentation.tied or gain > price:
        return say("genome.one_state")
    if gain < 0.05:
        return say("genome.no_gain")
    return say("genome.small_gain", gain=logarithm(gain, 2), price=logarithm(price, 2))
