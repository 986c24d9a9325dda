"""One use of one schema, and all that a file's reader found."""

from collections.abc import Callable, Hashable, Sequence
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from promptls.model.finding import Finding
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.text.source import Span

# The provider of a call to a server that has no profile, such as a gateway.
OTHER_PROVIDER = "other"


class Role(StrEnum):
    RESPONSE = "response format"
    TOOL = "tool"
    NAMED = "schema"  # Written into the prompt under a name, as by `defSchema`.
    BARE = "bare schema"  # A schema file, or a schema that only validates data.


class Delivery(Enum):
    """How the schema reaches the model."""

    STRICT = auto()  # In the request, and enforced.
    LOOSE = auto()  # In the request, with strict mode off: unsupported keywords are ignored.
    GUIDANCE = auto()  # In the request as a plain tool, which nobody expects to be enforced.
    PROMPT = auto()  # As text in a message.
    NONE = auto()


class Sent(NamedTuple):
    """What a rewrite makes of a schema."""

    schema: Traced
    # Where the rewrite throws, or loses meaning.
    findings: Sequence[Finding] = ()
    # True if the rewrite throws. Nothing is sent then, so no provider's rules apply.
    is_refused: bool = False
    # Set when the rewrite sends this schema in another way than the request asks.
    delivery: Delivery | None = None
    # The rewrite moves it out of a field that takes OpenAPI, to one that takes JSON Schema.
    is_json_schema: bool = False


class Rewrite(NamedTuple):
    """Code between the author and the provider that rewrites the schema."""

    name: str
    # Takes the schema and the name of a profile.
    apply: Callable[[Traced, str], Sent]
    always_throws: bool = False


class Guess(NamedTuple):
    """The code does not tell how a schema is sent, as when a library's version is not known."""

    # The other requests that the same code may make.
    alternatives: tuple["Request", ...]
    # A sentence that tells the user how to make it certain.
    advice: str


class Request(NamedTuple):
    """One schema, and how and where it is sent."""

    role: Role
    delivery: Delivery
    # JSON Schema as its author means it: Zod, Pydantic and shorthands are already converted.
    schema: Traced
    # The call or key that sends it.
    site: Span
    # The name that the author chose. `default_name` is sent where the author cannot choose one.
    name: Traced | None = None
    default_name: str = ""
    description: Traced | None = None
    # The object around the schema that must hold a `name`, if the format has one.
    envelope: Traced | None = None
    # A profile's name or OTHER_PROVIDER, when the call site tells.
    provider: str | None = None
    model: str | None = None
    # OpenAI's Responses API, which allows longer tool names than Chat.
    is_responses_api: bool = False
    # Gemini's `responseSchema` and `parameters`, which take a subset of OpenAPI 3.0.
    is_openapi: bool = False
    rewrite: Rewrite | None = None
    # Equal for the requests of one API call, which share names and limits.
    batch: Hashable = None
    # Gen AI's client may reach Vertex AI, whose subset of OpenAPI is larger.
    may_be_vertex: bool = False
    # The providers that the code may reach, if it names none. A setting overrides them.
    likely_providers: tuple[str, ...] = ()
    guess: Guess | None = None
    # The title of the library whose call sends it, if application code does.
    library: str = ""
    # The call's own messages as the API takes them, or None if they are not wholly known.
    messages: Callable[[], Json] | None = None
    # The other files that it passes through on its way, such as those of wrappers.
    through: frozenset[Path] = frozenset()
    # If `schema` is unknown: the files of the schemas that the call is seen to be given.
    unread_in: frozenset[Path] = frozenset()

    @property
    def label(self) -> str:
        name = self.name.value if self.name else None
        return name if isinstance(name, str) and name else self.default_name

    def sent(self, provider: str) -> Sent:
        if self.rewrite is None or not isinstance(self.schema.value, dict):
            return Sent(self.schema)
        return self.rewrite.apply(self.schema, provider)


class WrappedSchema(Unknown):
    """Stands where a schema belongs in a request body, when an SDK helper will put one there."""

    __slots__ = ("is_json_schema", "rewrite", "schema")

    def __init__(
        self, schema: Traced, rewrite: Rewrite | None, is_json_schema: bool = False
    ) -> None:
        super().__init__("an SDK helper builds it")
        self.schema = schema
        self.rewrite = rewrite
        # The SDK moves it out of a field that takes OpenAPI, to one that takes JSON Schema.
        self.is_json_schema = is_json_schema


class Reading(NamedTuple):
    """All that a reader found in one file."""

    requests: Sequence[Request] = ()
    # Mistakes in the file's own format, around the schemas.
    findings: Sequence[Finding] = ()
    # Where to offer to run the file, if it is a prompt.
    runnable: Span | None = None
    # For the name at an offset (a variable, `schema=NAME`): its token, and the `origin.span` of
    # the schema that it stands for.
    referent: Callable[[int], tuple[Span, Span] | None] | None = None
    # Text that the parser could not make sense of. What is found there is probably false.
    broken_statements: Sequence[Span] = ()
    # For completion: the values that an option may have, given its offset and its key.
    choices: Callable[[int, str], Sequence[str]] | None = None
    # In code, those of `requests` that no caller, subclass or call in another file could change.
    self_contained: Sequence[Request] = ()
