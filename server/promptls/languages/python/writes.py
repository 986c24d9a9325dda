"""What one assignment or method call, such as `tools.append(tool)`, makes of a container."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from promptls.languages.python.containers import (
    any_of,
    iterate,
    key_of,
    merge,
    possibly,
    under_unknown_key,
)
from promptls.languages.python.functions import keywords_of
from promptls.languages.python.parsing import name_span
from promptls.languages.python.values import Dictionary, Items, Place, Slot, Value

# The new member for each key. None removes it.
_Entries = dict[Hashable, Slot | None]


def edited(value: Dictionary | Items, place: Place, is_certain: bool) -> Value | None:
    """None if the edit at `place` is not understood."""
    if isinstance(value, Items):
        return _extended(value, place, is_certain)
    return _updated(value, place, is_certain)


def _extended(value: Items, place: Place, is_certain: bool) -> Value | None:
    match place.node:
        case ast.Call(func=ast.Attribute(attr="append" | "extend" as method), args=[argument]):
            slot = place.frame.slot(argument)
            added = [slot] if method == "append" else iterate(slot).items
            added = added if is_certain else list(map(possibly, added))
            return Items(value.place, value.items + added, value.kind)
        case ast.Call(func=ast.Attribute(attr="insert"), args=[_, argument]):
            items = [*value.items, place.frame.slot(argument)]
            return Items(value.place, list(map(possibly, items)), value.kind)
    return None


def _updated(value: Dictionary, place: Place, is_certain: bool) -> Value | None:
    entries = _entries(value, place)
    if entries is None:
        return _with_unknown_entries(value, place)
    members = dict(value.members)
    for key, slot in entries.items():
        if not is_certain and (slot or key in members):
            members[key] = any_of([members.get(key), slot], place)
        elif slot:
            members[key] = slot
        else:
            members.pop(key, None)
    result = value.with_members(members)
    if is_certain:
        result.replaceable = value.replaceable.difference(entries)
    return result


def _with_unknown_entries(value: Dictionary, place: Place) -> Dictionary | None:
    """After `value[key] = item` with a key that is not known, or an `update` with such keys."""
    frame, node = place
    statement = frame.scopes.parents[node]
    match node:
        case ast.Subscript(slice=index) if isinstance(statement, ast.Assign):
            added = [under_unknown_key(place.with_node(index), frame.slot(statement.value))]
        case ast.Call(func=ast.Attribute(attr="update"), args=others, keywords=keywords):
            added = [*map(frame.slot, others), Slot.of(keywords_of(place, keywords))]
        case _:
            return None
    return merge(value.place, [Slot.of(value), *added])


def _entries(value: Dictionary, place: Place) -> _Entries | None:
    frame, node = place
    statement = frame.scopes.parents[node]
    match node:
        case ast.Subscript(slice=index) if isinstance(statement, ast.Assign):
            return _entry(place.with_node(index), statement.value)
        case ast.Attribute(attr=name) if isinstance(statement, ast.Assign):
            return {name: Slot(place.with_node(statement.value), name_span(frame.source, node))}
        case ast.Subscript(slice=index, ctx=ast.Del()):
            return _entry(place.with_node(index), None)
        case ast.Call(func=ast.Attribute(attr="pop"), args=[index, *_]):
            return _entry(place.with_node(index), None)
        case ast.Call(func=ast.Attribute(attr="setdefault"), args=[index, default]):
            entry = _entry(place.with_node(index), default)
            unseen = [Slot.of(value.rest)] if value.rest else []
            return entry and {
                key: any_of([*unseen, new], place) if unseen else new
                for key, new in entry.items()
                if key not in value.members
            }
        case ast.Call(func=ast.Attribute(attr="update"), args=others, keywords=keywords):
            added = merge(place, [*map(frame.slot, others), Slot.of(keywords_of(place, keywords))])
            return None if added.rest else dict(added.members)
    return None


def _entry(index: Place, member: ast.expr | None) -> _Entries | None:
    key = key_of(index.frame.evaluate(index.node))
    slot = Slot(index.with_node(member), index.span) if member else None
    return {key.value: slot} if key else None
