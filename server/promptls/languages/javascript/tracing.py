"""Between JavaScript values and JSON values that know their origins."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from tree_sitter import Node

from promptls.languages.javascript import literal_cache
from promptls.languages.javascript.unknowns import Rest, is_from_parameter, why_unknown
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Either,
    External,
    Function,
    Literal,
    Object,
    Opaque,
    Slot,
    Value,
)
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import IrregularObject, Json, Step, Unknown, is_known
from promptls.text.limits import MAX_EXPANDED_VALUES, MAX_NESTING
from promptls.text.source import Source, Span

# Gives the JSON that such a value stands for, or None if it is unknown.
Convert: TypeAlias = Callable[[External | Either], Traced | Unknown | None]

_SPELLED_OUT = frozenset(
    {"object", "array", "string", "template_string", "number", "true", "false", "null"}
    | {"unary_expression"}
)


def to_traced(slot: Slot, convert: Convert | None = None) -> Traced:
    """The value as `JSON.stringify` sees it, except that NaN and the infinities stay."""
    conversion = _Conversion(convert)
    try:
        value = conversion.to_json(slot.value, depth=1)
    except _TooLarge as error:
        value = Unknown(str(error))
    return Traced(value, conversion.origin(slot))


def from_traced(data: Traced) -> Value:
    """Data as a JavaScript value, whose parts keep their origins."""
    source = data.origin.span.source

    def convert(part: Traced) -> Value:
        value = part.value
        if isinstance(value, Unknown):
            return Opaque(source, part, value.reason)
        if isinstance(value, list):
            items = [Slot.of(convert(item)) for item in part.items()]
            return Array(source, part, items, not any(isinstance(i, Unknown) for i in value))
        if not isinstance(value, dict):
            return Literal(source, part, value)
        members = {key: Slot.of(convert(member)) for key, member in part.members().items()}
        if not isinstance(value, IrregularObject):
            return Object(source, part, members)
        rest = Rest.of(value.rest, source, part) if value.rest else None
        return Object(source, part, members, rest, value.repeated_keys)

    return convert(data)


def _is_left_out(member: Value) -> bool:
    return member.value is UNDEFINED if isinstance(member, Literal) else type(member) is Function


class _TooLarge(Exception):
    pass


class _Conversion:
    def __init__(self, convert: Convert | None) -> None:
        self._convert = convert
        self._converted: dict[Value, Traced] = {}
        self._containers: dict[tuple[Value, int], tuple[Json, int]] = {}
        self._room = MAX_EXPANDED_VALUES

    def to_json(self, value: Value, depth: int) -> Json:
        self._make_room(1, depth)
        if isinstance(value, Literal):
            return None if value.value is UNDEFINED else value.value
        if isinstance(value, (Object, Array)):
            return self._container(value, depth)
        if isinstance(value, (External, Either)) and self._convert:
            converted = self._converted.get(value) or self._convert(value)
            if isinstance(converted, Traced):
                self._converted[value] = converted
                if depth > 1:
                    self._measure(converted.value, depth)
                return converted.value
            if converted is not None:
                return converted
        if isinstance(value.place, Traced) and isinstance(value.place.value, Unknown):
            return value.place.value  # It may stand for a schema that a helper will convert.
        return Unknown(why_unknown(value), is_from_parameter(value))

    def _container(self, value: Object | Array, depth: int) -> Json:
        """A constant is converted once at each depth, though it takes room at every use."""
        text = literal_cache.text_to_remember(value)
        done = literal_cache.converted.get((text, depth)) if text else None
        if done := done or self._containers.get((value, depth)):
            self._make_room(done[1], depth)
            return done[0]
        room = self._room
        if isinstance(value, Object):
            result = self._object(value, depth)
        else:
            result = [self.to_json(item.value, depth + 1) for item in value.items]
        self._containers[value, depth] = result, room - self._room
        if text and literal_cache.is_constant(text) and is_known(result):
            literal_cache.converted.put((text, depth), self._containers[value, depth])
        return result

    def _object(self, value: Object, depth: int) -> Json:
        members = {}
        for key, slot in value.members.items():
            member = slot.value
            if not _is_left_out(member):
                members[key] = self.to_json(member, depth + 1)
        if value.rest is None and not value.repeated_keys:
            return members
        rest = value.rest.as_unknown() if value.rest else None
        return IrregularObject(members, rest, tuple(k for k in value.repeated_keys if k in members))

    def _measure(self, value: Json, depth: int) -> None:
        """Counts data that was traced elsewhere as part of the value around it."""
        level = [value] if isinstance(value, (dict, list)) else []
        while level:
            parts: list[Json] = []
            for each in level:
                parts += each.values() if isinstance(each, dict) else each
            self._make_room(len(parts), depth)
            level = [e for e in parts if type(e) is not str and isinstance(e, (dict, list))]
            depth += 1

    def _make_room(self, count: int, depth: int) -> None:
        self._room -= count
        if self._room < 0:
            raise _TooLarge(f"it expands to more than {MAX_EXPANDED_VALUES:,} values")
        if depth > MAX_NESTING:
            raise _TooLarge(f"it is nested more than {MAX_NESTING} levels deep")

    def origin(self, slot: Slot) -> Origin:
        value = slot.value
        place = self._converted.get(value) or value.place
        if isinstance(place, Traced):
            return _DataOrigin(place, slot)
        return _ValueOrigin(self, slot, place)


class _ValueOrigin(Origin):
    __slots__ = ("_conversion", "_value")

    def __init__(self, conversion: _Conversion, slot: Slot, place: Node) -> None:
        value = slot.value
        is_spelled_out = place.type in _SPELLED_OUT and not isinstance(value, Opaque)
        notation = Notation.JAVASCRIPT if is_spelled_out else Notation.DERIVED
        # What is unknown is reported where it is used, not in the file that lost track of it.
        span = slot.use if isinstance(value, Opaque) else value.span
        super().__init__(span, notation, key=slot.key, use=slot.use, syntax=place)
        self._conversion = conversion
        self._value = value

    def member(self, step: Step) -> Origin | None:
        value = self._value
        if isinstance(value, Object) and isinstance(step, str) and step in value.members:
            return self._conversion.origin(value.members[step])
        if isinstance(value, Array) and isinstance(step, int) and step < len(value.items):
            return self._conversion.origin(value.items[step])
        return None


class _DataOrigin(Origin):
    """The origin of data that was traced elsewhere, as it stands in a slot."""

    __slots__ = ("_data",)

    def __init__(self, data: Traced, slot: Slot | None = None) -> None:
        own = data.origin
        key, use = (slot.key, slot.use) if slot else (own.key, own.use)
        super().__init__(own.span, own.notation, key=key, use=use, syntax=own.syntax)
        self._data = data

    def member(self, step: Step) -> Origin | None:
        part = self._data.get(step)
        return _DataOrigin(part) if part else None

    def may_have_part_at(self, source: Source, offset: int) -> bool:
        return self._data.origin.may_have_part_at(source, offset)

    def optional_by(self) -> Span | None:
        return self._data.origin.optional_by()
