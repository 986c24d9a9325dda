"""Where Pydantic AI takes output types and tools, and which model gets them."""

from promptls.frameworks.call import LibraryCall, has_receiver, has_unknown_origin
from promptls.frameworks.pydantic_ai import AGENT_NAMES, outputs, tools
from promptls.frameworks.python_objects import argument, read_tool_list
from promptls.frameworks.routing import api_of_id, at_provider, merge_or_unknown, unknown_api
from promptls.languages.expression import Chain, Expression
from promptls.providers.table import provider_named
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic.tool_functions import applied_to

# `result_type` is the name before version 0.6.
_OUTPUT_KEYS = ("output_type", "result_type")
_MAX_WRAPPERS = 8


def read_agent(call: LibraryCall) -> Found:
    call.record_if_incomplete(call.arguments.options())
    api = _api_of_model(call, call.arguments.get(0, "model"))
    yield from outputs.read(call.arguments.option(*_OUTPUT_KEYS), api)
    yield from _read_tools(call.arguments.option("tools"), api)


def read_run(call: LibraryCall) -> Found:
    given = call.arguments.option(*_OUTPUT_KEYS)
    if given:
        model = call.arguments.option("model")
        yield from outputs.read(given, _api_of_model(call, model) if model else _api_of_agent(call))
    elif any(each.is_from("pydantic_ai") for each in call.chains):
        call.record_if_incomplete(call.arguments.options())


def read_toolset(call: LibraryCall) -> Found:
    return _read_tools(call.arguments.get(0, "tools"), unknown_api(call))


def read_registered_tool(call: LibraryCall) -> Found:
    function = call.decorated or call.arguments.get(0, "func") or applied_to(call.callee)
    if function and _is_on_agent(call, function):
        is_agent = all(each.first_call and each.first_call.name == "Agent" for each in call.chains)
        takes_context = call.name == "tool" if is_agent else None
        api = _api_of_agent(call)
        yield from tools.read_function(function, call.arguments.keywords, api, takes_context)


def read_tool_definition(call: LibraryCall) -> Found:
    return tools.read(call.result, unknown_api(call)) or iter(())


def _is_on_agent(call: LibraryCall, function: Expression) -> bool:
    """An object of unknown origin counts if it is given a function, or is named like an agent."""
    is_known = any(each.is_from("pydantic_ai") for each in call.chains)
    return is_known or function.is_function or has_receiver(call.site, AGENT_NAMES)


def _read_tools(listed: Expression | None, api: ApiCall) -> Found:
    return read_tool_list(listed, api, lambda tool: tools.read(tool, api), "pydantic_ai")


def _api_of_agent(call: LibraryCall) -> ApiCall:
    made = (each.first_call for each in call.chains)
    models = (
        each.arguments.get(0, "model") if each and each.name == "Agent" and each.arguments else None
        for each in made
    )
    return merge_or_unknown(call, (_api_of_model(call, each) for each in models))


def _api_of_model(call: LibraryCall, model: Expression | None, depth: int = 0) -> ApiCall:
    apis = []
    for each in model.alternatives() if model and depth < _MAX_WRAPPERS else ():
        if chains := each.chains():
            apis += [_api_of_object(call, chain, each, depth) for chain in chains]
        else:
            is_responses = (each.text() or "").startswith(("openai:", "openai-responses:"))
            apis.append(api_of_id(call, each, ":")._replace(is_responses_api=is_responses))
    return merge_or_unknown(call, apis)


def _api_of_object(call: LibraryCall, chain: Chain, model: Expression, depth: int) -> ApiCall:
    """The API of a model object, such as `OpenAIChatModel("gpt-5", provider=…)`."""
    if (
        has_unknown_origin(chain)
        or not chain.is_from("pydantic_ai.models")
        or chain.arguments is None
    ):
        return unknown_api(call, model)
    if chain.name in ("FallbackModel", "InstrumentedModel", "WrapperModel"):
        inner = chain.arguments.positional
        return merge_or_unknown(call, (_api_of_model(call, each, depth + 1) for each in inner))
    vendor = chain.package.removeprefix("pydantic_ai.models.").partition(".")[0]
    api = at_provider(call, provider_named(vendor), argument(chain, None, "base_url"))
    if vendor == "openai" and (provider := argument(chain, None, "provider")):
        api = merge_or_unknown(
            call, (_api_of_provider(call, each) for each in provider.alternatives())
        )
    api = api._replace(is_responses_api=chain.name == "OpenAIResponsesModel")
    return call.with_model(api, argument(chain, 0, "model_name"))


def _api_of_provider(call: LibraryCall, provider: Expression) -> ApiCall:
    if name := provider.text():
        return at_provider(call, provider_named(name))
    chain = next((e for e in provider.chains() if e.is_from("pydantic_ai.providers")), None)
    if chain is None or has_unknown_origin(chain) or argument(chain, None, "openai_client"):
        return unknown_api(call, provider)
    name = provider_named(chain.name.removesuffix("Provider"))
    return at_provider(call, name, argument(chain, 0, "base_url"))
