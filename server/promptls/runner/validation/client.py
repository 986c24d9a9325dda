"""Asks the validating process, and points each failure at its keyword in the schema's source."""

import json
import time
from collections.abc import Iterator
from math import isfinite
from typing import NamedTuple

from promptls.model.finding import Anchor, token
from promptls.model.schema import walk
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Pointer, is_too_deep
from promptls.runner.conversation import Failure
from promptls.runner.engine.replies.data import UnreadableData, parse
from promptls.runner.source import RunError
from promptls.runner.worker import Worker, WorkerDied
from promptls.text.limits import MAX_NESTING
from promptls.text.source import Span
from promptls.text.wording import code

# Normal validation takes a small part of this.
_SECONDS = 3
_SECONDS_PER_MEGABYTE = 20


class Validated(NamedTuple):
    data: Json
    failures: list[Failure]


class Validator:
    def __init__(self) -> None:
        self.worker = Worker("promptls.runner.validation.worker")

    async def validate_text(self, schema: Traced, text: str, notation: str) -> Validated:
        try:
            return await self.validate(schema, parse(text, notation))
        except UnreadableData as error:
            return Validated(None, [Failure(str(error))])

    async def validate(
        self, schema: Traced, data: Json, strict_for: str | None = None
    ) -> Validated:
        """`strict_for` is the provider whose strict rewrite must be undone on the data, if any."""
        if failures := non_json_values(data):
            return Validated(data, failures)
        job = {"schema": json.dumps(schema.value), "data": data, "provider": strict_for}
        seconds = _SECONDS + _SECONDS_PER_MEGABYTE * len(json.dumps(job)) / 1e6
        # The worker names each pattern before it matches it.
        progress: JsonObject = {}
        started = time.monotonic()
        try:
            answer = await self.worker.ask(job | {"seconds": seconds}, progress.update)
        except WorkerDied as error:
            if time.monotonic() - started < seconds:
                raise RunError(f"The validator stopped: {error}") from None
            raise _too_slow(schema, progress.get("pattern"), seconds) from None
        if problem := answer.get("broken"):
            failure = Failure(problem, _span(schema, answer.get("keyword", ())))
            raise RunError("The schema cannot be used to validate data", [failure])
        failures = [
            Failure(
                each["message"], _span(schema, each["keyword"]), (*each["path"],), each["value"]
            )
            for each in answer["failures"]
        ]
        return Validated(answer["data"], failures)


def non_json_values(data: Json) -> list[Failure]:
    """A failure for each value that Python can hold but JSON cannot."""
    if is_too_deep(data):
        return [Failure(f"is nested deeper than the limit of {MAX_NESTING}", path=())]
    return list(_non_json_values(data, ()))


def _non_json_values(data: Json, at: Pointer) -> Iterator[Failure]:
    if isinstance(data, float) and not isfinite(data):
        yield Failure("is not a finite number", path=at)
    elif isinstance(data, str) and not data.isascii():
        if any("\ud800" <= character <= "\udfff" for character in data):
            yield Failure("holds half of a surrogate pair, which is not Unicode", path=at)
    elif isinstance(data, dict):
        for key, member in data.items():
            yield from _non_json_values(key, at)
            yield from _non_json_values(member, (*at, key))
    elif isinstance(data, list):
        for index, item in enumerate(data):
            yield from _non_json_values(item, (*at, index))


def _too_slow(schema: Traced, pattern: str | None, seconds: float) -> RunError:
    failure = Failure("Its unions and references multiply the work", _span(schema, ()))
    if pattern is not None:
        places = (at for at, node in walk(schema.value) if node.get("pattern") == pattern)
        advice = "Avoid a repetition within a repetition, as in `(a+)+`"
        message = f"The pattern {code(pattern)} probably backtracks without end. {advice}"
        failure = Failure(message, _span(schema, (*next(places, ()), "pattern")))
    return RunError(f"Validation was stopped after {seconds:.0f} s", [failure])


def _span(schema: Traced, keyword: Pointer) -> Span:
    return token(schema.at(keyword).origin, Anchor.VALUE)
