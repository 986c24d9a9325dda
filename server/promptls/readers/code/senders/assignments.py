"""Schemas that are given to a library's object after it is made: `agent.output_type = Ticket`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from promptls.frameworks.call import LibraryCall
from promptls.frameworks.library import library_of, names_of
from promptls.languages.contexts import CallContext, Site
from promptls.languages.expression import Arguments
from promptls.languages.program import Program
from promptls.readers.code.candidates import ASSIGNED_KEYS, FORMAT_OPTION_KEYS
from promptls.readers.code.senders.sender import Sender, SiteReading, unchecked, with_library
from promptls.text.source import Source
from promptls.text.wording import code


def senders(program: Program, source: Source) -> Iterator[Sender]:
    pattern = rf"\.(?<!\bself\.)(?<!\bthis\.)\s*({'|'.join(ASSIGNED_KEYS)})\s*=(?!=)"
    for key in sorted(set(re.findall(pattern, source.text))):
        for owner, value in program.assignments_to(source, key):
            if owner.span.text not in ("self", "this"):
                yield Sender(value, partial(_read, owner, key))


def _read(
    target: Site, key: str, program: Program, context: CallContext, site: Site
) -> list[SiteReading]:
    owner, value = context.value(target), context.value(site)
    # An object that is plain data is read, with its changes, where it is sent.
    chains = owner.chains() if value.alternatives() and not owner.is_object else []
    library = next(filter(None, (library_of(e, program.language) for e in chains)), None)
    if library is None:
        return []
    for sends in library.assigned:
        if key in names_of(sends, program.language):
            chains = [each.then(key) for each in chains]
            call = LibraryCall(site.span, owner, chains, Arguments([value]), lambda: value)
            items = with_library(library.function(sends.reader)(call), library.title)
            return [SiteReading(items, provider_unknowns=call.provider_unknowns)]
    if key not in FORMAT_OPTION_KEYS:
        return []
    reason = f"promptls does not read an assignment to {code(key)}"
    return [SiteReading([unchecked(site.span, reason, library.title)])]
