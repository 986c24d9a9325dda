"""What the `google-genai` package does to `response_schema` and to a tool's `parameters`.

It inlines definitions, then fits the result into its `Schema` class, which has a field for only
some keywords. What is sent is shown in JSON Schema's spelling: `object`, not `OBJECT`.
"""

from promptls.model.finding import Anchor
from promptls.model.request import Rewrite
from promptls.model.schema import walk
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, Unknown
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.schemas.rewrite_steps import InliningLimit
from promptls.text.wording import code

_FIELDS = {
    *("type", "nullable", "title", "description", "default", "example", "enum", "anyOf"),
    *("format", "pattern", "minLength", "maxLength", "minimum", "maximum", "defs", "ref"),
    *("items", "minItems", "maxItems", "properties", "required", "propertyOrdering"),
    *("additionalProperties", "minProperties", "maxProperties"),
}
_ADVICE = {
    "exclusiveMinimum": "Use an inclusive bound (`ge`)",
    "exclusiveMaximum": "Use an inclusive bound (`le`)",
    "uniqueItems": "Use a list",
    "prefixItems": "Use a list or a model",
    "oneOf": "Use a union with no discriminator",
}


def response_rewrite(is_vertex: bool | None) -> Rewrite:
    """`is_vertex` is None when it is left to the environment."""
    return steps.make_rewrite("response_schema", _convert, is_vertex)


def parameters_rewrite(is_vertex: bool | None) -> Rewrite:
    return steps.make_rewrite("FunctionDeclaration", _check_parameters, is_vertex)


def as_field(schema: Traced) -> Traced:
    """The SDK converts a type that is not a model as the one field of a model `Placeholder`."""
    value = schema.value
    if "enum" in value and "title" in value and value.get("type") == "integer":
        positions = [str(position + 1) for position in range(len(value["enum"]))]
        changes = {"type": "string", "enum": schema["enum"].derived(positions)}
        return schema.changed(changes, without=["description"])
    is_named = not value.keys().isdisjoint(("title", "enum", "const", "$ref"))
    branches = value.get("anyOf", ())
    is_optional_model = len(branches) == 2 and {"type": "null"} in branches and "$defs" in value
    return schema if is_named or is_optional_model else schema.changed({"title": "Placeholder"})


def _convert(schema: Traced, report: RewriteFindings, _: str, is_vertex: bool | None) -> Traced:
    return _Conversion(report, is_vertex).run(schema)


def _check_parameters(
    schema: Traced, report: RewriteFindings, _: str, is_vertex: bool | None
) -> Traced:
    _report_refused(schema, report, "parameters_json_schema")
    for pointer, node in walk(schema.value) if is_vertex is None else ():
        if "additionalProperties" in node:
            extra = schema.at(pointer)["additionalProperties"]
            _warn_of_vertex_keyword(extra, report, "parameters_json_schema")
    return schema


def _warn_of_vertex_keyword(extra: Traced, report: RewriteFindings, alternative: str) -> None:
    how = f"sends `additionalProperties`, which only Vertex AI accepts here. Pass `{alternative}`"
    report.may_fail(extra, "unsupported-keyword", how)


class _Conversion:
    def __init__(self, report: RewriteFindings, is_vertex: bool | None) -> None:
        self._report = report
        self._is_vertex = is_vertex
        self._definitions: dict[str, Traced] = {}
        self._being_inlined: list[str] = []
        self._limit = InliningLimit()
        # The SDK drops `default: null` only when it builds a `Schema`, and it builds none for the
        # values of a map.
        self._enclosing_maps = 0

    def run(self, schema: Traced) -> Traced:
        if held := schema.get("$defs"):
            self._definitions = held.members()
        converted = self._node(schema.changed({}, without=["$defs"]), 0)
        _report_refused(converted, self._report, "response_json_schema")
        return converted

    def _node(self, node: Traced, depth: int) -> Traced:
        if not isinstance(node.value, dict):
            return node
        if self._limit.is_passed(depth):
            return self._report.too_large(node)
        if not self._is_vertex and (extra := node.get("additionalProperties")):
            self._check_outside_vertex(extra)
        if node.value.get("default", ...) is None and not self._enclosing_maps:
            node = node.changed({}, without=["default"])
        node = _with_nullable(node)
        if not isinstance(node.value, dict):
            return node
        if "$ref" in node.value:
            target = self._target(node, depth)
            is_object = isinstance(target.value, dict)
            return node.changed(target.members(), without=["$ref"]) if is_object else target
        if branches := node.get("anyOf"):
            return node.changed({"anyOf": self._each(branches, depth)})
        return self._by_type(self._without_const(node), depth)

    def _check_outside_vertex(self, extra: Traced) -> None:
        how = (
            "on an open object, except on Vertex AI. Use a list of objects with a key and a value, "
            "or pass `response_json_schema`"
        )
        is_open = extra.value and type(extra.value) is not Unknown
        if is_open and self._is_vertex is False:
            self._report.throws(extra, how)
        elif is_open:
            self._report.may_fail(extra, "helper-throws", f"throws {how}")
        elif extra.value is False and self._is_vertex is None:
            _warn_of_vertex_keyword(extra, self._report, "response_json_schema")

    def _by_type(self, node: Traced, depth: int) -> Traced:
        changes: JsonObject = {}
        if node.value.get("type") == "object":
            if properties := node.get("properties"):
                changes["properties"] = self._each(properties, depth)
                if len(properties.members()) > 1 and "propertyOrdering" not in node.value:
                    changes["propertyOrdering"] = list(properties.value)
            if extra := node.get("additionalProperties"):
                self._enclosing_maps += 1
                changes["additionalProperties"] = self._part(extra, depth)
                self._enclosing_maps -= 1
        elif node.value.get("type") == "array":
            if items := node.get("items"):
                changes["items"] = self._part(items, depth)
            if items := node.get("prefixItems"):
                changes["prefixItems"] = self._each(items, depth)
        return node.changed(changes)

    def _each(self, holder: Traced, depth: int) -> Traced:
        return steps.map_children(holder, lambda part: self._part(part, depth))

    def _part(self, part: Traced, depth: int) -> Traced:
        """Whatever stands beside a reference is dropped."""
        is_reference = isinstance(part.value, dict) and "$ref" in part.value
        return (self._target if is_reference else self._node)(part, depth + 1)

    def _target(self, node: Traced, depth: int) -> Traced:
        reference = node["$ref"]
        if isinstance(reference.value, Unknown):
            return reference
        name = str(reference.value).rpartition("defs/")[2]
        if name not in self._definitions:
            how = "on a reference that is not to `$defs`. Pass `response_json_schema`"
            self._report.throws(reference, how)
            return node.derived({})
        if name in self._being_inlined:
            self._report.loses(
                reference,
                "sends this recursive part as `{}`, so the model does not see its shape. "
                "Pass `response_json_schema`",
            )
            return node.derived({})
        self._being_inlined.append(name)
        target = self._node(self._definitions[name], depth + 1)
        self._being_inlined.pop()
        return target

    def _without_const(self, node: Traced) -> Traced:
        const = node.get("const")
        if const is None or const.value is None:
            return node
        if node.value.get("type") != "string" and type(node.value.get("type")) is not Unknown:
            self._report.throws(const, "on a literal that is not a string. Use a string")
            return node.changed({}, without=["const"])
        return steps.const_as_enum(node)


def _with_nullable(node: Traced) -> Traced:
    if node.value.get("type") == "null":
        return node.changed({"nullable": True}, without=["type"])
    branches, others = node.get("anyOf"), steps.non_null_branches(node)
    if not branches or len(others) == len(branches.items()):
        return node
    if len(others) != 1:
        return node.changed({"nullable": True, "anyOf": branches.rebuilt(list(others))})
    if not isinstance(others[0].value, dict):
        return others[0]
    merged = node.changed({"nullable": True} | others[0].members())
    return merged.changed({}, without=["anyOf"])


def _report_refused(node: Traced, report: RewriteFindings, alternative: str) -> None:
    """Reports what the class `Schema` refuses."""
    if not isinstance(node.value, dict):
        return
    for keyword, member in node.members().items():
        # A discriminator comes with `oneOf`, which is reported.
        if keyword not in _FIELDS and (keyword != "discriminator" or "oneOf" not in node.value):
            advice = _ADVICE.get(keyword, "Remove it")
            how = f"on {code(keyword)}, which its `Schema` lacks. {advice}, or pass `{alternative}`"
            report.throws(member, how, Anchor.KEY)
        elif keyword == "type" and isinstance(member.value, list):
            report.throws(member, f"on a list of types. Use `nullable`, or pass `{alternative}`")
        elif keyword == "enum" and steps.has_non_string(member):
            report.throws(
                member, f"on values that are not strings. Use strings, or `{alternative}`"
            )
        elif keyword == "items":
            _report_refused(member, report, alternative)
        elif keyword in ("properties", "anyOf", "defs"):
            for part in (*member.members().values(), *member.items()):
                _report_refused(part, report, alternative)
