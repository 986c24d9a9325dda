"""What each draft's meta-schema asks of a keyword's value."""

import re
from collections.abc import Callable
from typing import NamedTuple

from promptls.model.schema import TYPE_NAMES
from promptls.model.values import Json, is_known
from promptls.providers.profiles.keywords import KEYWORDS

# Stands for the draft of a schema that names none, which may then use the forms of any.
ANY_DRAFT = 9999
_DRAFTS = {
    **{f"/draft-0{number}/": number for number in range(8)},
    "/draft/2019-09/": 2019,
    "/draft/2020-12/": 2020,
}
_SCALARS = {str, int, float, bool, type(None)}


class ValueKind(NamedTuple):
    # Also false for a partly unknown value, unless the value holds schemas.
    fits: Callable[[Json], bool]
    # Completes "`keyword` must be …".
    description: str


def draft_of(root: Json) -> int:
    address = root.get("$schema") if isinstance(root, dict) else None
    if not isinstance(address, str) or "//json-schema.org/" not in address:
        return ANY_DRAFT
    return next((draft for part, draft in _DRAFTS.items() if part in address), ANY_DRAFT)


def kind_of(keyword: str, draft: int) -> ValueKind:
    if keyword == "items" and draft != 2020:
        return KINDS["schema or list"]
    if keyword in ("exclusiveMinimum", "exclusiveMaximum") and draft in (4, ANY_DRAFT):
        return KINDS["boolean" if draft == 4 else "number or boolean"]
    if keyword == "$id" and draft in (2019, 2020):
        return KINDS["base"]
    return KINDS[KEYWORDS[keyword].kind if keyword in KEYWORDS else "any"]


def is_number(value: Json) -> bool:
    return type(value) is int or (type(value) is float and value - value == 0)


def is_whole(value: Json) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def _is_data(value: Json) -> bool:
    return type(value) in _SCALARS or is_known(value)


def _is_data_list(value: Json) -> bool:
    return type(value) is list and (_SCALARS.issuperset(map(type, value)) or is_known(value))


def _is_names(value: Json) -> bool:
    return (
        type(value) is list and {str}.issuperset(map(type, value)) and len(set(value)) == len(value)
    )


def _is_type(value: Json) -> bool:
    if isinstance(value, str):
        return value in TYPE_NAMES
    return _is_names(value) and bool(value) and all(name in TYPE_NAMES for name in value)


def _is_schema(value: Json) -> bool:
    return isinstance(value, (dict, bool))


def _is_schema_list(value: Json) -> bool:
    return type(value) is list and bool(value)


def _is_data_object(value: Json) -> bool:
    return isinstance(value, dict) and is_known(value)


def _is_names_map(value: Json) -> bool:
    return _is_data_object(value) and all(map(_is_names, value.values()))


def _is_dependencies(value: Json) -> bool:
    return isinstance(value, dict) and all(
        _is_names(each) for each in value.values() if isinstance(each, list)
    )


def _is_base(value: Json) -> bool:
    return isinstance(value, str) and not value.partition("#")[2]


def _is_anchor(value: Json) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[A-Za-z_][-A-Za-z0-9._:]*", value))


KINDS = {
    "any": ValueKind(_is_data, "any value"),
    "string": ValueKind(lambda value: isinstance(value, str), "a string"),
    "boolean": ValueKind(lambda value: isinstance(value, bool), "`true` or `false`"),
    "number": ValueKind(is_number, "a number"),
    "number or boolean": ValueKind(
        lambda value: is_number(value) or type(value) is bool, "a number"
    ),
    "positive": ValueKind(lambda value: is_number(value) and value > 0, "a number above 0"),
    "count": ValueKind(lambda value: is_whole(value) and value >= 0, "a whole number, 0 or more"),
    "anchor": ValueKind(_is_anchor, "a plain name, such as `address`"),
    "base": ValueKind(_is_base, "a URI with nothing after `#`"),
    "type": ValueKind(_is_type, "the name of a type, or a list of such names"),
    "list": ValueKind(_is_data_list, "a list"),
    "object": ValueKind(_is_data_object, "an object"),
    "names": ValueKind(_is_names, "a list of property names"),
    "names map": ValueKind(_is_names_map, "an object that holds lists of distinct property names"),
    "schema": ValueKind(_is_schema, "a schema"),
    "schema or list": ValueKind(
        lambda value: _is_schema(value) or _is_schema_list(value), "a schema"
    ),
    "schema list": ValueKind(_is_schema_list, "a list of one or more schemas"),
    "schema map": ValueKind(
        lambda value: isinstance(value, dict), "an object that holds a schema for each name"
    ),
    "dependencies": ValueKind(_is_dependencies, "an object that holds schemas or lists of names"),
}
