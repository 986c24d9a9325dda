"""Tools that are written out in an API's shape, outside of any whole request."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptls.frameworks.bodies import read_variants
from promptls.languages.contexts import CallContext, Site
from promptls.languages.program import Program
from promptls.model.request import OTHER_PROVIDER
from promptls.readers.code.senders import request_literals
from promptls.readers.code.senders.sender import Rank, Sender, SiteReading
from promptls.schemas.api_call import ApiCall
from promptls.schemas.request_tools import read_tool
from promptls.text.source import Source

_SIGNS = (
    *(rb"""["'`](?:session\.update|response\.create|function)["'`]""", rb"realtime"),
    rb"""input_schema["']?\s*:\s*\{""",
)
# The events of the Realtime API that may hold tools, and the member that does.
_EVENTS = {"session.update": "session", "response.create": "response"}
_KEYS = ("session", "response", "tools", "function", "parameters", "input_schema")


def senders(program: Program, source: Source) -> Iterator[Sender]:
    if any(re.search(each, source.data) for each in _SIGNS) or program.index.shortcuts_are_off:
        for site in program.holders_of_keys(source, _KEYS):
            keys = program.keys_of(site)
            if program.is_call(site):
                continue
            is_event = "type" in keys and not keys.isdisjoint(_EVENTS.values())
            is_request = not keys.isdisjoint(("messages", "input"))
            if is_event or ({"model", "tools"} <= keys and not is_request):
                yield Sender(site, _read_session)
            elif _is_tool(keys):
                yield Sender(site, _read_tool)


def _is_tool(keys: set[str]) -> bool:
    shapes = {"type", "function"}, {"type", "name", "parameters"}
    return any(each <= keys for each in (*shapes, {"name", "description", "input_schema"}))


def _read_session(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    """An event of OpenAI's Realtime API, or the session that a request creates."""
    from promptls.frameworks.openai.realtime import read_session

    literal = context.value(site)
    kind, model = (each and each.text() for each in map(literal.member, ("type", "model")))
    if kind in _EVENTS:
        session = literal.member(_EVENTS[kind])
    elif kind == "realtime" or "realtime" in (model or ""):
        session = literal
    else:
        return []
    found = read_session(session, request_literals.api_of(program, context, site, literal))
    return [SiteReading(request_literals.from_literal(found), Rank.DEFINITION)]


def _read_tool(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    """Reads a tool only if its name and fields are known. Code that converts tools has neither."""
    tool = context.value(site)
    kind = tool.member("type")
    function = tool.member("function") or tool
    name = function.member("name")
    fields = function.at("parameters.properties" if kind else "input_schema.properties")
    is_known = (
        name and name.text() and fields and fields.is_object and not fields.has_unknown_members
    )
    if not is_known or (kind and kind.text() != "function"):
        return []
    # Many servers take these shapes, so only what is invalid everywhere is certain.
    api = ApiCall(site.span, likely_providers=("openai" if kind else "anthropic", OTHER_PROVIDER))
    found = read_variants(tool.data(), lambda each: read_tool(each, api))
    return [SiteReading(request_literals.from_literal(found), Rank.FORMAT)]
