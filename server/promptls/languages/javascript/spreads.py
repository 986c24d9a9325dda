"""What `...value` adds to an object or an array, when that may not be known for certain."""

from __future__ import annotations

from collections.abc import Set
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.alternatives import options_of
from promptls.languages.javascript.unknowns import Rest, as_opaque, is_from_parameter, why_unknown
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Either,
    Literal,
    Object,
    Opaque,
    PossibleItems,
    Slot,
    Value,
)
from promptls.model.reasons import caused_by

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope


def spread_into(
    members: dict[str, Slot], rest: Rest | None, scope: Scope, value: Value
) -> Rest | None:
    """Copies `value` over the members and rest that an object has so far. Gives its new rest."""
    added = _as_object(scope, value)
    scope.budget.spend(len(added.members))
    if added.rest:
        rest = _overlaid(members, rest, added.rest, scope)
    members |= added.members
    if rest is None:
        return None
    scope.budget.spend(len(rest.replaceable))
    doubtful = added.rest.replaceable if added.rest else frozenset()
    return overwritten(rest, added.members.keys() - doubtful)


def overwritten(rest: Rest | None, keys: Set[str]) -> Rest | None:
    """The rest, once these keys have been written after it."""
    if rest is None or rest.replaceable.isdisjoint(keys):
        return rest
    return Rest(rest, rest.possible, rest.allows_any_key, rest.replaceable - keys, rest.unnamed)


def unknown_items(scope: Scope, spread: Node, value: Value) -> Value:
    """One item that stands for all those of `...(condition ? [a] : [])`, or of any such spread."""
    items: list[Slot] = []
    for branch in _branches_of(scope, value):
        if isinstance(branch, Array):
            items += branch.items
        elif not isinstance(branch, Literal):
            items.append(Slot.of(as_opaque(branch, scope.source, spread)))
    scope.budget.spend(len(items))
    distinct = list(dict.fromkeys(items))  # Branches often share most of their items.
    return PossibleItems(scope.source, spread, why_unknown(value), distinct)


def under_unknown_key(slot: Slot, key: Value | None = None) -> Object:
    """An object of one member, to be spread into another."""
    reason = caused_by("one of its keys is known only at run time", why_unknown(key) if key else "")
    cause = Opaque(slot.source, slot.place, reason, is_from_parameter(key))
    return Object(slot.source, slot.place, {}, Rest(cause, unnamed=[slot]))


def either(cause: Value, *branches: Slot) -> Either:
    """An `Either` whose branches stay lazy. `one_of` evaluates them, to drop duplicates."""
    return Either(cause.source, cause.place, why_unknown(cause), branches)


def _branches_of(scope: Scope, value: Value) -> list[Value]:
    options = options_of(value)
    scope.budget.spend(len(options))
    return [scope.contents(each) for each in options]


def _as_object(scope: Scope, value: Value) -> Object:
    value = scope.contents(value)
    if isinstance(value, Object):
        return value
    if isinstance(value, Either):
        return _of_any_branch(scope, value)
    is_empty = isinstance(value, Literal) and not (isinstance(value.value, str) and value.value)
    return Object(value.source, value.place, {}, None if is_empty else Rest(value))


def _of_any_branch(scope: Scope, choice: Either) -> Object:
    """What `...(flag ? a : b)` adds. A member is certain only if every branch has it."""
    values: dict[str, dict[Slot, None]] = {}
    branches = [
        Object(each.source, each.place, {}, Rest(each))
        if isinstance(each, Either)
        else _as_object(scope, each)
        for each in _branches_of(scope, choice)
    ]
    rests = [each.rest for each in branches if each.rest]
    for added in branches:
        members = added.possible_members()
        scope.budget.spend(len(members))
        for key, slot in members.items():
            values.setdefault(key, {})[slot] = None
    absent = Slot.of(Literal(choice.source, choice.place, UNDEFINED))
    certain, possible = {}, {}
    for key, (first, *others) in values.items():
        if not all(key in each.members for each in branches):
            possible[key] = Slot.of(either(choice, first, *others, absent), first)
        else:
            certain[key] = Slot.of(either(choice, first, *others), first) if others else first
    if not possible and not rests:
        return Object(choice.source, choice.place, certain)
    unnamed = _unnamed(rests)
    replaceable = frozenset[str]().union(*(each.replaceable for each in rests))
    rest = Rest(choice, possible, any(each.allows_any_key for each in rests), replaceable, unnamed)
    _merge_causes(rest, rests)
    return Object(choice.source, choice.place, certain, rest)


def _overlaid(members: dict[str, Slot], under: Rest | None, over: Rest, scope: Scope) -> Rest:
    """The rest after `{...under, ...over}`. It also updates the `members` that `over` may set."""
    possible = dict(under.possible) if under else {}
    scope.budget.spend(len(members) + len(possible) + len(over.possible))
    for key, slot in over.possible.items():
        holder = members if key in members else possible
        before = holder.get(key)
        holder[key] = Slot.of(either(over, before, slot), before) if before else slot
    replaceable = over.replaceable | (under.replaceable if under else frozenset())
    if over.allows_any_key:
        replaceable |= members.keys()
    allows_any_key = over.allows_any_key or bool(under and under.allows_any_key)
    unnamed = _unnamed([under, over] if under else [over])
    rest = Rest(
        over if over.allows_any_key or not under else under,
        possible,
        allows_any_key,
        replaceable,
        unnamed,
    )
    _merge_causes(rest, [over, under] if under else [over])
    return rest


def _merge_causes(rest: Rest, parts: list[Rest]) -> None:
    """A caller may supply any of the parts, though the note names only one."""
    rest.is_parameter = any(each.is_parameter for each in parts)
    rest.reason = caused_by(rest.reason, *(each.reason for each in parts if each.allows_any_key))


def _unnamed(rests: list[Rest]) -> list[Slot]:
    """The values under unknown keys, unknown ones included. Empty if none of them is known."""
    if not any(each.unnamed for each in rests):
        return []
    parts = (
        each.unnamed or [Slot.of(as_opaque(each, each.source, each.place))]
        for each in rests
        if each.allows_any_key
    )
    return list(dict.fromkeys(slot for slots in parts for slot in slots))
