"""What the runs of one command share: child processes, connections and each prompt's text."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from promptls.analysis import Analysis, SettingsError
from promptls.readers.prompt_inputs import PromptInputs, inputs_of
from promptls.readers.prompt_kinds import kind_of
from promptls.runner.conversation import Failure
from promptls.runner.engine.preflight import Preflight
from promptls.runner.environment import Environment, take_variables
from promptls.runner.models.clients import ModelClients
from promptls.runner.models.embedded import EmbeddedModel
from promptls.runner.models.remote import RemoteModels
from promptls.runner.source import RunError, RunPrompt, source_for
from promptls.runner.validation.client import Validator
from promptls.runner.worker import Worker
from promptls.text.files import Loader, UnreadableFile
from promptls.text.source import Source

DEFAULT_CONCURRENCY = 8
_LEAST_REQUESTS_AT_ONCE = 16


@dataclass
class LoadedPrompt:
    """It is read once, so that an edit cannot change it in the middle of a batch."""

    source: Source
    project: Path
    loader: Loader
    run: RunPrompt
    clients: ModelClients
    preflight: Preflight
    # See `Invocation`.
    unsaved: Mapping[Path, Source]
    # See `Run.once`.
    computed: dict[str, Any] = field(default_factory=dict)
    # The files that were read for `computed`. Every run of the prompt depends on them.
    dependencies: set[Path] = field(default_factory=set)

    @cached_property
    def inputs(self) -> PromptInputs:
        is_prompt = kind_of(self.source.path) is not None
        return inputs_of(self.source, self.loader) if is_prompt else PromptInputs()


class Engine:
    """Use it in `async with`, which stops its child processes."""

    def __init__(
        self,
        analysis: Analysis,
        trusted_hosts: Sequence[str] = (),
        timeout: float | None = None,
        concurrency: int = DEFAULT_CONCURRENCY,
    ) -> None:
        self.analysis = analysis
        # The seconds that one run may take, if the user has said.
        self.timeout = timeout
        self.validator = Validator()
        self.template_worker = Worker("promptls.runner.sources.template_worker")
        self._trusted_hosts = trusted_hosts
        # How many rows of a batch, or test cases, run at once.
        self.concurrency = concurrency
        self.requests_at_once = max(_LEAST_REQUESTS_AT_ONCE, concurrency)
        self._variables = take_variables()
        self._embedded: EmbeddedModel | None = None
        self._clients: dict[tuple[Path, ...], ModelClients] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.validator.worker.stop()
        await self.template_worker.stop()
        if self._embedded:
            await self._embedded.worker.stop()
        for clients in self._clients.values():
            await clients.close()

    def load(self, path: Path, run: RunPrompt | None = None) -> LoadedPrompt:
        """`run` is for a file that is not a prompt. Raises RunError."""
        analysis = self.analysis
        try:
            source, project = analysis.files.read(path), analysis.project_root(path)
        except UnreadableFile as error:
            raise RunError(f"{path}: {error}") from None
        except SettingsError as error:
            failures = [Failure(error.problem, error.span)]
            raise RunError("The project's settings cannot be used", failures) from None
        return LoadedPrompt(
            source,
            project,
            analysis.loader_for(path),
            run or source_for(path),
            self._clients_for(_dotenv_folders(path, project)),
            Preflight(analysis, path, project),
            analysis.files.buffers,
        )

    def _clients_for(self, folders: tuple[Path, ...]) -> ModelClients:
        if folders not in self._clients:
            environment = Environment(self._variables, folders, Path(os.path.expanduser("~")))
            self._embedded = self._embedded or EmbeddedModel(environment)
            remote = RemoteModels(
                environment, self._trusted_hosts, self.timeout, self.requests_at_once
            )
            self._clients[folders] = ModelClients(environment, remote, self._embedded)
        return self._clients[folders]


def _dotenv_folders(script: Path, project: Path) -> tuple[Path, ...]:
    """The working folder comes first, if the script is within it."""
    here = Path.cwd()
    return (here, project) if here != project and script.is_relative_to(here) else (project,)
