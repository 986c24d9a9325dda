"""Values that depend on a condition which only running the code would decide."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from promptls.languages.javascript.primitives import is_nullish
from promptls.languages.javascript.unknowns import why_unknown
from promptls.languages.javascript.values import Either, Literal, Opaque, PossibleItems, Slot, Value
from promptls.text.limits import MAX_ALTERNATIVES


def options_in(slot: Slot) -> list[Slot]:
    """Each distinct value that the slot may hold. Past the limit, the rest stay undivided."""
    if not isinstance(slot.value, Either):
        return [slot]
    found: dict[object, Slot] = {}
    pending, seen = [slot], set[Value]()
    while pending:
        slot = pending.pop()
        value = slot.value
        if isinstance(value, Either) and len(found) + len(seen) < 2 * MAX_ALTERNATIVES:
            pending += () if value in seen else reversed(value.branches)
            seen.add(value)
        elif isinstance(value, Literal):
            found.setdefault((type(value.value), value.value), slot)
        else:
            found.setdefault(value, slot)
    return list(found.values())


def options_of(value: Value) -> list[Value]:
    return [each.value for each in options_in(Slot.of(value))]


def one_of(cause: Value, values: Iterable[Value]) -> Value:
    """An `Either` of the values, or the value if all are the same. `cause` is the unknown test."""
    either = Either(cause.source, cause.place, why_unknown(cause), list(map(Slot.of, values)))
    options = options_in(Slot.of(either))
    if len(options) == 1:
        return options[0].value
    if not 0 < len(options) <= MAX_ALTERNATIVES:
        return Opaque(cause.source, cause.place, either.reason)
    either.branches = options
    return either


def for_each(either: Either, operation: Callable[[Value], Value]) -> Value:
    """Applies the operation to each option.

    Null stays as it is, since the operation would throw on it, or `?.` would skip it.
    """
    options = options_of(either)
    if any(isinstance(each, Either) for each in options):
        return Opaque(either.source, either.place, either.reason)
    return one_of(either, (each if is_nullish(each) else operation(each) for each in options))


def possibly(cause: Value, items: Iterable[Slot]) -> Slot:
    """One item of an array that stands for any of these, or for none."""
    return Slot.of(PossibleItems(cause.source, cause.place, why_unknown(cause), list(items)))


def each_possible(items: Iterable[Slot]) -> list[tuple[Slot, bool]]:
    """All that an array may hold, and whether it certainly does."""
    found: list[tuple[Slot, bool]] = []
    for item in items:
        # `PossibleItems` is never lazy, so no item need be evaluated to tell.
        value = item.known_value
        if isinstance(value, PossibleItems):
            found += ((inner, False) for inner, _ in each_possible(value.branches))
        else:
            found.append((item, True))
    return found
