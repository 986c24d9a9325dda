"""What is known of an API call, and how a schema in its body becomes a request."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from promptls.model.finding import Finding
from promptls.model.request import (
    OTHER_PROVIDER,
    Delivery,
    Guess,
    Request,
    Role,
    WrappedSchema,
)
from promptls.model.traced import Traced
from promptls.model.values import lacks
from promptls.providers.profiles import DEFAULTS
from promptls.schemas.definition import check_fields, delivery_of
from promptls.schemas.openapi import respell
from promptls.text.source import Span

# What a reader yields: the requests that it finds, and the faults in how they are written.
Found: TypeAlias = Iterator[Request | Finding]

# The providers that run OpenAI's own API. Servers that only copy it accept more shapes of request.
OPENAI_PROVIDERS = ("openai", "openai-fine-tuned", "azure")


class ApiCall(NamedTuple):
    """What is known of the API call that a body belongs to."""

    site: Span
    provider: str | None = None
    model: str | None = None
    is_responses_api: bool = False
    # The schema goes in a field that takes Gemini's subset of OpenAPI, and not JSON Schema.
    is_openapi: bool = False
    # In a JSON or YAML file, pointers count from the file's root and not from each schema.
    is_document: bool = False
    likely_providers: tuple[str, ...] = ()

    def with_model(self, model: object) -> "ApiCall":
        """Sets the model, whose id may name the provider or narrow it down to a few."""
        if not isinstance(model, str) or model == self.model:
            return self
        from promptls.providers import table  # Checking a bare schema needs none of it.

        if self.provider is None and self.likely_providers:
            provider, candidates = table.route_among(self.likely_providers, model)
        else:
            provider, candidates = table.route(self.provider, model)
        if provider is None and not candidates:
            candidates = self.likely_providers
            if candidates and table.maker_of(model) == "openai":
                candidates = (
                    tuple(each for each in candidates if each in OPENAI_PROVIDERS) or DEFAULTS
                )
        return self._replace(provider=provider, model=model, likely_providers=candidates)

    @property
    def is_to_openai_api(self) -> bool:
        if self.provider is None:
            from promptls.providers import table

            # A gateway, whose ids have a prefix, may take shapes that OpenAI does not.
            model = self.model or ""
            return "/" not in model and table.maker_of(model) == "openai"
        return self.provider in OPENAI_PROVIDERS

    def by_default(self, provider: str) -> "ApiCall":
        """Assumes `provider` if none is known, for a body in a shape that only it takes."""
        from promptls.providers import table

        is_own_model = table.route(None, self.model or "").provider == provider
        if self.provider or (OTHER_PROVIDER in self.likely_providers and not is_own_model):
            return self
        return self._replace(provider=provider, likely_providers=())


def read_named_schema(
    envelope: Traced, schema: Traced, role: Role, default_delivery: Delivery, api: ApiCall
) -> Found:
    """Reads a schema and the fields beside it. `default_delivery` applies if `strict` is unset."""
    yield from check_fields(envelope)
    delivery = delivery_of(envelope, unset=default_delivery)
    name, description = envelope.get("name"), envelope.get("description")
    request = request_for(
        role, delivery, schema, api, name=name, description=description, envelope=envelope
    )
    is_unset = delivery is Delivery.LOOSE and lacks(envelope.value, "strict")
    if is_unset and api.is_responses_api and api.is_to_openai_api:
        strict = request._replace(delivery=Delivery.STRICT)
        advice = "The Responses API is reported to be strict by default: set `strict` either way"
        request = request._replace(guess=Guess((strict,), advice))
    yield request


def request_for(
    role: Role, delivery: Delivery, schema: Traced, api: ApiCall, **rest: Any
) -> Request:
    rewrite = None
    if isinstance(schema.value, WrappedSchema):
        api = api._replace(is_openapi=api.is_openapi and not schema.value.is_json_schema)
        schema, rewrite = schema.value.schema, schema.value.rewrite
    elif not api.is_document:
        schema = schema.as_root()
    return Request(
        role,
        delivery,
        respell(schema) if api.is_openapi and rewrite is None else schema,
        api.site,
        provider=api.provider,
        model=api.model,
        is_responses_api=api.is_responses_api,
        is_openapi=api.is_openapi,
        rewrite=rewrite,
        batch=api.site,
        likely_providers=() if api.provider else api.likely_providers,
        **rest,
    )


def unknown_rest(holder: Traced) -> Traced:
    """The `Unknown` that stands for the members of an incomplete object that cannot be seen."""
    return holder.derived(holder.value.rest)


def first_member(holder: Traced, *keys: str) -> Traced | None:
    """The first of these members that is present and not null."""
    members = filter(None, map(holder.get, keys))
    return next((member for member in members if member.value is not None), None)


def member_at(holder: Traced, key: str, *deeper: str) -> Traced | None:
    member = first_member(holder, key)
    return member_at(member, *deeper) if member and deeper else member
