"""Code lenses: the buttons above a prompt or a schema."""

from collections.abc import Iterator
from functools import partial

from lsprotocol import types

from promptls.analysis import Report, navigation
from promptls.analysis.input_questions import questions_for
from promptls.lsp import commands
from promptls.lsp.prompt_store import PromptStore
from promptls.lsp.run_target import can_be_tried, has_cases, places_to_try
from promptls.lsp.server import Server
from promptls.model.origin import Notation
from promptls.model.request import Delivery, Request
from promptls.readers.prompt_kinds import is_cases_file, prompts_of
from promptls.text.source import Span


def register(server: Server) -> None:
    server.feature(types.TEXT_DOCUMENT_CODE_LENS)(code_lenses)


async def code_lenses(server: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    uri = params.text_document.uri
    if (
        server.options.can_run
        and (source := server.documents.source_of(uri))
        and can_be_tried(source.path)
    ):
        # Any file of the project may send a schema that this one defines.
        can_refresh = bool(server.supports("workspace.code_lens.refresh_support"))
        # Lenses that went and came back with each edit would shift the text.
        can_be_early = can_refresh and not server.project.was_read(source.path)
        if not await server.diagnostics.wait_for_project(source.path, can_be_early):
            server.diagnostics.has_early_lenses = True
    report = server.report(uri)
    if report is None:
        return []
    shown = [
        focus
        for request, _, focus in navigation.symbols(report)
        if _is_worth_showing(request) and server.documents.holds(uri, focus)
    ]
    lenses: list[types.CodeLens] = []
    if server.options.can_run:
        lenses += (
            types.CodeLens(server.documents.range(span), command)
            for span, command in _run_lenses(server, report, uri)
        )
        if report.reading.runnable and not shown:  # Its messages are still worth a look.
            shown.append(report.reading.runnable.first_line())
    for extent in map(server.documents.range, shown):
        lenses.append(types.CodeLens(extent, commands.show_request_command(uri, extent.start)))
    return lenses


def _run_lenses(server: Server, report: Report, uri: str) -> Iterator[tuple[Span, types.Command]]:
    source, is_interactive = report.source, server.options.is_interactive
    command = partial(commands.prompt_command, uri=uri)
    if report.reading.runnable:
        top = report.reading.runnable.first_line()
        yield top, command("▶ Run", commands.RUN)
        if has_cases(report):
            yield top, command("Test", commands.RUN, test=True)
        if is_interactive:
            questions = questions_for(report)
            if questions.inputs.by_name or questions.takes_files:
                yield top, command("Inputs", commands.INPUTS)
    elif is_cases_file(source.path) and prompts_of(source.path):
        top = source.line(0)
        yield top, command("▶ Test", commands.RUN, test=True)
    elif by_line := {span.line: span for span in places_to_try(server.project, report)}:
        top = by_line[min(by_line)]
        for line, span in by_line.items():
            yield span, command("▶ Try", commands.RUN, line=line)
    else:
        return
    if is_interactive and PromptStore(source.path).run_ids():
        yield top, command("Last result", commands.RESULT)


def _is_worth_showing(request: Request) -> bool:
    """Whether it goes out in a request, and as something other than what is on the screen."""
    return (
        request.delivery not in (Delivery.PROMPT, Delivery.NONE)
        and isinstance(request.schema.value, dict)
        and (request.rewrite is not None or request.schema.origin.notation is not Notation.JSON)
    )
