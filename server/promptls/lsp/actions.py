"""Code actions: quick fixes, fixes of a whole schema or file, and running the prompt."""

from collections.abc import Iterable, Iterator

from lsprotocol import types

from promptls import fixes
from promptls.analysis import Report, fixing
from promptls.analysis.cursor import Cursor
from promptls.analysis.names import request_at
from promptls.analysis.workspace import findings_in
from promptls.lsp import commands, declarations
from promptls.lsp.server import Server
from promptls.model.finding import Finding
from promptls.text.edits import Edit
from promptls.text.source import Span

_QUICK_FIX = types.CodeActionKind.QuickFix
_REWRITE = types.CodeActionKind.RefactorRewrite
_FIX_ALL = "source.fixAll.promptls"
_MAKE_STRICT = "Make this schema strict"
# A selection of a whole file should not open a menu of thousands.
_MOST_FINDINGS = 50


def register(server: Server) -> None:
    options = types.CodeActionOptions([_QUICK_FIX, _REWRITE, _FIX_ALL], resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(resolve)


async def code_actions(
    server: Server, params: types.CodeActionParams
) -> list[types.CodeAction] | list[types.Command]:
    await server.wait_for_schemas(params.text_document.uri)
    found = server.reports_on(params.text_document.uri)
    if found is None:
        return []
    source, reports = found
    selection = server.documents.span(source, params.range, params.text_document.uri)
    actions = [
        action
        for action in _offers(server, params, reports, selection)
        if _is_wanted(action.kind, params.context.only)
    ]
    takes_actions = server.supports("text_document.code_action.code_action_literal_support")
    resolved_later = server.supports("text_document.code_action.resolve_support.properties") or ()
    keeps_data = server.supports("text_document.code_action.data_support")
    if not (takes_actions and keeps_data and "edit" in resolved_later):
        actions = [each for each in actions if not each.data or (await resolve(server, each)).edit]
        for action in actions:
            action.data = None
    return actions if takes_actions else [*_as_commands(server, actions)]


def _as_commands(server: Server, actions: list[types.CodeAction]) -> Iterator[types.Command]:
    """For a client that takes no edit within an action. The server sends it when asked to."""
    for action in actions:
        if action.command:
            yield action.command
        elif server.supports("workspace.apply_edit"):
            yield types.Command(
                action.title, commands.APPLY_EDIT, arguments=[{"edit": action.edit}]
            )


async def resolve(server: Server, action: types.CodeAction) -> types.CodeAction:
    """Works out the edit of an action that needs rounds of fixing."""
    if not action.data:
        return action
    if action.kind == _FIX_ALL:
        fixed = await _fix_all(server, action.data["uri"])
    else:
        fixed = await _make_strict(server, action.data["uri"], action.data["offset"])
    if fixed and fixed.changes:
        edits = (edit for change in fixed.changes.values() for edit in change.edits)
        action.edit = _workspace_edit(server, edits)
    return action


async def _fix_all(server: Server, uri: str) -> fixing.Fixed | None:
    source = server.documents.source_of(uri)
    if source is None:
        return None
    await server.diagnostics.wait_for_project(source.path, can_correct_later=False)
    return server.project.fix_all(source.path, lambda f: server.documents.holds(uri, f.span))


async def _make_strict(server: Server, uri: str, offset: int) -> fixing.Fixed | None:
    await server.wait_for_schemas(uri)
    source, reports = server.reports_on(uri) or (None, [])
    sender = request_at(reports, Cursor(source, offset)) if source else None
    return fixing.make_strict(server.analysis, sender[0].source.path, sender[1]) if sender else None


def _offers(
    server: Server, params: types.CodeActionParams, reports: list[Report], selection: Span
) -> Iterator[types.CodeAction]:
    uri, source = params.text_document.uri, selection.source
    findings = [e for e in findings_in(source.path, reports) if server.documents.holds(uri, e.span)]
    selected = [each for each in findings if _overlaps(each.span, selection)][:_MOST_FINDINGS]

    for finding in (each.confirmed() for each in selected):
        if finding.fix and (edits := fixes.edits_for(finding)):
            yield _quick_fix(server, finding, finding.fix.title, edits, finding.fix.is_safe)
    sender = request_at(reports, Cursor(source, selection.start))
    if sender and sender[0].remembered(server.project.can_make_strict, sender[1]):
        kind = _QUICK_FIX if selected else _REWRITE
        yield types.CodeAction(_MAKE_STRICT, kind, data={"uri": uri, "offset": selection.start})
    for finding in {(each.rule, each.span.line): each for each in selected}.values():
        if edit := fixes.ignore_line(finding):
            yield _quick_fix(server, finding, f"Ignore {finding.rule} on this line", [edit])
    if any(finding.fix and finding.fix.is_safe for finding in findings):
        yield types.CodeAction("Apply promptls's safe fixes", _FIX_ALL, data={"uri": uri})

    # These have no kind, so that no setting for actions on save can start a paid run.
    if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        for command in commands.run_commands(server, reports[0], uri, selection, bool(sender)):
            yield types.CodeAction(command.title, command=command)
        yield from declarations.offers(server, source)
        if sender:
            command = commands.show_request_command(uri, params.range.start)
            yield types.CodeAction(command.title, command=command)


def _overlaps(span: Span, selection: Span) -> bool:
    return span.start <= selection.end and selection.start <= span.end


def _is_wanted(kind: str | None, only: Iterable[str] | None) -> bool:
    """Kinds are dotted paths, and a filter takes all that lie under it."""
    path = getattr(kind, "value", kind)
    return not only or any(f"{path}.".startswith(f"{getattr(o, 'value', o)}.") for o in only)


def _quick_fix(
    server: Server, finding: Finding, title: str, edits: list[Edit], is_preferred: bool = False
) -> types.CodeAction:
    can_prefer = server.supports("text_document.code_action.is_preferred_support")
    return types.CodeAction(
        title,
        _QUICK_FIX,
        diagnostics=[server.diagnostics.convert(finding)],
        is_preferred=(is_preferred and can_prefer) or None,
        edit=_workspace_edit(server, edits),
    )


def _workspace_edit(server: Server, edits: Iterable[Edit]) -> types.WorkspaceEdit:
    """With versions where the client takes them, so that a stale edit is refused."""
    documents = server.documents
    by_uri: dict[str, list[types.TextEdit]] = {}
    versions: dict[str, int | None] = {}
    for edit in edits:
        uri = documents.uri_at(edit.span)
        by_uri.setdefault(uri, []).append(documents.text_edit(edit))
        versions[uri] = documents.version_of(edit.span.source.path, uri)
    if not server.supports("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(by_uri)
    identify = types.OptionalVersionedTextDocumentIdentifier
    return types.WorkspaceEdit(
        document_changes=[
            types.TextDocumentEdit(identify(uri, versions[uri]), each)
            for uri, each in by_uri.items()
        ]
    )
