"""The project model: all of a project's files, and what its code sends.

The command line reads it once. The server keeps it, tells it what has changed, and reads it again a
few steps at a time. Only what rests on a changed file is worked out again.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from promptls.analysis.discovery import FILES_PER_STEP, holds_many_projects, read_start, walk
from promptls.languages.expression import Language
from promptls.readers import format_of
from promptls.text.files import Files

if TYPE_CHECKING:
    from promptls.analysis.code import ProjectCode

# TypeScript's declaration files hold no values, so they are not read.
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
# In a project of more files, an editor does not wait for the reading to end.
_LARGE_PROJECT_FILES = 300
_NAMED_FILE = rb"[\w.@ -]+\.(?:json|jsonc|ya?ml)\b"


class Project:
    def __init__(
        self, root: Path, files: Files, is_excluded: Callable[[Path], bool], uses_all_cores: bool
    ) -> None:
        self.root = root
        self.uses_all_cores = uses_all_cores
        self._files = files
        self._is_excluded = is_excluded
        # None until the folder has been walked, and again once the disk may have changed.
        self._on_disk: list[Path] | None = None
        self._is_walked = True
        # A walk that has been begun, and what it has found so far.
        self._walk: tuple[Iterator[Path], list[Path]] | None = None
        # Files that were asked for by name, which git may ignore.
        self._named: dict[Path, None] = {}
        self.asked: set[Path] = set()
        self._walked_by_name: list[Path] = []
        self._paths: dict[Path, None] | None = None
        # A list, since comparing it takes no hashing, which is slow for a `Path`.
        self._open_paths: list[Path] = []
        self._refreshes = 0
        self._is_large = False
        self._by_language: tuple[object, dict[Language | None, list[Path]]] = None, {}
        self._named_files: dict[Path, tuple[object, set[str]]] = {}
        self._code: dict[Language, ProjectCode] = {}

    @property
    def code(self) -> dict[Language, ProjectCode]:
        """Made on first use, since checking a prompt often needs no code."""
        if not self._code:
            from promptls.analysis.code import ProjectCode

            self._code = {each: ProjectCode(each, self, self._files) for each in Language}
        return self._code

    def limit_to(self, paths: Iterable[Path]) -> None:
        """Treats `paths` as all of the project's files, whatever is on the disk."""
        self._on_disk, self._is_walked, self._paths = list(paths), False, None

    def note_walk(self, folder: Path, paths: list[Path]) -> None:
        """Adds the files of a folder that the user named, even if git ignores that folder."""
        if folder == self.root:
            self._on_disk = paths
        else:
            self._walked_by_name += paths
        self._paths = None

    def ask_about(self, path: Path, is_named: bool = True) -> None:
        """Marks a file as wanted. Only code that may affect such a file is read."""
        if path not in self.asked:
            self.asked.add(path)
            for each in self._code.values():
                each.widen_to(path)
        if is_named and path not in self._named and path not in (self._paths or ()):
            self._named[path], self._paths = None, None

    def refresh(self) -> None:
        """Any file may have been written, made, moved or deleted."""
        self._on_disk, self._paths = None if self._is_walked else self._on_disk, None
        self._walk = None
        self._refreshes += 1
        for each in self.code.values():
            each.may_be_stale = True

    def list_files(self) -> Iterator[None]:
        """Brings `paths` up to date in small steps. If a caller stops, the next one resumes."""
        while self._on_disk is None:
            is_deep = not holds_many_projects(self.root)  # Listing them all would take minutes.
            remaining, found = self._walk or (walk(self.root, is_deep, known=self._named), [])
            self._walk = None  # A walk that raises must not look finished.
            more = list(islice(remaining, FILES_PER_STEP))
            found += more
            if len(more) < FILES_PER_STEP:
                self._on_disk = found
            else:
                self._walk = remaining, found
                yield

    @property
    def paths(self) -> dict[Path, None]:
        """All its files. This stays the same object until a file is added or removed."""
        buffers = self._files.buffers
        if self._paths is None or list(buffers) != self._open_paths:
            for _ in self.list_files():
                pass
            self._open_paths = list(buffers)
            unsaved = (
                each for each in buffers if self._is_walked and each.is_relative_to(self.root)
            )
            listed = set(self._on_disk or ()).union(buffers) if self._named else ()
            named = (each for each in self._named if each in listed or os.path.exists(each))
            paths = dict.fromkeys((*(self._on_disk or ()), *self._walked_by_name, *named, *unsaved))
            self._paths = self._paths if paths == self._paths else paths
        assert self._paths is not None
        return self._paths

    def files_in(self, language: Language | None) -> list[Path]:
        """With None, the prompts and data files."""
        if self._by_language[0] is not self.paths:
            groups: dict[Language | None, list[Path]] = {each: [] for each in (*Language, None)}
            for path in self.paths:
                if kind := format_of(path.name):
                    groups[kind.language].append(path)
            self._by_language = self.paths, groups
        return self._by_language[1][language]

    def code_files(self, language: Language) -> list[Path]:
        return [
            each
            for each in self.files_in(language)
            if not each.name.endswith(_DECLARATIONS) and not self._is_excluded(each)
        ]

    def is_named(self, path: Path) -> bool:
        return path in self._named

    @property
    def was_read(self) -> bool:
        return any(each.was_read for each in self.code.values())

    @property
    def is_large(self) -> bool:
        """Whether it has many files, or code that is slow to read, as far as is known yet."""
        listed = self._walk[1] if self._walk else self._on_disk or ()
        self._is_large |= len(listed) > _LARGE_PROJECT_FILES
        return self._is_large or any(each.is_slow_to_read for each in self._code.values())

    def steps_for(self, paths: Collection[Path]) -> Iterator[None]:
        """Does in small steps all the reading that checking these files needs."""
        yield from self.list_files()
        for path in paths:
            self.ask_about(path)
        has_data = any(_reader_of(each) == "data_file" for each in paths)
        if has_data:
            yield from self._update_named_files(self.files_in(None))
        for language, code in self.code.items():
            if self.is_large:
                code.read_in_background()
            if has_data:
                yield from code.index_steps()
            if self._may_use(language, paths):
                yield from code.steps()

    def users_of(self, targets: set[Path]) -> list[Path]:
        """The other files that may send a schema which is written in these."""
        kinds = filter(None, (format_of(path.name) for path in targets))
        can_be_used = any(kind.language or kind.reader == "data_file" for kind in kinds)
        if not can_be_used or self.paths.keys() <= targets:
            return []
        used = [code for language, code in self.code.items() if self._may_use(language, targets)]
        return [
            *(each for code in used for each in code.users_of(targets)),
            *self._other_users(targets),
        ]

    def _may_use(self, language: Language, targets: Collection[Path]) -> bool:
        """Code reaches a data file only by its name."""
        if any((kind := format_of(each.name)) and kind.language is language for each in targets):
            return True
        stems = (path.stem for path in targets if _reader_of(path) == "data_file")
        return self.code[language].mentions_any(re.findall(r"\w+", each) for each in stems)

    def _other_users(self, targets: set[Path]) -> list[Path]:
        """The prompts and data files, besides these, that may take a schema from one of them."""
        others = [path for path in self.files_in(None) if path not in targets]
        kinds = {path: kind for path in targets if (kind := format_of(path.name))} if others else {}
        names = [path.name for path, kind in kinds.items() if kind.reader == "data_file"]
        if not names and all(kind.language is not Language.JAVASCRIPT for kind in kinds.values()):
            return []
        from promptls.frameworks.genkit import REGISTRATIONS

        users = [path for path in others if _reader_of(path) == "genaiscript"]
        prompts = [path for path in others if _reader_of(path) == "dotprompt"]
        if prompts and any(map(self.code[Language.JAVASCRIPT].files_with, REGISTRATIONS)):
            users += prompts
        for _ in self._update_named_files(others if names else ()):
            pass
        naming = {path: self._named_files[path][1] for path in others} if names else {}
        wanted = set(names)
        while found := [path for path, named in naming.items() if not wanted.isdisjoint(named)]:
            users += found
            wanted = {path.name for path in found if naming.pop(path)}
        return sorted(set(users))

    def _update_named_files(self, paths: Iterable[Path]) -> Iterator[None]:
        """Only a `$ref`, or a prompt's `${file:…}`, makes one file rest on another."""
        for path in paths:
            buffer = self._files.buffers.get(path)
            version = buffer or self._refreshes
            if self._named_files.get(path, (None,))[0] != version:
                data = buffer.data if buffer else read_start(path)
                found = (
                    re.findall(_NAMED_FILE, data) if b"$ref" in data or b"${file" in data else []
                )
                names = {each.decode(errors="replace").strip() for each in found}
                self._named_files[path] = version, names
                yield


def _reader_of(path: Path) -> str | None:
    kind = format_of(path.name)
    return kind.reader if kind else None
