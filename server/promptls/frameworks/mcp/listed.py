"""Tools as a server lists them, with schemas in plain JSON."""

from promptls.frameworks.bodies import each_tool, in_batch, read_variants
from promptls.frameworks.call import LibraryCall, has_receiver
from promptls.frameworks.mcp import SERVER_NAMES
from promptls.languages.expression import Expression
from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.request_tools import read_mcp_tool
from promptls.text.source import Span

_SPELLINGS = {"inputSchema": "input_schema", "outputSchema": "output_schema"}


def read_listed_tool(site: Span, tool: Traced) -> Found:
    """`tool` is an entry of the answer to `tools/list`."""
    return read_variants(tool, lambda each: read_mcp_tool(each, ApiCall(site)))


def is_on_server(call: LibraryCall, is_given_tool: bool) -> bool:
    """Whether the call is on an MCP server.

    An object of unknown origin counts if it is clearly given a tool, or is named like a server.
    """
    # An MCP server names no provider, so callers need not be searched.
    call.provider_unknowns.clear()
    if any(each.package for each in call.chains):
        return True
    return is_given_tool or has_receiver(call.site, SERVER_NAMES)


def name_and_description(name: Expression | None, description: Expression | None) -> JsonObject:
    written = {"name": name, "description": description}
    return {key: each.data() for key, each in written.items() if each}


def read_tool_class(call: LibraryCall) -> Found:
    """Python's `Tool(name=…, inputSchema=…)`."""
    options = call.arguments.options()
    if options and (options.has_unknown_members or options.member("name")):
        yield from _read_tool_object(call.site, options)


def read_handler(call: LibraryCall) -> Found:
    """JavaScript's `setRequestHandler(ListToolsRequestSchema, …)`."""
    method, handler = call.arguments.get(0), call.arguments.get(1)
    if method is None or handler is None:
        return
    is_listing = any(each.name == "ListToolsRequestSchema" for each in method.chains())
    if not is_listing and method.text() != "tools/list":
        return
    call.provider_unknowns.clear()
    answer = handler.result() or handler
    if tools := answer.member("tools"):
        for tool, batch in each_tool(tools):
            yield from in_batch(batch, _read_tool_object(call.site, tool))
    elif answer.has_unknown_members:
        yield from _read_tool_object(call.site, answer)


def read_literal(literal: Expression, site: Span) -> Found:
    """Reads an object with `name` and `inputSchema`, even if no server is seen to list it."""
    schema = literal.member("inputSchema")
    is_json_schema = schema and schema.is_object and (kind := schema.member("type")) and kind.text()
    if is_json_schema and literal.member("name"):
        yield from _read_tool_object(site, literal)


def _read_tool_object(site: Span, given: Expression) -> Found:
    tool = name_and_description(given.member("name"), given.member("description"))
    for key, snake_case in _SPELLINGS.items():
        if schema := given.member(key) or given.member(snake_case):
            tool[key] = schema.data()
    # FastMCP's own class calls the input schema `parameters`.
    if "inputSchema" not in tool and (schema := given.member("parameters")):
        tool["inputSchema"] = schema.data()
    if given.has_unknown_members:
        if "inputSchema" in tool:
            tool.setdefault("name", given.unknown())
        else:
            tool.setdefault("name", "tool")
            tool["inputSchema"] = given.unknown()
    yield from read_listed_tool(site, given.implied(tool))
