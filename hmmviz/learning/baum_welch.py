"""Baum-Welch: expected counts, new parameters, and again until the gain is small."""

from typing import Any

import numpy as np

from hmmviz.arrays import read_only
from hmmviz.inference.forward import batch_log_likelihood
from hmmviz.inference.result import read
from hmmviz.learning.freezing import Freeze, frozen_masks
from hmmviz.learning.notes import Notes
from hmmviz.learning.progress import Progress
from hmmviz.learning.run import History, Recipe, Run
from hmmviz.learning.steps import log_prior
from hmmviz.model import HMM
from hmmviz.model.checks import non_negative, whole_number
from hmmviz.model.sequences import Batch


def baum_welch(
    model: HMM,
    *sequences: Any,
    max_iter: int = 100,
    tol: float | None = 1e-6,
    pseudocount: float = 0.0,
    freeze: Freeze = None,
    progress: bool = True,
) -> Run:
    """Fit a model to unlabelled sequences by EM, starting from `model`.

    It stops when an update gains less than `tol` per observation, or after `max_iter` updates.
    `pseudocount` is added to the expected count of every probability that is not 0. `freeze` names tables
    to leave alone, or maps names to masks. An interrupt returns the updates made so far.
    """
    recipe = prepare("baum-welch", model, read(model, *sequences), max_iter, tol, pseudocount, freeze)
    return climb(model, recipe, progress)


def viterbi_training(
    model: HMM,
    *sequences: Any,
    max_iter: int = 100,
    tol: float | None = 1e-6,
    pseudocount: float = 0.0,
    freeze: Freeze = None,
    progress: bool = True,
) -> Run:
    """Like `baum_welch`, but counting along the best path alone. The likelihood itself may fall."""
    recipe = prepare("viterbi", model, read(model, *sequences), max_iter, tol, pseudocount, freeze)
    return climb(model, recipe, progress)


def prepare(
    method: str, model: HMM, data: Batch, max_iter: int, tol: float | None, pseudocount: float, freeze: Freeze
) -> Recipe:
    """Check a run's settings."""
    if not data.n_observed:
        raise ValueError("Every observation is missing, so there is nothing to learn from.")
    return Recipe(
        method,
        data,
        whole_number(max_iter, "max_iter", least=0),
        None if tol is None else non_negative(tol, "tol"),
        non_negative(pseudocount, "pseudocount"),
        frozen_masks(model, freeze),
    )


def climb(model: HMM, recipe: Recipe, progress: bool = False) -> Run:
    """Alternate the E-step and the M-step."""
    model = model.normalised()  # A row that sums to more than 1 would make the first update look like a fall.
    history, notes = History(recipe), Notes(recipe.frozen)
    scores: list[tuple[float, float]] = []  # Each model's log-likelihood and objective.
    stop_reason, soft = "max_iter", recipe.method == "baum-welch"
    try:
        with Progress(recipe.max_iter + 1, "EM", progress) as bar:
            for k in range(recipe.max_iter + 1):
                if k and k == recipe.max_iter and soft:  # No update follows, so the forward pass is enough.
                    counts, score = None, batch_log_likelihood(model, recipe.data)
                else:
                    counts = recipe.counts(model)
                    score = counts.log_likelihood
                    notes.after_e_step(model, counts, k)
                likelihood = score if soft else batch_log_likelihood(model, recipe.data)
                scores.append((likelihood, score + log_prior(model, recipe.pseudocount)))
                history.record(k, model)
                bar.advance()
                gain = (scores[k][1] - scores[k - 1][1]) / recipe.data.n_observed
                if k and recipe.tol is not None and gain <= recipe.tol:
                    stop_reason = "converged"
                    break
                if counts and k < recipe.max_iter:
                    model = recipe.update(model, counts)
                    notes.after_m_step(model, counts, k + 1)
    except KeyboardInterrupt:
        if not history:
            raise
        stop_reason = "interrupted"
    if len(history) > 1:
        notes.compare(history[0], history[-1])
    collapsed = notes.collapsed(history[-1], len(history) - 1, recipe.data.values)
    likelihoods, objectives = read_only(np.array(scores[: len(history)]).T.copy())
    found = tuple(note for note in notes.found if note.iteration < len(history))
    return Run(history, likelihoods, objectives, stop_reason, found, collapsed)
