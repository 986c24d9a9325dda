"""The conditions under which a piece of code is reached."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING

from promptls.languages.python.narrowing import narrow
from promptls.languages.python.scopes import Scopes, Variable, once_per_file
from promptls.languages.python.values import Place, truth_of

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame

# A test, and the outcome that leads to the code. None if neither outcome decides that.
_Guard = tuple[ast.expr, bool | None]


def is_reached(place: Place) -> bool | None:
    """False if this run certainly takes another branch, or returns before. None if it may."""
    verdict: bool | None = True
    frame, node = place
    for test, wanted in _guards(frame.scopes, node, frame.scope):
        truth = None if wanted is None else truth_of(frame.evaluate(test))
        if truth is None:
            verdict = None
        elif truth is not wanted:
            return False
    return verdict


def assume_reached(place: Place) -> None:
    """Records the outcomes that the tests around `place` must have for it to be reached.

    if strict: schema["additionalProperties"] = False
    if strict: send(schema)  # Here the line above has run, though `strict` is unknown.
    """
    frame, node = place
    guards = _guards(frame.scopes, node, frame.scope)
    narrow(frame, guards)
    for test, wanted in guards:
        variables = _variables_of_flag(frame.scopes, test)
        if wanted is None or variables is None:
            continue
        changes = map(frame.module.mutations.changes_to, variables)
        if not any(change.is_direct for each in changes for change in each):
            text, is_negated = _plain_test(frame.scopes, test)
            frame.assumed[text] = wanted != is_negated


def truth_of_test(frame: Frame, test: ast.expr) -> bool | None:
    truth = truth_of(frame.evaluate(test))
    if truth is not None or not frame.assumed:
        return truth
    text, is_negated = _plain_test(frame.scopes, test)
    return frame.assumed[text] != is_negated if text in frame.assumed else None


@once_per_file
def _plain_test(_: Scopes, test: ast.expr) -> tuple[str, bool]:
    """Without a leading `not`, and whether it has one."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return ast.dump(operand), True
    return ast.dump(test), False


@once_per_file
def _variables_of_flag(scopes: Scopes, test: ast.expr) -> list[Variable] | None:
    """None unless it only compares or tests names and attributes that are not set twice."""
    variables: list[Variable] = []
    for node in ast.walk(test):
        if isinstance(node, ast.Name):
            variables += filter(None, [scopes.variable(node.id, node)])
        elif isinstance(node, ast.Attribute):
            stores = (
                e for e in scopes.attributes.get(node.attr, ()) if isinstance(e.ctx, ast.Store)
            )
            if any(scopes.scope_of(each) is scopes.scope_of(node) for each in stores):
                return None
        elif isinstance(node, ast.Call | ast.Subscript | ast.In | ast.NotIn | ast.NamedExpr):
            return None
    return None if any(each.bindings[1:] for each in variables) else variables


@once_per_file
def _guards(scopes: Scopes, node: ast.AST, scope: ast.AST) -> list[_Guard]:
    guards: list[_Guard] = []
    for parent, child in scopes.ancestors(node):
        if isinstance(parent, ast.IfExp) and child is not parent.test:
            guards.append((parent.test, child is parent.body))
        elif isinstance(parent, ast.If) and child is not parent.test:
            guards.append((parent.test, child in parent.body))
        elif isinstance(parent, ast.Match) and isinstance(child, ast.match_case):
            guards += _case_guards(parent, child)
        if isinstance(child, ast.stmt) and not isinstance(parent, ast.Module):
            for block in (getattr(parent, "body", []), getattr(parent, "orelse", [])):
                guards += _early_returns(block[: block.index(child)]) if child in block else ()
        if parent is scope:
            break
    return guards


def _early_returns(statements: list[ast.stmt]) -> Iterator[_Guard]:
    for statement in statements:
        while isinstance(statement, ast.If) and isinstance(statement.body[-1], ast.Return):
            yield statement.test, False
            if not statement.orelse:
                break
            statement = statement.orelse[0]


def _case_guards(match: ast.Match, case: ast.match_case) -> Iterator[_Guard]:
    for earlier in match.cases[: match.cases.index(case)]:
        test = _comparison(match.subject, earlier.pattern)
        yield (test, False) if test and not earlier.guard else (match.subject, None)
    if test := _comparison(match.subject, case.pattern):
        yield test, True
    elif not isinstance(case.pattern, ast.MatchAs) or case.pattern.pattern:
        yield match.subject, None
    if case.guard:
        yield case.guard, True


def _comparison(subject: ast.expr, pattern: ast.pattern) -> ast.expr | None:
    """`case "a" | "b":` is `subject == "a" or subject == "b"`. Other patterns have no such test."""
    options = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
    tests: list[ast.expr] = [
        ast.copy_location(ast.Compare(subject, [ast.Eq()], [each.value]), each)
        for each in options
        if isinstance(each, ast.MatchValue)
    ]
    if len(tests) < len(options):
        return None
    return ast.copy_location(ast.BoolOp(ast.Or(), tests), pattern) if tests[1:] else tests[0]
