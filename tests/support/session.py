"""A real LSP session with `promptls server`."""

import asyncio
import itertools
import os
from contextlib import asynccontextmanager

from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import make_test_lsp_client

from support.programs import PROMPTLS

ACTIONS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
PUSH = {
    "textDocument": {
        "codeAction": ACTIONS,
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    },
    "workspace": {"configuration": True, "workspaceEdit": {"documentChanges": True}},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}
PULL = {
    "textDocument": {"diagnostic": {}, "codeAction": ACTIONS},
    "workspace": {"configuration": True, "diagnostics": {"refreshSupport": True}},
}


async def until(condition):
    async with asyncio.timeout(60):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result


@asynccontextmanager
async def session(
    folder, capabilities=PUSH, options=None, env=None, roots=None, settings=None, program=PROMPTLS
):
    client = make_test_lsp_client()
    client.questions, client.edits = [], []

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def keep_edit(params):
        client.edits.append(params.edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    @client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)
    def take_first_offer(params):
        client.questions.append(params)
        return params.actions[0]

    client.registrations = []

    @client.feature(types.CLIENT_REGISTER_CAPABILITY)
    def keep_registrations(params):
        client.registrations += params.registrations

    for root, section in (settings or {}).items():
        client.set_configuration(section, section="promptls", scope_uri=root.as_uri())
    # What the server remembers of a prompt stays out of the developer's own folder.
    env = (env or dict(os.environ)) | {"XDG_STATE_HOME": f"{folder}-state"}
    await client.start_io(*program, "server", env=env)
    try:
        result = await client.initialize_session(
            types.InitializeParams(
                default_converter().structure(capabilities, types.ClientCapabilities),
                initialization_options=options,
                workspace_folders=[
                    types.WorkspaceFolder(root.as_uri(), root.name) for root in roots or [folder]
                ],
            )
        )
        yield Session(client, folder, result.capabilities)
        await client.shutdown_session()
    finally:
        if client._server.returncode is None:
            client._server.kill()
        await client.stop()


class Session:
    def __init__(self, client, folder, capabilities):
        self.client = client
        self.folder = folder
        self.capabilities = capabilities
        self._versions = itertools.count(1)

    def uri(self, name):
        return (self.folder / name).as_uri()

    def document(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def open(self, name, text=None):
        text = (self.folder / name).read_text("utf-8") if text is None else text
        item = types.TextDocumentItem(self.uri(name), "plaintext", next(self._versions), text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def edit(self, name, text, start=None, end=None):
        """Replaces the text between two (line, column) pairs, or else the whole."""
        if start is None:
            change = types.TextDocumentContentChangeWholeDocument(text)
        else:
            change = types.TextDocumentContentChangePartial(extent(start, end or start), text)
        document = types.VersionedTextDocumentIdentifier(next(self._versions), self.uri(name))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self, name):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    async def pull(self, name):
        params = types.DocumentDiagnosticParams(self.document(name))
        return list((await self.client.text_document_diagnostic_async(params)).items)

    async def pushed(self, name, *codes):
        """Waits until exactly these rules are reported, and returns the diagnostics."""
        published = self.client.diagnostics
        uri = self.uri(name)
        await until(lambda: uri in published and [d.code for d in published[uri]] == list(codes))
        return published[uri]

    async def hover(self, name, line, column):
        params = types.HoverParams(self.document(name), types.Position(line, column))
        return await self.client.text_document_hover_async(params)

    async def actions(self, name, at, **context):
        context = types.CodeActionContext([], **context)
        params = types.CodeActionParams(self.document(name), extent(at, at), context)
        return {
            each.title: each for each in await self.client.text_document_code_action_async(params)
        }

    async def lenses(self, name):
        params = types.CodeLensParams(self.document(name))
        return [lens.command for lens in await self.client.text_document_code_lens_async(params)]

    def execute(self, command, *arguments, **request):
        params = types.ExecuteCommandParams(command, arguments=list(arguments))
        sent = self.client.protocol.send_request("workspace/executeCommand", params, **request)
        return asyncio.wrap_future(sent)


def extent(start, end):
    return types.Range(types.Position(*start), types.Position(*end))


def applied(text, edits):
    lines = text.splitlines(keepends=True)

    def index(position):
        return sum(map(len, lines[: position.line])) + position.character

    for edit in sorted(edits, key=lambda each: index(each.range.start))[::-1]:
        text = text[: index(edit.range.start)] + edit.new_text + text[index(edit.range.end) :]
    return text
