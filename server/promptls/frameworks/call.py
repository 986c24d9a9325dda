"""One call of a library, as its reader sees it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from promptls.languages.expression import Arguments, Chain, Expression, Language
from promptls.model.origin import Notation, Origin
from promptls.model.traced import Choice, Traced
from promptls.model.values import Json, JsonObject
from promptls.providers.profiles import DEFAULTS
from promptls.providers.table import provider_at
from promptls.schemas.api_call import ApiCall
from promptls.text.lazy import cached_property
from promptls.text.source import Span


class LibraryCall:
    """The arguments are plain values: wrappers, callers and loops have been followed already."""

    def __init__(
        self,
        site: Span,
        callee: Expression,
        chains: Sequence[Chain],
        arguments: Arguments,
        result: Callable[[], Expression],
        decorated: Expression | None = None,
    ) -> None:
        self.site = site
        self.callee = callee
        # Each way in which the callee may be reached. There are several if a condition chooses.
        self.chains = chains
        self.arguments = arguments
        # The decorated function or the subclass. In JavaScript, it is an instance of the subclass.
        self.decorated = decorated
        self._result = result
        # Options with members that cannot be seen, which may or may not hold a schema.
        self.incomplete_options: Expression | None = None
        # Unknown expressions that decide the provider. The callers of the enclosing function may
        # supply their values.
        self.provider_unknowns = (
            [callee] if any(each.starts_at_parameter for each in chains) else []
        )

    @property
    def name(self) -> str:
        """The name of the function or method, as the library exports it."""
        return self.chains[0].name

    @property
    def is_python(self) -> bool:
        return self.callee.language is Language.PYTHON

    @property
    def api(self) -> ApiCall:
        """The API call with no provider yet."""
        return ApiCall(self.site, likely_providers=DEFAULTS)

    @cached_property
    def result(self) -> Expression:
        """What the call returns, with any later changes to it."""
        return self._result()

    def options(self, position: int = 0) -> Expression | None:
        """The keyword arguments or the options object, after `record_if_incomplete`."""
        options = self.arguments.options(position)
        self.record_if_incomplete(options)
        return options

    def options_if_own(self, packages: Sequence[str], keys: Iterable[str]) -> Expression | None:
        """Like `options`, for a method whose name other libraries use too.

        None unless the callee comes from one of `packages`, or the options have one of `keys`.
        """
        options = self.arguments.options()
        is_own = any(each.is_from(*packages) for each in self.chains)
        if options and (is_own or any(map(options.member, keys))):
            self.record_if_incomplete(options)
            return options
        self.ask_callers_about(options)  # A caller may yet supply one of the keys.
        return None

    def record_if_incomplete(self, options: Expression | None) -> None:
        """Records options that have unknown members, since those may hide a schema."""
        if options and options.has_unknown_members:
            self.incomplete_options = options

    def ask_callers_about(self, deciding: Expression | None) -> None:
        """Records an unknown that decides the provider or mode, in case a caller supplies it."""
        if deciding is not None and deciding.comes_from_caller:
            self.provider_unknowns.append(deciding)

    def implied(self, value: Json) -> Traced:
        """Data that the library makes here. `Traced` parts of it keep their own origins."""
        return Traced(None, Origin(self.site, Notation.DERIVED)).derived(value)

    def at_address(self, address: Expression | None, default: str) -> ApiCall:
        """The API of a client whose base URL is `address`. With none, it is `default`'s."""
        if address is None:
            return with_provider(self.api, default)
        providers = [
            provider_at(url) if (url := e.text()) else None for e in address.alternatives()
        ]
        if None in providers:
            self.ask_callers_about(address)
        return merge_apis(self.api, (with_provider(self.api, each) for each in providers))

    def with_model(self, api: ApiCall, model: Expression | None) -> ApiCall:
        """`api`, for each model id that the expression may be."""
        names = [each.text() for each in model.alternatives()] if model else []
        return merge_apis(api, map(api.with_model, names))


def has_receiver(callee: Span, pattern: str) -> bool:
    """Whether the pattern is found in the `thing` of `thing.method`, in any case."""
    return bool(re.search(pattern, callee.text.rpartition(".")[0], re.IGNORECASE))


def with_provider(api: ApiCall, provider: str | None) -> ApiCall:
    return api._replace(provider=provider, likely_providers=()) if provider else api


def merge_apis(default: ApiCall, apis: Iterable[ApiCall]) -> ApiCall:
    """What is common to all of `apis`. If their providers differ, the provider is a guess."""
    first, *others = dict.fromkeys(apis) or [default]
    everyone = (first, *others)
    if any(each.model != first.model for each in others):
        first = first._replace(model=None)
    first = first._replace(is_responses_api=all(each.is_responses_api for each in everyone))
    if first.provider and all(each.provider == first.provider for each in others):
        return first
    candidates = (
        n for e in everyone for n in ((e.provider,) if e.provider else e.likely_providers)
    )
    return first._replace(provider=None, likely_providers=tuple(dict.fromkeys(candidates)))


def map_alternatives(expression: Expression, build: Callable[[Expression], Json]) -> Traced:
    """Applies `build` to each value that the expression may have. Several make a `Choice`."""
    alternatives = expression.alternatives()
    if len(alternatives) == 1:
        return expression.implied(build(alternatives[0]))

    def options() -> list[Traced]:
        return [each.implied(build(each)) for each in alternatives]

    return expression.implied(Choice(expression.why_unknown(), options))


def has_unknown_origin(chain: Chain) -> bool:
    """True if the code does not show what made the value. Its type alone does not count."""
    return not chain.package or chain.starts_at_parameter


def tool_fields(options: Expression, *keys: str) -> JsonObject:
    """The options that a helper copies into its tool. The name may be among the unseen ones."""
    fields: JsonObject = {key: each.data() for key in keys if (each := options.member(key))}
    if options.has_unknown_members:
        fields.setdefault("name", options.unknown())
    return fields


class Constructor(NamedTuple):
    name: str
    arguments: Arguments


def constructor_of(chain: Chain) -> Constructor | None:
    """The call that makes the object at the start of the chain, if the code shows it."""
    first = None if has_unknown_origin(chain) else chain.first_call
    return Constructor(first.name, first.arguments) if first and first.arguments else None
