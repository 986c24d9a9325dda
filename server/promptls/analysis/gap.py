"""The half-typed word at a cursor, and ways to fill it in so that the file can be read."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from promptls.analysis.cursor import Cursor
from promptls.languages.broken_text import closers, closing_brackets, open_brackets
from promptls.languages.file_names import yaml_in
from promptls.text.source import Source, Span

# How much text before the cursor is searched for its context.
_LOOK_BACK = 8192
_WORD = rb"[\w$\x80-\xff-]*"
_QUOTED_WORD = rb"[\w$#/.~\x80-\xff-]*"
_STRING = rb""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
_LINE_COMMENT = rb"(?<!\S)(?://|#)[^\n]*"
_TOKEN = _STRING + rb"|" + _LINE_COMMENT + rb"|[][{}()]"
_QUOTE_AROUND_JSON = rb"^(jsonSchema: +)'"
_KEY_BEFORE = rb"""([\w$]+)["']?\s*:\s*(?:\[[^][{}]*)?$"""


class GapContext(Enum):
    KEY = auto()
    VALUE = auto()
    ITEM = auto()


class CompletionGap(NamedTuple):
    # The text that a suggestion replaces, inside any quotes.
    word: Span
    quote: str
    lacks_closing_quote: bool
    context: GapContext
    # For a value or an item, the key that it stands under, if that is plain to see.
    key: str
    is_in_brackets: bool

    @property
    def start(self) -> int:
        return self.word.start - len(self.quote)

    @property
    def end(self) -> int:
        return self.word.end + (len(self.quote) if not self.lacks_closing_quote else 0)

    @property
    def has_colon(self) -> bool:
        return self.word.source.data[self.end : self.end + 16].lstrip(b" \t").startswith(b":")

    def filled_versions(self, word: str) -> Iterator[Source]:
        """The file with `word` in the gap, in versions that keep less and less of what follows."""
        source = self.word.source
        is_new_key = self.context is GapContext.KEY and not self.has_colon
        filled = f'"{word}"' + ": 0" * is_new_key
        head, after = source.data[: self.start], source.data[self.end :]
        before = head + filled.encode()
        # In a script, a lone key would be taken for a field of the shorthand.
        as_schema = f'{filled}, "definitions": {{}}'.encode()
        if not self.is_in_brackets:
            yield Source(source.path, before + after)
            # Quotes cannot stand before further text, such as a Picoschema description.
            yield Source(source.path, head + word.encode() + after)
            if is_new_key:
                yield Source(source.path, b"%b{%b}%b" % (head, as_schema, after))
            return
        yield Source(source.path, before + _comma_before(after) + after)
        if is_new_key and head.rstrip().endswith(b"{") and re.match(rb"\s*(?:}|\Z)", after):
            before = head + as_schema
            yield Source(source.path, before + after)
        line = source.line(self.word.line)
        later = source.data[line.end :]
        if line_closers := closing_brackets(before[line.start :]):
            yield Source(source.path, before + line_closers + _comma_before(later) + later)
        yield Source(source.path, before + closers(Source(source.path, before)))


def gap_at(cursor: Cursor) -> CompletionGap | None:
    source, offset = cursor
    line = source.line(source.line_of(offset))
    head = source.data[max(line.start, offset - _LOOK_BACK) : offset]
    tail = source.data[offset : min(line.end, offset + _LOOK_BACK)]
    head = re.sub(_QUOTE_AROUND_JSON, rb"\1 ", head)
    opening = re.search(rb"""(["'])([^\n]*)$""", re.sub(_STRING, _blank, head))
    quote = opening[1] if opening else b""
    start = offset - (len(opening[2]) if opening else _length_of(_WORD, head[::-1]))
    end = offset + _length_of(_QUOTED_WORD if quote else _WORD, tail)
    lacks_closing_quote = bool(quote) and source.data[end : end + 1] != quote

    look_from = max(0, start - _LOOK_BACK)
    before = source.data[look_from : start - len(quote)]
    if is_block := cursor.is_on(yaml_in(source)) and not _open_bracket(before):
        found = _context_in_block(before)
    else:
        found = _context_in_brackets(before)
    if found is None:
        return None
    return CompletionGap(
        source.span(start, end), quote.decode(), lacks_closing_quote, *found, not is_block
    )


def _blank(match: re.Match[bytes]) -> bytes:
    return b"_" * len(match[0])


def _length_of(pattern: bytes, text: bytes) -> int:
    match = re.match(pattern, text)
    return match.end() if match else 0


def _open_bracket(before: bytes) -> bytes:
    return open_brackets(re.findall(_TOKEN, before))[-1:]


def _context_in_brackets(before: bytes) -> tuple[GapContext, str] | None:
    code = re.sub(rb"(%b)|%b" % (_STRING, _LINE_COMMENT), rb"\1", before[-1024:]).rstrip()
    key = re.search(_KEY_BEFORE, code[-256:])
    name = key[1].decode() if key else ""
    if code.endswith(b":"):
        return GapContext.VALUE, name
    if not code.endswith((b"{", b"[", b",")) or (bracket := _open_bracket(before)) == b"(":
        return None
    return (GapContext.ITEM, name) if bracket == b"[" else (GapContext.KEY, "")


def _context_in_block(before: bytes) -> tuple[GapContext, str] | None:
    earlier, _, head = before.rpartition(b"\n")
    if key := re.search(rb"""([^\s:"']+)["']?:[ \t]+$""", head):
        return GapContext.VALUE, key[1].decode(errors="replace")
    if head.strip(b" -"):
        return None
    # After a dash comes either a name or the first key of a schema.
    key = re.search(rb"(required|type):\s*(?:\n\s*- [^\n:]*)*$", earlier[-1024:])
    return (GapContext.ITEM, key[1].decode()) if key and b"-" in head else (GapContext.KEY, "")


def _comma_before(text: bytes) -> bytes:
    return b"" if re.match(rb"\s*(?:[,:})\]]|\Z)", text) else b","
