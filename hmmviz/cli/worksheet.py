"""Write printable worksheets and their worked answer keys."""

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    topics = "path, forward, backward, viterbi, gamma, xi or m_step"
    parser.add_argument("--topic", required=True, help=topics)
    parser.add_argument("--seed", type=int, default=0, help="the same seed gives the same sheets (default 0)")
    parser.add_argument(
        "--copies", type=int, default=1, help="how many different sheets, up to 300 (default 1)"
    )
    parser.add_argument("--language", choices=["en", "zh", "ja"], default="en")
    parser.add_argument("--out", type=Path, default="worksheets", metavar="DIR", help="default: worksheets")


def run(arguments: Namespace) -> None:
    from hmmviz.export.worksheets import write_worksheets

    paths = write_worksheets(
        arguments.topic,
        seed=arguments.seed,
        copies=arguments.copies,
        language=arguments.language,
        folder=arguments.out,
    )
    print(*paths, sep="\n")
