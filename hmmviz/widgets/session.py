"""What a live player holds in the kernel: the view, its history of edits, and the answer to each control."""

from dataclasses import replace
from typing import Any

from hmmviz.datasets import examples
from hmmviz.drawing.practice import practice_of
from hmmviz.drawing.view import Control, View, views_of
from hmmviz.explain.decoders import disagreement_found
from hmmviz.explain.numbers import read_number
from hmmviz.explain.step import Entry
from hmmviz.explain.voice import LANGUAGES, NOTATIONS, Complaint
from hmmviz.export.frames import Camera, Json, control_json, outline
from hmmviz.export.saving import MOST_FRAMES, SUFFIXES
from hmmviz.inference import disagreement
from hmmviz.model import HMM
from hmmviz.widgets import editing, typed

MOST_UNDONE = 100
MOST_RELABELLED = 60


class Session:
    """Every change builds and draws the new view first, so a failure leaves the last good one in place."""

    def __init__(self, view: View, step: int) -> None:
        self.view, self.step = view, step
        self.version = 0
        self._original = view
        self._history: list[View] = []
        self._before: View | None = None
        self._gesture: tuple[object, View, list[View]] = None, view, []
        self._pages: dict[str, int] = {}
        self._left: tuple[View, int] | None = None  # where to return to from practice
        self._camera = Camera(live=True)

    def frame(self, step: int) -> Json:
        """One step of the present view."""
        return self._camera.frame(self.view, step, self._before, self._pages)

    def state(self) -> Json:
        """All that the front end needs to show the present step."""
        view, say = self.view, self.view.voice
        before, after = self._controls()
        formats = [suffix for suffix in SUFFIXES if suffix != ".json" or view.model is not None]
        return outline(view, self.step, live=True) | {
            "version": self.version,
            "frames": [self.frame(self.step)],
            "controls": {"before": before, "after": after},
            "labels": self._labels(),
            "formats": [(suffix, say(f"format{suffix}")) for suffix in formats],
            "mostFrames": MOST_FRAMES,
        }

    def act(self, name: str, value: Any, gesture: object = None) -> tuple[Json, str]:
        """Use a control; return the new state and a notice. One `gesture`, such as a drag, is one edit."""
        earlier = vars(self).copy()
        try:
            if gesture is not None and gesture == self._gesture[0]:
                _, self.view, self._history = self._gesture
            self._gesture = gesture, self.view, self._history
            notice = self._apply(name, value)
            self.version += 1
            self.step = min(self.step, len(self.view) - 1)
            return self.state(), notice
        except BaseException:
            vars(self).update(earlier)
            raise

    def _apply(self, name: str, value: Any) -> str:
        view = self.view
        if name == "view":
            self.view, self._before = view.sibling(value), None
            self.step = self.view.step_from(view, self.step)
        elif name in ("language", "notation", "tables") or name in view.choices:
            self.view, self.step = view.act(name, value, self.step)
            if self._before is not None:
                self._before = self._dressed(self._before)
        elif name == "practise":
            self._toggle_practice()
        elif name == "undo":
            self.view, self._before, self._history = (
                self._dressed(self._history[-1]),
                view,
                self._history[:-1],
            )
        elif name == "reset":
            self._edit(self._dressed(self._original))
        elif name == "page":
            table, axis, count = value
            page = self._pages.get(f"{table}.{axis}", 0) + 1
            self._pages = {key: other for key, other in self._pages.items() if key != f"{table}.{axis}"}
            if page < count:
                self._pages[f"{table}.{axis}"] = page
        elif name == "find":
            found = disagreement(self._model)
            if found.observations is not None:
                self._edit(view.recomputed(self._model, found.observations))
            return disagreement_found(found, view.voice)
        elif name in ("entry", "observations", "example", "add", "remove", "rename"):
            self._edit(self._edited(name, value))
        else:
            changed, self.step = view.act(name, value, self.step)
            if changed.subject is view.subject:
                self.view = changed
            else:
                self._edit(changed)
        return ""

    @property
    def _model(self) -> HMM:
        assert self.view.model is not None
        return self.view.model

    def _toggle_practice(self) -> None:
        view, self._before = self.view, None
        if self._left:
            (left, self.step), self._left = self._left, None
            self.view = replace(left, language=view.language, notation=view.notation)
        elif practice := practice_of(view):
            self.view, self.step, self._left = practice, 0, (view, self.step)

    def _edit(self, changed: View) -> None:
        self._history = [*self._history[-MOST_UNDONE:], self.view]
        self.view, self._before = changed, self.view if type(changed) is type(self.view) else None

    def _edited(self, name: str, value: Any) -> View:
        view, model, observations = self.view, self._model, self.view.observations
        match name, value:
            case "entry", [table, row, column, text]:
                model = editing.with_entry(model, Entry(table, row, column), read_number(text))
            case "observations", text:
                observations = typed.from_text(text, model)
            case "example", key:
                example = examples.ALL[key]()
                changed = view.recomputed(example.model, example.observations)
                return changed.knowing(example.true_states)
            case "add", kind:
                model = editing.added(model, kind, view.voice(f"editor.new_{kind}"))
            case "remove", [kind, index]:
                if kind == "symbols" and model.symbols and model.symbols[index] in list(observations or ()):
                    raise Complaint("error.symbol_in_use", symbol=model.symbols[index])
                model = editing.removed(model, kind, index)
            case "rename", [kind, index, text]:
                old, model = getattr(model, kind)[index], editing.renamed(model, kind, index, text.strip())
                return view.renamed(model, kind, old, getattr(model, kind)[index])
        return view.recomputed(model, observations)

    def _dressed(self, other: View) -> View:
        """An earlier view, with the switches as they stand now."""
        view = self.view
        if type(other) is not type(view):
            other = other.sibling(view.name) if view.name in views_of(other.subject) else other
        switches = ["language", "notation", "tables", *(view.choices.keys() & other.choices.keys())]
        return replace(other, **{name: getattr(view, name) for name in switches})

    def _controls(self) -> tuple[list[Json], list[Json]]:
        """The shared controls that go before and after the view's own."""
        view, say = self.view, self.view.voice
        before, after = [], []
        if len(names := views_of(view.subject)) > 1:
            choices = {name: say(f"view.{name}") for name in names}
            before.append(Control("switch", "view", say("editor.view"), view.name, choices, "header"))
        if view.editable:
            observations = view.observations
            if observations is not None and len(observations) <= typed.MOST_TYPED:
                before.append(
                    Control(
                        "field",
                        "observations",
                        say("editor.observations"),
                        typed.as_text(observations, self._model),
                    )
                )
            if view.takes_examples:
                titles = {key: say(f"example.{key}") for key in examples.ALL}
                before.append(Control("menu", "example", say("editor.example"), None, titles))
            if view.decodes and self._model.symbols is not None:
                after.append(Control("button", "find", say("editor.find")))
        if view.editable or (self._history and not self._left):
            after += [
                Control("button", name, say(f"editor.{name}"), disabled=not self._history)
                for name in ("undo", "reset")
            ]
        if view.model is not None:
            after.append(
                Control(
                    "button",
                    "tables",
                    say("editor.hide" if view.tables else "editor.unhide"),
                    not view.tables,
                )
            )
        if self._left or practice_of(view):
            words = say("editor.stop_practising" if self._left else "editor.practise")
            after.append(Control("button", "practise", words, place="footer"))
        notations = {name: say(f"notation.{name}") for name in NOTATIONS}
        after.append(Control("menu", "notation", say("notation.label"), view.notation, notations, "footer"))
        after.append(
            Control("switch", "language", say("editor.language"), view.language, LANGUAGES, "header")
        )
        return [control_json(control) for control in before], [control_json(control) for control in after]

    def _labels(self) -> list[Json]:
        say = self.view.voice
        groups = {"states": self._model.states, "symbols": self._model.symbols} if self.view.editable else {}
        return [
            {
                "kind": kind,
                "title": say(f"editor.{kind}"),
                "add": say(f"editor.add_{kind}"),
                "labels": list(map(str, labels)),
            }
            for kind, labels in groups.items()
            if labels is not None and len(labels) <= MOST_RELABELLED
        ]
