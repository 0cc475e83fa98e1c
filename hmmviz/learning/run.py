"""A run of EM, with its whole history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from hmmviz.arrays import Array, read_only
from hmmviz.inference.forward import batch_log_likelihood
from hmmviz.inference.result import step_index
from hmmviz.language import say
from hmmviz.learning.baum_welch import BaumWelch, Counts, Method, log_prior
from hmmviz.learning.leaps import unpacked
from hmmviz.learning.notes import Note, inseparable
from hmmviz.model import HMM, Observations
from hmmviz.model.tabular import Tabular

StopReason = Literal["converged", "max_iter", "interrupted"]

HISTORY = 4_000_000  # Parameters that a run keeps (32 MB). Models beyond that are recomputed when read.
ALL_HISTORIES = 10 * HISTORY  # The same, for all the runs of one search.
FEWEST_KEPT = 4  # Models, however large they are.


class History(Sequence[HMM]):
    """The models of a run. When they are large it keeps evenly spaced ones, and replays EM for the rest."""

    def __init__(self, algorithm: BaumWelch, runs: int = 1) -> None:
        self.algorithm = algorithm
        self._capacity = min(HISTORY, ALL_HISTORIES // runs)  # The runs of one search share one limit.
        self._kept: dict[int, HMM | Array] = {}  # A row from a leap becomes a model when it is read.
        self._spacing = 1
        self._length = 0
        self._replayed: dict[int, HMM] = {}  # The last model read, so that stepping forward is cheap.

    @cached_property
    def _room(self) -> int:
        return max(FEWEST_KEPT, self._capacity // (self[0].n_parameters + 1))

    def record(self, k: int, model: HMM | Array) -> None:
        """Make `model` number k, and the last."""
        self._kept[k] = model
        self._length = k + 1
        if (k - 1) % self._spacing:
            self._kept.pop(k - 1, None)
        if len(self._kept) > FEWEST_KEPT and len(self._kept) > self._room:
            self._spacing *= 2
            self._kept = {n: kept for n, kept in self._kept.items() if n % self._spacing == 0 or n == k}

    def extend(self, rows: Array) -> None:
        """Record the models of a leap."""
        if self._spacing == 1 and len(self._kept) + len(rows) <= self._room:
            self._kept.update(enumerate(rows.copy(), self._length))
            self._length += len(rows)
        else:
            for row in rows:
                self.record(self._length, row.copy())

    @property
    def kept(self) -> list[int]:
        """The numbers of the models that are held, in order. Reading any other replays EM."""
        return sorted(k for k in self._kept if k < self._length)  # An interrupt may leave one more.

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, k: Any) -> Any:
        k = range(self._length)[k]
        if isinstance(k, range):
            return [self[each] for each in k]
        if k not in self._kept:
            return self._make(k)
        if isinstance(row := self._kept[k], np.ndarray):
            self._kept[k] = unpacked(row, self[0])
        return self._kept[k]

    def _make(self, k: int) -> HMM:
        """A model that is not held, by replaying EM from the nearest one before it."""
        nearest = max(n for n in [*self._kept, *self._replayed] if n <= k)
        model: HMM = self._replayed.get(nearest) or self[nearest]
        for _ in range(k - nearest):
            model = self.algorithm.m_step(model, self.algorithm.e_step(model))
        self._replayed = {k: model}
        return model

    def __iter__(self) -> Iterator[HMM]:
        return (self[k] for k in range(self._length))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and all(map(HMM.__eq__, self, other))

    def __repr__(self) -> str:
        return f"<{self._length:,} models>"


class Scores:
    """Each model's log-likelihood and objective, which its E-step finds on the way.

    The last model of a run that reaches `max_iter` has no E-step, so it is scored when a score is first read.
    """

    def __init__(self, algorithm: BaumWelch) -> None:
        self.algorithm = algorithm
        self.pairs: list[tuple[float, float]] = []
        self.unscored: HMM | None = None
        self.interrupted = False

    def add(self, model: HMM, counted: float) -> None:
        """`counted` is the score that the model's E-step found."""
        self.pairs.append(self._pair(model, counted))

    def _pair(self, model: HMM, counted: float | None = None) -> tuple[float, float]:
        algorithm = self.algorithm
        likelihood = counted if algorithm.method == "baum-welch" else None
        if likelihood is None:
            likelihood = batch_log_likelihood(model, algorithm.data)
        score = likelihood if counted is None else counted
        return likelihood, score + log_prior(model, algorithm.pseudocount)

    @property
    def converged(self) -> bool:
        """Whether the last update gained no more than `tol` for each observation."""
        return self._has_converged(self.pairs)

    def _has_converged(self, pairs: list[tuple[float, float]]) -> bool:
        tol = self.algorithm.tol
        if tol is None or len(pairs) < 2:
            return False
        return (pairs[-1][1] - pairs[-2][1]) / self.algorithm.data.n_observed <= tol

    @cached_property
    def final(self) -> tuple[Array, Array, StopReason]:
        """Two threads may be in here at once, so it changes nothing."""
        pairs = self.pairs if self.unscored is None else [*self.pairs, self._pair(self.unscored)]
        likelihoods, objectives = read_only(np.array(pairs).T.copy())
        return (
            likelihoods,
            objectives,
            "interrupted" if self.interrupted else "converged" if self._has_converged(pairs) else "max_iter",
        )


@dataclass(frozen=True, eq=False, repr=False)
class Run(Tabular):
    """n updates give n + 1 `models`, `log_likelihoods` and `objectives`, starting with the given model's."""

    models: History
    _scores: Scores
    _notes: tuple[Note, ...]
    _last_m_step: tuple[HMM, dict[str, Array]] | None

    @property
    def log_likelihoods(self) -> Array:
        return self._scores.final[0]

    @property
    def objectives(self) -> Array:
        """What each update raises: the log-likelihood (in Viterbi training, the path's) plus the prior."""
        return self._scores.final[1]

    @property
    def stop_reason(self) -> StopReason:
        return self._scores.final[2]

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        """What went wrong, if anything did."""
        return *self._notes, *inseparable(self.models)

    @cached_property
    def collapsed(self) -> bool:
        """Whether the last model has a state on a spike. Only the floor then bounds its likelihood."""
        if not (self.n_updates and self.algorithm.data.emission.provides("collapsed")):
            return False
        algorithm = self.algorithm
        model, sums = self._last_m_step or (self.model, self.counts(self.n_updates - 1).emission)
        return model.emission.collapsed(sums, algorithm.frozen, algorithm.data.values, model.exits)

    @property
    def model(self) -> HMM:
        """The last model."""
        return self.models[-1]

    @property
    def log_likelihood(self) -> float:
        """The last model's log-likelihood."""
        return float(self.log_likelihoods[-1])

    @property
    def n_updates(self) -> int:
        return len(self.models) - 1

    @property
    def n_parameters(self) -> int:
        """The model's `n_parameters`, less those that `stationary` or `memory` ties to others."""
        model, algorithm = self.model, self.algorithm
        if not algorithm.memory:
            return model.emission.n_parameters + model.n_states - (model.stop is None)
        return model.n_parameters - algorithm.stationary * (model.n_states - 1)

    @property
    def algorithm(self) -> BaumWelch:
        """The data, the settings and the two half-steps."""
        return self.models.algorithm

    @property
    def method(self) -> Method:
        return self.algorithm.method

    @property
    def sequences(self) -> tuple[Observations, ...]:
        """The data, already encoded: pass it to any call as `*run.sequences`."""
        return self.algorithm.data.sequences

    @property
    def n_observations(self) -> int:
        """The number of steps that are not missing."""
        return self.algorithm.data.n_observed

    @property
    def settings(self) -> dict[str, Any]:
        """`baum_welch(other_start, *run.sequences, **run.settings)` repeats the run from another start."""
        algorithm = self.algorithm
        names = ["max_iter", "tol", "pseudocount"]
        names += ["stationary"] * algorithm.stationary + ["memory"] * (not algorithm.memory)
        return {name: getattr(algorithm, name) for name in names} | {"freeze": dict(algorithm.frozen)}

    def counts(self, k: int) -> Counts:
        """The E-step under `models[k]`, from which `models[k + 1]` was made."""
        return self.algorithm.e_step(self.models[step_index(k, len(self.models))])

    def __repr__(self) -> str:
        first, last = self.log_likelihoods[[0, -1]]
        fit, reason = (
            {"first": f"{first:.6g}", "last": f"{last:.6g}"},
            say(f"printed.stop.{self.stop_reason}"),
        )
        head = say("printed.run", method=self.method, n=f"{self.n_updates:,}", reason=reason, **fit)
        return "\n  ".join([head, *map(str, self.notes)])
