"""Between the evaluator's values and JSON values that remember their origins."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping
from functools import partial

from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import IrregularObject, Json, Step, Unknown
from promptls.syntax.python.classes import EnumMember
from promptls.syntax.python.operators import is_printable
from promptls.syntax.python.values import (
    Constant,
    Dictionary,
    Items,
    Opaque,
    Place,
    Slot,
    Value,
    as_opaque,
)
from promptls.text.limits import MAX_NESTING
from promptls.text.source import Span

_LITERALS = (ast.Dict, ast.List, ast.Tuple, ast.Constant)


class _Placed(Origin):
    """An origin under another key, whose members are still found on demand."""

    __slots__ = ("_optional_by", "_original")

    def __init__(self, original: Origin, key: Span | None, use: Span, optional_by: Span | None):
        super().__init__(original.span, original.notation, key=key, use=use, syntax=original.syntax)
        self._original = original
        self._optional_by = optional_by or original.optional_by()

    def optional_by(self) -> Span | None:
        return self._optional_by

    def member(self, step: Step) -> Origin | None:
        return self._original.member(step)


def placed(
    traced: Traced, key: Span | None, use: Span | None = None, optional_by: Span | None = None
) -> Traced:
    origin = traced.origin
    return Traced(traced.value, _Placed(origin, key, use or origin.use, optional_by))


def compose(
    parts: Mapping[str, Traced] | list[Traced], origin: Origin, rest: Unknown | None = None
) -> Traced:
    """An object or list of `parts`. `origin` is new, and gets theirs as its members."""
    if isinstance(parts, list):
        origin.members = {index: part.origin for index, part in enumerate(parts)}
        return Traced([part.value for part in parts], origin)
    origin.members = {key: part.origin for key, part in parts.items()}
    members = {key: part.value for key, part in parts.items()}
    return Traced(IrregularObject(members, rest) if rest else members, origin)


def to_traced(slot: Slot, depth: int = 0) -> Traced:
    """What `json.dumps` would make of the slot's value."""
    value = slot.value
    while isinstance(value, EnumMember) and value.slot.value is not value:
        value = value.slot.value
    program = slot.place.frame.program
    size, levels = _measure(value.traced.value) if value.traced else (1, 0)
    if depth + levels >= MAX_NESTING:
        value = Opaque(slot.place, f"it is nested more than {MAX_NESTING} levels deep")
    elif not program.spend(size):
        value = Opaque(slot.place, "working it out takes too many steps")
    if value.traced:
        return placed(value.traced, slot.key, slot.place.span)
    if isinstance(value, Dictionary):
        return _object(value, _origin(value, slot), depth + 1)
    if isinstance(value, Items) and value.kind is not set:
        return compose([to_traced(item, depth + 1) for item in value.items], _origin(value, slot))
    if isinstance(value, Constant) and _is_json(value.value):
        return Traced(value.value, _origin(value, slot))
    unknown = Unknown(as_opaque(value, slot.place).reason)
    return Traced(unknown, Origin(slot.place.span, Notation.DERIVED, key=slot.key))


def from_traced(traced: Traced, place: Place) -> Value:
    """Data that the code at `place` gets from elsewhere, and may take apart."""
    data = traced.value
    value: Value
    if isinstance(data, dict):
        rest = data.rest if isinstance(data, IrregularObject) else None
        value = Dictionary(place, {}, Opaque(place, rest.reason) if rest else None)
        value.members = {key: _part(traced, key, place) for key in data}
    elif isinstance(data, list):
        value = Items(place, [_part(traced, index, place) for index in range(len(data))])
    else:
        value = Opaque(place, data.reason) if isinstance(data, Unknown) else Constant(place, data)
    value.origin, value.traced = traced.origin, traced
    return value


def _part(holder: Traced, step: Step, place: Place) -> Slot:
    part = holder[step]
    return Slot(place, part.origin.key, partial(from_traced, part, place))


def _object(value: Dictionary, origin: Origin, depth: int) -> Traced:
    members = {key: slot for key, slot in value.members.items() if isinstance(key, str)}
    rest = Unknown(value.rest.reason) if value.rest else None
    if len(members) < len(value.members):
        rest = Unknown("one of its keys is not a string")
    traced = compose({key: to_traced(slot, depth) for key, slot in members.items()}, origin, rest)
    if value.repeated_keys:
        traced.value = IrregularObject(traced.value, rest, value.repeated_keys)
    return traced


def _origin(value: Value, slot: Slot) -> Origin:
    use, node = slot.place.span, value.place.node
    if before := value.origin:
        return Origin(before.span, before.notation, key=slot.key, use=use, syntax=before.syntax)
    span = use if node is slot.place.node else value.place.span
    if isinstance(node, _LITERALS) or _is_keyword_call(value):
        return Origin(span, Notation.PYTHON, key=slot.key, use=use, syntax=node)
    return Origin(span, Notation.DERIVED, key=slot.key, use=use)


def _is_keyword_call(value: Value) -> bool:
    node = value.place.node
    return isinstance(value, Dictionary) and isinstance(node, ast.Call) and not node.args


def _is_json(value: object) -> bool:
    return is_printable(value) and (not isinstance(value, float) or math.isfinite(value))


def _measure(value: Json) -> tuple[int, int]:
    """How many values there are, and in how many levels."""
    size = levels = 0
    level = [value]
    while level:
        size, levels = size + len(level), levels + 1
        holders = (each for each in level if isinstance(each, dict | list))
        level = [part for h in holders for part in (h.values() if isinstance(h, dict) else h)]
    return size, levels
