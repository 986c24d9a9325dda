"""Whether `thing.tool(…)` is on an MCP server or on an agent, where its origin cannot be seen."""

import re
from enum import Enum, auto

from promptls.frameworks.call import LibraryCall
from promptls.languages.expression import Expression


class ToolOwner(Enum):
    SERVER = auto()
    AGENT = auto()


def tool_owner(call: LibraryCall, function: Expression | None = None) -> ToolOwner | None:
    """None if neither the object's name nor the Python `function` that it is given tells."""
    receiver, _, _ = call.site.text.rpartition(".")
    if function and _takes_run_context(function):
        return ToolOwner.AGENT
    if re.search(r"(?i)mcp|server|srv|\bapp\b", receiver):
        return ToolOwner.SERVER
    return ToolOwner.AGENT if re.search(r"(?i)(agent|toolset)$", receiver) else None


def _takes_run_context(function: Expression) -> bool:
    from promptls.schemas.pydantic.signatures import Signature
    from promptls.schemas.pydantic.type_inspection import is_annotated_as

    signature = Signature.of(function)
    first = signature.parameters[:1] if signature else []
    return any(is_annotated_as(each, "RunContext") for each in first)
