"""Where the entries and commas between one pair of brackets are."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from promptls.languages.json_document import end_of_value
from promptls.model.origin import Notation
from promptls.text.source import Span

_STRING = rb'"(?:[^"\\]|\\.)*+"'
_JSON_TOKEN = _STRING + rb"|[][{},]|[^][{},\"\s]++"
# A quote or a `#` means nothing in the middle of a plain scalar.
_YAML_TOKEN = (
    _STRING
    + rb"|'[^']*+'|\#[^\r\n]*+|[][{},:]|[&!][^][{},\s]*+"
    + rb"|(?!\s)(?:[^][{},:\s]|:(?![][{},\s])|\s++(?![][{},:\#]|\Z))++"
)


class Entry(NamedTuple):
    start: int
    end: int
    # The offset of the comma after it.
    comma: int | None = None


class Layout(NamedTuple):
    # The offsets just inside the brackets.
    start: int
    end: int
    # By their starts, in order.
    entries: dict[int, Entry]


def scan(span: Span, notation: Notation) -> Layout:
    data = span.source.data
    if notation is Notation.JSON:
        return layout_of(data, _json_tokens(span))
    return first_layout(data, re.compile(_YAML_TOKEN, re.DOTALL).finditer(data, span.start))


def _json_tokens(span: Span) -> Iterator[tuple[int, int]]:
    """An inner object or list is one token, or a large file would be lexed once a level."""
    source, at, end = span
    next_token = re.compile(_JSON_TOKEN, re.DOTALL).search
    while match := next_token(source.data, at, end):
        is_inner = match.start() > span.start and match[0] in b"[{"
        at = end_of_value(source, match.start()) if is_inner else match.end()
        yield match.start(), at


def first_layout(data: bytes, matches: Iterable[re.Match[bytes]]) -> Layout:
    """The layout of the first pair of brackets among a lexer's matches."""
    tokens = (each.span() for each in matches if each[0][0] not in b"#\r\n\\")
    return layout_of(data, _outermost(data, tokens))


def layout_of(data: bytes, tokens: Iterable[tuple[int, int]]) -> Layout:
    """`tokens` are the opening bracket, what is inside it except comments, and the closing one."""
    (_, start), *inner, (end, _) = tokens
    entries: dict[int, Entry] = {}
    first = None
    for token_start, token_end in inner:
        if data[token_start] != ord(","):
            first = token_start if first is None else first
            entries[first] = Entry(first, token_end)
        elif first is not None:
            entries[first] = entries[first]._replace(comma=token_start)
            first = None
    return Layout(start, end, entries)


def _outermost(data: bytes, tokens: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The first pair of brackets and the tokens in it. Of an inner pair, only its brackets."""
    depth = 0
    for start, end in tokens:
        opens, closes = data[start] in b"([{", data[start] in b")]}"
        if end - start > 1:
            opens = closes = False
        depth -= closes
        if depth == 1 or (depth == 0 and (opens or closes)):
            yield start, end
        if closes and not depth:
            return
        depth += opens
