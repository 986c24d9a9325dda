"""The places where a script refers to a `defSchema` by its name, as in `schema=NAME`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptls.languages.javascript.call_options import string_in
from promptls.languages.javascript.parsing import callee_name, text
from promptls.model.finding import Finding, Severity
from promptls.model.request import Request, Role
from promptls.readers.genaiscript.script import Script
from promptls.text.lazy import cached_property
from promptls.text.source import Span
from promptls.text.wording import code, did_you_mean, listed

# Not in an address or a flag, and not the start of a name that `${…}` completes.
_MENTION = rb"""schema=(?<![\w?&.;-]schema=)(?:\\?["'])?([\w-]++)(?![$/:]|\.\w)"""
_FENCE_OPENING = rb"(?:\\?`){3}\w"
_PROMPT_FUNCTIONS = ("$", "prompt", "runPrompt", "writeText", "assistant")
_MOST_NAMES_LISTED = 5


class _SchemaMention(NamedTuple):
    name: str
    span: Span
    # True in a fence's opening line or in an option. In prose it may mean something else.
    is_certain: bool


class SchemaMentions:
    def __init__(self, script: Script) -> None:
        self._script = script
        self._file = script.file
        self._definitions = [each for each in script.requests if each.role is Role.NAMED]
        self._by_name: dict[str, Request] = {each.label: each for each in self._definitions}

    def referent(self, offset: int) -> tuple[Span, Span] | None:
        for name, span, _ in self._mentions:
            if span.touches(self._file.source, offset) and name in self._by_name:
                return span, self._by_name[name].schema.origin.span
        return None

    def findings(self) -> Iterator[Finding]:
        undefined = [each for each in self._mentions if each.name not in self._by_name]
        if not undefined or not self._script.start or not self._are_all_names_known():
            return
        for name, span, is_certain in undefined:
            if is_certain or self._definitions or name.isupper():
                severity = Severity.ERROR if is_certain else Severity.WARNING
                message = f"No `defSchema` is named {code(name)}{self._advice(name)}"
                yield Finding("undefined-schema", severity, message, span)

    def _advice(self, name: str) -> str:
        names = list(self._by_name)
        if not names or len(names) > _MOST_NAMES_LISTED:
            return did_you_mean(name, names) or ". Define it, or remove the mention"
        return did_you_mean(name, names) or f". The script has {listed([*map(code, names)])}"

    def _are_all_names_known(self) -> bool:
        may_be_broken = self._file.code.broken_statements and b"defSchema" in self._file.source.data
        is_elsewhere = any(b"defSchema" in each.data for each in self._file.module.dependencies())
        return not ("" in self._by_name or is_elsewhere or may_be_broken)

    @cached_property
    def _mentions(self) -> list[_SchemaMention]:
        source = self._file.source
        found = [
            _SchemaMention(string_in(slot) or "", slot.use, is_certain=True)
            for slot in self._script.schema_names
        ]
        for match in re.finditer(_MENTION, source.data) if b"schema=" in source.data else ():
            if self._is_in_prompt(match.start()):
                before = source.data[max(match.start() - 200, 0) : match.start()].splitlines()
                is_in_fence = bool(before and re.search(_FENCE_OPENING, before[-1]))
                found.append(
                    _SchemaMention(match[1].decode(), source.span(*match.span(1)), is_in_fence)
                )
        return found

    def _is_in_prompt(self, offset: int) -> bool:
        source, code = self._file.source, self._file.code
        if code.data[offset] != source.data[offset]:  # Markdown, outside its code.
            from promptls.languages.genai_markdown import split_script

            front_matter = source.derive(split_script).front_matter
            return front_matter is None or offset >= front_matter.end
        fragment = code.root.descendant_for_byte_range(offset, offset + 1)
        literal = fragment.parent if fragment and fragment.type == "string_fragment" else None
        call = literal and literal.parent
        if call and call.type == "arguments":
            call = call.parent
        is_call = call is not None and call.type == "call_expression"
        return bool(call and is_call and text(callee_name(call)) in _PROMPT_FUNCTIONS)
