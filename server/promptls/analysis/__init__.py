"""What promptls knows about files, in terms that suit any editor and the command line.

Analysis never runs user code, starts a program or uses the network. Broken input gives a partial
result and findings, and every result is plain data.
"""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from promptls import rules
from promptls.analysis import data_files
from promptls.analysis.discovery import git_root, holds_many_projects, outermost_root, read_start
from promptls.analysis.ignore_comments import UNUSED_IGNORE, ignore_warnings
from promptls.analysis.report import Report, distinct, shown, targets_of
from promptls.analysis.settings import Settings, SettingsError
from promptls.analysis.settings_files import SettingsFinder
from promptls.analysis.uncertain_findings import mute_broken_statements, soften_replaceable
from promptls.languages.expression import Language
from promptls.model.finding import Finding, Severity
from promptls.model.request import Reading, Request
from promptls.readers import format_of
from promptls.text.files import Files, Loader, folder_of
from promptls.text.source import Source

if TYPE_CHECKING:
    from promptls.analysis.code import ProjectCode
    from promptls.analysis.project import Project

__all__ = ["Analysis", "Report", "Settings", "SettingsError", "distinct"]

_UNSET = Settings()
_NOTHING = Reading()
_LARGE_FILE_BYTES = 2_000
_merged_settings = lru_cache(Settings.over)


class Analysis:
    """Flags win over a project's settings, which win over an editor's."""

    def __init__(
        self,
        files: Files | None = None,
        overrides: Settings = _UNSET,
        tolerates_bad_settings: bool = False,
        folders: Sequence[Path] = (),
    ) -> None:
        """A mistake in the settings raises SettingsError. If it is tolerated, the rest applies.

        Outside a Git repository, the `folders` that the user works in tell where a project ends.
        """
        self.files = files or Files()
        self.overrides = overrides
        self.folders = folders
        # The folders open in an editor. One is the project's root if no settings or git mark it.
        self.editor_folders: Sequence[Path] = ()
        # An editor's settings for each root of its workspace, and under None for all else.
        self.defaults: dict[Path | None, Settings] = {}
        # Files that were found in a folder, not named by the user. They may belong to other tools.
        self.walked: set[Path] = set()
        # Only for a process that has no threads, since it may then fork.
        self.uses_all_cores = False
        self._finder = SettingsFinder(self.files)
        self._tolerates_bad_settings = tolerates_bad_settings
        self._reports: dict[Path, Report] = {}
        self._project_by_folder: dict[Path, Project] = {}
        self._projects: dict[Path, Project] = {}
        self._only: Collection[Path] | None = None

    def fork(self, only: Collection[Path] | None = None) -> Analysis:
        """A copy whose buffers can change without affecting this one.

        With `only`, it looks for calls in no other files, which is much quicker.
        """
        fork = Analysis(
            self.files.fork(), self.overrides, self._tolerates_bad_settings, self.folders
        )
        fork.defaults, fork.walked, fork._finder = self.defaults, self.walked, self._finder
        fork.editor_folders = self.editor_folders
        fork._only = self._only if only is None else only
        for root, project in self._projects.items() if only is None else ():
            fork.project_in(root).limit_to(project.paths)
        return fork

    def refresh_settings(self) -> None:
        if self._finder.refresh():
            self.refresh()

    def refresh(self) -> None:
        """Any file may have been written, made, moved or deleted."""
        self._project_by_folder.clear()
        for project in self._projects.values():
            project.refresh()

    def forget(self, path: Path) -> None:
        self._reports.pop(path, None)

    def drop(self, report: Report) -> None:
        """Frees the text and the parse of a file that will not be asked about again."""
        report.source.drop_derived()
        self.files.forget(report.source.path)
        self.forget(report.source.path)

    def settings_for(self, path: Path) -> Settings:
        written, errors = self._finder.nearest(folder_of(path))
        if errors and not self._tolerates_bad_settings:
            raise SettingsError(errors[0].problem, errors[0].span)
        settings = _merged_settings(self.overrides, written)
        settings = (
            _merged_settings(settings, self.defaults_for(path)) if self.defaults else settings
        )
        return settings.for_file(path)

    def settings_findings(self, paths: Iterable[Path]) -> list[Finding]:
        """The mistakes in the settings of these files. No setting can hide them."""
        return distinct(
            Finding("invalid-setting", Severity.ERROR, error.problem, error.span)
            for folder in set(map(folder_of, paths))
            for error in self._finder.nearest(folder).errors
            if error.span
        )

    def defaults_for(self, path: Path) -> Settings:
        roots = [e for e in self.defaults if e and str(path).startswith(os.path.join(e, ""))]
        return self.defaults.get(max(roots) if roots else None, _UNSET)

    def project_root(self, path: Path) -> Path:
        """The folder that a prompt may read."""
        opened = (
            e for e in path.parents if e in self.editor_folders and not holds_many_projects(e)
        )
        return self.settings_for(path).folder or git_root(path.parent) or next(opened, path.parent)

    def project_in(self, folder: Path) -> Project:
        """All the files that may send a schema of this folder, or supply one to its calls."""
        if project := self._project_by_folder.get(folder):
            return project
        root = outermost_root(folder, self.folders)
        if root not in self._projects:
            from promptls.analysis.project import Project

            self._projects[root] = Project(root, self.files, self._is_excluded, self.uses_all_cores)
            if self._only is not None:
                self._projects[root].limit_to(self._only)
        return self._project_by_folder.setdefault(folder, self._projects[root])

    def check(self, path: Path) -> Report:
        """Checks what the file itself sends. The report is reused until a dependency changes."""
        settings, code = self.settings_for(path), self._code_of(path)
        report = self._reports.get(path)
        is_current = report and report.settings == settings and report.loader.is_current()
        if (
            report
            and is_current
            and (code is None or _is_same(report, self._read_code(path, code)))
        ):
            return report
        report = self._check(self._read(path, settings, code))
        is_needed = b"promptls:" in report.source.data or path in self.files.buffers
        if code or is_needed or any(report.reading):
            self._reports[path] = report
            return report
        # A file that sends nothing is freed at once, or many large files would fill the memory.
        self.drop(report)
        if len(report.source.data) > _LARGE_FILE_BYTES:
            gc.collect(0)  # Its tree has cycles, and the collector may be off.
        return report._replace(source=Source(path, b""), loader=Loader(self.files, path))

    def check_all(
        self,
        paths: Iterable[Path],
        on_error: OnError | None = None,
        known_clean: Collection[Path] = (),
    ) -> list[Report]:
        """A report on each file, then on the other files that send schemas written in these.

        The latter hold only what concerns these files: their schemas, and all that is sent through
        a named file's wrappers or clients. Files that are `known_clean` get no report.
        """
        scope = dict.fromkeys(paths)
        by_project: dict[Project, set[Path]] = {}
        for path in scope:
            project = self.project_in(folder_of(path))
            project.ask_about(path, is_named=path not in self.walked)
            by_project.setdefault(project, set()).add(path)
        unknown = (path for path in scope if path not in known_clean)
        own = list(self._each_report(filter(self.is_worth_checking, unknown), on_error))
        found = (each for project, part in by_project.items() for each in project.users_of(part))
        users_reports = self._each_report(
            [e for e in dict.fromkeys(found) if e not in scope], on_error
        )
        others = [each for each in users_reports if each.may_rest_on(scope)]
        named = scope.keys() - self.walked if others else set()
        users = self._users_of_clients(named, others)
        parts = (each.about(scope, self._sent_through(each, named, users)) for each in others)
        reports = [*own, *filter(None, parts)]
        return [*(self._with_ignore_warnings(each, reports) for each in own), *reports[len(own) :]]

    def check_in_steps(self, paths: Iterable[Path]) -> Iterator[None]:
        """Brings the reports on code up to date, and yields after each that it had to redo."""
        for path in filter(self._code_of, paths):
            before = self._reports.get(path)
            self.check(path)
            if self._reports.get(path) is not before:
                yield

    def reports_on(self, path: Path) -> list[Report]:
        return self.check_all([path])

    def self_contained_findings(self, report: Report) -> list[Finding]:
        """Those of a file's own findings that stand, whatever the rest of the project holds."""
        if report.loader.has_searched:
            return []
        # Another file may cause the finding that an ignore comment is for.
        findings, held_back = report.findings, {UNUSED_IGNORE}
        if self._code_of(report.source.path):
            reading = report.reading
            if reading.findings or len(reading.self_contained) < len(reading.requests):
                reading = reading._replace(requests=reading.self_contained, findings=())
                findings = self._check(report._replace(reading=reading)).findings
            held_back.add("unresolved-schema")
        return [each for each in findings if each.rule not in held_back]

    def read(self, path: Path) -> Report:
        """The file's schemas, with no rule applied to them."""
        return self._read(path, self.settings_for(path), self._code_of(path))

    def _read(self, path: Path, settings: Settings, code: ProjectCode | None) -> Report:
        loader = self.loader_for(path)
        source = loader.find(path)
        if settings.excludes(path):
            reading = _NOTHING
        elif code:
            reading = self._read_code(path, code)
        else:
            is_asked_for = path not in self.walked
            reading = data_files.read(path, loader, self.files, is_asked_for, bool(settings.strict))
        return Report(source or Source(path, b""), reading, reading.findings, settings, loader)

    def loader_for(self, path: Path) -> Loader:
        """A loader for the file at `path` and the project's files that it depends on."""

        def search(word: str) -> list[Path]:
            return self.project_in(folder_of(path)).code[Language.JAVASCRIPT].files_with(word)

        return Loader(self.files, path, lambda: self.project_root(path), search)

    def check_requests(self, path: Path, requests: Sequence[Request]) -> list[Finding]:
        """What `check` would say of requests that running the file at `path` has made."""
        settings = self.settings_for(path)
        loader = Loader(self.files, path)
        return shown(rules.check(requests, targets_of(settings), loader), settings)

    def shown(self, path: Path, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that the file's settings and comments do not switch off."""
        return shown(findings, self.settings_for(path))

    def strict_findings(self, report: Report, request: Request) -> list[Finding]:
        """What one of the report's schemas would get if it were sent strictly."""
        targets = report.targets._replace(strict=True)
        findings = rules.check([request], targets, report.loader)
        return [each.confirmed() for each in shown(findings, report.settings)]

    def _code_of(self, path: Path) -> ProjectCode | None:
        file_format = format_of(path.name)
        if file_format is None or file_format.language is None:
            return None
        project = self.project_in(folder_of(path))
        project.ask_about(path, is_named=path not in self.walked)
        return project.code[file_format.language]

    def _read_code(self, path: Path, code: ProjectCode) -> Reading:
        reading = code.readings.get(path, _NOTHING)
        return data_files.unreadable(path, self.files) if code.is_unreadable(path) else reading

    def is_worth_checking(self, path: Path) -> bool:
        """A quick filter, since most files in a folder have nothing to do with models."""
        file_format = format_of(path.name)
        if path not in self.walked or file_format is None or path in self.files.buffers:
            return True
        if code := self._code_of(path):
            return code.is_of_interest(path)
        data = read_start(path) if file_format.markers else b""
        return not data or file_format.may_hold_schema(data.replace(b"\0", b""))

    def _is_excluded(self, path: Path) -> bool:
        try:
            return self.settings_for(path).excludes(path)
        except SettingsError:  # It is reported for the files that are checked.
            return False

    def _each_report(self, paths: Iterable[Path], on_error: OnError | None) -> Iterator[Report]:
        for path in paths:
            try:
                yield self.check(path)
            except Exception as error:  # A fault of ours in one file must not hide the others.
                if on_error is None or isinstance(error, MemoryError):
                    raise
                yield from filter(None, [on_error(path, error)])

    def _users_of_clients(self, named: set[Path], others: list[Report]) -> set[Path]:
        """The files that take a client or a setting, and not just a schema, from the named ones."""
        sent = [(each, request) for each in others for request in each.reading.requests]
        found: set[Path] = set()
        for path in named if sent else ():
            code = self._code_of(path)
            has_schema = (each.is_written_in(request, {path}) for each, request in sent)
            if code and (code.imports_library(path) or not any(has_schema)):
                found |= code.importers_of([path]) - {path}
        return found

    def _sent_through(self, report: Report, named: set[Path], users: set[Path]) -> Report | None:
        """The report, cut down to the requests that use a named file's wrapper or client."""
        requests = [
            each
            for each in report.reading.requests
            if not users.isdisjoint(each.through)
            or not named.isdisjoint(each.through - {each.schema.origin.span.source.path})
        ]
        if len(requests) in (0, len(report.reading.requests)):
            return report if requests else None
        reading = report.reading._replace(requests=requests, findings=())
        return self._check(report._replace(reading=reading))

    def _check(self, report: Report) -> Report:
        reading = report.reading
        findings = [*reading.findings]
        if reading.requests:
            found = rules.check(reading.requests, report.targets, report.loader)
            findings += map(soften_replaceable, found)
        if reading.broken_statements:
            findings = [*mute_broken_statements(findings, reading)]
        return report._replace(
            findings=shown(findings, report.settings), unfiltered=findings, answers={}
        )

    def _with_ignore_warnings(self, report: Report, reports: list[Report]) -> Report:
        source, settings = report.source, report.settings
        if b"promptls:" not in source.data or settings.excludes(source.path):
            return report
        findings = (finding for each in reports for finding in each.unfiltered)
        warnings = ignore_warnings(
            source, findings, lambda rule: settings.enables(rule, source.path)
        )
        return report._replace(findings=distinct([*report.findings, *shown(warnings, settings)]))


# Takes a file and what went wrong in it, and may give a report that says so.
OnError = Callable[[Path, Exception], Report | None]


def _is_same(report: Report, reading: Reading) -> bool:
    before = report.reading
    return before is reading or (before.requests, before.findings) == (
        reading.requests,
        reading.findings,
    )
