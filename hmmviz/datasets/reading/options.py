"""What a caller may say about a file, to settle what the file leaves open."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_CHOICES = {
    "layout": ("table", "lines"),
    "values": ("numbers", "text"),
    "decimal": (".", ","),
    "blank": ("skip", "missing", "split"),
}


class UnclearLayout(ValueError):
    """Nothing shows whether the file is a table, or whether its first line is a header."""


@dataclass(frozen=True)
class Options:
    """The arguments of `read_sequences`, which describes them."""

    column: str | Sequence[str] | None = None
    by: str | None = None
    values: str | None = None
    missing: str | Sequence[str] | None = None
    blank: str | None = None
    header: bool | None = None
    layout: str | None = None
    separator: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise ValueError(f"{name}= takes {listing(choices)}, not {getattr(self, name)!r}.")
        if not isinstance(self.header, bool | None):
            raise ValueError("header= takes True or False. A header under a title is found by column=.")
        if self.separator is not None and (len(self.separator) > 1 or self.separator in ('"', "\n", "\r")):
            raise ValueError(f"separator= takes one character, such as ';', not {self.separator!r}.")
        if self.layout == "lines" and self.names:
            raise ValueError("With layout='lines' each line is a sequence, so there is no column to name.")

    @property
    def columns(self) -> list[str]:
        return _strings(self.column)

    @property
    def names(self) -> list[str]:
        """Every column that was asked for, `by` last."""
        return self.columns + _strings(self.by)

    @property
    def gaps(self) -> set[str]:
        return {"", *_strings(self.missing)}

    def named_in(self, cells: list[str]) -> bool:
        """Whether a row holds a column that was asked for."""
        return not {plain(name) for name in self.names}.isdisjoint(map(plain, cells))


def plain(name: str) -> str:
    """A name without the differences of letter case, width and spacing that people overlook."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listing(names: Sequence[str], most: int = 30) -> str:
    return ", ".join(repr(name[:60]) for name in names[:most]) + (", ..." if len(names) > most else "")


def _strings(given: Any) -> list[str]:
    if given is None:
        return []
    return [str(item) for item in (given if isinstance(given, list | tuple | set) else [given])]
