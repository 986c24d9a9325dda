"""How the MCP libraries for JavaScript turn Zod into the schemas that they list."""

from typing import NamedTuple

from promptls.languages.expression import Expression
from promptls.languages.javascript.manifests import Release
from promptls.model.request import Sent, WrappedSchema
from promptls.model.schema import declared_types
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.request_tools import report_mcp_root
from promptls.schemas.rewrite_findings import RewriteFindings, RewriteStep, add_step
from promptls.schemas.zod import zod3, zod4
from promptls.schemas.zod.wrapping import (
    ZodSchema,
    is_not_object,
    json_schema,
    zod_schema,
    zod_shape,
)

_DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema"
# The earliest release that is known to throw on a schema that it cannot read. Older ones ignore it.
_THROWS_SINCE = (1, 32)


class OfficialSdk(NamedTuple):
    """One release of `@modelcontextprotocol/sdk`, or of its successor `…/server`."""

    release: Release

    def convert(self, method: str, given: Expression, is_input: bool) -> Json:
        for chain in given.chains():
            inner = chain.arguments and chain.arguments.get(0)
            if chain.name == "fromJsonSchema" and inner:
                return json_schema(inner)
        whole = zod_schema(given)
        schema = whole or zod_shape(given)
        if schema is None:
            return self._not_zod(method, given)
        if schema.tree.kind == "opaque":
            return schema.as_meant()
        if self.release >= (2,):
            return _by_version_2(method, schema, is_input)
        if whole and method == "tool":
            step = self._refusing("a whole Zod schema", "Pass its `.shape`")
            return add_step(schema.as_meant(), method, step)
        if schema.tree.kind != "object":
            return add_step(schema.as_meant(), method, _drop_input if is_input else _drop_output)
        return _as_draft_7(method, schema, is_input)

    def _not_zod(self, method: str, given: Expression) -> Json:
        if not given.is_object or given.has_unknown_members:
            return given.unknown()
        if not given.members():
            draft = _DRAFT_2020 if self.release >= (2,) else zod3.DRAFT_7
            return {"$schema": draft, "type": "object", "properties": {}}
        data = given.data().as_root()
        kinds = [each.get("type") for each in (data, *data.members().values())]
        if not any(each and isinstance(each.value, str) for each in kinds):
            return given.unknown("its fields are not Zod schemas that can be seen")
        advice = "Wrap it in `fromJsonSchema()`" if self.release >= (2,) else "Write it with Zod"
        step = self._refusing("JSON Schema", advice)
        # An object whose members are schemas is not itself a schema, so it is checked as
        # `properties`.
        written = data if kinds[0] else data.derived({"type": "object", "properties": data})
        return add_step(WrappedSchema(written, None), method, step)

    def _refusing(self, what: str, advice: str) -> RewriteStep:
        def refuse(schema: Traced, report: RewriteFindings, _: str) -> Traced:
            if self.release >= _THROWS_SINCE:
                report.throws(schema, f"on {what}. {advice}")
            else:
                report.loses(schema, f"cannot read {what}, so no model sees it. {advice}")
            return _empty(schema)

        return refuse


def by_fastmcp(given: Expression, is_input: bool) -> Json:
    schema = zod_schema(given)
    if schema is None:
        return given.unknown("it is not a Zod schema" if given.is_object else "")
    converted = _as_draft_7("FastMCP", schema, is_input=True)
    return add_step(converted, "FastMCP", _close_objects) if is_input else converted


def _as_draft_7(helper: str, schema: ZodSchema, is_input: bool) -> WrappedSchema:
    if schema.major == 3:
        return schema.by_zod_3(helper, zod3.Zod3Options())
    return schema.by_zod_4(helper, zod4.Zod4Options(is_draft_7=True, is_input=is_input))


def _by_version_2(method: str, schema: ZodSchema, is_input: bool) -> WrappedSchema:
    def refuse(meant: Traced, report: RewriteFindings, _: str) -> Traced:
        report.throws(meant, "on Zod 3, from version 2 of the SDK. Use Zod 4")
        return meant

    def require_object(sent: Traced, report: RewriteFindings, _: str) -> Traced:
        if "type" not in sent.value:
            return sent.changed({"type": "object"})
        if is_not_object(sent) and is_input:
            report.throws(sent, "on a root that is not an object. Wrap it in `z.object({ … })`")
        elif is_not_object(sent):
            wrapper = {"type": "object", "properties": {"result": sent}, "required": ["result"]}
            return sent.derived({"$schema": _DRAFT_2020, **wrapper})
        return sent

    if schema.major == 3:
        return add_step(schema.as_meant(), method, refuse)
    return add_step(
        schema.by_zod_4(method, zod4.Zod4Options(is_input=is_input)), method, require_object
    )


def _drop_input(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    how = "lists a tool with no arguments unless this is a plain `z.object()`"
    report.loses(schema, f"{how}. Move a union or a refinement into one of its fields")
    return _empty(schema)


def _drop_output(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    report.loses(schema, "lists no output schema unless this is a plain `z.object()`")
    return schema.derived(Unknown("it is not listed"))


def _empty(schema: Traced) -> Traced:
    return schema.derived({"type": "object", "properties": {}})


def _close_objects(schema: Traced, report: RewriteFindings, provider: str) -> Traced | Sent:
    def is_open(node: JsonObject) -> bool:
        return "object" in declared_types(node) and node.get("additionalProperties") is not False

    def close(node: Traced) -> Traced:
        if "properties" not in node.value and (values := node.get("additionalProperties")):
            how = "forbids every key of a record. Use an array of objects with a key and a value"
            report.loses(values, how)
        return node.changed({"additionalProperties": False})

    closed = rewrite_where(schema, is_open, close, ("properties",))
    if not is_not_object(closed):
        return closed
    return report_mcp_root(closed.changed({"additionalProperties": False}), provider)
