"""Where a file uses its variables and members, and which of those uses are writes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.javascript.declarations import PATTERNS, is_inner_pattern
from promptls.languages.javascript.parsing import NAMES, field, text, wrapped
from promptls.languages.javascript.writes import Write, plain_write

if TYPE_CHECKING:
    from promptls.languages.javascript.module import Module
    from promptls.languages.javascript.scope import Variable

_ASSIGNMENTS = ("assignment_expression", "augmented_assignment_expression", "for_in_statement")


class Uses:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._names: dict[int, list[Node]] = {}
        self._reassigned: dict[int, bool] = {}
        self._writes: dict[int, list[Write]] = {}

    def of_variable(self, variable: Variable) -> Iterator[Node]:
        for token in self._same_names(variable):
            found = self.variable_at(token)
            if found is None or found.name == variable.name:
                yield token

    def _same_names(self, variable: Variable) -> list[Node]:
        """The other names in its scope that are spelled like it."""
        scope, name = variable
        if name.id not in self._names:
            tokens = self._module.code.tokens(text(name), scope.node)
            self._names[name.id] = [e for e in tokens if e.type in NAMES and e != name]
        return self._names[name.id]

    def of_member(self, name: str, within: Node | None = None) -> Iterator[Node]:
        """Each `….name`, whatever its object."""
        for token in self._module.code.tokens(name, within):
            access = token.parent
            if access and access.type == "member_expression" and field(access, "property") == token:
                yield access

    def variable_at(self, token: Node) -> Variable | None:
        scope = self._module.scope_at(token)
        return scope.find(text(token)) if scope else None

    def is_reassigned(self, variable: Variable) -> bool:
        """Whether it is changed by anything but a plain write, as by `count++`."""
        scope, name = variable
        if name.id not in self._reassigned:
            is_redeclared = len(self._module.declarations(scope.node)[text(name)]) > 1
            uses = () if is_constant(name) else self.of_variable(variable)
            self._reassigned[name.id] = is_redeclared or any(
                write_to(each) and not plain_write(each) for each in uses
            )
        return self._reassigned[name.id]

    def plain_writes(self, variable: Variable) -> list[Write]:
        """In the order of the text."""
        name = variable.name
        if name.id not in self._writes:
            tokens = self._same_names(variable)
            # Few uses are writes, so that is asked before it is asked whose variable they are.
            written = [each for each in tokens if each.type == "identifier" and plain_write(each)]
            uses = (e for e in written if (found := self.variable_at(e)) and found.name == name)
            self._writes[name.id] = list(filter(None, map(plain_write, uses)))
        return self._writes[name.id]

    def is_set_from_outside(self, name: str, own: list[Node]) -> bool:
        """Whether the file assigns a member of this name on anything but `this`."""
        others = (e for e in self.of_member(name) if field(e, "object").type != "this")
        return any(write_to(each) for each in others if each not in own)


def write_to(target: Node) -> Node | None:
    """The assignment, `++` or `delete` whose target this is."""
    node, parent = wrapped(target)
    while parent and is_inner_pattern(node, parent):
        node, parent = parent, parent.parent
    if parent is None:
        return None
    if parent.type in _ASSIGNMENTS:
        return parent if field(parent, "left") == node else None
    is_write = parent.type == "update_expression" or field(parent, "operator").type == "delete"
    return parent if is_write else None


def is_constant(name: Node) -> bool:
    outer = name.parent
    while outer and (outer.type in PATTERNS or outer.type == "variable_declarator"):
        outer = outer.parent
    return outer is None or "import" in outer.type or field(outer, "kind").type == "const"
