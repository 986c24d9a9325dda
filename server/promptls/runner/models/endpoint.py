"""Where a request goes and which credentials go with it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from promptls.runner.conversation import BaseUrlLookup
from promptls.runner.environment import Environment, EnvironmentVariable
from promptls.runner.models.address import Address, address_of, not_set_error
from promptls.runner.models.choice import Model
from promptls.runner.remedies import Remedy
from promptls.runner.source import SetupError
from promptls.text.wording import code

TRUST_VARIABLE = "PROMPTLS_TRUSTED_HOSTS"
_HEADER_VARIABLES = {
    "openai": {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
}


class Endpoint(NamedTuple):
    url: str
    key: EnvironmentVariable | None
    headers: Mapping[str, str]
    query: Mapping[str, str]


def endpoint_for(
    model: Model,
    environment: Environment,
    trusted: Sequence[str],
    of_file: BaseUrlLookup | None = None,
    *,
    is_responses: bool = False,
) -> Endpoint:
    provider = model.provider
    address = address_of(provider, environment, of_file)
    base, key = address.base, environment.find(*provider.keys)
    is_official = address.is_official(provider)
    if not key and provider.name != "ollama" and is_official:
        raise not_set_error(provider, "key", provider.keys)
    if key and not (key.value.isascii() and key.value.isprintable()):
        message = f"{key.name} holds a character that no key has. Copy the key again"
        raise SetupError(message, remedies=[Remedy("set_key", key.name)])
    trusted = [*trusted, *re.split(r"[\s,]+", environment.own(TRUST_VARIABLE))]

    def may_send(secret: EnvironmentVariable) -> bool:
        # A project's file must not direct a key from elsewhere to a host of its own choice.
        is_same_author = base is None or base.file in (None, secret.file)
        return is_same_author or is_official or _is_trusted(address, trusted)

    if base and key and not may_send(key):
        host = address.host + address.port
        advice = f". If you trust that host, pass `--trust-host {host}` or set {TRUST_VARIABLE}"
        raise SetupError(
            f"{base.file} sets {base.name} to {code(host)}, which is not {provider.title}'s own"
            f" HTTPS host, and {key.name} comes from {key.origin}. The key was not sent{advice}",
            remedies=[Remedy("trust_host", host, advice)],
        )
    headers = {}
    for name, header in _HEADER_VARIABLES.get(provider.name, {}).items():
        if (variable := environment.find(name)) and may_send(variable):
            headers[header] = variable.value
    # A project may not set custom headers, since a `Host` header could redirect a key.
    custom = EnvironmentVariable("", environment.own(f"{provider.name.upper()}_CUSTOM_HEADERS"))
    if may_send(custom):
        headers |= dict(re.findall(r"(?m)^\s*([\w-]+)\s*:\s*(.*\S)", custom.value))
    version = environment.find(*provider.versions)
    if is_responses:  # Azure serves it in its v1 API, whichever dated version is named.
        address, version = address._replace(query=""), None
    return _routed(model, address, key, headers, version.value if version else None)


def gemini_endpoint(compatible: Endpoint) -> Endpoint:
    """Gemini's own API, which is beside Google's copy of OpenAI's."""
    return compatible._replace(
        url=f"{compatible.url.removesuffix('/openai')}/models",
        query={**compatible.query, "alt": "sse"},
    )


def _routed(
    model: Model,
    address: Address,
    key: EnvironmentVariable | None,
    headers: dict[str, str],
    version: str | None,
) -> Endpoint:
    """Adds the paths, headers and parameters that each provider expects."""
    path = address.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
    query = dict(re.findall(r"([^&=]+)=([^&]*)", address.query))
    name = model.provider.name
    if name.startswith("azure") and key and key.name.endswith("_KEY"):
        headers["api-key"] = key.value
    if name == "azure":
        root, _, rest = path.partition("/openai")
        version = query.pop("api-version", version)
        if version and version[0].isdigit() and rest != "/v1":
            path = f"{root}/openai/deployments/{quote(model.name, safe='')}"
            query["api-version"] = version
        else:
            path = f"{root}/openai/v1"
    elif name == "azure_ai_inference" and not path.endswith("/openai/v1"):
        headers["extra-parameters"] = "pass-through"
        query.setdefault("api-version", version or "2024-05-01-preview")
    elif name == "ollama":
        path = path.removesuffix("/v1") + "/v1"
    elif name == "anthropic":
        path = path.removesuffix("/v1")
    return Endpoint(f"{address.scheme}://{address.host}{address.port}{path}", key, headers, query)


def _is_trusted(address: Address, trusted: Sequence[str]) -> bool:
    port = address.port or (":443" if address.scheme == "https" else ":80")
    return any(each.lower() in (address.host, address.host + port) for each in trusted)
