"""Whether an `__init_subclass__` leaves the schema alone, as when it only registers the class."""

from __future__ import annotations

import ast

from promptls.languages.python.classes import Class
from promptls.languages.python.functions import enter, unfollowed_call
from promptls.languages.python.values import Function, Place, name_of

SUBCLASS_HOOKS = ("__init_subclass__", "__pydantic_init_subclass__")

_NAME_ATTRIBUTES = ("__name__", "__qualname__", "__module__", "__doc__")
_STORING_METHODS = ("append", "add", "setdefault")
_READING_FUNCTIONS = {"inspect.isabstract"} | {
    f"builtins.{name}" for name in ("super", "hasattr", "isinstance", "issubclass", "print")
}
_MAX_CALL_DEPTH = 4


def leaves_schema_alone(owner: Class, hook: str, model: Class) -> bool:
    """True if all that the hook of `owner` does with `model` is known to be harmless."""
    method = owner.method(hook)
    if method is None or not method.args.args:
        return False
    frame = enter(Function(owner.place.with_node(method)), None)
    return _is_unchanged(Place(frame, method), method.args.args[0].arg, model, _MAX_CALL_DEPTH)


def _is_unchanged(function: Place, parameter: str, model: Class, depth: int) -> bool:
    uses = (e for e in ast.walk(function.node) if isinstance(e, ast.Name) and e.id == parameter)
    return depth > 0 and all(_is_harmless(function.with_node(each), model, depth) for each in uses)


def _is_harmless(use: Place, model: Class, depth: int) -> bool:
    parents = use.frame.scopes.parents
    match parent := parents[use.node]:
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _NAME_ATTRIBUTES:
            return True
        case ast.Attribute(attr=name):
            is_called = getattr(parents[parent], "func", None) is parent
            return not (is_called or name.startswith(("__", "model_")) or _is_field(model, name))
        case ast.Assign(targets=targets):
            return all(isinstance(each, ast.Subscript) for each in targets)
        case ast.Call():
            return _is_harmless_call(use, parent, model, depth)
    return isinstance(parent, ast.Compare | ast.FormattedValue | ast.Return)


def _is_harmless_call(argument: Place, call: ast.Call, model: Class, depth: int) -> bool:
    callee = argument.frame.evaluate(call.func)
    if not isinstance(callee, Function):
        is_stored = getattr(call.func, "attr", "") in _STORING_METHODS
        return is_stored or name_of(callee) in _READING_FUNCTIONS
    frame = enter(callee, unfollowed_call(argument.with_node(call), call, callee))
    names = [name for name, slot in frame.arguments.items() if slot.place.node is argument.node]
    return bool(names) and _is_unchanged(Place(frame, frame.scope), names[0], model, depth - 1)


def _is_field(model: Class, name: str) -> bool:
    return not name.startswith("_") and any(
        isinstance(statement, ast.AnnAssign)
        and getattr(statement.target, "id", "") == name
        and "ClassVar" not in ast.unparse(statement.annotation)
        for each in model.classes
        for statement in each.node.body
    )
