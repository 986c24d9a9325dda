"""What a prompt source asks of a model, and what it gets back."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from promptls.frameworks.genaiscript.requests import ReplyFormat
from promptls.model.finding import Finding
from promptls.model.request import Request
from promptls.model.values import Json, JsonObject, Pointer
from promptls.runner.remedies import Remedy
from promptls.text.source import Span

# `usual` is Chat Completions, or Anthropic's Messages.
Api = Literal["usual", "responses", "gemini"]
MessageRole = Literal["system", "user", "assistant", "tool"]
# For a provider's name: the base URL that a prompt file gives it, and that file.
BaseUrlLookup = Callable[[str], tuple[str, Path] | None]


class Image(NamedTuple):
    # An `https:` address for the provider to fetch, or a `data:` address in base 64.
    url: str
    detail: str | None = None


class ToolCall(NamedTuple):
    id: str
    name: str
    # JSON text, as the model wrote it.
    arguments: str
    # What the provider attached to the call and wants back with it.
    extra: Mapping[str, Json] = {}


class Message(NamedTuple):
    role: MessageRole
    text: str
    images: Sequence[Image] = ()
    tool_calls: Sequence[ToolCall] = ()
    # For the role `tool`: the id of the call whose result this is.
    tool_call_id: str = ""


class ModelOptions(NamedTuple):
    # The file's choice, as `provider:model` or an alias. `--model` replaces it.
    model: str | None = None
    # The model that one `runPrompt` call names. It wins over `--model`.
    own_model: str | None = None
    # The provider of aliases and of ids that name none.
    provider: str | None = None
    aliases: Mapping[str, str] = {}
    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    seed: int | None = None
    # How hard a reasoning model should think. A model id's tag, as in `NAME:high`, replaces it.
    effort: str | None = None
    # `auto`, `none`, `required`, or the name of the tool that must be called first.
    tool_choice: str | None = None
    max_tool_calls: int | None = None
    # `--max-repairs` replaces it.
    max_repairs: int | None = None
    # Further members of the request's body, sent as they are.
    extra: Mapping[str, Json] = {}
    # Further members of the body that are sent only to servers with OpenAI's API.
    openai_extra: Mapping[str, Json] = {}
    # Called only if no environment variable gives a base URL.
    endpoint: BaseUrlLookup | None = None
    # Set if a certain API must be used. Otherwise promptls chooses one.
    api: Api | None = None


class Tool(NamedTuple):
    request: Request
    # Takes arguments that fit the schema, and gives the text for the model.
    call: Callable[[JsonObject], Awaitable[str]]


class FileOutput(NamedTuple):
    """Files that the model may write into the project."""

    # Globs, from the project's root.
    patterns: Sequence[str]
    description: str = ""
    schema: Request | None = None

    @property
    def only_file(self) -> str | None:
        """The file for data that fits the schema, even if the reply does not name one.

        None unless the patterns name exactly one JSON file.
        """
        name = self.patterns[0] if len(self.patterns) == 1 and self.schema else ""
        return name if name.endswith(".json") and not set(name) & set("!*?[{") else None


class ProcessorResult(NamedTuple):
    """What an output processor makes of a result."""

    text: str | None = None
    # Further files, by their path from the project's root. They are treated as if the script had
    # written them.
    files: Mapping[str, str] = {}


# Merges a file's path, its current text (if any) and the model's text. None means no merge.
FileMerge = Callable[[Path, str | None, str], Awaitable[str | None]]
# Takes the messages so far and returns new ones. An empty result lets the conversation end.
Participant = Callable[[Sequence[Message]], Awaitable[Sequence[Message]]]
# Runs Zod's refinements on data that already fits the JSON Schema, and returns their failures.
Refine = Callable[[Request, Json], Awaitable[Sequence["Failure"]]]


class Conversation(NamedTuple):
    # The engine adds to the system message whatever the schemas and file outputs call for.
    messages: Sequence[Message]
    # The call that starts it. A problem with no better place is reported here.
    site: Span
    options: ModelOptions = ModelOptions()
    # The schema of the whole reply.
    response: Request | None = None
    # The notation to ask for, where the provider is not sent a schema.
    reply_format: ReplyFormat = "text"
    # Schemas that the messages already spell out, and that a fence names with `schema=NAME`.
    named_schemas: Sequence[Request] = ()
    tools: Sequence[Tool] = ()
    file_outputs: Sequence[FileOutput] = ()
    file_merges: Sequence[FileMerge] = ()
    output_processors: Sequence[Callable[[ConversationResult], Awaitable[ProcessorResult]]] = ()
    participants: Sequence[Participant] = ()
    refine: Refine | None = None
    # Its heading in the trace and in progress.
    label: str = ""
    # True for `run app.py:LINE`. The request is sent even if it breaks a rule, and the reply is not
    # repaired. Its schemas must already name their provider.
    is_schema_try: bool = False


class RunStatus(StrEnum):
    VALID = "valid"
    INVALID = "invalid"  # Invalid even after the repairs, or cut off.
    REFUSED = "refused"  # By the model or a content filter, or for a tried schema by the provider.
    ERROR = "error"


class Failure(NamedTuple):
    """One thing that is wrong, with data or with the prompt."""

    message: str
    # The keyword that the data breaks, or the line that is at fault.
    span: Span | None = None
    # Where in the data, and what stands there as short JSON text.
    path: Pointer | None = None
    value: str | None = None

    @classmethod
    def of_finding(cls, finding: Finding) -> Failure:
        return cls(f"{finding.message} [{finding.rule}]", finding.span)


class Data(NamedTuple):
    """A parsed value. `Data(None)` is JSON's null, which is not the same as no data."""

    value: Json


class Fence(NamedTuple):
    language: str
    content: str
    # The `key=value` pairs after the language.
    arguments: Mapping[str, str] = {}
    # The line above, if it introduces the fence.
    label: str = ""
    is_closed: bool = True


class ReplyFrame(NamedTuple):
    """A part of a reply that fits its schema. GenAIScript calls these `frames`."""

    schema: str
    data: Json


class Usage(NamedTuple):
    """Counts of tokens."""

    input: int = 0
    output: int = 0

    def plus(self, other: Usage) -> Usage:
        return Usage(self.input + other.input, self.output + other.output)


class ReplyAttempt(NamedTuple):
    """One reply, and what was wrong with it. Each repair adds another."""

    reply: str
    failures: Sequence[Failure] = ()


class Transcript(NamedTuple):
    """How one conversation went."""

    label: str
    site: Span
    status: RunStatus
    message: str
    rounds: Sequence[ReplyAttempt]


class ConversationResult(NamedTuple):
    status: RunStatus
    # Unless the status is VALID: what went wrong and what to do.
    message: str = ""
    # The last reply alone, whatever the status.
    text: str = ""
    # Only when the status is VALID. It fits `schema`, if there is one.
    data: Data | None = None
    schema: Request | None = None
    # True if the prompt asked for data. If not, `data` is only JSON that the reply happened to
    # hold.
    is_structured: bool = False
    failures: Sequence[Failure] = ()
    fences: Sequence[Fence] = ()
    frames: Sequence[ReplyFrame] = ()
    # The files that the model proposed, by their path from the project's root.
    files: Mapping[str, str] = {}
    messages: Sequence[Message] = ()
    # `stop`, `length`, `incomplete`, `content_filter`, `refusal` or `fail`.
    finish_reason: str = "stop"
    model: str = ""
    usage: Usage = Usage()
    repairs: int = 0
    seconds: float = 0.0
    # Whether no connection to the model's server could be made.
    is_unreachable: bool = False
    remedies: Sequence[Remedy] = ()
