"""How `@ai-sdk/google` fits a schema to Gemini's subset of OpenAPI, up to version 6 of `ai`."""

from collections.abc import Mapping

from promptls.languages.javascript.manifests import Release
from promptls.model.schema import DEFINITION_KEYWORDS, declared_types, resolve_reference
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, compact_json, is_complete, is_known
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.schemas.rewrite_steps import InliningLimit, has_type, report_emptied_map

# The first release with each behaviour, by major version, from the package's changelog.
_KEEPS_EMPTY_OBJECTS = {2: (2, 0, 50), 3: (3,)}
_INLINES_REFERENCES = {2: (2, 0, 89), 3: (3, 0, 111)}
_SPELLS_OUT_ENUMS = {2: (2, 0, 93), 3: (3, 0, 116)}

_COPIED = ("description", "required", "format", "minLength", "type", "enum")
_ENUM_TYPES = {str: "string", bool: "boolean", int: "number", float: "number"}
_RECURSION = "on recursion for Gemini. Write out the levels that you need"


class OpenApiConversion:
    def __init__(self, root: Traced, report: RewriteFindings, release: Release) -> None:
        self._root = root
        self._report = report
        self._release = release
        self._limit = InliningLimit()
        self._being_inlined: list[str] = []
        # A definition that leads back to itself. A tool with one is sent as JSON Schema instead.
        self.recursion: Traced | None = None

    def run(self, allows_recursion: bool) -> Traced:
        converted = self._convert(self._root, 0)
        if self.recursion and not allows_recursion:
            self._report.throws(self.recursion, _RECURSION)
        return converted

    def _is_at_least(self, since: Mapping[int, Release]) -> bool:
        first = since.get(self._release[0])
        return first is not None and self._release >= first

    def _convert(self, node: Traced, depth: int) -> Traced:
        if isinstance(node.value, bool):
            return node.derived({"type": "boolean", "properties": {}})
        if not isinstance(node.value, dict):
            return node
        if self._limit.is_passed(depth):
            return self._report.too_large(node)
        if "$ref" in node.value:
            return self._inline(node, depth)
        if _is_empty_object(node.value):
            return node.changed({}, without=node.value.keys() - {"type", "description"})
        report_emptied_map(node, self._report)
        members = {key: node[key] for key in _COPIED if key in node.value}
        if constant := node.get("const"):
            members.setdefault("enum", constant.derived([constant]))
        self._split_types(members)
        if "enum" in members and self._is_at_least(_SPELLS_OUT_ENUMS):
            self._spell_out_enum(members, declared_types(node.value))
        return node.rebuilt(members | self._parts(node, depth + 1))

    def _parts(self, node: Traced, depth: int) -> dict[str, Traced]:
        parts: dict[str, Traced] = {}
        if (fields := node.get("properties")) and isinstance(fields.value, dict):
            kept = {name: each for name, each in fields.members().items() if self._keeps(each)}
            parts["properties"] = fields.rebuilt(
                {name: self._convert(each, depth) for name, each in kept.items()}
            )
        for keyword in ("items", "allOf", "oneOf", "anyOf"):
            if held := node.get(keyword):
                parts[keyword] = (
                    held.rebuilt([self._convert(each, depth) for each in held.items()])
                    if isinstance(held.value, list)
                    else self._convert(held, depth)
                )
        return _nulls_as_nullable(parts)

    def _keeps(self, field: Traced) -> bool:
        if self._is_at_least(_KEEPS_EMPTY_OBJECTS) or not _is_empty_object(field.value):
            return True
        self._report.loses(field, "drops an object with no fields for Gemini. Give it a field")
        return False

    def _split_types(self, members: dict[str, Traced]) -> None:
        declared = members.get("type")
        if declared is None or not isinstance(declared.value, list):
            return
        types = [each for each in declared.items() if each.value != "null"]
        is_nullable, is_version_1 = len(types) < len(declared.value), self._release < (2,)
        if not types:
            members["type"] = declared.derived("null")
            return
        if is_nullable:
            members["nullable"] = declared.derived(True)
        if len(types) == 1 or (is_version_1 and is_nullable):
            members["type"] = types[0]
        elif not is_version_1:
            members["anyOf"] = members.pop("type").derived([{"type": each} for each in types])

    def _spell_out_enum(self, members: dict[str, Traced], declared: list[str]) -> None:
        """Gemini takes only strings in an `enum`, so other values are sent as their text."""
        choices = members["enum"]
        if not isinstance(choices.value, list) or not is_known(choices.value):
            return
        values = [each for each in choices.items() if each.value is not None]
        types = {_ENUM_TYPES.get(type(each.value)) for each in values}
        if len(types) > 1 or None in types:
            self._report.throws(choices, "on choices of mixed types for Gemini. Use only strings")
            return
        members.pop("anyOf", None)
        name = types.pop() if types else "null"
        is_integer = name == "number" and "integer" in declared and "number" not in declared
        members["type"] = choices.derived("integer" if is_integer else name)
        if not values:
            del members["enum"]
            return
        if len(values) < len(choices.value):
            members["nullable"] = choices.derived(True)
        if name != "string":
            members["format"] = choices.derived("enum")
            values = [each.derived(compact_json(each.value)) for each in values]
        members["enum"] = choices.rebuilt(values)

    def _inline(self, node: Traced, depth: int) -> Traced:
        reference, rest = node["$ref"], node.changed({}, without=["$ref"])
        if not isinstance(reference.value, str):
            return reference
        if not self._is_at_least(_INLINES_REFERENCES):
            self._report.loses(node, "drops a reference for Gemini, so this may be any value")
            return self._convert(rest, depth)
        target = resolve_reference(self._root.value, reference.value)
        if target is None or len(target[0]) != 2 or target[0][0] not in DEFINITION_KEYWORDS:
            other = "on a reference to anything but a definition, for Gemini. Write the schema out"
            self._report.throws(node, _RECURSION if reference.value == "#" else other)
            return rest
        if reference.value in self._being_inlined:
            self.recursion = node
            return rest
        definition = self._root.at(target[0])
        if isinstance(definition.value, dict):
            definition = definition.changed(rest.members())
        self._being_inlined.append(reference.value)
        converted = self._convert(definition, depth + 1)
        self._being_inlined.pop()
        return converted


def _nulls_as_nullable(members: dict[str, Traced]) -> dict[str, Traced]:
    """OpenAPI's spelling of an `anyOf` that has a null branch."""
    union = members.get("anyOf")
    branches = union.items() if union else []
    others = [each for each in branches if not has_type(each, "null")]
    if union is None or len(others) == len(branches):
        return members
    members = members | {"nullable": union.derived(True), "anyOf": union.rebuilt(others)}
    if len(others) == 1 and isinstance(others[0].value, dict):
        del members["anyOf"]
        members |= others[0].members()
    return members


def _is_empty_object(node: Json) -> bool:
    if not isinstance(node, dict) or node.get("type") != "object" or not is_complete(node):
        return False
    fields: JsonObject = node.get("properties", {})
    has_no_fields = isinstance(fields, dict) and not fields and is_complete(fields)
    return has_no_fields and node.get("additionalProperties", False) is False
