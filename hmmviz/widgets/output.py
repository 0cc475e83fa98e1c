"""Displaying a widget once in a cell, with something in its place for readers who have no kernel."""

import os

from IPython.core.getipython import get_ipython
from IPython.display import display


def building_site() -> bool:
    """Whether `hmmviz site` is running this notebook, so that outputs must work with no kernel."""
    return bool(os.environ.get("HMMVIZ_STATIC"))


class Displayed:
    """A mixin for widgets that are displayed when made, and must not appear again as the cell's value."""

    _on_show = False

    def _stand_in(self) -> dict[str, str]:
        """The output without the widget, by media type."""
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        shell = get_ipython()
        if shell is None or self._on_show:
            return

        def cell_ended(_result: object) -> None:
            self._on_show = False
            shell.events.unregister("post_run_cell", cell_ended)

        self._on_show = True
        shell.events.register("post_run_cell", cell_ended)
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}  # type: ignore[attr-defined]
        live = {} if building_site() else {"application/vnd.jupyter.widget-view+json": view}
        display({**self._stand_in(), **live}, raw=True)
