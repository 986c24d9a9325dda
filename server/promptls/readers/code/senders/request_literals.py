"""Request bodies and response formats that are written as objects, outside a library's call.

They go to `fetch` or `requests.post`, into a batch file, or to a client of unknown origin.
"""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial

from promptls.frameworks.bodies import read_body, read_member, read_variants
from promptls.frameworks.call import LibraryCall, has_unknown_origin, merge_apis, with_provider
from promptls.frameworks.library import Library, TypedLiteral, libraries, library_of
from promptls.languages.contexts import CallContext, Site
from promptls.languages.expression import Arguments, Expression, Language
from promptls.languages.program import Program
from promptls.model.finding import Finding
from promptls.model.request import Request
from promptls.providers.profiles import DEFAULTS
from promptls.providers.table import provider_at
from promptls.readers.code.candidates import BODY_WORDS, FORMAT_WORDS, GEMINI_KEYS, whole_word
from promptls.readers.code.senders import sent_to
from promptls.readers.code.senders.sender import Rank, Sender, SiteReading, unchecked, with_library
from promptls.schemas import request_bodies
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.request_tools import GEMINI_DECLARATIONS
from promptls.text.source import Source, Span
from promptls.text.wording import code

_SCHEMA_KEYS = (
    *("response_format", "text", "output_config", "output_format", "tools", "functions"),
    *GEMINI_KEYS,
)
_AFTER_KEY = rb"""["']?\s*[:,}=/#]"""
_API_ADDRESS = rb"""https?://[^\s"'`]+/(?:v1\w*|chat/completions|responses|messages)\b"""
_OLLAMA_ADDRESS = rb""":11434\b|/api/generate["'`]"""
_POSTING_FUNCTIONS = ("post", "request", "stringify", "dumps")
_LIBRARY = "HTTP"
_CLASS = r"(?:export |default |abstract )*class "
_TOP_LEVEL = rf"{_CLASS}|(?:def|async|function|const|let|var|export) |\w+ = "


def has_format(source: Source) -> bool:
    return any(word.encode() in source.data for word in FORMAT_WORDS)


def senders(program: Program, source: Source, library_calls: list[Site]) -> Iterator[Sender]:
    is_body = any(all(_has_key(source, key) for key in keys) for keys in BODY_WORDS)
    if is_body or has_format(source) or program.index.shortcuts_are_off:
        for site in program.holders_of_keys(source, ("model", "schema", "contents", *FORMAT_WORDS)):
            keys = program.keys_of(site)
            is_argument = program.call_around(site) in library_calls
            if is_argument and _is_whole_request(keys):
                continue
            is_part = "response_format" in keys or ("contents" in keys and not is_argument)
            if (_is_whole_request(keys) or is_part) and site not in library_calls:
                yield Sender(site, _read_body)
            elif "type" in keys and ("json_schema" in keys or {"name", "schema"} <= keys):
                yield Sender(site, _read_format)
    for _, literal in _typed_literals(program.language):
        for site in (
            program.holders_of_keys(source, [literal.key])
            if literal.type_name in source.text
            else ()
        ):
            keys = program.keys_of(site)
            is_typed = literal.type_name.encode() in _text_around(site.span)
            is_typed |= literal.is_told_by_key and not program.is_call(site)
            if is_typed and len(keys) > 1 and keys <= set(literal.keys):
                yield Sender(site, _read_typed)


def _has_key(source: Source, key: str) -> bool:
    return bool(re.search(whole_word(key.encode()) + _AFTER_KEY, source.data))


def _text_around(literal: Span) -> bytes:
    """Where its type may be spelled: from the unindented line above, to the end of its last one."""
    source = literal.source
    line = _last_up_to(literal.line, source.derive(_unindented_lines))
    is_documented = line and source.line(line - 1).text.rstrip().endswith("*/")
    end = source.data.find(b"\n", literal.end)
    return source.data[source.line(line - is_documented).start : end if end >= 0 else None]


def _is_whole_request(keys: set[str]) -> bool:
    """Whether these are a request's keys. Only then is its `tools` taken for an API's."""
    is_gemini = "contents" in keys and not keys.isdisjoint(GEMINI_KEYS)
    is_ollama = {"model", "prompt", "format"} <= keys
    return (
        is_gemini or is_ollama or ("model" in keys and not keys.isdisjoint(("messages", "input")))
    )


def _read_body(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    is_call = program.is_call(site)
    body = context.call(site).arguments.options() if is_call else context.value(site)
    # A function of the project is followed from the request that it makes.
    if body is None or (is_call and not context.call(site).callee.chains()):
        return []
    assigned = {each for each in GEMINI_KEYS if body.member(each)}
    is_whole = _is_whole_request(program.keys_of(site) | assigned) or _has_gemini_tools(body)
    keys = _SCHEMA_KEYS if is_whole else ["response_format"]
    given = body.member("response_format") if is_call else None
    if model := next(filter(_is_pydantic, given.alternatives() if given else ()), None):
        return _read_unknown_library(program, context, site, model)
    found = []
    if any(map(body.member, keys)):  # Most bodies have no schema, and their client is slow to find.
        found = from_literal(read_body(body, api_of(program, context, site, body), keys))
    found += from_literal(_read_ollama_format(program, site, body)) if keys is _SCHEMA_KEYS else ()
    rank = Rank.POSTED_BODY if is_whole and _is_posted(program, site) else Rank.BODY
    return [SiteReading(found, rank, body if body.has_unknown_members else None)]


def _is_posted(program: Program, body: Site) -> bool:
    """Whether the body, or its variable, goes to an HTTP client or is turned into JSON."""
    if call := program.call_around(body):
        return _is_posting(call)
    return any(map(_is_posting, program.calls_given_variable(body)))


def _is_posting(call: Site) -> bool:
    return call.span.text.rpartition(".")[2] in _POSTING_FUNCTIONS


def _has_gemini_tools(body: Expression) -> bool:
    """Much other data has `contents` and `tools`, so the tools must have Gemini's shape."""
    tools = body.member("tools") if body.member("contents") else None
    groups = [tools, *tools.items()] if tools else []
    return any(each.member(key) for each in groups for key in GEMINI_DECLARATIONS)


def _is_pydantic(given: Expression) -> bool:
    from promptls.schemas.pydantic.expressions import model_kind

    return model_kind(given) is not None


def _read_unknown_library(
    program: Program, context: CallContext, site: Site, model: Expression
) -> list[SiteReading]:
    """A note for `response_format=SomeModel` in a call of a package that is not declared."""
    chains = context.callee(site).chains()
    unknown = (e for e in chains if not has_unknown_origin(e) and not library_of(e, model.language))
    packages = {each.package.partition(".")[0] for each in unknown} - sys.stdlib_module_names
    if not packages or sent_to.is_checked(program, model, site.span):
        return []
    reason = f"promptls does not read {code(min(packages))}"
    return [SiteReading([unchecked(site.span, reason)], Rank.DEFINITION)]


def _read_ollama_format(program: Program, site: Site, body: Expression) -> Found:
    """Other services have a `format` too, so it takes a schema or Ollama's address to tell."""
    if given := body.member("format"):
        is_ollama = given.member("properties") or _matches_in_code(
            program, site.span.source, _OLLAMA_ADDRESS
        )
        api = ApiCall(site.span, "llama.cpp" if is_ollama else None)
        if is_ollama or not given.is_object:
            yield from read_member("format", given.data(), api)


def _read_format(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    if program.is_call(site):
        return []
    literal = context.value(site)
    kind = literal.member("type")
    if kind is None or kind.text() != "json_schema":
        return []
    read = partial(request_bodies.read_response_format, api=api_of(program, context, site, literal))
    return [SiteReading(from_literal(read_variants(literal.data(), read)), Rank.FORMAT)]


def _read_typed(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    """Reads an object that has one of a library's types, as its annotation or its keys show."""
    keys, source = program.keys_of(site), site.span.source
    return [
        SiteReading(
            from_literal(
                library.function(literal.reader)(context.value(site), site.span), library.title
            ),
            Rank.FORMAT,
        )
        for library, literal in _typed_literals(program.language)
        if literal.key in keys and literal.type_name in source.text
    ]


def _typed_literals(language: Language) -> Iterator[tuple[Library, TypedLiteral]]:
    for library in libraries():
        for each in library.typed_literals:
            if each.is_told_by_key or language is Language.JAVASCRIPT:
                yield library, each


def from_literal(found: Found, library: str = _LIBRARY) -> list[Request | Finding]:
    """Sets the library. Drops a bare Zod schema, since an unseen library may convert it."""
    return [
        each
        for each in with_library(found, library)
        if not (
            isinstance(each, Request) and each.rewrite and each.rewrite.name == "JSON.stringify"
        )
    ]


def api_of(program: Program, context: CallContext, site: Site, body: Expression) -> ApiCall:
    """Finds the API from the client that gets the body, or else from the URLs in the file."""
    api, source = ApiCall(site.span, likely_providers=DEFAULTS), site.span.source
    spelled = _matches_in_code(program, source, _API_ADDRESS)
    # A file often has a class for each provider.
    own = _class_around(source, site.span.start)
    near = (e for e in spelled if own is None or _class_around(source, e.start()) in (None, own))
    api = merge_apis(api, (with_provider(api, provider_at(each[0].decode())) for each in near))
    around = program.call_around(site)
    callee = context.call(around).callee if around else body
    call = LibraryCall(site.span, callee, callee.chains(), Arguments(), lambda: body)
    if any(each.is_from("openai", "azure.ai") for each in call.chains):  # As for `batches.create`.
        from promptls.frameworks.openai.clients import api_of as api_of_client

        api = api_of_client(call)
    return call.with_model(api, body.member("model"))


def _matches_in_code(program: Program, source: Source, pattern: bytes) -> list[re.Match[bytes]]:
    return program.outside_comments(source, list(re.finditer(pattern, source.data)))


def _class_around(source: Source, offset: int) -> int | None:
    """The line of the top-level class that holds the offset."""
    line = _last_up_to(source.line_of(offset), source.derive(_declaring_lines))
    return line if re.match(_CLASS, source.line(line).text) else None


def _last_up_to(line: int, lines: list[int]) -> int:
    return lines[bisect_right(lines, line) - 1]


def _unindented_lines(source: Source) -> list[int]:
    starts = re.finditer(rb"[\r\n](?=[^ \t\r\n])", source.data)
    return [0, *(source.line_of(each.end()) for each in starts)]


def _declaring_lines(source: Source) -> list[int]:
    lines = source.derive(_unindented_lines)
    return [each for each in lines if not each or re.match(_TOP_LEVEL, source.line(each).text)]
