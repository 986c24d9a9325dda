"""YAML's mappings and sequences, in block style and in flow style. Aliases are left alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

import yaml

from promptls.fixes.brackets import BracketContainer
from promptls.fixes.descriptions import sentence_suffix
from promptls.fixes.plan import Addition, Declined, ExistingText, deletions, insertion
from promptls.fixes.style import Style, match_at, reindented, starts_line
from promptls.model.origin import Notation, Origin
from promptls.model.values import Json
from promptls.text.edits import Edit
from promptls.text.source import Source

# An anchor, a tag and comments, before a node's content.
_PREAMBLE = rb"(?:[&!]\S*+\s++|\#[^\r\n]*+\s++)*+"
_LONGEST_FLOW = 60


def yaml_container(origin: Origin) -> BlockContainer | FlowContainer:
    node = origin.syntax
    if not isinstance(node, yaml.CollectionNode):
        raise Declined
    return FlowContainer(origin.span) if node.flow_style else BlockContainer(origin)


def is_shared(value: Origin) -> bool:
    """Whether the value has an anchor. An alias has the origin of its anchor."""
    return bool(match_at(rb"(?:!\S*+\s++)?&", value.span.source, value.span.start))


def replaced_value(origin: Origin, value: Json, style: Style) -> Edit:
    source, start, end = origin.span
    if _is_block(origin) or match_at(b"[|>&!]", source, start):
        raise Declined
    text = style.like(origin.span).inline(value)
    if start < end:
        return Edit(origin.span, text)
    # In `$ref: #/a`, what was meant as the value is a comment.
    rest = match_at(rb"[^\r\n]*", source, start)
    end += len(rest) if rest.strip().decode() == value else 0
    return Edit(source.span(start, end), text if source.data[start - 1] == ord(" ") else " " + text)


class FlowContainer(BracketContainer):
    notation = Notation.YAML

    @cached_property
    def style(self) -> Style:
        style = Style.around(self.span, self.notation)
        last = next(reversed(self.layout.entries.values()), None)
        is_quoted = last is not None and self.span.source.data[last.end - 1] in b"\"'"
        return style._replace(quotes_values=style.quotes_keys or is_quoted)

    def holds(self, entry: Origin) -> bool:
        return super().holds(entry) and not is_shared(entry)

    def allows(self, key: str, *, is_override: bool) -> bool:
        return not is_override

    def append_to_string(self, entry: Origin, text: str, suffix: str) -> list[Edit]:
        return [_append_to_scalar(entry, text, suffix, self.style)]


class BlockContainer:
    """A `Container` whose entries each start at one column."""

    def __init__(self, origin: Origin) -> None:
        assert isinstance(origin.syntax, yaml.CollectionNode)
        self.span = origin.span
        self._source = origin.span.source
        self._length = len(origin.syntax.value)
        self._is_list = isinstance(origin.syntax, yaml.SequenceNode)
        self._start = self.span.start + len(match_at(_PREAMBLE, self._source, self.span.start))
        self._margin = " " * _column(self._source, self._start)

    @cached_property
    def _style(self) -> Style:
        style = Style.around(self.span, Notation.YAML)
        if not self._is_list:  # Look only at the first key, since a value may contain quoted JSON.
            style = style._replace(quotes_keys=bool(match_at(b"[\"']", self._source, self._start)))
        is_quoted = self._is_list and match_at(rb"-\s+[\"']", self._source, self._start)
        return style._replace(quotes_values=style.quotes_keys or bool(is_quoted))

    @cached_property
    def _end(self) -> int:
        """The end of the last line. The span stops short of it if the block ends in an alias."""
        own_line = rb"(?:[ ]|-\s)" if self._is_list else rb"(?!---\s|\.\.\.\s)"
        further = rb"[^\r\n]*+(?:(?:[\r\n]++[ \t]*+(?:\#[^\r\n]*+)?(?=[\r\n]))*+[\r\n]++%b%b"
        further = further % (self._margin.encode(), own_line) + rb"(?![ \t]*+(?:\#|\Z))[^\r\n]++)*+"
        return self.span.end + len(match_at(further, self._source, self.span.end))

    def holds(self, entry: Origin) -> bool:
        start = self._start_of(entry)
        is_aligned = start >= self._start and _column(self._source, start) == len(self._margin)
        return is_aligned and start <= self._end and not is_shared(entry)

    def allows(self, key: str, *, is_override: bool) -> bool:
        return not is_override

    def replaced(self, entry: Origin, value: Json, key: str | None = None) -> list[Edit]:
        assert entry.key, "only a member is replaced"
        is_scalar = isinstance(entry.syntax, yaml.ScalarNode)
        if is_scalar and entry.span.first_line() != entry.span:
            raise Declined
        if _is_block(entry):
            edit = BlockContainer(entry)._wrapped(value)
        elif is_scalar and not _is_flat(value):
            text = reindented(_after_key(value, self._style, self._source), "", self._margin)
            edit = Edit(self._source.span(entry.key.end, entry.span.end), text)
        else:
            edit = replaced_value(entry, value, self._style)
        return [self.renamed(entry, key), edit] if key else [edit]

    def renamed(self, entry: Origin, key: str) -> Edit:
        assert entry.key, "only a member is renamed"
        return Edit(entry.key, self._style.like(entry.key).key(key))

    def append_to_string(self, entry: Origin, text: str, suffix: str) -> list[Edit]:
        return [_append_to_scalar(entry, text, suffix, self._style)]

    def add_and_remove(self, removed: Sequence[Origin], added: Sequence[Addition]) -> list[Edit]:
        cuts = deletions(self.span, [self._cut(entry) for entry in removed])
        if added:
            entries = [each.value for each in added] if self._is_list else dict(added)
            text = self._style.newline + _lines(entries, self._style, self._source)
            return [*cuts, insertion(self.span, self._end, reindented(text, "", self._margin))]
        return cuts if len(removed) < self._length else [self._emptied(cuts[0].span.end), *cuts]

    def _wrapped(self, value: Json) -> Edit:
        """Replaces the whole block. `ExistingText` in `value` stands for all of its lines."""
        if not isinstance(value, dict):
            raise Declined
        span = self._source.span(self._start, self._end)
        text = _lines(value, self._style, self._source, reindented(span.text, self._margin, ""))
        return Edit(span, reindented(text, "", self._margin))

    def _emptied(self, first_cut_end: int) -> Edit:
        """Without this, a block that has lost all of its entries would be null."""
        source, empty = self._source, "[]" if self._is_list else "{}"
        line = source.line_of(self._start)
        if not line or not starts_line(source, self._start):
            gap = " " if match_at(b"#", source, first_cut_end) else ""
            return insertion(self.span, self._start, empty + gap)
        above = source.line(line - 1)
        is_key_line = re.fullmatch("[^#]*:", above.text)
        gap = " " if is_key_line else f"{self._style.newline}{self._margin}  "
        return insertion(self.span, above.end, gap + empty)

    def _cut(self, entry: Origin) -> tuple[int, int]:
        """The range of the entry's lines. A comment after it stays."""
        source, start = self._source, self._start_of(entry)
        end = BlockContainer(entry)._end if _is_block(entry) else entry.span.end
        end += len(match_at(rb"[ \t]*", source, end))
        line = source.line_of(start)
        if match_at(b"#", source, end):
            return start, end
        if line and starts_line(source, start):
            return source.line_end(line - 1), end
        # The next entry moves up, as it must after a dash.
        return start, end + (len(match_at(rb"\s*", source, end)) if end < self._end else 0)

    def _start_of(self, entry: Origin) -> int:
        """Where the key is, or the dash."""
        if entry.key:
            return entry.key.start
        return self._source.data.rfind(b"-", self._start, entry.span.start)


def _lines(value: Json, style: Style, source: Source, kept: str | None = None) -> str:
    """`value` in block style, at the left edge."""
    if isinstance(value, ExistingText) and kept is not None:
        return kept
    if not value or not isinstance(value, dict | list):
        return style.inline(value)
    if isinstance(value, dict):
        lines = [style.key(k) + _after_key(each, style, source, kept) for k, each in value.items()]
    else:
        lines = ["- " + reindented(_lines(each, style, source, kept), "", "  ") for each in value]
    return style.newline.join(lines)


def _after_key(value: Json, style: Style, source: Source, kept: str | None = None) -> str:
    if _is_flat(value):
        text = style.inline(value)
        if len(text) < _LONGEST_FLOW or not isinstance(value, list):
            return ": " + text
    is_flush = isinstance(value, list) and source.derive(_has_flush_lists)
    block = style.newline + _lines(value, style, source, kept)
    return ":" + reindented(block, "", "" if is_flush else style.indent)


def _has_flush_lists(source: Source) -> bool:
    """Whether the file's first list has its dashes right under its key."""
    match = re.search(rb"(?<![^\r\n])( *+)[\w$]++:[\r\n]++\1( *+)- ", source.data)
    return match is not None and not match[2]


def _is_flat(value: Json) -> bool:
    if isinstance(value, dict):
        return not value
    return not isinstance(value, list) or not any(isinstance(item, dict | list) for item in value)


def _is_block(origin: Origin) -> bool:
    return isinstance(origin.syntax, yaml.CollectionNode) and not origin.syntax.flow_style


def _column(source: Source, offset: int) -> int:
    return offset - source.line_start(source.line_of(offset))


def _append_to_scalar(entry: Origin, text: str, suffix: str, style: Style) -> Edit:
    span, mark = entry.span, entry.span.text[0]
    if mark in "\"'":
        return insertion(span, span.end - 1, style.escaped(suffix, mark))
    if mark in "|>" and text.strip():
        # The line break at its end is part of its text, and not of its span.
        is_joined = text == text.rstrip()
        return insertion(
            span, span.end, suffix if is_joined else sentence_suffix(text.rstrip(), suffix)
        )
    if re.fullmatch(r"[\w ./-]*", suffix):
        return insertion(span, span.end, suffix)
    return replaced_value(entry, text + suffix, style)
