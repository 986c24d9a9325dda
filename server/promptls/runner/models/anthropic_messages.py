"""Anthropic's Messages API."""

import json
from collections import defaultdict
from itertools import groupby

from promptls.model.request import Delivery, Request
from promptls.model.values import JsonObject
from promptls.runner.conversation import Image, Message, ToolCall, Usage
from promptls.runner.models.exchange import (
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

# The API demands a cap, which the model's thinking counts against.
_DEFAULT_MAX_TOKENS = 16_000
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def _body(prompt: ModelRequest) -> JsonObject:
    options, response = prompt.options, prompt.response
    system = [message.text for message in prompt.messages if message.role == "system"]
    turns = [message for message in prompt.messages if message.role != "system"]
    output = without_empty(
        format=response and {"type": "json_schema", "schema": sent_schema(response)},
        effort=prompt.effort,
    )
    body = without_empty(
        model=prompt.model.name,
        max_tokens=options.max_tokens or _DEFAULT_MAX_TOKENS,
        system="\n\n".join(system) or None,
        messages=[
            {"role": role, "content": _content(list(messages))}
            for role, messages in groupby(turns, _side)
        ],
        temperature=options.temperature,
        top_p=options.top_p,
        output_config=output or None,
        tools=[_tool(tool) for tool in prompt.tools],
        tool_choice=_tool_choice(options.tool_choice) if prompt.tools else None,
    )
    return {**body, **options.extra, "stream": True}


def _side(message: Message) -> str:
    return "assistant" if message.role == "assistant" else "user"


def _content(messages: list[Message]) -> str | list[JsonObject]:
    blocks = [block for message in messages for block in _blocks(message)]
    if [block["type"] for block in blocks] == ["text"]:
        return str(blocks[0]["text"])
    return blocks or "(no reply)"  # An empty message is refused.


def _blocks(message: Message) -> list[JsonObject]:
    if message.role == "tool":
        return [
            {"type": "tool_result", "tool_use_id": message.tool_call_id, "content": message.text}
        ]
    return [
        *(block for call in message.tool_calls for block in call.extra.get("thinking", ())),
        *([{"type": "text", "text": message.text}] if message.text.strip() else []),
        *({"type": "image", "source": _image_source(image)} for image in message.images),
        *(
            {"type": "tool_use", "id": call.id, "name": call.name, "input": _input(call)}
            for call in message.tool_calls
        ),
    ]


def _input(call: ToolCall) -> JsonObject:
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def _image_source(image: Image) -> JsonObject:
    if not image.url.startswith("data:"):
        return {"type": "url", "url": image.url}
    media_type, _, data = image.url.removeprefix("data:").partition(";base64,")
    return {"type": "base64", "media_type": media_type, "data": data}


def _tool(request: Request) -> JsonObject:
    return without_empty(
        **name_and_description(request),
        input_schema=sent_schema(request),
        strict=request.delivery is Delivery.STRICT or None,
    )


def _tool_choice(choice: str | None) -> JsonObject | None:
    if choice is None:
        return None
    kind = {"auto": "auto", "none": "none", "required": "any"}.get(choice)
    return {"type": kind} if kind else {"type": "tool", "name": choice}


class _ReplyCollector:
    def __init__(self) -> None:
        self._blocks: dict[int, JsonObject] = {}
        # By the block's index, and the member that they add to.
        self._pieces: dict[tuple[int, str], list[str]] = defaultdict(list)
        self._stop: JsonObject = {}
        self._counts: JsonObject = {}

    def add(self, event: JsonObject) -> str:
        match event.get("type"):
            case "message_start":
                self._counts |= without_empty(**event["message"].get("usage") or {})
            case "content_block_start":
                self._blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                for member in ("text", "partial_json", "thinking", "signature"):
                    if piece := event["delta"].get(member):
                        self._pieces[event["index"], member].append(piece)
                return str(event["delta"].get("text", ""))
            case "message_delta":
                self._stop |= without_empty(**event["delta"])
                self._counts |= without_empty(**event.get("usage") or {})
        return ""

    def add_whole(self, message: JsonObject) -> str:
        self._blocks = dict(enumerate(message["content"]))
        self._stop = {"stop_reason": ""} | without_empty(**message)
        self._counts = without_empty(**message.get("usage") or {})
        return "".join(block.get("text", "") for block in message["content"])

    def reply(self) -> Reply:
        reason = self._stop.get("stop_reason")
        if reason is None:
            raise stream_broke_off()
        if reason == "schema_enforcement_failed":
            raise ModelError("Anthropic could not hold the model to the schema", retry_after=0)
        for (index, member), pieces in self._pieces.items():
            self._blocks[index][member] = "".join(pieces)
        blocks = self._blocks.values()
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        if reason == "refusal":
            text = self._stop.get("stop_details", {}).get("explanation") or text
        calls = [
            ToolCall(use["id"], use["name"], use.get("partial_json") or json.dumps(use["input"]))
            for use in blocks
            if use["type"] == "tool_use"
        ]
        # The thinking that led to a call must come back with it.
        thinking = [block for block in blocks if block["type"].endswith("thinking")]
        if calls and thinking:
            calls[0] = calls[0]._replace(extra={"thinking": thinking})
        read = sum(token_count(self._counts, name) for name in _INPUT_COUNTS)
        usage = Usage(read, token_count(self._counts, "output_tokens"))
        return Reply(text, normalised_finish(reason), calls, usage, reason)


WIRE = WireFormat("anthropic", "/v1/messages", _body, _ReplyCollector)
