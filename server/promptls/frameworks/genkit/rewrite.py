"""What Genkit makes of a schema, and what its plugins for Gemini then take out of it."""

from promptls.frameworks.genkit import REGISTRATIONS
from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.schema import declared_types
from promptls.model.traced import Traced
from promptls.model.values import is_complete
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.rewrite_steps import each_node, report_emptied_map
from promptls.schemas.zod import zod3
from promptls.schemas.zod.drafts import Draft
from promptls.schemas.zod.tree import ZodType
from promptls.schemas.zod.wrapping import json_schema, zod_schema

_HELPER = "genkit"


def as_json_schema(given: Expression) -> WrappedSchema:
    for chain in given.chains():
        registered = chain.arguments and chain.arguments.get(1)
        if registered and chain.name in REGISTRATIONS:
            given = registered
    schema = zod_schema(given)
    if schema is None:
        return json_schema(given)
    return schema.converted(_HELPER, lambda: _FromZod(zod3.Zod3Options()))


def as_output(given: Expression, is_openapi: bool) -> WrappedSchema:
    wrapped = as_json_schema(given)
    return add_step(wrapped, _HELPER, _as_openapi_output) if is_openapi else wrapped


def as_tool(given: Expression) -> WrappedSchema:
    def send(schema: Traced, report: RewriteFindings, provider: str) -> Traced:
        if provider != "gemini":
            return schema
        return _as_parameter(schema, report) or schema.derived({"type": "object"})

    return add_step(as_json_schema(given), _HELPER, send)


class _FromZod(zod3.Zod3Conversion):
    def convert_other_version(self, argument: ZodType) -> Draft:
        how = "cannot read a Zod 4 schema, and sends an empty one. Import `z` from `genkit`"
        self.loses(argument, how)
        return self.convert(argument)

    def write_object(self, draft: Draft, position: zod3.Zod3Position) -> None:
        super().write_object(draft, position)
        if draft.schema.rest is None and draft.schema.variant != "strict":
            draft.put("additionalProperties", True, draft.schema.variant_call)


def _as_openapi_output(schema: Traced, report: RewriteFindings, provider: str) -> Traced:
    def clean(node: Traced) -> Traced:
        _report_map(node, report)
        node = node.changed({}, without=["$schema", "additionalProperties"])
        types = [each for each in declared_types(node.value) if each != "null"]
        return node.changed({"type": node["type"].derived(types[0])}) if types else node

    return each_node(schema, clean) if provider == "gemini" else schema


def _as_parameter(node: Traced, report: RewriteFindings) -> Traced | None:
    """Returns None for a schema with no `type`, which the plugin leaves out."""
    if not isinstance(node.value, dict) or not is_complete(node.value):
        return node
    if "type" not in node.value:
        if "$ref" in node.value:
            what, advice = "a schema that is used twice", "Make a new one for each use"
        else:
            what, advice = "a union, or a value of any type", "Give it one type"
        if node.value.keys() != {"$schema"}:  # Zod 4's empty schema has a finding already.
            report.loses(node, f"leaves out of a tool for Gemini {what}. {advice}")
        return None
    declared = declared_types(node.value)
    types = [each for each in declared if each != "null"]
    if not types:
        return node
    _report_map(node, report)
    kept = {key: node[key] for key in ("description", "enum", "nullable") if key in node.value}
    kept["type"] = node["type"].derived(types[0])
    if "null" in declared:
        kept["nullable"] = node["type"].derived(True)
    if types[0] == "object":
        fields = node.get("properties") or node.derived({})
        converted = {name: _as_parameter(each, report) for name, each in fields.members().items()}
        sent = {name: each for name, each in converted.items() if each}
        kept["properties"] = fields.rebuilt(sent) if isinstance(fields.value, dict) else fields
        kept |= {"required": node["required"]} if "required" in node.value else {}
    elif types[0] == "array" and (items := node.get("items")):
        item = None if isinstance(items.value, list) else _as_parameter(items, report)
        kept |= {"items": item} if item else {}
    return node.rebuilt(kept)


def _report_map(node: Traced, report: RewriteFindings) -> None:
    """Genkit leaves every object open, so `additionalProperties: true` is no sign of a map."""
    if node.value.get("additionalProperties") is not True:
        report_emptied_map(node, report)
