"""Classes and their objects: what each field holds, given the constructor's arguments."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.alternatives import one_of
from promptls.languages.javascript.changes import WriteSequence
from promptls.languages.javascript.declarations import FUNCTIONS, IMPORTS, parameters_of
from promptls.languages.javascript.functions import function_value
from promptls.languages.javascript.objects import array_value, method_slot
from promptls.languages.javascript.parsing import call_of, contains, field, has_keyword, parts, text
from promptls.languages.javascript.primitives import is_undefined
from promptls.languages.javascript.unknowns import Rest, why_unknown
from promptls.languages.javascript.uses import write_to
from promptls.languages.javascript.values import (
    UNDEFINED,
    Class,
    External,
    Instance,
    Opaque,
    Slot,
    Value,
)
from promptls.languages.javascript.writes import WriteKind, plain_write
from promptls.model.reasons import caused_by
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

_MOST_ANCESTORS = 32


def class_value(scope: Scope, declaration: Node) -> Class:
    if declaration.id not in scope.memo:
        rest = Rest(scope.opaque(declaration, "it is not a member that its class declares"))
        cls = scope.memo[declaration.id] = Class(scope, declaration, rest)
        for owner in reversed(lineage(cls)):
            body = owner.scope.inner(owner.body)
            body.this = cls
            _add_members(cls, body, None, is_static=True)
    found = scope.memo[declaration.id]
    assert isinstance(found, Class)
    return found


def instance_of(cls: Class, made_at: Value, arguments: Sequence[Slot] | None) -> Instance:
    """If `arguments` is None, only the instance's class is known."""
    cause = why_unknown(made_at)
    reason = caused_by("it is not a field that its class declares", cause)
    rest = Rest(cls.scope.opaque(cls.body, reason))
    instance = Instance(made_at, cls, arguments, rest)
    constructors: list[tuple[Scope, Scope | None]] = []
    for owner in lineage(cls):
        body = instance.bodies[owner.body] = owner.scope.inner(owner.body)
        body.this, run = instance, None
        if constructor := _constructor(owner.body):
            run = body.inner(constructor, arguments)
            run.why_no_arguments = cause
            arguments = _arguments_of_super(run)
        constructors.append((body, run))
        if isinstance(base := _base(owner), External):
            instance.library_base = External(
                base.source, base.place, base.package, base.target, base.name, arguments or (), True
            )
    for body, run in reversed(constructors):
        _add_members(instance, body, run, is_static=False)
    return instance


def this_value(scope: Scope, node: Node) -> Value:
    body, member = _class_body_around(scope)
    if body is None or body.parent is None or body.node.parent is None:
        return scope.opaque(node, "the caller decides what `this` is")
    if body.this is None:
        cls = class_value(body.parent, body.node.parent)
        if member and has_keyword(member, "static"):
            return cls
        body.this = body.context.instance(cls) if body.context else instance_of(cls, cls, None)
    return body.this


def super_value(scope: Scope, node: Node) -> Value:
    """The same object, with the methods of the classes above the one whose code this is."""
    this, body = this_value(scope, node), _class_body_around(scope)[0]
    if not isinstance(this, Instance) or body is None or body.node not in this.bodies:
        return scope.opaque(node, "its base class is not known")
    above = Instance(this, this.of, this.arguments, this.rest)
    above.library_base = this.library_base
    bodies = list(this.bodies)
    for owner in reversed(bodies[bodies.index(body.node) + 1 :]):
        _add_members(above, this.bodies[owner], None, is_static=False)
    return above


def declared_instance(scope: Scope, name: Node, unknown: Value) -> Value | None:
    """For an unknown value declared as `client: OpenAI`, a stand-in like `new OpenAI()`."""
    annotation = name.parent and name.parent.child_by_field_name("type")
    declared = parts(annotation)[0] if annotation and parts(annotation) else None
    if declared and declared.type == "union_type":
        others = [each for each in parts(declared) if text(each) not in ("null", "undefined")]
        declared = others[0] if len(others) == 1 else None
    if declared and declared.type == "generic_type":
        declared = field(declared, "name")
    if declared is None or declared.type != "type_identifier":
        return None
    found = scope.find(text(declared))
    kind = (found.name.parent or found.name).type if found else ""
    named = scope.variable(declared) if kind in IMPORTS or "class" in kind else None
    if isinstance(named, Class):
        return instance_of(named, scope.opaque(declared, why_unknown(unknown)), None)
    if not isinstance(named, External) or not named.package or named.arguments is not None:
        return None
    made = External(scope.source, declared, named.package, named.target, named.name, (), True)
    made.stands_for = unknown
    return made


def is_derived_from(cls: Class, declaration: Node) -> bool:
    return any(each.place == declaration for each in lineage(cls))


def _class_body_around(scope: Scope) -> tuple[Scope | None, Node | None]:
    """The class whose `this` the scope sees, and the member of it that the scope is in."""
    outer: Scope | None = scope
    member = None
    while outer is not None and outer.node.type != "class_body":
        if outer.node.type in FUNCTIONS:
            member = outer.node
            is_method = member.parent is not None and member.parent.type == "class_body"
            if member.type != "arrow_function" and not is_method:
                return None, None
        outer = outer.parent
    return outer, member


def _base(cls: Class) -> Value | None:
    assert isinstance(cls.place, Node)
    for heritage in cls.place.named_children:
        for clause in heritage.named_children if heritage.type == "class_heritage" else ():
            if clause.type == "extends_clause":
                return cls.scope.evaluate(field(clause, "value"))
    return None


def lineage(cls: Class) -> list[Class]:
    found = [cls]
    while isinstance(base := _base(found[-1]), Class) and len(found) < _MOST_ANCESTORS:
        found.append(base)
    return found


def _constructor(body: Node) -> Node | None:
    methods = (each for each in parts(body) if each.type == "method_definition")
    return next((each for each in methods if text(field(each, "name")) == "constructor"), None)


def _arguments_of_super(run: Scope) -> Sequence[Slot] | None:
    for keyword in run.module.code.tokens("super", run.node):
        if call := call_of(keyword):
            arguments = array_value(
                run.down_to(run.module.scope_at(call)), field(call, "arguments")
            )
            return arguments.items if arguments.is_complete else None
    return None


def _add_members(
    holder: Class | Instance, body: Scope, constructor: Scope | None, is_static: bool
) -> None:
    """Adds one class's members, replacing those that its bases have added."""
    fields: dict[str, Node] = {}
    for entry in parts(body.node):
        name = field(entry, "name")
        if has_keyword(entry, "static") != is_static or text(name) == "constructor":
            continue
        if entry.type == "public_field_definition":
            fields[text(name)] = name
        elif entry.type == "method_definition" and not has_keyword(entry, "set"):
            holder.members[text(name)] = method_slot(body, entry, function_value(body, entry))
    for name in _constructor_fields(constructor) if constructor else ():
        fields.setdefault(text(name), name)
    for key, name in fields.items():
        compute = partial(_field_value, body, constructor, holder.members.get(key))
        holder.members[key] = Slot(body.source, name, body.budgeted(compute))


def _constructor_fields(run: Scope) -> Iterator[Node]:
    """The names in `constructor(private client: Client)` and in `this.client = …`."""
    for parameter in parameters_of(run.node):
        if has_keyword(parameter, "accessibility_modifier") or has_keyword(parameter, "readonly"):
            yield field(parameter, "pattern")
    for this in run.module.code.tokens("this", run.node):
        if this.parent and this.parent.type == "member_expression" and write_to(this.parent):
            yield field(this.parent, "property")


def _field_value(
    body: Scope, constructor: Scope | None, inherited: Slot | None, name: Node
) -> Value:
    module, key, definition = body.module, text(name), name.parent or name
    causes = [body.this.rest.reason] if isinstance(body.this, Instance) and body.this.rest else []
    reason = caused_by(f"the field {code(key)} gets its value at run time", *causes)
    unknown = body.opaque(name, reason)
    accesses = [e for e in module.uses.of_member(key, body.node) if _is_on_own_object(e, body)]
    writes = list(filter(None, map(plain_write, accesses)))
    if definition.type.endswith("_parameter") and constructor:
        value = constructor.variable(name)
    elif initial := definition.child_by_field_name("value"):
        value = body.evaluate(initial)
    elif inherited or not any(each.kind is WriteKind.REPLACE for each in writes):
        value = inherited.value if inherited else unknown
    else:
        value = body.literal(name, UNDEFINED)
    if constructor:
        own = [
            each for each in writes if each.node.parent and contains(constructor.node, each.node)
        ]
        value = WriteSequence(constructor, "", own, constructor, None).applied_to(value)
        writes = [each for each in writes if each not in own]
    value = WriteSequence(body, "", writes, body, None).applied_to(value)
    if any(write_to(each) and not plain_write(each) for each in accesses):
        value = unknown
    elif module.uses.is_set_from_outside(key, accesses):
        value = one_of(unknown, (value, unknown))
    if type(value) is Opaque or is_undefined(value):
        unknown = value if isinstance(value, Opaque) else unknown
        return declared_instance(body, name, unknown) or unknown
    return module.mutations.applied_to_field(key, value, accesses)


def _is_on_own_object(access: Node, body: Scope) -> bool:
    """`this.name`, or `Class.name` for a static field."""
    owner, declaration = field(access, "object"), body.node.parent or body.node
    return owner.type == "this" or text(owner) == text(field(declaration, "name"))
