"""From the words of a command to an analysis and the files to give it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from promptls.analysis import Analysis, SettingsError
from promptls.analysis.discovery import discover
from promptls.analysis.settings import parse_settings
from promptls.cli.terminal import CommandError
from promptls.readers import format_of
from promptls.text.files import UnreadableFile, absolute, decode
from promptls.text.limits import MAX_FILE_BYTES

UNKNOWN_KIND = "promptls reads no file of this kind"


def analysis_with(flags: Mapping[str, object]) -> Analysis:
    try:
        return Analysis(overrides=parse_settings(flags))
    except SettingsError as error:
        raise CommandError(str(error)) from None


def read_standard_input(analysis: Analysis, name: str) -> Path:
    """Lets standard input stand for the file of that name."""
    path = absolute(name)
    try:
        analysis.files.buffers[path] = decode(path, sys.stdin.buffer.read(MAX_FILE_BYTES + 1))
    except UnreadableFile as error:
        raise CommandError(f"{name}: {error}") from None
    return path


def expand(names: Sequence[str], problems: list[str]) -> Iterator[Path]:
    """The named files, and those of the named folders. What is missing goes in `problems`."""
    for name in names:
        path = absolute(name)
        if path.is_dir():
            yield from discover(path)
        elif not path.exists():
            problems.append(f"{name}: No such file or folder")
        elif format_of(path.name):
            yield path
        else:
            problems.append(f"{name}: {UNKNOWN_KIND}")
