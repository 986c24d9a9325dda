"""Cheap signs in the text, which spare most files from being parsed."""

import re

_CALL = (
    rb"\.\s*(?:create(?:_and_poll)?|parse|stream|complete|count_tokens|tool_runner"
    rb"|generate_content(?:_stream)?|send_message(?:_stream)?)\b"
)
_ARGUMENTS = (b"_format", b"config", b"tools", b"functions", b"text=", b"text =", b"**")
_WRITTEN_OUT = (b"response_format", b"JsonSchemaFormat(")
_SCHEMA_WORDS = (b"json_schema", b"response_schema", b"text_format", b"output_format")


def may_send_schema(data: bytes) -> bool:
    has_call = b"CompletionsClient(" in data or re.search(_CALL, data)
    has_argument = any(map(data.__contains__, _ARGUMENTS))
    return bool(has_call and has_argument) or any(map(data.__contains__, _WRITTEN_OUT))


def mentions_schema(data: bytes) -> bool:
    return any(map(data.__contains__, _SCHEMA_WORDS))
