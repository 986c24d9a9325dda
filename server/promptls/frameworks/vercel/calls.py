"""The calls of Vercel's AI SDK, which name no provider's fields."""

from collections.abc import Callable
from functools import partial

from promptls.frameworks.bodies import in_batch, read_schema, unresolved_request
from promptls.frameworks.call import LibraryCall, has_unknown_origin, map_alternatives
from promptls.frameworks.npm_packages import release_of_package
from promptls.frameworks.vercel import strictness
from promptls.frameworks.vercel.models import api_of
from promptls.frameworks.vercel.rewrite import GOOGLE, SendOptions
from promptls.frameworks.vercel.zod import choice_among, sent_schema, under_wrong_key
from promptls.languages.expression import Expression
from promptls.model.origin import Notation, Origin
from promptls.model.request import Delivery, Request, Role, WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.api_call import ApiCall, Found

# The methods of `Output` that take a schema, and the option that holds it.
_OUTPUTS = {"object": "schema", "array": "element", "choice": "options"}
_PACKAGES = ("ai", "@ai-sdk")


def read_object_call(call: LibraryCall) -> Found:
    options = call.options()
    if options is None:
        return
    mode = options.member("output")
    kind = mode.text() if mode else "object"
    schema = options.member("enum" if kind == "enum" else "schema")
    if mode and kind is None:
        yield unresolved_request(Role.RESPONSE, mode, call.api)
    elif schema:
        labels = options.member("schemaName"), options.member("schemaDescription")
        yield from _read_response(call, options, schema, kind or "", labels)
    elif options.has_unknown_members and kind != "no-schema":
        yield unresolved_request(Role.RESPONSE, options, call.api)


def read_text_call(call: LibraryCall) -> Found:
    options = call.options()
    if options is None:
        return
    for given in filter(None, map(options.member, ("output", "experimental_output"))):
        for output in given.alternatives():
            yield from _read_output(call, output, options)
    if tools := options.member("tools"):
        api = api_of(call, options.member("model"))
        yield from read_tool_set(tools, partial(_read_tool, call, options, api))


def read_tool_helper(call: LibraryCall) -> Found:
    tool = call.arguments.get(0)
    return _read_tool(call, None, api_of(call, None), tool, None) if tool else iter(())


def read_output_helper(call: LibraryCall) -> Found:
    return _read_output(call, call.result, None)


def read_tool_set(tools: Expression, read: Callable[[Expression, Traced | None], Found]) -> Found:
    """An object of tools. `read` gets each tool, and its key if that is known."""
    for index, each in enumerate(tools.alternatives()):
        yield from in_batch(index, _read_named_tools(each, read))


def _read_named_tools(
    tools: Expression, read: Callable[[Expression, Traced | None], Found]
) -> Found:
    for key, member in tools.members().items():
        span = member.key or member.span
        name = Traced(key, Origin(span, Notation.DERIVED, key=span))
        for index, tool in enumerate(member.alternatives()):
            yield from in_batch((key, index) if index else None, read(tool, name))
    for position, unnamed in enumerate(tools.items()):
        for tool in unnamed.alternatives():
            yield from in_batch(position, read(tool, None))


def _read_tool(
    call: LibraryCall,
    options: Expression | None,
    api: ApiCall,
    tool: Expression,
    name: Traced | None,
) -> Found:
    for chain in tool.chains():
        if chain.is_from(*_PACKAGES) and not has_unknown_origin(chain):
            given = chain.arguments and chain.arguments.get(0)
            if chain.name not in ("tool", "dynamicTool") or not given:
                return  # A provider's built-in tool has no schema of the author's.
            tool = given
    major = strictness.major_version(call)
    key, other_key = ("parameters", "inputSchema") if major < 5 else ("inputSchema", "parameters")
    schema = tool.member(key) or tool.member(other_key)
    if schema is None:
        if tool.has_unknown_members:
            yield unresolved_request(Role.TOOL, tool, api)
        return
    description = tool.member("description")
    read = partial(
        _requests,
        call,
        Role.TOOL,
        schema,
        api,
        name=name,
        description=description and description.data(),
        convert=sent_schema if tool.member(key) or tool.has_unknown_members else under_wrong_key,
    )
    yield from strictness.of_tool(call, options, tool).requests(read)


def _read_output(call: LibraryCall, output: Expression, options: Expression | None) -> Found:
    chain = next(iter(output.chains()), None)
    given = chain.arguments.get(0) if chain and chain.arguments else None
    if chain and given and chain.is_from(*_PACKAGES) and chain.name in _OUTPUTS:
        schema = given.member(_OUTPUTS[chain.name]) or given
        labels = given.member("name"), given.member("description")
        yield from _read_response(call, options, schema, chain.name, labels)
    elif output.has_unknown_members and not _is_text_output(output):
        yield unresolved_request(Role.RESPONSE, output, call.api)


def _is_text_output(output: Expression) -> bool:
    """`Output.text()` and its like, also when they are spread into another object."""
    chains = [chain for each in (output, *output.spreads()) for chain in each.chains()]
    return bool(chains) and all(
        each.is_from(*_PACKAGES) and each.name not in _OUTPUTS and not has_unknown_origin(each)
        for each in chains
    )


def _read_response(
    call: LibraryCall,
    options: Expression | None,
    schema: Expression,
    kind: str,
    labels: tuple[Expression | None, Expression | None],
) -> Found:
    api = api_of(call, options and options.member("model"))
    name, description = (each and each.data() for each in labels)
    mode = options and options.at("providerOptions.anthropic.structuredOutputMode")

    def convert(given: Expression, send_options: SendOptions) -> WrappedSchema:
        send_options = send_options._replace(anthropic_mode=mode and mode.text())
        if kind in ("enum", "choice"):
            return choice_among(given, send_options)
        return sent_schema(given, send_options, is_list=kind == "array")

    read = partial(
        _requests,
        call,
        Role.RESPONSE,
        schema,
        api,
        convert=convert,
        name=name,
        description=description,
    )
    return strictness.of_response(call, options).requests(read)


def _requests(
    call: LibraryCall,
    role: Role,
    schema: Expression,
    api: ApiCall,
    delivery: Delivery,
    name: Traced | None,
    description: Traced | None,
    convert: Callable[[Expression, SendOptions], WrappedSchema] = sent_schema,
) -> list[Request]:
    major, google = strictness.major_version(call), release_of_package(call.callee, GOOGLE)
    send_options = SendOptions(role, api.model or "", delivery is Delivery.STRICT, major, google)
    wrapped = map_alternatives(schema, lambda each: convert(each, send_options))
    default_name = "response" if role is Role.RESPONSE else ""
    fields = {"name": name, "description": description, "default_name": default_name}
    api = api._replace(is_openapi=send_options.is_openapi)
    return list(read_schema(role, delivery, wrapped, api, **fields))
