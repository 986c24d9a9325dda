"""Gemini's own API, for trying a schema as Google's SDKs send it.

Prompts go through Google's copy of Chat Completions, which has no field for the OpenAPI form.
"""

import json

from promptls.model.request import Request
from promptls.model.schema import walk
from promptls.model.values import Json, JsonObject
from promptls.runner.conversation import ToolCall, Usage
from promptls.runner.models.exchange import (
    ModelRequest,
    Reply,
    WireFormat,
    name_and_description,
    normalised_finish,
    sent_schema,
    stream_broke_off,
    token_count,
    without_empty,
)


def _body(prompt: ModelRequest) -> JsonObject:
    """Supports only text, since trying a schema runs no tool and asks for no repair."""
    system = [{"text": each.text} for each in prompt.messages if each.role == "system"]
    declarations = [_declaration(tool) for tool in prompt.tools]
    is_forced = declarations and prompt.options.tool_choice == "required"
    response = prompt.response
    return without_empty(
        systemInstruction={"parts": system} if system else None,
        contents=[
            {"role": "user" if each.role == "user" else "model", "parts": [{"text": each.text}]}
            for each in prompt.messages
            if each.role != "system"
        ],
        tools=[{"functionDeclarations": declarations}] if declarations else None,
        toolConfig={"functionCallingConfig": {"mode": "ANY"}} if is_forced else None,
        generationConfig=response
        and {"responseMimeType": "application/json"}
        | _schema(response, "responseSchema", "responseJsonSchema"),
    )


def _declaration(tool: Request) -> JsonObject:
    return name_and_description(tool) | _schema(tool, "parameters", "parametersJsonSchema")


def _schema(request: Request, openapi_key: str, json_schema_key: str) -> JsonObject:
    if not request.is_openapi:
        return {json_schema_key: sent_schema(request)}
    schema: Json = json.loads(json.dumps(sent_schema(request)))
    for _, node in walk(schema):
        if isinstance(node.get("type"), str):
            node["type"] = node["type"].upper()
    return {openapi_key: schema}


class _ReplyCollector:
    def __init__(self) -> None:
        self._text: list[str] = []
        self._calls: list[ToolCall] = []
        self._finish: str | None = None
        self._usage = Usage()

    def add(self, event: JsonObject) -> str:
        if usage := event.get("usageMetadata"):
            output = (token_count(usage, f"{k}TokenCount") for k in ("candidates", "thoughts"))
            self._usage = Usage(token_count(usage, "promptTokenCount"), sum(output))
        if (event.get("promptFeedback") or {}).get("blockReason"):
            self._finish = "SAFETY"
        candidate = (event.get("candidates") or [{}])[0]
        self._finish = candidate.get("finishReason") or self._finish
        parts = (candidate.get("content") or {}).get("parts") or ()
        for call in filter(None, (part.get("functionCall") for part in parts)):
            arguments = json.dumps(call.get("args") or {})
            self._calls.append(ToolCall(f"call_{len(self._calls)}", call["name"], arguments))
        self._text.append("".join(p.get("text", "") for p in parts if not p.get("thought")))
        return self._text[-1]

    def add_whole(self, message: JsonObject) -> str:
        self._finish = ""
        return self.add(message)

    def reply(self) -> Reply:
        if self._finish is None:
            raise stream_broke_off()
        text = "".join(self._text)
        return Reply(text, normalised_finish(self._finish), self._calls, self._usage, self._finish)


WIRE = WireFormat("google", "/{model}:streamGenerateContent", _body, _ReplyCollector)
