"""Finding the places in a file that may send a schema."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from promptls.frameworks.library import libraries
from promptls.languages.contexts import CallContext, Site
from promptls.languages.expression import Language, is_in_package
from promptls.languages.program import Program
from promptls.readers.code import candidates
from promptls.readers.code.candidates import Candidate
from promptls.readers.code.senders import (
    assignments,
    opaque_calls,
    request_literals,
    sent_to,
    tool_literals,
    unsupported_libraries,
)
from promptls.readers.code.senders.library_calls import is_library_call
from promptls.readers.code.senders.sender import Sender, SiteReading, unchecked
from promptls.text.source import Source

_SCHEMA_WORDS = r"""\b(?:\w*[sS]chema|\w+_format|tools)\b(?!-| +\w)"""
_CALL = r"\b(?:{})(?:\s*\.\s*\w+){{0,2}}(?:<[^<>()]*>)?\("
# As in JavaScript's `create.call(…)`, which calls `create`.
_FORWARDING = ("call", "apply")


def senders_by_file(program: Program, files: dict[Path, Candidate]) -> Iterator[list[Sender]]:
    """After `ask = client.messages.create`, the files that hold `ask` are searched too."""
    pending = list(files.items())
    seen: set[Sender] = set()
    aliases: set[str] = set()
    for path, candidate in pending:
        search = partial(_search, program, path, candidate)
        senders, exported = program.cached_query(("senders", path, candidate), [path], search)
        for alias in sorted(set(exported) - aliases):
            aliases.add(alias)
            holders = sorted(program.index.files_with(alias) - {path})
            pending += ((each, Candidate(frozenset([alias]))) for each in holders)
        yield [each for each in senders if each not in seen]
        seen.update(senders)


def _search(program: Program, path: Path, candidate: Candidate) -> tuple[list[Sender], list[str]]:
    """The senders of one file, and the aliases that it makes for other files to use."""
    source = program.loader.find(path)
    if source is None:
        return [], []
    spelled = (each for each in candidate.names if _is_spelled(program, source, each))
    words = sorted({each.partition(".")[0] for each in spelled})
    try:
        sites, exported = _calls(program, source, words)
        calls = [
            each
            for each in sites
            if program.with_fresh_budget(partial(is_library_call, program, each))
        ]
    except RecursionError:
        return [Sender(Site(source.line(0), None), _read_too_deep)], []
    senders = [Sender(each, opaque_calls.read_call) for each in calls]
    others = (each for each in sites if each not in calls)
    computed = (each for each in others if opaque_calls.has_computed_method(each, program.language))
    senders += (Sender(each, opaque_calls.read_computed_method) for each in computed)
    if candidate.may_assign:
        senders += assignments.senders(program, source)
    if candidate.may_have_body:
        senders += request_literals.senders(program, source, calls)
        senders += tool_literals.senders(program, source)
    if candidate.may_use_unsupported_library:
        senders += unsupported_libraries.senders(program, source, calls)
    if candidate.may_have_comment:
        senders += sent_to.senders(program, source)
    for span in (
        program.broken_statements(source) if words or request_literals.has_format(source) else ()
    ):
        if _looks_like_request(span.text, words):
            senders.append(Sender(Site(span.first_line(), None), _read_broken_statement))
    return senders, exported


def _looks_like_request(text: str, words: list[str]) -> bool:
    """Whether code that does not parse has both a call or format, and a word for a schema.

    Either alone is too common: JSX often fails to parse over one `&`, and its text may say "tools".
    """
    is_called = words and re.search(_CALL.format("|".join(map(re.escape, words))), text)
    has_format = re.search(rf"\b(?:{'|'.join(candidates.FORMAT_WORDS)})\b", text)
    return bool((is_called or has_format) and re.search(_SCHEMA_WORDS, text))


def _is_spelled(program: Program, source: Source, name: str) -> bool:
    """Whether the words are used as members, as in `messages.create`, and do not merely occur."""
    part, _, method = name.encode().partition(b".")
    if not method or program.index.shortcuts_are_off:
        return True
    # `getattr` and square brackets take a name in quotes.
    as_owner = candidates.whole_word(part) + rb"""[\s!?)\\]*(?:[./#(\[]|,\s*["']|["'][)\]])"""
    as_member = rb"""[."']\s*%b\b""" % method
    return bool(re.search(as_owner, source.data) and re.search(as_member, source.data))


def _calls(program: Program, source: Source, words: list[str]) -> tuple[list[Site], list[str]]:
    """The calls that use the words or their aliases, and the aliases that other files may use.

    Each alias is appended to `words`.
    """
    sites: dict[Site, None] = {}
    exported: list[str] = []
    for word in words:
        found, aliases = program.calls_through(source, word)
        sites |= dict.fromkeys(e for e in found if not _is_other_member(program, e, words))
        for name, value in aliases:
            if value and _is_other_member(program, value, words):
                continue
            if name.word not in words and (value is None or _is_alias(program, source, value)):
                words.append(name.word)
                exported += [] if name.home else [name.word]
    return sorted(sites, key=lambda each: each.span.start), exported


def _is_other_member(program: Program, site: Site, words: list[str]) -> bool:
    """True for `tool.name`, whose `tool` is a mere variable. Evaluating each would be slow."""
    match = re.fullmatch(r"[\w.\[\]-]+\.(\w+)", site.span.text)
    known = (words, _methods(program.language), _packages_by_part(program.language), _FORWARDING)
    return match is not None and not any(match[1] in each for each in known)


def _is_alias(program: Program, source: Source, value: Site) -> bool:
    """Whether the value is a declared function, or the part of a client that has one."""
    lookup = program.for_name_lookup
    for chain in lookup.with_fresh_budget(lambda: lookup.context({}).value(value).chains()):
        packages = _packages_by_part(program.language).get(chain.name, ())
        imported = program.imports(source) if packages else ()
        is_part = any(is_in_package(name, each) for each in packages for name in imported)
        if chain.arguments is None and (is_part or chain.name in _methods(program.language)):
            return True
    return False


@cache
def _packages_by_part(language: Language) -> dict[str, tuple[str, ...]]:
    """For each part of a client, such as `messages`, the packages that declare calls on it."""
    found: dict[str, tuple[str, ...]] = {}
    for library in libraries():
        for part, dot, _ in (e.partition(".") for e in candidates.call_names(language, [library])):
            found[part] = found.get(part, ()) + (library.packages(language) if dot else ())
    return found


@cache
def _methods(language: Language) -> set[str]:
    return {name.rpartition(".")[2] for name in candidates.call_names(language, libraries())}


def _read_broken_statement(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    return [SiteReading([unchecked(site.span, "the code here does not parse")])]


def _read_too_deep(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    return [SiteReading([unchecked(site.span, "its code is nested too deeply")])]
