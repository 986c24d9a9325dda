"""Which files of a project may hand values to one another, answered without parsing them.

Values flow both ways along an import: a module may call what it imports, extend it, or add to its
registry. They also flow from a call on an object of unknown type to any method of that name.
Text in comments and strings counts too, which costs time but changes no result.
"""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from pathlib import Path
from typing import ClassVar

from promptls.languages.program import reachable

_FILES_PER_STEP = 20
# `.create` or `.messages.create`. A method that is given nothing is given no schema.
_METHOD_CALL = re.compile(rb"\.(?:\s*+[\w$]++\.)?\s*+[\w$]++(?=\s*+(?:<|\((?!\s*\))))")


class Links(ABC):
    """The graph of imports and method names between the files of one language."""

    # The stem of the file that an import of its folder leads to.
    folder_module: ClassVar[str]
    # Matches the definition of what can be called without an import, such as a method. Its one
    # group is the name.
    definition: ClassVar[re.Pattern[bytes]]

    def __init__(
        self, paths: Collection[Path], read: Callable[[Path], bytes], library_calls: Iterable[str]
    ) -> None:
        """The `library_calls`, such as `messages.create`, lead to no method of the project."""
        self._paths = paths
        self._read = read
        self._library_calls = {f".{each}".encode() for each in library_calls}
        self._by_stem: defaultdict[str, list[Path]] = defaultdict(list)
        for path in paths:
            folder, name = os.path.split(stem := os.path.splitext(path)[0])
            self._by_stem[stem].append(path)
            if name == self.folder_module:
                self._by_stem[folder].append(path)
        self._imports: dict[Path, set[Path]] = {}
        self._methods: dict[Path, set[bytes]] = {}

    @abstractmethod
    def _imported_stems(self, path: Path, data: bytes) -> Iterator[str]:
        """Each place that an import may lead to, as a path without its suffix."""

    def forget(self, path: Path) -> None:
        self._imports.pop(path, None)
        self._methods.pop(path, None)

    def linked_to(
        self, start: Iterable[Path], senders: Collection[Path], enough: float
    ) -> Generator[None, None, set[Path]]:
        """The files that may exchange values with those in `start`.

        Imports are always followed. A call by method name is followed only into files that imports
        connect to one of the `senders`, and only until more than `enough` of those are found. The
        generator yields between steps, so that its caller can pause it.
        """
        neighbours = yield from self._neighbours()
        found = reachable(start, neighbours)
        others = reachable(set(senders) - found, neighbours)
        pending = set(found)
        while pending and others and len(found.intersection(senders)) <= enough:
            called: set[bytes] = set()
            for path in pending:
                called |= self._called_by_name(self._read(path))
                yield
            owners = []
            for path in others:
                owners += [] if called.isdisjoint(self._methods_defined_in(path)) else [path]
                yield
            pending = reachable(owners, neighbours)
            found |= pending
            others -= pending
        return found

    def _neighbours(self) -> Generator[None, None, dict[Path, set[Path]]]:
        for count, path in enumerate(set(self._paths) - self._imports.keys(), start=1):
            stems = self._imported_stems(path, self._read(path))
            self._imports[path] = {each for stem in stems for each in self._by_stem.get(stem, ())}
            if not count % _FILES_PER_STEP:
                yield
        neighbours = {path: set(imported) for path, imported in self._imports.items()}
        for path, imported in self._imports.items():
            for each in imported:
                neighbours[each].add(path)
        return neighbours

    def _called_by_name(self, data: bytes) -> set[bytes]:
        calls = set(_METHOD_CALL.findall(data)) - self._library_calls
        return {each.rpartition(b".")[2].lstrip() for each in calls}

    def _methods_defined_in(self, path: Path) -> set[bytes]:
        if path not in self._methods:
            self._methods[path] = set(self.definition.findall(self._read(path)))
        return self._methods[path]
