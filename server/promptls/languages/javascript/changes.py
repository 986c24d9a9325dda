"""What a variable holds at the place where it is read, after the plain writes to it.

A write in a branch that may not be taken leaves both outcomes. One in a loop over known items is
made once for each. One in another function is made once for each call of that function.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript import guards
from promptls.languages.javascript.declarations import FUNCTIONS, SCOPES
from promptls.languages.javascript.loops import items_for, iterable_of
from promptls.languages.javascript.parsing import LOOPS, callee_of, contains, field, text
from promptls.languages.javascript.values import Value
from promptls.languages.javascript.writes import Write, WriteKind, after_write
from promptls.text.limits import MAX_LOOP_TURNS

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

_CONSTANTS = ("true", "false", "null", "undefined", "number", "string")


class WriteSequence:
    """The plain writes to one variable or field, as seen from one read of it."""

    def __init__(
        self, home: Scope, name: str, writes: Sequence[Write], reader: Scope, use: Node | None
    ) -> None:
        """`home` declares the name. With no `use`, the value is read once all has run."""
        self._declaring_scope = home
        self._name = name
        self._writes = writes
        self._use = use
        # The scopes that the reader is in, which already know their arguments and turns.
        self._around_use: dict[Node, Scope] = {}
        scope: Scope | None = reader
        while scope and scope is not home:
            if not scope.variable_override:
                self._around_use[scope.node] = scope
            scope = scope.parent
        self._is_read_later = any(map(_is_called_later, self._around_use))

    def applied_to(self, value: Value) -> Value:
        for write in self._writes:
            path = self._path_to(write.node)
            function = next((each for each in reversed(path[1:]) if _is_called_later(each)), None)
            if function and not self._holds_use(function):
                value = self._after_calls(value, write, function)
            elif (is_certain := self._is_seen(write, path)) is not False:
                value = self._run(value, write, self._declaring_scope, path, bool(is_certain))
        return value

    @property
    def is_written_in_unbounded_loop(self) -> bool:
        """Whether a loop of unknown length, which is inside the variable's scope, writes to it."""
        around = (node for write in self._writes for node in self._path_to(write.node)[1:])
        return any(each.type in LOOPS and not iterable_of(each) for each in around)

    def _path_to(self, node: Node) -> list[Node]:
        """From the variable's scope down to the node."""
        path = [*(self._declaring_scope.module.code.ancestors(node) or ()), node]
        return (
            path[path.index(self._declaring_scope.node) :]
            if self._declaring_scope.node in path
            else [node]
        )

    def _after_calls(self, value: Value, write: Write, function: Node) -> Value:
        """Applies a write that stands in another function, once for each call of that function."""
        module, path = self._declaring_scope.module, self._path_to(write.node)
        # `items = items.filter(…)` and `if (!done) done = true` read what was there before.
        if write.node in module.writes_under_way:
            return value
        # For `isReady = true`, who calls the function tells nothing.
        is_constant = (
            write.kind is WriteKind.REPLACE and field(write.node, "right").type in _CONSTANTS
        )
        this = self._declaring_scope.this
        runs = [] if is_constant else module.program.runs_of(module.site(function), this)
        module.writes_under_way.append(write.node)
        try:
            for run in runs:
                value = self._run(value, write, run, path[path.index(function) :], is_certain=False)
            return (
                value
                if runs
                else self._run(value, write, self._declaring_scope, path, is_certain=False)
            )
        finally:
            module.writes_under_way.pop()

    def _is_seen(self, write: Write, path: list[Node]) -> bool | None:
        """Whether the reader sees the write if it is made. None if it may or may not."""
        use = self._use
        if use is None:
            return True
        shared = [each for each in path[1:] if self._holds_use(each)]
        if any(each.type in LOOPS or each.type in FUNCTIONS for each in shared):
            is_last = write.node.end_byte <= use.start_byte and write.kind is WriteKind.REPLACE
            if not is_last:  # An earlier turn, or an earlier call, may have made it.
                return None
        if write.node.end_byte > use.start_byte:
            # An object that was handed on may still be changed before it is sent.
            return None if self._is_read_later or write.kind is not WriteKind.REPLACE else False
        if shared and shared[-1].type in ("if_statement", "ternary_expression"):
            return self._holds_use(field(shared[-1], "condition")) and None
        apart = (each for each in path[len(shared) + 1 :] if each.type == "statement_block")
        if any(guards.leaves(each, ("return_statement", "throw_statement")) for each in apart):
            return None if self._is_read_later or write.kind is not WriteKind.REPLACE else False
        return True

    def _run(
        self, value: Value, write: Write, scope: Scope, path: list[Node], is_certain: bool
    ) -> Value:
        """Goes from `path[0]`, for which `scope` stands, down to the write."""
        scope = scope.with_variable(self._name, value)
        for index, inner in enumerate(path[1:], start=1):
            outer = path[index - 1]
            is_passed = self._holds_use(inner) or (
                self._holds_use(outer) and outer.type not in guards.BRANCHING
                and outer.type != "binary_expression"
            )  # fmt: skip
            entered = is_passed or guards.enters(outer, inner, scope)
            if entered is False:
                return value
            is_certain = is_certain and bool(entered) and outer.type != "try_statement"
            is_own_turn = is_certain and self._holds_use(inner)
            if (iterable := iterable_of(inner)) and not is_own_turn:
                return self._run_loop(value, write, scope, path[index:], iterable, is_certain)
            if inner.type in SCOPES:
                known = (
                    self._around_use.get(inner) if is_own_turn or inner.type in FUNCTIONS else None
                )
                scope = (known or scope.inner(inner)).with_variable(self._name, value)
        return after_write(value, write, scope, is_certain)

    def _run_loop(
        self,
        value: Value,
        write: Write,
        scope: Scope,
        path: list[Node],
        iterable: Node,
        is_certain: bool,
    ) -> Value:
        loop = path[0]
        items = items_for(scope, iterable)
        if len(items) > MAX_LOOP_TURNS:
            return scope.opaque(loop, f"it is built in more than {MAX_LOOP_TURNS} turns of a loop")
        # Each write is applied for all turns before the next write is. With two writes in one loop
        # that is the wrong order, so neither is certain.
        is_alone = sum(contains(loop, each.node) for each in self._writes) == 1
        is_cut_short = any(guards.has_keyword_inside(scope, loop, k) for k in ("break", "return"))
        is_whole = loop.type == "for_in_statement" or field(
            iterable.parent or loop, "property"
        ).text in (b"forEach", b"map")
        is_certain = is_certain and is_alone and is_whole and not is_cut_short
        for item, is_there in items:
            is_made = is_there or self._only_adds_fields(write)
            value = self._run(value, write, scope.inner(loop, [item]), path, is_certain and is_made)
        return value

    def _only_adds_fields(self, write: Write) -> bool:
        """Whether the write is `schema = schema.extend(…)`.

        It counts as made even for an item that may be absent, so the fullest schema is checked.
        """
        right = field(write.node, "right")
        is_call = write.kind is WriteKind.REPLACE and right.type == "call_expression"
        return is_call and text(callee_of(right)) == f"{self._name}.extend"

    def _holds_use(self, node: Node) -> bool:
        return self._use is not None and contains(node, self._use)


def _is_called_later(node: Node) -> bool:
    """True for a function, unless it is the callback of an array method such as `map`."""
    return node.type in FUNCTIONS and not iterable_of(node)
