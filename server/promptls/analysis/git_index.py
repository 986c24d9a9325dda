"""Which files git tracks, read from its index.

Git is not asked: it may be missing, and a repository's configuration can make it run programs.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from promptls.text.lazy import cached_property

# A signature, the version and the number of entries, of four bytes each.
_HEADER_BYTES = 12
# Each entry starts with times, sizes and owners. The hash, two bytes of flags and the path follow.
_STATUS_BYTES = 40
_HAS_MORE_FLAGS = 0x40


class TrackedFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._prefix = os.path.join(root, "")

    def at(self, path: str) -> Iterator[str]:
        """The file itself if it is tracked, or those in a folder whose path ends in a separator."""
        wanted = os.fsencode(path.removeprefix(self._prefix).replace(os.sep, "/"))
        paths = self._paths
        for index in range(bisect_left(paths, wanted), len(paths)):
            found = paths[index]
            if found != wanted and not (wanted.endswith(b"/") and found.startswith(wanted)):
                break
            if b".." not in found.split(b"/"):
                yield self._prefix + os.fsdecode(found).replace("/", os.sep)

    @cached_property
    def _paths(self) -> list[bytes]:
        try:
            folder = _git_folder(self._root)
            hash_bytes = 32 if _uses_sha256(folder) else 20
            # A split index keeps most of its entries in a shared one.
            indexes = (folder / "index", *folder.glob("sharedindex.*"))
            return sorted({p for each in indexes for p in _entries(_read(each), hash_bytes)})
        except (OSError, ValueError, IndexError):
            return []


def _git_folder(root: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that names the folder."""
    link = _read(root / ".git").removeprefix(b"gitdir:").strip()
    return root / (os.fsdecode(link) or ".git")


def _uses_sha256(folder: Path) -> bool:
    shared = folder / os.fsdecode(_read(folder / "commondir").strip())
    return bool(re.search(rb"(?i)objectformat\s*=\s*sha256", _read(shared / "config")))


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _entries(index: bytes, hash_bytes: int) -> Iterator[bytes]:
    """The paths in an index of version 2, 3 or 4, as gitformat-index(5) describes them."""
    version, count = int.from_bytes(index[4:8]), int.from_bytes(index[8:_HEADER_BYTES])
    entry, path = _HEADER_BYTES, b""
    for _ in range(count):
        flags = entry + _STATUS_BYTES + hash_bytes
        start = flags + (4 if index[flags] & _HAS_MORE_FLAGS else 2)
        if version < 4:
            end = index.index(0, start)
            path = index[start:end]
            entry = end + 8 - (end - entry) % 8
        else:  # It says how much of the path before it to drop, and what to add.
            dropped, start = _variable_integer(index, start)
            end = index.index(0, start)
            path = path[: len(path) - dropped] + index[start:end]
            entry = end + 1
        yield path


def _variable_integer(data: bytes, at: int) -> tuple[int, int]:
    """Reads one of Git's variable-length integers. Returns its value and where it ends."""
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
