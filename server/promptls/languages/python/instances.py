"""The fields of an object of one of the project's classes, as its constructor sets them."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from promptls.languages.python.classes import Class, decorator_name
from promptls.languages.python.functions import enter, unfollowed_call
from promptls.languages.python.values import (
    Call,
    Dictionary,
    Function,
    Instance,
    Place,
    Slot,
    Value,
)

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame

_PLAIN_BASES = {"abc.ABC", "typing.Generic", "typing.Protocol", "builtins.object"}


class Copy(Instance):
    """What `model_copy` or `dataclasses.replace` makes of an object."""

    def __init__(self, call: Call, original: Instance, updates: Dictionary) -> None:
        super().__init__(call.place, original.of, call)
        self.original = original
        self.updates = updates


class Super(Value):
    """What `super()` gives: an object, and the classes in which to look for its attributes."""

    def __init__(self, place: Place, instance: Value, classes: list[Class]) -> None:
        super().__init__(place)
        self.instance = instance
        self.classes = classes


def takes_fields(cls: Class) -> bool:
    """A dataclass or a model takes its annotated attributes from whoever constructs it."""
    decorators = (each for owner in cls.classes for each in owner.decorators)
    return bool(cls.library_bases - _PLAIN_BASES) or any(map(decorator_name, decorators))


def given_field(instance: Instance, cls: Class, name: str) -> Slot | None:
    """What the constructor of a dataclass or a model was given for a field."""
    if instance.call is None:
        return None
    fields = (field for owner in reversed(cls.classes) for field in owner.annotations)
    return instance.call.argument(list(dict.fromkeys(fields)).index(name), name)


def method_run(instance: Instance, cls: Class, method: Place) -> Frame:
    """The run of a method on this object: with the constructor's arguments, if it is that."""
    runs = _method_runs(instance, cls)
    if method.node not in runs:
        runs[method.node] = _with_unknown_arguments(instance, method)
    return runs[method.node]


def constructor_call(instance: Instance, cls: Class) -> Call | None:
    """The arguments that reach the constructor of a library's base class."""
    _method_runs(instance, cls)
    return instance.base_call


def _method_runs(instance: Instance, cls: Class) -> dict[ast.AST, Frame]:
    if instance.method_runs is None:
        instance.method_runs = {}
        instance.base_call = _run_constructors(instance, cls, instance.method_runs)
    return instance.method_runs


def _run_constructors(instance: Instance, cls: Class, runs: dict[ast.AST, Frame]) -> Call | None:
    """Follows `super().__init__(…)` from the class to its bases, and gives the last such call."""
    call = instance.call
    for owner in cls.classes:
        node = owner.method("__init__")
        if node is None:
            continue
        place = owner.place.with_node(node)
        if call:
            run = runs[node] = enter(Function(place, instance), call)
        else:
            run = runs[node] = _with_unknown_arguments(instance, place)
            run.context, run.constructed_class = instance.context, cls
        calls = (run.scopes.parents[each] for each in run.scopes.attributes.get("__init__", ()))
        inner = next(
            (e for e in calls if isinstance(e, ast.Call) and run.scopes.contains(node, e)), None
        )
        if inner is None:
            return None
        call = unfollowed_call(Place(run, inner), inner, instance)
        if call.positional and call.positional[0].value is instance:  # `Base.__init__(self, …)`
            call.positional = call.positional[1:]
    return call


def _with_unknown_arguments(instance: Instance, method: Place) -> Frame:
    signature: ast.arguments | None = getattr(method.node, "args", None)
    first = [*signature.posonlyargs, *signature.args][:1] if signature else []
    run = method.frame.nested(method.node, {each.arg: Slot.of(instance) for each in first})
    run.unknown_arguments = [instance]
    return run
