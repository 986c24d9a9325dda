"""What LiteLLM makes of a response format or a tool for each provider."""

import json
import re
from functools import cache

from promptls.frameworks.openai import python_rewrite
from promptls.model.request import Delivery, Rewrite, Sent
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, is_known
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.rewrite_findings import RewriteFindings

_HELPER = "litellm"
# The models that LiteLLM's own table marks as taking Anthropic's output format.
_NATIVE_CLAUDE = r"claude-((haiku|sonnet|opus)-4-[5-8]|(haiku|sonnet|opus)-5(-5)?$|fable|mythos)"
_TOOL_KEYWORDS = ("type", "properties", "required", "additionalProperties", "$defs")
# What Anthropic's output format refuses, and how LiteLLM words it in the description.
_CONSTRAINT_PHRASES = {
    "minItems": "minimum number of items:",
    "maxItems": "maximum number of items:",
    "uniqueItems": "all array items must be unique",
    "contains": "array must contain an item matching:",
    "minContains": "minimum number of matching items:",
    "maxContains": "maximum number of matching items:",
    "prefixItems": "leading items must match, in order:",
    "minimum": "minimum value:",
    "maximum": "maximum value:",
    "exclusiveMinimum": "exclusive minimum value:",
    "exclusiveMaximum": "exclusive maximum value:",
    "multipleOf": "must be a multiple of",
    "minLength": "minimum length:",
    "maxLength": "maximum length:",
    "minProperties": "minimum number of properties:",
    "maxProperties": "maximum number of properties:",
    "patternProperties": "properties whose names match each pattern must satisfy:",
    "propertyNames": "property names must satisfy:",
    "dependentRequired": "dependent required properties:",
    "dependentSchemas": "dependent schemas:",
    "unevaluatedProperties": "unevaluated properties must satisfy:",
    "if": "conditional (if):",
    "then": "conditional (then):",
    "else": "conditional (else):",
    "not": "must not match:",
}


def for_format(model: str | None, is_class: bool) -> Rewrite:
    return steps.make_rewrite(_HELPER, _format, model or "", is_class)


def for_tool() -> Rewrite:
    return steps.make_rewrite(_HELPER, _tool)


@cache
def chain_rewrites(first: Rewrite | None, second: Rewrite) -> Rewrite:
    """Applies `second` after `first`, which is a helper's own rewrite, such as OpenAI's."""
    if first is None:
        return second

    def apply(schema: Traced, provider: str) -> Sent:
        before = first.apply(schema, provider)
        if before.is_refused or not isinstance(before.schema.value, dict):
            return before
        sent = second.apply(before.schema, provider)
        return sent._replace(findings=[*before.findings, *sent.findings])

    return Rewrite(second.name, apply)


def _format(
    schema: Traced, report: RewriteFindings, provider: str, model: str, is_class: bool
) -> Traced | Sent:
    if provider == "anthropic":
        if steps.has_open_object(schema) or (model and not re.match(_NATIVE_CLAUDE, model)):
            return Sent(schema, delivery=Delivery.GUIDANCE)  # It becomes a tool.
        return Sent(_anthropic_format(schema, report), delivery=Delivery.STRICT)
    if provider == "gemini" and not model.startswith("gemini-1"):
        return Sent(steps.each_node(schema, steps.const_as_enum), delivery=Delivery.STRICT)
    if provider == "gemini":
        return Sent(schema, delivery=Delivery.PROMPT)
    if provider == "bedrock":
        return steps.not_modelled(schema, report, provider)
    return python_rewrite.rewrite(_HELPER).apply(schema, provider) if is_class else schema


def _tool(schema: Traced, report: RewriteFindings, provider: str) -> Traced | Sent:
    if provider == "anthropic":  # `strict` is dropped.
        missing: JsonObject = {} if "properties" in schema.value else {"properties": {}}
        kept = steps.only(schema, *_TOOL_KEYWORDS).changed({"type": "object", **missing})
        return Sent(kept, delivery=Delivery.GUIDANCE)
    if provider in ("gemini", "bedrock"):
        return steps.not_modelled(schema, report, provider)
    return schema


def _anthropic_format(schema: Traced, report: RewriteFindings) -> Traced:
    def dangling(reference: Traced, _: Traced) -> Traced:
        how = "sends this recursive reference without its definition. Remove the recursion"
        report.loses(reference, how)
        return reference

    def fitted(node: Traced) -> Traced:
        return steps.closed(
            steps.renamed(_with_described_constraints(node), "oneOf", "anyOf"), report
        )

    return steps.each_node(steps.inlined(schema, report.too_large, dangling), fitted)


def _with_described_constraints(node: Traced) -> Traced:
    moved = {
        keyword: node.value[keyword] for keyword in _CONSTRAINT_PHRASES if keyword in node.value
    }
    if moved.get("minItems") in (0, 1):
        del moved["minItems"]
    before = node.value.get("description", "")
    phrases = [
        _CONSTRAINT_PHRASES[keyword]
        if value is True
        else f"{_CONSTRAINT_PHRASES[keyword]} {json.dumps(value)}"
        for keyword, value in moved.items()
        if value is not False and is_known(value)
    ]
    if not phrases or not isinstance(before, str):
        return steps.without(node, *moved)
    description = f"{before} Note: {', '.join(phrases)}.".lstrip()
    return node.changed({"description": description}, without=moved)
