"""The Zod 3 schemas that OpenAI's helpers refuse before they convert anything."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from promptls.languages.javascript.values import External
from promptls.model.values import Unknown
from promptls.schemas.zod.conversion import ConversionFault
from promptls.schemas.zod.keywords import types_of
from promptls.schemas.zod.messages import call_name, without_json_form
from promptls.schemas.zod.tree import Check, ZodType, reachable

_WRAPPERS = ("optional", "nullable", "default", "readonly", "brand")
_LEAVES = ("string", "number", "boolean", "null", "enum", "literal")
_ACCEPTED = frozenset({*_WRAPPERS, *_LEAVES, "any", "unknown", "object", "array", "union", "lazy"})
_AFTERWARDS = "Apply it after parsing"
_ADVICE = {
    **dict.fromkeys(("refine", "transform", "preprocess", "pipe", "catch"), _AFTERWARDS),
    "intersection": "Join objects with `.merge()` or `.extend()`",
    "tuple": "Use an object with a field for each item",
    "record": "Use an array of objects with a key and a value",
}
_PATTERN_CHECKS = ("regex", "startsWith", "endsWith", "includes")
_PATTERN_FORMATS = ("cuid", "cuid2", "emoji", "ulid", "nanoid")


def refusals(root: ZodType) -> Iterator[ConversionFault]:
    for schema in reachable(root):
        for how, cause in _reasons_to_throw(schema, is_root=schema is root):
            yield ConversionFault("throws", how, schema, cause)


def _reasons_to_throw(schema: ZodType, is_root: bool) -> Iterator[tuple[str, External]]:
    kind, call = schema.kind, schema.call
    if kind in _ADVICE:
        yield f"on {call_name(call)} in Zod 3. {_ADVICE[kind]}", call
    elif kind not in _ACCEPTED and kind != "opaque":
        yield without_json_form(schema), call
    elif kind == "string":
        yield from _reasons_to_throw_on_string(schema)
    elif kind == "number" and schema.variant == "coerced" and not _is_finite(schema):
        yield "on a coerced number that may be infinite. Add `.finite()`", call
    elif kind == "default" and not all(map(_is_plain_data, reachable(schema.inner))):
        yield (
            "on a default unless its schema can only give plain JSON. "
            "Add `.finite()` or `.int()` to its numbers, and drop `.optional()` and `z.any()`",
            call,
        )
    elif kind == "object" and _is_open(schema):
        yield "on an object that allows other keys. List the keys", schema.variant_call or call
    elif kind == "union" and not schema.variant and not is_root and _is_ambiguous(schema):
        yield (
            "on a union whose branches overlap. Give them different types, "
            "or a field with a different literal in each",
            call,
        )


def _reasons_to_throw_on_string(schema: ZodType) -> Iterator[tuple[str, External]]:
    for check in schema.checks:
        if check.name == "rewrite":
            yield f"on {call_name(check.call)} in Zod 3. {_AFTERWARDS}", check.call
    for check in list(filter(_is_pattern, schema.checks))[1:]:
        yield "on a second pattern for one string. Write one `.regex()` for both", check.call


def _is_pattern(check: Check) -> bool:
    is_pattern_format = check.name == "format" and check.value in _PATTERN_FORMATS
    return is_pattern_format or check.name in _PATTERN_CHECKS


def _is_finite(number: ZodType) -> bool:
    names = {check.name for check in number.checks}
    return "range" in names or bool(names & {"gt", "gte"} and names & {"lt", "lte"})


def _is_open(schema: ZodType) -> bool:
    has_catchall = schema.rest is not None and schema.rest.kind != "never"
    return has_catchall or schema.variant == "passthrough"


def _is_plain_data(schema: ZodType) -> bool:
    """Whether it parses only to JSON. Also true if it is refused anyway, to avoid two errors."""
    if schema.kind == "number":
        return _is_finite(schema)
    return schema.kind not in ("optional", "any", "unknown")


class _ValueSet(NamedTuple):
    """Values of one JSON type."""

    type: str
    # The only values allowed, for an enum or a literal.
    values: Set[object] | None = None
    # The fields of an object that take only some values.
    tags: dict[str, list["_ValueSet"]] | None = None


def _is_ambiguous(union: ZodType) -> bool:
    # A union may have many literals, so those of earlier branches are kept in one set per type.
    literals: dict[str, set[object]] = {}
    others: list[_ValueSet] = []
    for option in union.parts:
        value_sets = _value_sets(option, frozenset())
        if _overlap(value_sets, [*others, *(_ValueSet(*each) for each in literals.items())]):
            return True
        for value_set in value_sets:
            if value_set.values is None:
                others.append(value_set)
            else:
                literals.setdefault(value_set.type, set()).update(value_set.values)
    return False


def _value_sets(schema: ZodType, around: frozenset[ZodType]) -> list[_ValueSet]:
    """The values that it takes.

    Empty if it is unknown or refused anyway, to avoid a second error.
    """
    kind = schema.kind
    if schema in around or kind in ("any", "unknown"):
        return [_ValueSet("any")]
    if kind in ("enum", "literal"):
        values = [value for value in schema.values() if not isinstance(value, Unknown)]
        return [
            _ValueSet(name, frozenset(value for value in values if types_of([value]) == [name]))
            for name in types_of(values)
        ]
    if kind == "object":
        fields = schema.fields()
        if schema.unknown_fields or any(field.kind == "opaque" for field in fields.values()):
            return []
        tags = {name: field for name, field in fields.items() if field.choices}
        return [
            _ValueSet(kind, tags={name: _value_sets(tag, around) for name, tag in tags.items()})
        ]
    if kind in (*_LEAVES, "array"):
        return [_ValueSet(kind)]
    if kind not in (*_WRAPPERS, "union", "lazy"):
        return []
    inside = [each for part in schema.children() for each in _value_sets(part, around | {schema})]
    return [*inside, _ValueSet("null")] if kind == "nullable" else inside


def _overlap(first: list[_ValueSet], second: list[_ValueSet]) -> bool:
    return any(_share_a_value(one, other) for one in first for other in second)


def _share_a_value(one: _ValueSet, other: _ValueSet) -> bool:
    if one.type != other.type:
        return "any" in (one.type, other.type)
    if one.tags and other.tags:
        names = one.tags.keys() & other.tags.keys()
        return all(_overlap(one.tags[name], other.tags[name]) for name in names)
    return one.values is None or other.values is None or not one.values.isdisjoint(other.values)
