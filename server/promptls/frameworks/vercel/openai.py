"""What `@ai-sdk/openai` removes from a schema. It logs a warning each time."""

import re

from promptls.model.finding import Anchor
from promptls.model.schema import resolve_reference
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.rewrite_findings import RewriteFindings

# Matches an escape, a character class or a lookaround. Only the lookaround is captured.
_TOKENS = r"(?s)\\.|\[(?:\\.|[^\]])*|(\(\?<?[=!])"


def normalize(schema: Traced, report: RewriteFindings, drops_keywords: bool) -> Traced:
    def rewrite(node: Traced) -> Traced:
        if drops_keywords and (names := node.get("propertyNames")):
            _check_names(names, report)
            node = node.changed({}, without=["propertyNames"])
        if drops_keywords and _has_lookaround(node.value.get("pattern")):
            if "format" not in node.value:
                how = "drops this pattern, as OpenAI takes no lookaround. Write it without"
                report.loses(node["pattern"], how)
            node = node.changed({}, without=["pattern"])
        if _only_reference(node.value):
            node = node.changed({"$ref": node["allOf"][0]["$ref"]}, without=["allOf"])
        return node

    reference = _only_reference(schema.value)
    schema = rewrite_where(schema, _needs_rewrite, rewrite)
    target = resolve_reference(schema.value, reference) if reference else None
    if target and target[0] and isinstance(target[1], dict):
        return schema.at(target[0]).changed(schema.changed({}, without=["$ref"]).members())
    return schema


def _needs_rewrite(node: JsonObject) -> object:
    return "propertyNames" in node or _only_reference(node) or _has_lookaround(node.get("pattern"))


def _check_names(names: Traced, report: RewriteFindings) -> None:
    declared = names.value.get("type", "string") if isinstance(names.value, dict) else names.value
    if declared != "string" and not isinstance(declared, Unknown):
        report.throws(names, "on keys that are not plain strings. Use strings", Anchor.KEY)


def _has_lookaround(pattern: Json) -> bool:
    return isinstance(pattern, str) and "(?" in pattern and any(re.findall(_TOKENS, pattern))


def _only_reference(node: JsonObject) -> str | None:
    match node.get("allOf"):
        case [{"$ref": str(reference), **others}] if not others:
            return reference
    return None
