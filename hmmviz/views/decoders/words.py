"""Filtering, smoothing and Viterbi, compared at each time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hmmviz.explain.arithmetic import shares
from hmmviz.explain.formula import Formula, Part, joined, label, num, row, sub, var
from hmmviz.explain.labels import path_text
from hmmviz.explain.products import Product
from hmmviz.explain.step import Step
from hmmviz.explain.wording import Wording, moment
from hmmviz.inference import TIE, Disagreement, Posterior, Viterbi, viterbi
from hmmviz.views.posterior.words import log_through

_MOST_STATES = 3


@dataclass(frozen=True)
class Decoders:
    """The three answers to "which state?", and the true one where it is known."""

    result: Posterior
    true_states: Sequence[Any] | None = None

    @cached_property
    def _best(self) -> Viterbi:
        return viterbi(self.result.model, self.result.observations)

    @cached_property
    def answers(self) -> dict[str, np.ndarray]:
        """The state indices that each decoder picks."""
        result, best, truth = self.result, self._best, self.true_states
        answers = {"filtered": result.forward.indices, "smoothed": result.indices, "viterbi": best.indices}
        if truth is None:
            return answers
        index = {state: i for i, state in enumerate(result.model.states)}
        if len(truth) != result.length:
            raise ValueError(f"There are {len(truth)} true states for {result.length} observations.")
        if unknown := [state for state in truth if state not in index]:
            raise ValueError(f"The true state {unknown[0]!r} is not one of the model's: {list(index)}.")
        return answers | {"truth": np.array([index[state] for state in truth])}

    @cached_property
    def disputed(self) -> np.ndarray:
        """Whether the three decoders differ, at each time."""
        filtered, smoothed, best = (self.answers[name] for name in ("filtered", "smoothed", "viterbi"))
        return (filtered != smoothed) | (smoothed != best)

    @cached_property
    def broken_at(self) -> int | None:
        """The first time at which the smoothed states take a transition of probability 0."""
        if self.result.path_is_possible:
            return None
        return int(np.argmax(Product(self.result, self.result.indices).running == -np.inf))

    def explain(self, t: int, say: Wording, first: int = 1) -> Step:
        """Say what each decoder makes of one time. Times are counted from `first`."""
        result, states = self.result, self.result.model.states
        picks = {name: states[indices[t]] for name, indices in self.answers.items()}
        verdict = "tied" if self._is_tied(t) else "differ" if self.disputed[t] else "agree"
        sentence = say(f"decoders.{verdict}", t=t + first, **picks)
        truth = say("decoders.truly", **picks) if "truth" in picks else ""
        so_far = sub(say.data, label(1), "…", moment(t))
        lines = (
            self._distribution(t, so_far, result.forward.log_filtered[t], say),
            self._distribution(t, say.data, log_through(result, t), say),
        )
        note = ""
        if (broken := self.broken_at) is not None:
            before, after = (states[result.indices[each]] for each in (broken - 1, broken))
            note = say("decoders.impossible", before=before, after=after, t=broken + first)
        return Step(say.join(sentence, truth), lines, note=note)

    def _is_tied(self, t: int) -> bool:
        """Whether any of the three had to choose between equally good states."""
        result, best = self.result, self._best
        rivals = best.tied(t + 1, int(best.indices[t + 1])) if t + 1 < result.length else best.tied_last
        distributions = result.forward.filtered[t], result.gamma[t]
        return len(rivals) > 1 or any((each >= each.max() * (1 - TIE)).sum() > 1 for each in distributions)

    def _distribution(self, t: int, given: Part, logs: np.ndarray, say: Wording) -> Formula:
        states, texts = self.result.model.states, shares(logs, 3)
        likeliest = sorted(np.argsort(-logs, kind="stable")[:_MOST_STATES])
        top = logs == logs.max()
        terms = [
            row(label(f"{say.state(states[i])}: "), num(texts[i]), role="result" if top[i] else None)
            for i in likeliest
        ]
        more = ["…"] * (len(states) > _MOST_STATES)
        left = row(var("P"), "(", say.hidden(moment(t)), "|", given, ")")
        return row(left, "=", "{", joined(",  ", [*terms, *more]), "}")


def disagreement_found(found: Disagreement, say: Wording) -> str:
    """Report a search for the shortest sequence on which the decoders disagree."""
    if found.observations is None:
        return say("disagreement.none", n=found.searched) if found.searched else say("disagreement.too_many")
    paths = {"viterbi": path_text(found.viterbi or []), "smoothed": path_text(found.posterior or [])}
    ties = [say(f"disagreement.tied.{name}") for name in found.tied if name != "filtered"]
    return say.join(say("disagreement.found", n=len(found.observations), **paths), *ties)
