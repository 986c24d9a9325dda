"""What the Agents SDK for Python makes of types and functions."""

from promptls.frameworks.call import map_alternatives
from promptls.frameworks.openai_agents.python_rewrite import strict
from promptls.languages.expression import Arguments, Expression
from promptls.model.request import WrappedSchema
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic import tool_functions
from promptls.schemas.pydantic.models import ModelKind
from promptls.schemas.pydantic.signatures import Signature, ToolParameter, schema_of_field
from promptls.schemas.rewrite_findings import throwing_rewrite

_LOOSE_OUTPUT = "AgentOutputSchema(…, strict_json_schema=False)"
_DECORATORS = ("function_tool", "tool")
_DICTIONARIES = ("builtins.dict", "typing.Dict")


def output_format(given: Expression) -> JsonObject | Traced:
    flag = None
    for chain in given.chains():
        if chain.name == "AgentOutputSchema" and chain.arguments:
            flag = chain.arguments.get(1, "strict_json_schema")
            given = chain.arguments.get(0, "output_type") or given
    if any(each.package == "builtins.str" for each in given.chains()):
        return {"type": "text"}
    schema = map_alternatives(given, lambda each: _output(each, _is_on(flag)))
    strictness = flag.data() if flag else True
    return {"type": "json_schema", "name": "final_output", "schema": schema, "strict": strictness}


def _output(given: Expression, is_strict: bool) -> Json:
    if given.is_object:
        data = given.data().as_root()
        how = "on a dictionary as `output_type`. Pass a type"
        return WrappedSchema(data, throwing_rewrite("Agent", data, how))
    if not pydantic.is_type(given):
        return given.unknown()
    schema, kind = pydantic.schema_of_type(given), pydantic.model_kind(given)
    is_dictionary = kind is None and any(e.package in _DICTIONARIES for e in given.chains())
    is_bare = is_dictionary or kind in (ModelKind.MODEL, ModelKind.TYPED_DICT)
    is_object = isinstance(schema.value, dict) and schema.value.keys() & {"properties", "$ref"}
    if isinstance(schema.value, dict) and not is_bare:
        schema = schema_of_field("response", given).changed({"title": "OutputType"})
    elif isinstance(schema.value, dict) and not is_object and schema.value.get("type") != "object":
        return given.unknown("versions differ in how they send a `RootModel` that is no object")
    return strict(schema, "Agent", _LOOSE_OUTPUT) if is_strict else WrappedSchema(schema, None)


def decorator_of(function: Expression) -> Arguments | None:
    """The arguments of its `@function_tool`, if it has one."""
    signature = Signature.of(function)
    chains = signature.decorator_chains if signature else []
    found = next((e for e in chains if e.name in _DECORATORS and e.is_from("agents")), None)
    return (found.arguments or Arguments()) if found else None


def tool(maker: str, arguments: Arguments, decorated: Expression | None) -> JsonObject | None:
    """None if it has no schema of the author's."""
    if maker in _DECORATORS:
        function = decorated or arguments.get(0, "func")
        return _function_tool(function, arguments) if function else None
    if maker == "FunctionTool":
        name, flag = arguments.get(0, "name"), arguments.get(4, "strict_json_schema")
        given = arguments.get(2, "params_json_schema")
    else:
        name = arguments.get(0, "tool_name") if maker == "as_tool" else None
        name, flag = name or arguments.get(None, "tool_name_override"), None
        given = arguments.get(None, "parameters" if maker == "as_tool" else "input_type")
    if given is None:
        return None

    def convert(each: Expression) -> Json:
        schema = pydantic.type_or_data(each)
        if not _is_on(flag) or isinstance(schema.value, WrappedSchema):
            return schema
        return strict(schema, maker, "strict_json_schema=False" if maker == "FunctionTool" else "")

    return {
        "name": name.data() if name else maker,
        "parameters": map_alternatives(given, convert),
        "strict": flag.data() if flag else True,
    }


def _function_tool(function: Expression, arguments: Arguments) -> JsonObject:
    signature, flag = Signature.of(function), arguments.get(None, "strict_mode")
    if signature is None:
        return {"name": "function_tool", "parameters": function.unknown()}
    documentation = tool_functions.Documentation("", {})
    if _is_on(arguments.get(None, "use_docstring_info")):
        documentation = tool_functions.documentation(signature.docstring)
    name, description = (arguments.get(None, f"{e}_override") for e in ("name", "description"))
    title = f"{(name and name.text()) or signature.name}_args"
    descriptions = tool_functions.annotated_texts(signature) | documentation.parameters
    return {
        "name": name.data() if name else signature.tool_name,
        "description": description.data() if description else documentation.description,
        "parameters": signature.implied(_parameters(signature, descriptions, title, _is_on(flag))),
        "strict": flag.data() if flag else True,
    }


def _parameters(
    signature: Signature, descriptions: dict[str, str], title: str, is_strict: bool
) -> Json:
    schema = signature.without(_is_context).schema(descriptions).changed({"title": title})
    late = next(filter(_is_context, signature.parameters[1:]), None)
    variadics = tool_functions.variadics(signature)
    # A method's `self` is listed first until the method is bound.
    is_method = any(each.name in ("self", "cls") for each in signature.parameters[:1])
    if is_method or (variadics and not (is_strict and "**" in variadics)):
        return Unknown("its `self`, `*args` or `**kwargs` is not modelled")
    if tool_functions.has_foreign_decorator(signature, "agents"):
        schema = tool_functions.with_throws_as_unknown(schema)
    elif culprit := late or variadics.get("**"):
        how = "on a context that is not the first parameter. Move it there"
        how = how if late else f"on `**{culprit.name}` in strict mode. Name each parameter"
        cause = tool_functions.finding_subject(culprit)
        return WrappedSchema(schema, throwing_rewrite("function_tool", cause, how))
    if not is_strict:
        return WrappedSchema(schema, None)
    return strict(schema, "function_tool", "strict_mode=False")


def _is_context(parameter: ToolParameter) -> bool:
    return tool_functions.has_type(parameter, ("RunContextWrapper", "ToolContext"), "agents")


def _is_on(flag: Expression | None) -> bool:
    """A missing flag is on. An unknown one counts as off, so that no error is reported."""
    return flag is None or flag.flag() is True
