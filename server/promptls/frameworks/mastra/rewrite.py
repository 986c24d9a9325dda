"""How Mastra adapts a schema to a provider, before Vercel's package for that provider sends it."""

from functools import partial

from promptls.frameworks.mastra import openai
from promptls.frameworks.mastra.constraints import describe_most
from promptls.frameworks.mastra.zod import HELPER, as_json_schema
from promptls.frameworks.vercel.rewrite import SendOptions
from promptls.languages.expression import Expression
from promptls.model.request import Role, Sent, WrappedSchema
from promptls.model.schema import declared_types
from promptls.model.traced import Traced
from promptls.model.values import Unknown, is_complete, is_known
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.rewrite_findings import RewriteFindings, add_step

_ANY_TYPES = ("string", "number", "integer", "boolean", "object")
_TYPE_KEYWORDS = ("type", "anyOf", "allOf", "$ref", "enum", "properties", "items")


def sent_schema(given: Expression, role: Role, send_options: SendOptions | None) -> WrappedSchema:
    """`send_options` is None where it is not known what is done to the schema."""
    wrapped = as_json_schema(given, role)
    if role is Role.RESPONSE:
        wrapped = add_step(wrapped, HELPER, lambda schema, _, __: _wrapped_in_object(schema))
    if send_options is None:
        return wrapped
    return add_step(
        add_step(wrapped, HELPER, partial(_adapt, send_options)), HELPER, send_options.send
    )


def _wrapped_in_object(schema: Traced) -> Traced:
    """A list or a choice is asked for as the one field of an object."""
    if schema.value.get("type") == "array":
        key, kept = "elements", ("type", "items")
    elif "enum" in schema.value:
        key, kept = "result", ("type", "enum")
    else:
        return schema
    field = schema.changed({}, without=schema.value.keys() - kept)
    dialect = {"$schema": schema["$schema"]} if "$schema" in schema.value else {}
    return schema.derived({**dialect, **steps.object_with_one_field(key, field)})


def _adapt(
    send_options: SendOptions, schema: Traced, report: RewriteFindings, provider: str
) -> Traced | Sent:
    is_tool, is_openai = send_options.role is Role.TOOL, provider.startswith(("openai", "azure"))
    is_claude = provider == "anthropic" or "claude" in send_options.model
    if is_openai and not is_tool:
        return openai.for_output(schema, report, send_options.is_strict)
    if not (is_claude or (is_tool and (is_openai or provider == "gemini"))):
        return schema
    if is_openai:
        schema = steps.each_node(schema, openai.without_unknown_format)
    schema = steps.each_node(schema, partial(_for_any_provider, report=report))
    if is_openai:
        return steps.each_node(schema, partial(openai.for_tool, report=report))
    if not is_claude:
        return steps.each_node(schema, partial(_for_gemini_tool, report=report))
    if is_tool:
        return _as_one_object(schema)
    return steps.each_node(schema, partial(openai.closed, report=report))


def _for_any_provider(node: Traced, report: RewriteFindings) -> Traced:
    if node.value.get("$ref") == "#":
        how = "cuts this recursion, and sends an object with no fields in its place"
        report.loses(node, f"{how}. Write out the levels that you need")
        node = node.derived({"type": "object", "properties": {}})
    node = openai.merge_all_of(node)
    if not isinstance(node.value, dict):
        return node
    if "object" in declared_types(node.value) and is_complete(node.value):
        fields = node.value.get("properties")
        if fields is not None and "additionalProperties" not in node.value:
            node = node.changed({"additionalProperties": False})
        if not fields:
            node = node.changed({"required": []})
    return describe_most(node)


def _for_gemini_tool(node: Traced, report: RewriteFindings) -> Traced:
    steps.report_emptied_map(node, report)
    node = node.changed({}, without=["$schema", "additionalProperties", "propertyNames"])
    types = [each for each in declared_types(node.value) if each != "null"]
    if isinstance(node.value.get("type"), list) and len(types) == 1:
        node = node.changed({"type": node["type"].derived(types[0])})
    node = steps.const_as_enum(steps.renamed(node, "oneOf", "anyOf"), includes_null=True)
    if (choices := node.get("enum")) and is_known(choices.value):
        values = [each.value for each in choices.items() if each.value is not None]
        if not all(isinstance(each, str) and each for each in values):
            note = Unknown("Mastra lists these choices in the description")
            node = node.changed({"description": note}, without=["enum"])
    if isinstance(node.value.get("items"), list):
        node = node.changed({"items": node["items"].derived({"anyOf": node["items"]})})
    if is_complete(node.value) and not node.value.keys() & _TYPE_KEYWORDS:
        scalars = [{"type": each} for each in _ANY_TYPES]
        node = node.changed({"anyOf": [*scalars, {"type": "array", "items": {"anyOf": scalars}}]})
    return node


def _as_one_object(schema: Traced) -> Traced:
    """Anthropic takes no union as a tool's root, so the fields of its branches are pooled."""
    union = schema.get("anyOf") or schema.get("oneOf")
    branches = union.items() if union else []
    if not branches or not all(steps.has_type(each, "object") for each in branches):
        return schema
    variants: dict[str, list[Traced]] = {}
    for branch in branches:
        for name, field in openai.fields_of(branch).items():
            known = variants.setdefault(name, [])
            known += [] if any(each.value == field.value for each in known) else [field]
    fields = {
        name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in variants.items()
    }
    required = [name for name in fields if all(name in openai.required_in(e) for e in branches)]
    pooled = {"properties": fields, "required": required, "additionalProperties": False}
    return schema.changed({"type": "object", **pooled}, without=["anyOf", "oneOf"])
