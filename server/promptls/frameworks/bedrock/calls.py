"""The requests of Converse and InvokeModel. AWS's SDKs rewrite no schema."""

from functools import partial

from promptls.frameworks.bedrock import LIBRARY
from promptls.frameworks.bodies import read_body, read_member, read_tools, unresolved_request
from promptls.frameworks.call import LibraryCall, map_alternatives, with_provider
from promptls.languages.expression import Expression
from promptls.model.finding import Finding, Severity
from promptls.model.request import Request, Role, WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.rewrite_findings import throwing_rewrite

_KEYS = ("modelId", "toolConfig", "outputConfig")
_INVOKE_BODY_KEYS = ("tools", "output_config", "output_format", "response_format")


def read_converse(call: LibraryCall) -> Found:
    options = _options(call)
    if options is None:
        return
    api = _api(call, options)
    for found in _read_tool_config(options, api):
        yield found
        yield from _check_description(found)
    path = ("textFormat", "structure", "jsonSchema")
    given = _member_or_rest(options.member("outputConfig"), *path)
    for definition in given.alternatives() if given else ():
        yield from _read_format(call, definition, api)


def read_invoke(call: LibraryCall) -> Found:
    """InvokeModel takes the JSON body of the model maker's own API, such as Anthropic's."""
    options = _options(call)
    given = options and options.member("body")
    for each in given.alternatives() if given else ():
        body = _serialised(each)
        call.record_if_incomplete(body or each)
        if body:
            yield from read_body(body, _api(call, options), _INVOKE_BODY_KEYS)
            yield from _read_tool_config(body, _api(call, options))  # Nova takes Converse's shape.


def _read_tool_config(body: Expression, api: ApiCall) -> Found:
    if tools := _member_or_rest(body.member("toolConfig"), "tools"):
        yield from read_tools(tools, api)


def _options(call: LibraryCall) -> Expression | None:
    return call.options_if_own((*LIBRARY.python, *LIBRARY.javascript), _KEYS)


def _api(call: LibraryCall, options: Expression | None) -> ApiCall:
    return call.with_model(
        with_provider(call.api, "bedrock"), options and options.member("modelId")
    )


def _member_or_rest(holder: Expression | None, *path: str) -> Expression | None:
    """The member at `path`, or else the value on the way there that cannot be seen."""
    for key in path:
        member = holder and holder.member(key)
        if member is None:
            return holder if holder and holder.has_unknown_members else None
        holder = member
    return holder


def _read_format(call: LibraryCall, definition: Expression, api: ApiCall) -> Found:
    data, schema = definition.data(), definition.member("schema")
    if not isinstance(data.value, dict) or (schema is None and definition.has_unknown_members):
        yield unresolved_request(Role.RESPONSE, definition, api)
        return
    if schema:
        data = data.changed({"schema": map_alternatives(schema, partial(_schema, call))})
    if schema and schema.is_object and not call.is_python:
        message = "Converse takes the schema as a string. Call `JSON.stringify()` on it"
        yield Finding.on(schema.data(), "missing-schema", Severity.ERROR, message)
    config = {"textFormat": {"structure": {"jsonSchema": data}}}
    yield from read_member("outputConfig", definition.implied(config), api)


def _schema(call: LibraryCall, given: Expression) -> Traced | WrappedSchema:
    if serialised := _serialised(given):
        return serialised.data()
    data = given.data()
    if call.is_python and given.is_object:
        how = "on a schema that is not a string. Call `json.dumps()` on it"
        return WrappedSchema(data.as_root(), throwing_rewrite(call.name, data, how))
    return data


def _serialised(text: Expression) -> Expression | None:
    """`x`, for `json.dumps(x)` or `JSON.stringify(x)`, also once that is encoded as bytes."""
    for chain in text.chains() if len(text.alternatives()) == 1 else ():
        for link in chain.links:
            first = link.arguments and link.arguments.get(0, "obj")
            if first and link.name in ("dumps", "stringify"):
                return first
            if first and link.name in ("encode", "from", "bytes"):
                return _serialised(first)
    return None


def _check_description(found: Request | Finding) -> Found:
    if isinstance(found, Request) and found.description and found.description.value == "":
        message = "Bedrock refuses a tool whose `description` is empty. Write one, or leave it out"
        yield Finding.on(found.description, "invalid-keyword-value", Severity.ERROR, message)
