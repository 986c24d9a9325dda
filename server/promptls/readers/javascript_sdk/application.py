"""The calls in a file of application code that send a schema."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeAlias

from tree_sitter import Node

from promptls.model.finding import Finding
from promptls.model.request import Request
from promptls.model.values import is_known
from promptls.readers.javascript_file import JavaScriptFile
from promptls.readers.javascript_sdk import vercel
from promptls.readers.javascript_sdk.bodies import Bodies
from promptls.readers.javascript_sdk.branches import each_branch
from promptls.readers.javascript_sdk.clients import (
    AZURE_INFERENCE,
    GOOGLE,
    is_from,
    provider_of_client,
)
from promptls.readers.javascript_sdk.definitions import Definitions
from promptls.readers.javascript_sdk.shapes import Shapes
from promptls.readers.wire import Call, Found
from promptls.syntax.javascript.callers import runs_of
from promptls.syntax.javascript.parsing import callee_of, field, text, unwrapped
from promptls.syntax.javascript.scope import Scope
from promptls.syntax.javascript.values import External, Opaque, Slot, Value
from promptls.text.files import Loader
from promptls.text.source import Source

_Read: TypeAlias = Callable[[Slot, Call], Found]

_METHODS = ("create", "parse", "stream", "runTools", "toolRunner", "createAndPoll", "post")
_ROUTES = ("path", "pathUnchecked")
_AZURE_IMPORT = AZURE_INFERENCE.encode()
_GOOGLE_METHODS = ("generateContent", "generateContentStream", "sendMessage", "sendMessageStream")


class Application:
    def __init__(self, source: Source, loader: Loader) -> None:
        self.file = JavaScriptFile(source, loader)
        self._shapes = Shapes(self.file)
        self._bodies = Bodies(self.file, self._shapes)
        self._vercel = vercel.Vercel(self.file, self._shapes)
        self._definitions = Definitions(self.file, self._shapes, self._bodies, self._vercel)

    def read(self) -> Iterator[Request | Finding]:
        calls = self.file.calls(
            *_METHODS, *_GOOGLE_METHODS, *vercel.OBJECT_CALLS, *vercel.TEXT_CALLS
        )
        sent = [each for node in calls for each in self._read_call(node)]
        yield from sent
        yield from each_branch(self._definitions.read_unsent(sent))
        yield from self.file.lost_schemas()

    def _read_call(self, node: Node) -> list[Request | Finding]:
        scope = self.file.module.scope_at(node)
        if scope is None:
            return []
        found = list(self._read_in(scope, node, Call(self.file.site(node))))
        if all(is_known(each.schema.value) for each in found if isinstance(each, Request)):
            return found
        # What is unknown may be a parameter, which the callers of the function around it supply.
        runs = [(run, Call(self.file.site(caller))) for caller, run in runs_of(node, scope)]
        return [each for run, call in runs for each in self._read_in(run, node, call)] or found

    def _read_in(self, scope: Scope, node: Node, call: Call) -> Found:
        callee = scope.evaluate(callee_of(node))
        if api := self._api(node, callee, call):
            read, call = api
            for argument in self.file.arguments(node, scope)[:1]:
                yield from each_branch(read(argument, call))

    def _api(self, node: Node, callee: Value, call: Call) -> tuple[_Read, Call] | None:
        """How to read the call's argument, if it is an SDK's call."""
        if vercel.is_call_of(callee, *vercel.OBJECT_CALLS):
            return self._vercel.read_object_call, call
        if vercel.is_call_of(callee, *vercel.TEXT_CALLS):
            return self._vercel.read_text_call, call
        if not isinstance(callee, External | Opaque):
            return None
        bodies, provider = self._bodies, provider_of_client(callee)
        resource, method = _resource_and_method(node, callee)
        if is_from(callee, GOOGLE) or (resource == "models" and method in _GOOGLE_METHODS):
            is_interaction = resource == "interactions"
            return bodies.read if is_interaction else bodies.read_google, call.by_default("gemini")
        if resource == "messages" and provider in ("anthropic", None):
            return bodies.read if provider else bodies.read_if_prompt, call.by_default("anthropic")
        if method == "post" and (resource in _ROUTES or _AZURE_IMPORT in self.file.source.data):
            return bodies.read_azure_post, call.by_default(provider or "azure")
        is_assistants = resource in ("assistants", "runs") and is_from(callee, "openai")
        if resource not in ("completions", "responses") and not is_assistants:
            return None
        call = call._replace(provider=provider or self._definitions.usual_provider)
        chat = {"parse": bodies.read_parsed_chat, "runTools": bodies.read_tool_runner}
        return chat.get(method, bodies.read) if resource == "completions" else bodies.read, call


def _resource_and_method(call: Node, callee: Value) -> tuple[str, str]:
    """`completions` and `create`, for `client.chat.completions.create`."""
    if isinstance(callee, External) and callee.package and callee.target:
        return callee.target.name, callee.name
    method = unwrapped(field(call, "function"))
    owner = unwrapped(field(method, "object"))
    resource = field(field(owner, "function"), "property")
    return text(resource) if resource.child_count == 0 else "", text(field(method, "property"))
