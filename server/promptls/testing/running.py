"""Running every case with every model, several at once."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from promptls.analysis import SettingsError
from promptls.readers.prompt_kinds import sibling
from promptls.runner.concurrency import for_each
from promptls.runner.conversation import Failure, RunStatus
from promptls.runner.engine.execution import Execution, RunOptions
from promptls.runner.engine.progress import Listener
from promptls.runner.engine.shared import Engine, LoadedPrompt
from promptls.runner.failures import describe
from promptls.runner.file_inputs import read_var_files
from promptls.runner.globs import files_named
from promptls.runner.outcome import INTERRUPTED, RunOutcome, outcome_of_error
from promptls.runner.output.pruning import prune_runs
from promptls.runner.sandbox.permissions import Permissions
from promptls.runner.source import RunError
from promptls.testing.cases import Case
from promptls.testing.discovery import Suite, find_suites
from promptls.testing.recordings import ENDING, CaseRecording, RecordingFile
from promptls.testing.results import CaseResult, CaseStatus, TestReport
from promptls.testing.scoring import Mismatch, mismatches
from promptls.text.wording import code

_NO_CASE = (
    "No case was found. Write some in `NAME.cases.yaml` beside a prompt, in the `testData` of a"
    " `.prompt.yml` file, or in the `tests` of a script"
)


class TestOptions(NamedTuple):
    paths: Sequence[Path]
    # If this is empty, each prompt chooses its own model.
    models: Sequence[str] = ()
    repeat: int = 1
    min_pass: float = 1.0
    mode: Literal["live", "record", "replay"] = "live"
    max_repairs: int | None = None
    allow: Sequence[str] = ()


class TestListener(Protocol):
    def for_case(self, label: str) -> Listener: ...

    def count(self, done: int, total: int, failed: int) -> None: ...

    def result(self, result: CaseResult) -> None:
        """Called as soon as a case ends."""


class _Job(NamedTuple):
    prompt: LoadedPrompt
    case: Case
    model: str | None
    repeat: int

    @property
    def path(self) -> Path:
        return self.prompt.source.path


class TestRun:
    def __init__(self, engine: Engine, options: TestOptions, listener: TestListener) -> None:
        self._engine = engine
        self._options = options
        self._listener = listener
        self._recordings: dict[Path, RecordingFile] = {}
        self._results: dict[int, CaseResult] = {}
        self._total = self._failed = 0
        # For a prompt and a model: the error, such as a bad key, that all its cases would meet.
        self._fatal: dict[tuple[Path, str | None], RunOutcome] = {}

    async def run(self) -> TestReport:
        """If it is cancelled, it still reports and records the cases that have ended."""
        started = time.monotonic()
        try:
            suites, problems = find_suites(self._options.paths, self._engine)
        except SettingsError as error:
            suites, problems = [], [Failure(error.problem, error.span)]
        jobs = [job for suite in suites for job in self._jobs(suite, problems)]
        self._total = len(jobs)
        if not (jobs or problems):
            problems.append(Failure(_NO_CASE))
        try:
            with suppress(asyncio.CancelledError):
                await for_each(enumerate(jobs), self._run_job, self._engine.concurrency)
        finally:
            recorded = self._save_recordings(jobs, problems)
        for project in {suite.prompt.project for suite in suites}:
            prune_runs(project)
        if len(self._results) < len(jobs):
            problems.append(Failure(INTERRUPTED.message))
        results = _with_missing_models_filled(
            [self._results[number] for number in sorted(self._results)]
        )
        seconds = time.monotonic() - started
        return TestReport(results, problems, self._options.min_pass, recorded, seconds)

    def _jobs(self, suite: Suite, problems: list[Failure]) -> Iterator[_Job]:
        options, path = self._options, sibling(suite.prompt.source.path, ENDING)
        if options.mode != "live" and path not in self._recordings:
            try:
                self._recordings[path] = RecordingFile(path, options.mode == "record")
            except RunError as error:
                problems.append(Failure(str(error)))
                return
        for model in [*dict.fromkeys(options.models)] or (None,):
            for case in suite.cases:
                for repeat in range(1, options.repeat + 1):
                    yield _Job(suite.prompt, case, model, repeat)

    async def _run_job(self, numbered: tuple[int, _Job]) -> None:
        number, job = numbered
        result = CaseResult(job.path, job.case, job.model or "", job.repeat, CaseStatus.SKIPPED)
        try:
            if fatal := self._fatal.get((job.path, job.model)):
                result = _unscored(result, fatal)
            elif job.case.can_run:
                result = await self._run_case(job, result)
        except RunError as error:
            result = _unscored(result, outcome_of_error(error))
        self._results[number] = result
        self._failed += result.status in (CaseStatus.FAILED, CaseStatus.ERROR)
        self._listener.result(result)
        self._listener.count(len(self._results), self._total, self._failed)

    async def _run_case(self, job: _Job, result: CaseResult) -> CaseResult:
        listener = self._listener.for_case(job.case.name)
        options = await self._run_options(job, listener)
        execution = Execution(self._engine, job.prompt, options, listener)
        outcome = await execution.run()
        if outcome.message == INTERRUPTED.message:
            raise asyncio.CancelledError
        result = result._replace(
            model=job.model or outcome.model or "",
            repairs=outcome.repairs,
            usage=outcome.usage,
            seconds=outcome.seconds,
        )
        if outcome.is_fatal:
            self._fatal[job.path, job.model] = outcome
        if outcome.status is not RunStatus.VALID:
            result = _unscored(result, outcome)
        elif found := await mismatches(job.case, outcome, self._engine.validator):
            result = result._replace(status=CaseStatus.FAILED, mismatches=found, is_valid=True)
        else:
            status = CaseStatus.SKIPPED if job.case.is_unchecked else CaseStatus.PASSED
            return result._replace(status=status, is_valid=True)
        if not outcome.is_fatal:
            with suppress(RunError):  # In a read-only checkout, the result matters more.
                execution.folder.open()
                result = result._replace(trace=execution.save(outcome).trace)
        return result

    async def _run_options(self, job: _Job, listener: Listener) -> RunOptions:
        case, prompt, values = job.case, job.prompt, dict(job.case.vars)
        files = [path for name in case.files for path in _find_files(name, case.folders)]
        if paths := [*files, *case.var_files.values()]:
            # Cases come with the project, so they may name only what its prompts could read.
            permissions = Permissions(prompt.project, self._options.allow)
            for refusal in filter(None, map(permissions.refusal_to_read, paths)):
                raise RunError(refusal)
        values |= await read_var_files(prompt, case.var_files, listener.log)
        recording = self._recordings.get(sibling(job.path, ENDING))
        store = CaseRecording(recording, prompt, case.name, job.repeat) if recording else None
        return RunOptions(
            inputs=[*map(str, files)],
            vars=values,
            model=job.model,
            max_repairs=self._options.max_repairs,
            allow=self._options.allow,
            is_row=True,
            ignorable_vars=case.ignorable_vars,
            store=store,
        )

    def _save_recordings(self, jobs: Sequence[_Job], problems: list[Failure]) -> dict[Path, int]:
        if self._options.mode != "record":
            return {}
        unfinished = {
            job.path
            for number, job in enumerate(jobs)
            if number not in self._results or self._results[number].status is CaseStatus.ERROR
        }
        complete = {job.path for job in jobs} - unfinished
        recorded = {}
        for path, recording in self._recordings.items():
            try:
                recording.save([each.name for each in complete if each.parent == path.parent])
                recorded[path] = len(recording.added)
            except RunError as error:
                problems.append(Failure(str(error)))
        return recorded


def _find_files(name: str, folders: Sequence[Path]) -> list[Path]:
    for folder in folders:
        if found := files_named(name, folder):
            return found
    raise RunError(f"No input file matches {code(name)}")


def _unscored(result: CaseResult, outcome: RunOutcome) -> CaseResult:
    """The result of a run with no valid reply. A failure with no place is shown at the case."""
    span = result.case.span
    causes = [Mismatch(describe(each), each.span or span) for each in outcome.failures]
    causes = [each for each in causes if each.message != outcome.message]
    status = CaseStatus.ERROR if outcome.status is RunStatus.ERROR else CaseStatus.FAILED
    found = [Mismatch(outcome.message, span), *causes]
    return result._replace(status=status, mismatches=found, remedies=outcome.remedies)


def _with_missing_models_filled(results: list[CaseResult]) -> list[CaseResult]:
    """A case that ended before it chose a model gets the model of its prompt's other cases."""
    usual = {each.prompt: each.model for each in results if each.model}
    return [each._replace(model=each.model or usual.get(each.prompt, "")) for each in results]
