"""Which provider a model of the Vercel AI SDK belongs to."""

import re
from typing import NamedTuple

from promptls.frameworks.call import (
    LibraryCall,
    constructor_of,
    merge_apis,
    with_provider,
)
from promptls.frameworks.npm_packages import is_dependency, release_of_package
from promptls.frameworks.openai.clients import at_base_url
from promptls.languages.expression import Chain, Expression
from promptls.model.request import OTHER_PROVIDER
from promptls.providers.profiles import DEFAULTS
from promptls.providers.table import provider_named
from promptls.schemas.api_call import ApiCall

_PROVIDER_PACKAGE = r"ai-sdk|ai-provider"
# The packages of the providers that have a profile, less their `@ai-sdk/`.
_PACKAGES = (
    *("openai", "azure", "anthropic", "google", "google-vertex", "amazon-bedrock"),
    *("xai", "groq", "mistral", "deepseek"),
)
_MAX_WRAPPERS = 8


class VercelModel(NamedTuple):
    api: ApiCall
    # The provider's package that makes it, if that is seen.
    package: str = ""
    # The second argument in `openai("gpt-4o", settings)`, which only version 4 takes.
    settings: Expression | None = None


def api_of(call: LibraryCall, model: Expression | None) -> ApiCall:
    """`model` is such as `openai("gpt-5")`, or `"openai/gpt-5"` for Vercel's gateway."""
    return merge_apis(call.api, (each.api for each in models_of(call, model)))


def models_of(call: LibraryCall, model: Expression | None, depth: int = 0) -> list[VercelModel]:
    """Each model that the expression may be. There is at least one."""
    found = []
    for each in model.alternatives() if model and depth < _MAX_WRAPPERS else ():
        if (name := each.text()) is not None:
            found.append(VercelModel(_by_gateway_id(call, name)))
        else:
            made = [m for chain in each.chains() for m in _of_chain(call, chain, each, depth)]
            found += made or [VercelModel(_guess_from_dependencies(call))]
    return found or [VercelModel(_guess_from_dependencies(call))]


def _of_chain(call: LibraryCall, chain: Chain, model: Expression, depth: int) -> list[VercelModel]:
    first = chain.arguments.get(0) if chain.arguments else None
    made = constructor_of(chain)
    if first is None or made is None:
        call.ask_callers_about(model)
        return []
    if chain.name == "wrapLanguageModel":
        return models_of(call, first.member("model"), depth + 1)
    if made.name == "customProvider":
        models = made.arguments.option("languageModels")
        return models_of(call, models and models.member(first.text() or ""), depth + 1)
    if chain.is_from("ai", "@ai-sdk/gateway"):
        return [VercelModel(_by_gateway_id(call, each.text())) for each in first.alternatives()]
    if not re.search(_PROVIDER_PACKAGE, chain.package):
        # This may be a tracing library that wraps a model. Otherwise the model is unknown.
        return models_of(call, first, depth + 1) if first.chains() else []
    if chain.package == "@ai-sdk/openai" and made.name == "createOpenAI":
        api = at_base_url(call, made.arguments, "baseURL")
    else:
        api = with_provider(call.api, provider_named(chain.package.removeprefix("@ai-sdk/")))
    is_chat_by_default = release_of_package(call.callee, "ai") < (5,)
    is_responses_api = chain.name == "responses" if is_chat_by_default else chain.name != "chat"
    api = api._replace(is_responses_api=is_responses_api)
    settings = chain.arguments and chain.arguments.get(1)
    names = [each.text() for each in first.alternatives()]
    return [VercelModel(api.with_model(name), chain.package, settings) for name in names]


def _by_gateway_id(call: LibraryCall, model_id: str | None) -> ApiCall:
    maker, _, name = (model_id or "").replace(":", "/", 1).partition("/")
    if not name:
        return _guess_from_dependencies(call)
    provider = provider_named(maker)
    # Open models are served by other hosts, which have rules of their own.
    provider = provider if provider in (*DEFAULTS, "anthropic", "gemini", "xai") else OTHER_PROVIDER
    return with_provider(call.api, provider)._replace(is_responses_api=True).with_model(name)


def _guess_from_dependencies(call: LibraryCall) -> ApiCall:
    """For a model that cannot be seen: a guess among the providers whose packages are in use."""
    used = (each for each in _PACKAGES if is_dependency(call.callee, f"@ai-sdk/{each}"))
    return call.api._replace(
        likely_providers=tuple(dict.fromkeys(map(provider_named, used))) or DEFAULTS
    )
