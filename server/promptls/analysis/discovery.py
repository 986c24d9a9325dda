"""Finds the files of a folder that promptls reads, and the root of their project."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.git_index import TrackedFiles
from promptls.analysis.globs import Globs
from promptls.readers import format_of
from promptls.text.files import read_with_stamp

# Other people's code, and what tools have written.
_SKIPPED_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".promptls", ".genaiscript"}
    | {"node_modules", "site-packages", "__pycache__", ".mypy_cache", ".ipynb_checkpoints"}
)
# How many files the server lists or indexes before it looks for a message.
FILES_PER_STEP = 20
_PROJECT_FILES = ("promptls.toml", "pyproject.toml", "package.json")


class _IgnoreFile(NamedTuple):
    prefix: str
    globs: Globs


def walk(
    folder: Path,
    is_deep: bool = True,
    is_wanted: Callable[[str], object] = format_of,
    known: Iterable[Path] = (),
) -> Iterator[Path]:
    """Yields the files that git tracks or does not ignore, and any folder it cannot list.

    For a file in `known` it yields that same object, since a new `Path` is slow to make and hash.
    """
    known_by_text = {str(each): each for each in known}
    inherited = _ignore_files_above(folder)
    if _is_ignored(f"{folder}{os.sep}", inherited):
        inherited = []  # It was asked for by name.
    pending = [(str(folder), inherited, TrackedFiles(git_root(folder) or folder))]
    while pending:
        current, ignores, tracked = pending.pop()
        try:
            with os.scandir(current) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            yield Path(current)
            continue
        if "pyvenv.cfg" in entries and current != str(folder):
            continue
        if ".gitignore" in entries:
            ignores = ignores + _read_ignore_file(Path(current), ".gitignore")
        if ".git" in entries:
            tracked = TrackedFiles(Path(current))
        parent = Path(current)  # Joining a name to it is quicker than parsing a whole path.
        for name, entry in entries.items():
            if not entry.is_dir(follow_symlinks=False):
                if is_wanted(name) and (
                    not _is_ignored(entry.path, ignores) or any(tracked.at(entry.path))
                ):
                    yield known_by_text.get(entry.path) or parent / name
            elif is_deep and name not in _SKIPPED_FOLDERS:
                if _is_ignored(entry.path + os.sep, ignores):
                    yield from _tracked_in(entry.path + os.sep, tracked, is_wanted)
                else:
                    pending.append((entry.path, ignores, tracked))


def _tracked_in(
    ignored_folder: str, tracked: TrackedFiles, is_wanted: Callable[[str], object]
) -> Iterator[Path]:
    for path in tracked.at(ignored_folder):
        *folders, name = path.removeprefix(ignored_folder).split(os.sep)
        if is_wanted(name) and _SKIPPED_FOLDERS.isdisjoint(folders) and os.path.isfile(path):
            yield Path(path)


def read_start(path: Path) -> bytes:
    """The content, to just past the limit of size. Empty if it cannot be read."""
    try:
        return read_with_stamp(path)[1]
    except (OSError, ValueError):
        return b""


def outermost_root(folder: Path, working_folders: Iterable[Path]) -> Path:
    """The folder whose files may send the schemas of this one."""
    if root := git_root(folder):
        return root
    around = (folder, *folder.parents)
    marked = next(
        (e for e in around if any(os.path.exists(os.path.join(e, n)) for n in _PROJECT_FILES)),
        folder,
    )
    working = [e for e in working_folders if e in around and not holds_many_projects(e)]
    return min([marked, *working], key=lambda each: len(each.parts))


def holds_many_projects(folder: Path) -> bool:
    """True for the home folder and for a disk's root, neither of which is a project itself."""
    return folder in (Path.home(), folder.parent)


def git_root(folder: Path) -> Path | None:
    around = (folder, *folder.parents)
    return next((each for each in around if os.path.exists(os.path.join(each, ".git"))), None)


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
