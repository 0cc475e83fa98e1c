"""A run or its restarts under other labels. EM does not read labels, so it is not run again."""

from dataclasses import replace
from typing import Any

from hmmviz.learning.baum_welch import BaumWelch
from hmmviz.learning.restarts import Restarts
from hmmviz.learning.run import History, Run
from hmmviz.model import HMM
from hmmviz.model.sequences import Batch


def renamed(found: Run | Restarts, like: HMM) -> Run | Restarts:
    """The same runs, with the states and symbols of `like`."""
    runs = found.runs if isinstance(found, Restarts) else (found,)
    old = runs[0].algorithm
    algorithm = replace(old, data=Batch(like.emission, old.data.values, old.data.bounds))
    names = dict(zip(runs[0].model.states, like.states, strict=True))
    runs = tuple(
        replace(
            run,
            models=_RenamedHistory(run.models, algorithm, like),
            notes=tuple(replace(note, states=tuple(map(names.get, note.states))) for note in run.notes),
        )
        for run in runs
    )
    return replace(found, runs=runs) if isinstance(found, Restarts) else runs[0]


class _RenamedHistory(History):
    """Relabels each model as it is read, since a search may hold many thousands."""

    def __init__(self, models: History, algorithm: BaumWelch, like: HMM) -> None:
        super().__init__(algorithm)
        self._models: History = models._models if isinstance(models, _RenamedHistory) else models
        self._like, self._length = like, len(models)

    @property
    def kept(self) -> list[int]:
        return self._models.kept

    def __getitem__(self, k: Any) -> Any:
        k = range(len(self))[k]
        if isinstance(k, range):
            return [self[each] for each in k]
        if k not in self._kept:
            model, like = self._models[k], self._like
            emission = model.emission if model.symbols == like.symbols else model.emission.probabilities
            model = model.replace(states=like.states, symbols=like.symbols, emission=emission)
            if k not in self._models.kept:
                return model
            self._kept[k] = model
        return self._kept[k]
