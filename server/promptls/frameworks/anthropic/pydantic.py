"""What the `anthropic` package for Python builds from a Pydantic model or a function."""

from promptls.frameworks.anthropic.rewrite import python_rewrite
from promptls.frameworks.bodies import read_member
from promptls.frameworks.call import LibraryCall, map_alternatives
from promptls.languages.expression import Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic.signatures import Signature
from promptls.schemas.rewrite_findings import throws_finding

_DECORATORS = ("beta_tool", "beta_async_tool")


def read_output_format(call: LibraryCall, given: Expression, api: ApiCall) -> Found:
    for each in given.alternatives():
        if each.is_object and call.name == "parse":
            how = "on a dictionary. Pass a type, or move this to `output_config={'format': ...}`"
            yield throws_finding(call.name, each.data(), how)
        if each.is_object or (call.name == "create" and not pydantic.is_type(each)):
            yield from read_member("output_format", each.data(), api)
            continue
        schema = WrappedSchema(pydantic.schema_of_type(each), python_rewrite(call.name))
        if call.name == "create":
            schema = pydantic.refused_class(each, call.name)
        yield from read_member("output_format", each.implied({"schema": schema}), api)


def build_schema(call: LibraryCall) -> Traced | None:
    given, rewrite = call.arguments.get(0, "json_schema"), python_rewrite(call.name)
    return given and map_alternatives(
        given, lambda e: WrappedSchema(pydantic.type_or_data(e), rewrite)
    )


def build_tool(call: LibraryCall) -> Traced | None:
    function = call.arguments.get(0, "func")
    return function and _function_tool(function, call.arguments.options())


def tool_data(tool: Expression) -> Traced:
    """A dictionary, or a function under `@beta_tool`, with or without its `to_dict()`."""
    function = pydantic.receiver_of(tool, "to_dict") or tool
    signature = Signature.of(function)
    match signature.decorator_chains if signature else []:
        case [decorator] if decorator.is_from("anthropic") and decorator.name in _DECORATORS:
            options = decorator.arguments and decorator.arguments.options()
            return _function_tool(function, options) or tool.unknown()
    return function.data()


def _function_tool(function: Expression, options: Expression | None) -> Traced | None:
    from docstring_parser import ParseError, parse  # The SDK uses this parser too.

    signature = Signature.of(function)
    if signature is None or not signature.is_simple or (options and options.has_unknown_members):
        return None
    try:
        docstring = parse(signature.docstring or "")
    except (ParseError, IndexError):
        return None
    summary = [docstring.short_description, docstring.long_description]
    descriptions = {
        each.arg_name: each.description for each in docstring.params if each.description
    }
    tool: JsonObject = {
        "name": signature.tool_name,
        "description": "\n\n".join(filter(None, summary)),
        "input_schema": signature.schema(descriptions, is_closed=True),
    }
    for key in ("name", "description", "strict", "input_schema") if options else ():
        if chosen := options and options.member(key):
            tool[key] = pydantic.type_or_data(chosen) if key == "input_schema" else chosen.data()
    return signature.implied(tool)
