"""`functools.wraps`, which gives a wrapper the name, docstring and signature of its function."""

import ast

from promptls.languages.python.values import Call, Function, Slot

WRAPS = "functools.wraps"
_MAX_WRAPPERS = 8


def with_wrapped(slot: Slot) -> list[Slot]:
    """The value, and then each function that it wraps, from the outermost to the innermost."""
    found = [slot]
    while len(found) < _MAX_WRAPPERS and isinstance(function := found[-1].value, Function):
        wrapped = _by_decorator(function) or _by_update_wrapper(function)
        if wrapped is None:
            break
        found.append(wrapped)
    return found


def _by_decorator(function: Function) -> Slot | None:
    frame, node = function.place
    decorators = map(frame.evaluate, getattr(node, "decorator_list", ()))
    calls = (each for each in decorators if isinstance(each, Call) and each.name == WRAPS)
    return next((each.argument(0, "wrapped") for each in calls), None)


def _by_update_wrapper(function: Function) -> Slot | None:
    frame, node = function.place
    scopes = frame.scopes
    for use in scopes.occurrences("update_wrapper"):
        match scopes.parents[use]:
            case ast.Call(args=[ast.Name(id=name), wrapped, *_]) if (
                name == getattr(node, "name", None) and scopes.scope_of(use) is frame.scope
            ):
                return frame.slot(wrapped)
    return None
