"""A request or a finding with the place that supplies it, and how two of them compare."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from promptls.languages.contexts import Site
from promptls.model.finding import Finding
from promptls.model.origin import Notation, Origin
from promptls.model.request import Request
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.readers.code.senders.sender import Rank
from promptls.text.source import Span


class FoundItem(NamedTuple):
    item: Request | Finding
    sender: Site
    # The call that supplies the schema.
    site: Span
    rank: Rank
    # True if it is sent only under a condition whose value is not known.
    is_conditional: bool = False

    @property
    def request(self) -> Request | None:
        return self.item if isinstance(self.item, Request) else None

    @property
    def schema(self) -> Json:
        """None for a finding."""
        return self.item.schema.value if isinstance(self.item, Request) else None

    @property
    def has_schema(self) -> bool:
        return isinstance(self.schema, dict)

    @property
    def schema_key(self) -> Hashable:
        """Equal for one written schema. Unknown schemas are equal only at the same call."""
        assert isinstance(self.item, Request)
        return self.item.role, self.item.schema.origin.span, self.has_schema or self.site

    @property
    def subject(self) -> Hashable:
        """Equal for one schema, or one unknown value, however it is sent."""
        assert isinstance(self.item, Request)
        schema = self.item.schema
        is_unknown = isinstance(schema.value, Unknown)
        return self.item.role, schema.value.reason if is_unknown else schema.origin.span

    @property
    def identity(self) -> Hashable:
        """Equal for two that may be the same, whichever call supplies them."""
        item = self.item
        if isinstance(item, Finding):
            return item.span, item.rule, item.message
        name = item.name.value if item.name and isinstance(item.name.value, str) else None
        # Two tools of one call may be alike in all but where they are listed.
        listed = item.name.origin.use if item.name and name else None
        how = item.delivery, item.provider, item.likely_providers, bool(item.guess)
        return self.subject, name, listed, how

    def at(self, site: Span) -> FoundItem:
        """A copy that is attributed to another call. A note on the old call moves to the new."""
        item = self.item
        if isinstance(item, Request):
            is_note_on_call = item.schema.origin.span == self.site
            schema = (
                Traced(self.schema, Origin(site, Notation.DERIVED))
                if is_note_on_call
                else item.schema
            )
            item = item._replace(site=site, schema=schema)
        return self._replace(item=item, site=site)

    def has_same_schema(self, other: FoundItem) -> bool:
        return self.schema is other.schema or _outline(self.schema) == _outline(other.schema)


def is_parameter(schema: Json) -> bool:
    """Whether the schema is just a parameter whose value is not known yet."""
    return isinstance(schema, Unknown) and schema.is_parameter


def distinct(found: Iterable[FoundItem]) -> list[FoundItem]:
    """Drops repeats. Many call paths and many turns of a loop may lead to one request."""
    kept: dict[Hashable, list[FoundItem]] = {}
    for each in found:
        alike = kept.setdefault((each.site, each.sender, each.identity), [])
        if not any(map(each.has_same_schema, alike)):
            alike.append(each)
    return [each for alike in kept.values() for each in alike]


def all_are_among(found: Sequence[FoundItem], others: Sequence[FoundItem]) -> bool:
    """Whether each of `found` is in `others`, ignoring which call supplies it."""
    by_identity: dict[Hashable, list[FoundItem]] = {}
    for each in others:
        by_identity.setdefault(each.identity, []).append(each)
    return all(any(map(e.has_same_schema, by_identity.get(e.identity, ()))) for e in found)


def _outline(value: Json) -> object:
    """The value without the reasons of its unknown parts, which differ but change no finding."""
    if isinstance(value, dict):
        return [(key, _outline(each)) for key, each in value.items()]
    if isinstance(value, list):
        return tuple(map(_outline, value))
    return Unknown if type(value) is Unknown else repr(value)
