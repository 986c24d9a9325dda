"""The plain ways in which a statement changes a value: `x = …`, `x.key = …`, `x.push(…)`."""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from promptls.languages.javascript.alternatives import for_each, one_of, possibly
from promptls.languages.javascript.objects import (
    array_value,
    in_key_order,
    key_of,
    known_text_of,
)
from promptls.languages.javascript.parsing import call_of, field, parts, text, wrapped
from promptls.languages.javascript.spreads import spread_into, under_unknown_key
from promptls.languages.javascript.unknowns import Rest
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Either,
    Map,
    Object,
    Opaque,
    Slot,
    Value,
)

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope


class WriteKind(Enum):
    REPLACE = auto()
    SET_MEMBER = auto()
    PUSH = auto()
    SET_ENTRY = auto()  # Of a `Map`.
    ASSIGN_ALL = auto()  # By `Object.assign`.


class Write(NamedTuple):
    kind: WriteKind
    # The assignment or the call.
    node: Node

    @property
    def is_conditional(self) -> bool:
        """As `x ??= …` is."""
        return self.node.type == "augmented_assignment_expression"


def plain_write(holder: Node) -> Write | None:
    """How the code around a variable or a field changes it, if that is plain to see."""
    holder, parent = wrapped(holder)
    if assignment := _assignment_to(holder):
        return Write(WriteKind.REPLACE, assignment)
    if parent is None:
        return None
    if parent.type == "arguments" and parts(parent)[0] == holder and (call := parent.parent):
        is_statement = call.parent is not None and call.parent.type == "expression_statement"
        is_assign = is_statement and text(field(call, "function")) == "Object.assign"
        return Write(WriteKind.ASSIGN_ALL, call) if is_assign else None
    if parent.child_by_field_name("object") != holder:
        return None
    if assignment := _assignment_to(wrapped(parent)[0]):
        return Write(WriteKind.SET_MEMBER, assignment)
    kind = {"push": WriteKind.PUSH, "set": WriteKind.SET_ENTRY}.get(text(field(parent, "property")))
    call = call_of(parent)
    return Write(kind, call) if kind and call else None


def _assignment_to(target: Node) -> Node | None:
    parent = target.parent
    if parent is None or parent.child_by_field_name("left") != target:
        return None
    is_plain = parent.type == "assignment_expression"
    return parent if is_plain or field(parent, "operator").type in ("??=", "||=") else None


def after_write(value: Value, write: Write, scope: Scope, is_certain: bool) -> Value:
    node = write.node
    where = f"line {node.start_point.row + 1}"
    cause = scope.opaque(node, f"only running the code would tell what {where} makes of it")
    is_certain = is_certain and not write.is_conditional
    if write.kind is WriteKind.REPLACE:
        new = scope.evaluate(field(node, "right"))
        return new if is_certain else one_of(cause, (value, new))
    if isinstance(value, Either):
        return for_each(value, lambda each: after_write(each, write, scope, is_certain))
    if type(value) is Opaque and write.kind is WriteKind.SET_MEMBER:
        value = Object(value.source, value.place, {}, Rest(value))
    if not scope.module.program.is_changeable(value):
        return value
    value = scope.contents(value)
    if isinstance(value, Array) and write.kind is WriteKind.PUSH:
        added = array_value(scope, field(node, "arguments"))
        scope.budget.spend(len(value.items) // 8)
        items = added.items if is_certain else [possibly(cause, added.items)]
        is_complete = value.is_complete and added.is_complete and is_certain
        return Array(value.source, value.place, [*value.items, *items], is_complete)
    if not isinstance(value, Object) or write.kind is WriteKind.PUSH:
        return cause
    if write.kind is WriteKind.SET_ENTRY and not isinstance(value, Map):
        return value
    members, rest = dict(value.members), value.rest
    for entries in _entries(write, scope):
        absent = Slot.of(scope.literal(node, UNDEFINED))
        maybe = Either(cause.source, node, cause.reason, (Slot.of(entries), absent))
        rest = spread_into(members, rest, scope, entries if is_certain else maybe)
    return value.with_members(members if isinstance(value, Map) else in_key_order(members), rest)


def _entries(write: Write, scope: Scope) -> list[Value]:
    """Objects whose members the write adds."""
    node = write.node
    if write.kind is WriteKind.SET_MEMBER:
        target = field(node, "left")
        while target.type not in ("member_expression", "subscript_expression"):
            target = parts(target)[0]
        index = target.child_by_field_name("index")
        key = (
            known_text_of(scope, scope.evaluate(index))
            if index
            else key_of(scope, field(target, "property"))
        )
        return [
            _entry(scope, key, scope.slot(field(node, "right"), index or field(target, "property")))
        ]
    arguments = array_value(scope, field(node, "arguments")).items
    if write.kind is WriteKind.ASSIGN_ALL:
        return [each.value for each in arguments[1:]]
    return (
        [_entry(scope, known_text_of(scope, arguments[0].value), arguments[1])]
        if arguments[1:]
        else []
    )


def _entry(scope: Scope, key: str | None, slot: Slot) -> Object:
    if key is None or key == "__proto__":
        return under_unknown_key(slot)
    return Object(slot.source, slot.place, {key: slot})
