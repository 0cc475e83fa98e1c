"""What each iteration of EM has made of the states of a genome."""

import numpy as np

from hmmviz.applications.genome.composition import gc_shares
from hmmviz.applications.genome.segmentation import Segmentation
from hmmviz.explain.formula import label, num, row
from hmmviz.explain.numbers import logarithm, number
from hmmviz.explain.step import Step
from hmmviz.explain.voice import Voice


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
