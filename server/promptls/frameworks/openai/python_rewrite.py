"""What the `openai` package makes of a Pydantic model's schema before it sends it strictly."""

from collections.abc import Callable

from promptls.model.request import Rewrite
from promptls.model.schema import walk
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, Unknown
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.schemas.rewrite_steps import InliningLimit, make_rewrite, map_children

_PREFIX = "#/$defs/"
_REWRITTEN = ("properties", "items", "anyOf", "default", "$ref")
# The helper turns `oneOf` into `anyOf` only if no keyword but these holds an object or a list.
_KNOWN_TO_HELPER = {
    *("$defs", "properties", "items", "anyOf", "oneOf"),
    *("const", "default", "discriminator", "enum", "examples", "required", "type"),
}


def rewrite(helper: str) -> Rewrite:
    return make_rewrite(helper, _make_strict)


def _make_strict(schema: Traced, report: RewriteFindings, _: str) -> Traced:
    return _StrictRewrite(report).run(schema)


class _StrictRewrite:
    def __init__(self, report: RewriteFindings) -> None:
        self._report = report
        self._definitions: dict[str, Traced] = {}
        self._being_inlined: list[str] = []
        self._limit = InliningLimit()

    def run(self, schema: Traced) -> Traced:
        held = schema.get("$defs")
        self._definitions = held.members() if held else {}
        for name, definition in self._definitions.items():
            self._being_inlined = [name]
            self._definitions[name] = self._node(definition, 0)
        self._being_inlined = []
        strict = self._node(schema, 0)
        if held and isinstance(strict.value, dict):
            strict = strict.changed({"$defs": held.rebuilt(self._definitions)})
            parts = [part for _, part in walk(strict.value)]
            if any("oneOf" in part for part in parts) and all(map(_has_only_known_keywords, parts)):
                strict = self._with_any_of(strict)
        return strict

    def _node(self, node: Traced, depth: int) -> Traced:
        if not isinstance(node.value, dict):
            return node
        if self._limit.is_passed(depth):
            return self._report.too_large(node)
        if _is_left_alone(node.value):
            return node
        changes: JsonObject = {}
        if node.value.get("type") == "object" and "additionalProperties" not in node.value:
            changes["additionalProperties"] = False
        if isinstance(node.value.get("properties"), dict):
            changes["required"] = list(node.value["properties"])
        node = _map_parts(
            node, ("properties", "items", "anyOf"), lambda p: self._node(p, depth + 1)
        )
        without = ["default"] if node.value.get("default", ...) is None else []
        node = node.changed(changes, without) if changes or without else node
        return self._inline(node, depth) if "$ref" in node.value and len(node.value) > 1 else node

    def _inline(self, node: Traced, depth: int) -> Traced:
        name = str(node.value["$ref"]).removeprefix(_PREFIX)
        target = self._definitions.get(name)
        if target is None:
            return node
        if not isinstance(target.value, dict):
            return node.derived(target)
        if name in self._being_inlined:
            self._report.throws(
                node,
                "RecursionError on a recursive field that has a description or a default. "
                "Remove that, or make the field a list or nullable",
            )
            return node.rebuilt({"$ref": node["$ref"]})
        own = node.members()
        merged = own | {key: part for key, part in target.members().items() if key not in own}
        del merged["$ref"]
        self._being_inlined.append(name)
        inlined = self._node(target.rebuilt(merged), depth)
        self._being_inlined.pop()
        return inlined

    def _with_any_of(self, node: Traced, is_root: bool = True) -> Traced:
        if not isinstance(node.value, dict):
            return node
        keywords = ("$defs", "properties", "items", "anyOf", "oneOf")
        node = _map_parts(node, keywords, lambda part: self._with_any_of(part, is_root=False))
        if is_root or not self._has_distinct_tags(node.value):
            return node
        return node.changed({"anyOf": node["oneOf"]}, without=["oneOf"])

    def _has_distinct_tags(self, union: JsonObject) -> bool:
        branches, discriminator = union.get("oneOf"), union.get("discriminator")
        if not isinstance(branches, list) or not isinstance(discriminator, dict):
            return False
        name, tags = str(discriminator.get("propertyName")), {}
        for branch in branches:
            reference = branch.get("$ref") if isinstance(branch, dict) else None
            target = self._definitions.get(str(reference).removeprefix(_PREFIX))
            if target is None:
                return False
            tag = target.at(("properties", name, "const")).value
            if isinstance(tag, Unknown):
                return True  # Assume so, since an unknown must cause no error.
            tags[tag if isinstance(tag, str) else None] = reference
        return len(branches) > 1 and tags == discriminator.get("mapping")


def _is_left_alone(node: JsonObject) -> bool:
    """True for most fields, which are then quickly done."""
    return node.get("type") != "object" and node.keys().isdisjoint(_REWRITTEN)


def _map_parts(
    node: Traced, keywords: tuple[str, ...], rewrite: Callable[[Traced], Traced]
) -> Traced:
    changes = {
        keyword: rewrite(held) if keyword == "items" else map_children(held, rewrite)
        for keyword in keywords
        if (held := node.get(keyword))
    }
    return node.changed(changes) if changes else node


def _has_only_known_keywords(node: JsonObject) -> bool:
    holders = (key for key, value in node.items() if isinstance(value, dict | list))
    return "$id" not in node and _KNOWN_TO_HELPER.issuperset(holders)
