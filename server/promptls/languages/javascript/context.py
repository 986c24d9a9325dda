"""JavaScript's `CallContext`: the scopes in which a place is evaluated for particular callers."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, cast

from tree_sitter import Node

from promptls.languages.contexts import CallContext, Caller, CallerKind, EvaluatedCall, Site
from promptls.languages.expression import Arguments, Expression
from promptls.languages.javascript import guards
from promptls.languages.javascript.alternatives import options_of
from promptls.languages.javascript.bindings import passed_value
from promptls.languages.javascript.declarations import CLASSES, FUNCTIONS, SCOPES, parameters_of
from promptls.languages.javascript.evaluators import arguments_of
from promptls.languages.javascript.expression import JavaScriptExpression
from promptls.languages.javascript.instances import (
    class_value,
    instance_of,
    is_derived_from,
    lineage,
)
from promptls.languages.javascript.loops import item_of, visited_by
from promptls.languages.javascript.parsing import (
    callee_of,
    field,
    name_holding,
    parts,
    text,
    unwrapped,
    wrapped,
)
from promptls.languages.javascript.scope import Scope
from promptls.languages.javascript.sites import class_extending, computed_name
from promptls.languages.javascript.unknowns import why_unknown
from promptls.languages.javascript.values import Class, Function, Instance, Literal, Slot, Value
from promptls.model.reasons import Parameter, depending_on

if TYPE_CHECKING:
    from promptls.languages.javascript.module import Module
    from promptls.languages.javascript.program import JavaScriptProgram


class JavaScriptContext(CallContext):
    _program: JavaScriptProgram

    def __init__(
        self, program: JavaScriptProgram, callers: Mapping[Site, Caller], turns: Mapping[Site, int]
    ) -> None:
        super().__init__(program, callers, turns)
        self._scopes: dict[Node, Scope] = {}
        self._instances: dict[Node, Instance] = {}

    def call(self, site: Site) -> EvaluatedCall:
        scope, node = self._place(site)
        if declaration := class_extending(node):
            cls = class_value(scope, declaration)
            instance = Slot.of(instance_of(cls, cls, None))
            return EvaluatedCall(self.callee(site), Arguments(), self._expression(instance))
        arguments = [self._expression(each) for each in arguments_of(scope, node).items]
        return EvaluatedCall(self.callee(site), Arguments(arguments))

    def callee(self, site: Site) -> Expression:
        scope, node = self._place(site)
        return self._expression(scope.slot(node if class_extending(node) else callee_of(node)))

    def value(self, site: Site) -> Expression:
        scope, node = self._place(site)
        slot = scope.slot(node)
        if name := name_holding(node):
            slot = Slot.of(scope.evaluate(name), slot)
        return self._expression(slot)

    def argument(self, function: Site, name: str) -> Expression | None:
        module, node = self._program.module(function.span.source), cast(Node, function.node)
        position, *keys = name.split(".")
        run = self.scope_of(module, node)
        if run.arguments is not None and int(position) >= len(run.arguments):
            return None
        given = self._expression(Slot.of(passed_value(run, parameters_of(node)[int(position)])))
        return (
            given.members().get(keys[0])
            if keys and given.is_object and not given.has_unknown_members
            else given
        )

    def is_reached(self, site: Site) -> bool | None:
        scope, node = self._place(site)
        return guards.is_reached(node, scope)

    def scope_of(self, module: Module, node: Node) -> Scope:
        """The scope that a function, a class's body, a loop or a block has in this context."""
        if node not in self._scopes:
            outer = self._scope_at(module, node)
            # This unbound scope is used if evaluating the caller's arguments leads back here.
            unbound = self._scopes[node] = outer.inner(node)
            unbound.context = self
            if node.type in FUNCTIONS and (caller := self.callers.get(module.site(node))):
                self._scopes[node] = self._run_for_caller(outer, node, caller)
        return self._scopes[node]

    def note_parameter_read(self, scope: Scope) -> None:
        self._functions_read[scope.module.site(scope.node)] = None

    def note_member_read(self, cls: Class, member: str) -> None:
        self._members_read.setdefault(cls.scope.module.site(cls.declaration), set()).add(member)

    def instance(self, cls: Class) -> Instance:
        """An instance of the class, built as this context's caller builds it, if there is one."""
        node = cls.declaration
        if node not in self._instances:
            reason = depending_on("", lambda: [Parameter(node)])
            unknown = self._instances[node] = instance_of(cls, cls.scope.opaque(node, reason), None)
            unknown.context = self
            if caller := self.callers.get(cls.scope.module.site(node)):
                scope, use = self._place(caller.site)
                if caller.kind is CallerKind.SUBCLASS:
                    self._instances[node] = self.instance(class_value(scope, use))
                else:
                    self._instances[node] = _constructed(cls, scope, use)
            elif subclass := self._called_subclass(node):
                self._instances[node] = self.instance(subclass)
        return self._instances[node]

    def _called_subclass(self, base: Node) -> Class | None:
        """If the callers lead into a subclass's method, the object is one of that subclass."""
        for site in self.callers:
            method = cast(Node, site.node)
            if method.type == "method_definition" and _class_of(method).type in CLASSES:
                module, owner = self._program.module(site.span.source), _class_of(method)
                cls = class_value(self._scope_at(module, owner), owner)
                if owner != base and is_derived_from(cls, base):
                    return cls
        return None

    def _run_for_caller(self, outer: Scope, function: Node, caller: Caller) -> Scope:
        scope, call = self._place(caller.site)
        for callback in parts(field(call, "arguments"))[:1]:  # As in `schemas.map(ask)`.
            listed = visited_by(callback)
            for given in options_of(scope.evaluate(callback)) if listed else ():
                if listed and isinstance(given, Function) and given.place == function:
                    return given.scope.inner(function, [Slot.of(item_of(scope, listed, self))])
        callees = options_of(scope.evaluate(callee_of(call)))
        if outer.node.type == "class_body":
            self._is_impossible |= all(_is_of_other_class(each, outer) for each in callees)
        for callee in callees:
            if isinstance(callee, Class) and is_derived_from(callee, _class_of(function)):
                callee = _constructed(callee, scope, call)
                return callee.bodies[outer.node].inner(function, callee.arguments)
            if isinstance(callee, Function) and callee.place == function:
                outer, this = callee.scope, callee.scope.this
                if isinstance(this, Instance) and this.arguments is None:
                    # Only its class is known here, but a caller may be named that constructs it.
                    outer = self.instance(this.of).bodies.get(outer.node, outer)
                break
        else:
            self._is_impossible |= _names_other_method(scope, call, function)
        arguments = arguments_of(scope, call)
        run = outer.inner(function, arguments.items if arguments.is_complete else None)
        run.why_no_arguments = why_unknown(arguments)
        return run

    def _scope_at(self, module: Module, node: Node) -> Scope:
        around = (each for each in reversed((module.code.ancestors(node) or [])[1:]))
        inner = next((each for each in around if each.type in SCOPES), None)
        return self.scope_of(module, inner) if inner else module.scope

    def _place(self, site: Site) -> tuple[Scope, Node]:
        node = cast(Node, site.node)
        scope = self._context_of(site)._scope_at(self._program.module(site.span.source), node)
        guards.assume_reached(node, scope)
        return scope, node

    def _owners(self, site: Site) -> set[Hashable]:
        module, node = self._program.module(site.span.source), cast(Node, site.node)
        nodes = [*(module.code.ancestors(node) or ()), node]
        classes = (each for each in nodes if each.type in CLASSES)
        values = (class_value(module.scope_at(each) or module.scope, each) for each in classes)
        bases = (base.declaration for each in values for base in lineage(each))
        return {*bases, *(each for each in nodes if each.type in FUNCTIONS)}

    def _expression(self, slot: Slot) -> Expression:
        return JavaScriptExpression(self._program, slot)


def _constructed(cls: Class, scope: Scope, call: Node) -> Instance:
    arguments = arguments_of(scope, call)
    made_at = scope.opaque(call, why_unknown(arguments))
    return instance_of(cls, made_at, arguments.items if arguments.is_complete else None)


def _names_other_method(scope: Scope, call: Node, method: Node) -> bool:
    """Whether the call is `owner[name](…)`, with a name that is known not to be the method's."""
    key = computed_name(unwrapped(callee_of(call)))
    if key is None:
        return False
    member = method if method.type == "method_definition" else wrapped(method)[1] or method
    own = text(member.child_by_field_name("name") or field(member, "key"))
    return all(isinstance(e, Literal) and e.value != own for e in options_of(scope.evaluate(key)))


def _is_of_other_class(method: Value, body: Scope) -> bool:
    """Whether it is a method of an object that is certainly not of the class of `body`."""
    this = method.scope.this if isinstance(method, Function) else None
    if not isinstance(this, Instance) or body.parent is None or body.node in this.bodies:
        return False
    assert isinstance(method, Function)
    cls = class_value(body.parent, body.node.parent or body.node)
    bases = [each.parent for each in this.bodies if each.parent]
    # An unrelated class that is only declared may stand for any object of its shape.
    is_certain = this.arguments is not None or any(is_derived_from(cls, each) for each in bases)
    is_member = method.scope.node.type == "class_body"
    return is_member and is_certain and not is_derived_from(cls, this.of.declaration)


def _class_of(method: Node) -> Node:
    return (method.parent and method.parent.parent) or method
