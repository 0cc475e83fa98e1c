"""What the views of one sequence share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from hmmviz.drawing.view import View
from hmmviz.inference import Backward, Forward, Path, Paths, Posterior, Viterbi

Result = TypeVar("Result", bound=Path | Paths | Forward | Backward | Viterbi | Posterior)


@dataclass(frozen=True, eq=False)
class SequenceView(View[Result]):
    """A view of a result that was computed from one model and one sequence."""

    @property
    def observations(self) -> Sequence[Any]:
        """The result's sequence."""
        return self.subject.observations
