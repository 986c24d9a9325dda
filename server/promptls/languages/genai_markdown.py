"""The parts of a `.genai.md` script: front matter, prose with `${…}` in it, and `genai` fences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptls.languages.front_matter import split_front_matter
from promptls.languages.javascript.closing import closing_brace
from promptls.text.source import Source, Span

_FENCE = rb"(?<![^\r\n]) {0,3}(`{3,}+(?![^\r\n`]*+`)|~{3,}+)([^\r\n]*+)(?:\r\n|\r|\n|\Z)"
_LANGUAGES = (b"js", b"mjs", b"javascript", b"ts", b"mts", b"typescript")


class Prose(NamedTuple):
    """Text for the model, ordinary fences included."""

    span: Span
    # The code between each `${` and its `}`. A `\${` is text, as is one that is never closed.
    expressions: list[Span]


class CodeBlock(NamedTuple):
    """What lies between the two lines of a `js genai` or `ts genai` fence."""

    span: Span


class MarkdownScript(NamedTuple):
    front_matter: Span | None
    blocks: list[Prose | CodeBlock]


def split_script(source: Source) -> MarkdownScript:
    front_matter, body = split_front_matter(source)
    blocks: list[Prose | CodeBlock] = []
    done = body.start
    for fence, code in _code_fences(body):
        blocks += _prose(source.span(done, fence.start)), CodeBlock(code)
        done = fence.end
    blocks.append(_prose(source.span(done, body.end)))
    return MarkdownScript(front_matter, [block for block in blocks if block.span.text.strip()])


def code_in_place(source: Source) -> bytes:
    """The script's code as one program, each piece at its offset, with blanks for the rest."""
    code = bytearray(b" " * len(source.data))
    for block in source.derive(split_script).blocks:
        if isinstance(block, CodeBlock):
            _, start, end = block.span
            code[start - 1 : end] = b";" + source.data[start:end]
        else:
            for _, start, end in block.expressions:
                code[start - 2 : end + 1] = b";(" + source.data[start:end] + b")"
    return bytes(code)


def _code_fences(body: Span) -> Iterator[tuple[Span, Span]]:
    """Each `genai` fence and its content. One that is never closed runs to the end."""
    source = body.source
    lines = re.compile(_FENCE).finditer(source.data, body.start)
    for opening in lines:
        marker, words = opening[1], opening[2].lower().split()
        closing = next((m for m in lines if m[1].startswith(marker) and not m[2].strip()), None)
        if b"genai" in words and words[0] in _LANGUAGES:
            code_end, end = closing.span() if closing else (body.end, body.end)
            yield source.span(opening.start(), end), source.span(opening.end(), code_end)


def _prose(span: Span) -> Prose:
    source, offset, end = span
    expressions = []
    opener = re.compile(rb"(?<!\\)\$\{")
    while match := opener.search(source.data, offset, end):
        closing = closing_brace(source.data, match.end(), end)
        if closing is None:
            break
        expressions.append(source.span(match.end(), closing))
        offset = closing
    return Prose(span, expressions)
