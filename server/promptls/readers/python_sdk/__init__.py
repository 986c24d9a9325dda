"""Schemas in calls to the Python SDKs of Azure, OpenAI, Anthropic and Google.

A file that sends no schema gives an empty reading, and most are told apart without being parsed.
"""

import re

from promptls.model.request import Reading
from promptls.text.files import Loader
from promptls.text.source import Source

_CALL = (
    rb"\.\s*(?:create(?:_and_\w+)?|parse|stream|complete|count_tokens|tool_runner"
    rb"|generate_content(?:_stream)?|send_message(?:_stream)?)\s*[(,]|CompletionsClient\("
)
_ARGUMENT = rb"_format|_schema|config|tools|functions|\*\*|\btext\s*=|\bbody\b"


def read(source: Source, loader: Loader) -> Reading:
    if not may_send_schema(source.data):
        return Reading()
    from promptls.readers.python_sdk.file import read_file

    return read_file(source, loader, may_send_schema)


def may_send_schema(data: bytes) -> bool:
    return bool(re.search(_CALL, data) and re.search(_ARGUMENT, data))
