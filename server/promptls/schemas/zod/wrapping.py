"""A Zod schema that a library is given, together with the converter that the library runs on it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from promptls.languages.expression import Expression
from promptls.languages.javascript.alternatives import options_of
from promptls.languages.javascript.expression import JavaScriptExpression
from promptls.languages.javascript.values import External, Object, Slot
from promptls.model.request import Rewrite, Sent, WrappedSchema
from promptls.model.traced import Choice, Traced
from promptls.model.values import Unknown, is_complete
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.zod import zod3, zod4
from promptls.schemas.zod.arguments import ZodCall
from promptls.schemas.zod.cache import CachedSchema
from promptls.schemas.zod.chains import Zod
from promptls.schemas.zod.conversion import Conversion, Converted
from promptls.schemas.zod.converter_calls import read_converter_call
from promptls.schemas.zod.meaning import meaning
from promptls.schemas.zod.origins import SchemaLocator
from promptls.schemas.zod.tree import ZodType


class ZodSchema(NamedTuple):
    tree: ZodType
    # Where it is given.
    slot: Slot
    cached: CachedSchema | None = None

    @property
    def major(self) -> int:
        return self.tree.major

    def as_meant(self) -> WrappedSchema:
        """The JSON Schema that its author means, with no library's rewrite yet."""
        meant = self.cached.meaning() if self.cached else meaning(self.tree, self.slot)
        return WrappedSchema(meant, None)

    def by_zod_3(self, helper: str, options: zod3.Zod3Options) -> WrappedSchema:
        """As `zod-to-json-schema` converts it. Messages name `helper` as the converter."""
        return self.converted(helper, lambda: zod3.Zod3Conversion(options), (3, options))

    def by_zod_4(self, helper: str, options: zod4.Zod4Options) -> WrappedSchema:
        """As `z.toJSONSchema` converts it."""
        return self.converted(helper, lambda: zod4.Zod4Conversion(options), (4, options))

    def converted(
        self, helper: str, new_conversion: Callable[[], Conversion], conversion_key: Hashable = None
    ) -> WrappedSchema:
        """With a `conversion_key`, the result is cached for the next keystroke."""

        def convert(meant: Traced, report: RewriteFindings, _: str) -> Traced:
            if conversion_key is None or self.cached is None:
                return self.run(new_conversion(), meant, report)
            return self._reported(
                self.cached.converted(conversion_key, new_conversion), meant, report
            )

        return add_step(self.as_meant(), helper, convert)

    def run(self, conversion: Conversion, meant: Traced, report: RewriteFindings) -> Traced:
        return self._reported(conversion.run(self.tree, self.slot), meant, report)

    def _reported(self, converted: Converted, meant: Traced, report: RewriteFindings) -> Traced:
        sent, faults = converted
        if faults:
            locator = SchemaLocator(meant)
            add: dict[str, Callable[[Traced, str], None]]
            add = {"throws": report.throws, "loses": report.loses, "unknown": report.cannot_tell}
            for fault in faults:
                add[fault.kind](locator.part(fault.schema, fault.cause), fault.how)
        return sent


def zod_schema(given: Expression) -> ZodSchema | None:
    if not isinstance(given, JavaScriptExpression):
        return None
    zod, slot = _zod(given), given.slot
    tree = zod.schema(slot.value)
    return ZodSchema(tree, slot, CachedSchema(tree, slot, zod, given.program)) if tree else None


def zod_shape(given: Expression) -> ZodSchema | None:
    """For an object of Zod schemas, which a library itself wraps in `z.object()`."""
    if not isinstance(given, JavaScriptExpression):
        return None
    zod, slot = _zod(given), given.slot
    shape = given.program.contents(slot.value)
    fields = shape.members.values() if isinstance(shape, Object) else ()
    values = (value for each in fields for value in options_of(each.value))
    first = next(filter(None, map(zod.schema, values)), None)
    if first is None or not isinstance(shape, Object):
        return None
    link = External(shape.source, shape.place, first.link.package)
    tree = ZodType(
        "object",
        first.version,
        link,
        shape=shape.members,
        resolve=ZodCall(zod, link, first.version).resolve,
        unknown_fields=shape.rest.as_unknown() if shape.rest else None,
    )
    return ZodSchema(tree, slot)


def json_schema(given: Expression) -> WrappedSchema:
    """The value of an argument that takes JSON Schema, with any rewrite that it already has."""
    data = given.data()
    return (
        data.value if isinstance(data.value, WrappedSchema) else WrappedSchema(data.as_root(), None)
    )


def converter_call(given: JavaScriptExpression) -> Unknown | None:
    """The result of a converter's call, or a Zod schema that is used with no converter."""
    value = given.slot.value
    if schema := zod_schema(given):
        return WrappedSchema(schema.as_meant().schema, UNCONVERTED)
    call = read_converter_call(_zod(given), value) if isinstance(value, External) else None
    if call is None or not isinstance(value, External):
        return None
    argument = JavaScriptExpression(given.program, (value.arguments or [call.slot])[0])
    schemas = list(map(zod_schema, argument.alternatives()))
    if call.schema.kind == "opaque" and len(schemas) == 1 and argument.comes_from_caller:
        return Unknown(argument.why_unknown(), is_parameter=True)
    if call.schema.kind != "opaque" or len(schemas) < 2:
        return ZodSchema(call.schema, call.slot).converted(call.name, call.new_conversion)

    def options() -> list[Traced]:
        return [
            each.implied(schema.converted(call.name, call.new_conversion))
            if schema
            else each.unknown()
            for each, schema in zip(argument.alternatives(), schemas, strict=True)
        ]

    return Choice(argument.why_unknown(), options)


def not_zod(given: Expression, helper: str, advice: str = "Write it with Zod") -> WrappedSchema:
    """For a value that is not Zod, where `helper` takes only Zod. It throws on JSON Schema."""

    def refuse(schema: Traced, report: RewriteFindings, _: str) -> Traced:
        report.throws(schema, f"on a value that is not a Zod schema. {advice}")
        return schema

    data = given.data().as_root()
    node = data.value
    if isinstance(node, dict) and is_complete(node) and "type" in node and "~standard" not in node:
        return add_step(WrappedSchema(data, None), helper, refuse)
    is_unknown = type(node) is Unknown
    return WrappedSchema(
        data if is_unknown else data.derived(Unknown("it is not a Zod schema")), None
    )


def is_not_object(schema: Traced) -> bool:
    node = schema.value
    if not isinstance(node, dict) or isinstance(node.get("type"), Unknown):
        return False
    return node["type"] != "object" if "type" in node else is_complete(node)


def _zod(given: JavaScriptExpression) -> Zod:
    return Zod(given.program.resolver.manifests)


def _send_unconverted(schema: Traced, _: str) -> Sent:
    report = RewriteFindings("JSON.stringify")
    report.loses(schema, "sends Zod's inner workings, not JSON Schema. Call `z.toJSONSchema()`")
    return report.sent(schema.derived(Unknown("it is not JSON Schema")))


UNCONVERTED = Rewrite("JSON.stringify", _send_unconverted)
