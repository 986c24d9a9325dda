"""`promptls server`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Editors' client libraries add these by themselves.
    parser.add_argument("--stdio", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def main(arguments: argparse.Namespace) -> int:
    from promptls.lsp import serve

    return serve()
