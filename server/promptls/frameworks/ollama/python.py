"""What Ollama's Python client makes of formats and tools. It keeps few of a tool's keywords."""

import re
from inspect import cleandoc

from promptls.languages.expression import Expression
from promptls.model.finding import Anchor
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown
from promptls.schemas.pydantic.expressions import is_type, refused_class
from promptls.schemas.pydantic.signatures import Signature
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.text.wording import code

_HELPER = "ollama"
_KEPT_AT_ROOT = ("type", "$defs", "items", "required", "properties")
_KEPT_IN_PROPERTY = ("type", "items", "description", "enum")
# Without these the model cannot know what shape an argument has.
_SHAPES = ("properties", "$ref", "anyOf", "oneOf", "allOf")


def response_format(method: str, given: Expression) -> Traced | WrappedSchema:
    if is_type(given):
        return refused_class(given, method, "Pass its `model_json_schema()`")
    return given.data()


def tool_data(tool: Expression) -> Traced:
    if signature := Signature.of(tool):
        is_plain = signature.is_simple and not signature.decorators
        reason = "its function has decorators, `*args` or `**kwargs`"
        return _function_tool(signature) if is_plain else tool.unknown(reason)
    data = tool.data()
    function = data.get("function")
    schema = function and function.get("parameters")
    if not function or not schema or not isinstance(schema.value, dict):
        return data
    wrapped = add_step(WrappedSchema(schema.as_root(), None), _HELPER, keep_known_keywords)
    return data.changed({"function": function.changed({"parameters": wrapped})})


def keep_known_keywords(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    def kept(node: Traced, keys: tuple[str, ...]) -> Traced:
        if not isinstance(node.value, dict):
            return node
        dropped = [key for key in node.value if key not in keys]
        if shape := next((key for key in _SHAPES if key in dropped), None):
            how = f"drops {code(shape)} here, so the model never sees this shape"
            report.loses(node[shape], how, Anchor.KEY)
        return node.changed({}, without=dropped)

    root = kept(schema, _KEPT_AT_ROOT)
    changes: JsonObject = {} if "type" in root.value else {"type": "object"}
    if (properties := root.get("properties")) and isinstance(properties.value, dict):
        members = properties.members().items()
        changes["properties"] = properties.changed(
            {name: kept(each, _KEPT_IN_PROPERTY) for name, each in members}
        )
    return root.changed(changes)


def _function_tool(signature: Signature) -> Traced:
    summary, descriptions = _parse_docstring(signature.docstring or "")

    def flatten(schema: Traced, report: RewriteFindings, _: str) -> Traced:
        """Each parameter keeps only the name of its type, and is required unless it may be None."""
        properties: JsonObject = {}
        required = []
        for name, written in schema["properties"].members().items():
            options = written["anyOf"].items() if written.get("anyOf") else [written]
            types = dict.fromkeys(_type_name(each.value) for each in options)
            if any(each.get("$ref") for each in options):
                report.loses(written, "sends a parameter whose type is a class as a plain string")
            required += [] if "null" in types else [name]
            unknown = next((each for each in types if isinstance(each, Unknown)), None)
            kind = unknown or ", ".join(each for each in types if each != "null")
            properties[name] = written.derived(
                {"type": kind, "description": descriptions.get(name, "")}
            )
        changes = {"properties": properties} | ({"required": required} if properties else {})
        return schema.changed(changes, without=schema.value.keys() - {"type", "$defs"})

    parameters = add_step(WrappedSchema(signature.schema({}), None), _HELPER, flatten)
    function = {"name": signature.tool_name, "description": summary, "parameters": parameters}
    return signature.implied({"type": "function", "function": function})


def _type_name(schema: Json) -> Json:
    return schema.get("type", "string") if isinstance(schema, dict) else schema


def _parse_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The text before any section, and the description of each name under `Args:`."""
    summary: list[str] = []
    descriptions: dict[str, str] = {}
    section = name = ""
    for line in map(str.strip, cleandoc(docstring).splitlines()):
        if header := re.match(r"(args|returns|yields|raises):", line.lower()):
            section = header[1]
        elif not section:
            summary.append(line)
        elif section == "args" and ":" in line:
            name, description = re.split(r"(?:\([^)]*\)[^:]*)?:", line, maxsplit=1)
            name = name.strip()
            descriptions[name] = description.strip()
        elif section == "args" and name and line:
            descriptions[name] += f" {line}"
    return "\n".join(summary).strip(), descriptions
