"""Changes in place, as paths into a value, and what is still known after them.

delete schema.properties.a  // ("properties", "a")
schema.required.sort()      // ("required", Wildcard.ANY)
"""

from __future__ import annotations

from enum import Enum, auto
from typing import TYPE_CHECKING, TypeAlias

from promptls.languages.javascript.alternatives import for_each, possibly
from promptls.languages.javascript.spreads import either
from promptls.languages.javascript.unknowns import Rest
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Either,
    Literal,
    Object,
    Opaque,
    Slot,
    Value,
)

if TYPE_CHECKING:
    from promptls.languages.javascript.program import JavaScriptProgram

_MOST_PATHS = 100


class Wildcard(Enum):
    """A step of a path that is not a known key."""

    ANY = auto()  # Some key or index.
    END = auto()  # Past the last item, where `push` writes.
    RESULT = auto()  # Into what a function returns.
    BELOW = auto()  # Anywhere from here down. Always last.


# The last step of each path is what is written or deleted.
Changes: TypeAlias = frozenset[tuple[str | Wildcard, ...]]
NOTHING = Changes()
ANYTHING = Changes({(Wildcard.BELOW,)})


def under(step: str | Wildcard, changes: Changes) -> Changes:
    """The changes to a whole, given those to one part."""
    if len(changes) > _MOST_PATHS:
        changes = ANYTHING
    return Changes((step, *path) for path in changes)


def inside(step: str | Wildcard, changes: Changes) -> Changes:
    """The changes to one part, given those to the whole. To replace a part is not to change it."""
    return Changes(
        path[1:] or path
        for path in shared_by_copy(changes)
        if path[0] in (step, Wildcard.ANY, Wildcard.BELOW) or step is Wildcard.ANY
    )


def shared_by_copy(changes: Changes) -> Changes:
    """The changes to a shallow copy that reach its original."""
    return Changes(path for path in changes if len(path) > 1 or path[0] is Wildcard.BELOW)


def after_changes(value: Value, changes: Changes, reason: str, program: JavaScriptProgram) -> Value:
    """`value`, in which each part that a path may reach is unknown for the given reason."""
    if not changes or not program.is_changeable(value):
        return value
    if isinstance(value, Either):
        return for_each(value, lambda each: after_changes(each, changes, reason, program))
    unknown = Opaque(value.source, value.place, reason)
    value = program.contents(value)
    if kept := _after_changes_inside_entries(value, changes, reason, program):
        return kept
    if isinstance(value, Array):
        if changes != {(Wildcard.END,)}:
            return unknown
        items = [*value.items, possibly(unknown, [Slot.of(unknown)])]
        return Array(value.source, value.place, items, is_complete=False)
    if not isinstance(value, Object):
        return unknown
    members, rest = dict(value.members), value.rest
    possible = dict(rest.possible) if rest else {}
    for key in {path[0] for path in changes}:
        if isinstance(key, Wildcard):
            return unknown
        if (key,) in changes or key in possible:
            before = members.pop(key, None) or possible.get(key)
            absent = Slot.of(Literal(value.source, value.place, UNDEFINED))
            possible[key] = Slot.of(either(unknown, Slot.of(unknown), absent), before)
        elif slot := members.get(key):
            member = after_changes(slot.value, inside(key, changes), reason, program)
            members[key] = Slot.of(member, slot)
    if possible:
        before_rest = rest or Rest(unknown, allows_any_key=False)
        possible = dict(sorted(possible.items()))
        rest = Rest(
            unknown,
            possible,
            before_rest.allows_any_key,
            before_rest.replaceable,
            before_rest.unnamed,
        )
    return value.with_members(members, rest)


def _after_changes_inside_entries(
    value: Value, changes: Changes, reason: str, program: JavaScriptProgram
) -> Value | None:
    """For a collection of which some entry is changed, while none is added, replaced or removed."""
    if any(path[0] is not Wildcard.ANY or len(path) == 1 for path in changes):
        return None

    def changed(slot: Slot) -> Slot:
        inner = inside(Wildcard.ANY, changes)
        return Slot.of(after_changes(slot.value, inner, reason, program), slot)

    if isinstance(value, Array) and value.is_complete:
        return Array(value.source, value.place, list(map(changed, value.items)), is_complete=True)
    if not isinstance(value, Object) or (value.rest and value.rest.allows_any_key):
        return None
    rest = value.rest
    if rest:
        possible = {key: changed(slot) for key, slot in rest.possible.items()}
        rest = Rest(rest.cause, possible, False, rest.replaceable)
    return value.with_members({key: changed(slot) for key, slot in value.members.items()}, rest)
