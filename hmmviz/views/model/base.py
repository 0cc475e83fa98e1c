"""What the views of a model share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from hmmviz.drawing.view import View
from hmmviz.model import HMM


@dataclass(frozen=True, eq=False)
class ModelView(View):
    """A view whose subject is the model itself."""

    @property
    def model(self) -> HMM:
        return self.subject

    @property
    def poster(self) -> int:
        return 0

    def recomputed(self, model: HMM, observations: Sequence[Any] | None) -> Self:
        return replace(self, subject=model)
