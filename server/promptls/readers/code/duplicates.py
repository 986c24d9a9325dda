"""Dropping the less certain result where one schema was found twice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from promptls.languages.contexts import Site
from promptls.languages.expression import Language
from promptls.languages.program import Program
from promptls.model.request import Delivery, Request, Role
from promptls.readers.code.found_item import FoundItem
from promptls.readers.code.senders.sender import Rank
from promptls.text.source import Span

_CERTAINLY_SENT = (Rank.CALL, Rank.POSTED_BODY)


def without_superseded(found: list[FoundItem]) -> list[FoundItem]:
    """Drops a tool definition or a request literal if a call is seen to send its schema."""
    sightings: defaultdict[object, list[FoundItem]] = defaultdict(list)
    for each in found:
        if each.request:
            sightings[_sent_key(each, each.request)].append(each)
    calls = (each for each in found if each.request and each.rank is Rank.CALL)
    unknown_in = {each.site.source.path for each in calls if not each.has_schema}
    kept = [
        each
        for each in found
        if not (each.request and _is_superseded(each, each.request, sightings))
        # If a call in the same file has an unknown schema, it may send a changed copy of this one.
        if each.rank < Rank.BODY or each.site.source.path not in unknown_in
    ]
    # If a request is dropped, the findings at its place are dropped too.
    sending = {each.sender for each in kept if each.request}
    return [each for each in kept if each.rank in _CERTAINLY_SENT or each.sender in sending]


def _is_superseded(
    found: FoundItem, request: Request, sightings: dict[object, list[FoundItem]]
) -> bool:
    if found.rank in _CERTAINLY_SENT:
        return False
    others = sightings[_sent_key(found, request)]
    if found.rank is Rank.FORMAT and request.role is Role.TOOL:
        # A framework takes a written-out tool apart, and sends its schema in no envelope.
        others = [*others, *sightings.get((found.schema_key, ""), ())]
    elif found.rank is Rank.BODY and request.delivery is Delivery.STRICT and not request.guess:
        others = [e for e in others if e.request and e.request.delivery is Delivery.STRICT]
    return any(each.rank < found.rank for each in others)


def _sent_key(found: FoundItem, request: Request) -> object:
    """The schema and its name, since one schema may be in two tools that have different names."""
    if not found.has_schema:
        return request.role, request.schema.origin.span
    return found.schema_key, (request.envelope and request.label) or ""


def without_called_partials(
    program: Program, found: list[FoundItem], calls: Mapping[Span, Site]
) -> list[FoundItem]:
    """Drops `triage = partial(ask, shape=Ticket)` if a `triage(…)` is seen to send the same."""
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

    return program.cached_query(("partial", call), [call.span.source.path], read)
