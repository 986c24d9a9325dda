"""How CrewAI sends an output model or a tool to each provider."""

import re

from promptls.frameworks.anthropic import rewrite as anthropic
from promptls.frameworks.openai import python_rewrite as openai
from promptls.frameworks.python_objects import rewritten_request
from promptls.model.request import Delivery, Request, Role, Sent
from promptls.model.traced import Traced
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.api_call import ApiCall
from promptls.schemas.rewrite_findings import RewriteFindings

_HELPER = "crewai"
# For other Claude models, an output becomes a plain tool.
_NATIVE_CLAUDE = r"claude-((fable|opus|sonnet)-5|opus-4[-.][58]|(sonnet|haiku)-4[-.]5)"
_KEPT_FORMATS = (None, "date-time", "date", "time", "duration")
_METADATA = (
    *("title", "default", "examples", "example"),
    *("$comment", "readOnly", "writeOnly", "deprecated"),
)
_DROPPED_FOR_CLAUDE = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems"),
    *("minContains", "maxContains", "minProperties", "maxProperties", "patternProperties"),
    *("propertyNames", "dependentRequired", "dependentSchemas"),
)


def output_request(schema: Traced, api: ApiCall, name: str | None, is_setting: bool) -> Request:
    """`is_setting` is true for `LLM(response_format=…)`, which skips OpenAI's own helper."""
    is_tool = api.provider == "anthropic" and not re.search(_NATIVE_CLAUDE, api.model or "")
    role, delivery = (Role.TOOL, Delivery.GUIDANCE) if is_tool else (Role.RESPONSE, Delivery.STRICT)
    rewrite = steps.make_rewrite(_HELPER, _output, is_setting)
    return rewritten_request(
        role, delivery, schema, rewrite, api, "structured_output" if is_tool else name
    )


def tool_request(schema: Traced, api: ApiCall, name: str) -> Request:
    delivery = Delivery.GUIDANCE if api.provider == "gemini" else Delivery.STRICT
    return rewritten_request(
        Role.TOOL, delivery, schema, steps.make_rewrite(_HELPER, _tool), api, name
    )


def _output(
    schema: Traced, report: RewriteFindings, provider: str, is_setting: bool
) -> Traced | Sent:
    if provider == "anthropic":
        return anthropic.python_rewrite(_HELPER).apply(schema, provider)
    if provider not in ("gemini", "azure") and not steps.runs_openai_api(provider):
        return steps.not_modelled(schema, report, provider)
    if provider not in ("gemini", "azure") and not is_setting:
        return openai.rewrite(_HELPER).apply(schema, provider)
    schema = steps.each_node(_model_description(schema, report), _without_null)
    return steps.each_node(schema, _with_ordering) if provider == "gemini" else schema


def _tool(schema: Traced, report: RewriteFindings, provider: str) -> Traced:
    if provider not in ("gemini", "anthropic") and not steps.runs_openai_api(provider):
        return steps.not_modelled(schema, report, provider)
    schema = steps.without(_model_description(schema, report), "title", "description")
    if provider == "gemini":
        return schema
    dropped = (*_METADATA, *(_DROPPED_FOR_CLAUDE if provider == "anthropic" else ()))
    return steps.each_node(schema, lambda node: steps.without(node, *dropped))


def _model_description(schema: Traced, report: RewriteFindings) -> Traced:
    """What CrewAI's `generate_model_description` makes of a schema."""

    def cut(reference: Traced, target: Traced) -> Traced:
        report.loses(reference, "sends this recursive part as an object with no fields. Flatten it")
        return reference.derived(steps.only(target, "type", "description").members())

    def make_strict(node: Traced) -> Traced:
        if node.value.get("format") not in _KEPT_FORMATS:
            node = steps.without(node, "format")
        node = steps.closed(steps.renamed(node, "oneOf", "anyOf"), report)
        if node.value.get("type") == "object" and "properties" not in node.value:
            node = node.changed({"properties": {}})
        return steps.all_required(node)

    def with_typed_branches(node: Traced) -> Traced:
        branches = steps.branches(node)
        if all(each.value != {} for each in branches):
            return node
        typed = [
            each.changed({"type": "object"}) if each.value == {} else each for each in branches
        ]
        return node.changed({"anyOf": node["anyOf"].rebuilt(list(typed))})

    whole = steps.each_node(steps.inlined(schema, report.too_large, cut), with_typed_branches)
    return steps.each_node(whole, make_strict)


def _with_ordering(node: Traced) -> Traced:
    properties = node.value.get("properties")
    is_listed = properties and isinstance(properties, dict)
    return node.changed({"propertyOrdering": list(properties)}) if is_listed else node


def _without_null(node: Traced) -> Traced:
    others = steps.non_null_branches(node)
    if len(others) == 1 and isinstance(others[0].value, dict):
        return node.changed(others[0].members(), without=["anyOf"])
    return node.changed({"anyOf": node["anyOf"].rebuilt(list(others))}) if others else node
