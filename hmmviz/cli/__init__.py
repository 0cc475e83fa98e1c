"""The `hmmviz` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import sys

from hmmviz import __version__
from hmmviz.cli import fetch, lab, refresh, site, worksheet

COMMANDS = {"lab": lab, "fetch": fetch, "site": site, "worksheet": worksheet, "refresh": refresh}


def main(argv: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a path may hold letters that the terminal lacks
    parser = argparse.ArgumentParser(prog="hmmviz", description="A course on hidden Markov models.")
    parser.add_argument("--version", action="version", version=f"hmmviz {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        module.add_arguments(subparsers.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    try:
        COMMANDS[arguments.command].run(arguments)
    except (ValueError, OSError) as error:
        print(f"hmmviz {arguments.command}:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
