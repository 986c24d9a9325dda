"""The command that shows a schema as it will be sent, or a prompt that has none."""

import re
import tempfile
from functools import cache
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from promptls.analysis import Report
from promptls.analysis.cursor import requests_in
from promptls.analysis.names import request_at
from promptls.analysis.sent import sent_text
from promptls.analysis.workspace import is_code
from promptls.lsp.rendered_messages import rendered_messages
from promptls.lsp.server import Server
from promptls.model.request import Request
from promptls.model.values import JsonObject
from promptls.readers.prompt_kinds import kind_of
from promptls.text.source import Source
from promptls.text.wording import escape_controls

_Sender = tuple[Report, Request]


async def show_request(server: Server, source: Source, argument: JsonObject) -> JsonObject | None:
    if is_code(source.path):
        # Any file of the project may send a schema of this one, or decide how it is sent.
        await server.diagnostics.wait_for_project(source.path, can_correct_later=False)
    else:
        await server.wait_for_schemas(argument["uri"])
    source = server.documents.source_of(argument["uri"]) or source  # It may have been edited.
    shown = _schema_shown(server, source, argument)
    if shown is None and kind_of(source.path):
        shown = {"title": f"Request of {source.path.name}", "text": "", "anchor": None}
    if (
        shown
        and not server.options.shows_results
        and server.supports("window.show_document.support")
    ):
        messages = await rendered_messages(server, source, argument)
        _open_as_file(server, shown["title"], messages, shown["text"])
    return shown


def _schema_shown(server: Server, source: Source, argument: JsonObject) -> JsonObject | None:
    """The schema at `position`, or the one that an earlier `anchor` names, or the first."""
    found = server.reports_on(argument["uri"])
    reports = found[1] if found else []
    senders = requests_in(reports)
    if not senders:
        return None
    try:
        if anchor := argument.get("anchor"):
            index = _index_at_anchor(senders, anchor["name"], anchor["index"])
        elif position := argument.get("position"):
            at = types.Position(position["line"], position["character"])
            cursor = server.documents.cursor(source, at, argument["uri"])
            sender = request_at(reports, cursor)
            index = next(
                (i for i, each in enumerate(senders) if sender and each[1] is sender[1]), 0
            )
        else:
            index = 0
    except (KeyError, TypeError, ValueError):
        raise JsonRpcInvalidParams("`position` or `anchor` is malformed") from None
    title, text = sent_text(*senders[index])
    anchor = {"name": senders[index][1].label, "index": index}
    return {"title": title, "text": text, "anchor": anchor}


def _index_at_anchor(senders: list[_Sender], name: str, index: int) -> int:
    """The nearest schema of that name. If there is none, the user is probably renaming it."""
    return min(range(len(senders)), key=lambda i: (senders[i][1].label != name, abs(i - index)))


def _open_as_file(server: Server, title: str, messages: str | None, text: str) -> None:
    file_name = re.sub(r"[^\w-]+", "-", title)[:80]
    path = Path(_scratch_folder().name, f"{file_name}.{'jsonc' if messages else 'json'}")
    path.write_text((messages or "") + escape_controls(text) + "\n", "utf-8")
    server.window_show_document(types.ShowDocumentParams(path.as_uri(), take_focus=True))


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """It is removed when the server exits."""
    return tempfile.TemporaryDirectory(prefix="promptls-")
