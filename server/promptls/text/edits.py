"""Changes to a file's text."""

from collections.abc import Iterable
from typing import NamedTuple

from promptls.text.source import BOM, Source, Span


class Edit(NamedTuple):
    span: Span
    text: str

    @property
    def growth(self) -> int:
        """How many bytes longer it makes the text."""
        return len(self.text.encode(errors="replace")) - (self.span.end - self.span.start)


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Two at one offset keep their order."""
    return sorted(edits, key=lambda edit: (edit.span.start, edit.span.end))


def apply_edits(source: Source, edits: Iterable[Edit]) -> Source:
    """The next version of `source`. Edits must not overlap."""
    pieces = [BOM] if source.has_bom else []
    done = 0
    for span, text in in_order(edits):
        pieces += source.data[done : span.start], text.encode(errors="replace")
        done = span.end
    return Source(source.path, b"".join([*pieces, source.data[done:]]))


def compose(
    source: Source, first: Iterable[Edit], second: Iterable[Edit], result: Source
) -> list[Edit]:
    """Merges two rounds of edits, which together gave `result`, into one round on `source`."""
    # Each changed range of the text between the rounds: its start, its end, and how much longer it
    # is in `source` and in `result`.
    ranges = [(edit.span.start, edit.span.end, 0, edit.growth) for edit in second]
    shift = 0
    for edit in in_order(first):
        span, growth = edit.span, edit.growth
        ranges.append((span.start + shift, span.end + shift + growth, -growth, 0))
        shift += growth
    merged: list[tuple[int, int, int, int]] = []
    for start, end, old_extra, new_extra in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, last_end, last_old_extra, last_new_extra = merged.pop()
            end, old_extra, new_extra = (
                max(end, last_end),
                old_extra + last_old_extra,
                new_extra + last_new_extra,
            )
        merged.append((start, end, old_extra, new_extra))
    edits = []
    old_shift = new_shift = 0
    for start, end, old_extra, new_extra in merged:
        old = source.span(start + old_shift, end + old_shift + old_extra)
        edits.append(Edit(old, result.span(start + new_shift, end + new_shift + new_extra).text))
        old_shift, new_shift = old_shift + old_extra, new_shift + new_extra
    return edits
