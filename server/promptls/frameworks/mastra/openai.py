"""How Mastra fits outputs and tools to OpenAI's strict mode."""

from promptls.frameworks.mastra.constraints import describe_all
from promptls.model.finding import Anchor
from promptls.model.request import Delivery, Sent
from promptls.model.schema import declared_types, walk
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, Unknown, is_complete
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.rewrite_findings import RewriteFindings

_DROPPED_FROM_OUTPUT = (
    *("contains", "minContains", "maxContains", "minProperties", "maxProperties", "not", "if"),
    *("then", "else", "unevaluatedItems", "unevaluatedProperties", "dependentRequired"),
    "dependentSchemas",
)
# When an optional field is made nullable, these move into the branch that is not null.
_BRANCH_KEYWORDS = (
    *("type", "properties", "required", "additionalProperties", "x-optional", "items", "const"),
    "enum",
)


def for_output(schema: Traced, report: RewriteFindings, is_strict: bool) -> Traced | Sent:
    for pointer, node in walk(schema.value):
        if keyword := _keyword_allowing_any_key(node):
            if is_strict:
                how = "turns strict mode off for the whole reply, since this object takes any key"
                report.loses(schema.at((*pointer, keyword)), f"{how}. List its keys", Anchor.KEY)
            return report.sent(schema)._replace(delivery=Delivery.LOOSE)
    return steps.each_node(schema, _as_strict_output)


def _keyword_allowing_any_key(node: JsonObject) -> str | None:
    keywords = ("additionalProperties", "patternProperties", "propertyNames")
    return next((k for k in keywords if node.get(k) is True or isinstance(node.get(k), dict)), None)


def _as_strict_output(node: Traced) -> Traced:
    node = merge_all_of(describe_all(node).changed({}, without=_DROPPED_FROM_OUTPUT))
    if not isinstance(node.value, dict):
        return node
    node = steps.one_of_as_any_of(node)
    if steps.has_type(node, "object"):
        node = steps.all_required(node)
    is_closed = steps.has_type(node, "object") or "properties" in node.value
    return node.changed({"additionalProperties": False}) if is_closed else node


def without_unknown_format(node: Traced) -> Traced:
    name = node.value.get("format")
    is_dropped = isinstance(name, str) and name not in steps.OPENAI_FORMATS
    return node.changed({}, without=["format", "pattern"]) if is_dropped else node


def for_tool(node: Traced, report: RewriteFindings) -> Traced:
    if is_complete(node.value) and not node.value.keys() & {"type", "anyOf"}:
        return node.derived({"anyOf": [node, {"type": "null"}]})
    node, fields, required = closed(node, report), fields_of(node), required_in(node)
    optional = [name for name in fields if name not in required]
    if not optional or isinstance(node.value.get("required"), Unknown):
        return node
    nullable = node["properties"].changed({name: _or_null(fields[name]) for name in optional})
    changes = {"properties": nullable, "required": [*required, *optional], "x-optional": optional}
    return node.changed(changes)


def closed(node: Traced, report: RewriteFindings) -> Traced:
    if "object" not in declared_types(node.value):
        return node
    steps.report_emptied_map(node, report)
    return node.changed({"additionalProperties": False}, without=["propertyNames"])


def _or_null(field: Traced) -> Traced:
    if not isinstance(field.value, dict):
        return field
    null = {"type": "null"}
    if "type" not in field.value:
        branches = steps.branches(field)
        if not branches or any(each.value == null for each in branches):
            return field
        return field.changed({"anyOf": field["anyOf"].rebuilt([*branches, null])})
    moved = {key: field[key] for key in _BRANCH_KEYWORDS if key in field.value}
    if isinstance(field.value["type"], list):
        types = [each for each in field["type"].items() if each.value != "null"]
        branches = [field.rebuilt(moved | {"type": each}) for each in types]
    else:
        is_container = field.value["type"] in ("object", "array")
        branches = [field.rebuilt(moved) if is_container else field]
    return field.changed({"anyOf": [*branches, null]}, without=moved)


def merge_all_of(node: Traced) -> Traced:
    parts = node["allOf"].items() if "allOf" in node.value else []
    if len(parts) == 1 and isinstance(parts[0].value, dict):
        return node.changed(parts[0].members(), without=["allOf"])
    if not parts:
        return node
    if not all(steps.has_type(part, "object") for part in parts):
        return node.derived(Unknown("Mastra's merging of this intersection is not modelled"))
    fields = {name: field for part in parts for name, field in fields_of(part).items()}
    required = list(dict.fromkeys(name for part in parts for name in required_in(part)))
    merged = {"properties": fields, "required": required, "additionalProperties": False}
    return node.changed({"type": "object", **merged}, without=["allOf"])


def fields_of(node: Traced) -> dict[str, Traced]:
    fields = node.get("properties")
    return fields.members() if fields else {}


def required_in(node: Traced) -> list[str]:
    names = node.get("required")
    return [each.value for each in names.items() if isinstance(each.value, str)] if names else []
