"""Sending a request to a server or to the embedded model. The runs of one command share this."""

from collections import defaultdict

from promptls.model.values import JsonObject
from promptls.runner.environment import Environment
from promptls.runner.models.adaptation import adapt
from promptls.runner.models.address import known_address
from promptls.runner.models.embedded import EmbeddedModel
from promptls.runner.models.exchange import ModelRequest, Progress, RefusedFeature, Reply
from promptls.runner.models.remote import RemoteModels
from promptls.runner.source import RunError


class DryRunEnd(RunError):
    """A dry run has reached its first request."""

    def __init__(self, prompt: ModelRequest, body: JsonObject) -> None:
        super().__init__("The request was not sent")
        self.prompt = prompt
        self.body = body


class ModelClients:
    def __init__(
        self, environment: Environment, remote: RemoteModels, embedded: EmbeddedModel
    ) -> None:
        self.environment = environment
        self._remote = remote
        self._embedded = embedded
        # The options that the server has refused, by model. They cannot always be known in advance,
        # since an Azure deployment may have any name.
        self._refused: dict[str, set[str]] = defaultdict(set)
        self._notes: set[str] = set()

    def prepare(self) -> None:
        self._remote.load()

    async def send(self, prompt: ModelRequest, listener: Progress, is_live: bool) -> Reply:
        model, refused = prompt.model, self._refused[str(prompt.model)]
        address = known_address(model.provider, self.environment, prompt.options.endpoint)
        while True:
            adapted, wire, notes = adapt(prompt, address, refused)
            for note in notes:
                if note not in self._notes:
                    self._notes.add(note)
                    listener.note(note)
            body = wire.body(adapted)
            if not is_live:
                raise DryRunEnd(adapted, body)
            if model.provider.name == "local":
                return await self._embedded.complete(body, listener)
            try:
                return await self._remote.complete(adapted, wire, body, listener)
            except RefusedFeature as refusal:
                refused.add(refusal.feature)
                if adapt(prompt, address, refused)[:2] == (adapted, wire):
                    raise

    async def close(self) -> None:
        await self._remote.close()
