"""What a live player holds in the kernel: the view, its history of edits, and the answer to each control."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from hmmviz.drawing.view import View, views_of
from hmmviz.explain.voice import Complaint
from hmmviz.inference import disagreement
from hmmviz.player import toolbar, work
from hmmviz.player.draft import EDITS, Draft
from hmmviz.player.frames import Json, frame, outline
from hmmviz.practice.views.player import PracticeView, practice_of
from hmmviz.views.decoders.words import disagreement_found

MOST_UNDONE = 100
_SWITCHES = ("language", "notation", "tables")


class Session:
    """Every change builds and draws the new view first, so a failure leaves the last good one in place.

    For that, attributes are replaced and never changed in place.
    """

    def __init__(self, view: View, step: int) -> None:
        self.original, self.step = view, step
        self.version = 0
        self._draft = Draft(view)
        self._history: list[Draft] = []
        self._before: View | None = None
        self._gesture: tuple[object, Draft, list[Draft]] = None, self._draft, []
        self._pages: dict[str, int] = {}
        self._left: tuple[View, int] | None = None  # where to return to from practice
        self._blanks: Json = {}  # the progress in each exercise, by its fingerprint
        self._last_action: object = None
        self._rearranged = 0  # the version at which a control or an index last changed its meaning

    @property
    def view(self) -> View:
        """The view on show."""
        return self._draft.view

    @view.setter
    def view(self, view: View) -> None:
        self._draft = replace(self._draft, view=view)

    @property
    def restored(self) -> bool:
        """Whether the last edit was that saved work came back."""
        return self._draft.restored

    def frame(self, step: int) -> Json:
        """One step of the present view."""
        return frame(self.view, step, live=True, before=self._before, pages=self._pages)

    def state(self) -> Json:
        """All that the front end needs to show the present step."""
        view, practising = self.view, self._left is not None
        return outline(view, self.step, live=True) | {
            "version": self.version,
            "frames": [self.frame(self.step)],
            "controls": toolbar.controls(view, bool(self._history) and not practising, practising),
            "labels": toolbar.labels(view),
        }

    def act(self, name: str, value: Any, gesture: object = None, seen: int | None = None) -> tuple[Json, str]:
        """Use a control; return the new state and a notice. One `gesture`, such as a drag, is one edit.

        `seen` is the version that was on screen. An action does not count twice on one version, as it would
        in a double click, nor once what it was aimed at has gone.
        """
        if seen is not None and gesture is None and (name, value, seen) == self._last_action:
            return self.state(), ""
        if seen is not None and seen < self._rearranged and name not in ("view", *_SWITCHES):
            raise Complaint("error.too_late")
        earlier, view = vars(self).copy(), self.view
        try:
            if gesture is not None and gesture == self._gesture[0]:
                _, self._draft, self._history = self._gesture
            self._gesture = gesture, self._draft, self._history
            notice = self._apply(name, value, gesture is not None)
            self.version += 1
            self._last_action = name, value, seen
            relabelled = name not in ("rename", "add") and _labels(view) != _labels(self.view)
            if relabelled or type(self.view) is not type(view):
                self._rearranged = self.version
            self.step = min(self.step, len(self.view) - 1)
            return self.state(), notice
        except BaseException:
            vars(self).update(earlier)
            raise

    def work(self) -> Json | None:
        """The user's edits and answers as plain data, for the action "restore". None if there are none."""
        view, step = self._left or (self.view, self.step)
        done = work.edits_of(replace(self._draft, view=view), self.original)
        if blanks := {key: progress for key, progress in self._blanks.items() if progress}:
            done["blanks"] = blanks
        place = {"switches": work.switches_of(view), "step": step, "practising": self._left is not None}
        return done | place if done else None

    def _apply(self, name: str, value: Any, dragged: bool) -> str:
        view = self.view
        if name == "view":
            self.view, self._before = view.picked(self.step).sibling(value), None
            self.step = self.view.step_from(view, self.step)
        elif name in _SWITCHES or name in view.choices:
            self.view, self.step = view.act(name, value, self.step)
            if self._before is not None:
                self._before = self._dressed(self._before)
        elif name == "practise":
            self._toggle_practice()
        elif name == "undo":
            if self._history:
                *self._history, self._draft = self._history
                self.view, self._before = self._dressed(self.view, view), view
        elif name == "reset":
            self._edit(Draft(self._dressed(self.original)))
        elif name == "restore":
            self._restore(value)
        elif name == "page":
            table, axis, count = value
            page = self._pages.get(f"{table}.{axis}", 0) + 1
            self._pages = {key: other for key, other in self._pages.items() if key != f"{table}.{axis}"}
            if page < count:
                self._pages[f"{table}.{axis}"] = page
        elif name == "find":
            found = disagreement(self._draft.model)
            if found.observations is not None:
                self._edit(replace(self._draft, view=view.recomputed(self._draft.model, found.observations)))
            return disagreement_found(found, view.voice)
        elif name in EDITS:
            self._edit(self._draft.edited(name, value, dragged))
        else:
            changed, self.step = view.act(name, value, self.step)
            if isinstance(changed, PracticeView):
                self._blanks = self._blanks | {work.fingerprint(changed): changed.progress}
            if changed.subject is view.subject:
                self.view = changed
            else:
                self._edit(replace(self._draft, view=changed))
        return ""

    def _edit(self, changed: Draft, restored: bool = False) -> None:
        changed = replace(changed, restored=restored)
        self._history = [*self._history[-MOST_UNDONE:], self._draft]
        self._draft, self._before = changed, self.view if type(changed.view) is type(self.view) else None

    def _toggle_practice(self) -> None:
        view, self._before = self.view, None
        if self._left:
            (left, self.step), self._left = self._left, None
            self.view = replace(left, language=view.language, notation=view.notation)
        elif isinstance(practice := practice_of(view), PracticeView):
            self._left, self.view = (view, self.step), self._resumed(practice)
            self.step = self.view.poster

    def _resumed(self, practice: PracticeView) -> PracticeView:
        """An exercise with the answers given to it, or else with those given to one with the same numbers."""
        key = work.fingerprint(practice)
        for progress in [self._blanks[key]] if key in self._blanks else reversed(self._blanks.values()):
            with suppress(Complaint):
                return practice.resumed(progress)
        return practice

    def _restore(self, saved: Json) -> None:
        if self._left:
            self._toggle_practice()
        draft = work.with_edits(self._dressed(self.original), saved)
        blanks = dict(saved.get("blanks", {}))
        if isinstance(
            draft.view, PracticeView
        ):  # The cell made an exercise, so the answers are all there is.
            self._blanks = self._blanks | blanks
            self.view = draft.view.resumed(blanks.get(work.fingerprint(draft.view), [*blanks.values()][-1]))
            self.step = self.view.poster
            return
        self._edit(replace(draft, view=work.with_switches(draft.view, saved["switches"])), restored=True)
        self._blanks, self.step = self._blanks | blanks, min(max(int(saved["step"]), 0), len(self.view) - 1)
        if saved["practising"]:
            self._toggle_practice()

    def _dressed(self, other: View, view: View | None = None) -> View:
        """An earlier view, with the switches as they stand in `view`: by default, the one on show."""
        view = self.view if view is None else view
        if type(other) is not type(view):
            other = other.sibling(view.name) if view.name in views_of(other.subject) else other
        switches = [*_SWITCHES, *(view.choices.keys() & other.choices.keys())]
        return replace(other, **{name: getattr(view, name) for name in switches})


def _labels(view: View) -> object:
    return view.model and (view.model.states, view.model.symbols)
