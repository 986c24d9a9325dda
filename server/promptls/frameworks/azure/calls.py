"""The request that Azure AI Inference's clients build, and where they throw instead."""

from functools import partial

from promptls.frameworks.bodies import read_body, read_member, read_variants
from promptls.frameworks.call import LibraryCall, with_provider
from promptls.languages.expression import Expression
from promptls.model.traced import Traced
from promptls.schemas import request_bodies
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.request_tools import read_tool
from promptls.schemas.rewrite_findings import throws_finding
from promptls.text.source import Span

_KEYS = ("response_format", "tools")


def read_complete(call: LibraryCall) -> Found:
    options, first = call.options(), call.arguments.get(0, "body")
    if call.name == "complete" and first and first.is_object:
        yield from _read_as_written(call, first)
        return
    api = call.with_model(with_provider(call.api, "azure"), options and options.member("model"))
    extras = options and options.member("model_extras")
    given = options and options.member("response_format")
    for each in given.alternatives() if given else ():
        yield from _read_format(call, each, api)
    yield from read_body(options, api, ["tools"])
    yield from read_body(extras, api, _KEYS)


def read_post(call: LibraryCall) -> Found:
    options = call.arguments.get(0)
    body = options and options.member("body")
    call.record_if_incomplete(body or options)
    return _read_as_written(call, body)


def read_format_class(call: LibraryCall) -> Found:
    read = partial(request_bodies.read_definition, api=with_provider(call.api, "azure"))
    return read_variants(_definition("complete", call.result), read)


def read_typed_definition(literal: Expression, site: Span) -> Found:
    read = partial(request_bodies.read_definition, api=ApiCall(site, "azure"))
    return read_variants(literal.data(), read)


def read_typed_tool(literal: Expression, site: Span) -> Found:
    return read_variants(literal.data(), partial(read_tool, api=ApiCall(site, "azure")))


def _read_as_written(call: LibraryCall, body: Expression | None) -> Found:
    api = call.with_model(with_provider(call.api, "azure"), body and body.member("model"))
    return read_body(body, api, _KEYS)


def _read_format(call: LibraryCall, given: Expression, api: ApiCall) -> Found:
    from promptls.schemas.pydantic.expressions import is_type

    is_own_client = all(each.package for each in call.chains)
    is_other_text = given.text() not in (None, "text", "json_object")
    if given.is_object and any(each.name == "JsonSchemaFormat" for each in given.chains()):
        chat_format = {"type": "json_schema", "json_schema": _definition(call.name, given)}
        yield from read_member("response_format", given.implied(chat_format), api)
    elif is_own_client and (is_other_text or given.is_object or is_type(given)):
        how = "on this response format. Pass `JsonSchemaFormat(name=..., schema=...)`"
        yield throws_finding(call.name, given.data(), how)
    else:
        yield from read_member("response_format", given.data(), api)


def _definition(method: str, given: Expression) -> Traced:
    from promptls.schemas.pydantic.expressions import is_type, refused_class

    schema, definition = given.member("schema"), given.data()
    if schema and is_type(schema) and isinstance(definition.value, dict):
        refused = refused_class(schema, method, "Pass its `model_json_schema()`")
        return definition.changed({"schema": refused})
    return definition
