"""Deciding where a schema is reported: in the wrapper, or at the call that supplies it."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from promptls.model.schema import walk
from promptls.model.values import Json
from promptls.readers.code.found_item import FoundItem, distinct, is_parameter
from promptls.readers.code.senders.sender import unchecked
from promptls.readers.code.wrappers.outcomes import Outcome
from promptls.text.source import Span


def credited_to_wrapper(found: Sequence[FoundItem], outcome: Outcome) -> list[FoundItem]:
    """A schema that callers leave unchanged is reported once, at the wrapper, not at each call."""
    own: dict[Hashable, list[FoundItem]] = {}
    for each in outcome.found:
        if not is_parameter(each.schema):
            own.setdefault(each.identity, []).append(each)
    kept = []
    for each in found:
        if same := next(filter(each.has_same_schema, own.get(each.identity, ())), None):
            each = same
        elif each.request and (site := _site_in_wrapper(each, outcome)):
            # A caller has told only the provider or a detail, so the schema is still the wrapper's.
            each = each.at(site)._replace(is_conditional=False)
        kept.append(each)
    return distinct(kept)


def _site_in_wrapper(found: FoundItem, outcome: Outcome) -> Span | None:
    """None unless the wrapper writes the schema, and leaves no whole part of it to its callers."""
    earlier = _earlier_forms(found, outcome)
    is_own = any(found.has_same_schema(e) or not _takes_subschema(e.schema) for e in earlier)
    return earlier[-1].site if is_own else None


def _earlier_forms(found: FoundItem, outcome: Outcome) -> list[FoundItem]:
    """The same written schema, as it was known before a caller was asked."""
    schemas = (each for each in outcome.found if each.has_schema and found.has_schema)
    return [each for each in schemas if each.schema_key == found.schema_key]


def _takes_subschema(schema: Json) -> bool:
    """Whether a whole part is a parameter, as in `{"type": "array", "items": shape}`."""
    parts = (
        part
        for _, node in walk(schema)
        for key in ("items", "properties")
        if key in node
        for part in (node[key], *(node[key].values() if isinstance(node[key], dict) else ()))
    )
    return any(map(is_parameter, parts))


def has_new_schema(found: Sequence[FoundItem], outcome: Outcome) -> bool:
    """Whether callers have supplied a schema that the wrapper did not have without them."""
    return any(
        each.has_schema
        and not each.schema.keys().isdisjoint(("type", "properties", "anyOf", "$ref"))
        and not any(map(each.has_same_schema, _earlier_forms(each, outcome)))
        for each in found
    )


def as_defaults(
    found: list[FoundItem], caller: Span, site: Span, outcome: Outcome
) -> list[FoundItem]:
    """Moves what a caller sends to the wrapper's `site`, for a caller that passes nothing needed.

    `ask()` sends the default of `def ask(shape=Ticket)`, which is the wrapper's own schema. Such a
    caller also rules out none of the wrapper's complete requests.
    """
    sent = {each.subject for each in found if each.request}
    moved = [each.at(site) if each.site == caller else each for each in found]
    return moved + [each for each in outcome.complete if each.subject not in sent]


def with_one_note(from_subclasses: list[FoundItem], outcome: Outcome) -> list[FoundItem]:
    """A method that nothing calls gets one note, however many classes inherit it."""
    own = {each.subject: each for each in outcome.found if is_parameter(each.schema)}
    return [own.get(e.subject, e) if is_parameter(e.schema) else e for e in from_subclasses]


def as_doubtful(found: list[FoundItem], call: Span) -> FoundItem:
    """One note in place of all that a call would send, if it may not be a call of the wrapper."""
    first, request = next((each, each.request) for each in found if each.request)
    reason = "it is not known whether this object is the project's wrapper"
    files = frozenset(each.request.schema.origin.span.source.path for each in found if each.request)
    note = unchecked(call, reason, request.library, request.role)._replace(unread_in=files)
    return first._replace(item=note, site=call)
