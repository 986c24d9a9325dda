"""The state that all handlers share."""

import asyncio
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from promptls import __version__
from promptls.analysis import Analysis, Report
from promptls.analysis.cursor import Cursor
from promptls.analysis.workspace import Workspace
from promptls.lsp.diagnostics import Diagnostics
from promptls.lsp.documents import Documents, path_of
from promptls.lsp.notebooks import SYNC_OPTIONS
from promptls.lsp.options import ClientOptions
from promptls.lsp.protocol import Protocol
from promptls.text.source import Source


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "promptls", __version__, protocol_cls=Protocol, notebook_document_sync=SYNC_OPTIONS
        )
        self.analysis = Analysis(tolerates_bad_settings=True)
        # pygls already uses the name `workspace`.
        self.project = Workspace(self.analysis)
        self.documents = Documents(self.project)
        self.diagnostics = Diagnostics(self, self.project, self.documents)
        self.options = ClientOptions()
        self.was_shut_down = False
        self.tasks: set[asyncio.Task[Any]] = set()

    def supports(self, capability: str) -> Any:
        """A capability of the client's by its dotted path; None if any part is absent."""
        found: Any = self.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def roots(self) -> list[Path]:
        uris = self.workspace.folders or filter(None, [self.workspace.root_uri])
        return [*filter(None, map(path_of, uris))]

    def warn(self, message: str) -> None:
        self.window_show_message(
            types.ShowMessageParams(types.MessageType.Warning, f"promptls: {message}")
        )

    def in_background(self, work: Coroutine[Any, Any, Any]) -> None:
        self.keep(asyncio.create_task(work))

    def keep(self, task: asyncio.Task[Any]) -> None:
        """Holds a task until it ends, to cancel it should the editor die."""
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def wait_for_schemas(self, uri: str) -> None:
        """Waits for a project that is being read again, if the file's hovers need it."""
        source = self.documents.source_of(uri)
        if source and self.project.schemas_need_project(source.path):
            await self.diagnostics.wait_for_project(source.path, can_correct_later=False)

    def report(self, uri: str) -> Report | None:
        source = self.documents.source_of(uri)
        return self.project.report(source.path) if source else None

    def reports_on(self, uri: str) -> tuple[Source, list[Report]] | None:
        source = self.documents.source_of(uri)
        return (source, self.project.reports_on(source.path)) if source else None

    def reports_at(self, uri: str, position: types.Position) -> tuple[list[Report], Cursor] | None:
        found = self.reports_on(uri)
        return (found[1], self.documents.cursor(found[0], position, uri)) if found else None
