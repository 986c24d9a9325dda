"""One request to a model and its reply, in terms that suit every provider."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from promptls.model.request import OTHER_PROVIDER, Request
from promptls.model.values import Json, JsonObject
from promptls.runner.conversation import Message, ModelOptions, ToolCall, Usage
from promptls.runner.models.choice import Model
from promptls.runner.remedies import Remedy

Finish = Literal["stop", "length", "incomplete", "content_filter", "refusal"]
MAX_REPLY_CHARACTERS = 4_000_000
CHAT_COMPLETIONS = "/chat/completions"
TOOL_CALL_REASONS = ("tool_calls", "tool_call", "tool_use", "function_call")
# Gateways pass on the finish reasons of the provider behind them, so one table serves every API.
_FINISHES: dict[str, Finish] = {
    **dict.fromkeys(("stop", "end_turn", "stop_sequence", "eos", "eos_token"), "stop"),
    **dict.fromkeys(TOOL_CALL_REASONS, "stop"),
    **dict.fromkeys(("complete", "completed"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_length"), "length"),
    "model_context_window_exceeded": "length",
    **dict.fromkeys(
        ("content_filter", "content_filtered", "safety", "recitation"), "content_filter"
    ),
    "refusal": "refusal",
}


class ModelRequest(NamedTuple):
    model: Model
    messages: Sequence[Message]
    options: ModelOptions
    # The schema that the provider is sent as a response format.
    response: Request | None = None
    # With no such schema: whether to ask the provider for any JSON object.
    is_json_object: bool = False
    tools: Sequence[Request] = ()
    is_streamed: bool = True
    # What Chat Completions calls `options.max_tokens`, for this model.
    max_tokens_key: str = "max_tokens"

    @property
    def effort(self) -> str | None:
        return self.model.effort or self.options.effort


class Reply(NamedTuple):
    text: str = ""
    finish: Finish = "stop"
    tool_calls: Sequence[ToolCall] = ()
    usage: Usage = Usage()
    # The finish reason in the server's own words.
    reason: str = ""


class ModelError(Exception):
    """This request got no reply. It ends the conversation, but not the whole run."""

    def __init__(
        self, message: str, retry_after: float | None = None, remedies: Sequence[Remedy] = ()
    ) -> None:
        super().__init__(message)
        self.remedies = remedies
        # Seconds to wait at least, if it is worth sending again.
        self.retry_after = retry_after


class ServerUnreachable(ModelError):
    """No connection could be made, so no other request would fare better."""


class RequestRejected(ModelError):
    """The server will not take the request as it is."""


class RefusedFeature(ModelError):
    """The server has named the part of the request that it does not take."""

    def __init__(self, message: str, feature: str, remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(message, remedies=remedies)
        # An option, by its name in Chat Completions, or CHAT_COMPLETIONS.
        self.feature = feature


class StreamError(Exception):
    """An error that arrives after HTTP status 200. Its argument is the error's JSON."""


class Progress(Protocol):
    def progress(self, message: str) -> None: ...

    def note(self, message: str) -> None:
        """Something to know about the result, which is shown even where progress is not."""

    def text(self, piece: str) -> None:
        """The next piece of a reply."""


class ReplyCollector(Protocol):
    """Puts a reply together from the events of a stream."""

    def add(self, event: JsonObject) -> str:
        """Gives the text that the event adds."""

    def add_whole(self, message: JsonObject) -> str:
        """Like `add`, for the single answer of a server that does not stream."""

    def reply(self) -> Reply:
        """Raises ModelError if the stream ended before the reply did."""


class WireFormat(NamedTuple):
    """How one API's requests are written and its replies are read."""

    # Whose API it is, which tells how a key is sent.
    maker: Literal["openai", "anthropic", "google"]
    # It may hold `{model}`.
    path: str
    body: Callable[[ModelRequest], JsonObject]
    collector: Callable[[], ReplyCollector]


def sent_schema(request: Request) -> Json:
    return request.sent(request.provider or OTHER_PROVIDER).schema.value


def without_empty(**members: Json) -> JsonObject:
    """A JSON object without the members that are None or an empty list."""
    return {key: value for key, value in members.items() if value is not None and value != []}


def name_and_description(request: Request) -> JsonObject:
    return without_empty(
        name=request.label, description=request.description and request.description.value
    )


def normalised_finish(reason: str) -> Finish:
    """Only a reason that is known to be normal makes a reply complete."""
    # Google may add a cause, as in `content_filter: RECITATION`.
    return _FINISHES.get(reason.partition(":")[0].lower(), "incomplete")


def token_count(usage: Json, name: str) -> int:
    """Some servers send a count as text. A malformed count is 0, so that the reply is not lost."""
    try:
        return max(0, int(float(usage[name])))
    except (LookupError, TypeError, ValueError, OverflowError):
        return 0


def stream_broke_off() -> ModelError:
    return ModelError("The stream broke off, with no finish reason", retry_after=0)
