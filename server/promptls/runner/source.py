"""The boundary between one kind of prompt file and the engine.

A prompt source is a module with `async def run_prompt(run: Run) -> RunResult`. It may be cancelled
at any `await`, and must then leave no process behind.
"""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol, Self, TypeAlias, TypeVar, cast

from promptls.model.finding import Finding
from promptls.model.traced import Traced
from promptls.model.values import Json
from promptls.readers.prompt_kinds import KINDS, kind_of
from promptls.runner.conversation import Conversation, ConversationResult, Failure, ModelOptions
from promptls.runner.remedies import Remedy, distinct
from promptls.runner.worker import Worker
from promptls.text.files import Loader
from promptls.text.source import Source, Span
from promptls.text.wording import counted, listed

T = TypeVar("T")


class RunError(Exception):
    """The run cannot go on. The message says why, and what to do."""

    def __init__(
        self, message: str, failures: Sequence[Failure] = (), remedies: Sequence[Remedy] = ()
    ) -> None:
        super().__init__(message)
        self.failures = failures
        self.remedies = remedies

    @classmethod
    def at(cls, span: Span | None, message: str, remedies: Sequence[Remedy] = ()) -> Self:
        return cls(message, [Failure(message, span)] if span else [], remedies)

    @staticmethod
    def of_all(errors: Sequence["RunError"], opening: str) -> "RunError":
        """One error that names them all, so that one run is enough to learn of each."""
        failures = [f for each in errors for f in each.failures or [Failure(str(each))]]
        if len(failures := list(dict.fromkeys(failures))) == 1:
            return errors[0]
        remedies = distinct(each.remedies for each in errors)
        return RunError(f"{opening} {counted(len(failures), 'problem')}", failures, remedies)


class SetupError(RunError):
    """Every other run of this prompt and model would end in the same way, as with a bad key."""


class Invocation(NamedTuple):
    """What the user asked to run, as a prompt source sees it."""

    # Its text may be an editor's, and differ from what is saved at its path.
    source: Source
    project: Path
    # Loads the files that the source refers to.
    loader: Loader
    # Files, folders and globs as they were typed, from the working directory.
    inputs: Sequence[str] = ()
    # Text is converted to the type that the prompt declares. Other values are taken as they are.
    vars: Mapping[str, Json] = {}
    # The values of `--allow`.
    allow: Sequence[str] = ()
    # The environment and the `.env` files, less the keys. It is not fit for a child process,
    # since a project can set anything in it.
    variables: Mapping[str, str] = {}
    is_dry_run: bool = False
    # The seconds that the whole run may take, if the user has said.
    timeout: float | None = None
    # Whether `--model` replaces the file's choice.
    has_model: bool = False
    # Whether this is one row of a batch, or one test case. It replaces the file's own test data.
    is_row: bool = False
    # Names in `vars` that the prompt need not take as inputs, such as a table's columns.
    ignorable_vars: Collection[str] = ()
    # Whether an input with no value may take the file's sample. In a batch, a row's result would
    # then describe the sample and not the row.
    uses_samples: bool = True
    # The files whose text comes from an editor or from standard input, and not from the disk.
    unsaved: Mapping[Path, Source] = {}
    # How many requests may be under way at once.
    concurrency: int = 1
    # Whether every file that the run proposes is to be written.
    applies_edits: bool = False

    @property
    def named_inputs(self) -> list[str]:
        """The names in `vars` that the prompt must have an input for."""
        return [name for name in self.vars if name not in self.ignorable_vars]


class GlobSearch(NamedTuple):
    """A script's search for files, as the arguments of `globs.expand`."""

    glob: str
    folder: Path
    keeps_ignored: bool


class Run(Protocol):
    """What the engine does for a source. A source must not swallow a `RunError` from here."""

    @property
    def invocation(self) -> Invocation: ...

    @property
    def folder(self) -> Path:
        """A place in the run folder that a script may fill as it likes. It may not exist yet."""

    @property
    def template_worker(self) -> Worker: ...

    def once(self, key: str, compute: Callable[[], T]) -> T:
        """Caches `compute()` under `key`, for all the rows of a batch."""

    async def converse(self, conversation: Conversation) -> ConversationResult:
        """Check, send, call tools, validate and repair. Calls may overlap."""

    def model_for(self, options: ModelOptions) -> str:
        """The id of the model that a conversation with these options would get."""

    def report(self, findings: Sequence[Finding]) -> None:
        """Show findings that do not stop the run."""

    def report_or_stop(self, findings: Sequence[Finding]) -> None:
        """Show the warnings and stop at an error, unless they are switched off."""

    async def validate(self, schema: Traced, data: Json) -> Sequence[Failure]:
        """Every way in which `data` breaks `schema`."""

    def write_file(self, path: Path, content: bytes, appended: int | None = None) -> None:
        """Write to the run folder, and with `--apply-edits` to the project once the run ends.

        `appended` is how many bytes are new, if `content` only adds to the end of the file.
        """

    def note_read(self, path: Path) -> None:
        """Call before reading a file. If it changes after this, the run will not replace it."""

    def depend_on(self, path: Path) -> None:
        """Records that the result depends on this file, for `--resume`."""

    def note_search(self, search: GlobSearch, found: Sequence[Path]) -> None:
        """Records which files a glob matched, so that `--resume` notices a new one."""

    def written(self, path: Path) -> bytes | None:
        """What this run has written to `path`, which a later read should see."""

    def log(self, text: str) -> None:
        """Tell the user something about the run, and keep it in the trace."""

    def output(self, line: str) -> None:
        """Show a line that the script has printed, and keep it in the trace."""

    def add_remedies(self, remedies: Sequence[Remedy]) -> None:
        """Add remedies to the outcome, for an error that the script has caught and printed."""

    def keep_rows(self, rows: Sequence["Row"]) -> None:
        """Call before an error ends the run, so that the rows that did finish are not lost."""


class Row(NamedTuple):
    label: str
    result: ConversationResult


class ReturnedValue(NamedTuple):
    """What a script's default export has returned."""

    value: Json


# The file's main conversation, one for each row of test data, a script's own result, or nothing.
RunResult: TypeAlias = ConversationResult | list[Row] | ReturnedValue | None
RunPrompt: TypeAlias = Callable[[Run], Awaitable[RunResult]]


def source_for(path: Path) -> RunPrompt:
    if kind := kind_of(path):
        return cast(RunPrompt, import_module(f"promptls.runner.sources.{kind}").run_prompt)
    raise RunError(f"Only a file that ends in {listed(list(KINDS), 'or')} can be run")
