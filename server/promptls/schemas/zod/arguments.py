"""One call in a Zod chain, and its arguments as schemas or data."""

from __future__ import annotations

from typing import Any, Protocol

from promptls.languages.javascript.tracing import to_traced
from promptls.languages.javascript.unknowns import why_unknown
from promptls.languages.javascript.values import (
    UNDEFINED,
    Array,
    External,
    Function,
    Literal,
    Object,
    Slot,
    Value,
)
from promptls.model.values import Json, Unknown, is_complete
from promptls.schemas.zod.tree import Version, ZodNotModelled, ZodType
from promptls.text.wording import code


class ZodEvaluator(Protocol):
    def schema_at(self, slot: Slot, within: ZodCall) -> ZodType: ...
    def contents(self, value: Value) -> Value: ...
    def slot_for(self, schema: ZodType, standing_at: Slot) -> Slot: ...
    def result_of(self, function: Function) -> Slot: ...


class ZodCall:
    __slots__ = ("evaluator", "link", "name", "slots", "version")

    def __init__(self, evaluator: ZodEvaluator, link: External, version: Version) -> None:
        self.evaluator = evaluator
        self.link = link
        self.version = version
        self.name = link.name
        self.slots = link.arguments or ()

    def without_first_argument(self) -> ZodCall:
        """Without the first argument, so that `z.pick(S, mask)` reads as `S.pick(mask)`."""
        call = ZodCall(self.evaluator, self.link, self.version)
        call.slots = self.slots[1:]
        return call

    def make(self, kind: str, **members: Any) -> ZodType:
        return ZodType(kind, self.version, self.link, **members)

    def not_modelled(self, what: str = "this use of") -> ZodNotModelled:
        return ZodNotModelled(f"{what} {code(self.name)} is not modelled in Zod {self.version[0]}")

    def has(self, index: int) -> bool:
        if index >= len(self.slots):
            return False
        value = self.slots[index].value
        return not isinstance(value, Literal) or value.value is not UNDEFINED

    def slot(self, index: int) -> Slot:
        if index >= len(self.slots):
            raise ZodNotModelled(f"{code(self.name)} lacks an argument")
        return self.slots[index]

    def value(self, index: int) -> Value:
        return self.evaluator.contents(self.slot(index).value)

    def resolve(self, slot: Slot) -> ZodType:
        return self.evaluator.schema_at(slot, self)

    def schema(self, index: int) -> ZodType:
        return self.resolve(self.slot(index))

    def schemas(self, index: int) -> tuple[ZodType, ...]:
        return tuple(map(self.resolve, self.array(index).items))

    def array(self, index: int) -> Array:
        value = self.value(index)
        if not isinstance(value, Array):
            raise self.unusable(value)
        return value

    def object(self, index: int) -> Object:
        value = self.value(index)
        if not isinstance(value, Object):
            raise self.unusable(value)
        return value

    def function(self, index: int) -> Function:
        value = self.value(index)
        if not isinstance(value, Function):
            raise self.unusable(value)
        return value

    def unusable(self, value: Value) -> ZodNotModelled:
        if isinstance(value, Literal | Array | Object | Function):
            return self.not_modelled()
        return ZodNotModelled(why_unknown(value))

    def data(self, index: int) -> Json:
        return self.data_in(self.slot(index))

    def data_in(self, slot: Slot) -> Json:
        value = slot.value
        if isinstance(value, External):
            value = self.evaluator.contents(value)
        if isinstance(value, Literal):
            return Unknown("it is undefined") if value.value is UNDEFINED else value.value
        return to_traced(Slot.of(value)).value

    def data_or_result(self, index: int) -> Json:
        """The argument as data or, for a function such as a default's, what it returns."""
        value = self.value(index)
        if isinstance(value, Function):
            return self.data_in(self.evaluator.result_of(value))
        return self.data(index)

    def options(self, index: int, *names: str) -> dict[str, Json]:
        """The named options that are given. A string in their place is only an error message."""
        if not self.has(index):
            return {}
        value = self.value(index)
        if isinstance(value, Literal):
            return {}
        options = self.object(index)
        if options.rest:
            raise ZodNotModelled(options.rest.reason)
        return {name: self.data_in(slot) for name, slot in options.members.items() if name in names}

    def mask(self, index: int) -> list[str]:
        """The selected keys of an argument such as that of `.pick({ a: true })`."""
        mask = self.data(index)
        if not isinstance(mask, dict) or not is_complete(mask):
            raise self.unusable(self.value(index))
        if any(isinstance(flag, Unknown) for flag in mask.values()):
            raise self.not_modelled()
        return [key for key, flag in mask.items() if flag]
