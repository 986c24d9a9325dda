"""Why a value is unknown, and the opaque values that inherit that reason from another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from promptls.languages.javascript.values import (
    Array,
    External,
    Instance,
    Object,
    Opaque,
    Slot,
    Value,
)
from promptls.model.reasons import Parameter, depending_on, parameters_of
from promptls.model.traced import Traced
from promptls.model.values import Overlay, PossibleKeys, Unknown
from promptls.text.source import Source
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.javascript.values import Place


class OpaqueMember(Opaque):
    """A member of something unknown, or a call of one. Its name may tell which library it is."""

    __slots__ = ("arguments", "name", "target")

    def __init__(
        self,
        source: Source,
        place: Place,
        target: Value,
        name: str,
        arguments: Sequence[Slot] | None = None,
    ) -> None:
        cause = target.rest if isinstance(target, Object) and target.rest else target
        reason = why_unknown(cause)
        if arguments is None and type(target) is Opaque and _is_parameter_node(target.place):
            reason = depending_on(reason, partial(_members_of, reason, name))
        super().__init__(source, place, reason, is_from_parameter(target))
        self.target = target
        self.name = name
        self.arguments = arguments


class Rest(Opaque):
    """The uncertain members of an object.

    In `{ a, ...(flag && { b }), ...load() }`, `b` is possible, any other key is allowed, and `a` is
    replaceable.
    """

    __slots__ = ("allows_any_key", "cause", "possible", "replaceable", "unnamed")

    def __init__(
        self,
        cause: Value,
        possible: Mapping[str, Slot] | None = None,
        allows_any_key: bool = True,
        replaceable: frozenset[str] = frozenset(),
        unnamed: Sequence[Slot] = (),
    ) -> None:
        super().__init__(cause.source, cause.place, why_unknown(cause), is_from_parameter(cause))
        self.cause: Value = cause.cause if isinstance(cause, Rest) else cause
        # Members that a condition or a later change may add.
        self.possible = possible or {}
        # Whether it may have any other key too.
        self.allows_any_key = allows_any_key
        # The members that were written before a spread of something unknown.
        self.replaceable = replaceable
        # Values that it may hold under keys which are not known.
        self.unnamed = unnamed

    @classmethod
    def of(cls, unknown: Unknown, source: Source, place: Place) -> Rest:
        replaceable = unknown.keys if isinstance(unknown, Overlay) else frozenset()
        return cls(Opaque(source, place, unknown.reason), replaceable=replaceable)

    def as_unknown(self) -> Unknown:
        unknown = Unknown(self.reason)
        if not self.allows_any_key:
            unknown = PossibleKeys(self.reason, self.replaceable, frozenset(self.possible))
        elif self.replaceable:
            unknown = Overlay(self.reason, self.replaceable)
        unknown.is_parameter = self.is_parameter
        return unknown


def as_opaque(cause: Value, source: Source, place: Place) -> Opaque:
    """An unknown value at `place`, which is unknown for the same reason as `cause`."""
    return Opaque(source, place, why_unknown(cause), is_from_parameter(cause))


def is_from_parameter(value: Value | None) -> bool:
    """A value of which only the type is known counts as coming from a parameter."""
    while isinstance(value, External):
        if getattr(value.place, "type", "") == "type_identifier":
            return True
        value = value.target
    if isinstance(value, Instance):
        return value.arguments is None
    if isinstance(value, Object):
        value = value.rest
    return isinstance(value, Opaque) and value.is_parameter


def why_unknown(value: Value) -> str:
    """Completes "This cannot be checked because …" for a value that is no plain data."""
    if isinstance(value, Opaque):
        return value.reason
    if isinstance(value, Array) and not value.is_complete:
        items = (item.value for item in value.items)
        return next((i.reason for i in items if isinstance(i, Opaque)), "its items are unknown")
    if not isinstance(value, External):
        return "it is not plain data"
    if value.package:
        declared = next((each.stands_for for each in value.chain() if each.stands_for), None)
        return (
            why_unknown(declared)
            if declared
            else f"it comes from the package {code(value.package)}"
        )
    return f"it depends on {code(value.chain()[0].name)}, which is known only at run time"


def _is_parameter_node(place: Place) -> bool:
    return not isinstance(place, Traced) and place.type.endswith("_parameter")


def _members_of(reason: str, key: str) -> list[Parameter]:
    """Of an options object, only the member that is read matters."""
    return [e._replace(name=f"{e.name}.{key}") if e.name else e for e in parameters_of(reason)]
