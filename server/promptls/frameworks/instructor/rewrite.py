"""What instructor makes of a response model in each mode."""

from enum import Enum, auto

from promptls.frameworks.anthropic import rewrite as anthropic
from promptls.frameworks.gemini import python_rewrite as gemini
from promptls.frameworks.litellm import rewrite as litellm
from promptls.frameworks.openai import python_rewrite as openai
from promptls.model.request import Delivery, Rewrite, Sent
from promptls.model.schema import map_subschemas, walk
from promptls.model.traced import Traced
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.rewrite_findings import RewriteFindings

_HELPER = "instructor"
_GEMINI_TOOL_KEYWORDS = (
    *("description", "enum", "example", "format", "nullable"),
    *("items", "required", "type", "anyOf", "properties"),
)

# The name of a field, and what the model's docstring says of it.
_Descriptions = tuple[tuple[str, str], ...]


class Mode(Enum):
    """instructor's many modes, by where they put the schema."""

    TOOLS = auto()
    NATIVE = auto()
    RESPONSES = auto()
    PROMPT = auto()


def rewrite_for(
    mode: Mode, is_strict: bool, is_through_litellm: bool, descriptions: _Descriptions
) -> Rewrite:
    if not is_through_litellm:
        return steps.make_rewrite(_HELPER, _for_provider, mode, is_strict, descriptions)
    first = steps.make_rewrite(_HELPER, _for_openai, mode, is_strict, descriptions)
    is_tool = mode is Mode.TOOLS
    return litellm.chain_rewrites(
        first, litellm.for_tool() if is_tool else litellm.for_format(None, False)
    )


def _for_provider(
    schema: Traced,
    report: RewriteFindings,
    provider: str,
    mode: Mode,
    is_strict: bool,
    descriptions: _Descriptions,
) -> Traced | Sent:
    is_tool = mode is Mode.TOOLS
    schema = steps.with_root_inlined(schema)  # instructor converts a subclass of the model.
    if provider == "anthropic" and is_tool:
        return Sent(schema, delivery=Delivery.GUIDANCE)
    if provider == "anthropic":
        return anthropic.python_rewrite(_HELPER).apply(schema, provider)
    if provider == "gemini" and is_tool:
        return _gemini_tool(schema, report)
    if provider == "gemini":
        return gemini.response_rewrite(None).apply(schema, provider)
    if is_tool or steps.runs_openai_api(provider):
        return _for_openai(schema, report, provider, mode, is_strict, descriptions)
    return steps.not_modelled(schema, report, provider)


def _for_openai(
    schema: Traced,
    report: RewriteFindings,
    provider: str,
    mode: Mode,
    is_strict: bool,
    descriptions: _Descriptions,
) -> Traced | Sent:
    if mode is Mode.TOOLS:
        schema = _as_parameters(schema, dict(descriptions))
    if not is_strict:
        return schema
    if mode is not Mode.RESPONSES:
        schema = steps.each_node(schema, lambda node: _close_or_refuse_map(node, report))
    return openai.rewrite(_HELPER).apply(schema, provider)


def _as_parameters(schema: Traced, descriptions: dict[str, str]) -> Traced:
    schema = steps.without(schema, "title", "description")
    if properties := schema.get("properties"):
        described = {
            name: field.changed({"description": descriptions[name]})
            for name, field in properties.members().items()
            if name in descriptions
            and isinstance(field.value, dict)
            and "description" not in field.value
        }
        schema = schema.changed({"properties": properties.changed(described)} if described else {})
    required = schema.get("required") or schema.derived([])
    in_order = sorted(required.items(), key=lambda name: str(name.value))
    return schema.changed({"required": required.rebuilt(list(in_order))})


def _close_or_refuse_map(node: Traced, report: RewriteFindings) -> Traced:
    extra = node.value.get("additionalProperties")
    if steps.is_open_object(node.value) and not (extra is True and node.value.get("properties")):
        report.throws(node, f"on a map in strict mode. {steps.USE_PAIRS}, or pass `strict=False`")
        return node
    return steps.closed(node, report)


def _gemini_tool(schema: Traced, report: RewriteFindings) -> Traced:
    def recursive(reference: Traced, _: Traced) -> Traced:
        report.throws(reference, "RecursionError on a recursive model for Gemini. Flatten it")
        return reference.derived({})

    whole = steps.each_node(steps.inlined(schema, report.too_large, recursive), _with_nullable)
    return _gemini_node(whole, report)


def _with_nullable(node: Traced) -> Traced:
    if "enum" in node.value:
        node = node.changed({"format": "enum"})
    others = steps.non_null_branches(node)
    if len(steps.branches(node)) != 2 or len(others) != 1:
        return node
    if not isinstance(others[0].value, dict):
        return others[0]
    return node.changed(others[0].members() | {"nullable": True}, without=["anyOf"])


def _gemini_node(node: Traced, report: RewriteFindings) -> Traced:
    """Other keywords are dropped, except in a union, where Google's SDK then refuses them."""
    if not isinstance(node.value, dict):
        return node
    if steps.is_open_object(node.value) and not node.value.get("properties"):
        report.loses(node, f"sends this map to Gemini with no keys or values. {steps.USE_PAIRS}")
    if "oneOf" in node.value:
        report.loses(node, "drops this union for Gemini. Use one with no discriminator")
    choices = node.get("enum")
    if choices and steps.has_non_string(choices):
        report.throws(choices, "on values that are not strings for Gemini. Use strings")
    node = steps.only(node, *_GEMINI_TOOL_KEYWORDS)
    if "anyOf" not in node.value:
        return map_subschemas(node, lambda part: _gemini_node(part, report))
    for pointer, inner in walk(node.value):
        if "const" in inner:
            how = "on a literal inside a union for Gemini. Use an enum"
            report.throws(node.at(pointer)["const"], how)
    return node
