"""Calls of the program's own functions.

Only the ways to each `return` are followed. What a body does to a variable is worked out when that
variable is read; see `changes`.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.alternatives import one_of, options_of
from promptls.languages.javascript.declarations import parameters_of
from promptls.languages.javascript.guards import entry_case, has_keyword_inside, leaves
from promptls.languages.javascript.parsing import LOOPS, call_of, field, has_keyword, parts, text
from promptls.languages.javascript.primitives import NotModelled
from promptls.languages.javascript.unknowns import is_from_parameter
from promptls.languages.javascript.values import (
    UNDEFINED,
    Either,
    Function,
    Literal,
    Object,
    Opaque,
    Value,
)

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

# A function that loops over all its argument's keys is generic, and not written for schemas.
_LOOP_OVER_ALL_KEYS = rb"\bObject\.(?:entries|keys)\(\w+\)"


def function_value(scope: Scope, function: Node) -> Function:
    is_shared = scope is scope.module.scope and _takes_and_returns_string(function)
    return Function(scope, function, _text_result if is_shared else _result)


def _takes_and_returns_string(function: Node) -> bool:
    """Whether its signature is `(text: string): string`."""
    parameters = parameters_of(function)
    if len(parameters) != 1:
        return False
    types = parameters[0].child_by_field_name("type"), function.child_by_field_name("return_type")
    return all(each and text(each).lstrip(": ") == "string" for each in types)


def _text_result(scope: Scope, function: Node) -> Value:
    """The result of a `(text: string): string` function, which can be slow to evaluate.

    Once an argument has given an unknown result, the function is not evaluated for it again.
    """
    given = scope.arguments[0].value if scope.arguments else None
    if not isinstance(given, Literal | Opaque) or isinstance(given, Either):
        return _result(scope, function)
    key = function.id, given.value if isinstance(given, Literal) else None
    if key not in scope.module.unknown_texts:
        result = _result(scope, function)
        if all(isinstance(each, Literal) for each in options_of(result)):
            return result
        scope.module.unknown_texts.add(key)
    reason = "its text is made at run time"
    return Opaque(scope.source, function, reason, is_from_parameter(given))


def _result(scope: Scope, function: Node) -> Value:
    body = field(function, "body")
    if body.has_error:
        return scope.opaque(function, "the function that makes it has a syntax error")
    if has_keyword(function, "*"):
        raise NotModelled
    # Recursion that no known condition stops would never end.
    undecided = scope.module.program.undecided_calls
    walked = _recursive_argument(scope, function)
    # On something unknown it would take every branch at every level, and still tell nothing.
    is_unknown_tree = walked and all(isinstance(each, Opaque) for each in options_of(walked))
    if undecided.count(function) > 1 or is_unknown_tree:
        return scope.opaque(function, "the function that makes it calls itself")
    if body.type != "statement_block":
        return scope.evaluate(body)
    returns, depth = _Returns(function), len(undecided)
    try:
        if returns.run(scope, body):
            returns.values.append(scope.literal(function, UNDEFINED))
    finally:
        del undecided[depth:]
    if not returns.values:
        return scope.opaque(function, "the function that makes it throws")
    result = one_of(returns.cause, returns.values) if returns.cause else returns.values[0]
    return walked if walked and _is_sanitizer(scope, function, walked, result) else result


def _recursive_argument(scope: Scope, function: Node) -> Value | None:
    """The only argument of a function that calls itself, as one does to go through a tree."""
    name, arguments = function.child_by_field_name("name"), scope.arguments or ()
    if name is None or len(arguments) != 1 or len(parameters_of(function)) != 1:
        return None
    uses = scope.module.code.tokens(text(name), field(function, "body"))
    return arguments[0].value if any(map(call_of, uses)) else None


def _is_sanitizer(scope: Scope, function: Node, given: Value, result: Value) -> bool:
    """Whether the function only redacts or trims any data, and may return its argument as it is.

    The copy that it makes cannot be worked out. It is taken to be the argument, since a function
    that treats all keys alike is not meant to change a schema.
    """
    results = options_of(result)
    copies = (each for each in results if each is not given)
    is_unseen = all(isinstance(e, Opaque) or (isinstance(e, Object) and e.rest) for e in copies)
    return (
        given in results
        and is_unseen
        and bool(re.search(_LOOP_OVER_ALL_KEYS, function.text or b""))
    )


class _Returns:
    """All that one call may return."""

    def __init__(self, function: Node) -> None:
        self._function = function
        self.values: list[Value] = []
        # The first unknown that decides between them.
        self.cause: Value | None = None

    def run(self, scope: Scope, statement: Node) -> bool:
        """Whether the statement after this one may run."""
        scope.budget.spend(1)
        kind = statement.type
        if kind == "return_statement":
            returned = parts(statement)
            undefined = scope.literal(statement, UNDEFINED)
            self.values.append(scope.evaluate(returned[0]) if returned else undefined)
        if kind in ("return_statement", "throw_statement"):
            return False
        if kind in ("statement_block", "else_clause"):
            inner = scope.inner(statement) if kind == "statement_block" else scope
            return all(self.run(inner, each) for each in statement.named_children)
        if not kind.endswith("_statement") or not has_keyword_inside(scope, statement, "return"):
            return True
        if kind == "if_statement":
            return self._run_if(scope, statement)
        if kind == "switch_statement":
            return self._run_switch(scope, statement)
        self._note_undecided(scope, scope.opaque(statement, "its function may take several paths"))
        if kind in LOOPS:
            self.run(scope.inner(statement), field(statement, "body"))
            return True
        if kind != "try_statement":
            raise NotModelled
        clauses = [statement, *statement.named_children[1:]]
        return any([self.run(scope.inner(each), field(each, "body")) for each in clauses])  # noqa: C419

    def _run_if(self, scope: Scope, statement: Node) -> bool:
        condition = scope.evaluate(field(statement, "condition"))
        is_true = scope.truth(condition)
        if is_true is None:
            self._note_undecided(scope, condition)
        goes_on = False
        for name, wanted in (("consequence", True), ("alternative", False)):
            if is_true in (None, wanted):
                branch = statement.child_by_field_name(name)
                goes_on |= branch is None or self.run(scope, branch)
        return goes_on

    def _run_switch(self, scope: Scope, statement: Node) -> bool:
        body = field(statement, "body")
        cases, entry, inner = parts(body), entry_case(body, scope), scope.inner(body)
        if entry is None or has_keyword_inside(scope, statement, "break"):
            self._note_undecided(scope, scope.evaluate(field(statement, "value")))
        goes_on = entry is None and all(each.type != "switch_default" for each in cases)
        falls_through = True
        for case in cases[entry or 0 :]:
            if not falls_through and entry is not None:
                break
            ends = all(self.run(inner, each) for each in case.children_by_field_name("body"))
            goes_on |= has_keyword_inside(scope, case, "break")
            falls_through = ends and not leaves(case)
        return goes_on or falls_through

    def _note_undecided(self, scope: Scope, cause: Value) -> None:
        if self.cause is None:
            self.cause = cause
            scope.module.program.undecided_calls.append(self._function)
