"""How each kind of node is evaluated. Any other kind is unknown."""

import ast
from collections.abc import Callable
from typing import Any, get_args

from promptls.languages.python import calls, containers, operators
from promptls.languages.python.attributes import attribute
from promptls.languages.python.guards import truth_of_test
from promptls.languages.python.scopes import Comprehension, FunctionNode
from promptls.languages.python.values import Constant, Place, Value, either
from promptls.languages.python.variables import bound_value, read_name


def _constant(place: Place, node: ast.Constant) -> Value:
    return Constant(place, node.value)


def _name(place: Place, node: ast.Name) -> Value:
    return read_name(place, node.id)


def _parameter(place: Place, _: ast.arg) -> Value:
    return bound_value(place, place)


def _attribute(place: Place, node: ast.Attribute) -> Value:
    return attribute(place.frame.evaluate(node.value), node.attr, place)


def _inner_value(place: Place, node: ast.Await | ast.NamedExpr) -> Value:
    return place.frame.evaluate(node.value)


def _conditional(place: Place, node: ast.IfExp) -> Value:
    branches = {True: [node.body], False: [node.orelse], None: [node.body, node.orelse]}
    frame = place.frame
    return either(place, map(frame.evaluate, branches[truth_of_test(frame, node.test)]))


# A function gives None if it cannot tell the value.
EVALUATORS: dict[type, Callable[[Place, Any], Value | None]] = {
    ast.Constant: _constant,
    ast.Name: _name,
    ast.arg: _parameter,
    ast.Attribute: _attribute,
    ast.Call: calls.evaluate,
    ast.IfExp: _conditional,
    **dict.fromkeys((ast.Await, ast.NamedExpr), _inner_value),
    **dict.fromkeys((*get_args(FunctionNode), ast.ClassDef), calls.define),
    **dict.fromkeys((ast.List, ast.Tuple, ast.Set), containers.sequence),
    **dict.fromkeys(get_args(Comprehension), containers.comprehension),
    ast.Dict: containers.dictionary,
    ast.Subscript: containers.subscript,
    ast.BinOp: operators.binary,
    ast.UnaryOp: operators.unary,
    ast.BoolOp: operators.and_or,
    ast.Compare: operators.comparison,
    ast.JoinedStr: operators.f_string,
}
