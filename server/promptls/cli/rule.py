"""`promptls rule`."""

import argparse
import sys

from promptls.cli.terminal import CommandError, Palette
from promptls.rules import catalog
from promptls.text.wording import code, did_you_mean


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")


def main(arguments: argparse.Namespace) -> int:
    names = sorted(catalog.names())
    if arguments.name is None:
        paint, width = Palette(sys.stdout), max(map(len, names))
        for name in names:
            print(paint("bold", name.ljust(width)), catalog.summary(name), sep="  ")
    elif arguments.name in names:
        print(catalog.page(arguments.name).read_text("utf-8"), end="")
    else:
        hint = did_you_mean(arguments.name, names) or ". `promptls rule` lists them"
        raise CommandError(f"Unknown rule {code(arguments.name)}{hint}")
    return 0
