"""The providers that a model id may name: their variables, hosts and aliases."""

from collections.abc import Mapping
from typing import NamedTuple

_AZURE_DOMAINS = (
    "openai.azure.com",
    "openai.azure.us",
    "openai.azure.cn",
    "ai.azure.com",
    "cognitiveservices.azure.com",
    "cognitiveservices.azure.us",
    "cognitiveservices.azure.cn",
    "api.cognitive.microsoft.com",
)
_GPT = {"large": "gpt-4.1", "small": "gpt-4.1-mini"}


class Provider(NamedTuple):
    name: str
    title: str
    # The names of variables: GenAIScript's first, then the SDK's own.
    keys: tuple[str, ...] = ()
    bases: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    default_base: str = ""
    # These and their subdomains may be sent a key, whoever names them.
    official_domains: tuple[str, ...] = ()
    aliases: Mapping[str, str] = {}


# Where several are set up and nothing chooses between them, the first is used.
_ALL = (
    Provider(
        "openai",
        "OpenAI",
        keys=("OPENAI_API_KEY",),
        bases=("OPENAI_API_BASE", "OPENAI_BASE_URL"),
        default_base="https://api.openai.com/v1",
        official_domains=("api.openai.com", *_AZURE_DOMAINS),
        aliases={**_GPT, "tiny": "gpt-4.1-nano", "reasoning": "o3", "reasoning_small": "o4-mini"},
    ),
    Provider(
        "azure",
        "Azure OpenAI",
        keys=("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
        bases=("AZURE_OPENAI_API_ENDPOINT", "AZURE_OPENAI_ENDPOINT"),
        versions=("AZURE_OPENAI_API_VERSION", "OPENAI_API_VERSION"),
        official_domains=_AZURE_DOMAINS,
        aliases=_GPT,
    ),
    Provider(
        "azure_ai_inference",
        "Azure AI Inference",
        keys=("AZURE_AI_INFERENCE_API_KEY",),
        bases=("AZURE_AI_INFERENCE_API_ENDPOINT",),
        versions=("AZURE_AI_INFERENCE_API_VERSION",),
        official_domains=_AZURE_DOMAINS,
        aliases=_GPT,
    ),
    Provider(
        "anthropic",
        "Anthropic",
        keys=("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        bases=("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"),
        default_base="https://api.anthropic.com",
        official_domains=("api.anthropic.com",),
        aliases={"large": "claude-sonnet-5-6", "small": "claude-haiku-5-5"},
    ),
    Provider(
        "google",
        "Google",
        keys=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        bases=("GEMINI_API_BASE", "GOOGLE_API_BASE"),
        default_base="https://generativelanguage.googleapis.com/v1beta/openai",
        official_domains=("generativelanguage.googleapis.com",),
        aliases={"large": "gemini-flash-latest", "small": "gemini-flash-lite-latest"},
    ),
    Provider(
        "ollama",
        "Ollama",
        keys=("OLLAMA_API_KEY",),
        bases=("OLLAMA_API_BASE", "OLLAMA_HOST"),
        default_base="http://127.0.0.1:11434",
        official_domains=("ollama.com",),
    ),
    Provider(
        "local", "The embedded model", aliases={"large": "HuggingFaceTB/SmolLM2-360M-Instruct"}
    ),
)
PROVIDERS = {provider.name: provider for provider in _ALL}

# Every alias, and the one that stands in where a provider has no model for it.
ALIASES: Mapping[str, str | None] = {
    "large": None,
    **dict.fromkeys(("small", "vision", "reasoning", "long", "agent"), "large"),
    **dict.fromkeys(("tiny", "vision_small", "reasoning_small", "memory", "intent"), "small"),
    **dict.fromkeys(("classify", "summarize", "cast"), "small"),
    "ocr": "vision_small",
    "think": "reasoning_small",
}
