"""The Vercel AI SDK, whose calls name no provider's fields."""

from __future__ import annotations

from promptls.model.origin import Notation, Origin
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.readers.javascript_file import JavaScriptFile, member_at, members_at, string_in
from promptls.readers.javascript_sdk import helpers
from promptls.readers.javascript_sdk.clients import is_from, with_vercel_model
from promptls.readers.javascript_sdk.shapes import Shapes
from promptls.readers.wire import Call, Found
from promptls.syntax.javascript.primitives import truth
from promptls.syntax.javascript.values import External, Object, Opaque, Slot, Value

OBJECT_CALLS = ("generateObject", "streamObject")
TEXT_CALLS = ("generateText", "streamText", "ToolLoopAgent", "Experimental_Agent")
TOOL_HELPERS = ("tool", "dynamicTool")
# The methods of `Output` that take a schema, and the option that holds it.
OUTPUTS = {"object": "schema", "array": "element"}
_FIRST_STRICT_VERSION = 6


def is_call_of(value: Value, *names: str) -> bool:
    is_from_sdk = is_from(value, "ai") or is_from(value, "@ai-sdk/provider-utils")
    return is_from_sdk and isinstance(value, External) and value.name in names


class Vercel:
    def __init__(self, file: JavaScriptFile, shapes: Shapes) -> None:
        self._file = file
        self._shapes = shapes

    def read_object_call(self, options: Slot, call: Call) -> Found:
        call = with_vercel_model(call, member_at(options, "model"))
        mode = member_at(options, "output")
        for schema in members_at(options, "schema"):
            if mode and string_in(mode) is None:
                yield self._unknown(Role.RESPONSE, mode, call)
            else:
                labels = member_at(options, "schemaName"), member_at(options, "schemaDescription")
                yield self._response(schema, string_in(mode) == "array", labels, options, call)

    def read_text_call(self, options: Slot, call: Call) -> Found:
        call = with_vercel_model(call, member_at(options, "model"))
        for output in (*members_at(options, "output"), *members_at(options, "experimental_output")):
            yield from self.read_output(output, call, options)
        for tools in members_at(options, "tools"):
            value = tools.value
            if not isinstance(value, Object):
                yield self._unknown(Role.TOOL, tools, call)
                continue
            for key, tool in value.members.items():
                span = tool.key or tool.use
                name = Traced(key, Origin(span, Notation.DERIVED, key=span))
                yield from self.read_tool(tool, call, name)

    def read_output(self, output: Slot, call: Call, options: Slot | None = None) -> Found:
        value = output.value
        if isinstance(value, External) and is_call_of(value, *OUTPUTS) and value.arguments:
            self._shapes.traced_calls.add(value.span)
            given = value.arguments[0]
            schema = member_at(given, OUTPUTS[value.name]) or given
            labels = member_at(given, "name"), member_at(given, "description")
            yield self._response(schema, value.name == "array", labels, options, call)
        elif isinstance(value, Opaque):
            yield self._unknown(Role.RESPONSE, output, call)

    def read_tool(self, tool: Slot, call: Call, name: Traced | None = None) -> Found:
        value = tool.value
        if isinstance(value, External) and is_call_of(value, *TOOL_HELPERS) and value.arguments:
            self._shapes.traced_calls.add(value.span)
            tool = value.arguments[0]
        schema = member_at(tool, "inputSchema") or member_at(tool, "parameters")
        if schema is None:
            # One from a provider's package is built in, and has no schema of the author's.
            if isinstance(tool.value, Opaque):
                yield self._unknown(Role.TOOL, tool, call)
            return
        flag = member_at(tool, "strict")
        delivery = Delivery.STRICT if flag and truth(flag.value) else Delivery.GUIDANCE
        request = self._request(Role.TOOL, delivery, schema, call)
        yield request._replace(name=name, description=self._trace(member_at(tool, "description")))

    def _response(
        self,
        schema: Slot,
        is_list: bool,
        labels: tuple[Slot | None, Slot | None],
        options: Slot | None,
        call: Call,
    ) -> Request:
        request = self._request(Role.RESPONSE, self._delivery(options, call), schema, call, is_list)
        name, description = map(self._trace, labels)
        return request._replace(name=name, description=description, default_name="response")

    def _delivery(self, options: Slot | None, call: Call) -> Delivery:
        if call.provider in ("anthropic", "gemini"):
            return Delivery.STRICT
        given = member_at(options, "providerOptions")
        for provider in ("azure", "openai"):
            own = member_at(given, provider)
            if flag := member_at(own, "strictJsonSchema"):
                is_strict = truth(flag.value)
                return {True: Delivery.STRICT, False: Delivery.LOOSE, None: Delivery.GUIDANCE}[
                    is_strict
                ]
            if any(each and isinstance(each.value, Opaque) for each in (given, own)):
                return Delivery.GUIDANCE
        version = self._file.module.program.declared_major("ai", self._file.source)
        return Delivery.LOOSE if version and version < _FIRST_STRICT_VERSION else Delivery.STRICT

    def _request(
        self, role: Role, delivery: Delivery, schema: Slot, call: Call, is_list: bool = False
    ) -> Request:
        is_strict = delivery is Delivery.STRICT
        model = call.model or ""
        hosted = helpers.vercel_schema(self._file.zod, schema, role, model, is_strict, is_list)
        return Request(
            role,
            delivery,
            hosted.schema,
            call.site,
            provider=call.provider,
            model=call.model,
            is_responses_api=call.is_responses_api,
            host=hosted.host,
            batch=call.site,
        )

    def _unknown(self, role: Role, slot: Slot, call: Call) -> Request:
        return Request(role, Delivery.GUIDANCE, self._shapes.trace(slot), call.site)

    def _trace(self, slot: Slot | None) -> Traced | None:
        return self._shapes.trace(slot) if slot else None
