"""Printable worksheets and their worked answer keys."""

from collections.abc import Sequence
from itertools import islice
from numbers import Integral
from os import PathLike
from pathlib import Path

from hmmviz.explain.wording import Wording
from hmmviz.export.pictures import pdf_of
from hmmviz.files import replacing
from hmmviz.practice.blanks.base import Exercise
from hmmviz.practice.views.paper import POINTS_PER_PIXEL, draw_page
from hmmviz.practice.worksheets import TOPICS, problems

__all__ = ["MOST_COPIES", "TOPICS", "write_worksheets"]

MOST_COPIES = 300
_LARGEST_SEED = 10**12


def write_worksheets(
    topic: str,
    *,
    seed: int = 0,
    copies: int = 1,
    language: str = "en",
    folder: str | PathLike[str] = "worksheets",
) -> list[Path]:
    """Write one PDF of different sheets and one of their keys, a page for each, and return the two paths.

    Sheet k depends only on the topic and the seed, so more copies or another language keep its numbers.
    A file that is already there with other content is never replaced.
    """
    if topic not in list(TOPICS):
        raise ValueError(f"There is no topic {topic!r}. Choose from {', '.join(TOPICS)}.")
    for name, value, least, most in (("seed", seed, 0, _LARGEST_SEED), ("copies", copies, 1, MOST_COPIES)):
        if not isinstance(value, Integral) or not least <= int(value) <= most:
            raise ValueError(f"{name} is {value!r}, but must be a whole number from {least} to {most:,}.")
    seed, copies, say, place = int(seed), int(copies), Wording(language), Path(folder).expanduser()
    if place.exists() and not place.is_dir():
        raise ValueError(f"Cannot write into {place}: it is a file, not a folder.")
    place.mkdir(parents=True, exist_ok=True)
    exercises = list(islice(problems(topic, seed, say), copies))
    stem = f"{topic}-seed{seed}-x{copies}-{language}"
    files = {place / f"{stem}{'-key' * key}.pdf": _pdf(exercises, seed, say, key) for key in (False, True)}
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise ValueError(
                f"{path} is already there with other content, so nothing was written. "
                "Move it away, or choose another folder."
            )
    for path, content in files.items():
        if not path.exists():
            with replacing(path) as temporary:
                temporary.write_bytes(content)
    return list(files)


def _pdf(exercises: Sequence[Exercise], seed: int, say: Wording, key: bool) -> bytes:
    title = say(f"worksheet.title.{exercises[0].topic}")
    pages = (
        draw_page(exercise, say, say("worksheet.code", seed=seed, copy=copy), key)
        for copy, exercise in enumerate(exercises, 1)
    )
    return pdf_of(say("worksheet.key", title=title) if key else title, pages, POINTS_PER_PIXEL)
