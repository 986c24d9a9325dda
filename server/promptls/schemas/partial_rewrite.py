"""Rewriting the few parts of a schema that need it, without making each other part `Traced`."""

from collections.abc import Callable, Container
from typing import Any, TypeAlias

from promptls.model.schema import APPLICATORS, subschemas
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject

# A tree of the paths to the parts to rewrite. The key `_HERE` marks the end of a path.
_Paths: TypeAlias = dict[Any, "_Paths"]
_HERE = None


def rewrite_where(
    schema: Traced,
    applies: Callable[[JsonObject], object],
    rewrite: Callable[[Traced], Traced],
    under: Container[str] = APPLICATORS,
) -> Traced:
    """Rewrites each schema object that `applies` accepts, innermost first.

    All objects are tested before any is rewritten. Only the keywords in `under` are searched.
    """

    def find(node: Json) -> _Paths:
        if not isinstance(node, dict):
            return {}
        paths: _Paths = {_HERE: {}} if applies(node) else {}
        for (keyword, *member), part in subschemas(node):
            if keyword in under and (found := find(part)):
                paths.setdefault(keyword, {}).update({member[0]: found} if member else found)
        return paths

    def follow(part: Traced, paths: _Paths) -> Traced:
        changes = {step: follow(part[step], on) for step, on in paths.items() if step is not _HERE}
        if isinstance(part.value, list):
            return part.rebuilt([changes.get(i, item) for i, item in enumerate(part.items())])
        part = part.changed(changes) if changes else part
        return rewrite(part) if _HERE in paths else part

    return follow(schema, find(schema.value))
