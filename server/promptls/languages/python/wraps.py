"""How code gives a function another name or signature: `functools.wraps`, or by hand."""

import ast

from promptls.languages.python.values import Call, Function, Slot

WRAPS = "functools.wraps"
_MAX_WRAPPERS = 8


def with_wrapped(slot: Slot) -> list[Slot]:
    """The value, and then each function that it wraps, from the outermost to the innermost."""
    found = [slot]
    while len(found) < _MAX_WRAPPERS and isinstance(function := found[-1].value, Function):
        wrapped = assigned_attribute(function, "__wrapped__")
        wrapped = wrapped or _by_decorator(function) or _by_update_wrapper(function)
        if wrapped is None or _is_unwrapped(function):
            break
        found.append(wrapped)
    return found


def assigned_attribute(function: Function, name: str) -> Slot | None:
    """The value of the last `function.name = …` that may run where the function is defined."""
    frame = function.place.frame
    stored = (each for each in own_attributes(function, name) if isinstance(each.ctx, ast.Store))
    statements = [frame.scopes.parents[each] for each in stored]
    assignments = (each for each in statements if isinstance(each, ast.Assign))
    values = [each.value for each in assignments if frame.reaches(each) is not False]
    return frame.slot(values[-1]) if values else None


def own_attributes(function: Function, name: str) -> list[ast.Attribute]:
    """Each `function.name` in the scope that defines the function."""
    uses = function.place.frame.scopes.attributes.get(name, ())
    return [each for each in uses if _names(each.value, function)]


def _names(node: ast.AST, function: Function) -> bool:
    frame, definition = function.place
    is_same_name = isinstance(node, ast.Name) and node.id == getattr(definition, "name", None)
    return is_same_name and frame.scopes.scope_of(node) is frame.scope


def _is_unwrapped(function: Function) -> bool:
    return any(isinstance(each.ctx, ast.Del) for each in own_attributes(function, "__wrapped__"))


def _by_decorator(function: Function) -> Slot | None:
    frame, node = function.place
    decorators = map(frame.evaluate, getattr(node, "decorator_list", ()))
    calls = (each for each in decorators if isinstance(each, Call) and each.name == WRAPS)
    return next((each.argument(0, "wrapped") for each in calls), None)


def _by_update_wrapper(function: Function) -> Slot | None:
    frame = function.place.frame
    for use in frame.scopes.occurrences("update_wrapper"):
        match frame.scopes.parents[use]:
            case ast.Call(args=[wrapper, wrapped, *_]) if _names(wrapper, function):
                return frame.slot(wrapped)
    return None
