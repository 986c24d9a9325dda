"""Python's `CallContext`: the frames in which a place is evaluated for particular callers."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, cast

from promptls.languages.contexts import CallContext, Caller, CallerKind, EvaluatedCall, Site
from promptls.languages.expression import Expression
from promptls.languages.python import guards
from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.containers import gather, merge
from promptls.languages.python.expression import PythonExpression, arguments_of
from promptls.languages.python.frame import Frame
from promptls.languages.python.functions import decorators_of, defaults_of, enter, keywords_of
from promptls.languages.python.instances import method_run
from promptls.languages.python.loops import item_of
from promptls.languages.python.parsing import called_name
from promptls.languages.python.scopes import FunctionNode
from promptls.languages.python.sites import (
    MAPPERS,
    CallNode,
    computed_name,
    node_of,
    site_of,
)
from promptls.languages.python.values import (
    Call,
    Function,
    Instance,
    Opaque,
    Place,
    Slot,
    Value,
    options_of,
    text_of,
)

if TYPE_CHECKING:
    from promptls.languages.python.module import Module
    from promptls.languages.python.program import PythonProgram


class PythonContext(CallContext):
    _program: PythonProgram

    def __init__(
        self, program: PythonProgram, callers: Mapping[Site, Caller], turns: Mapping[Site, int]
    ) -> None:
        super().__init__(program, callers, turns)
        self._frames: dict[ast.AST, Frame] = {}
        self._has_assumed: set[ast.AST] = set()
        self._instances: dict[ast.AST, Instance] = {}

    def call(self, site: Site) -> EvaluatedCall:
        node = cast(CallNode, site.node)
        frame = self.place(site).frame
        call = _evaluate_call(frame, node)
        decorated = PythonExpression(frame.slot(node.decorated)) if node.decorated else None
        return EvaluatedCall(self.callee(site), arguments_of(call), decorated)

    def callee(self, site: Site) -> Expression:
        frame, node = self.place(site).frame, cast(CallNode, site.node).callee
        return PythonExpression(Slot.of(_behind_partial(frame.evaluate(node)), Place(frame, node)))

    def value(self, site: Site) -> Expression:
        place = self.place(site)
        variable = place.frame.scopes.variable_holding(place.node)
        if variable and (reads := place.frame.scopes.reads(variable)):
            last = self._place(place.frame.module, reads[-1])
            return PythonExpression(Slot.of(last.frame.evaluate(last.node), place))
        return PythonExpression(Slot(place))

    def argument(self, function: Site, name: str) -> Expression | None:
        run = self._run_of(function)
        node = cast(FunctionNode, run.scope)
        slot = run.arguments.get(name) or Slot.of(Opaque(Place(run, node)))
        if slot.place.node is dict(defaults_of(node.args)).get(name):
            return None
        given = PythonExpression(slot)
        is_gathered = node.args.kwarg is not None and node.args.kwarg.arg == name
        return None if is_gathered and not (given.has_unknown_members or given.members()) else given

    def _run_of(self, site: Site) -> Frame:
        """The frame of a function, or of a class's constructor."""
        module, node = self._program.module(site.span.source), cast(ast.AST, site.node)
        cls = module.value_of(node)
        if isinstance(cls, Class) and (constructor := cls.inherited_method("__init__")):
            return method_run(self.instance(cls), cls, constructor)
        return self.frame(module, node)

    def is_reached(self, site: Site) -> bool | None:
        return guards.is_reached(self.place(site))

    def place(self, site: Site) -> Place:
        return self._context_of(site)._own_place(site)

    def _own_place(self, site: Site) -> Place:
        place = self._place(self._program.module(site.span.source), node_of(site))
        # All contexts share a module's own frame.
        scope = place.frame.scope
        if isinstance(scope, FunctionNode) and scope not in self._has_assumed:
            self._has_assumed.add(scope)
            guards.assume_reached(place)
        return place

    def _owners(self, site: Site) -> set[Hashable]:
        module, node = self._program.module(site.span.source), node_of(site)
        nodes = [node, *(parent for parent, _ in module.scopes.ancestors(node))]
        classes = (module.value_of(each) for each in nodes if isinstance(each, ast.ClassDef))
        bases = (base.node for each in classes if isinstance(each, Class) for base in each.classes)
        return {*bases, *(each for each in nodes if isinstance(each, FunctionNode))}

    def frame(self, module: Module, scope: ast.AST) -> Frame:
        if scope not in self._frames:
            outer = self._place(module, scope).frame
            # This unbound frame is used if evaluating the caller's arguments leads back here.
            unbound = self._frames[scope] = outer.nested(scope, {})
            unbound.context = self
            if caller := self.callers.get(site_of(module.scopes, scope)):
                self._frames[scope] = self._run_for_caller(Function(Place(outer, scope)), caller)
        return self._frames[scope]

    def note_parameter_read(self, frame: Frame) -> None:
        if frame.constructed_class:
            self.note_member_read(frame.constructed_class)
        else:
            self._functions_read[site_of(frame.scopes, frame.scope)] = None

    def note_member_read(self, cls: Class, member: str = "") -> None:
        self._members_read.setdefault(_site_of_class(cls), set()).add(member)

    def instance(self, cls: Class) -> Instance:
        """An instance of the class, built as this context's caller builds it, if there is one."""
        if cls.node not in self._instances:
            unknown = self._instances[cls.node] = Instance(cls.place, cls)
            unknown.context = self
            if caller := self.callers.get(_site_of_class(cls)):
                self._instances[cls.node] = self._constructed(cls, caller) or unknown
            elif subclass := self._called_subclass(cls):
                self._instances[cls.node] = self.instance(subclass)
        return self._instances[cls.node]

    def _called_subclass(self, cls: Class) -> Class | None:
        """If the callers lead into a subclass's method, the object is one of that subclass."""
        for site in self.callers:
            module = self._program.module(site.span.source)
            owner = module.scopes.scope_of(cast(ast.AST, site.node))
            is_method = isinstance(site.node, FunctionNode) and isinstance(owner, ast.ClassDef)
            value = module.value_of(owner) if is_method else None
            if isinstance(value, Class) and any(e.node is cls.node for e in value.classes[1:]):
                return value
        return None

    def _constructed(self, cls: Class, caller: Caller) -> Instance | None:
        frame, node = self.place(caller.site)
        if caller.kind is CallerKind.SUBCLASS:
            subclass = frame.evaluate(node)
            return self.instance(subclass) if isinstance(subclass, Class) else None
        call = _evaluate_call(frame, cast(CallNode, caller.site.node))
        made = (unsubscripted(each) for each in options_of(call.callee))
        same = (each for each in made if isinstance(each, Class) and each.node is cls.node)
        return Instance(call.place, next(same, cls), call)

    def _run_for_caller(self, target: Function, caller: Caller) -> Frame:
        """The frame of `target` with the caller's arguments. It also detects a wrong caller."""
        call = _evaluate_call(self.place(caller.site).frame, cast(CallNode, caller.site.node))
        for callee in options_of(call.callee):
            if isinstance(callee, Function) and callee.place.node is target.place.node:
                return enter(callee.on(self._as_constructed_by_caller(callee.receiver)), call)
            if isinstance(callee, Instance) and isinstance(callee.of, Class):
                for name in ("__call__", "__init__"):
                    method = callee.of.inherited_method(name)
                    if method and method.node is target.place.node:
                        return enter(Function(method, self._as_constructed_by_caller(callee)), call)
        # It is called through a base class, or on an object of which nothing is known.
        frame, node = target.place
        if key := computed_name(cast(CallNode, caller.site.node).callee):
            names = set(map(text_of, options_of(call.place.frame.evaluate(key))))
            self._is_impossible |= names.isdisjoint((None, getattr(node, "name", None)))
        owner = frame.scopes.scope_of(node)
        cls = frame.evaluate(owner) if isinstance(owner, ast.ClassDef) else None
        if isinstance(cls, Class):
            self._is_impossible |= all(_is_of_other_class(e, cls) for e in options_of(call.callee))
        is_bound = isinstance(cls, Class) and "builtins.staticmethod" not in decorators_of(target)
        return enter(target.on(self.instance(cast(Class, cls))) if is_bound else target, call)

    def _as_constructed_by_caller(self, receiver: Value | None) -> Value | None:
        """For an object of which only the class is known, the one that this context constructs."""
        if isinstance(receiver, Instance) and isinstance(receiver.of, Class) and not receiver.call:
            return self.instance(receiver.of)
        return receiver

    def _place(self, module: Module, node: ast.AST) -> Place:
        scope = module.scopes.scope_of(node)
        while isinstance(scope, ast.ClassDef):
            scope = module.scopes.scope_of(scope)
        if scope is not module.scopes.module:
            return Place(self.frame(module, scope), node)
        for loop in module.scopes.loops_around(node)[-1:]:
            # All contexts share the module's frame, so a loop at its top needs one of its own.
            if loop not in self._frames:
                self._frames[loop] = module.top.for_loop(loop)
                self._frames[loop].context = self
            return Place(self._frames[loop], node)
        return Place(module.top, node)


def _site_of_class(cls: Class) -> Site:
    return site_of(cls.place.frame.scopes, cls.node)


def _is_of_other_class(method: Value, cls: Class) -> bool:
    """Whether it is the own method of an object that is certainly no `cls`."""
    if not isinstance(method, Function) or not isinstance(method.receiver, Instance):
        return False
    other = method.receiver.of
    if not isinstance(other, Class):
        return False
    own, others = ({each.node for each in one.classes} for one in (cls, other))
    is_inherited = method.place.frame.scopes.scope_of(method.place.node) in own
    is_in_line = cls.node in others or other.node in own
    is_exact = method.receiver.call is not None
    return not (is_inherited or is_in_line) and (is_exact or not own.isdisjoint(others))


def _evaluate_call(frame: Frame, node: CallNode) -> Call:
    """The callee and the arguments that a site really passes.

    A bare decorator is a call with what it decorates, and `to_thread(ask, x)` is `ask(x)`.
    """
    place, callee = Place(frame, node.call), frame.evaluate(node.callee)
    if not isinstance(node.call, ast.Call) or node.call is node.callee:
        positional = gather(place, [])
        positional.items += [frame.slot(node.decorated)] if node.decorated else []
        return Call(place, callee, positional, keywords_of(place, []))
    given = node.call.args
    if node.callee is not node.call.func:
        given = given[given.index(node.callee) + 1 :]
    positional, keywords = gather(place, given), keywords_of(place, node.call.keywords)
    if node.callee is not node.call.func and called_name(node.call) in MAPPERS:
        positional.items = [Slot.of(item_of(Place(frame, each), each)) for each in given]
    function = _behind_partial(callee)
    if isinstance(callee, Call) and function is not callee:
        positional.items = [*callee.positional[1:], *positional.items]
        keywords = merge(place, [Slot.of(callee.keywords), Slot.of(keywords)])
    return Call(place, function, positional, keywords)


def _behind_partial(callee: Value) -> Value:
    """The library's function, if `functools.partial` has given it some of its arguments."""
    if isinstance(callee, Call) and callee.name == "functools.partial" and callee.positional:
        return callee.positional[0].value
    return callee
