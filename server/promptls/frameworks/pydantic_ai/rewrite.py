"""Pydantic AI's `JsonSchemaTransformer` for each provider, and when it turns strict mode on."""

import re
from enum import Enum, auto

from promptls.frameworks.anthropic import rewrite as anthropic
from promptls.frameworks.bodies import one_of_requests
from promptls.frameworks.python_objects import rewritten_request
from promptls.frameworks.python_packages import requires_older
from promptls.languages.expression import Expression
from promptls.model.request import Delivery, Request, Role, Sent
from promptls.model.schema import walk
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, is_known
from promptls.schemas import rewrite_steps as steps
from promptls.schemas.api_call import ApiCall
from promptls.schemas.rewrite_findings import RewriteFindings

HELPER = "pydantic_ai"
_REFUSED_IN_STRICT = (
    *("patternProperties", "unevaluatedProperties", "propertyNames"),
    *("minProperties", "maxProperties", "unevaluatedItems", "contains", "minContains"),
    *("maxContains", "uniqueItems"),
)
_REFUSED_IN_AZURE_STRICT = ("minLength", "maxLength", *_REFUSED_IN_STRICT)
_TYPE_KEYWORDS = ("type", "$ref", "anyOf", "oneOf", "allOf", "enum", "const")
_LOOKAROUND = r"(?<!\\)\(\?<?[=!]"


class SchemaPurpose(Enum):
    TOOL = auto()
    OUTPUT_TOOL = auto()
    NATIVE = auto()
    # One of several types, which travel together inside one response format.
    NATIVE_UNION = auto()


def request_for_schema(
    given: Expression,
    schema: Traced,
    purpose: SchemaPurpose,
    flag: Expression | None,
    api: ApiCall,
    name: Traced | str | None,
) -> Request:
    """The request for `schema`.

    Without a `strict` argument (`flag`), the schema decides the mode.
    """

    def request(is_strict: bool | None) -> Request:
        is_tool = purpose in (SchemaPurpose.TOOL, SchemaPurpose.OUTPUT_TOOL)
        if_not_strict = Delivery.GUIDANCE if is_tool else Delivery.LOOSE
        rewrite = steps.make_rewrite(HELPER, _transform, purpose, is_strict)
        role = Role.TOOL if is_tool else Role.RESPONSE
        return rewritten_request(
            role, Delivery.STRICT if is_strict else if_not_strict, schema, rewrite, api, name
        )

    if flag and flag.flag() is None:
        return one_of_requests([request(True), request(False)], "Give `strict` a constant value")
    if flag:
        return request(flag.flag())
    return request(None if _infers_strict_mode(given) else False)


def _infers_strict_mode(at: Expression) -> bool:
    """Releases before 0.1 never turn strict mode on by themselves."""
    packages = ("pydantic-ai", "pydantic-ai-slim")
    return not any(requires_older(at, each, (0, 1)) for each in packages)


def _transform(
    schema: Traced,
    report: RewriteFindings,
    provider: str,
    purpose: SchemaPurpose,
    is_strict: bool | None,
) -> Traced | Sent:
    if purpose is SchemaPurpose.NATIVE_UNION:
        return steps.not_modelled(schema, report, "NativeOutput([…])")
    labels = steps.only(steps.with_root_inlined(schema), "title", "description").members()
    if purpose is not SchemaPurpose.TOOL:  # It becomes the description of the tool or format.
        schema = steps.without(schema, "description")
    schema = steps.each_node(schema, lambda node: steps.without(node, "title", "$schema"))
    if provider == "anthropic":
        return _for_anthropic(schema, report, purpose is SchemaPurpose.NATIVE, is_strict)
    if provider == "gemini":
        schema = steps.each_node(schema, _for_gemini)
        if purpose is SchemaPurpose.NATIVE:
            return Sent(schema.changed(labels), delivery=Delivery.STRICT)
        return Sent(schema, delivery=Delivery.GUIDANCE)
    if steps.runs_openai_api(provider):
        return _for_openai(
            schema,
            report,
            is_strict,
            _REFUSED_IN_AZURE_STRICT if provider == "azure" else _REFUSED_IN_STRICT,
        )
    return steps.not_modelled(schema, report, provider)


def _for_openai(
    schema: Traced, report: RewriteFindings, is_strict: bool | None, refused: tuple[str, ...]
) -> Sent:
    root = schema.value.get("$ref")
    is_compatible = is_strict is None and all(
        _is_strict_compatible(node, refused) for _, node in walk(schema.value)
    )

    def transformed(node: Traced) -> Traced:
        node = steps.without(node, "discriminator")
        if is_strict:
            node = _made_strict(node, report, refused)
        if root and node.value.get("$ref") == root:
            node = node.changed({"$ref": "#"})
        if "$ref" in node.value and len(node.value) > 1:
            node = node.changed({"anyOf": [{"$ref": node["$ref"]}]}, without=["$ref"])
        if node.value.get("type") != "object":
            return node
        added: JsonObject = {"properties": {}}
        if is_strict is None:
            added["additionalProperties"] = False
        return node.changed({key: value for key, value in added.items() if key not in node.value})

    sent = steps.each_node(steps.with_root_inlined(schema), transformed)
    return Sent(sent, delivery=Delivery.STRICT if is_compatible else None)


def _is_strict_compatible(node: JsonObject, refused: tuple[str, ...]) -> bool:
    """Whether this part certainly lets Pydantic AI turn strict mode on by itself."""
    shape = {key: value for key, value in node.items() if key not in ("description", "properties")}
    if (
        "default" in node
        or "oneOf" in node
        or _unsupported(node, refused)
        or _is_untyped_array(node)
    ):
        return False
    if node.get("type") != "object":
        return True
    fields, required = node.get("properties", {}), node.get("required")
    if not isinstance(fields, dict) or not isinstance(required, list) or not is_known(shape):
        return False
    is_seen = all(isinstance(each, dict) for each in fields.values())
    return is_seen and not node.get("additionalProperties") and set(fields) <= set(required)


def _made_strict(node: Traced, report: RewriteFindings, refused: tuple[str, ...]) -> Traced:
    if _is_untyped_array(node.value):
        report.throws(node, "on a list of any type in strict mode. Give its items a type")
    if moved := _unsupported(node.value, refused):
        phrases = ", ".join(f"{keyword}={node.value[keyword]}" for keyword in moved)
        node = _added_to_description(steps.without(node, *moved), phrases, f"({phrases})")
    node = steps.renamed(steps.without(node, "default"), "oneOf", "anyOf")
    if node.value.get("type") == "object" and "properties" not in node.value:
        return steps.closed(node, report).changed({"required": []})
    return steps.all_required(steps.closed(node, report))


def _unsupported(node: JsonObject, refused: tuple[str, ...]) -> list[str]:
    keywords = [each for each in refused if each in node]
    if node.get("format") not in (None, *steps.OPENAI_FORMATS):
        keywords.append("format")
    if isinstance(pattern := node.get("pattern"), str) and re.search(_LOOKAROUND, pattern):
        keywords.append("pattern")
    return keywords


def _is_untyped_array(node: JsonObject) -> bool:
    items = node.get("items", {})
    is_untyped = isinstance(items, dict) and items.keys().isdisjoint(_TYPE_KEYWORDS)
    return node.get("type") == "array" and is_untyped and not node.get("prefixItems")


def _for_anthropic(
    schema: Traced, report: RewriteFindings, is_native: bool, is_strict: bool | None
) -> Traced | Sent:
    if is_native and is_strict is False:
        report.throws(
            schema, "on `NativeOutput` with `strict=False` for Anthropic. Remove `strict`"
        )
    if not (is_native or is_strict):
        return schema
    with_enums = steps.each_node(schema, steps.const_as_enum)
    sent = anthropic.python_rewrite(HELPER).apply(with_enums, "anthropic")
    return sent._replace(
        schema=steps.each_node(sent.schema, _with_enum_type), delivery=Delivery.STRICT
    )


def _with_enum_type(node: Traced) -> Traced:
    """Anthropic's SDK drops the type of an enum, and Pydantic AI puts it back."""
    declared = node.written.get("type") if "enum" in node.value else None
    return node.changed({"type": declared}) if declared else node


def _for_gemini(node: Traced) -> Traced:
    dropped = ("discriminator", "examples", "exclusiveMinimum", "exclusiveMaximum")
    node = steps.without(steps.const_as_enum(node), *dropped)
    if node.value.get("type") == "string" and isinstance(name := node.value.get("format"), str):
        return _added_to_description(
            steps.without(node, "format"), f"Format: {name}", f"(format: {name})"
        )
    return node


def _added_to_description(node: Traced, alone: str, appended: str) -> Traced:
    before = node.value.get("description", "")
    if not isinstance(before, str):
        return node
    return node.changed({"description": f"{before} {appended}" if before else alone})
