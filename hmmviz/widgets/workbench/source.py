"""The part of the workbench that chooses the data and how to read it."""

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from hmmviz.datasets.reading import Upload
from hmmviz.datasets.reading.options import Options, strings
from hmmviz.widgets.workbench.forms import field, line
from hmmviz.widgets.workbench.transfer import UploadButton

# Each of the reader's options in the form's words: its label, and what its values mean.
_MENUS: dict[str, tuple[str, dict[Any, str]]] = {
    "column": ("Column", {}),
    "by": ("Split by", {}),
    "sheet": ("Sheet", {}),
    "header": ("Header", {True: "a row of names", False: "none"}),
    "header_line": ("Header on line", {line: str(line) for line in range(1, 21)}),
    "layout": ("Each line is", {"table": "one observation", "lines": "a sequence"}),
    "separator": (
        "Separator",
        {",": "comma", ";": "semicolon", "\t": "tab", " ": "spaces", "": "none, each character counts"},
    ),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "values": ("Values are", {"numbers": "numbers", "text": "labels"}),
    "blank": (
        "A blank row is",
        {"missing": "a missing observation", "skip": "only spacing", "split": "the end of a sequence"},
    ),
    "summaries": ("Totals and notes", {"skip": "leave out", "keep": "keep as observations"}),
    "encoding": (
        "Encoding",
        {
            "gbk": "Chinese (GBK)",
            "big5": "Chinese (Big5)",
            "cp932": "Japanese (Shift-JIS)",
            "cp949": "Korean",
            "cp1252": "Western European",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "utf-16": "Unicode (UTF-16)",
        },
    ),
}


def worded(option: str, value: Any) -> str:
    """A reading option and its value, as the form's controls show them."""
    label = _MENUS[option][0] if option in _MENUS else "Missing values"
    return f"{label}: {_meaning(option, value)}"


def _meaning(option: str, value: Any) -> str:
    meanings = _MENUS[option][1] if option in _MENUS else {}
    return next((words for each, words in meanings.items() if each == value), ", ".join(strings(value)))


def _typed_words(text: str) -> list[str]:
    """Words between commas, each with or without quotation marks."""
    typed = re.sub(r"(?<![^,])\s*['‘“](.*?)['’”]\s*(?![^,])", r'"\1"', text.strip().strip("[]"))
    return [word.strip() for word in next(csv.reader([typed], skipinitialspace=True), []) if word.strip()]


class SourceForm(widgets.VBox):
    """Calls `changed` when the data or a reading option changes, and `refused` if an upload is too large.

    Reading options belong to the data that they were set for: new data starts with none.
    """

    def __init__(
        self,
        text: str,
        path: str,
        reading: dict[str, Any],
        changed: Callable[[], None],
        refused: Callable[[str], None],
    ) -> None:
        if unknown := set(reading) - {*_MENUS, "missing"}:
            raise ValueError(f"The workbench has no option {min(unknown)!r}.")
        Options(**reading)  # This refuses a value that the option does not take.
        self._changed, self._showing = changed, False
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
            [
                line(self._text),
                line(UploadButton(self._receive, refused), self._uploaded_name),
                line(self._path),
            ],
            titles=["Paste", "Upload", "File by name"],
            selected_index=2 if path else 0,
        )
        self._readings: list[dict[str, Any]] = [{}, {}, {}]  # Each tab has its own.
        self.reading.update({name: value for name, value in reading.items() if value is not None})
        self._offered: dict[str, list[Any]] = {}
        self._menus = {name: field(widgets.Dropdown, label, 280) for name, (label, _) in _MENUS.items()}
        self._missing = field(
            widgets.Text, "Missing values", 280, placeholder="NA, -999", continuous_update=False
        )
        column, by, *others = self._menus.values()
        self._more = widgets.Accordion([line(*others)])
        super().__init__([self._tabs, line(column, by, self._missing), self._more])
        self._show()

        self._tabs.observe(lambda _: self._switch(), "selected_index")
        self._text.observe(lambda _: self._start_afresh(0), "value")
        self._path.observe(lambda _: self._start_afresh(2), "value")
        self._missing.observe(
            lambda change: self._edited("missing", _typed_words(change.new) or None), "value"
        )
        for name, menu in self._menus.items():
            menu.observe(lambda change, name=name: self._edited(name, change.new), "value")

    @property
    def source(self) -> str | Upload | Path | None:
        """The data of the open tab."""
        name = self._path.value.strip()
        sources = self._text.value, self._upload, name and Path(name).expanduser().absolute()
        return sources[self._tabs.selected_index] or None

    @property
    def reading(self) -> dict[str, Any]:
        """The options of `read_sequences` that are set for the open tab's data."""
        return self._readings[self._tabs.selected_index]

    def choose(self, option: str, value: Any) -> None:
        """Set a reading option, or unset it with None."""
        self.reading[option] = value
        if value is None:
            del self.reading[option]
        self._show()
        self._changed()

    def offer(self, **values: list[Any]) -> None:
        """Add to some menus the values that the file has, such as its columns or sheets."""
        self._offered |= values
        self._show()

    def _show(self) -> None:
        """Make the controls agree with `reading`, and name the folded options that are in force."""
        self._showing = True
        for name, menu in self._menus.items():
            values, chosen = [*_MENUS[name][1]], self.reading.get(name)
            for value in [*self._offered.get(name, []), chosen]:
                values += [value] * (value is not None and value not in values)
            menu.options = [("–", None), *[(_meaning(name, value), value) for value in values]]
            menu.index = 0 if chosen is None else values.index(chosen) + 1
        gaps = strings(self.reading.get("missing"))
        self._missing.value = ", ".join(f'"{word}"' if "," in word else word for word in gaps)
        folded = [
            worded(*each) for each in self.reading.items() if each[0] not in ("column", "by", "missing")
        ]
        self._more.titles = [" · ".join(["Reading options", *folded])]
        self._showing = False

    def _edited(self, option: str, value: Any) -> None:
        if not self._showing:
            self.choose(option, value)

    def _receive(self, upload: Upload) -> None:
        self._upload, self._uploaded_name.value = upload, upload.name
        self._start_afresh(1)

    def _start_afresh(self, tab: int) -> None:
        self._readings[tab] = {}
        self._switch()

    def _switch(self) -> None:
        self._offered = {}
        self._show()
        self._changed()
