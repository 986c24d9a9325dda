"""Notes for calls that clearly send a schema, where the schema or the method cannot be seen."""

from __future__ import annotations

import re
from functools import cache

from promptls.frameworks.library import libraries
from promptls.languages.contexts import CallContext, Site
from promptls.languages.expression import Expression, Language
from promptls.languages.program import Program
from promptls.model.request import Request, Role
from promptls.readers.code.candidates import call_names
from promptls.readers.code.senders.library_calls import read_library_call
from promptls.readers.code.senders.sender import Rank, SiteReading, unchecked
from promptls.readers.code.senders.unsupported_libraries import role_of_options
from promptls.readers.code.wrappers.argument_parts import KEYS_OF_A_TOOL

# How many nested calls of unknown functions are searched for the options.
_MAX_DEPTH = 3
_COMPUTED_METHOD = r"(?s)(?:getattr\(.*\b(?:{0})\s*,.*\)|.*\b(?:{0})\[.*\])"


def read_call(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    """As `read_library_call`, with a note for options that hide a schema."""
    readings = read_library_call(program, context, site)
    for index, reading in enumerate(readings):
        options = reading.incomplete_options
        if options is None or reading.rank is not Rank.CALL:
            continue
        seen = {each.role for each in reading.items if isinstance(each, Request)}
        role = _hidden_role(options, _MAX_DEPTH) or _role_under_unknown_key(options)
        # The SDKs' `parse` is there only to send a schema.
        if not seen and any(each.name == "parse" for each in context.callee(site).chains()):
            role = role or Role.RESPONSE
        if role and role not in seen:
            note = unchecked(site.span, "", reading.library, role)
            note = note._replace(schema=note.schema.derived(options.unknown().value))
            readings[index] = reading._replace(items=[*reading.items, note])
    return readings


def has_computed_method(site: Site, language: Language) -> bool:
    """As in `getattr(client.responses, name)(…)` and `client.responses[name](…)`."""
    return bool(re.fullmatch(_computed_method(language), site.span.text))


@cache
def _computed_method(language: Language) -> str:
    """A pattern for the parts of clients, such as `responses`, that libraries declare calls on."""
    names = call_names(language, libraries(), only_distinctive=True)
    parts = sorted({each.partition(".")[0] for each in names if "." in each})
    return _COMPUTED_METHOD.format("|".join(parts))


def read_computed_method(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    options = context.call(site).arguments.options()
    role = options and role_of_options(options)
    reason = "the name of the method is known only when the code runs"
    return [SiteReading([unchecked(site.span, reason, role=role)], Rank.DEFINITION)] if role else []


def _hidden_role(options: Expression, depth_left: int) -> Role | None:
    """Looks for a schema in what an unknown function, such as `omitBy`, made options from."""
    chains = (chain for each in (options, *options.spreads()) for chain in each.chains())
    calls = (link.arguments for chain in chains for link in chain.links if link.arguments)
    for arguments in calls if depth_left else ():
        for given in filter(None, (*arguments.positional, arguments.keywords)):
            if role := role_of_options(given) or _hidden_role(given, depth_left - 1):
                return role
    return None


def _role_under_unknown_key(options: Expression) -> Role | None:
    """Looks for a schema in options that a loop has copied key by key."""
    for value in (e for item in options.items() for e in item.alternatives()):
        if value.at("json_schema.schema") or value.at("format.schema"):
            return Role.RESPONSE
        tools = value.items() if value.is_list else ()
        if any(tool.member(key) for tool in tools for key in KEYS_OF_A_TOOL):
            return Role.TOOL
    return None
