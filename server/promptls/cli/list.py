"""`promptls list`."""

import argparse
import json
import sys
from collections import Counter

from promptls.analysis.coverage import SchemaUse, Status, schema_uses
from promptls.cli import inputs
from promptls.cli.output import Location
from promptls.cli.terminal import Palette
from promptls.text.wording import counted, escape_controls, listed

_STYLES = {Status.CHECKED: "good", Status.PARTLY: "warning", Status.UNCHECKED: "bad"}
_STRICTNESS = {True: "strict", False: "not strict", None: "may be strict"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files and folders (default: this folder)"
    )
    parser.add_argument("--provider", metavar="NAME", help="the provider where the code names none")
    parser.add_argument("--output-format", choices=("text", "json"), default="text")


def main(arguments: argparse.Namespace) -> int:
    analysis, problems = inputs.analysis_with({"provider": arguments.provider}), list[str]()
    reports = inputs.check(
        analysis, inputs.expand(analysis, arguments.paths or ["."], problems), problems
    )
    uses = sorted(
        schema_uses(reports), key=lambda each: (Location.of(each.site).file, each.site.start)
    )
    problems += inputs.unread_files(reports)
    if arguments.output_format == "json":
        print(json.dumps({"schemas": list(map(_as_json, uses))}))
    else:
        paint = Palette(sys.stdout)
        print("\n".join([*(_line(each, paint) for each in uses), _summary(uses)]))
    return inputs.status(problems, has_failed=False)


def _as_json(use: SchemaUse) -> dict[str, object]:
    location = Location.of(use.site)
    return {
        "file": location.file,
        **({"cell": location.cell} if location.cell else {}),
        "line": location.line,
        "name": use.name or None,
        "library": use.library or None,
        "providers": use.providers,
        "guessed": use.is_guessed,
        "strict": use.is_strict,
        "status": use.status,
        "reason": use.reason,
    }


def _line(use: SchemaUse, paint: Palette) -> str:
    location = Location.of(use.site)
    providers = listed(use.providers, "or" if use.is_guessed else "and") if use.providers else ""
    parts = [use.name, use.library, providers and f"to {providers}{' (a guess)' * use.is_guessed}"]
    if use.status is not Status.UNCHECKED:
        parts += [_STRICTNESS[use.is_strict], "" if use.providers else "for validity only"]
    details = ", ".join(filter(None, parts)) + (f": {use.reason}" if use.reason else "")
    place, details = (escape_controls(e).replace("\n", r"\n") for e in (location.label, details))
    return f"{paint('bold', place)}: {paint(_STYLES[use.status], use.status)} {details}"


def _summary(uses: list[SchemaUse]) -> str:
    counts = Counter(each.status for each in uses)
    labels = {
        Status.CHECKED: "checked",
        Status.PARTLY: "checked in part",
        Status.UNCHECKED: "unchecked",
    }
    parts = [f"{counts[status]:,} {label}" for status, label in labels.items() if counts[status]]
    return f"{counted(len(uses), 'schema')}{f': {listed(parts)}' if parts else ''}."
