"""How a run ended."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from promptls.render.typescript import render_type
from promptls.runner.conversation import Data, Failure, Result, Status, Usage
from promptls.runner.source import Performance, Row
from promptls.runner.staging import HeldBack
from promptls.text.wording import counted


class Outcome(NamedTuple):
    status: Status
    message: str
    # Only when the status is VALID.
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


INTERRUPTED = Outcome(Status.ERROR, "The run was interrupted")


def outcome_of(performance: Performance) -> Outcome:
    if performance is None:
        return Outcome(Status.VALID, "The script finished")
    if isinstance(performance, list):
        return _of_rows(performance)
    result, schema = performance, performance.schema
    is_valid = result.status is Status.VALID
    return Outcome(
        result.status,
        result.message or _good_news(result),
        data=data_of(result),
        text=result.text if is_valid else None,
        type=render_type(schema.label, schema.schema.value) if schema else None,
        failures=result.failures,
        model=result.model or None,
    )


def data_of(result: Result) -> Data | None:
    """The data that stands for a reply. If it has several parts, each comes with its schema."""
    if result.status is not Status.VALID or not result.is_structured:
        return None
    if len(result.frames) > 1:
        return Data([frame._asdict() for frame in result.frames])
    return result.data


def _good_news(result: Result) -> str:
    if not result.is_structured:
        return "The model replied"
    after = f" after {counted(result.repairs, 'repair')}" if result.repairs else ""
    return f"The reply is {'valid' if result.frames else 'well formed'}{after}"


def _of_rows(rows: Sequence[Row]) -> Outcome:
    results = [row.result for row in rows]
    worst = max((each.status for each in results), key=list(Status).index, default=Status.VALID)
    valid = sum(each.status is Status.VALID for each in results)
    failures = [
        failure._replace(message=f"{failure.message}, in {label}")
        for label, result in rows
        for failure in result.failures
    ]
    schema = next((each.schema for each in results if each.schema), None)
    return Outcome(
        worst,
        f"{valid:,} of {counted(len(rows), 'row')} {'is' if valid == 1 else 'are'} valid",
        type=render_type(schema.label, schema.schema.value) if schema else None,
        failures=failures,
        rows=rows,
        model=results[0].model if results else None,
    )
