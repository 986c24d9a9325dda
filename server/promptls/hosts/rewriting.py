"""Rewriting the few parts of a schema that need it, without tracing the others."""

from collections.abc import Callable
from typing import Any

from promptls.model.schema import walk
from promptls.model.traced import Traced
from promptls.model.values import JsonObject

_HERE = None


def rewrite_where(
    schema: Traced, applies: Callable[[JsonObject], object], rewrite: Callable[[Traced], Traced]
) -> Traced:
    """Rewrites each schema object that `applies` to as it is now, innermost first."""
    ways: dict[Any, Any] = {}
    for pointer, node in walk(schema.value):
        if applies(node):
            way = ways
            for step in (*pointer, _HERE):
                way = way.setdefault(step, {})

    def follow(part: Traced, way: dict[Any, Any]) -> Traced:
        changes = {step: follow(part[step], on) for step, on in way.items() if step is not _HERE}
        if isinstance(part.value, list):
            return part.rebuilt([changes.get(i, item) for i, item in enumerate(part.items())])
        part = part.changed(changes) if changes else part
        return rewrite(part) if _HERE in way else part

    return follow(schema, ways)
