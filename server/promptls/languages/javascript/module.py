"""One file of a program: its scopes, and what it imports and exports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tree_sitter import Node

from promptls.languages.contexts import Site
from promptls.languages.javascript.call_results import CallResults
from promptls.languages.javascript.declarations import SCOPES, declared_by, declared_in
from promptls.languages.javascript.mutations import Mutations
from promptls.languages.javascript.objects import in_key_order, key_of, member
from promptls.languages.javascript.parsing import (
    CALLS,
    callee_name,
    field,
    has_keyword,
    parse,
    parts,
    text,
)
from promptls.languages.javascript.scope import Scope
from promptls.languages.javascript.unknowns import Rest
from promptls.languages.javascript.uses import Uses
from promptls.languages.javascript.values import External, Object, Opaque, Slot, Value
from promptls.text.lazy import cached_property
from promptls.text.source import Source
from promptls.text.wording import code

if TYPE_CHECKING:
    from promptls.languages.javascript.program import JavaScriptProgram

_TOP_LEVEL_ASSIGNMENT = ["expression_statement", "assignment_expression"]


class Module:
    def __init__(self, program: JavaScriptProgram, source: Source) -> None:
        self.program = program
        self.source = source
        # The calls of `(text: string): string` functions that gave an unknown result: the
        # function's id, and its argument.
        self.unknown_texts: set[tuple[int, object]] = set()
        self.call_results = CallResults()
        self.code = parse(source)
        self.uses = Uses(self)
        # The writes that are being made once for each call of their function.
        self.writes_under_way: list[Node] = []
        # The scopes in which a variable that a loop changes is being worked out.
        self.loops_under_way: list[Scope | None] = []
        self.mutations = Mutations(self)
        self.scope = Scope(self, self.code.root, None)
        # What each specifier has been found to name.
        self.imports: dict[str, Module | Value] = {}
        self._values_without_mutations: dict[int, Value] = {}
        self._scopes: dict[int, Scope] = {}
        self._scope_of: dict[int, Scope | None] = {}
        self._declarations: dict[int, dict[str, list[Node]]] = source.derive(_no_declarations_yet)

    def slot(self, node: Node) -> Slot:
        return Slot(self.source, node, self.evaluate)

    def site(self, node: Node) -> Site:
        is_call = node.type in CALLS
        shown = callee_name(node) if is_call else field(node, "name")
        return Site(self.code.span(shown).first_line(), node)

    def evaluate(self, node: Node) -> Value:
        """The value of any expression, wherever it stands. Parameters are unknown."""
        scope = self.scope_at(node)
        return scope.evaluate(node) if scope else self.scope.opaque(node, "it is nested too deeply")

    def value_without_mutations(self, node: Node) -> Value:
        """The value before any change in place. Looking for those would cost far more."""
        if node.id not in self._values_without_mutations:
            module = self.program.without_mutations.module(self.source)
            self._values_without_mutations[node.id] = module.evaluate(node)
        return self._values_without_mutations[node.id]

    def variable(self, name: str) -> Slot | None:
        """A name that the top of the file declares."""
        tokens = self.declarations(self.code.root).get(name)
        return self.scope.slot(tokens[0]) if tokens else None

    def scope_at(self, node: Node) -> Scope | None:
        if node.id not in self._scope_of:
            self._scope_of[node.id] = self._find_scope(node)
        return self._scope_of[node.id]

    def _find_scope(self, node: Node) -> Scope | None:
        ancestors = self.code.ancestors(node)
        if ancestors is None:
            return None
        scope = self.scope
        for outer in ancestors[1:]:
            if outer.type in SCOPES:
                if outer.id not in self._scopes:
                    self._scopes[outer.id] = Scope(self, outer, scope)
                scope = self._scopes[outer.id]
        return scope

    def declarations(self, scope: Node) -> dict[str, list[Node]]:
        if scope.id not in self._declarations:
            self._declarations[scope.id] = declared_in(scope, self.source)
        return self._declarations[scope.id]

    def imported(self, specifier: Value, name: str | None) -> Value:
        """One export of another file or of a package, or else all of them."""
        target = self.program.load(specifier, self.source)
        if isinstance(target, Module):
            return target.namespace if name is None else target.exported(name)
        if name is None or (name == "default" and not isinstance(target, External)):
            return target
        return member(self.scope, target, name)

    def required(self, specifier: Value) -> Value:
        """What `require` returns."""
        target = self.program.load(specifier, self.source)
        if not isinstance(target, Module):
            return target
        return target._assigned_exports.value if target._assigned_exports else target.namespace

    def dependencies(self) -> list[Source]:
        """The files of code that this one imports, directly or not."""
        reached = [self]
        for module in reached:
            for specifier in module.specifiers():
                target = self.program.load(module.evaluate(specifier), module.source)
                if isinstance(target, Module) and target not in reached:
                    reached.append(target)
        return [each.source for each in reached[1:]]

    def specifiers(self) -> list[Node]:
        calls = [*self.code.calls("import"), *self.code.calls("require")]
        statements = (each.child_by_field_name("source") for each in self.code.root.named_children)
        arguments = (each for call in calls for each in parts(field(call, "arguments"))[:1])
        return [*filter(None, statements), *arguments]

    def exported(self, name: str) -> Value:
        namespace = self.namespace
        if slot := namespace.members.get(name):
            return slot.value
        if whole := self._assigned_exports:
            return whole.value if name == "default" else member(self.scope, whole.value, name)
        if name == "default" and self._exports_by_assignment:
            return namespace
        packages = [each for each in self._star_exports if isinstance(each, External)]
        if len(packages) == 1:
            return member(self.scope, packages[0], name)
        reason = f"{code(self.source.path.name)} is not seen to export {code(name)}"
        return self.scope.opaque(self.code.root, reason)

    @cached_property
    def namespace(self) -> Object:
        members: dict[str, Slot] = {}
        for target in self._star_exports:
            if isinstance(target, Module):
                members |= target._own_exports
                members.pop("default", None)
        members |= self._own_exports
        is_open = self._assigned_exports or any(isinstance(e, Value) for e in self._star_exports)
        rest = Rest(self.scope.opaque(self.code.root, "it may have more exports"))
        members = in_key_order(dict(sorted(members.items())))
        return Object(self.source, self.code.root, members, rest if is_open else None)

    @cached_property
    def _export_statements(self) -> list[Node]:
        return [each for each in self.code.root.named_children if each.type == "export_statement"]

    @cached_property
    def _star_exports(self) -> list[Module | Value]:
        """All that `export *` reaches, from this file and from those that it names."""
        reached: list[Module | Value] = [self]
        for module in reached:
            if isinstance(module, Module):
                for statement in module._export_statements:
                    if has_keyword(statement, "*"):
                        specifier = module.scope.evaluate(field(statement, "source"))
                        target = self.program.load(specifier, module.source)
                        reached += [] if target in reached else [target]
        return reached[1:]

    @cached_property
    def _own_exports(self) -> dict[str, Slot]:
        exports = {name: slot for name, slot in self._exports_by_assignment.items() if name}
        for statement in self._export_statements:
            exports |= self._exported_by(statement)
        return exports

    def _exported_by(self, statement: Node) -> dict[str, Slot]:
        scope = self.scope
        exports = {text(name): scope.slot(name) for name in declared_by(statement)}
        if has_keyword(statement, "default"):
            return {"default": next(iter(exports.values()), scope.slot(field(statement, "value")))}
        origin = statement.child_by_field_name("source")
        for clause in statement.named_children:
            if clause.type in ("export_clause", "namespace_export"):
                for each in parts(clause):
                    name = (parts(each) or [each])[-1] if each.type == "export_specifier" else each
                    exports[key_of(scope, name) or ""] = self._forwarded(each, origin)
        return exports

    def _forwarded(self, entry: Node, origin: Node | None) -> Slot:
        """An entry of `export { … }` or `export * as`, with the string after its `from`."""
        local = entry.child_by_field_name("name")
        if origin is None:
            return self.scope.slot(local or entry)
        specifier, name = self.scope.evaluate(origin), local and key_of(self.scope, local)
        forward = self.scope.budgeted(lambda _: self.imported(specifier, name))
        return Slot(self.source, entry, forward)

    @cached_property
    def _exports_by_assignment(self) -> dict[str, Slot]:
        """What CommonJS exports. `module.exports` itself has the empty name."""
        exports: dict[str, Slot] = {}
        for token in self.code.tokens("exports"):
            outer = self.code.ancestors(token) or []
            if [each.type for each in outer[1:3]] != _TOP_LEVEL_ASSIGNMENT:
                continue
            target, value = field(outer[2], "left"), field(outer[2], "right")
            owner, _, name = text(target).removeprefix("module.").partition(".")
            if owner == "exports" and token.start_byte < target.end_byte:
                exports = self._with_export(exports, name, value)
        for statement in self._export_statements:
            if has_keyword(statement, "="):
                exports[""] = self.scope.slot(parts(statement)[-1])
        return exports

    def _with_export(self, exports: dict[str, Slot], name: str, value: Node) -> dict[str, Slot]:
        if not name:
            return {"": self.scope.slot(value)}
        if name.isidentifier():
            return exports | {name: self.scope.slot(value)}
        changed = Opaque(self.source, value, "it is changed after it is exported")
        return exports | {name.partition(".")[0].partition("[")[0]: Slot.of(changed)}

    @property
    def _assigned_exports(self) -> Slot | None:
        return self._exports_by_assignment.get("")


def _no_declarations_yet(_: Source) -> dict[int, dict[str, list[Node]]]:
    """Declarations depend on the text alone, so every analysis of a file shares them."""
    return {}
