"""Notes for calls of model libraries that promptls cannot read, so that none goes unseen."""

from __future__ import annotations

from collections.abc import Iterator

from promptls.frameworks.library import libraries, library_of
from promptls.languages.contexts import CallContext, EvaluatedCall, Site
from promptls.languages.expression import Expression, Language, is_in_package
from promptls.languages.program import Program
from promptls.model.request import Role
from promptls.readers.code.candidates import FORMAT_OPTION_KEYS, TOOL_OPTION_KEYS
from promptls.readers.code.senders import sent_to
from promptls.readers.code.senders.sender import Rank, Sender, SiteReading, unchecked
from promptls.text.source import Source

_OTHER_FORMAT_PATHS = ("output.schema", "text.format", "text_format", "output_config.format")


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
    words += ["tool"] if words else []  # As in `@server.tool`.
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
    arguments = call.arguments
    options = _options(call)
    if role := _role_by_keys(call):
        return role
    if "tool" in name.lower() and call.decorated:
        return Role.TOOL
    given = [
        *arguments.positional,
        *(m for each in options for m in map(each.member, ("schema", "format")) if m),
    ]
    if any(_is_schema(each, language) for each in given):
        return Role.TOOL if "tool" in name.lower() else Role.RESPONSE
    return None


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
    given = [m for each in options for m in map(each.member, keys) if m] or [
        each for each in call.arguments.positional if _is_schema(each, program.language)
    ]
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
