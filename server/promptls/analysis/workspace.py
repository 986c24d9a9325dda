"""The files that are open in an editor, and what they mean for one another.

Reading a project can take many seconds. Until it ends, a request gets an *early answer*, which
comes from its file alone and leaves out each finding that another file could change.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from promptls.analysis import Analysis, Report, Settings, distinct, fixing
from promptls.analysis.cursor import requests_in
from promptls.analysis.project import Project
from promptls.model.finding import Finding, Severity
from promptls.model.request import Reading, Request
from promptls.readers import format_of
from promptls.text.files import Loader, folder_of
from promptls.text.source import Source
from promptls.text.wording import escape_controls

# How long a hover waits for the project to be read, before it gets an early answer.
_WAIT_SECONDS = 0.5
# How long the server reads the project before it looks for a message.
_SLICE_SECONDS = 0.01


class _LastFindings(NamedTuple):
    findings: list[Finding]
    # True if an early answer would lack some of them.
    need_project: bool


class Workspace:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        # For each file of a large project that had findings after the last reading.
        self._last_findings: dict[Path, _LastFindings] = {}
        # The files of large projects whose schemas or wrappers other files use.
        self._used_elsewhere: set[Path] = set()
        # The project at which `read_slice` for all open files last ran out of time.
        self._unfinished: Project | None = None

    @property
    def open_files(self) -> dict[Path, Source]:
        return self.analysis.files.buffers

    def replace(self, source: Source) -> None:
        """Installs the next version of an open file, and drops what was computed from the last."""
        last, self.open_files[source.path] = self.open_files[source.path], source
        self.analysis.forget(source.path)
        project = self._project_of(source.path)
        if not _is_busy(project):
            last.drop_derived()
            for code in project.code.values():
                code.notice_edits()

    def close(self, path: Path) -> None:
        self.open_files.pop(path, None)
        self.analysis.forget(path)

    def read_for(self, seconds: float, paths: Collection[Path] | None = None) -> bool:
        """Reads the projects of these files, or of all open ones, for a while. True once done."""
        deadline = time.perf_counter() + seconds
        return all(time.perf_counter() < deadline for _ in self._steps(paths))

    def read_slice(self, paths: Collection[Path] | None = None) -> bool:
        """Like `read_for`, but so briefly that no message has to wait.

        A caller that names no files must call again until it gets True. Until then, requests get
        early answers and leave the reading to that caller.
        """
        deadline = time.perf_counter() + _SLICE_SECONDS
        for project in self._steps(paths):
            # The second thread is worth waiting for only while it may still finish quickly.
            if time.perf_counter() > deadline or (self.is_reading and _is_busy(project)):
                if paths is None:
                    self._unfinished = project
                return False
        if paths is None or any(self._project_of(each) is self._unfinished for each in paths):
            self._unfinished = None
        return True

    @property
    def is_reading(self) -> bool:
        """Whether a reading that takes more than one call of `read_slice` is under way."""
        return self._unfinished is not None

    def should_check_alone(self, path: Path) -> bool:
        """Whether to give an early answer at once, without first trying to finish the reading.

        Trying would wake the second thread, which halves the speed of the answer.
        """
        return self._unfinished is self._project_of(path) and not self.findings_need_project(path)

    def was_read(self, path: Path) -> bool:
        """Whether the file's project has been read once, after which changes cost little."""
        return self._project_of(path).was_read

    def findings_need_project(self, path: Path) -> bool:
        """Whether the file's diagnostics should wait for the reading, and get no early answer.

        In a large project, only if findings that the user has seen would go and come back.
        """
        project = self._project_of(path)
        if not project.is_large:
            return is_code(path) or project.was_read
        return path in self._last_findings and self._last_findings[path].need_project

    def schemas_need_project(self, path: Path) -> bool:
        """Whether a hover or an action that worked after the last reading might fail without it."""
        is_needed = path in self._used_elsewhere or self.findings_need_project(path)
        return is_needed and self.was_read(path)

    def report(self, path: Path) -> Report:
        """What the file itself sends."""
        try:
            analysis = self._analysis_for(path)
            report = analysis.check(path)
            return report if analysis is self.analysis else _only_self_contained(analysis, report)
        except Exception as error:
            return self._failure(path, error)

    def reports_on(self, path: Path) -> list[Report]:
        """The file's own report, then those of the files that send its schemas."""
        self.analysis.refresh_settings()
        return self._reports_from(self._analysis_for(path), path)

    def users_in(self, reports: list[Report]) -> list[Path]:
        """Given `reports_on` a file, the other files needed to tell how its schemas are sent."""
        path = reports[0].source.path
        code = self._project_of(path).code.values()
        users = [each.source.path for each in reports]
        users += (each for _, request in requests_in(reports) for each in request.through)
        # While a call is half typed, it is not known which wrapper it goes through.
        users += (p for each in code if each.was_read for p in each.wrapper_files.copy())
        return [each for each in dict.fromkeys(users) if each != path]

    def fix_all(self, path: Path, only: Callable[[Finding], bool]) -> fixing.Fixed:
        """Makes the safe fixes in a file. Its project should have been read."""
        reports = self.reports_on(path)
        if not self._project_of(path).is_large:
            return fixing.fix(self.analysis, [each.source.path for each in reports], only=only)
        # Each round of fixes is checked on a copy. A copy with other files would take seconds to
        # read, so a file whose findings depend on them gets only the first round.
        alone = self.analysis.fork(only=[path])
        found_alone = findings_in(path, alone.check_all([path], self._failure))
        if _comparable(found_alone) == _comparable(findings_in(path, reports)):
            return fixing.fix(alone, [path], only=only)
        return fixing.fix_once(alone, [path], reports, only)

    def can_make_strict(self, report: Report, request: Request) -> bool:
        return fixing.can_make_strict(self.analysis, report, request)

    def findings_in(self, path: Path) -> list[Finding]:
        self.analysis.refresh_settings()
        analysis = self._analysis_for(path)
        reports = self._reports_from(analysis, path)
        findings = findings_in(path, reports)
        if analysis is self.analysis:
            self._remember_findings(path, findings)
            self._used_elsewhere |= self._used_by(reports)
        mistakes = self.analysis.settings_findings([path])
        return findings + [each for each in mistakes if each.span.source.path == path]

    def findings_by_file(self) -> dict[Path, list[Finding]]:
        """For every open file, and for each closed one in which an open file has findings."""
        self.analysis.refresh_settings()
        reports = self.analysis.check_all(list(self.open_files), self._failure)
        by_file: defaultdict[Path, list[Finding]] = defaultdict(list)
        for finding in distinct(each for report in reports for each in report.findings):
            by_file[finding.span.source.path].append(finding)
        self._last_findings = {p: last for p, last in self._last_findings.items() if p in by_file}
        for path, findings in by_file.items():
            self._remember_findings(path, findings)
        self._used_elsewhere = self._used_by(reports)
        for mistake in self.analysis.settings_findings(self.open_files):
            path = mistake.span.source.path
            by_file[path] = distinct([*by_file[path], mistake])
        return {path: [] for path in self.open_files} | dict(by_file)

    def _reports_from(self, analysis: Analysis, path: Path) -> list[Report]:
        reports = analysis.check_all([path], self._failure)
        if analysis is self.analysis:
            return reports
        return [_only_self_contained(analysis, each) for each in reports]

    def _used_by(self, reports: list[Report]) -> set[Path]:
        """The other files that these reports' requests use, in large projects only."""
        sending = (each for each in reports if each.reading.requests)
        large = (each for each in sending if self._project_of(each.source.path).is_large)
        return {path for each in large for path in each.other_files()}

    def _remember_findings(self, path: Path, findings: list[Finding]) -> None:
        """Takes the findings of a whole reading, and notes whether an early answer has them all."""
        if not findings or not self._project_of(path).is_large:
            self._last_findings.pop(path, None)
        elif path not in self._last_findings or self._last_findings[path].findings != findings:
            # Only code reads differently on its own, so other files are spared a second check.
            analysis = self.analysis.fork(only=[path]) if is_code(path) else self.analysis
            try:
                early = findings_in(path, [_only_self_contained(analysis, analysis.check(path))])
            except Exception:  # This is a bug in promptls, which the file's report shows.
                early = []
            need_project = _comparable(early) != _comparable(findings)
            self._last_findings[path] = _LastFindings(findings, need_project)

    def _steps(self, paths: Collection[Path] | None) -> Iterator[Project]:
        """After each step of the reading, the project in which it was taken."""
        with suppress(Exception):  # That is a bug in promptls. The next report will show it.
            for project, own in self._by_project(self.open_files if paths is None else paths):
                yield from (project for _ in project.steps_for(own))
                if paths is None and project.is_large:
                    users = project.users_of(set(own))
                    yield from (project for _ in self.analysis.check_in_steps(users))

    def _by_project(self, paths: Iterable[Path]) -> Iterable[tuple[Project, list[Path]]]:
        by_project: defaultdict[Project, list[Path]] = defaultdict(list)
        for path in paths:
            if format_of(path.name):
                by_project[self._project_of(path)].append(path)
        return by_project.items()

    def _project_of(self, path: Path) -> Project:
        return self.analysis.project_in(folder_of(path))

    def _analysis_for(self, path: Path) -> Analysis:
        """The whole analysis if it is ready, or else one of the file alone, for an early answer."""
        if not self.should_check_alone(path) and self.read_slice([path]):
            return self.analysis
        # No other message is answered during this wait, and a large project would outlast it.
        can_wait = not self._project_of(path).is_large and self.findings_need_project(path)
        if can_wait and self.read_for(_WAIT_SECONDS, [path]):
            return self.analysis
        return self.analysis.fork(only=[path])

    def _failure(self, path: Path, error: Exception) -> Report:
        """A fault of ours in one file becomes a note there, so that the others are still served."""
        source = self.analysis.files.find(path) or Source(path, b"")
        message = f"This file cannot be checked because promptls failed on it: {error!r}"
        note = Finding("unresolved-schema", Severity.INFO, escape_controls(message), source.line(0))
        return Report(source, Reading(), [note], Settings(), Loader(self.analysis.files, path))


def is_code(path: Path) -> bool:
    file_format = format_of(path.name)
    return bool(file_format and file_format.language)


def _is_busy(project: Project) -> bool:
    """Whether the second thread is reading it at this moment."""
    return any(code.is_being_read for code in project.code.values())


def _only_self_contained(analysis: Analysis, report: Report) -> Report:
    return report._replace(findings=analysis.self_contained_findings(report))


def _comparable(findings: list[Finding]) -> list[object]:
    return [(each.span, each.severity, each.message) for each in findings]


def findings_in(path: Path, reports: Iterable[Report]) -> list[Finding]:
    findings = (finding for report in reports for finding in report.findings)
    return distinct(finding for finding in findings if finding.span.source.path == path)
