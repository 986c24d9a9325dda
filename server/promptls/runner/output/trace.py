"""The readable record of a run. Text from a script or a model stays text in it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence

from promptls.model.request import Request
from promptls.render.typescript import render_type
from promptls.runner.conversation import ConversationResult, Failure, Message
from promptls.runner.failures import describe
from promptls.runner.json_text import json_text
from promptls.runner.models.exchange import Reply, sent_schema
from promptls.runner.outcome import RunOutcome, cost
from promptls.runner.output.run_folder import RunFolder, safe_name
from promptls.text.wording import counted, escape_controls, fenced

_MOST_LOGGED_CHARACTERS = 1_000_000


class ConversationTrace:
    """The record of one conversation."""

    def __init__(self, title: str) -> None:
        self.blocks = [f"## {_plain(title)}"]

    def message(self, message: Message, heading: str = "") -> None:
        self.blocks += f"### {heading or message.role.capitalize()}", fenced(message.text, "text")
        if message.images:
            self.blocks.append(f"With {counted(len(message.images), 'image')}.")

    def reply(self, reply: Reply, seconds: float) -> None:
        self.blocks.append("### Reply")
        if reply.text or not reply.tool_calls:
            self.blocks.append(fenced(reply.text, "text"))
        for call in reply.tool_calls:
            self.blocks += f"Calls {_plain(call.name)}:", fenced(call.arguments, "json")
        self.blocks.append(f"Finish reason `{reply.finish}`, {cost(reply.usage, seconds)}.")

    def failures(self, failures: Sequence[Failure]) -> None:
        self.blocks += "### Errors", _failure_list(failures)

    def end(self, result: ConversationResult) -> None:
        self.blocks += f"### Outcome: {result.status}", _plain(result.message)


class Trace:
    def __init__(self, title: str, redact: Callable[[str], str]) -> None:
        self._title = title
        self._redact = redact
        self._conversations: list[ConversationTrace] = []
        self._schemas: dict[tuple[str, str], Request] = {}
        self._log: list[str] = []
        self._characters_left = _MOST_LOGGED_CHARACTERS

    def conversation_trace(self, title: str) -> ConversationTrace:
        self._conversations.append(ConversationTrace(f"{len(self._conversations) + 1}. {title}"))
        return self._conversations[-1]

    def schema(self, request: Request) -> None:
        self._schemas[request.label, json.dumps(request.schema.value)] = request

    def log(self, text: str) -> None:
        if self._characters_left > 0:
            self._log.append(text[: self._characters_left])
            self._characters_left -= len(text) + 1

    def write(self, folder: RunFolder, outcome: RunOutcome) -> RunOutcome:
        """Gives the outcome with the place of its trace."""

        def save(name: str, text: str) -> None:
            folder.write(name, (text + "\n").encode(errors="backslashreplace"))

        for request in self._schemas.values():
            name, schema = safe_name(request.label), request.schema.value
            save(f"{name}.schema.json", self._redact(json_text(schema)))
            save(
                f"{name}.schema.ts", self._redact(render_type(request.label, schema, exported=True))
            )
        if outcome.data:
            save("result.json", json_text(outcome.data.value))
        elif outcome.text is not None:
            save("result.txt", outcome.text)
        text = escape_controls(self._redact("\n\n".join(filter(None, self._blocks(outcome)))))
        return outcome._replace(trace=folder.write("trace.md", f"{text}\n".encode()))

    def _blocks(self, outcome: RunOutcome) -> Iterator[str]:
        yield f"# {_plain(self._title)}: {outcome.status}"
        yield _plain(outcome.message)
        yield _failure_list(outcome.failures)
        yield "\n".join(_facts(outcome))
        if outcome.data:
            yield from ("## Result", fenced(json_text(outcome.data.value), "json"))
        if outcome.rows:
            yield "## Rows"
            yield "\n".join(f"- {_plain(label)}: {row.status}" for label, row in outcome.rows)
        for request in self._schemas.values():
            yield from _schema_blocks(request)
        for conversation_trace in self._conversations:
            yield from conversation_trace.blocks
        if self._log:
            yield from ("## Script output", fenced("\n".join(self._log), "text"))


def _facts(outcome: RunOutcome) -> Iterator[str]:
    if outcome.model:
        yield f"- Model: {_plain(outcome.model)}"
    yield f"- Took: {cost(outcome.usage, outcome.seconds)}"
    yield f"- Repairs: {outcome.repairs}"
    yield from (f"- Wrote {_plain(str(path))}" for path in outcome.written)
    for path, reason, *_ in outcome.held_back:
        yield f"- Held back {_plain(f'{path}: {reason}')}"


def _schema_blocks(request: Request) -> Iterator[str]:
    schema, span = request.schema.value, request.schema.origin.span
    yield f"## {request.role.capitalize()}: {_plain(request.label)}"
    yield f"Source, from {_plain(span.source.path.name)}:{span.line + 1}:"
    yield fenced(json_text(schema), "json")
    yield from ("As a type:", fenced(render_type(request.label, schema), "typescript"))
    if (sent := sent_schema(request)) != schema:
        yield from ("As sent:", fenced(json_text(sent), "json"))


def _failure_list(failures: Sequence[Failure]) -> str:
    lines = [
        f"{each.span.source.path.name}:{each.span.line + 1}: {describe(each)}"
        if each.span
        else describe(each)
        for each in failures
    ]
    return fenced("\n".join(lines), "text") if lines else ""


def _plain(text: str) -> str:
    """One line that Markdown shows as it is. An underscore within a word means nothing to it."""
    return re.sub(r"[\\`*<>\[\]&~$#]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
