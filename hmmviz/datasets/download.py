"""Getting real data onto this machine, once, and checking it whenever it is read."""

import hashlib
import os
import sys
import zlib
from fnmatch import fnmatchcase
from pathlib import Path

from hmmviz.datasets.sources import SOURCES, File, Source

TIMEOUT = 20
"""Seconds of silence after which a download is given up."""


class MissingData(ValueError):
    """A data set is absent or damaged, and could not be downloaded. The message says what to put where."""


def folder() -> Path:
    """Where the data is kept: the folder named by `HMMVIZ_DATA`, or else the user's cache."""
    if named := os.environ.get("HMMVIZ_DATA"):
        return Path(named).expanduser()
    import pooch

    return Path(pooch.os_cache("hmmviz"))


def credit(name: str) -> str:
    """Who made a data set, and on what terms."""
    return _source(name).credit


def available(name: str) -> bool:
    """Whether a data set's files are on disk. Nothing is downloaded."""
    return all((folder() / file.name).is_file() for file in _source(name).files)


def fetch(name: str) -> list[Path]:
    """The checked files of one data set, downloaded first if need be."""
    contents(name)
    return [folder() / file.name for file in _source(name).files]


def fetch_all() -> list[Path]:
    """Fetch every data set. One failure does not stop the others: all are reported at the end."""
    paths, failures = [], []
    for name in SOURCES:
        try:
            paths += fetch(name)
        except MissingData as failure:
            failures.append(str(failure))
    if failures:
        raise MissingData("\n\n".join(failures))
    return paths


def contents(name: str) -> dict[str, bytes]:
    """The checked bytes of a data set, by the name of each file or archive member."""
    source = _source(name)
    found: dict[str, bytes] = {}
    for file in source.files:
        path = folder() / file.name
        checked = _checked(file, path)
        if checked is None and os.environ.get("HMMVIZ_DATA"):
            fault = "does not match its checksum" if path.is_file() else "is not there"
            raise _missing(file, f"It {fault}, and nothing is downloaded while HMMVIZ_DATA is set.")
        found |= checked or _download(file, source)
    return found


def checksum(members: dict[str, bytes]) -> str:
    """One SHA-256 for the names and contents of an archive's members, whatever their order."""
    lines = (f"{hashlib.sha256(members[name]).hexdigest()}  {name}\n" for name in sorted(members))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _source(name: str) -> Source:
    if name not in SOURCES:
        raise ValueError(f"There is no data set {name!r}. The sets are {', '.join(SOURCES)}.")
    return SOURCES[name]


def _checked(file: File, path: Path) -> dict[str, bytes] | None:
    """What the file at `path` holds, or None if it is absent or is not the pinned file."""
    import tarfile

    if not path.is_file():
        return None
    if not file.members:
        data = path.read_bytes()
        return {file.name: data} if hashlib.sha256(data).hexdigest() == file.sha256 else None
    members = {}
    try:
        # Members are read into memory, so an archive cannot write anywhere on disk.
        with tarfile.open(path) as archive:
            for member in archive:
                inner = member.name.partition("/")[2]
                wanted = member.isfile() and any(fnmatchcase(inner, pattern) for pattern in file.members)
                if wanted and (stream := archive.extractfile(member)):
                    members[inner] = stream.read()
    except (tarfile.TarError, EOFError, zlib.error):
        return None
    return members if checksum(members) == file.sha256 else None


def _download(file: File, source: Source) -> dict[str, bytes]:
    """Download to a temporary file, which takes the real name only once it has passed its check."""
    import pooch
    from tqdm import tqdm

    found: dict[str, bytes] = {}

    def download_and_check(url: str, temporary: str, _: object) -> None:
        with tqdm(desc=file.name, unit="B", unit_scale=True) as bar:
            # A bar is false until it has a total, and pooch would then ignore it.
            bar.total = 1
            pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 16, timeout=TIMEOUT)(url, temporary, None)
        found.update(_checked(file, Path(temporary)) or {})
        if not found:
            raise _missing(file, "The download does not match its checksum, and was thrown away.")

    print(source.credit, file=sys.stderr)
    cache = pooch.create(folder(), "", registry={file.name: None}, urls={file.name: file.url})
    try:
        (folder() / file.name).unlink(missing_ok=True)  # a damaged copy in our own cache
        cache.fetch(file.name, downloader=download_and_check)
    except OSError as error:
        raise _missing(file, f"The download failed ({type(error).__name__}: {error}).") from None
    return found


def _missing(file: File, cause: str) -> MissingData:
    return MissingData(
        f"{file.name} is needed. {cause}\nGet it from\n    {file.url}\nand save it as\n"
        f"    {folder() / file.name}"
    )
