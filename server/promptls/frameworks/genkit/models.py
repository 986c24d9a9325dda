"""Which provider a model of Genkit belongs to."""

import re
from typing import NamedTuple

from promptls.frameworks.call import (
    LibraryCall,
    constructor_of,
    has_unknown_origin,
    merge_apis,
    with_provider,
)
from promptls.frameworks.npm_packages import is_dependency
from promptls.languages.expression import Chain, Expression
from promptls.providers.table import provider_named
from promptls.schemas.api_call import ApiCall

# Google's plugins before `@genkit-ai/google-genai`, which send Gemini an OpenAPI schema.
_OLDER_PLUGINS = ("@genkit-ai/googleai", "@genkit-ai/vertexai")


class GenkitModel(NamedTuple):
    api: ApiCall
    has_openapi_output: bool


def model_of(call: LibraryCall, model: Expression | None) -> GenkitModel:
    """The given model, or else the default that the Genkit instance or its plugins choose."""
    instances = filter(None, map(constructor_of, call.chains))
    settings = next((each.arguments.get(0) for each in instances if each.name == "genkit"), None)
    listed = settings and settings.member("plugins")
    plugins = [chain for each in listed.items() for chain in each.chains()] if listed else []
    default = _by_plugins(call, plugins)
    model = model or (settings and settings.member("model"))
    apis = [_of_model(call, each) or default for each in model.alternatives()] if model else []
    return GenkitModel(merge_apis(default, apis), _has_openapi_output(call, plugins))


def _by_plugins(call: LibraryCall, plugins: list[Chain]) -> ApiCall:
    """Guesses the provider. Some plugins have no models, and Gemini is Genkit's usual choice."""
    providers = [_provider_of(each) for each in plugins]
    if len(providers) == 1 and providers[0]:
        return with_provider(call.api, providers[0])
    likely = tuple(dict.fromkeys(filter(None, providers)))
    return call.api._replace(likely_providers=likely or ("gemini", "openai"))


def _of_model(call: LibraryCall, model: Expression) -> ApiCall | None:
    """Such as `"googleai/gemini-2.5-flash"`, `googleAI.model(…)` or a plugin's constant."""
    prefix, _, name = (model.text() or "").partition("/")
    if name:
        return with_provider(call.api, provider_named(prefix)).with_model(name)
    for chain in model.chains():
        if provider := _provider_of(chain):
            given = next((e.arguments for e in chain.links if e.name == "model"), None)
            return call.with_model(with_provider(call.api, provider), given and given.get(0))
    call.ask_callers_about(model)
    return None


def _provider_of(chain: Chain) -> str | None:
    """The provider of an export of a plugin, such as `@genkit-ai/compat-oai/openai`."""
    if has_unknown_origin(chain) or not chain.is_from("@genkit-ai", "genkitx-*"):
        return None
    name = re.sub(r".*/|genkitx-", "", chain.package)
    return provider_named(name)


def _has_openapi_output(call: LibraryCall, plugins: list[Chain]) -> bool:
    for plugin in plugins:
        flag = plugin.arguments and plugin.arguments.option("legacyResponseSchema")
        if plugin.is_from(*_OLDER_PLUGINS) or (flag and flag.flag()):
            return True
    if plugins or is_dependency(call.callee, "@genkit-ai/google-genai"):
        return False
    return any(is_dependency(call.callee, each) for each in _OLDER_PLUGINS)
