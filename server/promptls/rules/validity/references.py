"""References that lead nowhere, or round in a circle."""

from collections.abc import Iterator

from promptls.model.finding import Finding, Severity
from promptls.model.intents import Fix, ReplaceValue
from promptls.model.schema import definitions
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.rules.cycles import closing_references
from promptls.rules.schema_walk import SchemaWalk
from promptls.rules.spelling import closest_among_few
from promptls.schemas.references import DanglingReference, ReferenceTarget
from promptls.text.wording import code

# They apply their schemas to the value itself, not to a part of it.
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if")


def unresolved_references(walk: SchemaWalk) -> Iterator[Finding]:
    faulty = [
        (node["$ref"], outcome)
        for node, outcome in walk.references
        if outcome and not (isinstance(outcome, ReferenceTarget) and _may_be_schema(outcome.value))
    ]
    root = walk.resolver.document.value
    known = dict(definitions(root)) if faulty else {}
    for reference, outcome in faulty:
        address = reference.value
        name = address.replace("#", "/").rpartition("/")[2]
        meant = known.get(name)
        if isinstance(outcome, DanglingReference):
            if address.startswith("#"):
                meant = meant or known.get(closest_among_few(name, known) or "")
            yield _dangling(reference, outcome.reason, meant)
        elif isinstance(outcome, ReferenceTarget):
            yield _dangling(reference, "what is there is not a schema", None)
        elif meant and meant.endswith(address) and root.keys().isdisjoint(("$id", "id")):
            yield _dangling(reference, "a reference within the schema starts with `#`", meant)
        else:
            message = f"{code(address)} cannot be checked because it is no file of this project"
            yield Finding.on(reference, "unresolved-schema", Severity.INFO, message)


def _dangling(reference: Traced, reason: str, meant: str | None) -> Finding:
    message, fix = f"{code(reference.value)} leads nowhere: {reason}", None
    if meant and meant != reference.value:
        message += f". Did you mean {code(meant)}?"
        fix = Fix(f"Refer to {code(meant)}", ReplaceValue(meant), is_safe=False)
    return Finding.on(reference, "dangling-ref", Severity.ERROR, message, fix=fix)


def _may_be_schema(value: Json) -> bool:
    return isinstance(value, (dict, bool, Unknown))


def reference_loops(walk: SchemaWalk) -> Iterator[Finding]:
    for node, _ in closing_references(walk, through=lambda node: node.keyword in _IN_PLACE):
        message = "This reference comes back to itself with no property or item in between"
        yield Finding.on(node["$ref"], "ref-loop", Severity.ERROR, message)
