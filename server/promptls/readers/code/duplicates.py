"""One schema is often seen twice: where it is written out, and in the call that sends it."""

from __future__ import annotations

from collections import defaultdict

from promptls.model.request import Delivery, Request, Role
from promptls.readers.code.found_item import FoundItem
from promptls.readers.code.senders.library_calls import Rank


def without_superseded(found: list[FoundItem]) -> list[FoundItem]:
    """A definition or a draft of a body counts only if no call is seen to send its schema."""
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
        # Beside a call whose schema is unknown, it may be a draft that is changed on its way.
        if each.rank < Rank.BODY or each.site.source.path not in unknown_in
    ]
    # If a request is dropped, the findings at its place are dropped too.
    sending = {each.sender for each in kept if each.request}
    return [each for each in kept if each.rank is Rank.CALL or each.sender in sending]


def _is_superseded(
    found: FoundItem, request: Request, sightings: dict[object, list[FoundItem]]
) -> bool:
    if found.rank in (Rank.CALL, Rank.POSTED_BODY):
        return False
    others = sightings[_sent_key(found, request)]
    if found.rank is Rank.FORMAT and request.role is Role.TOOL:
        # A framework takes a written-out tool apart, and sends its schema in no envelope.
        others = [*others, *sightings.get((found.schema_key, ""), ())]
    elif found.rank is Rank.BODY and request.delivery is Delivery.STRICT and not request.guess:
        others = [e for e in others if e.request and e.request.delivery is Delivery.STRICT]
    return any(each.rank < found.rank for each in others)


def _sent_key(found: FoundItem, request: Request) -> object:
    """One schema may stand in two definitions, each with a name of its own."""
    if not found.has_schema:
        return request.role, request.schema.origin.span
    return found.schema_key, (request.envelope and request.label) or ""
