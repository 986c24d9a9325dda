"""Reading the options that a call is given, where conditions may choose between their values."""

from __future__ import annotations

from collections.abc import Container

from promptls.languages.javascript.primitives import is_nullish
from promptls.languages.javascript.values import (
    Literal,
    Object,
    Slot,
)


def with_only_keys(slot: Slot, keys: Container[str]) -> Slot:
    """The object without its other members, which are then never evaluated."""
    value = slot.value
    if not isinstance(value, Object):
        return slot
    members = {key: member for key, member in value.possible_members().items() if key in keys}
    rest = value.rest if value.rest and value.rest.allows_any_key else None
    return Slot.of(Object(value.source, value.place, members, rest), slot)


def member_at(slot: Slot | None, key: str) -> Slot | None:
    """A member that may be there, and is neither null nor undefined."""
    value = slot.value if slot else None
    member = value.possible_members().get(key) if isinstance(value, Object) else None
    return None if member is None or is_nullish(member.value) else member


def string_in(slot: Slot | None) -> str | None:
    value = slot.value if slot else None
    return value.value if isinstance(value, Literal) and isinstance(value.value, str) else None
