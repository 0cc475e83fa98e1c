"""Download the real data that the later lessons use, so that they run offline."""

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Where HMMVIZ_DATA names a folder, the data is read from there and nothing is downloaded."


def run(arguments: Namespace) -> None:
    from hmmviz import datasets

    datasets.fetch_all()
    print("All the data is on disk.")
