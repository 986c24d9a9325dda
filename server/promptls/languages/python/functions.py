"""Following a call into one of the project's functions."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from promptls.languages.python.classes import decorator_name
from promptls.languages.python.containers import gather, merge
from promptls.languages.python.parsing import name_span
from promptls.languages.python.scopes import FunctionNode, Scopes, once_per_file, start_of
from promptls.languages.python.values import (
    Call,
    Dictionary,
    Function,
    Gap,
    Items,
    Opaque,
    Place,
    Slot,
    Value,
    either,
)
from promptls.text.source import Span

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame

# These leave a function's result as it is.
_TRANSPARENT = {
    *("builtins.staticmethod", "builtins.classmethod", "builtins.property"),
    *("functools.cache", "functools.lru_cache", "functools.cached_property", "typing.override"),
    *("functools.wraps", "abc.abstractmethod", "tenacity.retry", "backoff.on_exception"),
    *("streamlit.cache_resource", "streamlit.cache_data"),
}


def unfollowed_call(place: Place, node: ast.Call, callee: Value) -> Call:
    """The call with its arguments, without going into the callee."""
    return Call(place, callee, gather(place, node.args), keywords_of(place, node.keywords))


def keywords_of(place: Place, keywords: list[ast.keyword]) -> Dictionary:
    frame = place.frame
    parts = (
        (each.arg, Slot(place.with_node(each.value), _keyword_span(frame.scopes, each)))
        if each.arg
        else frame.slot(each.value)
        for each in keywords
    )
    return merge(place, parts)


@once_per_file
def _keyword_span(scopes: Scopes, keyword: ast.keyword) -> Span:
    return name_span(scopes.source, keyword)


def decorators_of(function: Function) -> set[str]:
    frame, node = function.place
    return {decorator_name(frame.evaluate(each)) for each in getattr(node, "decorator_list", ())}


@once_per_file
def calls_itself(scopes: Scopes, function: ast.AST) -> bool:
    """Directly, or through other plain functions of its file."""
    reached = list(_functions_called(scopes, function))
    for each in reached:
        reached += (other for other in _functions_called(scopes, each) if other not in reached)
    return function in reached


@once_per_file
def _functions_called(scopes: Scopes, function: ast.AST) -> list[ast.AST]:
    callees = (each.func for each in ast.walk(function) if isinstance(each, ast.Call))
    variables = (scopes.variable(each.id, each) for each in callees if isinstance(each, ast.Name))
    bindings = (each.bindings[-1] for each in variables if each)
    return list(dict.fromkeys(each for each in bindings if isinstance(each, ast.FunctionDef)))


def runs_when_called(function: Function, call: Place) -> bool:
    """Whether the body runs at the call as it is written: no generator, task or unknown wrapper."""
    node = function.place.node
    is_awaited = isinstance(call.frame.scopes.parents[call.node], ast.Await)
    if isinstance(node, ast.AsyncFunctionDef) and not is_awaited:
        return False
    return node not in function.place.frame.scopes.generators and (
        decorators_of(function) <= _TRANSPARENT
    )


def enter(function: Function, call: Call | None) -> Frame:
    """A run of `function` with the arguments of `call`."""
    frame, node = function.place
    signature = cast(FunctionNode, node).args
    given = [*([Slot.of(function.receiver)] if function.receiver else [])]
    calls = [each for each in (function.partial, call) if each]
    given += (slot for each in calls for slot in each.positional)
    if call and not function.partial:
        keywords = call.keywords
    else:
        place = calls[-1].place if calls else function.place
        keywords = merge(place, (Slot.of(each.keywords) for each in calls))
    positional = [each.arg for each in (*signature.posonlyargs, *signature.args)]
    named = [*positional, *(each.arg for each in signature.kwonlyargs)]
    arguments: dict[str, Slot] = {}
    if not any(isinstance(each, Gap) for each in given):
        if not keywords.rest:
            arguments = {name: frame.slot(default) for name, default in defaults_of(signature)}
        arguments.update(zip(positional, given, strict=False))
        if signature.vararg:
            extra = Items(function.place, given[len(positional) :], tuple)
            arguments[signature.vararg.arg] = Slot.of(extra)
    arguments |= {name: keywords.members[name] for name in named if name in keywords.members}
    if signature.kwarg:
        others = {key: slot for key, slot in keywords.members.items() if key not in named}
        gathered = Dictionary(Place(frame, signature.kwarg), others, keywords.rest)
        arguments[signature.kwarg.arg] = Slot.of(gathered)
    run = frame.nested(node, arguments)
    gaps: list[Slot] = [each for each in given if isinstance(each, Gap)]
    run.unknown_arguments = [keywords, Items(function.place, gaps)] if keywords.rest or gaps else ()
    return run


def result_of(run: Frame, use: Place) -> Value:
    """What the function returns, if it is one whose `return` statements tell."""
    if isinstance(run.scope, ast.Lambda):
        return run.evaluate(run.scope.body)
    if not decorators_of(Function(Place(run, run.scope))) <= _TRANSPARENT:
        return Opaque(use)
    results: list[Value] = []
    for statement in sorted(run.scopes.returns.get(run.scope, ()), key=start_of):
        runs = run.reaches(statement)
        if runs is not False:
            results.append(run.evaluate(statement.value) if statement.value else Opaque(use))
        if runs:
            break
    return either(use, results)


def defaults_of(signature: ast.arguments) -> Iterator[tuple[str, ast.expr]]:
    positional = [*signature.posonlyargs, *signature.args]
    with_default = positional[len(positional) - len(signature.defaults) :]
    defaults = [*signature.defaults, *signature.kw_defaults]
    for parameter, default in zip([*with_default, *signature.kwonlyargs], defaults, strict=True):
        if default:
            yield parameter.arg, default
