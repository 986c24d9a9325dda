"""Names, and the values that they hold in one run of a block or function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from promptls.languages.javascript.bindings import bound_value
from promptls.languages.javascript.budget import Exhausted
from promptls.languages.javascript.changes import WriteSequence
from promptls.languages.javascript.evaluators import EVALUATORS, global_value, unsupported
from promptls.languages.javascript.instances import declared_instance
from promptls.languages.javascript.parsing import text
from promptls.languages.javascript.primitives import NotModelled, truth
from promptls.languages.javascript.unknowns import as_opaque
from promptls.languages.javascript.uses import is_constant
from promptls.languages.javascript.values import (
    UNDEFINED,
    AndOr,
    Either,
    External,
    Literal,
    Opaque,
    Primitive,
    Slot,
    Value,
)
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.javascript.context import JavaScriptContext
    from promptls.languages.javascript.module import Module


class Variable(NamedTuple):
    scope: Scope
    # The token that declares it.
    name: Node


class Scope:
    """One execution of a file, function, class body or block."""

    __slots__ = (
        *("_values", "_written_names", "arguments", "assumed", "budget", "context", "memo"),
        *("module", "node", "parent", "source", "this", "variable_override", "why_no_arguments"),
    )

    def __init__(
        self,
        module: Module,
        node: Node,
        parent: Scope | None,
        arguments: Sequence[Slot] | None = None,
    ) -> None:
        self.module: Module = module
        self.source = module.source
        self.budget = module.program.budget
        self.node = node
        self.parent = parent
        # None unless this is a function that is being called.
        self.arguments = arguments
        # Why the arguments are unknown: a spread, or an unknown object under construction.
        self.why_no_arguments = ""
        # For a function: the outcome of each test that guards the call being read.
        self.assumed: dict[str, bool] | None = None
        # By node id, what must be made only once: a pattern, a class, or a written variable's
        # value.
        self.memo: dict[int, Value] = {}
        self._values: dict[str, Value] = {}
        # The variables whose value depends on where they are read. `_values` has the initial one.
        self._written_names: tuple[str, ...] = ()
        # It is notified when code reads a parameter or loop variable that has no value here.
        self.context: JavaScriptContext | None = None
        # For the body of a class.
        self.this: Value | None = None
        # A variable's name and its value so far, while a write to it is evaluated.
        self.variable_override: tuple[str, Value] | None = None

    def inner(self, node: Node, arguments: Sequence[Slot] | None = None) -> Scope:
        return Scope(self.module, node, self, arguments)

    def with_variable(self, name: str, value: Value) -> Scope:
        """This scope, for code that sees `value` in the variable."""
        if not name:
            return self
        scope = Scope(self.module, self.node, self)
        scope.variable_override, scope.this = (name, value), self.this
        return scope

    def down_to(self, static: Scope | None) -> Scope:
        """Given a scope of the module that lies inside this one, the same block in this run."""
        blocks = []
        while static is not None and static.node != self.node:
            blocks.append(static.node)
            static = static.parent
        scope = self
        for block in reversed(blocks):
            scope = scope.inner(block)
        return scope

    def evaluate(self, node: Node, how: Callable[[Scope, Node], Value] | None = None) -> Value:
        """All recursion passes through here, where the budget bounds it."""
        budget = self.budget
        if not budget.enter():
            return self.opaque(node, budget.reason)
        try:
            return (how or EVALUATORS.get(node.type, unsupported))(self, node)
        except NotModelled as error:
            if isinstance(error.cause, Opaque | External):
                return as_opaque(error.cause, self.source, node)
            return unsupported(self, node)
        except (Exhausted, RecursionError):
            return self.opaque(node, budget.reason)
        finally:
            budget.depth += 1

    def budgeted(self, compute: Callable[[Node], Value]) -> Callable[[Node], Value]:
        """Makes a lazy computation go through `evaluate`, for its budget and error handling."""
        return lambda node: self.evaluate(node, lambda _, place: compute(place))

    def slot(self, node: Node, key: Node | None = None) -> Slot:
        return Slot(self.source, node, self.evaluate, key)

    def literal(self, node: Node, value: Primitive) -> Literal:
        return Literal(self.source, node, value)

    def opaque(self, node: Node, reason: str) -> Opaque:
        return Opaque(self.source, node, reason)

    def contents(self, value: Value) -> Value:
        return self.module.program.contents(value)

    def truth(self, value: Value) -> bool | None:
        if isinstance(value, External) and self.module.program.packages.is_object(value):
            return True
        # Only one level is looked at, since `b` may call the function that it stands in.
        if isinstance(value, AndOr) and truth(value.branches[1].value) is value.deciding_truth:
            return value.deciding_truth
        return truth(self.contents(value))

    def find(self, name: str) -> Variable | None:
        scope: Scope | None = self
        while scope is not None:
            if not scope.variable_override and (
                tokens := self.module.declarations(scope.node).get(name)
            ):
                return Variable(scope, tokens[0])
            scope = scope.parent
        return None

    def variable(self, token: Node) -> Value:
        """The value of the name that `token` spells."""
        name = text(token)
        found = self.find(name)
        if found is None:
            return global_value(self, token, name)
        home = found.scope
        value = home._values.get(name) or home._define(name, found)
        return self._after_writes(found, token, value) if name in home._written_names else value

    def _define(self, name: str, variable: Variable) -> Value:
        """Computes and caches the initial value of a variable that this scope declares."""
        token, values, module = variable.name, self._values, self.module
        values[name] = self.opaque(token, f"{code(name)} is defined in terms of itself")
        declaration = token.parent or token
        if module.code.is_in_broken_statement(token):
            value: Value = self.opaque(token, f"{code(name)} has a syntax error")
        elif module.uses.is_reassigned(variable):
            value = self.opaque(token, f"{code(name)} is reassigned")
        else:
            value = self.evaluate(token, bound_value)
        may_be_written = not is_constant(token) or module.program.is_changeable(value)
        if not (may_be_written and module.uses.plain_writes(variable)):
            value = self._as_declared(variable, value)
        else:
            self._written_names += (name,)
            if declaration.type == "variable_declarator" and not declaration.child_by_field_name(
                "value"
            ):
                value = self.literal(token, UNDEFINED)
        values[name] = value
        return value

    def _after_writes(self, variable: Variable, token: Node, initial: Value) -> Value:
        """The variable's value at `token`, after the plain writes that may come before it."""
        home, name, module = variable.scope, text(token), self.module
        scope: Scope | None = self
        while scope and scope is not home:
            if scope.variable_override and scope.variable_override[0] == name:
                return scope.variable_override[1]
            scope = scope.parent
        if module.uses.is_reassigned(variable):
            return self.opaque(token, f"{code(name)} is reassigned")
        if token.id not in self.memo:
            self.memo[token.id] = self.opaque(token, f"{code(name)} is defined in terms of itself")
            use = None if token == variable.name else token
            writes = module.uses.plain_writes(variable)
            assignments = WriteSequence(home, name, writes, self, use)
            is_loop_state = assignments.is_written_in_unbounded_loop
            # An agent's main loop has many variables, each set under conditions that read the
            # others. Following one through the rest takes exponential time, and settles nothing.
            if is_loop_state and home in module.loops_under_way:
                del self.memo[token.id]
                return self.opaque(token, f"a loop changes {code(name)}")
            module.loops_under_way.append(home if is_loop_state else None)
            try:
                value = assignments.applied_to(initial)
            finally:
                module.loops_under_way.pop()
            self.memo[token.id] = home._as_declared(variable, value)
        return self.memo[token.id]

    def _as_declared(self, variable: Variable, value: Value) -> Value:
        """Uses the declared type of an unknown value, and applies changes made to a known one."""
        if isinstance(value, Opaque) and not isinstance(value, Either):
            value = declared_instance(self, variable.name, value) or value
        return self.module.mutations.applied(variable, value)
