"""Matching a call to a library that `frameworks` declares, and running that library's reader."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial

from promptls.frameworks.call import LibraryCall, has_receiver, has_unknown_origin
from promptls.frameworks.library import (
    Evidence,
    Library,
    Sends,
    ends_with,
    libraries,
    library_of,
    names_of,
)
from promptls.languages.contexts import CallContext, Site
from promptls.languages.expression import Chain, Expression, Language, Link, is_in_package
from promptls.languages.program import Program
from promptls.model.finding import Finding
from promptls.model.request import Request
from promptls.model.values import Json, Unknown, is_known
from promptls.readers.code.candidates import FORMAT_OPTION_KEYS
from promptls.readers.code.senders.sender import Rank, SiteReading

# Options and method names that hardly any API has, unless it is a model's.
_TELLING_OPTIONS = ("model", "body", *FORMAT_OPTION_KEYS)
_TELLING_NAME = r"(?i)structured|tool"
_MESSAGE_OPTIONS = {
    "system": ("instructions", "system", "config.system_instruction", "config.systemInstruction"),
    "user": ("messages", "input", "prompt", "contents"),
}


def read_library_call(program: Program, context: CallContext, site: Site) -> list[SiteReading]:
    callee, arguments, decorated = context.call(site)
    readings = []
    for (library, sends), chains in _matches(program, site, callee.chains()).items():
        call = LibraryCall(
            site.span, callee, chains, arguments, partial(context.value, site), decorated
        )
        messages = partial(_messages, program, arguments.options())
        items = [
            each._replace(library=library.title, messages=messages)
            if isinstance(each, Request)
            else each
            for each in library.function(sends.reader)(call)
        ]
        rank = Rank.DEFINITION if sends.is_definition else Rank.CALL
        if _only_shares_name(program, call, items):
            rank = Rank.NAME_ONLY
        readings.append(
            SiteReading(items, rank, call.incomplete_options, call.provider_unknowns, library.title)
        )
    return readings


def _only_shares_name(program: Program, call: LibraryCall, items: list[Request | Finding]) -> bool:
    """Whether only its name suggests a model's API, as with Twilio's `messages.create`."""
    options = call.arguments.options()
    if options is None or call.incomplete_options or any(map(options.member, _TELLING_OPTIONS)):
        return False
    if "completions" in call.site.text or re.search(_TELLING_NAME, call.name):
        return False
    schemas = (each.schema.value for each in items if isinstance(each, Request))
    is_foreign = not any(library_of(each, program.language) for each in call.chains)
    return is_foreign and all(map(_is_unknown, schemas))


def _is_unknown(value: Json) -> bool:
    return isinstance(value, Unknown)


def is_library_call(program: Program, site: Site) -> bool:
    return bool(_matches(program, site, program.context({}).callee(site).chains()))


def _matches(
    program: Program, site: Site, chains: list[Chain]
) -> Mapping[tuple[Library, Sends], list[Chain]]:
    """The library calls that the site may be, each with the chains that lead to it."""
    found: dict[tuple[Library, Sends], list[Chain]] = {}
    for chain in (each for given in chains for each in _unwrapped(given, program.language)):
        declared = list(_declared(chain, program.language))
        owner = library_of(chain, program.language)
        own = [
            each
            for each in declared
            if each[0] is owner or _may_have_patched(program, each[0], chain)
        ]
        # Another model library's method of the same name takes other things.
        guessed = [] if owner else [e for e in declared if _has_evidence(program, site, chain, *e)]
        named = [e for e in guessed if e[1].receivers and has_receiver(site.span, e[1].receivers)]
        for library, sends in _first_per_library(own or named or guessed):
            found.setdefault((library, sends), []).append(chain)
    return found


def _unwrapped(chain: Chain, language: Language) -> list[Chain]:
    """Looks through tracing and retry helpers, which return a function with the same signature."""
    given = chain.arguments.get(0) if chain.arguments and not library_of(chain, language) else None
    inner = given.chains() if given else []
    return [each for each in inner if each.links and each.arguments is None] or [chain]


def _may_have_patched(program: Program, library: Library, chain: Chain) -> bool:
    """Whether the library may have changed this client in place, as `instructor.patch` does."""
    is_patched = chain.is_from(*library.patches)
    return is_patched and any(map(program.index.files_with_package, library.python))


def _declared(chain: Chain, language: Language) -> Iterator[tuple[Library, Sends]]:
    for library, sends in _declared_as(tuple(link.name for link in chain.links), language):
        if sends.may_be_overridden or not chain.is_overridden:
            yield library, sends


@lru_cache(maxsize=4096)
def _declared_as(names: tuple[str, ...], language: Language) -> list[tuple[Library, Sends]]:
    chain = Chain("", tuple(map(Link, names)))
    return [
        (library, sends)
        for library in libraries()
        for sends in library.sends
        if any(ends_with(chain, name) for name in names_of(sends, language))
    ]


def _first_per_library(matches: list[tuple[Library, Sends]]) -> Iterable[tuple[Library, Sends]]:
    return {library.title: (library, sends) for library, sends in reversed(matches)}.values()


def _has_evidence(
    program: Program, site: Site, chain: Chain, library: Library, sends: Sends
) -> bool:
    """Whether a call on an object that is not from a known library counts as this one's."""
    if _is_wrapped_sdk(chain, library, program.language):
        return True
    if sends.evidence is Evidence.IMPORT and has_unknown_origin(chain):
        packages = library.packages(program.language)
        imported = program.imports(site.span.source)
        return any(is_in_package(name, each) for name in imported for each in packages)
    if sends.evidence is Evidence.PROJECT and has_unknown_origin(chain):
        return any(map(program.index.files_with_package, library.packages(program.language)))
    return sends.evidence is Evidence.NAME


def _is_wrapped_sdk(chain: Chain, library: Library, language: Language) -> bool:
    """A tracing library takes a whole SDK and hands back its functions, as `wrapAISDK(ai)` does."""
    made = chain.first_call
    given = (
        made.arguments.get(0) if made and made.arguments and made is not chain.links[-1] else None
    )
    wrapped = given.chains() if given else []
    return any(not each.links and library_of(each, language) is library for each in wrapped)


def _messages(program: Program, options: Expression | None) -> Json:
    """The call's messages, or None unless all are known. A separate system prompt comes first."""

    def evaluate() -> Json:
        messages: list[Json] = []
        for role, paths in _MESSAGE_OPTIONS.items():
            given = next(filter(None, map(options.at, paths)), None) if options else None
            value = given.data().value if given else []
            if not is_known(value) or not isinstance(value, str | list):
                return None
            is_one = isinstance(value, str) or (given and role == "system")
            messages += [{"role": role, "content": value}] if is_one else value
        return messages or None

    return program.query(evaluate)
