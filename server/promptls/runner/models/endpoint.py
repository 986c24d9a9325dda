"""Where a request goes and which credentials go with it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from promptls.runner.conversation import OwnBase
from promptls.runner.environment import Environment, Variable
from promptls.runner.models.choice import Model
from promptls.runner.models.providers import Provider
from promptls.runner.source import RunError
from promptls.text.wording import code, listed

TRUST_VARIABLE = "PROMPTLS_TRUSTED_HOSTS"
# Narrow enough that no HTTP client can find another host in it: no user, no backslash.
_ADDRESS = re.compile(
    r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?(/[^\s?#\\]*)?(?:\?([^\s#]*))?",
    re.IGNORECASE | re.ASCII,
)
_HEADER_VARIABLES = {
    "openai": {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}
}


class Endpoint(NamedTuple):
    url: str
    key: Variable | None
    headers: Mapping[str, str]
    query: Mapping[str, str]


class _Address(NamedTuple):
    scheme: str
    host: str
    # With its colon, or empty.
    port: str
    path: str
    query: str


def endpoint_for(
    model: Model, environment: Environment, trusted: Sequence[str], of_file: OwnBase | None = None
) -> Endpoint:
    provider = model.provider
    base, key = environment.find(*provider.bases), environment.find(*provider.keys)
    if not base and of_file and (declared := of_file(provider.name)):
        base = Variable("the endpoint", *declared)
    address = _address(provider, base)
    if not key and provider.name != "ollama" and _is_official(provider, address):
        raise _unset(provider, "key", provider.keys)
    if key and not (key.value.isascii() and key.value.isprintable()):
        raise RunError(f"{key.name} holds a character that no key has. Copy the key again")
    trusted = [*trusted, *re.split(r"[\s,]+", environment.own(TRUST_VARIABLE))]

    def may_send(secret: Variable) -> bool:
        is_same_author = base is None or base.file in (None, secret.file)
        return is_same_author or _is_official(provider, address) or _is_trusted(address, trusted)

    if base and key and not may_send(key):
        host = address.host + address.port
        raise RunError(
            f"{base.file} sets {base.name} to {code(host)}, which is not {provider.title}'s own"
            f" HTTPS host, and {key.name} comes from {key.file or 'your environment'}. The key was"
            f" not sent. If you trust that host, pass `--trust-host {host}` or set {TRUST_VARIABLE}"
        )
    headers = {}
    for name, header in _HEADER_VARIABLES.get(provider.name, {}).items():
        if (variable := environment.find(name)) and may_send(variable):
            headers[header] = variable.value
    # Only the user's own: a `Host` header from a project could steer a key.
    custom = Variable("", environment.own(f"{provider.name.upper()}_CUSTOM_HEADERS"))
    if may_send(custom):
        headers |= dict(re.findall(r"(?m)^\s*([\w-]+)\s*:\s*(.*\S)", custom.value))
    version = environment.find(*provider.versions)
    return _routed(model, address, key, headers, version.value if version else None)


def _routed(
    model: Model,
    address: _Address,
    key: Variable | None,
    headers: dict[str, str],
    version: str | None,
) -> Endpoint:
    """With the paths, headers and parameters that each provider expects."""
    path = address.path.rstrip("/").removesuffix("/chat/completions")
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


def _address(provider: Provider, base: Variable | None) -> _Address:
    text = base.value if base else provider.default_base
    if not text:
        raise _unset(provider, "endpoint", provider.bases)
    if provider.name == "ollama" and "://" not in text:
        # OLLAMA_HOST is also where the server listens: `0.0.0.0`, `:11434` or a bare host.
        host = re.sub(r"^(0\.0\.0\.0|(?=:))", "127.0.0.1", text)
        text = f"http://{host}" if re.search(r":\d+", host) else f"http://{host}:11434"
    match = _ADDRESS.fullmatch(text)
    if match is None:
        assert base, "the defaults are well formed"
        raise RunError(f"{base.name} must be an address such as `https://host/v1`, with no user")
    scheme, host, *rest = match.groups("")
    return _Address(scheme.lower(), host.lower(), *rest)


def _is_official(provider: Provider, address: _Address) -> bool:
    domains = tuple(f".{domain}" for domain in provider.official_domains)
    return address.scheme == "https" and f".{address.host}".endswith(domains)


def _is_trusted(address: _Address, trusted: Sequence[str]) -> bool:
    port = address.port or (":443" if address.scheme == "https" else ":80")
    return any(each.lower() in (address.host, address.host + port) for each in trusted)


def _unset(provider: Provider, what: str, names: Sequence[str]) -> RunError:
    return RunError(
        f"There is no {what} for {provider.title}. Set {listed(names, 'or')}, in the environment or"
        " in the project's `.env`, or choose another model with `--model`"
    )
