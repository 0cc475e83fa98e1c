"""A form that takes a user's data to fitted models, their views and files to keep."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from hmmviz.datasets.reading import Upload, list_columns
from hmmviz.export.models import to_json
from hmmviz.export.tables import posteriors_csv
from hmmviz.inference import posterior
from hmmviz.learning.comparison import Comparison
from hmmviz.model import HMM
from hmmviz.widgets.analysis import Analysis
from hmmviz.widgets.output import Displayed
from hmmviz.widgets.player import Player
from hmmviz.widgets.transfer import DownloadButton, UploadButton

_KINDS = [
    ("symbols", "categorical"),
    ("counts (Poisson)", "poisson"),
    ("measurements (Gaussian)", "gaussian"),
]
# The reader's options, named as its messages name them. The others are typed.
_CHOICES: dict[str, list[Any]] = {
    "blank": ["skip", "missing", "split"],
    "header": [True, False],
    "layout": ["table", "lines"],
    "separator": [",", ";", "\t", " ", ""],
    "decimal": [".", ","],
    "values": ["numbers", "text"],
}
_TYPED = ("encoding", "missing", "sheet")
_TABS = ("Decoded states", "Convergence", "Restarts", "How many states?")


def _row(*children: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def _field(kind: Any, label: str, width: int, **options: Any) -> Any:
    return kind(
        description=label, style={"description_width": "initial"}, layout={"width": f"{width}px"}, **options
    )


class Workbench(Displayed, widgets.VBox):
    """After a fit, `sequences`, `comparison` and `model` hold its results. A failure leaves them as they were."""

    def __init__(self, text: str, path: str, emission: str, n_states: int, reading: dict[str, Any]) -> None:
        if emission not in dict(_KINDS).values():
            raise ValueError(f"emission must be one of {[kind for _, kind in _KINDS]}, not {emission!r}.")
        if unknown := set(reading) - {"column", "by", *_CHOICES, *_TYPED}:
            raise ValueError(f"The workbench has no option {min(unknown)!r}.")
        self.analysis: Analysis | None = None
        self.comparison: Comparison | None = None
        self._upload: Upload | None = None
        self._players: list[Player] = []
        self._text = widgets.Textarea(
            text, placeholder="Paste a sequence or a table", rows=3, layout={"width": "98%"}
        )
        self._path = _field(
            widgets.Text,
            "File",
            330,
            value=path,
            placeholder="a name in Jupyter's file list",
            continuous_update=False,
        )
        self._options = {
            name: _field(widgets.Dropdown, label, 250, options=[("–", None)])
            for name, label in (("column", "Column"), ("by", "Split by"))
        }
        for name, choices in _CHOICES.items():
            self._options[name] = _field(
                widgets.Dropdown,
                f"{name}=",
                190,
                options=[("–", None), *[(repr(each), each) for each in choices]],
            )
        self._options |= {
            name: _field(widgets.Text, f"{name}=", 190, continuous_update=False) for name in _TYPED
        }
        for name, value in reading.items():
            if name in ("column", "by"):
                self._options[name].options = [(str(value), value)]
            self._options[name].value = value
        self._kind = _field(widgets.Dropdown, "Observations are", 310, options=_KINDS, value=emission)
        self._numbers = [
            _field(widgets.BoundedIntText, label, width, min=least, max=most, value=value)
            for label, width, least, most, value in (
                ("States", 110, 1, 64, n_states),
                ("Compare up to", 160, 1, 12, 4),
                ("Restarts", 130, 1, 200, 10),
                ("Seed", 110, 0, 10**9, 0),
            )
        ]
        self._message, self._results = widgets.HTML(), widgets.VBox()
        fit = widgets.Button(description="Fit", button_style="primary")
        fit.on_click(lambda _: self.fit())
        column, by, *others = self._options.values()
        downloads = [
            DownloadButton(label, lambda suffix=suffix: self._download(suffix))  # type: ignore[misc]
            for label, suffix in (
                ("Download model", "model.json"),
                ("Download states", "states.csv"),
                ("Download Python", "analysis.py"),
            )
        ]
        super().__init__(
            [
                self._text,
                _row(UploadButton(self._uploaded, lambda reason: self._say(reason, wrong=True)), self._path),
                _row(column, by, self._kind),
                widgets.Accordion([_row(*others)], titles=["Reading options, if a message asks for one"]),
                _row(*self._numbers),
                _row(fit, *downloads),
                self._message,
                self._results,
            ]
        )
        self._text.continuous_update = False
        self._text.observe(lambda change: change.new and self._use(self._path), "value")
        self._path.observe(lambda change: change.new and self._use(self._text), "value")
        self._reading = False
        for option in self._options.values():
            option.observe(lambda _: self._read(), "value")
        if text or path:
            self._read()
            self.fit()

    @property
    def sequences(self) -> list[list[Any]] | None:
        """The data of the last fit."""
        return self.analysis and self.analysis.sequences  # type: ignore[return-value]

    @property
    def model(self) -> HMM | None:
        """The best model of the last fit, with the chosen number of states."""
        if self.analysis is None or self.comparison is None:
            return None
        return self.comparison.fits[self.analysis.n_states].best.model

    def fit(self) -> None:
        """Fit the data as the form now stands, and show the results."""
        with self._reporting():
            analysis, fits = self._asked(), {}
            for n in analysis.counts:
                self._say(f"Fitting {n} of {analysis.counts[-1]} states…")
                fits[n] = analysis.fit(n)
            comparison, chosen = Comparison(fits), fits[analysis.n_states]
            decoded = Player(posterior(chosen.best.model, analysis.sequences[0]), view="decoders")
            players = [
                decoded,
                Player(chosen.best, step=-1),
                Player(chosen, step=-1),
                Player(comparison, step=analysis.counts.index(analysis.n_states)),
            ]
            for old in self._players:
                old.close()
            self.analysis, self.comparison, self._players = analysis, comparison, players
            self._show(len(analysis.sequences))
            self._say(analysis.summary())

    def _show(self, n_sequences: int) -> None:
        which = _field(widgets.BoundedIntText, "Sequence", 160, min=1, max=n_sequences)
        first = widgets.VBox([which, self._players[0]][n_sequences == 1 :])

        def decode(change: Any) -> None:
            assert self.model is not None and self.sequences is not None
            old, self._players[0] = (
                self._players[0],
                Player(posterior(self.model, self.sequences[change.new - 1]), view="decoders"),
            )
            first.children = [which, self._players[0]]
            old.close()

        which.observe(decode, "value")
        self._results.children = [widgets.Tab([first, *self._players[1:]], titles=_TABS)]

    def _asked(self) -> Analysis:
        """The analysis that the form describes."""
        source = self._upload or (
            Path(self._path.value.strip()) if self._path.value.strip() else self._text.value
        )
        if isinstance(source, str) and not source.strip():
            raise ValueError("Paste some data, upload a file, or type a file's name.")
        values = {name: option.value for name, option in self._options.items()}
        reading = {
            name: value
            for name, value in values.items()
            if value is not None and (value or name not in _TYPED)
        }
        return Analysis(source, reading, self._kind.value, *(number.value for number in self._numbers))

    def _uploaded(self, upload: Upload) -> None:
        self._text.value = self._path.value = ""
        self._upload = upload
        self._read()

    def _use(self, other: Any) -> None:
        """Take the box that was just filled as the source, in place of the `other`."""
        self._upload = None
        if other is self._path:
            other.value = ""
        self._read()

    def _read(self) -> None:
        """Offer the source's columns, and say what is in it."""
        if self._reading:
            return
        self._reading = True
        with self._reporting():
            asked = self._asked()
            columns = list_columns(
                asked.file,
                **{name: value for name, value in asked.reading.items() if name not in ("column", "by")},
            )
            for menu in (self._options["column"], self._options["by"]):
                chosen = menu.value
                kept = [] if chosen is None or chosen in columns or self.analysis else [(str(chosen), chosen)]
                menu.options = [("–", None), *kept, *[(name, name) for name in columns]]
                menu.value = chosen if kept or chosen in columns else None
            self._say(self._asked().summary())
        self._reading = False

    def _download(self, suffix: str) -> tuple[str, bytes] | None:
        with self._reporting():
            analysis, model = self.analysis, self.model
            if suffix.endswith(".py"):
                analysis = self._asked()
                return f"{analysis.stem}-{suffix}", analysis.script().encode()
            if analysis is None or model is None:
                raise ValueError("Press Fit first.")
            if suffix.endswith(".json"):
                return f"{analysis.stem}-{suffix}", to_json(model).encode()
            return f"{analysis.stem}-{suffix}", posteriors_csv(
                *[posterior(model, y) for y in analysis.sequences]
            )
        return None

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, OSError) as error:
            self._say(str(error), wrong=True)

    def _say(self, text: str, wrong: bool = False) -> None:
        self.message = text
        style = "color:var(--jp-error-color1);font-weight:bold;" * wrong
        self._message.value = f'<div role="status" class="tex2jax_ignore mathjax_ignore" style="{style}line-height:1.4">{escape(text)}</div>'

    def _stand_in(self) -> dict[str, str]:
        return self._players[0]._stand_in() if self._players else {"text/plain": repr(self)}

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
