"""The comment `promptls: sent-to[openai, anthropic]`, which names where a schema is sent."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from promptls.frameworks.library import library_of
from promptls.languages.contexts import CallContext, Site
from promptls.languages.expression import Expression, Language
from promptls.languages.program import Program
from promptls.model.finding import Finding, Severity
from promptls.model.request import OTHER_PROVIDER, Delivery, Request, Role, WrappedSchema
from promptls.providers import profiles
from promptls.readers.code.senders.sender import Sender, SiteReading
from promptls.schemas.api_call import ApiCall, request_for
from promptls.text.source import Source, Span
from promptls.text.wording import code, did_you_mean, listed

_DIRECTIVE = rb"promptls:[ \t]*sent-to\[([^\]\r\n]*)\]"
_LIBRARY = "sent-to"


class _Directive(NamedTuple):
    span: Span
    providers: tuple[str, ...]
    # The names in it that are no provider's.
    unknown_names: tuple[Span, ...]
    # The statement or member that it is about, and the value which that declares.
    subject: Span | None
    value: Site | None


def senders(program: Program, source: Source) -> list[Sender]:
    return [Sender(Site(each.span, None), _read) for each in _directives(program, source)]


def apply(
    program: Program, request: Request, calls: Sequence[Span], is_conditional: bool
) -> Iterator[tuple[Request, bool]]:
    """The request for each provider that a comment names, and whether one does.

    `calls` lead to the library, outermost first. A comment on the schema counts last.
    """
    spans = () if request.library == _LIBRARY else (*calls, request.schema.origin.span)
    named = next(filter(None, (providers_named(program, each) for each in spans)), None)
    if not named:
        yield request, False
    elif is_conditional and request.provider not in (None, OTHER_PROVIDER):
        # The wrapper has a call for each provider, and the comment picks among them.
        yield from [(request, True)] if request.provider in named else ()
    else:
        yield from ((_with_provider(request, name), True) for name in named)


def is_checked(program: Program, schema: Expression, call: Span) -> bool:
    """Whether a `sent-to` comment on the schema, or on its call, gets the schema checked."""
    return any(
        each.providers
        and _is_about(each, span)
        and _as_sent(schema, each.providers[0], program.language)
        for span in (call, schema.definition)
        for each in _directives(program, span.source)
    )


def _is_about(directive: _Directive, span: Span) -> bool:
    if directive.value is None or directive.subject is None or not directive.subject.holds(span):
        return False
    # The site of a JavaScript call is only its name, as `object` is in `z.object(…)`.
    return span.start == directive.value.span.start or span.holds(directive.value.span)


def unused(program: Program, paths: Iterable[Path], passed: Collection[Span]) -> Iterator[Finding]:
    """A warning for each comment whose subject holds none of the places that schemas pass."""
    message = "This comment reaches no schema. Put it on a schema, or on a call that is given one"
    for source in filter(None, map(program.loader.find, paths)):
        directives = [each for each in _directives(program, source) if each.providers]
        own = [each for each in passed if each.source == source] if directives else []
        for each in directives:
            if each.span not in own and not (each.subject and any(map(each.subject.holds, own))):
                yield Finding("invalid-option", Severity.WARNING, message, each.span)


def providers_named(program: Program, span: Span) -> tuple[str, ...]:
    """The providers that the innermost `sent-to` comment around the span names."""
    around = [d for d in _directives(program, span.source) if d.subject and d.subject.holds(span)]
    return next((each.providers for each in reversed(around) if each.providers), ())


def _with_provider(request: Request, provider: str) -> Request:
    guess = request.guess
    if guess:
        guess = guess._replace(
            alternatives=tuple(_with_provider(e, provider) for e in guess.alternatives)
        )
    batch = request.batch, provider
    return request._replace(provider=provider, likely_providers=(), batch=batch, guess=guess)


def _directives(program: Program, source: Source) -> list[_Directive]:
    if not source.derive(_may_have_directive):
        return []
    key = "sent-to", source
    return program.cached_query(key, [source.path], lambda: list(_parse(program, source)))


def _may_have_directive(source: Source) -> bool:
    return b"sent-to[" in source.data


def _parse(program: Program, source: Source) -> Iterator[_Directive]:
    comments = program.comments(source)
    comment_only_lines = {
        line
        for each in comments
        if not source.data[source.line_start(each.line) : each.start].strip()
        for line in range(each.line, source.line_of(each.end) + 1)
    }
    for comment in comments:
        for match in re.compile(_DIRECTIVE).finditer(source.data, comment.start, comment.end):
            if source.data[match.start() - 1] in b"`'\"":  # It only talks about the comment.
                continue
            words = re.compile(rb"[^,\s]+").finditer(source.data, *match.span(1))
            names = [source.span(*each.span()) for each in words]
            known = {each: "llama.cpp" if each.text == "ollama" else each.text for each in names}
            line = comment.line
            while line in comment_only_lines:
                line += 1
            yield _Directive(
                source.span(*match.span()),
                tuple(dict.fromkeys(name for name in known.values() if name in profiles.NAMES)),
                tuple(each for each, name in known.items() if name not in profiles.NAMES),
                *(program.declaration_on(source, line) or (None, None)),
            )


def _read(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    directive = next(e for e in _directives(program, site.span.source) if e.span == site.span)
    items: list[Request | Finding] = list(_name_warnings(directive))
    value = context.value(directive.value) if directive.value else None
    candidates = [value, *_given_to_unknown_library(value)] if value else []
    for provider, each in product(directive.providers, candidates):
        if schema := _as_sent(each, provider, program.language):
            api = ApiCall(site.span, provider)
            request = request_for(Role.RESPONSE, Delivery.STRICT, each.implied(schema), api)
            items.append(request._replace(library=_LIBRARY, batch=(site, provider, each.span)))
    return [SiteReading(items)]


def _given_to_unknown_library(value: Expression) -> Iterator[Expression]:
    """The arguments of a call that promptls cannot read, and the options among them."""
    for chain in value.chains():
        library = library_of(chain, value.language)
        is_known = (library and library.sends) or chain.is_from("zod", "pydantic")
        if chain.arguments and chain.package and not is_known:
            for given in filter(None, (*chain.arguments.positional, chain.arguments.keywords)):
                is_options = given.is_object and not given.member("properties")
                values = given.members().values() if is_options else [given]
                options = (each for value in values for each in value.alternatives())
                yield from (each for each in options if not _is_format_without_schema(each))


def _is_format_without_schema(value: Expression) -> bool:
    kind = value.member("type") if value.is_object else None
    return kind is not None and kind.text() in ("json_object", "text")


def _name_warnings(directive: _Directive) -> Iterator[Finding]:
    choices = f". Use {listed(profiles.NAMES, 'or')}"
    for name in directive.unknown_names:
        hint = did_you_mean(name.text, profiles.NAMES) or choices
        message = f"{code(name.text)} is not a provider{hint}"
        yield Finding("invalid-option", Severity.WARNING, message, name)
    if not directive.providers and not directive.unknown_names:
        yield Finding(
            "invalid-option", Severity.WARNING, f"This names no provider{choices}", directive.span
        )


def _as_sent(value: Expression, provider: str, language: Language) -> WrappedSchema | None:
    """None unless it is a schema. A model is converted as the provider's own SDK would do it."""
    if value.is_object:
        is_schema = value.member("properties") or value.member("type")
        return WrappedSchema(value.data().as_root(), None) if is_schema else None
    if language is Language.JAVASCRIPT:
        from promptls.frameworks.vercel.zod import as_json_schema
        from promptls.schemas.zod.wrapping import zod_schema

        return as_json_schema(value) if zod_schema(value) else None
    from promptls.frameworks.anthropic.rewrite import python_rewrite
    from promptls.frameworks.openai.python_rewrite import rewrite
    from promptls.schemas.pydantic import expressions as pydantic

    if pydantic.model_kind(value) is None:
        return None
    convert = python_rewrite if profiles.load(provider).family == "anthropic" else rewrite
    return WrappedSchema(pydantic.schema_of_type(value), convert("parse"))
