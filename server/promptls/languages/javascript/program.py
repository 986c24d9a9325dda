"""The JavaScript and TypeScript modules of a project."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Container, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from tree_sitter import Node

from promptls.languages.contexts import CallContext, Caller, Site
from promptls.languages.expression import Expression, Language, is_in_package
from promptls.languages.javascript import sites
from promptls.languages.javascript.budget import Budget
from promptls.languages.javascript.call_results import CallResults
from promptls.languages.javascript.context import JavaScriptContext
from promptls.languages.javascript.declarations import parameters_of
from promptls.languages.javascript.expression import JavaScriptExpression
from promptls.languages.javascript.module import Module
from promptls.languages.javascript.parsing import (
    CALLS,
    NAMES,
    field,
    name_holding,
    parse,
    parts,
    text,
    wrapped,
)
from promptls.languages.javascript.references import ReferenceSearch
from promptls.languages.javascript.resolution import Resolver, is_relative, package_name
from promptls.languages.javascript.scope import Scope
from promptls.languages.javascript.tracing import from_traced
from promptls.languages.javascript.unknowns import why_unknown
from promptls.languages.javascript.values import (
    Array,
    Class,
    Either,
    External,
    Instance,
    Literal,
    Object,
    Opaque,
    PlainValueOf,
    Value,
)
from promptls.languages.program import Alias, Name, Program, References
from promptls.languages.words import WordIndex
from promptls.model.finding import Malformed
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.text.lazy import cached_property
from promptls.text.limits import MAX_EVALUATION_STEPS, MAX_SETTER_STATEMENTS
from promptls.text.source import Source, Span
from promptls.text.wording import code


class Packages(NamedTuple):
    """What a reader knows about the packages that it models."""

    # An import of one of these is the package, even where tsconfig.json maps it to its sources.
    names: Collection[str] = ()
    # By package and name, enums in which the value of each member is its name.
    string_enums: Container[tuple[str, str]] = ()
    # The plain value behind a call or a property, for a spread or `Object.keys`.
    plain_value_of: PlainValueOf = lambda _: None
    # Converts a package's value to JSON, where it is part of a request.
    convert: Callable[[Expression], Traced | Unknown | None] = lambda _: None
    # Whether it is certainly an object, and so true.
    is_object: Callable[[External], bool] = lambda _: False
    # By package and name, functions whose result has the members of their argument.
    identity_functions: Container[tuple[str, str]] = ()
    # What `instanceof` gives for a value and a package's class, if that is known.
    is_instance: Callable[[Value, External], bool | None] = lambda _value, _cls: None


class JavaScriptProgram(Program):
    language = Language.JAVASCRIPT

    def __init__(
        self, resolver: Resolver, packages: Packages | None = None, index: WordIndex | None = None
    ) -> None:
        super().__init__(resolver.loader, index)
        self.packages = packages or Packages()
        self.resolver = resolver
        self.budget = Budget()
        # The functions that are running, and have met a condition that is not known.
        self.undecided_calls: list[Node] = []
        # The cached results of the current query's calls.
        self.call_results = CallResults()
        # Set if this is the `without_mutations` of another program.
        self._original: JavaScriptProgram | None = None
        self._modules: dict[Path, Module] = {}

    @cached_property
    def without_mutations(self) -> JavaScriptProgram:
        """A second program that ignores changes in place, and shares this one's budget.

        It resolves a callee while the search for such changes is still under way. It converts no
        package's values, so unlike Python's it does not serve as `for_name_lookup`.
        """
        twin = JavaScriptProgram(self.resolver, Packages(self.packages.names))
        twin.budget, twin._original = self.budget, self
        return twin

    @property
    def has_hit_limit(self) -> bool:
        return self.budget.has_hit_limit

    @property
    def is_out_of_steps(self) -> bool:
        return self.budget.steps <= 0

    @property
    def _steps_of_query(self) -> int:
        return MAX_EVALUATION_STEPS - max(self.budget.steps, 0)

    def module(self, source: Source) -> Module:
        if source.path not in self._modules:
            self._modules[source.path] = Module(self, source)
        return self._modules[source.path]

    def all_broken_statements(self) -> list[Span]:
        """What does not parse, in each file that has been looked at."""
        return [span for module in self._modules.values() for span in module.code.broken_statements]

    def is_changeable(self, value: Value) -> bool:
        """Whether it may be plain data, even if a package made it."""
        if self._original or isinstance(value, Instance | Class):
            return False
        return isinstance(self.contents(value), Object | Array | Either)

    def contents(self, value: Value) -> Value:
        """The plain value behind an external one, where that is known."""
        return (isinstance(value, External) and self.packages.plain_value_of(value)) or value

    def runs_of(self, function: Site, this: Value | None) -> list[Scope]:
        """A scope for each call of the function, except calls known to be on another object."""
        node = cast(Node, function.node)
        is_long = len(parts(field(node, "body"))) > MAX_SETTER_STATEMENTS
        if self._original or is_long or not parameters_of(node):
            return []
        module = self.module(function.span.source)
        contexts = cast(list[JavaScriptContext], self.calls_of(function))
        runs = (each.scope_of(module, node) for each in contexts)
        return [each for each in runs if _may_be_same(this, (each.parent or each).this)]

    def context(self, callers: Mapping[Site, Caller]) -> CallContext:
        return JavaScriptContext(self, callers, {})

    def calls_through(self, source: Source, word: str) -> tuple[list[Site], list[Alias]]:
        return sites.calls_through(self.module(source), word)

    def holders_of_keys(self, source: Source, keys: Collection[str]) -> list[Site]:
        return sites.holders_of_keys(self.module(source), keys)

    def assignments_to(self, source: Source, name: str) -> list[tuple[Site, Site]]:
        return list(sites.assignments_to(self.module(source), name))

    def keys_of(self, holder: Site) -> set[str]:
        return sites.keys_of(cast(Node, holder.node))

    def call_around(self, site: Site) -> Site | None:
        module, node = self.module(site.span.source), cast(Node, site.node)
        for outer in (node, *reversed(module.code.ancestors(node) or ())):
            if outer.type in CALLS:
                return module.site(outer)
            if outer.type.endswith(("_statement", "_declaration")):
                break
        return None

    def calls_given_variable(self, value: Site) -> list[Site]:
        module, name = self.module(value.span.source), name_holding(cast(Node, value.node))
        variable = module.uses.variable_at(name) if name else None
        holders = (
            wrapped(each)[1] for each in (module.uses.of_variable(variable) if variable else ())
        )
        lists = (each for each in holders if each and each.type == "arguments")
        return [module.site(each.parent) for each in lists if each.parent]

    def declared_type(self, function: Site, parameter: str) -> str:
        position, *keys = parameter.split(".")
        if not position:
            return ""
        declared = parameters_of(cast(Node, function.node))[int(position)]
        annotation = declared.child_by_field_name("type")
        for key in keys:
            members = (member for each in parts(annotation or declared) for member in parts(each))
            named = (each for each in members if text(field(each, "name")) == key)
            annotation = next((each.child_by_field_name("type") for each in named), None)
        return text(annotation).removeprefix(":") if annotation else ""

    def is_in_test(self, site: Site) -> bool:
        return sites.is_in_test(self.module(site.span.source), cast(Node, site.node))

    def declaration_on(self, source: Source, line: int) -> tuple[Span, Site | None] | None:
        module, row = self.module(source), source.line(line)
        start = row.end - len(source.data[row.start : row.end].lstrip())
        node = module.code.root.descendant_for_byte_range(start, start + 1)
        while node and node.parent and node.parent.parent and node.parent.start_byte == start:
            node = node.parent
        if node is None or node.type == "comment":
            return None
        declared = field(node, "declaration")
        holder = next((e for e in parts(declared) if e.type == "variable_declarator"), declared)
        value = holder.child_by_field_name("value")
        if node.type in ("expression_statement", "return_statement"):
            value = next(iter(parts(node)), None)
        return module.code.span(node), module.site(value) if value else None

    def imports(self, source: Source) -> dict[str, list[str]]:
        found = sites.imports(self.module(source))
        return {package_name(specifier): names for specifier, names in found.items()}

    def comments(self, source: Source) -> list[Span]:
        return source.derive(_comments)

    def broken_statements(self, source: Source) -> list[Span]:
        return parse(source).broken_statements

    def referent(self, source: Source, offset: int) -> tuple[Span, Span] | None:
        found = name_at(source, offset)
        return found and (
            found[0],
            self.query(partial(self.module(source).evaluate, found[1])).span,
        )

    def _names_of(self, target: Site) -> References:
        module = self.module(target.span.source)
        return ReferenceSearch(cast(Node, target.node), module).own_names()

    def _references(self, target: Site, source: Source, name: Name) -> References:
        return ReferenceSearch(cast(Node, target.node), self.module(source)).references(name)

    def _arguments_in(self, context: CallContext, function: Site) -> list[Expression]:
        module = self.module(function.span.source)
        run = cast(JavaScriptContext, context).scope_of(module, cast(Node, function.node))
        return [JavaScriptExpression(self, each) for each in run.arguments or ()]

    def _start_budget(self) -> None:
        self.budget.restart()
        for program in (self, self.without_mutations):
            program.call_results = CallResults()

    def _drop_modules(self, paths: Collection[Path] | None) -> None:
        super()._drop_modules(paths)
        for program in (self, self.without_mutations):
            for path in list(program._modules) if paths is None else paths:
                program._modules.pop(path, None)

    def load(self, specifier: Value, importer: Source) -> Module | Value:
        """A file of code, the data of a JSON file, or a package."""
        if not isinstance(specifier, Literal) or not isinstance(specifier.value, str):
            return Opaque(specifier.source, specifier.place, why_unknown(specifier))
        imports = self.module(importer).imports
        if specifier.value not in imports:
            imports[specifier.value] = self._load(specifier.value, importer, specifier)
        return imports[specifier.value]

    def _load(self, name: str, importer: Source, written: Value) -> Module | Value:
        is_modelled = any(is_in_package(name, each) for each in self.packages.names)
        source = None if is_modelled else self.resolver.resolve(name, importer.path)
        if source is None:
            if is_relative(name) or not name:
                return Opaque(written.source, written.place, f"{code(name)} cannot be read")
            return External(written.source, written.place, package_name(name))
        (self._original or self).note_import(importer.path, source.path)
        if source.path.suffix != ".json":
            return self.module(source)
        from promptls.languages.documents import parse_document

        try:
            return from_traced(parse_document(source))
        except Malformed:
            return Opaque(written.source, written.place, f"{code(name)} is not valid JSON")


def _comments(source: Source) -> list[Span]:
    root, starts = parse(source).root, re.finditer(rb"/[/*]", source.data)
    nodes = (root.descendant_for_byte_range(*each.span()) for each in starts)
    found = dict.fromkeys(each for each in nodes if each and each.type == "comment")
    return [source.span(*each.byte_range) for each in found]


def _may_be_same(one: Value | None, other: Value | None) -> bool:
    if not isinstance(one, Instance) or not isinstance(other, Instance):
        return True
    return one.arguments is None or other.arguments is None or one.place == other.place


def name_at(source: Source, offset: int) -> tuple[Span, Node] | None:
    """The name at `offset`, and the expression whose value it names."""
    parsed = parse(source)
    for start in (offset, offset - 1):
        token = parsed.root.descendant_for_byte_range(max(start, 0), start + 1)
        if token and (named := _named_by(token)):
            return parsed.span(token), named
    return None


def _named_by(token: Node) -> Node | None:
    """The expression whose value a token names."""
    parent = token.parent
    if parent and parent.type == "import_specifier":
        return parent.child_by_field_name("alias") or token
    if parent and parent.type == "member_expression" and token.type == "property_identifier":
        return parent
    return token if token.type in NAMES else None
