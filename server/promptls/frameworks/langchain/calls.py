"""The calls that give a schema to a chat model, and those that define a tool or a parser."""

from __future__ import annotations

from functools import partial

from promptls.frameworks.bodies import in_batch
from promptls.frameworks.call import LibraryCall
from promptls.frameworks.langchain import LIBRARY, send_plans
from promptls.frameworks.langchain.given_schema import GivenSchema
from promptls.frameworks.langchain.models import (
    ChatModel,
    Integration,
    likely_models,
    models_of_chains,
)
from promptls.frameworks.langchain.requests import (
    outputs_in,
    read_given,
    read_tools,
    strict_values,
    tool_in,
)
from promptls.languages.expression import Expression
from promptls.model.request import Delivery, Role
from promptls.model.values import is_known
from promptls.schemas.api_call import Found, request_for
from promptls.schemas.request_tools import GEMINI_DECLARATIONS
from promptls.text.wording import code

# A schema, a format or a tool that is written out has at least one of these.
_SCHEMA_KEYS = (
    *("properties", "anyOf", "oneOf", "schema", "json_schema", "parameters", "function"),
    *("input_schema", "inputSchema", "toolSpec", *GEMINI_DECLARATIONS),
)


def read_structured_output(call: LibraryCall) -> Found:
    schema, options = call.arguments.get(0, "schema"), call.arguments.options(1)
    if schema is None:
        call.record_if_incomplete(call.arguments.keywords)
        return
    models = models_of_chains(call, call.chains)
    flags = strict_values(options and options.member("strict"))
    methods = _methods(call, options)
    for index, given in enumerate(outputs_in(call, schema)):
        if not call.is_python:
            given = given.with_name_and_description(options and options.member("name"))
        plans = [
            partial(send_plans.as_output, given, method=method, is_strict=flag)
            for method in methods
            for flag in flags
        ]
        yield from in_batch(index, read_given(call, given, models, plans))
    tools = options and options.member("tools")
    yield from read_tools(call, tools, models, [partial(_strict_as_given, flag) for flag in flags])


def read_bound_tools(call: LibraryCall) -> Found:
    models = models_of_chains(call, call.chains)
    flags = strict_values(call.arguments.option("strict", position=1))
    output = call.is_python and call.arguments.option("response_format")
    setting = strict_beside_format if output else _strict_as_given
    tools = unless_other_data(call, call.arguments.get(0, "tools"))
    yield from read_tools(call, tools, models, [partial(setting, flag) for flag in flags])
    yield from _read_format(call, output, models) if output else ()


def read_bound_options(call: LibraryCall) -> Found:
    """`bind` and `withConfig` pass their options to the API."""
    return _read_options(call, call.arguments.options())


def read_call_options(call: LibraryCall) -> Found:
    """`invoke` and `stream` pass the options after the messages to the API."""
    options = call.arguments.keywords if call.is_python else call.arguments.get(1)
    return _read_options(call, options)


def read_model_options(call: LibraryCall) -> Found:
    """Reads a format in `model_kwargs`, where LangChain also puts any unknown keyword."""
    chains = [each.called(call.arguments) for each in call.chains]
    for options in call.arguments.option("model_kwargs"), call.arguments.keywords:
        output = options and options.member("response_format")
        yield from _read_format(call, output, models_of_chains(call, chains)) if output else ()


def read_tool_definition(call: LibraryCall) -> Found:
    given: GivenSchema | None
    if call.decorated and call.is_python and call.name != "tool":
        from promptls.frameworks.langchain.python_tools import class_tool

        given = class_tool(call.decorated)
    elif call.is_python and call.name == "tool" and not call.decorated:
        from promptls.frameworks.langchain.python_tools import called_tool

        given = called_tool(call)
    elif call.is_python and call.chains[0].is_subclassed:
        return  # The tool is read at its class, not where it is instantiated.
    else:
        given = tool_in(call, call.decorated or call.result)
    if given:
        plan = partial(send_plans.as_tool, given, is_strict=None)
        yield from read_given(call, given, likely_models(call), [plan])


def read_runnable_tool(call: LibraryCall) -> Found:
    """OpenAI's Agents SDK has a method of this name too, with other options."""
    first = call.arguments.get(0)
    if not (call.arguments.option("tool_name", "toolName") or (first and first.text())):
        yield from read_tool_definition(call)


def read_parser(call: LibraryCall) -> Found:
    """A parser offers its schema as text for the prompt."""
    schema = call.arguments.get(0, "pydantic_object")
    for given in outputs_in(call, schema) if schema else ():
        yield request_for(Role.RESPONSE, Delivery.PROMPT, given.schema.schema, call.api)


def read_legacy_chain(call: LibraryCall) -> Found:
    unknown = call.callee.unknown(f"promptls does not read {code(call.name)}")
    yield request_for(Role.RESPONSE, Delivery.GUIDANCE, unknown, call.api)


def strict_beside_format(flag: bool | None, model: ChatModel) -> bool | None:
    """With a response format, Python's `ChatOpenAI` makes the tools strict unless told not to."""
    is_forced = model.integration is Integration.OPENAI and not model.api.is_responses_api
    return True if is_forced and flag is None else flag


def unless_other_data(call: LibraryCall, given: Expression | None) -> Expression | None:
    """The format or tools, unless they show that an object of unknown origin is no model.

    A client for speech has a `stream(…, response_format="mp3")` too.
    """
    packages = LIBRARY.packages(call.callee.language)
    if given is None or any(each.is_from(*packages) for each in call.chains):
        return given
    parts = given.items() if given.is_list else [given]
    values = (each for part in parts for each in part.alternatives())
    return None if all(map(_is_other_data, values)) else given


def _is_other_data(value: Expression) -> bool:
    if value.is_object:
        return not value.has_unknown_members and not any(map(value.member, _SCHEMA_KEYS))
    return is_known(value.constant())


def _strict_as_given(flag: bool | None, _: ChatModel) -> bool | None:
    return flag


def _read_options(call: LibraryCall, options: Expression | None) -> Found:
    tools = options and (options.member("tools") or options.member("functions"))
    tools = unless_other_data(call, tools)
    output = unless_other_data(call, options and options.member("response_format"))
    if tools or output:
        models = models_of_chains(call, call.chains)
        yield from read_tools(call, tools, models)
        yield from _read_format(call, output, models) if output else ()


def _read_format(call: LibraryCall, schema: Expression, models: list[ChatModel]) -> Found:
    for given in outputs_in(call, schema):
        plan = partial(send_plans.as_output, given, method=send_plans.JSON_SCHEMA, is_strict=None)
        yield from read_given(call, given, models, [plan])


def _methods(call: LibraryCall, options: Expression | None) -> list[str | None]:
    """Each value that `method` may have, in one spelling for both languages."""
    method = options and options.member("method")
    if method is None and not (options and options.has_unknown_members):
        return [None]
    texts = [each.text() for each in method.alternatives()] if method else [None]
    if None in texts:
        call.ask_callers_about(method or options)
        return [send_plans.JSON_SCHEMA if method else None, send_plans.TOOL_CALL]
    return [text.replace("_", "").lower() for text in filter(None, texts)]
