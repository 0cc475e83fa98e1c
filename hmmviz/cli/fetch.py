"""Download the real data that the later lessons use, so that they run offline."""

import sys
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Where HMMVIZ_DATA names a folder, the data is read from there and nothing is downloaded."


def run(arguments: Namespace) -> None:
    from hmmviz import datasets

    try:
        datasets.fetch_all()
    except datasets.MissingData as error:
        # The command's own errors are one line, and this is a list of addresses to copy.
        print(error, end="\n\n", file=sys.stderr)
        raise ValueError("Some data is missing, as listed above.") from None
    print("All the data is on disk.")
