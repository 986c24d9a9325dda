"""A schema as the code gives it to LangChain, before it is converted for any provider."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.schemas.request_tools import GEMINI_DECLARATIONS
from promptls.schemas.zod.wrapping import json_schema

HELPER = "LangChain"
_SCHEMA_KEYS = ("parameters", "input_schema", "schema")


class SchemaKind(Enum):
    JSON_SCHEMA = auto()
    # An API's own definition of a tool or a format, with a name beside the schema.
    DEFINITION = auto()
    # OpenAI's `{"type": "function", …}`, which Python passes on whatever `strict` says.
    OPENAI_TOOL = auto()
    ZOD = auto()
    PYDANTIC = auto()
    # Any other Python type, a function, or one of LangChain's tool objects.
    OTHER = auto()


class GivenSchema(NamedTuple):
    kind: SchemaKind
    expression: Expression
    # Its plain JSON Schema.
    schema: WrappedSchema
    name: Traced | None = None
    description: Traced | None = None
    # The `strict` of a definition.
    strict: Expression | None = None

    @classmethod
    def unknown(cls, expression: Expression, reason: str = "") -> GivenSchema:
        return cls(SchemaKind.OTHER, expression, WrappedSchema(expression.unknown(reason), None))

    def with_name_and_description(
        self, name: Expression | None, description: Expression | None = None
    ) -> GivenSchema:
        return self._replace(
            name=name.data() if name else self.name,
            description=description.data() if description else self.description,
        )


def from_data(data: Expression) -> GivenSchema | None:
    """JSON Schema, or a definition. None for a provider's built-in tool, which has no schema."""
    holder = data.member("function") or data.member("json_schema") or data.member("toolSpec")
    holder = holder or data
    name = holder.member("name")
    schema = next(filter(None, map(holder.member, _SCHEMA_KEYS)), holder.at("inputSchema.json"))
    if schema and (name or holder is not data):
        kind = SchemaKind.OPENAI_TOOL if data.member("function") else SchemaKind.DEFINITION
        given = GivenSchema(kind, schema, json_schema(schema), strict=holder.member("strict"))
        return given.with_name_and_description(name, holder.member("description"))
    if holder is not data and holder.has_unknown_members:
        return GivenSchema.unknown(holder)
    if any(map(data.member, GEMINI_DECLARATIONS)):
        return GivenSchema.unknown(data, "how LangChain sends Gemini's own shape is not modelled")
    declared = data.member("type")
    is_schema = any(map(data.member, ("properties", "title", "anyOf", "oneOf", "items", "$ref")))
    if data.is_object and not (
        data.has_unknown_members or is_schema or (declared and declared.text() == "object")
    ):
        return None
    return GivenSchema(SchemaKind.JSON_SCHEMA, data, json_schema(data))
