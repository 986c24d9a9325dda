"""A type as it is written, through forward references, type variables and `Annotated`."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from typing import NamedTuple

from promptls.languages.python.classes import Class, decorator_name, unsubscripted
from promptls.languages.python.values import (
    Call,
    Constant,
    External,
    Opaque,
    Slot,
    Subscripted,
    TypeVariable,
    Value,
    is_none,
    name_of,
    text_of,
)
from promptls.schemas.pydantic.known_types import CONSTRAINED, canonical

_QUALIFIERS = {
    f"typing.{name}" for name in ("ClassVar", "Final", "Required", "NotRequired", "ReadOnly")
}
_TRANSPARENT = ("pydantic.SkipValidation", "pydantic.SerializeAsAny")
# These limits also end the search where aliases form a cycle.
_MAX_LAYERS = 32
_MAX_MEMBERS = 2000
_LONGEST_NAME = 200


class Annotation(NamedTuple):
    slot: Slot
    # The arguments of the generic class in which it is written.
    bindings: Mapping[str, Annotation] = {}

    @property
    def value(self) -> Value:
        return self.slot.value

    @property
    def name(self) -> str:
        """The dotted name of a library's type, without its arguments."""
        value = unsubscripted(self.value)
        return "types.NoneType" if is_none(value) else canonical(name_of(value))

    @property
    def arguments(self) -> list[Annotation]:
        slots = self.value.arguments if isinstance(self.value, Subscripted) else []
        return [Annotation(slot, self.bindings) for slot in slots]

    def resolved(self) -> Annotation:
        """Parses a quoted forward reference, and replaces a type variable by its argument."""
        current = self
        for _ in range(_MAX_LAYERS):
            value = current.value
            if type(value) is External:
                return current
            frame, node = value.place
            if isinstance(value, TypeVariable) and value.name in current.bindings:
                current = current.bindings[value.name]
            elif text_of(value) is not None and isinstance(node, ast.Constant):
                expression = frame.scopes.unquoted(node)
                if expression is None:
                    break
                current = Annotation(frame.slot(expression), current.bindings)
            elif _is_generic_alias(value):
                break
            else:
                return current
        return Annotation(Slot.of(Opaque(self.slot.place)))

    def unwrapped(self) -> UnwrappedType:
        """Separates the type from its `Annotated` metadata and qualifiers such as `ClassVar`."""
        current, metadata, qualifiers = self.resolved(), list[Slot](), set[str]()
        for _ in range(_MAX_LAYERS):
            value, name, arguments = current.value, current.name, current.arguments
            if isinstance(value, Call) and (base := _constrained_type(value)):
                metadata.insert(0, current.slot)
                current = Annotation(base, current.bindings)
            elif name in _QUALIFIERS:
                qualifiers.add(name.removeprefix("typing."))
            elif name == "typing.Annotated":
                metadata[:0] = [each.slot for each in arguments[1:]]
            if not arguments or name not in ("typing.Annotated", *_QUALIFIERS, *_TRANSPARENT):
                break
            current = arguments[0].resolved()
        return UnwrappedType(current, metadata, qualifiers)

    def union_members(self) -> list[Annotation] | None:
        """With nested unions flattened. `Optional` adds `None`."""
        if self.name not in ("typing.Union", "typing.Optional") or not self.arguments:
            return None
        members, pending = [], [self]
        while pending and self.slot.place.frame.program.spend():
            each = pending.pop().resolved()
            if each.name not in ("typing.Union", "typing.Optional") or not each.arguments:
                members.append(each)
                continue
            if each.name == "typing.Optional":
                pending.append(Annotation(Slot.of(Constant(each.value.place, None))))
            pending += reversed(each.arguments)
            if len(pending) + len(members) > _MAX_MEMBERS:
                break
        return [Annotation(Slot.of(Opaque(self.slot.place)))] if pending else members

    def display_name(self, max_length: int = _LONGEST_NAME) -> str | None:
        """As Pydantic spells it in the name of a generic model."""
        current = self.resolved()
        value = unsubscripted(current.value)
        name = value.name if isinstance(value, Class) else current.name.rpartition(".")[2]
        if (
            not name
            or name == "Annotated"
            or max_length < 0
            or not value.place.frame.program.spend(8)
        ):
            return None
        if members := current.union_members():
            name, parts = "Union", [each.display_name(max_length - 16) for each in members]
        elif name == "Literal":
            parts = [text_of(each.value) for each in current.arguments]
            parts = [part and repr(part) for part in parts]
        else:
            parts = [each.display_name(max_length - 16) for each in current.arguments]
        if None in parts:
            return None
        return f"{name}[{', '.join(filter(None, parts))}]" if parts else name


class UnwrappedType(NamedTuple):
    """A type without its `Annotated[…]` and qualifiers, and what those said about it."""

    type: Annotation
    metadata: list[Slot]
    # `ClassVar`, `NotRequired` and their like.
    qualifiers: set[str]


def bind(generic: Class, arguments: list[Annotation]) -> dict[str, Annotation]:
    """Maps each type variable of a generic class to its argument."""
    return dict(zip(parameters_of(generic), arguments, strict=False))


def parameters_of(generic: Class) -> list[str]:
    subscripted = [base for base in generic.bases if isinstance(base, Subscripted)]
    declaring = [base for base in subscripted if name_of(base.base) == "typing.Generic"]
    values = (slot.value for base in declaring or subscripted for slot in base.arguments)
    names = [value.name for value in values if isinstance(value, TypeVariable)]
    return generic.place.frame.scopes.type_parameters(generic.node) or list(dict.fromkeys(names))


def pydantic_name(value: Value) -> str:
    """The canonical name of a library's function or class, whether it is called or not."""
    return canonical(decorator_name(value))


def _is_generic_alias(value: Value) -> bool:
    return isinstance(value, Subscripted) and isinstance(value.base, Subscripted)


def _constrained_type(call: Call) -> Slot | None:
    name = CONSTRAINED.get(pydantic_name(call))
    if name is None:
        return None
    base, item = External(call.place, name), call.argument(0, "item_type")
    return Slot.of(Subscripted(call.place, base, [item]) if item else base)
