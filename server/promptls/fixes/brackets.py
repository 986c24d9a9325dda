"""Objects and lists between brackets: JSON, JavaScript, Python and YAML's flow style."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from promptls.fixes.bracket_layout import Entry, Layout, scan
from promptls.fixes.plan import Addition, deletions, insertion, start_of
from promptls.fixes.style import Style, margin_of, match_at, starts_line
from promptls.model.origin import Notation, Origin
from promptls.model.values import Json
from promptls.text.edits import Edit
from promptls.text.source import Span

_COMMENTS = rb"(?:[ \t]*+/\*[^\r\n]*?\*/)*+[ \t]*+(?:(?://|\#)[^\r\n]*+)?"
_TO_LINE_END = _COMMENTS + rb"(?=[\r\n])"


class BracketContainer:
    """A `Container` in JSON's syntax. Subclasses override what differs in other languages."""

    notation = Notation.JSON
    # A Python tuple of one item needs its trailing comma.
    needs_lone_comma = False

    def __init__(self, span: Span) -> None:
        self.span = span

    @cached_property
    def layout(self) -> Layout:
        return scan(self.span, self.notation)

    @cached_property
    def style(self) -> Style:
        return Style.around(self.span, self.notation)

    def holds(self, entry: Origin) -> bool:
        return entry.use.source is self.span.source and start_of(entry) in self.layout.entries

    def allows(self, key: str, *, is_override: bool) -> bool:
        return True

    def replaced(self, entry: Origin, value: Json, key: str | None = None) -> list[Edit]:
        is_multiline = starts_line(self.span.source, start_of(entry))
        margin = margin_of(entry.key or entry.use) if is_multiline else None
        text = self.style.laid_out(value, margin, lead=entry.use.start - start_of(entry))
        return [*([self.renamed(entry, key)] if key else []), Edit(entry.use, text)]

    def renamed(self, entry: Origin, key: str) -> Edit:
        assert entry.key, "only a member is renamed"
        return Edit(entry.key, self.style.like(entry.key).key(key))

    def append_to_string(self, entry: Origin, text: str, suffix: str) -> list[Edit]:
        return [insertion(self.span, entry.span.end - 1, self.style.escaped(suffix, '"'))]

    def add_and_remove(self, removed: Sequence[Origin], added: Sequence[Addition]) -> list[Edit]:
        start, end, by_start = self.layout
        entries = list(by_start.values())
        gone = {start_of(entry) for entry in removed}
        kept = [entry for entry in entries if entry.start not in gone]
        last = kept[-1] if kept else None
        cuts = [
            cut
            for entry in entries
            if entry.start in gone
            for cut in self._ranges_to_delete(
                entry, follows_last_kept=last is None or entry.start > last.start
            )
        ]
        ends_in_comma = bool(entries) and entries[-1].comma is not None
        if self.needs_lone_comma:
            ends_in_comma = len(kept) + len(added) == 1 or (ends_in_comma and len(entries) > 1)
        if last is None:
            edits = deletions(self.span, cuts)
            if not added and self._is_blank_without(edits):
                edits = deletions(self.span, [(start, end)])
            return [*self._first_entries(added, ends_in_comma), *edits]
        if not added and not ends_in_comma and last.comma is not None:
            cuts.append((last.comma, last.comma + 1))
        return [*self._appended(last, added, ends_in_comma), *deletions(self.span, cuts)]

    def _entry(self, addition: Addition, margin: str | None) -> str:
        if addition.key is None:
            return self.style.laid_out(addition.value, margin)
        return self.style.member(addition.key, addition.value, margin)

    def _ranges_to_delete(self, entry: Entry, follows_last_kept: bool) -> list[tuple[int, int]]:
        """The entry, its comma and the space on one side. Comments beside it stay."""
        source = self.span.source
        start, end, comma = entry
        cuts = []
        if comma is not None and source.data[end:comma].strip(b" \t"):
            cuts.append((comma, comma + 1))
        elif comma is not None:
            end = comma + 1
        after = end + len(match_at(rb"[ \t]*", source, end))
        ends_line = source.data[after : after + 1] in b"\r\n"
        if starts_line(source, start):
            if ends_line:
                start = source.line_end(source.line_of(start) - 1)
            return [*cuts, (start, after)]
        if not follows_last_kept and not ends_line:
            return [*cuts, (start, after)]
        while source.data[start - 1] in b" \t":
            start -= 1
        return [*cuts, (start, end)]

    def _is_blank_without(self, cuts: Sequence[Edit]) -> bool:
        edges = [self.layout.start, *(edge for span, _ in cuts for edge in span[1:])]
        pieces = zip(edges[::2], [*edges[1::2], self.layout.end], strict=True)
        return not any(self.span.source.data[start:end].strip() for start, end in pieces)

    def _appended(self, last: Entry, added: Sequence[Addition], ends_in_comma: bool) -> list[Edit]:
        source = self.span.source
        needs_comma = last.comma is None and (added or ends_in_comma)
        edits = [insertion(self.span, last.end, ",")] if needs_comma else []
        if not added:
            return edits
        at = last.end if last.comma is None else last.comma + 1
        margin = None
        if starts_line(source, last.start):
            margin = margin_of(source.span(last.start, last.end))
            at += len(match_at(_TO_LINE_END, source, at))
        return [
            *edits,
            insertion(self.span, at, self._new_entries_text(added, margin, ends_in_comma)),
        ]

    def _first_entries(self, added: Sequence[Addition], ends_in_comma: bool) -> list[Edit]:
        """The first entries of a container that has no others."""
        if not added:
            return []
        source, (start, end, entries) = self.span.source, self.layout
        if source.line_of(start) < source.line_of(end):
            text = self._new_entries_text(
                added, margin_of(self.span) + self.style.indent, ends_in_comma
            )
            return [insertion(self.span, start + len(match_at(_TO_LINE_END, source, start)), text)]
        padding = self.style.padding if source.data[start - 1] == ord("{") else ""
        text = padding + self._new_entries_text(added, None, ends_in_comma).lstrip()
        return [insertion(self.span, start, text if entries or start < end else text + padding)]

    def _new_entries_text(
        self, added: Sequence[Addition], margin: str | None, ends_in_comma: bool
    ) -> str:
        """The new entries, each on a line of its own if there is a `margin`."""
        lead = self.style.space if margin is None else self.style.newline + margin
        return ",".join(lead + self._entry(each, margin) for each in added) + "," * ends_in_comma
