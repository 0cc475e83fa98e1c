"""Why EM cannot go down: the objective and its lower bound, along a line from one model through the next."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hmmviz.arrays import log
from hmmviz.inference.forward import batch_log_likelihood
from hmmviz.inference.viterbi import best_paths
from hmmviz.learning import Run, bound_at
from hmmviz.learning.baum_welch import log_prior
from hmmviz.learning.freezing import frozen_exits
from hmmviz.model import HMM, Domain
from hmmviz.views.em.evidence import counts_at, model_after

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


def _best_path_bound(run: Run, k: int) -> Callable[[HMM], float]:
    """log P(x, y | θ) for the path x that is best under model k: no more than the best path under θ."""
    data, counts = run.algorithm.data, counts_at(run, k)
    path, (levels, rows) = best_paths(run.models[k], data)[0], data.tabulated

    def score(model: HMM) -> float:
        pairs = (
            (counts.start, model.start),
            (counts.transition, model.transition),
            (counts.stop, model.ending),
        )
        chain = sum(float(seen[seen > 0] @ log(chances[seen > 0])) for seen, chances in pairs)
        return chain + float(model.emission.log_table(levels)[rows, path].sum())

    return score


@lru_cache(maxsize=4)
def profile(run: Run, k: int) -> Profile:
    """The bound that the E-step under model k builds. With pseudocounts, both curves include the prior."""
    algorithm, hard = run.algorithm, run.method == "viterbi"
    bound = _best_path_bound(run, k) if hard else bound_at(run.models[k], *run.sequences)
    places = np.linspace(*REACH, 17 if work(run) < 5e6 else 9 if work(run) < 5e7 else 5)
    heights = []
    for place in places.tolist():
        model = along(run, k, place)
        try:
            data = algorithm.data
            top = best_paths(model, data)[1].sum() if hard else batch_log_likelihood(model, data)
            heights.append(np.array([top, bound(model)]) + log_prior(model, algorithm.pseudocount))
        except ValueError:  # Beyond the two ends, a model may have no possible path, or be no model at all.
            heights.append(np.full(2, -np.inf))
    return Profile(places, *np.transpose(heights))
