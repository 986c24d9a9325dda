"""The meaning of a running script's Zod schema, from the graph that `prelude/zod.js` sends."""

from functools import partial

from promptls.languages.javascript.values import External, Slot
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, unknowns
from promptls.schemas.zod import patterns
from promptls.schemas.zod.meaning import meaning
from promptls.schemas.zod.tree import Check, MetadataEntry, ZodNotModelled, ZodType
from promptls.text.source import Span


def live_meaning(nodes: list[JsonObject], site: Span) -> Traced:
    """Raises NotModelled if JSON Schema cannot express some part of the schema."""
    # A live schema has no syntax, so all of it is placed at the call that passes it.
    place = Traced(None, Origin(site, Notation.ZOD))
    call = External(site.source, place, "zod")
    slots = [Slot(site.source, place, None) for _ in nodes]
    schemas = [_unlinked(node, call, slot) for node, slot in zip(nodes, slots, strict=True)]
    by_slot = dict(zip(slots, schemas, strict=True))
    for node, schema in zip(nodes, schemas, strict=True):
        schema.parts = tuple(schemas[index] for index in node["parts"])
        schema.shape = {name: slots[index] for name, index in node["shape"].items()}
        schema.resolve = by_slot.__getitem__
        if "inner" in node:
            schema.inner = schemas[node["inner"]]
        if "rest" in node:
            schema.rest = schemas[node["rest"]]
        if "target" in node:
            schema.target = partial(schemas.__getitem__, node["target"])
    meant = meaning(schemas[0], slots[0])
    for _, unknown in unknowns(meant.value):
        raise ZodNotModelled(unknown.reason)
    return meant


def _unlinked(node: JsonObject, call: External, slot: Slot) -> ZodType:
    """The node's schema, as yet without the schemas that it holds."""
    # JSON leaves out a default of `undefined`, which only makes a field optional.
    lacks_default = node["kind"] in ("default", "prefault") and "value" not in node
    return ZodType(
        "optional" if lacks_default else node["kind"],
        (node["major"],),
        call,
        variant=node.get("variant", ""),
        value=node.get("value"),
        choices=tuple(("", value, slot) for value in node.get("values", ())),
        checks=tuple(_check(each, call) for each in node["checks"]),
        metadata={
            keyword: MetadataEntry(value, call) for keyword, value in node["metadata"].items()
        },
    )


def _check(sent: JsonObject, call: External) -> Check:
    check = Check(sent["name"], sent["value"], call, sent.get("options", {}))
    if "pattern" in sent and not patterns.standard_format_names(check):
        return check._replace(name="regex", value=sent["pattern"])
    return check
