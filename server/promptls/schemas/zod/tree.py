"""A Zod schema, with the call that made each part of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from promptls.languages.javascript.values import External, Slot
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.text.source import Span

Version: TypeAlias = tuple[int, ...]


class Check(NamedTuple):
    """One constraint on a string, a number or a size."""

    # `min`, `max`, `length`, `gt`, `gte`, `lt`, `lte`, `multipleOf`, `range`, `format`, `regex`,
    # `startsWith`, `endsWith`, `includes`, `rewrite` (such as `trim`) or `refine`.
    name: str
    value: Json
    call: External
    # A format's options, or a regular expression's `flags`.
    options: Mapping[str, Json] = {}


class MetadataEntry(NamedTuple):
    """One entry of a schema's metadata, such as its description."""

    value: Json
    cause: External | Traced


class ZodNotModelled(Exception):
    """Its message completes "This cannot be checked because …"."""


class ZodType:
    """An immutable Zod schema.

    Zod's converters write a `$ref` when they meet the same object twice. So two of these are the
    same object exactly when the real schemas are.
    """

    # The schema that this one wraps, a list's element, a record's value or a pipe's input.
    inner: ZodType
    # A union's options, a tuple's items, an intersection's sides, a record's key, a pipe's output.
    parts: tuple[ZodType, ...] = ()
    # The schema for an object's unlisted keys, as from `.catchall()`, or a tuple's further items.
    rest: ZodType | None = None
    # An object's fields. A getter can make them recursive, so `resolve` evaluates them on demand.
    shape: Mapping[str, Slot] = {}
    resolve: Callable[[Slot], ZodType]
    # Set when the object may have fields that cannot be seen, as after an unknown spread.
    unknown_fields: Unknown | None = None
    # What `z.lazy` stands for, and the text of its function.
    target: Callable[[], ZodType]
    getter_span: Span | None = None
    # The values of an enum or a literal, by name, and where they were written.
    choices: tuple[tuple[str, Json, Slot], ...] = ()
    # A default, or the `Unknown` of an opaque schema.
    value: Json = None
    # A variant of the kind, such as `coerced`, `discriminated` or `passthrough`, and its cause.
    variant: str = ""
    variant_call: External | None = None
    checks: tuple[Check, ...] = ()
    metadata: Mapping[str, MetadataEntry] = {}
    # In Zod 4, the schema of which this is a copy with further checks or metadata.
    parent: ZodType | None = None

    def __init__(self, kind: str, version: Version, call: External, **members: Any) -> None:
        self.__dict__ = members
        # The name of Zod's own constructor or method. `opaque` is what is not modelled, and
        # `conversion` is the function of a `.transform()` or `z.preprocess()` in Zod 4.
        self.kind = kind
        self.version = version
        # In `z.string().min(1)`, `call` is `z.string()`, which chose the kind, and `link` is
        # `.min(1)`, the last call of the chain.
        self.call = self.link = call

    @classmethod
    def opaque(cls, version: Version, call: External, reason: str) -> ZodType:
        return cls("opaque", version, call, value=Unknown(reason))

    @property
    def major(self) -> int:
        return self.version[0]

    def copy_with(self, link: External, **changes: Any) -> ZodType:
        """A copy with `changes`, as the call `link` makes it."""
        copy = object.__new__(ZodType)
        copy.__dict__ = {**self.__dict__, "link": link, "parent": None, **changes}
        return copy

    def wrapped(self, kind: str, call: External, **members: Any) -> ZodType:
        return ZodType(kind, self.version, call, inner=self, **members)

    def fields(self) -> dict[str, ZodType]:
        return {name: self.resolve(slot) for name, slot in self.shape.items()}

    def children(self) -> list[ZodType]:
        """The schemas directly inside this one, except `rest`."""
        if self.kind == "lazy":
            return [self.target()]
        inner = [self.inner] if hasattr(self, "inner") else []
        return [*inner, *self.parts, *self.fields().values()]

    def values(self) -> list[Json]:
        return [value for _, value, _ in self.choices]


# Kinds that accept the same values as their inner schema, apart from `undefined`.
TRANSPARENT = frozenset(
    {"optional", "nonoptional", "default", "prefault", "catch", "readonly", "brand"}
    | {"refine", "transform", "preprocess"}  # Zod 3's effects.
)


def input_side(pipe: ZodType) -> ZodType:
    """The end of a Zod 4 pipe that describes what goes in."""
    return pipe.parts[0] if pipe.inner.kind == "conversion" else pipe.inner


def reachable(
    root: ZodType, children: Callable[[ZodType], list[ZodType]] = ZodType.children
) -> Iterator[ZodType]:
    """`root` and each schema inside it, once each and depth first."""
    pending, seen = [root], {root}
    while pending:
        schema = pending.pop()
        yield schema
        unseen = [part for part in dict.fromkeys(children(schema)) if part not in seen]
        pending += unseen[::-1]
        seen.update(unseen)
