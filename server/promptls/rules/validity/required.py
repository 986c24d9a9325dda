"""A `required` entry that names no property."""

from collections.abc import Iterator

from promptls.model.finding import Finding, Severity
from promptls.model.intents import Fix, Remove, ReplaceValue
from promptls.model.values import is_complete
from promptls.rules.node import Node, rule
from promptls.rules.objection import sentences
from promptls.rules.spelling import closest_among_few
from promptls.text.wording import code

# Their schemas describe the same object as the schema that holds them.
_BRANCHES = ("anyOf", "oneOf")
_PARTS = ("allOf", "not", "if", "then", "else", "dependentSchemas", "dependencies")
_OTHER_DECLARERS = ("$ref", "$dynamicRef", "patternProperties", *_PARTS)


@rule(when=lambda shape: shape.has("required") and shape.has("properties"))
def undeclared_required(node: Node) -> Iterator[Finding]:
    properties = node.value["properties"]
    if all(map(properties.__contains__, node.value["required"])):
        return
    for index, name, meant in undeclared_names(node):
        if not _may_be_declared_elsewhere(node, name):
            advice, fix = remedy(name, meant)
            message = sentences(f"No property is named {code(name)}", advice)
            item = node["required"][index]
            yield Finding.on(item, "undeclared-required", Severity.WARNING, message, fix=fix)


def undeclared_names(node: Node) -> Iterator[tuple[int, str, str | None]]:
    """Each entry that names none of the node's own properties, and the one that it may mean."""
    properties, required = node.value.get("properties", {}), node.value.get("required", [])
    if is_complete(properties):
        optional = sorted(properties.keys() - required)
        for index, name in enumerate(required):
            if name not in properties:
                meant = closest_among_few(name, optional)
                if meant:
                    optional.remove(meant)
                yield index, name, meant


def remedy(name: str, meant: str | None) -> tuple[str, Fix]:
    if meant:
        fix = Fix(f"Require {code(meant)}", ReplaceValue(meant), is_safe=False)
        return f"Did you mean {code(meant)}?", fix
    fix = Fix(f"Remove {code(name)} from `required`", Remove(), is_safe=False)
    return "Add it to `properties`, or remove it here", fix


def _may_be_declared_elsewhere(node: Node, name: str) -> bool:
    extra = node.raw_value.get("additionalProperties", True)
    if extra is False:
        return not node.shape.lacks("patternProperties")
    if extra is not True or not node.shape.lacks(*_BRANCHES):
        return True
    for each in node.self_and_ancestors():
        if each.keyword in _PARTS or not each.shape.lacks(*_OTHER_DECLARERS):
            return True
        properties = each.raw_value.get("properties", {})
        if not isinstance(properties, dict) or name in properties or not is_complete(properties):
            return True
        if each.keyword not in _BRANCHES:
            break
    return False
