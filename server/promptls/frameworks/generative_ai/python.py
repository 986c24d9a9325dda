"""What `google-generativeai` makes of a type, a dictionary or a function.

Each must fit its `Schema` class, which has few fields. What is sent is shown in JSON Schema's
spelling: `object`, not `OBJECT`.
"""

from promptls.languages.expression import Expression
from promptls.model.finding import Anchor
from promptls.model.request import WrappedSchema
from promptls.model.schema import map_subschemas
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, Unknown, is_known
from promptls.schemas.openapi import respell
from promptls.schemas.pydantic.expressions import is_type, schema_of_type
from promptls.schemas.pydantic.signatures import Signature
from promptls.schemas.rewrite_findings import RewriteFindings, add_step
from promptls.schemas.rewrite_steps import InliningLimit, make_rewrite, non_null_branches
from promptls.text.wording import code

_HELPER = "google.generativeai"
_FIELDS = (
    *("type", "format", "description", "nullable", "enum", "items", "properties", "required"),
    *("max_items", "min_items"),
)


def response_schema(given: Expression) -> WrappedSchema:
    return (
        WrappedSchema(schema_of_type(given), _FROM_TYPE)
        if is_type(given)
        else _from_dictionary(given)
    )


def declaration(tool: Expression) -> Traced:
    if signature := Signature.of(tool):
        is_plain = not signature.decorators
        return _function(signature) if is_plain else tool.unknown("its function has decorators")
    whole, given = tool.data(), tool.member("parameters")
    if given is None or not isinstance(whole.value, dict):
        return whole
    return whole.changed({"parameters": _from_dictionary(given)})


def _from_dictionary(given: Expression) -> WrappedSchema:
    return WrappedSchema(respell(_as_protobuf(given.data().as_root())), _FROM_DATA)


def _as_protobuf(node: Traced) -> Traced:
    """Protocol buffers send no empty list, and spell two fields with an underscore."""
    if not isinstance(node.value, dict):
        return node
    members = {
        key.rstrip("_") if key in ("type_", "format_") else key: member
        for key, member in node.members().items()
        if member.value != []
    }
    return map_subschemas(node.rebuilt(members), _as_protobuf)


def _function(signature: Signature) -> Traced:
    """Only the annotations are converted. A default just makes its parameter optional."""
    tool: JsonObject = {"name": signature.tool_name}
    if signature.docstring:
        tool["description"] = signature.docstring
    if signature.parameters:
        required = [each.name for each in signature.parameters if not each.default]
        annotations = [each._replace(default=None) for each in signature.parameters]
        schema = signature._replace(parameters=annotations).schema({})
        tool["parameters"] = add_step(
            WrappedSchema(schema, _FROM_TYPE),
            _HELPER,
            lambda sent, *_: sent.changed({"required": required} if required else {}),
        )
    return signature.implied(tool)


class _Conversion:
    """Inlines definitions, turns optional types into `nullable`, and drops `required`."""

    def __init__(self, schema: Traced, report: RewriteFindings) -> None:
        self._report = report
        self._definitions = held.members() if (held := schema.get("$defs")) else {}
        self._root = schema.changed({}, without=["$defs"])
        self._being_inlined: list[str] = []
        self._limit = InliningLimit()

    def run(self) -> Traced:
        converted = self._node(self._root, levels_left=2)
        _report_refused(converted, self._report)
        return converted

    def _node(self, node: Traced, levels_left: int) -> Traced:
        """The SDK resolves a reference only as a field's type, or one level inside that type."""
        if not isinstance(node.value, dict):
            return node
        if self._limit.is_passed(len(self._being_inlined)):
            return self._report.too_large(node)
        if "$ref" in node.value:
            return self._target(node, levels_left)
        changes: JsonObject = {}
        if "anyOf" in node.value:
            others = non_null_branches(node)
            if len(others) != 1:
                self._report.throws(node, "on a union. It takes only one type, or one and `None`")
                return node.derived({})
            inner = self._node(others[0], levels_left - 1)
            if not isinstance(inner.value, dict):
                return inner
            changes = inner.members() | {"nullable": True}
        if (properties := node.get("properties")) and isinstance(properties.value, dict):
            members = properties.members().items()
            changes["properties"] = properties.changed({k: self._node(v, 2) for k, v in members})
        if items := node.get("items"):
            changes["items"] = self._node(items, levels_left - 1)
        return node.changed(changes, without=("title", "additionalProperties", "required", "anyOf"))

    def _target(self, node: Traced, levels_left: int) -> Traced:
        name = str(node.value["$ref"]).rpartition("defs/")[2]
        if name not in self._definitions:
            return node.derived(Unknown("its definition is not known"))
        if name in self._being_inlined or levels_left <= 0:
            what = (
                "a recursive type"
                if name in self._being_inlined
                else "a class this deep within a type"
            )
            self._report.throws(node, f"on {what}. Use `google-genai`, which takes it")
            return node.derived({})
        self._being_inlined.append(name)
        target = self._node(self._definitions[name], levels_left=2)
        self._being_inlined.pop()
        return target


def _report_refused(node: Traced, report: RewriteFindings) -> None:
    """Reports what the class `Schema` refuses."""
    for keyword, member in node.members().items():
        # `max_items` is a field and `maxItems` is not, so the spelling that was written counts.
        if keyword not in _FIELDS and member.step not in _FIELDS:
            how = f"on {code(keyword)}, which its `Schema` lacks. Remove it, or use `google-genai`"
            report.throws(member, how, Anchor.KEY)
        elif keyword == "type" and isinstance(member.value, list):
            report.throws(member, "on a list of types. Use `nullable`")
        elif keyword == "enum" and is_known(member.value):
            if not all(isinstance(each.value, str) for each in member.items()):
                report.throws(member, "on values that are not strings")
        elif keyword == "items":
            _report_refused(member, report)
        elif keyword == "properties":
            for part in member.members().values():
                _report_refused(part, report)


def _check_data(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    _report_refused(schema, report)
    return schema


_FROM_TYPE = make_rewrite(_HELPER, lambda schema, report, _: _Conversion(schema, report).run())
_FROM_DATA = make_rewrite(_HELPER, _check_data)
