"""The one table of providers: their addresses, their names in frameworks, and their models.

A function that answers with a provider's name gives that of a profile, or OTHER_PROVIDER where
there is none. The facts about models, which age fastest, are in `models.py`.
"""

import re
from typing import NamedTuple

from promptls.model.request import OTHER_PROVIDER
from promptls.providers import profiles
from promptls.providers.models import (
    ANTHROPIC_FAMILIES,
    CLAUDE,
    EMBEDDED,
    GEMINI,
    GPT,
    OPENAI_FAMILIES,
    Defaults,
    Family,
)


class Service(NamedTuple):
    """A way in which `promptls run` reaches a provider. Model ids start with its name."""

    name: str
    title: str
    # The names of variables: GenAIScript's first, then the SDK's own.
    keys: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    default_base: str = ""
    # These and their subdomains may be sent a key, even if a project's file sets the address. They
    # are fewer than the provider's `domains`, since anyone can run a server under `azure.com`.
    official_domains: tuple[str, ...] = ()
    defaults: Defaults = Defaults()
    # The options that it does not take, by their names in Chat Completions.
    refuses: tuple[str, ...] = ()


class Provider(NamedTuple):
    name: str
    # A regular expression for the end of its host names.
    domains: str = ""
    # What frameworks and gateways call it besides `name`, in lower case and with no punctuation.
    aliases: str = ""
    # A regular expression for the start of the ids of its own models.
    models: str = ""
    families: tuple[Family, ...] = ()
    services: tuple[Service, ...] = ()
    # What its hosts refuse in a Chat Completions request, whichever service leads there.
    refuses: tuple[str, ...] = ()


_AZURE_DOMAINS = (
    *(
        f"{name}.azure.{end}"
        for name in ("openai", "cognitiveservices")
        for end in ("com", "us", "cn")
    ),
    "ai.azure.com",
    "api.cognitive.microsoft.com",
)
STREAM_WITH_SCHEMA = "stream with a schema"
# Where several services are set up and nothing chooses between them, the first is used.
PROVIDERS = (
    Provider(
        "openai",
        domains=r"api\.openai\.com",
        aliases="openaichat openairesponses",
        models=r"gpt-(?!oss)|chatgpt-|codex-|o\d(-|$)|ft:",
        families=OPENAI_FAMILIES,
        services=(
            Service(
                "openai",
                "OpenAI",
                keys=("OPENAI_API_KEY",),
                bases=("OPENAI_API_BASE", "OPENAI_BASE_URL"),
                default_base="https://api.openai.com/v1",
                official_domains=("api.openai.com", *_AZURE_DOMAINS),
                defaults=GPT,
            ),
        ),
    ),
    Provider(
        "azure",
        domains=r"azure\.(com|us|cn)|azure-api\.net|api\.cognitive\.microsoft\.com|models\.github\.ai",
        aliases="azureopenai azureai azureaiinference azureresponses azureserverless "
        "github githubmodels",
        services=(
            Service(
                "azure",
                "Azure OpenAI",
                keys=("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
                bases=("AZURE_OPENAI_API_ENDPOINT", "AZURE_OPENAI_ENDPOINT"),
                versions=("AZURE_OPENAI_API_VERSION", "OPENAI_API_VERSION"),
                official_domains=_AZURE_DOMAINS,
                defaults=GPT,
            ),
            Service(
                "azure_ai_inference",
                "Azure AI Inference",
                keys=("AZURE_AI_INFERENCE_API_KEY",),
                bases=("AZURE_AI_INFERENCE_API_ENDPOINT",),
                versions=("AZURE_AI_INFERENCE_API_VERSION",),
                official_domains=_AZURE_DOMAINS,
                defaults=GPT,
            ),
        ),
    ),
    Provider(
        "anthropic",
        domains=r"api\.anthropic\.com",
        aliases="anthropicvertex googleanthropicvertex googlevertexanthropic",
        models=r"claude",
        families=ANTHROPIC_FAMILIES,
        services=(
            Service(
                "anthropic",
                "Anthropic",
                keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
                bases=("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
                default_base="https://api.anthropic.com",
                official_domains=("api.anthropic.com",),
                defaults=CLAUDE,
            ),
        ),
    ),
    Provider(
        "gemini",
        domains=r"generativelanguage\.googleapis\.com",
        aliases="google googleai googlegenai googlegla googlecloud googlevertex googlevertexai "
        "googlevertexedge vertex vertexai vertexaibeta",
        models=r"(models/)?gemini",
        services=(
            Service(
                "google",
                "Google",
                keys=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
                bases=("GEMINI_API_BASE", "GOOGLE_API_BASE"),
                default_base="https://generativelanguage.googleapis.com/v1beta/openai",
                official_domains=("generativelanguage.googleapis.com",),
                defaults=GEMINI,
            ),
        ),
        refuses=("seed",),  # https://github.com/mcpchecker/mcpchecker/pull/188, 2026-02
    ),
    Provider(
        "bedrock",
        domains=r"bedrock-(runtime|mantle)[\w.-]*\.(amazonaws\.com|api\.aws)",
        aliases="amazonbedrock awsbedrock bedrockconverse anthropicbedrock aws",
        # An ARN, or a maker and a dot after an optional region, as in `us.anthropic.claude-…`.
        models=r"arn:aws[\w-]*:bedrock:|([a-z-]+\.)?"
        r"(ai21|amazon|anthropic|cohere|deepseek|google|meta|minimax|mistral|moonshot(ai)?"
        r"|nvidia|openai|qwen|writer|zai)\.[a-z]",
    ),
    Provider("xai", domains=r"api\.x\.ai", aliases="grok", models=r"grok"),
    # https://console.groq.com/docs/structured-outputs, as quoted on 2026-12-22
    Provider("groq", domains=r"api\.groq\.com", refuses=(STREAM_WITH_SCHEMA,)),
    Provider(
        "mistral",
        domains=r"mistral\.ai",
        aliases="mistralai codestral",
        models=r"(open-)?(mis|mix|minis|magis|codes|devs|pix)tral-",
    ),
    Provider("deepseek", domains=r"api\.deepseek\.com", models=r"deepseek-"),
    Provider(
        "llama.cpp",
        aliases="llamacpp ollama ollamachat",
        services=(
            Service(
                "ollama",
                "Ollama",
                keys=("OLLAMA_API_KEY",),
                bases=("OLLAMA_API_BASE", "OLLAMA_HOST"),
                default_base="http://127.0.0.1:11434",
                official_domains=("ollama.com",),
            ),
        ),
    ),
    # Gateways, hosts and open models that have no profile.
    Provider(
        OTHER_PROVIDER,
        aliases="openrouter gateway vercel vercelaigateway litellm litellmproxy cerebras cohere "
        "deepinfra fireworks fireworksai hostedvllm huggingface lmstudio nvidia nvidianim "
        "perplexity sambanova together togetherai vllm",
        models=r"(meta-)?llama|gpt-oss|qwen|qwq|gemma|phi-?\d|kimi|glm-|minimax|command-|cohere-"
        "|sonar",
        services=(Service("local", "The embedded model", defaults=EMBEDDED, refuses=("seed",)),),
    ),
)
SERVICES = {service.name: service for provider in PROVIDERS for service in provider.services}

_OLLAMA_PORT = "11434"
# The part after the colon in Ollama's `mistral:7b`, which is not a model of the provider `mistral`.
_OLLAMA_TAG = r"latest|instruct|text|v?\d"
# These serve other makers' models too, or their SDKs are often pointed at another server.
_HOSTS_OF_ANY_MODEL = (None, "openai", "azure", "anthropic", "gemini")
# Anyone may serve these makers' models, under rules of their own.
_OPEN_MAKERS = ("mistral", "deepseek")
# Only other hosts use these ids: one with a tag or a folder, or DeepSeek's R1 or V3 by that name.
_HOSTED_ID = r"(?i)[:/]|^deepseek-(r1|v3)"
# As in `anthropic/claude-…`. OpenRouter and other gateways name a model's maker this way, so the
# prefix does not tell who serves the request.
_MAKER_PREFIXES = ("openai", "anthropic", "google", "x-ai", "mistralai", "deepseek")


class Route(NamedTuple):
    """Where a request goes."""

    provider: str | None
    # If `provider` is None because a gateway chooses: those that it may choose.
    candidates: tuple[str, ...] = ()


def provider_at(base_url: str) -> str:
    """The profile of the server at this address, or OTHER_PROVIDER."""
    authority = re.split(r"[/?#]", base_url.lower().partition("://")[2])[0]
    host, _, port = authority.rpartition("@")[2].partition(":")
    if provider := _owner_of(host):
        return _profile_or_other(provider.name)
    return "llama.cpp" if port == _OLLAMA_PORT else OTHER_PROVIDER


def provider_named(prefix: str) -> str:
    """For a framework's name of a provider, such as `azure_openai` or `google-gla`."""
    return _profile_named(prefix) or OTHER_PROVIDER


def names_provider(word: str) -> bool:
    """Whether it is the name of a provider, or the id of a model."""
    return _profile_named(word) is not None or maker_of(word) is not None


def provider_of(model_id: str | None) -> str | None:
    """For a prompt's `service:model`. An alias, or a name with no service, does not tell."""
    prefix, colon, model = (model_id or "").partition(":")
    if not colon and prefix not in SERVICES:
        return None
    if prefix == "openai" and model.startswith("ft:"):
        return "openai-fine-tuned"
    # Any other prefix may only name the model's maker, as `deepseek/…` did on GitHub Models.
    is_known = prefix in SERVICES or prefix == "azure_serverless"
    return provider_named(prefix) if is_known else OTHER_PROVIDER


def family_of(model: str) -> Family:
    """The model's family, or one with no limits if unknown. A fine-tuned model has its base's."""
    name = model.lower().removeprefix("ft:")
    families = (family for provider in PROVIDERS for family in provider.families)
    return next((family for family in families if re.match(family.ids, name)), Family())


def refused_by(service: Service, host: str) -> set[str]:
    """What a request to `host` must leave out, whatever its model."""
    owner = _owner_of(host) or next(each for each in PROVIDERS if service in each.services)
    return {*service.refuses, *owner.refuses}


def maker_of(model: str) -> str | None:
    """Whose model it is, whatever prefixes it has. None if the id does not tell."""
    while split := _split_prefix(model):
        model = split[1]
    for name in model.lower(), model.lower().rpartition("/")[2]:
        for provider in PROVIDERS:
            if provider.models and re.match(provider.models, name):
                return _profile_or_other(provider.name)
    return None


def route(host: str | None, model: str) -> Route:
    """Where a request for `model` goes, if its client or address points at `host`.

    For a library in which `anthropic/…` always means Anthropic's own API, as in LiteLLM, pass
    `provider_named(prefix)` as the host.
    """
    split = _split_prefix(model)
    if host == OTHER_PROVIDER:
        return _through_gateway(model) if split else Route(host)
    if host not in _HOSTS_OF_ANY_MODEL:
        return Route(host)
    if split is None:
        return _by_maker(host, model)
    prefix, rest = split
    if not model.lower().startswith(tuple(f"{maker}/" for maker in _MAKER_PREFIXES)):
        return route(host if host == "azure" else provider_named(prefix), rest)
    if host in ("azure", provider_named(prefix)):
        return route(host, rest)
    return _through_gateway(model)


def route_among(hosts: tuple[str, ...], model: str) -> Route:
    """Where a request for `model` goes, if the code only suggests `hosts`.

    Its address may be any server's, so the id tells no more than it does through OpenAI's SDK.
    """
    found = route(None, model)
    is_expected = found.provider in hosts and found.provider not in _OPEN_MAKERS
    if is_expected or _split_prefix(model) or maker_of(model) in (None, "openai"):
        return found
    return route("openai", model)


def _owner_of(host: str) -> Provider | None:
    hosted = (each for each in PROVIDERS if each.domains)
    return next((each for each in hosted if re.search(rf"(^|\.)({each.domains})$", host)), None)


def _by_maker(host: str | None, model: str) -> Route:
    maker = maker_of(model)
    if maker == "openai" and host in (None, "openai") and model.startswith("ft:"):
        return Route("openai-fine-tuned")
    if maker in (None, "openai") or (host == "gemini" and model.startswith("gemma")):
        return Route(host)
    if maker in _OPEN_MAKERS and (host is not None or re.search(_HOSTED_ID, model)):
        return _guess(maker)
    if host == "openai":
        # OpenAI does not serve this model, so the environment sets an address, maybe a gateway's.
        return _guess(maker)
    return Route(maker)


def _through_gateway(model: str) -> Route:
    maker = maker_of(model)
    if maker == "openai":  # Nobody else serves these models.
        return Route(None, profiles.DEFAULTS)
    return _guess(maker or OTHER_PROVIDER)


def _guess(provider: str) -> Route:
    """The request may reach `provider` as it is, or be rewritten, or be served by someone else."""
    if provider == OTHER_PROVIDER:
        return Route(provider)
    return Route(None, (provider, OTHER_PROVIDER))


def _split_prefix(model: str) -> tuple[str, str] | None:
    """The two parts of `groq/llama-…` or `openai:gpt-…`, if the first names a provider."""
    match = re.fullmatch(rf"([\w.-]+)(?:/|:(?!{_OLLAMA_TAG}))(.+)", model)
    return (match[1], match[2]) if match and _profile_named(match[1]) else None


def _profile_named(name: str) -> str | None:
    plain = re.sub(r"[^a-z0-9]", "", name.lower())
    for provider in PROVIDERS:
        if plain == provider.name or plain in provider.aliases.split():
            return _profile_or_other(provider.name)
    return None


def _profile_or_other(name: str) -> str:
    return name if name in profiles.NAMES else OTHER_PROVIDER
