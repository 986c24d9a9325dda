"""Finding the code that changes a list or dictionary, even through an alias or a function."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from promptls.languages.python.functions import enter, unfollowed_call
from promptls.languages.python.parsing import called_name
from promptls.languages.python.scopes import Variable, end_of, start_of
from promptls.languages.python.values import Function
from promptls.text.limits import MAX_NESTING

if TYPE_CHECKING:
    from promptls.languages.python.module import Module

_MUTATORS = (
    *("append", "extend", "insert", "remove", "sort", "reverse", "clear"),
    *("update", "setdefault", "pop", "popitem", "__setitem__", "__delitem__"),
    *("add", "discard", "difference_update", "intersection_update"),
)
# Functions that are called for an effect other than changing their arguments.
_READ_ONLY_FUNCTIONS = (
    *("print", "pprint", "pp", "print_json", "echo", "display", "write", "json"),
    *("debug", "info", "warning", "error", "exception", "log", "validate", "check_schema"),
    *("dump", "dumps", "deepcopy", "len", "isinstance"),
)
# Methods that put their argument into a container (-1, one level down), or only its parts (0).
_COLLECTORS = {"append": -1, "insert": -1, "add": -1, "setdefault": -1, "extend": 0, "update": 0}
_GETTERS = ("get", "setdefault", "pop")
_VIEWS = ("values", "items", "copy")
_COPIERS = ("dict", "list", "tuple", "copy", "sorted", "reversed", "enumerate", "zip")
_DISPLAYS = (ast.List, ast.Tuple, ast.Set, ast.Dict)
_PASS_THROUGH_NODES = (ast.IfExp, ast.BoolOp, ast.BinOp, ast.NamedExpr)

# A key, or a loop over `items()`, which stands for the key of each turn.
Step: TypeAlias = ast.expr | ast.For


class Change(NamedTuple):
    # In `schema["properties"]["a"] = …`, `read` is `schema` and `path` is `("properties",)`.
    read: ast.AST
    path: tuple[Step, ...]
    # The assignment's target, the call, or the expression that hands the part to other code.
    node: ast.AST
    # How many levels below the variable's value the change may be.
    depth: int
    # True for `x[key] = …` or `x.append(…)`. False if the part is handed to other code.
    is_direct: bool
    # Whether it may happen later than where it stands, as through an alias that lives on.
    is_at_any_time: bool = False
    # The functions through whose calls it was reached.
    helpers: tuple[ast.AST, ...] = ()


class Mutations:
    """The changes that one module's code makes."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._scopes = module.scopes
        self._changes: dict[object, list[Change]] = {}
        self._unfinished: set[object] = set()
        # A recursive call assumes that a parameter still being searched is unchanged. These are the
        # candidates, each with True once a call has relied on that.
        self._assumed: dict[object, bool] = {}
        # The parameters for which that assumption proved wrong.
        self._changed_in_recursion: set[object] = set()

    def changes_to(self, variable: Variable) -> list[Change]:
        return self._changes_through(variable, self._scopes.reads(variable))

    def changes_to_attribute(self, name: str) -> list[Change]:
        """Changes to an attribute of this name on any object, since objects are not told apart."""
        nodes = self._scopes.attributes.get(name, ())
        return self._changes_through(name, [n for n in nodes if isinstance(n.ctx, ast.Load)])

    def _changes_through(self, holder: object, reads: list[ast.AST]) -> list[Change]:
        """The changes made through the `reads` of a variable, or of an attribute's name."""
        if holder in self._changes:
            return self._changes[holder]
        finished = len(self._changes)
        self._changes[holder] = []  # Aliases may form a cycle.
        self._unfinished.add(holder)
        if holder not in self._changed_in_recursion:
            self._assumed[holder] = False
        changes = [change for read in reads for change in self._follow(read, reads)]
        self._unfinished.remove(holder)
        if self._assumed.pop(holder, False) and changes:
            self._changed_in_recursion.add(holder)
            for outdated in list(self._changes)[finished:]:
                del self._changes[outdated]
            return self._changes_through(holder, reads)
        self._changes[holder] = changes
        return changes

    def _follow(self, read: ast.AST, reads: list[ast.AST]) -> Iterator[Change]:
        parents = self._scopes.parents
        path: tuple[Step, ...] = ()
        node = read
        while True:
            parent = parents[node]
            method = _method_name(parent, node)
            call = parents[parent] if method else None
            is_part = isinstance(parent, ast.Subscript) and parent.value is node
            if (is_part or method) and not isinstance(getattr(parent, "ctx", None), ast.Load):
                yield Change(read, path, parent, len(path), True)
                return
            if call and method in _MUTATORS:
                yield Change(read, path, call, len(path), True)
            if is_part and isinstance(parent, ast.Subscript):
                node, path = parent, (*path, parent.slice)
            elif method in _GETTERS and isinstance(call, ast.Call) and call.args:
                node, path = call, (*path, call.args[0])
            else:
                break
        if (reach := self._depth_of_outside_change(node)) is None:
            return
        for change in self._through_alias(node, reads):
            yield change._replace(
                read=read, path=path + change.path, depth=len(path) + change.depth
            )
            reach = None
        if reach is not None:
            is_at_any_time = not self._is_only_passed(node)
            yield Change(read, path, node, len(path) + reach, False, is_at_any_time)

    def _is_only_passed(self, node: ast.AST) -> bool:
        """Whether it is given to a call that is not known to keep or copy it."""
        call = self._scopes.call_given(node)
        return call is not None and called_name(call) not in (*_COLLECTORS, *_COPIERS)

    def _through_alias(self, part: ast.AST, reads: list[ast.AST]) -> list[Change]:
        """After `alias = part`, the changes to `alias`, as changes to the part.

        Empty unless it is certain that they reach the part before anything else reads the variable.
        """
        scopes = self._scopes
        name, steps = self._alias_of(part)
        alias = scopes.variable(name.id, name) if name else None
        if not name or not alias or alias.bindings[1:] or alias.scope is not scopes.scope_of(part):
            return []
        changes, end = self.changes_to(alias), end_of(steps[0] if steps else part)
        for change in changes:
            if scopes.scope_of(change.read) is not alias.scope:
                return []
            if not scopes.always_precedes(name, change.read):
                return []
            loops = (e for e in scopes.loops_around(change.node) if not scopes.contains(e, part))
            end = max(end, *map(end_of, (scopes.statement_of(change.node), *loops)))
        is_used_meanwhile = any(end_of(part) <= start_of(each) < end for each in reads)
        if is_used_meanwhile:
            return []
        return [e._replace(path=steps + e.path, depth=len(steps) + e.depth) for e in changes]

    def _alias_of(self, node: ast.AST) -> tuple[ast.Name | None, tuple[Step, ...]]:
        """The name that gets the value or each of its members, and the path to that."""
        parents = self._scopes.parents
        match parent := parents[node]:
            case (
                ast.Assign(targets=[ast.Name() as name]) | ast.AnnAssign(target=ast.Name() as name)
            ):
                return name, ()
            case ast.Attribute(attr="items"):
                match loop := parents.get(parents[parent]):
                    case ast.For(target=ast.Tuple(elts=[_, ast.Name() as name])):
                        return name, (loop,)
        return None, ()

    def _depth_of_outside_change(self, start: ast.AST) -> int | None:
        """How deep inside the value of `start` some other code may change it, if at all."""
        # `level` rises as parts are taken out, and falls as they are put into new containers.
        # A shallow copy shares only what lies at `shared_from` or deeper.
        level = shared_from = 0
        node = start
        while True:
            parent = self._scopes.parents[node]
            method = _method_name(parent, node)
            is_part = isinstance(parent, ast.Subscript) and parent.value is node
            is_written = is_part and not isinstance(getattr(parent, "ctx", None), ast.Load)
            is_changed = is_written or (method in _MUTATORS and node is not start)
            if is_changed and level >= shared_from:
                return level
            if is_part or method in _GETTERS:
                level += 1
            elif method in _VIEWS or _copies(parent, node):
                shared_from = max(shared_from, level + 1)
            elif isinstance(parent, _DISPLAYS):
                level -= 1
            elif not isinstance(parent, _PASS_THROUGH_NODES):
                depths = (level + depth for depth in self._depths_elsewhere(parent, node))
                return max((depth for depth in depths if depth >= shared_from), default=None)
            node = self._scopes.parents[parent] if method else parent
            if not isinstance(node, ast.expr):
                return None

    def _depths_elsewhere(self, parent: ast.AST, node: ast.AST) -> Iterator[int]:
        """The depths of the changes made under the names that `parent` gives to `node`."""
        if isinstance(parent, ast.Assign | ast.AnnAssign) and node is parent.value:
            for target in parent.targets if isinstance(parent, ast.Assign) else [parent.target]:
                yield from self._depths_under(target, isinstance(target, ast.Tuple))
        elif isinstance(parent, ast.For | ast.comprehension) and node is parent.iter:
            yield from self._depths_under(parent.target, 1)
        elif isinstance(parent, ast.keyword) and parent.arg:
            yield from self._depths_in_call(self._scopes.parents[parent], node)
        elif node is not getattr(parent, "func", node):
            yield from self._depths_in_call(parent, node)

    def _depths_under(self, target: ast.AST, level: int) -> Iterator[int]:
        changes: list[Change] = []
        for part in target.elts if isinstance(target, ast.Tuple) else ():
            yield from self._depths_under(part, level)
        if isinstance(target, ast.Attribute):
            changes = self.changes_to_attribute(target.attr)
        elif isinstance(target, ast.Name) and (
            variable := self._scopes.variable(target.id, target)
        ):
            changes = self.changes_to(variable)
            if self._is_augmented(variable):
                yield level
        yield from (level + change.depth for change in changes)

    def _is_augmented(self, variable: Variable) -> bool:
        """`+=` and `|=` change a list or dictionary in place."""
        parents = self._scopes.parents
        return any(isinstance(parents[each], ast.AugAssign) for each in variable.bindings)

    def _depths_in_call(self, node: ast.AST, argument: ast.AST) -> Iterator[int]:
        if not isinstance(node, ast.Call):
            return
        place, name = self._module.place(node), called_name(node)
        callee = place.frame.evaluate(node.func)
        # A method that takes it by keyword is, as a rule, the one that sends it.
        is_handed_over = argument in node.args or isinstance(node.func, ast.Name)
        is_for_effect = isinstance(self._scopes.parents[node], ast.Expr) and is_handed_over
        if isinstance(callee, Function):
            run = enter(callee, unfollowed_call(place, node, callee))
            for parameter, slot in run.arguments.items():
                variable = run.scopes.declared_in(run.scope, parameter)
                if variable and slot.place.node is argument:
                    yield from run.module.mutations._depths_in_parameter(variable, self)
        elif isinstance(node.func, ast.Attribute) and name in _COLLECTORS:
            # What happens to the container itself does not happen to the argument.
            depths = self._depths_under(node.func.value, 0)
            yield from (depth + _COLLECTORS[name] for depth in depths if depth)
        elif is_for_effect and name not in _READ_ONLY_FUNCTIONS and not name.startswith("assert"):
            yield MAX_NESTING

    def _depths_in_parameter(self, parameter: Variable, asker: Mutations) -> list[int]:
        """The depths at which a function changes its argument.

        A function that only reads it recursively changes nothing. If it also changes it, the
        recursion may carry that to any depth.
        """
        assumed = self._assumed
        if asker is not self:  # Its results could not be taken back if an assumption fails.
            self._assumed = {}
        try:
            if parameter in self._assumed:
                self._assumed[parameter] = True
                return []
            if parameter in self._unfinished:
                return [MAX_NESTING]
            depths = [change.depth for change in self.changes_to(parameter)]
            return [0, *depths] if self._is_augmented(parameter) else depths
        finally:
            self._assumed = assumed


def _method_name(parent: ast.AST, owner: ast.AST) -> str:
    return parent.attr if isinstance(parent, ast.Attribute) and parent.value is owner else ""


def _copies(parent: ast.AST, node: ast.AST) -> bool:
    """Whether `parent` holds the parts of `node`, but not `node` itself."""
    if isinstance(parent, ast.Dict) and None in parent.keys:
        entries = zip(parent.keys, parent.values, strict=True)
        return any(key is None and value is node for key, value in entries)
    if isinstance(parent, ast.Call):
        return called_name(parent) in _COPIERS
    return isinstance(parent, ast.Starred)
