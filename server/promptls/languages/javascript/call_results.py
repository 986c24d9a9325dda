"""Caches the results of calls, so that one with the same arguments is not evaluated again.

A condition is evaluated anew for each write that it guards, and with it all the calls behind it.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from tree_sitter import Node

from promptls.languages.javascript.values import External, Function, Literal, Slot, Value


class _Call:
    """One call in the text, of one function."""

    def __init__(self) -> None:
        self.results: dict[Hashable, Value] = {}
        # The latest call. Arguments are lazy, so it gets a key only once all have been read.
        self.last: tuple[Sequence[Slot], Value] | None = None


class CallResults:
    def __init__(self) -> None:
        self._calls: dict[tuple[int, Function], _Call] = {}

    def of(self, node: Node, function: Function, arguments: Sequence[Slot]) -> Value:
        call = self._calls.setdefault((node.id, function), _Call())
        if call.last and all(each.known_value for each in call.last[0]):
            call.results[_key(call.last[0])] = call.last[1]
            call.last = None
        # Arguments are compared only if the function is known to read them all anyway.
        if call.results and (result := call.results.get(_key(arguments))):
            return result
        result = function.call(arguments)
        if not isinstance(result, External):  # Zod's converters treat a reused schema differently.
            call.last = arguments, result
        return result


def _key(arguments: Sequence[Slot]) -> Hashable:
    """A literal is made anew each time, and a finding may point to where it is written."""
    values = (each.value for each in arguments)
    return tuple((e.place, repr(e.value)) if isinstance(e, Literal) else e for e in values)
