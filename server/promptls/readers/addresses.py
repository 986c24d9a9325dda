"""Which provider answers at a base URL."""

import re

from promptls.model.request import OTHER_PROVIDER

_BY_DOMAIN = {
    "api.openai.com": "openai",
    "azure.com": "azure",
    "azure.us": "azure",
    "azure.cn": "azure",
    "api.cognitive.microsoft.com": "azure",
    "generativelanguage.googleapis.com": "gemini",
}
_OLLAMA_PORT = "11434"


def provider_at(url: str) -> str:
    """The profile of the server that an OpenAI client is pointed to."""
    match = re.match(r"\w+://(?:[^/@]*@)?([^/:?#]*):?(\d*)", url)
    host, port = match.groups() if match else ("", "")
    if port == _OLLAMA_PORT:
        return "llama.cpp"
    known = (
        name for domain, name in _BY_DOMAIN.items() if f".{host.lower()}".endswith(f".{domain}")
    )
    return next(known, OTHER_PROVIDER)
