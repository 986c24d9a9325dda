"""The request body that each SDK method builds from its arguments, and where it throws instead."""

from __future__ import annotations

from collections.abc import Callable

from promptls.hosts import anthropic, genai_python
from promptls.hosts.report import Report, throwing_host
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import Unknown, lacks
from promptls.readers import wire
from promptls.readers.python_sdk.arguments import Arguments
from promptls.readers.python_sdk.building import chat_format, hosted, implied, shaped
from promptls.readers.python_sdk.clients import Api, Endpoint
from promptls.readers.python_sdk.function_tools import decorated_tool, gemini_tool
from promptls.readers.python_sdk.helpers import Helpers, is_type
from promptls.syntax.openapi import respell
from promptls.syntax.python.tracing import compose, to_traced
from promptls.syntax.python.values import (
    Dictionary,
    Items,
    Place,
    Slot,
    Value,
    is_none,
)

_SCHEMA_INSIDE = {
    "text": "format",
    "output_config": "format",
    "generation_config": "response_json_schema",
}


class Body:
    def __init__(self, endpoint: Endpoint, place: Place, helpers: Helpers, call: wire.Call) -> None:
        self._api, self._method, self._client = endpoint
        self._place = place
        self._helpers = helpers
        self._call = call
        self._report = Report(self._method)

    def read(self, arguments: Arguments) -> wire.Found:
        build = {
            Api.CHAT: self._chat,
            Api.RESPONSES: self._responses,
            Api.MESSAGES: self._messages,
            Api.GENERATE_CONTENT: self._generate_content,
            Api.AZURE_INFERENCE: self._azure,
        }.get(self._api, dict)
        members = {key: _traced(key, slot) for key, slot in build(dict(arguments)).items()}
        body = compose(members, Origin(self._place.span, Notation.DERIVED))
        if self._api is Api.CHAT and self._method == "parse" and "tools" in body.value:
            self._refuse_lax_tools(body["tools"])
        yield from wire.read_body(body, self._call)
        yield from self._report.sent(body).findings

    def _chat(self, arguments: Arguments) -> Arguments:
        given = arguments.get("response_format")
        if given is None or not is_type(given.value):
            return arguments
        if self._method == "create" and not self._client.sdk:
            return arguments  # Some wrappers of the client do take a class here.
        definition = self._helpers.strict_definition(given, self._method, given.place)
        if self._method == "create":
            definition.members["schema"] = self._refused_class(given)
        return arguments | {"response_format": Slot.of(chat_format(definition))}

    def _responses(self, arguments: Arguments) -> Arguments:
        if given := arguments.pop("text_format", None):
            definition = self._helpers.strict_definition(given, self._method, given.place)
            definition.members["type"] = implied("json_schema", given.place)
            arguments["text"] = Slot.of(shaped(given.place, {"format": Slot.of(definition)}))
        if self._method != "create":
            for tool in _items(arguments.get("tools")):
                self._refuse_chat_tool(tool)
        return arguments

    def _messages(self, arguments: Arguments) -> Arguments:
        if tools := arguments.get("tools"):
            arguments["tools"] = _each_item(tools, decorated_tool)
        given = arguments.get("output_format")
        if given is None or (self._method == "create" and not is_type(given.value)):
            return arguments
        if isinstance(given.value, Dictionary):
            how = "on a dictionary. Pass a type, or move this to `output_config={'format': ...}`"
            if self._method == "parse":
                self._report.throws(to_traced(given), how)
            return arguments
        schema = hosted(given, self._helpers.schema(given), anthropic.python_host(self._method))
        if self._method == "create":
            schema = self._refused_class(given)
        return arguments | {"output_format": Slot.of(shaped(given.place, {"schema": schema}))}

    def _generate_content(self, arguments: Arguments) -> Arguments:
        body = {"model": arguments["model"]} if "model" in arguments else {}
        config: Arguments = {}
        for key in ("response_json_schema", "responseJsonSchema"):
            if key in arguments:
                config["response_json_schema"] = arguments[key]
        if given := arguments.get("response_schema") or arguments.get("responseSchema"):
            host = genai_python.response_host(self._client.is_developer_api)
            config["response_schema"] = hosted(given, self._response_schema(given), host)
        if tools := arguments.get("tools"):
            body["tools"] = _each_item(tools, _as_gemini_sends)
        return body | {"generation_config": Slot.of(shaped(self._place, config))}

    def _response_schema(self, given: Slot) -> Traced:
        schema = self._helpers.type_or_data(given)
        if not is_type(given.value) or not isinstance(schema.value, dict):
            return respell(schema)
        return genai_python.as_field(schema)

    def _azure(self, arguments: Arguments) -> Arguments:
        given = arguments.get("response_format")
        if given is None:
            return arguments
        value = given.value
        if isinstance(value, Dictionary) and value.class_name == "JsonSchemaFormat":
            return arguments | {"response_format": Slot.of(chat_format(value))}
        if self._client.sdk and (isinstance(value, Dictionary) or is_type(value)):
            how = "on this response format. Pass `JsonSchemaFormat(name=..., schema=...)`"
            self._report.throws(to_traced(given), how)
            del arguments["response_format"]
        return arguments

    def _refused_class(self, given: Slot) -> Slot:
        how = "on a class. Call `parse`, which converts it"
        host = throwing_host(self._method, to_traced(given), how)
        return hosted(given, self._helpers.schema(given), host)

    def _refuse_lax_tools(self, tools: Traced) -> None:
        for function in filter(None, (tool.get("function") for tool in tools.items())):
            value = function.value
            if isinstance(value, dict) and (lacks(value, "strict") or value.get("strict") is False):
                how = "on a tool that is not strict. Set `strict` to `True`, or call `create`"
                self._report.throws(function.at(["strict"]), how)

    def _refuse_chat_tool(self, tool: Slot) -> None:
        value = tool.value
        is_plain = isinstance(value, Dictionary) and value.class_name != "pydantic_function_tool"
        if isinstance(value, Dictionary) and is_plain and "function" in value.members:
            how = "on a tool in Chat's shape. Move the members of `function` up beside `type`"
            self._report.throws(to_traced(value.members["function"]), how)


def _traced(key: str, slot: Slot) -> Traced:
    """An argument that is not known at all is taken to hold a schema that is not."""
    traced = to_traced(slot)
    if isinstance(traced.value, Unknown) and key in _SCHEMA_INSIDE:
        return traced.derived({_SCHEMA_INSIDE[key]: traced})
    return traced


def _items(slot: Slot | None) -> list[Slot]:
    return slot.value.items if slot and isinstance(slot.value, Items) else []


def _each_item(slot: Slot, change: Callable[[Value], Value | None]) -> Slot:
    """An item for which `change` gives None stays as it is."""
    if not isinstance(slot.value, Items):
        return slot
    items = [item.holding(change(item.value) or item.value) for item in slot.value.items]
    return slot.holding(Items(slot.value.place, items))


def _as_gemini_sends(tool: Value) -> Value | None:
    if not isinstance(tool, Dictionary):
        return gemini_tool(tool)
    keys = ("function_declarations", "functionDeclarations")
    members = tool.members.items()
    return tool.with_members({k: _each_item(v, _declared) for k, v in members if k in keys})


def _declared(function: Value) -> Value | None:
    given = function.members.get("parameters") if isinstance(function, Dictionary) else None
    if not isinstance(function, Dictionary) or given is None or is_none(given.value):
        return None
    schema = hosted(given, respell(to_traced(given).as_root()), genai_python.PARAMETERS_HOST)
    return function.with_members(function.members | {"parameters": schema})
