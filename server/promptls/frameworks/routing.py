"""Which provider a model belongs to, in a library that reaches many."""

from collections.abc import Iterable

from promptls.frameworks.call import LibraryCall, merge_apis, with_provider
from promptls.languages.expression import Expression
from promptls.model.request import OTHER_PROVIDER
from promptls.providers.table import maker_of, provider_named
from promptls.schemas.api_call import ApiCall


def unknown_api(call: LibraryCall, deciding: Expression | None = None) -> ApiCall:
    """The API of an unknown model.

    It may not be OpenAI's, so OpenAI's limits are no certain error.
    """
    call.ask_callers_about(deciding)
    return call.api._replace(likely_providers=("openai", OTHER_PROVIDER))


def merge_or_unknown(call: LibraryCall, apis: Iterable[ApiCall]) -> ApiCall:
    return merge_apis(unknown_api(call), apis)


def api_of_id(
    call: LibraryCall, model: Expression | None, separator: str, address: Expression | None = None
) -> ApiCall:
    """For an id such as `anthropic/claude-…`, whose prefix names the API that is called.

    `address` is that of another server with OpenAI's API, if the code gives one.
    """

    def api_of(given: Expression) -> ApiCall:
        text = given.text()
        if text is None:
            return unknown_api(call, given)
        prefix, has_prefix, rest = text.partition(separator)
        if has_prefix and prefix != "ft":
            return at_provider(call, provider_named(prefix), address).with_model(rest)
        is_openai = address or maker_of(text) == "openai"
        api = at_provider(call, "openai", address) if is_openai else unknown_api(call)
        return api.with_model(text)

    return merge_or_unknown(call, map(api_of, model.alternatives() if model else ()))


def at_provider(call: LibraryCall, provider: str, address: Expression | None = None) -> ApiCall:
    """The API of `provider`. An `address` counts only for OpenAI, whose API other servers copy."""
    if provider != "openai" or address is None:
        return with_provider(call.api, provider)
    api = call.at_address(address, provider)
    if api.provider == "anthropic":  # Its copy of OpenAI's API ignores formats and `strict`.
        return with_provider(api, OTHER_PROVIDER)
    return api if api.provider else unknown_api(call)
