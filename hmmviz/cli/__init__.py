"""The `hmmviz` command. Each subcommand is a function, whose docstring is its help.

A subcommand imports what it needs only when it runs, so that the others start quickly.
"""

import argparse
import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from hmmviz import __version__
from hmmviz.cli.server import lab


def fetch() -> None:
    """Download the real data that the later lessons use, so that they run offline."""
    from hmmviz import datasets

    try:
        datasets.fetch_all()
    except datasets.MissingData as error:
        # The command's own errors are one line, and this is a list of addresses to copy.
        print(error, end="\n\n", file=sys.stderr)
        raise ValueError("Some data is missing, as listed above.") from None
    print("All the data is on disk.")


def site(out: Path, lessons: Path | None) -> None:
    """Build the course as a static site that needs no kernel and no network."""
    from hmmviz.export.site import build_site

    print(f"Open {build_site(out, lessons, report=partial(print, flush=True))}")


def worksheet(topic: str, out: Path, **options: Any) -> None:
    """Write printable worksheets and their worked answer keys."""
    from hmmviz.export.worksheets import write_worksheets

    print(*write_worksheets(topic, folder=out, **options), sep="\n")


def refresh(paths: list[Path]) -> None:
    """Run lessons and store them with still pictures and text, ready to commit."""
    from hmmviz.export import notebooks

    failed = []
    for path in paths or notebooks.lessons():
        try:
            notebooks.refresh(path)
            print(f"Refreshed {path.name}", flush=True)
        except ValueError as error:
            failed.append(path.name)
            print(error, flush=True)
    if failed:
        raise ValueError(f"Left as they were: {', '.join(failed)}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="hmmviz", description="A course on hidden Markov models.")
    parser.add_argument("--version", action="version", version=f"hmmviz {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(run: Callable[..., None], epilog: str | None = None) -> Callable[..., object]:
        """Add a subcommand, and return the function that adds an argument to it."""
        summary = run.__doc__
        subparser = subparsers.add_parser(run.__name__, help=summary, description=summary, epilog=epilog)
        subparser.set_defaults(run=run)
        return subparser.add_argument

    add = command(lab)
    add("folder", nargs="?", type=Path, default="my-lessons", metavar="FOLDER", help="default: my-lessons")
    add("--notebook", action="store_true", help="use Notebook 7 in place of JupyterLab")
    add("--no-browser", action="store_true", help="only print the address to open")
    add("--port", type=int, help="default: the first free port from 8888")
    add("--copy-only", action="store_true", help="update the working copy and stop")

    command(fetch, "Where HMMVIZ_DATA names a folder, the data is read from there and nothing is downloaded.")

    add = command(site)
    add("out", type=Path, metavar="OUT", help="the folder to write the pages to")
    add("--lessons", type=Path, metavar="DIR", help="notebooks to use in place of the course")

    add = command(worksheet)
    add("--topic", required=True, help="path, forward, backward, viterbi, gamma, xi or m_step")
    add("--seed", type=int, default=0, help="the same seed gives the same sheets (default 0)")
    add("--copies", type=int, default=1, help="how many different sheets, up to 300 (default 1)")
    add("--language", choices=["en", "zh", "ja"], default="en")
    add("--out", type=Path, default="worksheets", metavar="DIR", help="default: worksheets")

    add = command(refresh)
    add("paths", nargs="*", type=Path, metavar="NOTEBOOK", help="default: every lesson")
    return parser


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A path may hold letters that the terminal lacks.
    arguments = vars(_parser().parse_args(argv))
    command, run = arguments.pop("command"), arguments.pop("run")
    try:
        run(**arguments)
    except (ValueError, OSError) as error:
        print(f"hmmviz {command}:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
