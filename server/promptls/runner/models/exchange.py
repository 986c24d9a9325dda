"""One request to a model and its reply, in terms that suit every provider."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from promptls.model.request import OTHER_PROVIDER, Request
from promptls.model.values import Json, JsonObject
from promptls.runner.conversation import Message, ModelOptions, ToolCall, Usage
from promptls.runner.models.choice import Model

Finish = Literal["stop", "length", "content_filter", "refusal"]
MAX_REPLY_CHARACTERS = 4_000_000


class Prompt(NamedTuple):
    model: Model
    messages: Sequence[Message]
    options: ModelOptions
    # The schema that the provider is sent as a response format.
    response: Request | None = None
    # With no such schema: whether to ask the provider for any JSON object.
    is_json_object: bool = False
    tools: Sequence[Request] = ()


class Reply(NamedTuple):
    text: str = ""
    finish: Finish = "stop"
    tool_calls: Sequence[ToolCall] = ()
    usage: Usage = Usage()


class ModelFault(Exception):
    """This request got no reply, though another might."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        # Seconds to wait at least, if it is worth sending again.
        self.retry_after = retry_after


class Progress(Protocol):
    def progress(self, message: str) -> None: ...

    def text(self, piece: str) -> None:
        """The next piece of a reply."""


class Collector(Protocol):
    """Puts a reply together from the events of a stream."""

    def add(self, event: JsonObject) -> str:
        """Gives the text that the event adds."""

    def add_whole(self, message: JsonObject) -> str:
        """The same, for the one answer of a server that does not stream."""

    def reply(self) -> Reply:
        """Raises ModelFault if the stream ended before the reply did."""


class Wire(NamedTuple):
    """One API."""

    # The name of the SDK that speaks it.
    sdk: str
    path: str
    body: Callable[[Prompt], JsonObject]
    collector: Callable[[], Collector]


def sent_schema(request: Request) -> Json:
    return request.sent(request.provider or OTHER_PROVIDER).schema.value


def given(**members: Json) -> JsonObject:
    """An object of the members that have a value."""
    return {key: value for key, value in members.items() if value is not None and value != []}


def unfinished() -> ModelFault:
    return ModelFault("The stream broke off, with no finish reason", retry_after=0)
