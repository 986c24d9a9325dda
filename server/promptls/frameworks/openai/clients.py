"""Which provider is behind a client that has OpenAI's interface."""

import re
from collections.abc import Iterator

from promptls.frameworks.call import LibraryCall, merge_apis, with_provider
from promptls.languages.expression import Arguments, Chain
from promptls.model.request import OTHER_PROVIDER
from promptls.providers.table import provider_at, provider_named
from promptls.schemas.api_call import ApiCall
from promptls.text.source import Source

_OPENAI_CLASSES = ("OpenAI", "AsyncOpenAI", "Client", "AsyncClient", "default", "")
_COPYING_METHODS = ("with_options", "withOptions", "copy")
_ADDRESS_ASSIGNMENT = r"""\.(?<!self\.)(?<!this\.)base(?:_url|URL)\s*=(?!=)\s*(?:["']([^"']+))?"""
_MAX_WRAPPERS = 8


def api_of(call: LibraryCall, chains: list[Chain] | None = None, depth: int = 0) -> ApiCall:
    """The API of the call's own client, or of the client at the start of `chains`."""
    return merge_apis(call.api, (_api_of(call, each, depth) for each in chains or call.chains))


def at_base_url(call: LibraryCall, arguments: Arguments, *names: str) -> ApiCall:
    """The API at the address in one of the options `names`. With no address, it is OpenAI's."""
    address, options = arguments.option(*names), arguments.options()
    if address is None and options and options.has_unknown_members:
        call.ask_callers_about(options)
        return call.api
    api = call.at_address(address, "openai")
    # Anthropic's copy of this API ignores response formats and `strict`.
    return with_provider(api, OTHER_PROVIDER) if api.provider == "anthropic" else api


def _api_of(call: LibraryCall, chain: Chain, depth: int) -> ApiCall:
    made = chain.first_call
    if not chain.package or made is None or made.arguments is None:
        return call.api
    for link in reversed(chain.links):
        copied = link.arguments if link.name in _COPYING_METHODS else None
        if copied and copied.option("base_url", "baseURL"):
            return at_base_url(call, copied, "base_url", "baseURL")
    if "AzureOpenAI" in made.name or chain.is_from("azure.ai", "@azure"):
        return with_provider(call.api, "azure")
    is_own = chain.is_from("openai")
    if made.name in _OPENAI_CLASSES and (is_own or "OpenAI" in made.name):
        if chain.starts_at_parameter:  # A client of this type may have been given any address.
            call.ask_callers_about(call.callee)
        api = at_base_url(call, made.arguments, "base_url", "baseURL")
        later = (with_provider(call.api, each) for each in _later_providers(call, made.arguments))
        return merge_apis(api, (api, *later))
    # A tracing library wraps a client, and hands back the same interface.
    inner = made.arguments.get(0)
    wrapped = [each for each in inner.chains() if each.first_call] if inner else []
    if wrapped and not is_own and depth < _MAX_WRAPPERS:
        return api_of(call, wrapped, depth + 1)
    if not is_own and not made.name[:1].isupper() and made.name != "default":
        return call.api  # Any other function may be a team's own factory.
    # Another vendor's client, such as `Groq`, copies the interface but not the rules.
    vendor = provider_named(re.split(r"[./_-]", chain.package.lstrip("@"))[0])
    if vendor == OTHER_PROVIDER and sum(each.arguments is not None for each in chain.links) > 1:
        return call.api  # An object that hands out a client.
    return with_provider(call.api, OTHER_PROVIDER if is_own else vendor)


def _later_providers(call: LibraryCall, arguments: Arguments) -> Iterator[str | None]:
    """The provider of each `client.base_url = …` in the files that make or use the client."""
    made_in = (arguments.options() or call.callee).definition.source
    for source in dict.fromkeys((call.site.source, made_in)):
        for address in source.derive(_assigned_addresses):
            yield provider_at(address) if address else None


def _assigned_addresses(source: Source) -> list[str]:
    return re.findall(_ADDRESS_ASSIGNMENT, source.text)
