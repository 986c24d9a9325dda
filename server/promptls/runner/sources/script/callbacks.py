"""The script's functions, as the tools and hooks that the engine calls."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from promptls.model.request import Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject
from promptls.runner.conversation import (
    ConversationResult,
    Failure,
    FileMerge,
    Message,
    Participant,
    ProcessorResult,
    Refine,
)
from promptls.runner.json_text import brief
from promptls.runner.sandbox.bridge import Bridge
from promptls.runner.sandbox.fields import Fields
from promptls.runner.sandbox.permissions import REFUSAL_OPENING, Permissions
from promptls.runner.sources.script.blocks import shortened
from promptls.runner.sources.script.call_sites import CallSites
from promptls.runner.sources.script.messages import body_text
from promptls.runner.sources.script.results import messages_for_script


class Callbacks:
    def __init__(self, bridge: Bridge, sites: CallSites, permissions: Permissions) -> None:
        self._bridge = bridge
        self._sites = sites
        self._permissions = permissions

    def tool(self, part: Fields) -> Callable[[JsonObject], Awaitable[str]]:
        async def call(arguments: JsonObject) -> str:
            answer = await self._bridge.call(part.count("callback"), arguments)
            if answer.get("error") is None:
                value = answer.get("value")
                return (
                    "" if value is None else shortened(body_text(value)[0], part.inner("options"))
                )
            # A tool's error goes to the model, which may try again. A missing permission ends the
            # run, since only the user can grant it.
            message = answer.inner("error").text("message", "")
            if REFUSAL_OPENING in message:
                raise self._sites.error(message, answer.inner("error"))
            return f"Error: {message}"

        return call

    def file_merge(self, part: Fields) -> FileMerge:
        async def merge(path: Path, before: str | None, after: str) -> str | None:
            merged = await self._call(
                part.count("callback"), self._permissions.shown(path), before, after
            )
            return None if merged is None else Fields({"defFileMerge": merged}).text("defFileMerge")

        return merge

    def output_processor(
        self, part: Fields, shape: Callable[[ConversationResult], JsonObject]
    ) -> Callable[[ConversationResult], Awaitable[ProcessorResult]]:
        async def process(result: ConversationResult) -> ProcessorResult:
            value = await self._call(part.count("callback"), shape(result))
            changes = Fields(value if isinstance(value, dict) else None)
            text = None if changes.get("text") is None else changes.text("text")
            return ProcessorResult(text, changes.text_map("files"))

        return process

    def participant(self, part: Fields, build: Callable[[Fields], list[Message]]) -> Participant:
        async def take_turn(messages: Sequence[Message]) -> Sequence[Message]:
            return build(
                Fields(await self._call(part.count("callback"), messages_for_script(messages)))
            )

        return take_turn

    def refine(self, refiners: Mapping[tuple[Role, str], int | None]) -> Refine:
        """`refiners` are from prelude/refinements.js, by each schema's role and name."""

        async def refine(request: Request, data: Json) -> list[Failure]:
            if (refiner := refiners.get((request.role, request.label))) is None:
                return []
            issues = Fields({"issues": await self._call(refiner, data)}).inner_list("issues")
            return [_failure(issue, request.schema, data) for issue in issues]

        return refine

    async def _call(self, callback: int | None, *values: Json) -> Json:
        answer = await self._bridge.call(callback, *values)
        if answer.get("error") is not None:
            raise self._sites.error(
                answer.inner("error").text("message", ""), answer.inner("error")
            )
        return answer.get("value")


def _failure(issue: Fields, schema: Traced, data: Json) -> Failure:
    path = tuple(step if type(step) is int else str(step) for step in issue.items("path"))
    for step in path:
        schema = schema.at(["items"] if isinstance(step, int) else ["properties", step])
    found = Traced(data, None).at(path)
    value = brief(found.value) if found.pointer == path else None
    return Failure(issue.text("message", ""), schema.origin.span, path, value)
