"""An `enum`, `const` or `default` that its own schema refuses."""

import json
from collections.abc import Iterator
from math import inf

from promptls.model.finding import Finding, Severity
from promptls.model.intents import Fix, Remove
from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.rules.meta_schema import is_number, is_whole
from promptls.rules.node import Node, rule
from promptls.text.wording import code, listed

_TYPES = {str: "string", bool: "boolean", float: "number", int: "integer", list: "array"}


def type_of(value: Json) -> str:
    if value is None:
        return "null"
    return "integer" if is_whole(value) else _TYPES.get(type(value), "object")


def shown(value: Json) -> str:
    return code(json.dumps(value, ensure_ascii=False, default=str))


def identity(value: Json) -> object:
    """Equal for equal JSON values. Python's own equality takes `true` for 1."""
    if isinstance(value, list):
        return "array", *map(identity, value)
    if isinstance(value, dict):
        return frozenset((key, identity(member)) for key, member in value.items())
    return ("boolean", value) if isinstance(value, bool) else value


def fits_type(value: Json, node: Node) -> bool:
    types, own = node.shape.types, type_of(value)
    return (
        own in types
        or not types
        or (own == "integer" and "number" in types)
        or (value is None and node.raw_value.get("nullable", False) is not False)
    )


@rule(when=lambda shape: shape.has("enum"))
def faulty_enum(node: Node) -> Iterator[Finding]:
    values = node.value["enum"]
    is_plain = "string" in node.shape.types and set(map(type, values)) == {str}
    if is_plain and len(set(values)) == len(values):
        return
    if not values:
        message = "An empty `enum` allows no value"
        yield Finding.on(node["enum"], "empty-enum", Severity.WARNING, message)
        return
    misfits = [index for index, value in enumerate(values) if not fits_type(value, node)]
    if len(misfits) == len(values):
        message = f"No value of this `enum` is of type {_types(node)}, so nothing is allowed"
        yield _mismatch(node["enum"], message)
    else:
        for index in misfits:
            yield _wrong_type(node["enum"][index], node)
    yield from _repeats(node)


def _repeats(node: Node) -> Iterator[Finding]:
    first: dict[object, int] = {}
    for index, value in enumerate(node.value["enum"]):
        if first.setdefault(identity(value), index) != index:
            message = f"{shown(value)} is already in this `enum`"
            fix = Fix("Remove the repeat", Remove(), is_safe=True)
            item = node["enum"][index]
            yield Finding.on(item, "duplicate-enum-value", Severity.WARNING, message, fix=fix)


@rule(when=lambda shape: shape.has("const") and shape.types)
def mismatched_const(node: Node) -> Iterator[Finding]:
    if not fits_type(node.value["const"], node):
        yield _wrong_type(node["const"], node)


@rule(when=lambda shape: shape.has("default") and (shape.types or shape.has("enum")))
def mismatched_default(node: Node) -> Iterator[Finding]:
    default, allowed = node.value["default"], node.value.get("enum")
    if default is None:  # An idiom for "no default".
        return
    if not fits_type(default, node):
        yield _wrong_type(node["default"], node)
    elif allowed and identity(default) not in map(identity, allowed):
        yield _mismatch(node["default"], f"The default {shown(default)} is not in the `enum`")
    elif is_number(default):
        low, high = node.value.get("minimum", -inf), node.value.get("maximum", inf)
        if low <= high and not low <= default <= high:
            yield _mismatch(node["default"], f"The default {shown(default)} is out of bounds")


def _wrong_type(literal: Traced, node: Node) -> Finding:
    message = f"{shown(literal.value)} is not of type {_types(node)}"
    if literal.value is None:
        message += '. Add `"null"` to `type`'
    return _mismatch(literal, message)


def _mismatch(literal: Traced, message: str) -> Finding:
    return Finding.on(literal, "mismatched-value", Severity.WARNING, message)


def _types(node: Node) -> str:
    return listed([code(name) for name in node.shape.types], "or")
