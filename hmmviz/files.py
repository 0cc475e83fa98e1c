"""Writing a file so that a failure leaves the earlier one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class MissingFolder(FileNotFoundError, ValueError):
    """The folder that a file should go in does not exist."""


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty temporary file, and move it over `path` if the block ends without an error.

    The temporary file has the suffix of `path`, for writers that choose a format by it. An existing file
    keeps its permissions, and a symbolic link keeps pointing at the file, whose content changes.
    """
    given = Path(path).expanduser()
    target = given.resolve()
    if not target.parent.is_dir():
        raise MissingFolder(f"Cannot write {given}: the folder {target.parent} does not exist.")
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {given}: it is a folder or a device, not a file.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise PermissionError(f"Cannot write {given}: it is read-only, or its folder is.")

    temporary = target.with_name(f".hmmviz-{secrets.token_hex(6)}{given.suffix}")
    temporary.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
