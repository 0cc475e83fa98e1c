"""A widget's place in a notebook: the cell that shows it, and its stand-in for readers with no kernel."""

import os
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from hmmviz.player.keeping import Cell

_running: dict[str, Cell] = {}  # by the id of the request to run it


def building_site() -> bool:
    """Whether `hmmviz site` is running this notebook, so that outputs must work with no kernel."""
    return bool(os.environ.get("HMMVIZ_STATIC"))


def running_cell() -> Cell:
    """The cell that is being run. Outside a notebook, and in a widget's callback, it has no `id`."""
    request = getattr(get_ipython(), "parent_header", {})
    if "cellId" not in request.get("metadata", {}):
        return Cell({})
    if (run := request["header"]["msg_id"]) not in _running:
        _running[run] = Cell(request["metadata"])
        _after_cell(lambda: _running.pop(run).end())
    return _running[run]


def _after_cell(call: Callable[[], None]) -> None:
    """Make a call once, when the running cell ends."""
    shell: Any = get_ipython()

    def ended(_result: object) -> None:
        shell.events.unregister("post_run_cell", ended)
        call()

    shell.events.register("post_run_cell", ended)


class Displayed:
    """A mixin for widgets that are displayed when made, and must not appear again as the cell's value."""

    _on_show = False

    def _stand_in(self) -> dict[str, str]:
        """The output without the widget, by media type."""
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        if get_ipython() is None or self._on_show:
            return
        self._on_show = True
        _after_cell(lambda: setattr(self, "_on_show", False))
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}  # type: ignore[attr-defined]
        live = {} if building_site() else {"application/vnd.jupyter.widget-view+json": view}
        display({**self._stand_in(), **live}, raw=True)
