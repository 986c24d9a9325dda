"""OpenAI's Responses API, for the requests that its Chat Completions API refuses."""

from promptls.model.request import Delivery, Request
from promptls.model.values import Json, JsonObject
from promptls.runner.conversation import Message, ToolCall, Usage
from promptls.runner.models.exchange import (
    ModelRequest,
    Reply,
    StreamError,
    WireFormat,
    name_and_description,
    normalised_finish,
    sent_schema,
    stream_broke_off,
    token_count,
    without_empty,
)

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def _body(prompt: ModelRequest) -> JsonObject:
    options, text_format = prompt.options, _text_format(prompt)
    body = without_empty(
        model=prompt.model.name,
        input=[item for message in prompt.messages for item in _items(message)],
        text=text_format and {"format": text_format},
        tools=[_definition(tool, "function", "parameters") for tool in prompt.tools],
        tool_choice=_tool_choice(options.tool_choice) if prompt.tools else None,
        temperature=options.temperature,
        top_p=options.top_p,
        reasoning=prompt.effort and {"effort": prompt.effort},
        max_output_tokens=options.max_tokens,
        # As with Chat Completions, the provider keeps no copy. So the reasoning that led to a
        # tool call must come to us, and go back with the tool's answer.
        store=False,
        include=["reasoning.encrypted_content"] if prompt.tools else None,
    )
    return {**body, **options.extra, "stream": True}


def _items(message: Message) -> list[JsonObject]:
    if message.role == "tool":
        return [
            {
                "type": "function_call_output",
                "call_id": message.tool_call_id,
                "output": message.text,
            }
        ]
    content: Json = message.text
    if message.images:
        content = [{"type": "input_text", "text": message.text}] if message.text else []
        content += [
            {"type": "input_image", "image_url": image.url, "detail": image.detail or "auto"}
            for image in message.images
        ]
    calls = message.tool_calls
    return [
        *(item for call in calls for item in call.extra.get("reasoning", ())),
        *([{"role": message.role, "content": content}] if content or not calls else []),
        *(
            {"type": "function_call", "call_id": id_, "name": name, "arguments": arguments}
            for id_, name, arguments, _ in calls
        ),
    ]


def _text_format(prompt: ModelRequest) -> JsonObject | None:
    if prompt.response:
        return _definition(prompt.response, "json_schema", "schema")
    return {"type": "json_object"} if prompt.is_json_object else None


def _definition(request: Request, kind: str, schema_key: str) -> JsonObject:
    """`strict` is always given, because this API may take its absence for true."""
    return without_empty(
        type=kind,
        **name_and_description(request),
        strict=request.delivery is Delivery.STRICT,
        **{schema_key: sent_schema(request)},
    )


def _tool_choice(choice: str | None) -> Json:
    is_mode = choice in (None, "auto", "none", "required")
    return choice if is_mode else {"type": "function", "name": choice}


class _ReplyCollector:
    """The last event holds the whole response. The others only show its progress."""

    def __init__(self) -> None:
        self._response: JsonObject | None = None

    def add(self, event: JsonObject) -> str:
        kind = event.get("type")
        if kind == "error":
            raise StreamError(event)
        if kind in _LAST_EVENTS:
            self._response = event["response"]
        return str(event["delta"]) if kind == "response.output_text.delta" else ""

    def add_whole(self, message: JsonObject) -> str:
        self._response = message
        return self.reply().text

    def reply(self) -> Reply:
        response = self._response
        if response is None:
            raise stream_broke_off()
        if response["status"] == "failed":
            raise StreamError(response.get("error"))
        counts, output = response.get("usage"), response["output"]
        usage = Usage(token_count(counts, "input_tokens"), token_count(counts, "output_tokens"))
        messages = [item for item in output if item["type"] == "message"]
        # A model may comment on its work before it answers.
        answers = [each for each in messages if each.get("phase") != "commentary"] or messages
        parts = [part for each in answers for part in each["content"]]
        if refusal := "".join(part["refusal"] for part in parts if part["type"] == "refusal"):
            return Reply(refusal, "refusal", usage=usage)
        calls = [
            ToolCall(item["call_id"], item["name"], item["arguments"])
            for item in output
            if item["type"] == "function_call"
        ]
        if calls and (reasoning := [item for item in output if item["type"] == "reasoning"]):
            calls[0] = calls[0]._replace(extra={"reasoning": reasoning})
        text = "".join(part["text"] for part in parts if part["type"] == "output_text")
        reason = (response.get("incomplete_details") or {}).get("reason") or response["status"]
        return Reply(text, normalised_finish(reason), calls, usage, reason)


WIRE = WireFormat("openai", "/responses", _body, _ReplyCollector)
