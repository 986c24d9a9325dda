"""What a project's code in one language sends, kept up to date as its files change."""

from __future__ import annotations

import os
import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from promptls.analysis.discovery import FILES_PER_STEP, read_start
from promptls.analysis.scanning import Scan, is_bundle, scan_file, scan_on_all_cores
from promptls.languages.expression import Language
from promptls.languages.words import WordIndex
from promptls.model.request import Reading
from promptls.readers.code import candidates
from promptls.text.files import Files, Loader, stamp_of
from promptls.text.source import Source

if TYPE_CHECKING:
    from promptls.analysis.background import Background
    from promptls.analysis.project import Project
    from promptls.languages.links import Links
    from promptls.languages.program import Program
    from promptls.readers.code.candidates import Candidate

# These files decide how imports are resolved, so any module may depend on them.
_CONFIGURATIONS = ("package.json", "tsconfig", "jsconfig")
# If this share of the files that send schemas is needed, all are read, to spare choosing again.
_SHARE_TO_READ_ALL = 0.75
# The evaluation steps that take about a fifth of a second.
_SLOW_READING_STEPS = 50_000
_UNSEEN = object()

T = TypeVar("T")


class ProjectCode:
    """A project's files in one language."""

    def __init__(self, language: Language, project: Project, files: Files) -> None:
        self.may_be_stale = False
        # Whether it has ever been read to the end.
        self.was_read = False
        self.is_slow_to_read = False
        self.wrapper_files: set[Path] = set()
        self._language = language
        self._project = project
        self._files = files
        self._index: WordIndex | None = None
        self._program: Program | None = None
        # The version of each file that is in the index: a buffer, or a stamp of the disk's.
        self._versions: dict[Path, object] = {}
        self._listed: object = None
        # The listed files that are still to be compared with the index, or None once all are.
        self._unscanned: list[Path] | None = None
        self._buffers: dict[Path, Source] = {}
        self._unreadable: set[Path] = set()
        self._readings: dict[Path, Reading] | None = None
        self._reading_steps: Iterator[None] | None = None
        self._background: Background | None = None
        self._links: tuple[Program, object, Links] | None = None
        # The files that have been chosen for reading. Once all are chosen, that never changes.
        self._scope: set[Path] = set()
        self._is_read_whole = False

    @property
    def readings(self) -> dict[Path, Reading]:
        """The reading of each file that sends something."""
        for _ in self.steps():
            pass
        return self._readings or {}

    @property
    def is_being_read(self) -> bool:
        return self._background is not None and self._background.is_busy

    def read_in_background(self) -> None:
        """From now on, calls are evaluated on a second thread."""
        from promptls.analysis.background import Background

        self._background = self._background or Background()

    def steps(self) -> Iterator[None]:
        """Brings `readings` up to date in small steps. The caller may stop after any of them."""
        yield from self.index_steps()
        if self._readings is None:
            self._reading_steps = self._reading_steps or self._read()
            # Not `yield from`, which would end the reading when these steps are dropped.
            for _ in self._reading_steps:
                yield

    def widen_to(self, path: Path) -> None:
        if not self._is_read_whole and path not in self._scope:
            self._forget_readings()

    def is_of_interest(self, path: Path) -> bool:
        """Whether the file sends something, or may have a comment for promptls."""
        is_current = self._readings is not None and not self.may_be_stale
        readings = (self._readings or {}) if is_current else self.readings
        commented = self._index.files_with(candidates.COMMENT_WORD) if self._index else ()
        return path in readings or path in self._unreadable or path in commented

    def is_unreadable(self, path: Path) -> bool:
        """True for a file that seems to call a library, but is not UTF-8 or is too large."""
        return path in self._unreadable

    def files_with(self, word: str) -> list[Path]:
        for _ in self.index_steps():
            pass
        return sorted(self._index.files_with(word)) if self._index else []

    def mentions_any(self, names: Iterable[list[str]]) -> bool:
        """Whether some file holds all the words of one of the names."""
        for words in names:
            for _ in self.index_steps():
                pass
            if self._index is None or (words and self._index.files_with_all(words)):
                return self._index is not None
        return False

    def imports_library(self, path: Path) -> bool:
        return candidates.imports_library(self._text_of(path), self._language)

    def importers_of(self, paths: Iterable[Path]) -> set[Path]:
        return self._program.importers_of(paths) if self._program else set()

    def users_of(self, paths: Iterable[Path]) -> list[Path]:
        """The files whose requests were computed from any of `paths`."""
        readings = self.readings
        reached = self.importers_of(paths)
        return [
            path
            for path, reading in readings.items()
            if path in reached or any(not reached.isdisjoint(e.through) for e in reading.requests)
        ]

    def _read(self) -> Iterator[None]:
        index, readings = self._index, {}
        try:
            if index and (files := candidates.in_index(index, self._language)):
                from promptls.readers.code.programs import new_program
                from promptls.readers.code.project import read_project

                loader = Loader(self._files, self._project.root / "file")
                self._program = self._program or new_program(self._language, loader, index)
                self._program.expects_edits = bool(self._files.buffers)
                files = yield from self._in_scope(self._program, files)
                steps = read_project(self._program, files, self.wrapper_files)
                readings = yield from self._take_steps(self._program, steps)
        finally:
            self._reading_steps = None
        self._readings, self.was_read = readings, True

    def _take_steps(
        self, program: Program, steps: Generator[None, None, T]
    ) -> Generator[None, None, T]:
        """Like `yield from steps`, but it moves to the second thread as soon as there is one."""
        start = program.steps_spent
        while self._background is None:
            try:
                next(steps)
            except StopIteration as end:
                return cast(T, end.value)
            self.is_slow_to_read |= program.steps_spent - start > _SLOW_READING_STEPS
            yield
        return (yield from self._background.run(steps))

    def _in_scope(
        self, program: Program, files: dict[Path, Candidate]
    ) -> Generator[None, None, dict[Path, Candidate]]:
        """The `files` that may affect a file which was asked about."""
        start, index = set(self._project.asked), program.index
        self._is_read_whole |= index.shortcuts_are_off or files.keys() <= start
        if self._is_read_whole:
            return files
        for path in self._project.asked:
            # Code reads no other data than JSON, and reaches it only by its name.
            if path.suffix == ".json" and (words := re.findall(r"\w+", path.stem)):
                spelled = re.compile(rb"""["'`/\\}]%b[."'`]""" % re.escape(os.fsencode(path.stem)))
                start |= {
                    e for e in index.files_with_all(words) if spelled.search(self._text_of(e))
                }
        most = _SHARE_TO_READ_ALL * len(files)
        self._scope = yield from self._links_for(program).linked_to(start, files, enough=most)
        linked = {path: each for path, each in files.items() if path in self._scope}
        self._is_read_whole = len(linked) > most
        return files if self._is_read_whole else linked

    def _links_for(self, program: Program) -> Links:
        from promptls.readers.code.programs import new_links

        if (
            self._links is None
            or self._links[0] is not program
            or self._links[1] is not self._listed
        ):
            # An excluded file sends nothing, but may pass on what another exports.
            paths = self._project.files_in(self._language)
            self._links = program, self._listed, new_links(program, paths, self._text_of)
        return self._links[2]

    def _text_of(self, path: Path) -> bytes:
        buffer = self._files.buffers.get(path)
        data = buffer.data if buffer else read_start(path)
        return b"" if is_bundle(data) and path not in self._project.asked else data

    def index_steps(self) -> Iterator[None]:
        """Updates the word index in small steps. If a caller stops, the next one resumes."""
        yield from self._background.wait_for_turn() if self._background else ()
        yield from self._project.list_files()
        if self.may_be_stale or self._project.paths is not self._listed:
            paths = self._project.code_files(self._language)
            for path in self._versions.keys() - set(paths):
                self._remove(path)
            self._listed, self.may_be_stale = self._project.paths, False
            if self._project.uses_all_cores and not self._versions:
                self._scan_at_once(paths)
                paths = [each for each in paths if each not in self._versions]
            self._unscanned = paths[::-1]
        while self._unscanned:
            self._update(self._unscanned[-1])
            self._unscanned.pop()
            if self._unscanned and not len(self._unscanned) % FILES_PER_STEP:
                yield
        if self._unscanned is not None:
            self._check_imported(list(self._program.loader.seen) if self._program else [])
            self._unscanned = None
        self.notice_edits()

    def notice_edits(self) -> None:
        """Forgets what rests on buffers that have changed. Not while the code is being read."""
        buffers = self._files.buffers
        if buffers != self._buffers:
            edited = {path for path, _ in buffers.items() ^ self._buffers.items()}
            for path in edited & self._versions.keys():
                self._update(path)
            self._check_imported(edited)
            self._buffers = dict(buffers)

    def _scan_at_once(self, paths: list[Path]) -> None:
        saved = [each for each in paths if each not in self._files.buffers]
        scans = scan_on_all_cores(self._language, [(e, self._project.is_named(e)) for e in saved])
        for path, scan in zip(saved, scans, strict=False):
            self._add(path, scan)

    def _update(self, path: Path) -> None:
        buffer, known = self._files.buffers.get(path), self._versions.get(path, _UNSEEN)
        if known is _UNSEEN or known != (buffer or stamp_of(path)):
            is_named = self._project.is_named(path)
            scan = (
                Scan(buffer, buffer.data) if buffer else scan_file(self._language, path, is_named)
            )
            self._add(path, scan)

    def _add(self, path: Path, scan: Scan) -> None:
        self._index = self._index or WordIndex(candidates.expected_words(self._language))
        self._versions[path], data, is_unreadable = scan
        (self._unreadable.add if is_unreadable else self._unreadable.discard)(path)
        if self._links:
            self._links[2].forget(path)
        self._forget_readings()
        if self._program:
            self._program.replace_text(path, data)
            if self._program.loader.seen.pop(path, True) is None:  # An import that now resolves.
                self._program = None
        else:
            self._index.add(path, data)

    def _remove(self, path: Path) -> None:
        del self._versions[path]
        self._unreadable.discard(path)
        self._program = None
        self._forget_readings()
        if self._index:
            self._index.remove(path)

    def _check_imported(self, paths: Iterable[Path]) -> None:
        """Notices changes in unindexed files that evaluation has read or found missing."""
        for path in paths:
            program = self._program
            if program is None or path not in program.loader.seen or path in self._versions:
                continue
            before, now = program.loader.seen[path], self._files.find(path)
            if before is now:
                continue
            self._forget_readings()
            if (
                before
                and now
                and program.is_imported(path)
                and not path.name.startswith(_CONFIGURATIONS)
            ):
                program.replace_text(path, None)
                del program.loader.seen[path]
            else:
                self._program = None

    def _forget_readings(self) -> None:
        self._readings = self._reading_steps = None
