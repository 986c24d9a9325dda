"""Running several rows of a batch at a time, and reporting their results in order."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from promptls.model.values import JsonObject
from promptls.runner.batch.dependencies import SearchDigests, are_unchanged, digests_of
from promptls.runner.batch.plan import BatchPlan, saved_batch
from promptls.runner.batch.rows import (
    BatchRow,
    common_key,
    file_rows,
    input_for_files,
    table_rows,
)
from promptls.runner.concurrency import for_each
from promptls.runner.conversation import RunStatus
from promptls.runner.engine.execution import Execution, RunOptions
from promptls.runner.engine.progress import Listener
from promptls.runner.engine.shared import Engine, LoadedPrompt
from promptls.runner.failures import describe
from promptls.runner.file_inputs import read_var_files
from promptls.runner.globs import files_named
from promptls.runner.outcome import INTERRUPTED, RunOutcome, outcome_of_error, valid_rows
from promptls.runner.output.journal import JOURNAL, Journal, read_journal
from promptls.runner.output.run_folder import RunFolder
from promptls.runner.sandbox.permissions import Permissions
from promptls.runner.source import RunError
from promptls.text.files import absolute
from promptls.text.wording import code, with_line_feeds

_OUTPUT_KEYS = ("input", "status", "data", "message")
_MOST_FAILURES_IN_MESSAGE = 5


class BatchListener(Protocol):
    def for_row(self, label: str) -> Listener: ...

    def count(self, done: int, total: int, failed: int) -> None: ...

    def failure(self, label: str, outcome: RunOutcome) -> None:
        """Called as soon as a row fails."""

    def row(self, number: int, result: JsonObject) -> None:
        """Called for every row, in the order of the inputs."""


class Batch:
    """`options` hold what every row is given. Raises RunError if no row can be run."""

    def __init__(
        self,
        engine: Engine,
        prompt: LoadedPrompt,
        plan: BatchPlan,
        options: RunOptions,
        listener: BatchListener,
    ) -> None:
        self._engine = engine
        self._prompt = prompt
        self._plan = plan
        self._options = options
        self._listener = listener
        self._inputs = prompt.inputs
        self._files: list[BatchRow] = []
        if plan.rows is None:
            into = input_for_files(self._inputs, plan.into, options.vars)
            self._files = [
                *file_rows(plan.inputs, into, Permissions(prompt.project, options.allow))
            ]
        self._total = self._count_rows()
        self._common_files = [p for name in options.inputs for p in files_named(name, Path.cwd())]
        self._common_key = common_key(options.inputs, self._common_files, options.vars)
        self._folder = RunFolder(prompt.project, prompt.source.path, options.out)
        self._permissions = Permissions(prompt.project, options.allow)
        self._searches = SearchDigests(self._permissions, self._folder.path)
        # The journal offsets of an earlier run's valid rows, by key.
        self._earlier_offsets: dict[str, list[int]] = defaultdict(list)
        # The journal offsets of finished rows that wait for earlier rows to be shown, by number.
        self._waiting_offsets: dict[int, int] = {}
        self._rows_shown = 0
        self._statuses: Counter[RunStatus] = Counter()
        self._totals = RunOutcome(RunStatus.VALID, "")
        self._fatal: RunOutcome | None = None

    @property
    def folder(self) -> Path:
        return self._folder.path

    async def dry_run(self) -> RunOutcome:
        """Does a dry run of the first row that can be run."""
        row = next(each for each in self._rows() if not each.problem)
        return await (await self._execution(row, None)).run()

    async def run(self, is_resumed: bool) -> RunOutcome:
        """If it is cancelled, it still reports every row and returns an outcome."""
        started = time.monotonic()
        self._open(is_resumed)
        with closing(Journal(self._folder.path)) as self._journal:
            self._listener.count(0, self._total, 0)
            with suppress(asyncio.CancelledError):
                await for_each(self._until_fatal(), self._finish_row, self._engine.concurrency)
            self._show_unfinished()
        outcome = self._outcome()._replace(seconds=time.monotonic() - started)
        self._write_manifest(outcome.status)
        return outcome

    def _rows(self) -> Iterator[BatchRow]:
        if self._plan.rows is None:
            return iter(self._files)
        return table_rows(absolute(self._plan.rows), self._inputs, self._options.vars)

    def _count_rows(self) -> int:
        total, usable, problem = 0, 0, ""
        for row in self._rows():
            total, usable = total + 1, usable + (not row.problem)
            problem = problem or f"{row.label}: {row.problem}"
        if not total and self._plan.rows:
            raise RunError(f"{code(self._plan.rows)} has no rows. CSV needs a header above them")
        if not usable:
            raise RunError(problem or "Name the files, folders or globs for `--each`")
        return total

    def _open(self, is_resumed: bool) -> None:
        folder = self._folder
        if is_resumed and saved_batch(folder.path).get("prompt") != self._prompt_digest():
            advice = "Leave out `--resume` to ask for every row again"
            raise RunError(f"The prompt is not the one that {folder.path} ran. {advice}")
        folder.open()
        if not is_resumed and (folder.holds_run() or (folder.path / JOURNAL).exists()):
            advice = "Pass it to `--resume`, or choose another `--out`"
            raise RunError(f"{folder.path} holds an earlier run. {advice}")
        for offset, entry in read_journal(folder.path):
            if (
                entry["status"] == RunStatus.VALID
                and are_unchanged(entry.get("read", {}), self._permissions)
                and self._searches.are_unchanged(entry.get("searched", []))
            ):
                self._earlier_offsets[str(entry["key"])].append(offset)
        self._write_manifest(RunStatus.ERROR)

    def _prompt_digest(self) -> str:
        return sha256(with_line_feeds(self._prompt.source.text).encode()).hexdigest()[:32]

    def _write_manifest(self, status: RunStatus) -> None:
        batch = {"prompt": self._prompt_digest(), "plan": self._plan._asdict()}
        self._folder.close({"status": status, "batch": batch})

    def _until_fatal(self) -> Iterator[tuple[int, BatchRow]]:
        """Rows that are under way at a fatal error go on, since their replies are paid for."""
        for numbered in enumerate(self._rows(), 1):
            if self._fatal:
                return
            yield numbered

    async def _finish_row(self, numbered: tuple[int, BatchRow]) -> None:
        number, row = numbered
        key = row.key(self._common_key)
        if offsets := self._earlier_offsets.get(key):
            self._waiting_offsets[number] = offsets.pop(0)
            self._statuses[RunStatus.VALID] += 1
        else:
            outcome, facts = await self._run_row(number, row)
            if outcome.message == INTERRUPTED.message:
                return
            kept = {"number": number, "key": key, "conversations": [], **facts}
            self._waiting_offsets[number] = self._journal.add(_result(row, outcome) | kept)
            self._add_to_totals(row, outcome)
        while self._rows_shown + 1 in self._waiting_offsets:
            self._show(self._journal.at(self._waiting_offsets.pop(self._rows_shown + 1)))
        done = self._statuses.total()
        self._listener.count(done, self._total, done - self._statuses[RunStatus.VALID])

    async def _run_row(self, number: int, row: BatchRow) -> tuple[RunOutcome, JsonObject]:
        """The outcome, and what the journal must keep for `--replay` and `--resume`."""
        if row.problem:
            return RunOutcome(RunStatus.ERROR, row.problem), {}
        out = self._folder.path / "rows" / str(number)
        try:
            execution = await self._execution(row, out)
        except RunError as error:
            return outcome_of_error(error), {}
        outcome = execution.apply(await execution.run())
        # A valid row is fully recorded in the journal, so it gets a folder only for files.
        if outcome.status is not RunStatus.VALID or execution.has_files or out.exists():
            outcome = execution.save(outcome)
        # A changed input already changes the row's key, and a changed prompt the manifest.
        covered = {self._prompt.source.path, *map(absolute, row.files), *self._common_files}
        read = digests_of(execution.dependencies - covered, self._prompt.project)
        searched = self._searches.to_json(execution.searches)
        facts = {"conversations": execution.conversations, "read": read, "searched": searched}
        return outcome, facts

    async def _execution(self, row: BatchRow, out: Path | None) -> Execution:
        listener, common = self._listener.for_row(row.label), self._options
        of_files = await read_var_files(self._prompt, row.var_files, listener.log)
        if of_files and not any(map(str.strip, of_files.values())):
            raise RunError("The file is empty")
        options = common._replace(
            inputs=[*common.inputs, *map(str, row.files)],
            vars={**row.vars, **common.vars, **of_files},
            ignorable_vars=row.vars.keys() - common.vars.keys(),
            is_row=True,
            uses_samples=False,
            out=out,
        )
        return Execution(self._engine, self._prompt, options, listener)

    def _add_to_totals(self, row: BatchRow, outcome: RunOutcome) -> None:
        self._statuses[outcome.status] += 1
        totals = self._totals
        self._totals = totals._replace(
            model=totals.model or outcome.model,
            type=totals.type or outcome.type,
            repairs=totals.repairs + outcome.repairs,
            usage=totals.usage.plus(outcome.usage),
            written=[*totals.written, *outcome.written] if outcome.written else totals.written,
        )
        is_repeat = self._fatal is not None and outcome.message == self._fatal.message
        if (outcome.status is not RunStatus.VALID or outcome.held_back) and not is_repeat:
            self._listener.failure(row.label, outcome)
        if outcome.is_fatal:
            self._fatal = self._fatal or outcome

    def _show(self, entry: JsonObject) -> None:
        self._rows_shown += 1
        self._listener.row(self._rows_shown, {name: entry[name] for name in _OUTPUT_KEYS})

    def _show_unfinished(self) -> None:
        if self._rows_shown == self._total:
            return
        not_run = RunOutcome(RunStatus.ERROR, "Not run, as the batch was stopped")
        for number, row in enumerate(self._rows(), 1):
            if number <= self._rows_shown:
                continue
            if number in self._waiting_offsets:
                self._show(self._journal.at(self._waiting_offsets.pop(number)))
            elif self._earlier_offsets and (
                offsets := self._earlier_offsets.get(row.key(self._common_key))
            ):
                self._statuses[RunStatus.VALID] += 1
                self._show(self._journal.at(offsets.pop(0)))
            else:
                self._show(_result(row, not_run))

    def _outcome(self) -> RunOutcome:
        valid, left = self._statuses[RunStatus.VALID], self._total - self._statuses.total()
        message = valid_rows(valid, self._total)
        if left:
            cause = f"an error that each would meet: {self._fatal.message}" if self._fatal else ""
            message += f", and {left:,} did not run, because of {cause or 'an interruption'}"
        statuses = [*self._statuses, RunStatus.ERROR] if left else [*self._statuses]
        return self._totals._replace(
            status=max(statuses, key=list(RunStatus).index), message=message
        )


def _result(row: BatchRow, outcome: RunOutcome) -> JsonObject:
    data, message = None, outcome.message
    if outcome.status is RunStatus.VALID:
        data = outcome.data.value if outcome.data else outcome.text
    elif details := [describe(each) for each in outcome.failures if each.message != message]:
        message += f": {'; '.join(details[:_MOST_FAILURES_IN_MESSAGE])}"
    return {"input": row.input, "status": outcome.status, "data": data, "message": message}
