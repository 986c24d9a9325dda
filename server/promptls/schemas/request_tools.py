"""Tools as providers' APIs spell them, in whatever notation."""

from promptls.model.finding import Anchor, Finding, Severity
from promptls.model.intents import Fix, SetMember
from promptls.model.origin import Notation
from promptls.model.request import (
    OTHER_PROVIDER,
    Delivery,
    Request,
    Rewrite,
    Role,
    Sent,
    WrappedSchema,
)
from promptls.model.schema import TYPE_NAMES, declared_types
from promptls.model.traced import Traced
from promptls.model.values import JsonObject, Unknown, is_complete, lacks
from promptls.schemas.api_call import (
    ApiCall,
    Found,
    first_member,
    read_named_schema,
    request_for,
    unknown_rest,
)
from promptls.schemas.api_shapes import WrongShape
from promptls.schemas.definition import check_wrapper, delivery_of

GEMINI_DECLARATIONS = ("functionDeclarations", "function_declarations")
_MCP_PROVIDERS = ("openai", "anthropic", "gemini")


def read_tools(tools: Traced, api: ApiCall) -> Found:
    # Gemini also takes one object in place of the list.
    is_one = isinstance(tools.value, Unknown) or first_member(tools, *GEMINI_DECLARATIONS)
    for tool in [tools] if is_one else tools.items():
        yield from read_tool(tool, api)


def read_separate_tools(tools: Traced, api: ApiCall) -> Found:
    """Reads a list whose names may repeat those of the request's other tools."""
    for found in read_tools(tools, api):
        yield found._replace(batch=tools.origin.use) if isinstance(found, Request) else found


def read_tool(tool: Traced, api: ApiCall) -> Found:
    """A tool of any provider, or a group of tools."""
    value = tool.value
    if isinstance(value, Unknown):
        yield request_for(Role.TOOL, Delivery.GUIDANCE, tool, api)
    elif not isinstance(value, dict):
        return
    elif function := tool.get("function"):
        if api.is_responses_api and lacks(value, "name"):
            yield from _check_chat_shape(function, api)
        yield from check_wrapper(tool, function)
        yield from read_tool(function, api)
    elif specification := tool.get("toolSpec"):
        yield from read_tool(specification, api._replace(provider="bedrock"))
    elif declarations := first_member(tool, *GEMINI_DECLARATIONS):
        yield from read_tools(declarations, api.by_default("gemini")._replace(is_openapi=True))
    elif value.get("type") == "namespace" and (tools := tool.get("tools")):
        yield from read_separate_tools(tools, api)
    elif not _is_built_in(value):
        yield from _read_function(tool, api)
    # The `parameters` of other built-in tools are settings, not a schema.
    elif value["type"] == "tool_search" and (schema := first_member(tool, "parameters")):
        yield request_for(Role.TOOL, delivery_of(tool, Delivery.GUIDANCE), schema, api)


def read_mcp_tool(tool: Traced, api: ApiCall) -> Found:
    """`{name, inputSchema, outputSchema}`. Any client may pass it on, so to any provider."""
    api = api._replace(likely_providers=api.likely_providers or _MCP_PROVIDERS)
    if schema := first_member(tool, "inputSchema"):
        for found in read_named_schema(tool, schema, Role.TOOL, Delivery.GUIDANCE, api):
            yield _as_mcp_input(found) if isinstance(found, Request) else found
    if schema := first_member(tool, "outputSchema"):  # Clients validate with it; no model gets it.
        name = tool.get("name")
        label = name.value if name and isinstance(name.value, str) else ""
        yield request_for(Role.BARE, Delivery.NONE, schema, api, default_name=label)


def _as_mcp_input(request: Request) -> Request:
    """Adds the check of MCP's root type, unless an SDK's rewrite checks that itself."""
    root = request.schema.value
    if request.rewrite or not isinstance(root, dict):
        return request
    # A misspelt type has a finding of its own.
    is_other = root.get("type") != "object" and any(e in TYPE_NAMES for e in declared_types(root))
    is_wrong = is_other or lacks(root, "type")
    return request._replace(rewrite=Rewrite("MCP", report_mcp_root)) if is_wrong else request


def report_mcp_root(schema: Traced, _provider: str) -> Sent:
    message = 'MCP requires `type: "object"` at the root of an input schema'
    lacks_only_type = "type" not in schema.value and (
        not schema.value or "properties" in schema.value
    )
    fix = Fix("Add the type", SetMember("type", "object"), True) if lacks_only_type else None
    advice = "Add that keyword" if fix else "Wrap it in an object, as a property"
    subject = schema.get("type") or schema
    finding = Finding.on(subject, "invalid-root", Severity.ERROR, f"{message}. {advice}", fix=fix)
    return Sent(schema, [finding])


def _read_function(tool: Traced, api: ApiCall) -> Found:
    """The object that holds a tool's name and the schema of its arguments."""
    value = tool.value
    if schema := tool.get("input_schema"):
        api = api.by_default("anthropic")
    elif api.provider == "bedrock" and (holder := first_member(tool, "inputSchema")):
        schema = holder.get("json") or (holder if isinstance(holder.value, Unknown) else None)
        if isinstance(holder.value, dict) and lacks(holder.value, "json"):
            message = "Converse takes a tool's schema inside a `json` object, under `inputSchema`"
            yield Finding.on(holder, "missing-schema", Severity.ERROR, message, Anchor.KEY)
    elif schema := first_member(
        tool, "parametersJsonSchema", "parameters_json_schema", "parameters"
    ):
        if value.get("type") == "function":
            api = api._replace(is_responses_api=True)
        if first_member(tool, "parametersJsonSchema", "parameters_json_schema"):
            api = api._replace(is_openapi=False)
    elif cohere := first_member(tool, "parameter_definitions", "parameterDefinitions"):
        schema = cohere.derived(Unknown("promptls has no rules for a tool in Cohere's own format"))
    elif "name" in value and value.get("type", "function") == "function":
        no_arguments = {"type": "object", "properties": {}, "additionalProperties": False}
        api = api._replace(is_openapi=False)
        schema = tool.derived(no_arguments) if is_complete(value) else unknown_rest(tool)
    elif value.get("type", "function") == "function" and not is_complete(value):
        yield request_for(Role.TOOL, Delivery.GUIDANCE, unknown_rest(tool), api)
    if schema:
        yield from read_named_schema(tool, schema, Role.TOOL, Delivery.GUIDANCE, api)


def _check_chat_shape(function: Traced, api: ApiCall) -> Found:
    """Reports a tool that is sent to the Responses API with Chat's `function` around it."""
    parameters = function.get("parameters")
    wrapped = parameters.value if parameters else None
    if isinstance(wrapped, WrappedSchema) and wrapped.schema.origin.notation is Notation.PYDANTIC:
        return  # OpenAI's Python SDK may unwrap a tool that its own helper built.
    # Code that calls this API and names no provider is taken to call OpenAI's.
    is_unnamed = api.provider is None and OTHER_PROVIDER not in api.likely_providers
    if api.is_to_openai_api or (is_unnamed and not api.is_document):
        message = WrongShape.WRAPPED_TOOL.value
        yield Finding.on(function, "missing-name", Severity.ERROR, message, Anchor.KEY)


def _is_built_in(tool: JsonObject) -> bool:
    kind = tool.get("type")
    return isinstance(kind, str) and kind not in ("function", "custom") and "name" not in tool
