"""Which files hold a word, answered without parsing them or keeping their text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

# A table for `bytes.translate` that turns each byte which is not part of a name into a space.
_SPACED = re.sub(rb"[^\w$\x80-\xff]", b" ", bytes(range(256)))
_FILES_PER_GROUP = 64
# Grouping is spread over the first searches, so that none of them takes long.
_GROUPS_PER_SEARCH = 2


def words_in(data: bytes) -> set[bytes]:
    return set(data.translate(_SPACED).split())


class _Group:
    """The words of several files, as sorted hashes. A search passes over most groups at once."""

    def __init__(self, paths: list[Path], words: Iterable[bytes]) -> None:
        from array import array  # A small project has no groups.

        self.paths = paths
        self._hashes = array("q", sorted(map(hash, set(words))))

    def may_hold(self, word: bytes) -> bool:
        at = bisect_left(self._hashes, hash(word))
        return at < len(self._hashes) and self._hashes[at] == hash(word)


class WordIndex:
    # Set by tests, to show that no shortcut changes a result. It turns off the choice of files by
    # their words, the pruning of callers and the sharing of contexts.
    shortcuts_are_off = False

    def __init__(self, expected: Iterable[str] = ()) -> None:
        """The `expected` words are looked for as each file is added, which is faster."""
        # Each file's distinct words, between spaces.
        self._vocabularies: dict[Path, bytes] = {}
        self._files_by_word: dict[bytes, set[Path]] = {word.encode(): set() for word in expected}
        # The same, for the beginnings of words. Each key starts with a space.
        self._files_by_prefix: dict[bytes, set[Path]] = {}
        self._importers: dict[str, set[Path]] = {}
        self._groups: list[_Group] = []
        self._group_of: dict[Path, _Group] = {}
        self._ungrouped: dict[Path, None] = {}

    def add(self, path: Path, data: bytes) -> None:
        self.remove(path)
        words = words_in(data)
        self._ungrouped[path] = None
        self._importers.clear()
        self._vocabularies[path] = b" %b " % b" ".join(words)
        for word in words & self._files_by_word.keys():
            self._files_by_word[word].add(path)
        for prefix, files in self._files_by_prefix.items():
            if prefix in self._vocabularies[path]:
                files.add(path)

    def remove(self, path: Path) -> None:
        if path not in self._vocabularies:
            return
        if group := self._group_of.get(path):
            self._groups.remove(group)
            self._ungrouped |= dict.fromkeys(group.paths)
            for each in group.paths:
                del self._group_of[each]
        del self._ungrouped[path]
        words = self._vocabularies.pop(path).split()
        self._importers.clear()
        for word in self._files_by_word.keys() & words:
            self._files_by_word[word].discard(path)
        for files in self._files_by_prefix.values():
            files.discard(path)

    def has(self, path: Path, word: str) -> bool:
        return self.shortcuts_are_off or f" {word} ".encode() in self._vocabularies.get(path, b"")

    def files_with(self, word: str) -> set[Path]:
        if self.shortcuts_are_off:
            return set(self._vocabularies)
        key = word.encode()
        if key not in self._files_by_word:
            spaced = b" %b " % key
            self._files_by_word[key] = {
                p for p in self._may_hold(key) if spaced in self._vocabularies[p]
            }
        return self._files_by_word[key]

    def _may_hold(self, word: bytes) -> Iterator[Path]:
        # The newest files stay out of the groups, since one of them may be being edited.
        spare = len(self._ungrouped) // _FILES_PER_GROUP - 1
        for _ in range(min(spare, _GROUPS_PER_SEARCH)):
            paths = list(islice(self._ungrouped, _FILES_PER_GROUP))
            group = _Group(paths, b"".join(self._vocabularies[each] for each in paths).split())
            self._groups.append(group)
            for each in paths:
                self._group_of[each] = group
                del self._ungrouped[each]
        yield from self._ungrouped
        for group in self._groups:
            yield from group.paths if group.may_hold(word) else ()

    def files_with_all(self, words: Iterable[str]) -> set[Path]:
        first, *others = sorted(map(self.files_with, words), key=len)
        return first.intersection(*others)

    def files_with_package(self, package: str) -> set[Path]:
        """The files that may import the package. A trailing `*` matches any ending."""
        if package not in self._importers:
            *whole, last = re.findall(r"\w+\*?", package)
            if last.endswith("*") and not self.shortcuts_are_off:
                found = self._files_with_prefix(f" {last[:-1]}".encode())
            else:
                found = self.files_with(last)
            self._importers[package] = found.intersection(*map(self.files_with, whole))
        return self._importers[package]

    def _files_with_prefix(self, prefix: bytes) -> set[Path]:
        if prefix not in self._files_by_prefix:
            files = {path for path, words in self._vocabularies.items() if prefix in words}
            self._files_by_prefix[prefix] = files
        return self._files_by_prefix[prefix]
