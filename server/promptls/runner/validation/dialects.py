"""The `jsonschema` package, corrected where it follows Python and not the specification.

Importing this replaces the package's own validators, so only the worker does.
"""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import cache
from typing import Any

import regress
from jsonschema import ValidationError, validators
from jsonschema.protocols import Validator
from referencing import Registry

from promptls.model.schema import walk
from promptls.model.values import Json, JsonObject
from promptls.runner.json_text import brief
from promptls.runner.validation.formats import FORMATS

Errors = Iterator[ValidationError]


class Patterns:
    """Matches ECMA-262 patterns.

    Each is announced to the parent first, so that the parent can name one that never ends.
    """

    def __init__(self) -> None:
        self.announce: Callable[[str], None] = lambda _: None

    def matches(self, pattern: str, text: str) -> bool:
        self.announce(pattern)
        return _compiled(pattern).find(text) is not None


PATTERNS = Patterns()


@cache
def _compiled(pattern: str) -> regress.Regex:
    try:
        return regress.Regex(pattern, "u")
    except regress.RegressError:
        return regress.Regex(pattern)  # Such as `[\w-.]`, which only the older syntax allows.


def _pattern(validator: Any, pattern: str, data: Json, schema: JsonObject) -> Errors:
    if isinstance(data, str) and not PATTERNS.matches(pattern, data):
        yield ValidationError("does not match")


def _pattern_properties(validator: Any, by_pattern: Json, data: Json, schema: JsonObject) -> Errors:
    for key, member in data.items() if isinstance(data, dict) else ():
        for pattern, inner in by_pattern.items():
            if PATTERNS.matches(pattern, key):
                yield from validator.descend(member, inner, path=key, schema_path=pattern)


def _additional_properties(validator: Any, others: Json, data: Json, schema: JsonObject) -> Errors:
    listed, patterns = schema.get("properties", {}), schema.get("patternProperties", {})
    for key, member in data.items() if isinstance(data, dict) else ():
        if key in listed or any(PATTERNS.matches(pattern, key) for pattern in patterns):
            continue
        if others is False:
            yield ValidationError("is not a listed property", path=[key], instance=member)
        else:
            yield from validator.descend(member, others, path=key)


def _required(validator: Any, names: list[str], data: Json, schema: JsonObject) -> Errors:
    for name in names if isinstance(data, dict) else ():
        if name not in data:
            yield ValidationError(f"lacks the required property {brief(name)}")


def _multiple_of(validator: Any, step: float, data: Json, schema: JsonObject) -> Errors:
    # As decimals, 19.99 is a multiple of 0.01. As binary fractions it is not.
    if validator.is_type(data, "number") and Fraction(str(data)) % Fraction(str(step)):
        yield ValidationError("is not a multiple")


def _unique_items(validator: Any, is_asked: bool, data: Json, schema: JsonObject) -> Errors:
    first_places: dict[Hashable, int] = {}
    for index, item in enumerate(data if is_asked and isinstance(data, list) else ()):
        first = first_places.setdefault(_hashable(item), index)
        if first != index:
            yield ValidationError(f"repeats item {first}", path=[index], instance=item)


def _hashable(value: Json) -> Hashable:
    """Equal for values that JSON Schema holds equal: 1 and 1.0, but not 1 and true."""
    if isinstance(value, dict):
        return frozenset((key, _hashable(member)) for key, member in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return (bool, value) if isinstance(value, bool) else value


def _corrected(dialect: Any, version: str) -> Any:
    keywords = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "required": _required,
        "multipleOf": _multiple_of,
        "uniqueItems": _unique_items,
        # Later drafts renamed it, but an author who writes it means it.
        "dependencies": validators.Draft7Validator.VALIDATORS["dependencies"],
    }
    # With a version it is also the one for a part that names this dialect in `$schema`.
    return validators.extend(dialect, keywords, version)  # type: ignore[no-untyped-call]


DIALECTS = {
    version: _corrected(dialect, version)
    for version, dialect in [
        ("draft4", validators.Draft4Validator),
        ("draft6", validators.Draft6Validator),
        ("draft7", validators.Draft7Validator),
        ("draft2019-09", validators.Draft201909Validator),
        ("draft2020-12", validators.Draft202012Validator),
    ]
}


def validator_for(schema: Json, registry: Registry[Json] | None = None) -> Validator:
    """Raises SchemaError. The default registry is empty: jsonschema's own would download."""
    has_old_tuples = any(isinstance(node.get("items"), list) for _, node in walk(schema))
    default = DIALECTS["draft2019-09" if has_old_tuples else "draft2020-12"]
    dialect: Any = validators.validator_for(schema, default)
    dialect.check_schema(schema, format_checker=None)
    validator: Validator = dialect(schema, registry=registry or Registry(), format_checker=FORMATS)
    return validator
