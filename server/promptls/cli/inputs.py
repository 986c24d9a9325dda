"""From the words of a command to an analysis and the files to give it."""

import os
import stat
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
        try:
            mode = os.stat(path).st_mode
        except OSError as error:
            problems.append(f"{name}: {error.strerror}")
            continue
        if stat.S_ISDIR(mode):
            yield from discover(path)
        elif format_of(path.name):
            yield path
        else:
            problems.append(f"{name}: {UNKNOWN_KIND}")
