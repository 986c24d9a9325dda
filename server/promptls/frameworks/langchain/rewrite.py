"""What LangChain's integrations do to JSON Schema. Each function is a `RewriteStep`."""

from __future__ import annotations

from promptls.model.schema import DEFINITION_KEYWORDS
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, is_complete
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.schemas.rewrite_steps import inlined, without

_SEARCHED_KEYWORDS = ("anyOf", "allOf", "properties", "items", *DEFINITION_KEYWORDS)
_TITLE_AND_DESCRIPTION = ("title", "description")
_NOT_FOR_GEMINI = ("additionalProperties", "$schema", "strict")


def to_parameters(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    """Python's `convert_to_openai_function` inlines definitions, and drops titles."""

    def cut(reference: Traced, _: Traced) -> Traced:
        how = "cuts the recursion here, so the model is not told what this holds"
        report.loses(reference, how)
        return without(reference, "$ref")

    whole = inlined(schema, report.too_large, cut, keeps_siblings=True)
    return _without_titles(without_title_and_description(whole, report, _))


def to_titled_parameters(schema: Traced, report: RewriteFindings, provider: str) -> Traced:
    """Python's `convert_to_json_schema` then puts the name and description back."""
    labels = {key: schema[key] for key in _TITLE_AND_DESCRIPTION if key in schema.value}
    parameters = to_parameters(schema, report, provider)
    return parameters.changed(labels) if isinstance(parameters.value, dict) else parameters


def without_title_and_description(schema: Traced, _: RewriteFindings, __: str) -> Traced:
    """Drops the title and description, which LangChain moves to the tool or format itself."""
    return without(schema, *_TITLE_AND_DESCRIPTION)


def require_title(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    if is_complete(schema.value) and not schema.value.keys() & {"title", "name"}:
        report.throws(schema, "on JSON Schema with no `title`. Add one, which names the schema")
    return schema


def make_strict(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    """Python's `strict=True` requires every field, and closes most objects."""

    def applies(node: JsonObject) -> object:
        return node.keys() & {"properties", "required", "additionalProperties"}

    def rewrite(node: Traced) -> Traced:
        fields = node.value.get("properties")
        if isinstance(fields, dict) and fields:
            node = node.changed({"required": list(fields)})
        return _closed(node, report)

    return rewrite_where(schema, applies, rewrite, _SEARCHED_KEYWORDS)


def close_objects(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    """For the structured output of Bedrock and LiteLLM."""
    return rewrite_where(
        schema,
        lambda node: node.get("type") == "object",
        lambda node: _closed(node, report),
        (*_SEARCHED_KEYWORDS, "oneOf"),
    )


def to_gemini_javascript(schema: Traced, _: RewriteFindings, __: str) -> Traced:
    """LangChain.js removes three keywords, and leaves all others that Gemini refuses."""
    return rewrite_where(
        schema,
        lambda node: node.keys() & _NOT_FOR_GEMINI,
        lambda node: node.changed({}, without=_NOT_FOR_GEMINI),
    )


def refuse_root_union(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    """JavaScript's `ChatAnthropic` filters such a tool out."""
    if schema.value.keys() & {"anyOf", "oneOf", "allOf"}:
        report.throws(schema, "or drops the tool, if its root is a union. Wrap it in an object")
    return schema


def _closed(node: Traced, report: RewriteFindings) -> Traced:
    extra = node.get("additionalProperties")
    if extra and extra.value is not False and not node.value.get("properties"):
        how = "closes this dictionary, so it is always empty. Use a list of key and value objects"
        report.loses(node, how)
    return node.changed({"additionalProperties": False})


def _without_titles(node: Traced, key: str = "") -> Traced:
    """LangChain does not look into lists, so the branches of a union keep their titles."""
    if not isinstance(node.value, dict):
        return node
    inner = {k: _without_titles(node[k], k) for k, v in node.value.items() if isinstance(v, dict)}
    if key == "properties":
        return node.changed(inner)
    inner.pop("title", None)
    return node.changed(inner, without=["title"])
