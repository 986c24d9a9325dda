"""Tools that are registered with `McpServer` or FastMCP, which convert their Zod schemas."""

from collections.abc import Callable
from functools import partial

from promptls.frameworks.bodies import each_tool, in_batch
from promptls.frameworks.call import LibraryCall, map_alternatives
from promptls.frameworks.mcp import zod
from promptls.frameworks.mcp.listed import is_on_server, name_and_description, read_listed_tool
from promptls.frameworks.npm_packages import is_dependency, release_of_package
from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject
from promptls.schemas.api_call import Found
from promptls.schemas.rewrite_findings import throwing_rewrite
from promptls.schemas.zod.wrapping import zod_schema, zod_shape

_VERSION_1, _VERSION_2 = "@modelcontextprotocol/sdk", "@modelcontextprotocol/server"
_ANNOTATIONS = {"title", "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"}

# Takes a schema, and whether it is the tool's input.
_Convert = Callable[[Expression, bool], Json]


def read_registration(call: LibraryCall) -> Found:
    given = call.arguments.positional
    is_certain = any(each.package for each in call.chains)
    is_given_tool = len(given) > 1 and given[-1].is_function
    is_given_tool |= any(each.member("inputSchema") for each in given[1:2])
    if not is_on_server(call, is_given_tool) or not given or (len(given) < 2 and not is_certain):
        return
    name, *others = given
    if name.is_object:
        return  # Another library's method of this name.
    if call.name == "tool" and all(each.is_from(_VERSION_2) for each in call.chains):
        how = "since version 2 of the SDK, which has no such method. Call `registerTool`"
        rewrite = throwing_rewrite("tool", call.implied(None), how)
        schema = WrappedSchema(_no_arguments(name), rewrite)
        tool = {**name_and_description(name, None), "inputSchema": schema}
    elif call.name == "tool":
        tool = _from_arguments(call, name, others)
    else:
        options = others[0] if others else name
        tool = _from_options(name, options, "inputSchema", partial(_sdk(call).convert, call.name))
    yield from read_listed_tool(call.site, call.implied(tool))


def read_app_tool(call: LibraryCall) -> Found:
    """`registerAppTool(server, name, options, handler)`."""
    name, options = call.arguments.get(1), call.arguments.get(2)
    if name and options:
        tool = _from_options(name, options, "inputSchema", partial(_sdk(call).convert, call.name))
        yield from read_listed_tool(call.site, call.implied(tool))


def read_fastmcp(call: LibraryCall) -> Found:
    given = call.arguments.get(0)
    is_own = any(each.is_from("fastmcp") for each in call.chains)
    is_given_tool = bool(given and given.member("execute"))
    if not (
        given
        and is_on_server(call, is_given_tool)
        and (is_own or is_dependency(call.callee, "fastmcp"))
    ):
        return
    if call.name == "addTools":
        tools = list(each_tool(given))
    else:
        tools = [(each, index) for index, each in enumerate(given.alternatives())]
    for options, batch in tools:
        tool = _from_options(options.member("name"), options, "parameters", zod.by_fastmcp)
        tool.setdefault("name", "tool")
        yield from in_batch(batch, read_listed_tool(call.site, options.implied(tool)))


def _sdk(call: LibraryCall) -> zod.OfficialSdk:
    if any(each.is_from(_VERSION_1, _VERSION_2) for each in call.chains):
        is_version_2 = any(each.is_from(_VERSION_2) for each in call.chains)
    else:
        is_version_2 = call.name != "tool" and is_dependency(call.callee, _VERSION_2)
    return zod.OfficialSdk(
        (2,) if is_version_2 else min(release_of_package(call.callee, _VERSION_1), (1, 99))
    )


def _from_options(
    name: Expression | None, options: Expression, input_key: str, convert: _Convert
) -> JsonObject:
    tool = name_and_description(name, options.member("description"))
    if schema := options.member(input_key):
        tool["inputSchema"] = map_alternatives(schema, lambda each: convert(each, True))
    elif options.has_unknown_members:
        tool["inputSchema"] = options.unknown()
    else:
        tool["inputSchema"] = _no_arguments(name or options, is_closed=input_key == "parameters")
    if output := options.member("outputSchema"):
        tool["outputSchema"] = map_alternatives(output, lambda each: convert(each, False))
    return tool


def _from_arguments(call: LibraryCall, name: Expression, others: list[Expression]) -> JsonObject:
    """`tool(name, description?, shape?, annotations?, handler)`."""
    # If there is no handler, the arguments are spread from a list.
    rest = others[:-1] if others else [name]
    description = rest.pop(0) if others and rest and _is_description(rest) else None
    tool = name_and_description(name, description)
    schema = rest[0] if rest else None
    if schema is None or _is_annotations(schema):
        tool["inputSchema"] = _no_arguments(name)
    else:
        tool["inputSchema"] = map_alternatives(
            schema, lambda e: _sdk(call).convert(call.name, e, True)
        )
    return tool


def _is_description(arguments: list[Expression]) -> bool:
    """A lone unknown argument counts as a schema, so that it is reported as unchecked."""
    first, *others = arguments
    if any(each.is_object or zod_schema(each) for each in first.alternatives()):
        return False
    is_text = first.text() is not None or first.definition.text[:1] in ("`", '"', "'")
    return is_text or (bool(others) and not _is_annotations(others[0]))


def _is_annotations(given: Expression) -> bool:
    keys = given.members().keys()
    return bool(keys) and keys <= _ANNOTATIONS and not zod_shape(given)


def _no_arguments(at: Expression, is_closed: bool = False) -> Traced:
    closed = {"additionalProperties": False} if is_closed else {}
    return at.implied({"type": "object", "properties": {}, **closed})
