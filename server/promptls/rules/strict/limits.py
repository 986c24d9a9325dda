"""The sizes that one schema may reach.

Providers do not say how they count. Observed: the root and each definition are measured apart,
references are not followed, and only objects with `properties` are levels.
"""

import sys
from collections.abc import Iterator
from math import prod

from promptls.model.schema import DEFINITION_KEYWORDS
from promptls.model.traced import Traced
from promptls.providers.profiles import Limit
from promptls.rules.node import Node
from promptls.rules.objection import Objection
from promptls.rules.schema_walk import SchemaWalk
from promptls.rules.target_profiles import TargetProfiles

# An enum of more values than this has a limit of its own.
_LONG_ENUM = 250
_ADVICE = {
    Limit.PROPERTIES: "Ask for less in one request",
    Limit.DEPTH: "Flatten it, or move an inner object under `$defs`",
    Limit.ENUM_VALUES: "Ask for a plain string, and check it yourself",
    Limit.CHARACTERS: "Shorten them",
    Limit.LONG_ENUM_CHARACTERS: "Shorten the values",
    Limit.NESTED_ITEMS: "State the bounds in the description instead",
    Limit.OPTIONAL_IN_OBJECT: "Make some of them required",
    Limit.UNIONS_IN_OBJECT: "Give some of them a single type",
    Limit.OPTIONAL_PROPERTIES: "Make some of them required",
    Limit.UNION_PROPERTIES: "Give some of them a single type",
    Limit.STRICT_TOOLS: "Set `strict` only on the tools that need it",
}


def check_limit(
    targets: TargetProfiles, limit: Limit, count: int, node: Node | Traced
) -> list[Objection]:
    """An objection, if `count` is over any provider's limit."""
    if not (excess := targets.exceeded(limit, count)):
        return []
    threshold, restrictions = excess
    subject = node.traced if isinstance(node, Node) else node
    what = f"more than {threshold:,} {limit} (there are {count:,})"
    return [Objection("limit-exceeded", subject, restrictions, what, _ADVICE[limit])]


def exceeded_limits(walk: SchemaWalk) -> Iterator[Objection]:
    targets = walk.root.shape.targets
    if targets.has_limit(Limit.PROPERTIES):
        for limit, count in _sizes(walk):
            yield from check_limit(targets, limit, count, walk.root)
    for node in walk.nodes_with["enum"] if targets.has_limit(Limit.LONG_ENUM_CHARACTERS) else ():
        if len(node.value["enum"]) > _LONG_ENUM:
            count = _characters(node.value["enum"])
            yield from check_limit(targets, Limit.LONG_ENUM_CHARACTERS, count, node["enum"])
    for node in walk.nodes_with["maxItems"] if targets.has_limit(Limit.NESTED_ITEMS) else ():
        bounds = [
            each.value["maxItems"] for each in node.self_and_ancestors() if "maxItems" in each.value
        ]
        if len(bounds) > 1:
            count = min(prod(map(int, bounds)), sys.maxsize)
            yield from check_limit(targets, Limit.NESTED_ITEMS, count, node["maxItems"])


def _sizes(walk: SchemaWalk) -> Iterator[tuple[Limit, int]]:
    properties: dict[Node, int] = {}
    # For each object with properties: its level, and the root or definition that it is in.
    places: dict[Node, tuple[int, Node]] = {}
    characters = 0
    for node in walk.nodes_with["properties"]:
        outer = node
        while outer not in places and outer.parent and outer.keyword not in DEFINITION_KEYWORDS:
            outer = outer.parent
        level, part = places.get(outer) or (0, outer)
        places[node] = level + 1, part
        properties[part] = properties.get(part, 0) + len(node.value["properties"])
        characters += len("".join(node.value["properties"]))
    yield Limit.PROPERTIES, max(properties.values(), default=0)
    yield Limit.DEPTH, max([level for level, _ in places.values()], default=0)
    values = [value for node in walk.nodes_with["enum"] for value in node.value["enum"]]
    yield Limit.ENUM_VALUES, len(values)
    values += [node.value["const"] for node in walk.nodes_with["const"]]
    for keyword in DEFINITION_KEYWORDS if walk.root.shape.keywords else ():
        values += walk.root.value.get(keyword, ())
    yield Limit.CHARACTERS, characters + _characters(values)


def _characters(values: list[object]) -> int:
    return sum([len(value) for value in values if type(value) is str])
