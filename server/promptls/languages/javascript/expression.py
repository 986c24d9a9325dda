"""A JavaScript value, seen as an `Expression`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from promptls.languages.expression import Arguments, Chain, Expression, Language, Link
from promptls.languages.javascript.alternatives import each_possible, one_of, options_in
from promptls.languages.javascript.primitives import is_nullish
from promptls.languages.javascript.tracing import to_traced
from promptls.languages.javascript.unknowns import (
    OpaqueMember,
    as_opaque,
    is_from_parameter,
    why_unknown,
)
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    Either,
    External,
    Function,
    Instance,
    Literal,
    Object,
    Opaque,
    Slot,
    Value,
)
from promptls.model.reasons import Parameter, parameters_of
from promptls.model.traced import Choice, Traced
from promptls.model.values import Json, Unknown
from promptls.text.source import Span

if TYPE_CHECKING:
    from promptls.languages.javascript.program import JavaScriptProgram


class JavaScriptExpression(Expression):
    language = Language.JAVASCRIPT

    def __init__(self, program: JavaScriptProgram, slot: Slot) -> None:
        self.program = program
        self.slot = slot

    @property
    def span(self) -> Span:
        return self.slot.use

    @property
    def definition(self) -> Span:
        return self.slot.value.span

    @property
    def key(self) -> Span | None:
        return self.slot.key

    def alternatives(self) -> list[Expression]:
        if not isinstance(self.slot.value, Either):
            return [] if is_nullish(self.slot.value) else [self]
        # `condition && value` leaves `false`, which means that there is none.
        options = (each for each in options_in(self.slot) if not _means_none(each.value))
        return [
            self._expression_of(Slot.of(each.value, self.slot) if self.key else each)
            for each in options
        ]

    def member(self, key: str) -> Expression | None:
        found = self._merged([members.get(key) for members in self._member_tables()])
        return (
            found
            if found and not all(is_nullish(e.value) for e in options_in(found.slot))
            else None
        )

    def members(self) -> dict[str, Expression]:
        tables = self._member_tables()
        keys = dict.fromkeys(key for members in tables for key in members)
        merged = {key: self._merged([members.get(key) for members in tables]) for key in keys}
        return {key: member for key, member in merged.items() if member}

    def items(self) -> list[Expression]:
        found: list[tuple[Slot, bool]] = []
        for value in self._contents():
            if isinstance(value, Array):
                found += each_possible(value.items)
            elif not isinstance(value, Object):
                unknown = as_opaque(value, value.source, value.place)
                found.append((Slot.of(unknown, self.slot), False))
            elif value.rest and value.rest.allows_any_key:
                slots = value.rest.unnamed or [Slot.of(value.rest, self.slot)]
                found += ((each, False) for each in slots)
        items: list[Expression] = []
        for slot, is_there in dict.fromkeys(found):
            items.append(self._expression_of(slot))
            items[-1].is_optional = not is_there
        return items

    @property
    def is_object(self) -> bool:
        return isinstance(self.program.contents(self.slot.value), Object)

    @property
    def is_list(self) -> bool:
        return isinstance(self.program.contents(self.slot.value), Array)

    @property
    def is_function(self) -> bool:
        return isinstance(self.slot.value, Function)

    @property
    def has_unknown_members(self) -> bool:
        return any(
            bool(each.rest and each.rest.allows_any_key)
            if isinstance(each, Object)
            else isinstance(each, Opaque | External)
            for each in self._contents()
        )

    @property
    def comes_from_caller(self) -> bool:
        return any(map(is_from_parameter, self._contents()))

    def parameters(self) -> set[Parameter]:
        values = (self.slot.value, *self._contents())
        return parameters_of(*(self._expression_of(Slot.of(each)).why_unknown() for each in values))

    def spreads(self) -> list[Expression]:
        rests = (each.rest for each in self._contents() if isinstance(each, Object))
        return [
            self._expression_of(Slot.of(each.cause))
            for each in rests
            if each and each.allows_any_key
        ]

    def constant(self) -> Json:
        (first, *others) = options_in(self.slot) or [self.slot]
        value = self.program.contents(first.value)
        if others or not isinstance(value, Literal):
            return Unknown(self.why_unknown())
        return None if value.value is UNDEFINED else value.value

    def chains(self) -> list[Chain]:
        return list(filter(None, (self._chain(each.value) for each in options_in(self.slot))))

    def data(self) -> Traced:
        return to_traced(self.slot, self._convert)

    def result(self) -> Expression | None:
        function = self.slot.value
        if not isinstance(function, Function):
            return None
        return self._expression_of(Slot.of(function.call(None), self.slot))

    def why_unknown(self) -> str:
        value = self.slot.value
        return why_unknown(value.rest if isinstance(value, Object) and value.rest else value)

    def _expression_of(self, slot: Slot) -> JavaScriptExpression:
        return JavaScriptExpression(self.program, slot)

    def _contents(self) -> list[Value]:
        values = (each.value for each in options_in(self.slot))
        return [self.program.contents(each) for each in values if not _means_none(each)]

    def _member_tables(self) -> list[dict[str, Slot]]:
        return [each.possible_members() for each in self._contents() if isinstance(each, Object)]

    def _merged(self, slots: Sequence[Slot | None]) -> JavaScriptExpression | None:
        """The members of one name that each alternative has."""
        present = list(filter(None, slots))
        if not present or len(slots) == 1:
            return self._expression_of(present[0]) if present else None
        whole = self.slot.value
        absent = Literal(whole.source, whole.place, UNDEFINED)
        values = (each.value if each else absent for each in slots)
        return self._expression_of(Slot.of(one_of(whole, values), present[0]))

    def _convert(self, value: External | Either) -> Traced | Unknown | None:
        expression = self._expression_of(Slot.of(value))
        if isinstance(value, External):
            return self.program.packages.convert(expression)
        options = options_in(expression.slot)
        if len(options) == 1 and not isinstance(options[0].value, Either):
            return self._expression_of(options[0]).data()
        return Choice(value.reason, lambda: [each.data() for each in expression.alternatives()])

    def _chain(self, value: Value) -> Chain | None:
        links: list[Link] = []
        is_subclassed, starts_at_parameter = False, is_from_parameter(value)
        while True:
            if isinstance(value, Instance) and value.library_base:
                value, is_subclassed = value.library_base, True
            if not isinstance(value, External | OpaqueMember) or value.target is None:
                break
            given = value.arguments
            arguments = (
                None if given is None else Arguments([self._expression_of(e) for e in given])
            )
            links.append(Link(value.name, arguments))
            value = value.target
        if not links and not isinstance(value, Opaque | External):
            return None
        package = value.package if isinstance(value, External) else ""
        return Chain(package, tuple(reversed(links)), starts_at_parameter, is_subclassed)


def _means_none(value: Value) -> bool:
    return is_nullish(value) or (isinstance(value, Literal) and value.value is False)
