"""Mastra's agents, their runs and their tools."""

from collections.abc import Iterable, Mapping
from functools import partial

from promptls.frameworks.bodies import read_schema, unresolved_request
from promptls.frameworks.call import (
    LibraryCall,
    constructor_of,
    has_unknown_origin,
    map_alternatives,
    merge_apis,
)
from promptls.frameworks.mastra.rewrite import sent_schema
from promptls.frameworks.npm_packages import release_of_package
from promptls.frameworks.vercel.calls import read_tool_set
from promptls.frameworks.vercel.models import VercelModel, models_of
from promptls.frameworks.vercel.rewrite import GOOGLE, SendOptions
from promptls.frameworks.vercel.strictness import Strictness, provider_flag
from promptls.languages.expression import Chain, Expression
from promptls.languages.javascript.manifests import NEWEST
from promptls.model.request import OTHER_PROVIDER, Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.schemas.api_call import ApiCall, Found

_GETTERS = ("getAgent", "getAgentById")
_TOOL_HELPERS = ("createTool", "Tool", "tool", "dynamicTool")
_DEFAULT_OPTIONS = (
    "defaultOptions",
    "defaultGenerateOptions",
    "defaultStreamOptions",
    "defaultVNextStreamOptions",
)
_RESPONSE_FIELDS = {"default_name": "response"}
# The version of `ai` whose provider packages Mastra bundles for a model that is given by its id.
_BUNDLED_AI_SDK = 6


def read_run(call: LibraryCall) -> Found:
    # Mastra's HTTP client also takes the messages and the options as one object.
    is_client = any(each.is_from("@mastra/client-js") for each in call.chains)
    options = call.arguments.get(1) or (call.arguments.get(0) if is_client else None)
    chains = [each for each in call.chains if _is_agent(each)]
    # `generate` and `stream` are common names, so an unknown object needs Mastra's own option.
    if options and (chains or options.member("structuredOutput")):
        call.record_if_incomplete(options)
        agents = [_definition_of(each) for each in call.chains]
        yield from _read_options(call, options, agents)


def read_agent(call: LibraryCall) -> Found:
    agent = call.options()
    if agent is None:
        return
    for options in filter(None, map(agent.member, _DEFAULT_OPTIONS)):
        yield from _read_options(call, _value_or_result(options), [agent])
    if tools := agent.member("tools"):
        read = partial(_read_tool, call, _models(call, [agent.member("model")]))
        yield from read_tool_set(_value_or_result(tools), read)


def read_step(call: LibraryCall) -> Found:
    """`createStep(agent, options)`. The schemas of other steps never reach a model."""
    agent, options = call.arguments.get(0), call.arguments.get(1)
    if agent and options:
        yield from _read_options(call, options, list(map(_definition_of, agent.chains())))


def read_scorer_step(call: LibraryCall) -> Found:
    """A step with an `outputSchema` asks the scorer's judge for structured output."""
    if schema := call.arguments.option("outputSchema"):
        made = call.chains[0].first_call
        judge = made and made.arguments and made.arguments.option("judge.model")
        models = _models(call, [call.arguments.option("judge.model") or judge])
        delivery = Delivery.GUIDANCE if _is_before_version_1(call) else Delivery.STRICT
        yield from _requests(call, Role.RESPONSE, schema, models, _RESPONSE_FIELDS, delivery)


def read_memory(call: LibraryCall) -> Found:
    if schema := call.arguments.option("options.workingMemory.schema"):
        unknown = schema.unknown("the tool that Mastra builds for working memory is not modelled")
        yield from read_schema(Role.TOOL, Delivery.GUIDANCE, unknown, call.api)


def read_tool_helper(call: LibraryCall) -> Found:
    if tool := call.arguments.get(0):
        yield from _read_tool(call, models_of(call, None), tool, None)


def _is_agent(chain: Chain) -> bool:
    return any(link.name in ("Agent", *_GETTERS) for link in chain.links)


def _definition_of(chain: Chain) -> Expression | None:
    """The options with which the agent was made, if they can be seen."""
    made = constructor_of(chain)
    if made is None:
        return None
    if made.name == "Agent":
        return made.arguments.get(0)
    getter = next((link.arguments for link in chain.links if link.name == "getAgent"), None)
    key, agents = getter and getter.get(0), made.arguments.option("agents")
    agent = agents.member(key.text() or "") if agents and key else None
    chains = agent.chains() if agent else []
    return _definition_of(chains[0]) if len(chains) == 1 else None


def _value_or_result(option: Expression) -> Expression:
    """Most of an agent's options may be functions of the request."""
    return option.result() or option


def _models(call: LibraryCall, given: Iterable[Expression | None]) -> list[VercelModel]:
    found: list[VercelModel] = []
    for option in given:
        model = option and _value_or_result(option)
        is_list_of_fallbacks = model and model.is_list
        listed = (
            [e.member("model") for e in model.items()] if model and is_list_of_fallbacks else []
        )
        for each in listed or [model]:
            if each and each.member("url"):
                found.append(VercelModel(call.api._replace(provider=OTHER_PROVIDER)))
            else:
                found += models_of(call, (each and each.member("id")) or each)
    return found or models_of(call, None)


def _read_options(call: LibraryCall, options: Expression, agents: list[Expression | None]) -> Found:
    output = options.member("structuredOutput")
    # Before version 1, these two took the schema itself.
    older = options.member("output") or options.member("experimental_output")
    schema = output.member("schema") if output else older
    own_model = (output and output.member("model")) or options.member("model")
    models = _models(call, [own_model] if own_model else (a and a.member("model") for a in agents))
    if schema:
        read = partial(_requests, call, Role.RESPONSE, schema, models, _RESPONSE_FIELDS)
        yield from _strictness(call, options, models).requests(read)
    elif output and output.has_unknown_members:
        yield unresolved_request(Role.RESPONSE, output, _api(call, models))
    if tools := options.member("clientTools"):
        yield from read_tool_set(tools, partial(_read_tool, call, models))
    if toolsets := options.member("toolsets"):
        for tools in (*toolsets.members().values(), *toolsets.items()):
            yield from read_tool_set(tools, partial(_read_tool, call, models))


def _strictness(call: LibraryCall, options: Expression, models: list[VercelModel]) -> Strictness:
    if injection := options.at("structuredOutput.jsonPromptInjection"):
        is_injected = injection.flag()
        if is_injected is not False:
            flag = None if is_injected is None else False
            return Strictness.by_flag(flag, Delivery.PROMPT, "jsonPromptInjection")
    if _is_before_version_1(call) or not options.member("structuredOutput"):
        return Strictness((Delivery.GUIDANCE,), "")
    is_openai = (_api(call, models).provider or "openai").startswith(("openai", "azure"))
    flag = provider_flag(options, "strictJsonSchema", default=True) if is_openai else True
    return Strictness.by_flag(flag, Delivery.LOOSE, "strictJsonSchema")


def _read_tool(
    call: LibraryCall, models: list[VercelModel], tool: Expression, name: Traced | None
) -> Found:
    for chain in (each for each in tool.chains() if not has_unknown_origin(each)):
        given = chain.arguments and chain.arguments.get(0)
        if chain.name in _TOOL_HELPERS and given:
            tool = given
        elif chain.is_from("@ai-sdk", "@mastra/rag"):
            return  # A ready-made tool has no schema of the author's.
    schema = tool.member("inputSchema") or tool.member("parameters")
    if schema:
        flag, description = tool.member("strict"), tool.member("description")
        fields = {"name": name, "description": description and description.data()}
        read = partial(_requests, call, Role.TOOL, _value_or_result(schema), models, fields)
        is_strict = flag.flag() if flag else False
        yield from Strictness.by_flag(is_strict, Delivery.GUIDANCE, "strict").requests(read)
    elif tool.has_unknown_members:
        yield unresolved_request(Role.TOOL, tool, _api(call, models))


def _requests(
    call: LibraryCall,
    role: Role,
    schema: Expression,
    models: list[VercelModel],
    fields: Mapping[str, Traced | str | None],
    delivery: Delivery,
) -> Iterable[Request]:
    api, is_strict = _api(call, models), delivery is Delivery.STRICT
    send_options = SendOptions(role, api.model or "", is_strict, _BUNDLED_AI_SDK)
    if all(each.package == GOOGLE for each in models):
        google = release_of_package(call.callee, GOOGLE)
        send_options = send_options._replace(major=min(google[0] + 3, NEWEST[0]), google=google)
    is_modelled = not _is_before_version_1(call) and api.provider != OTHER_PROVIDER
    wrapped = map_alternatives(
        schema, lambda each: sent_schema(each, role, send_options if is_modelled else None)
    )
    api = api._replace(is_openapi=is_modelled and send_options.is_openapi)
    return read_schema(role, delivery, wrapped, api, **fields)


def _api(call: LibraryCall, models: list[VercelModel]) -> ApiCall:
    return merge_apis(call.api, (each.api for each in models))


def _is_before_version_1(call: LibraryCall) -> bool:
    return release_of_package(call.callee, "@mastra/core") < (1,)
