"""What a rule sees of a schema, and what a rule is."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from promptls.model.finding import Anchor, Finding
from promptls.model.intents import Fix
from promptls.model.traced import Traced
from promptls.model.values import Json, Step
from promptls.providers.profiles import Feature
from promptls.rules.meta_schema import kind_of
from promptls.rules.objection import Objection
from promptls.rules.target_profiles import TargetProfiles

RuleResult: TypeAlias = Finding | Objection


class NodeShape(NamedTuple):
    """All that can be told of a schema object from its keys and its `type`.

    Most objects share theirs with many others, so which rules apply is decided once for a shape.
    """

    # The keywords whose values are known and of the right kind. Rules may rely on both.
    keywords: tuple[str, ...]
    # The keys whose values are unknown or of the wrong kind.
    unsure: tuple[str, ...]
    # For a keyword that is missing, the key that looks like a misspelling of it.
    misspelt: Mapping[str, str]
    types: tuple[str, ...]
    # Whether all of its keys are known.
    is_complete: bool
    draft: int
    targets: TargetProfiles

    def has(self, *keywords: str) -> bool:
        """Whether it has any of them."""
        return any(keyword in self.keywords for keyword in keywords)

    def lacks(self, *keywords: str) -> bool:
        """Whether it certainly has none of them."""
        is_unsure = not self.is_complete or any(keyword in self.unsure for keyword in keywords)
        return not is_unsure and not self.has(*keywords)


class Node:
    """A schema that the walk has reached: the root, or one within it."""

    __slots__ = ("_traced", "keyword", "name", "parent", "raw_value", "shape", "value")

    def __init__(
        self,
        raw_value: Json,
        shape: NodeShape,
        parent: Node | None,
        keyword: str,
        name: Step | None,
    ) -> None:
        self.raw_value = raw_value
        # `raw_value` without the keywords whose values are unknown or of the wrong kind.
        self.value = raw_value
        self.shape = shape
        self.parent = parent
        # The parent's keyword that holds it, and its name or index there if that holds several.
        self.keyword = keyword
        self.name = name
        self._traced: Traced | None = None

    @classmethod
    def root(cls, schema: Traced, shape: NodeShape) -> Node:
        node = cls(schema.value, shape, None, "", None)
        node._traced = schema
        return node

    @property
    def traced(self) -> Traced:
        if self._traced is None:
            assert self.parent is not None, "a root is given its schema"
            held = self.parent.traced[self.keyword]
            self._traced = held if self.name is None else held[self.name]
        return self._traced

    def __getitem__(self, keyword: str) -> Traced:
        return self.traced[keyword]

    def objection(
        self,
        rule: str,
        feature: Feature,
        advice: str,
        *,
        key: Traced | None = None,
        value: Traced | None = None,
        what: str = "",
        fix: Fix | None = None,
    ) -> Objection:
        """The objection of the providers that restrict `feature`.

        It marks a member's `key`, a `value`, or else this node.
        """
        subject, anchor = key or value or self.traced, Anchor.KEY if key else Anchor.VALUE
        restrictions = self.shape.targets.structure_restrictions(feature)
        return Objection(rule, subject, restrictions, what or feature, advice, anchor, fix)

    def misspelling(self, keyword: str) -> Traced | None:
        """The member that was meant to be `keyword`, going by its key and its value."""
        key = self.shape.misspelt.get(keyword)
        return (
            self[key] if key and kind_of(keyword, self.shape.draft).fits(self.value[key]) else None
        )

    def blame_misspelling(self, keywords: Iterable[str], objection: Objection) -> Objection:
        """Moves `objection` to a key that is a misspelling of one of `keywords`, if any is."""
        for member in filter(None, map(self.misspelling, keywords)):
            return objection._replace(rule="misspelt-keyword", subject=member, anchor=Anchor.KEY)
        return objection

    def self_and_ancestors(self) -> Iterator[Node]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class Rule(NamedTuple):
    applies: Callable[[NodeShape], object]
    check: Callable[[Node], Iterable[RuleResult]]


def rule(
    when: Callable[[NodeShape], object],
) -> Callable[[Callable[[Node], Iterable[RuleResult]]], Rule]:
    """Make a function a rule for every schema object whose shape passes `when`."""
    return lambda check: Rule(when, check)
