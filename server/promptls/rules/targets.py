"""Which providers a request is checked for."""

from functools import lru_cache
from typing import NamedTuple

from promptls.model.request import OTHER_PROVIDER, Request
from promptls.providers import profiles


class TargetSettings(NamedTuple):
    # The provider of the requests whose code names none.
    provider: str | None = None
    # Providers that every request is checked for as well.
    also: tuple[str, ...] = ()
    # Check every schema as if it were sent strictly.
    strict: bool = False


def providers_for(request: Request, targets: TargetSettings) -> tuple[str, ...]:
    """The names of the profiles to check against. Empty for a server that has no profile."""
    return _with_profiles((*_own_providers(request, targets), *targets.also))


def possible_providers(request: Request, targets: TargetSettings) -> list[tuple[str, ...]]:
    """Each set of profiles that may apply. If there are several, the provider is a guess."""
    if not is_provider_guessed(request, targets):
        return [providers_for(request, targets)]
    return [_with_profiles((name, *targets.also)) for name in _own_providers(request, targets)]


def is_provider_guessed(request: Request, targets: TargetSettings) -> bool:
    return bool(request.likely_providers) and _named_provider(request, targets) is None


def uses_default_providers(request: Request, targets: TargetSettings) -> bool:
    """True if neither the file nor a setting names a provider, so that the defaults apply."""
    return not request.likely_providers and _named_provider(request, targets) is None


def _own_providers(request: Request, targets: TargetSettings) -> tuple[str, ...]:
    named = _named_provider(request, targets)
    own = (named,) if named else request.likely_providers or profiles.DEFAULTS
    if "openai" in own and (request.model or "").startswith("ft:"):
        return ("openai-fine-tuned",)
    return own


def _named_provider(request: Request, targets: TargetSettings) -> str | None:
    if request.provider not in (None, OTHER_PROVIDER) or targets.provider is None:
        return request.provider
    # In a project that is set to OpenAI or Azure, Claude and Grok still keep their own rules.
    if targets.provider in profiles.DEFAULTS and request.model and request.likely_providers:
        from promptls.providers.table import maker_of

        if maker_of(request.model) not in (None, "openai", OTHER_PROVIDER):
            return request.provider
    return targets.provider


@lru_cache
def _with_profiles(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in dict.fromkeys(names) if name != OTHER_PROVIDER)
