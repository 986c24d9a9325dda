"""Who calls a function, and who constructs or extends a class, in one Python file."""

from __future__ import annotations

import ast
from functools import partial
from typing import TYPE_CHECKING

from promptls.languages.contexts import Caller, CallerKind
from promptls.languages.program import Name, References
from promptls.languages.python import sites
from promptls.languages.python.class_loaders import SomeSubclass, loader_declaring
from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.functions import enter, unfollowed_call
from promptls.languages.python.parsing import Definition
from promptls.languages.python.scopes import FunctionNode
from promptls.languages.python.values import (
    Call,
    Dictionary,
    Function,
    Instance,
    Items,
    Member,
    Opaque,
    Place,
    Value,
    is_from_parameter,
    name_of,
    options_of,
)

if TYPE_CHECKING:
    from promptls.languages.python.module import Module

# Expressions whose value holds, or may be, that of a part of them.
_VALUE_CONTAINERS = (
    *(ast.IfExp, ast.BoolOp, ast.BinOp, ast.Await, ast.Starred),
    *(ast.List, ast.Tuple, ast.Dict, ast.Subscript),
)
_PASSING_NODES = (ast.Assign, ast.AnnAssign, ast.Call, ast.keyword)
_CONTAINER_DEPTH = 3
# A made-up name. Searching for it finds each `getattr(owner, name)(…)` of a file.
_COMPUTED_CALLS = "getattr()"
# These give whatever a string names, which may be the project's own class.
_LOADING_FUNCTIONS = ("builtins.getattr", "builtins.__import__", "importlib.", "pydoc.locate")
_LOOKUPS = ("get", "values", "items")


class ReferenceSearch:
    """Follows each mention outwards, to a call of the target or to a name that it is given."""

    def __init__(self, target: Place, module: Module) -> None:
        self._target = target.frame.evaluate(target.node)
        self._node = target.node
        owner = target.frame.scopes.scope_of(target.node)
        self._owner = target.frame.evaluate(owner) if isinstance(owner, ast.ClassDef) else None
        # The class that a call of the target constructs, and its bases.
        built = self._owner if getattr(self._node, "name", "") == "__init__" else self._target
        self._lineage = built.classes if isinstance(built, Class) else []
        self._full_module = module
        self._lookup_program = module.program.without_mutations
        self._scopes = module.scopes
        self._callers: list[Caller] = []
        self._names: list[Name] = []

    @property
    def _module(self) -> Module:
        return self._lookup_program.module(self._full_module.source)

    @property
    def _is_call_method(self) -> bool:
        return getattr(self._node, "name", "") == "__call__"

    def own_names(self) -> References:
        """The names by which code may refer to the target."""
        self._note_names_of(self._node)
        self._names += (Name(each.name) for each in self._lineage[1:])
        return References(self._callers, self._names)

    def references(self, name: Name) -> References:
        """The calls of the target through this name, and the further names that it is given."""
        word = name.word
        if word == _COMPUTED_CALLS:
            source = self._full_module.source
            calls = (sites.call_site(source, each) for each in sites.computed_calls(self._scopes))
            return References([Caller(each, CallerKind.NAME_MATCH) for each in calls], [])
        self._names += sites.renamed_imports(word, self._scopes)
        if self._owner and word == getattr(self._node, "name", ""):
            self._note_computed_calls(word)
        names = [each.name for each in self._lineage]
        is_only_base = word in names[1:] and word != names[0]
        for node in sites.reads_of(word, self._scopes):
            if word in names and (loader := loader_declaring(node, self._scopes)):
                self._note_names_of(loader)
            if is_only_base or (name.home is None and self._is_local(node)):
                continue
            known = len(self._names)
            self._lookup_program.with_fresh_budget(partial(self._follow, node))
            # The same word names other things elsewhere, which must not widen the search.
            if len(self._names) > known and not self._may_widen_search(node):
                del self._names[known:]
        return References(self._callers, self._names)

    def _note_computed_calls(self, method: str) -> None:
        """A method's name as a string may choose it here, or in a function that is given it."""
        source = self._full_module.source
        if any(f"{quote}{method}{quote}".encode() in source.data for quote in "\"'"):
            self._names.append(Name(_COMPUTED_CALLS, source.path))
            for call in sites.calls_given_string(method, self._scopes):
                if isinstance(callee := self._module.value_of(call.func), Function):
                    self._names.append(Name(_COMPUTED_CALLS, callee.place.frame.source.path))

    def _is_local(self, mention: ast.expr) -> bool:
        if not isinstance(mention, ast.Name):
            return False
        variable = self._scopes.variable(mention.id, mention)
        if variable is None or isinstance(variable.scope, ast.Module | ast.ClassDef):
            return False
        return not any(isinstance(each, ast.alias) for each in variable.bindings)

    def _may_widen_search(self, mention: ast.expr) -> bool:
        """Whether it is, holds or may return the target, or hands on a callback as it is."""
        value = self._module.value_of(mention)
        if self._is_call_method and any(map(self._may_be_callable_owner, options_of(value))):
            return True
        if is_from_parameter(value):
            return isinstance(self._scopes.parents[mention], _PASSING_NODES)
        return any(map(_is_function, options_of(value))) or self._holds_target(value)

    def _may_be_callable_owner(self, value: Value) -> bool:
        return self._may_be_owner(
            Instance(value.place, value) if isinstance(value, Class) else value
        )

    def _holds_target(self, value: Value, depth: int = _CONTAINER_DEPTH) -> bool:
        for each in options_of(value):
            if self._is_target(each) or self._may_be_target_class(each):
                return True
            slots = each.items if isinstance(each, Items) else []
            if isinstance(each, Dictionary):
                slots = [*each.members.values(), *each.unnamed]
            if depth and any(self._holds_target(slot.value, depth - 1) for slot in slots):
                return True
        return False

    def _note_names_of(self, node: ast.AST) -> None:
        scope = self._scopes.scope_of(node)
        if isinstance(node, ast.Lambda):
            self._follow(node)
        elif not isinstance(node, Definition):
            return
        elif isinstance(scope, ast.ClassDef) and node.name in ("__init__", "__call__"):
            self._names += Name(scope.name), Name("__init__")
            if node.name == "__call__" and isinstance(self._owner, Class):
                # An object that is called may be declared as one of a base class.
                self._names += (Name(each.name) for each in self._owner.classes)
        else:
            is_shared = isinstance(scope, ast.Module | ast.ClassDef)
            self._names.append(Name(node.name, None if is_shared else self._module.source.path))

    def _follow(self, node: ast.expr) -> None:
        while True:
            parent = self._scopes.parents[node]
            call = sites.call_of(node, self._scopes)
            if call and (kind := self._kind_of_call(call)):
                self._callers.append(Caller(sites.call_site(self._module.source, call), kind))
                is_direct = isinstance(call.call, ast.Call) and call.call.func is node
                if is_direct and not isinstance(self._owner, Class):
                    return  # But `partial` gives it back, and a constructor gives a callable.
            if call:
                if call.call is node or not self._may_hold_target(call.call):
                    return
                node = call.call
            elif isinstance(parent, _VALUE_CONTAINERS) or getattr(parent, "attr", "") in _LOOKUPS:
                node = parent  # type: ignore[assignment]
            elif isinstance(parent, ast.Call | ast.keyword):
                outer = parent if isinstance(parent, ast.Call) else self._scopes.parents[parent]
                if not isinstance(outer, ast.Call) or not self._follow_argument(node, outer):
                    return
                node = outer
            else:
                self._note_use(node, parent)
                return

    def _note_use(self, node: ast.expr, parent: ast.AST) -> None:
        """Records a use that is no call: as a base class, a type, a result or an assigned value."""
        source = self._module.source
        if isinstance(parent, ast.ClassDef) and node in parent.bases:
            base = unsubscripted(self._module.value_of(node))
            if isinstance(self._target, Class) and self._is_target(base):
                subclass = sites.site_of(self._scopes, parent)
                self._callers.append(Caller(subclass, CallerKind.SUBCLASS))
            elif getattr(self._node, "name", "") in ("__init__", "__call__"):
                self._note_names_of(parent)
        elif isinstance(parent, ast.arg | ast.AnnAssign) and node is parent.annotation:
            declared = parent.target if isinstance(parent, ast.AnnAssign) else parent
            self._names += (
                sites.names_in(declared, source, self._scopes) if self._is_call_method else ()
            )
        elif not self._may_hold_target(node):
            return
        elif isinstance(parent, ast.Return | ast.Lambda):
            self._note_names_of(self._scopes.scope_of(node))
        elif isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
            self._names += sites.names_in(parent.target, source, self._scopes)
        else:
            self._names += sites.names_given_to(node, source, self._scopes)

    def _follow_argument(self, argument: ast.expr, call: ast.Call) -> bool:
        """Notes the parameter that receives it, and tells whether the result may be it too."""
        if not isinstance(self._target, Function) or not self._is_target_at(argument):
            return False
        place = self._module.place(call)
        callee = unsubscripted(place.frame.evaluate(call.func))
        if isinstance(callee, Class) and (constructor := callee.inherited_method("__init__")):
            callee = Function(constructor, Instance(place, callee))
        if isinstance(callee, Function):
            run = enter(callee, unfollowed_call(place, call, callee))
            given = (name for name, slot in run.arguments.items() if slot.place.node is argument)
            self._names += (Name(name, run.source.path) for name in given)
        return self._may_hold_target(call)

    def _kind_of_call(self, call: sites.CallNode) -> CallerKind | None:
        if self._is_target_at(call.callee):
            return CallerKind.CALL
        seen = self._module.value_of(call.callee)
        is_plain = isinstance(call.callee, ast.Attribute) or isinstance(seen, Function | Class)
        # Anything else may come from a registry, which is filled in place.
        options = () if is_plain else options_of(self._full_module.value_of(call.callee))
        if any(map(self._is_target, options)):
            return CallerKind.CALL
        is_known = bool(options) and all(isinstance(each, Class) for each in options)
        for each in () if is_known else options_of(seen):
            if isinstance(each, SomeSubclass) and self._may_be_target_class(each):
                is_doubtful = each.is_fixed and each.base.node is not self._lineage[0].node
                return CallerKind.MAY_CONSTRUCT_SIBLING if is_doubtful else CallerKind.CALL
        if not isinstance(self._target, Function):
            return None
        kinds = set(map(self._kind_of_callee, options_of(seen)))
        return CallerKind.CALL if CallerKind.CALL in kinds else next(filter(None, kinds), None)

    def _kind_of_callee(self, callee: Value) -> CallerKind | None:
        """For what is not known to be the target: an overridden method, or a parameter."""
        name = getattr(self._node, "name", "")
        if isinstance(callee, Function) and getattr(callee.place.node, "name", None) == name:
            receiver = callee.receiver
            is_exact = not isinstance(receiver, Instance) or receiver.call is not None
            return None if is_exact or not self._may_be_owner(receiver) else CallerKind.CALL
        if isinstance(callee, Instance) and callee.call is None and self._is_call_method:
            return CallerKind.CALL if self._may_be_owner(callee) else None
        if isinstance(callee, Member):
            is_possible = callee.name == name and self._owner and _is_unknown(callee.owner)
            return CallerKind.NAME_MATCH if is_possible else None
        return CallerKind.NAME_MATCH if isinstance(callee.place.node, ast.arg) else None

    def _may_be_owner(self, receiver: Value | None) -> bool:
        declared = receiver.of if isinstance(receiver, Instance) else None
        if not isinstance(declared, Class) or not isinstance(self._owner, Class):
            return False
        is_base = declared.node in (each.node for each in self._owner.classes)
        return is_base or "typing.Protocol" in declared.library_bases

    def _may_be_target_class(self, value: Value) -> bool:
        return isinstance(value, SomeSubclass) and any(
            each.node is value.base.node for each in self._lineage
        )

    def _is_target_at(self, node: ast.AST) -> bool:
        return any(map(self._is_target, options_of(self._module.value_of(node))))

    def _is_target(self, value: Value) -> bool:
        value = unsubscripted(value)
        if isinstance(self._target, Class):
            is_own_class = isinstance(value, Instance) and value.is_class_itself
            value = value.of if isinstance(value, Instance) and is_own_class else value
        elif isinstance(cls := value.of if isinstance(value, Instance) else value, Class):
            method = cls.inherited_method("__init__" if cls is value else "__call__")
            return method is not None and method.node is self._node
        return isinstance(value, Function | Class) and value.place.node is self._node

    def _may_hold_target(self, node: ast.AST) -> bool:
        """Results that are plainly something else end the search, which keeps it small."""
        if not isinstance(node, ast.Call):
            return True
        if getattr(node.func, "attr", "") in _LOOKUPS[1:]:
            return True
        values = options_of(self._module.value_of(node))
        return any(
            self._is_target(each) or _is_function(each) or self._may_be_target_class(each)
            for each in values
        )


def _is_function(value: Value) -> bool:
    return isinstance(value, Function) and isinstance(value.place.node, FunctionNode)


def _is_unknown(value: Value) -> bool:
    """Neither the project nor a package is known to have made it."""
    while isinstance(value, Member | Call):
        value = value.owner if isinstance(value, Member) else value.callee
    if isinstance(value, Instance):
        return not isinstance(value.of, Class) or not value.of.library_bases - {"abc.ABC"}
    return isinstance(value, Opaque) or name_of(value).startswith(_LOADING_FUNCTIONS)
