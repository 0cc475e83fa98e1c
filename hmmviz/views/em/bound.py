"""Why EM cannot go down: the objective and its lower bound, along a line from one model through the next."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmviz.inference.forward import batch_log_likelihood
from hmmviz.inference.viterbi import best_paths
from hmmviz.learning import Run
from hmmviz.learning.baum_welch import log_prior
from hmmviz.learning.bound import bound_from
from hmmviz.learning.freezing import frozen_exits
from hmmviz.model import HMM, Domain
from hmmviz.views.em.evidence import counts_at, e_step_at, model_after

REACH = (-0.5, 1.5)


class Profile(NamedTuple):
    """Heights at `places` along the line, on which 0 is the present model and 1 the next."""

    places: np.ndarray
    objective: np.ndarray
    bound: np.ndarray

    def at(self, place: float) -> tuple[float, float]:
        """The objective and the bound at one of the places."""
        index = int(np.argmin(np.abs(self.places - place)))
        return float(self.objective[index]), float(self.bound[index])


def work(run: Run) -> int:
    """About how many multiplications one pass over a run's data takes."""
    n = run.model.n_states
    return len(run.algorithm.data.values) * n * (n + 4) + 8 * run.model.n_parameters


def along(run: Run, k: int, place: float) -> HMM:
    """A model on the line through models k and k + 1. Frozen entries and zeros stay as they are."""
    now, then, frozen = run.models[k], model_after(run, k), run.algorithm.frozen
    if place in (0, 1):
        return then if place else now
    return now._with(
        Domain.DISTRIBUTION.along(now.start, then.start, place, frozen.get("start")),
        Domain.DISTRIBUTION.along(now.exits, then.exits, place, frozen_exits(now, frozen)),
        now.emission.along(then.emission, place, counts_at(run, k).emission, frozen),
    )


@lru_cache(maxsize=4)
def profile(run: Run, k: int) -> Profile:
    """The bound that the E-step under model k builds. With pseudocounts, both curves include the prior."""
    data, hard = run.algorithm.data, run.method == "viterbi"
    bound = bound_from(run.models[k], data, e_step_at(run, k)[1])
    places = np.linspace(*REACH, 17 if work(run) < 5e6 else 9 if work(run) < 5e7 else 5)
    heights = []
    for place in places.tolist():
        model = along(run, k, place)
        try:
            top = best_paths(model, data)[1].sum() if hard else batch_log_likelihood(model, data)
            heights.append(np.array([top, bound(model)]) + log_prior(model, run.algorithm.pseudocount))
        except ValueError:  # Beyond the two ends, a model may have no possible path, or be no model at all.
            heights.append(np.full(2, -np.inf))
    return Profile(places, *np.transpose(heights))
