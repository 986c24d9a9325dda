"""Which code each name belongs to, and which assignments can reach a use of it."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, TypeAlias, TypeVar, TypeVarTuple, get_args

from promptls.languages.python.parents import parents_in, parents_in_module
from promptls.languages.python.parsing import parse, parse_expression, type_parameters
from promptls.text.source import Source

FunctionNode: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension: TypeAlias = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_AROUND_SCOPES = {*get_args(FunctionNode | Comprehension), ast.ClassDef, ast.comprehension}
_FIELD_OF_NAME: dict[type, str] = {
    ast.Name: "id",
    ast.arg: "arg",
    **dict.fromkeys((ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef), "name"),
    **dict.fromkeys((ast.ExceptHandler, ast.MatchAs, ast.MatchStar), "name"),
}
_NOTED = {
    *_FIELD_OF_NAME,
    *(ast.Attribute, ast.Return, ast.Import, ast.ImportFrom, ast.Global, ast.Nonlocal),
    *(ast.Break, ast.Continue, ast.Call, ast.Dict, ast.Yield, ast.YieldFrom),
}


def once_per_file(function: Callable[[Scopes, *Ts], T]) -> Callable[[Scopes, *Ts], T]:
    """Caches a function whose result depends only on the file's text.

    The same code is evaluated again for each of its callers, so such questions repeat.
    """

    @wraps(function)
    def remembering(scopes: Scopes, *arguments: *Ts) -> T:
        results: dict[object, T] = scopes.results[function]
        if arguments not in results:
            results[arguments] = function(scopes, *arguments)
        return results[arguments]

    return remembering


class Variable:
    __slots__ = ("bindings", "name", "scope")

    def __init__(self, name: str, scope: ast.AST) -> None:
        self.name = name
        self.scope = scope
        # Targets, parameters, imports and definitions, in the order of the text.
        self.bindings: list[ast.AST] = []


class Scopes:
    """The index of a file's names. The scopes of one name are worked out when it is first used."""

    def __init__(self, source: Source) -> None:
        self.module = parse(source).module
        self.parents = parents_in_module(source, self.module)
        self.attributes: defaultdict[str, list[ast.Attribute]] = defaultdict(list)
        self.returns: defaultdict[ast.AST, list[ast.Return]] = defaultdict(list)
        self.generators: set[ast.AST] = set()
        self.imports: list[ast.Import | ast.ImportFrom] = []
        # The statements that can cut a loop short.
        self._exits: list[ast.stmt] = []
        # Dictionaries, and calls with keyword arguments.
        self.keyed: list[ast.Dict | ast.Call] = []
        self._mentions: defaultdict[str, list[ast.AST]] = defaultdict(list)
        # The mentions that do more than read the name. They are few, and decide its scopes.
        self._declarations: defaultdict[str, list[ast.AST]] = defaultdict(list)
        self._variables: dict[str, dict[ast.AST, Variable]] = {}
        # What each function under `once_per_file` has given, by its arguments.
        self.results: defaultdict[object, dict[object, Any]] = defaultdict(dict)
        self._scopes: dict[ast.AST, ast.AST] = {}
        self.source = source
        for node in self.parents:
            if type(node) is ast.Name and type(node.ctx) is ast.Load:
                self._mentions[node.id].append(node)
            elif type(node) in _NOTED:
                self._note(node)

    def ancestors(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each node around `node`, innermost first, with its child that leads there."""
        while parent := self.parents.get(node):
            yield parent, node
            node = parent

    def scope_of(self, node: ast.AST) -> ast.AST:
        """The module, class, function or comprehension in which `node` is evaluated."""
        if node not in self._scopes:
            self._scopes[node] = self._find_scope(node)
        return self._scopes[node]

    def _find_scope(self, node: ast.AST) -> ast.AST:
        is_first_iterable = False
        for parent, child in self.ancestors(node):
            if type(parent) not in _AROUND_SCOPES:
                continue
            if isinstance(parent, ast.comprehension):
                is_first_iterable = child is parent.iter
            elif isinstance(parent, Comprehension):
                if not (is_first_iterable and child is parent.generators[0]):
                    return parent
            elif isinstance(parent, ast.Lambda):
                if child is parent.body or isinstance(node, ast.arg):
                    return parent
            elif isinstance(parent, FunctionNode | ast.ClassDef) and (
                isinstance(child, ast.stmt) or isinstance(node, ast.arg)
            ):
                return parent
        return self.module

    @once_per_file
    def loops_around(self, node: ast.AST) -> list[ast.For | ast.AsyncFor | ast.While]:
        """Innermost first, as far as the function around it."""
        loops = []
        for parent, child in self.ancestors(node):
            if isinstance(parent, FunctionNode):
                break
            if isinstance(parent, _LOOPS) and isinstance(child, ast.stmt):
                loops.append(parent)
        return loops

    @once_per_file
    def exits_in(self, loop: ast.AST) -> list[ast.stmt]:
        start, end = start_of(loop), end_of(loop)
        return [each for each in self._exits if start < start_of(each) < end]

    def call_given(self, node: ast.AST) -> ast.Call | None:
        """The call of which `node` is an argument, and is not spread."""
        parent = self.parents[node]
        if isinstance(parent, ast.keyword) and parent.arg:
            parent = self.parents[parent]
        return parent if isinstance(parent, ast.Call) and node is not parent.func else None

    def declared_in(self, scope: ast.AST, name: str) -> Variable | None:
        return self._variables_named(name).get(scope)

    def declaring(self, name: str) -> list[ast.AST]:
        """The scopes that have a variable of this name."""
        return list(self._variables_named(name))

    def variable(self, name: str, at: ast.AST) -> Variable | None:
        """What `name` means at `at`. None for a builtin, or a name that `import *` may bring."""
        return self._visible(self._variables_named(name), self.scope_of(at))

    def reads(self, variable: Variable) -> list[ast.AST]:
        """Its mentions that give it no value, in the order of the text."""
        return self._reads_by_variable(variable.name).get(variable, [])

    def variable_holding(self, value: ast.AST) -> Variable | None:
        """The `name` of `name = value`."""
        match self.parents[value]:
            case (
                ast.Assign(targets=[ast.Name() as name]) | ast.AnnAssign(target=ast.Name() as name)
            ):
                return self.variable(name.id, name)
        return None

    def outer(self, name: str, variable: Variable) -> Variable | None:
        """The variable that a class's attribute hides."""
        return self._visible(self._variables_named(name), self.scope_of(variable.scope), False)

    def mentions(self, name: str) -> list[ast.AST]:
        return self._mentions.get(name, [])

    def occurrences(self, name: str) -> list[ast.AST]:
        """As a name, or as an attribute of anything."""
        return [*self.mentions(name), *self.attributes.get(name, ())]

    @once_per_file
    def type_parameters(self, node: ast.ClassDef) -> list[str]:
        return type_parameters(self.source, node)

    @once_per_file
    def reaching(self, variable: Variable, use: ast.AST | None) -> list[ast.AST]:
        """The bindings that can be the latest when `use` runs. None is a use from outside."""
        bindings = variable.bindings
        if len(bindings) == 1 or any(self.scope_of(b) is not variable.scope for b in bindings):
            return bindings
        if use is not None and isinstance(self.scope_of(use), Comprehension | ast.ClassDef):
            use = self._where_it_runs(use, variable.scope)
        if use is None or self.scope_of(use) is not variable.scope:
            return bindings
        found: list[ast.AST] = []
        before = [binding for binding in bindings if self.precedes(binding, use)]
        for binding in reversed(before):
            found.insert(0, binding)
            if self.always_precedes(binding, use):
                break
        for loop, _ in self.ancestors(use):
            if isinstance(loop, _LOOPS) and not (found and self.contains(loop, found[0])):
                found += [b for b in bindings[len(before) :] if self.contains(loop, b)]
        return found or bindings

    def statement_of(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.stmt):
            return node
        return next((up for up, _ in self.ancestors(node) if isinstance(up, ast.stmt)), node)

    @once_per_file
    def precedes(self, first: ast.AST, second: ast.AST) -> bool:
        """Whether the text that gives `first` its value ends before `second` starts."""
        statement = self.statement_of(first)
        is_header = hasattr(statement, "body") and statement is not first
        return end_of(first if is_header else statement) <= start_of(second)

    @once_per_file
    def always_precedes(self, first: ast.AST, second: ast.AST) -> bool:
        """Whether `second`, which comes later, is only reached through `first`."""
        statement = self.statement_of(first)
        if hasattr(statement, "body") and statement is not first:
            return self.contains(statement, second)
        while isinstance(self.parents[statement], ast.With | ast.AsyncWith):
            statement = self.parents[statement]
        holder = self.parents[statement]
        branch = next((child for up, child in self.ancestors(second) if up is holder), None)
        blocks = (getattr(holder, block, ()) for block in ("body", "orelse", "finalbody"))
        return any(statement in block and branch in block for block in blocks)

    def contains(self, outer: ast.AST, inner: ast.AST) -> bool:
        return any(parent is outer for parent, _ in self.ancestors(inner))

    @once_per_file
    def unquoted(self, string: ast.Constant) -> ast.expr | None:
        """The expression in a forward reference. All of its nodes stand where the string does."""
        if expression := parse_expression(str(string.value)):
            inner = {expression: string, **parents_in(expression)}
            self.parents |= inner
            for node in inner:
                ast.copy_location(node, string)
        return expression

    def _note(self, node: ast.AST) -> None:
        if field := _FIELD_OF_NAME.get(type(node)):
            self._note_declaration(getattr(node, field), node)
        elif type(node) is ast.Attribute:
            self.attributes[node.attr].append(node)
        elif type(node) is ast.Return:
            self.returns[self.scope_of(node)].append(node)
            self._exits.append(node)
        elif type(node) is ast.Yield or type(node) is ast.YieldFrom:
            self.generators.add(self.scope_of(node))
        elif type(node) is ast.Break or type(node) is ast.Continue:
            self._exits.append(node)
        elif type(node) is ast.Dict or (type(node) is ast.Call and node.keywords):
            self.keyed.append(node)
        elif type(node) is ast.Import or type(node) is ast.ImportFrom:
            self.imports.append(node)
            for alias in node.names:
                self._note_declaration(alias.asname or alias.name.partition(".")[0], alias)
        elif type(node) is ast.Global or type(node) is ast.Nonlocal:
            for name in node.names:
                self._note_declaration(name, node)

    def _note_declaration(self, name: str, node: ast.AST) -> None:
        self._mentions[name].append(node)
        self._declarations[name].append(node)

    def _variables_named(self, name: str) -> dict[ast.AST, Variable]:
        if name in self._variables:
            return self._variables[name]
        variables: dict[ast.AST, Variable] = {}
        declaring = sorted(self._declarations.get(name, ()), key=start_of)
        shared = {
            self.scope_of(n): n for n in declaring if isinstance(n, ast.Global | ast.Nonlocal)
        }
        bindings = [(node, self.scope_of(node)) for node in declaring if self._binds(node)]
        for _, scope in bindings:
            if isinstance(shared.get(scope), ast.Global):
                scope = self.module
            if scope not in shared and scope not in variables:
                variables[scope] = Variable(name, scope)
        for node, scope in bindings:
            if variable := self._visible(variables, scope):
                variable.bindings.append(node)
        return self._variables.setdefault(name, variables)

    @once_per_file
    def _reads_by_variable(self, name: str) -> dict[Variable | None, list[ast.AST]]:
        reads: dict[Variable | None, list[ast.AST]] = {}
        for node in sorted(self.mentions(name), key=start_of):
            if not self._binds(node):
                reads.setdefault(self.variable(name, node), []).append(node)
        return reads

    def _binds(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Name):
            return not isinstance(node, ast.Global | ast.Nonlocal)
        parent = self.parents[node]
        is_declaration = isinstance(parent, ast.AnnAssign) and parent.value is None
        return isinstance(node.ctx, ast.Store) and not is_declaration

    def _visible(
        self, variables: dict[ast.AST, Variable], scope: ast.AST, is_innermost: bool = True
    ) -> Variable | None:
        while True:
            if scope in variables and (is_innermost or not isinstance(scope, ast.ClassDef)):
                return variables[scope]
            if scope is self.module:
                return None
            scope, is_innermost = self.scope_of(scope), False

    def _where_it_runs(self, use: ast.AST, scope: ast.AST) -> ast.AST:
        """Class bodies and comprehensions run at once, as part of the code around them."""
        inner = self.scope_of(use)
        while inner is not scope and isinstance(inner, Comprehension | ast.ClassDef):
            use, inner = inner, self.scope_of(inner)
        return use


def start_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def end_of(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
