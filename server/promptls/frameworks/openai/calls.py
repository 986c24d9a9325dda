"""The request that each method of OpenAI's SDKs builds, and where it throws instead."""

from functools import partial

from promptls.frameworks.bodies import each_tool, read_body, read_member, read_variants
from promptls.frameworks.call import LibraryCall, map_alternatives
from promptls.frameworks.openai.clients import api_of
from promptls.languages.expression import Expression
from promptls.model.finding import Finding, Severity
from promptls.model.request import Request, Role
from promptls.model.traced import Traced
from promptls.model.values import lacks
from promptls.schemas import request_bodies
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.request_tools import read_tool


def read_chat(call: LibraryCall) -> Found:
    options, api = _options_and_api(call)
    if options and (given := options.member("response_format")):
        yield from read_member("response_format", _chat_formats(call, given), api)
    for found in read_body(options, api, ("tools", "functions")):
        if isinstance(found, Request) and found.role is Role.TOOL and found.envelope:
            if call.name == "parse":
                yield from _check_strict_for_parse(found.envelope)
            elif call.name == "runTools" and not found.name:
                found = found._replace(envelope=None)  # It is named after its callback.
        yield found
    yield from _read_extra_body(options, api)


def read_responses(call: LibraryCall) -> Found:
    options, api = _options_and_api(call)
    api = api._replace(is_responses_api=True)
    if options and call.is_python and (given := options.member("text_format")):
        from promptls.frameworks.openai.pydantic import text_format

        formats = map_alternatives(given, partial(text_format, call))
        yield from read_member("text", formats.derived({"format": formats}), api)
    yield from read_body(options, api, ("text", "tools"))
    if options and call.is_python and (tools := options.member("tools")):
        is_raw = call.name == "create"
        yield from _check_chat_helper(tools, api) if is_raw else _check_chat_shape(call, tools)


def read_assistant(call: LibraryCall) -> Found:
    # JavaScript's `runs.create` takes the thread first.
    options, api = _options_and_api(call, position=max(0, len(call.arguments.positional) - 1))
    return read_body(options, api, ("response_format", "tools"))


def read_format_helper(call: LibraryCall) -> Found:
    read = partial(request_bodies.read_response_format, api=call.api)
    return read_variants(call.result.data(), read)


def read_tool_helper(call: LibraryCall) -> Found:
    return read_variants(call.result.data(), partial(read_tool, api=call.api))


def _options_and_api(call: LibraryCall, position: int = 0) -> tuple[Expression | None, ApiCall]:
    options = call.options(position)
    return options, call.with_model(api_of(call), options and options.member("model"))


def _chat_formats(call: LibraryCall, given: Expression) -> Traced:
    if not call.is_python:
        return map_alternatives(given, lambda each: each.data())
    from promptls.frameworks.openai.pydantic import response_format

    # Code that may hold a class or a dictionary tends to give only the dictionary to `create`.
    takes_data = call.name == "create" and any(each.is_object for each in given.alternatives())
    return map_alternatives(
        given, lambda each: each.data() if takes_data else response_format(call, each)
    )


def _read_extra_body(options: Expression | None, api: ApiCall) -> Found:
    return read_body(options and options.member("extra_body"), api, ("response_format", "tools"))


def _check_strict_for_parse(tool: Traced) -> Found:
    if lacks(tool.value, "strict") or tool.value.get("strict") is False:
        message = "`parse` throws on a tool that is not strict. Set `strict`, or call `create`"
        subject = tool.get("strict") or tool.get("name") or tool
        yield Finding.on(subject, "helper-throws", Severity.ERROR, message)


def _check_chat_helper(tools: Expression, api: ApiCall) -> Found:
    """`parse` and `stream` convert a `pydantic_function_tool`, but `create` sends it as it is."""
    for tool, _ in each_tool(tools) if api.is_to_openai_api else ():
        if any(each.name == "pydantic_function_tool" for each in tool.chains()):
            message = (
                "`pydantic_function_tool` builds a tool in Chat's shape, which the Responses API "
                "rejects. Call `parse`, which converts it"
            )
            yield Finding("missing-name", Severity.ERROR, message, tool.span.first_line())


def _check_chat_shape(call: LibraryCall, tools: Expression) -> Found:
    for tool, _ in each_tool(tools):
        function = tool.member("function") if tool.is_object and not tool.chains() else None
        if function and function.is_object:
            message = f"`{call.name}` throws on a tool in Chat's shape. Move these keys up a level"
            yield Finding("helper-throws", Severity.ERROR, message, function.span.first_line())
