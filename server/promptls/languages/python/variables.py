"""What a name holds at the place where it is used."""

from __future__ import annotations

import ast
import builtins
from typing import TYPE_CHECKING

from promptls.languages.python import operators
from promptls.languages.python.changes import after_changes
from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.loops import current_item
from promptls.languages.python.parsing import Definition, aliased_type
from promptls.languages.python.scopes import Scopes, Variable, once_per_file
from promptls.languages.python.values import (
    Constant,
    External,
    Instance,
    NamedType,
    Opaque,
    Place,
    Subscripted,
    TypeVariable,
    Value,
    either,
    is_none,
    known_items,
    name_of,
    options_of,
    text_of,
)

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame


_TYPE_WRAPPERS = ("typing.Optional", "typing.Union", "typing.Annotated")


def read_name(use: Place, name: str) -> Value:
    frame, node = use
    variable = _meaning_of(frame.scopes, node, name)
    if isinstance(variable, ast.ClassDef):
        return TypeVariable(use, name, None)
    if variable:
        return read_variable(frame, variable, node, use)
    if name == "__file__":
        return Constant(use, frame.source.path)
    if starred := frame.module.starred(name, use):
        return starred
    if name in vars(builtins) and not name.startswith("_"):
        return External(use, f"builtins.{name}")
    return Opaque(use, f"the definition of {use.quoted} was not found")


@once_per_file
def _meaning_of(scopes: Scopes, node: ast.AST, name: str) -> Variable | ast.ClassDef | None:
    """The variable that a name reads, or the class whose type parameter it is."""
    variable = scopes.variable(name, node)
    if variable and isinstance(variable.scope, ast.ClassDef):
        is_bound = scopes.precedes(variable.bindings[0], node)
        variable = variable if is_bound else scopes.outer(name, variable)
    for holder, _ in scopes.ancestors(node):
        if variable and variable.scope is holder:
            break
        if isinstance(holder, ast.ClassDef) and name in scopes.type_parameters(holder):
            return holder
    return variable


def read_variable(frame: Frame, variable: Variable, at: ast.AST | None, use: Place) -> Value:
    """`at` is the node of the use, unless that is outside the variable's module or class."""
    frame = frame.run_of(variable.scope)
    if not frame.program.spend(len(variable.bindings)):
        return Opaque(use)
    if len(variable.bindings) == 1:
        place = Place(frame, variable.bindings[0])
        return after_changes(bound_value(place, use), variable, place, at, use)
    bindings = frame.scopes.reaching(variable, at)
    if len(bindings) > 1:
        bindings = _bindings_that_run(frame, bindings, at)
    places = [Place(frame, binding) for binding in bindings]
    return either(use, [after_changes(bound_value(p, use), variable, p, at, use) for p in places])


def bound_value(binding: Place, use: Place) -> Value:
    """What a target, parameter, import or definition gives to its name."""
    frame, node = binding
    if isinstance(node, ast.alias):
        return frame.module.imported(node, use)
    if isinstance(node, Definition):
        return frame.evaluate(node)
    name = getattr(node, "arg", None) or getattr(node, "id", "")
    is_parameter = isinstance(node, ast.arg) or isinstance(frame.scope, ast.expr)
    if is_parameter and name in frame.arguments:
        return frame.arguments[name].value
    if isinstance(node, ast.arg):
        return _unknown_argument(frame, node)
    return _assigned(binding, name) or Opaque(use)


def _bindings_that_run(frame: Frame, bindings: list[ast.AST], at: ast.AST | None) -> list[ast.AST]:
    """Leaves out those in a branch that is not taken, or that a later one always replaces."""
    scopes = frame.scopes
    if any(scopes.scope_of(binding) is not frame.scope for binding in bindings):
        return bindings
    is_in_order = at is None or scopes.scope_of(at) is frame.scope
    kept: list[ast.AST] = []
    for binding in bindings:
        runs = frame.reaches(binding)
        is_statement = isinstance(
            scopes.parents[binding], ast.Assign | ast.AnnAssign | ast.AugAssign
        )
        if runs and is_statement and is_in_order:
            kept.clear()
        if runs is not False:
            kept.append(binding)
    return kept


def _assigned(target: Place, name: str) -> Value | None:
    frame, node = target
    statement = frame.scopes.parents[node]
    if aliased := _aliased_type(frame.scopes, statement):
        return NamedType(target, name, frame.slot(aliased))
    match statement:
        case ast.AnnAssign(value=ast.expr() as expression, annotation=annotation):
            return _or_instance(frame.evaluate(expression), Place(frame, annotation))
        case ast.Assign(value=expression) | ast.NamedExpr(value=expression):
            return frame.evaluate(expression)
        case ast.withitem(context_expr=expression):
            return frame.evaluate(expression)
        case ast.AugAssign(op=operator, value=operand) if isinstance(node, ast.Name):
            before, place = frame.evaluate(node), Place(frame, statement)
            return operators.combine(place, operator, before, frame.evaluate(operand))
        case ast.For() | ast.AsyncFor() | ast.comprehension():
            return current_item(target, statement)
        case ast.Tuple(elts=targets) if not any(isinstance(t, ast.Starred) for t in targets):
            whole = _assigned(Place(frame, statement), name) or Opaque(target)
            position = targets.index(node)  # type: ignore[arg-type]
            parts = (known_items(each) or [] for each in options_of(whole))
            return either(
                target,
                (p[position].value if len(p) == len(targets) else Opaque(target) for p in parts),
            )
    return None


@once_per_file
def _aliased_type(scopes: Scopes, statement: ast.AST) -> ast.expr | None:
    return aliased_type(scopes.source, statement)


def _or_instance(value: Value, annotation: Place) -> Value:
    return instance_of(annotation, value.place) if type(value) is Opaque else value


def instance_of(annotation: Place, place: Place) -> Value:
    """An object of which only the annotation is known."""
    instances: list[Value] = []
    pending = [annotation.frame.evaluate(annotation.node)]
    for kind in pending:
        if not place.frame.program.spend(8):
            return Opaque(place)
        frame, node = kind.place
        wrapper = name_of(kind.base) if isinstance(kind, Subscripted) else ""
        if isinstance(kind, Subscripted) and wrapper in _TYPE_WRAPPERS:
            arguments = kind.arguments[:1] if wrapper == "typing.Annotated" else kind.arguments
            pending += (each.value for each in arguments)
        elif text_of(kind) and isinstance(node, ast.Constant):
            expression = frame.scopes.unquoted(node)
            pending.append(frame.evaluate(expression) if expression else Opaque(place))
        elif not is_none(kind):
            base = unsubscripted(kind)
            instances.append(Instance(place, base if isinstance(base, Class) else kind))
    return either(place, instances)


def _unknown_argument(frame: Frame, parameter: ast.arg) -> Value:
    place, owner = Place(frame, parameter), frame.scopes.scope_of(frame.scope)
    if isinstance(owner, ast.ClassDef) and parameter.arg in ("self", "cls"):
        cls = frame.run_of(owner).evaluate(owner)
        if frame.context and isinstance(cls, Class):
            known = frame.context.instance(cls)
            if parameter.arg == "self":
                return known
            frame.context.note_member_read(cls if not isinstance(known.of, Class) else known.of)
            return Instance(place, known.of)
        return Instance(place, cls)
    if frame.context:
        frame.context.note_parameter_read(frame)
    if parameter.annotation:
        return instance_of(Place(frame, parameter.annotation), place)
    return Opaque(place)
