"""A user's file as bytes and as text, whether it is on disk, uploaded or pasted."""

import os
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Upload:
    """A file's content held in memory. The suffix of `name` tells its format, as a path's does."""

    content: bytes | memoryview
    name: str

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self, encoding: str | None) -> str:
        """The content as text, with every kind of line end turned into a newline."""
        advice = (
            "Save it as UTF-8, or name its encoding: encoding='gbk' for Chinese, 'cp932' for Japanese "
            "(Shift-JIS), 'cp1252' for Western European, 'utf-16' for Excel's Unicode text."
        )
        try:
            text = str(self.content, encoding or "utf-8")
        except LookupError:
            raise ValueError(f"There is no text encoding called {encoding!r}. {advice}") from None
        except UnicodeDecodeError as error:
            line = bytes(self.content[: error.start]).count(b"\n") + 1
            raise ValueError(
                f"{self.name}, line {line}, is not {encoding or 'UTF-8'} text. {advice}"
            ) from None
        if "\0" in text:
            raise ValueError(f"{self.name} is not {encoding or 'UTF-8'} text. {advice}")
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


Source = str | os.PathLike[str] | Upload


def pasted(text: str) -> Upload:
    """Text from a box or the clipboard, to be read as a plain text file is."""
    return Upload(text.encode(), "The pasted text")


def load(source: Source) -> Upload:
    if not isinstance(source, Upload):
        if not isinstance(source, str | os.PathLike):
            raise ValueError(
                f"Expected a path, Upload(content, name) or pasted(text), not {type(source).__name__}."
            )
        path = Path(source).expanduser()
        with path.open("rb") as file:
            check_size(path.name, os.fstat(file.fileno()).st_size)
            source = Upload(file.read(MAX_BYTES + 1), path.name)
    check_size(source.name, len(source.content))
    return source


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB. Split it into parts.")
