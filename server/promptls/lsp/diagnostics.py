"""Keeps the client's diagnostics current, by push or by pull."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from promptls.analysis.workspace import Workspace
from promptls.lsp.cell_diagnostics import CellDiagnostics
from promptls.lsp.documents import Documents
from promptls.lsp.gc_policy import GarbageCollection
from promptls.model.finding import Finding, Severity
from promptls.rules import catalog

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
}
# A client that pulls gets the edited file at once. The other files can wait for a pause.
_PAUSE_SECONDS = 0.15
# An update this quick runs on every edit. A slower one is delayed by its own duration.
_QUICK_SECONDS = 0.02
# The pause between two slices of reading a project, in which messages are answered.
_REST_SECONDS = 0.001
# With no file watcher, polls of the disk are this many times their own duration apart.
_POLL_INTERVAL_FACTOR = 10
# The duration that is assumed for a poll which outlasts one slice.
_LONG_POLL_SECONDS = 1.0


class Diagnostics:
    """Each diagnostic is either pushed or pulled, never both.

    What a client would not know to pull is pushed: all of a closed file's, and a run's failures
    if it cannot be asked to pull again.
    """

    def __init__(self, client: LanguageServer, workspace: Workspace, documents: Documents) -> None:
        self.is_pulled = False
        self.can_ask_for_pull = False
        self.is_disk_watched = False
        # LSP has no message that refreshes a status item, so such a client gets one of ours.
        self.announces_updates = False
        # True if lenses were given before the project had been read, and so need a refresh.
        self.has_early_lenses = False
        self._garbage = GarbageCollection()
        self._client = client
        self._workspace = workspace
        self._documents = documents
        self._cells = CellDiagnostics(client, documents, self.convert)
        self._pushed: dict[Path, tuple[int | None, list[types.Diagnostic]]] = {}
        self._pulled: dict[Path, list[types.Diagnostic]] = {}
        # By the script that was run, then by the file that holds the broken schema line.
        self._run_failures: dict[Path, dict[Path, list[types.Diagnostic]]] = {}
        self._converted: dict[Path, tuple[Sequence[Finding], list[types.Diagnostic]]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._last_duration = 0.0
        self._last_poll = self._poll_duration = 0.0

    async def pull(self, path: Path) -> list[types.Diagnostic]:
        if not self._poll_disk():
            self.update_soon()
        await self.wait_for_project(path, can_correct_later=self.can_ask_for_pull)
        self._pulled[path] = self._for_pull(path, self._workspace.findings_in(path))
        return self._pulled[path]

    async def wait_for_project(self, path: Path, can_correct_later: bool) -> bool:
        """Reads the file's project, while other requests are still answered.

        With `can_correct_later`, it may return False at once if an early answer will do.
        """
        if can_correct_later and self._workspace.should_check_alone(path):
            return False
        while not self._workspace.read_slice([path]):
            if can_correct_later and not self._workspace.findings_need_project(path):
                self.update_soon()
                return False
            await asyncio.sleep(_REST_SECONDS)
        return True

    def after_disk_change(self) -> None:
        self._workspace.analysis.refresh()
        self.update_soon()

    def set_run_failures(self, script: Path, by_file: dict[Path, list[types.Diagnostic]]) -> None:
        self._run_failures[script] = by_file
        self._update()

    def after_edit(self, path: Path) -> None:
        self._forget_results(path)
        self.update_soon()
        self._garbage.after_edit(self._workspace.is_reading)

    def after_close(self, path: Path) -> None:
        self._forget_results(path)
        self.after_disk_change()

    def _forget_results(self, path: Path) -> None:
        self._run_failures = {
            script: by_file
            for script, by_file in self._run_failures.items()
            if path != script and path not in by_file
        }
        self._pulled.pop(path, None)

    def update_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self.is_pulled:
            delay = _PAUSE_SECONDS
        else:
            delay = 0 if self._last_duration < _QUICK_SECONDS else min(self._last_duration, 0.5)
        self._timer = asyncio.get_running_loop().call_later(delay, self._update)

    def convert(self, finding: Finding) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(self._documents.location(span), message)
            for span, message in finding.related
        ]
        return types.Diagnostic(
            self._documents.range(finding.span),
            finding.message,
            _SEVERITIES[finding.severity],
            code=finding.rule,
            code_description=types.CodeDescription(catalog.page(finding.rule).as_uri()),
            source="promptls",
            related_information=related or None,
        )

    def _failures_in(self, path: Path) -> list[types.Diagnostic]:
        return [each for files in self._run_failures.values() for each in files.get(path, ())]

    def _convert_all(self, path: Path, findings: Sequence[Finding]) -> list[types.Diagnostic]:
        """Cached, since an edit leaves the findings of most open files as they were."""
        if not findings:
            self._converted.pop(path, None)
            return []
        if self._converted.get(path, ((),))[0] != findings:
            self._converted[path] = findings, list(map(self.convert, findings))
        return self._converted[path][1]

    def _for_pull(self, path: Path, findings: Sequence[Finding]) -> list[types.Diagnostic]:
        failures = self._failures_in(path) if self.can_ask_for_pull else []
        return [*self._convert_all(path, findings), *failures]

    def _update(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._poll_disk()
        self._continue_update()

    def _poll_disk(self) -> bool:
        """Looks for changes, for a client that watches no files. False if that is unfinished."""
        now = time.perf_counter()
        is_due = now - self._last_poll > _POLL_INTERVAL_FACTOR * self._poll_duration
        if self.is_disk_watched or not is_due:
            return True
        self._workspace.analysis.refresh()
        is_done = self._workspace.read_slice()
        self._last_poll = time.perf_counter()
        self._poll_duration = self._last_poll - now if is_done else _LONG_POLL_SECONDS
        return is_done

    def _continue_update(self) -> None:
        """The project is read a slice at a time, so that a keystroke never waits for long."""
        started = time.perf_counter()
        self._garbage.postpone()
        if self._push_early() or not self._workspace.read_slice():
            self._timer = asyncio.get_running_loop().call_later(
                _REST_SECONDS, self._continue_update
            )
            return
        findings = self._cells.push(self._workspace.findings_by_file())
        failed = [path for by_file in self._run_failures.values() for path in by_file]
        to_pull, to_push = {}, {}
        for path in dict.fromkeys([*findings, *failed]):
            own, failures = findings.get(path, ()), self._failures_in(path)
            if not (self.is_pulled and path in self._workspace.open_files):
                to_push[path] = [*self._convert_all(path, own), *failures]
            elif self.can_ask_for_pull:
                to_pull[path] = self._for_pull(path, own)
            elif failures:
                to_push[path] = failures
        self._converted = {path: e for path, e in self._converted.items() if path in findings}
        self._ask_for_pull(to_pull)
        self._push(to_push)
        if self.has_early_lenses:
            self.has_early_lenses = False
            self._client.workspace_code_lens_refresh(None)
        if self.announces_updates:
            self._client.protocol.notify("$/promptls/checked", {})
        self._last_duration = time.perf_counter() - started

    def _push_early(self) -> bool:
        """During a reading, checks one edited file on its own. False if there was none to check."""
        workspace = self._workspace
        if self.is_pulled or not workspace.is_reading:
            return False
        for path, version in self._documents.versions.items():
            is_pushed = path in self._pushed and self._pushed[path][0] == version
            if not (is_pushed or workspace.findings_need_project(path)):
                found = self._convert_all(path, workspace.findings_in(path))
                self._pushed[path] = version, [*found, *self._failures_in(path)]
                self._publish(path, *self._pushed[path])
                return True
        return False

    def _ask_for_pull(self, current: dict[Path, list[types.Diagnostic]]) -> None:
        """Asks if a file's last pull is out of date. The client pulls an edited file by itself."""
        stale = [path for path, had in self._pulled.items() if current.get(path, had) != had]
        if stale:
            self._pulled |= {path: current[path] for path in stale}
            self._client.workspace_diagnostic_refresh(None)

    def _push(self, current: dict[Path, list[types.Diagnostic]]) -> None:
        versions = self._documents.versions
        now = {path: (versions.get(path), found) for path, found in current.items()}
        for path in self._pushed.keys() - now.keys():
            self._publish(path, None, [])
        for path, state in now.items():
            if self._pushed.get(path) != state:
                self._publish(path, *state)
        self._pushed = now

    def _publish(self, path: Path, version: int | None, found: list[types.Diagnostic]) -> None:
        uri = self._documents.uri_of(path)
        self._client.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri, found, version)
        )
