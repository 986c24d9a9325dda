"""Uses of `anyOf` and `allOf` that a provider lacks, although it knows the keywords."""

from collections.abc import Iterator

from promptls.model.intents import Fix, RenameKey
from promptls.model.schema import declared_types, resolve_reference
from promptls.model.values import Json, JsonObject, is_known, lacks
from promptls.providers.profiles import Feature
from promptls.providers.profiles.keywords import CONSTRAINTS
from promptls.rules.node import Node, NodeShape, rule
from promptls.rules.objection import Objection
from promptls.rules.validity.literals import identity
from promptls.text.wording import code, listed

# This bound keeps a union cheap to check, however large the objects that it refers to.
_MAX_TAGS = 50
_MERGE = "Merge its branches into one schema"


def _beside_any_of(shape: NodeShape) -> list[str]:
    """`$ref`, `oneOf` and `allOf` have objections of their own."""
    unions = ("anyOf", "oneOf", "allOf", "$ref")
    return [each for each in shape.keywords if each in CONSTRAINTS and each not in unions]


def _has_any_of_with_siblings(shape: NodeShape) -> bool:
    return shape.has("anyOf") and bool(_beside_any_of(shape))


@rule(
    when=lambda shape: (
        shape.targets.restricts(Feature.ANY_OF_SIBLING) and _has_any_of_with_siblings(shape)
    )
)
def any_of_sibling(node: Node) -> Iterator[Objection]:
    siblings = listed([code(each) for each in _beside_any_of(node.shape)])
    what, advice = f"`anyOf` beside {siblings}", f"Move {siblings} into each branch"
    feature = Feature.ANY_OF_SIBLING
    yield node.objection("unsupported-union", feature, advice, key=node["anyOf"], what=what)


@rule(when=lambda shape: shape.has("allOf") and shape.targets.profiles)
def unsupported_all_of(node: Node) -> Iterator[Objection]:
    everything = node.value["allOf"]
    branches = [each for each in everything if isinstance(each, dict)]
    is_several = sum(isinstance(each, (dict, bool)) for each in everything) > 1
    uses = {
        Feature.SEVERAL_ALL_OF: is_several,
        Feature.CONFLICTING_ALL_OF: _conflict(branches),
        Feature.NESTED_ALL_OF: is_several
        and any(not {"$ref", "anyOf", "allOf"}.isdisjoint(each) for each in branches),
        Feature.CONSTRAINING_ALL_OF: any(
            {"properties", "enum", "$ref"}.isdisjoint(each)
            and any(key in CONSTRAINTS and key != "type" for key in each)
            and is_known(each)
            for each in branches
        ),
    }
    for feature, is_used in uses.items():
        if is_used:
            yield node.objection("unsupported-union", feature, _MERGE, key=node["allOf"])


def _conflict(branches: list[JsonObject]) -> bool:
    for allowed in _types, _literals:
        sets = [found for each in branches if (found := allowed(each))]
        if sets and not set.intersection(*sets):
            return True
    return False


def _types(schema: JsonObject) -> set[object]:
    """The types that the schema allows. Empty if they are not known."""
    types: set[object] = set(declared_types(schema) if is_known(schema.get("type")) else ())
    return types | {"integer"} if "number" in types else types


def _literals(schema: Json) -> set[object]:
    """The values that the schema allows. Empty if they are not known."""
    if not isinstance(schema, dict):
        return set()
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    return set(map(identity, values)) if isinstance(values, list) and is_known(values) else set()


def rename_to_any_of(node: Node) -> Fix | None:
    """Safe where no value can match two branches, as in a discriminated union."""
    if not node.shape.lacks("anyOf"):
        return None
    *_, root = node.self_and_ancestors()
    branches = [_followed(branch, root.raw_value) for branch in node.value["oneOf"]]
    is_safe = all(map(_is_plain, branches)) and _exclude_each_other(branches)
    return Fix("Write `anyOf`", RenameKey("anyOf"), is_safe)


def _is_plain(schema: Json) -> bool:
    """Whether its `type` and values are final: `nullable` adds to them, and `$ref` may override."""
    return isinstance(schema, dict) and lacks(schema, "nullable") and lacks(schema, "$ref")


def _exclude_each_other(branches: list[JsonObject]) -> bool:
    if _are_disjoint(list(map(_types, branches))) or _are_disjoint(list(map(_literals, branches))):
        return True
    tags = list(map(_tags, branches))
    return any(_are_disjoint([each.get(name, set()) for each in tags]) for name in tags[0])


def _followed(branch: Json, root: Json) -> Json:
    reference = branch.get("$ref") if isinstance(branch, dict) else None
    if not isinstance(reference, str):
        return branch
    is_followed = reference.startswith("#/") and lacks(branch, "nullable")
    found = resolve_reference(root, reference) if is_followed else None
    return found and found[1]


def _tags(branch: JsonObject) -> dict[str, set[object]]:
    """The values that the branch allows for each of its first required properties."""
    properties, required = branch.get("properties"), branch.get("required")
    if branch.get("type") != "object" or not isinstance(properties, dict):
        return {}
    names = required[:_MAX_TAGS] if isinstance(required, list) else ()
    tags = {name: properties.get(name) for name in names if isinstance(name, str)}
    return {name: _literals(tag) for name, tag in tags.items() if _is_plain(tag)}


def _are_disjoint(sets: list[set[object]]) -> bool:
    return all(sets) and len(set().union(*sets)) == sum(map(len, sets))
