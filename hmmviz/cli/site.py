"""Build the course as a static site that needs no kernel and no network."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder to write the pages to")
    parser.add_argument("--lessons", type=Path, metavar="DIR", help="notebooks to use in place of the course")


def run(arguments: Namespace) -> None:
    from hmmviz.export.site import build_site

    index = build_site(arguments.out, arguments.lessons, report=partial(print, flush=True))
    print(f"Open {index}")
