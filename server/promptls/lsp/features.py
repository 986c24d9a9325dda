"""Requests that only ask: hover, completion, definition and symbols."""

from lsprotocol import types

from promptls.analysis import completion, navigation, preview
from promptls.lsp.server import Server
from promptls.model.request import Role
from promptls.text.wording import escape_controls, fenced

_COMPLETION_KINDS = {
    completion.CompletionKind.KEYWORD: types.CompletionItemKind.Keyword,
    completion.CompletionKind.VALUE: types.CompletionItemKind.EnumMember,
    completion.CompletionKind.PROPERTY: types.CompletionItemKind.Field,
    completion.CompletionKind.REFERENCE: types.CompletionItemKind.Reference,
}


def register(server: Server) -> None:
    triggers = types.CompletionOptions(trigger_characters=['"', "'", "="])
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(complete)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(definition)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(document_symbols)


async def hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    await server.wait_for_schemas(params.text_document.uri)
    found = server.reports_at(params.text_document.uri, params.position)
    shown = preview.hover(*found) if found else None
    if shown is None:
        return None
    formats = server.supports("text_document.hover.content_format")
    kind, code = types.MarkupKind.PlainText, escape_controls(shown.code)
    if not formats or types.MarkupKind.Markdown in formats:
        kind, code = types.MarkupKind.Markdown, code and fenced(code, "typescript")
    text = "\n\n".join(filter(None, [code, *shown.notes]))
    return types.Hover(types.MarkupContent(kind, text), server.documents.range(shown.span))


def complete(server: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    source = server.documents.source_of(params.text_document.uri)
    if source is None:
        return []
    cursor = server.documents.cursor(source, params.position, params.text_document.uri)
    reports = server.project.reports_on(source.path)
    found = completion.complete(server.analysis, cursor, server.project.users_in(reports), reports)
    if not found:
        return []
    extent = server.documents.range(found[0].edit.span)
    return [
        types.CompletionItem(
            each.label,
            kind=_COMPLETION_KINDS[each.kind],
            detail=each.description or None,
            sort_text=f"{rank:04}",
            filter_text=each.label,  # Without it, Neovim 0.11 filters no item that has an edit.
            text_edit=types.TextEdit(extent, each.edit.text),
        )
        for rank, each in enumerate(found)
    ]


async def definition(server: Server, params: types.DefinitionParams) -> types.Location | None:
    await server.wait_for_schemas(params.text_document.uri)
    found = server.reports_at(params.text_document.uri, params.position)
    span = navigation.definition(*found) if found else None
    return server.documents.location(span) if span else None


def document_symbols(
    server: Server, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    uri = params.text_document.uri
    report = server.report(uri)
    # A client that lists no kinds knows only the first ones, and `Struct` is not among them.
    has_all_kinds = server.supports("text_document.document_symbol.symbol_kind.value_set")
    schema_kind = types.SymbolKind.Struct if has_all_kinds else types.SymbolKind.Class
    symbols = [
        types.DocumentSymbol(
            request.label.strip() or request.role.value,
            types.SymbolKind.Function if request.role is Role.TOOL else schema_kind,
            server.documents.range(extent),
            server.documents.range(focus),
            detail=request.role.value,
        )
        for request, extent, focus in (navigation.symbols(report) if report else ())
        if server.documents.holds(uri, focus)
    ]
    if server.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
        return symbols
    return [
        types.SymbolInformation(types.Location(uri, each.range), each.name, each.kind)
        for each in symbols
    ]
