"""Checks what a test case expects against the schema of the reply.

It reports only what no valid reply could match. A keyword that it does not know allows anything.
"""

import operator
from collections.abc import Iterator

from promptls.model.finding import Anchor, Finding, Severity
from promptls.model.schema import declared_types, resolve_reference
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, compact_json, is_complete, is_known
from promptls.readers.cases.parsing import INVALID_CASE, rename_fix
from promptls.readers.reading_builder import ReadingBuilder
from promptls.text.wording import code, listed

_TYPES = {str: "string", bool: "boolean", list: "array", type(None): "null"}
# For each keyword: the type that it limits, and how a value or its length must compare.
_BOUNDS = {
    "minimum": ("number", operator.ge),
    "maximum": ("number", operator.le),
    "exclusiveMinimum": ("number", operator.gt),
    "exclusiveMaximum": ("number", operator.lt),
    "minLength": ("string", operator.ge),
    "maxLength": ("string", operator.le),
    "minItems": ("array", operator.ge),
    "maxItems": ("array", operator.le),
}
_MORE_PROPERTIES = {"patternProperties", "allOf", "if", "dependentSchemas", "$dynamicRef"}
_MOST_LISTED = 8


class ExpectationChecker:
    def __init__(self, root: Json, builder: ReadingBuilder) -> None:
        self._root = root
        self._builder = builder

    def check_value(self, expected: Traced | None) -> None:
        if expected:
            self._check(expected, [self._root])

    def check_schema(self, schema: Traced | None, within: list[Json] | None = None) -> None:
        """Checks only the field names in `expect-schema`, where a misspelt one would pass."""
        shapes = self._alternatives(within or [self._root]) if schema else None
        if schema is None or shapes is None:
            return
        if items := schema.get("items"):
            self.check_schema(items, _item_schemas(shapes))
        if properties := schema.get("properties"):
            for member, schemas in self._fields(properties, shapes):
                self.check_schema(member, schemas)

    def _check(self, expected: Traced, schemas: list[Json]) -> None:
        """The value must fit one of `schemas`."""
        if (shapes := self._alternatives(schemas)) is None:
            return
        value = expected.value
        choices = [each for shape in shapes for each in _choices(shape) or ()]
        if words := [each for each in choices if isinstance(each, str)]:
            self._builder.complete_value_with(expected, words)
        fitting = [shape for shape in shapes if not _violated_keyword(value, shape)]
        if not fitting:
            self._builder.error(expected, INVALID_CASE, _mismatch_message(value, shapes, choices))
        elif isinstance(value, list):
            for item in expected.items():
                self._check(item, _item_schemas(fitting))
        elif isinstance(value, dict):
            for member, own in self._fields(expected, fitting):
                # A null also stands for a field that is absent.
                may_lack = any(not _requires(shape, str(member.step)) for shape in fitting)
                if member.value is not None or not may_lack:
                    self._check(member, own)

    def _fields(
        self, names: Traced, shapes: list[JsonObject]
    ) -> Iterator[tuple[Traced, list[Json]]]:
        """Each member, with the schemas that its field may have. Other members are reported."""
        shapes = [each for each in shapes if "object" in (declared_types(each) or ["object"])]
        known = [*dict.fromkeys(name for shape in shapes for name in _properties(shape))]
        self._builder.complete_keys_with(names, known)
        for name, member in names.members().items():
            found = [each for shape in shapes for each in _field_schemas(shape, name)]
            if found:
                yield member, found
                continue
            advice, fix = rename_fix(name, [each for each in known if each not in names.value])
            is_closed = all(shape.get("additionalProperties") is False for shape in shapes)
            severity = Severity.ERROR if is_closed else Severity.WARNING
            message = f"The schema has no field {code(name)} here{advice}"
            self._builder.found.append(
                Finding.on(member, INVALID_CASE, severity, message, Anchor.KEY, fix)
            )

    def _alternatives(self, schemas: list[Json]) -> list[JsonObject] | None:
        """The alternatives, with references and unions followed. None if any is not known."""
        shapes, pending, seen = [], list(schemas), set()
        for node in pending:
            if not isinstance(node, dict) or not is_complete(node):
                return None
            if id(node) in seen:
                continue
            seen.add(id(node))
            branches = node.get("anyOf", node.get("oneOf"))
            if "$ref" not in node and branches is None:
                shapes.append(node)
            elif "properties" in node:  # Its own fields come on top of those of its branches.
                return None
            elif "$ref" in node:
                target = resolve_reference(self._root, str(node["$ref"]))
                pending.append(target and target[1])
            else:
                pending += branches if isinstance(branches, list) else [None]
        return shapes or None


def _properties(shape: JsonObject) -> JsonObject:
    properties = shape.get("properties")
    return properties if isinstance(properties, dict) else {}


def _field_schemas(shape: JsonObject, name: str) -> list[Json]:
    """Empty if the object has no such field. `True` is a schema that allows anything."""
    properties, others = _properties(shape), shape.get("additionalProperties")
    if name in properties:
        return [properties[name]]
    if not properties or not is_complete(properties) or _MORE_PROPERTIES & shape.keys():
        return [True]
    return [] if others is None or others is False else [others]


def _item_schemas(shapes: list[JsonObject]) -> list[Json]:
    return [True if "prefixItems" in shape else shape.get("items", True) for shape in shapes]


def _requires(shape: JsonObject, name: str) -> bool:
    return isinstance(required := shape.get("required"), list) and name in required


def _choices(shape: JsonObject) -> list[Json] | None:
    choices = [shape["const"]] if "const" in shape else shape.get("enum")
    return choices if isinstance(choices, list) and is_known(choices) else None


def _type_of(value: Json) -> str:
    return "object" if isinstance(value, dict) else _TYPES.get(type(value), "number")


def _has_type(value: Json, shape: JsonObject) -> bool:
    types, own = declared_types(shape), _type_of(value)
    is_whole = own == "number" and value % 1 == 0
    is_open = not types or not is_known(shape["type"])
    return is_open or own in types or (is_whole and "integer" in types)


def _violated_keyword(value: Json, shape: JsonObject) -> str | None:
    """The keyword that forbids the value."""
    if not _has_type(value, shape):
        return "type"
    # An expected object names only some of its fields, so it need not equal a choice.
    choices = None if isinstance(value, dict | list) else _choices(shape)
    if choices is not None and value not in choices:
        return "enum"
    for keyword, (kind, holds) in _BOUNDS.items():
        bound: Json = shape.get(keyword)
        if _type_of(value) == kind and type(bound) in (int, float):
            size = value if kind == "number" else len(value)
            if not holds(size, bound):
                return keyword
    return None


def _mismatch_message(value: Json, shapes: list[JsonObject], choices: list[Json]) -> str:
    opening = f"No valid reply has {code(compact_json(value))} here"
    shape = next((each for each in shapes if _has_type(value, each)), None)
    if shape is None:
        types = dict.fromkeys(name for each in shapes for name in declared_types(each))
        needs_quotes = "string" in types and _type_of(value) in ("number", "boolean")
        advice = ". Put it in quotes" if needs_quotes else ""
        return f"{opening}: the schema wants {listed([*map(code, types)], 'or')}{advice}"
    keyword = str(_violated_keyword(value, shape))
    if keyword != "enum":
        return f"{opening}: the schema has {code(f'{keyword}: {shape[keyword]}')}"
    shown = [code(compact_json(each)) for each in choices[:_MOST_LISTED]]
    shown += ["others"] * (len(choices) > _MOST_LISTED)
    return f"{opening}: the schema allows {listed(shown or ['nothing'], 'or')}"
