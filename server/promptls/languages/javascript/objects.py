"""Making objects and arrays, and reading their parts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from tree_sitter import Node

from promptls.languages.javascript.alternatives import (
    each_possible,
    for_each,
    one_of,
    options_of,
    possibly,
)
from promptls.languages.javascript.functions import function_value
from promptls.languages.javascript.literal_cache import WrittenObject
from promptls.languages.javascript.parsing import field, has_keyword, parts, text
from promptls.languages.javascript.primitives import (
    NotModelled,
    is_nullish,
    is_undefined,
    length,
    primitive_of,
    to_text,
)
from promptls.languages.javascript.spreads import (
    either,
    overwritten,
    spread_into,
    under_unknown_key,
    unknown_items,
)
from promptls.languages.javascript.unknowns import OpaqueMember, Rest, as_opaque, why_unknown
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Either,
    External,
    Function,
    Instance,
    Literal,
    Map,
    Object,
    Opaque,
    PossibleItems,
    RegExp,
    Slot,
    Value,
)

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

T = TypeVar("T")
_INHERITED = frozenset(
    {"constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable"}
    | {"toLocaleString", "toString", "valueOf", "__proto__"}
)


def object_value(scope: Scope, node: Node) -> Value:
    members: dict[str, Slot] = {}
    rest: Rest | None = None
    written: set[str] = set()
    since_spread: set[str] = set()
    repeated = []
    for entry in node.named_children:
        kind = entry.type
        if kind == "spread_element":
            spread = scope.evaluate(parts(entry)[0])
        elif kind == "comment" or not (found := _entry(scope, entry, kind)):
            continue
        elif (key := found[0]) is None:
            spread = under_unknown_key(found[1])
        else:
            if key in written:
                repeated.append(key)
            written.add(key)
            since_spread.add(key)
            members[key] = found[1]
            continue
        rest = spread_into(members, overwritten(rest, since_spread), scope, spread)
        since_spread.clear()
    rest = overwritten(rest, since_spread)
    return WrittenObject(scope.source, node, in_key_order(members), rest, tuple(repeated))


def _entry(scope: Scope, entry: Node, kind: str) -> tuple[str | None, Slot] | None:
    if kind == "pair":
        key = field(entry, "key")
        name = key_of(scope, key)
        return None if name == "__proto__" else name, scope.slot(field(entry, "value"), key)
    if kind == "shorthand_property_identifier":
        return text(entry), scope.slot(entry, entry)
    if kind != "method_definition":
        return None, scope.slot(entry)
    if has_keyword(entry, "set"):
        return None
    slot = method_slot(scope, entry, function_value(scope, entry))
    return key_of(scope, field(entry, "name")), slot


def method_slot(scope: Scope, method: Node, function: Function) -> Slot:
    """A method, or the result of a getter."""
    is_getter = has_keyword(method, "get")
    return Slot(
        scope.source,
        method,
        lambda _: function.call(()) if is_getter else function,
        field(method, "name"),
    )


def in_key_order(members: dict[str, T]) -> dict[str, T]:
    """JavaScript puts keys that are array indices first, in ascending order."""
    indices = [key for key in members if key.isdecimal() and _index(key) is not None]
    return {key: members[key] for key in sorted(indices, key=int)} | members if indices else members


def _index(key: str) -> int | None:
    is_index = key.isdecimal() and len(key) <= 10 and str(int(key)) == key and int(key) < 2**32 - 1
    return int(key) if is_index else None


def key_of(scope: Scope, node: Node) -> str | None:
    """The name that a key spells or computes, if it is known."""
    kind = node.type
    if kind == "computed_property_name":
        node = (parts(node) or [node])[0]
    elif kind not in ("string", "number"):
        return text(node)
    return known_text_of(scope, scope.evaluate(node))


def known_text_of(scope: Scope, value: Value) -> str | None:
    try:
        return text_of(scope, value)
    except NotModelled:
        return None


def text_of(scope: Scope, value: Value) -> str:
    return to_text(primitive_of(scope.contents(value)))


def array_value(scope: Scope, node: Node) -> Array:
    """An array literal, or the arguments of a call."""
    items: list[Slot] = []
    is_complete = True
    for entry in node.named_children:
        kind = entry.type
        if kind == "spread_element":
            spread = scope.contents(scope.evaluate(parts(entry)[0]))
            if isinstance(spread, Map):
                spread = array_of(scope, entry, possible_items(scope, spread))
            if isinstance(spread, Array):
                scope.budget.spend(len(spread.items))
                items += spread.items
            else:
                items.append(Slot.of(unknown_items(scope, entry, spread)))
            is_complete = is_complete and isinstance(spread, Array) and spread.is_complete
        elif kind != "comment":
            items.append(scope.slot(entry))
    return Array(scope.source, node, items, is_complete)


def array_literal(scope: Scope, node: Node) -> Array:
    tokens = [child.type for child in node.children if not child.is_extra]
    if any(this == "," and last in "[," for last, this in pairwise(tokens)):
        raise NotModelled  # A hole, which each method treats in its own way.
    return array_value(scope, node)


def items_of(scope: Scope, value: Value) -> list[Slot]:
    """All the items of an array."""
    value = scope.contents(value)
    if not isinstance(value, Array):
        raise NotModelled(value)
    if not value.is_complete:
        raise NotModelled(Opaque(value.source, value.place, why_unknown(value)))
    scope.budget.spend(len(value.items))
    return value.items


def possible_items(scope: Scope, value: Value) -> list[Slot]:
    """The items of an array, or of what is taken for one, which may be `PossibleItems`."""
    value = scope.contents(value)
    if isinstance(value, Map):
        return entries_of(scope, value, lambda key, slot: pair(scope, key, slot))
    if not isinstance(value, Array):
        return [Slot.of(unknown_items(scope, scope.node, value))]
    scope.budget.spend(len(value.items))
    return value.items


def entries_of(scope: Scope, holder: Object, make: Callable[[Slot, Slot], Slot]) -> list[Slot]:
    """What `make` gives for each key and value that an object may have."""

    def named(members: Mapping[str, Slot]) -> list[Slot]:
        scope.budget.spend(len(members))
        return [make(Slot.of(Literal(s.source, s.place, key)), s) for key, s in members.items()]

    rest = holder.rest
    if rest is None:
        return named(holder.members)
    unknown = Slot.of(as_opaque(rest, rest.source, rest.place))
    unnamed = rest.unnamed or ([unknown] if rest.allows_any_key else [])
    possible = {key: _when_present(slot) for key, slot in rest.possible.items()}
    others = [*named(possible), *(make(unknown, each) for each in unnamed)]
    # The others come first, since nothing is known of the order.
    return [possibly(rest, others), *named(holder.members)]


def _when_present(slot: Slot) -> Slot:
    """A member that may be missing has `undefined` among its values, which no entry would hold."""
    if not isinstance(slot.value, Either):
        return slot
    options = options_of(slot.value)
    present = [e for e in options if not is_undefined(e)]
    return Slot.of(one_of(slot.value, present), slot) if present else slot


def pair(scope: Scope, key: Slot, value: Slot) -> Slot:
    return Slot.of(Array(value.source, value.place, [key, value]))


def array_of(scope: Scope, node: Node, items: list[Slot]) -> Array:
    is_complete = not any(isinstance(each.known_value, PossibleItems) for each in items)
    return Array(scope.source, node, items, is_complete)


def any_member(scope: Scope, owner: Value, key: Value, node: Node) -> Value:
    """`owner[key]`, where the key is not known."""
    if isinstance(owner, Either):
        return for_each(owner, lambda each: any_member(scope, each, key, node))
    if isinstance(owner, Array):
        slots = owner.items
    elif isinstance(owner, Object) and not isinstance(owner, Instance):
        slots = entries_of(scope, owner, lambda _, slot: slot)
    else:
        raise NotModelled(key)
    cause = scope.opaque(node, why_unknown(key))
    return one_of(cause, (slot.value for slot, _ in each_possible(slots)))


def member(scope: Scope, owner: Value, key: str, node: Node | None = None) -> Value:
    node = node or scope.node
    if isinstance(owner, External):
        packages = scope.module.program.packages
        if (owner.package, owner.name) in packages.string_enums:
            return scope.literal(node, key)
        if owner.arguments and (owner.package, owner.name) in packages.identity_functions:
            return member(scope, owner.arguments[0].value, key, node)
        return External(scope.source, node, owner.package, owner, key)
    if isinstance(owner, Either):
        return for_each(owner, lambda each: member(scope, each, key, node))
    if isinstance(owner, Object):
        return _member_of_object(scope, owner, key, node)
    if isinstance(owner, Array) and owner.is_complete:
        if key == "length":
            return scope.literal(node, len(owner.items))
        if (index := _index(key)) is not None:
            is_there = index < len(owner.items)
            return owner.items[index].value if is_there else scope.literal(node, UNDEFINED)
    elif isinstance(owner, RegExp) and key == "source":
        return scope.literal(node, owner.pattern)
    elif isinstance(owner, Literal) and isinstance(owner.value, str) and key == "length":
        scope.budget.spend(characters=len(owner.value))
        return scope.literal(node, length(owner.value))
    elif is_nullish(owner):  # Either `?.` guards this, or the program throws.
        return scope.literal(node, UNDEFINED)
    return OpaqueMember(scope.source, node, owner, key)


def _member_of_object(scope: Scope, owner: Object, key: str, node: Node) -> Value:
    if isinstance(owner, Instance) and owner.context:
        owner.context.note_member_read(owner.of, key)
    rest = owner.rest
    if slot := owner.members.get(key) or (rest.possible.get(key) if rest else None):
        return either(rest, slot, Slot.of(rest)) if rest and key in rest.replaceable else slot.value
    if not (rest and rest.allows_any_key) and key not in _INHERITED:
        return scope.literal(node, UNDEFINED)
    if rest and rest.unnamed:
        return one_of(
            rest, [*(each.value for each in rest.unnamed), scope.literal(node, UNDEFINED)]
        )
    return OpaqueMember(scope.source, node, owner, key)
