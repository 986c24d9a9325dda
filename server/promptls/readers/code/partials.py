"""`triage = partial(ask, shape=Ticket)` and a later `triage(…)` are one place that sends."""

from __future__ import annotations

from collections.abc import Mapping

from promptls.languages.contexts import Site
from promptls.languages.expression import Language
from promptls.languages.program import Program
from promptls.readers.code.found_item import FoundItem
from promptls.text.source import Span


def without_called_partials(
    program: Program, found: list[FoundItem], calls: Mapping[Span, Site]
) -> list[FoundItem]:
    """A partial function counts by itself only if no call of it is seen to send the same."""
    if program.language is not Language.PYTHON:
        return found
    from promptls.languages.python.sites import span_of_partial

    requests = [each for each in found if each.has_schema and each.site in calls]
    repeated = {
        id(made)
        for made in requests
        if (text := span_of_partial(calls[made.site]))
        for other in requests
        if other.site != made.site
        and (other.sender, other.identity) == (made.sender, made.identity)
        and _partial_called(program, calls[other.site]) == text
    }
    return [each for each in found if id(each) not in repeated]


def _partial_called(program: Program, call: Site) -> Span | None:
    from promptls.languages.python.expression import partial_of

    def read() -> Span | None:
        return partial_of(program.context({}).callee(call))

    return program.remembered(("partial", call), [call.span.source.path], read)
