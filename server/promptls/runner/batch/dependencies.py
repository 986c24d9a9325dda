"""Digests of the files that a row read and the globs that it searched.

`--resume` runs a finished row again if one of them has changed.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from promptls.model.values import Json
from promptls.runner.document_text import read_bytes
from promptls.runner.globs import expand, fixed_part
from promptls.runner.sandbox.permissions import Permissions, shown_path
from promptls.runner.source import GlobSearch
from promptls.text.files import UnreadableFile, absolute, stamp_of


def digests_of(paths: Iterable[Path], project: Path) -> dict[str, str]:
    """Keys are relative paths, since the project may be moved before the batch is resumed."""
    return {
        shown_path(path, project): _digest(path, stamp_of(path))
        for path in sorted(paths)
        if not os.path.isdir(path)
    }


def are_unchanged(digests: Json, permissions: Permissions) -> bool:
    """False for a file that a prompt may not read: a cloned project may bring a run folder."""
    if not isinstance(digests, dict):
        return False
    paths = {absolute(permissions.project / name): digest for name, digest in digests.items()}
    return all(
        permissions.may_read(path) and _digest(path, stamp_of(path)) == digest
        for path, digest in paths.items()
    )


class SearchDigests:
    """Tells whether a script's globs still find the same files, outside the batch's own folder."""

    def __init__(self, permissions: Permissions, run_folder: Path) -> None:
        self._permissions = permissions
        self._run_folder = run_folder
        # Most rows make the same searches.
        self._current: dict[GlobSearch, str] = {}

    def to_json(self, searches: Mapping[GlobSearch, Sequence[Path]]) -> list[Json]:
        return [
            [glob, self._permissions.shown(folder), keeps_ignored, self._digest(found)]
            for (glob, folder, keeps_ignored), found in searches.items()
        ]

    def are_unchanged(self, saved: Json) -> bool:
        return isinstance(saved, list) and all(map(self._is_unchanged, saved))

    def _is_unchanged(self, saved: Json) -> bool:
        match saved:
            case [str(glob), str(folder), bool(keeps_ignored), str(digest)]:
                search = GlobSearch(
                    glob, absolute(self._permissions.project / folder), keeps_ignored
                )
            case _:
                return False
        if search not in self._current:
            if not self._permissions.may_read(search.folder / fixed_part(glob)):
                return False
            self._current[search] = self._digest(expand(*search))
        return self._current[search] == digest

    def _digest(self, found: Sequence[Path]) -> str:
        kept = (each for each in found if not each.is_relative_to(self._run_folder))
        names = "\0".join(self._permissions.shown(each) for each in kept)
        return sha256(os.fsencode(names)).hexdigest()[:32]


@lru_cache(maxsize=1024)
def _digest(path: Path, stamp: object) -> str:
    """Empty if there is no such file. `stamp` is a cache key that changes with the file."""
    try:
        return sha256(read_bytes(path)).hexdigest()[:32]
    except UnreadableFile:
        return ""
