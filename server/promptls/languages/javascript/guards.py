"""Whether the code around a place lets a run get there."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.declarations import FUNCTIONS
from promptls.languages.javascript.parsing import (
    STATEMENT_LISTS,
    contains,
    field,
    parts,
    text,
    unwrapped,
)
from promptls.languages.javascript.primitives import are_identical, is_nullish
from promptls.languages.javascript.values import Literal

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

BRANCHING = ("if_statement", "ternary_expression", "switch_body")
# A name or a member, alone or compared with a string.
_FLAG_TEST = r"""(\w+)[\w.?]*(?:\s*[!=]==?\s*["'][^"']*["'])?"""
_EXITS = ("return_statement", "throw_statement", "break_statement", "continue_statement")
_MAY_SKIP = ("while_statement", "for_statement", "catch_clause", "do_statement")


def is_reached(node: Node, scope: Scope) -> bool | None:
    """In the run that `scope` belongs to. None if that depends on something unknown."""
    verdict: bool | None = True
    for outer in reversed(scope.module.code.ancestors(node) or ()):
        while scope.parent and not contains(scope.node, outer):
            scope = scope.parent
        entered = enters(outer, node, scope, may_assume=False)
        if entered is False:
            return False
        verdict, node = verdict and entered, outer
    return verdict


def enters(outer: Node, inner: Node, scope: Scope, may_assume: bool = True) -> bool | None:
    """Whether running `outer` runs `inner`, which is one of its children."""
    kind = outer.type
    if kind in ("if_statement", "ternary_expression") and inner != field(outer, "condition"):
        is_true = scope.truth(scope.evaluate(field(outer, "condition")))
        if is_true is None and may_assume:
            is_true = assumed_truth(field(outer, "condition"), scope)
        return None if is_true is None else is_true == (inner == field(outer, "consequence"))
    if kind == "binary_expression" and inner == field(outer, "right"):
        return _takes_right(outer, scope)
    if kind == "switch_body":
        entry = entry_case(outer, scope)
        cases = parts(outer)
        if entry is None or inner not in cases:
            return None
        position = cases.index(inner)
        return position >= entry and not any(map(leaves, cases[entry:position]))
    if kind in STATEMENT_LISTS:
        return _gets_past(list(takewhile(inner.__ne__, outer.named_children)), scope)
    return None if kind in _MAY_SKIP else True


def assume_reached(node: Node, scope: Scope) -> None:
    """Records the outcomes that the tests around `node` must have for it to be reached.

    if (strict) schema.additionalProperties = false
    if (strict) send(schema)  // Here the line above has run, though `strict` is unknown.
    """
    run = _run_around(scope)
    if run is None or run.assumed is not None:
        return
    run.assumed = {}
    for condition, outcome in _conditions_to(node, run.node, scope):
        test, is_negated = _plain_test(condition)
        match = re.fullmatch(_FLAG_TEST, test)
        variable = scope.find(match[1]) if match else None
        uses = scope.module.uses
        is_written = variable and (uses.is_reassigned(variable) or uses.plain_writes(variable))
        if match and not is_written:
            run.assumed[test] = outcome != is_negated


def assumed_truth(condition: Node, scope: Scope) -> bool | None:
    run = _run_around(scope)
    if run is None or not run.assumed:
        return None
    test, is_negated = _plain_test(condition)
    return run.assumed[test] != is_negated if test in run.assumed else None


def _run_around(scope: Scope | None) -> Scope | None:
    while scope and (scope.variable_override or scope.node.type not in FUNCTIONS):
        scope = scope.parent
    return scope


def _conditions_to(node: Node, function: Node, scope: Scope) -> Iterator[tuple[Node, bool]]:
    for outer in reversed(scope.module.code.ancestors(node) or ()):
        if outer == function:
            return
        if outer.type in ("if_statement", "ternary_expression") and node != field(
            outer, "condition"
        ):
            yield field(outer, "condition"), node == field(outer, "consequence")
        for each in takewhile(
            node.__ne__, outer.named_children if outer.type in STATEMENT_LISTS else ()
        ):
            if each.type == "if_statement" and leaves(field(each, "consequence")):
                yield field(each, "condition"), False
        node = outer


def _plain_test(condition: Node) -> tuple[str, bool]:
    """Without a leading `!`, and whether it has one."""
    condition = unwrapped(condition)
    is_negated = field(condition, "operator").type == "!"
    return text(unwrapped(field(condition, "argument")) if is_negated else condition), is_negated


def entry_case(body: Node, scope: Scope) -> int | None:
    """The position of the case at which a `switch` starts, which is past the end if none fits."""
    cases = parts(body)
    chosen = scope.evaluate(field(body.parent or body, "value"))
    for index, case in enumerate(cases):
        if case.type == "switch_case":
            label = scope.evaluate(field(case, "value"))
            if not (isinstance(chosen, Literal) and isinstance(label, Literal)):
                return None
            if are_identical(chosen.value, label.value):
                return index
    return next((i for i, each in enumerate(cases) if each.type == "switch_default"), len(cases))


def leaves(statement: Node, exits: tuple[str, ...] = _EXITS) -> bool:
    """Whether it always ends by jumping elsewhere."""
    while statement.type in STATEMENT_LISTS and parts(statement):
        statement = parts(statement)[-1]
    return statement.type in exits


def has_keyword_inside(scope: Scope, statement: Node, keyword: str) -> bool:
    """Not counting the functions inside it."""
    code = scope.module.code
    for token in code.tokens(keyword, statement):
        scope.budget.spend(1)
        within = (
            n for n in code.ancestors(token) or () if contains(statement, n) and n != statement
        )
        if not any(node.type in FUNCTIONS for node in within):
            return True
    return False


def _takes_right(expression: Node, scope: Scope) -> bool | None:
    symbol = field(expression, "operator").type
    if symbol not in ("&&", "||", "??"):
        return True
    left = scope.evaluate(field(expression, "left"))
    is_true = scope.truth(left)
    if is_true is None:
        return None
    return is_nullish(left) if symbol == "??" else is_true == (symbol == "&&")


def _gets_past(statements: list[Node], scope: Scope) -> bool | None:
    """Whether a run gets past the early exits among these statements.

    An undecided `if (…) throw` is ignored: it rejects bad input, and chooses no other request.
    """
    verdict: bool | None = True
    for each in statements:
        if each.type == "if_statement" and leaves(branch := field(each, "consequence")):
            is_true = scope.truth(scope.evaluate(field(each, "condition")))
            if is_true:
                return False
            if is_true is None and not leaves(branch, ("throw_statement",)):
                verdict = None
    return verdict
