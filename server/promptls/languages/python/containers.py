"""Lists, tuples, sets and dictionaries: displays, comprehensions and subscripts."""

from __future__ import annotations

import ast
import copy
from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING

from promptls.languages.python.classes import Class, EnumMember
from promptls.languages.python.scopes import Comprehension
from promptls.languages.python.values import (
    ChangedUnseen,
    Constant,
    Dictionary,
    Either,
    External,
    Gap,
    Items,
    Opaque,
    Place,
    PossibleItem,
    Slot,
    Subscripted,
    Value,
    as_opaque,
    either,
    is_none,
    known_items,
    truth_of,
)

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame

_KINDS: dict[type, type] = {ast.Tuple: tuple, ast.Set: set, ast.SetComp: set}


def sequence(place: Place, node: ast.List | ast.Tuple | ast.Set) -> Items:
    return gather(place, node.elts, _KINDS.get(type(node), list))


def dictionary(place: Place, node: ast.Dict) -> Dictionary:
    entries = zip(node.keys, map(place.frame.slot, node.values), strict=True)
    return merge(place, (_entry(place.frame, key, slot) for key, slot in entries))


def subscript(place: Place, node: ast.Subscript) -> Value | None:
    return _item_at(place, place.frame.evaluate(node.value), node.slice)


def gather(place: Place, parts: list[ast.expr], kind: type = list) -> Items:
    items: list[Slot] = []
    for part in parts:
        if isinstance(part, ast.Starred):
            items += iterate(place.frame.slot(part.value)).items
        else:
            items.append(place.frame.slot(part))
    return Items(place, items, kind)


def iterate(slot: Slot) -> Items:
    """What a loop over the value gives."""
    value, place = slot.value, slot.place
    items: list[Slot] | None = None
    if isinstance(value, Either):
        options = (slot.holding(each) for each in value.options if not is_none(each))
        # Branches often share most of their items.
        items = list(map(possibly, dict.fromkeys(i for e in options for i in iterate(e).items)))
    elif isinstance(value, Items) and value.kind is not set:
        items = value.items
    elif isinstance(value, Dictionary) and not value.rest:
        items = [Slot.of(Constant(place, key)) for key in value.members]
    elif isinstance(value, Class) and value.enum_members:
        items = [Slot.of(member, place) for member in value.enum_members.values()]
    if items is None or not place.frame.program.spend(len(items)):
        items = [Gap(place, value)]
    return Items(place, items)


def possibly(item: Slot) -> Slot:
    return item if isinstance(item, Gap) else PossibleItem(item)


def spreadable(slot: Slot) -> Dictionary:
    """The members that `**value` adds.

    For `**(a if flag else b)`, a member may have the value from either, or be absent.
    """
    value, place = slot.value, slot.place
    if isinstance(value, Dictionary):
        return value
    if is_none(value):
        return Dictionary(place, {})
    if not isinstance(value, Either):
        keys = value.keys if isinstance(value, ChangedUnseen) else []
        return Dictionary(place, dict.fromkeys(keys, slot), as_opaque(value, place))
    options = [spreadable(slot.holding(each)) for each in value.options]
    result = Dictionary(place, {}, _merged_rest(options))
    for key in dict.fromkeys(key for each in options for key in each.members):
        result.members[key] = any_of([each.members.get(key) for each in options], place)
    result.unnamed = _unnamed(options)
    return result


def _merged_rest(parts: list[Dictionary]) -> Opaque | None:
    """Merges the unknown parts. Its reason is that of the first that a caller could supply."""
    rests = list(dict.fromkeys(each.rest for each in parts if each.rest))
    first = max(rests, key=lambda each: each.is_parameter, default=None)
    if first is None or len(rests) == 1:
        return first
    merged = copy.copy(first)
    merged.cause = Either(first.place, [*rests])
    return merged


def _unnamed(parts: list[Dictionary]) -> list[Slot]:
    """The values under unknown keys, unknown ones included. Empty if none of them is known."""
    if not any(each.unnamed for each in parts):
        return []
    slots = (each.unnamed or [Slot.of(each.rest)] for each in parts if each.rest)
    return list(dict.fromkeys(slot for own in slots for slot in own))


def any_of(slots: list[Slot | None], place: Place) -> Slot:
    """A slot that holds any of their values. An absent member, given as None, is the value None."""
    shown = next(filter(None, reversed(slots)), Slot(place))
    values = (slot.value if slot else Constant(place, None) for slot in slots)
    return Slot(shown.place, shown.key, lambda: either(place, values))


def merge(place: Place, parts: Iterable[tuple[Hashable, Slot] | Slot]) -> Dictionary:
    """Builds a dictionary. A pair is a `key: value` entry, and a lone slot is a `**spread`."""
    result = Dictionary(place, {})
    written: set[Hashable] = set()
    for part in parts:
        if isinstance(part, Slot):
            _spread(result, part)
            continue
        key, result.members[part[0]] = part
        if key in result.replaceable:
            result.replaceable -= {key}
        if key in written and isinstance(place.node, ast.Dict) and isinstance(key, str):
            result.repeated_keys += (key,)
        written.add(key)
    return result


def key_of(value: Value) -> Constant | None:
    """The constant that `value` is as a key."""
    value = value.slot.value if isinstance(value, EnumMember) else value
    return value if isinstance(value, Constant) else None


def _spread(result: Dictionary, slot: Slot) -> None:
    added = spreadable(slot)
    if not slot.place.frame.program.spend(len(added.members)):
        added = Dictionary(slot.place, {}, Opaque(slot.place))
    if added.rest or result.replaceable:
        before = frozenset(result.members) if added.rest else result.replaceable
        result.replaceable = before.difference(added.members) | added.replaceable
    for key, member in added.members.items():
        is_kept = isinstance(slot.value, Either) and key in result.members
        result.members[key] = (
            any_of([result.members[key], member], slot.place) if is_kept else member
        )
    result.unnamed = _unnamed([result, added])
    result.rest = _merged_rest([result, added])


def under_unknown_key(key: Place, slot: Slot) -> Slot:
    """A dictionary of one entry, to be merged into another."""
    return _under_key_that_depends_on(as_opaque(key.frame.evaluate(key.node), key), slot)


def _under_key_that_depends_on(unknown: Opaque, slot: Slot) -> Slot:
    entry = Dictionary(unknown.place, {}, unknown)
    entry.unnamed = [slot]
    return Slot.of(entry)


def _entry(frame: Frame, key: ast.expr | None, slot: Slot) -> tuple[Hashable, Slot] | Slot:
    if key is None:
        return slot
    place = Place(frame, key)
    constant = key_of(frame.evaluate(key))
    if constant is None:
        return under_unknown_key(place, slot)
    slot.key = place.span
    return constant.value, slot


def _item_at(place: Place, holder: Value, index: ast.expr) -> Value | None:
    frame = place.frame
    if isinstance(holder, External | Class | Subscripted):
        arguments = gather(place, index.elts if isinstance(index, ast.Tuple) else [index])
        return Subscripted(place, holder, arguments.items)
    if isinstance(holder, Opaque):
        return holder
    if isinstance(holder, Either):
        found = (_item_at(place, each, index) or Opaque(place) for each in holder.options)
        return either(place, found)
    key = key_of(frame.evaluate(index))
    if isinstance(holder, Dictionary):
        return look_up(holder, key, place)
    items = known_items(holder)
    if key and items and isinstance(key.value, int) and -len(items) <= key.value < len(items):
        return items[key.value].value
    return None


def look_up(holder: Dictionary, key: Constant | None, place: Place) -> Value | None:
    """The member under `key` or, if that is not known, any of them."""
    if key and key.value in holder.members:
        return holder.members[key.value].value
    slots = holder.unnamed if key else [*holder.members.values(), *holder.unnamed]
    if not slots or (holder.rest and not holder.unnamed):
        return None
    is_affordable = place.frame.program.spend(len(slots))
    return either(place, (each.value for each in slots)) if is_affordable else None


def comprehension(place: Place, node: Comprehension) -> Value:
    iterations = list(_iterations(place.frame, node, {}, node.generators))
    if isinstance(node, ast.DictComp):
        return merge(
            place,
            (
                _comprehended_entry(frame, node, unknown_conditions)
                for frame, unknown_conditions in iterations
            ),
        )
    slots = ((frame.slot(node.elt), unknown_conditions) for frame, unknown_conditions in iterations)
    items = [possibly(slot) if unknown_conditions else slot for slot, unknown_conditions in slots]
    return Items(place, items, _KINDS.get(type(node), list))


def _comprehended_entry(
    frame: Frame, node: ast.DictComp, unknown_conditions: list[Slot]
) -> tuple[Hashable, Slot] | Slot:
    slot = frame.slot(node.value)
    if not unknown_conditions:
        return _entry(frame, node.key, slot)
    others = [
        each for each in unknown_conditions if not _asks_if_given(each.place.node, node.value)
    ]
    if others:
        key = frame.evaluate(node.key)
        if isinstance(key, Opaque):
            return _under_key_that_depends_on(key, slot)
        return _under_key_that_depends_on(as_opaque(others[0].value, others[0].place), slot)
    # None stands for an absent member, so a value that may be None needs no other sign.
    return _entry(frame, node.key, any_of([None, slot], slot.place))


def _asks_if_given(condition: ast.AST, value: ast.expr) -> bool:
    """As `v`, `v is not None` or `v != NOT_GIVEN` do, for the value `v`."""
    if isinstance(condition, ast.Compare):
        is_exclusion = isinstance(condition.ops[0], ast.IsNot | ast.NotEq | ast.NotIn)
        return is_exclusion and _asks_if_given(condition.left, value)
    return isinstance(condition, ast.Name) and condition.id == getattr(value, "id", None)


def _iterations(
    outer: Frame, node: Comprehension, names: dict[str, Slot], loops: list[ast.comprehension]
) -> Iterator[tuple[Frame, list[Slot]]]:
    """A frame for each item that may be made, and the unknown values that decide whether it is."""
    loop, *inner_loops = loops
    tests = [part for condition in loop.ifs for part in _conjuncts(condition)]
    for item in iterate(outer.nested(node, names).slot(loop.iter)).items:
        frame = outer.nested(node, names | _unpack(loop.target, item))
        truths = {test: truth_of(frame.evaluate(test)) for test in tests}
        if False in truths.values():
            continue
        if not frame.program.spend():
            yield frame, [frame.slot(node)]
            return
        unknown_conditions: list[Slot] = [item] if isinstance(item, Gap) else []
        unknown_conditions += (frame.slot(test) for test, truth in truths.items() if truth is None)
        iterations = (
            _iterations(outer, node, frame.arguments, inner_loops) if inner_loops else [(frame, [])]
        )
        yield from ((each, unknown_conditions + inner) for each, inner in iterations)


def _conjuncts(test: ast.expr) -> list[ast.expr]:
    is_and = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And)
    return test.values if isinstance(test, ast.BoolOp) and is_and else [test]


def _unpack(target: ast.expr, slot: Slot) -> dict[str, Slot]:
    if isinstance(target, ast.Name):
        return {target.id: slot}
    parts = target.elts if isinstance(target, ast.Tuple | ast.List) else []
    items = known_items(slot.value)
    if items is None or len(items) != len(parts):
        items = [slot.holding(as_opaque(slot.value, slot.place))] * len(parts)
    pairs = zip(parts, items, strict=True)
    return {name: part for pair in pairs for name, part in _unpack(*pair).items()}
