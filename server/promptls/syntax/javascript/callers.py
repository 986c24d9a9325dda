"""What the code inside a function sees, for each call of it in the same file."""

from collections.abc import Iterator

from tree_sitter import Node

from promptls.syntax.javascript.declarations import FUNCTIONS, parameters_of
from promptls.syntax.javascript.objects import array_value
from promptls.syntax.javascript.parsing import field, text, wrapped
from promptls.syntax.javascript.scope import Scope
from promptls.syntax.javascript.values import Array, Function


def runs_of(scope: Scope) -> Iterator[tuple[Node, Scope]]:
    """Each call of the nearest named function around `scope`, and that scope during the call."""
    function, module = scope, scope.module
    while function.parent is not None and not _name_of(function.node):
        function = function.parent
    name = _name_of(function.node)
    if function.parent is None or name is None:
        return
    for call in module.code.calls(name):
        callee, caller = module.evaluate(field(call, "function")), module.scope_at(call)
        if caller and isinstance(callee, Function) and callee.place == function.node:
            arguments = caller.evaluate(field(call, "arguments"), array_value)
            if isinstance(arguments, Array) and arguments.is_complete:
                yield call, function.parent.inner(function.node, arguments.items).down_to(scope)


def _name_of(node: Node) -> str | None:
    """None unless it is a function with a name and with parameters."""
    if node.type not in FUNCTIONS or not parameters_of(node):
        return None
    _, holder = wrapped(node)
    is_held = holder is not None and holder.type in (
        "variable_declarator",
        "public_field_definition",
    )
    name = (holder if holder and is_held else node).child_by_field_name("name")
    return text(name) if name else None
