"""How a run ended."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from promptls.model.values import JsonObject
from promptls.render.typescript import render_type
from promptls.runner.conversation import (
    ConversationResult,
    Data,
    Failure,
    Message,
    RunStatus,
    Transcript,
    Usage,
)
from promptls.runner.json_text import json_text
from promptls.runner.output.staging import HeldBack
from promptls.runner.remedies import Remedy, distinct
from promptls.runner.source import ReturnedValue, Row, RunError, RunResult, SetupError
from promptls.text.source import Span
from promptls.text.wording import counted

_MOST_LABELS = 5


class RunOutcome(NamedTuple):
    status: RunStatus
    message: str
    # Only from a valid reply.
    data: Data | None = None
    text: str | None = None
    # The TypeScript type of the data.
    type: str | None = None
    failures: Sequence[Failure] = ()
    rows: Sequence[Row] = ()
    model: str | None = None
    # Over all of the run's conversations.
    repairs: int = 0
    usage: Usage = Usage()
    seconds: float = 0.0
    trace: Path | None = None
    written: Sequence[Path] = ()
    held_back: Sequence[HeldBack] = ()
    # The files that the prompt read or imported, and did not write.
    dependencies: Collection[Path] = ()
    # The folder of a batch, which `--resume` takes.
    batch: Path | None = None
    # For `run app.py:LINE`: whether promptls and the provider each accept the schema.
    verdicts: JsonObject | None = None
    # Whether any other run of this prompt and model would fail in the same way.
    is_fatal: bool = False
    remedies: Sequence[Remedy] = ()
    transcripts: Sequence[Transcript] = ()
    # For a dry run: the messages of the request that it did not send.
    messages: Sequence[Message] = ()


INTERRUPTED = RunOutcome(RunStatus.ERROR, "The run was interrupted")


class FailedConversation(NamedTuple):
    """A conversation that did not end with a valid reply, and the call that started it."""

    result: ConversationResult
    site: Span
    label: str


def labelled(failures: Iterable[Failure], label: str) -> list[Failure]:
    """The failures, each with the label of its conversation added to its message."""
    where = f", in {label}" if label else ""
    return [each._replace(message=each.message + where) for each in failures]


def outcome_of(result: RunResult, failed: Sequence[FailedConversation]) -> RunOutcome:
    if isinstance(result, list):
        return _of_rows(result)
    if result is None or isinstance(result, ReturnedValue):
        return _of_failed(failed) if failed else _of_script(result)
    outcome = _of_result(result)
    if inner := [each for each in failed if each.result is not result]:
        of_inner = _of_failed(inner)
        return outcome._replace(
            message=f"{outcome.message}. {of_inner.message}",
            remedies=distinct([outcome.remedies, of_inner.remedies]),
        )
    return outcome


def outcome_of_error(error: RunError, failed: Sequence[FailedConversation] = ()) -> RunOutcome:
    """A script that throws the `error` of an inner prompt ends as that prompt did."""
    if thrown := [each for each in failed if each.result.message in str(error)]:
        return _of_failed(thrown)
    # The script may have thrown because an inner prompt gave no data, so those are listed too.
    failures = [*_causes(failed), *error.failures]
    return RunOutcome(
        RunStatus.ERROR,
        str(error),
        failures=failures,
        is_fatal=isinstance(error, SetupError),
        remedies=distinct([error.remedies, *(each.result.remedies for each in failed)]),
    )


def _of_script(returned: ReturnedValue | None) -> RunOutcome:
    if returned is None:
        return RunOutcome(RunStatus.VALID, "The script finished")
    outcome = RunOutcome(RunStatus.VALID, "The script returned its result")
    if isinstance(returned.value, str):
        return outcome._replace(text=returned.value)
    return outcome._replace(data=Data(returned.value), text=json_text(returned.value))


def _of_result(result: ConversationResult) -> RunOutcome:
    return RunOutcome(
        result.status,
        result.message or _success_message(result),
        data=data_of(result),
        text=result.text if result.status is RunStatus.VALID else None,
        type=_type_of([result]),
        failures=result.failures,
        model=result.model or None,
        is_fatal=result.is_unreachable,
        remedies=result.remedies,
    )


def _of_failed(failed: Sequence[FailedConversation]) -> RunOutcome:
    results = [each.result for each in failed]
    worst = _worst(results)
    labels = list(dict.fromkeys(each.label for each in failed if each.label))
    which = f" ({', '.join(labels[:_MOST_LABELS])}{', …' * (len(labels) > _MOST_LABELS)})"
    return RunOutcome(
        worst.status,
        f"{counted(len(results), 'inner prompt')} failed{which if labels else ''}: {worst.message}",
        type=_type_of(results),
        failures=_causes(failed),
        is_fatal=worst.is_unreachable,
        remedies=distinct(each.remedies for each in results),
    )


def _causes(failed: Sequence[FailedConversation]) -> list[Failure]:
    return [
        failure
        for result, site, label in failed
        for failure in labelled(result.failures or [Failure(result.message, site)], label)
    ]


def _worst(results: Iterable[ConversationResult]) -> ConversationResult:
    order = list(RunStatus)
    return max(
        results,
        key=lambda each: order.index(each.status),
        default=ConversationResult(RunStatus.VALID),
    )


def _type_of(results: Iterable[ConversationResult]) -> str | None:
    schema = next((each.schema for each in results if each.schema), None)
    return render_type(schema.label, schema.schema.value) if schema else None


def data_of(result: ConversationResult) -> Data | None:
    """The data that stands for a reply. If it has several parts, each comes with its schema."""
    if result.status is not RunStatus.VALID or not result.is_structured:
        return None
    if len(result.frames) > 1:
        return Data([frame._asdict() for frame in result.frames])
    return result.data


def cost(usage: Usage, seconds: float) -> str:
    """The tokens and time, in words. Tokens are left out if the server did not count them."""
    tokens = f"{usage.input:,} tokens in, {usage.output:,} out, " if any(usage) else ""
    return f"{tokens}{seconds:.1f} s"


def valid_rows(valid: int, total: int) -> str:
    return f"{valid:,} of {counted(total, 'row')} {'is' if 1 in (valid, total) else 'are'} valid"


def _success_message(result: ConversationResult) -> str:
    if not result.is_structured:
        return "The model replied" if result.text.strip() else "The model's reply is empty"
    after = f" after {counted(result.repairs, 'repair')}" if result.repairs else ""
    return f"The reply is {'valid' if result.frames else 'well formed'}{after}"


def _of_rows(rows: Sequence[Row]) -> RunOutcome:
    results = [row.result for row in rows]
    valid = sum(each.status is RunStatus.VALID for each in results)
    failures = [each for label, result in rows for each in labelled(result.failures, label)]
    return RunOutcome(
        _worst(results).status,
        valid_rows(valid, len(rows)),
        type=_type_of(results),
        failures=failures,
        rows=rows,
        model=results[0].model if results else None,
        remedies=distinct(each.remedies for each in results),
    )
