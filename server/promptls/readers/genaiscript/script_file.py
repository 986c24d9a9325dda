"""The code of a script, and its values as JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from promptls.languages.javascript.objects import array_value
from promptls.languages.javascript.parsing import callee_name, callee_of, field
from promptls.languages.javascript.program import JavaScriptProgram, Packages
from promptls.languages.javascript.resolution import Resolver
from promptls.languages.javascript.tracing import to_traced
from promptls.languages.javascript.values import Array, Slot, Value
from promptls.model.finding import Finding, Malformed, Severity
from promptls.model.traced import Traced
from promptls.schemas.zod import cache as zod_cache
from promptls.schemas.zod import versions
from promptls.schemas.zod.chains import Zod
from promptls.text.files import Loader
from promptls.text.source import Source, Span

_SCHEMA_WORDS = (
    r"\b(?:(?:def|response|input)Schema|defTool|response_format|(?:json|input)_schema)\b"
)


class ScriptFile:
    def __init__(self, source: Source, loader: Loader) -> None:
        self.source = source
        resolver = Resolver(loader)
        self.zod = Zod(resolver.manifests)
        packages = Packages(versions.PACKAGES, plain_value_of=self.zod.plain_value_of)
        self.module = JavaScriptProgram(resolver, packages).module(source)
        self.code = self.module.code
        # For each `defSchema(…)` call, whose value is only a name: where its schema is written.
        self.schema_of_call: dict[Span, Span] = {}

    def site(self, call: Node) -> Span:
        return self.code.span(callee_name(call))

    def callee(self, call: Node) -> Value:
        return self.module.evaluate(callee_of(call))

    def arguments(self, call: Node) -> list[Slot]:
        listed, scope = field(call, "arguments"), self.module.scope_at(call)
        if scope is None:
            raise Malformed.too_deep(self.site(call))
        if listed.type != "arguments":
            return []
        arguments = scope.evaluate(listed, array_value)
        return arguments.items if isinstance(arguments, Array) else [Slot.of(arguments)]

    def trace(self, slot: Slot) -> Traced:
        """The value as JSON, with any Zod schema in it converted."""
        return to_traced(
            slot, partial(zod_cache.convert, zod=self.zod, program=self.module.program)
        )

    def unparsed_schemas(self) -> Iterator[Finding]:
        """A note for each piece of code that does not parse, and may hold a schema."""
        for span in self.code.broken_statements:
            if re.search(_SCHEMA_WORDS, span.text):
                message = "This cannot be checked because the code here does not parse"
                yield Finding("unresolved-schema", Severity.INFO, message, span.first_line())

    def referent(self, offset: int) -> tuple[Span, Span] | None:
        """The name at `offset`, and the text that defines its value."""
        found = self.module.program.referent(self.source, offset)
        return found and (found[0], self.schema_of_call.get(found[1], found[1]))
