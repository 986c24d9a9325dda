"""Between the evaluator's values and JSON values that remember their origins."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping
from functools import partial

from promptls.languages.python.classes import EnumMember
from promptls.languages.python.guards import truth_of_test
from promptls.languages.python.operators import is_printable
from promptls.languages.python.values import (
    Constant,
    Dictionary,
    Either,
    Items,
    Opaque,
    Place,
    PossibleItem,
    SizedJson,
    Slot,
    Value,
    as_opaque,
    is_none,
    options_of,
)
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Choice, Traced
from promptls.model.values import IrregularObject, Overlay, Step, Unknown
from promptls.providers.table import names_provider
from promptls.text.limits import MAX_EXPANDED_VALUES, MAX_NESTING
from promptls.text.source import Span

_LITERALS = (ast.Dict, ast.List, ast.Tuple, ast.Constant)


class _TooLarge(Exception):
    """A value is past the limit of size or nesting."""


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
    """The same data, as it stands under another key or at another use."""
    origin = traced.origin
    return Traced(traced.value, _Placed(origin, key, use or origin.use, optional_by))


def compose(parts: Mapping[str, Traced] | list[Traced], origin: Origin) -> Traced:
    """An object or list of `parts`. `origin` is new, and gets theirs as its members."""
    if isinstance(parts, list):
        origin.members = {index: part.origin for index, part in enumerate(parts)}
        return Traced([part.value for part in parts], origin)
    origin.members = {key: part.origin for key, part in parts.items()}
    members = {key: part.value for key, part in parts.items()}
    return Traced(members, origin)


def to_traced(slot: Slot, depth: int = 0) -> Traced:
    """What `json.dumps` would make of the slot's value, which lies `depth` levels deep."""
    try:
        traced, size, _ = _trace(slot, depth)
        # A shared value is traced once, but whoever takes it goes through all of it.
        slot.place.frame.program.spend(size // 2 if depth else size // 4)
        return traced
    except _TooLarge:
        limits = f"{MAX_NESTING} levels or {MAX_EXPANDED_VALUES:,} values"
        return _unknown(slot, f"it grows past the limit of {limits}")


def _trace(slot: Slot, depth: int) -> SizedJson:
    value = slot.value
    if isinstance(value, EnumMember):
        value = value.slot.value
    if depth >= MAX_NESTING or not slot.place.frame.program.spend(2):
        raise _TooLarge
    if isinstance(value, Either) or isinstance(slot, PossibleItem):
        return SizedJson(_choice(slot, depth), 1, 1)
    if value.traced and not value.measured:
        value.measured = _measure(value.traced)
    if value.measured:
        traced, size, levels = value.measured
        measured = SizedJson(placed(traced, slot.key, slot.place.span), size, levels)
    elif isinstance(value, Dictionary) or (isinstance(value, Items) and value.kind is not set):
        measured = value.measured = _container(value, _origin(value, slot), depth + 1)
    elif isinstance(value, Constant) and _is_json(value.value):
        measured = SizedJson(Traced(value.value, _origin(value, slot)), 1, 1)
    else:
        opaque = as_opaque(value, slot.place)
        measured = SizedJson(_unknown(slot, opaque.reason, opaque.is_parameter), 1, 1)
    if measured.size > MAX_EXPANDED_VALUES or depth + measured.levels > MAX_NESTING:
        raise _TooLarge
    return measured


def _container(value: Dictionary | Items, origin: Origin, depth: int) -> SizedJson:
    if isinstance(value, Items):
        parts = [_trace(item, depth) for item in value.items]
        traced = compose([part.traced for part in parts], origin)
    else:
        named = {key: slot for key, slot in value.members.items() if isinstance(key, str)}
        members = {
            k: _trace(v, depth) for k, v in named.items() if not _varies_by_provider(v.value)
        }
        parts = list(members.values())
        traced = compose({key: member.traced for key, member in members.items()}, origin)
        replaceable = frozenset(members.keys() & value.replaceable)
        rest: Unknown | None = Overlay(value.rest.reason, replaceable) if value.rest else None
        if len(members) < len(named):
            rest = rest or Unknown("one of its keys is there only for some providers")
        if len(named) < len(value.members):
            rest = Unknown("one of its keys is not a string")
        if rest or value.repeated_keys:
            traced.value = IrregularObject(traced.value, rest, value.repeated_keys)
    levels = max((part.levels for part in parts), default=0)
    return SizedJson(traced, 1 + sum(part.size for part in parts), 1 + levels)


def _varies_by_provider(member: Value) -> bool:
    """After `if provider == "openai": schema[key] = …`, another provider never sees the key."""
    if not isinstance(member, Either) or not any(map(is_none, member.options)):
        return False
    frame, node = member.place
    tests = (each.test for each, _ in frame.scopes.ancestors(node) if isinstance(each, ast.If))
    undecided = (each for each in tests if truth_of_test(frame, each) is None)
    parts = (each for test in undecided for each in ast.walk(test))
    texts = (getattr(each, "attr", None) or getattr(each, "value", None) for each in parts)
    return any(isinstance(each, str) and names_provider(each) for each in texts)


def _choice(slot: Slot, depth: int) -> Traced:
    def options() -> list[Traced]:
        values = (each for each in options_of(slot.value) if not is_none(each))
        return [to_traced(slot.holding(each), depth) for each in values]

    reason = Opaque(
        slot.place, f"{slot.place.quoted} depends on the path that the code takes", slot.value
    ).reason
    return Traced(Choice(reason, options), Origin(slot.place.span, Notation.DERIVED, key=slot.key))


def _unknown(slot: Slot, reason: str, is_parameter: bool = False) -> Traced:
    return Traced(
        Unknown(reason, is_parameter), Origin(slot.place.span, Notation.DERIVED, key=slot.key)
    )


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


def _measure(traced: Traced) -> SizedJson:
    size = levels = 0
    level = [traced.value]
    while level:
        size, levels = size + len(level), levels + 1
        holders = (each for each in level if isinstance(each, dict | list))
        level = [part for h in holders for part in (h.values() if isinstance(h, dict) else h)]
    return SizedJson(traced, size, levels)
