"""JSON Schema while it is being written from a Zod schema."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

from promptls.languages.javascript.values import External, Slot
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.schemas.zod.tree import ZodType

# The code that causes a keyword: a call, a member of `.meta({…})`, or an enum.
Cause: TypeAlias = External | Traced | ZodType


class Draft(dict[str, Json]):
    """One schema's keywords. Their values hold further drafts, which may be shared."""

    __slots__ = ("causes", "schema", "unknown")

    def __init__(self, schema: ZodType) -> None:
        self.schema = schema
        self.causes: dict[str, Cause] = {}
        # Set when nothing can be said about the schema, whatever its keywords.
        self.unknown: Unknown | None = schema.value if schema.kind == "opaque" else None

    def put(self, keyword: str, value: Json, cause: Cause | None = None) -> Draft:
        """Sets a keyword, and records the call on which a finding about it is shown."""
        self[keyword] = value
        self.causes[keyword] = cause or self.schema.call
        return self

    def copy_from(self, other: Draft, *, but: tuple[str, ...] = ()) -> Draft:
        """Copies the other's keywords, replacing any with the same names, then removes `but`."""
        self.update(other)
        self.causes.update(other.causes)
        self.unknown = self.unknown or other.unknown
        for keyword in but:
            self.pop(keyword, None)
        return self

    def put_metadata(self) -> Draft:
        for keyword, entry in self.schema.metadata.items():
            self.put(keyword, entry.value, entry.cause)
        return self

    def holds_only(self, keyword: str) -> bool:
        return len(self) == 1 and keyword in self and not self.unknown


class Properties(dict[str, Draft]):
    """An object's fields, or the definitions."""

    __slots__ = ("slots", "unknown_fields")

    def __init__(
        self,
        drafts: Mapping[str, Draft],
        slots: Mapping[str, Slot] | None = None,
        unknown_fields: Unknown | None = None,
    ) -> None:
        super().__init__(drafts)
        self.slots = slots or {}
        # Set when there may be fields that cannot be seen.
        self.unknown_fields = unknown_fields


def put_fields(draft: Draft, drafts: Mapping[str, Draft], required: list[str]) -> Draft:
    """Makes it an object with these of its schema's fields."""
    schema = draft.schema
    draft.put("type", "object").put(
        "properties", Properties(drafts, schema.shape, schema.unknown_fields)
    )
    if required or schema.unknown_fields:
        draft.put(
            "required", [*required, schema.unknown_fields] if schema.unknown_fields else required
        )
    return draft
