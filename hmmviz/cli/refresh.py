"""Run lessons and store them with still pictures and text, ready to commit."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK", help="default: every lesson")


def run(arguments: Namespace) -> None:
    from hmmviz.export import notebooks

    failed = []
    for path in arguments.notebooks or notebooks.lessons():
        try:
            notebooks.refresh(path)
            print(f"Refreshed {path.name}", flush=True)
        except ValueError as error:
            failed.append(path.name)
            print(error, flush=True)
    if failed:
        raise ValueError(f"Left as they were: {', '.join(failed)}")
