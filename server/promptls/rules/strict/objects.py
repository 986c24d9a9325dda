"""Objects whose keys are not fixed."""

from collections.abc import Iterator

from promptls.model.finding import Anchor
from promptls.model.intents import CloseObject, Fix, RequireAsNullable
from promptls.model.origin import Notation
from promptls.model.values import Unknown
from promptls.profiles import Feature
from promptls.rules.node import Node, Shape, rule
from promptls.rules.objection import Objection
from promptls.rules.spelling import for_want_of
from promptls.rules.strict.constraints import FOR_MAPS
from promptls.rules.validity.required import remedy, strays
from promptls.text.wording import code

_CLOSE = Fix("Forbid extra keys", CloseObject(), is_safe=False)


def _is_object(shape: Shape) -> bool:
    return "object" in shape.types


@rule(when=lambda shape: _is_object(shape) and shape.audience.minds(Feature.OPEN_OBJECT))
def open_object(node: Node) -> Iterator[Objection]:
    extra = node.value.get("additionalProperties")
    if extra is False or (extra is None and not node.shape.lacks("additionalProperties")):
        return
    audience = node.shape.audience
    # Closing an object that lists no properties would leave it nothing to hold.
    is_listless = node.shape.lacks("properties") and node.parent is not None
    if extra is None:
        advice = FOR_MAPS if is_listless else "Add `additionalProperties: false`"
        stances, fix = audience.on(Feature.OPEN_OBJECT), None if is_listless else _CLOSE
        objection = Objection("open-object", node.traced, stances, Feature.OPEN_OBJECT, advice)
        yield for_want_of(("additionalProperties",), node, objection._replace(fix=fix))
    elif extra in (True, {}) and not is_listless and node.value.get("properties") != {}:
        stances, what = audience.on(Feature.OPEN_OBJECT), "an object that allows extra keys"
        member, advice = node["additionalProperties"], "Write `additionalProperties: false`"
        yield Objection("open-object", member, stances, what, advice, fix=_CLOSE)
    else:
        member, stances = node["additionalProperties"], audience.on(Feature.MAP)
        yield Objection("unsupported-map", member, stances, Feature.MAP, FOR_MAPS, Anchor.KEY)


def _lists_nothing(shape: Shape) -> bool:
    return _is_object(shape) and shape.lacks("properties", "anyOf", "oneOf", "allOf", "$ref")


@rule(when=lambda shape: _lists_nothing(shape) and shape.audience.minds(Feature.EMPTY_OBJECT))
def empty_object(node: Node) -> Iterator[Objection]:
    if node.value.get("additionalProperties") is False and node.shape.lacks("patternProperties"):
        stances = node.shape.audience.on(Feature.EMPTY_OBJECT)
        advice = "List its keys, or write `properties: {}` if it is meant to come back empty"
        objection = Objection("empty-object", node.traced, stances, Feature.EMPTY_OBJECT, advice)
        yield for_want_of(("properties",), node, objection)


def _has_lists_to_match(shape: Shape) -> bool:
    return (
        (shape.has("properties") or (_is_object(shape) and shape.lacks("properties")))
        and (shape.has("required") or shape.lacks("required"))
        and shape.audience.minds(Feature.OPTIONAL_PROPERTY, Feature.UNDECLARED_REQUIRED)
    )


@rule(when=_has_lists_to_match)
def unmatched_required(node: Node) -> Iterator[Objection]:
    """`required` must name every property, and nothing else."""
    properties, required = node.value.get("properties", {}), node.value.get("required", ())
    accounted = set(required)
    if properties.keys() == accounted:
        return
    audience = node.shape.audience
    for index, name, meant in strays(node):
        accounted.add(meant)
        advice, fix = remedy(name, meant)
        stances, what = audience.on(Feature.UNDECLARED_REQUIRED), Feature.UNDECLARED_REQUIRED
        item = node["required"][index]
        objection = Objection("undeclared-required", item, stances, what, advice, fix=fix)
        yield for_want_of(("properties",), node, objection)
    # What is no schema is reported as that, and is probably no property either.
    optional = [
        name
        for name, schema in properties.items()
        if name not in accounted and isinstance(schema, (dict, bool, Unknown))
    ]
    yield from _optional(node, optional)


def _optional(node: Node, names: list[str]) -> Iterator[Objection]:
    stances = node.shape.audience.on(Feature.OPTIONAL_PROPERTY)
    if names and node.shape.lacks("required") and _is_written_out(node):
        what = "an object without `required`"
        advice = "List every property there, and allow `null` in those that may have no value"
        fix = Fix("Require every property, as nullable", RequireAsNullable(tuple(names)), False)
        objection = Objection("optional-property", node.traced, stances, what, advice, fix=fix)
        yield for_want_of(("required",), node, objection)
        return
    for name in names:
        member, what = node["properties"][name], f"the optional property {code(name)}"
        advice = "Make it required, and allow `null` if it may have no value"
        fix = Fix(f"Require {code(name)}, as nullable", RequireAsNullable((name,)), is_safe=False)
        yield Objection("optional-property", member, stances, what, advice, Anchor.OPTIONAL, fix)


def _is_written_out(node: Node) -> bool:
    """In Zod and Pydantic there is no `required` to miss: each field says that it is optional."""
    return node.traced.origin.notation not in (Notation.ZOD, Notation.PYDANTIC, Notation.DERIVED)
