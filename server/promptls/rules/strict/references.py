"""Uses of `$ref` and definitions that a provider lacks."""

import re
from collections.abc import Iterator

from promptls.model.finding import Anchor
from promptls.model.intents import Fix, Remove, UnwrapReference
from promptls.model.schema import DEFINITION_KEYWORDS
from promptls.profiles import Feature
from promptls.profiles.keywords import CONSTRAINTS, STRUCTURE
from promptls.rules.cycles import closing_references
from promptls.rules.node import Node, Shape, rule
from promptls.rules.objection import Objection
from promptls.rules.survey import Survey
from promptls.syntax.references import Dangling, Target
from promptls.text.wording import code, listed

_URI_REFERENCE = r"([A-Za-z0-9._~:/?#\[\]@!$&'()*+,;=-]|%[0-9A-Fa-f]{2})*"


def _siblings(shape: Shape) -> list[str]:
    return [each for each in shape.keywords if each != "$ref" and each not in STRUCTURE]


@rule(when=lambda shape: shape.has("$ref") and _siblings(shape) and shape.audience.profiles)
def ref_siblings(node: Node) -> Iterator[Objection]:
    audience, siblings = node.shape.audience, _siblings(node.shape)
    if node.parent is None and audience.minds(Feature.NON_OBJECT_ROOT) and not node.shape.types:
        return  # The root's own fault covers it.
    constraints = [each for each in siblings if each in CONSTRAINTS]
    feature = Feature.CONSTRAINED_REFERENCE if constraints else Feature.ANNOTATED_REFERENCE
    blamed = siblings if audience.minds(Feature.ANNOTATED_REFERENCE) else constraints
    if not (stances := audience.on(feature)):
        return
    what = f"{listed([code(each) for each in blamed])} beside `$ref`"
    advice = "Move the `$ref` into an `anyOf` of its own"
    # Up to draft 7, a constraint beside `$ref` does nothing until it is moved.
    fix = Fix("Wrap the `$ref` in `anyOf`", UnwrapReference(), is_safe=not constraints)
    can_wrap = node.parent is not None and node.shape.lacks("anyOf")
    if not can_wrap or (constraints and not audience.minds(Feature.ANNOTATED_REFERENCE)):
        advice, can_wrap = "Write the definition out in its place", False
    subject = node[blamed[0]]
    yield Objection(
        "ref-siblings", subject, stances, what, advice, Anchor.KEY, fix if can_wrap else None
    )


def _has_both_lists(shape: Shape) -> bool:
    return all(map(shape.has, DEFINITION_KEYWORDS))


@rule(when=lambda shape: _has_both_lists(shape) and shape.audience.minds(Feature.MIXED_DEFINITIONS))
def mixed_definitions(node: Node) -> Iterator[Objection]:
    feature, advice = Feature.MIXED_DEFINITIONS, "Move them all under `$defs`"
    stances, subject = node.shape.audience.on(feature), node["definitions"]
    yield Objection("unsupported-reference", subject, stances, feature, advice, Anchor.KEY)


@rule(when=lambda shape: shape.has("$id") and shape.audience.minds(Feature.MALFORMED_ID))
def malformed_id(node: Node) -> Iterator[Objection]:
    if not re.fullmatch(_URI_REFERENCE, node.value["$id"]):
        stances, what = node.shape.audience.on(Feature.MALFORMED_ID), Feature.MALFORMED_ID
        advice, fix = "Remove it; a readable name goes in `title`", None
        if node.parent is None:
            fix = Fix("Remove `$id`", Remove(), is_safe=False)
        yield Objection("invalid-id", node["$id"], stances, what, advice, fix=fix)


def unsupported_targets(survey: Survey) -> Iterator[Objection]:
    for node, outcome in survey.references:
        reference = node.value["$ref"]
        if isinstance(outcome, Dangling) or reference == "#":
            continue
        if not reference.startswith("#"):
            feature = Feature.EXTERNAL_REFERENCE
        elif isinstance(outcome, Target) and not _is_definition(reference, outcome):
            feature = Feature.DEEP_REFERENCE
        else:
            continue
        if stances := node.shape.audience.on(feature):
            advice = "Put that schema under `$defs` at the root, and refer to `#/$defs/Name`"
            yield Objection("unsupported-reference", node["$ref"], stances, feature, advice)


def _is_definition(reference: str, target: Target) -> bool:
    pointer = target.pointer
    return len(pointer) == 2 and pointer[0] in DEFINITION_KEYWORDS and reference.startswith("#/")


def recursion(survey: Survey) -> Iterator[Objection]:
    audience = survey.root.shape.audience
    if audience.minds(Feature.RECURSION, Feature.ROOT_RECURSION):
        advice = "Write out as many levels as you need, or use a flat list with ids"
        for node, target in closing_references(survey, lambda _: True, only_in_use=True):
            feature = Feature.RECURSION if target.pointer else Feature.ROOT_RECURSION
            yield _to_recursion(node, feature, advice)
    for feature, through in (
        (Feature.ENDLESS_RECURSION, _is_required_property),
        (
            Feature.REQUIRED_RECURSION,
            lambda n: n.keyword != "properties" or _is_required_property(n),
        ),
    ):
        if audience.minds(feature):
            for node, _ in closing_references(survey, through):
                yield _to_recursion(node, feature, "Make one property on the way optional")


def _is_required_property(node: Node) -> bool:
    required = node.parent.value.get("required", ()) if node.parent else ()
    return node.keyword == "properties" and node.name in required


def _to_recursion(node: Node, feature: Feature, advice: str) -> Objection:
    stances = node.shape.audience.on(feature)
    return Objection("unsupported-recursion", node["$ref"], stances, feature, advice)
