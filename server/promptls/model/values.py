"""JSON values that may hold unknowns, and pointers into them."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeAlias

from promptls.text.limits import MAX_NESTING

# None, bool, int, float, str, Unknown, or a list or dict of these. mypy cannot narrow a recursive
# union through subscripts, so spelling it out would only trade checks for casts.
Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Json]
Step: TypeAlias = str | int
Pointer: TypeAlias = tuple[Step, ...]


class Unknown:
    """What only running the code would tell. In a list, it stands for any number of items."""

    __slots__ = ("is_parameter", "reason")

    def __init__(self, reason: str, is_parameter: bool = False) -> None:
        # Completes "This cannot be checked because …".
        self.reason = reason
        # True if the callers of the enclosing function may supply the value.
        self.is_parameter = is_parameter

    def __repr__(self) -> str:
        return f"Unknown({self.reason!r})"


class Overlay(Unknown):
    """The unknown rest of an object, which may also replace the keys that come before it."""

    __slots__ = ("keys",)

    def __init__(self, reason: str, keys: frozenset[str]) -> None:
        super().__init__(reason)
        # The known keys whose values it may replace.
        self.keys = keys


class PossibleKeys(Overlay):
    """The rest of an object that conditions or later changes may give only certain keys."""

    __slots__ = ("possible",)

    def __init__(self, reason: str, keys: frozenset[str], possible: frozenset[str]) -> None:
        super().__init__(reason, keys)
        # The only keys that it may add.
        self.possible = possible


class IrregularObject(dict[str, Json]):
    """An object that has repeated keys, or may have more keys than are known."""

    __slots__ = ("repeated_keys", "rest")

    def __init__(
        self, members: JsonObject, rest: Unknown | None = None, repeated_keys: tuple[str, ...] = ()
    ) -> None:
        super().__init__(members)
        # Set when it may have further keys, as after a spread of something unknown.
        self.rest = rest
        self.repeated_keys = repeated_keys


def object_from_pairs(pairs: list[tuple[str, Json]]) -> JsonObject:
    """The last of a repeated key's values wins, as in every parser."""
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    counts = Counter(key for key, _ in pairs)
    return IrregularObject(members, repeated_keys=tuple(key for key in counts if counts[key] > 1))


def is_too_deep(value: Json) -> bool:
    level: list[Json] = [[value]]
    for _ in range(MAX_NESTING + 1):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if type(inner) is not str and isinstance(inner, (dict, list))
        ]
        if not level:
            return False
    return True


def is_complete(node: JsonObject) -> bool:
    """Whether all of the object's keys are known."""
    return not isinstance(node, IrregularObject) or node.rest is None


def replaceable_keys(value: Json) -> frozenset[str]:
    """The keys whose values an unknown spread after them may replace."""
    rest = value.rest if isinstance(value, IrregularObject) else None
    return rest.keys if isinstance(rest, Overlay) else frozenset()


def may_gain(node: JsonObject, key: str) -> bool:
    """Whether the key may be among those that are not known."""
    rest = node.rest if isinstance(node, IrregularObject) else None
    return key in rest.possible if isinstance(rest, PossibleKeys) else rest is not None


def lacks(node: JsonObject, key: str) -> bool:
    """Whether `key` is certainly absent."""
    return key not in node and is_complete(node)


def unknowns(value: Json) -> Iterator[tuple[Pointer, Unknown]]:
    # Most schemas have none, and that is much quicker to tell.
    return iter(()) if is_known(value) else _unknowns_under(value, ())


def _unknowns_under(value: Json, at: Pointer) -> Iterator[tuple[Pointer, Unknown]]:
    if isinstance(value, Unknown):
        yield at, value
    elif isinstance(value, dict):
        if isinstance(value, IrregularObject) and value.rest:
            yield at, value.rest
        for key, member in value.items():
            if not isinstance(member, str):
                yield from _unknowns_under(member, (*at, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            if not isinstance(item, str):
                yield from _unknowns_under(item, (*at, index))


def is_known(value: Json) -> bool:
    parts = [value]
    for part in parts:
        if type(part) is str:
            continue
        if isinstance(part, dict):
            if type(part) is not dict and not is_complete(part):
                return False
            parts += part.values()
        elif isinstance(part, list):
            parts += part
        elif isinstance(part, Unknown):
            return False
    return True


def compact_json(value: Json) -> str:
    """As `JSON.stringify` writes it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pointer_text(pointer: Pointer) -> str:
    """The pointer as RFC 6901 spells it."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in pointer)
