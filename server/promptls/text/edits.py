"""Changes to a file's text."""

from collections.abc import Iterable
from typing import NamedTuple

from promptls.text.source import BOM, Source, Span


class Edit(NamedTuple):
    span: Span
    text: str


def apply_edits(source: Source, edits: Iterable[Edit]) -> Source:
    """The next version of `source`. Edits must not overlap; two at one offset keep their order."""
    pieces = [BOM] if source.has_bom else []
    done = 0
    for span, text in sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)):
        pieces += source.data[done : span.start], text.encode(errors="replace")
        done = span.end
    return Source(source.path, b"".join([*pieces, source.data[done:]]))


def compose(
    source: Source, first: Iterable[Edit], second: Iterable[Edit], result: Source
) -> list[Edit]:
    """Merges two rounds of edits, which together gave `result`, into one round on `source`."""
    # Each changed range of the text between the rounds: its start, its end, and how much longer it
    # is in `source` and in `result`.
    ranges = [(span.start, span.end, 0, _growth(span, text)) for span, text in second]
    shift = 0
    for span, text in sorted(first, key=lambda edit: (edit.span.start, edit.span.end)):
        growth = _growth(span, text)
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


def _growth(span: Span, text: str) -> int:
    return len(text.encode(errors="replace")) - (span.end - span.start)
