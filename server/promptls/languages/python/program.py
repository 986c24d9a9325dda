"""The Python modules of a project."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import cast

from promptls.languages.contexts import CallContext, Caller, Site
from promptls.languages.expression import Expression, Language
from promptls.languages.program import Alias, Name, Program, References
from promptls.languages.python import calls, dependence, sites
from promptls.languages.python.context import PythonContext
from promptls.languages.python.expression import PythonExpression
from promptls.languages.python.frame import Frame
from promptls.languages.python.functions import keywords_of
from promptls.languages.python.lexing import tokens
from promptls.languages.python.module import Module
from promptls.languages.python.parsing import Definition, parse, span_of
from promptls.languages.python.references import ReferenceSearch
from promptls.languages.python.referents import referent
from promptls.languages.python.scopes import Scopes
from promptls.languages.python.setters import first_parameter, stores_argument
from promptls.languages.python.values import Call, External, Instance, Items, Place, Value
from promptls.languages.words import WordIndex
from promptls.model.reasons import Parameter
from promptls.text.files import Loader
from promptls.text.lazy import cached_property
from promptls.text.limits import MAX_EVALUATION_DEPTH, MAX_EVALUATION_STEPS
from promptls.text.source import Source, Span

# What a library's call or constant is as plain data. None leaves it as it is.
PlainValueOf = Callable[[Call | External], Value | None]

_NAME_LOOKUP_STEPS = 3_000
# Each level of evaluation takes about twenty of Python's own frames.
_STACK_FRAMES = 25 * MAX_EVALUATION_DEPTH


class PythonProgram(Program):
    language = Language.PYTHON

    def __init__(
        self,
        loader: Loader,
        index: WordIndex | None = None,
        plain_value_of: PlainValueOf = lambda _: None,
        packages: Collection[str] = (),
    ) -> None:
        """The `packages` are modelled by name, even in a project that holds their source."""
        super().__init__(loader, index)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK_FRAMES))
        self.plain_value_of = plain_value_of
        self.packages = packages
        self.depth = 0
        self.is_too_deep = False
        # The functions whose results are being worked out.
        self.call_stack: list[ast.AST] = []
        # The assignments to attributes whose values are being worked out.
        self.writes_under_way: list[ast.AST] = []
        self.ignores_mutations = False
        self._steps = 0
        self._most_steps = MAX_EVALUATION_STEPS
        self._modules: dict[Path, Module] = {}
        # For each folder, and each dotted name that it imports: where the module is, if anywhere.
        self.found_imports: dict[tuple[Path, str], Path | None] = {}
        # For each place at which a module may be: its file, if it has one.
        self.found_files: dict[Path, Path | None] = {}

    @cached_property
    def without_mutations(self) -> PythonProgram:
        """A second program that ignores changes in place, and has a small budget.

        Looking for changes is the costly part of evaluation, and seldom affects what a name refers
        to.
        """
        twin = PythonProgram(self.loader, packages=self.packages)
        twin.ignores_mutations, twin._most_steps = True, _NAME_LOOKUP_STEPS
        twin._importers = self._importers
        return twin

    @cached_property
    def for_name_lookup(self) -> Program:
        return self.without_mutations

    def spend(self, steps: int = 1) -> bool:
        """Whether the budget allows this much more work."""
        self._steps += steps
        return self._steps <= self._most_steps

    @property
    def has_hit_limit(self) -> bool:
        return self.is_out_of_steps or self.is_too_deep

    @property
    def is_out_of_steps(self) -> bool:
        return self._steps > self._most_steps

    @property
    def _steps_of_query(self) -> int:
        return min(self._steps, self._most_steps)

    def module(self, source: Source) -> Module:
        if source.path not in self._modules:
            self._modules[source.path] = Module(self, source)
        return self._modules[source.path]

    def call(self, function: Value, place: Place) -> Value:
        """The result of calling `function` with no arguments."""
        return calls.result(Call(place, function, Items(place, []), keywords_of(place, [])))

    def parameters_behind(self, value: Value) -> Iterator[Parameter]:
        """For `values`, which cannot import `dependence` without a circle."""
        return dependence.parameters_behind(value)

    def runs_of(self, store: Place, receiver: Value | None = None) -> list[Frame]:
        """A frame for each call of the function around `store`, such as `self.tools.append(tool)`.

        Empty unless that statement stores an argument. Calls on an object that is known not to be
        `receiver` are left out.
        """
        scopes = store.frame.scopes
        function = store.frame.module.place(scopes.scope_of(store.node))
        if self.ignores_mutations or not stores_argument(scopes, store.node, bool(receiver)):
            return []
        contexts = cast(list[PythonContext], self.calls_of(sites.site_of(scopes, function.node)))
        runs = [each.frame(function.frame.module, function.node) for each in contexts]
        if not isinstance(receiver, Instance) or receiver.call is None:
            return runs
        made_at, own = receiver.place.node, first_parameter(cast(ast.FunctionDef, function.node))
        slots = (own and run.arguments.get(own.arg) for run in runs)
        owners = (slot and slot.value for slot in slots)
        return [
            run
            for run, owner in zip(runs, owners, strict=True)
            if not isinstance(owner, Instance) or not owner.call or owner.place.node is made_at
        ]

    def context(self, callers: Mapping[Site, Caller]) -> CallContext:
        return PythonContext(self, callers, {})

    def calls_through(self, source: Source, word: str) -> tuple[list[Site], list[Alias]]:
        return sites.calls_through(source, source.derive(Scopes), word)

    def holders_of_keys(self, source: Source, keys: Collection[str]) -> list[Site]:
        return sites.holders_of_keys(source, source.derive(Scopes), keys)

    def assignments_to(self, source: Source, name: str) -> list[tuple[Site, Site]]:
        return list(sites.assignments_to(source, source.derive(Scopes), name))

    def keys_of(self, holder: Site) -> set[str]:
        return sites.keys_of(holder.node)

    def call_around(self, site: Site) -> Site | None:
        if isinstance(site.node, sites.CallNode):
            return site
        source = site.span.source
        for parent, _ in source.derive(Scopes).ancestors(cast(ast.AST, site.node)):
            if isinstance(parent, ast.Call):
                return sites.call_site(source, sites.CallNode(parent, parent.func))
        return None

    def calls_given_variable(self, value: Site) -> list[Site]:
        source = value.span.source
        scopes = source.derive(Scopes)
        variable = scopes.variable_holding(sites.node_of(value))
        calls = filter(None, map(scopes.call_given, scopes.reads(variable) if variable else ()))
        return [sites.call_site(source, sites.CallNode(each, each.func)) for each in calls]

    def declared_type(self, function: Site, parameter: str) -> str:
        source, node = function.span.source, cast(ast.AST, function.node)
        variable = source.derive(Scopes).declared_in(node, parameter)
        annotation = getattr(variable.bindings[0], "annotation", None) if variable else None
        return span_of(source, annotation).text if annotation else ""

    def is_in_test(self, site: Site) -> bool:
        return sites.is_in_test(sites.node_of(site), site.span.source.derive(Scopes))

    def declaration_on(self, source: Source, line: int) -> tuple[Span, Site | None] | None:
        for node in list(source.derive(Scopes).parents):  # Outer nodes come first.
            if not isinstance(node, ast.stmt | ast.expr | ast.keyword):
                continue
            first = (
                node.decorator_list[0]
                if isinstance(node, Definition) and node.decorator_list
                else node
            )
            if first.lineno <= line + 1 <= node.lineno:
                whole = source.span(span_of(source, first).start, span_of(source, node).end)
                value = node if isinstance(node, ast.ClassDef) else getattr(node, "value", None)
                if value is None or not isinstance(node, ast.stmt):
                    return whole, None
                return whole, sites.site_of(self.module(source).scopes, value)
        return None

    def imports(self, source: Source) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for statement in source.derive(Scopes).imports:
            is_from = isinstance(statement, ast.ImportFrom)
            if not getattr(statement, "level", 0):
                for alias in statement.names:
                    package = f"{getattr(statement, 'module', '')}." * is_from + alias.name
                    found.setdefault(package, []).append(
                        alias.asname or alias.name.partition(".")[0]
                    )
        return found

    def comments(self, source: Source) -> list[Span]:
        return source.derive(_comments)

    def broken_statements(self, source: Source) -> list[Span]:
        return parse(source).broken_statements

    def referent(self, source: Source, offset: int) -> tuple[Span, Span] | None:
        return self.query(lambda: referent(self.module(source), offset))

    def _search(self, target: Site, source: Source) -> ReferenceSearch:
        place = self.without_mutations.module(target.span.source).place(cast(ast.AST, target.node))
        return self.without_mutations.with_fresh_budget(
            lambda: ReferenceSearch(place, self.module(source))
        )

    def _names_of(self, target: Site) -> References:
        return self._search(target, target.span.source).own_names()

    def _references(self, target: Site, source: Source, name: Name) -> References:
        return self._search(target, source).references(name)

    def _arguments_in(self, context: CallContext, function: Site) -> list[Expression]:
        module = self.module(function.span.source)
        run = cast(PythonContext, context).frame(module, cast(ast.AST, function.node))
        return list(map(PythonExpression, run.arguments.values()))

    def _start_budget(self) -> None:
        self._steps, self.is_too_deep = 0, False

    def _drop_modules(self, paths: Collection[Path] | None) -> None:
        super()._drop_modules(paths)
        for path in list(self._modules) if paths is None else paths:
            self._modules.pop(path, None)
        if not self.ignores_mutations:
            self.without_mutations._drop_modules(paths)


def _comments(source: Source) -> list[Span]:
    found = (each for each in tokens(source.data) if each.lastgroup == "comment")
    return [source.span(*each.span()) for each in found]
