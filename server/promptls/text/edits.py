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
