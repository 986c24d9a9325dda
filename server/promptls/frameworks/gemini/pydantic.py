"""What the `google-genai` package makes of a type, a dictionary or a function."""

from promptls.frameworks.gemini import python_rewrite
from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.schemas.openapi import respell
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic.objects import clean_docstring
from promptls.schemas.pydantic.signatures import Signature


def response_schema(is_vertex: bool | None, given: Expression) -> WrappedSchema:
    schema = pydantic.type_or_data(given)
    is_converted = pydantic.is_type(given) and isinstance(schema.value, dict)
    schema = python_rewrite.as_field(schema) if is_converted else respell(schema)
    return WrappedSchema(schema, python_rewrite.response_rewrite(is_vertex))


def parameters(is_vertex: bool | None, given: Expression) -> WrappedSchema:
    schema = respell(given.data().as_root())
    return WrappedSchema(schema, python_rewrite.parameters_rewrite(is_vertex))


def function_tool(function: Expression) -> Traced | None:
    """A plain function among the `tools`."""
    signature = Signature.of(function)
    if signature is None or signature.decorators or not signature.is_simple:
        return None
    tool: JsonObject = {
        "name": signature.tool_name,
        "description": clean_docstring(signature.docstring or ""),
    }
    if signature.parameters:
        tool["parameters_json_schema"] = signature.schema_by_parameter()
    return signature.implied(tool)
