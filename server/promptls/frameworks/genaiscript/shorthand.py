"""GenAIScript's shorthand for schemas, in which an example stands for a type.

`""` and `NaN` are required fields; any other scalar is an optional one with that default. A Zod
field is required unless it says otherwise.
"""

from math import isfinite

from promptls.model.origin import Notation
from promptls.model.schema import DEFINITION_KEYWORDS, TYPE_NAMES
from promptls.model.traced import Traced
from promptls.model.values import IrregularObject, Json, JsonObject, Unknown
from promptls.text.wording import closest

_ONLY_IN_SCHEMAS = ("$schema", "$ref", *DEFINITION_KEYWORDS)
_ANNOTATIONS = frozenset({"title", "description", "default", "required"})


def expand(schema: Traced) -> Traced:
    """The JSON Schema that `schema` stands for. One that is JSON Schema already is left alone."""
    value = schema.value
    if isinstance(value, list):
        return _expand_field(schema)
    if not isinstance(value, dict) or value.get("type") in ("object", "array") or _is_zod(schema):
        return schema
    if _is_zod_shape(schema):
        return _expand_fields(schema)
    # At the root, `{type: "string", name: ""}` has a field that is called `type`.
    if _is_schema(value) and not _has_required_field(value):
        return schema
    return _expand_fields(schema)


def expand_unless_keywords(schema: Traced) -> Traced:
    """Like `expand`, but `{minLength: 3}` is a schema. For schemas that only validate data."""
    from promptls.providers.profiles.keywords import KEYWORDS

    value = schema.value
    has_only_keywords = isinstance(value, dict) and value.keys() <= KEYWORDS.keys()
    if has_only_keywords and not any(map(_is_required, value.values())):
        return _expand_fields(schema) if _is_zod_shape(schema) else schema
    return expand(schema)


def _expand_field(field: Traced) -> Traced:
    value = field.value
    if _is_zod(field):
        return field
    if isinstance(value, dict):
        if _is_zod_shape(field) or not _is_schema(value):
            return _expand_fields(field)
        is_flagged = isinstance(value.get("required"), bool)
        return field.changed({}, without=["required"]) if is_flagged else field
    if isinstance(value, list):
        items = {"items": _expand_field(field[0])} if value else {}
        return field.derived({"type": "array", **items})
    if isinstance(value, str | int | float):
        has_default = value != "" and (not isinstance(value, float) or isfinite(value))
        default = {"default": field} if has_default else {}
        return field.derived({"type": _type_of(value), **default})
    return field


def _expand_fields(fields: Traced) -> Traced:
    value = fields.value
    # An unknown `type` or an unknown spread could make this JSON Schema, and not shorthand.
    rest = value.rest if isinstance(value, IrregularObject) else None
    unknown = value["type"] if isinstance(value.get("type"), Unknown) else rest
    if unknown and not _has_required_field(value):
        return fields.derived(unknown)
    members = fields.members()
    required = [field.derived(name) for name, field in members.items() if _must_be_given(field)]
    properties = fields.changed({name: _expand_field(field) for name, field in members.items()})
    closing = {"additionalProperties": False} if _is_zod_shape(fields) else {}
    return fields.derived(
        {"type": "object", "properties": properties, "required": required, **closing}
    )


def _is_zod(field: Traced) -> bool:
    return isinstance(field.value, dict | Unknown) and field.origin.notation is Notation.ZOD


def _is_zod_shape(fields: Traced) -> bool:
    """Whether it is a plain object of Zod schemas, as `z.object` takes."""
    members = fields.members()
    return bool(members) and all(
        _is_zod(member) or (name != "properties" and _is_zod_shape(member))
        for name, member in members.items()
    )


def _must_be_given(field: Traced) -> bool:
    if _is_zod(field):
        return field.origin.optional_by() is None
    return _is_zod_shape(field) or _is_required(field.value)


def _type_of(example: str | float) -> str:
    if isinstance(example, bool):
        return "boolean"
    if isinstance(example, str):
        return "string"
    return "integer" if isinstance(example, int) or example.is_integer() else "number"


def _is_required(field: Json) -> bool:
    if isinstance(field, dict):
        return field.get("required") is True and _is_schema(field)
    return bool(field == "" or field != field)  # Only NaN differs from itself.


def _has_required_field(node: JsonObject) -> bool:
    return any(
        _is_required(member)
        for key, member in node.items()
        if key not in _ANNOTATIONS and key not in ("const", "pattern")
    )


def _is_schema(node: JsonObject) -> bool:
    declared = node.get("type")
    names = declared if isinstance(declared, list) else [declared]
    if names and all(name in TYPE_NAMES for name in names):
        return True
    if any(key in node for key in _ONLY_IN_SCHEMAS):
        return True
    if any(isinstance(node.get(key), list) for key in ("anyOf", "oneOf", "allOf")):
        return True
    if node.keys() - _ANNOTATIONS in ({"enum"}, {"const"}):
        return True
    return declared != "" and (_holds_schemas(node) or _is_misspelt_container(node))


def _is_misspelt_container(node: JsonObject) -> bool:
    declared = node.get("type")
    return isinstance(declared, str) and any(
        isinstance(node.get(keyword), dict) and closest(declared, [name]) is not None
        for name, keyword in (("object", "properties"), ("array", "items"))
    )


def _holds_schemas(node: JsonObject) -> bool:
    """Whether it is a schema whose `type` is misspelt, missing or unknown."""
    properties = node.get("properties")
    if isinstance(properties, dict):
        if isinstance(node.get("required"), list) or "additionalProperties" in node:
            return True
        inner = list(properties.values())
    else:
        # Without a `type`, `items` is just a likely name for a field.
        inner = [node.get("items")] if "type" in node else []
    return bool(inner) and all(isinstance(each, dict) and _is_schema(each) for each in inner)
