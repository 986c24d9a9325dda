"""Which of LangChain's chat model classes a value is, and which provider it reaches."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from promptls.frameworks.call import LibraryCall, has_unknown_origin, merge_apis, with_provider
from promptls.frameworks.npm_packages import is_dependency
from promptls.frameworks.openai.clients import at_base_url
from promptls.frameworks.routing import api_of_id
from promptls.languages.expression import Arguments, Chain, Expression
from promptls.model.request import OTHER_PROVIDER
from promptls.schemas.api_call import ApiCall


class Integration(Enum):
    """Each has its own defaults, and its own way to convert a schema."""

    OPENAI = auto()
    ANTHROPIC = auto()
    GEMINI = auto()
    BEDROCK = auto()
    OLLAMA = auto()
    LITELLM = auto()
    OTHER = auto()


class _ModelClass(NamedTuple):
    integration: Integration
    provider: str
    # The names of its classes, separated by spaces.
    classes: str
    # Its name in `init_chat_model("name:model")`. JavaScript writes hyphens for the underscores.
    prefix: str
    npm_package: str = ""


_MODEL_CLASSES = (
    _ModelClass(Integration.OPENAI, "openai", "ChatOpenAI", "openai", "@langchain/openai"),
    _ModelClass(Integration.OPENAI, "azure", "AzureChatOpenAI", "azure_openai"),
    _ModelClass(
        Integration.ANTHROPIC, "anthropic", "ChatAnthropic", "anthropic", "@langchain/anthropic"
    ),
    _ModelClass(
        Integration.GEMINI,
        "gemini",
        "ChatGoogleGenerativeAI",
        "google_genai",
        "@langchain/google-genai",
    ),
    _ModelClass(
        Integration.BEDROCK, "bedrock", "ChatBedrockConverse ChatBedrock", "bedrock_converse"
    ),
    _ModelClass(Integration.BEDROCK, "bedrock", "", "bedrock"),
    _ModelClass(Integration.OLLAMA, "llama.cpp", "ChatOllama", "ollama"),
)
_OTHER = _ModelClass(Integration.OTHER, OTHER_PROVIDER, "", "")
_MODEL_ID_PREFIXES = {
    "openai": r"gpt-|o[134]|chatgpt",
    "anthropic": "claude",
    "bedrock": r"amazon\.",
}
_FACTORIES = ("init_chat_model", "initChatModel")
_LITELLM_CLASSES = ("ChatLiteLLM", "ChatLiteLLMRouter")
_ADDRESSES = ("base_url", "openai_api_base", "configuration.baseURL")
_DEFAULT_OPENAI_MODEL = "gpt-3.5-turbo"


class ChatModel(NamedTuple):
    integration: Integration
    api: ApiCall
    # The constructor's options.
    options: Expression | None = None
    # The code does not show its class, so this is only one of the likely ones.
    is_guess: bool = False

    @property
    def providers(self) -> tuple[str, ...]:
        return (self.api.provider,) if self.api.provider else self.api.likely_providers


def models_of_argument(call: LibraryCall, given: Expression | None) -> list[ChatModel]:
    """Each model that an agent's argument may be: an object, or a name such as `openai:gpt-5`."""
    found: list[ChatModel] = []
    for each in given.alternatives() if given else ():
        if each.text() is not None:
            # JavaScript's agents ask for the Responses API when they make the model themselves.
            named = _by_name(call, each, None, Arguments())
            found += (_with_responses_api(model, not call.is_python) for model in named)
        else:
            call.ask_callers_about(each)
            found += models_of_chains(call, each.chains())
    return found or likely_models(call)


def models_of_chains(call: LibraryCall, chains: Iterable[Chain]) -> list[ChatModel]:
    """The models at the start of the chains."""
    return [model for chain in chains for model in _of_chain(call, chain)] or likely_models(call)


def likely_models(call: LibraryCall) -> list[ChatModel]:
    """The guesses for an unknown model. In JavaScript, the installed packages narrow them down."""
    model_classes = [each for each in _MODEL_CLASSES if each.npm_package]
    if not call.is_python:
        model_classes = [
            each for each in model_classes if is_dependency(call.callee, each.npm_package)
        ] or model_classes
    return [guessed_model(call, each.provider) for each in (*model_classes, _OTHER)]


def guessed_model(call: LibraryCall, provider: str) -> ChatModel:
    """The class that usually reaches a provider."""
    model_class = next(
        (each for each in _MODEL_CLASSES if provider.startswith(each.provider)), _OTHER
    )
    return ChatModel(
        model_class.integration, call.api._replace(likely_providers=(provider,)), None, True
    )


def _of_chain(call: LibraryCall, chain: Chain) -> list[ChatModel]:
    made = chain.first_call
    if not chain.package or made is None or made.arguments is None:
        return likely_models(call)
    if made.name in _FACTORIES:
        return _from_factory(call, made.arguments)
    if made.name in _LITELLM_CLASSES:
        return [_through_litellm(call, chain, made.arguments)]
    model_class = next((each for each in _MODEL_CLASSES if made.name in each.classes.split()), None)
    if model_class is None:
        is_model_class = "Chat" in made.name and not made.name.startswith("Base")
        return [_model(call, _OTHER, made.arguments)] if is_model_class else likely_models(call)
    if has_unknown_origin(chain):
        call.provider_unknowns.append(call.callee)
        api = (
            call.api
            if model_class.provider == "openai"
            else with_provider(call.api, model_class.provider)
        )
        return [ChatModel(model_class.integration, api)]
    first = made.arguments.get(0)
    if first and first.text() is not None:  # As in `new ChatOpenAI("gpt-5", options)`.
        return [_model(call, model_class, _after_first(made.arguments), first.text())]
    model = _model(call, model_class, made.arguments)
    name = made.arguments.option("model", "model_name", "modelName", "model_id")
    has_default = model_class.provider == "openai" or (
        model_class.provider == "azure" and not call.is_python
    )
    if name is None and has_default and not (model.options and model.options.has_unknown_members):
        return [model._replace(api=model.api._replace(model=_DEFAULT_OPENAI_MODEL))]
    call.ask_callers_about(name)
    return [model._replace(api=call.with_model(model.api, name))]


def _through_litellm(call: LibraryCall, chain: Chain, arguments: Arguments) -> ChatModel:
    """LiteLLM's own rewrite is not followed here, so the provider's objections stay a guess."""
    api = api_of_id(call, arguments.option("model", "model_name"), "/")
    api = merge_apis(api, (api, with_provider(api, OTHER_PROVIDER)))
    # The older class in `langchain_community` sends a format as a plain tool.
    integration = Integration.LITELLM if chain.is_from("langchain_litellm") else Integration.OTHER
    return ChatModel(integration, api, arguments.options())


def _from_factory(call: LibraryCall, arguments: Arguments) -> list[ChatModel]:
    name, rest = arguments.get(0, "model"), _after_first(arguments)
    options = rest.options()
    provider = rest.option("model_provider", "modelProvider")
    has_prefix = name is not None and ":" in (name.text() or "")
    if provider is None and options and options.has_unknown_members and not has_prefix:
        call.ask_callers_about(options)
        return likely_models(call)
    if name is None or rest.option("configurable_fields", "configurableFields"):
        return likely_models(call)
    providers: list[Expression | None] = [*provider.alternatives()] if provider else [None]
    pairs = ((each, named) for each in name.alternatives() for named in providers)
    return [model for each, named in pairs for model in _by_name(call, each, named, rest)]


def _by_name(
    call: LibraryCall, name: Expression, provider: Expression | None, arguments: Arguments
) -> Iterator[ChatModel]:
    text, prefix = name.text(), provider and provider.text()
    if provider is None and text is not None:
        prefix, colon, rest = text.partition(":")
        if colon and not re.search(r"[.\d]", prefix):
            text = rest
        else:
            prefix = next(
                (key for key, start in _MODEL_ID_PREFIXES.items() if re.match(start, text)), ""
            )
    if prefix is None:
        call.ask_callers_about(provider or name)
        yield from likely_models(call)
        return
    model_class = next(
        (each for each in _MODEL_CLASSES if each.prefix == prefix.replace("-", "_")), _OTHER
    )
    yield _model(call, model_class, arguments, text)


def _model(
    call: LibraryCall, model_class: _ModelClass, arguments: Arguments, name: str | None = None
) -> ChatModel:
    api = _openai_api(call, arguments) if model_class.provider == "openai" else None
    api = api or with_provider(call.api, model_class.provider)
    if model_class is not _OTHER:
        api = api.with_model(name)
    model = ChatModel(model_class.integration, api, arguments.options())
    flag = arguments.option("use_responses_api", "useResponsesApi")
    return _with_responses_api(model, bool(flag and flag.flag()))


def _openai_api(call: LibraryCall, arguments: Arguments) -> ApiCall:
    client = arguments.option("configuration")
    api = (
        call.api
        if client and client.has_unknown_members
        else at_base_url(call, arguments, *_ADDRESSES)
    )
    if api.provider is None and (client or arguments.option(*_ADDRESSES)):
        # An address that is set at run time is often that of a gateway or a local server.
        return merge_apis(api, (api, with_provider(api, OTHER_PROVIDER)))
    return api


def _with_responses_api(model: ChatModel, is_asked_for: bool) -> ChatModel:
    is_used = is_asked_for and model.integration is Integration.OPENAI
    return model._replace(api=model.api._replace(is_responses_api=is_used))


def _after_first(arguments: Arguments) -> Arguments:
    return arguments._replace(positional=arguments.positional[1:])
