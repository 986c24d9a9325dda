"""Finding the data in a fence, or in a reply that has none."""

import json
import re
from pathlib import Path

from promptls.languages.json_document import parse_json
from promptls.model.finding import Malformed
from promptls.model.values import Json
from promptls.runner.conversation import Fence
from promptls.text.source import Source

_NOTATIONS = {"json": "json", "jsonc": "json", "json5": "json", "yaml": "yaml", "yml": "yaml"}
# A link, a footnote or a check box, after its `[`.
_PROSE_BRACKET = r"\w[^\]\n]{0,200}\]\(|[\w ^]{1,20}\]:? ++\S"
# The start of JSON in prose: `{"`, `[{` or `["`, or any bracket that starts a line. `see [1]` is
# not data.
_OPENING = re.compile(rf"""\{{\s*+"|\[\s*+[{{"]|^[ \t]*+(?:\{{|\[(?!{_PROSE_BRACKET}))""", re.M)
# Such as `Here it is:`, which YAML would take for a key.
_INTRODUCTION = re.compile(r"\A\s*+[^\s:#-][^\s:]*+ [^\n:]{0,300}[:.!][ \t]*+[\r\n]++(?=\w++:|---)")
_MOST_VALUES = 1000
_skip_value = json.JSONDecoder().raw_decode


class UnreadableData(ValueError):
    """Its message tells the model what is wrong."""


def notation_of(language: str) -> str | None:
    """`json` or `yaml`, for a fence's language or a file's extension."""
    return _NOTATIONS.get(language.lower())


def holds_data(fence: Fence) -> bool:
    if fence.language:
        return notation_of(fence.language) is not None
    return fence.content.lstrip().startswith(("{", "["))


def parse(text: str, notation: str) -> Json:
    source = Source.from_text(Path("reply"), text)
    try:
        if notation == "json":
            return parse_json(source).value
        from promptls.languages.yaml_document import parse_yaml

        return parse_yaml(source.span(0, len(source.data))).value
    except Malformed as error:
        line, column = source.position(error.finding.span.start)
        raise UnreadableData(f"{error} (line {line + 1}, column {column + 1})") from None


def in_fence(fence: Fence, notation: str) -> Json:
    # JSON that was cut off does not parse. YAML that was cut off often does, with data missing.
    if not fence.is_closed and notation != "json":
        raise UnreadableData("The code fence is not closed")
    return parse(fence.content if fence.is_closed else fence.content.rstrip("`\n "), notation)


def in_prose(text: str) -> list[Json]:
    """The JSON objects and arrays that stand in `text`. A part of a broken one does not count."""
    values: list[Json] = []
    done = 0
    while opening := _OPENING.search(text, done):
        if len(values) == _MOST_VALUES:
            raise UnreadableData("The reply holds many pieces of data. Give exactly one")
        start = opening.end() - len(opening[0].lstrip())
        _refuse_stray_brackets(text[done:start])
        try:
            _, done = _skip_value(text, start)
        except (ValueError, RecursionError):
            done = len(text)
        values.append(parse(text[start:done], "json"))
    if values:
        _refuse_stray_brackets(text[done:])
    return values


def _refuse_stray_brackets(prose: str) -> None:
    if prose.count("{") != prose.count("}") or prose.count("[") != prose.count("]"):
        raise UnreadableData("Invalid JSON: its brackets do not match, or a key is not in quotes")


def without_introduction(yaml: str) -> str:
    return _INTRODUCTION.sub("", yaml)


def without_reasoning(text: str) -> str:
    """Some open models think aloud before they answer."""
    is_thinking = text.lstrip().startswith("<think>")
    return text.partition("</think>")[2].lstrip() if is_thinking else text
