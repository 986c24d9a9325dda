"""Arrays that do not give one schema for all their items."""

from collections.abc import Iterator

from promptls.providers.profiles import Feature
from promptls.rules.node import Node, NodeShape, rule
from promptls.rules.objection import Objection
from promptls.rules.strict.constraints import FOR_TUPLES


def _lacks_items(shape: NodeShape) -> bool:
    return "array" in shape.types and shape.lacks("items")


@rule(when=lambda shape: _lacks_items(shape) and shape.targets.restricts(Feature.MISSING_ITEMS))
def missing_items(node: Node) -> Iterator[Objection]:
    advice = (
        FOR_TUPLES if "prefixItems" in node.raw_value else "Add that keyword, with the items' type"
    )
    objection = node.objection("missing-items", Feature.MISSING_ITEMS, advice)
    yield node.blame_misspelling(("items",), objection)


@rule(when=lambda shape: shape.has("items") and shape.targets.restricts(Feature.ITEMS_LIST))
def items_list(node: Node) -> Iterator[Objection]:
    if isinstance(node.value["items"], list):
        yield node.objection(
            "unsupported-keyword", Feature.ITEMS_LIST, FOR_TUPLES, key=node["items"]
        )
