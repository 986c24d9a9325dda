"""A Python value, seen as an `Expression`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from promptls.languages.expression import Arguments, Chain, Expression, Language, Link
from promptls.languages.python.classes import Class, unsubscripted
from promptls.languages.python.containers import key_of, possibly, spreadable
from promptls.languages.python.dependence import parameters_behind
from promptls.languages.python.functions import result_of
from promptls.languages.python.instances import Super, constructor_call
from promptls.languages.python.parsing import Definition, name_span
from promptls.languages.python.tracing import to_traced
from promptls.languages.python.values import (
    Call,
    Constant,
    Dictionary,
    External,
    Function,
    Gap,
    Instance,
    Items,
    Member,
    Opaque,
    Slot,
    Subscripted,
    Value,
    as_opaque,
    either,
    is_from_parameter,
    is_none,
    options_of,
)
from promptls.languages.python.wraps import with_wrapped
from promptls.model.reasons import Parameter
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.text.source import Span

_MOST_CHAINS = 64
_NO_LIBRARY = ("abc.", "typing.", "builtins.", "collections.")


class PythonExpression(Expression):
    language = Language.PYTHON

    def __init__(self, slot: Slot) -> None:
        self.slot = slot

    @property
    def span(self) -> Span:
        frame, node = self.slot.place
        return (
            name_span(frame.source, node) if isinstance(node, Definition) else self.slot.place.span
        )

    @property
    def definition(self) -> Span:
        value = self.slot.value
        return value.origin.span if value.origin else PythonExpression(Slot.of(value)).span

    @property
    def key(self) -> Span | None:
        return self.slot.key

    def alternatives(self) -> list[Expression]:
        options = options_of(self.slot.value)
        if len(options) == 1:
            return [] if is_none(options[0]) else [self]
        return [PythonExpression(self.slot.holding(each)) for each in options if not is_none(each)]

    def member(self, key: str) -> Expression | None:
        slot = spreadable(self.slot).members.get(key)
        found = PythonExpression(slot) if slot else None
        return found if found and found.alternatives() else None

    def members(self) -> dict[str, Expression]:
        members = spreadable(self.slot).members
        return {
            key: PythonExpression(slot) for key, slot in members.items() if isinstance(key, str)
        }

    def items(self) -> list[Expression]:
        found: list[Slot] = []
        for value in options_of(self.slot.value):
            if isinstance(value, Items):
                found += value.items
            elif isinstance(value, Dictionary):
                rest = [self.slot.holding(value.rest)] if value.rest else []
                found += map(possibly, value.unnamed or rest)
            elif not is_none(value):
                found.append(self.slot.holding(as_opaque(value, self.slot.place)))
        items: list[Expression] = []
        for slot in found:
            items.append(PythonExpression(slot.holding(slot.value)))
            items[-1].is_optional = isinstance(slot, Gap)
        return items

    @property
    def is_object(self) -> bool:
        return isinstance(self.slot.value, Dictionary)

    @property
    def is_list(self) -> bool:
        return isinstance(self.slot.value, Items)

    @property
    def is_function(self) -> bool:
        return isinstance(self.slot.value, Function)

    @property
    def has_unknown_members(self) -> bool:
        return spreadable(self.slot).rest is not None

    @property
    def comes_from_caller(self) -> bool:
        return is_from_parameter(spreadable(self.slot).rest or self.slot.value)

    def parameters(self) -> set[Parameter]:
        return set(parameters_behind(self.slot.value))

    def spreads(self) -> list[Expression]:
        rest = self.slot.value.rest if isinstance(self.slot.value, Dictionary) else None
        return [PythonExpression(Slot(rest.place))] if rest else []

    def constant(self) -> Json:
        constant = key_of(self.slot.value)
        if constant and isinstance(constant.value, str | int | float | None):
            return constant.value
        return Unknown(self.why_unknown())

    def chains(self) -> list[Chain]:
        chains = _chains(self.slot.value, _MOST_CHAINS)
        return [chain for chain, _ in zip(chains, range(_MOST_CHAINS), strict=False)]

    def data(self) -> Traced:
        return to_traced(self.slot)

    def result(self) -> Expression | None:
        function = self.slot.value
        if not isinstance(function, Function):
            return None
        frame, node = function.place
        return PythonExpression(
            self.slot.holding(result_of(frame.nested(node, {}), self.slot.place))
        )

    def unknown(self, reason: str = "") -> Traced:
        """A wrapper is unknown for the same reason as the function that it wraps."""
        _, *wrapped = with_wrapped(self.slot)
        if wrapped:
            return self.implied(Expression.unknown(PythonExpression(wrapped[-1]), reason).value)
        return super().unknown(reason)

    def why_unknown(self) -> str:
        value = self.slot.value
        rest = value.rest if isinstance(value, Dictionary) else None
        return as_opaque(rest or value, self.slot.place).reason


def arguments_of(call: Call) -> Arguments:
    keywords = PythonExpression(Slot.of(call.keywords))
    return Arguments(list(map(PythonExpression, call.positional)), keywords)


def made_with(given: Expression) -> Arguments | None:
    """The arguments of an object's constructor, or of a generic type such as `list[Ticket]`."""
    match given.slot.value if isinstance(given, PythonExpression) else None:
        case Instance(call=Call() as call):
            return arguments_of(call)
        case Subscripted(arguments=arguments):
            return Arguments(list(map(PythonExpression, arguments)))
    return None


def partial_of(given: Expression) -> Span | None:
    """The `partial(…)` that made a function of the project."""
    value = given.slot.value if isinstance(given, PythonExpression) else None
    return value.partial.place.span if isinstance(value, Function) and value.partial else None


def _chains(value: Value, room: int) -> Iterator[Chain]:
    for option in options_of(value) if room else ():
        match option.made_by or option:
            case External(name=name):
                yield Chain(name, tuple(map(Link, name.split("."))))
            case Member(owner=owner, name=name):
                owners = list(_chains(owner, room - 1)) or [Chain("")]
                yield from (each.then(name) for each in owners)
            case Call(callee=callee) as call:
                callees = list(_chains(callee, room - 1)) or [Chain("")]
                yield from (each.called(arguments_of(call)) for each in callees)
            case Subscripted(base=base):
                yield from _chains(base, room - 1)
            case Instance() as instance:
                yield from _chains_of_instance(instance, room - 1)
            case Super(instance=instance):
                yield from _chains(instance, room - 1)
            case Function(receiver=Instance() as instance, place=(_, ast.FunctionDef(name=name))):
                # It may override a method of the library's class.
                bases = (each for each in _chains(instance, room - 1) if each.is_subclassed)
                yield from (each.then(name)._replace(is_overridden=True) for each in bases)
            case Class() as cls:
                yield from _library_bases(cls, room - 1)
            case Opaque(is_parameter=is_parameter):
                yield Chain("", starts_at_parameter=is_parameter)
            case Constant() | Dictionary() | Items():
                pass


def _chains_of_instance(instance: Instance, room: int) -> Iterator[Chain]:
    """An instance of a library's class is treated as a call of its constructor."""
    place, of = instance.place, unsubscripted(instance.of)
    is_parameter = is_from_parameter(instance)
    keywords = Dictionary(place, {})
    call = Call(place, of, Items(place, []), keywords)
    if isinstance(of, Class):
        keywords.rest = Opaque(place)
        call = constructor_call(instance, of) or call
    classes = [each for each in _chains(of, room) if not each.package.startswith(_NO_LIBRARY)]
    for each in classes or [Chain("")]:
        made = each.called(arguments_of(call)) if each.package else each
        yield made._replace(starts_at_parameter=is_parameter)


def _library_bases(cls: Class, room: int) -> Iterator[Chain]:
    bases = either(cls.place, (each for each in cls.lineage if not isinstance(each, Class)))
    for chain in _chains(bases, room):
        if chain.package and not chain.package.startswith(_NO_LIBRARY):
            yield chain._replace(is_subclassed=True)
