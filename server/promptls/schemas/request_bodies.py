"""Request bodies and response formats as providers' APIs spell them, in whatever notation."""

from collections.abc import Iterable
from pathlib import Path

from promptls.languages.json_document import parse_json
from promptls.model.finding import Anchor, Finding, Malformed, Severity
from promptls.model.request import (
    OTHER_PROVIDER,
    Delivery,
    Reading,
    Request,
    Role,
    WrappedSchema,
)
from promptls.model.traced import Traced
from promptls.model.values import Unknown, is_complete, lacks
from promptls.schemas.api_call import (
    ApiCall,
    Found,
    first_member,
    member_at,
    read_named_schema,
    request_for,
    unknown_rest,
)
from promptls.schemas.api_shapes import WrongShape
from promptls.schemas.definition import check_wrapper
from promptls.schemas.request_tools import read_mcp_tool, read_separate_tools, read_tool, read_tools
from promptls.text.source import Source

__all__ = [
    "ApiCall",
    "Found",
    "collect",
    "read_body",
    "read_definition",
    "read_gemini_config",
    "read_mcp_tool",
    "read_nameless_format",
    "read_response_format",
    "read_tool",
    "read_tools",
]

# Where Bedrock's Converse API has `{name, description, schema}`.
_CONVERSE_FORMAT = ("outputConfig", "textFormat", "structure", "jsonSchema")
_NEEDS_SCHEMA_KEY = "A `json_schema` response format needs its JSON Schema under `schema`"


def collect(found: Iterable[Request | Finding]) -> Reading:
    everything = list(found)
    return Reading(
        requests=[each for each in everything if isinstance(each, Request)],
        findings=[each for each in everything if isinstance(each, Finding)],
    )


def read_body(body: Traced, api: ApiCall) -> Found:
    if not isinstance(body.value, dict):
        return
    api = _with_api_from_body(body, api)
    if response_format := _ollama_format(body, api):
        yield request_for(Role.RESPONSE, Delivery.STRICT, response_format, api)
    if definition := member_at(body, *_CONVERSE_FORMAT):
        yield from _read_converse_format(definition, api)
    if tools := member_at(body, "toolConfig", "tools"):
        yield from read_tools(tools, api)
    if response_format := body.get("response_format"):
        yield from _check_chat_wrapper(response_format, api)
        yield from read_response_format(response_format, api)
    if response_format := member_at(body, "text", "format"):
        yield from read_response_format(response_format, api._replace(is_responses_api=True))
    if response_format := member_at(body, "output_config", "format") or body.get("output_format"):
        yield from read_nameless_format(response_format, api.by_default("anthropic"))
    if config := first_member(body, "generationConfig", "generation_config"):
        yield from read_gemini_config(config, api)
    if tools := body.get("tools"):
        yield from read_tools(tools, api)
    if functions := body.get("functions"):
        yield from read_separate_tools(functions, api)


def read_response_format(response_format: Traced, api: ApiCall) -> Found:
    """`{type: "json_schema", …}`: nested as in Chat, or flat as in Responses."""
    value = response_format.value
    if isinstance(value, Unknown):
        yield request_for(Role.RESPONSE, Delivery.GUIDANCE, response_format, api)
    elif not isinstance(value, dict):
        return
    elif schema := _unnamed_schema(response_format, api):
        yield from _read_unnamed_schema(schema, response_format, api)
    elif definition := response_format.get("json_schema"):
        if api.is_responses_api and api.is_to_openai_api and lacks(value, "schema"):
            message = WrongShape.WRAPPED_FORMAT.value
            yield Finding.on(definition, "missing-schema", Severity.ERROR, message, Anchor.KEY)
        yield from check_wrapper(response_format, definition)
        yield from read_definition(definition, api)
    elif "mime_type" in value and "schema" in value:
        yield from read_nameless_format(response_format, api.by_default("gemini"))
    elif value.get("type") == "json_schema":
        yield from read_definition(response_format, api)
    elif "type" not in value and not is_complete(value):
        yield request_for(Role.RESPONSE, Delivery.GUIDANCE, unknown_rest(response_format), api)


def read_definition(definition: Traced, api: ApiCall) -> Found:
    """`{name, description, schema, strict}`."""
    value = definition.value
    if isinstance(value, Unknown):
        yield request_for(Role.RESPONSE, Delivery.GUIDANCE, definition, api)
    elif not isinstance(value, dict) or lacks(value, "schema"):
        yield Finding.on(definition, "missing-schema", Severity.ERROR, _NEEDS_SCHEMA_KEY)
    else:
        schema = definition.get("schema") or unknown_rest(definition)
        yield from read_named_schema(definition, schema, Role.RESPONSE, Delivery.LOOSE, api)


def read_gemini_config(config: Traced, api: ApiCall) -> Found:
    api = api.by_default("gemini")
    if isinstance(config.value, Unknown):
        yield request_for(Role.RESPONSE, Delivery.GUIDANCE, config, api)
    if schema := first_member(config, "responseJsonSchema", "response_json_schema"):
        yield request_for(Role.RESPONSE, Delivery.STRICT, schema, api)
    if schema := first_member(config, "responseSchema", "response_schema"):
        yield request_for(Role.RESPONSE, Delivery.STRICT, schema, api._replace(is_openapi=True))


def read_nameless_format(response_format: Traced, api: ApiCall) -> Found:
    """Anthropic and Gemini take no name, and always enforce the schema."""
    is_unknown = isinstance(response_format.value, Unknown)
    if schema := response_format if is_unknown else response_format.get("schema"):
        yield request_for(Role.RESPONSE, Delivery.STRICT, schema, api)


def _unnamed_schema(response_format: Traced, api: ApiCall) -> Traced | None:
    """A schema that stands in the format with no `{name, schema}` around it."""
    given = first_member(response_format, "json_schema")
    if response_format.value.get("type") == "json_object":
        given = (given or response_format.get("schema")) if _may_be_other_host(api) else None
    if not given or not isinstance(given.value, dict) or not lacks(given.value, "schema"):
        return None
    return None if given.value.keys().isdisjoint(("type", "properties")) else given


def _read_unnamed_schema(schema: Traced, response_format: Traced, api: ApiCall) -> Found:
    """Cohere takes one beside `json_object`, and Cloudflare beside `json_schema` too."""
    if not _may_be_other_host(api):
        yield Finding.on(schema, "missing-schema", Severity.ERROR, _NEEDS_SCHEMA_KEY)
    elif response_format.value.get("type") != "json_object":
        message = f"{_NEEDS_SCHEMA_KEY}, unless it goes to Cloudflare's Workers AI"
        yield Finding.on(schema, "missing-schema", Severity.WARNING, message)
    api = api._replace(provider=OTHER_PROVIDER) if _may_be_other_host(api) else api
    yield request_for(Role.RESPONSE, Delivery.LOOSE, schema, api)


def _may_be_other_host(api: ApiCall) -> bool:
    is_guess = api.provider is None and bool(api.likely_providers) and not api.is_to_openai_api
    return is_guess or api.provider == OTHER_PROVIDER


def _with_api_from_body(body: Traced, api: ApiCall) -> ApiCall:
    """Some fields belong to one API alone, whoever made the model."""
    value = body.value
    if "modelId" in value or member_at(body, *_CONVERSE_FORMAT):
        api = api._replace(provider="bedrock")
    elif isinstance(value.get("format"), dict | WrappedSchema):
        api = api._replace(provider="llama.cpp")
    elif "input" in value and lacks(value, "messages") and lacks(value, "response_format"):
        api = api._replace(is_responses_api=True)
    return api.with_model(value.get("model", value.get("modelId")))


def _ollama_format(body: Traced, api: ApiCall) -> Traced | None:
    """Ollama's `format`, if it is a schema. It may also be the word `json`."""
    given = body.get("format") if api.provider == "llama.cpp" else None
    return given if given and isinstance(given.value, dict | Unknown) else None


def _read_converse_format(definition: Traced, api: ApiCall) -> Found:
    """Converse takes the schema as JSON in a string, and always enforces it."""
    schema = definition.get("schema")
    if not schema:
        yield from read_definition(definition, api)
        return
    if isinstance(schema.value, str):
        try:
            schema = schema.derived(parse_json(Source.from_text(Path(), schema.value)).value)
        except Malformed as error:
            yield Finding.on(schema, error.finding.rule, Severity.ERROR, error.finding.message)
            return
    api = api._replace(is_document=False)  # A pointer cannot lead into a string.
    yield from read_named_schema(definition, schema, Role.RESPONSE, Delivery.STRICT, api)


def _check_chat_wrapper(response_format: Traced, api: ApiCall) -> Found:
    schema = response_format.get("schema")
    value = response_format.value
    is_flat = schema and value.get("type") == "json_schema" and lacks(value, "json_schema")
    if schema and is_flat and api.is_to_openai_api:
        message = WrongShape.FLAT_FORMAT.value
        yield Finding.on(schema, "missing-schema", Severity.ERROR, message, Anchor.KEY)
