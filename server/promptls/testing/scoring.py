"""Comparing a valid result with what its case expects."""

import operator
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from promptls.model.finding import Anchor, token
from promptls.model.traced import Traced
from promptls.model.values import Json, Pointer
from promptls.runner.engine.replies.data import UnreadableData, parse
from promptls.runner.failures import path_text
from promptls.runner.json_text import brief, first_difference, one_line_json
from promptls.runner.outcome import RunOutcome
from promptls.runner.validation.client import Validator
from promptls.testing.cases import Case, Comparison, TextCheck
from promptls.text.source import Span

_COMPARE: dict[Comparison, Callable[[str, str], bool]] = {
    "be": operator.eq,
    "contain": operator.contains,
    "start with": str.startswith,
    "end with": str.endswith,
}
_ABSENT = object()
_CONTEXT_CHARACTERS = 30


class Mismatch(NamedTuple):
    message: str
    span: Span
    # Where in the data. None if it is about the reply as a whole.
    path: Pointer | None = None
    # Both as JSON text, if two values were compared.
    expected: str | None = None
    got: str | None = None
    # For a check of the reply's text: how it compares, as in `not to contain`, and its name.
    comparison: str | None = None
    evaluator: str | None = None

    def __str__(self) -> str:
        return self.message if self.path is None else f"{path_text(self.path)}: {self.message}"


async def mismatches(case: Case, outcome: RunOutcome, validator: Validator) -> list[Mismatch]:
    """Raises RunError if `expect-schema` is not a usable schema."""
    found = [*filter(None, (_text_mismatch(each, outcome.text or "") for each in case.text_checks))]
    if case.expect:
        found += differences(case.expect, _result(outcome, not isinstance(case.expect.value, str)))
    if schema := case.expect_schema:
        result = _result(outcome, schema.value.get("type") != "string")
        # JSON Schema lets anything that is not an object pass these keywords.
        if {"properties", "required"} & schema.value.keys() and not isinstance(result, dict):
            message = f"expected an object, got {brief(result)}"
            found.append(Mismatch(message, token(schema.origin, Anchor.KEY), (), got=brief(result)))
        for message, span, path, got in (await validator.validate(schema, result)).failures:
            found.append(Mismatch(f"{message}, got {got}", span or case.span, path, got=got))
    return found


def _result(outcome: RunOutcome, may_be_data: bool) -> Json:
    """The data to compare. A prompt with no schema may still reply with JSON in its text."""
    if outcome.data:
        return outcome.data.value
    text = (outcome.text or "").strip()
    if may_be_data:
        with suppress(UnreadableData):
            return parse(text, "json")
    return text


def differences(expected: Traced, got: Json, path: Pointer = ()) -> Iterator[Mismatch]:
    """In an object, only the expected fields are compared. A list must match item by item."""
    wanted = expected.value
    if isinstance(wanted, dict) and isinstance(got, dict):
        for key, member in expected.members().items():
            yield from differences(member, got.get(key, _ABSENT), (*path, key))
    elif isinstance(wanted, list) and isinstance(got, list) and len(wanted) == len(got):
        for index, item in enumerate(expected.items()):
            yield from differences(item, got[index], (*path, index))
    elif not _is_same(wanted, got):
        texts = [None if each is _ABSENT else one_line_json(each) for each in (wanted, got)]
        message = "expected {}, got {}".format(*_excerpts(texts[0] or "", texts[1] or "nothing"))
        yield Mismatch(message, token(expected.origin, Anchor.VALUE), path, *texts)


def _is_same(wanted: Json, got: Json) -> bool:
    if got is _ABSENT:  # A strict provider's null for an optional field is read as its absence.
        return wanted is None
    return isinstance(wanted, bool) == isinstance(got, bool) and bool(wanted == got)


def _text_mismatch(check: TextCheck, text: str) -> Mismatch | None:
    fold = str.lower if check.ignores_case else str
    if _COMPARE[check.comparison](fold(text), fold(check.expected)) != check.is_negated:
        return None
    comparison = f"{'not ' * check.is_negated}to {check.comparison}"
    message = f"expected the reply {comparison} {brief(check.expected)}, got {brief(text)}"
    texts = one_line_json(check.expected), one_line_json(text)
    return Mismatch(message, check.span, None, *texts, comparison, check.name)


def _excerpts(wanted: str, got: str) -> list[str]:
    """Long texts are cut to the part in which they begin to differ."""
    start = first_difference(wanted, got) - _CONTEXT_CHARACTERS
    start = start if start > _CONTEXT_CHARACTERS else 0
    end = start + 3 * _CONTEXT_CHARACTERS
    return ["…" * bool(start) + each[start:end] + "…" * (len(each) > end) for each in (wanted, got)]
