"""The subset of OpenAPI 3.0 in which Gemini's `responseSchema` and `parameters` are written."""

from promptls.model.schema import TYPE_NAMES, map_subschemas
from promptls.model.traced import Traced

_COUNTS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
# The API takes each field under two names.
_CAMEL_CASE = {
    "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name): name
    for name in (*_COUNTS, "anyOf", "propertyOrdering", "additionalProperties")
}


def respell(schema: Traced) -> Traced:
    """Converts to JSON Schema's spelling, as from `OBJECT` to `object`.

    Also `max_items: "3"` becomes `maxItems: 3`.
    """
    if not isinstance(schema.value, dict):
        return schema
    members = {_CAMEL_CASE.get(key, key): member for key, member in schema.members().items()}
    for key, member in members.items():
        value = member.value
        if key == "type" and isinstance(value, str) and value.lower() in TYPE_NAMES:
            members[key] = member.derived(value.lower())
        elif key in _COUNTS and isinstance(value, str) and value.isdecimal():
            members[key] = member.derived(int(value[:18]))
    return map_subschemas(schema.rebuilt(members), respell)
