"""The parameters from which an unknown value is computed.

Nothing is recorded during evaluation. A frame caches the value of each node, so the parameters are
found afterwards, by walking back through the evaluated parts of the value's expression.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from promptls.languages.python.values import (
    Call,
    Dictionary,
    Either,
    Gap,
    Instance,
    Items,
    Member,
    Opaque,
    Place,
    Value,
    options_of,
)
from promptls.model.reasons import Parameter


def parameters_behind(value: Value) -> Iterator[Parameter]:
    pending, seen = [value], {value}
    for each in pending:
        if parameter := _as_parameter(each):
            yield parameter
        else:
            new = [cause for cause in dict.fromkeys(_causes(each)) if cause not in seen]
            pending += new
            seen.update(new)


def _as_parameter(value: Value) -> Parameter | None:
    frame, node = value.place
    if isinstance(value, Opaque) and value.cause:
        return None
    if isinstance(value, Instance) and value.context:
        return Parameter(value.of.place.node)
    if (
        not isinstance(node, ast.arg)
        or not frame.context
        or not isinstance(value, Opaque | Instance)
    ):
        return None
    if isinstance(value, Instance) and value.is_class_itself:
        return Parameter(value.of.place.node)
    return Parameter(
        frame.constructed_class.node if frame.constructed_class else frame.scope, node.arg
    )


def _causes(value: Value) -> Iterator[Value]:
    match value:
        case Member(owner=owner):
            yield owner
        case Dictionary(rest=Opaque() as rest):
            yield rest
        case Items(items=items):
            yield from (each.value for each in items if type(each) is Gap)
        case Either(options=options):
            yield from options
            yield from (test for each in options for test in _conditions(each.place))
            if not isinstance(value.place.node, ast.Attribute):  # Its options say all.
                yield from _evaluated_parts(value.place)
        case Opaque(cause=Value() as cause):
            yield cause
        case Opaque() | Instance(call=None) if isinstance(value.place.node, ast.arg):
            yield from value.place.frame.unknown_arguments
        case Opaque() | Instance(call=None) | Call():
            yield from _evaluated_parts(value.place)


def _evaluated_parts(place: Place) -> Iterator[Value]:
    frame, node = place
    for child in ast.iter_child_nodes(node):
        if part := frame.known_value(child):
            yield from options_of(part)
        elif isinstance(child, ast.keyword | ast.Starred | ast.FormattedValue):
            yield from _evaluated_parts(Place(frame, child))


def _conditions(place: Place) -> Iterator[Value]:
    """The conditions of the `if` statements that lead to a place."""
    frame, node = place
    for parent, _ in frame.scopes.ancestors(node):
        if isinstance(parent, ast.If) and (test := frame.known_value(parent.test)):
            yield test
