"""What promptls knows about files, in terms that suit any editor and the command line.

Analysis never runs user code, starts a program or uses the network. Broken input gives a partial
result and findings, and every result is plain data.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from promptls import rules
from promptls.analysis.discovery import git_root, may_hold_schema
from promptls.analysis.settings import Settings, SettingsError, SettingsFinder
from promptls.analysis.suppression import is_silenced, mute_garbled, soften_replaceable
from promptls.model.finding import Finding, Malformed, Severity
from promptls.model.request import Reading, Request
from promptls.model.values import is_known
from promptls.readers import format_of
from promptls.text.files import Files, Loader, UnreadableFile
from promptls.text.source import Source

__all__ = ["Analysis", "Report", "Settings", "SettingsError", "distinct"]

_UNSET = Settings()
_layered = lru_cache(Settings.over)


class Report(NamedTuple):
    source: Source
    reading: Reading
    # In the file itself and in those that it imports, less the ones that are switched off.
    findings: Sequence[Finding]
    settings: Settings
    loader: Loader
    # How many of the schemas are not wholly known.
    unresolved: int = 0

    @property
    def targets(self) -> rules.Targets:
        return _targets(self.settings)


class Analysis:
    """Flags win over a project's settings, which win over an editor's."""

    def __init__(
        self,
        files: Files | None = None,
        overrides: Settings = _UNSET,
        on_bad_settings: Callable[[SettingsError], None] | None = None,
    ) -> None:
        """Bad settings raise SettingsError, or else go to `on_bad_settings` and count as unset."""
        self.files = files or Files()
        self.overrides = overrides
        # An editor's settings for each root of its workspace, and under None for all else.
        self.defaults: dict[Path | None, Settings] = {}
        self._finder = SettingsFinder(self.files, on_bad_settings)
        self._reports: dict[Path, Report] = {}

    def fork(self) -> Analysis:
        """A copy whose buffers can change without affecting this one."""
        fork = Analysis(self.files.fork(), self.overrides)
        fork.defaults = self.defaults
        fork._finder = self._finder
        return fork

    def refresh_settings(self) -> None:
        self._finder.refresh()

    def last_report(self, path: Path) -> Report | None:
        """It may be out of date."""
        return self._reports.get(path)

    def forget(self, path: Path) -> None:
        self._reports.pop(path, None)

    def settings_for(self, path: Path) -> Settings:
        settings = _layered(self.overrides, self._finder.nearest(path.parent))
        return _layered(settings, self.defaults_for(path)) if self.defaults else settings

    def defaults_for(self, path: Path) -> Settings:
        root = next((folder for folder in path.parents if folder in self.defaults), None)
        return self.defaults.get(root, _UNSET)

    def project_root(self, path: Path) -> Path:
        return self.settings_for(path).folder or git_root(path.parent) or path.parent

    def check(self, path: Path) -> Report:
        """The report is reused until a file that it rests on changes."""
        settings = self.settings_for(path)
        report = self._reports.get(path)
        if report is None or report.settings != settings or not report.loader.is_current():
            report = self._reports[path] = self._check(self._read(path, settings))
        return report

    def read(self, path: Path) -> Report:
        """The file's schemas, with no rule applied to them."""
        return self._read(path, self.settings_for(path))

    def _read(self, path: Path, settings: Settings) -> Report:
        loader = Loader(self.files, path, lambda: self.project_root(path))
        source = loader.find(path)
        if settings.excludes(path):
            reading = Reading()
        else:
            reading = _reading_of(source, loader) if source else self._explain_unreadable(path)
        return Report(source or Source(path, b""), reading, reading.findings, settings, loader)

    def check_requests(self, path: Path, requests: Sequence[Request]) -> list[Finding]:
        """What `check` would say of requests that running the file at `path` has made."""
        settings = self.settings_for(path)
        loader = Loader(self.files, path)
        return _shown(rules.check(requests, _targets(settings), loader), settings)

    def shown(self, path: Path, findings: Iterable[Finding]) -> list[Finding]:
        """Less the findings that the file's settings and comments switch off."""
        return _shown(findings, self.settings_for(path))

    def strict_findings(self, report: Report, request: Request) -> list[Finding]:
        """What one of the report's schemas would get if it were sent strictly."""
        targets = report.targets._replace(strict=True)
        return _shown(rules.check([request], targets, report.loader), report.settings)

    def _check(self, report: Report) -> Report:
        reading = report.reading
        findings = [*reading.findings]
        if reading.requests:
            found = rules.check(reading.requests, report.targets, report.loader)
            findings += map(soften_replaceable, found)
        if reading.garbled:
            findings = [*mute_garbled(findings, reading)]
        unresolved = 0
        if any(finding.rule == "unresolved-schema" for finding in findings):
            # What went unchecked may be no value at all, as with code that does not parse.
            unresolved = max(1, sum(not is_known(each.schema.value) for each in reading.requests))
        return report._replace(findings=_shown(findings, report.settings), unresolved=unresolved)

    def _explain_unreadable(self, path: Path) -> Reading:
        file_format = format_of(path.name)
        if file_format and file_format.is_marked and not may_hold_schema(str(path), file_format):
            return Reading()
        try:
            self.files.read(path)
        except UnreadableFile as error:
            start = Source(path, b"").span(0, 0)
            return Reading(findings=[Finding("unreadable-file", Severity.ERROR, str(error), start)])
        return Reading()


def distinct(findings: Iterable[Finding]) -> list[Finding]:
    """In the order of their places. What several callers share is one finding, related to each."""
    merged: dict[object, Finding] = {}
    for finding in findings:
        source, start, end = finding.span
        key = (source.path, start, end, finding.rule, finding.message)
        if known := merged.get(key):
            finding = known._replace(related=tuple(dict.fromkeys(known.related + finding.related)))
        merged[key] = finding
    return sorted(merged.values(), key=lambda each: (str(each.span.source.path), each.span.start))


def _reading_of(source: Source, loader: Loader) -> Reading:
    file_format = format_of(source.path.name)
    if file_format is None or not file_format.may_hold_schema(source.data):
        return Reading()
    try:
        return file_format.read(source, loader)
    except Malformed as error:
        return Reading(findings=[error.finding])


def _targets(settings: Settings) -> rules.Targets:
    return rules.Targets(settings.provider, settings.also_providers or (), bool(settings.strict))


def _shown(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    return distinct(
        finding
        for finding in findings
        if settings.enables(finding.rule, finding.span.source.path) and not is_silenced(finding)
    )
