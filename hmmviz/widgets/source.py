"""The part of the workbench that chooses the data and how to read it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from hmmviz.datasets.reading import Upload
from hmmviz.widgets.transfer import UploadButton

_COLUMNS = {"column": "Column", "by": "Split by"}
# The reader's other options, labelled as its messages name them.
_CHOICES: dict[str, list[Any]] = {
    "blank": ["skip", "missing", "split"],
    "header": [True, False],
    "layout": ["table", "lines"],
    "separator": [",", ";", "\t", " ", ""],
    "decimal": [".", ","],
    "values": ["numbers", "text"],
}
_TYPED = ("encoding", "missing", "sheet")
_UNSET = ("–", None)


def line(*children: widgets.Widget) -> widgets.HBox:
    """Controls side by side."""
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def field(kind: Any, label: str, width: int, **options: Any) -> Any:
    """A control with its whole label."""
    return kind(
        description=label, style={"description_width": "initial"}, layout={"width": f"{width}px"}, **options
    )


class SourceForm(widgets.VBox):
    """Calls `changed` when the data or a reading option changes, and `refused` if an upload is too large."""

    def __init__(
        self,
        text: str,
        path: str,
        reading: dict[str, Any],
        changed: Callable[[], None],
        refused: Callable[[str], None],
    ) -> None:
        if unknown := set(reading) - {*_COLUMNS, *_CHOICES, *_TYPED}:
            raise ValueError(f"The workbench has no option {min(unknown)!r}.")
        self._changed, self._quiet = changed, False
        self._upload: Upload | None = None
        self._uploaded_name = widgets.Label()
        self._text = widgets.Textarea(
            text,
            placeholder="Paste a sequence or a table",
            rows=5,
            continuous_update=False,
            layout={"width": "98%"},
        )
        self._path = field(widgets.Text, "File name", 420, value=path, continuous_update=False)
        self._tabs = widgets.Tab(
            [self._text, line(UploadButton(self._receive, refused), self._uploaded_name), self._path],
            titles=["Paste", "Upload", "File by name"],
            selected_index=2 if path else 0,
        )
        self._options = {
            name: field(widgets.Dropdown, label, 260, options=[_UNSET]) for name, label in _COLUMNS.items()
        }
        for name, choices in _CHOICES.items():
            options = [_UNSET, *[(repr(choice), choice) for choice in choices]]
            self._options[name] = field(widgets.Dropdown, f"{name}=", 190, options=options)
        self._options |= {
            name: field(widgets.Text, f"{name}=", 190, continuous_update=False) for name in _TYPED
        }
        for name, value in reading.items():
            if name not in _TYPED:
                self._offer(name, self._options[name].options, value)
            self._options[name].value = value
        column, by, *others = self._options.values()
        more = widgets.Accordion([line(*others)], titles=["Reading options, if a message asks for one"])
        super().__init__([self._tabs, line(column, by), more])
        for control, trait in ((self._tabs, "selected_index"), (self._text, "value"), (self._path, "value")):
            control.observe(lambda _: self._start_afresh(), trait)
        for option in self._options.values():
            option.observe(lambda _: None if self._quiet else changed(), "value")

    @property
    def source(self) -> str | Upload | Path:
        """The data of the open tab."""
        name = self._path.value.strip()
        source = (self._text.value, self._upload, name and Path(name))[self._tabs.selected_index]
        if not source:
            raise ValueError("Paste some data, upload a file, or type a file's name.")
        return source

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `read_sequences` that are set."""
        values = {name: option.value for name, option in self._options.items()}
        return {name: value for name, value in values.items() if value != ("" if name in _TYPED else None)}

    def offer_columns(self, columns: list[str]) -> None:
        """Fill the menus of columns, keeping what is chosen."""
        for name in _COLUMNS:
            self._offer(name, [_UNSET, *[(column, column) for column in columns]], self._options[name].value)

    def _offer(self, name: str, options: Any, value: Any) -> None:
        listed = any(value == each for _, each in options)
        self._quiet = True
        self._options[name].options = [*options, *[(str(value), value)] * (not listed)]
        self._options[name].value = value
        self._quiet = False

    def _receive(self, upload: Upload) -> None:
        self._upload, self._uploaded_name.value = upload, upload.name
        self._start_afresh()

    def _start_afresh(self) -> None:
        for name in _COLUMNS:
            self._offer(name, [_UNSET], None)
        self._changed()
