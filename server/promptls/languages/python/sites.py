"""Places in a Python file that call something, found by the names that they spell."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple, cast

from promptls.languages.contexts import Site
from promptls.languages.program import Alias, Name
from promptls.languages.python.parsing import Definition, called_name, name_span, span_of
from promptls.languages.python.scopes import Scopes, once_per_file, start_of
from promptls.text.source import Source, Span

# These take a function, and then lists of its arguments.
MAPPERS = ("map", "imap", "imap_unordered")
# These take a function, and then the arguments to call it with.
_RUNNERS = (
    *("partial", "to_thread", "run_in_executor", "submit", "run_sync", "run_in_threadpool"),
    *("add_task", "retry_call", "start_soon", *MAPPERS),
)


class CallNode(NamedTuple):
    # For a bare decorator, which has no brackets, this is `callee` too.
    call: ast.expr
    # The call's function, or one of its arguments, as for `partial` and `asyncio.to_thread`.
    callee: ast.expr
    # The function or class below it, if it is a decorator.
    decorated: Definition | None = None


@once_per_file
def site_of(scopes: Scopes, node: ast.AST) -> Site:
    source = scopes.source
    span = name_span(source, node) if isinstance(node, Definition) else span_of(source, node)
    return Site(span.first_line(), node)


def node_of(site: Site) -> ast.AST:
    return site.node.call if isinstance(site.node, CallNode) else cast(ast.AST, site.node)


def call_site(source: Source, node: CallNode) -> Site:
    return Site(span_of(source, node.callee), node)


def call_of(callee: ast.expr, scopes: Scopes) -> CallNode | None:
    """The call, or the use as a decorator, of which this expression is the function."""
    parent = scopes.parents[callee]
    if isinstance(parent, Definition):
        return CallNode(callee, callee, parent) if callee in parent.decorator_list else None
    if not isinstance(parent, ast.Call):
        return None
    runner = called_name(parent)
    if callee is not parent.func and not (runner in _RUNNERS and callee in parent.args[:2]):
        return None
    around = scopes.parents[parent]
    is_decorator = isinstance(around, Definition) and parent in around.decorator_list
    return CallNode(
        parent, callee, around if isinstance(around, Definition) and is_decorator else None
    )


def span_of_partial(site: Site) -> Span | None:
    """The whole `partial(function, …)`, if that is what the site stands for."""
    match site.node:
        case CallNode(call=ast.Call() as call) if called_name(call) == "partial":
            return span_of(site.span.source, call)
    return None


def _handed_on(method: ast.expr, scopes: Scopes) -> CallNode | None:
    """As in `with_retries(client.responses.create, model=…)`, whatever the helper's name."""
    match method, scopes.parents[method]:
        case ast.Attribute(value=ast.Attribute()), ast.Call(keywords=[_, *_]) as call:
            return CallNode(call, method) if method in call.args else None
    return None


def _use_as_base(base: ast.expr, scopes: Scopes) -> CallNode | None:
    """A base class may make a tool of a class, and so counts as a decorator of it."""
    parent = scopes.parents[base]
    return CallNode(base, base, parent) if isinstance(parent, ast.ClassDef) else None


def _inherits_init(cls: ast.ClassDef) -> bool:
    return all(getattr(each, "name", "") != "__init__" for each in cls.body)


def reads_of(word: str, scopes: Scopes) -> Iterator[ast.expr]:
    for node in sorted(scopes.occurrences(word), key=start_of):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            yield node
    for name in scopes.mentions("getattr"):
        match scopes.parents[name]:
            case ast.Call(args=[_, ast.Constant(value=value), *_]) as call if value == word:
                yield call


def computed_calls(scopes: Scopes) -> Iterator[CallNode]:
    """Each `getattr(owner, name)(…)` whose name is not written out."""
    for mention in sorted(scopes.mentions("getattr"), key=start_of):
        lookup = scopes.parents[mention]
        if isinstance(lookup, ast.Call) and computed_name(lookup):
            yield from filter(None, [call_of(lookup, scopes)])


def calls_given_string(text: str, scopes: Scopes) -> list[ast.Call]:
    return _calls_by_string(scopes).get(text, [])


@once_per_file
def _calls_by_string(scopes: Scopes) -> dict[object, list[ast.Call]]:
    calls: dict[object, list[ast.Call]] = {}
    for node in scopes.parents:
        if type(node) is ast.Constant and (call := scopes.call_given(node)):
            calls.setdefault(node.value, []).append(call)
    return calls


def computed_name(callee: ast.expr) -> ast.expr | None:
    match callee:
        case ast.Call(func=ast.Name(id="getattr"), args=[_, name, *_]):
            return None if isinstance(name, ast.Constant) else name
    return None


def renamed_imports(word: str, scopes: Scopes) -> list[Name]:
    aliases = (alias for statement in scopes.imports for alias in statement.names)
    return [Name(each.asname) for each in aliases if each.asname and each.name == word]


def names_given_to(value: ast.AST, source: Source, scopes: Scopes) -> list[Name]:
    """The targets of the assignment whose right side this is."""
    match scopes.parents[value]:
        case ast.Assign(targets=targets):
            return [name for each in targets for name in names_in(each, source, scopes)]
        case ast.AnnAssign(target=target, value=assigned) if assigned is value:
            return names_in(target, source, scopes)
        case ast.NamedExpr(target=target):
            return names_in(target, source, scopes)
    return []


def names_in(target: ast.AST, source: Source, scopes: Scopes) -> list[Name]:
    match target:
        case ast.Name(id=word) | ast.arg(arg=word):
            is_shared = isinstance(scopes.scope_of(target), ast.Module | ast.ClassDef)
            return [Name(word, None if is_shared else source.path)]
        case ast.Attribute(attr=word):
            return [Name(word)]
        case ast.Subscript(value=holder):
            return names_in(holder, source, scopes)
        case ast.Tuple(elts=parts):
            return [name for each in parts for name in names_in(each, source, scopes)]
    return []


def calls_through(source: Source, scopes: Scopes, word: str) -> tuple[list[Site], list[Alias]]:
    sites: list[Site] = []
    names: list[Alias] = [(each, None) for each in renamed_imports(word, scopes)]
    for node in reads_of(word, scopes):
        while isinstance(parent := scopes.parents[node], ast.Attribute | ast.Subscript | ast.IfExp):
            if node is getattr(parent, "slice", None) or node is getattr(parent, "test", None):
                break
            node = parent
        # A helper may hand the function back, as `partial` and a decorator for retries do.
        if isinstance(parent, ast.Call) and node in parent.args[:1]:
            later = call_of(parent, scopes)
            sites += [call_site(source, later)] if later else []
            value = Site(span_of(source, node), node)
            names += ((each, value) for each in names_given_to(parent, source, scopes))
        if call := call_of(node, scopes) or _handed_on(node, scopes) or _use_as_base(node, scopes):
            sites.append(call_site(source, call))
            if isinstance(parent, ast.ClassDef) and node in parent.bases and _inherits_init(parent):
                names.append((Name(parent.name), None))  # It can be used just like its base.
        else:
            value = Site(span_of(source, node), node)
            names += ((each, value) for each in names_given_to(node, source, scopes))
    return sites, names


def holders_of_keys(source: Source, scopes: Scopes, keys: Collection[str]) -> list[Site]:
    holders = [each for each in scopes.keyed if not keys_of(each).isdisjoint(keys)]
    return [
        call_site(source, CallNode(each, each.func))
        if isinstance(each, ast.Call)
        else Site(span_of(source, each).first_line(), each)
        for each in sorted(holders, key=start_of)
        if not _is_expectation(scopes.statement_of(each))
    ]


def assignments_to(source: Source, scopes: Scopes, name: str) -> Iterator[tuple[Site, Site]]:
    for target in sorted(scopes.attributes.get(name, ()), key=start_of):
        statement = scopes.parents[target]
        if isinstance(statement, ast.Assign) and target in statement.targets:
            owner = Site(span_of(source, target.value), target.value)
            yield owner, Site(span_of(source, target), statement.value)


def keys_of(node: object) -> set[str]:
    node = node.call if isinstance(node, CallNode) else node
    if isinstance(node, ast.Call):
        return {each.arg for each in node.keywords if each.arg}
    keys = node.keys if isinstance(node, ast.Dict) else []
    return {e.value for e in keys if isinstance(e, ast.Constant) and isinstance(e.value, str)}


def is_in_test(node: ast.AST, scopes: Scopes) -> bool:
    """An application may have a `test_connection`, but that checks nothing with `assert`."""
    return any(_is_test(scopes, each) for each, _ in scopes.ancestors(node))


@once_per_file
def _is_test(_: Scopes, node: ast.AST) -> bool:
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return False
    return node.name.startswith("test") and any(map(_is_expectation, ast.walk(node)))


def _is_expectation(statement: ast.AST) -> bool:
    """A test that compares a request with what it expects sends nothing."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=method))):
            return method.startswith("assert")
        case ast.withitem(context_expr=ast.Call(func=ast.Attribute(attr=method))):
            return method.startswith("assert") or method in ("raises", "warns")
    return isinstance(statement, ast.Assert)
