"""A run or its restarts under other labels. EM does not read labels, so it is not run again."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from hmmviz.learning.baum_welch import BaumWelch
from hmmviz.learning.restarts import Restarts
from hmmviz.learning.run import History, Run
from hmmviz.model import HMM
from hmmviz.model.sequences import Batch

Found = TypeVar("Found", Run, Restarts)


def renamed(found: Found, like: HMM, order: Sequence[int] = ()) -> Found:
    """The same runs, with the states and symbols of `like`.

    With `order`, state `order[i]` also moves to place i. The masks of `freeze` do not move with it.
    """
    runs = found.runs if isinstance(found, Restarts) else (found,)
    model, algorithm, data = runs[0].model, runs[0].algorithm, runs[0].algorithm.data
    if like.symbols != model.symbols:
        algorithm = replace(algorithm, data=Batch(like.emission, data.values, data.bounds))
    names = dict(zip((model.permute(order) if order else model).states, like.states, strict=True))
    runs = tuple(
        replace(
            run,
            models=_RenamedHistory(run.models, algorithm, like, order),
            _notes=tuple(replace(note, states=tuple(map(names.get, note.states))) for note in run._notes),
        )
        for run in runs
    )
    return replace(found, runs=runs) if isinstance(found, Restarts) else runs[0]  # type: ignore[call-arg]


class _RenamedHistory(History):
    """Relabels each model as it is read, since a search may hold many thousands."""

    def __init__(self, models: History, algorithm: BaumWelch, like: HMM, order: Sequence[int]) -> None:
        super().__init__(algorithm)
        self._models: History = models
        self._order: Sequence[int] = order
        if isinstance(models, _RenamedHistory) and not order:  # Renaming again must not make reading slower.
            self._models, self._order = models._models, models._order
        self._like, self._length = like, len(models)

    @property
    def kept(self) -> list[int]:
        return self._models.kept

    def _make(self, k: int) -> HMM:
        model = self._models[k].permute(self._order) if self._order else self._models[k]
        model = model.replace(states=self._like.states, symbols=self._like.symbols)
        if k in self._models.kept:
            self._kept[k] = model
        return model
