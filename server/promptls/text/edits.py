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
    """Edits of `source` that do what `first` and then `second` did, which gave `result`."""
    # In the text between the two: each changed range, and how much longer it was and will be.
    ranges = [(span.start, span.end, 0, _growth(span, text)) for span, text in second]
    shift = 0
    for span, text in sorted(first, key=lambda edit: (edit.span.start, edit.span.end)):
        growth = _growth(span, text)
        ranges.append((span.start + shift, span.end + shift + growth, -growth, 0))
        shift += growth
    merged: list[tuple[int, int, int, int]] = []
    for start, end, back, forth in sorted(ranges):
        if merged and start <= merged[-1][1]:
            start, last_end, last_back, last_forth = merged.pop()
            end, back, forth = max(end, last_end), back + last_back, forth + last_forth
        merged.append((start, end, back, forth))
    edits = []
    old_shift = new_shift = 0
    for start, end, back, forth in merged:
        old = source.span(start + old_shift, end + old_shift + back)
        edits.append(Edit(old, result.span(start + new_shift, end + new_shift + forth).text))
        old_shift, new_shift = old_shift + back, new_shift + forth
    return edits


def _growth(span: Span, text: str) -> int:
    return len(text.encode(errors="replace")) - (span.end - span.start)
