"""A view as the player takes it, in a notebook and in an exported page alike."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from hmmviz.drawing import fonts, theme
from hmmviz.drawing.breaking import broken
from hmmviz.drawing.columns import Columns, arranged
from hmmviz.drawing.layouts import LAPTOP, LAYOUTS, PHONE, POCKET, PROJECTOR, TABLET, Layout
from hmmviz.drawing.slide import record
from hmmviz.drawing.svg import svg_frame
from hmmviz.drawing.view import Control, View
from hmmviz.explain.formula import mathml
from hmmviz.explain.step import Step
from hmmviz.explain.tables import Table, tables
from hmmviz.explain.wording import catalogue

Json = dict[str, Any]

_SCRIPTS = ("dom", "markup", "controls", "tables", "input", "present", "room", "picture", "packed", "player")
_LIVE_SCRIPTS = ("download", "handles", "panels", "kernel", "connection", "notebook", "widget")
_STYLES = ("player.css", "narrow.css", "live.css")
_NEED_NO_KERNEL = ("jump", "audio")
# The width of a line of formula in each layout, and the size of its scripts. They follow player.css.
_FORMULA_EMS = {POCKET.name: 18, PHONE.name: 21, TABLET.name: 32, LAPTOP.name: 56, PROJECTOR.name: 56}
_SCRIPT = 0.8


class Room(NamedTuple):
    """What the front end has room for: a layout, and the panel that fills it, if one does."""

    layout: str
    panel: str | None = None

    def __str__(self) -> str:
        return self.layout if self.panel is None else f"{self.layout}/{self.panel}"


FIRST_ROOM = Room(LAPTOP.name)  # A live player assumes it until the front end has measured itself.


@cache
def script(*names: str) -> str:
    """The front end's files, joined: those named, or else those that step with no kernel."""
    folder = files(__package__) / "frontend"
    return "\n".join((folder / f"{name}.js").read_text("utf-8") for name in names or _SCRIPTS)


def widget_script() -> str:
    """The whole front end, as a notebook's widget."""
    return script(*_SCRIPTS, *_LIVE_SCRIPTS) + "\nexport default widget;"


@cache
def stylesheet() -> str:
    """The player's style, with the theme's colours and font."""
    rules = "".join((files(__package__) / "frontend" / name).read_text("utf-8") for name in _STYLES)
    return f"{fonts.math_face()}.hmmviz-screen{{{theme.variables()}--hv-font:{fonts.CSS_FAMILIES}}}\n{rules}"


def outline(view: View, step: int, live: bool) -> Json:
    """What the player must know beside the frames."""
    groups = ("button.", "editor.", "kernel.") if live else ("button.",)
    return {
        "title": view.heading,
        "language": view.language,
        "forms": view.forms.usual,
        "count": len(view),
        "step": step,
        "words": _words(view.language, groups),
    }


@cache
def _words(language: str, groups: tuple[str, ...]) -> dict[str, str]:
    return {key.split(".")[1]: text for key, text in catalogue(language).items() if key.startswith(groups)}


def control_json(control: Control) -> Json:
    """A control, with its options as pairs so that they keep their order and their type."""
    return vars(control) | {"options": list(control.options.items())}


def frame(
    view: View,
    step: int,
    live: bool,
    before: View | None = None,
    pages: Mapping[str, int] | None = None,
    room: Room = FIRST_ROOM,
) -> Json:
    """Draw and explain a step. `before` is the view before the last edit; `pages` turns big tables."""
    whole = view
    if room.panel is not None:
        view, before = view.enlarged(room.panel), None
    explanation = view.explain(step)
    model = view.model_at(step) if view.tables and view.model is not None else None
    editable = live and whole.editable and model is whole.model
    earlier = before.model if before is not None and editable else None
    shown = [] if model is None else tables(model, view.say, explanation.lit, earlier, pages, view.emits)
    controls = [control for control in view.controls(step) if live or control.kind in _NEED_NO_KERNEL]
    if LAYOUTS[room.layout].narrow:  # The explanation is then a screen or two below what a switch changes.
        far = ("switch", "explanation")
        controls = [replace(c, place="header") if (c.kind, c.place) == far else c for c in controls]
    return {
        "step": step,
        "room": str(room),
        "enlarged": room.panel,
        "counter": view.counter(step),
        "sentence": explanation.sentence,
        "note": view.say.join(explanation.note, view.hint(step) * live),
        "tables": [_table_json(*each, editable) for each in zip(shown, arranged(shown), strict=True)],
        "controls": [control_json(control) for control in controls],
    } | _laid_out(view, step, explanation, LAYOUTS[room.layout], before, live)


def stored_frame(view: View, step: int) -> Json:
    """A frame for a player with no kernel. Its "others" hold what differs in each room that it may be in."""
    first, explanation = frame(view, step, live=False, room=Room(PROJECTOR.name)), view.explain(step)
    others = {layout.name: _laid_out(view, step, explanation, layout) for layout in (TABLET, PHONE)}
    for panel in first["panels"]:
        enlarged = frame(view.enlarged(panel["name"]), step, live=False, room=Room(PROJECTOR.name))
        others[str(Room(PROJECTOR.name, panel["name"]))] = enlarged | {"enlarged": panel["name"]}
    changes = {
        room: {key: value for key, value in other.items() if value != first[key]} | {"room": room}
        for room, other in others.items()
    }
    return first | {"others": changes}


def _laid_out(
    view: View, step: int, explanation: Step, layout: Layout, before: View | None = None, live: bool = False
) -> Json:
    """The parts of a frame that depend on the layout."""
    canvas = record(view, step, bare=True, before=before, layout=layout)
    lines = broken(explanation.formulas, _FORMULA_EMS[layout.name], _SCRIPT)
    return {
        "svg": svg_frame(canvas),
        "size": [canvas.width, canvas.height],
        "least": canvas.least or LAPTOP.least + 1,
        "formulas": [mathml(line) for line in lines],
        "textTables": [table._asdict() for table in canvas.text_tables],
        "handles": [handle._asdict() for handle in canvas.handles if live],
        "panels": [panel._asdict() for panel in canvas.zoomables],
    }


def _table_json(table: Table, columns: Columns, editable: bool) -> Json:
    cells = [[cell._asdict() for cell in row] for row in table.cells]
    heads = [head._asdict() for head in columns.heads]
    return vars(table) | columns._asdict() | {"cells": cells, "heads": heads, "editable": editable}
