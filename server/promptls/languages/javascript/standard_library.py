"""The pure parts of the standard library with which people build schemas."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from promptls.languages.javascript.alternatives import each_possible, for_each, one_of, possibly
from promptls.languages.javascript.objects import (
    any_member,
    array_of,
    entries_of,
    in_key_order,
    items_of,
    member,
    pair,
    possible_items,
    text_of,
)
from promptls.languages.javascript.parsing import field, parts
from promptls.languages.javascript.primitives import (
    NotModelled,
    are_identical,
    is_nullish,
    primitive_of,
)
from promptls.languages.javascript.spreads import spread_into, under_unknown_key
from promptls.languages.javascript.tracing import from_traced, to_traced
from promptls.languages.javascript.unknowns import Rest
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Class,
    Either,
    External,
    Function,
    Instance,
    Literal,
    Map,
    Object,
    Opaque,
    Primitive,
    RegExp,
    Slot,
    Value,
)
from promptls.model.values import is_too_deep

if TYPE_CHECKING:
    from promptls.languages.javascript.scope import Scope

_SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


class _Call(NamedTuple):
    scope: Scope
    node: Node
    arguments: Sequence[Slot]

    def argument(self, position: int) -> Value:
        if position < len(self.arguments):
            return self.arguments[position].value
        return self.literal(UNDEFINED)

    def string(self, position: int, default: str | None = None) -> str:
        value = primitive_of(self.argument(position))
        value = default if value is UNDEFINED else value
        if not isinstance(value, str):
            raise NotModelled
        return value

    def bounds(self) -> slice:
        """The arguments of `slice`."""
        values = [primitive_of(self.argument(position)) for position in (0, 1)]
        if not all(value is UNDEFINED or type(value) is int for value in values):
            raise NotModelled
        return slice(*(None if value is UNDEFINED else value for value in values))

    def literal(self, value: Primitive) -> Literal:
        self.scope.budget.spend(characters=len(value) if isinstance(value, str) else 0)
        return self.scope.literal(self.node, value)

    def array(self, items: list[Slot]) -> Array:
        return array_of(self.scope, self.node, items)

    def object(self, members: dict[str, Slot], rest: Rest | None = None) -> Object:
        return Object(self.scope.source, self.node, in_key_order(members), rest)

    def mapped(self, items: list[Slot], make: Callable[[Slot, Value], list[Slot]]) -> Array:
        """What `make` gives for each item and the callback's result for it."""
        callback, whole = self.argument(0), Slot.of(self.array(items))
        if not isinstance(callback, Function) and _global_name(callback) != "Boolean":
            raise NotModelled(callback)
        made: list[Slot] = []
        for item, is_there, index in self.indexed(items):
            result = (
                callback.call((item, index, whole))
                if isinstance(callback, Function)
                else item.value
            )
            made += make(item, result) if is_there else [possibly(whole.value, make(item, result))]
        return self.array(made)

    def indexed(self, items: list[Slot]) -> Iterator[tuple[Slot, bool, Slot]]:
        """Each possible item, whether it is certainly there, and its index."""
        is_counted = True
        for position, (item, is_there) in enumerate(each_possible(items)):
            is_counted &= is_there
            unknown = self.scope.opaque(self.node, "the item's position is not known")
            yield item, is_there, Slot.of(self.literal(position) if is_counted else unknown)

    def selected(self, items: list[Slot]) -> Array:
        def keep(item: Slot, result: Value) -> list[Slot]:
            is_kept = self.scope.truth(result)
            return [possibly(result, [item])] if is_kept is None else [item] * is_kept

        return self.mapped(items, keep)


def call_builtin(scope: Scope, node: Node, callee: External, arguments: Array) -> Value | None:
    """The result of a global function, or None if it is not one of the language's."""
    function = _FUNCTIONS.get(_global_name(callee))
    if function is None:
        return None
    is_tag = field(node, "arguments").type == "template_string"
    call = _Call(scope, node, arguments.items if is_tag else items_of(scope, arguments))
    first = call.argument(0) if function in _APPLIED_TO_EACH_OPTION else None
    if isinstance(first, Either):
        others = call.arguments[1:]
        return for_each(
            first,
            lambda each: scope.evaluate(
                node, lambda *_: function(_Call(scope, node, [Slot.of(each), *others]))
            ),
        )
    return function(call)


def call_method(scope: Scope, node: Node, owner: Value, name: str, arguments: Array) -> Value:
    call = _Call(scope, node, items_of(scope, arguments))
    if isinstance(owner, Map):
        return _map_method(call, owner, name)
    if isinstance(owner, Array) and name in _METHODS_OF_ANY_ARRAY:
        return _METHODS_OF_ANY_ARRAY[name](call, possible_items(scope, owner))
    if isinstance(owner, Array) and name in _ARRAY_METHODS:
        return _ARRAY_METHODS[name](call, items_of(scope, owner))
    if isinstance(string := primitive_of(owner), str) and name in _STRING_METHODS:
        scope.budget.spend(characters=len(string))
        return _STRING_METHODS[name](call, string)
    raise NotModelled


def template_text(scope: Scope, template: Node, cook: Callable[[str], str]) -> str:
    data, done = scope.source.data, template.start_byte + 1
    pieces: list[str] = []
    for part in template.named_children:
        if part.type == "template_substitution":
            inserted = text_of(scope, scope.evaluate((parts(part) or [part])[0]))
            scope.budget.spend(characters=len(inserted))
            pieces += cook(data[done : part.start_byte].decode(errors="replace")), inserted
            done = part.end_byte
    return "".join([*pieces, cook(data[done : template.end_byte - 1].decode(errors="replace"))])


def _global_name(value: Value) -> str:
    """Such as `Object.keys`."""
    if not isinstance(value, External) or value.package:
        return ""
    links = value.chain()
    return "" if any(e.arguments is not None for e in links) else ".".join(e.name for e in links)


def _listed(call: _Call, holder: Value, part: str) -> Value:
    """`keys`, `values` or `entries`."""
    holder = call.scope.contents(holder)
    if not isinstance(holder, Object) or isinstance(holder, Instance | Class):
        raise NotModelled(holder)

    def make(key: Slot, value: Slot) -> Slot:
        return {"keys": key, "values": value}.get(part) or pair(call.scope, key, value)

    return call.array(entries_of(call.scope, holder, make))


def _keys(call: _Call) -> Value:
    return _listed(call, call.argument(0), "keys")


def _values(call: _Call) -> Value:
    return _listed(call, call.argument(0), "values")


def _entries(call: _Call) -> Value:
    return _listed(call, call.argument(0), "entries")


def _from_entries(call: _Call) -> Object:
    scope, members, rest = call.scope, dict[str, Slot](), None
    for entry, is_there in each_possible(possible_items(scope, call.argument(0))):
        key, value = (member(scope, entry.value, index, call.node) for index in "01")
        written = (
            entry.value.items[1]
            if isinstance(entry.value, Array) and entry.value.items[1:]
            else None
        )
        slot = Slot.of(value, written)
        is_named = is_there and isinstance(key, Literal)
        added = (
            call.object({text_of(scope, key): slot}) if is_named else under_unknown_key(slot, key)
        )
        rest = spread_into(members, rest, scope, added)
    return call.object(members, rest)


def _new_map(call: _Call) -> Value:
    entries = _from_entries(call) if call.arguments else call.object({})
    return Map(entries.source, entries.place, entries.members, entries.rest)


def _map_method(call: _Call, entries: Map, name: str) -> Value:
    if name in ("keys", "values", "entries"):
        return _listed(call, entries, name)
    if name != "get":
        raise NotModelled
    key = call.argument(0)
    if isinstance(key, Literal):
        return member(call.scope, entries, text_of(call.scope, key), call.node)
    return any_member(call.scope, entries, key, call.node)


def _assign(call: _Call) -> Value:
    if not isinstance(call.argument(0), Object):
        raise NotModelled(call.argument(0))
    members: dict[str, Slot] = {}
    rest = None
    for each in call.arguments:
        rest = spread_into(members, rest, call.scope, each.value)
    return call.object(members, rest)


def _is_array(call: _Call) -> Value:
    value = call.scope.contents(call.argument(0))
    if isinstance(value, Opaque | External):
        raise NotModelled(value)
    return call.literal(isinstance(value, Array))


def _array_from(call: _Call) -> Value:
    if len(call.arguments) != 1:
        raise NotModelled
    return call.array(possible_items(call.scope, call.argument(0)))


def _parse_json(call: _Call) -> Value:
    text = call.argument(0)
    if len(call.arguments) != 1:
        raise NotModelled
    if isinstance(text, External) and text.target and _global_name(text.target) == "JSON":
        if text.name != "stringify" or text.arguments is None or len(text.arguments) != 1:
            raise NotModelled
        return from_traced(to_traced(text.arguments[0]))
    try:
        data = json.loads(call.string(0), parse_constant=int)
    except (ValueError, RecursionError):
        raise NotModelled from None
    if is_too_deep(data):
        raise NotModelled
    call.scope.budget.spend(len(call.string(0)))
    return from_traced(to_traced(Slot.of(text)).derived(data))


def _raw(call: _Call) -> Value:
    template = field(call.node, "arguments")
    if template.type != "template_string":
        raise NotModelled
    return call.literal(template_text(call.scope, template, lambda raw: re.sub("\r\n?", "\n", raw)))


def _regexp(call: _Call) -> Value:
    # This is `source`, in which a slash outside a class is escaped.
    unescaped_slash = r"(?s)(\\.|\[(?:[^\]\\]|\\.)*+\]?)|/"
    pattern = re.sub(unescaped_slash, lambda match: match[1] or r"\/", call.string(0))
    if not pattern or re.search("[\r\n\u2028\u2029]", pattern):
        raise NotModelled
    return RegExp(call.scope.source, call.node, pattern, call.string(1, default=""))


_FUNCTIONS: dict[str, Callable[[_Call], Value]] = {
    "Object.keys": _keys,
    "Object.values": _values,
    "Object.entries": _entries,
    "Object.fromEntries": _from_entries,
    "Object.assign": _assign,
    "Object.freeze": lambda call: call.argument(0),
    "structuredClone": lambda call: call.argument(0),
    "Promise.all": _array_from,
    "Promise.resolve": lambda call: call.argument(0),
    "Map": _new_map,
    "Array.isArray": _is_array,
    "Array.from": _array_from,
    "JSON.parse": _parse_json,
    "String": lambda call: call.literal(
        text_of(call.scope, call.argument(0)) if call.arguments else ""
    ),
    "String.raw": _raw,
    "RegExp": _regexp,
    "require": lambda call: call.scope.module.required(call.argument(0)),
    "import": lambda call: call.scope.module.imported(call.argument(0), None),
}


_APPLIED_TO_EACH_OPTION = (_keys, _values, _entries)


def _flattened(call: _Call, slot: Slot) -> list[Slot]:
    value = call.scope.contents(slot.value)
    is_list = isinstance(value, Array | Opaque | External)
    return possible_items(call.scope, value) if is_list else [slot]


def _find(call: _Call, items: list[Slot]) -> Value:
    selected = call.selected(items)
    if selected.is_complete:
        return member(call.scope, selected, "0", call.node)
    candidates = (item.value for item, _ in each_possible(selected.items))
    return one_of(selected, [*candidates, call.literal(UNDEFINED)])


def _join(call: _Call, items: list[Slot]) -> Value:
    texts = ["" if is_nullish(i.value) else text_of(call.scope, i.value) for i in items]
    separator = call.string(0, default=",")
    call.scope.budget.spend(characters=sum(map(len, texts)) + len(separator) * len(texts))
    return call.literal(separator.join(texts))


def _includes(call: _Call, items: list[Slot]) -> Value:
    wanted = primitive_of(call.argument(0))
    if len(call.arguments) != 1 or wanted != wanted:
        raise NotModelled
    return call.literal(any(are_identical(primitive_of(item.value), wanted) for item in items))


def _reduce(call: _Call, items: list[Slot]) -> Value:
    callback, total = call.argument(0), call.argument(1)
    if not isinstance(callback, Function) or len(call.arguments) != 2:
        raise NotModelled(callback)
    whole = Slot.of(call.array(items))
    for item, is_there, index in call.indexed(items):
        result = callback.call((Slot.of(total), item, index, whole))
        total = result if is_there else one_of(whole.value, (total, result))
    return total


# These work on an array of which some items are only possible.
_METHODS_OF_ANY_ARRAY: dict[str, Callable[[_Call, list[Slot]], Value]] = {
    "map": lambda call, items: call.mapped(items, lambda _, result: [Slot.of(result)]),
    "flatMap": lambda call, items: call.mapped(items, lambda _, r: _flattened(call, Slot.of(r))),
    "filter": _Call.selected,
    "find": _find,
    "concat": lambda call, items: call.array(
        [*items, *(item for each in call.arguments for item in _flattened(call, each))]
    ),
    "reduce": _reduce,
}
_ARRAY_METHODS: dict[str, Callable[[_Call, list[Slot]], Value]] = {
    "slice": lambda call, items: call.array(items[call.bounds()]),
    "join": _join,
    "includes": _includes,
}


def _split(call: _Call, string: str) -> Value:
    if len(call.arguments) != 1 or not call.string(0):
        raise NotModelled
    call.scope.budget.spend(string.count(call.string(0)))
    return call.array([Slot.of(call.literal(each)) for each in string.split(call.string(0))])


_STRING_METHODS: dict[str, Callable[[_Call, str], Value]] = {
    "toLowerCase": lambda call, string: call.literal(string.lower()),
    "toUpperCase": lambda call, string: call.literal(string.upper()),
    "trim": lambda call, string: call.literal(string.strip(_SPACE)),
    "split": _split,
}
