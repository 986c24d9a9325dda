"""How the Agents SDK for JavaScript converts schemas.

It tries the Zod helper of `openai`. Where that throws, it falls back on a small converter of its
own, which drops every constraint. An output is then sent without strict mode.
"""

from promptls.frameworks.openai.zod import strict_schema
from promptls.languages.expression import Expression
from promptls.languages.javascript.manifests import NEWEST
from promptls.model.finding import Anchor, Finding, Severity
from promptls.model.request import Delivery, Sent, WrappedSchema
from promptls.model.schema import declared_types, map_subschemas
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, is_complete, is_known
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.zod.messages import call_name
from promptls.schemas.zod.origins import SchemaLocator
from promptls.schemas.zod.tree import TRANSPARENT, ZodType
from promptls.schemas.zod.wrapping import zod_schema
from promptls.schemas.zod.zod3 import DRAFT_7

_UNKNOWN_TO_FALLBACK = {
    *("any", "unknown", "date", "bigint", "set", "map", "lazy", "null", "undefined", "never"),
}
_KEPT_BY_FALLBACK = {
    *("type", "properties", "required", "additionalProperties", "items", "anyOf", "allOf"),
    *("const", "enum", "description"),
}
_REFUSED_IN_JSON = {
    *("allOf", "oneOf", "not", "if", "then", "else", "contains", "prefixItems", "additionalItems"),
    *("dependencies", "dependentRequired", "dependentSchemas", "patternProperties"),
    *("propertyNames", "unevaluatedItems", "unevaluatedProperties"),
}
_SEARCHED_KEYWORDS = ("$defs", "definitions", "properties", "items", "anyOf")


def from_zod(given: Expression, helper: str, name: str, is_tool: bool) -> WrappedSchema:
    schema = zod_schema(given)
    assert schema is not None
    by_openai = strict_schema(given, helper, name, NEWEST).rewrite
    nodes = _nodes(schema.tree)

    def convert(meant: Traced, report: RewriteFindings, provider: str) -> Traced | Sent:
        if schema.tree.kind in ("union", "array", "string", "number", "boolean", "enum"):
            report.throws(meant, "on a root that is not an object. Wrap it in `z.object({ … })`")
            return meant
        first = by_openai.apply(meant, provider) if by_openai else Sent(meant)
        causes = [each for each in first.findings if each.severity is Severity.ERROR]
        # The helper also throws on these in Zod 3.
        is_doubtful = schema.major == 3 and any(map(_needs_fallback_in_zod_3, nodes))
        if not causes and not is_doubtful:
            return first
        if any(each.kind == "intersection" for each in nodes):
            report.cannot_tell(meant, "its conversion of intersections is not modelled")
            return report.sent(meant)._replace(delivery=Delivery.GUIDANCE)
        for node in filter(_is_refused_by_fallback, nodes):
            call = call_name(node.call)
            how = f"on {call}. Use a plain type"
            if causes and node.kind in ("any", "unknown", "lazy", "null"):
                how = f"on {call} in a schema that is not fit for strict mode as it is"
            report.throws(SchemaLocator(meant).part(node), how)
        plain = _without_constraints(meant).changed({"$schema": DRAFT_7})
        if is_tool:
            return _make_strict(plain)
        sent = report.sent(plain)._replace(delivery=Delivery.LOOSE)
        if sent.is_refused:
            return sent
        return sent._replace(findings=[_loses_strictness(each) for each in causes])

    return add_step(schema.as_meant(), helper, convert)


def from_json_schema(schema: WrappedSchema, helper: str) -> WrappedSchema:
    def convert(meant: Traced, report: RewriteFindings, _: str) -> Traced:
        def refuse(node: Traced) -> Traced:
            for keyword in sorted(_REFUSED_IN_JSON & node.value.keys()):
                how = f"on `{keyword}` in strict mode. Remove it, or pass `strict: false`"
                report.throws(node[keyword], how, Anchor.KEY)
            return node

        rewrite_where(
            meant, lambda node: _REFUSED_IN_JSON & node.keys(), refuse, _SEARCHED_KEYWORDS
        )
        return _make_strict(meant)

    return add_step(schema, helper, convert)


def _loses_strictness(cause: Finding) -> Finding:
    _, _, why = cause.message.partition(" throws ")
    message = f"`Agent` silently turns strict mode off {why}"
    return cause._replace(rule="meaning-lost", severity=Severity.WARNING, message=message)


def _nodes(root: ZodType) -> list[ZodType]:
    """The parts of the schema that the fallback converter visits."""
    found, seen = [root], {root}
    for node in found:
        inner = [*node.fields().values(), *(() if node.kind == "record" else node.parts)]
        if node.kind in TRANSPARENT or node.kind in ("nullable", "array", "record"):
            inner.append(node.inner)
        for each in () if _is_refused_by_fallback(node) else inner:
            if each not in seen:
                seen.add(each)
                found.append(each)
    return found


def _is_refused_by_fallback(node: ZodType) -> bool:
    return node.kind in _UNKNOWN_TO_FALLBACK or (node.kind == "pipe" and node.major == 4)


def _needs_fallback_in_zod_3(node: ZodType) -> bool:
    is_open = node.kind == "object" and node.variant == "passthrough"
    return is_open or node.kind in ("record", "tuple", "date", "transform")


def _without_constraints(node: Traced) -> Traced:
    node = map_subschemas(node, _without_constraints)
    changes: JsonObject = {}
    if "properties" in node.value:
        changes = {"additionalProperties": False, "required": node.get("required") or []}
    if node.value.get("type") == "integer":
        changes["type"] = "number"
    if items := node.get("prefixItems"):
        count = len(items.items())
        changes |= {"items": items, "minItems": count, "maxItems": count}
    if branches := node.get("oneOf"):
        changes["anyOf"] = branches
    return node.changed(changes, without=node.value.keys() - _KEPT_BY_FALLBACK)


def _make_strict(schema: Traced) -> Traced:
    """Every object is closed, and an optional field becomes required and nullable."""

    def close(node: Traced) -> Traced:
        fields, required = node["properties"], node.value.get("required", [])
        if not isinstance(required, list) or not is_known(required):
            return node.changed({"additionalProperties": False})
        optional = (name for name in fields.value if name not in required)
        changes = {name: _nullable(fields[name]) for name in optional}
        names = (
            list(fields.value) if is_complete(fields.value) else [*fields.value, fields.value.rest]
        )
        closed = {"required": names, "additionalProperties": False}
        return node.changed({"properties": fields.changed(changes), **closed})

    return rewrite_where(
        schema, lambda e: isinstance(e.get("properties"), dict), close, _SEARCHED_KEYWORDS
    )


def _nullable(field: Traced) -> Traced:
    if _takes_null(field.value):
        return field
    described = {"description": field["description"]} if "description" in field.value else {}
    return field.derived({**described, "anyOf": [field, {"type": "null"}]})


def _takes_null(node: Json) -> bool:
    if not isinstance(node, dict):
        return True
    if isinstance(node.get("anyOf"), list):
        return any(map(_takes_null, node["anyOf"]))
    return "null" in declared_types(node) or not node.keys() & {"type", "enum", "const", "$ref"}
