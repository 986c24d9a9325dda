"""The single walk over a schema. It runs each object's rules, and collects nodes for others."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from promptls.model.schema import (
    APPLICATORS,
    HOLDS_SCHEMA_MAP,
    declared_types,
)
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Step, is_complete
from promptls.rules.meta_schema import kind_of
from promptls.rules.node import Node, NodeShape, Rule, RuleResult
from promptls.rules.spelling import meant_keyword
from promptls.rules.target_profiles import TargetProfiles
from promptls.schemas.references import ReferenceResolver, Resolution

# The rules on a whole schema look up the nodes that have these.
_INDEXED_KEYWORDS = ("properties", "enum", "const", "maxItems", "$ref", "$id", "id")


class WalkOptions:
    """What a walk looks for, and for whom. Made by `walk_options`, so that it can key a cache."""

    def __init__(self, rules: tuple[Rule, ...], draft: int, targets: TargetProfiles) -> None:
        self.rules = rules
        self.draft = draft
        self.targets = targets
        self.non_object_shape = NodeShape((), (), {}, (), False, draft, targets)


walk_options = cache(WalkOptions)


class _NodePlan(NamedTuple):
    """What the walk does at each object that has certain keywords and types."""

    shape: NodeShape
    # For each keyword, the test of whether its value is of the right kind.
    kinds: tuple[tuple[str, Callable[[Json], bool]], ...]
    checks: tuple[Callable[[Node], Iterable[RuleResult]], ...]
    indexed: tuple[str, ...]
    # The keywords that hold more schemas, each with the options for those.
    inner: tuple[tuple[str, WalkOptions], ...]
    has_nothing_to_do: bool


@lru_cache(maxsize=2048)
def _plan(
    options: WalkOptions,
    keywords: tuple[str, ...],
    types: str | tuple[str, ...],
    is_complete: bool = True,
    unsure: tuple[str, ...] = (),
) -> _NodePlan:
    rules, draft, targets = options.rules, options.draft, options.targets
    names = (types,) if isinstance(types, str) else types
    meant = {meant_keyword(key): key for key in keywords}
    misspelt = {each: key for each, key in meant.items() if each and each not in keywords + unsure}
    shape = NodeShape(keywords, unsure, misspelt, names, is_complete, draft, targets)
    declared = types if isinstance(types, str) else list(types)
    is_type_right = kind_of("type", draft).fits(declared)
    untested = [each for each in keywords if each != "type" or not is_type_right]
    kinds = tuple((each, kind_of(each, draft).fits) for each in untested)
    checks = tuple(rule.check for rule in rules if rule.applies(shape))
    indexed = tuple(each for each in keywords if each in _INDEXED_KEYWORDS)
    holders = (each for each in keywords if each in APPLICATORS)
    inner = tuple(
        (each, walk_options(rules, draft, targets.reading_under(each))) for each in holders
    )
    return _NodePlan(shape, kinds, checks, indexed, inner, not (checks or indexed or inner))


def _plan_if_well_formed(value: Json, options: WalkOptions) -> _NodePlan | None:
    """The fast path, for a plain object whose values are all of the right kind."""
    if type(value) is not dict:
        return None
    types = value.get("type", ())
    if type(types) is list and all(type(each) is str for each in types):
        types = tuple(types)
    elif type(types) is not str:
        types = ()
    plan = _plan(options, tuple(value), types)
    for keyword, fits in plan.kinds:
        if not fits(value[keyword]):
            return None
    return plan


class SchemaWalk:
    """One schema, walked: a whole document of `resolver`, or a part of it."""

    def __init__(self, schema: Traced, options: WalkOptions, resolver: ReferenceResolver) -> None:
        self.resolver = resolver
        self.results: list[RuleResult] = []
        # For each indexed keyword, the objects that have it, outermost first.
        self.nodes_with: dict[str, list[Node]] = {keyword: [] for keyword in _INDEXED_KEYWORDS}
        # What stands where a schema belongs and is neither an object nor `false`.
        self.non_objects: list[Node] = []
        # Schema objects, and maps of schemas, that have repeated or unknown keys.
        self.irregular: list[Traced] = []
        self.root = Node.root(schema, options.non_object_shape)
        if plan := _plan_if_well_formed(schema.value, options):
            self.root.shape = plan.shape
            self._enter(self.root, plan)
        else:
            self._visit_irregular(self.root, options)
        identified = self.nodes_with["$id"] + self.nodes_with["id"]
        has_inner_ids = schema is not resolver.document or any(node.parent for node in identified)
        self.references: list[tuple[Node, Resolution]] = [
            (node, resolver.resolve(node.raw_value, has_inner_ids))
            for node in self.nodes_with["$ref"]
        ]

    def _visit_irregular(self, node: Node, options: WalkOptions) -> None:
        """The slow path, for a non-object, or an object with unknown or malformed parts."""
        raw = node.raw_value
        if not isinstance(raw, dict):
            is_names = node.keyword == "dependencies" and isinstance(raw, list)
            if raw is not False and not is_names:
                self.non_objects.append(node)
            return
        if type(raw) is not dict:
            self.irregular.append(node.traced)
        sure: JsonObject = {k: v for k, v in raw.items() if kind_of(k, options.draft).fits(v)}
        unsure = tuple([key for key in raw if key not in sure])
        plan = _plan(options, tuple(sure), tuple(declared_types(sure)), is_complete(raw), unsure)
        node.value, node.shape = sure, plan.shape
        self._enter(node, plan)

    def _enter(self, node: Node, plan: _NodePlan) -> None:
        for check in plan.checks:
            self.results += check(node)
        for keyword in plan.indexed:
            self.nodes_with[keyword].append(node)
        for keyword, options in plan.inner:
            held = node.value[keyword]
            members: Iterable[tuple[Step | None, Json]]
            if keyword in HOLDS_SCHEMA_MAP:
                if type(held) is not dict:
                    self.irregular.append(node[keyword])
                members = held.items()
            elif held is False:
                continue
            else:
                members = enumerate(held) if type(held) is list else [(None, held)]
            for name, inner in members:
                inner_plan = _plan_if_well_formed(inner, options)
                if inner_plan is None:
                    self._visit_irregular(
                        Node(inner, options.non_object_shape, node, keyword, name), options
                    )
                elif not inner_plan.has_nothing_to_do:
                    self._enter(Node(inner, inner_plan.shape, node, keyword, name), inner_plan)
