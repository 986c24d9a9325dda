"""`workspace/executeCommand`. Each command takes one object, in which `uri` names a document."""

import asyncio
from collections.abc import Iterator
from typing import Any

from lsprotocol import types
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcInvalidParams

from promptls.analysis import Report
from promptls.lsp import declarations, results
from promptls.lsp.model_suggestions import suggest_models
from promptls.lsp.prompt_store import PromptStore
from promptls.lsp.proposals import apply_proposal
from promptls.lsp.rendered_messages import rendered_messages
from promptls.lsp.run_inputs import RunInputs, UnusableInput
from promptls.lsp.run_process import unsaved_texts
from promptls.lsp.run_target import RunTarget, has_cases, places_to_try
from promptls.lsp.running import run
from promptls.lsp.saved_cases import save_case
from promptls.lsp.server import Server
from promptls.lsp.show_request import show_request
from promptls.lsp.status import status
from promptls.model.values import Json, JsonObject
from promptls.text.source import Source, Span

RUN = "promptls.run"
INPUTS = "promptls.inputs"
RUNS = "promptls.runs"
RESULT = "promptls.result"
SHOW_REQUEST = "promptls.showRequest"
MODELS = "promptls.models"
APPLY_EDIT = "promptls.applyEdit"


def prompt_command(title: str, name: str, uri: str, **target: Json) -> types.Command:
    return types.Command(title, name, arguments=[{"uri": uri, **target}])


def run_commands(
    server: Server, report: Report, uri: str, cursor: Span, is_in_schema: bool
) -> Iterator[types.Command]:
    """The run commands for the menu of code actions, since some editors show no lenses."""
    if not server.options.can_run:
        return
    if report.reading.runnable:
        yield prompt_command("Run this prompt", RUN, uri)
        if has_cases(report):
            yield prompt_command("Test this prompt", RUN, uri, test=True)
    elif is_in_schema and any(places_to_try(server.project, report)):
        yield prompt_command("Try this schema", RUN, uri, line=cursor.line)


def show_request_command(uri: str, position: types.Position) -> types.Command:
    place = {"line": position.line, "character": position.character}
    return types.Command("Show request", SHOW_REQUEST, arguments=[{"uri": uri, "position": place}])


def register(server: Server) -> None:
    server.feature(types.WORKSPACE_EXECUTE_COMMAND)(execute)
    for name in (RUN, MODELS, APPLY_EDIT, *_ASYNC_HANDLERS, declarations.COMMAND, *_SYNC_HANDLERS):
        server.command(name)(execute)  # Only so that pygls lists it among the capabilities.


async def execute(server: Server, params: types.ExecuteCommandParams) -> Any:
    name, argument = params.command, params.arguments[0] if params.arguments else None
    argument = {"uri": argument} if isinstance(argument, str) else argument
    if name == MODELS:
        return suggest_models()
    if name == APPLY_EDIT and isinstance(argument, dict):
        edit = get_converter().structure(argument, types.ApplyWorkspaceEditParams)
        return await server.workspace_apply_edit_async(edit)
    uri = argument.get("uri") if isinstance(argument, dict) else None
    source = server.documents.source_of(uri) if isinstance(uri, str) else None
    if source is None or not isinstance(argument, dict):
        raise JsonRpcInvalidParams(f"{name} takes an object with the `uri` of a file")
    if task := asyncio.current_task():
        server.keep(task)  # So that a child process does not outlive the editor.
    if name == RUN:
        return await run(server, source, argument, params.work_done_token)
    if name in _ASYNC_HANDLERS:
        return await _ASYNC_HANDLERS[name](server, source, argument)
    if name == declarations.COMMAND:
        return await declarations.add(server, source)
    if name not in _SYNC_HANDLERS:
        raise JsonRpcInvalidParams(f"There is no command {name}")
    return _SYNC_HANDLERS[name](server, source, argument)


def _inputs(server: Server, prompt: Source, argument: JsonObject) -> JsonObject:
    inputs = RunInputs(server, RunTarget.parse(prompt, argument))
    try:
        inputs.update(argument)
    except UnusableInput as error:
        raise JsonRpcInvalidParams(str(error)) from None
    return inputs.form()


def _runs(server: Server, prompt: Source, argument: JsonObject) -> list[JsonObject]:
    return results.list_runs(PromptStore(prompt.path))


def _result(server: Server, prompt: Source, argument: JsonObject) -> JsonObject | None:
    store = PromptStore(prompt.path)
    run_id = argument.get("run") or next(iter(store.run_ids()), "")
    record = store.run(run_id)
    return results.result_of(server, prompt, record, run_id) if record else None


def _run_as_text(server: Server, prompt: Source, argument: JsonObject) -> JsonObject | None:
    record = PromptStore(prompt.path).run(argument.get("run", ""))
    if not record:
        return None
    return {"title": record["time"], "text": results.comparison_text(record, prompt.path)}


async def _apply_proposal(server: Server, prompt: Source, argument: JsonObject) -> JsonObject:
    record = PromptStore(prompt.path).run(argument.get("run", ""))
    unsaved = unsaved_texts(server, prompt, argument)
    return await apply_proposal(server, record, argument.get("path"), unsaved)


async def _save_case(server: Server, prompt: Source, argument: JsonObject) -> JsonObject:
    return await save_case(server, prompt, PromptStore(prompt.path).run(argument.get("run", "")))


# The commands that may wait for the user or for a child process.
_ASYNC_HANDLERS = {
    SHOW_REQUEST: show_request,
    "promptls.messages": rendered_messages,
    "promptls.applyProposal": _apply_proposal,
    "promptls.saveCase": _save_case,
}
# The commands that answer at once.
_SYNC_HANDLERS = {
    INPUTS: _inputs,
    RUNS: _runs,
    RESULT: _result,
    "promptls.runAsText": _run_as_text,
    "promptls.status": status,
}
