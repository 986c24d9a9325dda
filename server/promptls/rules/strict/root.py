"""A root that is not one plain object."""

from collections.abc import Iterator

from promptls.model.finding import Anchor
from promptls.profiles import Feature
from promptls.rules.node import Node
from promptls.rules.objection import Objection
from promptls.rules.spelling import for_want_of
from promptls.rules.strict.types import add_type
from promptls.text.wording import code

_WRAP = "Wrap it in an object, as a property"
_COMBINING = ("anyOf", "oneOf", "allOf")


def invalid_root(root: Node) -> Iterator[Objection]:
    shape, value = root.shape, root.value
    if not isinstance(value, dict):
        return
    union = next((keyword for keyword in _COMBINING if keyword in value), None)
    if union and (stances := shape.audience.on(Feature.ROOT_UNION)):
        what = f"{code(union)} at the root"
        yield Objection("invalid-root", root[union], stances, what, _WRAP, Anchor.KEY)
        return
    stances, what = shape.audience.on(Feature.NON_OBJECT_ROOT), str(Feature.NON_OBJECT_ROOT)
    if value.get("type", "object") != "object":
        yield Objection("invalid-root", root["type"], stances, what, _WRAP)
    elif shape.lacks("type"):
        what, fix = 'a root without `type: "object"`', None
        if "properties" in value and (fix := add_type(root)):
            advice = fix.title
        elif "$ref" in value:
            advice = "Move the definition that it refers to up to the root"
        else:
            advice = "Describe an object and its properties"
        objection = Objection("invalid-root", root.traced, stances, what, advice, fix=fix)
        yield for_want_of(("type",), root, objection)
