"""Tools, handoffs and output types of the Agents SDK for JavaScript."""

import re

from promptls.frameworks.call import map_alternatives
from promptls.frameworks.openai_agents.javascript_rewrite import from_json_schema, from_zod
from promptls.languages.expression import Arguments, Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject
from promptls.schemas.rewrite_findings import throwing_rewrite
from promptls.schemas.zod.wrapping import json_schema, zod_schema

# By the function that makes a tool: where its options are, and their keys for name and schema.
_OPTIONS = {
    "tool": (0, "name", "parameters"),
    "asTool": (0, "toolName", "parameters"),
    "handoff": (1, "toolNameOverride", "inputType"),
}


def output_format(given: Expression) -> JsonObject | Traced:
    if given.text() == "text":
        return {"type": "text"}
    if zod_schema(given) is None:
        return given.data()
    schema = from_zod(given, "Agent", "output", is_tool=False)
    return {"type": "json_schema", "name": "output", "strict": True, "schema": schema}


def tool(maker: str, arguments: Arguments) -> JsonObject | None:
    """None if it has no schema of the author's."""
    position, name_key, schema_key = _OPTIONS[maker]
    options = arguments.get(position)
    given = options and options.member(schema_key)
    if options is None or given is None:
        is_hidden = options and options.has_unknown_members and maker == "tool"
        return {"name": maker, "parameters": options.unknown()} if options and is_hidden else None
    written, flag = options.member(name_key), options.member("strict")
    text = written and written.text()
    name = re.sub("[^a-zA-Z0-9]", "_", text) if text else maker

    def convert(each: Expression) -> Json:
        schema = zod_schema(each)
        if schema and flag and flag.flag() is False:
            how = "on Zod with `strict: false`. Remove that, or pass JSON Schema"
            return WrappedSchema(
                schema.as_meant().schema, throwing_rewrite(maker, flag.data(), how)
            )
        if schema:
            return from_zod(each, maker, name, is_tool=True)
        is_strict = flag is None or flag.flag()
        return from_json_schema(json_schema(each), maker) if is_strict else each.data()

    description = options.member("description")
    return {
        "name": written.implied(name) if written and text else name,
        **({"description": description.data()} if description else {}),
        "parameters": map_alternatives(given, convert),
        "strict": flag.data() if flag else True,
    }
