"""Turns a `.genai.md` script into TypeScript in which all code keeps its line."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from promptls.languages.genai_markdown import CodeBlock, Prose, split_script
from promptls.languages.yaml_document import parse_yaml
from promptls.model.finding import Malformed
from promptls.runner.script_errors import ScriptError
from promptls.text.source import Source, Span
from promptls.text.wording import with_line_feeds

# An ordinary fence comes first, so that nothing within it is taken for one of the others.
_SPECIAL = re.compile(
    rb"^[ ]{0,3}(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:^[ ]{0,3}(?P=fence)|\Z)"
    rb"|^[ \t]*+(?P<bullet>[*+])(?=[ \t]++[^*\s]|[ \t]++\*++[^*\s])"
    rb'|^(?P<include>@include[ \t]++"(?P<included>[^"\n]++)")[ \t]*+$'
    rb"|(?:\A\s*+|\n\n)(?P<image>!\[[^]\n]*+\]\((?P<address>[^\s)$]++)[^)\n]*+\))"
    rb"(?=\s*+\Z|[ \t]*+\n\n)",
    re.MULTILINE,
)


class _Replacement(NamedTuple):
    """A range of the prose, and the text, expression or image that replaces it."""

    start: int
    end: int
    kind: str
    content: str


class _Program:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._pieces: list[str] = []
        self._line = 0

    def write(self, code: str, offset: int = 0) -> None:
        """Add `code`, on the line of `offset` unless that is already past."""
        padded = "\n" * (self._source.line_of(offset) - self._line) + code
        self._pieces.append(padded)
        self._line += padded.count("\n")

    def text(self) -> str:
        return "".join(self._pieces)


def to_typescript(source: Source, include: Callable[[str], str]) -> str:
    """`include` gives the text of a file. Raises Malformed."""
    source = Source.from_text(source.path, with_line_feeds(source.text))
    script = split_script(source)
    program = _Program(source)
    if script.front_matter:
        program.write(_script_call(script.front_matter), script.front_matter.start)
    for block in script.blocks:
        if isinstance(block, CodeBlock):
            program.write(block.span.text, block.span.start)
        else:
            _write_prose(program, block, include)
    return program.text()


def _script_call(front_matter: Span) -> str:
    options = parse_yaml(front_matter).value or {}
    if not isinstance(options, dict):
        raise Malformed(front_matter.first_line(), "The front matter must be a map of options")
    return f"script({json.dumps(options)});"


def _write_prose(program: _Program, prose: Prose, include: Callable[[str], str]) -> None:
    source, done, end = prose.span
    strings = [""]
    expressions: list[_Replacement] = []
    for replacement in [*sorted(_replacements(prose, include)), _Replacement(end, end, "end", "")]:
        if replacement.start < done:
            continue  # It lies within an expression.
        strings[-1] += source.span(done, replacement.start).text.replace("\\${", "${")
        done = replacement.end
        if replacement.kind == "text":
            strings[-1] += replacement.content
        elif replacement.kind == "expression":
            strings.append("")
            expressions.append(replacement)
        else:
            _write_template(program, strings, expressions)
            strings, expressions = [""], []
            if replacement.kind == "image":
                program.write(f";defImages({json.dumps(replacement.content)});", replacement.start)


def _write_template(program: _Program, strings: list[str], expressions: list[_Replacement]) -> None:
    strings[0] = strings[0].lstrip("\n")
    strings[-1] = strings[-1].rstrip()
    if strings != [""]:
        program.write(f";$({json.dumps(strings)}")
        for expression in expressions:
            program.write(f",({expression.content})", expression.start)
        program.write(");")


def _replacements(prose: Prose, include: Callable[[str], str]) -> Iterator[_Replacement]:
    for span in prose.expressions:
        yield _Replacement(span.start - len("${"), span.end + len("}"), "expression", span.text)
    source, start, end = prose.span
    for match in _SPECIAL.finditer(source.data[start:end]):
        kind = match.lastgroup or ""
        span = source.span(start + match.start(kind), start + match.end(kind))
        if kind == "bullet":  # GenAIScript sends every list with dashes.
            yield _Replacement(span.start, span.end, "text", "-")
        elif kind == "image":
            yield _Replacement(span.start, span.end, "image", match["address"].decode())
        elif kind == "include":
            try:
                yield _Replacement(
                    span.start, span.end, "text", include(match["included"].decode())
                )
            except ScriptError as error:
                raise Malformed(span, str(error)) from None
