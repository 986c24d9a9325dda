"""Evaluates the chains of calls that start at Zod's package."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias, cast

from promptls.languages.javascript.manifests import Manifests
from promptls.languages.javascript.tracing import from_traced
from promptls.languages.javascript.unknowns import Rest, why_unknown
from promptls.languages.javascript.values import (
    NOT_READ,
    Array,
    External,
    Function,
    Literal,
    Object,
    Opaque,
    Slot,
    Value,
)
from promptls.model.traced import Traced
from promptls.model.values import Json, is_known
from promptls.schemas.zod import versions
from promptls.schemas.zod.arguments import ZodCall
from promptls.schemas.zod.constructors import construct
from promptls.schemas.zod.meaning import meaning
from promptls.schemas.zod.methods import apply_method
from promptls.schemas.zod.tree import Version, ZodNotModelled, ZodType
from promptls.text.limits import MAX_NESTING
from promptls.text.wording import code

# Calls that give something other than a schema.
_NO_SCHEMA = frozenset(
    {"toJSONSchema", "registry", "config", "parse", "safeParse", "parseAsync", "safeParseAsync"}
)


class _Namespace(NamedTuple):
    """`z` itself, or a part such as `z.iso`."""

    version: Version
    name: str = ""


class _Reexporter(NamedTuple):
    """A package that exports `z` among other things."""

    package: External


_Result: TypeAlias = ZodType | _Namespace | _Reexporter | Value | None


class Zod:
    """Reads the Zod schemas of one program."""

    def __init__(self, manifests: Manifests) -> None:
        self._manifests = manifests

    def schema(self, value: Value) -> ZodType | None:
        result = self._evaluate(value)
        return result if isinstance(result, ZodType) else None

    def namespace(self, value: Value) -> _Namespace | None:
        """Equal for any two values that are the same part of the same version of `z`."""
        result = self._evaluate(value)
        return result if isinstance(result, _Namespace) else None

    def convert(self, value: Value) -> Traced | None:
        """The JSON Schema that a Zod schema means, or that a converter's call returns."""
        schema = self.schema(value)
        return meaning(schema, Slot.of(value)) if schema else self.converted(value)

    def plain_value_of(self, external: External) -> Value | None:
        """The plain value of `S.shape`, `E.options`, `z.toJSONSchema(S)` and their like."""
        result = self._evaluate(external)
        if isinstance(result, Value):
            return result
        if result is None and (converted := self.converted(external)):
            return from_traced(converted)
        return None

    def contents(self, value: Value) -> Value:
        return (self.plain_value_of(value) if isinstance(value, External) else None) or value

    def schema_at(self, slot: Slot, within: ZodCall) -> ZodType:
        """The schema that an argument or a field must be."""
        value = slot.value
        if schema := self.schema(value):
            return schema
        held = self._evaluate(value) or value
        reason = (
            why_unknown(held) if isinstance(held, Opaque | External) else "it is not a Zod schema"
        )
        place = External(slot.source, slot.place, within.link.package)
        return ZodType.opaque(within.version, place, reason)

    def slot_for(self, schema: ZodType, standing_at: Slot | None = None) -> Slot:
        """A slot for a schema that has no expression of its own in the source."""
        link = schema.link
        value = External(link.source, link.place, link.package, link.target, link.name)
        value.meaning = schema
        return Slot.of(value, standing_at)

    def result_of(self, function: Function) -> Slot:
        if function.result is None:
            function.result = Slot.of(function.call(()))
        return function.result

    def converted(self, external: Value) -> Traced | None:
        """The JSON Schema that a call of `z.toJSONSchema` or `zodToJsonSchema` returns."""
        if not isinstance(external, External):
            return None
        if external.name != "toJSONSchema" and external.package != "zod-to-json-schema":
            return None  # Few files have one, and the others need not import the converters.
        from promptls.schemas.zod.converter_calls import read_converter_call

        call = read_converter_call(self, external)
        return call.convert().schema if call else None

    def _evaluate(self, value: Value) -> _Result:
        if not isinstance(value, External) or value.package not in versions.PACKAGES:
            return None
        links = []
        link: External | None = value
        while link is not None and link.meaning is NOT_READ:
            links.append(link)
            link = link.target
        result = None if link is None else cast(_Result, link.meaning)
        for length, link in enumerate(reversed(links)):
            # Set first, so that an argument that leads back here cannot cause a loop.
            link.meaning = None
            result = link.meaning = self._follow(result, link, length)
        return result

    def _follow(self, target: _Result, link: External, length: int) -> _Result:
        if link.stands_for:  # A type annotation, `schema: ZodType`, is not a schema.
            return None
        if link.arguments is not None and isinstance(target, (ZodType, _Namespace)):
            return None if link.name in _NO_SCHEMA else self._call(target, link, length)
        if link.target is None:
            if link.package not in versions.REEXPORTERS:
                return _Namespace(versions.imported_as(link, self._manifests))
            return _Reexporter(link)
        if link.arguments is not None:
            return None
        if isinstance(target, _Namespace):
            return target if link.name in ("z", "default") else target._replace(name=link.name)
        if isinstance(target, _Reexporter) and link.name == "z":
            return _Namespace(versions.imported_as(target.package, self._manifests))
        if isinstance(target, ZodType):
            return self._property(target, link)
        if isinstance(target, Value) and (slot := _member(target, link.name)):
            return self._evaluate(slot.value) or slot.value
        return None

    def _call(self, target: ZodType | _Namespace, link: External, length: int) -> ZodType:
        call = ZodCall(self, link, target.version)
        try:
            if length > MAX_NESTING:
                raise ZodNotModelled(f"it is a chain of more than {MAX_NESTING} calls")
            if isinstance(target, ZodType):
                return apply_method(target, call)
            return construct(target.name, call)
        except ZodNotModelled as error:
            return ZodType.opaque(target.version, link, error.args[0])
        except RecursionError:
            return ZodType.opaque(target.version, link, "it is nested too deeply")

    def _property(self, schema: ZodType, link: External) -> _Result:
        source, place = link.source, link.place
        match schema.kind, link.name:
            case "object", "shape":
                unknown_fields = (
                    Rest.of(schema.unknown_fields, source, place) if schema.unknown_fields else None
                )
                return Object(source, place, dict(schema.shape), unknown_fields)
            case "array", "element":
                return schema.inner
            case "union", "options":
                is_complete = all(option.kind != "opaque" for option in schema.parts)
                return Array(source, place, list(map(self.slot_for, schema.parts)), is_complete)
            case "enum", "options" | "enum" | "Enum" | "Values" if is_known(schema.values()):
                slots = {name: _literal_slot(value, slot) for name, value, slot in schema.choices}
                if link.name == "options":
                    return Array(source, place, list(slots.values()))
                return Object(source, place, slots)
            case "literal", "value":
                return _literal_slot(*schema.choices[0][1:]).value
        reason = schema.value.reason if schema.kind == "opaque" else None
        return Opaque(source, place, reason or f"Zod's property {code(link.name)} is not modelled")


def _literal_slot(value: Json, written: Slot) -> Slot:
    return Slot.of(Literal(written.source, written.place, value))


def _member(holder: Value, name: str) -> Slot | None:
    if isinstance(holder, Object):
        return holder.members.get(name)
    if isinstance(holder, Array) and holder.is_complete and name.isdecimal():
        return next((slot for index, slot in enumerate(holder.items) if str(index) == name), None)
    return None
