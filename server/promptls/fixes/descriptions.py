"""Constraints as sentences for a description."""

import json

from promptls.fixes.plan import Declined
from promptls.model.traced import Traced
from promptls.model.values import Json, is_known
from promptls.text.wording import escape_controls

_COUNTED = {
    "minLength": ("At least", "character", "characters"),
    "maxLength": ("At most", "character", "characters"),
    "minItems": ("At least", "item", "items"),
    "maxItems": ("At most", "item", "items"),
    "minProperties": ("At least", "property", "properties"),
    "maxProperties": ("At most", "property", "properties"),
}
_NUMERIC = {
    "minimum": "At least",
    "maximum": "At most",
    "exclusiveMinimum": "Greater than",
    "exclusiveMaximum": "Less than",
    "multipleOf": "A multiple of",
}


def sentence(keyword: str, value: Json) -> str:
    """One line of printable text."""
    if not is_known(value):
        raise Declined
    return escape_controls(_sentence(keyword, value)).replace("\n", r"\n").replace("\t", r"\t")


def _sentence(keyword: str, value: Json) -> str:
    if keyword in _COUNTED and type(value) is int:
        bound, one, many = _COUNTED[keyword]
        return f"{bound} {value} {one if value == 1 else many}."
    if keyword in _NUMERIC and type(value) in (int, float):
        return f"{_NUMERIC[keyword]} {value}."
    if keyword == "pattern" and isinstance(value, str):
        return f"Matches /{value}/."
    if keyword == "format" and isinstance(value, str):
        return f"A valid {value}."
    if keyword == "uniqueItems":
        return "No item repeats." if value else "Items may repeat."
    return f"{keyword}: {json.dumps(value, ensure_ascii=False)}."


def description_owner(schema: Traced) -> Traced:
    """The schema that holds this one's description: itself, or its union with null."""
    branches = schema.parent
    is_beside_null = (
        branches and branches.step == "anyOf" and branches.value[1:] == [{"type": "null"}]
    )
    if branches and branches.parent and is_beside_null and not schema.get("description"):
        return branches.parent
    return schema


def sentence_suffix(description: str, addition: str) -> str:
    """What to put after `description` so that `addition` is a sentence of its own."""
    if not description or description[-1].isspace():
        return addition
    return f" {addition}" if description[-1] in ".!?:;。" else f". {addition}"
