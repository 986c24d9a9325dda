"""Reshaping a schema for a provider's strict mode, without changing what it means.

No constraint is dropped: one that the provider lacks is left for the rules to report.
`strict_reply.py` undoes the reshaping in a reply.
"""

from __future__ import annotations

from typing import NamedTuple

from promptls.model.request import Rewrite, Sent
from promptls.model.schema import (
    DEFINITION_KEYWORDS,
    declared_types,
    map_subschemas,
    resolve_reference,
    walk,
)
from promptls.model.traced import Traced
from promptls.model.values import (
    Json,
    JsonObject,
    Pointer,
    Unknown,
    is_complete,
    lacks,
    pointer_text,
)
from promptls.providers import profiles

# A root that is not an object is wrapped in one, as the property of this name.
WRAPPER_KEY = "value"

UNIONS = ("anyOf", "oneOf")
# Keywords whose schemas describe data. The rest (`not`, `if`, …) test it, and must not change.
_DESCRIBING = frozenset(
    {"properties", "additionalProperties", "items", "prefixItems", "additionalItems"}
    | {*UNIONS, "allOf", *DEFINITION_KEYWORDS}
)
# Beside any of these, adding "null" to `type` does not let null through.
_MAY_REJECT_NULL = frozenset({*UNIONS, "allOf", "not", "if", "const", "$ref"})
_DOCUMENT_KEYWORDS = ("$schema", "$id", *DEFINITION_KEYWORDS)


class StrictRequirements(NamedTuple):
    closed_objects: bool = False
    all_required: bool = False
    object_root: bool = False
    # Whether an object that lists no properties may stay open.
    allows_free_form: bool = False

    @classmethod
    def of(cls, provider: str) -> StrictRequirements:
        if provider not in profiles.NAMES:
            return cls()
        profile = profiles.load(provider)
        # Anthropic documents no other root, and its own SDK's helper refuses one.
        object_root = profile.needs_object_root or provider == "anthropic"
        return cls(profile.needs_closed_objects, profile.needs_all_required, object_root)


def rewrite(schema: Traced, provider: str) -> Sent:
    needs = StrictRequirements.of(provider)
    return Sent(_StrictRewrite(schema, needs).result() if any(needs) else schema)


STRICT = Rewrite("promptls", rewrite)


def without_unlisted_keys(schema: Json) -> Json:
    """Closes objects for a decoder that takes any schema, so that a model cannot invent keys."""
    needs = StrictRequirements(closed_objects=True, allows_free_form=True)
    return _StrictRewrite(Traced(schema, None), needs).result().value


def is_wrapped(root: Json, needs: StrictRequirements) -> bool:
    """Whether the root is put inside an object, because the provider takes no other root."""
    if not needs.object_root or not isinstance(root, dict):
        return False
    if any(union in root for union in UNIONS):
        return True
    if "type" in root:
        return root["type"] != "object" and not isinstance(root["type"], Unknown)
    return lacks(root, "properties")


def optional_names(node: JsonObject) -> list[str]:
    """The properties that are certainly not required."""
    properties, required = node.get("properties"), node.get("required", [])
    if not isinstance(properties, dict) or not isinstance(required, list):
        return []
    is_uncertain = "required" not in node and not is_complete(node)
    if is_uncertain or not all(isinstance(name, str) for name in required):
        return []
    listed = set(required)
    return [name for name in properties if name not in listed]


class Nullability:
    """Tells which parts of one schema accept null. An unknown part counts as accepting it."""

    def __init__(self, root: Json) -> None:
        self._root = root
        self._by_reference: dict[str, bool] = {}
        self._anchors: dict[str, tuple[Pointer, Json]] = {}

    def admits(self, node: Json) -> bool:
        if not isinstance(node, dict):
            return node is not False
        if "type" in node and "null" not in (declared_types(node) or ["null"]):
            return False
        if node.get("const") is not None and not isinstance(node["const"], Unknown):
            return False
        values = node.get("enum")
        if isinstance(values, list) and not any(type(v) in (type(None), Unknown) for v in values):
            return False
        for keyword, combine in (("anyOf", any), ("oneOf", any), ("allOf", all)):
            branches = node.get(keyword)
            if isinstance(branches, list) and not combine(map(self.admits, branches)):
                return False
        reference = node.get("$ref")
        return self._target_admits(reference) if isinstance(reference, str) else True

    def _target_admits(self, reference: str) -> bool:
        if reference not in self._by_reference:
            self._by_reference[reference] = False  # A loop of references adds nothing.
            target = resolve_reference(self._root, reference, self._anchors)
            try:
                self._by_reference[reference] = target is not None and self.admits(target[1])
            except RecursionError:
                return False  # An endless chain of references. The rules report it.
        return self._by_reference[reference]


class _StrictRewrite:
    def __init__(self, schema: Traced, needs: StrictRequirements) -> None:
        self._schema = schema
        self._needs = needs
        self._nullability = Nullability(schema.value)
        self._targets = _reference_targets(schema.value)
        self._referenced = set(self._targets.values())
        # The properties that were moved into an `anyOf` with null. References to them must follow.
        self._nested: set[Pointer] = set()

    def result(self) -> Traced:
        schema = self._node(self._schema, ())
        if not is_wrapped(self._schema.value, self._needs):
            return self._with_updated_references(schema, ())
        if () not in self._referenced:
            return _wrapped(
                self._with_updated_references(schema, ("properties", WRAPPER_KEY)), None
            )
        # `#` would now mean the wrapper, so the old root becomes a definition.
        keyword = "definitions" if "definitions" in schema.value else "$defs"
        name = "root"
        while keyword in schema.value and schema[keyword].get(name):
            name += "_"
        return _wrapped(self._with_updated_references(schema, (keyword, name)), (keyword, name))

    def _node(self, schema: Traced, at: Pointer, is_shared: bool = False) -> Traced:
        """`is_shared` is true if other schemas, as under `allOf`, describe the same object.

        They may list other properties, so this one cannot be closed.
        """
        node = schema.value
        if not isinstance(node, dict):
            return schema
        changes: dict[str, Json] = {}
        property_lists = _count_property_lists(node)
        for keyword in _DESCRIBING.intersection(node):
            shares = (is_shared or property_lists > 1) and keyword in (*UNIONS, "allOf")
            held = schema[keyword]
            inner = self._keyword_value(held, (*at, keyword), shares)
            if inner is not held:
                changes[keyword] = inner
        if _is_object(node) and not is_shared and property_lists <= ("properties" in node):
            if self._needs.all_required:
                changes |= self._requiring_all(schema, changes.get("properties"), at)
            stays_open = self._needs.allows_free_form and not node.get("properties")
            if self._needs.closed_objects and _can_close(node) and not stays_open:
                changes["additionalProperties"] = False
        return schema.changed(changes) if changes else schema

    def _keyword_value(self, held: Traced, at: Pointer, is_shared: bool) -> Traced:
        """The value of a keyword: one schema, a list of them, or a map from names to them."""
        if isinstance(held.value, list):
            items = enumerate(held.items())
            return held.rebuilt([self._node(item, (*at, i), is_shared) for i, item in items])
        if isinstance(held.value, dict) and at[-1] in ("properties", *DEFINITION_KEYWORDS):
            changes = {
                name: self._node(held[name], (*at, name))
                for name, member in held.value.items()
                if isinstance(member, dict) and (_is_object(member) or member.keys() & _DESCRIBING)
            }
            return held.changed(changes) if changes else held
        return self._node(held, at)

    def _requiring_all(self, schema: Traced, properties: Traced | None, at: Pointer) -> JsonObject:
        names = optional_names(schema.value)
        if not names:
            return {}
        properties = properties or schema["properties"]
        nullable = {
            name: self._made_nullable(properties[name], (*at, "properties", name))
            for name in names
            if not self._nullability.admits(schema.value["properties"][name])
        }
        required = schema.get("required")
        return {
            "properties": properties.changed(nullable),
            "required": required.rebuilt([*required.items(), *names]) if required else names,
        }

    def _made_nullable(self, schema: Traced, at: Pointer) -> Traced:
        node = schema.value
        # The target of a `$ref` is wrapped and not changed, or its other uses would take null too.
        if isinstance(node, dict) and at not in self._referenced:
            may_reject_null = _MAY_REJECT_NULL.intersection(node)
            if not may_reject_null and (types := declared_types(node)):
                changes = {"type": _with_item(schema["type"], "null", "null" in types)}
                if isinstance(values := node.get("enum"), list):
                    changes["enum"] = _with_item(schema["enum"], None, None in values)
                return schema.changed(changes)
            is_bare_union = may_reject_null == {"anyOf"} and not node.keys() & {"type", "enum"}
            if is_bare_union and isinstance(node["anyOf"], list):
                return schema.changed(
                    {"anyOf": _with_item(schema["anyOf"], {"type": "null"}, False)}
                )
        self._nested.add(at)
        return schema.derived({"anyOf": [schema, {"type": "null"}]})

    def _with_updated_references(self, schema: Traced, root: Pointer) -> Traced:
        """Points each `$ref` at the new place of its target. `root` is that of the old root."""
        moved = {}
        for reference, target in self._targets.items():
            if reference != "#" and not reference.startswith("#/"):
                continue  # An anchor moves with its schema.
            new_path = [] if target and target[0] in DEFINITION_KEYWORDS else list(root)
            for length, step in enumerate(target, 1):
                new_path += [step, "anyOf", 0] if target[:length] in self._nested else [step]
            if tuple(new_path) != target:
                moved[reference] = _reference_to(tuple(new_path))

        def repoint(part: Traced) -> Traced:
            part = map_subschemas(part, repoint)
            reference = part.value.get("$ref")
            if isinstance(reference, str) and reference in moved:
                return part.changed({"$ref": part["$ref"].derived(moved[reference])})
            return part

        return repoint(schema) if moved else schema


def _reference_targets(root: Json) -> dict[str, Pointer]:
    if "'$ref'" not in repr(root):  # Most schemas have none, and this is far quicker than a walk.
        return {}
    references = {each for _, node in walk(root) if isinstance(each := node.get("$ref"), str)}
    anchors: dict[str, tuple[Pointer, Json]] = {}
    found = {each: resolve_reference(root, each, anchors) for each in references}
    return {reference: target[0] for reference, target in found.items() if target}


def _wrapped(schema: Traced, definition: tuple[str, str] | None) -> Traced:
    document = {key: schema[key] for key in _DOCUMENT_KEYWORDS if key in schema.value}
    inner: Json = schema.changed({}, without=document)
    if definition:
        keyword, name = definition
        others = document.get(keyword)
        has_others = others is not None and isinstance(others.value, dict)
        definitions = others if others and has_others else schema.derived({})
        document[keyword] = definitions.changed({name: inner})
        inner = {"$ref": _reference_to(definition)}
    wrapper = {"type": "object", "properties": {WRAPPER_KEY: inner}, "required": [WRAPPER_KEY]}
    return schema.derived({**wrapper, "additionalProperties": False, **document})


def _reference_to(pointer: Pointer) -> str:
    from urllib.parse import quote

    return "#" + quote(pointer_text(pointer), safe="/$")


def _with_item(values: Traced, value: Json, is_present: bool) -> Traced:
    """One value or a list of them, as a list that holds `value` too."""
    if is_present:
        return values
    if isinstance(values.value, list):
        return values.rebuilt([*values.items(), value])
    return values.derived([values, value])


def _is_object(node: JsonObject) -> bool:
    return "properties" in node or "object" in declared_types(node)


def _count_property_lists(node: JsonObject) -> int:
    """How many lists of properties apply to the one object that `node` describes."""
    count = ("properties" in node) + ("$ref" in node)
    for keyword in (*UNIONS, "allOf"):
        if isinstance(branches := node.get(keyword), list):
            listing = sum(
                isinstance(each, dict) and _count_property_lists(each) > 0 for each in branches
            )
            count += listing if keyword == "allOf" else min(listing, 1)
    return count


def _can_close(node: JsonObject) -> bool:
    if "additionalProperties" not in node:
        return is_complete(node)
    # A map, or an object that is nothing but extra keys, would lose all of its meaning.
    return node["additionalProperties"] in (True, {}) and bool(node.get("properties"))
