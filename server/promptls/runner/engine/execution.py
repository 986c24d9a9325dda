"""A whole run, from what the user asked for to its outcome and its folder."""

import asyncio
import time
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from promptls.model.values import Json, JsonObject
from promptls.runner.conversation import Failure, ReplyAttempt, RunStatus, Transcript, Usage
from promptls.runner.engine.progress import Listener, ProgressStream
from promptls.runner.engine.run_context import RunContext
from promptls.runner.engine.shared import Engine, LoadedPrompt
from promptls.runner.json_text import json_text
from promptls.runner.models.choice import ModelChooser
from promptls.runner.models.clients import DryRunEnd
from promptls.runner.models.replay import Replay
from promptls.runner.models.router import ModelRouter, ReplyStore
from promptls.runner.outcome import INTERRUPTED, RunOutcome, outcome_of, outcome_of_error
from promptls.runner.output.pruning import prune_runs
from promptls.runner.output.run_folder import RunFolder
from promptls.runner.remedies import Remedy, distinct
from promptls.runner.source import GlobSearch, Invocation, RunError
from promptls.text.wording import counted


class RunOptions(NamedTuple):
    """What the user asked for in one run. `Invocation` explains the fields that both have."""

    inputs: Sequence[str] = ()
    vars: Mapping[str, Json] = {}
    model: str | None = None
    is_dry_run: bool = False
    replay: Replay | None = None
    max_repairs: int | None = None
    allow: Sequence[str] = ()
    applies_edits: bool = False
    out: Path | None = None
    is_row: bool = False
    ignorable_vars: Collection[str] = ()
    uses_samples: bool = True
    store: ReplyStore | None = None


async def execute(
    engine: Engine, prompt: LoadedPrompt, options: RunOptions, listener: Listener
) -> RunOutcome:
    """Runs a prompt outside a batch. If it is cancelled, it still saves a trace and returns."""
    execution = Execution(engine, prompt, options, listener)
    if options.is_dry_run:
        return await execution.run()
    execution.folder.open()
    if execution.folder.holds_batch():
        raise RunError(f"{execution.folder.path} holds a batch. Choose another `--out`")
    outcome = execution.save(execution.apply(await execution.run()))
    if options.replay is None:  # Pruning could delete the folder just replayed.
        prune_runs(prompt.project)
    return outcome


class Execution:
    """The steps of a run. Only `apply` and `save` write anything."""

    def __init__(
        self, engine: Engine, prompt: LoadedPrompt, options: RunOptions, listener: Listener
    ) -> None:
        self._started = time.monotonic()
        self._prompt = prompt
        self._options = options
        self._timeout = engine.timeout
        self._environment = environment = prompt.clients.environment
        path, store = prompt.source.path, options.store
        is_live = not (options.is_dry_run or options.replay) and (store is None or store.may_ask)
        chooser = ModelChooser(
            environment, engine.analysis.settings_for(path), options.model, is_live
        )
        self._models = ModelRouter(chooser, prompt.clients, options.replay, store)
        self.folder = RunFolder(prompt.project, path, options.out)
        invocation = Invocation(
            source=prompt.source,
            project=prompt.project,
            loader=prompt.loader,
            inputs=options.inputs,
            vars=options.vars,
            allow=options.allow,
            variables=environment.without_keys,
            is_dry_run=options.is_dry_run,
            timeout=engine.timeout,
            has_model=options.model is not None,
            is_row=options.is_row,
            ignorable_vars=options.ignorable_vars,
            uses_samples=options.uses_samples,
            unsaved=prompt.unsaved,
            concurrency=engine.requests_at_once,
            applies_edits=options.applies_edits and not options.is_dry_run,
        )
        progress_stream = ProgressStream(listener, environment)
        self._context = RunContext(
            engine,
            prompt,
            invocation,
            self._models,
            progress_stream,
            self.folder,
            options.max_repairs,
        )

    @property
    def conversations(self) -> list[JsonObject]:
        """What a replay needs."""
        return [recording.to_json() for recording in self._models.recordings]

    @property
    def dependencies(self) -> set[Path]:
        """The files that the prompt has read or imported, less those that the run also writes."""
        found = self._context.dependencies | self._prompt.dependencies
        return {path for path in found if self._context.written(path) is None}

    @property
    def searches(self) -> Mapping[GlobSearch, Sequence[Path]]:
        """The files that each of a script's globs has found."""
        return self._context.searches

    @property
    def has_files(self) -> bool:
        return not self._context.staging.is_empty

    async def run(self) -> RunOutcome:
        return self._with_totals(await self._run_to_outcome())

    def apply(self, outcome: RunOutcome) -> RunOutcome:
        """Writes into the project those of the run's files that may go there."""
        written, held_back = self._context.staging.apply(
            outcome.status is RunStatus.VALID, self._options.applies_edits
        )
        outcome = outcome._replace(written=written, held_back=held_back)
        if unwritten := sum(each.is_fault for each in held_back):
            return _with_error(outcome, f"{counted(unwritten, 'file')} could not be written")
        return outcome

    def save(self, outcome: RunOutcome) -> RunOutcome:
        """Writes the run folder."""
        try:
            return self._saved(outcome)
        except OSError as error:
            return _with_error(outcome, f"{self.folder.path} cannot be written: {error.strerror}")
        except RunError as error:
            return _with_error(outcome, str(error))._replace(remedies=error.remedies)

    async def _run_to_outcome(self) -> RunOutcome:
        context = self._context
        asyncio.get_running_loop().call_soon(self._models.prepare)
        deadline = asyncio.timeout(self._timeout)
        try:
            async with deadline:
                outcome = outcome_of(await self._prompt.run(context), context.failed)
        except DryRunEnd as end:
            redact = self._environment.redact
            return RunOutcome(
                RunStatus.VALID,
                str(end),
                text=redact(json_text(end.body)),
                model=str(end.prompt.model),
                messages=[each._replace(text=redact(each.text)) for each in end.prompt.messages],
            )
        except RunError as error:
            return outcome_of_error(error, context.failed)
        except asyncio.CancelledError:
            return INTERRUPTED
        except Exception as error:
            if deadline.expired():
                remedy = Remedy("timeout", advice=". To wait longer, raise `--timeout`")
                message = f"The run reached its timeout of {self._timeout:g} s{remedy.advice}"
                return RunOutcome(RunStatus.ERROR, message, remedies=[remedy])
            # A bug in promptls must not lose the replies so far, or look like invalid data.
            context.log(traceback.format_exc())
            return RunOutcome(RunStatus.ERROR, f"promptls itself failed, with {error!r}")
        if (
            outcome.status is RunStatus.VALID
            and outcome.text is None
            and not context.conversation_loops
        ):
            return outcome._replace(message="The prompt makes no request")
        return outcome

    def _with_totals(self, outcome: RunOutcome) -> RunOutcome:
        conversation_loops, recordings = self._context.conversation_loops, self._models.recordings
        redact = self._environment.redact
        return outcome._replace(
            message=redact(outcome.message),
            failures=[each._replace(message=redact(each.message)) for each in outcome.failures],
            rows=outcome.rows or self._context.kept_rows,
            remedies=distinct([outcome.remedies, self._context.offered_remedies]),
            dependencies=self.dependencies,
            transcripts=[_redacted(each.transcript, redact) for each in conversation_loops],
            model=outcome.model or (recordings[-1].model if recordings else None),
            repairs=sum(each.repairs for each in conversation_loops),
            usage=reduce(Usage.plus, (each.usage for each in conversation_loops), Usage()),
            seconds=time.monotonic() - self._started,
        )

    def _saved(self, outcome: RunOutcome) -> RunOutcome:
        folder = self.folder
        # A script may carry on after an inner prompt got no reply, which leaves nothing to replay.
        lacks_replies = any(each.result.status is RunStatus.ERROR for each in self._context.failed)
        has_succeeded = outcome.status is RunStatus.VALID and not lacks_replies
        would_lose_replies = (
            has_succeeded and not self._models.recordings and folder.holds_replies()
        )
        if (not has_succeeded and folder.holds_good_run()) or would_lose_replies:
            why = "made no request" if has_succeeded else "failed"
            self._context.log(f"The earlier run in {folder.path} is kept, as this one {why}")
            folder.use_new_folder()
        with folder.replacing():
            copies = self._context.staging.keep_copies(folder)
            held_back = [each._replace(copy=copies.get(each.path)) for each in outcome.held_back]
            outcome = outcome._replace(held_back=held_back)
            outcome = self._context.trace.write(folder, outcome)
            folder.mark_expiring()
            folder.close({"status": outcome.status, "conversations": self.conversations})
        return outcome


def _redacted(transcript: Transcript, redact: Callable[[str], str]) -> Transcript:
    def hidden(failure: Failure) -> Failure:
        value = failure.value and redact(failure.value)
        return failure._replace(message=redact(failure.message), value=value)

    rounds = [
        ReplyAttempt(redact(reply), [*map(hidden, wrong)]) for reply, wrong in transcript.rounds
    ]
    return transcript._replace(message=redact(transcript.message), rounds=rounds)


def _with_error(outcome: RunOutcome, fault: str) -> RunOutcome:
    """Turns the outcome into an error, but keeps its result, which has been paid for."""
    return outcome._replace(status=RunStatus.ERROR, message=f"{outcome.message}, but {fault}")
