"""Where CrewAI takes output models and tools, and which LLM gets them."""

from collections.abc import Sequence

from promptls.frameworks.bodies import in_batch, read_body, read_member
from promptls.frameworks.call import LibraryCall, constructor_of
from promptls.frameworks.crewai import rewrite, tools
from promptls.frameworks.litellm import calls as litellm
from promptls.frameworks.python_objects import read_tool_list
from promptls.frameworks.python_packages import requires_older
from promptls.frameworks.routing import api_of_id, merge_or_unknown, unknown_api
from promptls.languages.expression import Chain, Expression
from promptls.model.request import Delivery, Request
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic


def read_task(call: LibraryCall) -> Found:
    call.record_if_incomplete(call.arguments.options())
    agent = call.arguments.option("agent")
    call.ask_callers_about(agent)
    api = _api_of_agent(call, agent.chains() if agent else [])
    given = call.arguments.option("response_model", "output_pydantic", "output_json")
    yield from _for_installed_version(call, _read_output(given, api))
    yield from _read_tools(call, api)


def read_agent(call: LibraryCall) -> Found:
    call.record_if_incomplete(call.arguments.options())
    api = _api_of_llm(call, call.arguments.option("llm"))
    yield from _for_installed_version(
        call, _read_output(call.arguments.option("response_format"), api)
    )
    yield from _read_tools(call, api)


def read_kickoff(call: LibraryCall) -> Found:
    if given := call.arguments.get(1, "response_format"):
        yield from _for_installed_version(
            call, _read_output(given, _api_of_agent(call, call.chains))
        )


def read_llm(call: LibraryCall) -> Found:
    api = merge_or_unknown(call, (_api_of_object(call, each) for each in call.chains))
    if call.name == "LLM":
        api = litellm.api_of(call, call.arguments)
    given = call.arguments.option("response_format")
    for each in given.alternatives() if given else ():
        if each.is_object:
            yield from read_member("response_format", each.data(), api)
        else:
            yield from _read_output(each, api, is_setting=True)
    yield from _read_output(call.arguments.option("response_model"), api)
    yield from read_body(call.arguments.options(), api, ["tools"])


def read_tool_definition(call: LibraryCall) -> Found:
    found = call.decorated and tools.read(call.decorated, unknown_api(call))
    return _for_installed_version(call, found or iter(()))


def _read_output(given: Expression | None, api: ApiCall, is_setting: bool = False) -> Found:
    for index, each in enumerate(given.alternatives() if given else ()):
        schema, name = pydantic.schema_of_type(each), pydantic.title(each)
        request = rewrite.output_request(schema, api, name, is_setting)
        yield from in_batch(("output", index), [request])


def _read_tools(call: LibraryCall, api: ApiCall) -> Found:
    listed = call.arguments.option("tools")
    found = read_tool_list(listed, api, lambda tool: tools.read(tool, api), "crewai*")
    return _for_installed_version(call, found)


def _for_installed_version(call: LibraryCall, found: Found) -> Found:
    """Before version 1, outputs and tools are only described in the prompt."""
    is_old = requires_older(call.callee, "crewai", (1, 0))
    for each in found:
        yield (
            each._replace(delivery=Delivery.PROMPT)
            if is_old and isinstance(each, Request)
            else each
        )


def _api_of_agent(call: LibraryCall, chains: Sequence[Chain]) -> ApiCall:
    """An agent with no `llm` takes one from its YAML file or from the environment."""
    made = (each.first_call if each.is_from("crewai") else None for each in chains)
    llms = (each.arguments.option("llm") if each and each.arguments else None for each in made)
    return merge_or_unknown(call, (_api_of_llm(call, each) for each in llms))


def _api_of_llm(call: LibraryCall, llm: Expression | None) -> ApiCall:
    apis = []
    call.ask_callers_about(llm)
    for each in llm.alternatives() if llm else ():
        chains = each.chains()
        apis += [_api_of_object(call, chain) for chain in chains] or [api_of_id(call, each, "/")]
    return merge_or_unknown(call, apis)


def _api_of_object(call: LibraryCall, chain: Chain) -> ApiCall:
    made = constructor_of(chain)
    if not made or made.name != "LLM":
        return unknown_api(call)
    return litellm.api_of(call, made.arguments)  # CrewAI's ids and options are LiteLLM's.
