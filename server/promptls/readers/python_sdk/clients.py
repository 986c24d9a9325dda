"""Telling from a method's owner which SDK is called, and which provider is behind it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from promptls.model.request import OTHER_PROVIDER
from promptls.readers.servers import provider_at
from promptls.syntax.pydantic.annotations import Annotation
from promptls.syntax.python.classes import Class
from promptls.syntax.python.values import (
    Call,
    Either,
    External,
    Instance,
    Member,
    Place,
    Slot,
    Value,
    is_none,
    options_of,
    text_of,
    truth_of,
)


class Api(Enum):
    CHAT = auto()
    RESPONSES = auto()
    ASSISTANTS = auto()
    MESSAGES = auto()
    GENERATE_CONTENT = auto()
    INTERACTIONS = auto()
    AZURE_INFERENCE = auto()


_OPENAI, _ANTHROPIC, _GENAI, _AZURE = "openai", "anthropic", "google.genai", "azure.ai.inference"
_PROVIDER_OF_SDK = {_OPENAI: "openai", _ANTHROPIC: "anthropic", _GENAI: "gemini", _AZURE: "azure"}
_AZURE_CLIENT = "ChatCompletionsClient"
# For each API: its SDK, the resources that offer it, and their methods that send schemas.
_APIS = {
    Api.CHAT: (_OPENAI, ("completions",), ("create", "parse", "stream")),
    Api.RESPONSES: (_OPENAI, ("responses",), ("create", "parse", "stream")),
    Api.ASSISTANTS: (_OPENAI, ("assistants", "runs"), ("create", "create_and_poll", "stream")),
    Api.MESSAGES: (
        _ANTHROPIC,
        ("messages",),
        ("create", "parse", "stream", "count_tokens", "tool_runner"),
    ),
    Api.GENERATE_CONTENT: (
        _GENAI,
        ("models", "chats"),
        (
            *("generate_content", "generate_content_stream"),
            *("create", "send_message", "send_message_stream"),
        ),
    ),
    Api.INTERACTIONS: (_GENAI, ("interactions",), ("create",)),
    Api.AZURE_INFERENCE: (_AZURE, (), ("complete", _AZURE_CLIENT)),
}
METHODS = {method for _, _, methods in _APIS.values() for method in methods}
# Other code has resources of the other names too, so there the client must be known.
_TELLING_RESOURCES = ("completions", "responses", "messages")
_PASSED_THROUGH = ("with_raw_response", "with_streaming_response", "create")
_METHODS_OF_ANY_OWNER = ("complete", _AZURE_CLIENT, "send_message", "send_message_stream")
_MOST_CLIENTS = 64


class Client(NamedTuple):
    # The SDK's package. Empty if it is not known, as for a parameter with no annotation.
    sdk: str = ""
    provider: str | None = None
    # Gen AI's client reaches either the Gemini Developer API or Vertex AI.
    is_developer_api: bool = False


class Endpoint(NamedTuple):
    api: Api
    method: str
    client: Client


def endpoint_of(callee: Place) -> Endpoint | None:
    value = callee.frame.evaluate(callee.node)
    paths = [path for option in options_of(value) for path in _paths(option)]
    client = _common([client for client, _ in paths])
    names = ["", *paths[0][1]] if paths else [""]
    method = names.pop()
    resource = next((name for name in reversed(names) if name not in _PASSED_THROUGH), "")
    for api, (sdk, resources, methods) in _APIS.items():
        is_on_resource = resource in resources or method in _METHODS_OF_ANY_OWNER
        if method not in methods or not is_on_resource:
            continue
        is_likely = not client.sdk and (resource in _TELLING_RESOURCES or _imports(callee, sdk))
        if client.sdk == sdk or is_likely:
            # Only OpenAI's API is spoken by several providers.
            provider = client.provider or (None if sdk == _OPENAI else _PROVIDER_OF_SDK[sdk])
            return Endpoint(api, method, client._replace(provider=provider))
    return None


def _paths(value: Value) -> Iterator[tuple[Client, list[str]]]:
    """Each client that `value` may belong to, with the names that lead from it to `value`."""
    names: list[str] = []
    while isinstance(value, Member) or (
        isinstance(value, Call) and isinstance(value.callee, Member)
    ):
        if isinstance(value, Member):
            names.insert(0, value.name)
        value = value.owner if isinstance(value, Member) else value.callee
    if isinstance(value, External):  # As `openai.responses`, which uses the module's own client.
        yield Client(_sdk_of(value.name)), value.name.split(".") + names
    else:
        yield from ((client, names) for client in _clients(value, _MOST_CLIENTS))


def _clients(value: Value, room: int) -> Iterator[Client]:
    if room <= 0:
        yield Client()
    elif isinstance(value, Either):
        options = [option for option in value.options if not is_none(option)]
        yield from (c for option in options for c in _clients(option, room // len(options) - 1))
    elif isinstance(value, Instance):
        annotation = Annotation(Slot.of(value.of)).peeled().type
        for member in annotation.union_members() or [annotation]:
            if not is_none(member.value):
                yield _client_of_class(member.peeled().type.value)
    elif isinstance(value, Call) and not _sdk_of(value.name) and value.positional:
        # Tracing libraries wrap a client and hand back the same interface.
        wrapped = _common(list(_clients(value.positional[0].value, room // 2)))
        yield wrapped if wrapped.sdk else _constructed(value)
    else:
        yield _constructed(value) if isinstance(value, Call) else Client()


def _client_of_class(cls: Value) -> Client:
    names = sorted(cls.library_bases) if isinstance(cls, Class) else [getattr(cls, "name", "")]
    name = next(filter(_sdk_of, names), names[0] if names else "")
    sdk, last = _sdk_of(name), name.rpartition(".")[2]
    if "AzureOpenAI" in last or sdk == _AZURE:
        return Client(sdk or _OPENAI, "azure")
    if last in ("OpenAI", "AsyncOpenAI"):
        return Client(_OPENAI, None if isinstance(cls, Class) else "openai")
    if sdk == _OPENAI:
        return Client(sdk, "openai" if last.endswith("Client") else OTHER_PROVIDER)
    if sdk:
        return Client(sdk, _PROVIDER_OF_SDK[sdk])
    # Another vendor's client, such as `Groq`, copies OpenAI's interface but not its rules.
    is_foreign = isinstance(cls, External) and last[:1].isupper() and not name.startswith("typing.")
    return Client("", OTHER_PROVIDER if is_foreign else None)


def _constructed(call: Call) -> Client:
    client = _client_of_class(call.callee)
    keywords = call.keywords
    if client.sdk == _GENAI:
        flags = (keywords.members.get(name) for name in ("vertexai", "enterprise"))
        is_developer_api = all(flag is None or truth_of(flag.value) is False for flag in flags)
        return client._replace(is_developer_api=is_developer_api and not keywords.rest)
    if client.sdk != _OPENAI or client.provider != "openai":
        return client
    base_url = keywords.members.get("base_url")
    if base_url is None or is_none(base_url.value):
        return client._replace(provider=None) if keywords.rest else client
    url = text_of(base_url.value)
    provider = provider_at(url) if url else None
    # Anthropic's compatible endpoint ignores response formats and `strict`.
    return client._replace(provider=OTHER_PROVIDER if provider == "anthropic" else provider)


def _common(clients: list[Client]) -> Client:
    """What holds for all of them."""
    sdks = {client.sdk for client in clients}
    providers = {client.provider for client in clients}
    return Client(
        sdks.pop() if len(sdks) == 1 else "",
        providers.pop() if len(providers) == 1 else None,
        bool(clients) and all(client.is_developer_api for client in clients),
    )


def _sdk_of(name: str) -> str:
    return next((sdk for sdk in _PROVIDER_OF_SDK if f"{name}.".startswith(f"{sdk}.")), "")


def _imports(place: Place, sdk: str) -> bool:
    for statement in place.frame.scopes.imports:
        package = f"{statement.module}." if isinstance(statement, ast.ImportFrom) else ""
        if any(_sdk_of(package + alias.name) == sdk for alias in statement.names):
            return True
    return False
