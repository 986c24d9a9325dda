"""Fixes findings in rounds until none is left to fix. It works on buffers and saves nothing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from promptls import fixes
from promptls.analysis import Analysis, Report, distinct
from promptls.fixes.ignore import ignore_edits
from promptls.fixes.strict_flag import strict_flag_edits
from promptls.languages.broken_text import syntax_errors
from promptls.model.finding import Finding, Severity
from promptls.model.request import Request, Role
from promptls.text.edits import Edit, apply_edits, compose
from promptls.text.notebook import Notebook
from promptls.text.source import Source

# Fixes that do not touch share a round, so real files need a handful.
_MOST_ROUNDS = 100


class FileChange(NamedTuple):
    before: Source
    after: Source
    # Their offsets are in `before`.
    edits: Sequence[Edit]


class Fixed(NamedTuple):
    changes: dict[Path, FileChange]
    fixes_made: int
    # Its buffers hold the new texts.
    analysis: Analysis
    ignores_added: int = 0


_Filter = Callable[[Finding], bool]


def fix(
    analysis: Analysis, paths: Iterable[Path], *, unsafe: bool = False, only: _Filter | None = None
) -> Fixed:
    """Fixes what `check` finds in `paths` and in the files that they import."""
    fixer = _Fixer(analysis, list(paths))
    fixer.run(partial(_fixable, unsafe, only))
    return fixer.result()


def fix_once(analysis: Analysis, paths: list[Path], reports: list[Report], only: _Filter) -> Fixed:
    """Makes the safe fixes of the findings in `reports`, and none that only a new check shows."""
    fixer = _Fixer(analysis, paths, reports)
    fixer.run(partial(_fixable, False, only), rounds=1)
    return fixer.result()


def fix_reported(
    analysis: Analysis,
    paths: list[Path],
    reports: list[Report],
    *,
    applies_fixes: bool,
    adds_ignores: bool,
    unsafe: bool,
    only: _Filter | None,
) -> Fixed:
    """For the command line, which already has the `reports` on `paths`."""

    def wanted(report: Report) -> list[Finding]:
        # A JSON Schema that no model gets belongs to another tool.
        roles = {each.role for each in report.reading.requests}
        is_foreign = (
            roles == {Role.BARE} and not report.reading.runnable and not report.settings.strict
        )
        return [] if is_foreign else _fixable(unsafe, only, report)

    fixer = _Fixer(analysis, paths, reports)
    if applies_fixes:
        fixer.run(wanted)
    if adds_ignores:
        fixer.add_ignores(only)
    return fixer.result()


def can_make_strict(analysis: Analysis, report: Report, request: Request) -> bool:
    findings = analysis.strict_findings(report, request)
    return any(each.fix for each in findings) or bool(strict_flag_edits(request))


def make_strict(analysis: Analysis, path: Path, request: Request) -> Fixed:
    """Makes every fix, safe or not, that the request's schema needs to be sent strictly."""
    fixer = _Fixer(analysis.fork(only={path, *request.through}), [path])
    identities = [_identity(each) for each in fixer.reports[0].reading.requests]
    if _identity(request) in identities:
        # Fixes move a request within its file, but not past another.
        index = identities.index(_identity(request))

        def wanted(report: Report) -> list[Finding]:
            same = report.reading.requests[index : index + 1] if report.source.path == path else []
            return [f for each in same for f in fixer.analysis.strict_findings(report, each)]

        fixer.run(wanted)
        for each in fixer.reports[0].reading.requests[index : index + 1]:
            fixer.apply(strict_flag_edits(each), count=1)
    return fixer.result()


def _fixable(unsafe: bool, only: _Filter | None, report: Report) -> list[Finding]:
    return [
        finding
        for finding in report.findings
        if finding.fix and (unsafe or finding.fix.is_safe) and (not only or only(finding))
    ]


def _identity(request: Request) -> object:
    return request.site, request.schema.origin.use


class _Fixer:
    def __init__(
        self, analysis: Analysis, paths: list[Path], reports: list[Report] | None = None
    ) -> None:
        self.analysis = analysis.fork()
        self._paths = paths
        self.reports = self._check() if reports is None else reports
        self._changes: dict[Path, FileChange] = {}
        self._fixes_made = 0
        self._ignores_added = 0

    def result(self) -> Fixed:
        return Fixed(self._changes, self._fixes_made, self.analysis, self._ignores_added)

    def run(self, wanted: Callable[[Report], list[Finding]], rounds: int = _MOST_ROUNDS) -> None:
        given_up: set[Path] = set()
        for _ in range(rounds):
            by_file: defaultdict[Path, list[Finding]] = defaultdict(list)
            for finding in self._findings_to_fix(wanted):
                by_file[finding.span.source.path].append(finding)
            planned = [fixes.edits_for_many(by_file[each]) for each in by_file.keys() - given_up]
            steps = [(step, count) for edits, count in planned for step in _changes_by_file(edits)]
            if not steps:
                return
            given_up |= self._apply_unless_breaking(steps)

    def apply(self, edits: Iterable[Edit], count: int) -> None:
        self._apply_unless_breaking([(step, count) for step in _changes_by_file(edits)])

    def add_ignores(self, only: _Filter | None) -> None:
        """Silences errors and warnings. Notes stay, since what they report is still unchecked."""

        def wanted(report: Report) -> list[Finding]:
            serious = (each for each in report.findings if each.severity is not Severity.INFO)
            return [each for each in serious if not only or only(each)]

        findings = self._findings_to_fix(wanted)
        edits, left = ignore_edits(findings)
        self._ignores_added = len(findings) - len(left)
        self.apply(edits, count=0)

    def _findings_to_fix(self, wanted: Callable[[Report], list[Finding]]) -> list[Finding]:
        return distinct(
            finding
            for report in self.reports
            for finding in wanted(report)
            if not report.settings.excludes(finding.span.source.path)
        )

    def _check(self) -> list[Report]:
        # Errors are dropped, since the check before the fixes has already reported them.
        return self.analysis.check_all(self._paths, lambda *_: None)

    def _apply_unless_breaking(self, steps: list[tuple[FileChange, int]]) -> set[Path]:
        """Applies each change that adds no syntax error. Returns the paths of the others."""
        buffers, before = self.analysis.files.buffers, _malformed(self.reports)
        broken = {
            s.after.path for s, _ in steps if syntax_errors(s.after) > syntax_errors(s.before)
        }
        earlier = {step.after.path: buffers.get(step.after.path) for step, _ in steps}
        buffers.update((s.after.path, s.after) for s, _ in steps if s.after.path not in broken)
        self.reports = self._check()
        # Only a reader knows of a language within a language, such as JSON in a YAML string.
        worse = (_malformed(self.reports) - before).keys() & earlier.keys() - broken
        for path in worse:
            del buffers[path]
            if source := earlier[path]:
                buffers[path] = source
        self.reports = self._check() if worse else self.reports
        for step, count in steps:
            if step.after.path not in broken | worse:
                self._record(step)
                self._fixes_made += count
        return broken | worse

    def _record(self, step: FileChange) -> None:
        path = step.after.path
        if earlier := self._changes.get(path):
            edits = compose(earlier.before, earlier.edits, step.edits, step.after)
            step = FileChange(earlier.before, step.after, edits)
        self._changes[path] = step


def _changes_by_file(edits: Iterable[Edit]) -> list[FileChange]:
    by_source: dict[Source, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_source[edit.span.source].append(edit)
    changes = [FileChange(source, _edited(source, own), own) for source, own in by_source.items()]
    return [change for change in changes if change.after.data != change.before.data]


def _edited(source: Source, edits: list[Edit]) -> Source:
    return source.with_edits(edits) if isinstance(source, Notebook) else apply_edits(source, edits)


def _malformed(reports: list[Report]) -> Counter[Path]:
    findings = distinct(finding for report in reports for finding in report.reading.findings)
    return Counter(each.span.source.path for each in findings if each.rule == "syntax-error")
