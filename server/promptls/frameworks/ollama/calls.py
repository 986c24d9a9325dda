"""The request that Ollama's clients build."""

from promptls.frameworks.bodies import read_body, read_member, read_tools
from promptls.frameworks.call import LibraryCall, map_alternatives, with_provider
from promptls.schemas.api_call import Found


def read_chat(call: LibraryCall) -> Found:
    options = call.options_if_own(["ollama"], ["model"])
    if options is None:
        return
    model = call.arguments.get(0, "model") if call.is_python else options.member("model")
    api = call.with_model(with_provider(call.api, "llama.cpp"), model)
    given = options.member("format")
    if not call.is_python:
        yield from read_member("format", given.data(), api) if given else ()
        yield from read_body(options, api, ["tools"])
        return
    from promptls.frameworks.ollama import python

    if given:
        schema = map_alternatives(given, lambda each: python.response_format(call.name, each))
        yield from read_member("format", schema, api)
    if tools := options.member("tools"):
        yield from read_tools(tools, api, python.tool_data)
