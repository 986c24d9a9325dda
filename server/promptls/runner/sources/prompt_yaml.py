"""The messages of a `*.prompt.yml` file, once for each row of its `testData`."""

import re

from promptls.model.traced import Traced
from promptls.model.values import JsonObject
from promptls.readers import prompt_yaml
from promptls.runner.concurrency import for_each
from promptls.runner.conversation import Conversation, ConversationResult, Message, RunStatus
from promptls.runner.json_text import as_text
from promptls.runner.source import Row, Run, RunError, RunResult
from promptls.runner.sources.prompt_file_run import PromptFileRun
from promptls.text.limits import MAX_TEMPLATE_MEMORY_BYTES

VARIABLE = re.compile(r"\{\{([\w.-]++)\}\}")
_LONGEST_LABEL = 40
_NOT_FINISHED = ConversationResult(RunStatus.ERROR, "The run stopped before this row had a reply")


async def run_prompt(run: Run) -> RunResult:
    file_run = PromptFileRun(run)
    prompt = file_run.load_checked(
        lambda: prompt_yaml.load(file_run.source), prompt_yaml.template_of
    )
    written, table = prompt.header.get("messages"), prompt.header.get("testData")
    filler = _MessageFiller(file_run, written.items() if written else [])
    rows = table.items() if table and not run.invocation.is_row else []
    filled = filler.fill(rows)
    if not rows:
        return await run.converse(file_run.conversation(prompt, filled[0]))
    if prompt.header.value.get("evaluators"):
        run.log("The `evaluators` are not run: a row need only fit the schema. A test runs them")
    conversation = file_run.conversation(prompt, filled[0])
    conversations = [
        conversation._replace(messages=each, label=f"Row {n}") for n, each in enumerate(filled, 1)
    ]
    labels = [row_label(n, each.value) for n, each in enumerate(rows, 1)]
    return await _run_rows(run, conversations, labels)


async def _run_rows(run: Run, conversations: list[Conversation], labels: list[str]) -> list[Row]:
    """After a fatal error no row starts. Those under way go on, as their replies are paid for."""
    rows = [Row(label, _NOT_FINISHED) for label in labels]
    errors: list[RunError] = []

    async def run_row(index: int) -> None:
        if errors:
            return
        try:
            rows[index] = Row(labels[index], await run.converse(conversations[index]))
        except RunError as error:
            errors.append(error)

    try:
        await for_each(range(len(rows)), run_row, run.invocation.concurrency)
    finally:
        if any(row.result is not _NOT_FINISHED for row in rows):
            run.keep_rows(rows)
    if errors:
        raise errors[0]
    return rows


class _MessageFiller:
    def __init__(self, file_run: PromptFileRun, messages: list[Traced]) -> None:
        self._file_run = file_run
        self._messages = messages
        self._characters_left = MAX_TEMPLATE_MEMORY_BYTES // 4  # A character may take four bytes.
        self._problems = file_run.input_problems

    def fill(self, rows: list[Traced]) -> list[list[Message]]:
        """The messages of each row. All are complete before any is sent."""
        names = [n for each in self._messages for n in VARIABLE.findall(each.value["content"])]
        names += [name for row in rows for name in row.value]
        self._problems.add_unknown(self._file_run.run.invocation.named_inputs, set(names))
        filled = [self._row_messages(row) for row in rows] or [self._row_messages(None)]
        self._problems.raise_if_any()
        return filled

    def _row_messages(self, row: Traced | None) -> list[Message]:
        """`--vars` wins over the row."""
        values = (row.value if row else {}) | dict(self._file_run.run.invocation.vars)
        return [
            Message(each.value["role"], self._filled(each["content"], values, row))
            for each in self._messages
        ]

    def _filled(self, content: Traced, values: JsonObject, row: Traced | None) -> str:
        def value_of(variable: re.Match[str]) -> str:
            if variable[1] not in values:
                span = (row or content).origin.span.first_line()
                self._problems.add_missing(variable[1], span, span if row else None)
                return ""
            return self._within_limit(as_text(values[variable[1]]))

        return VARIABLE.sub(value_of, self._within_limit(content.value))

    def _within_limit(self, text: str) -> str:
        self._characters_left -= len(text)
        if self._characters_left < 0:
            raise RunError("The messages of all the rows together are too large to hold")
        return text


def row_label(number: int, row: JsonObject) -> str:
    first = " ".join(as_text(next(iter(row.values()), "")).split())
    short = first if len(first) <= _LONGEST_LABEL else first[: _LONGEST_LABEL - 1] + "…"
    return f"row {number} ({short})" if short else f"row {number}"
