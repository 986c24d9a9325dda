"""What a declaration gives to the name that it declares."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.alternatives import for_each, one_of, options_of
from promptls.languages.javascript.declarations import CLASSES, FUNCTIONS, IMPORTS, parameters_of
from promptls.languages.javascript.enums import enum_value, namespace_value
from promptls.languages.javascript.functions import function_value
from promptls.languages.javascript.instances import class_value
from promptls.languages.javascript.loops import current_item, iterable_of
from promptls.languages.javascript.objects import items_of, key_of, member
from promptls.languages.javascript.parsing import field, parts, text
from promptls.languages.javascript.primitives import NotModelled, is_undefined
from promptls.languages.javascript.unknowns import Rest
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Either,
    External,
    Object,
    Opaque,
    Value,
)
from promptls.model.reasons import Parameter, caused_by, depending_on
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

_DEFAULTS = ("assignment_pattern", "object_assignment_pattern")
_PARAMETERS = ("required_parameter", "optional_parameter")


def bound_value(scope: Scope, target: Node) -> Value:
    """The value that a name, or a pattern of names, receives where it is declared."""
    parent = target.parent or target
    kind = parent.type
    if kind == "variable_declarator" and (initial := parent.child_by_field_name("value")):
        # A `var` belongs to its function, but its value is computed in the block around it.
        if (parent.parent or parent).type == "variable_declaration":
            scope = scope.down_to(scope.module.scope_at(initial))
        return scope.evaluate(initial)
    if kind == "for_in_statement" and (iterable := iterable_of(parent)):
        return current_item(scope, iterable)
    if kind in IMPORTS:
        return _imported(scope, parent)
    if kind in _PARAMETERS:
        return _or_default(scope, passed_value(scope, parent), parent.child_by_field_name("value"))
    if kind == "arrow_function":
        return passed_value(scope, target)
    if kind in _DEFAULTS:
        return _or_default(scope, _destructured(scope, parent), field(parent, "right"))
    if kind in ("pair_pattern", "object_pattern", "array_pattern", "rest_pattern"):
        return _destructured(scope, target)
    return _declared(scope, target, parent)


def _declared(scope: Scope, name: Node, declaration: Node) -> Value:
    kind = declaration.type
    if kind in FUNCTIONS:
        return function_value(scope, declaration)
    if kind in CLASSES:
        return class_value(scope, declaration)
    if kind == "enum_declaration":
        return enum_value(scope, declaration)
    if kind == "internal_module":
        return namespace_value(scope, declaration)
    return scope.opaque(name, f"{code(text(name))} gets its value at run time")


def _imported(scope: Scope, entry: Node) -> Value:
    statement = entry
    while not statement.child_by_field_name("source") and statement.parent:
        statement = statement.parent
    specifier = scope.evaluate(field(statement, "source"))
    if entry.type == "import_require_clause":
        return scope.module.required(specifier)
    if entry.type == "import_specifier":
        return scope.module.imported(specifier, key_of(scope, field(entry, "name")))
    return scope.module.imported(specifier, "default" if entry.type == "import_clause" else None)


def passed_value(scope: Scope, parameter: Node) -> Value:
    pattern = field(parameter, "pattern")
    parameters = parameters_of(scope.node)
    if parameters[:1] == [parameter] and (iterable := iterable_of(scope.node)):
        return current_item(scope, iterable)
    if scope.arguments is None or parameter not in parameters:
        name = code(text(pattern)) if pattern.type == "identifier" else "it"
        reason = caused_by(
            f"{name} is a parameter, so the caller decides it", scope.why_no_arguments
        )
        if scope.context and parameter in parameters:
            scope.context.note_parameter_read(scope)
            own = Parameter(scope.node, str(parameters.index(parameter)))
            reason = depending_on(reason, lambda: [own])
        return Opaque(scope.source, parameter, reason, is_parameter=True)
    position = parameters.index(parameter)
    if pattern.type == "rest_pattern":
        return Array(scope.source, pattern, list(scope.arguments[position:]))
    if position < len(scope.arguments):
        return scope.arguments[position].value
    if iterable_of(scope.node):  # A turn of a loop gives its callback only the item.
        return scope.opaque(parameter, "it differs with each turn of a loop")
    return scope.literal(parameter, UNDEFINED)


def _or_default(scope: Scope, value: Value, default: Node | None) -> Value:
    if default is None:
        return value
    options = options_of(value)
    if not any(map(is_undefined, options)):
        return value
    return one_of(value, (scope.evaluate(default) if is_undefined(e) else e for e in options))


def _whole(scope: Scope, pattern: Node) -> Value:
    if pattern.id not in scope.memo:
        scope.memo[pattern.id] = scope.evaluate(pattern, bound_value)
    return scope.memo[pattern.id]


def _destructured(scope: Scope, part: Node) -> Value:
    """The value of one part of an object or array pattern."""
    entry = part
    if part.parent and part.parent.type in ("pair_pattern", "rest_pattern"):
        entry = part.parent
    pattern = entry.parent or entry
    if pattern.type in _PARAMETERS:
        return passed_value(scope, pattern)
    whole = _whole(scope, pattern)
    if isinstance(whole, Either):
        return for_each(
            whole, lambda each: scope.evaluate(part, lambda *_: _part_of(scope, each, entry, part))
        )
    return _part_of(scope, whole, entry, part)


def _part_of(scope: Scope, whole: Value, entry: Node, part: Node) -> Value:
    pattern = entry.parent or entry
    if pattern.type == "array_pattern":
        position = sum(c.type == "," and c.end_byte <= entry.start_byte for c in pattern.children)
        if entry.type == "rest_pattern":
            return Array(scope.source, entry, items_of(scope, whole)[position:])
        if not isinstance(whole, Array | External):
            raise NotModelled(whole)
        return member(scope, whole, str(position), part)
    if entry.type != "rest_pattern":
        return member(scope, whole, _key(scope, entry), part)
    whole = scope.contents(whole)
    if not isinstance(whole, Object):
        raise NotModelled(whole)
    taken = {_key(scope, each) for each in parts(pattern) if each != entry}
    members = {key: slot for key, slot in whole.members.items() if key not in taken}
    rest = whole.rest
    if rest:
        possible = {key: slot for key, slot in rest.possible.items() if key not in taken}
        rest = Rest(rest, possible, rest.allows_any_key, rest.replaceable - taken, rest.unnamed)
    return Object(scope.source, entry, members, rest)


def _key(scope: Scope, entry: Node) -> str:
    key = key_of(scope, entry.child_by_field_name("key") or field(entry, "left"))
    if key is None:
        raise NotModelled
    return key
