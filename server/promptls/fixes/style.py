"""New values as text, in the style of the text around them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from promptls.fixes.plan import Declined, ExistingText, Spread
from promptls.model.origin import Notation
from promptls.model.values import Json, Unknown
from promptls.text.source import Source, Span

LONGEST_LINE = 100
# What YAML 1.1 and 1.2 both read as a string, in a block and between brackets.
_PLAIN_YAML = r"(?!(?i:null|true|false|yes|no|on|off|y|n)\Z)(?![\d ])[\w$][\w$ ./-]*(?<! )"
# A name, a member, one call or a prefixed string, which an operator beside it cannot pull apart.
_NEEDS_NO_PARENTHESES = r"""[\w$.]+(?:\([\w$., ]*\)|"[^"]*"|'[^']*')?"""


class Style(NamedTuple):
    notation: Notation
    quote: str
    quotes_keys: bool
    # Only YAML lets a string value go without quotes.
    quotes_values: bool
    # The space after a colon or a comma, and the space just inside braces.
    space: str
    padding: str
    has_trailing_commas: bool
    indent: str
    newline: str

    @classmethod
    def around(cls, span: Span, notation: Notation) -> Style:
        """The style of the text in `span`. What that does not show is taken from the whole file."""
        is_yaml = notation is Notation.YAML
        quote = (
            '"'
            if notation is Notation.JSON
            else _first_group(rb"(?:[-:=,(\[{]|from)\s*([\"'])", span, '"')
        )
        # A key such as "a-b" has its quotes because it needs them.
        key_quote = _first_group(rb"[{,\s]([\"']?)[\w$]+\1:", span, "")
        padding = " " * (notation is Notation.JAVASCRIPT)
        return cls(
            notation,
            quote,
            quotes_keys=notation in (Notation.JSON, Notation.PYTHON) or bool(key_quote),
            quotes_values=not is_yaml,
            space=" "
            if is_yaml
            else _first_group(rb"(?:[{,]\s*\w+|[\"']):( ?)[\w\"'\[{]", span, " "),
            padding=_first_group(rb"\{( ?)[\"']?[\w$]+[\"']?:", span, padding),
            has_trailing_commas=bool(_first_group(rb"[\w\"'\]})](,?)[\r\n]\s*[\]}]", span, "")),
            indent=_own_indent(span) or span.source.derive(_usual_indent),
            newline=span.source.newline,
        )

    def like(self, token: Span) -> Style:
        """The style for text that replaces `token`, with the same quotes if it has any."""
        quote = match_at(b"[\"']", token.source, token.start).decode()
        return self._replace(quote=quote, quotes_keys=True, quotes_values=True) if quote else self

    def key(self, name: str) -> str:
        if self.notation is Notation.YAML:
            return self._replace(quotes_values=self.quotes_keys).scalar(name)
        is_bare = not self.quotes_keys and re.fullmatch(r"[A-Za-z_$][\w$]*", name, re.ASCII)
        return name if is_bare else self.scalar(name)

    def scalar(self, value: Json) -> str:
        if isinstance(value, Unknown):
            raise Declined
        if not isinstance(value, str):
            return repr(value) if self.notation is Notation.PYTHON else json.dumps(value)
        if not self.quotes_values and re.fullmatch(_PLAIN_YAML, value):
            return value
        # YAML's single quotes have no escapes.
        quote = '"' if self.notation is Notation.YAML and not value.isprintable() else self.quote
        return quote + self.escaped(value, quote) + quote

    def escaped(self, text: str, quote: str) -> str:
        """`text` as it must be written between two of `quote`."""
        if self.notation is Notation.YAML and quote == "'":
            return text.replace("'", "''")
        text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
        if quote == "`":
            text = text.replace("${", "\\${")
        return "".join(
            each if each.isprintable() or each > "\uffff" else _escape(each) for each in text
        )

    def inline(self, value: Json) -> str:
        if isinstance(value, ExistingText):
            return value.span.text
        if isinstance(value, Spread):
            return self._spread(value, "*")
        if not isinstance(value, dict | list):
            return self.scalar(value)
        entries = f",{self.space}".join(self._entries(value, None))
        if isinstance(value, list):
            return f"[{entries}]"
        return f"{{{self.padding}{entries}{self.padding}}}" if value else "{}"

    def laid_out(self, value: Json, margin: str | None, lead: int = 0) -> str:
        """One line if it fits after `lead` characters or `margin` is None, or else several."""
        text = self.inline(value)
        if margin is None:
            return text
        if isinstance(value, ExistingText):
            return moved(value.span, margin_of(value.span), margin)
        fits = len(margin) + lead + len(text) < LONGEST_LINE and not re.search("[\r\n]", text)
        if fits or not value or not isinstance(value, dict | list):
            return text
        inner = self.newline + margin + self.indent
        entries = f",{inner}".join(self._entries(value, margin + self.indent))
        comma = "," * (self.has_trailing_commas and self.notation is not Notation.JSON)
        return f"{text[0]}{inner}{entries}{comma}{self.newline}{margin}{text[-1]}"

    def member(self, name: str, value: Json, margin: str | None) -> str:
        head = f"{self.key(name)}:{self.space}"
        return head + self.laid_out(value, margin, len(head))

    def _entries(self, value: dict[Json, Json] | list[Json], margin: str | None) -> Iterable[str]:
        if isinstance(value, list):
            return (self.laid_out(item, margin) for item in value)
        return (
            self._spread(key, "**") if isinstance(key, Spread) else self.member(key, each, margin)
            for key, each in value.items()
        )

    def _spread(self, spread: Spread, in_python: str) -> str:
        if self.notation is Notation.JAVASCRIPT:
            return "..." + spread.span.text
        if self.notation is not Notation.PYTHON:
            raise Declined
        return in_python + parenthesized(spread.span.text)


def parenthesized(expression: str) -> str:
    return expression if re.fullmatch(_NEEDS_NO_PARENTHESES, expression) else f"({expression})"


def margin_of(span: Span) -> str:
    """The indentation of the line on which `span` starts."""
    source = span.source
    return match_at(rb"[ \t]*", source, source.line_start(span.line)).decode()


def match_at(pattern: bytes, source: Source, offset: int) -> bytes:
    """The text that `pattern` matches at `offset`, if any."""
    match = re.compile(pattern).match(source.data, offset)
    return match[0] if match else b""


def starts_line(source: Source, offset: int) -> bool:
    line_start = source.line_start(source.line_of(offset))
    return line_start + len(match_at(rb"[ \t]*", source, line_start)) >= offset


def moved(span: Span, old_margin: str, new_margin: str) -> str:
    """The text with its later lines reindented, unless they may be inside a string."""
    text = span.text
    if re.search(r"`|'''|\"\"\"|\\[\r\n]", text):
        return text
    return reindented(text, old_margin, new_margin)


def reindented(text: str, old_margin: str, new_margin: str) -> str:
    return re.sub(f"(?<=[\r\n]){old_margin}(?=[^\r\n])", new_margin, text)


def _escape(character: str) -> str:
    return {"\n": r"\n", "\t": r"\t"}.get(character) or f"\\u{ord(character):04x}"


def _first_group(pattern: bytes, span: Span, default: str) -> str:
    """The group of the first match in `span`, or else in its file."""
    source, search = span.source, re.compile(pattern).search
    match = search(source.data, max(0, span.start - 1), span.end)
    if match is None:
        in_file = source.derive(_first_matches)
        if pattern not in in_file:
            in_file[pattern] = search(source.data)
        match = in_file[pattern]
    return match[1].decode() if match else default


def _first_matches(_: Source) -> dict[bytes, re.Match[bytes] | None]:
    """An empty cache, of which `Source.derive` keeps one for each file."""
    return {}


def _own_indent(span: Span) -> str:
    """How much deeper than its closing bracket the last line between two brackets is."""
    source = span.source
    closer = source.span(span.end - 1, span.end)
    if span.start == span.end or closer.text not in ")]}" or closer.line - span.line < 2:
        return ""
    outer, inner = margin_of(closer), margin_of(source.line(closer.line - 1))
    is_multiline = starts_line(source, closer.start) and inner.startswith(outer)
    return inner[len(outer) :] if is_multiline else ""


def _usual_indent(source: Source) -> str:
    """How much deeper the first line after an opening bracket or a colon is."""
    pattern = rb"(?<![^\r\n])([ \t]*+)[^\r\n]*+(?<=[\[{(:])[\r\n]++\1([ \t]++)[^\s-]"
    match = re.search(pattern, source.data)
    return match[2].decode() if match else "  "
