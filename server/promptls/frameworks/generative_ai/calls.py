"""The request that Google's older SDKs build. The one for JavaScript rewrites nothing."""

from promptls.frameworks.bodies import (
    each_tool,
    in_batch,
    read_body,
    read_member,
    read_tools,
    unresolved_request,
)
from promptls.frameworks.call import LibraryCall, map_alternatives, with_provider
from promptls.languages.expression import Expression
from promptls.model.request import Role
from promptls.schemas.api_call import ApiCall, Found


def read_generate(call: LibraryCall) -> Found:
    options = call.arguments.options()
    # In JavaScript a prompt may stand in the place of the options.
    is_prompt = call.name.startswith("generateContent") and options and not options.is_object
    if options is None or is_prompt:
        return
    call.record_if_incomplete(options)
    api = call.with_model(with_provider(call.api, "gemini"), _model(call))
    if not call.is_python:
        yield from read_body(options, api, ("generationConfig", "tools"))
        return
    config = options.member("generation_config")
    for index, each in enumerate(config.alternatives() if config else ()):
        yield from in_batch(index, _read_config(each, api))
    tools = options.member("tools")
    for given in tools.alternatives() if tools else ():
        for tool, batch in each_tool(given) if given.is_list else [(given, None)]:
            yield from in_batch(batch, _read_tool(tool, api._replace(is_openapi=True)))


def _model(call: LibraryCall) -> Expression | None:
    for link in call.chains[0].links:
        if link.arguments and link.name == "GenerativeModel":
            return link.arguments.get(0, "model_name")
        if link.arguments and link.name == "getGenerativeModel":
            return link.arguments.option("model")
    return None


def _read_config(config: Expression, api: ApiCall) -> Found:
    from promptls.frameworks.generative_ai import python

    made = [] if config.is_object else [e for e in config.chains() if e.name == "GenerationConfig"]
    fields = (made and made[0].arguments and made[0].arguments.keywords) or config
    if given := fields.member("response_schema"):
        schema = map_alternatives(given, python.response_schema)
        yield from read_member("generationConfig", schema.derived({"responseSchema": schema}), api)
    elif fields.has_unknown_members:
        yield unresolved_request(Role.RESPONSE, fields, api)


def _read_tool(tool: Expression, api: ApiCall) -> Found:
    from promptls.frameworks.generative_ai import python

    if declared := tool.member("function_declarations"):
        yield from read_tools(declared, api, python.declaration)
    elif tool.text() is None:  # A string names a built-in tool.
        yield from read_member("tools", tool.implied([python.declaration(tool)]), api)
