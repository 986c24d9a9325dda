"""Pydantic AI's tools: functions, `Tool` objects and hand-written schemas."""

from promptls.frameworks.bodies import in_batch, unresolved_request
from promptls.frameworks.pydantic_ai.rewrite import HELPER, SchemaPurpose, request_for_schema
from promptls.frameworks.python_objects import argument, made_by
from promptls.languages.expression import Expression
from promptls.model.request import Role
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic import type_inspection
from promptls.schemas.pydantic.signatures import Signature, ToolParameter
from promptls.schemas.pydantic.tool_functions import documentation
from promptls.schemas.rewrite_findings import throwing_rewrite

_PACKAGE = "pydantic_ai"


def read(tool: Expression, api: ApiCall) -> Found | None:
    if Signature.of(tool):
        return read_function(tool, None, api, None)
    made = made_by(tool, _PACKAGE, "Tool", "from_schema", "ToolDefinition")
    if made is None or made.arguments is None:
        return None
    if made.name == "Tool":
        function = argument(made, 0, "function")
        return function and read_function(function, made.arguments.keywords, api, None)
    schema = argument(made, 3, "json_schema", "parameters_json_schema")
    name, flag = argument(made, 1, "name"), argument(made, None, "strict")
    if schema is None:
        return None
    root = schema.data().as_root()
    return iter(
        [request_for_schema(tool, root, SchemaPurpose.TOOL, flag, api, name and name.data())]
    )


def read_function(
    function: Expression, options: Expression | None, api: ApiCall, takes_context: bool | None
) -> Found:
    """`takes_context` is None where the library goes by the first parameter's type."""
    alternatives = function.alternatives()
    if len(alternatives) > 1:
        for index, each in enumerate(alternatives):
            yield from in_batch(index, read_function(each, options, api, takes_context))
        return
    signature = Signature.of(function)
    if signature is None:
        yield unresolved_request(Role.TOOL, function, api)
        return
    given_name, flag = options and options.member("name"), options and options.member("strict")
    name = given_name.data() if given_name else signature.tool_name
    request = request_for_schema(
        function, schema_of_function(signature), SchemaPurpose.TOOL, flag, api, name
    )
    if how := _misuse_of_context(signature, takes_context):
        request = request._replace(rewrite=throwing_rewrite(HELPER, signature.implied(None), how))
    yield request


def schema_of_function(signature: Signature) -> Traced:
    if signature.node.args.vararg or signature.node.args.kwarg:
        return signature.implied(Unknown("`*args` and `**kwargs` of a tool are not modelled"))
    signature = signature.without(_is_context)
    types = list(map(type_inspection.type_of, signature.parameters))
    if len(types) == 1 and pydantic.model_kind(types[0]) and not signature.parameters[0].default:
        return pydantic.schema_of_type(types[0])  # Its fields are the tool's arguments.
    return signature.schema(documentation(signature.docstring).parameters, is_closed=True)


def _is_context(parameter: ToolParameter) -> bool:
    return type_inspection.is_annotated_as(parameter, "RunContext")


def _misuse_of_context(signature: Signature, takes_context: bool | None) -> str | None:
    if takes_context is False and any(map(_is_context, signature.parameters)):
        return "on a `RunContext` in a plain tool. Register it with `tool`"
    first = next(iter(signature.parameters), None)
    type_name = type_inspection.type_name(type_inspection.type_of(first)) if first else ""
    if takes_context and type_name in ("str", "int", "float", "bool", "list", "dict"):
        return "unless the first parameter is a `RunContext`. Add one, or use `tool_plain`"
    return None
