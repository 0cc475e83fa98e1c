"""Why EM cannot go down: the objective and its lower bound, along a line from one model through the next."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from hmmviz.arrays import log
from hmmviz.inference.forward import batch_log_likelihood
from hmmviz.inference.viterbi import best_paths
from hmmviz.learning import Run, bound_at
from hmmviz.learning.baum_welch import log_prior
from hmmviz.learning.freezing import frozen_exits
from hmmviz.model import HMM, Gaussian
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


def _blend(now: np.ndarray, then: np.ndarray, place: float) -> np.ndarray:
    """Move by equal ratios, so that nothing turns negative. What vanishes moves by its square root."""
    steady = then > 1e-3 * now
    ratios = np.divide(then, now, out=np.ones(now.shape), where=steady & (now > 0))
    roots = (1 - place) * np.sqrt(now) + place * np.sqrt(then)
    return np.where(steady & (now > 0), now * ratios**place, roots**2)


def _blend_rows(now: np.ndarray, then: np.ndarray, place: float, frozen: np.ndarray | None) -> np.ndarray:
    free = np.ones(now.shape, bool) if frozen is None else ~frozen
    rows = _blend(now, then, place) * free
    totals, share = rows.sum(axis=-1, keepdims=True), (now * free).sum(axis=-1, keepdims=True)
    return np.divide(rows * share, totals, out=now.copy(), where=free & (totals > 0))


def _blend_normals(now: Any, then: Any, place: float, floored: np.ndarray) -> dict[str, np.ndarray]:
    """A mean moves evenly in standard deviations, so the bound is smooth however far a variance falls."""
    places = np.where(floored, min(place, 1), place)  # EM may not go below a floor, so nor does the line.
    ratios = ((then.variances / now.variances).T ** places).T
    means = then.means + (1 - place) * np.sqrt(ratios) * (now.means - then.means)
    return {"means": means, "variances": now.variances * ratios}


def along(run: Run, k: int, place: float) -> HMM:
    """A model on the line through models k and k + 1. Frozen entries and zeros stay as they are."""
    now, then, frozen = run.models[k], model_after(run, k), run.algorithm.frozen
    if place in (0, 1):
        return then if place else now
    emission = {}
    if isinstance(now.emission, Gaussian):
        floored = then.emission.at_floor(counts_at(run, k).emission, frozen)
        emission = _blend_normals(now.emission, then.emission, place, floored)
    for name, old in now.emission.parameters.items():
        new = then.emission.parameters[name]
        if name == "probabilities":
            emission[name] = _blend_rows(old, new, place, frozen.get(name))
        elif name not in emission:
            emission[name] = _blend(old, new, place) if name == "rates" else old + place * (new - old)
    return now._with(
        _blend_rows(now.start, then.start, place, frozen.get("start")),
        _blend_rows(now.exits, then.exits, place, frozen_exits(now, frozen)),
        now.emission._with(**emission),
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
        moves = sum(float(seen[seen > 0] @ log(chances[seen > 0])) for seen, chances in pairs)
        return moves + float(model.emission.log_table(levels)[rows, path].sum())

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
            top = (
                best_paths(model, algorithm.data)[1].sum()
                if hard
                else batch_log_likelihood(model, algorithm.data)
            )
        except ValueError:  # Beyond the two ends, a model may have no possible path.
            top = -np.inf
        heights.append(np.array([top, bound(model)]) + log_prior(model, algorithm.pseudocount))
    return Profile(places, *np.transpose(heights))
