"""Data as text for people."""

import json
from itertools import takewhile
from operator import eq

from promptls.model.values import Json
from promptls.text.wording import escape_controls

_LONGEST_VALUE = 80


def json_text(value: Json, indent: int | None = 2) -> str:
    """Readable, and safe to show in a terminal."""
    text = json.dumps(value, indent=indent, ensure_ascii=False)
    return text if escape_controls(text) == text else json.dumps(value, indent=indent)


def one_line_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False)


def as_text(value: Json) -> str:
    """A string as it is, and any other value as JSON."""
    return value if isinstance(value, str) else one_line_json(value)


def brief(value: Json) -> str:
    """JSON text that fits within a line."""
    text = one_line_json(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def first_difference(one: str, other: str) -> int:
    """The index at which two texts begin to differ."""
    return sum(takewhile(bool, map(eq, one, other)))
