"""JSON and YAML files, recognised by their shape. Any other data is left alone."""

import re
from collections.abc import Iterable

from promptls.languages.documents import parse_documents
from promptls.model.finding import Finding, Malformed
from promptls.model.request import Delivery, Reading, Request, Role
from promptls.model.schema import TYPE_NAMES
from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.schemas import request_bodies
from promptls.schemas.definition import FIELDS, meant_field
from promptls.text.files import Loader
from promptls.text.source import Source
from promptls.text.wording import closest

_TOOL_KEYS = {"type", "name", "description", "parameters", "strict"}
_CONVERSATION_KEYS = {"messages", "input", "contents"}
# A file that does not parse is reported only if its top level has all the keys of one of these
# sets.
_KEYS_OF_SCHEMAS = ({"type", "properties"}, {"type", "items"})
_KEYS_OF_DEFINITIONS = (
    {"schema", "strict"},
    {"schema", "name"},
    {"type", "function"},
    {"json_schema"},
    {"response_format"},
    {"input_schema"},
    {"name", "inputSchema"},
    {"model", "tools"},
    {"modelId", "toolConfig"},
)
_OBJECT_OR_ARRAY = rb"""\btype["']?\s*:\s*["']?(object|array)\b"""
_TOOL_MARK = rb"""\btype["']?\s*:\s*["']?function\b|\binput(_s|S)chema["']?\s*:"""


def is_bare_schema(source: Source, reading: Reading) -> bool:
    """True if the file holds only JSON Schema that no model is known to get, parsed or not.

    `reading` is what `read` gave, or holds the finding that it raised. Such a file probably
    belongs to another tool, so a walk through a folder may pass it over.
    """
    if reading.requests:
        return all(request.role is Role.BARE for request in reading.requests)
    is_broken = any(each.rule in ("syntax-error", "too-large") for each in reading.findings)
    return is_broken and not looks_like_definition(source)


def syntax_error(source: Source) -> Finding | None:
    """Why the text does not parse, if it looks at all like a definition or a list of tools.

    This is for a file that the user named. `read` raises only where the signs are strong, since
    it also meets templates and other tools' files.
    """
    try:
        parse_documents(source)
    except Malformed as error:
        if source.path.suffix in (".yaml", ".yml") and b"{{" in source.data:
            return None  # A template, such as Helm's, is YAML only once it is rendered.
        has_schema = re.search(_OBJECT_OR_ARRAY, source.data) or re.search(_TOOL_MARK, source.data)
        return error.finding if has_schema or looks_like_definition(source) else None
    return None


def read(source: Source, loader: Loader) -> Reading:
    try:
        documents = parse_documents(source)
    except Malformed:
        if _was_meant_as_schema(source):
            raise
        return Reading()
    found: list[Request | Finding] = []
    for index, document in enumerate(documents):
        # Each document is a call of its own.
        start = document.origin.span.start if index else 0
        found += _read_shape(
            document, request_bodies.ApiCall(source.span(start, start), is_document=True)
        )
    return request_bodies.collect(found)


def _read_shape(document: Traced, call: request_bodies.ApiCall) -> request_bodies.Found:
    value = document.value
    if mcp_tools := _mcp_tools(document):
        for tool in mcp_tools:
            yield from request_bodies.read_mcp_tool(tool, call)
    elif isinstance(value, list):
        if any(map(_is_tool, value)):
            yield from request_bodies.read_tools(document, call)
    elif not isinstance(value, dict) or _is_recorded_response(value):
        return
    elif value.get("type") == "json_schema" and value.keys() == {"type", "schema"}:
        yield from request_bodies.read_nameless_format(document, call.by_default("anthropic"))
    elif _is_response_format(value):
        yield from request_bodies.read_response_format(document, call)
    elif _is_definition(value):
        yield from request_bodies.read_definition(document, call)
    elif _is_tool(value):
        yield from request_bodies.read_tool(document, call)
    elif _is_schema(value):
        name = call.site.source.path.name.partition(".")[0]
        yield Request(Role.BARE, Delivery.NONE, document, call.site, default_name=name)
    elif _is_body(value) or _is_ollama_body(value) or _is_converse_body(value):
        yield from request_bodies.read_body(document, call)


def _mcp_tools(document: Traced) -> list[Traced]:
    """One tool, a list of them, or a server's answer to `tools/list`."""
    answer = document.get("result") or document
    listed = answer.get("tools") or answer
    tools = listed.items() if isinstance(listed.value, list) else [document]
    return [tool for tool in tools if _is_mcp_tool(tool.value)]


def _is_mcp_tool(value: Json) -> bool:
    schema = value.get("inputSchema") if isinstance(value, dict) and "name" in value else None
    return _is_subschema(schema) or (
        isinstance(schema, dict) and bool(schema.keys() & {"type", "properties"})
    )


def _is_recorded_response(value: dict[str, Json]) -> bool:
    """A response repeats its request's tools and format, with defaults filled in."""
    if "id" in value and isinstance(value.get("object"), str):
        return True
    return len(value.keys() & {"id", "usage", "output", "choices", "created_at"}) > 2


def _is_response_format(value: Json) -> bool:
    return (
        isinstance(value, dict)
        and value.get("type") == "json_schema"
        and isinstance(value.get("json_schema", value.get("schema")), dict)
    )


def _is_definition(value: dict[str, Json]) -> bool:
    schema = value.get("schema")
    if "strict" in value and _is_schema(schema):
        return True
    # A misspelt key is a mistake to report, not a sign of another kind of file.
    if len(value) > len(FIELDS) or len(value.keys() & FIELDS) < 2:
        return False
    meant = {meant_field(key): member for key, member in value.items()}
    if not meant.keys() <= FIELDS:
        return False
    if "strict" in meant:
        return isinstance(meant.get("schema"), dict)
    return "name" in meant and _is_schema(meant.get("schema"))


def _is_tool(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    if value.get("type") == "function":
        function = value.get("function", value)
        return isinstance(function, dict) and _is_parameters(function.get("parameters"))
    if isinstance(value.get("toolSpec"), dict):
        return "inputSchema" in value["toolSpec"]
    declarations = value.get("functionDeclarations", value.get("function_declarations"))
    return isinstance(declarations, list) or (
        "name" in value
        and value.keys() <= _TOOL_KEYS | {"input_schema", "cache_control"}
        and (
            _is_parameters(value.get("input_schema")) or _is_object_schema(value.get("parameters"))
        )
    )


def _is_parameters(value: Json) -> bool:
    """Where the keys around it already mark a tool, its schema may be far from right."""
    return _is_object_schema(value) or _is_subschema(value) or _has_subschemas(value)


def _has_subschemas(value: Json) -> bool:
    properties = value.get("properties") if isinstance(value, dict) else None
    return isinstance(properties, dict) and any(map(_is_subschema, properties.values()))


def _is_body(value: dict[str, Json]) -> bool:
    tools = value.get("tools", value.get("functions"))
    holders = [value.get(key) for key in ("text", "output_config")]
    formats = [holder.get("format") for holder in holders if isinstance(holder, dict)]
    return (
        any(map(_is_response_format, [value.get("response_format"), *formats]))
        or (isinstance(tools, list) and any(map(_is_tool, tools)))
        or ({"model", "tools"} <= value.keys() and _is_conversation_with_tools(value))
        or (
            not _CONVERSATION_KEYS.isdisjoint(value)
            and not {"response_format", "generationConfig", "generation_config"}.isdisjoint(value)
        )
    )


def _is_conversation_with_tools(value: dict[str, Json]) -> bool:
    """A request is still one when none of its tools has a schema that looks like one."""
    tools = value["tools"] if isinstance(value["tools"], list) else []
    return not _CONVERSATION_KEYS.isdisjoint(value) and any(
        isinstance(tool, dict) and ("input_schema" in tool or tool.get("type") == "function")
        for tool in tools
    )


def _is_converse_body(value: dict[str, Json]) -> bool:
    tool_config, output_config = value.get("toolConfig"), value.get("outputConfig")
    tools = tool_config.get("tools") if isinstance(tool_config, dict) else None
    has_tools = isinstance(tools, list) and any(map(_is_tool, tools))
    return has_tools or (isinstance(output_config, dict) and "textFormat" in output_config)


def _is_ollama_body(value: dict[str, Json]) -> bool:
    has_prompt = "messages" in value or "prompt" in value
    return has_prompt and "model" in value and _is_schema(value.get("format"))


def _is_object_schema(value: Json) -> bool:
    return _is_schema(value) or (isinstance(value, dict) and value.get("type") == "object")


def _is_schema(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    dialect, declared = value.get("$schema"), value.get("type")
    if isinstance(dialect, str):
        # Any other `$schema` says what this file is an instance of.
        return "//json-schema.org/" in dialect
    if declared == "array":
        return _is_subschema(value.get("items")) or "prefixItems" in value
    properties = value.get("properties")
    if not isinstance(properties, dict):
        return declared == "object" and (
            not {"additionalProperties", "required"}.isdisjoint(value)
            or any(_is_misspelt_properties(*member) for member in value.items())
        )
    if declared == "object":
        return not properties or any(isinstance(each, dict) for each in properties.values())
    if declared is None:
        could_be_object = "required" in value or "additionalProperties" in value
    else:
        could_be_object = isinstance(declared, str) and bool(closest(declared, ["object"]))
    return could_be_object and any(map(_is_subschema, properties.values()))


def _is_misspelt_properties(key: str, value: Json) -> bool:
    holds_schemas = isinstance(value, dict) and any(map(_is_subschema, value.values()))
    return holds_schemas and bool(closest(key, ["properties"]))


def _is_subschema(value: Json) -> bool:
    return isinstance(value, dict) and (
        value.get("type") in TYPE_NAMES or not {"$ref", "anyOf", "oneOf", "enum"}.isdisjoint(value)
    )


def _was_meant_as_schema(source: Source) -> bool:
    if not re.search(_OBJECT_OR_ARRAY, source.data):
        return False
    if re.search(rb"\{\{(?:-\s|\s*\.[A-Z])", source.data):  # A Go template, as in Helm.
        return False
    return looks_like_definition(source) or _has_outer_keys(source, _KEYS_OF_SCHEMAS)


def looks_like_definition(source: Source) -> bool:
    if _has_outer_keys(source, _KEYS_OF_DEFINITIONS):
        return True
    # Many programs' settings have `tools`, and some of those are templates.
    is_template = re.search(rb"\{\{|\{%|\$\{|<%", source.data)
    has_tool = re.search(_TOOL_MARK, source.data)
    return bool(has_tool and not is_template) and _has_outer_keys(source, [{"tools"}])


def _has_outer_keys(source: Source, choices: Iterable[set[str]]) -> bool:
    from promptls.languages.broken_text import outer_keys

    keys = source.derive(outer_keys)
    return any(choice <= keys for choice in choices)
