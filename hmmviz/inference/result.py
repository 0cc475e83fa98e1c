"""What the results of all algorithms share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from hmmviz._compiled import Blocks
from hmmviz.arrays import Array, exp, read_only
from hmmviz.language import say
from hmmviz.model import HMM
from hmmviz.model.checks import MAX_CELLS, check_size
from hmmviz.model.hmm import check_model
from hmmviz.model.sequences import Batch, abridged
from hmmviz.model.tabular import Tabular


class ImpossibleSequence(ValueError):
    """No path can produce the sequence. `step` is where the last one dies; it and `sequence` count from 0."""

    def __init__(self, message: str, step: int = 0, sequence: int = 0) -> None:
        super().__init__(message)
        self.step = step
        self.sequence = sequence


def read(model: HMM, *sequences: Any, keep: bool = True) -> Batch:
    """Check and encode sequences for a model. To `keep` them is to own a copy, safe from the caller."""
    return Batch.of(check_model(model).emission, sequences, keep)


def check_table(model: HMM, steps: int) -> None:
    if (cells := steps * model.n_states) > MAX_CELLS:
        what = f"A table of {steps:,} steps by {model.n_states} states"
        check_size(cells, what, "log_likelihood needs no table; for the rest, split the sequence.")


@dataclass(frozen=True, eq=False, repr=False)
class Result(Tabular):
    """A model and one sequence. Tables are T×N, read-only, and computed when first read."""

    model: HMM
    data: Batch

    @property
    def length(self) -> int:
        """T, the number of steps."""
        return len(self.data.values)

    @cached_property
    def observations(self) -> list[Any]:
        """The sequence as labels or numbers, with None at each gap."""
        return self.model.emission.decode(self.data.values)

    @cached_property
    def log_emissions(self) -> Array:
        """log b_i(y_t), or 0 where y_t is missing."""
        log_b, rows = self._blocks().log_table()
        return read_only(log_b.take(rows, axis=0))

    def _blocks(self) -> Blocks:
        """The sequence, for a loop that will fill a whole table."""
        check_table(self.model, self.length)
        return self.data.blocks(self.model.emission)

    def _summary(self, detail: str) -> str:
        kind, steps = type(self).__name__, f"{self.length:,}"
        return say("printed.result", kind=kind, steps=steps, n=self.model.n_states, detail=detail)


@dataclass(frozen=True, eq=False, repr=False)
class Scored(Result):
    """A result that holds one sequence of states x, with log P(x, y)."""

    indices: Array
    log_probability: float

    @cached_property
    def path(self) -> list[Any]:
        """The states' names."""
        return self.model.names(self.indices)

    @property
    def probability(self) -> float:
        """P(x, y). It is 0.0 where a float cannot hold it; `log_probability` is exact at any length."""
        return float(exp(np.asarray(self.log_probability)))


@dataclass(frozen=True, eq=False, repr=False)
class Path(Scored):
    """One path on its own, with no trellis behind it."""

    def __repr__(self) -> str:
        names = abridged(self.model.names(self.indices[:12]), len(self.indices))
        return say("printed.path", names=names, value=f"{self.log_probability:.6g}")


R = TypeVar("R", bound=Result)


@dataclass(frozen=True, eq=False, repr=False)
class Each(Sequence[R], Tabular):
    """One result for each of many sequences, cut from shared arrays when it is asked for."""

    model: HMM
    data: Batch

    @property
    def bounds(self) -> Array:
        """Sequence s has the steps from `bounds[s]` up to `bounds[s + 1]`."""
        return self.data.bounds

    @abstractmethod
    def _result(self, s: int, data: Batch, steps: slice) -> R: ...

    def __len__(self) -> int:
        return len(self.data)

    def __getitem__(self, s: Any) -> Any:
        s = range(len(self))[s]
        if isinstance(s, range):
            return [self[each] for each in s]
        return self._result(s, self.data.part(s, s + 1), self.data.spans[s])

    def __repr__(self) -> str:
        steps = f"{len(self.data.values):,}"
        return say("printed.batch", kind=type(self).__name__, n=f"{len(self):,}", steps=steps)


def step_index(t: int, length: int) -> int:
    """A Python index into `length` steps, as a number from 0."""
    if not -length <= t < length:
        raise ValueError(f"Step {t} is out of range: there are {length:,}, counted from 0.")
    return t % length
