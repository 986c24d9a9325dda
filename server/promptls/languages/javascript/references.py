"""Who calls a function, and who constructs or extends a class, in one JavaScript file."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.contexts import Caller, CallerKind
from promptls.languages.javascript import sites
from promptls.languages.javascript.alternatives import options_of
from promptls.languages.javascript.declarations import CLASSES, FUNCTIONS, bound_by, parameters_of
from promptls.languages.javascript.instances import is_derived_from
from promptls.languages.javascript.loops import visited_by
from promptls.languages.javascript.parsing import call_of, field, has_keyword, parts, text, wrapped
from promptls.languages.javascript.unknowns import OpaqueMember, is_from_parameter
from promptls.languages.javascript.values import (
    Array,
    Class,
    External,
    Function,
    Instance,
    Object,
    Opaque,
    Slot,
    Value,
)
from promptls.languages.program import Name, References

if TYPE_CHECKING:
    from promptls.languages.javascript.module import Module

# Expressions whose value holds, or may be, that of a part of them.
_VALUE_CONTAINERS = (
    "ternary_expression",
    "binary_expression",
    "array",
    "spread_element",
    "object",
    "pair",
)
_PASSING_NODES = ("arguments", "assignment_expression")
_CONTAINER_DEPTH = 3
# A made-up name. Searching for it finds each `owner[name](…)` of a file.
_COMPUTED_CALLS = "[]()"


class ReferenceSearch:
    """Follows each mention outwards, to a call of the target or to a name that it is given."""

    def __init__(self, target: Node, module: Module) -> None:
        self._target = target
        member = target if target.type == "method_definition" else wrapped(target)[1]
        # For a method, or a function that is a member: its name, and the class that has it.
        key = member and (member.child_by_field_name("name") or member.child_by_field_name("key"))
        is_member = member is not None and member.type != "variable_declarator"
        self._member = text(key) if key and is_member else None
        body = member.parent if member else None
        self._owner = body.parent if body and body.type == "class_body" else None
        self._module = module
        self._callers: list[Caller] = []
        self._names: list[Name] = []

    def own_names(self) -> References:
        """The names by which code may refer to the target."""
        self._note_names_of(self._owner if self._is_constructor and self._owner else self._target)
        return References(self._callers, self._names)

    def references(self, name: Name) -> References:
        """The calls of the target through this name, and the further names that it is given."""
        module, word = self._module, name.word
        if word == _COMPUTED_CALLS:
            calls = map(module.site, sites.computed_calls(module))
            return References([Caller(each, CallerKind.NAME_MATCH) for each in calls], [])
        self._names += (*sites.renamings(module, word), *sites.default_imports(module, word))
        if word == self._member:
            self._note_computed_calls(word)
        for node in sites.reads_of(module, word):
            known = len(self._names)
            self._follow(node)
            # The same word names other things elsewhere, which must not widen the search.
            if len(self._names) > known and not self._may_widen_search(node):
                del self._names[known:]
        return References(self._callers, self._names)

    @property
    def _is_constructor(self) -> bool:
        return self._member == "constructor"

    def _note_computed_calls(self, method: str) -> None:
        """A method's name as a string may choose it here, or in a function that is given it."""
        for token in self._module.code.tokens(method):
            if token.type == "string_fragment" and token.parent:
                self._names.append(Name(_COMPUTED_CALLS, self._module.source.path))
                holder = wrapped(token.parent)[1]
                if holder and holder.type == "arguments" and holder.parent:
                    callee = self._module.value_without_mutations(field(holder.parent, "function"))
                    if isinstance(callee, Function):
                        self._names.append(Name(_COMPUTED_CALLS, callee.source.path))

    def _note_names_of(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        if node.type == "method_definition" and name:
            self._names.append(Name(text(name)))
        elif name and node.type.endswith("_declaration"):
            self._names.append(sites.variable_name(self._module, name))
            if node.parent and has_keyword(node.parent, "default"):
                self._names += sites.default_export_names(self._module)
        else:
            self._follow(node)

    def _follow(self, node: Node) -> None:
        while True:
            node, parent = wrapped(node)
            if parent is None:
                return
            if call := call_of(node):
                if kind := self._kind_of_call(node):
                    self._callers.append(Caller(self._module.site(call), kind))
                if kind or not self._may_hold_target(call):
                    return
                node = call
            elif parent.type in _VALUE_CONTAINERS or field(parent, "object") == node:
                self._names += sites.names_given_to(self._module, node)
                if node.type == "shorthand_property_identifier":
                    self._names.append(Name(text(node)))
                is_named = parent.type == "member_expression" and not call_of(parent)
                if is_named:  # That member's own name is followed, if it leads to the target.
                    return
                node = parent
            elif parent.type == "arguments" and parent.parent:
                if visited_by(node) and any(
                    map(self._is_target, options_of(self._module.value_without_mutations(node)))
                ):
                    self._callers.append(Caller(self._module.site(parent.parent)))
                    return
                if not self._follow_argument(node, parent.parent):
                    return
                node = parent.parent
            else:
                self._note_use(node, parent)
                return

    def _note_use(self, node: Node, parent: Node) -> None:
        """Records a use that is no call: as a base class, a result or an assigned value."""
        around = (self._module.code.ancestors(node) or [])[::-1]
        if parent.type == "extends_clause":
            subclass = next(each for each in around if each.type in CLASSES)
            if self._is_constructor:
                self._note_names_of(subclass)
            elif self._is_target(self._module.value_without_mutations(node)):
                self._callers.append(Caller(self._module.site(subclass), CallerKind.SUBCLASS))
        elif parent.type == "return_statement" or field(parent, "body") == node:
            if function := next((each for each in around if each.type in FUNCTIONS), None):
                self._note_names_of(function)
        else:
            self._names += sites.names_given_to(self._module, node)

    def _follow_argument(self, argument: Node, call: Node) -> bool:
        """Notes the parameter that receives it, and tells whether the result may be it too."""
        if self._target.type in CLASSES:
            return False
        callee = self._module.value_without_mutations(call.child_by_field_name("function") or call)
        if isinstance(callee, Function) and isinstance(callee.place, Node):
            position = parts(field(call, "arguments")).index(argument)
            for parameter in parameters_of(callee.place)[position : position + 1]:
                self._names += (Name(text(e), callee.source.path) for e in bound_by(parameter))
        return self._may_hold_target(call)

    def _kind_of_call(self, callee: Node) -> CallerKind | None:
        options = options_of(self._module.value_without_mutations(callee))
        if callee.type != "member_expression" and not any(
            isinstance(e, Function | Class) for e in options
        ):
            options = options_of(self._module.evaluate(callee))  # A registry is filled in place.
        if any(map(self._is_target, options)):
            return CallerKind.CALL
        if self._target.type in CLASSES or self._is_constructor:
            return None
        return next(filter(None, map(self._kind_of_callee, options)), None)

    def _kind_of_callee(self, callee: Value) -> CallerKind | None:
        """For what is not known to be the target: an overridden method, or a parameter."""
        if isinstance(callee, External):
            # A tracing library takes a function and gives back one that is called alike.
            given = callee.arguments[:1] if callee.arguments else ()
            return CallerKind.CALL if any(self._is_target(e.value) for e in given) else None
        if isinstance(callee, Function):
            this, name = callee.scope.this, text(field(callee.node, "name"))
            is_inexact = isinstance(this, Instance) and this.arguments is None
            return CallerKind.NAME_MATCH if is_inexact and self._overrides(this, name) else None
        if isinstance(callee, OpaqueMember) and callee.arguments is None:
            is_same = callee.name == self._member
            if is_same and isinstance(callee.target, Instance):  # It is declared as abstract.
                return CallerKind.CALL if self._overrides(callee.target, callee.name) else None
            return CallerKind.NAME_MATCH if is_same else None
        is_parameter = isinstance(callee, Opaque) and isinstance(callee.place, Node)
        return CallerKind.NAME_MATCH if is_parameter else None

    def _overrides(self, this: Value | None, name: str) -> bool:
        if not isinstance(this, Instance) or self._owner is None or name != self._member:
            return False
        heritage = (text(each) for each in parts(self._owner) if each.type == "class_heritage")
        base = text(field(this.of.declaration, "name"))
        return any(base in each.replace("<", " ").replace(",", " ").split() for each in heritage)

    def _is_target(self, value: Value) -> bool:
        if isinstance(value, Class) and self._is_constructor and self._owner:
            return is_derived_from(value, self._owner)
        return isinstance(value, Function | Class) and value.place == self._target

    def _may_hold_target(self, call: Node) -> bool:
        """Results that are plainly something else end the search, which keeps it small."""
        return self._may_be_function(self._module.value_without_mutations(call))

    def _may_be_function(self, value: Value) -> bool:
        return any(
            isinstance(each, Function) or self._kind_of_callee(each) is CallerKind.CALL
            for each in options_of(value)
        )

    def _may_widen_search(self, mention: Node) -> bool:
        """Whether it is, holds or may return the target, or hands on a callback as it is."""
        value, parent = self._module.value_without_mutations(mention), wrapped(mention)[1]
        if parent and parent.type in _PASSING_NODES and is_from_parameter(value):
            return True
        return self._may_be_function(value) or self._holds_target(value, _CONTAINER_DEPTH)

    def _holds_target(self, value: Value, depth: int) -> bool:
        for each in options_of(value):
            if self._is_target(each):
                return True
            slots: Iterable[Slot] = each.items if isinstance(each, Array) else ()
            if isinstance(each, Object) and not isinstance(each, Class | Instance):
                slots = each.members.values()
            if depth and any(self._holds_target(slot.value, depth - 1) for slot in slots):
                return True
        return False
