"""The course as static pages, each of them whole: no kernel, no network and no other file is needed."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from nbformat import NotebookNode

from hmmviz.drawing import fonts
from hmmviz.drawing.theme import COLOURS
from hmmviz.export import notebooks
from hmmviz.export.site.lesson import Lesson
from hmmviz.files import replacing

SIGNATURE = '<meta name="generator" content="hmmviz site">'
MOST_KERNELS = 4


def build_site(
    out: str | os.PathLike[str], folder: Path | None = None, report: Callable[[str], object] = print
) -> Path:
    """Run the lessons in `folder`, by default the course, and write their pages. Returns the index page.

    Nothing in `out` is deleted, and only pages from an earlier build are replaced.
    """
    out = Path(out).expanduser()
    paths = notebooks.lessons(folder)
    if any(path.stem == "index" for path in paths):
        raise ValueError("index.ipynb would take the place of the list of lessons. Rename it.")
    for name in ["index", *(path.stem for path in paths)]:
        _check_ours(out / f"{name}.html")
    out.mkdir(parents=True, exist_ok=True)

    lessons = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS)) as pool:
        for path, (notebook, missing) in zip(paths, pool.map(_run, paths), strict=True):
            lessons.append(Lesson(path, notebook, missing))
            stored = "shown from its stored outputs; for live players, run `hmmviz fetch`"
            for line in [f"{stored} ({', '.join(missing)})" if missing else "built", *lessons[-1].problems]:
                report(f"{path.name}: {line}")

    for index, lesson in enumerate(lessons):
        before, after = lessons[:index][-1:], lessons[index + 1 :][:1]
        _write(out / lesson.page, lessons, lesson=lesson, before=before, after=after)
    _write(out / "index.html", lessons, lesson=None)
    return out / "index.html"


def _check_ours(page: Path) -> None:
    if page.exists() and SIGNATURE.encode() not in page.read_bytes()[:500]:
        raise ValueError(
            f"{page} is in the way, and is not from an earlier build. Move it, or name another folder."
        )


def _run(path: Path) -> tuple[NotebookNode, list[str]]:
    stored = notebooks.read(path)
    missing = notebooks.missing_data(stored)
    return (stored if missing else notebooks.execute(path, static=True)), missing


def _write(page: Path, lessons: list[Lesson], lesson: Lesson | None, **neighbours: Any) -> None:
    here = files(__name__)
    template = jinja2.Template((here / "page.html").read_text(encoding="utf-8"), autoescape=True)
    words = [lesson.words if lesson else "", *(each.title + each.summary for each in lessons)]
    text = template.render(
        signature=SIGNATURE,
        colours=COLOURS,
        style=(here / "site.css").read_text(encoding="utf-8"),
        # Its own name keeps this subset apart from those of the players on the page.
        font=fonts.subset(fonts.scarce("".join(words))),
        lessons=lessons,
        lesson=lesson,
        **neighbours,
    )
    with replacing(page) as temporary:
        temporary.write_text(text, encoding="utf-8")
