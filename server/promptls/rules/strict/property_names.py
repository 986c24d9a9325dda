"""Keys that a provider does not allow."""

from collections.abc import Iterator
from functools import cache

from promptls.model.finding import Anchor
from promptls.providers.profiles import NameRule, Profile
from promptls.rules.names import name_problem
from promptls.rules.node import Node, NodeShape, rule
from promptls.rules.objection import Objection
from promptls.rules.target_profiles import Restriction, TargetProfiles
from promptls.text.wording import code


def _has_rule(shape: NodeShape) -> bool:
    return any("parameter" in profile.names for profile in shape.targets.profiles)


@cache
def _name_rules(targets: TargetProfiles, kind: str) -> list[tuple[Restriction, NameRule]]:
    def rule_of(profile: Profile) -> NameRule:
        return profile.names.get(kind) or NameRule()

    restrictions = targets.enforced_restrictions(lambda profile: rule_of(profile).fact)
    return [(each, rule_of(each.profile)) for each in restrictions]


@rule(when=lambda shape: shape.has("properties") and _has_rule(shape))
def invalid_property_name(node: Node) -> Iterator[Objection]:
    kind = "property" if node.parent else "parameter"
    for restriction, name_rule in _name_rules(node.shape.targets, kind):
        for name in node.value["properties"]:
            if fault := name_problem(name, name_rule):
                member, what = node["properties"][name], f"the property name {code(name)}"
                yield Objection(
                    "invalid-property-name", member, (restriction,), what, fault, Anchor.KEY
                )
