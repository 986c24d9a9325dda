"""The request of an instructor client, which depends on its provider and its mode."""

from promptls.frameworks.bodies import in_batch, one_of_requests, read_body
from promptls.frameworks.call import LibraryCall, constructor_of, has_unknown_origin, with_provider
from promptls.frameworks.instructor.rewrite import Mode, rewrite_for
from promptls.frameworks.litellm import calls as litellm
from promptls.frameworks.openai import clients as openai
from promptls.frameworks.python_objects import rewritten_request
from promptls.frameworks.routing import api_of_id, merge_or_unknown, unknown_api
from promptls.languages.expression import Chain, Expression
from promptls.model.request import OTHER_PROVIDER, Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.providers.table import provider_named
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic import type_inspection
from promptls.schemas.pydantic.signatures import schema_of_field
from promptls.schemas.pydantic.tool_functions import documentation
from promptls.schemas.rewrite_steps import without

_COLLECTIONS = ("list", "List", "Iterable")
_NATIVE_MODES = ("JSON_SCHEMA", "STRUCTURED_OUTPUTS", "GENAI_JSON")


def read_create(call: LibraryCall) -> Found:
    is_own = any(each.is_from("instructor") for each in call.chains)
    given = call.arguments.get(0 if is_own else None, "response_model")
    if given is None and not is_own:
        return
    api = merge_or_unknown(call, (_api_of(call, each) for each in call.chains))
    if given is None:  # With no `response_model`, instructor passes the options on unchanged.
        yield from read_body(call.options(), api, ("response_format", "tools"))
        return
    modes = dict.fromkeys(mode for each in call.chains for mode in _modes(call, each, api))
    for index, each in enumerate(given.alternatives()):
        possible = (_request(call, each, mode, api) for mode in modes)
        yield from in_batch(index, [one_of_requests(possible, "Give the client a constant `mode`")])


def _request(call: LibraryCall, given: Expression, mode: Mode, api: ApiCall) -> Request:
    flag = call.arguments.option("strict")
    is_strict = flag.flag() if flag else None
    schema, name = _schema(call, given)
    role = Role.TOOL if mode is Mode.TOOLS else Role.RESPONSE
    if mode is Mode.PROMPT:
        return rewritten_request(role, Delivery.PROMPT, schema, None, api, name)
    if mode is Mode.TOOLS:
        delivery = Delivery.STRICT if is_strict else Delivery.GUIDANCE
    else:
        delivery = Delivery.LOOSE if is_strict is False else Delivery.STRICT
    is_openapi = api.provider == "gemini" and not _is_through_litellm(call)
    api = api._replace(is_responses_api=mode is Mode.RESPONSES, is_openapi=is_openapi)
    descriptions = tuple(documentation(pydantic.docstring(given)).parameters.items())
    rewrite = rewrite_for(
        mode, delivery is Delivery.STRICT, _is_through_litellm(call), descriptions
    )
    return rewritten_request(role, delivery, schema, rewrite, api, name)


def _schema(call: LibraryCall, given: Expression) -> tuple[Traced, str]:
    """The schema and its name. A type that is not a model becomes the only field of one."""
    kind = type_inspection.type_name(given).rpartition(".")[2]
    item = next(iter(type_inspection.type_arguments(given)), None)
    if kind == "Partial" and item:
        return pydantic.schema_of_type(item), f"Partial{pydantic.title(item) or ''}"
    if call.name == "create_iterable" and kind not in _COLLECTIONS:
        kind, item = "list", given
    members = type_inspection.union_members(item) if item and kind in _COLLECTIONS else []
    if item and members and all(map(pydantic.model_kind, members)):
        name = "Or".join(pydantic.title(each) or "" for each in members)
        schema = schema_of_field("tasks", type_inspection.list_of(item))
        if tasks := schema.get("properties") and schema["properties"].get("tasks"):
            described = tasks.changed(
                {"description": f"Correctly segmented list of `{name}` tasks"}
            )
            schema = without(schema.changed({"properties": {"tasks": described}}), "required")
        return schema, f"Iterable{name}"
    if pydantic.is_type_without_config(given) and pydantic.model_kind(given) is None:
        return schema_of_field("content", given), "Response"
    return pydantic.schema_of_type(given), pydantic.title(given) or ""


def _modes(call: LibraryCall, chain: Chain, api: ApiCall) -> list[Mode]:
    made = chain.first_call
    given = made and made.arguments and made.arguments.get(1, "mode")
    if not given or not chain.is_from("instructor"):
        return [Mode.TOOLS]
    names = [each.name for each in given.chains() if each.is_from("instructor")]
    if len(names) < len(given.alternatives()):
        call.ask_callers_about(given)
        return [Mode.NATIVE, Mode.TOOLS]
    return [_mode(name, api) for name in names]


def _mode(name: str, api: ApiCall) -> Mode:
    if name.startswith("RESPONSES"):
        return Mode.RESPONSES
    if name.endswith(_NATIVE_MODES) or (name == "JSON" and api.provider == "gemini"):
        return Mode.NATIVE
    return Mode.PROMPT if name.endswith("JSON") else Mode.TOOLS


def _api_of(call: LibraryCall, chain: Chain) -> ApiCall:
    made, model = constructor_of(chain), call.arguments.option("model")
    if chain.is_from("openai") and not has_unknown_origin(chain):
        return call.with_model(openai.api_of(call, [chain]), model)
    if not made or not chain.is_from("instructor"):
        return call.with_model(unknown_api(call), model)
    if made.name == "from_provider":
        address = made.arguments.option("base_url")
        return call.with_model(api_of_id(call, made.arguments.get(0, "model"), "/", address), model)
    if made.name == "from_litellm":
        return litellm.api_of(call, call.arguments._replace(positional=()))
    client = made.arguments.get(0, "client")
    if made.name in ("from_openai", "patch", "apatch") and client and client.chains():
        api = openai.api_of(call, client.chains())
        return call.with_model(api if api.provider else unknown_api(call, client), model)
    if not made.name.startswith("from_"):
        return call.with_model(unknown_api(call), model)
    # Google's older SDKs have other limits than those that are modelled, so Gemini is only a guess.
    if made.name in ("from_gemini", "from_vertexai"):
        return call.api._replace(likely_providers=("gemini", OTHER_PROVIDER))
    vendor = made.name.removeprefix("from_").replace("genai", "gemini")
    return call.with_model(with_provider(call.api, provider_named(vendor)), model)


def _is_through_litellm(call: LibraryCall) -> bool:
    return any(link.name == "from_litellm" for each in call.chains for link in each.links)
