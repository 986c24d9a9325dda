"""What the conditions on the way to a call tell about a parameter that has several values.

After `if tools: return`, a caller's `TOOLS if is_ready else None` can only be None.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from promptls.languages.python.scopes import Scopes, once_per_file
from promptls.languages.python.values import Items, Slot, Value, either, options_of, truth_of

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame


def narrow(frame: Frame, guards: Sequence[tuple[ast.expr, bool | None]]) -> None:
    """Drops the options of a parameter that fail a guard: a test and its required outcome."""
    for test, wanted in guards:
        name = _tested_parameter(frame.scopes, test, frame.scope)
        if wanted is not None and (given := frame.arguments.get(name)):
            passing = partial(_passing, frame, given, name, test, wanted)
            frame.arguments[name] = Slot(given.place, given.key, passing)


def _passing(frame: Frame, given: Slot, name: str, test: ast.expr, wanted: bool) -> Value:
    options = options_of(given.value)
    kept: list[Value] = []
    for option in options:
        if isinstance(option, Items) and truth_of(option) is None and _is_false(test, wanted):
            kept.append(Items(option.place, [], option.kind))
        elif len(options) == 1 or _truth_for(frame, name, option, test) in (None, wanted):
            kept.append(option)
    # If none passes, the call is not reached, which the guard itself will tell.
    return either(given.value.place, kept) if kept and kept != options else given.value


def _truth_for(frame: Frame, name: str, option: Value, test: ast.expr) -> bool | None:
    return truth_of(frame.another_run({name: Slot.of(option)}).evaluate(test))


def _is_false(test: ast.expr, wanted: bool) -> bool:
    """Whether the guard says that the parameter itself is false."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=ast.Name()):
            return wanted
    return isinstance(test, ast.Name) and not wanted


@once_per_file
def _tested_parameter(scopes: Scopes, test: ast.expr, function: ast.AST) -> str:
    """Empty unless the test reads just one of the function's variables, a parameter."""
    names = {each.id: each for each in ast.walk(test) if isinstance(each, ast.Name)}
    variables = (scopes.variable(name, node) for name, node in names.items())
    match [each.bindings for each in variables if each and each.scope is function]:
        case [[ast.arg(arg=name)]]:
            return name
    return ""
