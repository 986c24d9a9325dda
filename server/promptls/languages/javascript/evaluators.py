"""How each kind of expression is evaluated."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.alternatives import for_each, one_of, options_of
from promptls.languages.javascript.functions import function_value
from promptls.languages.javascript.guards import assumed_truth
from promptls.languages.javascript.instances import (
    class_value,
    instance_of,
    super_value,
    this_value,
)
from promptls.languages.javascript.objects import (
    any_member,
    array_literal,
    array_value,
    member,
    object_value,
    text_of,
)
from promptls.languages.javascript.parsing import (
    CALLS,
    NAMES,
    WRAPPERS,
    callee_of,
    field,
    parts,
    text,
    unwrapped,
)
from promptls.languages.javascript.primitives import (
    MAX_SAFE_INTEGER,
    NotModelled,
    combine,
    is_nullish,
    parse_number,
    primitive_of,
    unescape,
)
from promptls.languages.javascript.standard_library import call_builtin, call_method, template_text
from promptls.languages.javascript.unknowns import OpaqueMember, why_unknown
from promptls.languages.javascript.values import (
    UNDEFINED,
    AndOr,
    Array,
    Class,
    Either,
    External,
    Function,
    Literal,
    Map,
    Opaque,
    Primitive,
    RegExp,
    Slot,
    Value,
)
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

_CONSTANTS: dict[str, Primitive] = {
    "true": True,
    "false": False,
    "null": None,
    "undefined": UNDEFINED,
    "NaN": math.nan,
    "Infinity": math.inf,
}
_NUMBER_CONSTANTS = {"MAX_SAFE_INTEGER": MAX_SAFE_INTEGER, "MIN_SAFE_INTEGER": -MAX_SAFE_INTEGER}
_TYPE_NAMES = {str: "string", int: "number", float: "number", bool: "boolean"}


def unsupported(scope: Scope, node: Node) -> Value:
    if node.has_error:
        return scope.opaque(node, "it has a syntax error")
    start = scope.source.span(node.start_byte, min(node.end_byte, node.start_byte + 100))
    return scope.opaque(node, f"only running {code(start.first_line().text)} would tell its value")


def global_value(scope: Scope, node: Node, name: str) -> Value:
    if name in _CONSTANTS:
        return scope.literal(node, _CONSTANTS[name])
    return External(scope.source, node, "", External(scope.source, node, ""), name)


def _constant(scope: Scope, node: Node) -> Value:
    return Literal(scope.source, node, _CONSTANTS[node.type])


def _name(scope: Scope, node: Node) -> Value:
    return scope.variable(node)


def _string(scope: Scope, node: Node) -> Value:
    return Literal(scope.source, node, unescape(text(node)[1:-1]))


def _number(scope: Scope, node: Node) -> Value:
    return Literal(scope.source, node, parse_number(text(node)))


def _template(scope: Scope, node: Node) -> Value:
    return Literal(scope.source, node, template_text(scope, node, unescape))


def _regex(scope: Scope, node: Node) -> Value:
    pattern, _, flags = text(node)[1:].rpartition("/")
    return RegExp(scope.source, node, pattern, flags)


def _wrapper(scope: Scope, node: Node) -> Value:
    return scope.evaluate(unwrapped(node))


def _member(scope: Scope, node: Node) -> Value:
    owner, key = scope.evaluate(field(node, "object")), text(field(node, "property"))
    if key in _NUMBER_CONSTANTS and isinstance(owner, External) and owner.name == "Number":
        return scope.literal(node, _NUMBER_CONSTANTS[key])
    return member(scope, owner, key, node)


def _subscript(scope: Scope, node: Node) -> Value:
    owner, key = scope.evaluate(field(node, "object")), scope.evaluate(field(node, "index"))
    keys = options_of(scope.contents(key))
    if not all(isinstance(each, Literal) for each in keys):
        return any_member(scope, owner, key, node)
    return one_of(key, (member(scope, owner, text_of(scope, each), node) for each in keys))


def _call(scope: Scope, node: Node) -> Value:
    """Also a `new`, and a tagged template."""
    callee = unwrapped(callee_of(node))
    if callee.type != "member_expression":
        return _apply(scope, node, scope.evaluate(callee))
    return _call_member(scope, node, scope.evaluate(field(callee, "object")))


def _call_member(scope: Scope, node: Node, owner: Value) -> Value:
    callee = unwrapped(callee_of(node))
    name = text(field(callee, "property"))
    if isinstance(owner, External) and owner.package:
        # `Colour.options.map(…)` is a call on the array behind a property of a call's result.
        is_property = (
            owner.arguments is None and owner.target and owner.target.arguments is not None
        )
        if is_property and isinstance(contents := scope.contents(owner), (Array, Literal)):
            return call_method(scope, node, contents, name, arguments_of(scope, node))
        if name == "bind":
            return owner
        arguments, is_new = arguments_of(scope, node).items, node.type == "new_expression"
        return External(scope.source, node, owner.package, owner, name, arguments, is_new)
    if isinstance(owner, Either):
        return _for_each(scope, node, owner, _call_member)
    if isinstance(owner, (Array, Literal, Map)):
        return call_method(scope, node, owner, name, arguments_of(scope, node))
    if isinstance(owner, Function) and name == "bind" and len(arguments_of(scope, node).items) < 2:
        return owner
    return _apply(scope, node, member(scope, owner, name, callee))


def arguments_of(scope: Scope, call: Node) -> Array:
    listed = call.child_by_field_name("arguments")
    if listed and listed.type == "arguments":
        return array_value(scope, listed)
    return Array(scope.source, call, [scope.slot(listed)] if listed else [], not listed)


def _apply(scope: Scope, node: Node, callee: Value) -> Value:
    is_new, arguments = node.type == "new_expression", arguments_of(scope, node)
    if isinstance(callee, Either):
        return _for_each(scope, node, callee, _apply)
    if isinstance(callee, Function) and not is_new:
        if not arguments.is_complete:
            return callee.call(None)
        # A call such as `loadSettings()` gives the same in every query.
        is_shared = not arguments.items and callee.scope is callee.scope.module.scope
        holder = scope.module if is_shared else scope.module.program
        return holder.call_results.of(node, callee, arguments.items)
    if isinstance(callee, Class) and is_new:
        given = arguments.items if arguments.is_complete else None
        return instance_of(callee, scope.opaque(node, ""), given)
    if isinstance(callee, OpaqueMember) and callee.arguments is None:
        return OpaqueMember(scope.source, node, callee.target, callee.name, arguments.items)
    if not isinstance(callee, External):
        raise NotModelled(callee)
    if not callee.package and (result := call_builtin(scope, node, callee, arguments)):
        return result
    is_member = callee.arguments is None and callee.target is not None
    target, name = (callee.target, callee.name) if is_member else (callee, "")
    return External(scope.source, node, callee.package, target, name, arguments.items, is_new)


def _for_each(
    scope: Scope, node: Node, either: Either, operation: Callable[[Scope, Node, Value], Value]
) -> Value:
    """One alternative that is not modelled leaves the others known."""
    return for_each(
        either, lambda each: scope.evaluate(node, lambda *_: operation(scope, node, each))
    )


def _unary(scope: Scope, node: Node) -> Value:
    symbol = field(node, "operator").type
    if symbol == "void":
        return scope.literal(node, UNDEFINED)
    operand = scope.contents(scope.evaluate(field(node, "argument")))
    if symbol == "!" and (is_true := scope.truth(operand)) is not None:
        return scope.literal(node, not is_true)
    if symbol == "typeof" and not isinstance(operand, Opaque | External):
        return scope.literal(node, _type_name(operand))
    if symbol not in "+-":
        raise NotModelled(operand)
    return scope.literal(node, combine("*", -1 if symbol == "-" else 1, primitive_of(operand)))


def _type_name(value: Value) -> str:
    if isinstance(value, Literal):
        is_undefined = value.value is UNDEFINED
        return "undefined" if is_undefined else _TYPE_NAMES.get(type(value.value), "object")
    return "function" if isinstance(value, Function) else "object"


def _binary(scope: Scope, node: Node) -> Value:
    symbol, right = field(node, "operator").type, field(node, "right")
    left = scope.evaluate(field(node, "left"))
    if symbol in ("&&", "||", "??"):
        is_true = scope.truth(left)
        if is_true is None:
            falsy = Slot.of(scope.literal(node, False))
            first = falsy if symbol == "&&" else Slot.of(left, scope.slot(field(node, "left")))
            either = Either(scope.source, node, why_unknown(left), (first, scope.slot(right)))
            return either if symbol == "??" else AndOr(either, deciding_truth=symbol == "||")
        takes_right = is_nullish(left) if symbol == "??" else is_true == (symbol == "&&")
        return scope.evaluate(right) if takes_right else left
    other = scope.evaluate(right)
    if symbol == "instanceof" and isinstance(other, External):
        is_instance = scope.module.program.packages.is_instance
        verdict, *others = {is_instance(each, other) for each in options_of(left)} or {None}
        if verdict is not None and not others:
            return scope.literal(node, verdict)
    is_object = any(scope.truth(side) and not isinstance(side, Literal) for side in (left, other))
    if symbol in ("===", "!==", "==", "!=") and is_object and any(map(is_nullish, (left, other))):
        return scope.literal(node, symbol[0] == "!")
    result = combine(symbol, *(primitive_of(scope.contents(side)) for side in (left, other)))
    scope.budget.spend(characters=len(result) if isinstance(result, str) else 0)
    return scope.literal(node, result)


def _conditional(scope: Scope, node: Node) -> Value:
    condition = scope.evaluate(field(node, "condition"))
    branches = scope.slot(field(node, "consequence")), scope.slot(field(node, "alternative"))
    is_true = scope.truth(condition)
    if is_true is None:
        is_true = assumed_truth(field(node, "condition"), scope)
    if is_true is None:
        return Either(scope.source, node, why_unknown(condition), branches)
    return branches[not is_true].value


def _sequence(scope: Scope, node: Node) -> Value:
    return scope.evaluate(parts(node)[-1])


EVALUATORS: dict[str, Callable[[Scope, Node], Value]] = {
    **dict.fromkeys(("true", "false", "null", "undefined"), _constant),
    **dict.fromkeys((*NAMES, "type_identifier", "import"), _name),
    **dict.fromkeys(("arrow_function", "function_expression"), function_value),
    **dict.fromkeys(CALLS, _call),
    **dict.fromkeys(WRAPPERS, _wrapper),
    "string": _string,
    "number": _number,
    "template_string": _template,
    "regex": _regex,
    "object": object_value,
    "array": array_literal,
    "class": class_value,
    "this": this_value,
    "super": super_value,
    "member_expression": _member,
    "subscript_expression": _subscript,
    "unary_expression": _unary,
    "binary_expression": _binary,
    "ternary_expression": _conditional,
    "sequence_expression": _sequence,
}
