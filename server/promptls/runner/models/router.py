"""Connecting each conversation to what answers it: a server, the embedded model or a recording."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Protocol

from promptls.runner.conversation import Conversation, Message, ModelOptions
from promptls.runner.models.choice import Model, ModelChooser
from promptls.runner.models.clients import ModelClients
from promptls.runner.models.exchange import ModelRequest, Progress, Reply
from promptls.runner.models.replay import RecordedReply, Recording, Replay, fingerprint


class ReplyStore(Protocol):
    """Saved replies that are used in place of a model, as by `promptls test --replay`."""

    @property
    def may_ask(self) -> bool: ...

    def choose(self, chooser: ModelChooser, options: ModelOptions) -> Model: ...

    async def reply(self, request: ModelRequest, ask: Callable[[], Awaitable[Reply]]) -> Reply: ...


class ModelRouter:
    def __init__(
        self,
        chooser: ModelChooser,
        clients: ModelClients,
        replay: Replay | None,
        store: ReplyStore | None,
    ) -> None:
        self.chooser = chooser
        self.replay = replay
        self.recordings: list[Recording] = []
        self._clients = clients
        self._store = store

    def prepare(self) -> None:
        """Gets ready to send, while the prompt is still being built."""
        if self.chooser.is_live:
            self._clients.prepare()

    def choose(self, options: ModelOptions) -> Model:
        if self._store:
            return self._store.choose(self.chooser, options)
        return self.chooser.choose(options)

    def open(self, conversation: Conversation) -> "Connection":
        connection = Connection(self, conversation)
        self.recordings.append(connection.recording)
        return connection

    async def send(self, prompt: ModelRequest, listener: Progress) -> Reply:
        ask = partial(self._clients.send, prompt, listener, self.chooser.is_live)
        return await (self._store.reply(prompt, ask) if self._store else ask())


class Connection:
    """One conversation's connection to its model."""

    def __init__(self, router: ModelRouter, conversation: Conversation) -> None:
        self._router = router
        self._conversation = conversation
        recording = Recording.start(conversation, router.chooser.environment.redact)
        options = conversation.options
        self._recorded: list[RecordedReply] = []
        self.progress_verb = "Replaying" if router.replay else "Asking"
        if router.replay:
            found = router.replay.take(recording, conversation)
            self._recorded = found.turns
            # A reply is shaped by the provider that gave it.
            options = options._replace(own_model=found.model or options.own_model)
        self.model = router.choose(options)
        self.recording = recording._replace(model=str(self.model))

    @property
    def can_reply(self) -> bool:
        return self._router.replay is None or bool(self._recorded)

    async def send(
        self, prompt: ModelRequest, script_messages: Sequence[Message], listener: Progress
    ) -> Reply:
        """`script_messages` are those that the prompt's tools and participants have added."""
        replay, state = self._router.replay, fingerprint(script_messages)
        if replay is None:
            reply = await self._router.send(prompt, listener)
        elif self._recorded:
            reply, recorded_state = self._recorded.pop(0)
            if recorded_state not in (None, state):
                difference = "a tool or a chat participant now says something else"
                raise replay.changed(self._conversation, difference)
            listener.text(reply.text)
        else:
            raise replay.exhausted()
        self.recording.turns.append(RecordedReply(reply, state))
        return reply
