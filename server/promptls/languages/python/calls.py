"""Calls: what is called with what, and what comes back."""

from __future__ import annotations

import ast

from promptls.languages.python import standard_library
from promptls.languages.python.attributes import attribute
from promptls.languages.python.class_loaders import with_declared_class
from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.functions import calls_itself, enter, result_of, unfollowed_call
from promptls.languages.python.instances import Copy, Super
from promptls.languages.python.values import (
    Call,
    Constant,
    Dictionary,
    Function,
    Instance,
    Items,
    Member,
    Opaque,
    Place,
    Value,
    either,
    is_from_parameter,
    is_none,
    options_of,
    text_of,
)

_DATA = (Constant, Dictionary, Items, Class)
_USUAL_CALL_DEPTH = 6


def define(place: Place, node: ast.AST) -> Value:
    return Class(place, node) if isinstance(node, ast.ClassDef) else Function(place)


def evaluate(place: Place, node: ast.Call) -> Value:
    callees = options_of(place.frame.evaluate(node.func))
    calls = (unfollowed_call(place, node, callee) for callee in callees if not is_none(callee))
    return either(place, map(result, calls))


def result(call: Call) -> Value:
    callee = unsubscripted(call.callee)
    if isinstance(callee, Function):
        return with_declared_class(_follow(callee, call), callee, call)
    if isinstance(callee, Class):
        return Opaque(call.place) if callee.is_enum else Instance(call.place, callee, call)
    if isinstance(callee, Instance) and isinstance(callee.of, Class):
        return _call_of_instance(callee, callee.of, call)
    if call.name == "builtins.super":
        return _super(call.place) or call
    if call.name == "builtins.getattr":
        return _named_attribute(call) or call
    return (
        _copy(call)
        or standard_library.result_of(call)
        or call.place.frame.program.plain_value_of(call)
        or call
    )


def _copy(call: Call) -> Copy | None:
    updates: Value
    if isinstance(call.callee, Member) and call.callee.name == "model_copy":
        original, given = call.callee.owner, call.argument(None, "update")
        updates = given.value if given else Dictionary(call.place, {}, call.keywords.rest)
    elif call.name == "dataclasses.replace" and call.positional:
        original, updates = call.positional[0].value, call.keywords
    else:
        return None
    if isinstance(original, Instance) and isinstance(original.of, Class):
        return Copy(call, original, updates) if isinstance(updates, Dictionary) else None
    return None


def _named_attribute(call: Call) -> Value | None:
    if len(call.positional) < 2:
        return None
    owner, name, *default = (each.value for each in call.positional)
    names = list(map(text_of, options_of(name)))
    if not all(names):
        return None
    found = either(call.place, (attribute(owner, each, call.place) for each in names if each))
    # Unless the attribute is plainly there, it is not known whether a default applies.
    return found if isinstance(found, _DATA) or all(map(is_none, default)) else None


def _follow(function: Function, call: Call) -> Value:
    """The result of one of the project's functions. Recursion is followed only on known data."""
    stack, node = call.place.frame.program.call_stack, function.place.node
    arguments = (each.value for each in (*call.positional, *call.keywords.members.values()))
    if node in stack and not all(isinstance(each, _DATA) for each in arguments):
        return Opaque(call.place)
    if (given := _unknown_tree(function, call)) is not None:
        unknown = Opaque(call.place, cause=given)
        unknown.is_parameter = is_from_parameter(given)
        return unknown
    # The number of calls multiplies with each level, so a deep one is charged more.
    call.place.frame.program.spend(max(0, len(set(stack)) - _USUAL_CALL_DEPTH) ** 3)
    stack.append(node)
    try:
        return result_of(enter(function, call), call.place)
    finally:
        stack.pop()


def _unknown_tree(function: Function, call: Call) -> Value | None:
    """The first argument of a recursive function, if it is unknown.

    Such a call is not followed, since it would take every branch at every level.
    """
    frame, node = function.place
    if not call.positional or not calls_itself(frame.scopes, node):
        return None
    given = call.positional[0].value
    return given if all(map(_is_unknown, options_of(given))) else None


def _is_unknown(value: Value) -> bool:
    if isinstance(value, Dictionary):
        return value.rest is not None and not value.members
    if isinstance(value, Instance):  # A parameter that is declared as a `dict`.
        return not isinstance(value.of, Class)
    return isinstance(value, Opaque | Member | Call)


def _call_of_instance(instance: Instance, cls: Class, call: Call) -> Value:
    if instance.is_class_itself:  # `cls(…)` in a class method.
        return Instance(call.place, cls, call)
    method = cls.inherited_method("__call__")
    return _follow(Function(method, instance), call) if method else call


def _super(place: Place) -> Super | None:
    frame, node = place
    method = frame.scopes.scope_of(node)
    owner = frame.scopes.scope_of(method)
    if not isinstance(method, ast.FunctionDef | ast.AsyncFunctionDef) or not method.args.args:
        return None
    instance = frame.evaluate(method.args.args[0])
    cls = instance.of if isinstance(instance, Instance) else instance
    nodes = [each.node for each in cls.classes] if isinstance(cls, Class) else []
    if not isinstance(cls, Class) or owner not in nodes:
        return None
    return Super(place, instance, cls.classes[nodes.index(owner) + 1 :])
