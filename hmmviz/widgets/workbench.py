"""A form that takes a user's data to fitted models, their views and files to keep."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from html import escape
from os import PathLike
from typing import Any

import ipywidgets as widgets

from hmmviz.datasets.reading import list_columns
from hmmviz.export.models import to_json
from hmmviz.export.tables import posteriors_csv
from hmmviz.inference import posterior
from hmmviz.learning.comparison import Comparison
from hmmviz.model import HMM
from hmmviz.widgets.analysis import Analysis
from hmmviz.widgets.output import Displayed
from hmmviz.widgets.player import Player
from hmmviz.widgets.source import SourceForm, field, line
from hmmviz.widgets.transfer import DownloadButton

_KINDS = {"symbols": "categorical", "counts (Poisson)": "poisson", "measurements (Gaussian)": "gaussian"}
_DOWNLOADS = {
    "Download model": "model.json",
    "Download states": "states.csv",
    "Download Python": "analysis.py",
}
_TABS = ("Decoded states", "Convergence", "Restarts", "How many states?")


class Workbench(Displayed, widgets.VBox):
    """`sequences`, `comparison` and `model` hold the last fit. A failure leaves them as they were."""

    def __init__(self, text: str, path: str, emission: str, n_states: int, reading: dict[str, Any]) -> None:
        if emission not in _KINDS.values():
            raise ValueError(f"emission must be one of {list(_KINDS.values())}, not {emission!r}.")
        self.message = ""
        self.sequences: list[list[Any]] = []
        self.comparison: Comparison | None = None
        self.model: HMM | None = None
        self._stem = ""
        self._players: list[Player] = []
        self._form = SourceForm(text, path, reading, self._read, partial(self._say, wrong=True))
        self._settings = [
            field(widgets.Dropdown, "Observations are", 300, options=list(_KINDS.items()), value=emission),
            field(widgets.BoundedIntText, "States", 110, min=1, max=max(64, n_states), value=n_states),
            field(widgets.BoundedIntText, "Compare up to", 160, min=1, max=12, value=4),
            field(widgets.BoundedIntText, "Restarts", 130, min=1, max=200, value=10),
            field(widgets.BoundedIntText, "Seed", 110, max=10**9),
        ]
        self._status, self._results = widgets.HTML(), widgets.VBox()
        fit = widgets.Button(description="Fit", button_style="primary")
        fit.on_click(lambda _: self.fit())
        downloads = [
            DownloadButton(label, partial(self._download, name)) for label, name in _DOWNLOADS.items()
        ]
        super().__init__(
            [self._form, line(*self._settings), line(fit, *downloads), self._status, self._results]
        )
        if text or path:
            self._read()
            self.fit()

    def fit(self) -> None:
        """Fit the data as the form now stands, and show the results."""
        with self._reporting():
            analysis, fits = self._asked(), {}
            for n in analysis.counts:
                self._say(f"Fitting {n} of {analysis.counts[-1]} states…")
                fits[n] = analysis.fit(n)
            comparison, chosen = Comparison(fits), fits[analysis.n_states]
            players = [
                Player(posterior(chosen.best.model, analysis.sequences[0]), view="decoders"),
                Player(chosen.best, step=-1),
                Player(chosen, step=-1),
                Player(comparison, step=analysis.counts.index(analysis.n_states)),
            ]
            self._show(players, chosen.best.model, analysis.sequences)
            self.comparison, self._stem = comparison, analysis.stem
            self._say(analysis.summary())

    def _show(self, players: list[Player], model: HMM, sequences: list[list[Any]]) -> None:
        which = field(widgets.BoundedIntText, "Sequence", 160, min=1, max=len(sequences))
        decoded = widgets.VBox([which, players[0]] if len(sequences) > 1 else [players[0]])

        def decode(change: Any) -> None:
            old, players[0] = players[0], Player(posterior(model, sequences[change.new - 1]), view="decoders")
            decoded.children = [which, players[0]]
            old.close()

        which.observe(decode, "value")
        self._results.children = [widgets.Tab([decoded, *players[1:]], titles=_TABS)]
        for old in self._players:
            old.close()
        self._players, self.model, self.sequences = players, model, sequences

    def _asked(self) -> Analysis:
        return Analysis(self._form.source, self._form.reading, *(setting.value for setting in self._settings))

    def _read(self) -> None:
        """Offer the data's columns, and say what is in it."""
        with self._reporting():
            asked = self._asked()
            layout = {name: value for name, value in asked.reading.items() if name not in ("column", "by")}
            self._form.offer_columns(list_columns(asked.file, **layout))
            self._say(asked.summary())

    def _download(self, name: str) -> tuple[str, bytes] | None:
        with self._reporting():
            if name.endswith(".py"):
                return f"{self._asked().stem}-{name}", self._asked().script().encode()
            if self.model is None:
                raise ValueError("Press Fit first.")
            if name.endswith(".json"):
                return f"{self._stem}-{name}", to_json(self.model).encode()
            return f"{self._stem}-{name}", posteriors_csv(*[posterior(self.model, y) for y in self.sequences])
        return None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:
            self._say(str(error), wrong=True)

    def _say(self, text: str, wrong: bool = False) -> None:
        self.message = text
        style = "line-height:1.4;" + "color:var(--jp-error-color1);font-weight:bold" * wrong
        # Inside <code>, the notebook does not typeset a label such as $x$.
        self._status.value = f'<code role="status" style="font:inherit;{style}">{escape(text)}</code>'

    def _stand_in(self) -> dict[str, str]:
        if self._players:
            return self._players[0]._stand_in()
        return {
            "text/plain": self.message or repr(self),
            "text/html": f"<p>{escape(self.message or repr(self))}</p>",
        }

    def __repr__(self) -> str:
        return "A workbench for your own data. It needs a running notebook."


def workbench(
    path: str | PathLike[str] | None = None,
    *,
    text: str = "",
    emission: str = "categorical",
    n_states: int = 2,
    **reading: Any,
) -> Workbench:
    """Display a form that fits models to pasted text or a file, and return it.

    Given a `path` or `text`, it fits at once. Other keywords are options of `read_sequences`.
    """
    bench = Workbench(text, str(path or ""), emission, n_states, reading)
    bench._ipython_display_()
    return bench
