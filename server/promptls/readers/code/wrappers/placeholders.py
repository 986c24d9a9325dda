"""Dropping an empty schema, `{}`, that only stands in for the real one."""

from __future__ import annotations

from collections.abc import Sequence

from promptls.model.request import Role
from promptls.model.values import Unknown
from promptls.readers.code.found_item import FoundItem
from promptls.readers.code.senders.sender import unchecked
from promptls.readers.code.wrappers.outcomes import Outcome
from promptls.text.source import Span


def without_placeholders(outcome: Outcome) -> list[FoundItem]:
    """What was found, less each `{}` that a subclass or unseen code replaces with a schema."""
    found = _without_fallbacks(outcome.found)
    empty = list(filter(_is_empty_format, found))
    kept = [each for each in found if not _is_empty_format(each)]
    if not empty or any(each.request and not each.has_schema for each in kept):
        return kept
    if not outcome.classes:
        return found
    note = unchecked(empty[0].site, "a subclass decides what it is")
    return [*kept, empty[0]._replace(item=note)]


def _is_empty_format(found: FoundItem) -> bool:
    return found.request is not None and found.request.role is Role.RESPONSE and found.schema == {}


def _without_fallbacks(found: Sequence[FoundItem]) -> list[FoundItem]:
    """In `tool.schema if has_schema else {}`, nothing shows that the `{}` is ever sent."""
    unknown = {_name_of(each) for each in found if isinstance(each.schema, Unknown)}
    return [each for each in found if not (each.schema == {} and _name_of(each) in unknown)]


def _name_of(found: FoundItem) -> Span | None:
    """Where its name is written, which two alternatives for one tool's schema share."""
    name = found.request.name if found.request else None
    return name.origin.span if name else None
