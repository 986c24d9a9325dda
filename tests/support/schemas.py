"""Checking a schema that is given as a Python value."""

import json

from support.markers import analyse

STRING = {"type": "string"}
INTEGER = {"type": "integer"}
NULL = {"type": "null"}


def closed(_extra=None, /, **properties):
    """An object that every provider accepts, if it accepts the properties."""
    frame = {"type": "object", "properties": properties, "required": list(properties)}
    return frame | {"additionalProperties": False} | (_extra or {})


def array(items=STRING, **keywords):
    return {"type": "array", "items": items, **keywords}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def findings(document, **settings):
    return list(analyse(json.dumps(document, indent=1), "test.json", **settings).findings)


def definition(schema, strict=True):
    return {"name": "test", "strict": strict, "schema": schema}


def brief(found, without=""):
    """Such as `error open-object /properties/a`."""
    return [
        f"{each.severity} {each.rule} {each.pointer.removeprefix(without)}".strip()
        for each in found
    ]


def on_schema(schema, provider, strict=True, **settings):
    found = findings(definition(schema, strict), provider=provider, **settings)
    return brief(found, "/schema")


def on_property(schema, provider, root=None, strict=True, **settings):
    """Pointers count from `schema`, which is sent as the one property of a closed object."""
    found = findings(definition(closed(root, a=schema), strict), provider=provider, **settings)
    return brief(found, "/schema/properties/a")


def bare(schema, root=None):
    """The findings on `schema`, as the one property of a schema that no provider sees."""
    return findings({"type": "object", "properties": {"a": schema}} | (root or {}))


def on_bare(schema, root=None):
    return brief(bare(schema, root), "/properties/a")
