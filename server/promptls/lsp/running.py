"""The run command: runs, tests or tries a buffer as it stands, and saves the result."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from promptls.lsp import remedies, results
from promptls.lsp.configuration import pull_settings, pull_timeout
from promptls.lsp.progress import progress, without_links
from promptls.lsp.prompt_store import PromptStore
from promptls.lsp.run_inputs import RunInputs, UnusableInput
from promptls.lsp.run_locations import RunLocations
from promptls.lsp.run_process import failed_outcome, run_in_child, unsaved_texts
from promptls.lsp.run_target import RunTarget
from promptls.lsp.server import Server
from promptls.model.values import JsonObject
from promptls.text.source import Source
from promptls.text.wording import counted, escape_controls

_OPEN_TRACE = types.MessageActionItem("Open trace")
_SETTINGS_SECONDS = 10


async def run(
    server: Server, script: Source, argument: JsonObject, token: types.ProgressToken | None
) -> JsonObject:
    target = RunTarget.parse(script, argument)
    inputs, unsaved = RunInputs(server, target), unsaved_texts(server, script, argument)
    started = time.time()
    try:
        if server.options.can_run:
            inputs.update(argument)
            arguments = [*inputs.arguments(), *await _flags(server, script, argument)]
            outcome = await _run_target(server, target, arguments, unsaved, token)
        else:
            outcome = failed_outcome("Prompts do not run in a workspace that is not trusted")
    except UnusableInput as error:
        outcome = failed_outcome(str(error))
    if not target.is_test and (missing := remedies.missing_inputs(outcome)):
        RunInputs(server, target).ask_for(missing)
    if server.options.is_interactive:
        remedies.offer_remedies(outcome)
    record = results.make_record(server, target, outcome, inputs, unsaved, started)
    _mark_failures(server, script, record)
    result = results.result_of(server, script, record, _save_run(server, script, record))
    if not server.options.shows_results:
        server.in_background(_show_notification(server, script, result))
    return result


async def _flags(server: Server, script: Source, argument: JsonObject) -> list[str]:
    """Each value is joined to its flag by `=`, so that it cannot be taken for a flag."""
    timeout = None
    # Just after a start or a change, the model that the user chose may not have arrived yet.
    with suppress(JsonRpcException, TimeoutError):
        async with asyncio.timeout(_SETTINGS_SECONDS):
            await pull_settings(server)
            timeout = await pull_timeout(server, script.path)
    server.analysis.refresh_settings()
    model = argument.get("model") or server.analysis.defaults_for(script.path).model
    return [
        *([f"--model={model}"] if model else []),
        *([f"--timeout={timeout}"] if timeout else []),
        *(f"--allow={each}" for each in server.options.allow),
        *(f"--trust-host={each}" for each in server.options.trusted_hosts),
    ]


async def _run_target(
    server: Server,
    target: RunTarget,
    arguments: list[str],
    unsaved: dict[str, str],
    token: types.ProgressToken | None,
) -> JsonObject:
    cases: list[JsonObject] = []
    async with progress(server, f"Running {target.source.path.name}", token) as report:
        received = 0

        def on_event(event: JsonObject) -> None:
            nonlocal received
            if event["event"] == "text":
                received += len(event["text"])
                report(f"Receiving the reply ({counted(received, 'character')})", True)
            elif event["event"] == "progress":
                report(without_links(event["message"]), False)
            elif event["event"] == "case":
                cases.append(event)

        outcome = await run_in_child(server, target, arguments, unsaved, on_event)
    # Cases arrive in the order that they end, but are shown in the order of their files.
    cases.sort(key=lambda each: (each["prompt"], each["file"], each["line"], each["column"]))
    return outcome | {"cases": cases} if target.is_test else outcome


def _save_run(server: Server, script: Source, record: JsonObject) -> str | None:
    try:
        run_id = PromptStore(script.path).save_run(results.label_of(record), record)
    except OSError as error:
        server.warn(f"The run cannot be kept for later: {error}")
        return None
    if server.supports("workspace.code_lens.refresh_support"):
        server.workspace_code_lens_refresh(None)
    return run_id


def _mark_failures(server: Server, script: Source, record: JsonObject) -> None:
    """A failure becomes a diagnostic if its file is still as the run saw it."""
    locations = RunLocations(server, record)
    by_file: dict[Path, list[types.Diagnostic]] = {}
    for failure in record["outcome"]["failures"]:
        if (span := locations.find(failure)) and locations.is_unchanged(failure["file"]):
            diagnostic = types.Diagnostic(
                server.documents.range(span),
                escape_controls(results.describe_failure(failure)),
                types.DiagnosticSeverity.Error,
                source="promptls run",
            )
            by_file.setdefault(span.source.path, []).append(diagnostic)
    server.diagnostics.set_run_failures(script.path, by_file)


async def _show_notification(server: Server, script: Source, outcome: JsonObject) -> None:
    is_valid = outcome["status"] == "valid"
    verdict = ". ".join(filter(None, (outcome["verdict"], outcome["summary"])))
    message = without_links(f"{script.path.name}: {verdict}")
    kind = types.MessageType.Info if is_valid else types.MessageType.Error
    if not outcome["trace"]:
        server.window_show_message(types.ShowMessageParams(kind, message))
    elif not server.supports("window.show_document.support"):
        server.window_show_message(types.ShowMessageParams(kind, f"{message} ({outcome['trace']})"))
    elif await server.window_show_message_request_async(
        types.ShowMessageRequestParams(kind, message, [_OPEN_TRACE])
    ):
        trace = Path(outcome["trace"]).as_uri()
        server.window_show_document(types.ShowDocumentParams(trace, take_focus=True))
