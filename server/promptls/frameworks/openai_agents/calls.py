"""Agents, and the tools and handoffs that they are given."""

from promptls.frameworks.bodies import read_member, read_tools, read_variants
from promptls.frameworks.call import LibraryCall, map_alternatives, merge_apis, with_provider
from promptls.frameworks.openai.clients import api_of
from promptls.frameworks.routing import unknown_api
from promptls.languages.expression import Arguments, Expression
from promptls.model.request import OTHER_PROVIDER
from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.providers.table import provider_named
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.request_tools import read_tool

_PACKAGES = ("agents", "@openai/agents*")
_REALTIME = ("@openai/agents/realtime", "@openai/agents-realtime")
_TOOL_FACTORIES = ("function_tool", "FunctionTool", "as_tool", "handoff", "tool", "asTool")


def read_agent(call: LibraryCall) -> Found:
    options = call.options()
    if options is None:
        return
    api = _api(call, options.member("model") or _model_of_original(call))
    if output := options.member("output_type" if call.is_python else "outputType"):
        yield from _read_output(call, output, api)
    if tools := options.member("tools"):
        yield from read_tools(tools, api, lambda each: _listed_tool(call, each))
    if handoffs := options.member("handoffs"):
        # A bare agent takes no input, and a `handoff()` that is not seen here is read on its own.
        yield from read_tools(handoffs, api, lambda each: _made_tool(call, each), "handoffs")


def read_assigned(call: LibraryCall) -> Found:
    [given], api = call.arguments.positional, _api(call, _model_of_original(call))
    if call.name == "tools":
        return read_tools(given, api, lambda each: _listed_tool(call, each))
    return _read_output(call, given, api)


def read_subclass(call: LibraryCall) -> Found:
    """`super().__init__(…)`, in a class that extends `Agent`."""
    if any(link.name == "Agent" for chain in call.chains for link in chain.links):
        yield from read_agent(call)


def read_definition(call: LibraryCall) -> Found:
    """Reads a tool that is defined, but not seen in any agent's list."""
    if tool := _tool(call, call.name, call.arguments, call.decorated):
        if any(each.is_from(*_REALTIME) for each in call.chains):
            tool = tool.changed({}, without=["strict"])  # The Realtime API has no strict mode.
        yield from read_variants(tool, lambda each: read_tool(each, _api(call, None)))


def _read_output(call: LibraryCall, output: Expression, api: ApiCall) -> Found:
    formats = map_alternatives(output, lambda each: _format(call, each))
    return read_member("text", formats.derived({"format": formats}), api)


def _model_of_original(call: LibraryCall) -> Expression | None:
    """The model of the agent that is cloned or changed."""
    is_new = call.name in ("Agent", "SandboxAgent", "create", "__init__")
    made = None if is_new else call.chains[0].first_call
    return made.arguments.option("model") if made and made.arguments else None


def _api(call: LibraryCall, model: Expression | None) -> ApiCall:
    """The default client can be replaced from anywhere, so even OpenAI is only a guess."""
    default = call.api._replace(is_responses_api=True, likely_providers=("openai",))
    models = model.alternatives() if model else []
    return merge_apis(default, (_api_of_model(call, default, each) for each in models))


def _api_of_model(call: LibraryCall, default: ApiCall, model: Expression) -> ApiCall:
    if name := model.text():
        name = name.removeprefix("openai/")
        return (
            _api_of_other_provider(call, name.removeprefix("litellm/"))
            if "/" in name
            else default.with_model(name)
        )
    made = next((e for e in model.chains() if e.is_from(*_PACKAGES) and e.arguments), None)
    if made is None or made.arguments is None:
        call.ask_callers_about(model)
        return default
    if made.name not in ("OpenAIChatCompletionsModel", "OpenAIResponsesModel"):
        given = made.arguments.get(0, "model")
        return _api_of_other_provider(call, (given and given.text()) or "")
    client = made.arguments.get(1, "openai_client") if call.is_python else made.arguments.get(0)
    api = api_of(call, client.chains()) if client and client.chains() else call.api
    api = api._replace(is_responses_api=made.name == "OpenAIResponsesModel")
    return call.with_model(api, made.arguments.get(0 if call.is_python else 1, "model"))


def _api_of_other_provider(call: LibraryCall, model_id: str) -> ApiCall:
    """LiteLLM and the AI SDK rewrite a schema again, in ways that are not followed here."""
    if provider_named(model_id.partition("/")[0]) in ("anthropic", "gemini", "bedrock"):
        return with_provider(call.api, OTHER_PROVIDER)
    return unknown_api(call)


def _format(call: LibraryCall, given: Expression) -> JsonObject | Traced:
    if call.is_python:
        from promptls.frameworks.openai_agents import python_tools

        return python_tools.output_format(given)
    from promptls.frameworks.openai_agents import javascript_tools

    return javascript_tools.output_format(given)


def _listed_tool(call: LibraryCall, given: Expression) -> Traced | None:
    if call.is_python:
        from promptls.frameworks.openai_agents import python_tools

        if arguments := python_tools.decorator_of(given):
            return _tool(call, "function_tool", arguments, given)
    chains = given.chains()
    if any(each.is_from(*_PACKAGES) or each.name in ("as_tool", "asTool") for each in chains):
        return _made_tool(call, given)
    return given.unknown()


def _made_tool(call: LibraryCall, given: Expression) -> Traced | None:
    for chain in given.chains():
        if not chain.is_from(*_PACKAGES) or chain.arguments is None:
            continue
        if chain.name in _TOOL_FACTORIES:
            return _tool(call, chain.name, chain.arguments, None)
        # As in `function_tool(strict_mode=False)(function)`.
        maker = chain.links[-2] if not chain.name and len(chain.links) > 1 else None
        if maker and maker.name in ("function_tool", "tool") and maker.arguments:
            return _tool(call, maker.name, maker.arguments, chain.arguments.get(0))
    return None


def _tool(
    call: LibraryCall, maker: str, arguments: Arguments, decorated: Expression | None
) -> Traced | None:
    if call.is_python:
        from promptls.frameworks.openai_agents import python_tools

        tool = python_tools.tool(maker, arguments, decorated)
    else:
        from promptls.frameworks.openai_agents import javascript_tools

        tool = javascript_tools.tool(maker, arguments)
    return call.implied({"type": "function", **tool}) if tool else None
