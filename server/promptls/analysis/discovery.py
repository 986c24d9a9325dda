"""Finds the files of a folder that may hold a schema, as cheaply as reading them."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.globs import Globs
from promptls.readers import Format, format_of
from promptls.text.limits import MAX_FILE_BYTES

# Other people's code, and what tools have written.
_SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".promptls", ".genaiscript"}
    | {"node_modules", "site-packages", "__pycache__", ".mypy_cache"}
)
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class _IgnoreFile(NamedTuple):
    prefix: str
    globs: Globs


def discover(folder: Path) -> Iterator[Path]:
    return walk(folder, _is_worth_reading)


def walk(folder: Path, is_wanted: Callable[[str, str], bool] = lambda *_: True) -> Iterator[Path]:
    """Files that git does not ignore. A folder that cannot be listed is yielded itself."""
    inherited = _ignore_files_above(folder)
    if _is_ignored(f"{folder}{os.sep}", inherited):
        inherited = []  # It was asked for by name.
    pending = [(str(folder), inherited)]
    while pending:
        current, ignores = pending.pop()
        try:
            with os.scandir(current) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            yield Path(current)
            continue
        if "pyvenv.cfg" in entries:
            continue
        if ".gitignore" in entries:
            ignores = ignores + _read_ignore_file(Path(current), ".gitignore")
        for name, entry in entries.items():
            if entry.is_dir(follow_symlinks=False):
                if name not in _SKIPPED_FOLDERS and not _is_ignored(entry.path + os.sep, ignores):
                    pending.append((entry.path, ignores))
            elif is_wanted(name, entry.path) and not _is_ignored(entry.path, ignores):
                yield Path(entry.path)


def _is_worth_reading(name: str, path: str) -> bool:
    file_format = format_of(name)
    return file_format is not None and (
        not file_format.is_marked or may_hold_schema(path, file_format)
    )


def may_hold_schema(path: str, file_format: Format) -> bool:
    """A file that cannot be opened may, so that the failure is reported."""
    try:
        # Not blocking, in case it is a pipe.
        descriptor = os.open(path, _READ_FLAGS | getattr(os, "O_NONBLOCK", 0))
    except FileNotFoundError:
        return False  # A dangling link.
    except OSError:
        return True
    try:
        data = os.read(descriptor, min(os.fstat(descriptor).st_size, MAX_FILE_BYTES))
    except OSError:
        return False
    finally:
        os.close(descriptor)
    # Without its zero bytes UTF-16 shows its markers, and so is refused aloud and not skipped.
    return file_format.may_hold_schema(data.replace(b"\0", b""))


def is_in_skipped_folder(path: Path) -> bool:
    return not _SKIPPED_FOLDERS.isdisjoint(path.parts)


def git_root(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _ignore_files_above(folder: Path) -> list[_IgnoreFile]:
    root = git_root(folder)
    if root is None:
        return []
    ignores = _read_ignore_file(root, ".git/info/exclude")
    for parent in reversed(folder.parents):
        if parent.is_relative_to(root):
            ignores += _read_ignore_file(parent, ".gitignore")
    return ignores


def _read_ignore_file(folder: Path, name: str) -> list[_IgnoreFile]:
    try:
        lines = (folder / name).read_text("utf-8-sig", "surrogateescape").splitlines()
    except OSError:
        return []
    patterns = [line for line in lines if line.strip() and not line.startswith("#")]
    prefix = os.path.join(folder, "")
    with suppress(ValueError):
        return [_IgnoreFile(prefix, Globs(patterns))] if patterns else []
    # Git passes over a malformed line and keeps the rest.
    ignores = []
    for pattern in patterns:
        with suppress(ValueError):
            ignores.append(_IgnoreFile(prefix, Globs([pattern])))
    return ignores


def _is_ignored(path: str, ignores: list[_IgnoreFile]) -> bool:
    for prefix, globs in reversed(ignores):
        verdict = globs.verdict(path[len(prefix) :])
        if verdict is not None:
            return verdict
    return False
