"""Running EM for a user: checking the settings, deciding when to stop, and keeping a record."""

import math
from threading import Event
from typing import Any

from hmmviz.inference.result import read
from hmmviz.language import say
from hmmviz.learning.baum_welch import BaumWelch
from hmmviz.learning.freezing import Freeze, frozen_masks
from hmmviz.learning.leaps import Leaps, unpacked
from hmmviz.learning.memoryless import MemorylessBaumWelch, MemorylessViterbiTraining
from hmmviz.learning.notes import Notes
from hmmviz.learning.progress import Progress
from hmmviz.learning.run import History, Run, Scores
from hmmviz.learning.stationary import StationaryBaumWelch
from hmmviz.learning.viterbi_training import ViterbiTraining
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
    stationary: bool = False,
    memory: bool = True,
) -> Run:
    """Fit a model to unlabelled sequences by EM, starting from `model`.

    It stops when an update gains less than `tol` per observation, or after `max_iter` updates.
    `pseudocount` is added to the expected count of every probability that is not 0. `freeze` names tables
    to leave alone, or maps names to masks. With `stationary`, the start is always the chain's stationary
    distribution. Without `memory`, every step picks its state afresh, which is a plain mixture model.
    An interrupt returns the updates made so far.
    """
    kind = kind_of(stationary, memory)
    algorithm = prepare(kind, model, read(model, *sequences), max_iter, tol, pseudocount, freeze)
    return train(model, algorithm, progress)


def viterbi_training(
    model: HMM,
    *sequences: Any,
    max_iter: int = 100,
    tol: float | None = 1e-6,
    pseudocount: float = 0.0,
    freeze: Freeze = None,
    progress: bool = True,
    memory: bool = True,
) -> Run:
    """Like `baum_welch`, but counting along the best path alone. The likelihood itself may fall."""
    kind = ViterbiTraining if memory else MemorylessViterbiTraining
    algorithm = prepare(kind, model, read(model, *sequences), max_iter, tol, pseudocount, freeze)
    return train(model, algorithm, progress)


def kind_of(stationary: bool, memory: bool) -> type[BaumWelch]:
    """The Baum-Welch for these options. A chain with no memory is always stationary."""
    if not memory:
        return MemorylessBaumWelch
    return StationaryBaumWelch if stationary else BaumWelch


def prepare(
    kind: type[BaumWelch],
    model: HMM,
    data: Batch,
    max_iter: int,
    tol: float | None,
    pseudocount: float,
    freeze: Freeze,
) -> BaumWelch:
    """Check a run's settings."""
    if not data.n_observed:
        raise ValueError(say("refused.all_missing"))
    return kind(
        data,
        whole_number(max_iter, "max_iter", least=0),
        None if tol is None else non_negative(tol, "tol"),
        non_negative(pseudocount, "pseudocount"),
        frozen_masks(model, freeze),
    )


def train(
    model: HMM,
    algorithm: BaumWelch,
    progress: bool = False,
    runs: int = 1,
    leaps: Leaps | None = None,
    halt: Event | None = None,
) -> Run:
    """Iterate from `model` until the gain is small. `runs` is how many runs are being kept.

    Setting `halt` interrupts a run on another thread.
    """
    model = algorithm.first_model(model)
    history, scores, notes = History(algorithm, runs), Scores(algorithm), Notes(algorithm.frozen)
    iterations, last = algorithm.iterations(model), algorithm.max_iter
    resume = misses = 0
    try:
        with Progress(last + 1, "EM", progress, halt) as bar:
            while True:
                if leaps and resume <= (first := len(history)) < last:
                    model = _leap(leaps, model, history, scores, notes, bar)
                    # A leap that gets nowhere wastes an iteration, so each such leap lengthens the wait.
                    misses = 0 if len(history) > first else misses + 1
                    resume = first + misses
                    if scores.converged:
                        break
                    iterations = algorithm.iterations(model)
                k = len(history)
                if k and k == last and algorithm.method == "baum-welch":
                    history.record(k, model)
                    scores.unscored = model
                    break
                counts, updated = next(iterations)
                notes.after_e_step(model, counts, k)
                scores.add(model, counts.log_likelihood)
                history.record(k, model)
                bar.advance()
                if scores.converged or k == last:
                    break
                model = updated
                notes.after_m_step(model, counts, k + 1)
    except KeyboardInterrupt:
        if not history:
            raise
        scores.interrupted, scores.pairs = True, scores.pairs[: len(history)]
        scores.unscored = history[-1] if len(history) > len(scores.pairs) else None
    found = tuple(note for note in notes.found if note.iteration < len(history))
    return Run(history, scores, found, notes.m_steps.get(len(history) - 1))


def _leap(leaps: Leaps, model: HMM, history: History, scores: Scores, notes: Notes, bar: Progress) -> HMM:
    """Record the plain iterations from `model` on, and return the next model if the run goes on."""
    first, before = len(history), scores.pairs[-1][1] if scores.pairs else -math.inf
    found, rows = leaps.from_model(model, leaps.algorithm.max_iter - first, before, notes)
    if not found:
        return model
    scores.pairs += zip(found, found, strict=True)
    history.record(first, model)
    history.extend(rows[:-1])
    bar.advance(len(found))
    return model if scores.converged else unpacked(rows[-1].copy(), model)
