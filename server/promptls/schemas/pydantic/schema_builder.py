"""A schema under construction, and what constraints do to it."""

from __future__ import annotations

from promptls.languages.python.tracing import compose
from promptls.languages.python.values import Place
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown
from promptls.schemas.pydantic.known_types import TypeKind
from promptls.schemas.pydantic.origins import origin_at, traced_at

_BOUNDS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
}
_LENGTHS = {"min_length": "minLength", "max_length": "maxLength"}
_COUNTS = {"min_length": "minItems", "max_length": "maxItems"}
# The keyword for each constraint that a kind of type supports. Pydantic enforces any other
# constraint with a validator around the type.
_NATIVE = {
    TypeKind.STRING: {**_LENGTHS, "pattern": "pattern"},
    TypeKind.BYTES: _LENGTHS,
    TypeKind.NUMBER: _BOUNDS,
    TypeKind.DECIMAL: _BOUNDS,
    TypeKind.TEMPORAL: _BOUNDS,
    TypeKind.LIST: _COUNTS,
    TypeKind.COLLECTION: _COUNTS,
    TypeKind.MAP: {"min_length": "minProperties", "max_length": "maxProperties"},
}
CONSTRAINTS = (*_BOUNDS, *_LENGTHS, "pattern")


class Inexpressible(Unknown):
    """A type that has no schema. Its reason completes "Pydantic throws …"."""

    __slots__ = ()


class SchemaBuilder:
    def __init__(
        self, place: Place, kind: TypeKind = TypeKind.OTHER, keywords: JsonObject | None = None
    ):
        self.place = place
        self.kind = kind
        self.keywords = {key: traced_at(value, place) for key, value in (keywords or {}).items()}
        # For a nullable type, the type that it is when it is not null.
        self.inner: SchemaBuilder | None = None
        self.unknown: Unknown | None = None
        # A validator stands between the type and any constraint that follows.
        self.has_validator = False
        # `WithJsonSchema` gave the keywords, so the type's own constraints are not sent.
        self.is_replaced = False

    @classmethod
    def unresolved(cls, place: Place, reason: str | Unknown) -> SchemaBuilder:
        builder = cls(place)
        builder.unknown = Unknown(reason) if isinstance(reason, str) else reason
        return builder

    @classmethod
    def union(cls, place: Place, branches: list[Traced]) -> SchemaBuilder:
        builder = cls(place)
        builder.keywords = _any_of(place, branches)
        return builder

    @property
    def takes_title(self) -> bool:
        """False for a plain reference, to which Pydantic adds no title from the field's name."""
        return self.inner.takes_title if self.inner else self.kind is not TypeKind.REFERENCE

    def constrain(self, name: str, limit: Traced) -> None:
        if self.inner and not self.has_validator:
            self.inner.constrain(name, limit)
        elif not self.takes_title:
            self.unknown = Unknown(f"the constraint `{name}` on a named type is not modelled")
        elif not self.has_validator and (keyword := _NATIVE.get(self.kind, {}).get(name)):
            if not self.is_replaced:
                self._constrain_natively(keyword, limit)
        elif name == "pattern":
            self.kind, self.has_validator = TypeKind.OTHER, True
        else:
            # Pydantic leaves a bound under its own name here, where it is no keyword at all.
            spelling = _COUNTS if self.kind is TypeKind.LIST else _LENGTHS
            # A derived origin gets no fix. None could keep the check and drop the keyword.
            self.keywords[spelling.get(name, name)] = Traced(limit.value, limit.origin.derived())
            self.has_validator = True

    def finish(self, place: Place | None = None) -> Traced:
        if self.unknown:
            return traced_at(self.unknown, self.place)
        keywords = self.keywords
        if self.inner:
            branches = [self.inner.finish(), traced_at({"type": "null"}, self.place)]
            keywords = _any_of(self.place, branches) | keywords
        return compose(dict(sorted(keywords.items())), origin_at(place or self.place))

    def _constrain_natively(self, keyword: str, limit: Traced) -> None:
        if self.kind is TypeKind.DECIMAL:
            number, text = self.keywords["anyOf"].items()
            bounded = dict(sorted((number.members() | {keyword: _as_float(limit)}).items()))
            branches = [compose(bounded, origin_at(self.place)), text]
            self.keywords["anyOf"] = compose(branches, origin_at(self.place))
        elif self.kind is not TypeKind.TEMPORAL:
            self.keywords[keyword] = limit


def _any_of(place: Place, branches: list[Traced]) -> dict[str, Traced]:
    distinct: dict[str, Traced] = {}
    for branch in branches:
        is_bare_union = isinstance(branch.value, dict) and branch.value.keys() == {"anyOf"}
        for each in branch["anyOf"].items() if is_bare_union else [branch]:
            distinct.setdefault(repr(each.value), each)
    first, *others = distinct.values()
    if not others and isinstance(first.value, dict):
        return first.members()
    return {"anyOf": compose([first, *others], origin_at(place))}


def _as_float(limit: Traced) -> Traced:
    is_small = isinstance(limit.value, int) and limit.value.bit_length() < 1000
    return Traced(float(limit.value), limit.origin) if is_small else limit


def with_sorted_keys(value: Json) -> Json:
    """Pydantic sorts all but the keys of `properties` and `default`."""
    if isinstance(value, list):
        return [with_sorted_keys(item) for item in value]
    if type(value) is not dict:
        return value
    return {
        key: value[key] if key in ("properties", "default") else with_sorted_keys(value[key])
        for key in sorted(value)
    }


def replace_inexpressible(schema: Traced, replacement: Json) -> Traced:
    """Puts `replacement` in the place of each part that Pydantic throws on."""
    if isinstance(schema.value, Inexpressible):
        return schema.derived(replacement)
    if isinstance(schema.value, list):
        return schema.rebuilt([replace_inexpressible(each, replacement) for each in schema.items()])
    parts = {key: replace_inexpressible(e, replacement) for key, e in schema.members().items()}
    return schema.changed(parts) if parts else schema
