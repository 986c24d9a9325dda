"""Rendering a template in a child process, and cutting the result into messages.

A role or an image is marked by a random number that is put into the template before it is
rendered. No input can know that number, so none can pass for a mark.
"""

import re
import secrets
from collections.abc import Callable, Mapping

from promptls.model.finding import Finding, Severity
from promptls.model.schema import declared_types
from promptls.model.values import Json, JsonObject
from promptls.readers.prompt_file import PromptFile, declared_inputs, input_schema, optional_inputs
from promptls.runner.coercion import placeholder
from promptls.runner.conversation import Image, Message, MessageRole
from promptls.runner.source import RunError
from promptls.runner.sources.prompt_file_run import PromptFileRun
from promptls.runner.worker import WorkerDied
from promptls.text.limits import MAX_TEMPLATE_SECONDS
from promptls.text.source import Span
from promptls.text.wording import code, listed

IMAGE = "image"


class TemplateRenderer:
    def __init__(self, file_run: PromptFileRun, body: Span) -> None:
        self._file_run = file_run
        self._body = body
        self.input_problems = file_run.input_problems
        # Digits, which a filter such as `upper` leaves alone.
        self.secret = f"{secrets.randbits(128):039}"

    def mark(self, kind: str, content: str = "") -> str:
        """`kind` is a role or IMAGE."""
        return f"{self.secret}{kind} {content}{self.secret}"

    async def render(
        self, language: str, text: str, values: JsonObject, prompt: PromptFile, **rest: Json
    ) -> str:
        optional = optional_inputs(prompt)
        job = {"language": language, "text": text, "values": values, "optional": optional, **rest}
        job |= self._untyped_inputs(prompt)
        try:
            answer = await self._file_run.run.template_worker.ask(job | {"secret": self.secret})
        except WorkerDied:
            limits = f"more than {MAX_TEMPLATE_SECONDS} s, or too much memory"
            answer = {"problem": f"it took {limits}. Look for a loop that is too long"}
        for name in answer.get("missing", ()):
            self.input_problems.add_missing(name, self._mention(name))
        for name in answer.get("mistyped", ()):
            wanted = "a JSON array or object, as the template loops over it"
            self.input_problems.add_mistyped(name, wanted, values[name])
        if "names" in answer:
            known = [*declared_inputs(prompt), *prompt.defaults, *answer["names"]]
            self.input_problems.add_unknown(self._file_run.run.invocation.named_inputs, known)
        self.input_problems.raise_if_any()
        if "problem" in answer:
            problem = answer["problem"].replace(self.secret, "")
            place = self._line(answer["line"]) if answer.get("line") else None
            raise RunError.at(place, f"The template cannot be rendered: {problem}")
        for name in answer.get("methods", ()):
            self._file_run.run.report_or_stop([self._missing_field(name)])
        return str(answer["text"])

    def messages(
        self,
        rendered: str,
        first: MessageRole,
        roles: Mapping[str, MessageRole],
        trim: Callable[[str], str],
    ) -> list[Message]:
        turns: list[tuple[MessageRole, list[str], list[Image]]] = [(first, [], [])]
        for index, piece in enumerate(rendered.split(self.secret)):
            kind, _, content = piece.partition(" ")
            if index % 2 == 0:
                turns[-1][1].append(piece)
            elif kind.lower() in roles:
                turns.append((roles[kind.lower()], [], []))
            elif kind.lower() == IMAGE:
                turns[-1][2].append(Image(self._file_run.image(content.strip())))
            else:
                raise RunError("The template cuts through a line that starts a message")
        messages = (Message(role, trim("".join(texts)), images) for role, texts, images in turns)
        return [each for each in messages if each.text.strip() or each.images]

    def _untyped_inputs(self, prompt: PromptFile) -> JsonObject:
        invocation = self._file_run.run.invocation
        untyped = {
            name: value
            for name, value in invocation.vars.items()
            if isinstance(value, str) and not declared_types(input_schema(prompt, name))
        }
        placeholders = [name for name, value in untyped.items() if value == placeholder(name)]
        return {"untyped": [*untyped], "placeholders": placeholders * invocation.is_dry_run}

    def _missing_field(self, field: str) -> Finding:
        """The renderer does not tell which use of the field failed, so this names them all."""
        source, start, end = self._body
        in_tag = rb"\{[{%%][^{}]{0,200}?([\w.]{0,100}\.%b)(?![\w(])" % re.escape(field.encode())
        found = re.compile(in_tag).finditer(source.data, start, end)
        uses = [source.span(*each.span(1)) for each in found]
        names = [f"{code(each.text)} on line {each.line + 1}" for each in uses]
        subject = listed(names or [code(f".{field}")], "or")
        what = "is not a field of its value, and prints nothing. Check the inputs' types"
        place = uses[0] if uses else self._line(1)
        return Finding("unknown-input", Severity.WARNING, f"{subject} {what}", place)

    def _line(self, number: int) -> Span:
        """`number` counts from the first line of the body that is not blank."""
        source, start, end = self._body
        blank = end - start - len(source.data[start:end].lstrip())
        return source.line(source.line_of(start + blank) + number - 1)

    def _mention(self, name: str) -> Span | None:
        source, start, end = self._body
        in_tag = rb"\{[{%%][^{}]{0,200}?(?<![\w.])(%b)(?!\w)" % re.escape(name.encode())
        found = re.compile(in_tag).search(source.data, start, end)
        return source.span(*found.span(1)) if found else None
