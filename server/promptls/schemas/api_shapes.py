"""The messages for a format or tool that has Chat's shape in the Responses API, or the reverse."""

from enum import StrEnum


class WrongShape(StrEnum):
    WRAPPED_FORMAT = "The Responses API takes `name` and `schema` beside `type`, with no wrapper"
    WRAPPED_TOOL = "The Responses API takes `name` and `parameters` beside `type`, with no wrapper"
    FLAT_FORMAT = "Chat Completions takes `name` and `schema` inside a `json_schema` object"
