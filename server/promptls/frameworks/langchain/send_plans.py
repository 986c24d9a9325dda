"""How each integration sends a schema: as a tool or a format, strictly or not."""

from __future__ import annotations

import re
from typing import NamedTuple

from promptls.frameworks.anthropic import rewrite as anthropic
from promptls.frameworks.langchain import gemini_tools, rewrite
from promptls.frameworks.langchain.given_schema import HELPER, GivenSchema, SchemaKind
from promptls.frameworks.langchain.models import ChatModel, Integration
from promptls.frameworks.npm_packages import release_of_package
from promptls.frameworks.ollama import python as ollama
from promptls.frameworks.openai import python_rewrite as openai
from promptls.languages.expression import Expression, Language
from promptls.model.request import Delivery, Role, WrappedSchema
from promptls.schemas.rewrite_findings import RewriteStep, add_rewrite, add_step, throwing_rewrite

# The values of `method`, in lower case and with no underscores, so that both languages agree.
TOOL_CALL, JSON_SCHEMA, JSON_MODE = "functioncalling", "jsonschema", "jsonmode"
DEFAULT_NAME = "extract"
_MODELS_WITHOUT_FORMATS = r"gpt-3|gpt-4(-|$)"
_NATIVE_BY_DEFAULT = (
    Integration.OPENAI,
    Integration.GEMINI,
    Integration.OLLAMA,
    Integration.LITELLM,
)
# From these releases on, the default method is the provider's own format, and not a tool.
_FIRST_NATIVE_RELEASES = {
    (Language.PYTHON, Integration.OPENAI): ("langchain-openai", (0, 3)),
    (Language.PYTHON, Integration.GEMINI): ("langchain-google-genai", (4, 0)),
    (Language.PYTHON, Integration.OLLAMA): ("langchain-ollama", (0, 3)),
    (Language.JAVASCRIPT, Integration.OPENAI): ("@langchain/openai", (0, 4)),
}
_HAVE_STRICT_TOOLS = (Integration.OPENAI, Integration.ANTHROPIC, Integration.BEDROCK)


class SendPlan(NamedTuple):
    role: Role
    delivery: Delivery
    schema: WrappedSchema
    is_openapi: bool = False


def as_tool(given: GivenSchema, model: ChatModel, is_strict: bool | None) -> SendPlan:
    """`is_strict` is None if the call does not say."""
    integration, schema = model.integration, given.schema
    if not _is_python(given):
        default = model.options and model.options.member("supportsStrictToolCalling")
        is_strict = default.flag() if is_strict is None and default else is_strict
        is_strict = is_strict and integration is not Integration.BEDROCK
        if integration is Integration.GEMINI:
            schema = _with_step(schema, rewrite.to_gemini_javascript)
        elif integration is Integration.ANTHROPIC:
            schema = _with_step(schema, rewrite.refuse_root_union)
    else:
        schema = _parameters(given)
        is_strict = None if given.kind is SchemaKind.OPENAI_TOOL else is_strict
        if is_strict and integration in _HAVE_STRICT_TOOLS:
            schema = _with_step(schema, rewrite.make_strict)
        elif integration is Integration.GEMINI:
            schema = _with_step(schema, gemini_tools.to_declaration)
        elif integration is Integration.OLLAMA:
            schema = _with_step(schema, ollama.keep_known_keywords)
    if is_strict is None and given.strict:
        is_strict = given.strict.flag()
    is_strict = is_strict and integration in _HAVE_STRICT_TOOLS
    delivery = Delivery.STRICT if is_strict else Delivery.GUIDANCE
    return SendPlan(Role.TOOL, delivery, schema, integration is Integration.GEMINI)


def as_output(
    given: GivenSchema, model: ChatModel, method: str | None, is_strict: bool | None
) -> SendPlan:
    """How `with_structured_output` sends it. `method` is one of the constants above."""
    integration, is_python = model.integration, _is_python(given)
    if method == JSON_MODE and (cause := _refusal_of_json_mode(given, model, is_strict)):
        refusal = throwing_rewrite(HELPER, given.expression.implied(None), cause)
        return SendPlan(Role.RESPONSE, Delivery.LOOSE, WrappedSchema(given.schema.schema, refusal))
    method = _method(given, model, method)
    if method == JSON_MODE:  # The schema only parses the reply.
        return SendPlan(Role.BARE, Delivery.NONE, WrappedSchema(given.schema.schema, None))
    if method != JSON_SCHEMA:
        is_ignored = is_python and integration is Integration.ANTHROPIC
        return as_tool(given, model, None if is_ignored else is_strict)
    if integration is Integration.OPENAI:
        return _openai_format(given, is_strict)
    if integration is Integration.LITELLM:
        delivery = Delivery.LOOSE if is_strict is False else Delivery.STRICT
        return SendPlan(
            Role.RESPONSE, delivery, _with_step(_parameters(given), rewrite.close_objects)
        )
    if integration is Integration.GEMINI and not is_python:
        schema = _with_step(given.schema, rewrite.to_gemini_javascript)
        return SendPlan(Role.RESPONSE, Delivery.STRICT, schema, is_openapi=True)
    if is_python and given.kind is SchemaKind.OTHER:
        given = given._replace(schema=_with_step(given.schema, rewrite.to_titled_parameters))
    return as_native_format(given, model)


def as_native_format(given: GivenSchema, model: ChatModel) -> SendPlan:
    """For the providers that enforce every format."""
    schema = given.schema
    if model.integration is Integration.ANTHROPIC:
        transform = anthropic.python_rewrite if _is_python(given) else anthropic.javascript_rewrite
        schema = add_rewrite(schema, transform(HELPER))
    elif model.integration is Integration.BEDROCK:
        schema = _with_step(schema, rewrite.close_objects)
    return SendPlan(Role.RESPONSE, Delivery.STRICT, schema)


def as_openai_json(schema: WrappedSchema, is_strict: bool | None) -> SendPlan:
    """How Python sends a format that LangChain converts itself, without OpenAI's helper."""
    if is_strict:
        return SendPlan(Role.RESPONSE, Delivery.STRICT, _with_step(schema, rewrite.make_strict))
    return SendPlan(Role.RESPONSE, Delivery.LOOSE, schema)


def _method(given: GivenSchema, model: ChatModel, method: str | None) -> str:
    integration, is_python = model.integration, _is_python(given)
    if method is None and _is_older_release(given.expression, integration):
        return TOOL_CALL
    lacks_formats = re.match(_MODELS_WITHOUT_FORMATS, model.api.model or "")
    if integration is Integration.OPENAI and lacks_formats and method != JSON_MODE:
        return TOOL_CALL
    if integration is Integration.BEDROCK and (not is_python or method == JSON_MODE):
        return TOOL_CALL
    if method == JSON_MODE and integration in (Integration.ANTHROPIC, Integration.GEMINI):
        return JSON_SCHEMA
    return method or (JSON_SCHEMA if integration in _NATIVE_BY_DEFAULT else TOOL_CALL)


def _refusal_of_json_mode(given: GivenSchema, model: ChatModel, is_strict: bool | None) -> str:
    if model.integration is Integration.OPENAI and is_strict is not None:
        return "if `strict` is given in JSON mode. Remove it"
    if model.integration in (Integration.GEMINI, Integration.BEDROCK) and not _is_python(given):
        return "on `jsonMode` with this model. Remove `method`"
    return ""


def _openai_format(given: GivenSchema, is_strict: bool | None) -> SendPlan:
    """A Pydantic model or a Zod schema is sent strictly, whatever `strict` says."""
    if given.kind is SchemaKind.PYDANTIC:
        return SendPlan(
            Role.RESPONSE, Delivery.STRICT, add_rewrite(given.schema, openai.rewrite(HELPER))
        )
    if given.kind is SchemaKind.ZOD:
        from promptls.frameworks.langchain.zod import openai_format

        name = given.name.value if given.name else None
        schema = openai_format(given, name if isinstance(name, str) else DEFAULT_NAME)
        return SendPlan(Role.RESPONSE, Delivery.STRICT, schema)
    if _is_python(given) and given.strict is None:
        return as_openai_json(_parameters(given), is_strict)
    is_strict = given.strict.flag() if given.strict else is_strict
    return SendPlan(Role.RESPONSE, Delivery.STRICT if is_strict else Delivery.LOOSE, given.schema)


def _parameters(given: GivenSchema) -> WrappedSchema:
    if given.kind is SchemaKind.JSON_SCHEMA:
        return _with_step(
            _with_step(given.schema, rewrite.require_title), rewrite.without_title_and_description
        )
    is_as_written = given.kind in (SchemaKind.DEFINITION, SchemaKind.OPENAI_TOOL)
    return given.schema if is_as_written else _with_step(given.schema, rewrite.to_parameters)


def _with_step(schema: WrappedSchema, step: RewriteStep) -> WrappedSchema:
    return add_step(schema, HELPER, step)


def _is_older_release(at: Expression, integration: Integration) -> bool:
    """Whether the project asks for a release in which the default method was still a tool."""
    if (at.language, integration) not in _FIRST_NATIVE_RELEASES:
        return False
    package, release = _FIRST_NATIVE_RELEASES[at.language, integration]
    if at.language is Language.JAVASCRIPT:
        return release_of_package(at, package) < release
    from promptls.frameworks.python_packages import requires_older

    # Each of those releases needs at least version 0.3 of LangChain's core.
    bounds = (package, release), ("langchain", (0, 3)), ("langchain-core", (0, 3))
    return any(requires_older(at, *each) for each in bounds)


def _is_python(given: GivenSchema) -> bool:
    return given.expression.language is Language.PYTHON
