"""The agents of LangChain and LangGraph: their tools and their response formats."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from promptls.frameworks.bodies import in_batch
from promptls.frameworks.call import LibraryCall
from promptls.frameworks.langchain import rewrite, send_plans
from promptls.frameworks.langchain.calls import strict_beside_format, unless_other_data
from promptls.frameworks.langchain.given_schema import HELPER, GivenSchema, SchemaKind
from promptls.frameworks.langchain.models import (
    ChatModel,
    Integration,
    likely_models,
    models_of_argument,
)
from promptls.frameworks.langchain.requests import outputs_in, read_given, read_tools
from promptls.languages.expression import Expression
from promptls.model.request import Delivery, Request, Role
from promptls.model.values import Unknown
from promptls.schemas.api_call import Found
from promptls.schemas.rewrite_findings import add_step

# The models for which an agent asks for the provider's own format. Others get a tool.
_NATIVE_OPENAI = r"gpt-(4o|4\.1|[5-9])|o[1-9]"
_NATIVE_CLAUDE = r"claude-[a-z]+-(4-[5-9]|[5-9])"
_NATIVE_GEMINI = r"gemini-(2\.5|[3-9])"
_STRATEGIES = {"providerstrategy": True, "toolstrategy": False, "autostrategy": None}


class _ResponseFormat(NamedTuple):
    given: GivenSchema
    # Whether it is sent as the provider's own format or as a tool. None if the model decides.
    is_native: bool | None = None
    is_strict: bool | None = None


def read_agent(call: LibraryCall) -> Found:
    """`create_agent`, which sends its format together with the tools."""
    value = call.options() and call.arguments.option("response_format", "responseFormat")
    return _read_format_and_tools(call, value, *_models_and_tools(call))


def read_middleware_request(call: LibraryCall) -> Found:
    """A middleware's `request.override(…)`."""
    value = unless_other_data(call, call.arguments.option("response_format"))
    tools = unless_other_data(call, call.arguments.option("tools"))
    models = models_of_argument(call, call.arguments.option("model"))
    yield from _read_format_and_tools(call, value, models, None)
    # What is unknown here is mostly the request's own tools, which are read at the agent.
    added = read_tools(call, tools, models)
    yield from (
        e for e in added if not (isinstance(e, Request) and isinstance(e.schema.value, Unknown))
    )


def read_strategy(call: LibraryCall) -> Found:
    """A format that no agent is seen to get, as when a middleware puts it in a request."""
    return _read_format_and_tools(call, call.result, likely_models(call), None)


def _read_format_and_tools(
    call: LibraryCall, value: Expression | None, models: list[ChatModel], tools: Expression | None
) -> Found:
    formats = [f for each in value.alternatives() for f in _formats(call, each)] if value else []
    has_tools = tools is not None and bool(tools.items())

    def is_native(format: _ResponseFormat, model: ChatModel) -> bool:
        if format.is_native is None:
            return _has_native_format(call, model, has_tools)
        return format.is_native

    def strictness_of_tools(model: ChatModel) -> bool | None:
        is_certain = call.is_python and formats and all(is_native(e, model) for e in formats)
        return strict_beside_format(None, model) if is_certain else None

    def plan(format: _ResponseFormat, model: ChatModel) -> send_plans.SendPlan:
        if is_native(format, model):
            return _as_format(call, format, model)
        is_plain = call.is_python and format.given.kind is SchemaKind.JSON_SCHEMA
        return send_plans.as_tool(
            format.given._replace(kind=SchemaKind.OTHER) if is_plain else format.given, model, None
        )

    yield from read_tools(call, tools, models, [strictness_of_tools])
    for index, format in enumerate(formats):
        yield from in_batch(index, read_given(call, format.given, models, [partial(plan, format)]))


def read_older_agent(call: LibraryCall) -> Found:
    """LangGraph's agent asks for its format in a last request, by `with_structured_output`."""
    is_langgraph = any(each.is_from("langgraph*", "@langchain/langgraph") for each in call.chains)
    if "react" in call.name.lower() and not is_langgraph:
        return  # LangChain's agent of this name only describes its tools in the prompt.
    call.record_if_incomplete(call.arguments.options())
    models, tools = _models_and_tools(call)
    yield from read_tools(call, tools, models)
    if value := call.arguments.option("response_format", "responseFormat"):
        # It may come with a prompt, in a tuple or an object.
        value = (value.items() or [value])[-1] if value.is_list else value
        for given in outputs_in(call, (not call.is_python and value.member("schema")) or value):
            plan = partial(send_plans.as_output, given, method=None, is_strict=None)
            yield from read_given(call, given, models, [plan])


def _models_and_tools(call: LibraryCall) -> tuple[list[ChatModel], Expression | None]:
    arguments = call.arguments
    model = arguments.option("model", "llm") or (arguments.get(0) if call.is_python else None)
    tools = arguments.option("tools") or (arguments.get(1) if call.is_python else None)
    for chain in tools.chains() if tools else ():
        if chain.name == "ToolNode" and chain.arguments:
            tools = chain.arguments.get(0, "tools")
    return models_of_argument(call, model), tools


def _formats(call: LibraryCall, value: Expression) -> Iterator[_ResponseFormat]:
    is_native, strict = None, None
    for chain in value.chains():
        inner = chain.arguments and chain.arguments.get(0, "schema")
        if chain.name.lower() in _STRATEGIES and chain.arguments and inner:
            is_native, strict = _STRATEGIES[chain.name.lower()], chain.arguments.option("strict")
            value = (not call.is_python and inner.is_object and inner.member("schema")) or inner
    is_strict = strict.flag() if strict else not call.is_python
    if not call.is_python:
        for each in value.items() if value.is_list else [value]:
            native = False if value.is_list else is_native
            yield from (
                _ResponseFormat(given, native, is_strict) for given in outputs_in(call, each)
            )
        return
    from promptls.frameworks.langchain import pydantic
    from promptls.schemas.pydantic.expressions import is_type
    from promptls.schemas.pydantic.type_inspection import union_members

    for each in (member for e in value.alternatives() for member in union_members(e)):
        found = [pydantic.as_pydantic_converts(each)] if is_type(each) else outputs_in(call, each)
        yield from (_ResponseFormat(given, is_native, is_strict) for given in found)


def _has_native_format(call: LibraryCall, model: ChatModel, has_tools: bool) -> bool:
    name = model.api.model or ""
    if model.integration is Integration.OPENAI:
        return bool(re.match(_NATIVE_OPENAI, name)) or not name
    if model.integration is Integration.GEMINI:
        needs_tool = call.is_python and has_tools and name.startswith("gemini-2")
        return bool(re.match(_NATIVE_GEMINI, name)) and not needs_tool
    is_claude = model.integration is Integration.ANTHROPIC
    return call.is_python and is_claude and bool(re.match(_NATIVE_CLAUDE, name))


def _as_format(call: LibraryCall, format: _ResponseFormat, model: ChatModel) -> send_plans.SendPlan:
    schema = format.given.schema
    if model.integration is Integration.OPENAI and call.is_python:
        return send_plans.as_openai_json(
            add_step(schema, HELPER, rewrite.without_title_and_description), format.is_strict
        )
    if model.integration is Integration.OPENAI:
        delivery = Delivery.STRICT if format.is_strict else Delivery.LOOSE
        return send_plans.SendPlan(Role.RESPONSE, delivery, schema)
    is_openapi = model.integration is Integration.GEMINI and not call.is_python
    return send_plans.as_native_format(format.given, model)._replace(is_openapi=is_openapi)
