"""What the views of one sequence share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from hmmviz.drawing.view import View


@dataclass(frozen=True, eq=False)
class SequenceView(View):
    """A view of a result that was computed from one model and one sequence."""

    @property
    def observations(self) -> Sequence[Any]:
        """The result's sequence."""
        return self.subject.observations
