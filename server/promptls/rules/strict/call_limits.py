"""Limits that all the strict schemas of one API call share. Definitions are not counted."""

from collections import defaultdict
from collections.abc import Iterator

from promptls.model.request import Request, Role
from promptls.model.schema import DEFINITION_KEYWORDS
from promptls.model.values import Json
from promptls.providers.profiles import Limit
from promptls.rules.node import Node
from promptls.rules.objection import Objection
from promptls.rules.schema_walk import SchemaWalk
from promptls.rules.strict.limits import check_limit


class CallTotals:
    def __init__(self) -> None:
        self._totals: defaultdict[tuple[object, Limit], int] = defaultdict(int)
        self._reported: set[tuple[object, Limit]] = set()

    def add(self, request: Request, walk: SchemaWalk) -> Iterator[Objection]:
        """Adds the request to the totals of its call, and objects if one first passes a limit."""
        targets = walk.root.shape.targets
        if not targets.has_limit(Limit.STRICT_TOOLS):
            return
        objects = [node for node in walk.nodes_with["properties"] if not _is_in_definition(node)]
        optional = {node: _count_optional(node) for node in objects}
        unions = {node: sum(map(_is_union, node.value["properties"].values())) for node in objects}
        counts = {
            Limit.STRICT_TOOLS: int(request.role is Role.TOOL),
            Limit.OPTIONAL_PROPERTIES: sum(optional.values()),
            Limit.UNION_PROPERTIES: sum(unions.values()),
        }
        objections = []
        for limit, count in counts.items():
            key = request.batch or id(request), limit
            self._totals[key] += count
            if key not in self._reported:
                named = request.name if limit is Limit.STRICT_TOOLS else None
                if found := check_limit(targets, limit, self._totals[key], named or walk.root):
                    self._reported.add(key)
                    objections += found
        for node in objects if not objections else ():
            objections += check_limit(targets, Limit.OPTIONAL_IN_OBJECT, optional[node], node)
            objections += check_limit(targets, Limit.UNIONS_IN_OBJECT, unions[node], node)
        yield from objections


def _is_in_definition(node: Node) -> bool:
    return any(each.keyword in DEFINITION_KEYWORDS for each in node.self_and_ancestors())


def _count_optional(node: Node) -> int:
    if node.shape.has("required") or node.shape.lacks("required"):
        return len(node.value["properties"].keys() - node.value.get("required", ()))
    return 0


def _is_union(schema: Json) -> bool:
    return isinstance(schema, dict) and ("anyOf" in schema or isinstance(schema.get("type"), list))
