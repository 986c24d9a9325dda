"""Functions that pick a class when the code runs, and declare its base: `-> type[Base]`."""

from __future__ import annotations

import ast

from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.scopes import Scopes
from promptls.languages.python.values import (
    Call,
    Constant,
    Function,
    Opaque,
    Value,
    either,
    options_of,
)


class SomeSubclass(Opaque):
    """An unknown class of which only the base is known."""

    def __init__(self, call: Call, base: Class) -> None:
        super().__init__(call.place)
        self.base = base
        given = [*call.positional, *call.keywords.members.values()]
        # If only constants choose it, it is always the same one.
        self.is_fixed = bool(given) and all(isinstance(each.value, Constant) for each in given)


def with_declared_class(result: Value, function: Function, call: Call) -> Value:
    """Adds "some subclass of `Base`" to the result of a function declared `-> type[Base]`.

    That happens only in the program that searches for callers, so it is never taken for a schema.
    """
    frame, node = function.place
    declared = _declared_base(node) if frame.program.ignores_mutations else None
    if declared is None or all(isinstance(each, Class) for each in options_of(result)):
        return result
    base = unsubscripted(frame.evaluate(declared))
    return (
        either(call.place, [result, SomeSubclass(call, base)])
        if isinstance(base, Class)
        else result
    )


def loader_declaring(mention: ast.expr, scopes: Scopes) -> ast.AST | None:
    """The function in whose `-> type[Base]` this is the `Base`."""
    statement = scopes.statement_of(mention)
    return statement if _declared_base(statement) is mention else None


def _declared_base(function: ast.AST) -> ast.expr | None:
    returns = getattr(function, "returns", None)
    for each in ast.walk(returns) if isinstance(returns, ast.Subscript | ast.BinOp) else ():
        match each:
            case ast.Subscript(value=ast.Name("type" | "Type") | ast.Attribute(attr="Type")):
                return each.slice.value if isinstance(each.slice, ast.Subscript) else each.slice
    return None
