"""The state of one run, and all that its prompt source can ask of the engine."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, cast

from promptls.frameworks.genaiscript.requests import for_model
from promptls.model.finding import Finding
from promptls.model.request import Delivery, Request
from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.runner.conversation import (
    Conversation,
    ConversationResult,
    Failure,
    ModelOptions,
    RunStatus,
)
from promptls.runner.engine.conversation_loop import ConversationLoop
from promptls.runner.engine.progress import ProgressStream
from promptls.runner.engine.replies.data import notation_of
from promptls.runner.engine.shared import Engine, LoadedPrompt
from promptls.runner.globs import expand
from promptls.runner.models.choice import Model
from promptls.runner.models.router import ModelRouter
from promptls.runner.outcome import FailedConversation, labelled
from promptls.runner.output.run_folder import RunFolder
from promptls.runner.output.staging import Staging
from promptls.runner.output.trace import Trace
from promptls.runner.remedies import Remedy, distinct
from promptls.runner.source import GlobSearch, Invocation, Row, RunError
from promptls.schemas.strict import STRICT
from promptls.text.files import absolute
from promptls.text.wording import code

T = TypeVar("T")
_DEFAULT_REPAIRS = 2


class RunContext:
    """Implements `Run` of `source.py`, which explains the public methods."""

    def __init__(
        self,
        engine: Engine,
        prompt: LoadedPrompt,
        invocation: Invocation,
        models: ModelRouter,
        progress_stream: ProgressStream,
        run_folder: RunFolder,
        max_repairs: int | None,
    ) -> None:
        self.invocation = invocation
        self.folder = run_folder.path / "script"
        self.staging = Staging(invocation.project, self.folder)
        self.trace = Trace(invocation.source.path.name, progress_stream.environment.redact)
        self.conversation_loops: list[ConversationLoop] = []
        self.failed: list[FailedConversation] = []
        self.kept_rows: Sequence[Row] = ()
        self.offered_remedies: list[Remedy] = []
        self.dependencies: set[Path] = set()
        self.searches: dict[GlobSearch, Sequence[Path]] = {}
        self._models = models
        self._preflight = prompt.preflight
        self._computed = prompt.computed
        self._prompt_dependencies = prompt.dependencies
        self._progress_stream = progress_stream
        self._max_repairs = max_repairs
        self._validator = engine.validator
        self.template_worker = engine.template_worker

    def once(self, key: str, compute: Callable[[], T]) -> T:
        if key not in self._computed:
            before = set(self.dependencies)
            self._computed[key] = compute()
            self._prompt_dependencies |= self.dependencies - before
        return cast(T, self._computed[key])

    async def converse(self, conversation: Conversation) -> ConversationResult:
        self.staging.note_request(self._replaceable_files(conversation))
        connection = self._models.open(conversation)
        try:
            if not conversation.is_schema_try:
                conversation = self._checked(conversation, connection.model)
        except RunError as error:
            error.failures = labelled(error.failures, conversation.label)
            raise
        for request in _requests(conversation):
            self.trace.schema(request)
        trace = self.trace.conversation_trace(
            f"{conversation.label or 'Conversation'} with {connection.model}"
        )
        with self._progress_stream.follow(conversation.label) as progress:
            repairs = self._repairs_for(conversation)
            loop = ConversationLoop(
                conversation, connection, self._validator, self.staging, trace, progress, repairs
            )
            self.conversation_loops.append(loop)
            if not self.invocation.is_dry_run:
                progress.progress(f"{connection.progress_verb} {connection.model}")
                if _requests(conversation):
                    await self._validator.worker.start()  # It loads while the model writes.
            result = await loop.run()
            if result.status is RunStatus.VALID and conversation.file_outputs and not result.files:
                progress.progress("The reply proposes no file")
        result = result._replace(message=self._progress_stream.environment.redact(result.message))
        trace.end(result)
        if result.status is not RunStatus.VALID:
            self.failed.append(FailedConversation(result, conversation.site, conversation.label))
            return result
        return await self._processed(result, conversation)

    def model_for(self, options: ModelOptions) -> str:
        return str(self._models.choose(options))

    def report(self, findings: Sequence[Finding]) -> None:
        for finding in findings:
            self._progress_stream.listener.warn(finding)

    def report_or_stop(self, findings: Sequence[Finding]) -> None:
        self.report(self._preflight.report_or_stop(findings))

    async def validate(self, schema: Traced, data: Json) -> Sequence[Failure]:
        located = self._preflight.locate_schema(schema)
        return (await self._validator.validate(located, data)).failures

    def write_file(self, path: Path, content: bytes, appended: int | None = None) -> None:
        path = absolute(path)
        if not any(map(path.is_relative_to, (self.invocation.project, self.folder))):
            raise RunError(f"{path} cannot be written: it is outside the project")
        self.staging.add(path, content, appended=appended)

    def note_read(self, path: Path) -> None:
        self.staging.note_read(absolute(path))
        self.depend_on(path)

    def depend_on(self, path: Path) -> None:
        self.dependencies.add(absolute(path))

    def note_search(self, search: GlobSearch, found: Sequence[Path]) -> None:
        self.searches.setdefault(search, found)

    def written(self, path: Path) -> bytes | None:
        return self.staging.staged(absolute(path))

    def log(self, text: str) -> None:
        self.trace.log(text)
        self._progress_stream.log(text)

    def output(self, line: str) -> None:
        self.trace.log(line)
        self._progress_stream.listener.output(self._progress_stream.environment.redact(line))

    def add_remedies(self, remedies: Sequence[Remedy]) -> None:
        self.offered_remedies = distinct([self.offered_remedies, remedies])

    def keep_rows(self, rows: Sequence[Row]) -> None:
        self.kept_rows = rows

    def _replaceable_files(self, conversation: Conversation) -> frozenset[Path]:
        """The project's files, as they are now, that this conversation's result may replace."""
        outputs = [glob for each in conversation.file_outputs for glob in each.patterns]
        globs = ["**"] if self.invocation.applies_edits else outputs
        wanted = [each.lstrip("/") for each in globs if not each.startswith("!")]

        def search() -> frozenset[Path]:
            project = self.invocation.project
            # A script chooses the globs, and must not send the search out of the project.
            inside = (each for each in wanted if ".." not in each)
            return frozenset(path for glob in inside for path in expand(glob, project))

        return self.once(f"files: {wanted}", search)

    def _checked(self, conversation: Conversation, model: Model) -> Conversation:
        """Ties each schema to the model and to its place in the source, then checks it."""

        def bound(request: Request) -> Request:
            return for_model(self._preflight.locate(request), str(model))._replace(
                batch=conversation.site
            )

        conversation = conversation._replace(
            response=conversation.response
            and self._strict_if_accepted(bound(conversation.response), model),
            named_schemas=[bound(request) for request in conversation.named_schemas],
            tools=[tool._replace(request=bound(tool.request)) for tool in conversation.tools],
            file_outputs=[
                output._replace(schema=output.schema and bound(output.schema))
                for output in conversation.file_outputs
            ],
        )
        self.dependencies.update(self._preflight.referenced_files)
        self.report(self._preflight.check(_requests(conversation)))
        return conversation

    def _strict_if_accepted(self, response: Request, model: Model) -> Request:
        """Where the file does not say, a schema is sent strictly if the provider would take it."""
        if response.delivery is not Delivery.GUIDANCE:
            return response
        strict = response._replace(delivery=Delivery.STRICT, rewrite=STRICT)
        loose = for_model(response._replace(delivery=Delivery.LOOSE), str(model))
        return strict if self._preflight.passes(strict) else loose

    def _repairs_for(self, conversation: Conversation) -> int:
        if conversation.is_schema_try:
            return 0
        of_project = self._models.chooser.settings.max_repairs
        choices = (self._max_repairs, conversation.options.max_repairs, of_project)
        return next((each for each in choices if each is not None), _DEFAULT_REPAIRS)

    async def _processed(
        self, result: ConversationResult, conversation: Conversation
    ) -> ConversationResult:
        """Merges and stages the result's files, then runs the output processors."""
        for name, proposed in result.files.items():
            path = self.staging.path_of(name)
            text = await self._merged(path, proposed, conversation)
            output = self.staging.output_for(name, conversation.file_outputs)
            if output and output.schema and text != proposed:
                await self._check_merged(path, text, output.schema)
            self.staging.add(path, text.encode(errors="replace"), is_expected=output is not None)
        for process in conversation.output_processors:
            processed = await process(result)
            if processed.text is not None:
                result = result._replace(text=processed.text)
            for name, text in processed.files.items():
                self.staging.add(self.staging.path_of(name), text.encode(errors="replace"))
        return result

    async def _merged(self, path: Path, proposed: str, conversation: Conversation) -> str:
        for merge in conversation.file_merges:
            if (merged := await merge(path, self.staging.current_text(path), proposed)) is not None:
                return merged
        return proposed

    async def _check_merged(self, path: Path, text: str, schema: Request) -> None:
        """A failure here comes from the script's merge, so the model is not asked to repair it."""
        notation = notation_of(path.suffix[1:]) or "json"
        _, failures = await self._validator.validate_text(schema.schema, text, notation)
        if failures:
            raise RunError(f"Once merged, {code(path.name)} no longer fits its schema", failures)


def _requests(conversation: Conversation) -> list[Request]:
    response = [conversation.response] if conversation.response else []
    return [*response, *conversation.named_schemas, *(tool.request for tool in conversation.tools)]
