"""What the Zod helpers of the npm package `openai` do to the JSON Schema that Zod 4 has written.

They require every field and remove `allOf` where that keeps the meaning. On the rest they throw.
"""

from collections.abc import Callable

from promptls.model.finding import Anchor
from promptls.model.intents import CloseObject, Fix, RequireAsNullable
from promptls.model.schema import declared_types, resolve_reference
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown, is_known
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.text.wording import code

_ANNOTATIONS = {"$comment", "default", "description", "examples", "readOnly", "title", "writeOnly"}
_ROOT_KEYWORDS = {"$schema", "$id", "definitions"}
_MERGEABLE = {*_ANNOTATIONS, "type", "properties", "required", "additionalProperties"}
_THROWN_ON = {
    *("allOf", "oneOf", "not", "if", "then", "else", "uniqueItems", "prefixItems"),
    *("additionalItems", "contains", "minContains", "maxContains", "unevaluatedItems"),
    *("contentEncoding", "contentMediaType", "contentSchema", "unevaluatedProperties"),
    *("dependencies", "dependentRequired", "dependentSchemas"),
    *("minProperties", "maxProperties", "patternProperties", "propertyNames"),
    *("$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor", "$recursiveRef"),
}
_VISITED_BY_OLD_RELEASES = ("properties", "items", "anyOf", "allOf", "definitions")
_ADVICE = {
    "allOf": "Give a value one pattern or divisor, and join objects with `.extend()`",
    "oneOf": "Use `z.union()`",
}


def make_strict(schema: Traced, report: RewriteFindings) -> Traced:
    return _StrictRewrite(schema, report).run()


def require_fields(schema: Traced, report: RewriteFindings) -> Traced:
    """What releases before 6.49 do. They require every field, and send the rest unchanged."""

    def rewrite(node: Traced) -> Traced:
        if (branches := node.get("allOf")) and len(branches.items()) == 1:
            node = node.changed(branches[0].members(), without=["allOf"])
        if node.value.get("default", True) is None:
            node = node.changed({}, without=["default"])
        if "$ref" in node.value and len(node.value) > 1:
            reason = "this version writes out a reference that has other keywords"
            report.cannot_tell(node, reason)
            return node.derived(Unknown(reason))
        return _require_all(node, _has_null_type, report)

    if schema.value.get("type") != "object":
        report_non_object_root(schema, report)
    return rewrite_where(schema, _needs_rewrite, rewrite, _VISITED_BY_OLD_RELEASES)


def report_optional_field(
    field: Traced, report: RewriteFindings, is_thrown_on: bool = True
) -> None:
    """Reports a field that is optional but not nullable."""
    is_named = field.parent is not None and field.parent.step == "properties"
    fix = Fix("Make it required and nullable", RequireAsNullable((str(field.step),)), False)
    advice = "Make it `.nullable()` instead"
    if is_thrown_on:
        how = f"on a field that is optional but not nullable. {advice}"
        report.throws(field, how, Anchor.OPTIONAL, fix if is_named else None)
    else:
        how = f"makes this field required, so the model must invent a value. {advice}"
        report.loses(field, how, Anchor.OPTIONAL, fix if is_named else None)


def report_non_object_root(root: Traced, report: RewriteFindings) -> None:
    report.throws(root, "on a root that is not an object. Wrap it in `z.object({ … })`")


class _StrictRewrite:
    def __init__(self, root: Traced, report: RewriteFindings) -> None:
        self._root = root
        self._report = report

    def run(self) -> Traced:
        self._root = root = self._concrete_root()
        if isinstance(root.value, Unknown):
            return root
        if root.value.get("type") != "object" and "allOf" not in root.value:
            report_non_object_root(root, self._report)
        return rewrite_where(root, _needs_rewrite, self._node)

    def _concrete_root(self) -> Traced:
        """The root, with a lone `$ref` or a union of one branch replaced by its target."""
        root = self._root
        for _ in range(len(root.value.get("definitions", ())) * 2 + 2):
            [keyword, *others] = root.value.keys() - _ANNOTATIONS - _ROOT_KEYWORDS or [""]
            held = root.value.get(keyword)
            if keyword == "$ref" and not others:
                inner = self._resolved(root[keyword])
            elif keyword in ("allOf", "anyOf") and not others and len(held) == 1:
                inner = root[keyword][0]
            else:
                break
            if not isinstance(inner.value, dict):
                return inner
            kept = {key: member for key, member in root.members().items() if key != keyword}
            root = inner.changed(kept)
        return root

    def _resolved(self, reference: Traced) -> Traced:
        found = resolve_reference(self._root.value, str(reference.value))
        return self._root.at(found[0]) if found else reference.derived(Unknown("it leads nowhere"))

    def _node(self, node: Traced) -> Traced:
        if isinstance(node.value.get("allOf"), list):
            node = self._without_all_of(node)
        if not isinstance(node.value, dict):
            return node
        self._report_throws(node)
        if node.value.get("default", True) is None:
            node = node.changed({}, without=["default"])
        return _require_all(node, lambda field: self._takes_null(field, ()), self._report)

    def _report_throws(self, node: Traced) -> None:
        value, throws = node.value, self._report.throws
        if "propertyNames" in value:
            throws(node["type"], "on a record. Use an array of objects with a key and a value")
        elif value.get("additionalProperties", False) is not False:
            how = "on an object that allows other keys. List the keys"
            fix = Fix("Forbid extra keys", CloseObject(), is_safe=False)
            throws(node["additionalProperties"], how, Anchor.KEY, fix)
        elif isinstance(value.get("items"), list):
            throws(node["items"], "on a tuple. Use an object with a field for each item")
        elif "$id" in value and "$schema" not in value:
            throws(node["$id"], "on an `$id` that is not at the root. Remove it", Anchor.KEY)
        elif "$ref" in value and (others := value.keys() - _ANNOTATIONS - {"$ref"}):
            keyword = min(others)
            how = f"on {code(keyword)} beside a reference. Put it on the schema that is referred to"
            throws(node[keyword], how, Anchor.KEY)
        elif keyword := next((keyword for keyword in value if keyword in _THROWN_ON), ""):
            how = f"on {code(keyword)}, which this becomes. {_ADVICE.get(keyword, 'Leave it out')}"
            throws(node[keyword], how, Anchor.KEY)

    def _takes_null(self, node: Json, references: tuple[str, ...]) -> bool:
        """True also for an unknown, so that no error is reported for it."""
        if not isinstance(node, dict):
            return True
        if reference := node.get("$ref"):
            target = resolve_reference(self._root.value, str(reference))
            is_new = reference not in references
            return is_new and (not target or self._takes_null(target[1], (*references, reference)))

        def count(keyword: str) -> int:
            return sum(self._takes_null(branch, references) for branch in node[keyword])

        return (
            ("type" not in node or "null" in declared_types(node))
            and node.get("const") is None
            and None in node.get("enum", [None])
            and "not" not in node
            and ("anyOf" not in node or count("anyOf") > 0)
            and ("oneOf" not in node or count("oneOf") == 1)
            and ("allOf" not in node or count("allOf") == len(node["allOf"]))
        )

    def _without_all_of(self, node: Traced) -> Traced:
        branches: list[Traced] = []
        for branch in node["allOf"].items():
            if isinstance(branch.value, Unknown):
                return branch
            if all(branch.value != other.value for other in branches):
                branches.append(branch)
        own = {key: member for key, member in node.members().items() if key != "allOf"}
        if own.keys() - _ANNOTATIONS - _ROOT_KEYWORDS:
            return node
        if len(branches) == 1:
            return node.rebuilt(branches[0].members() | own)
        merged = self._merged(node, list(map(self._behind_references, branches)))
        return node if merged is None else node.rebuilt(merged | own)

    def _behind_references(self, node: Traced) -> Traced:
        is_reference = isinstance(node.value, dict) and "$ref" in node.value
        return self._resolved(node["$ref"]) if is_reference else node

    def _merged(self, node: Traced, branches: list[Traced]) -> dict[str, Traced] | None:
        """Merges closed objects. The result has only the fields that all of them have."""
        if not all(isinstance(each.value, dict) for each in branches):
            return None
        objects = [each for each in branches if each.value.keys() - _ANNOTATIONS]
        if not objects or not all(_is_plain_closed_object(each.value) for each in objects):
            return None
        first, *others = (each.value["properties"] for each in objects)
        shared = [name for name in first if all(name in other for other in others)]
        required = {name for each in objects for name in each.value.get("required", ())}
        differ = any(other[name] != first[name] for other in others for name in shared)
        if (differ and is_known([first, *others])) or not required <= set(shared):
            return None
        members = {key: part for each in branches[::-1] for key, part in each.members().items()}
        fields = objects[0]["properties"]
        members["properties"] = fields.rebuilt({name: fields[name] for name in shared})
        members["required"] = node.derived([name for name in shared if name in required])
        return members


def _require_all(
    node: Traced, takes_null: Callable[[Json], bool], report: RewriteFindings
) -> Traced:
    if "properties" not in node.value:
        return node
    properties, required = node["properties"], set(node.value.get("required", ()))
    for name, field in properties.value.items():
        if name not in required and not takes_null(field):
            report_optional_field(properties[name], report)
    more = [name for name in required if isinstance(name, Unknown)]
    return node.changed({"required": [*properties.value, *more]})


def _has_null_type(node: Json) -> bool:
    if not isinstance(node, dict):
        return True
    branches = (*node.get("anyOf", ()), *node.get("oneOf", ()))
    return node.get("type") == "null" or any(map(_has_null_type, branches))


def _is_plain_closed_object(node: JsonObject) -> bool:
    is_closed = node.get("additionalProperties") is False and "properties" in node
    return is_closed and node.keys() <= _MERGEABLE


def _needs_rewrite(node: JsonObject) -> bool:
    if "properties" in node and list(node["properties"]) != node.get("required"):
        return True
    return (
        not _THROWN_ON.isdisjoint(node)
        or node.get("additionalProperties", False) is not False
        or node.get("default", True) is None
        or "$ref" in node
        or "$id" in node
    )
