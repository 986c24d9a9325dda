"""Keywords that a provider refuses or ignores, always or beside certain others."""

from collections.abc import Iterator

from promptls.model.finding import Anchor
from promptls.model.intents import Fix, MoveToDescription, Remove
from promptls.model.schema import APPLICATORS
from promptls.providers.profiles import Feature, Support
from promptls.providers.profiles.keywords import ANNOTATIONS, CONSTRAINTS, KEYWORDS
from promptls.rules.node import Node, NodeShape, rule
from promptls.rules.objection import Objection
from promptls.rules.spelling import meant_keyword
from promptls.rules.strict.unions import rename_to_any_of
from promptls.rules.target_profiles import Restrictions
from promptls.text.wording import code

INTO_DESCRIPTION = "State it in the description instead"
FOR_MAPS = "List the keys in `properties`, or use an array of objects with a key and a value"
FOR_TUPLES = "Use an object with a property for each place, or one schema in `items`"

_ADVICE = {
    "oneOf": "Write `anyOf` instead",
    "allOf": "Merge its branches into one schema",
    "const": "Write an `enum` of one value instead",
    "prefixItems": FOR_TUPLES,
    "$ref": "Write the schema out in its place",
    **dict.fromkeys(("patternProperties", "propertyNames"), FOR_MAPS),
    **dict.fromkeys(
        ("not", "if", "then", "else", "dependentRequired", "dependentSchemas", "dependencies"),
        "Spell out the allowed cases, with `enum` or `anyOf`",
    ),
}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")


def move_to_description(keyword: str) -> Fix:
    return Fix(f"Move {code(keyword)} into the description", MoveToDescription(), is_safe=False)


def _restrictions(shape: NodeShape, keyword: str) -> Restrictions:
    if keyword == "format":  # It has a rule of its own, which knows the value.
        return ()
    restrictions = shape.targets.restrictions(lambda profile: profile.keyword(keyword))
    if keyword in CONSTRAINTS:
        return restrictions
    # Ignoring an annotation loses nothing.
    return tuple(
        restriction for restriction in restrictions if restriction.support is not Support.IGNORED
    )


@rule(when=lambda shape: any(_restrictions(shape, keyword) for keyword in shape.keywords))
def unsupported_keyword(node: Node) -> Iterator[Objection]:
    for keyword in node.shape.keywords:
        if restrictions := _restrictions(node.shape, keyword):
            objection = keyword_objection(node, keyword, restrictions, code(keyword))
            meant = meant_keyword(keyword)
            yield node.blame_misspelling((meant,), objection) if meant else objection


def keyword_objection(node: Node, keyword: str, restrictions: Restrictions, what: str) -> Objection:
    fix = None
    if keyword in _ADVICE:
        advice = _ADVICE[keyword]
        fix = rename_to_any_of(node) if keyword == "oneOf" else None
    elif keyword not in CONSTRAINTS:
        advice = "Remove it"
        if keyword in ANNOTATIONS or keyword == "$schema" or keyword not in KEYWORDS:
            # The draft decides what other keywords mean, and a default may make a field optional.
            is_safe = keyword in ANNOTATIONS and keyword != "default"
            fix = Fix(f"Remove {code(keyword)}", Remove(), is_safe)
    elif keyword in APPLICATORS:
        advice = "Remove it, and say in the description what it asked for"
    else:
        advice, fix = INTO_DESCRIPTION, move_to_description(keyword)
    return Objection(
        "unsupported-keyword", node[keyword], restrictions, what, advice, Anchor.KEY, fix
    )


def _conditional(shape: NodeShape) -> Iterator[tuple[str, Feature, Restrictions]]:
    """Supported keywords that lose their support here, or do with certain values."""
    suspects = {
        Feature.MIN_ITEMS_ABOVE_ONE: ("minItems",),
        Feature.BOOLEAN_BOUND: ("exclusiveMinimum", "exclusiveMaximum"),
        Feature.PREFIX_BESIDE_ITEMS: ("prefixItems",) if shape.has("items") else (),
        Feature.NON_INTEGER_BOUND: _BOUNDS if "number" in shape.types else (),
        Feature.LENGTH_BESIDE_PATTERN: (
            ("minLength", "maxLength") if shape.has("pattern", "format") else ()
        ),
    }
    for feature, keywords in suspects.items():
        for keyword in filter(shape.has, keywords):
            if restrictions := shape.targets.constraint_restrictions(feature):
                yield keyword, feature, restrictions


@rule(when=lambda shape: any(_conditional(shape)))
def conditional_keyword(node: Node) -> Iterator[Objection]:
    for keyword, feature, restrictions in _conditional(node.shape):
        value = node.value[keyword]
        if feature is Feature.MIN_ITEMS_ABOVE_ONE and value <= 1:
            continue
        objection = keyword_objection(node, keyword, restrictions, feature)
        if feature is not Feature.BOOLEAN_BOUND:
            yield objection
        elif isinstance(value, bool):
            yield objection._replace(advice="Give it the bound itself, as a number", fix=None)
