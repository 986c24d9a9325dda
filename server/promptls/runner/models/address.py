"""The address at which a provider is reached, from a variable, a prompt file or its default."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from promptls.providers.table import Service
from promptls.runner.conversation import BaseUrlLookup
from promptls.runner.environment import Environment, EnvironmentVariable
from promptls.runner.remedies import Remedy, choose_model
from promptls.runner.source import SetupError
from promptls.text.wording import listed

# Narrow enough that no HTTP client can find another host in it: no user, no backslash.
_ADDRESS = re.compile(
    r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?(/[^\s?#\\]*)?(?:\?([^\s#]*))?",
    re.IGNORECASE | re.ASCII,
)


class Address(NamedTuple):
    # The variable that sets it. None for the provider's default.
    base: EnvironmentVariable | None
    scheme: str
    host: str
    # With its colon, or empty.
    port: str
    path: str
    query: str

    def is_official(self, provider: Service) -> bool:
        domains = tuple(f".{domain}" for domain in provider.official_domains)
        return self.scheme == "https" and f".{self.host}".endswith(domains)

    @property
    def deployment(self) -> str | None:
        """The Azure deployment that the address names, as one from Azure's portal does."""
        match = re.search(r"/openai/deployments/([^/]+)", self.path)
        return unquote(match[1]) if match else None


def address_of(
    provider: Service, environment: Environment, of_file: BaseUrlLookup | None
) -> Address:
    base = environment.find(*provider.bases)
    if not base and of_file and (declared := of_file(provider.name)):
        base = EnvironmentVariable("the endpoint", *declared)
    text = base.value if base else provider.default_base
    if not text:
        raise not_set_error(provider, "endpoint", provider.bases)
    if provider.name == "ollama" and "://" not in text:
        # OLLAMA_HOST is also where the server listens: `0.0.0.0`, `:11434` or a bare host.
        host = re.sub(r"^(0\.0\.0\.0|(?=:))", "127.0.0.1", text)
        text = f"http://{host}" if re.search(r":\d+", host) else f"http://{host}:11434"
    match = _ADDRESS.fullmatch(text)
    if match is None:
        assert base, "the defaults are well formed"
        raise SetupError(f"{base.name} must be an address such as `https://host/v1`, with no user")
    scheme, host, *rest = match.groups("")
    return Address(base, scheme.lower(), host.lower(), *rest)


def known_address(
    provider: Service, environment: Environment, of_file: BaseUrlLookup | None
) -> Address | None:
    """None if it is not set up, which matters only once a request is sent."""
    try:
        return address_of(provider, environment, of_file) if provider.bases else None
    except SetupError:
        return None


def not_set_error(provider: Service, what: str, names: Sequence[str]) -> SetupError:
    other_model = choose_model(" with `--model`")
    set_key = [Remedy("set_key", names[0])] if names[0] in provider.keys else []
    return SetupError(
        f"There is no {what} for {provider.title}. Set {listed(names, 'or')}, in the environment or"
        f" in the project's `.env`, or choose another model{other_model.advice}",
        remedies=[*set_key, other_model],
    )
