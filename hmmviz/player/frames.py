"""A view as the player takes it, in a notebook and in an exported page alike."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from hmmviz.drawing import fonts, theme
from hmmviz.drawing.slide import record
from hmmviz.drawing.svg import svg_frame
from hmmviz.drawing.view import Control, View
from hmmviz.explain.formula import mathml
from hmmviz.explain.tables import Table, tables
from hmmviz.explain.wording import catalogue

Json = dict[str, Any]

_SCRIPTS = ("dom", "controls", "tables", "input", "present", "player")
_LIVE_SCRIPTS = ("download", "panels", "kernel", "connection", "notebook", "widget")
_STYLES = ("player.css", "live.css")
_NEED_NO_KERNEL = ("jump", "audio")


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
    words = {
        key.split(".")[1]: text for key, text in catalogue(view.language).items() if key.startswith(groups)
    }
    return {
        "title": view.heading,
        "language": view.language,
        "count": len(view),
        "step": step,
        "words": words,
    }


def control_json(control: Control) -> Json:
    """A control, with its options as pairs so that they keep their order and their type."""
    return vars(control) | {"options": list(control.options.items())}


def frame(
    view: View, step: int, live: bool, before: View | None = None, pages: Mapping[str, int] | None = None
) -> Json:
    """Draw and explain a step. `before` is the view before the last edit; `pages` turns big tables."""
    beside = view.tables and view.model is not None
    explanation = view.explain(step)
    model = view.model_at(step) if beside else None
    editable = live and view.editable and model is view.model
    earlier = before.model if before is not None and editable else None
    shown = [] if model is None else tables(model, view.say, explanation.lit, earlier, pages, view.emits)
    controls = [control for control in view.controls(step) if live or control.kind in _NEED_NO_KERNEL]
    return {
        "step": step,
        "counter": view.counter(step),
        "svg": svg_frame(record(view, step, bare=True, before=before)),
        "sentence": explanation.sentence,
        "formulas": [mathml(formula) for formula in explanation.formulas],
        "note": explanation.note,
        "tables": [_table_json(table, editable) for table in shown],
        "controls": [control_json(control) for control in controls],
    }


def _table_json(table: Table, editable: bool) -> Json:
    return vars(table) | {
        "cells": [
            [vars(cell) | {"ems": fonts.measure(cell.text, 1, cell.lit)} for cell in row]
            for row in table.cells
        ],
        "editable": editable,
    }
