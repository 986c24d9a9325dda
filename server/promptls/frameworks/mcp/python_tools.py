"""Functions that are made tools by the official SDK for Python, or by FastMCP."""

import re

from promptls.frameworks.call import LibraryCall
from promptls.frameworks.mcp import PYTHON_PACKAGES
from promptls.frameworks.mcp.listed import is_on_server, name_and_description, read_listed_tool
from promptls.frameworks.mcp.python_schemas import ServerLibrary, input_schema, output_schema
from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.values import JsonObject
from promptls.schemas.api_call import Found
from promptls.schemas.pydantic import tool_functions
from promptls.schemas.pydantic.signatures import Signature
from promptls.schemas.pydantic.type_inspection import is_annotated_as
from promptls.schemas.rewrite_findings import throwing_rewrite


def read_function(call: LibraryCall) -> Found:
    given = _function(call)
    if given is None or not is_on_server(call, _looks_like_tool(given)):
        return
    for function in given.alternatives():
        if signature := Signature.of(function):
            tool = _tool(call, signature)
        elif _is_read_elsewhere(call, function):
            continue
        else:
            tool = {"name": "tool", "inputSchema": function.unknown()}
        yield from read_listed_tool(call.site, call.implied(tool))


def _function(call: LibraryCall) -> Expression | None:
    """What is decorated, passed to the method, or passed to the decorator that it returns."""
    if call.decorated:
        return call.decorated
    arguments = call.arguments
    for first in (
        arguments.get(0, "fn"),
        *(arguments.get(None, k) for k in ("name_or_fn", "tool")),
    ):
        if first and first.text() is None and not tool_functions.applied_to(call.callee):
            return first
    return tool_functions.applied_to(call.callee) or call.result


def _looks_like_tool(function: Expression) -> bool:
    """True for a function, unless it takes a `RunContext`. Pydantic AI has a `tool` too."""
    signature = Signature.of(function)
    first = signature.parameters[:1] if signature else []
    return function.is_function and not any(is_annotated_as(e, "RunContext") for e in first)


def _is_read_elsewhere(call: LibraryCall, function: Expression) -> bool:
    """A tool object is read where it is made, and `super().tool(…)` at the override's calls."""
    makers = ("Tool", "from_function")
    is_made = any(e.is_from(*PYTHON_PACKAGES) and e.name in makers for e in function.chains())
    return is_made or call.site.text.startswith("super(")


def _server_library(call: LibraryCall) -> ServerLibrary:
    chain = next((each for each in call.chains if each.package), None)
    if chain is None:
        return ServerLibrary.UNKNOWN
    if chain.is_from("fastmcp"):
        return ServerLibrary.FASTMCP
    return (
        ServerLibrary.SDK_1
        if re.search(r"\bFastMCP\b|\.fastmcp\b", chain.package)
        else ServerLibrary.SDK_2
    )


def _tool(call: LibraryCall, signature: Signature) -> JsonObject:
    server, arguments = _server_library(call), call.arguments
    options = call.arguments.options()
    first = arguments.get(0)
    takes_function_first = first and (first.is_function or call.name != "tool")
    name = arguments.get(1 if takes_function_first else 0, "name")
    description = signature.docstring or ""
    if server is ServerLibrary.FASTMCP:
        description = tool_functions.documentation(signature.docstring).description
    tool: JsonObject = {"name": signature.tool_name, "description": description}
    if server is ServerLibrary.FASTMCP and not description:
        del tool["description"]
    tool |= name_and_description(name, arguments.get(None, "description"))
    hidden = arguments.get(None, "exclude_args")
    names = [each.text() for each in hidden.items()] if hidden else []
    # FastMCP's free-standing decorators go on methods, which are bound before they are added.
    names += ["self", "cls"] if "." not in call.site.text else []
    schema = input_schema(signature.without(lambda each: each.name in names), server)
    is_bare = call.name == "tool" and call.decorated and takes_function_first
    if is_bare and server.is_official and not any(each.is_overridden for each in call.chains):
        how = "when it is used without brackets. Write `tool()`"
        schema = WrappedSchema(schema.schema, throwing_rewrite("tool", call.implied(None), how))
    tool["inputSchema"] = signature.implied(schema)
    if output := output_schema(signature, server, options):
        tool["outputSchema"] = output
    return tool
