"""What the readers of Prompty, Dotprompt and `.prompt.yml` have in common."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from promptls.frameworks.genaiscript.requests import ReplyFormat
from promptls.languages.front_matter import split_front_matter, unclosed_front_matter
from promptls.languages.yaml_document import parse_yaml
from promptls.model.finding import Malformed
from promptls.model.request import OTHER_PROVIDER, Reading, Request, Role
from promptls.model.schema import declared_types
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject
from promptls.providers.table import provider_of
from promptls.readers.templates import Template
from promptls.schemas import request_bodies
from promptls.text.source import Source, Span

# What these formats call a provider, where a model id calls it something else.
_PROVIDERS = {
    **dict.fromkeys(("googleai", "vertexai"), "google"),
    **dict.fromkeys(("azure_openai", "azure-openai", "azureopenai", "foundry"), "azure"),
    **dict.fromkeys(("serverless", "azure_serverless"), "azure_ai_inference"),
}
_TYPE_OF = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}
_FAMILIES = {"gemini": "google", "claude": "anthropic"}


class ModelSettings(NamedTuple):
    """The name and the endpoint may be references to the environment."""

    provider: str | None = None
    name: Json = None
    endpoint: Json = None

    @classmethod
    def of(cls, provider: Json, name: Json, endpoint: Json = None) -> "ModelSettings":
        if isinstance(provider, str):
            return cls(_PROVIDERS.get(provider.lower(), provider.lower()), name, endpoint)
        family = _FAMILIES.get(name.partition("-")[0]) if isinstance(name, str) else None
        return cls(family, name, endpoint)

    @classmethod
    def from_id(cls, model_id: Json) -> "ModelSettings":
        """`provider/name`, `provider:name`, or a name alone."""
        parts = re.fullmatch(r"([\w-]+)[/:](.+)", model_id) if isinstance(model_id, str) else None
        return cls.of(*parts.groups()) if parts else cls.of(None, model_id)

    def call(self, site: Span) -> request_bodies.ApiCall:
        """Leaves out a provider that has no profile, so that the project's settings choose one."""
        profile = provider_of(f"{self.provider}:")
        profile = None if profile == OTHER_PROVIDER else profile
        return request_bodies.ApiCall(site, profile, is_document=True).with_model(self.name)


class PromptFile(NamedTuple):
    reading: Reading
    header: Traced
    model: ModelSettings
    # Temperature and the like, in the format's own spelling.
    options: JsonObject
    reply_format: ReplyFormat
    # The JSON Schema of the template's inputs, and the values that the file has for them.
    inputs: Json = None
    defaults: Mapping[str, Json] = {}

    @property
    def response(self) -> Request | None:
        return next((each for each in self.reading.requests if each.role is Role.RESPONSE), None)

    def reading_with(self, template: Template) -> Reading:
        return self.reading._replace(findings=[*self.reading.findings, *template.findings])


def declared_inputs(prompt: PromptFile) -> Mapping[str, JsonObject]:
    declared = prompt.inputs.get("properties") if isinstance(prompt.inputs, dict) else None
    members = declared.items() if isinstance(declared, dict) else ()
    return {name: each if isinstance(each, dict) else {} for name, each in members}


def optional_inputs(prompt: PromptFile) -> list[str]:
    required = prompt.inputs.get("required") if isinstance(prompt.inputs, dict) else None
    needed = required if isinstance(required, list) else []
    return [name for name in declared_inputs(prompt) if name not in needed]


def input_schema(prompt: PromptFile, name: str) -> JsonObject:
    """An input's schema, with its default. With no declared type, it has the default's type."""
    declared = declared_inputs(prompt).get(name, {})
    like_default = _TYPE_OF.get(type(prompt.defaults.get(name)))
    schema = declared if declared_types(declared) or not like_default else {"type": like_default}
    return schema | {"default": prompt.defaults[name]} if name in prompt.defaults else schema


def front_matter(source: Source, *, after_comments: bool = False) -> Traced:
    """A mapping, which is empty if the file has no front matter. Raises `Malformed`."""
    if opening := unclosed_front_matter(source, after_comments=after_comments):
        raise Malformed(opening, "The front matter is not closed. End it with a line of `---`")
    span, _ = split_front_matter(source, after_comments=after_comments)
    return top_mapping(span or source.span(0, 0), "The front matter")


def top_mapping(span: Span, what: str) -> Traced:
    document = parse_yaml(span)
    if not isinstance(document.value, dict | None):
        raise Malformed(document.origin.span.first_line(), f"{what} must be a YAML mapping")
    return document if document.value is not None else document.derived({})
