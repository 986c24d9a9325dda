"""The value of a list or dictionary after the changes that its reader sees.

schema["required"] = names  # Applied. Under an undecided `if`, both outcomes are kept.
add_title(schema)           # The changes of the project's own function are applied too.
unknown_function(schema)    # The part that it can reach becomes unknown.
"""

from __future__ import annotations

import ast
from functools import partial
from typing import TYPE_CHECKING

from promptls.languages.python.classes import Class
from promptls.languages.python.containers import key_of, merge, possibly, spreadable
from promptls.languages.python.functions import enter, runs_when_called, unfollowed_call
from promptls.languages.python.instances import method_run
from promptls.languages.python.loops import turns_around
from promptls.languages.python.mutations import Change, Step
from promptls.languages.python.scopes import Scopes, Variable, end_of, once_per_file, start_of
from promptls.languages.python.values import (
    Call,
    ChangedUnseen,
    Constant,
    Dictionary,
    Either,
    Function,
    Gap,
    Instance,
    Items,
    Opaque,
    Place,
    Slot,
    Value,
    either,
    known_items,
    options_of,
)
from promptls.languages.python.writes import edited

if TYPE_CHECKING:
    from promptls.languages.python.frame import Frame

# How many calls deep a value is followed into the functions that change it.
_MOST_HELPERS = 4

_PROMPT_KEYS = ("system", "system_instruction", "instructions")


def after_changes(
    value: Value, variable: Variable, binding: Place, at: ast.AST | None, use: Place
) -> Value:
    """`value`, which `binding` gave to `variable`, as the code at `at` sees it.

    `at` is None for a read from outside the variable's module or class.
    """
    if use.frame.program.ignores_mutations:
        return value
    frame = binding.frame
    # After `options = load()`, a line such as `options["tools"] = …` still tells one member.
    if type(value) in (Opaque, Call) and not value.traced and _gets_member(frame.scopes, variable):
        value = merge(value.place, [Slot.of(value)])
    if not _is_mutable(value):
        return value
    scopes = frame.scopes
    is_in_order = at is not None and scopes.scope_of(at) is variable.scope
    for change in frame.module.mutations.changes_to(variable):
        if not frame.program.spend(len(variable.bindings)):
            return ChangedUnseen(binding, value)
        if binding.node not in scopes.reaching(variable, change.read):
            continue
        if at is not None and _cannot_affect(scopes, change, at, binding.node, is_in_order):
            continue
        scope = scopes.scope_of(change.read)
        if scope is not variable.scope:
            seen = frame.run_of(scope) if at is None else use.frame.run_of(scope)
            is_around_use = at is not None and scopes.contains(scope, at)
            runs = [] if is_around_use else _calls_that_store(change, seen, None)
            change = change._replace(is_at_any_time=True)
            value = _apply_in(value, change, runs or [seen], [], is_certain=False)
        elif at is None or not is_in_order:
            value = _apply_in(value, change, [frame], [binding.node], is_certain=True)
        elif scopes.precedes(change.node, at):
            is_passed = scopes.always_precedes(change.node, at)
            value = _apply_in(value, change, [frame], [binding.node, at], True, is_passed)
        else:
            value = _apply_in(value, change, [frame], [binding.node, at], is_certain=False)
    return value


@once_per_file
def _gets_member(scopes: Scopes, variable: Variable) -> bool:
    """Whether the code has a `variable["key"] = …`."""
    for read in scopes.reads(variable):
        match scopes.parents[read]:
            case ast.Subscript(slice=ast.Constant(value=str()), ctx=ast.Store()):
                return True
    return False


@once_per_file
def _cannot_affect(
    scopes: Scopes, change: Change, at: ast.AST, binding: ast.AST, is_in_order: bool
) -> bool:
    """Whether the change cannot affect what the code at `at` reads."""
    if change.read is at:  # The function or alias that gets the value here makes its own changes.
        return True
    is_local = is_in_order and scopes.scope_of(change.read) is scopes.scope_of(at)
    if (is_local or not change.is_direct) and _is_in_other_branch(scopes, change.read, at):
        return True
    if not is_local:
        return False
    if scopes.precedes(change.node, at):
        return _returns_before(scopes, change.node, at)
    if start_of(change.node) < end_of(at) or not _is_read_at_once(scopes.parents[at], change):
        return False
    # A later change reaches the next turn of a loop, unless each turn makes a new value.
    is_new = isinstance(getattr(scopes.parents[binding], "value", None), ast.Call | ast.Dict)
    return all(is_new and scopes.contains(loop, binding) for loop in scopes.loops_around(at))


def _is_read_at_once(reader: ast.AST, change: Change) -> bool:
    """`key in options` keeps nothing of the value, and `f(**options)` keeps only its parts."""
    is_spread = isinstance(reader, ast.keyword) and reader.arg is None
    return isinstance(reader, ast.Compare) or (is_spread and not change.depth)


def _returns_before(scopes: Scopes, node: ast.AST, at: ast.AST) -> bool:
    """Whether `node` stands in a branch that returns, which `at` comes after."""
    if any(isinstance(parent, ast.Try) for parent, _ in scopes.ancestors(node)):
        return False  # An exception may lead past the `return`.
    for parent, child in scopes.ancestors(node):
        if isinstance(parent, ast.If) and child is not parent.test:
            last = (parent.body if child in parent.body else parent.orelse)[-1]
            if isinstance(last, ast.Return) and end_of(last) <= start_of(at):
                return True
    return False


def _is_in_other_branch(scopes: Scopes, read: ast.AST, at: ast.AST) -> bool:
    """Whether `read` and `at` are in opposite branches of an `if` that is in no loop."""
    branches = dict(scopes.ancestors(at))
    parent, child = next(each for each in scopes.ancestors(read) if each[0] in branches)
    if not isinstance(parent, ast.If) or parent.test in (child, branches[parent]):
        return False
    is_other = (child in parent.body) != (branches[parent] in parent.body)
    return is_other and not scopes.loops_around(parent)


def after_attribute_changes(value: Value, owner: Value, name: str, use: Place) -> Value:
    """Methods run in any order, so no change to an attribute is certain."""
    if use.frame.program.ignores_mutations or not _is_mutable(value):
        return value
    cls = owner.of if isinstance(owner, Instance) else owner
    homes = [each.place.frame.module for each in cls.classes] if isinstance(cls, Class) else []
    for module in dict.fromkeys((value.place.frame.module, *homes, use.frame.module)):
        for change in sorted(module.mutations.changes_to_attribute(name), key=_position):
            run = module.place(change.node).frame
            is_constructor = getattr(run.scope, "name", "") == "__init__"
            if isinstance(owner, Instance) and isinstance(cls, Class) and is_constructor:
                runs = [method_run(owner, cls, module.place(run.scope))]
            else:
                runs = _calls_that_store(change, run, owner) or [run]
            change = change._replace(is_at_any_time=True)
            value = _apply_in(value, change, runs, [], is_certain=False)
    return value


def _calls_that_store(change: Change, run: Frame, owner: Value | None) -> list[Frame]:
    """A function that puts its argument into a registry does so once for each of its calls."""
    if not change.is_direct or change.path:
        return []
    return run.program.runs_of(Place(run, change.node), owner)


def _apply_in(
    value: Value,
    change: Change,
    runs: list[Frame],
    outside: list[ast.AST],
    is_certain: bool,
    is_passed: bool = False,
) -> Value:
    """Applies the change once for each run, and for each turn of the loops around it.

    A loop that also holds one of the nodes in `outside` is not repeated. `is_passed` says that the
    code which reads the value is only reached through the change.
    """
    for run in runs:
        if not _is_mutable(value):
            break
        # Going through a loop is costly, and useless if the first change makes the value unknown.
        has_parts = any(
            isinstance(each, Dictionary | Items | ChangedUnseen) for each in options_of(value)
        )
        is_plain = change.is_direct or change.path or run.scopes.call_given(change.node)
        is_followed = has_parts and is_plain
        for frame in turns_around(run, change.node, outside) if is_followed else [run]:
            reaches = None if _sets_prompt(frame.scopes, change) else frame.reaches(change.node)
            if reaches is not False:
                runs_too = _runs_with_its_statement(frame.scopes, change.node)
                happens = is_certain and runs_too and (reaches or is_passed)
                value = _apply(value, change, Place(frame, change.node), change.path, bool(happens))
    return value


def _sets_prompt(scopes: Scopes, change: Change) -> bool:
    """Whether the change is like `if system: options["system"] = system`.

    Its condition is left undecided, since deciding it would mean evaluating all the messages.
    """
    match scopes.parents[change.node]:
        case ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=key))], value=ast.Name()):
            is_guarded = isinstance(scopes.parents[scopes.parents[change.node]], ast.If)
            return is_guarded and key in _PROMPT_KEYS
    return False


@once_per_file
def _runs_with_its_statement(scopes: Scopes, node: ast.AST) -> bool:
    """False inside an expression that may skip it, as in `flag and tools.append(tool)`."""
    plain = (ast.Attribute, ast.Subscript, ast.Call, ast.keyword, ast.Await)
    around = next(parent for parent, _ in scopes.ancestors(node) if not isinstance(parent, plain))
    return isinstance(around, ast.stmt)


def _position(change: Change) -> tuple[int, int]:
    return start_of(change.node)


def _is_mutable(value: Value) -> bool:
    """The result of an SDK helper counts too: it is opaque, but its JSON can be changed."""
    if isinstance(value, Either):
        return any(map(_is_mutable, value.options))
    if isinstance(value, ChangedUnseen):
        return value.accepts_later_members
    return isinstance(value, (Dictionary, Items)) or value.traced is not None


def _apply(
    value: Value, change: Change, place: Place, path: tuple[Step, ...], is_certain: bool
) -> Value:
    if isinstance(value, Either):
        options = (_apply(option, change, place, path, is_certain) for option in value.options)
        return either(value.place, options)
    if isinstance(value, ChangedUnseen) and value.accepts_later_members:
        # What is assigned after an unknown change is known again.
        is_assigned = isinstance(getattr(change.node, "ctx", None), ast.Store)
        is_update = getattr(getattr(change.node, "func", None), "attr", "") == "update"
        if change.is_at_any_time:
            return ChangedUnseen(value.place, value)
        if path or not (is_assigned or is_update):
            return value
        value = spreadable(Slot.of(value))
    if not isinstance(value, Dictionary | Items):
        return ChangedUnseen(place, value) if value.traced else value
    size = len(value.members if isinstance(value, Dictionary) else value.items)
    if not place.frame.program.spend(1 + size // 8):
        return ChangedUnseen(place, value)
    changed: Value | None = None
    if path:
        changed = _apply_inside(value, change, place, path, is_certain)
    elif change.is_direct:
        changed = edited(value, place, is_certain)
    else:
        changed = _after_helper(value, change, place, is_certain)
    return changed or ChangedUnseen(place, value, is_finished=not change.is_at_any_time)


def _after_helper(value: Value, change: Change, argument: Place, is_certain: bool) -> Value | None:
    """The value with the changes that one of the project's functions makes to this argument."""
    frame, node = argument
    call = frame.scopes.call_given(node)
    callee = frame.evaluate(call.func) if call else None
    if call is None or not isinstance(callee, Function):
        return None
    helpers = (*change.helpers, callee.place.node)
    if callee.place.node in change.helpers or len(helpers) > _MOST_HELPERS:
        return None
    run = enter(callee, unfollowed_call(argument.with_node(call), call, callee))
    name = next((name for name, slot in run.arguments.items() if slot.place.node is node), "")
    scopes, parameter = run.scopes, run.scopes.declared_in(run.scope, name)
    if not parameter or len(parameter.bindings) > 1:
        return None
    if not runs_when_called(callee, argument.with_node(call)):
        return None
    for inner in run.module.mutations.changes_to(parameter):
        if scopes.scope_of(inner.read) is not run.scope:
            return None
        returns = scopes.returns.get(run.scope, ())
        exits = {run.reaches(each) for each in returns if scopes.precedes(each, inner.node)}
        if True not in exits:
            is_at_any_time = change.is_at_any_time or inner.is_at_any_time
            inner = inner._replace(helpers=helpers, is_at_any_time=is_at_any_time)
            value = _apply_in(value, inner, [run], [], is_certain and None not in exits)
    return value


def _key(frame: Frame, step: Step) -> Constant | None:
    if not isinstance(step, ast.For):
        return key_of(frame.evaluate(step))
    pair = known_items(frame.turns[step].value) if step in frame.turns else None
    return key_of(pair[0].value) if pair else None


def _apply_inside(
    value: Dictionary | Items,
    change: Change,
    place: Place,
    path: tuple[Step, ...],
    is_certain: bool,
) -> Value | None:
    """Applies the change to the member or item that the first step of `path` selects."""

    def changed(slot: Slot, is_certain: bool = is_certain) -> Slot:
        inside = partial(_apply, change=change, place=place, path=path[1:], is_certain=is_certain)
        result = Slot(slot.place, slot.key, lambda: inside(slot.value))
        return possibly(result) if isinstance(slot, Gap) else result

    key = _key(place.frame, path[0])
    if key is None:
        return None
    if isinstance(value, Items):
        items, index = list(value.items), key.value
        if not isinstance(index, int):
            return None
        if known_items(value) is None:  # It may be any of them.
            items = [each if type(each) is Gap else changed(each, False) for each in items]
        elif -len(items) <= index < len(items):
            items[index] = changed(items[index])
        return Items(value.place, items, value.kind)
    if key.value not in value.members:
        return value
    return value.with_members(value.members | {key.value: changed(value.members[key.value])})
