"""Reading files. An editor's unsaved buffer wins over the disk."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from promptls.text.lazy import cached_property
from promptls.text.limits import MAX_FILE_BYTES, MAX_NOTEBOOK_BYTES
from promptls.text.secrets import may_hold_keys
from promptls.text.source import Source

_shared_path = lru_cache(maxsize=1024)(Path)
# Not blocking, in case the file is a pipe.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


class UnreadableFile(Exception):
    """Its message names the cause."""


def absolute(path: str | Path) -> Path:
    """The one spelling by which a file is known. Links are left as they are."""
    return Path(os.path.abspath(path))


def folder_of(path: Path) -> Path:
    """`path.parent`, as one object for a whole folder. Making and hashing a `Path` is slow."""
    text = str(path)
    return _shared_path(text[: text.rfind(os.sep) + 1])


def is_notebook(path: Path) -> bool:
    return str(path).lower().endswith(".ipynb")


def size_limit(path: Path) -> int:
    return MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_FILE_BYTES


def as_source(path: Path, content: bytes) -> Source:
    """The text that analysis reads, which for a notebook is its code."""
    file = decode(path, content)
    if not is_notebook(path):
        return file
    from promptls.text.notebook import Notebook

    try:
        notebook = Notebook.parse(file)
    except ValueError as error:
        raise UnreadableFile(str(error)) from None
    if len(notebook.data) > MAX_FILE_BYTES:
        raise UnreadableFile(f"Its code is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    return notebook


def decode(path: Path, content: bytes) -> Source:
    if len(content) > size_limit(path):
        raise UnreadableFile(f"The file is larger than the limit of {size_limit(path) >> 20} MiB")
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UnreadableFile(f"The file is not UTF-8 (line {line}). Save it as UTF-8") from None
    return Source(path, content)


def stamp_of(path: Path) -> object:
    """A value that changes whenever the file does."""
    try:
        return _stamp(os.stat(path))
    except (OSError, ValueError):
        return None


def read_with_stamp(path: Path) -> tuple[object, bytes]:
    """The file's stamp and content. Of a file that is too large, one byte more than the limit."""
    descriptor = os.open(path, _READ_FLAGS)
    try:
        status = os.fstat(descriptor)
        return _stamp(status), os.read(descriptor, min(status.st_size, size_limit(path) + 1))
    finally:
        os.close(descriptor)


def _stamp(status: os.stat_result) -> object:
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Files:
    """The current version of every file. An unchanged file keeps its `Source`, and so its parse."""

    def __init__(self) -> None:
        self.buffers: dict[Path, Source] = {}
        self._saved: dict[Path, tuple[object, Source]] = {}

    def fork(self) -> Files:
        """The same files, with buffers that can change on their own."""
        fork = Files()
        fork.buffers, fork._saved = dict(self.buffers), self._saved
        return fork

    def forget(self, path: Path) -> None:
        """Frees the text of a file that is not likely to be asked for again."""
        self._saved.pop(path, None)

    def read(self, path: Path) -> Source:
        if buffer := self.buffers.get(path):
            return buffer
        try:
            return self._read_saved(path)
        except (OSError, ValueError) as error:
            self._saved.pop(path, None)
            raise UnreadableFile(getattr(error, "strerror", None) or str(error)) from None

    def find(self, path: Path) -> Source | None:
        try:
            return self.read(path)
        except UnreadableFile:
            return None

    def _read_saved(self, path: Path) -> Source:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device may never end.
            raise UnreadableFile("Not a regular file")
        saved = self._saved.get(path)
        if saved is None or saved[0] != _stamp(status):
            stamp, content = read_with_stamp(path)
            saved = self._saved[path] = stamp, as_source(path, content)
        return saved[1]


class Loader:
    """The only way by which analysis reaches other files, so that it knows what it depends on.

    `owner` is the file being analysed, `project` gives its project's root, and `search` lists the
    project's JavaScript files that hold a word.
    """

    def __init__(
        self,
        files: Files,
        owner: Path | None = None,
        project: Callable[[], Path] | None = None,
        search: Callable[[str], list[Path]] = lambda _: [],
    ) -> None:
        self._files = files
        self._search = search
        self._searches: dict[str, list[Path]] = {}
        self._project = project
        self._owner = owner
        # Each file that was asked for, with None if it was missing or unreadable.
        self.seen: dict[Path, Source | None] = {}

    def find(self, path: Path) -> Source | None:
        """The file, or None if it is missing or unreadable."""
        path = path if path is self._owner or path in self.seen else absolute(path)
        if path not in self.seen:
            if self.is_out_of_bounds(path):
                return None
            self.seen[path] = self._files.find(path)
        return self.seen[path]

    def javascript_with(self, word: str) -> list[Path]:
        """The project's JavaScript and TypeScript files that hold the word."""
        if word not in self._searches:
            self._searches[word] = self._search(word)
        return self._searches[word]

    @property
    def has_searched(self) -> bool:
        return bool(self._searches)

    def is_out_of_bounds(self, path: Path) -> bool:
        """Findings quote files, so a pull request must not lead them out of its repository."""
        if self._owner is None or path == self._owner or self._repository is None:
            return False
        try:
            return not os.path.realpath(path).startswith(self._repository)
        except ValueError:  # It holds a zero byte.
            return True

    @cached_property
    def _repository(self) -> str | None:
        """The outermost repository, since a submodule may import from the project around it."""
        folders = reversed(self._owner.parents) if self._owner else ()
        root = next((each for each in folders if os.path.exists(f"{each}/.git")), None)
        return os.path.join(os.path.realpath(root), "") if root else None

    def is_in_project(self, path: Path) -> bool:
        """Whether `path` leads to the project's own files, and not to one that may hold keys."""
        if self._project is None:
            return False
        real, root = Path(os.path.realpath(path)), os.path.realpath(self._project())
        return real.is_relative_to(root) and not may_hold_keys(path, real.relative_to(root))

    def is_current(self) -> bool:
        """Whether every file that was asked for is still as it was, or still absent."""
        if any(self._search(word) != found for word, found in self._searches.items()):
            return False
        return all(self._files.find(path) is source for path, source in self.seen.items())
