"""The project's classes: their ancestry, their attributes and, for an enum, its members."""

from __future__ import annotations

import ast

from promptls.languages.python.scopes import Scopes, once_per_file, start_of
from promptls.languages.python.values import (
    Call,
    Constant,
    External,
    Opaque,
    Place,
    Slot,
    Subscripted,
    Value,
    name_of,
)
from promptls.text.lazy import cached_property

_ENUMS = ("enum.Enum", "enum.StrEnum", "enum.IntEnum")
_MOST_ANCESTORS = 64


class EnumMember(Value):
    def __init__(self, name: str, slot: Slot) -> None:
        super().__init__(slot.place)
        self.name = name
        self.slot = slot


class Class(Value):
    is_always_true = True

    def __init__(self, place: Place, node: ast.ClassDef) -> None:
        super().__init__(place)
        self.node = node
        self.name = node.name
        self.docstring = ast.get_docstring(node, clean=False)

    @cached_property
    def bases(self) -> list[Value]:
        return [self.place.frame.evaluate(base) for base in self.node.bases]

    @cached_property
    def lineage(self) -> list[Value]:
        """This class and its ancestors, in the order in which attributes are looked up."""
        self.lineage = [self, Opaque(self.place)]  # What a class sees if it inherits from itself.
        ancestors: list[Value] = [self]
        for base in map(unsubscripted, self.bases):
            ancestors += base.lineage if isinstance(base, Class) else [base]
        last_of_each = list(dict.fromkeys(reversed(ancestors)))[::-1]
        return last_of_each if len(last_of_each) <= _MOST_ANCESTORS else self.lineage

    @property
    def classes(self) -> list[Class]:
        """The part of the lineage that the project defines."""
        return [each for each in self.lineage if isinstance(each, Class)]

    @cached_property
    def library_bases(self) -> set[str]:
        """The names of the other ancestors. One that is not known at all has the empty name."""
        return {name_of(each) for each in self.lineage if not isinstance(each, Class)}

    @property
    def decorators(self) -> list[Value]:
        return [self.place.frame.evaluate(each) for each in self.node.decorator_list]

    def defines(self, name: str) -> bool:
        return self.place.frame.scopes.declared_in(self.node, name) is not None

    def method(self, name: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
        """The last definition of that name in the class's own body."""
        return self._methods.get(name)

    @cached_property
    def _methods(self) -> dict[str, ast.FunctionDef | ast.AsyncFunctionDef]:
        kinds = ast.FunctionDef, ast.AsyncFunctionDef
        return {each.name: each for each in self.node.body if isinstance(each, kinds)}

    def inherited_method(self, name: str) -> Place | None:
        found = ((each, each.method(name)) for each in self.classes)
        return next((owner.place.with_node(node) for owner, node in found if node), None)

    def assignments_on_self(self, name: str) -> list[ast.Attribute]:
        return _assignments_on_self(self.place.frame.scopes, self.node, name)

    @cached_property
    def annotations(self) -> dict[str, ast.expr]:
        """Those of its own body, in order. Of two for one name, the first."""
        found: dict[str, ast.expr] = {}
        for each in self.node.body:
            if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name):
                found.setdefault(each.target.id, each.annotation)
        return found

    @property
    def is_enum(self) -> bool:
        return not self.library_bases.isdisjoint(_ENUMS)

    @cached_property
    def enum_members(self) -> dict[str, EnumMember] | None:
        """None unless this is an enum whose members are all plain to see."""
        plain = {*_ENUMS, "builtins.str", "builtins.int", "builtins.float"}
        hooks = ("__new__", "_generate_next_value_", "_ignore_")
        if not self.is_enum or self.library_bases - plain or self.node.keywords:
            return None
        if any(each.defines(hook) for each in self.classes for hook in hooks):
            return None
        members: dict[str, EnumMember] = {}
        for statement in self.node.body:
            match statement:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ):
                    if not name.startswith("__") and not (name[0] == name[-1] == "_"):
                        members[name] = self._enum_member(name, value, members)
                case _ if not self.is_inert(statement) and not isinstance(statement, ast.AnnAssign):
                    return None
        return members

    def is_inert(self, statement: ast.stmt) -> bool:
        """Whether a statement of the body certainly adds no field or member."""
        if isinstance(statement, ast.Expr):
            return isinstance(statement.value, ast.Constant)
        return isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.Pass)

    def _enum_member(self, name: str, node: ast.expr, before: dict[str, EnumMember]) -> EnumMember:
        slot = self.place.frame.slot(node)
        if not (isinstance(slot.value, Call) and slot.value.name == "enum.auto"):
            return EnumMember(name, slot)
        if "enum.StrEnum" in self.library_bases:
            return EnumMember(name, slot.holding(Constant(slot.place, name.lower())))
        # How `auto` continues after explicit values differs between versions of Python.
        last = next(reversed(before.values())).slot.value if before else None
        count = len(before)
        if last is None or (isinstance(last, Constant) and last.value in (count, str(count))):
            kind = str if "builtins.str" in self.library_bases else int
            return EnumMember(name, slot.holding(Constant(slot.place, kind(count + 1))))
        return EnumMember(name, slot.holding(Opaque(slot.place)))


@once_per_file
def _assignments_on_self(scopes: Scopes, cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    nodes = [
        node
        for node in scopes.attributes.get(name, ())
        if isinstance(node.ctx, ast.Store)
        and getattr(node.value, "id", "") in ("self", "cls")
        and scopes.contains(cls, node)
    ]
    return sorted(nodes, key=start_of)


def unsubscripted(value: Value) -> Value:
    return value.base if isinstance(value, Subscripted) else value


def decorator_name(decorator: Value) -> str:
    """The decorator's name, whether or not it is called with arguments."""
    return decorator.name if isinstance(decorator, Call | External) else ""
