"""Reads the data formats that scripts use. Each parser raises ValueError for malformed text."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from promptls.model.values import Json, JsonObject, is_too_deep
from promptls.runner.engine.replies.data import parse as parse_strictly
from promptls.runner.sandbox.fields import Fields
from promptls.runner.script_errors import ScriptError
from promptls.runner.sources.script.tables import parse_csv
from promptls.text.limits import MAX_NESTING

# The JSON5 parser is written in Python, and needs several seconds for this much.
_LONGEST_JSON5 = 1_000_000
# These remove comments and trailing commas. Group 1 of each matches text to keep, such as a string.
# An unclosed string or comment also matches, so that it is scanned only once.
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = rf"(?s)({_STRING})|//[^\r\n\u2028\u2029]*+|/\*.*?\*/|(/\*.*)"
_TRAILING_COMMA = rf"(?s)({_STRING}|[\[{{,]\s*+,)|,(?=\s*+[\]}}])"
_TOP_SECTION = "\0top"
_FORMAT_OF_SUFFIX = {"yml": "yaml", "tsv": "csv", "json5": "json", "jsonc": "json"}


def parse(name: str, text: str, options: Fields) -> Json:
    too_deep = ValueError(f"The data is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        data = PARSERS[name](text.removeprefix("\ufeff"), options)
    except RecursionError:
        raise too_deep from None
    if is_too_deep(data):
        raise too_deep
    return data


def format_of(filename: str) -> str:
    suffix = Path(filename).suffix[1:].lower()
    return suffix if suffix in PARSERS else _FORMAT_OF_SUFFIX.get(suffix, "json")


def _json(text: str, _: Fields) -> Json:
    """JSON5 too. Nothing is repaired, so no data is invented."""
    try:
        return json.loads(text)
    except ValueError as error:
        problem = f"Invalid JSON: {error}"
    with suppress(ValueError):  # Most JSON5 is JSON with comments, which this reads much faster.
        bare = re.sub(_COMMENT, lambda match: match[1] or match[2] or " ", text)
        return json.loads(re.sub(_TRAILING_COMMA, lambda match: match[1] or "", bare))
    if len(text) > _LONGEST_JSON5:
        raise ScriptError(f"{problem}. JSON5 is read only up to {_LONGEST_JSON5:,} characters")
    import json5

    with suppress(ValueError):
        return json5.loads(text)
    raise ValueError(problem)


def _json_lines(text: str, options: Fields) -> Json:
    return [_json(line, options) for line in text.split("\n") if line.strip()]


def _toml(text: str, _: Fields) -> Json:
    import tomllib

    return json.loads(json.dumps(tomllib.loads(text), default=lambda date: date.isoformat()))


def _csv(text: str, options: Fields) -> Json:
    is_tabbed = options.text("filename", "").lower().endswith(".tsv")
    return parse_csv(text, options.with_defaults({"delimiter": "\t" if is_tabbed else ","}))


def _ini(text: str, _: Fields) -> Json:
    import configparser

    parser = configparser.RawConfigParser(
        allow_no_value=True, delimiters="=", strict=False, default_section="\0"
    )
    parser.optionxform = str  # type: ignore[assignment]
    try:
        # An indented line is an entry of its own, not more of the last value.
        parser.read_file([f"[{_TOP_SECTION}]", *map(str.strip, text.split("\n"))])
    except configparser.Error as error:
        raise ValueError(f"Invalid INI: {error}") from None
    sections: JsonObject = {
        name: {key: _ini_value(value) for key, value in parser.items(name)}
        for name in parser.sections()
    }
    return sections.pop(_TOP_SECTION) | sections


def _ini_value(text: str | None) -> Json:
    if text is None:
        return True
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        with suppress(ValueError):
            return json.loads(text)
        return text[1:-1]
    return {"true": True, "false": False, "null": None}.get(text, text)


def _xml(text: str, options: Fields) -> Json:
    """Attributes are keys that start with `@_`, and numbers and booleans are read as such."""
    from xml.parsers.expat import ExpatError

    import xmltodict

    drops_prefixes = options.flag("removeNSPrefix")
    types_attributes = options.flag("parseAttributeValue", True)

    def convert(_: object, key: str, value: Json) -> tuple[str, Json]:
        marker = "@_" if key.startswith("@_") else ""
        if drops_prefixes and ":" in key:
            key = marker + key.partition(":")[2]
        return key, value if marker and not types_attributes else _xml_value(value)

    try:
        return xmltodict.parse(
            text.strip(),
            attr_prefix="@_",
            xml_attribs=not options.flag("ignoreAttributes"),
            postprocessor=convert,
        )
    except ExpatError as error:
        raise ValueError(f"Invalid XML: {error}") from None


def _xml_value(value: Json) -> Json:
    # A longer number, such as an id, would lose digits in JavaScript.
    if isinstance(value, str) and len(value) < 16:
        with suppress(ValueError):
            scalar = json.loads(value, parse_constant=str)
            return scalar if isinstance(scalar, int | float) else value
    return "" if value is None else value


PARSERS: dict[str, Callable[[str, Fields], Json]] = {
    "json": _json,
    "jsonl": _json_lines,
    "yaml": lambda text, _: parse_strictly(text, "yaml"),
    "toml": _toml,
    "csv": _csv,
    "ini": _ini,
    "xml": _xml,
}
