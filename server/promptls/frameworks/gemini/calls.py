"""The request that Gen AI's SDKs build from a `config`."""

import re
from collections.abc import Callable
from functools import partial

from promptls.frameworks.bodies import (
    each_tool,
    in_batch,
    read_body,
    read_member,
    read_tools,
    unresolved_request,
)
from promptls.frameworks.call import LibraryCall, map_alternatives, with_provider
from promptls.languages.expression import Expression
from promptls.model.request import Request, Role, WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.request_tools import read_tool
from promptls.text.source import Span

# What the SDK makes of a `responseSchema`, or of a tool's `parameters`.
_Convert = Callable[[Expression], WrappedSchema]


def read_interaction(call: LibraryCall) -> Found:
    options = call.options()
    api = call.with_model(with_provider(call.api, "gemini"), options and options.member("model"))
    return read_body(options, api, ("response_format", "tools"))


def read_generate(call: LibraryCall) -> Found:
    options = call.arguments.options()
    config = options and options.member("config")
    call.record_if_incomplete(config or options)
    if options is None or config is None:
        return
    api = call.with_model(with_provider(call.api, "gemini"), options.member("model"))
    is_vertex = _is_vertex(call)
    if call.is_python:
        from promptls.frameworks.gemini import pydantic

        response: _Convert = partial(pydantic.response_schema, is_vertex)
        parameters: _Convert = partial(pydantic.parameters, is_vertex)
    else:
        from promptls.frameworks.gemini.javascript import sent_schema

        response = parameters = sent_schema
    for found in _read_config(call, config, api, response, parameters):
        if isinstance(found, Request) and call.is_python:
            found = found._replace(may_be_vertex=found.is_openapi and is_vertex is not False)
        yield found


def read_declaration(literal: Expression, site: Span) -> Found:
    """For a `FunctionDeclaration` in TypeScript. Google's older SDKs have such a type too."""
    from promptls.frameworks.gemini.javascript import sent_schema

    if re.search(r"""from\s*["']@google/genai\b""", site.source.text):
        api = ApiCall(site, "gemini", is_openapi=True)
        yield from read_tool(_declaration(sent_schema, literal), api)


def _read_config(
    call: LibraryCall, config: Expression, api: ApiCall, response: _Convert, parameters: _Convert
) -> Found:
    if given := config.member("responseJsonSchema") or config.member("response_json_schema"):
        schema = given.data()
        yield from read_member(
            "generationConfig", schema.derived({"responseJsonSchema": schema}), api
        )
    if given := config.member("responseSchema") or config.member("response_schema"):
        schema = map_alternatives(given, response)
        yield from read_member("generationConfig", schema.derived({"responseSchema": schema}), api)
    tools = config.member("tools")
    for tool, batch in each_tool(tools) if tools else ():
        yield from in_batch(
            batch, _read_tool(call, tool, api._replace(is_openapi=True), parameters)
        )


def _read_tool(call: LibraryCall, tool: Expression, api: ApiCall, parameters: _Convert) -> Found:
    if declared := tool.member("functionDeclarations") or tool.member("function_declarations"):
        yield from read_tools(declared, api, partial(_declaration, parameters))
    elif call.is_python and not tool.is_object:
        from promptls.frameworks.gemini.pydantic import function_tool

        yield from read_member("tools", tool.implied([function_tool(tool) or tool.unknown()]), api)
    elif tool.has_unknown_members:
        yield unresolved_request(Role.TOOL, tool, api)


def _declaration(parameters: _Convert, function: Expression) -> Traced:
    whole, given = function.data(), function.member("parameters")
    if given is None or not isinstance(whole.value, dict):
        return whole
    return whole.changed({"parameters": map_alternatives(given, parameters)})


def _is_vertex(call: LibraryCall) -> bool | None:
    """Whether the client uses Vertex AI. None if an environment variable decides that."""
    flags = set()
    for chain in call.chains:
        made = chain.first_call
        flag = made and made.arguments and made.arguments.option("enterprise", "vertexai")
        flags.add(flag.flag() if flag else None)
    return flags.pop() if len(flags) == 1 else None
