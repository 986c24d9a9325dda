"""Files that a run proposes. They enter the project only at its end, and only where allowed."""

import re
import sys
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from promptls.analysis.settings import FILE_NAMES as SETTINGS_FILES
from promptls.runner.conversation import FileOutput
from promptls.runner.engine.replies.data import UnreadableData, parse
from promptls.runner.globs import selects
from promptls.runner.output.run_folder import RunFolder
from promptls.runner.source import RunError
from promptls.text.files import absolute
from promptls.text.secrets import may_hold_keys
from promptls.text.wording import code
from promptls.text.writing import NotWritten, append_to_file, file_identity, replace_file

# What Windows would read as a stream or as the short name of a dotfile, or would drop.
_AMBIGUOUS_NAME = r"[\x00-\x1f\ud800-\udfff:\\]|~\d|[. ]$"
_MOST_FILES = 10_000
_MOST_BYTES = 256 * 1024 * 1024
# A file that is dated further ahead than this was not saved just now.
_CLOCK_DRIFT_NS = 60 * 10**9
_NEEDS_APPLY_EDITS = "pass `--apply-edits` to write it"

CHANGED_DURING_RUN = "someone else changed it during the run"


class HeldBack(NamedTuple):
    """A proposed file that was not written to the project."""

    path: Path
    reason: str
    # It was meant to be written, but could not be.
    is_fault: bool = False
    # It would have been written with `--apply-edits`.
    awaits_consent: bool = False
    # Where the run folder keeps its text.
    copy: Path | None = None


class _StagedFile(NamedTuple):
    content: bytes
    # True if it matches a `defFileOutput`, and so is written without `--apply-edits`.
    is_expected: bool
    # How many bytes at its end are new, if the run has done nothing but append to the file.
    appended: int | None


class Staging:
    """Files under `scratch`, a part of the run folder, are not meant for the project."""

    def __init__(self, project: Path, scratch: Path) -> None:
        self._project = project
        self._scratch = scratch
        self._staged: dict[Path, _StagedFile] = {}
        self._size = 0
        self._started = time.time_ns()
        # How each file stood when the run first read it.
        self._versions: dict[Path, object] = {}
        # Files first read after a request was sent. The model may not have seen their content.
        self._read_late: set[Path] = set()
        self._has_asked = False
        # Files that the run might write, and that were there before it asked a model.
        self._existing: list[Collection[Path]] = []

    @property
    def is_empty(self) -> bool:
        return not self._staged

    def path_of(self, name: str) -> Path:
        """The path of a file that the model or an output processor has named."""
        return absolute(self._project / name.replace("\\", "/"))

    def output_for(self, name: str, outputs: Sequence[FileOutput]) -> FileOutput | None:
        path = self.path_of(name)
        if not path.is_relative_to(self._project):
            return None
        relative = path.relative_to(self._project)
        return next((each for each in outputs if selects(each.patterns, relative)), None)

    def add(
        self, path: Path, content: bytes, is_expected: bool = False, appended: int | None = None
    ) -> None:
        self._size += len(content) - len(self.staged(path) or b"")
        if self._size > _MOST_BYTES or len(self._staged) >= _MOST_FILES:
            limits = f"{_MOST_FILES:,} files and {_MOST_BYTES >> 20} MiB"
            raise RunError(f"The run writes more than the limit of {limits}")
        if appended is not None and (earlier := self._staged.get(path)):
            appended = None if earlier.appended is None else earlier.appended + appended
        self._staged[path] = _StagedFile(content, is_expected, appended)

    def note_request(self, existing: Collection[Path]) -> None:
        self._has_asked = True
        if existing and not any(each is existing for each in self._existing):
            self._existing.append(existing)

    def note_read(self, path: Path) -> None:
        """Remembers the file's version, so that the run does not overwrite a later change."""
        if path not in self._versions and path not in self._staged:
            self._versions[path] = _version(path)
            if self._has_asked:
                self._read_late.add(path)

    def staged(self, path: Path) -> bytes | None:
        file = self._staged.get(path)
        return file.content if file else None

    def current_text(self, path: Path) -> str | None:
        """What a proposal would replace, if it may replace anything."""
        content = self.staged(path)
        if content is None and not obstacle_to_writing(path, self._project) and path.is_file():
            content = path.read_bytes()
        return None if content is None else content.decode(errors="replace")

    def apply(self, has_succeeded: bool, applies_all: bool) -> tuple[list[Path], list[HeldBack]]:
        """Writes the files that may be written. Gives those, and the others."""
        written: dict[object, Path] = {}
        held_back = []
        for path, (content, is_expected, _) in self._staged.items():
            if path.is_relative_to(self._scratch):
                continue
            reason = obstacle_to_writing(path, self._project) or _json_error(path, content)
            reason = reason or ("" if has_succeeded else "the run did not succeed")
            if reason:
                held_back.append(HeldBack(path, reason))
                continue
            if not (applies_all or is_expected):
                is_current = self._is_unchanged(path)
                reason = _NEEDS_APPLY_EDITS if is_current else CHANGED_DURING_RUN
                held_back.append(HeldBack(path, reason, awaits_consent=is_current))
                continue
            try:
                if (twin := written.get(file_identity(path))) is None:
                    self._write(path)
                    written[file_identity(path)] = path
                elif self.staged(twin) != content:
                    raise NotWritten(f"it is the same file as {code(twin.name)}, which was written")
            except NotWritten as fault:
                held_back.append(HeldBack(path, str(fault), is_fault=True))
        return list(written.values()), held_back

    def keep_copies(self, folder: RunFolder) -> dict[Path, Path]:
        """Saves every staged file in the run folder. Returns the copy of each project file."""
        copies = {}
        for path, (content, _, _) in self._staged.items():
            if path.is_relative_to(self._scratch):
                folder.write(_copy_name(path.relative_to(self._scratch.parent)), content)
            elif path.is_relative_to(self._project):
                with suppress(OSError):  # The model may name a file that no system can hold.
                    name = _copy_name("files" / path.relative_to(self._project))
                    copies[path] = folder.write(name, content)
        return copies

    def _write(self, path: Path) -> None:
        content, _, appended = self._staged[path]
        # JSON is never appended to: after another program's change, it might no longer be valid.
        if appended is None or path.suffix.lower() == ".json":
            replace_file(path, content, partial(self._is_unchanged, path))
        else:
            append_to_file(path, content[len(content) - appended :])

    def _is_unchanged(self, path: Path) -> bool:
        """Whether the file is as it was at the run's start, or at a read before any request."""
        if path in self._versions and self._versions[path] != _version(path):
            return False
        if path in self._versions and path not in self._read_late:
            return True
        if not path.exists():  # Writing it would undo a rename or a deletion.
            return not any(path in each for each in self._existing)
        status = path.stat()
        # A program can set a file's `st_mtime`, but not its `st_ctime`, which Windows lacks.
        changed = status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns
        return not self._started <= changed <= time.time_ns() + _CLOCK_DRIFT_NS


def _version(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def obstacle_to_writing(path: Path, root: Path) -> str:
    """The reason why `path` may not be written. Empty if it may."""
    try:
        places = [(path, root), (path.resolve(), root.resolve())]
    except (OSError, ValueError, RuntimeError):
        return "its name is not usable"
    for place, home in places:
        if place == home or not place.is_relative_to(home):
            return "it is outside the project"
        for part in place.relative_to(home).parts:
            if part.startswith("."):
                return f"{code(part)} is a dotfile"
            if re.search(_AMBIGUOUS_NAME, part) or len(part) > 250:
                return "its name is not usable on every system"
        if may_hold_keys(path, place.relative_to(home)):
            return "it may hold keys"
        if place.name.casefold() in SETTINGS_FILES:
            return "it holds promptls's settings"
    return ""


def _json_error(path: Path, content: bytes) -> str:
    try:
        if path.suffix.lower() == ".json":
            parse(content.decode(errors="replace"), "json")
    except UnreadableData as error:
        return str(error)
    return ""


def _copy_name(relative: Path) -> str:
    """A copy of `.git/config` must not make the run folder a repository."""
    parts = (re.sub(rf"^\.|{_AMBIGUOUS_NAME}", "_", part) for part in relative.parts)
    return "/".join(parts)
