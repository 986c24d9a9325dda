"""The files that are open in an editor, and what they mean for one another."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from promptls.analysis import Analysis, Report, Settings, distinct
from promptls.model.finding import Finding, Severity
from promptls.model.origin import Notation
from promptls.model.request import Reading
from promptls.model.schema import walk
from promptls.text.files import Loader
from promptls.text.source import Source
from promptls.text.wording import inert

# Editing a module that hundreds of closed files import must not re-check them all.
_MOST_CLOSED_USERS = 8
# A file with none of these defines no schema, so nobody need look for its users.
_DEFINITION_MARKERS = (b"zod", b"pydantic", b"properties", b"@genaiscript/runtime")


class Workspace:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        # For each file that sends schemas, the other files in which they are written.
        self._written_in: dict[Path, set[Path]] = {}

    @property
    def open_files(self) -> dict[Path, Source]:
        return self.analysis.files.buffers

    def replace(self, source: Source) -> None:
        """With the next version of an open file, dropping all that was made of the last."""
        self.open_files[source.path].drop_derived()
        self.open_files[source.path] = source
        self.analysis.forget(source.path)

    def close(self, path: Path) -> None:
        self.open_files.pop(path, None)
        self.analysis.forget(path)

    def report(self, path: Path) -> Report:
        """A fault of ours in one file becomes a note there, so that the others are still served."""
        try:
            return self.analysis.check(path)
        except Exception as error:
            source = self.analysis.files.find(path) or Source(path, b"")
            message = f"This file cannot be checked because promptls failed on it: {error!r}"
            note = Finding("unresolved-schema", Severity.INFO, inert(message), source.line(0))
            return Report(source, Reading(), [note], Settings(), Loader(self.analysis.files, path))

    def reports_on(self, path: Path) -> list[Report]:
        """The file's own report, then those of the files that use it."""
        self.analysis.refresh_settings()
        return [self.report(each) for each in (path, *self.users_of(path))]

    def users_of(self, path: Path) -> list[Path]:
        users = [
            each
            for each in self.open_files
            if path in (self.analysis.last_report(each) or self.report(each)).loader.seen
        ]
        closed = [
            each
            for each, files in self._written_in.items()
            if path in files and each not in self.open_files
        ]
        return [each for each in users + closed[:_MOST_CLOSED_USERS] if each != path]

    def findings_in(self, path: Path) -> list[Finding]:
        return findings_in(path, self.reports_on(path))

    def findings_by_file(self) -> dict[Path, list[Finding]]:
        """For every open file, and for each closed one in which an open file has findings."""
        self.analysis.refresh_settings()
        in_closed: dict[Path, list[Finding]] = {}
        for report in map(self.report, self.open_files):
            for finding in report.findings:
                if (path := finding.span.source.path) not in self.open_files:
                    in_closed.setdefault(path, []).append(finding)
        by_file = {path: distinct(findings) for path, findings in in_closed.items()}
        return by_file | {path: self.findings_in(path) for path in self.open_files}

    def may_have_closed_users(self, path: Path) -> bool:
        return any(map(self.open_files[path].data.__contains__, _DEFINITION_MARKERS))

    def note_schemas_of(self, path: Path) -> None:
        """Lets the files in which `path` has its schemas show its findings while it is closed."""
        scratch = Analysis(on_bad_settings=lambda _: None)
        self._written_in.pop(path, None)
        with suppress(Exception):  # `report` tells of a fault of ours, once the file is open.
            if files := set(_files_of_schemas(scratch.read(path))) - {path}:
                self._written_in[path] = files


def findings_in(path: Path, reports: Iterable[Report]) -> list[Finding]:
    findings = (finding for report in reports for finding in report.findings)
    return distinct(finding for finding in findings if finding.span.source.path == path)


def _files_of_schemas(report: Report) -> Iterator[Path]:
    for request in report.reading.requests:
        pointers: Iterable[tuple[str | int, ...]] = [()]
        if request.schema.origin.notation is not Notation.JSON:  # JSON is all in one file.
            pointers = (pointer for pointer, _ in walk(request.schema.value))
        for pointer in pointers:
            yield request.schema.at(pointer).origin.span.source.path
