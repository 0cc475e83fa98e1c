"""A view as the user has edited it, and the edits that lead from one draft to the next."""

from dataclasses import dataclass, replace
from typing import Any, Self

from hmmviz.datasets import examples
from hmmviz.drawing.view import View
from hmmviz.explain.step import Entry
from hmmviz.explain.tables import headings
from hmmviz.explain.voice import Complaint
from hmmviz.model import HMM
from hmmviz.player import editing, pasted, typed

EDITS = ("entry", "observations", "example", "add", "remove", "rename")


@dataclass(frozen=True)
class Draft:
    """Beside the view stands what its model and observations do not tell.

    That is the `example` that was picked, each label `renamed` since as (kind, old, new), and the entries
    that are `held` because they were just typed. A draft is `restored` if it came straight from saved work.
    """

    view: View
    example: str | None = None
    renamed: tuple[tuple[editing.Kind, Any, Any], ...] = ()
    held: tuple[Entry, ...] = ()
    restored: bool = False

    @property
    def model(self) -> HMM:
        assert self.view.model is not None
        return self.view.model

    def edited(self, name: str, value: Any, dragged: bool = False) -> Self:
        """The draft after one of `EDITS`. An entry that is `dragged` moves all the rest of its row."""
        view, model = self.view, self.model
        match name, value:
            case "entry", [table, row, column, text] if dragged:
                return self.recomputed(editing.with_entry(model, Entry(table, row, column), float(text)))
            case "entry", [table, row, column, text]:
                rows = ["π"] if table == "start" else model.states
                values = pasted.entries(
                    text, Entry(table, row, column), rows, headings(model, view.voice)[table]
                )
                model, held = editing.with_entries(model, values, self.held)
                return replace(self.recomputed(model), held=held)
            case "observations", text:
                return replace(self, view=view.recomputed(model, typed.from_text(text, model)))
            case "example", key:
                example = examples.ALL[key]()
                view = view.recomputed(example.model, example.observations).knowing(example.true_states)
                return type(self)(view, key)
            case "add", kind:
                return self.recomputed(editing.added(model, kind, view.voice(f"editor.new_{kind}")))
            case "remove", [kind, index]:
                label = getattr(model, kind)[index]
                if kind == "symbols" and label in list(view.observations or ()):
                    raise Complaint("error.symbol_in_use", symbol=label)
                return self.recomputed(editing.removed(model, kind, index))
            case "rename", [kind, index, text]:
                old, model = getattr(model, kind)[index], editing.renamed(model, kind, index, text.strip())
                change = kind, old, getattr(model, kind)[index]
                return replace(self, view=view.renamed(model, *change), renamed=(*self.renamed, change))
        raise ValueError(f"{name} cannot take {value!r}.")

    def recomputed(self, model: HMM) -> Self:
        """The draft with another model."""
        return replace(self, view=self.view.recomputed(model, self.view.observations), held=())
