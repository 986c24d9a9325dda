"""`for (… of …)` and the callbacks of array methods, over items that are known."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.contexts import CallContext
from promptls.languages.javascript.alternatives import each_possible, one_of, options_in
from promptls.languages.javascript.objects import possible_items
from promptls.languages.javascript.parsing import callee_of, field, parts, text, unwrapped
from promptls.languages.javascript.unknowns import OpaqueMember
from promptls.languages.javascript.values import Either, Literal, Opaque, Slot, Value

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

_VISITING_METHODS = ("forEach", "map", "flatMap", "filter", "some", "every", "find")


def iterable_of(node: Node) -> Node | None:
    """What a loop, or a callback that is written in the call of an array method, goes through."""
    if node.type == "for_in_statement":
        return field(node, "right") if field(node, "operator").type == "of" else None
    is_function = node.type in ("arrow_function", "function_expression")
    return visited_by(node) if is_function else None


def visited_by(node: Node) -> Node | None:
    """The `list` of `list.map(node)`."""
    arguments = node.parent
    call = arguments.parent if arguments and arguments.type == "arguments" else None
    if not arguments or not call:
        return None
    method = unwrapped(callee_of(call))
    is_visiting = text(field(method, "property")) in _VISITING_METHODS
    return field(method, "object") if is_visiting and parts(arguments)[0] == node else None


def items_for(scope: Scope, iterable: Node) -> list[tuple[Slot, bool]]:
    """Each item that it may have, and whether it certainly does."""
    return each_possible(possible_items(scope, scope.evaluate(iterable)))


def current_item(loop: Scope, iterable: Node) -> Value:
    """The item of this turn or, if no turn was chosen, any of them."""
    if loop.arguments:
        return loop.arguments[0].value
    return item_of(loop.parent or loop, iterable, loop.context)


def item_of(scope: Scope, iterable: Node, context: CallContext | None) -> Value:
    items = [item for item, _ in items_for(scope, iterable)]
    # A list built in branches repeats its few constants many times. One turn for each will do.
    options = options_in(Slot.of(Either(scope.source, iterable, "", items)))
    if all(type(each.value) in (Literal, Opaque, OpaqueMember) for each in options):
        items = options
    if context and (chosen := context.item_of(scope.module.site(iterable), items)):
        return chosen.value
    cause = scope.opaque(iterable, "it differs with each turn of a loop")
    return one_of(cause, (item.value for item in items))
