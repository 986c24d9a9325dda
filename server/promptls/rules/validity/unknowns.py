"""Reports each unknown part of a schema, so that nothing goes unchecked in silence."""

from collections.abc import Iterator

from promptls.model.finding import Finding, Severity
from promptls.model.schema import PROSE_KEYWORDS
from promptls.model.traced import Traced
from promptls.model.values import IrregularObject, Unknown, unknowns
from promptls.rules.node import Node, rule
from promptls.rules.schema_walk import SchemaWalk
from promptls.text.wording import code


@rule(when=lambda shape: shape.unsure)
def unknown_value(node: Node) -> Iterator[Finding]:
    for keyword in node.shape.unsure:
        if keyword in PROSE_KEYWORDS:
            continue
        for pointer, unknown in unknowns(node.raw_value[keyword]):
            yield _unresolved(node[keyword].at(pointer), f"This {code(keyword)}", unknown)


def unknown_schemas(walk: SchemaWalk) -> Iterator[Finding]:
    for node in walk.non_objects:
        for pointer, unknown in unknowns(node.value):
            yield _unresolved(node.traced.at(pointer), "This schema", unknown)
    for part in walk.irregular:
        if isinstance(part.value, IrregularObject) and part.value.rest:
            yield _unresolved(part, "Part of this object", part.value.rest)


def _unresolved(subject: Traced, what: str, unknown: Unknown) -> Finding:
    message = f"{what} cannot be checked because {unknown.reason}"
    return Finding.on(subject, "unresolved-schema", Severity.INFO, message)
