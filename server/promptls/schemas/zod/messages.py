"""The messages for faults that several converters share."""

from promptls.languages.javascript.values import External
from promptls.schemas.zod.origins import is_constructor
from promptls.schemas.zod.patterns import meaningful_flags
from promptls.schemas.zod.tree import Check, ZodType
from promptls.text.wording import code

UNMODELLED_KEYS = "a record with keys of this kind is not modelled"

_ADVICE = {
    "date": "Use a string in ISO format, and convert it after parsing",
    "bigint": "Use a string of digits, and convert it after parsing",
    "set": "Use an array",
    "map": "Use an array of objects with a key and a value",
    "conversion": "Transform the data after parsing",
    "custom": "Spell out its type",
}


def call_name(call: External) -> str:
    return code(f"{'z' if is_constructor(call) else ''}.{call.name}()")


def without_json_form(schema: ZodType) -> str:
    """Completes "`helper` throws …"."""
    advice = _ADVICE.get(schema.kind, "Leave it out")
    return f"on {call_name(schema.call)}, which has no form in JSON Schema. {advice}"


def lost_flags(check: Check) -> str | None:
    """Completes "`helper` …"."""
    flags = meaningful_flags(check)
    if not flags:
        return None
    return (
        f"sends this pattern without its {code(flags)} flag, so it matches other strings. "
        "Spell out in the pattern what the flag allows"
    )
