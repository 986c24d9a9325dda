"""Starting and stopping, and every message that changes what the server knows."""

import asyncio
import os
from pathlib import Path
from typing import cast

from lsprotocol import types

from promptls.analysis.settings import FILE_NAMES
from promptls.languages.python.requirements import REQUIREMENT_FILES
from promptls.lsp import notebook_sync
from promptls.lsp.configuration import apply_settings, pull_settings
from promptls.lsp.documents import path_of
from promptls.lsp.options import SECTION, ClientOptions
from promptls.lsp.server import Server
from promptls.readers import FORMATS
from promptls.text.files import is_notebook
from promptls.text.source import ColumnUnit

_PARENT_POLL_SECONDS = 2


def register(server: Server) -> None:
    server.feature(types.INITIALIZE)(initialize)
    server.feature(types.INITIALIZED)(initialized)
    server.feature(types.SHUTDOWN)(shutdown)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(did_open)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(did_change)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(did_save)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(did_close)
    server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(did_change_configuration)
    server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(did_change_workspace_folders)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(did_change_watched_files)
    notebook_sync.register(server)


def initialize(server: Server, params: types.InitializeParams) -> None:
    encoding = server.workspace.position_encoding
    server.documents.unit = cast(ColumnUnit, getattr(encoding, "value", encoding))
    server.analysis.folders = server.analysis.editor_folders = server.roots()
    server.options = ClientOptions.parse(params.initialization_options)
    server.diagnostics.announces_updates = server.options.shows_status
    apply_settings(server, None, params.initialization_options)
    if server.supports("text_document.diagnostic"):
        server.diagnostics.is_pulled = True
        server.diagnostics.can_ask_for_pull = bool(
            server.supports("workspace.diagnostics.refresh_support")
        )
        options = types.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)
        server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, options)(document_diagnostic)
    # A client in a container names a process that cannot be seen from here.
    if params.process_id and os.name == "posix" and _is_alive(params.process_id):
        server.in_background(_exit_with_parent(server, params.process_id))


def initialized(server: Server, params: types.InitializedParams) -> None:
    server.in_background(pull_settings(server))
    if server.supports("workspace.did_change_watched_files.dynamic_registration"):
        extensions = {suffix.rpartition(".")[2] for each in FORMATS for suffix in each.suffixes}
        names = dict.fromkeys([*FILE_NAMES, *REQUIREMENT_FILES, ".gitignore"])
        patterns = [f"**/*.{{{','.join(sorted(extensions))}}}", f"**/{{{','.join(names)}}}"]
        watchers = [types.FileSystemWatcher(pattern) for pattern in patterns]
        # For a folder that is moved or deleted, an editor names only the folder.
        watchers.append(
            types.FileSystemWatcher("**", types.WatchKind.Create | types.WatchKind.Delete)
        )
        server.diagnostics.is_disk_watched = True
        _subscribe(
            server,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            types.DidChangeWatchedFilesRegistrationOptions(watchers),
        )
    if server.supports("workspace.did_change_configuration.dynamic_registration"):
        options = types.DidChangeConfigurationRegistrationOptions(SECTION)
        _subscribe(server, types.WORKSPACE_DID_CHANGE_CONFIGURATION, options)


def shutdown(server: Server, params: None) -> None:
    server.was_shut_down = True


def did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    if path := _text_file(params.text_document.uri):
        server.documents.open(path, params.text_document)
        server.diagnostics.after_disk_change()


def did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    path = _text_file(params.text_document.uri)
    if path and path in server.documents.versions:
        server.documents.change(path, params.text_document.version, params.content_changes)
        server.diagnostics.after_edit(path)


def did_save(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    """For a client that watches no files, this is the moment to look at the disk again."""
    server.diagnostics.after_disk_change()


def did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if path := _text_file(params.text_document.uri):
        server.documents.close(path)
        server.diagnostics.after_close(path)


async def document_diagnostic(
    server: Server, params: types.DocumentDiagnosticParams
) -> types.RelatedFullDocumentDiagnosticReport:
    path = _text_file(params.text_document.uri)
    return types.RelatedFullDocumentDiagnosticReport(
        await server.diagnostics.pull(path) if path else []
    )


def did_change_configuration(server: Server, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict) and SECTION in params.settings:
        server.analysis.defaults.clear()
        apply_settings(server, None, params.settings[SECTION])
        server.diagnostics.update_soon()
    server.in_background(pull_settings(server))


def did_change_workspace_folders(
    server: Server, params: types.DidChangeWorkspaceFoldersParams
) -> None:
    server.in_background(pull_settings(server))
    server.analysis.folders = server.analysis.editor_folders = server.roots()
    server.diagnostics.after_disk_change()


def did_change_watched_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    server.diagnostics.after_disk_change()


def _text_file(uri: str) -> Path | None:
    """None for a notebook, whose JSON an editor may open as text too, and for its cells."""
    path = path_of(uri)
    return None if path and is_notebook(path) else path


def _subscribe(server: Server, method: str, options: object) -> None:
    registration = types.Registration(method, method, options)
    server.client_register_capability(types.RegistrationParams([registration]))


async def _exit_with_parent(server: Server, process_id: int) -> None:
    while _is_alive(process_id):
        await asyncio.sleep(_PARENT_POLL_SECONDS)
    others = server.tasks - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
    os._exit(1)  # An ordinary exit would wait for the thread that reads standard input.


def _is_alive(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
