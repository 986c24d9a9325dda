"""Finding the references that close a cycle."""

from collections.abc import Callable, Iterator

from promptls.model.schema import DEFINITION_KEYWORDS
from promptls.rules.node import Node
from promptls.rules.schema_walk import SchemaWalk
from promptls.schemas.references import ReferenceTarget

_Edge = tuple[Node, ReferenceTarget]


def closing_references(
    walk: SchemaWalk, through: Callable[[Node], bool], only_in_use: bool = False
) -> Iterator[_Edge]:
    """One reference of each cycle that passes only nodes which `through` allows.

    With `only_in_use`, definitions that the root does not lead to are left out.
    """
    edges = _edges(walk, through)
    root = id(walk.root.raw_value)
    finished: set[int] = set()
    for start in [root] if only_in_use else [root, *edges]:
        if start in finished:
            continue
        # A chain of definitions may be longer than Python's stack is deep.
        path = {start: iter(edges.get(start, ()))}
        while path:
            current = next(reversed(path))
            edge = next(path[current], None)
            if edge is None:
                finished.add(path.popitem()[0])
            elif (target := id(edge[1].value)) in path:
                yield edge
            elif target not in finished:
                path[target] = iter(edges.get(target, ()))


def _edges(walk: SchemaWalk, through: Callable[[Node], bool]) -> dict[int, list[_Edge]]:
    """The references within each schema that is referred to, keyed by the `id` of its value."""
    links = [
        (node, target) for node, target in walk.references if isinstance(target, ReferenceTarget)
    ]
    wanted = {id(walk.root.raw_value), *(id(target.value) for _, target in links)}
    edges: dict[int, list[_Edge]] = {}
    for link in links:
        for node in link[0].self_and_ancestors():
            if id(node.raw_value) in wanted:
                edges.setdefault(id(node.raw_value), []).append(link)
            if node.parent is None or node.keyword in DEFINITION_KEYWORDS or not through(node):
                break
    return edges
