"""OpenAI's Chat Completions API, which Azure, Google and Ollama also serve."""

import json

from promptls.model.request import Delivery, Request
from promptls.model.values import Json, JsonObject
from promptls.runner.conversation import Message, ToolCall, Usage
from promptls.runner.models.exchange import (
    CHAT_COMPLETIONS,
    ModelError,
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
    options = prompt.options
    body = without_empty(
        model=prompt.model.name,
        messages=[_message(message) for message in prompt.messages],
        response_format=_response_format(prompt),
        tools=[_tool(tool) for tool in prompt.tools],
        tool_choice=_tool_choice(options.tool_choice) if prompt.tools else None,
        temperature=options.temperature,
        top_p=options.top_p,
        seed=options.seed,
        reasoning_effort=prompt.effort,
        **{prompt.max_tokens_key: options.max_tokens},
    )
    streaming = {"stream": True, "stream_options": {"include_usage": True}}
    return {
        **body,
        **options.openai_extra,
        **options.extra,
        **(streaming if prompt.is_streamed else {}),
    }


def _message(message: Message) -> JsonObject:
    content: Json = message.text or (None if message.tool_calls else "")
    if message.images:
        content = [{"type": "text", "text": message.text}] if message.text else []
        content += [
            {"type": "image_url", "image_url": without_empty(url=image.url, detail=image.detail)}
            for image in message.images
        ]
    calls = [
        {"id": id_, "type": "function", "function": {"name": name, "arguments": text}, **extra}
        for id_, name, text, extra in message.tool_calls
    ]
    return without_empty(
        role=message.role,
        content=content,
        tool_calls=calls,
        tool_call_id=message.tool_call_id or None,
    )


def _response_format(prompt: ModelRequest) -> JsonObject | None:
    request = prompt.response
    if request is None:
        return {"type": "json_object"} if prompt.is_json_object else None
    is_unsaid = request.envelope is not None and request.envelope.get("strict") is None
    strict = request.delivery is Delivery.STRICT or (None if is_unsaid else False)
    definition = name_and_description(request) | without_empty(
        schema=sent_schema(request), strict=strict
    )
    return {"type": "json_schema", "json_schema": definition}


def _tool(request: Request) -> JsonObject:
    strict = request.delivery is Delivery.STRICT or None
    definition = name_and_description(request) | without_empty(
        parameters=sent_schema(request), strict=strict
    )
    return {"type": "function", "function": definition}


def _tool_choice(choice: str | None) -> Json:
    if choice in (None, "auto", "none", "required"):
        return choice
    return {"type": "function", "function": {"name": choice}}


class _Call:
    def __init__(self, id_: str) -> None:
        self.id = id_
        self.name = ""
        self.arguments: list[str] = []
        self.extra: JsonObject = {}


class _ReplyCollector:
    def __init__(self) -> None:
        self._text: list[str] = []
        self._refusal: list[str] = []
        self._calls: list[_Call] = []
        self._by_index: dict[int | None, _Call] = {}
        self._finish: str | None = None
        self._usage = Usage()

    def add(self, event: JsonObject) -> str:
        if usage := event.get("usage"):
            self._usage = Usage(
                token_count(usage, "prompt_tokens"), token_count(usage, "completion_tokens")
            )
        choice = (event.get("choices") or [{}])[0]
        self._finish = choice.get("finish_reason") or self._finish
        delta = choice.get("delta") or choice.get("message") or {}
        self._refusal.append(delta.get("refusal") or "")
        for part in delta.get("tool_calls") or ():
            self._add_to_call(part)
        content = delta.get("content") or ""
        if isinstance(content, list):  # As from Mistral, with its thinking in other parts.
            content = "".join(part["text"] for part in content if part["type"] == "text")
        self._text.append(content)
        return self._text[-1]

    def add_whole(self, message: JsonObject) -> str:
        self._finish = ""  # With no reason it counts as cut off, but is not asked for again.
        for index, call in enumerate(message["choices"][0]["message"].get("tool_calls") or ()):
            call["index"] = index
        return self.add(message)

    def _add_to_call(self, part: JsonObject) -> None:
        call = self._by_index.get(part.get("index"))
        # Google sends every call whole, and does not number them.
        if call is None or (part.get("id") or call.id) != call.id:
            call = _Call(part.get("id") or f"call_{len(self._calls)}")
            self._by_index[part.get("index")] = call
            self._calls.append(call)
        function = part.get("function") or {}
        call.name = function.get("name") or call.name
        arguments = function.get("arguments") or ""
        call.arguments.append(arguments if isinstance(arguments, str) else json.dumps(arguments))
        # Gemini refuses a conversation from which its thought signatures are missing.
        call.extra |= without_empty(extra_content=part.get("extra_content"))

    def reply(self) -> Reply:
        if refusal := "".join(self._refusal):
            return Reply(refusal, "refusal", usage=self._usage)
        if self._finish is None:
            raise stream_broke_off()
        if self._finish == "error":
            raise ModelError("The server failed in the middle of the reply", retry_after=0)
        calls = [ToolCall(c.id, c.name, "".join(c.arguments), c.extra) for c in self._calls]
        return Reply(
            "".join(self._text), normalised_finish(self._finish), calls, self._usage, self._finish
        )


WIRE = WireFormat("openai", CHAT_COMPLETIONS, _body, _ReplyCollector)
