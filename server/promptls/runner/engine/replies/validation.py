"""Validating a reply: which of its parts belong to which schema, and whether they fit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from promptls.model.finding import Anchor, token
from promptls.model.request import Request
from promptls.model.values import Json
from promptls.runner.conversation import Conversation, Data, Failure, Fence, FileOutput, ReplyFrame
from promptls.runner.engine.replies import data, fences
from promptls.runner.engine.replies.data import UnreadableData
from promptls.runner.json_text import json_text
from promptls.runner.validation.client import Validator, non_json_values
from promptls.schemas.strict import STRICT
from promptls.text.wording import code, listed

_MOST_FENCES = 1000
# The file output that takes a file, by the name that the model gave it.
OutputFor = Callable[[str], FileOutput | None]


class ReplyValidation:
    """What one reply holds. Nothing in it may be used unless `failures` is empty."""

    def __init__(
        self, text: str, conversation: Conversation, validator: Validator, output_for: OutputFor
    ) -> None:
        self._text = data.without_reasoning(text)
        self._conversation = conversation
        self._validator = validator
        self._output_for = output_for
        self._named = {request.label: request for request in conversation.named_schemas}
        self._notation = "yaml" if conversation.reply_format == "yaml" else "json"
        parts = list(fences.split(self._text))
        self._prose = "\n".join(part for part in parts if isinstance(part, str))
        self.fences = [part for part in parts if isinstance(part, Fence)]
        self.failures: list[Failure] = []
        self.frames: list[ReplyFrame] = []
        self.files: dict[str, str] = {}
        self.data: Data | None = None
        self.schema: Request | None = None
        self.is_structured = bool(conversation.response or conversation.reply_format != "text")

    async def run(self) -> ReplyValidation:
        response = self._conversation.response
        if len(self.fences) > _MOST_FENCES:
            self.failures.append(Failure(f"The reply has more than {_MOST_FENCES:,} code fences"))
            return self
        without_schema = [
            fence for fence in self.fences if not await self._validate_if_it_has_schema(fence)
        ]
        unlabelled = [fence for fence in without_schema if not fences.file_name(fence)]
        is_answered = bool(self.frames or self.failures)
        if response:
            await self._validate_whole(response, unlabelled or without_schema or self.fences)
        elif self._named and not is_answered:
            await self._validate_untagged(without_schema)
        elif self.is_structured and not is_answered:
            await self._validate_whole(None, unlabelled or without_schema)
        elif not is_answered:
            self._take_unrequested_data(unlabelled)
        self.is_structured |= bool(self.frames)
        self.files = self.files or dict(self._implied_files())
        return self

    def _implied_files(self) -> Iterator[tuple[str, str]]:
        for output in self._conversation.file_outputs:
            if output.schema and output.only_file:
                found = [each.data for each in self.frames if each.schema == output.schema.label]
                if len(found) == 1:
                    yield output.only_file, json_text(found[0]) + "\n"

    async def _validate_if_it_has_schema(self, fence: Fence) -> bool:
        """True if the fence was handled: it has `schema=NAME`, or its file has a schema."""
        name = fences.file_name(fence)
        output = self._output_for(name) if name else None
        if name and self._may_be_partial(fence, name):
            advice = "Close its code fence, and make that longer than any fence within it"
            self.failures.append(Failure(f"It is not clear where {code(name)} ends. {advice}"))
            return True
        if name:
            self.files[name] = fence.content + "\n"
        schemas = [output.schema] if output and output.schema else []
        if (tag := fence.arguments.get("schema")) and self._named:
            if tag not in self._named:
                self.failures.append(Failure(f"There is no schema {code(tag)}. {self._advice()}"))
                return True
            schemas += [] if schemas and schemas[0].label == tag else [self._named[tag]]
        for schema in schemas:
            await self._validate_fence(fence, schema)
        if output and not schemas and name and data.notation_of(_extension(name)):
            await self._validate_fence(fence, None)
        return bool(schemas)

    def _may_be_partial(self, fence: Fence, name: str) -> bool:
        """Whether the file's text may be incomplete.

        A code block inside a Markdown file can close the file's own fence. The rest of the file
        then looks like a fence with no language and no label.
        """
        if _extension(name) not in ("md", "mdx") or "```" in fence.content:
            return not fence.is_closed
        later = self.fences[self.fences.index(fence) + 1 :][:1]
        return not fence.is_closed or any(not (each.language or each.label) for each in later)

    async def _validate_untagged(self, without_schema: list[Fence]) -> None:
        schema, *others = self._named.values()
        candidates = [fence for fence in without_schema if data.holds_data(fence)]
        if others:
            self.failures.append(Failure(f"No data is tagged with its schema. {self._advice()}"))
        elif candidates:
            for fence in candidates:
                await self._validate_fence(fence, schema)
        else:
            await self._validate_whole(schema, without_schema)

    async def _validate_fence(self, fence: Fence, schema: Request | None) -> None:
        name = fences.file_name(fence)
        known = len(self.failures)
        try:
            value = data.in_fence(fence, self._notation_of(fence))
        except UnreadableData as error:
            self._fail(str(error), schema)
        else:
            if schema:
                await self._validate_value(value, schema)
        if name or len(self.fences) > 1:
            where = code(name) if name else f"fence {self.fences.index(fence) + 1}"
            self.failures[known:] = [
                each._replace(message=f"{each.message}, in {where}")
                for each in self.failures[known:]
            ]

    async def _validate_whole(self, schema: Request | None, candidates: list[Fence]) -> None:
        try:
            value = self._only_value(schema, candidates)
        except UnreadableData as error:
            self._fail(str(error), schema)
        else:
            self.data = None  # The whole reply's data comes before any fence's.
            await self._validate_value(value, schema)

    async def _validate_value(self, value: Json, schema: Request | None) -> None:
        if schema is None:
            failures = non_json_values(value)
        else:
            strict_for = schema.provider if schema.rewrite is STRICT else None
            value, failures = await self._validator.validate(schema.schema, value, strict_for)
            if not failures and self._conversation.refine:
                failures += await self._conversation.refine(schema, value)
        self.failures += failures
        if schema and not failures:
            self.frames.append(ReplyFrame(schema.label, value))
        if self.data is None:
            self.data, self.schema = Data(value), schema

    def _take_unrequested_data(self, candidates: list[Fence]) -> None:
        """Keeps any data in the reply. None was asked for, so malformed data is no error."""
        fence = next(filter(data.holds_data, candidates), None)
        with suppress(UnreadableData):
            if self._text.lstrip().startswith(("{", "[")):
                self.data = Data(data.parse(self._text, "json"))
            elif fence:
                self.data = Data(data.in_fence(fence, self._notation_of(fence)))
        if self.data and non_json_values(self.data.value):
            self.data = None

    def _only_value(self, schema: Request | None, candidates: list[Fence]) -> Json:
        with suppress(UnreadableData):
            return data.parse(self._text.strip().strip("`"), "json")
        if self._notation == "yaml" and (mapping := self._bare_yaml(schema)):
            return mapping
        is_lone = len(self.fences) == 1
        values = [
            data.in_fence(fence, self._notation_of(fence))
            for fence in candidates
            if data.holds_data(fence) or (is_lone and not fence.language)
        ]
        values = values or data.in_prose(self._prose)
        if not values:
            raise UnreadableData(f"The reply holds no {self._notation.upper()} data")
        if any(value != values[0] for value in values):
            raise UnreadableData(f"The reply holds {len(values)} pieces of data. Give exactly one")
        return values[0]

    def _bare_yaml(self, schema: Request | None) -> Json:
        """The reply as YAML with no fence around it, or None.

        Nearly any text parses as YAML: `Sorry: I cannot` is a mapping. So a mapping counts only if
        it has a key of the schema.
        """
        properties = schema.schema.get("properties") if schema else None
        known = properties.value if properties else {}
        # With no schema to go by, what looks like an introduction may be a key.
        has_prose = known and self._text.lstrip().partition(":")[0] not in known
        try:
            text = data.without_introduction(self._text) if has_prose else self._text
            value = data.parse(text, "yaml")
        except UnreadableData:
            if self.fences or "{" in self._text:
                return None
            raise
        if isinstance(value, dict) and known:
            first = next(iter(value), "")
            is_data = first in known or (first.islower() and value.keys() & known.keys())
            return value if is_data else None
        return value if isinstance(value, dict | list) else None

    def _notation_of(self, fence: Fence) -> str:
        """A file must be what its name says, whatever its fence says."""
        by_name = data.notation_of(_extension(fences.file_name(fence) or ""))
        return by_name or data.notation_of(fence.language) or self._notation

    def _fail(self, message: str, schema: Request | None) -> None:
        span = token(schema.schema.origin, Anchor.VALUE) if schema else None
        self.failures.append(Failure(message, span))

    def _advice(self) -> str:
        tags = [code(f"schema={name}") for name in self._named]
        return f"Put {listed(tags, 'or')} after the language of the code fence"


def _extension(name: str) -> str:
    return PurePosixPath(name).suffix.removeprefix(".")
