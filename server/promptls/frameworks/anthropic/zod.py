"""What the helpers of the npm package `@anthropic-ai/sdk` build."""

from promptls.frameworks.anthropic.rewrite import javascript_rewrite
from promptls.frameworks.call import LibraryCall, map_alternatives, tool_fields
from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.rewrite_findings import RewriteFindings, add_rewrite, add_step
from promptls.schemas.zod import zod4
from promptls.schemas.zod.wrapping import is_not_object, json_schema, not_zod, zod_schema


def build_format(call: LibraryCall) -> Traced | None:
    given, flag = call.arguments.get(0), call.arguments.option("transform", position=1)
    transform = javascript_rewrite(call.name)

    def schema(each: Expression) -> WrappedSchema:
        if "zod" in call.name.lower():
            return add_rewrite(_from_zod(each, call.name), transform)
        checked = add_step(json_schema(each), call.name, _require_object)
        return checked if flag and flag.flag() is False else add_rewrite(checked, transform)

    return given and call.implied(
        {"type": "json_schema", "schema": map_alternatives(given, schema)}
    )


def build_tool(call: LibraryCall) -> Traced | None:
    def schema(each: Expression) -> WrappedSchema:
        given = _from_zod(each, call.name) if call.name == "betaZodTool" else json_schema(each)
        return add_step(given, call.name, _require_object)

    options = call.arguments.get(0)
    given = options and options.member("inputSchema")
    if options is None or given is None:
        return None
    tool = tool_fields(options, "name", "description", "strict")
    return options.implied({**tool, "input_schema": map_alternatives(given, schema)})


def _from_zod(given: Expression, helper: str) -> WrappedSchema:
    schema = zod_schema(given)
    return (
        schema.by_zod_4(helper, zod4.Zod4Options(shares_reused=True))
        if schema
        else not_zod(given, helper)
    )


def _require_object(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    if is_not_object(schema):
        report.throws(schema, "on a root that is not an object. Wrap it in one")
    return schema
