"""What the npm package `@google/genai` does to `responseSchema` and to a tool's `parameters`.

What is sent is shown in JSON Schema's spelling: `object`, not `OBJECT`.
"""

from promptls.model.finding import Anchor
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown, is_complete
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.rewrite_findings import RewriteFindings

_INSTEAD = "or pass JSON Schema as `responseJsonSchema` or `parametersJsonSchema`"


def is_sent_as_it_is(schema: Json) -> bool:
    """The SDK moves a schema that has `$schema` to the field that takes JSON Schema, unchanged."""
    return isinstance(schema, dict) and "$schema" in schema


def convert(node: Traced, report: RewriteFindings) -> Traced:
    if not isinstance(node.value, dict):
        return node.derived({}) if isinstance(node.value, bool) else node
    members: dict[str, Traced] = {}
    if _is_set(node.value.get("type")) and _is_set(node.value.get("anyOf")):
        report.throws(node["type"], f"on `type` beside `anyOf`. Remove `type`, {_INSTEAD}")
    branches = steps.branches(node)
    if len(branches) == 2 and any(steps.has_type(each, "null") for each in branches):
        members["nullable"] = node["anyOf"].derived(True)
        if description := node.get("description"):
            how = "drops a description beside a nullable `anyOf`"
            report.loses(description, f"{how}. Move it to the branch that is not null")
        node = branches[1] if steps.has_type(branches[0], "null") else branches[0]
        if not isinstance(node.value, dict):
            return node
    for keyword, member in node.members().items():
        if member.value is not None and keyword != "additionalProperties":
            members |= _converted_member(keyword, member, report)
    _report_lost_keys(node, report)
    return node.rebuilt(members)


def _converted_member(keyword: str, member: Traced, report: RewriteFindings) -> dict[str, Traced]:
    value = member.value
    if keyword == "type" and value == "null":
        report.throws(member, f"on a type that is only null. Use `nullable`, {_INSTEAD}")
    elif keyword == "type" and isinstance(value, list):
        types = [each for each in member.items() if each.value != "null"]
        nullable = {"nullable": member.derived(True)} if "null" in value else {}
        if len(types) == 1:
            return nullable | {"type": types[0]}
        return nullable | {"anyOf": member.derived([{"type": each} for each in types])}
    elif keyword == "anyOf" and isinstance(value, list):
        kept = [
            convert(each, report) for each in member.items() if not steps.has_type(each, "null")
        ]
        nullable = {"nullable": member.derived(True)} if len(kept) < len(value) else {}
        return nullable | {keyword: member.rebuilt(kept)}
    elif keyword == "properties" and isinstance(value, dict):
        fields = {name: convert(field, report) for name, field in member.members().items()}
        return {keyword: member.rebuilt(fields)}
    return {keyword: convert(member, report) if keyword == "items" else member}


def _report_lost_keys(node: Traced, report: RewriteFindings) -> None:
    others = node.get("additionalProperties")
    is_map = not node.value.get("properties") and is_complete(node.value)
    if others and _is_set(others.value) and others.value is not False and is_map:
        how = "drops `additionalProperties`, so the model sees this map as an object with no keys"
        report.loses(others, f"{how}. List its keys, {_INSTEAD}", Anchor.KEY)


def _is_set(value: Json) -> bool:
    return value is not None and not isinstance(value, Unknown)
