"""What `transform_schema` of Anthropic's Python SDK, and its JavaScript version, do to a schema.

Both close every object and turn `oneOf` into `anyOf`. Keywords that they do not keep are written
into the description.
"""

from promptls.languages.expression import Language
from promptls.model.request import Rewrite
from promptls.model.schema import declared_types
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown, compact_json, is_complete, unknowns
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.schemas.rewrite_steps import CLOSES_MAP, CLOSES_OBJECT, make_rewrite

KEPT_FORMATS = (
    *("date-time", "time", "date", "duration", "email"),
    *("hostname", "uri", "ipv4", "ipv6", "uuid"),
)
_COMBINERS = {"anyOf": "anyOf", "oneOf": "anyOf", "allOf": "allOf"}
_SHAPE_KEYWORDS = ("$defs", "type", "enum", "const", *_COMBINERS)

_Members = dict[str, Traced]


def python_rewrite(helper: str) -> Rewrite:
    """`helper` is the function as messages name it, such as `messages.parse`."""
    return make_rewrite(helper, _transform, Language.PYTHON)


def javascript_rewrite(helper: str) -> Rewrite:
    return make_rewrite(helper, _transform, Language.JAVASCRIPT)


def _transform(schema: Traced, report: RewriteFindings, _: str, language: Language) -> Traced:
    return _Transform(report, is_python=language is Language.PYTHON).apply(schema)


class _Transform:
    def __init__(self, report: RewriteFindings, is_python: bool) -> None:
        self._report = report
        self._is_python = is_python

    def apply(self, node: Traced) -> Traced:
        if isinstance(node.value, Unknown):
            return node
        if not isinstance(node.value, dict):
            self._report.throws(node, "on a schema that is not an object. Give it one type")
            return node
        if unknown := _unknown_shape(node.value):
            return node.derived(unknown)
        remaining, kept = node.members(), _Members()
        if definitions := self._take(remaining, "$defs"):
            kept["$defs"] = self._each_member(definitions)
        if reference := self._take(remaining, "$ref"):
            kept["$ref"] = reference
            self._keep(remaining, kept, "description")
            return node.rebuilt(kept)
        types = self._keep_shape(node, remaining, kept)
        self._keep(remaining, kept, "description")
        self._keep(remaining, kept, "title")
        if "object" in types:
            self._keep_object(node, remaining, kept)
        if "string" in types:
            self._keep_if(remaining, kept, "format", KEPT_FORMATS)
        if "array" in types:
            self._keep_array(node, remaining, kept)
        if remaining:
            kept["description"] = self._described(node, remaining, kept.get("description"))
        return node.rebuilt(kept)

    def _keep_shape(self, node: Traced, remaining: _Members, kept: _Members) -> list[str]:
        """Keeps `enum`, `const`, a union or `type`.

        Returns the types whose own keywords, such as `properties`, are to be kept too.
        """
        choices = node.value.get("enum")
        if choices and isinstance(choices, list) and all(map(_is_primitive, choices)):
            kept["enum"] = remaining.pop("enum")
        if "const" in remaining and _is_primitive(remaining["const"].value):
            kept["const"] = remaining.pop("const")
        has_literals = "enum" in kept or "const" in kept
        declared = self._take(remaining, "type")
        combiners = [
            (remaining.pop(keyword), keyword) for keyword in _COMBINERS if keyword in remaining
        ]
        if not self._is_python:
            remaining.pop("$schema", None)
        for branches, keyword in combiners:
            if isinstance(branches.value, list):
                transformed = [self.apply(branch) for branch in branches.items()]
                kept[_COMBINERS[keyword]] = branches.rebuilt(transformed)
                if not self._is_python and isinstance(node.value.get("type"), list):
                    return []
                break
        else:
            if declared and not has_literals:
                kept["type"] = declared
            elif not has_literals:
                self._report.throws(node, "on a value of any type. Give it a type, or a union")
        return [] if has_literals else declared_types(node.value)

    def _keep_object(self, node: Traced, remaining: _Members, kept: _Members) -> None:
        properties = remaining.pop("properties", None) or node.derived({})
        kept["properties"] = self._each_member(properties)
        extra = remaining.pop("additionalProperties", None)
        is_closed = extra is not None and extra.value is False
        kept["additionalProperties"] = extra if extra and is_closed else node.derived(False)
        self._keep(remaining, kept, "required")
        if is_closed or (extra and isinstance(extra.value, Unknown)) or not is_complete(node.value):
            return
        if properties.value == {} and is_complete(properties.value):
            if extra or "properties" not in node.value:
                self._report.loses(node, CLOSES_MAP)
        elif extra:
            self._report.loses(extra, CLOSES_OBJECT)

    def _keep_array(self, node: Traced, remaining: _Members, kept: _Members) -> None:
        keeps_items = self._is_python or not isinstance(node.value["type"], list)
        if keeps_items and (items := self._take(remaining, "items")):
            kept["items"] = self.apply(items)
        self._keep_if(remaining, kept, "minItems", (0, 1))

    def _each_member(self, holder: Traced) -> Traced:
        if not isinstance(holder.value, dict):
            return holder
        return holder.rebuilt({key: self.apply(part) for key, part in holder.members().items()})

    def _take(self, remaining: _Members, keyword: str) -> Traced | None:
        member = remaining.pop(keyword, None)
        return None if member and member.value is None and self._is_python else member

    def _keep(self, remaining: _Members, kept: _Members, keyword: str) -> None:
        if member := self._take(remaining, keyword):
            kept[keyword] = member

    def _keep_if(
        self, remaining: _Members, kept: _Members, keyword: str, allowed: tuple[Json, ...]
    ) -> None:
        """Keeps an allowed value. Any other moves to the end of `remaining`, as in the SDK."""
        if member := self._take(remaining, keyword):
            (kept if member.value in allowed else remaining)[keyword] = member

    def _described(self, node: Traced, remaining: _Members, description: Traced | None) -> Traced:
        before = description.value if description else None
        values = {keyword: member.value for keyword, member in remaining.items()}
        for _, unknown in unknowns([before, values]):
            return node.derived(unknown)
        spell = str if self._is_python else compact_json
        text = "{" + ", ".join(f"{key}: {spell(value)}" for key, value in values.items()) + "}"
        if before or (self._is_python and before is not None):
            text = f"{before}\n\n{text}"
        return (description or node).derived(text)


def _unknown_shape(node: dict[str, Json]) -> Unknown | None:
    """The unknown that hides the type of `node`, if any. The whole rewrite depends on the type."""
    shape = {keyword: node[keyword] for keyword in _SHAPE_KEYWORDS if keyword in node}
    for keyword, value in shape.items():
        if isinstance(value, Unknown) and keyword not in ("enum", "const"):
            return value
    if not is_complete(node) and not shape.keys() - {"$defs"} and "$ref" not in node:
        return next(unknown for _, unknown in unknowns(node))
    choices = [shape.get("enum"), shape.get("const"), shape.get("type")]
    return next((unknown for _, unknown in unknowns(choices)), None)


def _is_primitive(value: Json) -> bool:
    return not isinstance(value, dict | list)
