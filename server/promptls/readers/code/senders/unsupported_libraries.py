"""Notes for calls of model libraries that promptls cannot read, so that none goes unseen."""

from __future__ import annotations

import re
from collections.abc import Iterator

from promptls.frameworks.library import libraries, library_of
from promptls.languages.contexts import CallContext, EvaluatedCall, Site
from promptls.languages.expression import Expression, Language, is_in_package
from promptls.languages.program import Program
from promptls.model.request import Role
from promptls.model.values import is_known
from promptls.readers.code.candidates import FORMAT_OPTION_KEYS, TOOL_OPTION_KEYS
from promptls.readers.code.senders import sent_to
from promptls.readers.code.senders.sender import Rank, Sender, SiteReading, unchecked
from promptls.text.source import Source

_OTHER_FORMAT_PATHS = ("output.schema", "text.format", "text_format", "output_config.format")
# For the libraries that are not read at all: options that may be given an unknown schema, and how
# many objects deep a schema is looked for.
_SCHEMA_OPTION = r"(?i)output_?(format|model|content_?type)|structured_?output"
_OPTION_LEVELS = 3


def senders(program: Program, source: Source, library_calls: list[Site]) -> Iterator[Sender]:
    packages = [
        p for each in libraries() if not each.sends for p in each.packages(program.language)
    ]
    is_imported = any(source.path in program.index.files_with_package(each) for each in packages)
    imports = program.imports(source) if is_imported else {}
    words = [
        name
        for package, names in imports.items()
        if any(is_in_package(package, each) for each in packages)
        for name in names
    ]
    if words:
        # As in `agent = Agent()`, `@server.tool` and `self.model.structured_output(…)`.
        imported = "|".join(map(re.escape, words))
        made = rf"\b(\w+)(?:: *[\w.]+)? *= *(?:await |new )*(?:{imported})\b"
        words += {*re.findall(made, source.text), "tool", "structured_output"}
    sites = [site for word in words for site in program.calls_through(source, word)[0]]
    keys = (
        *FORMAT_OPTION_KEYS,
        *TOOL_OPTION_KEYS,
        "output",
        *(("schema", "format") if words else ()),
    )
    holders = program.holders_of_keys(source, keys)
    sites += filter(None, map(program.call_around, holders))
    for site in sorted(set(sites) - set(library_calls), key=lambda each: each.span.start):
        yield Sender(site, _read)


def _read(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    for chain in context.callee(site).chains():
        library = library_of(chain, program.language)
        if library is None or (library.sends and not library.is_partly_read):
            continue
        if chain.name in library.sends_nothing:
            continue
        call = context.call(site)
        role = _role_by_keys(call) if library.sends else _role(call, chain.name, program.language)
        if role and not _is_covered_by_comment(program, call, site):
            part = "this call of " if library.sends else ""
            reason = f"promptls does not read {part}{library.title}"
            context.ignore_subclasses()  # No subclass could change that.
            return [
                SiteReading([unchecked(site.span, reason, library.title, role)], Rank.DEFINITION)
            ]
    return []


def _role(call: EvaluatedCall, name: str, language: Language) -> Role | None:
    """None if the call is given nothing that is or holds a schema."""
    if role := _role_by_keys(call):
        return role
    is_for_tool = "tool" in name.lower()
    if (is_for_tool and call.decorated) or any(_schemas_given(call, language)):
        return Role.TOOL if is_for_tool else Role.RESPONSE
    return None


def _schemas_given(call: EvaluatedCall, language: Language) -> Iterator[Expression]:
    for each in filter(None, (*call.arguments.positional, call.arguments.keywords)):
        yield from _schemas_in(each, language, _OPTION_LEVELS)


def _schemas_in(given: Expression, language: Language, levels: int) -> Iterator[Expression]:
    for value in given.alternatives():
        if _is_schema(value, language):
            yield value
        for key, member in value.members().items() if levels and value.is_object else ():
            found = list(_schemas_in(member, language, levels - 1))
            # A constant is only a setting, as in `output_format="mp3"`.
            is_named = re.search(_SCHEMA_OPTION, key) and not is_known(member.constant())
            yield from found or ([member] if is_named else [])


def role_of_options(options: Expression) -> Role | None:
    """Guesses from their keys whether any library's options hold a response format or tools."""
    if any(map(options.at, (*FORMAT_OPTION_KEYS, *_OTHER_FORMAT_PATHS))):
        return Role.RESPONSE
    return Role.TOOL if any(map(options.member, TOOL_OPTION_KEYS)) else None


def _role_by_keys(call: EvaluatedCall) -> Role | None:
    return next(filter(None, map(role_of_options, _options(call))), None)


def _is_covered_by_comment(program: Program, call: EvaluatedCall, site: Site) -> bool:
    """Whether a `sent-to` comment has all of its schemas checked."""
    options = _options(call)
    if any(each.member(key) for each in options for key in TOOL_OPTION_KEYS):
        return False
    keys = (*FORMAT_OPTION_KEYS, "schema", "format")
    given = [m for each in options for m in map(each.member, keys) if m] or list(
        _schemas_given(call, program.language)
    )
    return bool(given) and all(sent_to.is_checked(program, each, site.span) for each in given)


def _options(call: EvaluatedCall) -> list[Expression]:
    given = (call.arguments.keywords, *call.arguments.positional)
    return [each for each in given if each and each.is_object]


def _is_schema(given: Expression, language: Language) -> bool:
    if given.is_object:
        return given.member("properties") is not None
    if language is Language.JAVASCRIPT:
        return any(each.is_from("zod") for each in given.chains())
    from promptls.schemas.pydantic.expressions import model_kind

    return model_kind(given) is not None
