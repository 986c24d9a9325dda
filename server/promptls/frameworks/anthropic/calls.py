"""The request that Anthropic's SDKs build."""

from functools import partial

from promptls.frameworks.anthropic import LIBRARY
from promptls.frameworks.bodies import read_body, read_tools, read_variants
from promptls.frameworks.call import LibraryCall, with_provider
from promptls.schemas import request_bodies
from promptls.schemas.api_call import Found
from promptls.schemas.request_tools import read_tool

_REQUEST_KEYS = ("model", "messages", "max_tokens", "tools", "output_config", "output_format")


def read_messages(call: LibraryCall) -> Found:
    # Twilio, for one, has a `messages.create` too.
    options = call.options_if_own((*LIBRARY.python, *LIBRARY.javascript), _REQUEST_KEYS)
    if options is None:
        return
    api = call.with_model(with_provider(call.api, "anthropic"), options.member("model"))
    if not call.is_python:
        yield from read_body(options, api, ("output_config", "output_format", "tools"))
        return
    from promptls.frameworks.anthropic import pydantic

    yield from read_body(options, api, ["output_config"])
    if given := options.member("output_format"):
        yield from pydantic.read_output_format(call, given, api)
    if tools := options.member("tools"):
        yield from read_tools(tools, api, pydantic.tool_data)


def read_format_helper(call: LibraryCall) -> Found:
    api = with_provider(call.api, "anthropic")
    return read_variants(call.result.data(), partial(request_bodies.read_nameless_format, api=api))


def read_tool_helper(call: LibraryCall) -> Found:
    api = with_provider(call.api, "anthropic")
    return read_variants(call.result.data(), partial(read_tool, api=api))
