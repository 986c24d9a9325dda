"""What Vercel's `ai` package sends. Each provider's package has a rewrite of its own."""

from functools import partial
from typing import NamedTuple

from promptls.frameworks.vercel import anthropic, openai
from promptls.frameworks.vercel.google import OpenApiConversion
from promptls.languages.javascript.manifests import NEWEST, Release
from promptls.model.request import Delivery, Role, Sent
from promptls.model.schema import DEFINITION_KEYWORDS
from promptls.model.traced import Traced
from promptls.schemas.partial_rewrite import rewrite_where
from promptls.schemas.rewrite_findings import RewriteFindings
from promptls.schemas.rewrite_steps import const_as_enum, object_with_one_field
from promptls.schemas.zod.zod3 import DRAFT_7

GOOGLE = "@ai-sdk/google"
# The keywords into which each rewrite descends.
_CLOSED_BY_VERSION_5 = ("properties", "items", "additionalProperties")
_COMMON = (*_CLOSED_BY_VERSION_5, "anyOf", "oneOf")
_CLOSED_SINCE_VERSION_6 = (*_COMMON, "allOf", "definitions")
_VISITED_BY_GOOGLE = (*_COMMON, "$defs")


def close_objects(schema: Traced, major: int) -> Traced:
    """Closes objects as `ai` does, since Zod 4 leaves them open in an input schema."""
    return rewrite_where(
        schema,
        lambda node: node.get("type") == "object" and "additionalProperties" not in node,
        lambda node: node.changed({"additionalProperties": False}),
        _CLOSED_SINCE_VERSION_6 if major > 5 else _CLOSED_BY_VERSION_5,
    )


def wrap_elements(element: Traced) -> Traced:
    """A list is asked for as the one field of an object."""
    if not isinstance(element.value, dict):
        return element
    definitions = {key: element[key] for key in DEFINITION_KEYWORDS if key in element.value}
    items = element.changed({}, without=["$schema", *definitions])
    wrapper = object_with_one_field("elements", {"type": "array", "items": items})
    return element.derived({"$schema": DRAFT_7, **definitions, **wrapper})


class SendOptions(NamedTuple):
    role: Role
    model: str
    is_strict: bool
    # The major version of `ai`. The providers' packages are released in step with it.
    major: int
    # The release of `@ai-sdk/google`, whose conversion changed within major versions.
    google: Release = NEWEST
    # The provider option `structuredOutputMode`.
    anthropic_mode: str | None = None

    @property
    def is_openapi(self) -> bool:
        return self.major < 7

    def send(self, schema: Traced, report: RewriteFindings, provider: str) -> Sent:
        is_response = self.role is Role.RESPONSE
        if provider in ("anthropic", "bedrock"):
            if is_response and not self._is_enforced_by_anthropic(schema):
                return report.sent(schema)._replace(delivery=Delivery.GUIDANCE)
            if is_response or (self.is_strict and anthropic.sanitizes_tools(self.model)):
                schema = anthropic.sanitize(schema, report)
        elif provider == "gemini" and self.is_openapi:
            # Version 4 of `ai` goes with version 1 of the package, and so on.
            release = min(self.google, (self.major - 3, *NEWEST))
            conversion = OpenApiConversion(schema, report, release)
            converted = conversion.run(allows_recursion=not is_response)
            if conversion.recursion and not is_response:
                return Sent(schema, is_json_schema=True)
            schema = converted
        elif provider == "gemini" and is_response:
            schema = _constants_as_enums(schema)
        elif provider.startswith(("openai", "azure")) and self.major >= 6:
            schema = openai.normalize(schema, report, drops_keywords=self.major >= 7)
        return report.sent(schema)

    def _is_enforced_by_anthropic(self, schema: Traced) -> bool:
        if self.anthropic_mode in ("outputFormat", "jsonTool"):
            return self.anthropic_mode == "outputFormat"
        return self.major >= 6 and anthropic.enforces(schema.value, self.model)


def _constants_as_enums(schema: Traced) -> Traced:
    change = partial(const_as_enum, includes_null=True)
    return rewrite_where(schema, lambda node: "const" in node, change, _VISITED_BY_GOOGLE)
