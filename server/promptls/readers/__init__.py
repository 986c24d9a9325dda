"""Finds the schemas in a file, and how each is sent. A reader knows one format and no rule.

A reader is imported only for a file that needs it, so a file with no schema costs one search.
"""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from promptls.model.request import Reading
from promptls.text.files import Loader
from promptls.text.source import Source


class Format(NamedTuple):
    # A module of this package with a function `read(source, loader)`.
    reader: str
    suffixes: tuple[str, ...]
    # A file that holds none of these has no schema. With none listed, every file is read.
    markers: tuple[bytes, ...] = ()
    # In place of many markers: one search is faster if all its matches start alike.
    patterns: tuple[bytes, ...] = ()

    @property
    def is_marked(self) -> bool:
        """Whether most files with these suffixes have nothing to do with prompts."""
        return bool(self.markers or self.patterns)

    def may_hold_schema(self, data: bytes) -> bool:
        if not self.is_marked or any(map(data.__contains__, self.markers)):
            return True
        return any(re.search(pattern, data) for pattern in self.patterns)

    def read(self, source: Source, loader: Loader) -> Reading:
        read: Callable[[Source, Loader], Reading] = import_module(f"{__name__}.{self.reader}").read
        return read(source, loader)


# The first that fits a file's name reads it.
FORMATS = (
    Format("genaiscript", (".genai.js", ".genai.mjs", ".genai.ts", ".genai.mts", ".genai.md")),
    Format("prompty", (".prompty",)),
    Format("dotprompt", (".prompt",)),
    Format("prompt_yaml", (".prompt.yml", ".prompt.yaml")),
    Format(
        "python_sdk",
        (".py",),
        markers=(b"response_format",),
        patterns=(
            rb"\.(?:completions|responses|messages\s*\.|assistants|runs\.|chats\.|interactions\."
            rb"|generate_content|send_message|inference|complete\()",
        ),
    ),
    Format(
        "javascript_sdk",
        (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
        markers=(b"_schema", b"generateObject", b"streamObject"),
        patterns=(
            rb"""ai(?:["']|/helpers|/sdk|-sdk/|-inference|\.com/)""",  # The end of an SDK's name.
            rb"\.(?:completions|responses|messages[\s!?]*\.\s*(?:create|parse|stream|toolRunner)"
            rb"|generateContent)",
        ),
    ),
    Format(
        "data_file",
        (".json", ".yaml", ".yml"),
        (b"properties", b"schema", b"Schema", b"items", b"parameters", b"object"),
    ),
)
_SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)


def format_of(file_name: str) -> Format | None:
    name = file_name.lower()
    if name.endswith(_SUFFIXES):
        for each in FORMATS:
            if name.endswith(each.suffixes):
                return each
    return None
