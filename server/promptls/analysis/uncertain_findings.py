"""Softens findings that may be wrong, because of an unknown spread or code that does not parse."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from promptls.model.finding import Finding, Severity
from promptls.model.request import Reading
from promptls.model.values import replaceable_keys
from promptls.text.source import Source, Span


def soften_replaceable(finding: Finding) -> Finding:
    """An error is only a warning where an unknown spread may replace what it rests on."""
    part = finding.subject if finding.severity is Severity.ERROR else None
    while part and part.parent:
        keys = replaceable_keys(part.parent.value)
        if part.step in keys or (part.step == "properties" and "required" in keys):
            message = f"{finding.message} (unless a later spread replaces it)"
            return finding._replace(severity=Severity.WARNING, message=message)
        part = part.parent
    return finding


def mute_broken_statements(findings: Iterable[Finding], reading: Reading) -> Iterator[Finding]:
    """One note takes the place of whatever was found in text that did not parse."""
    broken = _BrokenStatements(reading.broken_statements)
    schemas = (request.schema.origin.span for request in reading.requests)
    muted = dict.fromkeys(filter(None, map(broken.touching, schemas)))
    for finding in findings:
        if span := broken.touching(finding.span):
            muted[span] = None
        else:
            yield finding
    for span in muted:
        message = "This cannot be checked because the code here does not parse"
        yield Finding("unresolved-schema", Severity.INFO, message, span.first_line())


class _BrokenStatements:
    def __init__(self, spans: Iterable[Span]) -> None:
        # Nested spans are dropped, so that the ends are sorted too and can be bisected.
        self._by_source: dict[Source, list[Span]] = {}
        for span in sorted(spans, key=lambda each: (each.start, -each.end)):
            kept = self._by_source.setdefault(span.source, [])
            if not kept or span.end > kept[-1].end:
                kept.append(span)

    def touching(self, span: Span) -> Span | None:
        spans = self._by_source.get(span.source, [])
        index = bisect_left(spans, span.start, key=lambda each: each.end)
        return spans[index] if index < len(spans) and spans[index].start <= span.end else None
