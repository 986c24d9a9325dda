"""Which parts of a value the code changes in place.

This is for the changes that `changes` does not follow. Order is ignored: a change anywhere
makes that part unknown everywhere. A value is followed through aliases, containers, arguments and
results. A package is trusted not to change what it is given, and so is any other code that cannot
be seen, unless it is called for no other reason.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.alternatives import options_of
from promptls.languages.javascript.budget import Exhausted
from promptls.languages.javascript.changed_paths import (
    ANYTHING,
    NOTHING,
    Changes,
    Wildcard,
    after_changes,
    inside,
    shared_by_copy,
    under,
)
from promptls.languages.javascript.declarations import (
    FUNCTIONS,
    bound_by,
    parameters_of,
)
from promptls.languages.javascript.parsing import call_of, field, parts, text, unwrapped, wrapped
from promptls.languages.javascript.uses import write_to
from promptls.languages.javascript.values import External, Function, Literal, Opaque, Value
from promptls.languages.javascript.writes import plain_write
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.javascript.module import Module
    from promptls.languages.javascript.scope import Variable

# Array methods that move items about, and those that hand them on.
_REORDERING = frozenset(
    {"pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"}
)
_VISITING = frozenset(
    {"forEach", "map", "flatMap", "filter", "some", "every", "reduce", "find", "findLast"}
    | {"at", "slice", "concat", "flat", "values", "entries", "toSorted", "toReversed"}
)
_WRITING_FUNCTIONS = frozenset(
    {"Object.assign", "Object.defineProperty", "Object.defineProperties"}
    | {"Reflect.set", "Reflect.defineProperty", "Reflect.deleteProperty"}
)
_COPYING_FUNCTIONS = frozenset(
    {"Object.assign", "Object.values", "Object.entries", "Object.fromEntries", "Object.freeze"}
    | {"Array.from"}
)
# Methods that are called for their effect, but only ever read their argument.
_READING = frozenset({"log", "debug", "info", "warn", "error", "trace", "json", "send", "defTool"})
_MOST_ROUNDS = 4
_EVERY_ITEM = Changes({(Wildcard.ANY,)})


class Mutations:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._program = module.program
        self._uses = module.uses
        # The key is the id of a variable's declaring token, or the name of a member. The negated id
        # is the key for the same variable without its plain writes.
        self._changes: dict[int | str, Changes] = {}
        # Results that are unfinished, or depend on unfinished ones. They last for one round.
        self._provisional: dict[int | str, Changes] = {}
        # What the earlier rounds of the present search have found.
        self._assumed: dict[int | str, Changes] = {}
        # How often the search has met a provisional result. A rise shows that there is a cycle.
        self._cycles = 0

    def applied(self, variable: Variable, value: Value) -> Value:
        """`value`, less the parts that the code changes in other ways than by plain writes."""
        if not self._program.is_changeable(value):
            return value
        reason = f"the code changes {code(text(variable.name))} after making it"
        uses = (each for each in self._uses.of_variable(variable) if not plain_write(each))
        return after_changes(
            value, self._cached_changes(-variable.name.id, uses), reason, self._program
        )

    def applied_to_field(self, name: str, value: Value, own: list[Node]) -> Value:
        """The plain writes among the accesses `own` are already part of `value`."""
        if not self._program.is_changeable(value):
            return value
        uses = (
            each
            for each in self._uses.of_member(name)
            if not write_to(each) and not (each in own and plain_write(each))
            if not _only_unregisters(each)
        )
        reason = f"the code changes {code(name)} after making it"
        key = own[0].id if own else name
        return after_changes(value, self._cached_changes(key, uses), reason, self._program)

    def is_changed(self, expression: Node) -> bool:
        try:
            return bool(self._changes_to(expression))
        except Exhausted:
            return True

    def _of_variable(self, variable: Variable | None) -> Changes:
        return (
            self._cached_changes(variable.name.id, self._uses.of_variable(variable))
            if variable
            else NOTHING
        )

    def _of_member(self, name: str) -> Changes:
        """Which object has the member is not tracked, so any of that name counts."""
        return self._cached_changes(
            name, (each for each in self._uses.of_member(name) if not write_to(each))
        )

    def _cached_changes(self, key: int | str, uses: Iterable[Node]) -> Changes:
        if key in self._changes:
            return self._changes[key]
        if key in self._provisional:
            self._cycles += 1
            return self._provisional[key]
        if self._provisional:
            return self._round(key, uses)
        # Code that calls itself is gone through again, until that shows no further change.
        listed = list(uses)
        for _ in range(_MOST_ROUNDS):
            before, cycles = dict(self._assumed), self._cycles
            changes = self._round(key, listed)
            found, self._provisional = self._provisional, {}
            if cycles == self._cycles or self._assumed == before:
                # All the others in the cycle are now final too.
                self._changes |= {k: v for k, v in found.items() if k not in self._changes}
                break
        else:
            changes = ANYTHING if changes else NOTHING
        self._assumed.clear()
        self._changes[key] = changes
        return changes

    def _round(self, key: int | str, uses: Iterable[Node]) -> Changes:
        """One pass over the uses. Its result is final unless it met a cycle."""
        cycles = self._cycles
        self._provisional[key] = known = self._assumed.get(key, NOTHING)
        changes = known
        try:
            for use in uses:
                changes |= self._changes_to(use)
                if changes >= ANYTHING:  # No other use could add to that.
                    changes = ANYTHING
                    break
        except (Exhausted, RecursionError):
            changes = ANYTHING
        if cycles == self._cycles:
            self._changes[key] = changes
        elif changes:
            self._provisional[key] = self._assumed[key] = changes
        return changes

    def _changes_to(self, node: Node) -> Changes:
        """The changes that are made to the value of an expression, wherever it goes."""
        budget = self._program.budget
        if not budget.enter():
            return ANYTHING
        try:
            node, parent = wrapped(node)
            return self._changes_in_parent(parent, node) if parent else NOTHING
        finally:
            budget.depth += 1

    def _changes_in_parent(self, parent: Node, node: Node) -> Changes:
        kind = parent.type
        if kind in ("member_expression", "subscript_expression"):
            return self._through_member(parent) if field(parent, "object") == node else NOTHING
        if kind == "call_expression":
            return under(Wildcard.RESULT, self._changes_to(parent))
        if kind == "arguments":
            return self._as_argument(parent, node)
        if kind in ("pair", "object", "array", "spread_element"):
            return self._in_container(parent, node)
        if kind in ("ternary_expression", "binary_expression", "sequence_expression"):
            return self._changes_to(parent)
        if kind in ("return_statement", "arrow_function"):
            return self._as_result(node)
        if kind == "for_in_statement" and field(parent, "right") == node:
            is_over_items = field(parent, "operator").type == "of"
            changes = self._of_pattern(field(parent, "left")) if is_over_items else NOTHING
            return under(Wildcard.ANY, changes)
        return self._as_assigned(parent, node)

    def _as_assigned(self, parent: Node, node: Node) -> Changes:
        if node not in (field(parent, "value"), field(parent, "right")):
            return NOTHING
        for name in ("name", "left", "pattern"):
            if target := parent.child_by_field_name(name):
                return self._of_target(target)
        return NOTHING

    def _of_target(self, target: Node) -> Changes:
        """The changes to whatever is stored in a variable, a pattern or a member."""
        if target.type == "subscript_expression":
            return inside(Wildcard.ANY, self._of_target(field(target, "object")))
        if target.type in ("member_expression", "property_identifier"):
            return self._of_member(text(field(target, "property")))
        return self._of_pattern(target)

    def _of_pattern(self, pattern: Node) -> Changes:
        if pattern.type == "identifier":
            return self._of_variable(self._uses.variable_at(pattern))
        if pattern.type.endswith("_parameter"):
            return self._of_pattern(field(pattern, "pattern"))
        changes = NOTHING
        for entry in parts(pattern) if pattern.type == "object_pattern" else [pattern]:
            if any(self._of_variable(self._uses.variable_at(name)) for name in bound_by(entry)):
                changes |= under(_step(entry.child_by_field_name("key") or entry), ANYTHING)
        return changes

    def _through_member(self, access: Node) -> Changes:
        index = access.child_by_field_name("index")
        step = _step(index or field(access, "property"))
        if write_to(access):
            keys = self._possible_keys(index) if index and step is Wildcard.ANY else []
            return Changes((each,) for each in keys or [step])
        if call := call_of(access):
            if step == "push":
                return Changes({(Wildcard.END,)})
            if step in _REORDERING:
                return _EVERY_ITEM
            if step in _VISITING:
                return self._through_visit(call, step)
        return under(step, self._changes_to(access))

    def _possible_keys(self, index: Node) -> list[str | Wildcard]:
        """Such as those of a loop over constant keys. Empty unless all are known."""
        options = options_of(self._module.value_without_mutations(index))
        keys = [e.value for e in options if isinstance(e, Literal) and isinstance(e.value, str)]
        return [*keys] if len(keys) == len(options) else []

    def _through_visit(self, call: Node, method: str | Wildcard) -> Changes:
        """An array method gives its items to a callback, and often to its result."""
        if self._of_callback(call, position=1 if method == "reduce" else 0):
            return ANYTHING
        result = self._changes_to(call)
        is_item = method in ("find", "findLast", "at")
        return ANYTHING if (result if is_item else shared_by_copy(result)) else NOTHING

    def _in_container(self, entry: Node, node: Node) -> Changes:
        kind = entry.type
        if kind in ("object", "array"):
            return inside(text(node) if kind == "object" else Wildcard.ANY, self._changes_to(entry))
        outer = entry.parent or entry
        if kind == "pair":
            is_value = field(entry, "value") == node
            return (
                inside(_step(field(entry, "key")), self._changes_to(outer)) if is_value else NOTHING
            )
        if outer.type == "object":
            return shared_by_copy(self._changes_to(outer))
        changes = self._changes_to(outer) if outer.type == "array" else NOTHING
        return ANYTHING if shared_by_copy(changes) else NOTHING

    def _as_argument(self, arguments: Node, node: Node) -> Changes:
        call = arguments.parent or arguments
        callee_node = unwrapped(field(call, "function"))
        listed = parts(arguments)
        self._program.budget.spend(len(listed))
        if call.type != "call_expression" or node not in listed:
            return NOTHING
        position = listed.index(node)
        name = text(callee_node) if field(callee_node, "object").type == "identifier" else ""
        if name in _WRITING_FUNCTIONS and position == 0:
            return _EVERY_ITEM
        if name in _COPYING_FUNCTIONS:
            return ANYTHING if shared_by_copy(self._changes_to(call)) else NOTHING
        if callee_node.type == "member_expression":
            method = text(field(callee_node, "property"))
            if method in _VISITING or method == "push":
                return self._as_argument_of_array(call, method, position)
        callee = self._module.value_without_mutations(callee_node)
        if isinstance(callee, Function):
            return self._of_parameter(callee, position)
        is_statement = call.parent is not None and call.parent.type == "expression_statement"
        is_for_effect = is_statement and position == 0 and node.type != "object"
        return ANYTHING if is_for_effect and _may_write(callee, callee_node) else NOTHING

    def _as_argument_of_array(self, call: Node, method: str, position: int) -> Changes:
        """An argument of an array method, or what a callback returns, may end up in its result."""
        if method == "push":
            array = field(unwrapped(field(call, "function")), "object")
            return inside(Wildcard.ANY, self._of_target(array))
        if method == "reduce" and position == 0:
            return under(Wildcard.RESULT, self._changes_to(call))
        if method == "reduce":
            return self._changes_to(call) | self._of_callback(call, position=0)
        if not shared_by_copy(self._changes_to(call)):
            return NOTHING
        return ANYTHING if method == "concat" else under(Wildcard.RESULT, ANYTHING)

    def _of_callback(self, call: Node, position: int) -> Changes:
        callback = next(iter(parts(field(call, "arguments"))), None)
        function = self._module.value_without_mutations(callback) if callback else None
        return self._of_parameter(function, position) if isinstance(function, Function) else NOTHING

    def _of_parameter(self, function: Function, position: int) -> Changes:
        assert isinstance(function.place, Node)
        parameters = parameters_of(function.place)
        if not parameters:
            return NOTHING
        parameter = parameters[min(position, len(parameters) - 1)]
        if position >= len(parameters) and field(parameter, "pattern").type != "rest_pattern":
            return NOTHING
        return self._program.module(function.source).mutations._of_pattern(parameter)

    def _as_result(self, node: Node) -> Changes:
        """The changes that the callers of a function make to what it returns."""
        outer = self._module.code.ancestors(node) or []
        function = next((each for each in reversed(outer) if each.type in FUNCTIONS), None)
        if function is None:
            return NOTHING
        if function.type == "function_declaration":
            name = field(function, "name")
            scope = self._module.scope_at(function)
            changes = self._of_variable(scope.find(text(name)) if scope else None)
        elif function.type == "method_definition":
            changes = self._of_member(text(field(function, "name")))
        else:
            changes = self._changes_to(function)
        return inside(Wildcard.RESULT, changes)


def _only_unregisters(access: Node) -> bool:
    """As in `remove(name) { delete this.tools[name] }`. Each entry may still be sent."""
    entry = access.parent
    write = write_to(entry) if entry and entry.type == "subscript_expression" else None
    body = write and write.parent and write.parent.parent
    if not (entry and write and body and body.parent) or field(write, "operator").type != "delete":
        return False
    if body.parent.type != "method_definition" or len(parts(body)) != 1:
        return False
    names = [text(field(each, "pattern")) for each in parameters_of(body.parent)]
    return names == [text(field(entry, "index"))]


def _step(key: Node) -> str | Wildcard:
    if key.type == "string" and "\\" not in text(key):
        return text(key)[1:-1]
    return text(key) if "property_identifier" in key.type else Wildcard.ANY


def _may_write(callee: Value, node: Node) -> bool:
    """For a function or a method of a plain name, whose code cannot be seen."""
    if text(field(node, "property")) in _READING:
        return False
    if isinstance(callee, External):
        return bool(callee.package) and all(link.arguments is None for link in callee.chain())
    return isinstance(callee, Opaque) and field(node, "object").type in ("identifier", "this")
