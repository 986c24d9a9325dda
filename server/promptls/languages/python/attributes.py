"""What `owner.name` is."""

from __future__ import annotations

import ast

from promptls.languages.python.changes import after_attribute_changes
from promptls.languages.python.class_assignments import assigned_to_class
from promptls.languages.python.classes import Class, EnumMember, unsubscripted
from promptls.languages.python.functions import decorators_of, enter, result_of
from promptls.languages.python.instances import Copy, Super, given_field, method_run, takes_fields
from promptls.languages.python.standard_library import path_attribute
from promptls.languages.python.values import (
    Call,
    Constant,
    Dictionary,
    Either,
    External,
    Function,
    Instance,
    Items,
    Member,
    Namespace,
    Opaque,
    Place,
    Subscripted,
    Value,
    either,
    is_none,
    name_of,
    options_of,
    truth_of,
)
from promptls.languages.python.variables import bound_value, instance_of, read_variable

_PROPERTIES = ("builtins.property", "functools.cached_property")


def attribute(owner: Value, name: str, use: Place) -> Value:
    if isinstance(owner, Either):
        found = (attribute(each, name, use) for each in owner.options if not is_none(each))
        return either(use, found)
    value = _look_up(owner, name, use) or Member(use, owner, name)
    value = after_attribute_changes(value, owner, name, use)
    is_empty = all(map(_is_placeholder, options_of(value)))
    if isinstance(owner, Instance) and is_empty and _is_set_from_outside(owner, name, use):
        unknown = Opaque(use, f"{use.quoted} may be set by other code", owner)
        unknown.is_parameter = owner.context is not None
        return unknown
    return value


def _look_up(owner: Value, name: str, use: Place) -> Value | None:
    match owner:
        case External() | Namespace():
            return use.frame.module.inside(owner, name, use)
        case Class() | Subscripted(base=Class()):
            cls = unsubscripted(owner)
            return _of_class(cls, name, use) if isinstance(cls, Class) else None
        case Copy() | Call() if value := _of_copy(owner, name):
            return value
        case Instance(of=Class() as of):
            return _of_instance(owner, of, name, use)
        case Super(instance=instance, classes=classes):
            return _class_attribute(classes, name, use, instance)
        case EnumMember() if name in ("name", "value"):
            return owner.slot.value if name == "value" else Constant(use, owner.name)
        case Function(place=Place(node=ast.FunctionDef() | ast.AsyncFunctionDef() as node)):
            return Constant(use, node.name) if name == "__name__" else None
        case Dictionary(made_by=Call()) if name in owner.members:  # An SDK's object.
            return owner.members[name].value
        case Constant():
            return path_attribute(owner, name, use)
    return None


def _of_copy(copy: Copy | Call, name: str) -> Value | None:
    """A field of `model_copy(update=…)`. An updated one is known even if the original is not."""
    updates: Value | None = None
    if isinstance(copy, Copy):
        updates = copy.updates
    elif isinstance(copy.callee, Member) and copy.callee.name == "model_copy":
        given = copy.argument(None, "update")
        updates = given.value if given else None
    if not isinstance(updates, Dictionary):
        return None
    if name in updates.members and name not in updates.replaceable:
        return updates.members[name].value
    if isinstance(copy, Copy) and isinstance(copy.of, Class) and not copy.of.inherited_method(name):
        return updates.rest or attribute(copy.original, name, copy.place)
    return None


def _of_class(owner: Class, name: str, use: Place) -> Value | None:
    if name in ("__name__", "__doc__"):
        return Constant(use, owner.name if name == "__name__" else owner.docstring)
    if owner.is_enum:
        return (owner.enum_members or {}).get(name)
    return _class_attribute(owner.classes, name, use, receiver=owner)


def _class_attribute(classes: list[Class], name: str, use: Place, receiver: Value) -> Value | None:
    for each in classes:
        frame = each.place.frame
        values, is_replaced = assigned_to_class(each, name, use)
        if not is_replaced and (variable := frame.scopes.declared_in(each.node, name)):
            values = [read_variable(frame, variable, None, use), *values]
        if values:
            bound = (_bind(e, receiver, use) if isinstance(e, Function) else e for e in values)
            return either(use, bound)
    return None


def _bind(function: Function, receiver: Value, use: Place) -> Value:
    decorators = decorators_of(function)
    is_plain = isinstance(receiver, Class) and "builtins.classmethod" not in decorators
    if is_plain or "builtins.staticmethod" in decorators:
        return function
    method = Function(function.place, receiver)
    if decorators.isdisjoint(_PROPERTIES):
        return method
    return result_of(enter(method, None), use)


def _of_instance(instance: Instance, of: Class, name: str, use: Place) -> Value | None:
    if instance.context:
        instance.context.note_member_read(of, name)
    values, is_always_set = _assigned_on_self(instance, of, name, use)
    annotation = _annotation(of, name)
    if not is_always_set:
        shared = _class_attribute(of.classes, name, use, receiver=instance)
        if annotation and takes_fields(of):
            values += _field(instance, of, name, shared, annotation, use)
        elif shared:
            values.append(shared)
    if annotation and all(isinstance(value, Opaque) for value in values):
        return instance_of(annotation, use)
    return either(use, values) if values else None


def _assigned_on_self(
    instance: Instance, of: Class, name: str, use: Place
) -> tuple[list[Value], bool]:
    """What `self.name = …` may leave there, and whether a constructor always sets it."""
    values: list[Value] = []
    is_always_set = False
    for owner in of.classes:
        frame = owner.place.frame
        frame.program.spend(len(frame.scopes.attributes.get(name, ())) // 64)
        for target in reversed(owner.assignments_on_self(name)):
            method = frame.scopes.scope_of(target)
            is_constructor = method is owner.method("__init__")
            if is_constructor and is_always_set:
                continue  # A later assignment, or a subclass's, replaces this one.
            if is_constructor:
                run = method_run(instance, of, Place(frame, method))
                runs = run.reaches(target)
                values[:0] = [] if runs is False else [bound_value(Place(run, target), use)]
                is_always_set |= runs is True
            else:
                values[:0] = _set_by_method(instance, of, Place(frame, target), use)
    return values, is_always_set


def _set_by_method(instance: Instance, of: Class, target: Place, use: Place) -> list[Value]:
    """What `self.name = …` outside the constructor stores. A setter is run for each call."""
    frame, node = target
    under_way, method = (
        frame.program.writes_under_way,
        target.with_node(frame.scopes.scope_of(node)),
    )
    if node in under_way:  # `self.tools = without(self.tools)` reads what was there before.
        return []
    under_way.append(node)
    try:
        runs = frame.program.runs_of(target, instance) or [method_run(instance, of, method)]
        reached = (run for run in reversed(runs) if run.reaches(node) is not False)
        return [bound_value(Place(run, node), use) for run in reached]
    finally:
        under_way.pop()


def _field(
    instance: Instance, of: Class, name: str, default: Value | None, annotation: Place, use: Place
) -> list[Value]:
    """The values that a field of a dataclass or model may have: its argument, or its default."""
    if given := given_field(instance, of, name):
        return [given.value]
    defaults = _defaults(instance, default) if default else []
    is_flag = any(isinstance(e, Constant) and isinstance(e.value, bool) for e in defaults)
    is_from_environment = is_flag and any(e.endswith(".BaseSettings") for e in of.library_bases)
    if defaults and instance.call and not instance.call.keywords.rest and not is_from_environment:
        return defaults
    # It may have been given anything, but a default that can hold a schema is worth checking too.
    holders = (each for each in defaults if isinstance(each, Dictionary | Items | Instance))
    return [*(each for each in holders if not _is_placeholder(each)), instance_of(annotation, use)]


def _defaults(instance: Instance, default: Value) -> list[Value]:
    if isinstance(default, Call) and name_of(default.callee).lower().endswith(".field"):
        slot, factory = default.argument(0, "default"), default.argument(None, "default_factory")
        if factory:
            return [instance.place.frame.program.call(factory.value, factory.place)]
        return [slot.value] if slot else []
    return options_of(default)


def _is_placeholder(value: Value) -> bool:
    return is_none(value) or (isinstance(value, Dictionary | Items) and truth_of(value) is False)


def _is_set_from_outside(instance: Instance, name: str, use: Place) -> bool:
    """Whether other code may replace an empty value, such as `self.tools = []`.

    It may if one of the two files has an `agent.name = …`, or the object's construction is unseen.
    """
    modules = (use.frame.module, instance.place.frame.module)
    nodes = (node for module in modules for node in module.scopes.attributes.get(name, ()))
    is_stored = any(
        isinstance(node.ctx, ast.Store) and getattr(node.value, "id", "") not in ("self", "cls")
        for node in nodes
    )
    return is_stored or instance.call is None


def _annotation(of: Class, name: str) -> Place | None:
    owners = (each for each in of.classes if name in each.annotations)
    return next((each.place.with_node(each.annotations[name]) for each in owners), None)
